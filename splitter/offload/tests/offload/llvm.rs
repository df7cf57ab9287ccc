//! Files that the tools of stock LLVM 22 write.

use std::fs;

use kerf_offload::{FileKind, OffloadImage, ReadError};
use tempfile::TempDir;

use crate::fixtures::HOST;
use crate::{read, run};

#[test]
#[ignore = "needs LLVM 22"]
fn the_files_of_llvms_tools_are_read() {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let module = b"BC\xC0\xDE of an odd size";
    fs::write(folder.join("k.bc"), module).unwrap();
    fs::write(folder.join("h.c"), "static int a;").unwrap();
    // The stock bundler refuses the kind `sycl`, and would respell a shorter triple.
    let name = "openmp-spir64-unknown-unknown-unknown-";
    let bundle = format!("clang-offload-bundler-22 -targets={HOST},{name} -input=h.o -input=k.bc");
    for command in [
        "clang-22 -c h.c",
        &format!("{bundle} -type=o -output=old.o"),
        &format!("{bundle} -type=bc -output=container.o"),
        &format!("{bundle} -type=bc -compress -output=compressed.o"),
        "llvm-offload-binary-22 -o k.bin --image=file=k.bc,kind=sycl,triple=spir64,compile-opts=-g",
        "clang-22 -c h.c -Xclang -fembed-offload-object=k.bin -o new.o",
        "llvm-ar-22 rc gnu.a old.o container.o new.o",
        "llvm-ar-22 rc --format=bsd bsd.a old.o container.o new.o",
        "ld -r old.o old.o -o old-joined.o",
        "ld -r new.o new.o -o new-joined.o",
    ] {
        run(folder, command);
    }
    let read = |name| read(&fs::read(folder.join(name)).unwrap());
    let image = OffloadImage {
        is_sycl_bitcode: true,
        triple: "spir64".into(),
        arch: None,
        compile_options: "-g".into(),
        link_options: String::new(),
        bytes: module.into(),
    };
    for archive in ["gnu.a", "bsd.a"] {
        let [old, container, new] = read(archive).unwrap().members.try_into().unwrap();
        assert_eq!((old.kind, container.kind), (FileKind::Object, FileKind::Container));
        for member in [old, container] {
            assert_eq!(member.bundles.len(), 1);
            assert_eq!(member.bundle(name).unwrap().unwrap().bytes, module);
        }
        assert_eq!((new.name, new.images), (Some(b"new.o".into()), vec![image.clone()]));
    }
    assert_eq!(read("new-joined.o").unwrap().members[0].images, [image.clone(), image]);
    assert!(matches!(read("old-joined.o"), Err(ReadError::Joined)));
    assert!(matches!(read("compressed.o"), Err(ReadError::Compressed)));
}
