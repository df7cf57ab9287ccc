//! What a module says of its target and its source language.

use kerf_ir::{Module, NodeId};
use spirv::{MemoryModel, Op, SourceLanguage};

use super::metadata;
use crate::Options;
use crate::binary::{Text, Writer};
use crate::refusal::{Refusal, Result, refuse};

/// The highest address space that has a storage class.
const LAST_ADDRESS_SPACE: u64 = 9;

pub struct Source {
    /// Whether the module may call OpenCL C's own builtins, which kerf does not translate.
    pub has_opencl_builtins: bool,
    /// Whether it has the extension `cl_khr_fp16`.
    pub computes_with_half: bool,
}

/// The width of an address. It also checks that the data layout is the one that consumers assume.
pub fn address_bits(module: &Module) -> Result<u32> {
    let triple = module.triple.map_or("", |triple| module.text(triple));
    let bits = match triple.split('-').next() {
        Some("spir" | "spirv32") => 32,
        Some("spir64" | "spir64_gen" | "spir64_x86_64" | "spirv64") => 64,
        _ => refuse!("the target triple \"{triple}\""),
    };
    let layout = module.data_layout.map_or("", |layout| module.text(layout));
    if !layout.is_empty() && !is_opencl_layout(layout, bits.into()) {
        refuse!("for {triple}, the data layout \"{layout}\"");
    }
    Ok(bits)
}

/// SPIR-V has no offsets: a consumer aligns each scalar and vector to its size.
fn is_opencl_layout(layout: &str, address_bits: u64) -> bool {
    // LLVM's defaults, where they can differ from OpenCL's rules.
    let (mut pointer_bits, mut aligns_i64) = (64, false);
    for part in layout.split('-') {
        let Some((letter, rest)) = part.split_at_checked(1) else { continue };
        let mut numbers = rest.split(':').map(|number| number.parse::<u64>().unwrap_or(0));
        let [first, second, third] = [(); 3].map(|()| numbers.next().unwrap_or(0));
        let agrees = match (letter, first) {
            ("E", _) => false,
            ("a", _) => second <= 8,
            ("i" | "f", ..=64) | ("v", ..=1024) => second == first.next_power_of_two().max(8),
            ("p", ..=LAST_ADDRESS_SPACE) => [second, third] == [address_bits; 2],
            _ => true,
        };
        match (letter, first) {
            _ if !agrees => return false,
            ("p", 0) => pointer_bits = second,
            ("i", 64) => aligns_i64 = true,
            _ => {}
        }
    }
    pointer_bits == address_bits && aligns_i64
}

pub fn check_module(module: &Module, options: &Options) -> Result {
    if options.permits("SPV_KHR_untyped_pointers") {
        refuse!("the extension SPV_KHR_untyped_pointers");
    }
    if !module.assembly.is_empty() {
        refuse!("module assembly");
    }
    for list in module.all_named_metadata() {
        let is_opencl = |&entry: &NodeId| matches!(metadata::words(module, entry).as_deref(), Some(&[_, model]) if model == MemoryModel::OpenCL as u32);
        match module.text(list.name).strip_prefix("spirv.") {
            None | Some("Source" | "SourceExtension" | "ExecutionMode" | "Generator") => {}
            Some("MemoryModel") if list.nodes.iter().all(is_opencl) => {}
            Some(name) => refuse!("the metadata !spirv.{name}"),
        }
    }
    Ok(())
}

pub fn write_source(module: &Module, out: &mut Writer<'_>) -> Result<Source> {
    let stated = first_pair(module, "spirv.Source")?;
    let opencl = first_pair(module, "opencl.ocl.version")?
        .filter(|&version| stated.is_none() && version != [0, 0]);
    let version = |[major, minor]: [u32; 2]| {
        major.wrapping_mul(100_000).wrapping_add(minor.wrapping_mul(1000))
    };
    let (language, version) = match (stated, opencl) {
        (Some([language, version]), _) => match SourceLanguage::from_u32(language) {
            Some(language) => (language, version),
            None => refuse!("the source language {language}"),
        },
        (None, Some(opencl)) => match first_pair(module, "opencl.cxx.version")? {
            Some([year @ (2021..), _]) => (SourceLanguage::CPP_for_OpenCL, year.wrapping_mul(100)),
            Some(cxx) => (SourceLanguage::CPP_for_OpenCL, version(cxx)),
            None => (SourceLanguage::OpenCL_C, version(opencl)),
        },
        (None, None) => (SourceLanguage::Unknown, 0),
    };

    let lists = [Some("spirv.SourceExtension"), opencl.map(|_| "opencl.used.extensions")];
    let entries = lists.into_iter().filter_map(|list| module.named_metadata(list?)).flatten();
    let values = entries.flat_map(|&entry| module.node(entry).values());
    let mut extensions = Vec::from_iter(values.filter_map(|name| metadata::string(module, name)));
    extensions.sort();
    extensions.dedup();
    for extension in &extensions {
        out.sections.source.push(Op::SourceExtension, Text::new(extension)?);
    }
    out.sections.source.push(Op::Source, (language, version));

    Ok(Source {
        has_opencl_builtins: matches!(
            language,
            SourceLanguage::OpenCL_C | SourceLanguage::CPP_for_OpenCL
        ),
        computes_with_half: extensions.iter().any(|name| **name == *b"cl_khr_fp16"),
    })
}

/// The two numbers that start the first entry of a list.
fn first_pair(module: &Module, list: &str) -> Result<Option<[u32; 2]>> {
    let Some(&entry) = module.named_metadata(list).and_then(<[_]>::first) else { return Ok(None) };
    let number = |position| metadata::word(module, module.node(entry).get(position)?);
    let pair = number(0).zip(number(1)).map(|pair| Some(pair.into()));
    pair.ok_or_else(|| Refusal::unsupported(format_args!("this form of !{list}")))
}
