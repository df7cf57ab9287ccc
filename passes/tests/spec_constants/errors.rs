//! Input that cannot be lowered.

use kerf_ir::Module;
use kerf_passes::spec_constants::Lowering::{self, Defaults, Emulated, Native};
use kerf_passes::spec_constants::{describe, lower};

use crate::{GET, constant, private_array};

#[track_caller]
fn refuses(lowering: Lowering, text: &str, expected: &str) {
    let message = lower(&mut Module::parse(text).unwrap(), lowering).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_missing_default_names_the_constant_and_the_function() {
    let text = constant("c", "i32", "i32", "1");
    let expected = "in function 'read_c': specialization constant 'c': it has no default value";
    let definition = "internal constant { i32 } { i32 1 }";
    for lowering in [Native, Emulated, Defaults] {
        refuses(lowering, &text.replace("ptr @c,", "ptr null,"), expected);
        refuses(lowering, &text.replace(definition, "external constant { i32 }"), expected);
        refuses(lowering, &text.replace(definition, "constant i32 1"), expected);
        refuses(lowering, &text.replace(definition, "constant {} {}"), expected);
    }
}

#[test]
fn an_id_must_lead_to_a_string() {
    let store = "store ptr @c.id, ptr %slot\n";
    let load = "%id = load ptr, ptr %slot\n";
    for (code, expected) in [
        ("%id = bitcast ptr @c to ptr".into(), "is not a global string"),
        ("ret i32 0\n dead: %id = bitcast ptr %id to ptr".into(), "is not a global string"),
        ("%id = load ptr, ptr %buffer".into(), "not from a stack slot"),
        (format!("%slot = alloca ptr\n{load}"), "has 0 stores"),
        (format!("%slot = alloca ptr\n{store}{store}{load}"), "has 2 stores"),
    ] {
        let text = constant("c", "i32", "i32", "1").replace("(ptr @c.id", "(ptr %id");
        refuses(Native, &text.replace("%value =", &format!("{code}\n%value =")), expected);
    }
}

#[test]
fn a_read_must_be_a_call_with_the_right_arguments() {
    let with = |code| format!("declare i32 {GET}() define void @f() {{ {code} end: ret void }}");
    refuses(Native, &with(format!("call i32 {GET}() ret void")), "wrong arguments");
    refuses(
        Native,
        &with(format!("invoke i32 {GET}() to label %end unwind label %end")),
        "`invoke`",
    );
    refuses(Native, &private_array("i32", "1").replace("i64 16", "i64 3"), "wrong arguments");
}

#[test]
fn native_mode_has_no_builtin_for_some_types() {
    for ty in ["ptr", "bfloat", "i128", "{ i32 }", "<8 x i1>"] {
        let expected = format!("the type `{ty}` is not supported");
        refuses(Native, &constant("c", ty, ty, "zeroinitializer"), &expected);
    }
    refuses(Native, &constant("c", "i32", "i32", "undef"), "default value is undefined");
    let taken = constant("c", "i32", "i32", "1") + "@_Z20__spirv_SpecConstantii = global i8 0";
    refuses(Native, &taken, "exists already");
}

#[test]
fn a_default_must_be_made_of_numbers() {
    refuses(Emulated, &constant("c", "ptr", "ptr", "@c.id"), "holds a `ptr`");
    refuses(Defaults, &private_array("float", "1.0"), "not an integer");
}

#[test]
fn huge_types_meet_a_limit() {
    for lowering in [Native, Emulated] {
        for (ty, limit) in [("[1000000000000 x i8]", "bytes"), ("[1000000000000 x {}]", "members")]
        {
            refuses(lowering, &constant("c", ty, ty, "zeroinitializer"), limit);
        }
    }
    refuses(Native, &constant("c", "[1000000000000 x {}]", "i8", "1"), "members");
}

#[test]
fn malformed_records_are_not_described() {
    let described = |constant: &str, default: &str| {
        let text = format!(
            "!sycl.specialization-constants = !{{!0}}
             !sycl.specialization-constants-default-values = !{{!1}}
             !0 = !{{{constant}}}
             !1 = !{{{default}}}"
        );
        describe(&Module::parse(text).unwrap()).map_err(|error| error.to_string())
    };
    assert!(described(r#"!"c", i32 0, i32 0, i32 1"#, "i8 1").is_ok());
    assert!(described(r#"!"c", i32 0"#, "i8 1").unwrap_err().contains("triples"));
    assert!(described("", "i8 1").unwrap_err().contains("triples"));
    assert!(described(r#"!"c""#, "").unwrap_err().contains("no constant"));
}
