//! Which functions, variables and addresses mention which, for what a kernel must declare.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::StorageClass;

use crate::binary::Id;

#[derive(Default)]
pub struct UseGraph(FxHashMap<Id, Vertex>);

#[derive(Default)]
struct Vertex {
    mentions: Vec<Id>,
    /// Set for a variable.
    class: Option<StorageClass>,
    is_builtin: bool,
    forbids_fusion: bool,
}

/// What a kernel reaches by calls and addresses.
#[derive(Default)]
pub struct Reach {
    pub variables: Vec<(Id, StorageClass)>,
    /// Whether a consumer must keep each multiplication apart from the addition after it.
    pub forbids_fusion: bool,
}

impl UseGraph {
    pub fn add_function(&mut self, function: Id) {
        self.0.entry(function).or_default();
    }

    pub fn add_variable(&mut self, variable: Id, class: StorageClass) {
        self.0.entry(variable).or_default().class = Some(class);
    }

    pub fn mark_builtin(&mut self, variable: Id) {
        self.0.entry(variable).or_default().is_builtin = true;
    }

    pub fn is_builtin(&self, variable: Id) -> bool {
        self.0.get(&variable).is_some_and(|vertex| vertex.is_builtin)
    }

    pub fn forbid_fusion(&mut self, function: Id) {
        self.0.entry(function).or_default().forbids_fusion = true;
    }

    /// Notes a mention, unless it is of a constant that holds no address.
    pub fn add(&mut self, user: Id, mentioned: Id) {
        if self.0.contains_key(&mentioned) {
            self.0.entry(user).or_default().mentions.push(mentioned);
        }
    }

    pub fn reach(&self, kernel: Id) -> Reach {
        let mut reach = Reach::default();
        let mut seen = FxHashSet::default();
        let mut pending = vec![kernel];
        while let Some(id) = pending.pop() {
            let vertex = &self.0[&id];
            reach.variables.extend(vertex.class.map(|class| (id, class)));
            reach.forbids_fusion |= vertex.forbids_fusion;
            pending.extend(vertex.mentions.iter().filter(|&&mentioned| seen.insert(mentioned)));
        }
        reach.variables.sort_by_key(|variable| variable.0);
        reach
    }
}
