//! Hints for loops. LLVM has them on the branch back, and SPIR-V before the header's branch.

use kerf_ir::flow::{Dominators, Loop, Loops};
use kerf_ir::{BlockId, Body, NodeId, Op, Operand};
use spirv::{Capability, LoopControl};

use super::Code;
use super::blocks::Detours;
use crate::Version;
use crate::refusal::{Result, refuse};

/// How the hints for FPGAs start, after `llvm.loop.`.
const FPGA_HINTS: [&str; 6] =
    ["ii.count", "coalesce.", "max_", "intel.", "fusion.disable", "parallel_access_indices"];

#[derive(Clone, Copy)]
pub struct LoopHint {
    control: Control,
    latch: BlockId,
    /// The block that stands for the end of the loop, unless no branch suggests one.
    exit: Option<Exit>,
}

#[derive(Clone, Copy)]
enum Exit {
    Block(BlockId),
    /// That block has another role already, so a new one on the header's edge to it stands in.
    Before(BlockId),
    /// A block that nothing leads to.
    Nowhere,
}

#[derive(Clone, Copy)]
struct Control {
    mask: LoopControl,
    dependency_length: Option<u32>,
    partial_count: Option<u32>,
}

fn conditional_targets(body: &Body, block: BlockId) -> Option<[BlockId; 2]> {
    let branch = body[block].last().filter(|&last| body[last].op == Op::Br)?;
    let &[_, Operand::Block(then), Operand::Block(otherwise)] = body.operands(branch) else {
        return None;
    };
    Some([then, otherwise])
}

/// Where the test at the bottom leaves the loop, or else the one at the top.
fn exit_of(body: &Body, natural: Loop<'_>, latch: BlockId) -> Option<BlockId> {
    let at_bottom = conditional_targets(body, latch).filter(|_| natural.latches().len() == 1);
    let [then, otherwise] = at_bottom.or(conditional_targets(body, natural.header()))?;
    let leaves_if_true = natural.contains(otherwise) && !natural.contains(then);
    Some(if leaves_if_true || otherwise == natural.header() { then } else { otherwise })
}

impl Code<'_, '_> {
    fn loops(&mut self) -> &Loops {
        self.blocks.loops.get_or_insert_with(|| Loops::new(self.body, &Dominators::new(self.body)))
    }

    pub(super) fn is_in_loop(&mut self, block: BlockId) -> bool {
        block != BlockId::ENTRY && self.loops().innermost(block).is_some()
    }

    pub(super) fn find_loop_hints(&mut self) -> Result {
        let (module, body) = (self.module, self.body);
        let mut exits = rustc_hash::FxHashSet::default();
        for position in 0..self.blocks.order.len() {
            let latch = self.blocks.order[position];
            let attachments = body[latch].last().map_or(&[][..], |branch| body.attachments(branch));
            let Some(hints) =
                attachments.iter().find(|hints| module.text(hints.kind) == "llvm.loop")
            else {
                continue;
            };
            let control = self.loop_control(hints.node)?;
            if control.mask.is_empty() {
                continue;
            }
            let loops = self.loops();
            let closed = body.successors(latch).filter_map(|to| {
                loops
                    .innermost(to)
                    .filter(|natural| natural.header() == to && natural.contains(latch))
            });
            let Some(natural) = closed.max_by_key(|natural| natural.depth()) else { continue };
            let header = natural.header();
            let exit = exit_of(body, natural, latch).map(|exit| {
                if !natural.contains(exit) && exits.insert(exit) {
                    Exit::Block(exit)
                } else if body.successors(header).any(|successor| successor == exit) {
                    Exit::Before(exit)
                } else {
                    Exit::Nowhere
                }
            });
            self.blocks.loop_hints.entry(header).or_insert(LoopHint { control, latch, exit });
        }
        Ok(())
    }

    fn loop_control(&mut self, hints: NodeId) -> Result<Control> {
        let module = self.module;
        let mut control =
            Control { mask: LoopControl::NONE, dependency_length: None, partial_count: None };
        for hint in module.node(hints).children() {
            let name = module.node(hint).get(0).and_then(|name| name.as_string());
            let name = name.and_then(|name| module.text(name).strip_prefix("llvm.loop."));
            let count = self.translator.word_at(hint, 1);
            match name.unwrap_or_default() {
                "unroll.disable" => control.mask |= LoopControl::DONT_UNROLL,
                "unroll.enable" => control.mask |= LoopControl::UNROLL,
                "unroll.count" => control.partial_count = count,
                "unroll.full" => {
                    control.mask |= LoopControl::UNROLL;
                    control.partial_count = Some(1);
                }
                "ivdep.enable" => control.mask |= LoopControl::DEPENDENCY_INFINITE,
                "ivdep.safelen" => control.dependency_length = count,
                name if FPGA_HINTS.iter().any(|start| name.starts_with(start)) => {
                    refuse!("the loop hint llvm.loop.{name}");
                }
                _ => {}
            }
        }

        if control.mask.contains(LoopControl::DONT_UNROLL) {
            control.mask -= LoopControl::UNROLL;
            control.partial_count = None;
        }
        let needs = &mut self.out().needs;
        control.partial_count.take_if(|_| !needs.try_version(Version::V1_4));
        control.mask.set(LoopControl::PARTIAL_COUNT, control.partial_count.is_some());
        control.mask.set(LoopControl::DEPENDENCY_LENGTH, control.dependency_length.is_some());
        if control
            .mask
            .intersects(LoopControl::DEPENDENCY_INFINITE | LoopControl::DEPENDENCY_LENGTH)
        {
            needs.version(Version::V1_1, "a hint about a loop's dependencies");
        }
        Ok(control)
    }

    /// Says whether `block` is a header with a hint.
    pub(super) fn write_loop_hint(&mut self, block: BlockId, detours: &mut Detours) -> bool {
        let Some(&LoopHint { control, latch, exit }) = self.blocks.loop_hints.get(&block) else {
            return false;
        };
        let control = (control.mask, control.dependency_length, control.partial_count);
        let out = &mut self.translator.out;
        let exit = match exit {
            Some(Exit::Block(exit)) => self.blocks.label(exit),
            Some(Exit::Before(exit)) => {
                let existing =
                    detours.iter().find(|detour| detour.0 == exit).map(|detour| detour.1);
                existing.unwrap_or_else(|| detours.push_mut((exit, out.id())).1)
            }
            Some(Exit::Nowhere) => *self.blocks.dead_ends.push_mut(out.id()),
            None if out.needs.try_capability(Capability::UnstructuredLoopControlsINTEL) => {
                out.code.push(spirv::Op::LoopControlINTEL, control);
                return true;
            }
            None => return false,
        };
        out.code.push(spirv::Op::LoopMerge, (exit, self.blocks.label(latch), control));
        true
    }
}
