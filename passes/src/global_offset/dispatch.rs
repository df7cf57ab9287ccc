//! Passing the offset through a function pointer, which always names an original.

use kerf_ir::{
    Attribute, BlockId, CallKind, CastOp, Editor, Function, Global, GlobalId, GlobalKind, InstId,
    Linkage, Module, NewInst, Op, Operand, Position, Predicate, SignatureId, TypeId,
};

use super::clones::{Rewriter, extend};

/// With more candidates, calls share one chain of comparisons, so that the code stays linear in size.
const MAX_COMPARISONS_IN_PLACE: usize = 8;

const DISPATCHER: &str = "__sycl_call_with_offset";

impl Rewriter<'_> {
    /// Makes an indirect call go to the clone of its callee, if that has one.
    pub fn dispatch(&mut self, editor: &mut Editor<'_>, inst: InstId, offset: Operand) {
        let Some(call) = editor.call(inst) else { return };
        let (signature, pointer) = (call.signature, call.callee);
        let candidates = self.affected.candidates(editor.module().signature(signature).ty);
        if call.kind == CallKind::Call && candidates.len() <= MAX_COMPARISONS_IN_PLACE {
            return self.compare_in_place(editor, inst, offset, candidates);
        }
        let dispatcher = self.dispatchers.get(&signature).copied().unwrap_or_else(|| {
            let pointer_type = editor.type_of(pointer);
            self.add_dispatcher(editor.module_mut(), signature, pointer_type, candidates)
        });
        self.dispatchers.insert(signature, dispatcher);
        self.redirect(editor, inst, dispatcher, &[offset, pointer]);
    }

    /// Puts a test and a direct call for each candidate before an indirect call.
    fn compare_in_place(
        &mut self,
        editor: &mut Editor<'_>,
        call: InstId,
        offset: Operand,
        candidates: &[GlobalId],
    ) {
        let (Some(mut test), Some(next)) = (editor[call].block(), editor[call].next()) else {
            return;
        };
        let (ty, pointer) = (editor[call].ty, editor.operands(call)[0]);
        let pointer_type = editor.type_of(pointer);
        let copy = NewInst::new(editor[call].op, ty, editor.operands(call).to_vec())
            .flags(editor[call].flags)
            .attachments(editor.attachments(call).to_vec());
        let join = editor.split_block(next);

        let mut results = Vec::new();
        for &candidate in candidates {
            let matched = editor.add_block_after(test);
            let otherwise = editor.add_block_after(matched);
            let address = editor.module_mut().address_of(candidate);
            let mut cursor = editor.at(Position::End(test));
            let address = cursor.cast(CastOp::AddrSpaceCast, address, pointer_type);
            let is_it = cursor.compare(Predicate::Eq, pointer, address);
            cursor.branch(is_it, matched, otherwise);

            let direct = editor.insert(Position::End(matched), copy.clone());
            editor.at(Position::End(matched)).jump(join);
            self.redirect(editor, direct, self.clones[&candidate], &[offset]);
            results.extend([Operand::from(direct), matched.into()]);
            test = otherwise;
        }
        let indirect = editor.insert(Position::End(test), copy);
        editor.at(Position::End(test)).jump(join);
        results.extend([Operand::from(indirect), test.into()]);

        if ty == TypeId::VOID {
            editor.erase(call);
        } else {
            let result = editor.insert(Position::Start(join), NewInst::new(Op::Phi, ty, results));
            editor.replace(call, result);
        }
    }

    /// A function that takes the arguments of a call, the offset pointer and the callee.
    fn add_dispatcher(
        &mut self,
        module: &mut Module,
        call_signature: SignatureId,
        pointer_type: TypeId,
        candidates: &[GlobalId],
    ) -> GlobalId {
        let signature = extend(module, call_signature, &[self.readers.pointer, pointer_type]);
        let name = module.intern(format!("{DISPATCHER}.{}", self.dispatchers.len()));
        let mut global = Global::new(Some(name), GlobalKind::Function(Function::new(signature)));
        global.linkage = Linkage::Internal;
        global.address_space = module.global(candidates[0]).address_space;
        let id = module.add_global(global);
        // What one call promises need not hold for a function.
        let convergent = Attribute::Word(module.intern("convergent"), [].into());
        let attributes = module.intern_attributes(vec![convergent]);
        module.set_global_attributes(id, attributes);

        let editor = &mut module.edit(id);
        let params = Vec::from_iter(editor.params().map(Operand::from));
        let [args @ .., offset, pointer] = &params[..] else { unreachable!("both were added") };
        let call =
            editor.at(Position::End(BlockId::ENTRY)).call(call_signature, *pointer, args.to_vec());
        let result = (editor[call].ty != TypeId::VOID).then_some(call.into());
        editor.insert(Position::After(call), NewInst::new(Op::Ret, TypeId::VOID, result));
        self.compare_in_place(editor, call, *offset, candidates);
        id
    }
}
