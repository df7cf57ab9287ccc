//! Blocks, branches and phis.
//!
//! Blocks are written in reverse post-order, so some predecessor comes before each phi. The first
//! one settles the phi's type, and each casts its value to that type before it branches.
//!
//! ```text
//! switch %x, %a [1, %b   2, %b]          OpSwitch %x %a  1 %detour  2 %detour
//!                                        %detour: OpBranch %b
//! b: phi [7, %entry], [7, %entry]        %b: OpPhi 7 %detour
//! ```
//!
//! SPIR-V names each predecessor once, and older consumers want an entry for each edge. With the
//! detour, both get what they want.

use kerf_ir::{BlockId, Body, InstId, Op, Operand, flow};
use rustc_hash::FxHashMap;

use super::Code;
use super::loops::LoopHint;
use crate::binary::{Id, Shape, Ty, Value, Writer};
use crate::refusal::{Result, refuse};

const MAX_CASES: usize = 16_383;

pub struct Blocks {
    pub order: Vec<BlockId>,
    /// By the index of a block; `None` if it cannot be reached.
    labels: Vec<Option<Id>>,
    /// By predecessor: each phi that it gives a value to, and that value.
    outgoing: FxHashMap<BlockId, Vec<(InstId, Operand)>>,
    phis: FxHashMap<InstId, Phi>,
    /// By header.
    pub loop_hints: FxHashMap<BlockId, LoopHint>,
    /// The labels of blocks that only a loop hint names.
    pub dead_ends: Vec<Id>,
    /// Found when first needed.
    pub loops: Option<flow::Loops>,
}

#[derive(Default)]
struct Phi {
    ty: Option<Ty>,
    predecessor_count: usize,
    /// Pairs of a value and a label.
    incoming: Vec<Id>,
    /// Where those go in the code.
    position: usize,
}

/// The empty blocks that the edges from one block go through, by their target.
pub type Detours = Vec<(BlockId, Id)>;

impl Blocks {
    pub fn new(body: &Body, out: &mut Writer<'_>) -> Self {
        let order = flow::reverse_post_order(body);
        let mut labels = vec![None; order.iter().map(|block| block.index() + 1).max().unwrap_or(0)];
        order.iter().for_each(|block| labels[block.index()] = Some(out.id()));

        let mut outgoing = FxHashMap::<_, Vec<_>>::default();
        let mut phis = FxHashMap::default();
        for phi in order.iter().flat_map(|&block| phis_of(body, block)) {
            let mut predecessor_count = 0;
            for &[value, from] in body.operands(phi).as_chunks().0 {
                let is_reached = |from: &BlockId| matches!(labels.get(from.index()), Some(Some(_)));
                let Some(from) = from.as_block().filter(is_reached) else { continue };
                let given = outgoing.entry(from).or_default();
                if given.last().is_none_or(|&(last, _)| last != phi) {
                    given.push((phi, value));
                    predecessor_count += 1;
                }
            }
            phis.insert(phi, Phi { predecessor_count, ..Phi::default() });
        }
        Self {
            order,
            labels,
            outgoing,
            phis,
            loop_hints: FxHashMap::default(),
            dead_ends: Vec::new(),
            loops: None,
        }
    }

    pub fn label(&self, block: BlockId) -> Id {
        self.labels[block.index()].expect("the successors of a reachable block are reachable")
    }

    pub fn entry_label(&self) -> Id {
        self.label(BlockId::ENTRY)
    }
}

fn phis_of(body: &Body, block: BlockId) -> impl Iterator<Item = InstId> {
    let insts =
        body.block_insts(block).filter(|&inst| !matches!(body[inst].op, Op::DebugRecord(_)));
    insts.take_while(|&inst| body[inst].op == Op::Phi)
}

impl Code<'_, '_> {
    pub(super) fn write_blocks(&mut self) -> Result {
        let body = self.body;
        self.find_loop_hints()?;
        for position in 0..self.blocks.order.len() {
            let block = self.blocks.order[position];
            if block != BlockId::ENTRY {
                let label = self.blocks.label(block);
                self.start_block(label);
                phis_of(body, block).try_for_each(|phi| self.phi(phi))?;
            }
            for inst in body.block_insts(block).filter(|&inst| body[inst].op != Op::Phi) {
                match body[inst].op.is_terminator() {
                    true => self.terminator(block, inst)?,
                    false => self.locate(inst).and_then(|()| self.instruction(inst))?,
                }
            }
        }
        for label in std::mem::take(&mut self.blocks.dead_ends) {
            self.start_block(label);
            self.out().code.push(spirv::Op::Unreachable, ());
        }
        for phi in self.blocks.phis.values() {
            for (offset, &id) in phi.incoming.iter().enumerate() {
                self.translator.out.code.patch(phi.position + offset, id);
            }
        }
        Ok(())
    }

    fn start_block(&mut self, label: Id) {
        self.out().start_block(label);
        self.positions.leave_block();
    }

    fn phi(&mut self, inst: InstId) -> Result {
        self.read_hints(inst)?;
        let Some(phi @ &mut Phi { ty: Some(ty), .. }) = self.blocks.phis.get_mut(&inst) else {
            refuse!("a phi without a value for each predecessor");
        };
        let out = &mut self.translator.out;
        if matches!(out.shape(ty), Shape::SampledImage(_)) {
            refuse!("a phi of sampled images");
        }
        let room = vec![Id::PLACEHOLDER; 2 * phi.predecessor_count];
        let value = out.op(spirv::Op::Phi, ty, &room);
        phi.position = out.code.len() - room.len();
        self.define(inst, value);
        self.decorate_result(inst, Some(value))
    }

    fn terminator(&mut self, block: BlockId, inst: InstId) -> Result {
        self.read_hints(inst)?;
        self.decorate_result(inst, None)?;
        self.locate(inst)?;
        match (self.body[inst].op, self.body.operands(inst)) {
            (Op::Ret, []) => self.out().code.push(spirv::Op::Return, ()),
            (Op::Ret, &[result]) => {
                let result = self.plain_value(result)?;
                self.out().code.push(spirv::Op::ReturnValue, result);
            }
            (Op::Unreachable, _) => self.out().code.push(spirv::Op::Unreachable, ()),
            (Op::Br | Op::Switch, _) => self.branch(block, inst)?,
            (op, _) => refuse!("the instruction {}", op.keyword()),
        }
        Ok(())
    }

    fn branch(&mut self, block: BlockId, inst: InstId) -> Result {
        let (is_switch, operands) = (self.body[inst].op == Op::Switch, self.body.operands(inst));
        let selector = match operands[0] {
            Operand::Block(_) => None,
            selector if is_switch => Some(self.switch_selector(selector)?),
            condition => Some(self.value(condition)?),
        };
        let given = self.blocks.outgoing.remove(&block).unwrap_or_default();
        let given =
            given.into_iter().map(|(phi, value)| Ok((phi, self.incoming_value(phi, value)?)));
        let given = given.collect::<Result<Vec<_>>>()?;

        let mut detours = self.detours_for_repeated_edges(block);
        let mut from = self.blocks.label(block);
        if self.write_loop_hint(block, &mut detours) && is_switch {
            // Only a branch may follow the hint.
            from = self.out().id();
            self.out().code.push(spirv::Op::Branch, from);
            self.start_block(from);
            self.locate(inst)?;
        }
        detours.sort();
        let detour = |to: BlockId| {
            detours.binary_search_by_key(&to, |detour| detour.0).ok().map(|found| detours[found].1)
        };

        let target =
            |to: &Operand| to.as_block().map(|to| detour(to).unwrap_or(self.blocks.label(to)));
        let mut words = Vec::with_capacity(operands.len());
        for operand in &operands[usize::from(selector.is_some())..] {
            let case = self.known_number(*operand).zip(selector);
            let case = case.map(|(case, selector)| self.translator.out.literal(selector.ty, case));
            words.push((case, target(operand)));
        }
        let op = match selector {
            None => spirv::Op::Branch,
            Some(_) if !is_switch => spirv::Op::BranchConditional,
            Some(_) if operands.len() / 2 > MAX_CASES => {
                refuse!("a switch with over {MAX_CASES} cases")
            }
            Some(_) => spirv::Op::Switch,
        };
        self.out().code.push(op, (selector, words));

        for (inst, value) in given {
            let from = self.body[inst].block().and_then(detour).unwrap_or(from);
            self.blocks.phis.entry(inst).or_default().incoming.extend([value.id, from]);
        }
        for (to, label) in detours {
            let to = self.blocks.label(to);
            self.start_block(label);
            self.locate(inst)?;
            self.out().code.push(spirv::Op::Branch, to);
        }
        Ok(())
    }

    /// Consumers read only the cases of the usual widths.
    fn switch_selector(&mut self, selector: Operand) -> Result<Value> {
        let selector = self.value(selector)?;
        let out = self.out();
        let wide = out.int(out.bits(selector.ty).next_power_of_two().max(8));
        Ok(match out.is_bool(selector.ty) {
            true => out.select_number(selector, wide, 1),
            false => out.resize(selector, wide),
        })
    }

    fn incoming_value(&mut self, phi: InstId, operand: Operand) -> Result<Value> {
        if let Some(ty) = self.blocks.phis[&phi].ty {
            return self.value_as(operand, ty);
        }
        let value = self.value(operand)?;
        self.blocks.phis.entry(phi).or_default().ty = Some(value.ty);
        Ok(value)
    }

    fn detours_for_repeated_edges(&mut self, from: BlockId) -> Detours {
        let body = self.body;
        let with_phis = body.successors(from).filter(|&to| phis_of(body, to).next().is_some());
        let mut targets = Vec::from_iter(with_phis);
        targets.sort();
        let repeated = targets.chunk_by(PartialEq::eq).filter(|edges| edges.len() > 1);
        repeated.map(|edges| (edges[0], self.out().id())).collect()
    }
}
