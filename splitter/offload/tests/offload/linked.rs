//! The wrapped object in a program, whose stand-in for the runtime prints the descriptor.

use std::fs::{self, File};

use kerf_offload::{Image, ImageFormat, Layout, Wrapper};
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{Endianness, Object, ObjectSection, elf};
use tempfile::TempDir;

use crate::{WRAPPER, run};

const IMAGES: [Image<'_>; 2] = [
    Image {
        code: b"first",
        symbols: Some(b"a\n\nb\r\n"),
        properties: Some(b"[z]\nn=1|4294967295\na=2|DAAAAAAAAAQB\nb=2|AAAAAAAAAAA\n[empty]\n"),
    },
    Image { code: b"second", symbols: None, properties: None },
];

fn expected(version: u8) -> String {
    format!(
        "descriptor 1 with 2 images
image {version}, kind 4, format 2, for spir64 '-g' '-l': first
  entry a
  entry b
  [z]
    n: type 1, size 4294967295
    a: type 2, size 9 03 00 00 00 00 00 00 00 05
    b: type 2, size 8 00 00 00 00 00 00 00 00
  [empty] null
image {version}, kind 4, format 2, for spir64 '-g' '-l': second
constructor
destructor
unregistered
"
    )
}

/// Links the images into a program and into a library, with and without `--gc-sections`.
fn check_linker(linker: &str) {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    fs::write(folder.join("runtime.c"), include_str!("runtime.c")).unwrap();
    let start = || run(folder, &folder.join("app").display().to_string());
    for (layout, version) in [(Layout::V2, 2), (Layout::V3, 3)] {
        let wrapper =
            Wrapper { layout, format: ImageFormat::SpirV, link_options: b"-l", ..WRAPPER };
        fs::write(folder.join("images.o"), wrapper.wrap(&IMAGES).unwrap()).unwrap();
        fs::write(folder.join("none.o"), wrapper.wrap(&[]).unwrap()).unwrap();
        run(folder, &format!("cc -c -fPIC -DLAYOUT={version} runtime.c"));
        for collection in ["", "-Wl,--gc-sections"] {
            let link = |args| run(folder, &format!("cc -fuse-ld={linker} {collection} {args}"));
            for args in ["-pie runtime.o images.o -o app", "-no-pie runtime.o images.o -o app"] {
                link(args);
                assert_eq!(start(), expected(version), "{collection} {args}");
                check_linked_file(&fs::read(folder.join("app")).unwrap());
            }

            link("-shared images.o -Wl,-z,text -o images.so");
            link("runtime.o -Wl,--no-as-needed ./images.so -o app");
            assert_eq!(start(), expected(version), "{collection} in a library");
            check_linked_file(&fs::read(folder.join("images.so")).unwrap());

            link("runtime.o none.o -o app");
            assert_eq!(
                start(),
                "descriptor 1 with 0 images\nconstructor\ndestructor\nunregistered\n"
            );
        }
    }
}

/// The list of images has survived, and the stack is not executable.
fn check_linked_file(bytes: &[u8]) {
    let file = ElfFile64::<Endianness>::parse(bytes).unwrap();
    assert_eq!(file.section_by_name(".tgtimg").unwrap().size(), 16 * IMAGES.len() as u64);
    let mut segments = file.elf_program_headers().iter();
    let stack = segments.find(|segment| segment.p_type(file.endian()) == elf::PT_GNU_STACK);
    assert_eq!(stack.unwrap().p_flags(file.endian()), elf::PF_R | elf::PF_W);
}

#[test]
fn gnu_ld_links_the_object() {
    check_linker("bfd");
}

#[test]
#[ignore = "needs lld"]
fn lld_links_the_object() {
    check_linker("lld");
}

#[test]
#[ignore = "needs mold"]
fn mold_links_the_object() {
    check_linker("mold");
}

#[test]
fn the_soname_comes_from_the_file_and_not_from_its_name() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    fs::write(folder.join("a.c"), "int a;").unwrap();
    run(folder, "cc -shared a.c -Wl,-soname,libsycl.so.9 -o libsycl.so.8");
    run(folder, "cc -shared a.c -o unnamed.so");
    let soname = |name| kerf_offload::soname(File::open(folder.join(name)).unwrap());
    assert_eq!(soname("libsycl.so.8").unwrap().unwrap(), b"libsycl.so.9");
    assert_eq!(soname("unnamed.so").unwrap(), None);
    assert!(soname("a.c").is_err());
}
