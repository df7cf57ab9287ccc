//! The builder: each method gives the instruction that the text form does.

use kerf_ir::{
    Align, BlockId, ConstantKind, Cursor, Flags, FloatKind, Linkage, Module, Operand, Ordering,
    Position, RmwOp, Type, TypeId,
};

/// Builds the body of the `@f` that `header` declares, and compares it with `expected`.
#[track_caller]
fn assert_builds(
    header: &str,
    expected: &str,
    build: impl FnOnce(&mut Cursor<'_, '_>, &[Operand]),
) {
    let mut module = Module::parse(header).unwrap();
    let mut editor = module.edit(module.find_global("f").unwrap());
    let params: Vec<_> = editor.params().map(Operand::from).collect();
    build(&mut editor.at(Position::End(BlockId::ENTRY)), &params);
    drop(editor);
    module.verify().unwrap();
    assert_eq!(module.to_string(), Module::parse(expected).unwrap().to_string());
}

#[test]
fn values() {
    let header = "void @f(ptr, i32, <2 x float>, float)";
    let body = "%5 = fneg nnan float %3
        %6 = insertelement <2 x float> %2, float %5, i32 %1
        %7 = shufflevector <2 x float> %6, <2 x float> %2, <4 x i32> zeroinitializer
        %8 = extractelement <4 x float> %7, i32 %1
        %9 = va_arg ptr %0, i32
        %10 = freeze i32 %9
        %11 = cmpxchg weak ptr %0, i32 %1, i32 %10 seq_cst acquire, align 4
        %12 = extractvalue { i32, i1 } %11, 0
        %13 = insertvalue { i32, i1 } %11, i32 %12, 0
        %14 = atomicrmw fadd ptr %0, float %8 monotonic, align 4
        fence release
        ret void";
    assert_builds(
        &format!("declare {header}"),
        &format!("define {header} {{ {body} }}"),
        |code, params| {
            let (&[pointer, int, vector, real], align) = (params, Align::new(4).unwrap()) else {
                panic!()
            };
            let negated = code.flags(Flags::NNAN).fneg(real);
            let filled = code.insert_element(vector, negated, int);
            let mask = Type::Vector { len: 4, scalable: false, element: TypeId::I32 };
            let mask = code.module_mut().intern_type(mask);
            let mask = code.module_mut().zero(mask);
            let wide = code.shuffle_vector(filled, vector, mask);
            let lane = code.extract_element(wide, int);
            let next = code.va_arg(TypeId::I32, pointer);
            let next = code.freeze(next);
            let pair = code.flags(Flags::WEAK).compare_exchange(
                pointer,
                int,
                next,
                align,
                Ordering::SeqCst,
                Ordering::Acquire,
            );
            let old = code.extract_value(pair, &[0]);
            code.insert_value(pair, old, &[0]);
            code.atomic_rmw(RmwOp::FAdd, pointer, lane, align, Ordering::Monotonic);
            code.fence(Ordering::Release);
            code.ret_void();
        },
    );
}

#[test]
fn a_call_has_the_convention_and_parameter_attributes_of_its_callee() {
    let header = "fastcc signext i8 @f(i8 zeroext) nounwind";
    let body = "%2 = tail call fastcc signext i8 @f(i8 zeroext %0)  ret i8 %2";
    assert_builds(
        &format!("declare {header}"),
        &format!("define {header} {{ {body} }}"),
        |code, params| {
            let f = code.editor().function();
            let result = code.flags(Flags::TAIL).call_function(f, [params[0]]);
            code.ret(result);
        },
    );
}

/// Gives `@f` a personality, and ends the present block in an `invoke` of `@f`.
fn invoke_itself(code: &mut Cursor<'_, '_>, normal: BlockId, unwind: BlockId) {
    let (f, module) = (code.editor().function(), code.module_mut());
    let address = module.address_of(f);
    let function = module.global_mut(f).function_mut().unwrap();
    function.personality = Some(address);
    let signature = function.signature;
    code.invoke(signature, address, [], normal, unwind);
}

#[test]
fn landing_pads() {
    let expected = "define void @f() personality ptr @f {
        invoke void @f() to label %ok unwind label %pad
        ok: unreachable
        pad: %1 = landingpad i32 cleanup catch ptr null
        resume i32 %1 }";
    assert_builds("declare void @f()", expected, |code, _| {
        let [ok, pad] = code.add_blocks(["ok", "pad"]);
        invoke_itself(code, ok, pad);
        code.go_to(Position::End(ok));
        code.unreachable();
        code.go_to(Position::End(pad));
        let any = code.module_mut().zero(TypeId::PTR);
        let exception = code.flags(Flags::CLEANUP).landing_pad(TypeId::I32, &[any]);
        code.resume(exception);
    });
}

#[test]
fn funclets() {
    let expected = "define void @f() personality ptr @f {
        invoke void @f() to label %ok unwind label %dispatch
        ok: ret void
        dispatch: %1 = catchswitch within none [label %handler] unwind label %cleanup
        handler: %2 = catchpad within %1 [i32 64]
        catchret from %2 to label %ok
        cleanup: %3 = cleanuppad within none []
        cleanupret from %3 unwind to caller }";
    assert_builds("declare void @f()", expected, |code, _| {
        let [ok, dispatch, handler, cleanup] =
            code.add_blocks(["ok", "dispatch", "handler", "cleanup"]);
        invoke_itself(code, ok, dispatch);
        code.go_to(Position::End(ok));
        code.ret_void();
        code.go_to(Position::End(dispatch));
        let switch = code.catch_switch(None, &[handler], Some(cleanup));
        code.go_to(Position::End(handler));
        let argument = code.int(TypeId::I32, 64);
        let pad = code.catch_pad(switch, [argument]);
        code.catch_return(pad, ok);
        code.go_to(Position::End(cleanup));
        let pad = code.cleanup_pad(None, []);
        code.cleanup_return(pad, None);
    });
}

#[test]
fn computed_branches() {
    let expected = r#"define void @f(ptr %0) {
        callbr void asm "", "!i"() to label %next [label %done]
        next: indirectbr ptr %0, [label %done]
        done: ret void }"#;
    assert_builds("declare void @f(ptr)", expected, |code, params| {
        let [next, done] = code.add_blocks(["next", "done"]);
        let module = code.module_mut();
        let ty = module.intern_type(Type::Function {
            result: TypeId::VOID,
            params: [].into(),
            variadic: false,
        });
        let assembly = kerf_ir::InlineAsm {
            ty,
            code: module.intern(""),
            constraints: module.intern("!i"),
            side_effect: false,
            align_stack: false,
            intel_dialect: false,
            unwind: false,
        };
        let assembly =
            module.intern_constant(TypeId::PTR, ConstantKind::InlineAsm(assembly.into()));
        let signature =
            module.intern_signature(kerf_ir::Signature::new(ty, kerf_ir::CallingConv::C));
        code.call_branch(signature, assembly, [], &[next, done]);
        code.go_to(Position::End(next));
        code.indirect_branch(params[0], &[done]);
        code.go_to(Position::End(done));
        code.ret_void();
    });
}

#[test]
fn a_switch_and_a_phi_grow_in_turns() {
    let cases: String = (0..100).map(|case| format!("i32 {case}, label %done ")).collect();
    let incoming = ", [ %0, %1 ]".repeat(100);
    let expected = format!(
        "define i32 @f(i32 %0) {{ switch i32 %0, label %done [ {cases} ]
         done: %2 = phi i32 [ %0, %1 ]{incoming}  ret i32 %2 }}"
    );
    assert_builds("declare i32 @f(i32)", &expected, |code, params| {
        let [done] = code.add_blocks(["done"]);
        let switch = code.switch(params[0], done, []);
        code.go_to(Position::End(done));
        let phi = code.phi(TypeId::I32, [(params[0], BlockId::ENTRY)]);
        code.ret(phi);
        let editor = code.editor();
        for case in 0..100 {
            let case = editor.module_mut().int(TypeId::I32, case);
            editor.add_case(switch, case, done);
            editor.add_incoming(phi, params[0], BlockId::ENTRY);
        }
        assert_eq!(editor.uses(params[0]).len(), 102);
    });
}

#[test]
fn a_number_is_rounded_to_each_format() {
    for (kind, expected) in [
        (FloatKind::Half, "half 0xH2E66"),
        (FloatKind::BFloat, "bfloat 0xR3DCD"),
        (FloatKind::Float, "float 0x3FB99999A0000000"),
        (FloatKind::Double, "double 1.000000e-01"),
        (FloatKind::X86Fp80, "x86_fp80 0xK3FFBCCCCCCCCCCCCD000"),
        (FloatKind::Fp128, "fp128 0xLA0000000000000003FFB999999999999"),
        (FloatKind::PpcFp128, "ppc_fp128 0xM3FB999999999999A0000000000000000"),
    ] {
        let mut module = Module::default();
        let ty = module.intern_type(Type::Float(kind));
        let tenth = module.float(ty, 0.1);
        module.add_variable("v", Linkage::External, tenth);
        assert_eq!(module.to_string().trim(), format!("@v = global {expected}"));
    }
}

#[test]
fn an_opaque_struct_gets_its_body_later() {
    let mut module = Module::default();
    let handle = module.add_opaque_struct(Some(b"handle"));
    module.add_function("open", Linkage::External, handle, []);
    assert!(module.to_string().contains("%handle = type opaque"));
    assert_eq!(Module::read(module.to_bitcode().unwrap()).unwrap().to_string(), module.to_string());
    let body = module.intern_type(Type::Struct { fields: [TypeId::I32].into(), packed: false });
    module.define_struct(handle, body);
    assert!(module.to_string().contains("%handle = type { i32 }"));
}

#[test]
fn lists_are_made_or_extended() {
    let source = "@v = addrspace(1) global i8 0
        @llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer
        declare void @f()";
    let mut module = Module::parse(source).unwrap();
    let [v, f] = ["v", "f"].map(|name| module.find_global(name).unwrap());
    module.add_constructors([(f, 7)]);
    module.add_destructors([]);
    module.add_used([f]);
    module.add_used([v]);
    module.verify().unwrap();
    let expected = r#"@v = addrspace(1) global i8 0
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @f, ptr null }]
        @llvm.used = appending global [2 x ptr] [ptr @f, ptr addrspacecast (ptr addrspace(1) @v to ptr)], section "llvm.metadata"
        declare void @f()"#;
    assert_eq!(module.to_string(), Module::parse(expected).unwrap().to_string());
}
