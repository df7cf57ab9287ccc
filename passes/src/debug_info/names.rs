//! The lists in which a compile unit names what a debugger may be asked for.

use kerf_ir::{Metadata, Module, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const IMPORTS: &str = "imports";
pub(super) const TYPE_LISTS: [&str; 2] = ["enums", "retainedTypes"];
pub(super) const LISTS: [&str; 3] = [TYPE_LISTS[0], TYPE_LISTS[1], IMPORTS];

/// An entry of one of the [`LISTS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    pub list: &'static str,
    pub position: usize,
    pub node: NodeId,
}

/// The entries of these lists of a unit.
pub(super) fn names_in(module: &Module, unit: NodeId, lists: &[&'static str]) -> Vec<Name> {
    let mut names = Vec::new();
    for &list in lists {
        let Some(Metadata::Node(entries)) = module.field(unit, list) else { continue };
        let entries = module.node(entries).children().enumerate();
        names.extend(entries.map(|(position, node)| Name { list, position, node }));
    }
    names
}

#[derive(Debug)]
struct Listing {
    name: Name,
    /// It stays if all of these are reached: a type itself, or what an import names and its scope.
    needs: Vec<NodeId>,
}

#[derive(Debug)]
pub(super) struct NameLists {
    /// For each unit its entries, by their last need. Thousands of units may import one type, so an
    /// image looks only at its own.
    by_unit: FxHashMap<NodeId, FxHashMap<NodeId, Vec<Listing>>>,
    needed: FxHashSet<NodeId>,
}

impl NameLists {
    /// Those of the [`LISTS`] that are not among `lists` keep no entry for being reached.
    pub fn new(
        module: &Module,
        units: impl Iterator<Item = NodeId>,
        lists: &[&'static str],
    ) -> Self {
        let mut index = Self { by_unit: FxHashMap::default(), needed: FxHashSet::default() };
        for unit in units {
            let listings = index.by_unit.entry(unit).or_default();
            for name in names_in(module, unit, lists) {
                let needs = match name.list {
                    IMPORTS => needs_of_import(module, unit, name.node),
                    _ => vec![name.node],
                };
                index.needed.extend(&needs);
                if let Some(&last) = needs.last() {
                    listings.entry(last).or_default().push(Listing { name, needs });
                }
            }
        }
        index
    }

    /// Whether it matters to some entry that this node is reached.
    pub fn concern(&self, node: NodeId) -> bool {
        self.needed.contains(&node)
    }

    /// The entries of `unit` whose needs are all among `reached`.
    pub fn in_use(&self, unit: NodeId, reached: &FxHashSet<NodeId>) -> Vec<Name> {
        let listings = &self.by_unit[&unit];
        let candidates: Vec<_> = if listings.len() <= reached.len() {
            listings.values().flatten().collect()
        } else {
            reached.iter().filter_map(|node| listings.get(node)).flatten().collect()
        };
        let is_used = |listing: &&Listing| listing.needs.iter().all(|need| reached.contains(need));
        candidates.into_iter().filter(is_used).map(|listing| listing.name).collect()
    }
}

/// Makes `names` all that the [`LISTS`] of `unit` hold. An empty list is left out.
pub(super) fn set_names(module: &mut Module, unit: NodeId, mut names: Vec<Name>) {
    names.sort_unstable();
    let mut fields = module.node(unit).fields.to_vec();
    fields.retain_mut(|field| {
        let field_name = field.name.map(|symbol| module.text(symbol));
        let Some(list) = LISTS.into_iter().find(|&list| field_name == Some(list)) else {
            return true;
        };
        let entries = names.iter().filter(|name| name.list == list);
        let entries = Vec::from_iter(entries.map(|name| Metadata::Node(name.node)));
        if entries.is_empty() {
            return false;
        }
        field.value = Metadata::Node(module.tuple(entries));
        true
    });
    module.set_fields(unit, &fields);
}

/// The entity comes last, since far fewer imports share one than share a scope.
fn needs_of_import(module: &Module, unit: NodeId, import: NodeId) -> Vec<NodeId> {
    let fields = ["elements", "scope", "entity"].into_iter();
    let nodes = fields.filter_map(|name| module.field(import, name)?.as_node());
    nodes.filter(|&node| node != unit && module.node_kind(node) != "DIFile").collect()
}
