//! The edges of the call graph, and walks over it.

use kerf_ir::Module;
use kerf_passes::{CallGraph, Vertex};

fn edges(text: &str) -> Vec<String> {
    let module = Module::parse(text.as_bytes()).unwrap();
    let graph = CallGraph::new(&module);
    let name = |vertex| match vertex {
        Vertex::Global(id) => module.global_name(id).to_owned(),
        Vertex::Signature(ty) => module.type_to_string(ty),
    };
    let incoming = module.global_ids().iter().flat_map(|&id| graph.edges_to(Vertex::Global(id)));
    let mut edges: Vec<_> = incoming
        .map(|edge| format!("{} -> {}: {:?}", name(edge.from), name(edge.to), edge.kind))
        .collect();
    edges.sort();
    edges
}

#[test]
fn each_kind_of_need_has_its_edge() {
    let text = r#"
        @table = global [2 x ptr] [ptr @f, ptr blockaddress(@g, %target)]
        @other = alias void (), ptr @f
        declare i32 @unwinder(...)
        define void @f() "referenced-indirectly" personality ptr @unwinder {
          call void @g(ptr getelementptr (i8, ptr @table, i64 8))
          call void @g(ptr @table), !note !0
          ret void
        }
        define void @g(ptr %p) {
          indirectbr ptr %p, [label %target]
        target:
          ret void
        }
        define spir_kernel void @kernel() "referenced-indirectly" { ret void }
        !0 = !{ptr @kernel}"#;
    let expected = [
        "f -> g: Call",
        "f -> table: AddressTaken",
        "f -> unwinder: Personality",
        "other -> f: AliasTarget",
        "table -> f: Initializer",
        "table -> g: BlockAddress",
        "void () -> f: Candidate",
    ];
    assert_eq!(edges(text), expected);
}

#[test]
fn a_walk_survives_a_long_cycle() {
    const LENGTH: usize = 30_000;
    let variable = |at| format!("@v{at} = global ptr @v{}\n", (at + 1) % LENGTH);
    let module = Module::parse(String::from_iter((0..LENGTH).map(variable)).as_bytes()).unwrap();
    let reached = CallGraph::new(&module).reachable(module.find_global("v0"), |_| true);
    assert_eq!(reached, module.global_ids());
}

#[test]
fn text_and_bitcode_are_walked_in_one_order() {
    let text = Module::parse(
        "define void @start() { call void @late(ptr @data)  call void @early()  ret void }
         define void @early() { call void @late(ptr null)  ret void }
         declare void @late(ptr)
         @data = global ptr @late",
    )
    .unwrap();
    let bitcode = Module::read(text.to_bitcode().unwrap()).unwrap();
    for module in [text, bitcode] {
        let graph = CallGraph::new(&module);
        let id = |name| module.find_global(name).unwrap();
        let names = |ids: Vec<_>| Vec::from_iter(ids.into_iter().map(|id| module.global_name(id)));
        let (forwards, backwards) =
            (graph.reachable([id("start")], |_| true), graph.reaching([id("late")], |_| true));
        assert_eq!(names(forwards), ["start", "data", "early", "late"]);
        assert_eq!(names(backwards), ["late", "data", "start", "early"]);
    }
}
