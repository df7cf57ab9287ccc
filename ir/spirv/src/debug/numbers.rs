//! The numbers of the debug set. Version 200 is unpublished, and is what the translator reads.

use spirv::SourceLanguage;

use crate::refusal::{Result, refuse};

pub type Instruction = spirv::NonsemanticShaderDebuginfo100Op;

pub const SET_VERSION: u32 = 0x10000;
pub const TYPE_SUBRANGE: u32 = 201;
/// The translator has these two the other way round than version 100.
pub const TEMPLATE_PARAMETER_PACK: Instruction = Instruction::DebugTypeTemplateTemplateParameter;
pub const TEMPLATE_TEMPLATE_PARAMETER: Instruction = Instruction::DebugTypeTemplateParameterPack;
/// In place of a storage class.
pub const NO_ADDRESS_SPACE: u32 = u32::MAX;

pub const PRIVATE: u32 = 2;
pub const PUBLIC: u32 = 3;
pub const LOCAL: u32 = 1 << 2;
pub const DEFINITION: u32 = 1 << 3;
pub const STATIC_MEMBER: u32 = 1 << 9;
pub const LVALUE_REFERENCE: u32 = 1 << 11;
pub const RVALUE_REFERENCE: u32 = 1 << 12;

/// 0 for a flag that the set lacks.
pub fn flag(word: &str) -> u32 {
    match word {
        "DIFlagProtected" => 1,
        "DIFlagPrivate" => PRIVATE,
        "DIFlagPublic" => PUBLIC,
        "DISPFlagLocalToUnit" => LOCAL,
        "DISPFlagDefinition" => DEFINITION,
        "DIFlagFwdDecl" => 1 << 4,
        "DIFlagArtificial" => 1 << 5,
        "DIFlagExplicit" => 1 << 6,
        "DIFlagPrototyped" => 1 << 7,
        "DIFlagObjectPointer" => 1 << 8,
        "DIFlagStaticMember" => STATIC_MEMBER,
        "DIFlagLValueReference" => LVALUE_REFERENCE,
        "DIFlagRValueReference" => RVALUE_REFERENCE,
        "DISPFlagOptimized" => 1 << 13,
        "DIFlagEnumClass" => 1 << 14,
        "DIFlagTypePassByValue" => 1 << 15,
        "DIFlagTypePassByReference" => 1 << 16,
        "DIFlagBitField" => 1 << 18,
        _ => 0,
    }
}

/// 0 is unspecified.
pub fn encoding(word: &str) -> u32 {
    const ENCODINGS: [&str; 8] = [
        "address",
        "boolean",
        "float",
        "signed",
        "signed_char",
        "unsigned",
        "unsigned_char",
        "complex_float",
    ];
    position(&ENCODINGS, word, "DW_ATE_").map_or(0, |position| position + 1)
}

pub fn language(word: &str) -> u32 {
    const FROM_200: [&str; 20] = [
        "Python",
        "Julia",
        "Rust",
        "D",
        "Fortran77",
        "Fortran90",
        "Fortran95",
        "Fortran03",
        "Fortran08",
        "Fortran18",
        "C",
        "C99",
        "C11",
        "C17",
        "C_plus_plus",
        "C_plus_plus_03",
        "C_plus_plus_11",
        "C_plus_plus_14",
        "C_plus_plus_17",
        "C_plus_plus_20",
    ];
    match position(&FROM_200, word, "DW_LANG_") {
        Some(position) => 200 + position,
        None if word == "DW_LANG_OpenCL" => SourceLanguage::OpenCL_C as u32,
        None => SourceLanguage::Unknown as u32,
    }
}

pub fn checksum_kind(word: &str) -> Option<u32> {
    position(&["MD5", "SHA1", "SHA256"], word, "CSK_")
}

/// The number of an operation in an expression, and how many operands it takes.
pub fn operation(word: &str) -> Result<(u32, usize)> {
    let name = word.strip_prefix("DW_OP_").unwrap_or_default();
    Ok(match name {
        "deref" => (0, 0),
        "plus" => (1, 0),
        "minus" => (2, 0),
        "plus_uconst" => (3, 1),
        "bit_piece" => (4, 2),
        "swap" => (5, 0),
        "xderef" => (6, 0),
        "stack_value" => (7, 0),
        "constu" => (8, 1),
        "LLVM_fragment" => (9, 2),
        "LLVM_convert" => (10, 2),
        "consts" => (20, 1),
        "dup" => (21, 0),
        "drop" => (22, 0),
        "over" => (23, 0),
        "regx" => (142, 1),
        "bregx" => (144, 2),
        "deref_size" => (146, 1),
        "xderef_size" => (147, 1),
        "push_object_address" => (149, 0),
        "LLVM_arg" => (165, 1),
        "LLVM_tag_offset" => (167, 1),
        _ => {
            const FROM_25: [&str; 13] = [
                "rot", "abs", "and", "div", "mod", "mul", "neg", "not", "or", "shl", "shr", "shra",
                "xor",
            ];
            const FROM_39: [&str; 6] = ["eq", "ge", "gt", "le", "lt", "ne"];
            let literal = name.strip_prefix("lit").and_then(|number| number.parse().ok());
            let number = (position(&FROM_25, name, "").map(|position| 25 + position))
                .or(position(&FROM_39, name, "").map(|position| 39 + position))
                .or(literal.filter(|&number: &u32| number < 32).map(|number| 46 + number));
            let Some(number) = number else { refuse!("the debug operation {word}") };
            (number, 0)
        }
    })
}

/// The operand of `DW_OP_LLVM_convert`, in DWARF's own numbers.
pub fn dwarf_encoding(word: &str) -> Option<u32> {
    const FROM_1: [&str; 8] = [
        "address",
        "boolean",
        "complex_float",
        "float",
        "signed",
        "signed_char",
        "unsigned",
        "unsigned_char",
    ];
    position(&FROM_1, word, "DW_ATE_").map(|position| position + 1)
}

fn position(names: &[&str], word: &str, prefix: &str) -> Option<u32> {
    let name = word.strip_prefix(prefix)?;
    Some(names.iter().position(|&known| known == name)? as u32)
}
