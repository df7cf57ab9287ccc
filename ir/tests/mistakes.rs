//! Each mistake in the use of the API is a panic or a message that names it.

use kerf_ir::{
    BinaryOp, BlockId, ConstantKind, Cursor, Flags, GlobalId, Linkage, Module, NewInst, Op,
    Operand, Position, Predicate, SharedModule, TypeId,
};

const SOURCE: &str = "
define i32 @f(i32 %int, float %real) {
  %x = add i32 %int, 78
  br label %exit
exit:
  ret i32 %x
}
define i32 @g(i32 %int) {
  %y = add i32 %int, 2
  br label %exit
exit:
  ret i32 %y
}";

fn module() -> (Module, GlobalId, GlobalId) {
    let module = Module::parse(SOURCE).unwrap();
    let [f, g] = ["f", "g"].map(|name| module.find_global(name).unwrap());
    (module, f, g)
}

#[track_caller]
fn assert_panics<T>(message: &str, action: impl FnOnce() -> T) {
    let panic =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(action)).err().expect("a panic");
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap();
    assert!(text.contains(message), "{text}");
}

/// `build` gets a cursor in `@f` and its two parameters.
#[track_caller]
fn assert_refused<T>(
    message: &str,
    build: impl FnOnce(&mut Cursor<'_, '_>, Operand, Operand) -> T,
) {
    let (mut module, f, _) = module();
    let mut editor = module.edit(f);
    let params: Vec<_> = editor.params().map(Operand::from).collect();
    assert_panics(message, || {
        build(&mut editor.at(Position::Start(BlockId::ENTRY)), params[0], params[1])
    });
}

#[test]
fn replacing_an_instruction_with_itself() {
    let (mut module, f, _) = module();
    let mut editor = module.edit(f);
    let x = editor.insts().next().unwrap();
    assert_panics("replaced with itself", || editor.replace(x, x));
}

#[test]
fn a_nested_edit_of_one_function() {
    let (mut module, f, g) = module();
    let mut editor = module.edit(f);
    drop(editor.module_mut().edit(g));
    assert_panics("@f is being edited already", || drop(editor.module_mut().edit(f)));
    drop(editor);
    assert_eq!(module.edit(f).insts().count(), 3);
}

#[test]
fn the_bits_of_a_double_in_a_float() {
    let bits = ConstantKind::Float([1.5f64.to_bits(), 0]);
    assert_panics("do not fit a `float`", || {
        Module::default().intern_constant(TypeId::FLOAT, bits)
    });
    assert_panics("`i32` is no floating-point type", || Module::default().float(TypeId::I32, 1.5));
}

#[test]
fn arithmetic_on_the_wrong_kind_of_number() {
    let add = Op::Binary(BinaryOp::Add);
    assert_refused("`add` takes integers, not `float`", |code, _, real| {
        code.editor()
            .insert(Position::Start(BlockId::ENTRY), NewInst::new(add, TypeId::FLOAT, [real, real]))
    });
    assert_refused("`add` takes integers, not `float`", |code, _, real| {
        let sum = code.fadd(real, real);
        code.editor().rewrite(sum, add, [real, real]);
    });
    assert_refused("`fmul` takes floating-point numbers, not `i32`", |code, int, _| {
        code.fmul(int, int)
    });
    assert_refused("`fneg` takes floating-point", |code, int, _| code.fneg(int));
    assert_refused("`icmp` takes integers", |code, _, real| {
        code.compare(Predicate::Eq, real, real)
    });
    assert_refused("`fcmp` takes floating-point", |code, int, _| {
        code.compare(Predicate::FOeq, int, int)
    });
}

#[test]
fn operands_that_do_not_fit() {
    assert_refused("right operand must be `i32`, not `float`", |code, int, real| {
        code.add(int, real)
    });
    assert_refused("returned value must be `i32`", |code, _, real| code.ret(real));
    assert_refused("must return a value", |code, _, _| code.ret_void());
    assert_refused("incoming value must be `i32`", |code, _, real| {
        code.phi(TypeId::I32, [(real, BlockId::ENTRY)])
    });
    assert_refused("`i32` has no member at [0]", |code, int, _| code.extract_value(int, &[0]));
    assert_refused("`extractelement` does not take", |code, int, _| code.extract_element(int, int));
    assert_refused("`xor` does not take", |code, int, _| code.flags(Flags::NSW).xor(int, int));
    assert_refused("2 parameters, but gets 1", |code, int, _| {
        let f = code.editor().function();
        code.call_function(f, [int])
    });
    assert_refused("argument must be `float`", |code, int, _| {
        let f = code.editor().function();
        code.call_function(f, [int, int])
    });
}

#[test]
fn clones_and_selections_share_the_ids_of_their_source() {
    let (mut module, f, _) = module();
    let five = module.int(TypeId::I32, 5);
    let x = module.global(f).body().unwrap().insts().next().unwrap();
    for mut copy in [module.clone(), SharedModule::new(module).select([f]).clone()] {
        copy.edit(f).set_operand(x, 1, five);
        assert!(copy.to_string().contains("%x = add i32 %int, 5"));
    }
}

#[cfg(debug_assertions)]
mod foreign_ids {
    use kerf_ir::Type;

    use super::*;

    const MODULE: &str = "belongs to another module";
    const FUNCTION: &str = "belongs to another function";

    #[test]
    fn of_another_module() {
        let (mut other, f, _) = module();
        let body = other.global(f).body().unwrap();
        let read = body.operands(body.insts().next().unwrap())[1];
        let (made, ty) = (other.int(TypeId::I32, 78), other.intern_type(Type::Int(7)));
        assert_refused(MODULE, |code, int, _| code.add(int, read));
        assert_refused(MODULE, |code, _, _| code.store(made, made, kerf_ir::Align::ONE));
        assert_refused(MODULE, |code, _, _| code.phi(ty, []));
        assert_refused(MODULE, |code, _, _| code.call_function(f, []));

        let (mut module, ..) = module();
        assert!(!module.contains(f));
        assert_panics(MODULE, || module.add_variable("v", Linkage::Internal, made));
        assert_panics(MODULE, || module.intern_type(Type::Array { len: 1, element: ty }));
        assert_panics(MODULE, || module.add_global(other.global(f).clone()));
    }

    #[test]
    fn made_after_a_clone() {
        let (mut source, ..) = module();
        let mut clone = source.clone();
        let (five, six) = (source.int(TypeId::I32, 5), clone.int(TypeId::I32, 6));
        assert_eq!(five.index(), six.index());
        assert_panics(MODULE, || clone.constant(five));
        assert_panics(MODULE, || source.constant(six));
    }

    #[test]
    fn of_another_function() {
        let from_text = module().0;
        for mut module in [Module::read(from_text.to_bitcode().unwrap()).unwrap(), from_text] {
            let [f, g] = ["f", "g"].map(|name| module.find_global(name).unwrap());
            let body = module.global(g).body().unwrap();
            let (y, param) = (body.insts().next().unwrap(), body.params().next().unwrap());
            let exit = body.blocks().last().unwrap();
            let successor = body.successors(BlockId::ENTRY).next().unwrap();
            let mut editor = module.edit(f);
            let x = editor.insts().next().unwrap();
            assert_panics(FUNCTION, || editor.set_operand(x, 0, y));
            assert_panics(FUNCTION, || editor.replace_uses(x, param));
            assert_panics(FUNCTION, || editor.erase(y));
            assert_panics(FUNCTION, || editor.at(Position::After(x)).jump(successor));
            assert_panics(FUNCTION, || editor.at(Position::End(exit)).unreachable());
        }
    }
}

#[test]
fn integer_arithmetic_on_floats_does_not_become_fadd_in_bitcode() {
    let (mut module, f, _) = module();
    let mut editor = module.edit(f);
    let (sum, real) = (editor.insts().next().unwrap(), editor.params().nth(1).unwrap());
    (0..2).for_each(|index| editor.set_operand(sum, index, real));
    drop(editor);
    assert!(
        module
            .to_bitcode()
            .unwrap_err()
            .to_string()
            .contains("`add` on operands of the wrong type")
    );
}

#[test]
fn a_second_list_of_destructors_gets_a_warning() {
    let (mut module, f, _) = module();
    module.add_destructors([(f, 1)]);
    assert_eq!(module.warnings(), []);
    module.add_global(module.global(module.find_global("llvm.global_dtors").unwrap()).clone());
    assert!(module.warnings()[0].message().contains("a second @llvm.global_dtors;"));
}

#[test]
fn a_branch_to_an_erased_block_does_not_verify() {
    let mut module =
        Module::parse("define void @f() { br label %a  a: ret void  b: ret void }").unwrap();
    let mut editor = module.edit(module.find_global("f").unwrap());
    let (jump, erased) = (editor.insts().next().unwrap(), editor.blocks().last().unwrap());
    editor.erase_blocks(&[erased]);
    editor.set_operand(jump, 0, erased);
    drop(editor);
    assert!(module.verify().unwrap_err().message().contains("was erased"));
}
