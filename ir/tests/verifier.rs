//! Each rule of the verifier rejects what breaks it.

use std::fs;

use kerf_ir::{
    BlockId, ComdatKind, ConstantKind, Flags, GlobalKind, Module, NewInst, Op, Operand, Position,
    TypeId,
};

#[track_caller]
fn assert_breaks(module: &Module, rule: &str) {
    let error = module.verify().expect_err(rule);
    assert!(error.message().contains(rule), "wanted `{rule}`, got `{error}`");
}

#[track_caller]
fn rejects(source: &str, rule: &str) {
    assert_breaks(&Module::parse(source).unwrap(), rule);
}

#[track_caller]
fn rejects_code(code: &str, rule: &str) {
    let header = "define void @f(i32 %n, i1 %c, ptr %p, float %x, <2 x i32> %v) personality ptr @f";
    rejects(&format!("%Opaque = type opaque declare i32 @g() {header} {{ entry: {code} }}"), rule);
}

#[test]
fn the_samples_are_valid() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/ir")).unwrap() {
        Module::parse(fs::read(entry.unwrap().path()).unwrap()).unwrap().verify().unwrap();
    }
}

#[test]
fn an_error_names_the_function_and_the_instruction() {
    let module =
        Module::parse("define void @f(float %x) { %y = add float %x, %x ret void }").unwrap();
    let expected = "in @f: the operands or result of `add` have the wrong types: \
        expected two integer operands of the result's type, found `(float, float)` giving `float`, \
        at `%y = add float %x, %x`";
    assert_eq!(module.verify().unwrap_err().to_string(), expected);
}

#[test]
fn globals() {
    rejects("declare internal void @f()", "declaration must be");
    rejects("$f = comdat any declare void @f() comdat", "cannot be in a comdat");
    rejects("define extern_weak void @f() { ret void }", "cannot be `extern_weak`");
    rejects("@g = internal hidden global i8 0", "default visibility");
    rejects("@g = appending global i8 0", "`appending`");
    rejects("@g = common global i8 1", "must be zero");
    rejects("@g = external global label", "cannot have this type");
    rejects("define void @llvm.own() { ret void }", "cannot be defined");
    rejects("@a = alias i8, ptr @g @g = external global i8", "lead to a definition");
    rejects("@a = alias i8, ptr @b @b = alias i8, ptr @a", "back to itself");
    rejects(
        "@g = global ptr blockaddress(@f, %a) define void @f() { a: ret void }",
        "other than the entry",
    );
    rejects("@g = global i8 ptrtoint (i8 1 to i8)", "`ptrtoint`");
}

#[test]
fn operand_types() {
    for (code, keyword) in [
        ("fadd i32 %n, 1", "fadd"),
        ("fneg i32 %n", "fneg"),
        ("icmp eq float %x, %x", "icmp"),
        ("fcmp oeq i32 %n, %n", "fcmp"),
        ("trunc i32 %n to i64", "trunc"),
        ("zext <2 x i32> %v to i64", "zext"),
        ("bitcast ptr %p to i64", "bitcast"),
        ("bitcast i32 %n to i64", "bitcast"),
        ("addrspacecast ptr %p to ptr", "addrspacecast"),
        ("select i32 %n, i32 1, i32 2", "select"),
        ("extractelement <2 x i32> %v, float %x", "extractelement"),
        ("insertelement <2 x i32> %v, i8 0, i32 0", "insertelement"),
        ("shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v", "shufflevector"),
        ("insertvalue { i8 } undef, i32 %n, 0", "insertvalue"),
        ("getelementptr { i8 }, ptr %p, i32 0, i32 %n", "getelementptr"),
        ("getelementptr { i8 }, ptr %p, i32 0, i32 1", "getelementptr"),
        ("getelementptr i8, i32 %n", "getelementptr"),
        ("alloca %Opaque", "alloca"),
        ("load i32, i32 %n", "load"),
        ("store i32 %n, i32 %n", "store"),
        ("cmpxchg ptr %p, i32 %n, i8 0 seq_cst seq_cst", "cmpxchg"),
        ("atomicrmw fadd ptr %p, i32 %n seq_cst", "atomicrmw"),
        ("va_arg i32 %n, i32", "va_arg"),
        ("br i32 %n, label %a, label %a a:", "br"),
        ("switch i32 %n, label %a [i8 1, label %a] a:", "switch"),
        ("indirectbr i32 %n, [label %a] a:", "indirectbr"),
    ] {
        rejects_code(&format!("{code} ret void"), &format!("`{keyword}` have the wrong types"));
    }
    rejects_code("ret i32 %n", "result type");
    rejects_code("load atomic i32, ptr %p release, align 4 ret void", "cannot release");
    rejects_code("store atomic i32 0, ptr %p acquire, align 4 ret void", "cannot acquire");
    rejects_code(
        "switch i32 %n, label %a [i32 1, label %a i32 1, label %a] a: ret void",
        "different constants",
    );
    rejects(
        "declare void @llvm.trap() define void @f() { call void @llvm.trap(i8 0) ret void }",
        "declared type",
    );
}

#[test]
fn control_flow() {
    rejects_code("br label %entry", "entry block");
    rejects_code(
        "br label %a a: freeze i32 %n phi i32 [0, %entry] ret void",
        "phis must come first",
    );
    rejects_code(
        "br i1 %c, label %a, label %b a: br label %b b: phi i32 [0, %a] ret void",
        "one entry for each edge",
    );
    rejects_code(
        "br i1 %c, label %a, label %a a: phi i32 [0, %entry], [1, %entry] ret void",
        "same value",
    );
    rejects_code("invoke i32 @g() to label %a unwind label %a a: ret void", "exception pad");
    rejects_code("br label %a a: landingpad i8 cleanup ret void", "exception pad");
    rejects_code("freeze i32 %n landingpad i8 cleanup ret void", "before an exception pad");
    rejects("define void @f() { resume i8 0 }", "personality");
}

#[test]
fn dominance() {
    let diamond = "br i1 %c, label %a, label %b a: %d = freeze i32 %n br label %b b:";
    rejects_code("%a = freeze i32 %b %b = freeze i32 %n ret void", "dominate");
    rejects_code("%a = freeze i32 %a ret void", "dominate");
    rejects_code(&format!("{diamond} freeze i32 %d ret void"), "dominate");
    rejects_code(&format!("{diamond} phi i32 [%d, %a], [%d, %entry] ret void"), "dominate");
    let invoke = "%r = invoke i32 @g() to label %a unwind label %b";
    rejects_code(
        &format!("{invoke} a: ret void b: landingpad i8 cleanup freeze i32 %r ret void"),
        "dominate",
    );
    rejects_code(
        &format!("{invoke} a: freeze i32 %r ret void b: landingpad i8 cleanup br label %a"),
        "dominate",
    );
    let unreachable = "define void @f() { ret void dead: %a = freeze i32 %a br label %dead }";
    Module::parse(unreachable).unwrap().verify().unwrap();
}

#[test]
fn debug_info() {
    let rejects_with = |code: &str, rule| {
        let nodes = "!llvm.dbg.cu = !{!0}
            !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: \"a\", directory: \"\"))
            !1 = distinct !DISubprogram(unit: !0)
            !2 = distinct !DISubprogram(unit: !0)
            !3 = distinct !DILexicalBlock(scope: !3)";
        rejects(&format!("{code} {nodes}"), rule);
    };
    let at = |location: &str| format!("define void @f() !dbg !1 {{ ret void, !dbg {location} }}");
    rejects_with(&at("!0"), "must be a `!DILocation`");
    rejects_with(&at("!DILocation(scope: !3)"), "lie in a subprogram");
    rejects_with(&at("!DILocation(scope: !2)"), "another function");
    rejects_with(
        &at("!DILocation(scope: !1, inlinedAt: !DILocation(scope: !2))"),
        "another function",
    );
    rejects_with("define void @f() !dbg !0 { ret void }", "distinct `!DISubprogram`");
    rejects_with(
        "define void @f() !dbg !1 { ret void } define void @g() !dbg !1 { ret void }",
        "belongs to another",
    );
    rejects_with("define void @f() !dbg !1 { call void @f() ret void }", "must have a location");
    let variable = "!DILocalVariable(scope: !2)";
    let record = format!("#dbg_value(i8 0, {variable}, !DIExpression(), !DILocation(scope: !1))");
    rejects_with(
        &format!("define void @f() !dbg !1 {{ {record} ret void }}"),
        "different subprograms",
    );
    let call = format!(
        "call void @llvm.dbg.value(metadata i8 0, metadata {variable}, metadata !DIExpression())"
    );
    rejects_with(&format!("define void @f() {{ {call} ret void }}"), "record must have a location");
    rejects("!a = !{!0} !0 = distinct !DICompileUnit()", "not listed");
}

/// The parser lets none of these through, but a pass can get them wrong.
#[test]
fn what_only_an_edit_can_break() {
    let source = "$c = comdat any @g = global i32 0, comdat($c) declare void @h(i32)
        define void @f() comdat($c) { %a = load i32, ptr @g call void @h(i32 %a) ret void }";
    let valid = Module::parse(source).unwrap();
    let [f, g, h] = ["f", "g", "h"].map(|name| valid.find_global(name).unwrap());
    let insts: Vec<_> = valid.global(f).body().unwrap().insts().collect();
    let breaks = |rule: &str, edit: &dyn Fn(&mut Module)| {
        let mut module = valid.clone();
        edit(&mut module);
        assert_breaks(&module, rule);
    };
    let initialize = |module: &mut Module, ty, kind| {
        let initializer = module.intern_constant(ty, kind);
        module.global_mut(g).variable_mut().unwrap().initializer = Some(initializer);
    };
    breaks("not in the module", &|module| module.retain_globals(|id| id != g));
    breaks("address space", &|module| module.global_mut(g).address_space = 1);
    breaks("disagree", &|module| {
        module.global_mut(g).comdat.as_mut().unwrap().kind = ComdatKind::Largest
    });
    breaks("the variable's type", &|module| initialize(module, TypeId::I8, ConstantKind::Int(0)));
    breaks("an integer type", &|module| initialize(module, TypeId::PTR, ConstantKind::Int(1)));
    breaks("members of a constant", &|module| {
        let one = module.int(TypeId::I32, 1);
        initialize(module, TypeId::I32, ConstantKind::Aggregate([one].into()));
    });
    breaks("expected `[2 x i8]`, found `i32`", &|module| {
        initialize(module, TypeId::I32, ConstantKind::Bytes([1, 2].into()));
    });
    breaks("`load` does not take the flag `nsw`", &|module| {
        module.edit(f).set_flags(insts[0], Flags::NSW)
    });
    breaks("`ret` has no result: expected `void`, found `i32`", &|module| {
        module.edit(f).insert(Position::Before(insts[2]), NewInst::new(Op::Ret, TypeId::I32, []));
    });
    breaks("parameters do not fit", &|module| {
        let GlobalKind::Function(other) = module.global(h).kind.clone() else { unreachable!() };
        module.global_mut(f).function_mut().unwrap().signature = other.signature;
    });
    breaks("only terminator", &|module| module.edit(f).erase(insts[2]));
    breaks("only terminator", &|module| {
        module
            .edit(f)
            .insert(Position::Before(insts[0]), NewInst::new(Op::Unreachable, TypeId::VOID, []));
    });
    breaks("block is empty", &|module| _ = module.edit(f).add_block_after(BlockId::ENTRY));
    breaks("type of the call", &|module| module.edit(f).set_operand(insts[1], 1, BlockId::ENTRY));
    breaks("must be a pointer", &|module| module.edit(f).set_operand(insts[1], 0, insts[0]));
    breaks("erased instruction", &|module| {
        let mut editor = module.edit(f);
        editor.erase(insts[0]);
        editor.set_operand(insts[1], 1, Operand::Inst(insts[0]));
    });
}
