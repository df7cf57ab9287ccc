//! Images that the runtime links together define no name strongly twice.

use kerf_ir::{Linkage, Module};
use kerf_splitter::{Compat, EntryPoints, Mode, Options, PropertyOptions, PropertyValue, Warning};

use crate::{definitions, image_of, images, split, symbols};

const SHAPES: &str = r#"
    target triple = "spir64"
    @vtable = constant [2 x ptr] [ptr @area, ptr @girth]
    @exported_vtable = weak_odr constant [1 x ptr] [ptr @girth]
    @count = global i32 0
    @tally = global ptr null "sycl-device-global-size"="4" "sycl-unique-id"="tally"
    @for_host = global ptr null "sycl-device-global-size"="4" "sycl-unique-id"="for_host"
    @same = alias i32, ptr @count
    define spir_func void @callback(ptr %p) "referenced-indirectly" { ret void }
    define spir_func void @helper() { store ptr @callback, ptr @same  ret void }
    define spir_func void @girth() "indirectly-callable"="girths" { ret void }
    define spir_func void @area() "indirectly-callable"="areas" {
      call spir_func void @girth()
      call spir_func void @helper()
      store ptr null, ptr @tally
      ret void
    }
    define spir_kernel void @build(ptr %object) "calls-indirectly"="areas,girths" {
      call spir_func void @helper()
      store ptr @vtable, ptr %object
      store ptr null, ptr @tally
      ret void
    }
    define spir_kernel void @rebuild(ptr %object) "calls-indirectly"="areas,girths" {
      store ptr @vtable, ptr %object
      ret void
    }
    define spir_kernel void @apart() { ret void }"#;

fn as_the_driver(options: &mut Options) {
    options.entry_points = EntryPoints::KernelsAndVirtual;
}

fn linkage(image: &Module, name: &str) -> Option<Linkage> {
    image.find_global(name).map(|id| image.global(id).linkage)
}

fn strong_definitions(image: &Module) -> Vec<&str> {
    let mut names = definitions(image);
    names.retain(|name| linkage(image, name) == Some(Linkage::External));
    names
}

#[test]
fn a_linked_image_defines_only_its_entry_points_strongly() {
    let splitter = split(SHAPES, as_the_driver).unwrap();
    for name in ["area", "girth", "build", "rebuild"] {
        assert_eq!(strong_definitions(&image_of(&splitter, name)), [name]);
    }
    let build = image_of(&splitter, "build");
    for name in ["vtable", "count", "tally", "same", "callback"] {
        assert_eq!(linkage(&build, name), Some(Linkage::LinkOnceOdr), "{name}");
    }
    assert_eq!(linkage(&build, "for_host"), None);
    let all_linked = split(SHAPES, |options| options.allow_dependencies = true).unwrap();
    assert_eq!(linkage(&image_of(&all_linked, "rebuild"), "for_host"), Some(Linkage::WeakOdr));
    assert_eq!(linkage(&image_of(&splitter, "rebuild"), "tally"), None);
}

#[test]
fn a_vtable_is_only_where_it_is_used_or_else_beside_one_of_its_functions() {
    let splitter = split(SHAPES, as_the_driver).unwrap();
    let apart = image_of(&splitter, "apart");
    assert_eq!(strong_definitions(&apart), ["apart", "count", "for_host"]);
    assert_eq!(apart.global_ids().len(), 3);
    let girth = image_of(&splitter, "girth");
    assert_eq!(linkage(&girth, "exported_vtable"), Some(Linkage::LinkOnceOdr));
    assert_eq!(definitions(&girth), ["count", "exported_vtable", "girth"]);
}

#[test]
fn a_function_of_another_set_is_a_private_copy() {
    let splitter = split(SHAPES, |options| {
        as_the_driver(options);
        options.mode = Mode::Source;
    })
    .unwrap();
    assert_eq!(linkage(&image_of(&splitter, "area"), "girth"), Some(Linkage::Internal));
    let provided = images(&splitter).into_iter().filter_map(|image| {
        let properties = image.properties(&PropertyOptions::upstream()).unwrap();
        properties.get("SYCL/virtual functions", "virtual-functions-set").cloned()
    });
    assert_eq!(Vec::from_iter(provided), ["girths", "areas"].map(PropertyValue::bytes));
}

#[test]
fn images_that_depend_on_each_other_share_their_copies() {
    let text = r#"
        @table = constant i32 7
        define spir_func void @helper() { load i32, ptr @table  ret void }
        define spir_func void @library() "sycl-module-id"="a" { call spir_func void @helper()  ret void }
        define spir_kernel void @k() "sycl-module-id"="b" {
          call spir_func void @helper()
          call spir_func void @library()
          ret void
        }"#;
    for compat in [Compat::Mid2024, Compat::Late2025] {
        let splitter =
            split(text, |options| (options.allow_dependencies, options.compat) = (true, compat))
                .unwrap();
        for name in ["library", "k"] {
            assert_eq!(strong_definitions(&image_of(&splitter, name)), [name]);
        }
    }
}

#[test]
fn an_image_uses_the_sets_of_the_virtual_functions_that_it_declares() {
    let unmarked = SHAPES.replace(r#""calls-indirectly"="areas,girths""#, "")
        + "define spir_kernel void @direct() { call spir_func void @girth()  ret void }";
    for canonical in [false, true] {
        let splitter = split(&unmarked, |options| {
            as_the_driver(options);
            options.canonical = canonical;
        })
        .unwrap();
        let used_sets = |kernel| {
            let image = images(&splitter).into_iter().find(|image| symbols(image) == kernel);
            let properties = image.unwrap().properties(&PropertyOptions::upstream()).unwrap();
            properties.get("SYCL/virtual functions", "uses-virtual-functions-set").cloned()
        };
        let both = ["areas,girths", "girths,areas"].map(|sets| Some(PropertyValue::bytes(sets)));
        assert!(both.contains(&used_sets("build")) && both.contains(&used_sets("rebuild")));
        assert_eq!(used_sets("direct"), Some(PropertyValue::bytes("girths")));
        assert_eq!(used_sets("apart"), None);
        assert_eq!(strong_definitions(&image_of(&splitter, "build")), ["build"]);
    }
}

#[test]
fn a_vtable_that_no_input_defines_gets_a_warning() {
    let text = "@_ZTV5Shape = external constant [1 x ptr]
        define spir_kernel void @build(ptr %object) { store ptr @_ZTV5Shape, ptr %object  ret void }";
    let splitter = split(text, as_the_driver).unwrap();
    assert_eq!(images(&splitter)[0].warnings(), [Warning::UndefinedVtable("_ZTV5Shape".into())]);
}
