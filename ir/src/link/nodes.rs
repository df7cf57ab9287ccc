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
    /// Those that have their id and lack their fields.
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
    forward: Option<Metadata>,
}

impl NodeImport {
    pub fn new(source: &Module) -> Self {
        let words = Words {
            composite: seeded("DICompositeType"),
            identifier: seeded("identifier"),
            tag: seeded("tag"),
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
    node.fields.iter().find(|it| it.name == name).map(|it| it.value)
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
        let is_new = |it: &NodeId| !matches!(states[it.index()], State::Known(_));
        pending.extend(children.filter(is_new).map(|it| (it, Step::Enter)));
    }

    fn finish(&mut self, id: NodeId) {
        let mut fields = std::mem::take(&mut self.nodes.fields);
        let Node { kind, distinct, fields: old } = self.source.node(id);
        fields.extend_from_slice(old);
        for field in &mut fields {
            if field.value.as_const().is_some_and(|it| !self.can_hold(it)) {
                field.value = Metadata::Null;
            }
            field.remap(self);
        }
        let node = Node { kind: kind.remapped(self), distinct, fields: &fields };
        match self.nodes.known(id) {
            // A forward declaration that waited must not undo the definition that took its place.
            Some(reserved) if self.is_outdated(reserved, node) => {}
            Some(reserved) => self.linker.module.nodes.replace(reserved, node),
            None => self.nodes.states[id.index()] = State::Known(self.linker.module.add_node(node)),
        }
        fields.clear();
        self.nodes.fields = fields;
    }

    fn is_outdated(&self, reserved: NodeId, node: Node<'_>) -> bool {
        let is_filled = self.linker.module.node(reserved).kind.is_some();
        is_filled && node.values().any(|it| Some(it) == self.nodes.words.forward)
    }

    fn can_hold(&mut self, constant: crate::ConstId) -> bool {
        let mut globals = Vec::new();
        self.source.for_each_global_in(constant, |it| globals.push(it));
        globals.into_iter().all(|it| self.can_mention(it))
    }

    /// For a type with an identifier: the one node for it, and whether that gets this input's fields.
    /// The first definition wins, and takes the place of a forward declaration.
    fn debug_type(&mut self, id: NodeId) -> Option<(NodeId, bool)> {
        let is_composite = self.source.node(id).kind == self.nodes.words.composite;
        let identifier =
            is_composite.then(|| field(self.source.node(id), self.nodes.words.identifier))??;
        let identifier = self.symbol(identifier.as_string()?);
        let (linker, words) = (&mut *self.linker, &self.nodes.words);
        let is_forward = |node: Node<'_>| node.values().any(|it| Some(it) == words.forward);
        let new = self.source.node(id);
        let tag = field(new, words.tag);
        let Some(known) = linker.debug_types.get_mut(&identifier) else {
            let node = linker.module.nodes.reserve();
            linker
                .debug_types
                .insert(identifier, DebugType { node, tag, is_forward: is_forward(new) });
            return Some((node, true));
        };
        let is_taken = known.tag == tag && known.is_forward && !is_forward(new);
        known.is_forward &= !is_taken;
        (known.tag == tag).then_some((known.node, is_taken))
    }
}

pub(super) struct DebugType {
    node: NodeId,
    /// Tags are words that all modules share.
    tag: Option<Metadata>,
    is_forward: bool,
}
