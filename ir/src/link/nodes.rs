//! Translating metadata.
//!
//! A uniqued node is translated after its children, so that it meets its equals from other inputs. A
//! node with an identity gets its id at once and its fields later, which is how cycles close. That
//! goes for a distinct node, a debug type with an `identifier:`, and a node that is its own ancestor.

use super::import::Import;
use crate::model::strings::seeded;
use crate::model::walk::{IdMap, Remap};
use crate::{Field, Metadata, Module, Node, NodeId, Symbol};

pub(super) struct NodeImport {
    /// By node of the input.
    states: Vec<State>,
    pending: Vec<(NodeId, Step)>,
    /// The nodes that have an id in the linked module, but no fields yet.
    unfilled: Vec<NodeId>,
    fields: Vec<Field>,
    words: Words,
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    /// Its children are being translated.
    Open,
    Known(NodeId),
}

#[derive(Clone, Copy)]
enum Step {
    Enter,
    Finish,
}

struct Words {
    composite: Option<Symbol>,
    identifier: Option<Symbol>,
    tag: Option<Symbol>,
    size: Option<Symbol>,
    forward: Option<Metadata>,
}

impl NodeImport {
    pub fn new(source: &Module) -> Self {
        let words = Words {
            composite: seeded("DICompositeType"),
            identifier: seeded("identifier"),
            tag: seeded("tag"),
            size: seeded("size"),
            forward: seeded("DIFlagFwdDecl").map(Metadata::Word),
        };
        let (pending, unfilled, fields) = Default::default();
        Self { states: vec![State::Unseen; source.nodes.len()], pending, unfilled, fields, words }
    }

    pub fn make_room(&mut self, source: &Module) {
        self.states.resize(source.nodes.len(), State::Unseen);
    }

    pub fn known(&self, id: NodeId) -> Option<NodeId> {
        if let State::Known(new) = self.states[id.index()] { Some(new) } else { None }
    }
}

fn field(node: Node<'_>, name: Option<Symbol>) -> Option<Metadata> {
    node.fields.iter().find(|field| field.name == name).map(|field| field.value)
}

impl Import<'_> {
    pub fn new_node(&mut self, root: NodeId) -> NodeId {
        self.nodes.pending.push((root, Step::Enter));
        loop {
            while let Some((id, step)) = self.nodes.pending.pop() {
                match step {
                    Step::Enter => self.enter(id),
                    Step::Finish => self.finish(id),
                }
            }
            let Some(unfilled) = self.nodes.unfilled.pop() else { return self.node(root) };
            self.open(unfilled);
        }
    }

    fn enter(&mut self, id: NodeId) {
        let state = self.nodes.states[id.index()];
        let (state, is_filled_later) = match state {
            State::Known(_) => return,
            State::Open => (State::Known(self.linker.module.nodes.reserve()), false),
            State::Unseen if let Some((new, is_taken)) = self.debug_type(id) => {
                (State::Known(new), is_taken)
            }
            State::Unseen if self.source.node(id).distinct => {
                (State::Known(self.linker.module.nodes.reserve()), true)
            }
            State::Unseen => {
                self.open(id);
                (State::Open, false)
            }
        };
        self.nodes.states[id.index()] = state;
        self.nodes.unfilled.extend(is_filled_later.then_some(id));
    }

    fn open(&mut self, id: NodeId) {
        let NodeImport { pending, states, .. } = &mut self.nodes;
        pending.push((id, Step::Finish));
        let children = self.source.node(id).children().rev();
        let is_new = |child: &NodeId| !matches!(states[child.index()], State::Known(_));
        pending.extend(children.filter(is_new).map(|child| (child, Step::Enter)));
    }

    fn finish(&mut self, id: NodeId) {
        let mut fields = std::mem::take(&mut self.nodes.fields);
        let Node { kind, distinct, fields: old } = self.source.node(id);
        fields.extend_from_slice(old);
        for field in &mut fields {
            if field.value.as_const().is_some_and(|constant| !self.can_hold(constant)) {
                field.value = Metadata::Null;
            }
            field.remap(self);
        }
        let node = Node { kind: kind.remapped(self), distinct, fields: &fields };
        match self.nodes.known(id) {
            // A definition may have replaced this forward declaration while it was queued. Keep the definition.
            Some(reserved) if self.is_outdated(reserved, node) => {}
            Some(reserved) => self.linker.module.nodes.replace(reserved, node),
            None => self.nodes.states[id.index()] = State::Known(self.linker.module.add_node(node)),
        }
        fields.clear();
        self.nodes.fields = fields;
    }

    fn is_outdated(&self, reserved: NodeId, node: Node<'_>) -> bool {
        let is_filled = self.linker.module.node(reserved).kind.is_some();
        is_filled && node.values().any(|value| Some(value) == self.nodes.words.forward)
    }

    fn can_hold(&mut self, constant: crate::ConstId) -> bool {
        let mut globals = Vec::new();
        self.source.for_each_global_in(constant, |global| globals.push(global));
        globals.into_iter().all(|global| self.can_mention(global))
    }

    /// For a type with an identifier: the one node for it, and whether that gets this input's fields.
    ///
    /// The first definition wins, and takes the place of a forward declaration. A definition of another
    /// size stays apart, because the pieces of its variables would not fit the first.
    fn debug_type(&mut self, id: NodeId) -> Option<(NodeId, bool)> {
        let is_composite = self.source.node(id).kind == self.nodes.words.composite;
        let identifier =
            is_composite.then(|| field(self.source.node(id), self.nodes.words.identifier))??;
        let identifier = self.symbol(identifier.as_string()?);
        let (linker, words) = (&mut *self.linker, &self.nodes.words);
        let new = self.source.node(id);
        let tag = field(new, words.tag);
        let is_forward = new.values().any(|value| Some(value) == words.forward);
        let size = (!is_forward).then(|| match field(new, words.size) {
            Some(Metadata::Int(bits)) => bits.into(),
            Some(Metadata::WideInt(bits)) => self.source.unsigned(bits).unwrap_or(0),
            _ => 0,
        });
        let variants = linker.debug_types.entry(identifier).or_default();
        let fits = |known: &&mut DebugType| {
            known.tag == tag && (is_forward || known.size.is_none() || known.size == size)
        };
        if let Some(known) = variants.iter_mut().find(fits) {
            let is_taken = known.size.is_none() && !is_forward;
            known.size = known.size.or(size);
            return Some((known.node, is_taken));
        }
        let node = linker.module.nodes.reserve();
        variants.reserve_exact(1);
        variants.push(DebugType { node, tag, size });
        Some((node, true))
    }
}

impl super::Linker {
    /// LLVM merges debug types by their identifier as it reads, so only types of the first size keep theirs.
    pub(super) fn finish_debug_types(&mut self) {
        let identifier = seeded("identifier");
        for variants in self.debug_types.values() {
            for other in variants[1..].iter().filter(|other| other.tag == variants[0].tag) {
                let Node { kind, fields, .. } = self.module.node(other.node);
                let fields: Vec<_> =
                    fields.iter().filter(|field| field.name != identifier).copied().collect();
                self.module
                    .nodes
                    .replace(other.node, Node { kind, distinct: true, fields: &fields });
            }
        }
    }
}

pub(super) struct DebugType {
    node: NodeId,
    /// Tags are words that all modules share.
    tag: Option<Metadata>,
    /// In bits; `None` while there is only a forward declaration.
    size: Option<u64>,
}
