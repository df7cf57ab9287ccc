//! Merges the fragments' metadata nodes, and keeps one of each set of equal nodes.

use hashbrown::HashTable;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Part;
use crate::model::debug_info::normal_form::is_surely_normal;
use crate::model::node_table::{NodeList, NodeTable, hash_node};
use crate::model::walk::Remap;
use crate::text::error::{Fault, Result};
use crate::text::fragment::{NodeRef, referent};
use crate::text::lexer::{Span, Token, Tokens};
use crate::text::number_map::NumberMap;
use crate::{Metadata, Module, Node, NodeId};

pub(super) struct NodeResolver<'s> {
    source: &'s [u8],
    by_number: NumberMap<NodeId>,
    /// By part: the id of its first node, and its large numbers.
    parts: Vec<(usize, Vec<u32>)>,
    /// For each node, the one that replaces it and its equals. Empty until the nodes are unified.
    canonical: Vec<NodeId>,
}

/// Resolves the provisional ids of one part.
#[derive(Clone, Copy)]
pub(super) struct PartNodes<'a> {
    all: &'a NodeResolver<'a>,
    first: usize,
    large_numbers: &'a [u32],
}

impl PartNodes<'_> {
    pub fn get(&self, provisional: NodeId) -> Result<NodeId> {
        let id = match referent(provisional, self.large_numbers) {
            NodeRef::Inline(index) => NodeId::new(self.first + index as usize),
            NodeRef::Numbered(number) => match self.all.by_number.get(number) {
                Some(id) => id,
                None => {
                    return Err(Fault::undefined(
                        self.all.source,
                        mentions(self.all.source, number, false)[0],
                    ));
                }
            },
        };
        Ok(self.all.canonical.get(id.index()).copied().unwrap_or(id))
    }
}

impl<'s> NodeResolver<'s> {
    pub fn merge(source: &'s [u8], parts: &mut [Part], module: &mut Module) -> Result<Self> {
        let mut resolver = Self {
            source,
            by_number: NumberMap::default(),
            parts: Vec::new(),
            canonical: Vec::new(),
        };
        let (mut nodes, mut fields) = (0, 0);
        for Part { fragment, .. } in parts.iter_mut() {
            for &(number, index) in &fragment.node_numbers {
                if resolver.by_number.insert(number, NodeId::new(nodes + index as usize)).is_some()
                {
                    let [first, second] = mentions(source, number, true);
                    return Err(Fault::redefined(source, second, first));
                }
            }
            resolver.parts.push((nodes, std::mem::take(&mut fragment.large_numbers)));
            nodes += fragment.nodes.heads.len();
            fields += fragment.nodes.fields.len();
        }
        let rewritten = parts
            .par_iter_mut()
            .enumerate()
            .map(|(index, part)| rewrite(part, resolver.for_part(index)));
        let irregular = rewritten.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;

        let mut all =
            NodeList { heads: Vec::with_capacity(nodes), fields: Vec::with_capacity(fields) };
        for part in parts {
            all.append(&std::mem::take(&mut part.fragment.nodes));
        }
        for index in irregular.into_iter().flatten() {
            if let Some(fields) = module.normal_fields(all.get(index), &all) {
                all.set_fields(index, &fields);
            }
        }
        let by_value;
        (resolver.canonical, by_value) = unify(&mut all);
        module.nodes = NodeTable::new(all, by_value);
        Ok(resolver)
    }

    pub fn for_part(&self, index: usize) -> PartNodes<'_> {
        PartNodes { all: self, first: self.parts[index].0, large_numbers: &self.parts[index].1 }
    }
}

/// Gives a part's nodes the module's ids. Returns those that may not be in normal form.
fn rewrite(Part { fragment, maps, .. }: &mut Part, nodes: PartNodes<'_>) -> Result<Vec<usize>> {
    let mut translator = maps.with_nodes(nodes);
    fragment.nodes.heads.iter_mut().for_each(|head| head.kind.remap(&mut translator));
    fragment.nodes.fields.remap(&mut translator);
    translator.finish()?;
    let irregular = (0..fragment.nodes.heads.len())
        .filter(|&index| !is_surely_normal(fragment.nodes.get(index)));
    Ok(irregular.map(|index| nodes.first + index).collect())
}

/// The first two definitions or uses of `!number`. Only errors need them, so they are not recorded.
#[cold]
fn mentions(source: &[u8], number: u32, definitions: bool) -> [Span; 2] {
    let whole = Span::new(crate::text::bom_len(source) as u32, source.len() as u32);
    let mut found = Tokens::new(source, whole, None).map_while(|token| token.ok()).filter_map(
        |(_, token, _)| {
            let ((Token::NodeDef(at), true) | (Token::NodeNumber(at), false)) =
                (token, definitions)
            else {
                return None;
            };
            (str::from_utf8(&source[at.range()][1..]).ok()?.parse() == Ok(number)).then_some(at)
        },
    );
    [found.next(), found.next()].map(Option::unwrap_or_default)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    /// Still being visited, and part of a cycle. A descendant already holds its id, so it keeps that id.
    Pinned,
    Done,
}

/// Points every node at the first of its equals, children before parents.
fn unify(list: &mut NodeList) -> (Vec<NodeId>, HashTable<u32>) {
    let count = list.heads.len();
    let mut canonical: Vec<_> = (0..count).map(NodeId::new).collect();
    let mut states: Vec<_> = list
        .heads
        .iter()
        .map(|head| if head.distinct { State::Done } else { State::Unseen })
        .collect();
    let mut table = HashTable::with_capacity(count);
    let mut stack = Vec::new();
    let (mut merged, mut self_holders) = (false, FxHashSet::default());
    // Children mostly have higher numbers than their parents.
    for root in (0..count).rev() {
        stack.push((root, false));
        while let Some((index, children_done)) = stack.pop() {
            if !children_done {
                if states[index] != State::Unseen {
                    continue;
                }
                states[index] = State::Open;
                stack.push((index, true));
                for child in list.get(index).children().map(NodeId::index) {
                    match states[child] {
                        State::Unseen => stack.push((child, false)),
                        State::Open => states[child] = State::Pinned,
                        State::Pinned | State::Done => {}
                    }
                }
                continue;
            }
            if merged {
                redirect(list, index, &canonical);
            }
            let is_pinned = std::mem::replace(&mut states[index], State::Done) == State::Pinned;
            // As in LLVM, a node that refers to itself is not merged with equal nodes.
            if is_pinned && list.get(index).children().any(|child| child.index() == index) {
                list.heads[index].distinct = true;
                self_holders.insert(index);
                continue;
            }
            // In `!0 = !{!1}  !1 = !{!1}` LLVM merges the two before it sees that `!1` refers to itself.
            if !self_holders.is_empty() && !is_pinned {
                let node = Node { distinct: true, ..list.get(index) };
                let is_twin = |&later: &usize| {
                    later > index && self_holders.contains(&later) && list.get(later) == node
                };
                if let Some(twin) = node.children().map(NodeId::index).find(is_twin) {
                    (canonical[index], merged) = (NodeId::new(twin), true);
                    continue;
                }
            }
            let (node, rehash) =
                (list.get(index), |&other: &u32| hash_node(list.get(other as usize)));
            let equal = |&other: &u32| !is_pinned && list.get(other as usize) == node;
            let first =
                *table.entry(hash_node(node), equal, rehash).or_insert(index as u32).get() as usize;
            canonical[index] = NodeId::new(first);
            merged |= first != index;
        }
    }
    for index in (0..count).filter(|_| merged) {
        if list.heads[index].distinct {
            redirect(list, index, &canonical);
        }
    }
    (canonical, table)
}

fn redirect(list: &mut NodeList, index: usize, canonical: &[NodeId]) {
    for field in &mut list.fields[list.heads[index].fields.range()] {
        if let Metadata::Node(child) = &mut field.value {
            *child = canonical[child.index()];
        }
    }
}
