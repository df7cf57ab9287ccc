//! Each form of input, and each that is refused.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use kerf_offload::{Bundle, FileKind, Member, OffloadImage, ReadError};
use object::{SectionKind, elf};

use crate::fixtures::*;
use crate::read;

const TRIPLE: (&str, &str) = ("triple", "spir64-unknown-unknown");

fn only_member(bytes: &[u8]) -> Member {
    let file = read(bytes).unwrap();
    let [member] = <[Member; 1]>::try_from(file.members).unwrap();
    assert_eq!((member.kind, &member.name), (file.kind, &None));
    member
}

fn bundle(name: &str, bytes: &[u8]) -> Bundle {
    Bundle { name: name.into(), bytes: bytes.into() }
}

#[test]
fn objects_and_containers_give_their_device_bundles() {
    let gpu = "sycl-spir64_gen-unknown-unknown";
    for (bytes, kind) in [
        (old_object(&[(SPIR64, b"one"), (gpu, b"")]), FileKind::Object),
        (container(&[(SPIR64, b"one"), (HOST, b"code"), (gpu, b"")]), FileKind::Container),
    ] {
        let member = only_member(&bytes);
        assert_eq!(member.kind, kind);
        assert_eq!(member.bundles, [bundle(SPIR64, b"one"), bundle(gpu, b"")]);
    }
}

#[test]
fn other_files_have_a_kind_and_no_device_code() {
    let mut library = old_object(&[(SPIR64, b"linked")]);
    library[16] = 3; // ET_DYN
    for (bytes, kind) in [
        (&host_object().write().unwrap()[..], FileKind::Object),
        (&library, FileKind::SharedLibrary),
        (b"BC\xC0\xDE", FileKind::Bitcode),
        (b"INPUT(-lm)", FileKind::Other),
        (b"", FileKind::Other),
    ] {
        assert_eq!(
            only_member(bytes),
            Member { name: None, kind, bundles: vec![], images: vec![] }
        );
    }
}

#[test]
fn a_bundle_is_found_only_by_its_exact_name() {
    let member = only_member(&old_object(&[(SPIR64, b"one")]));
    assert_eq!(member.bundle(SPIR64).unwrap().unwrap().bytes, b"one");
    for name in ["sycl-spir64_gen-unknown-unknown", "openmp-spir64-unknown-unknown", HOST] {
        assert_eq!(member.bundle(name).unwrap(), None);
    }
    for name in ["sycl-spir64", "sycl-spir64-unknown-unknown--"] {
        assert!(matches!(member.bundle(name), Err(ReadError::SimilarBundle { .. })));
    }
}

#[test]
fn an_archive_gives_its_members_in_order_at_any_alignment() {
    let old = old_object(&[(SPIR64, b"old")]);
    let new = new_object(&offload_binary(1, &[Entry::sycl(&[TRIPLE], b"new")]));
    for padding in [&b"1"[..], b"123", b"12345", b"1234567"] {
        let file = read(&archive(&[("note", padding), ("a.o", &old), ("a.o", &new)])).unwrap();
        let named = |name: &str, bytes| Member { name: Some(name.into()), ..only_member(bytes) };
        assert_eq!(file.kind, FileKind::Archive);
        assert_eq!(file.members, [named("note", padding), named("a.o", &old), named("a.o", &new)]);
    }
    assert_eq!(read(&archive(&[])).unwrap().members, []);
}

#[test]
fn offload_binaries_of_both_versions_lie_back_to_back() {
    let strings = [("arch", "pvc"), ("link-opts", "-l"), TRIPLE, ("compile-opts", "-g -O0")];
    let generic = [TRIPLE, ("arch", "generic"), ("architect", "other")];
    let (full, bare) = (Entry::sycl(&strings, b"full"), Entry::sycl(&generic, b"bare"));
    let section = [offload_binary(1, &[full]), offload_binary(2, &[bare, full])].concat();
    let bare = OffloadImage {
        is_sycl_bitcode: true,
        triple: TRIPLE.1.into(),
        arch: None,
        compile_options: String::new(),
        link_options: String::new(),
        bytes: b"bare".into(),
    };
    let full = OffloadImage {
        arch: Some("pvc".into()),
        compile_options: "-g -O0".into(),
        link_options: "-l".into(),
        bytes: b"full".into(),
        ..bare.clone()
    };
    assert_eq!(only_member(&new_object(&section)).images, [full.clone(), bare, full]);
}

#[test]
fn sycls_old_number_is_told_from_hips_by_the_triple() {
    for (image_kind, offload_kind, triple, expected) in [
        (2, 8, "amdgcn-amd-amdhsa", true),
        (2, 4, "spir64_gen-unknown-unknown", true),
        (2, 4, "amdgcn-amd-amdhsa", false),
        (2, 4, "spirv64-amd-amdhsa", false),
        (2, 1, "spir64-unknown-unknown", false),
        (6, 8, "spir64-unknown-unknown", false),
    ] {
        let entry = Entry { image_kind, offload_kind, strings: &[("triple", triple)], bytes: b"" };
        let member = only_member(&new_object(&offload_binary(1, &[entry])));
        assert_eq!(member.images[0].is_sycl_bitcode, expected, "{offload_kind} {triple}");
    }
}

#[test]
fn more_sections_than_the_header_can_count_are_read() {
    let mut object = host_object();
    for index in 0..66_000 {
        object.add_section(Vec::new(), format!(".text.{index}").into(), SectionKind::Text);
    }
    add_bundle(&mut object, SPIR64, b"last", elf::SHF_EXCLUDE);
    assert_eq!(only_member(&object.write().unwrap()).bundles, [bundle(SPIR64, b"last")]);
}

#[test]
fn host_code_is_not_read() {
    struct Counting(Cursor<Vec<u8>>, usize);
    impl Read for Counting {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer).inspect(|size| self.1 += size)
        }
    }
    impl Seek for Counting {
        fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
            self.0.seek(position)
        }
    }
    let mut object = host_object();
    let data = object.add_section(Vec::new(), b".data".into(), SectionKind::Data);
    object.append_section_data(data, &vec![0; 1 << 20], 1);
    add_bundle(&mut object, SPIR64, b"code", elf::SHF_EXCLUDE);
    let mut file = Counting(Cursor::new(archive(&[("a.o", &object.write().unwrap())])), 0);
    assert_eq!(kerf_offload::read(&mut file).unwrap().members[0].bundles.len(), 1);
    assert!(file.1 < 2000, "{} bytes were read", file.1);
}

#[test]
fn what_is_not_known_is_refused() {
    let with_bundle = |name, bytes, flags| {
        let mut object = host_object();
        add_bundle(&mut object, name, bytes, flags);
        object.write().unwrap()
    };
    let mut flagged = offload_binary(2, &[Entry::sycl(&[], b"")]);
    flagged[36] = 1;
    for (bytes, expected) in [
        (b"CCOB\x02\0\x01\0".to_vec(), "the device code is compressed"),
        (with_bundle(SPIR64, b"z", elf::SHF_COMPRESSED), "the device code is compressed"),
        (with_bundle(HOST, b"\0\0", elf::SHF_EXCLUDE), "joined, as by `ld -r`"),
        (old_object(&[(SPIR64, b"a"), (SPIR64, b"b")]), "joined, as by `ld -r`"),
        (container(&[(SPIR64, b"a"), (SPIR64, b"b")]), "two bundles have the same name"),
        (b"!<thin>\n".to_vec(), "the archive is thin"),
        (archive(&[("in.a", &archive(&[]))]), "member 'in.a': the archive lies inside another"),
        (
            new_object(&offload_binary(3, &[])),
            "version 3 of the offload binary format is not known",
        ),
        (new_object(&flagged), "the unknown flags 0x1"),
    ] {
        let message = read(&bytes).unwrap_err().to_string();
        assert!(message.ends_with(expected), "{message}");
    }
}
