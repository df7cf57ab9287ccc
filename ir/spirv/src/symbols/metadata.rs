//! Reading the small tuples in which front ends say things.

use std::borrow::Cow;

use kerf_ir::{AttrSetId, Metadata, Module, NodeId};

use super::Translator;
use crate::refusal::{Result, refuse};

/// The attachments of FPGA features, which the translator acts on.
const FPGA_KINDS: [&str; 14] = [
    "disable_loop_pipelining",
    "initiation_interval",
    "io_pipe_id",
    "ip_interface",
    "loop_fuse",
    "max_concurrency",
    "max_global_work_dim",
    "no_global_work_offset",
    "num_simd_work_items",
    "pipeline_kernel",
    "prefer_dsp",
    "scheduler_target_fmax_mhz",
    "stall_enable",
    "stall_free",
];

/// A constant integer that fits a word.
pub fn word(module: &Module, value: Metadata) -> Option<u32> {
    let constant = value.as_const()?;
    module.constant(constant).as_int().and(module.unsigned(constant))?.try_into().ok()
}

/// The values of a tuple that holds nothing but such integers.
pub fn words(module: &Module, tuple: NodeId) -> Option<Vec<u32>> {
    module.node(tuple).values().map(|value| word(module, value)).collect()
}

pub fn string(module: &Module, value: Metadata) -> Option<Cow<'_, [u8]>> {
    Some(module.bytes(value.as_string()?))
}

/// Passes an attachment of a function or variable that the translator does not act on.
pub fn check_ignorable(kind: &str) -> Result {
    if kind.starts_with("spirv.") || FPGA_KINDS.contains(&kind) {
        refuse!("the metadata !{kind}");
    }
    Ok(())
}

impl Translator<'_> {
    /// The integer at this position of a tuple.
    pub fn word_at(&self, tuple: NodeId, position: usize) -> Option<u32> {
        word(self.module, self.module.node(tuple).get(position)?)
    }

    pub(super) fn check_no_esimd(&self, attributes: AttrSetId) -> Result {
        let attributes = self.module.attributes(attributes).iter();
        let mut names = attributes.map(|attribute| self.module.text(attribute.name()));
        match names.find(|name| name.starts_with("VC")) {
            Some(name) => refuse!("the ESIMD attribute \"{name}\""),
            None => Ok(()),
        }
    }
}
