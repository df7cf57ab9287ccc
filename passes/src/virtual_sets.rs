//! Which virtual functions a kernel may call: those of the sets that it names.

use kerf_ir::{GlobalId, Module};
use petgraph::Direction;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::sycl::{self, attribute};
use crate::{Edge, EdgeKind, Vertex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SetIndex(usize);

/// The functions that stand in one relation to sets.
#[derive(Clone, Debug, Default)]
struct Relation {
    sets: FxHashMap<GlobalId, Vec<SetIndex>>,
    functions: FxHashMap<SetIndex, Vec<GlobalId>>,
}

impl Relation {
    fn add(&mut self, function: GlobalId, set: SetIndex) {
        self.sets.entry(function).or_default().push(set);
        self.functions.entry(set).or_default().push(function);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct VirtualSets {
    members: Relation,
    callers: Relation,
}

impl VirtualSets {
    pub fn new(module: &Module) -> Self {
        let (mut sets, mut indices) = (Self::default(), FxHashMap::default());
        let mut index = |name: &[u8]| {
            let next = SetIndex(indices.len());
            *indices.entry(name.to_vec()).or_insert(next)
        };
        for &id in module.global_ids() {
            let value =
                |key| sycl::attribute_value(module, id, key).map(|symbol| module.bytes(symbol));
            if let Some(name) = value(attribute::INDIRECTLY_CALLABLE) {
                sets.members.add(id, index(&name));
            }
            if let Some(names) = value(attribute::CALLS_INDIRECTLY) {
                for name in names.split(|&byte| byte == b',') {
                    sets.callers.add(id, index(name));
                }
            }
        }
        sets
    }

    /// The virtual calls from or to `vertex`, through the sets that are not yet `crossed`. A walk
    /// crosses each set once, and so does not pay for every pair of a caller and a member.
    pub fn cross(
        &self,
        vertex: Vertex,
        direction: Direction,
        crossed: &mut FxHashSet<SetIndex>,
    ) -> Vec<Edge> {
        let (near, far) = match direction {
            Direction::Outgoing => (&self.callers, &self.members),
            Direction::Incoming => (&self.members, &self.callers),
        };
        let sets = vertex.as_global().and_then(|id| near.sets.get(&id)).into_iter().flatten();
        let others =
            sets.filter(|&&set| crossed.insert(set)).filter_map(|set| far.functions.get(set));
        let edge = |&other: &GlobalId| {
            let (from, to) = match direction {
                Direction::Outgoing => (vertex, other.into()),
                Direction::Incoming => (other.into(), vertex),
            };
            Edge { from, to, kind: EdgeKind::VirtualCall }
        };
        others.flatten().map(edge).collect()
    }
}
