//! The metadata of inlined code.
//!
//! A location keeps its line and scope, and the call joins the end of its chain:
//!
//! ```text
//! leaf.c:3 ─▶ callee.c:7      becomes      leaf.c:3 ─▶ callee.c:7 ─▶ caller.c:20
//! ```

use rustc_hash::FxHashMap;

use crate::model::strings::sym;
use crate::{
    Attachment, Body, Editor, Field, GlobalId, InstId, Metadata, Module, Node, NodeId, Op,
};

/// Attachments that hold for one run of the callee, or for its old place in the call stack.
const DROPPED: &[&str] = &["alias.scope", "noalias", "callsite", "memprof"];

/// The nodes of one inlined copy.
pub(super) struct InlinedNodes {
    /// Where the call is, if the caller has debug info.
    call: Option<NodeId>,
    /// What the callee's locations are inlined at, if both have debug info. It is distinct, which
    /// keeps the variables of two calls on one line apart.
    site: Option<NodeId>,
    copies: FxHashMap<NodeId, NodeId>,
}

fn distinct_copy(module: &mut Module, id: NodeId) -> NodeId {
    let (kind, fields) = (module.node(id).kind, module.node(id).fields.to_vec());
    module.add_node(Node { kind, distinct: true, fields: &fields })
}

fn with_inlined_at(module: &mut Module, location: NodeId, at: NodeId) -> NodeId {
    let [scope, name] = ["scope", "inlinedAt"].map(|word| Some(module.intern(word)));
    let Node { kind, distinct, fields } = module.node(location);
    let mut fields: Vec<_> = fields.iter().copied().filter(|field| field.name != name).collect();
    let place = fields.iter().position(|field| field.name == scope).map_or(0, |index| index + 1);
    fields.insert(place, Field { name, value: Metadata::Node(at) });
    module.add_node(Node { kind, distinct, fields: &fields })
}

impl InlinedNodes {
    pub fn new(editor: &mut Editor<'_>, callee: GlobalId, call: InstId) -> Self {
        let (location, module) = (editor.debug_location(call), &mut *editor.module);
        let subprogram = module.attachment(editor.function, "dbg");
        let call =
            subprogram.map(|scope| location.unwrap_or_else(|| module.add_location(0, 0, scope)));
        let site = module
            .attachment(callee, "dbg")
            .and(call)
            .map(|location| distinct_copy(module, location));
        Self { call, site, copies: FxHashMap::default() }
    }

    /// Whether an instruction only serves metadata that the copy does not have.
    pub fn leaves_out(&self, module: &Module, source: &Body, inst: InstId) -> bool {
        let name =
            module.direct_callee(source, inst).map_or("", |callee| module.global_name(callee));
        let is_debug =
            matches!(source[inst].op, Op::DebugRecord(_)) || name.starts_with("llvm.dbg.");
        (is_debug && self.site.is_none()) || name == "llvm.experimental.noalias.scope.decl"
    }

    pub fn operand(&mut self, module: &mut Module, node: NodeId) -> NodeId {
        match module.node_kind(node) {
            "DILocation" => self.location(module, node).unwrap_or(node),
            "DIAssignID" => *self.copies.entry(node).or_insert_with(|| distinct_copy(module, node)),
            _ => node,
        }
    }

    pub fn attachments(
        &mut self,
        module: &mut Module,
        source: &Body,
        inst: InstId,
    ) -> Vec<Attachment> {
        let mut copied = Vec::new();
        for &Attachment { kind, node } in source.attachments(inst) {
            let node = match module.text(kind) {
                "dbg" => self.location(module, node),
                "llvm.loop" => Some(self.loop_id(module, node)),
                "DIAssignID" => self.site.map(|_| self.operand(module, node)),
                name if DROPPED.contains(&name) => None,
                _ => Some(node),
            };
            copied.extend(node.map(|node| Attachment { kind, node }));
        }
        // Code without debug info belongs to the line of the call, and a call must have a location.
        let takes_location = match source[inst].op {
            Op::Call(..) => true,
            Op::DebugRecord(_) | Op::Alloca(..) => false,
            _ => self.site.is_none(),
        };
        if takes_location && copied.iter().all(|attachment| attachment.kind != sym::DBG) {
            copied.extend(self.call.map(|node| Attachment { kind: sym::DBG, node }));
        }
        copied
    }

    fn location(&mut self, module: &mut Module, location: NodeId) -> Option<NodeId> {
        let (mut copy, mut uncopied) = (self.site?, Vec::new());
        for link in module.location(location)?.inlining_chain().map(|link| link.node()) {
            if let Some(&known) = self.copies.get(&link) {
                copy = known;
                break;
            }
            uncopied.push(link);
        }
        for link in uncopied.into_iter().rev() {
            copy = with_inlined_at(module, link, copy);
            self.copies.insert(link, copy);
        }
        Some(copy)
    }

    /// A loop's node refers to itself, and may hold the locations of its start and end.
    fn loop_id(&mut self, module: &mut Module, old: NodeId) -> NodeId {
        if let Some(&known) = self.copies.get(&old) {
            return known;
        }
        let new = distinct_copy(module, old);
        let mut fields = module.node(old).fields.to_vec();
        fields.retain_mut(|field| {
            let copy = match field.value.as_node() {
                Some(node) if node == old => Some(new),
                Some(node) if module.location(node).is_some() => self.location(module, node),
                _ => return true,
            };
            copy.map(|node| field.value = Metadata::Node(node)).is_some()
        });
        module.set_fields(new, &fields);
        self.copies.insert(old, new);
        new
    }
}
