//! Who uses each value of a function that is being edited.

use rustc_hash::FxHashMap;

use crate::{Body, InstId, Op, Operand};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use {
    /// The user.
    pub inst: InstId,
    /// The position among its operands.
    pub index: usize,
}

/// Removing a use only counts it; the entry goes once most of its list is stale.
#[derive(Default)]
struct UseList {
    entries: Vec<Use>,
    live: usize,
    /// Those of `live` that are mentions in metadata.
    mentions: usize,
}

pub(super) struct UseLists(FxHashMap<Operand, UseList>);

fn is_mention(body: &Body, inst: InstId) -> bool {
    matches!(body[inst].op, Op::AsMetadata | Op::ArgList)
}

fn is_tracked(operand: Operand) -> bool {
    matches!(operand, Operand::Inst(_) | Operand::Param(_) | Operand::Block(_) | Operand::Const(_))
}

fn prune(entries: &mut Vec<Use>, body: &Body, value: Operand) {
    entries.retain(|entry| body.operands(entry.inst).get(entry.index) == Some(&value));
    entries.sort_unstable();
    entries.dedup();
}

impl UseLists {
    pub fn new(body: &Body) -> Self {
        let mut lists = Self(FxHashMap::default());
        (0..body.insts.len()).for_each(|index| lists.add_all(body, InstId::new(index)));
        lists
    }

    pub fn add_all(&mut self, body: &Body, inst: InstId) {
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            self.add(body, Use { inst, index }, operand);
        }
    }

    pub fn add(&mut self, body: &Body, entry: Use, value: Operand) {
        if is_tracked(value) {
            let list = self.0.entry(value).or_default();
            list.entries.push(entry);
            list.live += 1;
            list.mentions += usize::from(is_mention(body, entry.inst));
        }
    }

    /// `body` no longer has the use.
    pub fn remove(&mut self, body: &Body, user: InstId, value: Operand) {
        let Some(list) = self.0.get_mut(&value) else { return };
        list.live -= 1;
        list.mentions -= usize::from(is_mention(body, user));
        if list.entries.len() > 2 * list.live {
            prune(&mut list.entries, body, value);
        }
    }

    /// The uses and the mentions.
    pub fn of(&self, body: &Body, value: Operand) -> Vec<Use> {
        let mut entries = self.0.get(&value).map(|list| list.entries.clone()).unwrap_or_default();
        prune(&mut entries, body, value);
        entries
    }

    pub fn is_used(&self, value: Operand) -> bool {
        self.0.get(&value).is_some_and(|list| list.live > list.mentions)
    }
}
