//! Selections of one module share what is written, and never change each other.

use fastrand::Rng;
use kerf_ir::{Global, Metadata, Module, NodeId, SharedModule};

const SAMPLES: [&str; 3] = [
    include_str!("../../testdata/ir/debug-info.ll"),
    include_str!("../../testdata/ir/instructions.ll"),
    include_str!("../../testdata/example/imaging.ll"),
];

const SMALL: &str = "
@a = global i32 1
define i32 @k() {
  %v = load i32, ptr @a, !note !DIExpression(DW_OP_deref)
  ret i32 %v
}
!list = !{!0}
!0 = !{!DIExpression(DW_OP_deref)}
";

fn everything(shared: &SharedModule) -> Module {
    shared.select(shared.global_ids().to_vec())
}

fn all_nodes(module: &Module) -> Vec<NodeId> {
    let listed = module.all_named_metadata().iter().flat_map(|list| list.nodes.to_vec());
    let roots = listed.chain(module.global_ids().iter().flat_map(|&id| module.nodes_of(id)));
    let mut nodes = Vec::new();
    module.walk_nodes(roots, |id, _| {
        nodes.push(id);
        true
    });
    nodes
}

/// One edit, which depends only on the seed and on what the module holds.
fn edit(module: &mut Module, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let global = *rng.choice(module.global_ids()).unwrap();
    let name = Some(module.intern(format!("name{seed}")));
    match rng.usize(..8) {
        0 => module.rename_global(global, name),
        1 => {
            let (kind, space) =
                (module.global(global).kind.clone(), module.global(global).address_space);
            *module.global_mut(global) = Global::new(name, kind);
            module.global_mut(global).address_space = space;
        }
        2 | 3 if let Some(node) = rng.choice(all_nodes(module)) => {
            let mut fields = module.node(node).fields.to_vec();
            let expression = module.node_kind(node) == "DIExpression";
            fields.extend(
                expression
                    .then(|| Metadata::Word(module.intern("DW_OP_neg")).into())
                    .into_iter()
                    .collect::<Vec<kerf_ir::Field>>(),
            );
            fields
                .iter_mut()
                .filter(|field| matches!(field.value, Metadata::Int(_)))
                .for_each(|field| field.value = Metadata::Int(9));
            module.set_fields(node, &fields);
        }
        4 if module.global(global).body().is_some() => {
            let mut editor = module.edit(global);
            let block = rng.choice(editor.blocks().collect::<Vec<_>>()).unwrap();
            editor.set_name(block, "renamed");
        }
        5 => module.data_layout = Some(module.intern("e-P1")),
        6 => module.canonicalize_names(|_| false),
        _ => drop(module.clone_global(global, name)),
    }
}

#[test]
fn a_selection_is_written_as_a_module_of_its_own_would_be() {
    for (sample, source) in SAMPLES.into_iter().chain([SMALL]).enumerate() {
        let mut alone = Module::parse(source).unwrap();
        // Any edit drops the use-list orders, which no selection has.
        alone.retain_globals(|_| true);
        for round in 0..6 {
            let shared = SharedModule::new(alone.clone());
            let mut pairs = vec![(everything(&shared), alone.clone()); 3];
            let mut rng = Rng::with_seed(100 * sample as u64 + round);
            for _ in 0..12 {
                let (seed, (selection, alone)) = (rng.u64(..), &mut pairs[rng.usize(..3)]);
                edit(selection, seed);
                edit(alone, seed);
                assert_eq!(
                    selection.to_string(),
                    alone.to_string(),
                    "sample {sample}, round {round}"
                );
                let bitcode = selection.to_bitcode().unwrap();
                assert!(bitcode == alone.to_bitcode().unwrap(), "sample {sample}, round {round}");
            }
            assert_eq!(everything(&shared).to_string(), alone.to_string());
        }
    }
}

#[test]
fn an_edited_expression_shows_in_its_own_selection_only() {
    let shared = SharedModule::new(Module::parse(SMALL).unwrap());
    let (mut edited, before) = (everything(&shared), everything(&shared).to_string());
    let list = edited.named_metadata("list").unwrap()[0];
    let expression = edited.node(list).children().next().unwrap();
    let word = edited.intern("DW_OP_stack_value");
    edited.set_fields(expression, &[Metadata::Word(word).into()]);
    assert_eq!(edited.to_string(), before.replace("DW_OP_deref", "DW_OP_stack_value"));
    assert_eq!(everything(&shared).to_string(), before);
}

/// Enough code for the writer to cut it into batches, in any build. Each function brings its own
/// type, attributes, bundle tag and scope, which all batches must number alike.
#[test]
fn functions_written_in_parallel_give_the_same_bitcode() {
    let mut source = String::from("declare void @callee()\n");
    for index in 1..=64 {
        source += &format!(
            "define void @f{index}(ptr %p) {{
               %array = alloca [{index} x i8]
               call void @callee() \"key\"=\"{index}\" [ \"tag{index}\"(i32 {index}) ]
               fence syncscope(\"scope{index}\") acquire
               {}
               ret void
             }}\n",
            format!("store i32 {index}, ptr %p\n").repeat(300)
        );
    }
    let module = Module::parse(&source).unwrap();
    let write_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| module.to_bitcode().unwrap())
    };
    let bitcode = write_on(4);
    assert!(bitcode == write_on(1) && bitcode == write_on(2));
    let read_back = Module::from_bitcode(&bitcode).unwrap().to_string();
    let code = |text: &str| text[text.find("declare").unwrap()..].to_owned();
    assert_eq!(code(&read_back), code(&module.to_string()));
}

#[test]
fn a_replaced_global_is_found_by_its_new_name() {
    let mut module = Module::parse(SMALL).unwrap();
    let a = module.find_global("a").unwrap();
    let (name, kind) = (module.intern("z"), module.global(a).kind.clone());
    *module.global_mut(a) = Global::new(Some(name), kind.clone());
    assert_eq!((module.find_global("z"), module.find_global("a")), (Some(a), None));

    let name = module.intern("k");
    *module.global_mut(a) = Global::new(Some(name), kind);
    assert_eq!(module.verify().unwrap_err().message(), "another global has the same name");
}

#[test]
fn canonical_struct_names_follow_first_use() {
    let mut module = Module::parse(
        "%pair = type { i8 }  %pair.7 = type { i32, %pair }  %pair.2.9 = type { i8 }  %kept.3 = type {}
         @a = global %pair.7 { i32 1, %pair { i8 2 } }
         declare void @f(ptr byval(%pair.2.9), %kept.3)",
    )
    .unwrap();
    module.canonicalize_names(|name| name.starts_with("kept"));
    insta::assert_snapshot!(module.to_string().trim(), @r"
    %pair.0 = type { i32, %pair }
    %pair = type { i8 }
    %kept.3 = type {}

    @a = global %pair.0 { i32 1, %pair { i8 2 } }

    declare void @f(ptr byval(%pair), %kept.3)
    ");
}
