//! Lists each function's stack use, and its loops with their source lines.
//!
//! `cargo run -p kerf-ir --example loops_and_stack -- input.ll`

use std::error::Error;
use std::fmt::Write;

use kerf_ir::flow::{Dominators, Loop, Loops};
use kerf_ir::{BlockId, Body, DataLayout, InstId, Module, Op};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: loops_and_stack FILE")?;
    let module = Module::read(std::fs::read(path)?)?;
    module.verify()?;
    print!("{}", report(&module)?);
    Ok(())
}

/// A line for each function, and below it one for each loop, indented by its depth.
pub fn report(module: &Module) -> Result<String, Box<dyn Error>> {
    let (mut layout, mut out) = (DataLayout::new(module)?, String::new());
    for (function, body) in module.bodies() {
        let (bytes, is_exact) = stack_use(module, &mut layout, body);
        let at_least = if is_exact { "" } else { "at least " };
        writeln!(out, "{}: {at_least}{bytes} bytes of stack", module.global_name(function))?;
        for found in Loops::new(body, &Dominators::new(body)).iter() {
            let (indent, blocks) = ("  ".repeat(found.depth()), found.blocks().len());
            let lines = source_lines(module, body, found).unwrap_or("an unknown line".into());
            writeln!(out, "{indent}loop at {lines}, blocks: {blocks}")?;
        }
    }
    Ok(out)
}

/// The bytes that the allocas take, in order and aligned, and whether those are all. A back end
/// adds spills and saved registers, and may let allocas share a slot.
fn stack_use(module: &Module, layout: &mut DataLayout, body: &Body) -> (u64, bool) {
    let mut end_of = |inst: InstId, start: u64| {
        let Op::Alloca(ty, align) = body[inst].op else { return Some(start) };
        // Outside the entry block, an alloca may run any number of times.
        body[inst].block().filter(|&block| block == BlockId::ENTRY)?;
        let count = match body.operands(inst).first() {
            Some(count) => module.unsigned(count.as_const()?)?,
            None => 1,
        };
        let element = layout.of(module, ty).ok()?;
        let start = start.checked_next_multiple_of(align.unwrap_or(element.align).bytes())?;
        start.checked_add(element.alloc_size.checked_mul(count)?)
    };
    body.insts().fold((0, true), |(bytes, is_exact), inst| match end_of(inst, bytes) {
        Some(end) => (end, is_exact),
        None => (bytes, false),
    })
}

/// The lines of a loop in the function that it was written in. Code that was inlined into the loop
/// counts as the line of its call.
fn source_lines(module: &Module, body: &Body, found: Loop<'_>) -> Option<String> {
    let location = |block: &BlockId| module.location_of(body, body[*block].last()?);
    let branch = found.latches().iter().chain(found.blocks()).find_map(location)?;
    let (home, file) = (branch.subprogram()?.node(), branch.file()?.name());
    let lines: Vec<_> = (found.blocks().iter().flat_map(|&block| body.block_insts(block)))
        .filter_map(|inst| module.location_of(body, inst))
        .filter_map(|location| {
            location
                .inlining_chain()
                .find(|link| link.subprogram().is_some_and(|subprogram| subprogram.node() == home))
        })
        .filter(|location| {
            location.line() != 0 && location.file().is_some_and(|source| source.name() == file)
        })
        .map(|location| location.line())
        .collect();
    let calls: String =
        branch.inlining_chain().skip(1).map(|site| format!(", inlined at {site}")).collect();
    Some(format!("{file}:{}-{}{calls}", lines.iter().min()?, lines.iter().max()?))
}
