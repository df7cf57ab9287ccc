//! Variables with `device_image_scope`.

use kerf_splitter::{Error, ImageScope, Mode, Splitter};

use crate::{definitions, image_of, images, split, symbols};

const VARIABLE: &str = r#"
    @total = addrspace(1) global i32 0 #0
    attributes #0 = { "sycl-device-global-size"="4" "sycl-device-image-scope" "sycl-unique-id"="t" }
    define void @_Z3addi() { store i32 1, ptr addrspace(1) @total  call void @_Z3addi()  ret void }
    define spir_kernel void @bystander() { ret void }
    define spir_kernel void @_ZTS5First() { call void @_Z3addi()  ret void }
    !0 = !{}
    !1 = !{i32 8}"#;

/// The module above, with one more kernel that uses the variable and has this attachment.
fn with_second_user(attachment: &str) -> String {
    format!(
        "{VARIABLE}
         define spir_kernel void @_ZTS6Second() {attachment} {{
           store i32 2, ptr addrspace(1) @total
           ret void
         }}"
    )
}

fn scoped(text: &str, scope: ImageScope) -> Result<Splitter, Error> {
    split(text, |options| options.image_scope = scope)
}

#[test]
fn the_error_shows_both_paths_even_through_recursion() {
    let error = scoped(&with_second_user(""), ImageScope::Check).unwrap_err();
    insta::assert_snapshot!(error, @r#"
    device_global variable 'total' with property "device_image_scope" is used in more than one device image.
      'Second' reaches it through:
        -> total
      'First' reaches it through:
        -> add(int)
        -> total
      With -merge-image-scope these kernels share an image.
    "#);
}

#[test]
fn merging_joins_just_the_users() {
    let splitter = scoped(&with_second_user(""), ImageScope::Merge).unwrap();
    let lists = Vec::from_iter(images(&splitter).iter().map(symbols));
    assert_eq!(lists, ["bystander", "_ZTS5First _ZTS6Second"]);
}

#[test]
fn users_with_different_requirements_are_not_merged() {
    let text = with_second_user("!intel_reqd_sub_group_size !1");
    let error = scoped(&text, ImageScope::Merge).unwrap_err();
    assert!(matches!(error, Error::SharedImageScope { can_merge: false, .. }), "{error}");
}

#[test]
fn the_two_halves_of_a_group_are_two_images() {
    let outcome = |split_esimd| {
        split(&with_second_user("!sycl_explicit_simd !0"), |options| {
            (options.mode, options.image_scope) = (Mode::Source, ImageScope::Check);
            options.split_esimd = split_esimd;
        })
    };
    assert!(outcome(false).is_ok());
    assert!(matches!(outcome(true), Err(Error::SharedImageScope { .. })));
}

#[test]
fn an_external_variable_is_only_in_the_image_of_its_user() {
    let splitter = scoped(VARIABLE, ImageScope::Check).unwrap();
    assert_eq!(definitions(&image_of(&splitter, "bystander")), ["bystander"]);
    assert_eq!(definitions(&image_of(&splitter, "_ZTS5First")), ["_Z3addi", "_ZTS5First", "total"]);
}

#[test]
fn only_that_image_lists_it_as_used() {
    let list = r#"
        @other = internal addrspace(1) global i32 0
        @llvm.compiler.used = appending global [2 x ptr addrspace(1)]
            [ptr addrspace(1) @total, ptr addrspace(1) @other], section "llvm.metadata""#;
    let splitter = scoped(&format!("{VARIABLE}{list}"), ImageScope::Check).unwrap();
    let [bystander, user] =
        ["bystander", "_ZTS5First"].map(|kernel| image_of(&splitter, kernel).to_string());
    assert!(bystander.contains("[ptr addrspace(1) @other]") && !bystander.contains("@total"));
    assert!(user.contains("[ptr addrspace(1) @total, ptr addrspace(1) @other]"));
}

#[test]
fn a_hundred_diamonds_in_a_row_are_checked() {
    let diamond = |at| {
        format!(
            "define void @top{at}() {{ call void @left{at}()  call void @right{at}()  ret void }}
             define void @left{at}() {{ call void @top{0}()  ret void }}
             define void @right{at}() {{ call void @top{0}()  ret void }}\n",
            at + 1
        )
    };
    let text = String::from_iter((0..100).map(diamond))
        + "define void @top100() { call void @_Z3addi()  ret void }
           define spir_kernel void @deep() { call void @top0()  ret void }"
        + VARIABLE;
    let Err(Error::SharedImageScope { paths, .. }) = scoped(&text, ImageScope::Check) else {
        panic!("two images use the variable");
    };
    assert_eq!(paths.map(|path| path.len()), [3, 204]);
}
