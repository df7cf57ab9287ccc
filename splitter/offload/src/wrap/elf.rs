//! Writing the sections as a relocatable ELF file.
//!
//! `object`'s plain writer would copy the images twice. This one first reserves a place for each
//! part, and then writes the parts in the same order.

use object::Endianness;
use object::elf::{self, SHF_ALLOC, SHF_EXECINSTR, SHF_GNU_RETAIN, SHF_WRITE, SHT_PROGBITS};
use object::write::elf::{FileHeader, Rel, SectionHeader, Sym, Writer};

use super::section::{IMAGE_ALIGNMENT, Relocation, Section, Sections};
use crate::BUNDLE_MAGIC;

/// The symbols are in the order of `Symbol`: those of the first sections, then the runtime's.
const SECTION_SYMBOLS: usize = 4;
const RUNTIME_FUNCTIONS: [&[u8]; 2] = [b"__sycl_register_lib", b"__sycl_unregister_lib"];

/// A section as the file describes it.
struct Output<'a> {
    /// With `.rela` in front, which makes it the name of its relocations.
    long_name: Vec<u8>,
    kind: elf::SectionType,
    flags: elf::SectionFlags,
    alignment: u64,
    /// Each is aligned.
    pieces: Vec<&'a [u8]>,
    size: u64,
    relocations: &'a [Relocation],
}

const RELA: &[u8] = b".rela";

fn outputs<'a>(target: &str, sections: &'a Sections<'a>) -> [Output<'a>; 8] {
    static EMPTY: Section = Section { bytes: Vec::new(), relocations: Vec::new() };
    let output = |name: &[u8], kind, flags, alignment, section: &'a Section| Output {
        long_name: [RELA, name].concat(),
        kind,
        flags,
        alignment,
        pieces: vec![&section.bytes],
        size: section.bytes.len() as u64,
        relocations: &section.relocations,
    };
    // Linker scripts for huge programs match this name.
    let images = [BUNDLE_MAGIC, b"sycl-", target.as_bytes()].concat();
    let data = SHF_ALLOC | SHF_WRITE;
    [
        Output {
            pieces: sections.images.codes.clone(),
            size: sections.images.size,
            ..output(&images, SHT_PROGBITS, SHF_ALLOC, IMAGE_ALIGNMENT, &EMPTY)
        },
        output(b".rodata", SHT_PROGBITS, SHF_ALLOC, 8, &sections.constants),
        output(b".data.rel.ro", SHT_PROGBITS, data, 8, &sections.records),
        output(b".text.startup", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 16, &sections.functions),
        // Only `clang-offload-extract` reads it, so `--gc-sections` would drop it.
        output(b".tgtimg", SHT_PROGBITS, data | SHF_GNU_RETAIN, 16, &sections.image_list),
        // Priority 1 comes before any constructor of the user's, which may launch a kernel.
        output(b".init_array.1", elf::SHT_INIT_ARRAY, data, 8, &sections.constructors),
        output(b".fini_array.1", elf::SHT_FINI_ARRAY, data, 8, &sections.destructors),
        // Without it the program's stack is executable.
        output(b".note.GNU-stack", SHT_PROGBITS, Default::default(), 1, &EMPTY),
    ]
}

pub fn write(target: &str, sections: &Sections<'_>) -> object::write::Result<Vec<u8>> {
    let outputs = outputs(target, sections);
    let mut file = Vec::new();
    let mut writer = Writer::new(Endianness::Little, true, &mut file);

    writer.reserve_file_header();
    let placed = outputs.each_ref().map(|output| {
        let name = writer.add_section_name(&output.long_name[RELA.len()..]);
        (name, writer.reserve_section_index(), writer.reserve(output.size, output.alignment))
    });
    let mut relocated = Vec::new();
    for (output, &(_, section, _)) in outputs.iter().zip(&placed) {
        if !output.relocations.is_empty() {
            writer.reserve_section_index();
            let offset = writer.reserve_relocations(output.relocations.len(), true);
            let name = writer.add_section_name(&output.long_name);
            relocated.push((name, section, offset, output.relocations));
        }
    }
    for &(_, section, _) in &placed[..SECTION_SYMBOLS] {
        writer.reserve_symbol_index(Some(section));
    }
    let local_symbols = writer.symbol_count();
    let functions = RUNTIME_FUNCTIONS.map(|name| {
        writer.reserve_symbol_index(None);
        writer.add_string(name)
    });
    let symbol_table = writer.reserve_symtab_section_index();
    writer.reserve_symtab();
    writer.reserve_strtab_section_index();
    writer.reserve_strtab()?;
    writer.reserve_shstrtab_section_index();
    writer.reserve_shstrtab()?;
    writer.reserve_section_headers();

    writer.write_file_header(&FileHeader {
        // GNU ld honours `SHF_GNU_RETAIN` only with this.
        os_abi: elf::ELFOSABI_GNU,
        e_type: elf::ET_REL,
        e_machine: elf::EM_X86_64,
        ..Default::default()
    })?;
    for (output, &(.., offset)) in outputs.iter().zip(&placed) {
        writer.pad_until(offset);
        for piece in &output.pieces {
            writer.write_align(output.alignment);
            writer.write(piece);
        }
    }
    for &(.., relocations) in &relocated {
        writer.write_align_relocation();
        for &Relocation { place, kind, target } in relocations {
            let r_sym = 1 + target.base as u32;
            let relocation = Rel { r_offset: place, r_sym, r_type: kind, r_addend: target.offset };
            writer.write_relocation(true, &relocation);
        }
    }
    writer.write_null_symbol();
    for &(_, section, _) in &placed[..SECTION_SYMBOLS] {
        let st_info = elf::SymbolInfo::new(elf::STB_LOCAL, elf::STT_SECTION);
        writer.write_symbol(&Sym { section: Some(section.0), ..symbol(st_info) });
    }
    for name in functions {
        let st_info = elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_NOTYPE);
        let st_name = writer.string_offset(Some(name));
        writer.write_symbol(&Sym { st_name, ..symbol(st_info) });
    }
    writer.write_strtab();
    writer.write_shstrtab();

    writer.write_null_section_header();
    for (output, (name, _, offset)) in outputs.iter().zip(placed) {
        writer.write_section_header(&SectionHeader {
            sh_name: writer.section_name_offset(Some(name)),
            sh_type: output.kind,
            sh_flags: output.flags,
            sh_offset: offset,
            sh_size: output.size,
            sh_addralign: output.alignment,
            ..Default::default()
        });
    }
    for (name, section, offset, relocations) in relocated {
        let count = relocations.len();
        writer.write_relocation_section_header(name, section, symbol_table, offset, count, true);
    }
    writer.write_symtab_section_header(local_symbols);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    Ok(file)
}

fn symbol(st_info: elf::SymbolInfo) -> Sym {
    let (st_other, st_shndx) = (Default::default(), elf::SHN_UNDEF);
    Sym { section: None, st_name: 0, st_info, st_other, st_shndx, st_value: 0, st_size: 0 }
}
