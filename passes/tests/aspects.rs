//! Aspects that come through virtual functions.

use kerf_ir::Module;
use kerf_passes::sycl::{self, metadata};
use kerf_passes::{AspectPath, CallGraph, EdgeKind, infer_aspects};

const SHAPES: &str = r#"
    @vtable = constant [2 x ptr] [ptr @area, ptr @girth]
    define void @exact() { %slot = alloca double  ret void }
    define void @area() "indirectly-callable"="areas" { call void @exact()  ret void }
    define void @girth() "indirectly-callable"="girths" !sycl_used_aspects !0 {
      %slot = alloca half
      ret void
    }
    define spir_kernel void @holds(ptr %p) { store ptr @vtable, ptr %p  ret void }
    define spir_kernel void @one() "calls-indirectly"="areas" { ret void }
    define spir_kernel void @both() "calls-indirectly"="girths,areas" !sycl_used_aspects !0 {
      ret void
    }
    define spir_kernel void @other() "calls-indirectly"="elsewhere" { ret void }
    !0 = !{i32 40}"#;

#[test]
fn a_kernel_needs_what_the_functions_of_its_sets_need() {
    let mut module = Module::parse(SHAPES).unwrap();
    assert!(infer_aspects(&mut module));
    let aspects = ["holds", "one", "both", "other"].map(|name| {
        let id = module.find_global(name).unwrap();
        Vec::from_iter(sycl::attached_integers(&module, id, metadata::USED_ASPECTS))
    });
    assert_eq!(aspects, [vec![], vec![6], vec![40, 5, 6], vec![]]);
    assert!(!infer_aspects(&mut module));
}

#[test]
fn the_path_to_an_aspect_leads_through_a_virtual_call() {
    let module = Module::parse(SHAPES).unwrap();
    let graph = CallGraph::new(&module);
    let path = |kernel, aspect| {
        let path = AspectPath::find(&module, &graph, module.find_global(kernel).unwrap(), aspect)?;
        Some((
            module.global_name(path.user),
            Vec::from_iter(path.edges.iter().map(|edge| edge.kind)),
        ))
    };
    assert_eq!(path("one", "fp64"), Some(("exact", vec![EdgeKind::VirtualCall, EdgeKind::Call])));
    assert_eq!(path("both", "40"), Some(("girth", vec![EdgeKind::VirtualCall])));
    assert_eq!(path("holds", "fp64"), None);
}

#[test]
fn a_renumbered_module_is_known_by_the_pairs_in_its_lists() {
    let text = r#"
        define void @listed() !sycl_used_aspects !{!{!"fp64", i32 41}} { ret void }
        define void @caller() { call void @listed()  ret void }
        define void @unlisted() { %slot = alloca double  ret void }"#;
    let mut module = Module::parse(text).unwrap();
    assert!(infer_aspects(&mut module));
    for &id in module.global_ids() {
        let aspects = sycl::attached_integers(&module, id, metadata::USED_ASPECTS);
        assert_eq!(Vec::from_iter(aspects), [41], "{}", module.global_name(id));
    }
}
