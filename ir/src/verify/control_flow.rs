//! Rules for blocks, phis, exception pads and dominance.

use super::{Breach, Verdict, each_inst, require};
use crate::flow::Dominators;
use crate::{BlockId, Body, CallKind, GlobalId, InstId, Module, Op, Operand};

fn is_pad(op: Op) -> bool {
    matches!(op, Op::LandingPad | Op::CatchPad | Op::CleanupPad | Op::CatchSwitch { .. })
}

pub(super) fn check(module: &Module, function: GlobalId, body: &Body) -> Verdict {
    let mut predecessors = vec![Vec::new(); body.blocks.len()];
    let mut position = vec![0; body.insts.len()];
    // By block: its first instruction that is no phi.
    let mut leader = vec![None; body.blocks.len()];
    let has_personality =
        module.global(function).function().is_some_and(|function| function.personality.is_some());
    for block in body.blocks() {
        let last = body[block].last().ok_or_else(|| Breach::new("a block is empty"))?;
        for (index, inst) in body.block_insts(block).enumerate() {
            position[inst.index()] = index;
            let (op, leader) = (body[inst].op, &mut leader[block.index()]);
            let rules = [
                (op.is_terminator() == (inst == last), "a block must end with its only terminator"),
                (leader.is_none() || op != Op::Phi, "phis must come first in their block"),
                (leader.is_none() || !is_pad(op), "only phis may come before an exception pad"),
                (
                    has_personality || !(is_pad(op) || op == Op::Resume),
                    "exception handling needs a `personality`",
                ),
            ];
            rules
                .into_iter()
                .try_for_each(|(holds, otherwise)| require(holds, otherwise))
                .map_err(|breach| breach.at(inst))?;
            if !matches!(op, Op::Phi | Op::DebugRecord(_)) {
                leader.get_or_insert(inst);
            }
        }
        body.successors(block).for_each(|successor| predecessors[successor.index()].push(block));
    }
    predecessors.iter_mut().for_each(|list| list.sort_unstable());

    let flow = Flow {
        body,
        dominators: Dominators::with_predecessors(body, &predecessors),
        predecessors,
        position,
        leader,
    };
    each_inst(body, |inst| match body[inst].op {
        Op::Phi => flow.check_phi(inst),
        Op::DebugRecord(_) => Ok(()),
        _ => flow.check_edges(inst).and_then(|()| flow.check_uses(inst)),
    })
}

struct Flow<'a> {
    body: &'a Body,
    dominators: Dominators,
    /// By block: sorted, once for each edge.
    predecessors: Vec<Vec<BlockId>>,
    position: Vec<usize>,
    leader: Vec<Option<InstId>>,
}

const NOT_DOMINATED: &str = "a value is used where its definition does not dominate";

impl Flow<'_> {
    fn block_of(&self, inst: InstId) -> BlockId {
        self.body[inst].block().unwrap_or(BlockId::ENTRY)
    }

    fn check_edges(&self, inst: InstId) -> Verdict {
        let op = self.body[inst].op;
        let targets = self
            .body
            .operands(inst)
            .iter()
            .filter_map(|operand| operand.as_block())
            .filter(|_| op.is_terminator());
        for (index, target) in targets.enumerate() {
            require(target != BlockId::ENTRY, "nothing may branch to the entry block")?;
            let unwinds = matches!(
                (op, index),
                (Op::Call(CallKind::Invoke, _), 1) | (Op::CleanupRet | Op::CatchSwitch { .. }, _)
            );
            let is_to_pad =
                self.leader[target.index()].is_some_and(|leader| is_pad(self.body[leader].op));
            require(
                unwinds == is_to_pad,
                "unwinding, and only unwinding, must lead to an exception pad",
            )?;
        }
        Ok(())
    }

    fn check_phi(&self, phi: InstId) -> Verdict {
        let pairs = self.body.operands(phi).chunks_exact(2);
        let mut incoming: Vec<_> =
            pairs.filter_map(|pair| Some((pair[1].as_block()?, pair[0]))).collect();
        incoming.sort_by_key(|&(from, _)| from);
        let block = self.block_of(phi);
        let matches = incoming.iter().map(|(from, _)| from).eq(&self.predecessors[block.index()]);
        require(matches, "a phi must have one entry for each edge into its block")?;
        let agrees =
            incoming.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1);
        require(agrees, "a phi must have the same value for all edges from one block")?;
        let is_available = |&(from, value): &(BlockId, Operand)| {
            value.as_inst().is_none_or(|definition| {
                let is_on_edge = self.block_of(definition) == from
                    && self.normal_block(definition) == Some(block);
                is_on_edge || self.reaches_end_of(definition, from)
            })
        };
        require(incoming.iter().all(is_available), NOT_DOMINATED)
    }

    fn check_uses(&self, user: InstId) -> Verdict {
        let block = self.block_of(user);
        let is_available = |definition: InstId| match self.block_of(definition) == block {
            true => self.position[definition.index()] < self.position[user.index()],
            false => self.reaches_end_of(definition, block),
        };
        let mut definitions =
            self.body.operands(user).iter().filter_map(|operand| operand.as_inst());
        require(
            !self.dominators.is_reachable(block) || definitions.all(is_available),
            NOT_DOMINATED,
        )
    }

    /// For an `invoke`, the block on the way to which its result comes to be.
    fn normal_block(&self, inst: InstId) -> Option<BlockId> {
        let is_invoke = matches!(self.body[inst].op, Op::Call(CallKind::Invoke, _));
        self.body.operands(inst).iter().rev().nth(1).filter(|_| is_invoke)?.as_block()
    }

    fn reaches_end_of(&self, definition: InstId, block: BlockId) -> bool {
        let home = self.block_of(definition);
        let Some(normal) = self.normal_block(definition) else {
            return self.dominators.dominates(home, block);
        };
        let is_only_way = || {
            self.predecessors[normal.index()].iter().all(|&predecessor| {
                predecessor == home || self.dominators.dominates(normal, predecessor)
            })
        };
        !self.dominators.is_reachable(block)
            || (self.dominators.dominates(normal, block) && is_only_way())
    }
}
