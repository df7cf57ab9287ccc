//! Removing all debug info.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Attachment, Metadata, Module, Node, NodeId, Op};

/// The kinds of attachment that hold only debug info.
const DEBUG_KINDS: [&str; 3] = ["dbg", "DIAssignID", "heapallocsite"];

impl Module {
    /// Removes compile units, locations, debug records and calls of debug intrinsics.
    ///
    /// ```
    /// let mut module = kerf_ir::Module::parse(
    ///     "define void @f() !dbg !0 { ret void, !dbg !DILocation(scope: !0) }
    ///      !0 = distinct !DISubprogram()",
    /// )?;
    /// module.strip_debug_info();
    /// assert!(!module.to_string().contains('!'));
    /// # Ok::<(), kerf_ir::ParseError>(())
    /// ```
    pub fn strip_debug_info(&mut self) {
        let mut lists = std::mem::take(&mut self.named_metadata);
        lists.retain(|list| {
            let name = self.text(list.name);
            !name.starts_with("llvm.dbg.") && name != "llvm.gcov"
        });
        self.named_metadata = lists;

        let ids = self.global_ids().to_vec();
        let is_intrinsic = |id: &_| self.global_name(*id).starts_with("llvm.dbg.");
        let intrinsics: FxHashSet<_> = ids.iter().copied().filter(is_intrinsic).collect();
        let kinds = DEBUG_KINDS.map(|kind| self.intern(kind));
        let (loop_kind, mut loops) = (self.intern("llvm.loop"), FxHashMap::default());
        for id in ids {
            self.global_mut(id).attachments.retain(|attachment| !kinds.contains(&attachment.kind));
            if self.global(id).body().is_none() {
                continue;
            }
            let mut editor = self.edit(id);
            for inst in Vec::from_iter(editor.insts()) {
                let callee = editor.module().direct_callee(&editor, inst);
                if matches!(editor[inst].op, Op::DebugRecord(_))
                    || callee.is_some_and(|id| intrinsics.contains(&id))
                {
                    editor.erase(inst);
                    continue;
                }
                let mut kept = editor.attachments(inst).to_vec();
                kept.retain_mut(|Attachment { kind, node }| match *kind == loop_kind {
                    true => {
                        *loops.entry(*node).or_insert_with(|| editor.module_mut().strip_loop(*node))
                    }
                    false => !kinds.contains(kind),
                });
                editor.set_attachments(inst, kept);
            }
        }
        self.retain_globals(|id| !intrinsics.contains(&id));
    }

    /// Takes the locations out of a loop's node and the lists within it. Tells if a hint remains.
    fn strip_loop(&mut self, root: NodeId) -> bool {
        let mut lists = Vec::new();
        self.walk_nodes([root], |id, node| {
            lists.extend(node.kind.is_none().then_some(id));
            node.kind.is_none()
        });
        for id in lists {
            let Node { kind, distinct, fields } = self.node(id);
            let is_debug = |value: Metadata| {
                value.as_node().is_some_and(|child| self.node(child).kind.is_some())
            };
            let kept: Vec<_> =
                fields.iter().filter(|field| !is_debug(field.value)).copied().collect();
            if kept.len() < fields.len() {
                self.nodes.replace(id, Node { kind, distinct, fields: &kept });
            }
        }
        self.node(root).fields.len() > 1
    }
}
