//! Erasing blocks, changing parameters and inlining.

use kerf_ir::flow::{CallSite, Callers};
use kerf_ir::{AttrSetId, GlobalId, InlineError, Module, TypeId};

fn parse(text: &str) -> (Module, GlobalId) {
    let module = Module::parse(text).unwrap();
    let function = module.find_global("f").unwrap();
    (module, function)
}

#[track_caller]
fn assert_has(module: &Module, parts: &[&str]) {
    module.verify().unwrap();
    let text = module.to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in\n{text}"));
}

#[test]
fn the_address_of_an_erased_block_is_replaced_everywhere() {
    let (mut module, f) = parse(
        "@table = global [2 x ptr] [ptr blockaddress(@f, %dead), ptr blockaddress(@f, %live)]
         define ptr @f() {
         entry: br label %live
         dead:  br label %live
         live:  %p = phi ptr [ blockaddress(@f, %dead), %entry ], [ null, %dead ]
                ret ptr %p
         }",
    );
    assert_eq!(module.edit(f).erase_unreachable_blocks(), 1);
    let expected = [
        "[ptr inttoptr (i32 1 to ptr), ptr blockaddress(@f, %live)]",
        "phi ptr [ inttoptr (i32 1 to ptr), %entry ]\n",
    ];
    assert_has(&module, &expected);
    assert_has(&Module::read(module.to_bitcode().unwrap()).unwrap(), &expected);
}

#[test]
#[should_panic = "a branch still leads to an erased block"]
fn a_branch_target_cannot_be_erased() {
    let (mut module, f) = parse("define void @f() { br label %next\n next: ret void }");
    let mut editor = module.edit(f);
    let next = editor.blocks().nth(1).unwrap();
    editor.erase_blocks(&[next]);
}

#[test]
fn parameters_take_their_attributes_along() {
    let (mut module, f) = parse(
        "define ptr @f(i8 signext %a, i64 noundef %size, ...) allocsize(1) { ret ptr null }
         define void @g() {
           call ptr (i8, i64, ...) @f(i8 signext 1, i64 noundef 2, i16 zeroext 3) allocsize(1)
           ret void
         }",
    );
    let [CallSite { caller, inst }] = *Callers::new(&module).of(f) else { panic!() };
    let first = [module.edit(f).params().next().unwrap()];
    module.edit(f).remove_params(&first);
    module.edit(caller).remove_args(inst, &first);
    let call = "(i64, ...) @f(i64 noundef 2, i16 zeroext 3) #0";
    assert_has(&module, &["@f(i64 noundef %size, ...) #0", call, "#0 = { allocsize(0) }"]);

    let seven = module.int(TypeId::I32, 7).into();
    module.edit(f).add_params([(TypeId::I32, AttrSetId::EMPTY)]);
    module.edit(caller).add_args(inst, [(seven, AttrSetId::EMPTY)]);
    assert_has(&module, &["(i64, i32, ...) @f(i64 noundef 2, i32 7, i16 zeroext 3)"]);

    module.edit(f).remove_params(&first);
    module.edit(caller).remove_args(inst, &first);
    assert_has(&module, &["(i32, ...) @f(i32 7, i16 zeroext 3)\n"]);
    assert!(!module.to_string().contains("allocsize"));
}

#[test]
fn any_mention_but_a_matching_call_takes_the_address() {
    for (rest, is_taken) in [
        ("define void @g() { call void @f(ptr null)\n ret void }", false),
        ("define void @g() { call void @f(ptr @f)\n ret void }", true),
        ("define void @g() { call void @f()\n ret void }", true),
        ("@g = global [1 x ptr] [ptr @f]", true),
        ("!kernels = !{!0}\n !0 = !{ptr @f}", true),
    ] {
        let (module, f) = parse(&format!("declare void @f(ptr)\n{rest}"));
        assert_eq!(Callers::new(&module).is_address_taken(f), is_taken, "{rest}");
    }
}

fn inline_first_call(module: &mut Module, callee: GlobalId) -> Result<(), InlineError> {
    let CallSite { caller, inst } = Callers::new(module).of(callee)[0];
    module.edit(caller).inline_call(inst)
}

#[test]
fn what_cannot_be_inlined_stays_as_it_is() {
    use InlineError::*;
    let (plain, call) = ("void @f(ptr %p)", "call void @f(ptr %p)");
    for (header, code, call, error) in [
        ("weak void @f(ptr %p)", "", call, Interposable),
        (plain, "", "musttail call void @f(ptr %p)", UnusualCall),
        (plain, "", "call void @f()", UnusualCall),
        ("void @f(ptr byval(i32) %p)", "", call, UnusualArgument),
        ("void @f(...)", "", "call void (...) @f()", UnusualArgument),
        ("void @f(ptr %p) \"target-features\"=\"+avx\"", "", call, DifferentAttributes),
        (plain, "%n = load i32, ptr %p\n alloca i8, i32 %n", call, NeedsOwnFrame),
        (plain, "call void %p() returns_twice", call, NeedsOwnFrame),
        (plain, "store ptr blockaddress(@f, %b), ptr %p\n br label %b\n b:", call, NeedsOwnFrame),
        ("void @f(ptr %p) personality ptr @g", "resume i32 0\n b:", call, HandlesExceptions),
    ] {
        let (mut module, f) = parse(&format!(
            "define {header} {{ {code}\n ret void }}\n define void @g(ptr %p) {{ {call}\n ret void }}"
        ));
        let before = module.to_string();
        assert_eq!(inline_first_call(&mut module, f), Err(error), "{before}");
        assert_eq!(module.to_string(), before);
    }
}

#[test]
fn an_inlined_copy_drops_promises_that_held_for_one_call() {
    let (mut module, f) = parse(
        "define void @f(ptr %p) {
           store i8 0, ptr %p, align 1, !noalias !0
           tail call void %p(ptr %p)
           ret void
         }
         define void @g() mustprogress { %a = alloca i8\n call void @f(ptr %a)\n ret void }
         !0 = !{!1}
         !1 = distinct !{!1, !2}
         !2 = distinct !{!2}",
    );
    inline_first_call(&mut module, f).unwrap();
    assert_has(&module, &["@g() {", "store i8 0, ptr %a, align 1\n  call void %a(ptr %a)"]);
}

#[test]
fn a_call_may_be_its_own_argument_in_unreachable_code() {
    let (mut module, f) = parse(
        "define i32 @f(i32 %x) { ret i32 %x }
         define i32 @g() { ret i32 0\n dead: %r = call i32 @f(i32 %r)\n ret i32 %r }",
    );
    inline_first_call(&mut module, f).unwrap();
    assert_has(&module, &["%r = phi i32 [ %r, %dead ]"]);
}
