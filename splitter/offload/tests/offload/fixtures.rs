//! Files as the two drivers write them. The command line's tests use these too.

use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionFlags, SectionKind, elf};

pub const HOST: &str = "host-x86_64-unknown-linux-gnu";
pub const SPIR64: &str = "sycl-spir64-unknown-unknown";

pub fn host_object() -> Object<'static> {
    let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let text = object.add_section(Vec::new(), b".text".into(), SectionKind::Text);
    object.append_section_data(text, b"\xC3", 1);
    object
}

pub fn add_bundle(object: &mut Object<'_>, name: &str, bytes: &[u8], flags: elf::SectionFlags) {
    add_section(
        object,
        &format!("__CLANG_OFFLOAD_BUNDLE__{name}"),
        elf::SHT_PROGBITS,
        flags,
        bytes,
    );
}

fn add_section(
    object: &mut Object<'_>,
    name: &str,
    sh_type: elf::SectionType,
    sh_flags: elf::SectionFlags,
    bytes: &[u8],
) {
    let section = object.add_section(Vec::new(), name.into(), SectionKind::Other);
    object.section_mut(section).flags = SectionFlags::Elf { sh_type, sh_flags };
    object.append_section_data(section, bytes, 1);
}

pub fn old_object(bundles: &[(&str, &[u8])]) -> Vec<u8> {
    let mut object = host_object();
    for (name, bytes) in bundles.iter().chain([&(HOST, &b"\0"[..])]) {
        add_bundle(&mut object, name, bytes, elf::SHF_EXCLUDE);
    }
    object.write().unwrap()
}

/// `section` holds offload binaries.
pub fn new_object(section: &[u8]) -> Vec<u8> {
    let (mut object, sh_type) = (host_object(), elf::SectionType(0x6fff_4c0b));
    add_section(&mut object, ".llvm.offloading", sh_type, elf::SHF_EXCLUDE, section);
    object.write().unwrap()
}

pub fn container(bundles: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"__CLANG_OFFLOAD_BUNDLE__".to_vec();
    push_words(&mut file, &[bundles.len()]);
    let mut offset = file.len() + bundles.iter().map(|(name, _)| 24 + name.len()).sum::<usize>();
    for (name, bytes) in bundles {
        push_words(&mut file, &[offset, bytes.len(), name.len()]);
        file.extend(name.bytes());
        offset += bytes.len();
    }
    file.extend(bundles.iter().flat_map(|(_, bytes)| *bytes));
    file
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub image_kind: usize,
    pub offload_kind: usize,
    pub strings: &'a [(&'a str, &'a str)],
    pub bytes: &'a [u8],
}

impl<'a> Entry<'a> {
    pub fn sycl(strings: &'a [(&'a str, &'a str)], bytes: &'a [u8]) -> Self {
        Self { image_kind: 2, offload_kind: 8, strings, bytes }
    }
}

pub fn offload_binary(version: usize, entries: &[Entry<'_>]) -> Vec<u8> {
    let mut file = vec![0; 32 + 40 * entries.len()];
    let mut table = Vec::new();
    for Entry { image_kind, offload_kind, strings, bytes } in entries {
        let mut records = Vec::new();
        for (key, value) in *strings {
            let record = [file.len(), file.len() + key.len() + 1, value.len()];
            push_words(&mut records, &record[..if version == 1 { 2 } else { 3 }]);
            file.extend(format!("{key}\0{value}\0").bytes());
        }
        let (kinds, image) = (image_kind | offload_kind << 16, file.len() + records.len());
        push_words(&mut table, &[kinds, file.len(), strings.len(), image, bytes.len()]);
        file.extend(records.iter().chain(*bytes));
    }
    file.resize(file.len().next_multiple_of(8), 0);
    let (mut start, size_or_count) = (Vec::new(), if version == 1 { 40 } else { entries.len() });
    push_words(&mut start, &[0xAD10_FF10 | version << 32, file.len(), 32, size_or_count]);
    start.extend(table);
    file[..start.len()].copy_from_slice(&start);
    file
}

/// In GNU's form, in which members start at any even offset.
pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"!<arch>\n".to_vec();
    for (name, bytes) in members {
        let (title, size) = (format!("{name}/"), bytes.len());
        file.extend(format!("{title:16}{:<12}{:<6}{:<6}{:<8}{size:<10}`\n", 0, 0, 0, 644).bytes());
        file.extend(*bytes);
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}

fn push_words(file: &mut Vec<u8>, words: &[usize]) {
    file.extend(words.iter().flat_map(|&word| (word as u64).to_le_bytes()));
}
