//! Unbundling and wrapping, under both drivers.

use std::fs;

use super::{Link, Project, kernels};
use crate::fixtures::{
    Entry, SPIR64, archive, host_object, new_object, offload_binary, old_object,
};

const STOCK_WRAPPING: [&str; 2] = ["clang-offload-wrapper", "llc"];
const NEW: &str = "--offload-new-driver";

impl Project {
    fn bitcode(&self, text: &str) -> Vec<u8> {
        self.write("in.ll", text);
        self.finish(&mut self.kerf("fmt in.ll -o in.bc"));
        fs::read(self.0.path("in.bc")).unwrap()
    }

    fn old_object(&self, names: &str) -> Vec<u8> {
        old_object(&[(SPIR64, &self.bitcode(&kernels(names)))])
    }

    fn new_object(&self, names: &str, strings: &[(&str, &str)]) -> Vec<u8> {
        let strings = [strings, &[("triple", "spir64-unknown-unknown")]].concat();
        new_object(&offload_binary(1, &[Entry::sycl(&strings, &self.bitcode(&kernels(names)))]))
    }

    fn install_runtime(&self, soname: &str) {
        let mut compiler = self.0.command(
            "cc",
            &format!("-shared -xc /dev/null -o lib/libsycl.so -Wl,-soname,{soname}"),
        );
        assert!(compiler.status().unwrap().success());
    }

    fn link_objects(&self, options: &str, args: &str) -> Link {
        self.finish(&mut self.kerf(&format!("run {options} bin/icpx -o app {args}")))
    }
}

/// With `a.o`, `plain.o` and `lib/libb.a`.
fn project(make: impl Fn(&Project, &str) -> Vec<u8>) -> Project {
    let (project, plain) = (Project::new(""), host_object().write().unwrap());
    project.write("a.o", make(&project, "first"));
    let members = archive(&[("plain.o", &plain), ("b.o", &make(&project, "second"))]);
    ["libb.a", "lib/libb.a"].iter().for_each(|name| project.write(name, &members));
    project.write("plain.o", plain);
    project.install_runtime("libsycl.so.8");
    project
}

fn has_both_kernels(link: &Link) -> bool {
    ["first\0", "second\0", "__sycl_register_lib"].iter().all(|name| link.program.contains(name))
}

#[test]
fn a_relink_starts_only_the_host_linker_and_writes_only_its_object() {
    let project = project(Project::old_object);
    let [first, again] = [(); 2].map(|()| project.link_objects("-j1", "a.o plain.o libb.a"));
    assert_eq!(first.log, ["llvm-spirv", "end"].repeat(2), "{first:?}");
    assert!(
        again.log.is_empty() && again.printed.is_empty() && has_both_kernels(&again),
        "{again:?}"
    );
    assert!(
        again
            .program
            .starts_with("-o app -Llib a.o plain.o libb.a wrapped.o -lsycl\nfiles: wrapped.o\n")
    );
}

#[test]
fn only_a_known_runtime_of_a_known_release_gets_kerfs_object() {
    let project = project(Project::old_object);
    let is_wrapped_in_kerf = |soname, args: &str, compat| {
        project.install_runtime(soname);
        let mut command = project.kerf(&format!("run bin/icpx -o app a.o {args}"));
        let link = project.finish(command.env("KERF_COMPAT", compat));
        let is_stock = link.log.ends_with(&STOCK_WRAPPING.map(String::from));
        assert_eq!(
            (link.status, link.program.ends_with("by the stock tools")),
            (Some(0), is_stock),
            "{link:?}"
        );
        !is_stock
    };
    let untried = "--release 2031.0.0";
    assert!(is_wrapped_in_kerf("libsycl.so.8", "--offload-compress", ""));
    assert!(is_wrapped_in_kerf("libsycl.so.9", untried, "2026"));
    for (soname, args, compat) in [
        ("libsycl.so.7", "", ""),
        ("libsycl.so.9", "", ""),
        ("libsycl.so.8", untried, ""),
        ("libsycl.so.9", untried, "2025"),
        ("libsycl.so.8", "-Xlinker -lsycl-preview", ""),
        ("libsycl.so.8", "-Xwrapper -emit-reg-funcs=0", ""),
    ] {
        assert!(!is_wrapped_in_kerf(soname, args, compat), "{soname} {args}");
    }
    project.write("a.o", [project.old_object("first"), b"__sycl_registerlib_1".into()].concat());
    assert!(!is_wrapped_in_kerf("libsycl.so.9", untried, "2026"));
}

#[test]
fn what_needs_the_stock_tools_files_gets_them() {
    let project = project(Project::old_object);
    let tools = |options, args: &str| {
        let link = project.link_objects(options, &format!("a.o {args}"));
        assert_eq!((link.status, &*link.printed), (Some(0), ""), "{link:?}");
        ["clang-offload-bundler", "clang-offload-wrapper"].map(|tool| link.runs_of(tool))
    };
    assert_eq!(tools("--stock wrap", ""), [0, 1]);
    assert_eq!(tools("--stock unbundle", ""), [1, 0]);
    assert_eq!(tools("", "-Xlinker -r"), [1, 1]);
    assert_eq!(tools("", "-save-temps"), [1, 1]);
    std::os::unix::fs::symlink("a.o", project.0.path("app")).unwrap();
    assert_eq!(tools("", ""), [1, 0]);
    let whole = project.old_object("first");
    for damaged in [&whole[..whole.len() - 9], b"CCOB\x01\0\x01\0", b"INPUT(b.o)"] {
        project.write("a.o", damaged);
        assert_eq!(tools("", ""), [1, 0]);
    }
    assert!(
        project.link_objects("--explain", "a.o").printed.contains("leaving clang-offload-bundler")
    );
}

#[test]
fn the_new_driver_gets_the_same_steps_and_the_same_cache() {
    let project = project(|project, names| project.new_object(names, &[("compile-opts", "-g")]));
    let link =
        project.link_objects("", &format!("{NEW} -g plain.o a.o -lb libb.a -Xlinker -compress"));
    // The two paths of the archive are different files, so its kernel is defined twice.
    assert_eq!(
        (&*link.program, link.printed.contains("the stock llvm-link fails")),
        ("by the driver", false)
    );

    let link = project
        .link_objects("", &format!("{NEW} -g plain.o a.o -lb lib/libb.a -Xlinker -compress"));
    assert!(
        link.printed.is_empty() && link.runs_of("llvm-spirv") == 2 && has_both_kernels(&link),
        "{link:?}"
    );
    assert!(
        link.program.starts_with("-o app wrapped.o -Llib plain.o a.o -lb lib/libb.a -lsycl\n"),
        "{link:?}"
    );

    project.write("a.o", project.old_object("first second"));
    assert_eq!(project.link_objects("", "a.o").log, [""; 0]);
}

#[test]
fn an_option_of_the_linker_keeps_its_value_in_the_second_plan() {
    let project = project(|project, names| project.new_object(names, &[("compile-opts", "-g")]));
    let link = project.link_objects("", &format!("{NEW} a.o libb.a -z now -g"));
    assert!(has_both_kernels(&link), "{link:?}");
}

#[test]
fn the_new_driver_keeps_what_kerf_does_not_know() {
    let project = project(|project, names| project.new_object(names, &[]));
    project.write("debug.o", project.new_object("third", &[("compile-opts", "-g")]));
    project.write("gpu.o", project.new_object("third", &[("arch", "pvc")]));
    project.write("old.o", project.old_object("third"));
    project.write("lto.o", project.bitcode(""));
    for (args, reason) in [
        ("plain.o", ""),
        ("a.o debug.o", "compiled with '-g'"),
        ("a.o gpu.o", "targets are not those of the objects"),
        ("a.o old.o", "old.o"),
        ("a.o lto.o", "lto.o"),
        ("plain.o libb.a", "only archives"),
        ("a.o -Xlinker -r", "partial"),
        ("a.o -Xwrapper --syclbin=input", "--syclbin"),
        ("a.o -Xlinker --sycl-thin-lto", "--sycl-thin-lto"),
        ("a.o --release 2031.0.0", "KERF_COMPAT"),
    ] {
        let link = project.link_objects("", &format!("{NEW} {args}"));
        assert_eq!(
            (&*link.program, link.printed.lines().count()),
            ("by the driver", usize::from(!reason.is_empty())),
            "{link:?}"
        );
        assert!(link.printed.contains(reason), "{link:?}");
    }
}
