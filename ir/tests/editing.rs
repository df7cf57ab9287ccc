//! Editing, cloning, selecting, and the data layout.

use kerf_ir::{
    AttrSetId, BinaryOp, BlockId, DataLayout, InstId, LayoutError, Module, NewInst, Op, Position,
    SharedModule, TypeId,
};

fn named(module: &Module, name: &str) -> InstId {
    let mut insts =
        module.bodies().flat_map(|(_, body)| body.insts().map(move |inst| (inst, body[inst].name)));
    insts.find(|(_, symbol)| symbol.is_some() && *symbol == module.symbol(name)).unwrap().0
}

fn verified_text(module: &Module) -> String {
    module.verify().unwrap();
    module.to_string()
}

const LOOP: &str = "define i32 @f(i32 %a, i32 %unused) {
entry:
  %x = add i32 %a, 1
  %y = mul i32 %x, %x
  call void @llvm.mention(metadata i32 %x)
  br label %exit
exit:
  %r = phi i32 [ %y, %entry ]
  ret i32 %r
}";

#[test]
fn replacing_a_value_updates_uses_and_mentions() {
    let mut module = Module::parse(LOOP).unwrap();
    let (x, y) = (named(&module, "x"), named(&module, "y"));
    let mut editor = module.edit(module.find_global("f").unwrap());
    assert_eq!(
        editor.uses(x).iter().map(|usage| (usage.inst, usage.index)).collect::<Vec<_>>(),
        [(y, 0), (y, 1)]
    );
    let a = editor.params().next().unwrap();
    let new = NewInst::new(Op::Binary(BinaryOp::Shl), TypeId::I32, [a.into(), a.into()]).named("x");
    let new = editor.insert(Position::After(x), new);
    editor.replace_uses(x, new);
    assert!(!editor.is_used(x) && editor.is_used(new));
    editor.erase(x);
    assert_eq!(editor.uses(a).len(), 2);
    drop(editor);
    let text = verified_text(&module);
    assert!(text.contains("entry:\n  %x1 = shl i32 %a, %a\n  %y = mul i32 %x1, %x1\n  call void @llvm.mention(metadata i32 %x1)"), "{text}");
}

#[test]
fn erasing_a_used_value_leaves_poison() {
    let mut module = Module::parse(LOOP).unwrap();
    let x = named(&module, "x");
    module.edit(module.find_global("f").unwrap()).erase(x);
    assert!(
        verified_text(&module)
            .contains("mul i32 poison, poison\n  call void @llvm.mention(metadata i32 poison)")
    );
}

#[test]
fn splitting_a_block_and_changing_parameters_keep_the_function_valid() {
    let mut module = Module::parse(LOOP).unwrap();
    let y = named(&module, "y");
    let mut editor = module.edit(module.find_global("f").unwrap());
    let rest = editor.split_block(y);
    editor.insert(Position::End(BlockId::ENTRY), NewInst::new(Op::Br, TypeId::VOID, [rest.into()]));
    let (a, extra) =
        (editor.params().next().unwrap(), editor.add_params([(TypeId::PTR, AttrSetId::EMPTY)])[0]);
    editor.select_params(&[extra, a]);
    drop(editor);
    let text = verified_text(&module);
    assert!(
        text.contains(
            "define i32 @f(ptr %0, i32 %a) {\nentry:\n  %x = add i32 %a, 1\n  br label %1\n"
        ),
        "{text}"
    );
    assert!(text.contains("phi i32 [ %y, %1 ]"), "{text}");
}

#[test]
fn a_clone_has_its_own_scopes_and_shares_the_rest() {
    let mut module = Module::parse(include_str!("../../testdata/ir/debug-info.ll")).unwrap();
    let count = |module: &Module, word: &str| verified_text(module).matches(word).count();
    let words = [
        "!DISubprogram(",
        "!DILocalVariable(",
        "!DILocation(",
        "!DIAssignID(",
        "!DICompileUnit(",
        "!DIBasicType(",
    ];
    assert_eq!(words.map(|word| count(&module, word)), [3, 2, 4, 1, 1, 2]);
    let name = module.intern("twice");
    let clone = module.clone_global(module.find_global("twice").unwrap(), Some(name));
    assert_eq!(module.global_name(clone), "twice.1");
    assert_eq!(words.map(|word| count(&module, word)), [4, 4, 8, 2, 1, 2]);
}

#[test]
fn selections_do_not_see_each_others_edits() {
    let source = "@v = global i32 0
        define void @f() { call void @g(), !tag !1 ret void }
        define void @g() { ret void }
        !list = !{!0}
        !0 = !{ptr @v, !1}
        !1 = !{i32 1}";
    let shared = SharedModule::new(Module::parse(source).unwrap());
    let [v, f, g] = ["v", "f", "g"].map(|name| shared.find_global(name).unwrap());

    let mut edited = shared.select([g, f]);
    let (name, tag) = (edited.intern("h"), edited.nodes_of(f).next().unwrap());
    edited.set_fields(tag, &[]);
    assert!(verified_text(&edited).ends_with("!0 = distinct !{null, !1}\n!1 = distinct !{}\n"));
    edited.rename_global(g, Some(name));
    assert!(verified_text(&edited).contains("call void @h()"));

    assert_eq!(verified_text(&shared.select([v, f, g])), shared.to_string());
    assert!(shared.select([f]).verify().unwrap_err().to_string().contains("not in the module"));
}

#[test]
fn layouts_follow_the_data_layout_string() {
    let layout_of = |spec: &str, ty: &str| {
        let source = format!(
            "target datalayout = \"{spec}\" %Self = type {{ %Self }} @g = external global {ty}"
        );
        let module = Module::parse(source).unwrap();
        let ty = module.value_type(module.find_global("g").unwrap());
        let mut layouts = DataLayout::new(&module)?;
        let layout = layouts.of(&module, ty)?;
        Ok((
            layout.store_size,
            layout.alloc_size,
            layout.align.bytes(),
            layouts.member_offset(&module, ty, 1).ok(),
        ))
    };
    assert_eq!(layout_of("", "{ i8, i64 }"), Ok((12, 12, 4, Some(4))));
    assert_eq!(layout_of("e-i64:64", "{ i8, i64, i1 }"), Ok((24, 24, 8, Some(8))));
    assert_eq!(layout_of("e-i64:64", "<{ i8, i64 }>"), Ok((9, 9, 1, Some(1))));
    assert_eq!(layout_of("", "i24"), Ok((3, 4, 4, None)));
    assert_eq!(layout_of("v96:128", "<3 x float>"), Ok((12, 16, 16, Some(4))));
    assert_eq!(layout_of("p3:32:32", "[3 x ptr addrspace(3)]"), Ok((12, 12, 4, Some(4))));
    assert_eq!(layout_of("", "%Self"), Err(LayoutError::Unsized("%Self".into())));
    assert_eq!(layout_of("i8:x", "i8"), Err(LayoutError::Malformed("i8:x".into())));
}
