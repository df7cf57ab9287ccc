//! The lists in which a compile unit names what a debugger may be asked for.

use kerf_ir::{Metadata, Module, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) const IMPORTS: &str = "imports";
pub(super) const LISTS: [&str; 3] = ["enums", "retainedTypes", IMPORTS];

/// An entry of one of the [`LISTS`].
#[derive(Debug)]
struct Listing {
    unit: NodeId,
    list: &'static str,
    position: usize,
    node: NodeId,
    /// It stays if all of these are reached: a type itself, or what an import names and its scope.
    needs: Vec<NodeId>,
}

#[derive(Debug)]
pub(super) struct NameLists {
    /// By each node that an entry needs: the entries that need it last.
    by_need: FxHashMap<NodeId, Vec<Listing>>,
}

impl NameLists {
    /// Those of the [`LISTS`] that are not among `lists` keep no entry.
    pub fn new(
        module: &Module,
        units: impl Iterator<Item = NodeId>,
        lists: &[&'static str],
    ) -> Self {
        let mut by_need = FxHashMap::<_, Vec<_>>::default();
        for (unit, list) in units.flat_map(|unit| lists.iter().map(move |&list| (unit, list))) {
            let Some(Metadata::Node(entries)) = module.field(unit, list) else { continue };
            for (position, node) in module.node(entries).children().enumerate() {
                let needs =
                    if list == IMPORTS { needs_of_import(module, unit, node) } else { vec![node] };
                needs.iter().for_each(|&it| _ = by_need.entry(it).or_default());
                if let Some(listings) = needs.last().and_then(|it| by_need.get_mut(it)) {
                    listings.push(Listing { unit, list, position, node, needs });
                }
            }
        }
        Self { by_need }
    }

    /// Whether it matters to some entry that this node is reached.
    pub fn concern(&self, node: NodeId) -> bool {
        self.by_need.contains_key(&node)
    }

    /// Leaves in the lists of `units` what has its needs among `reached`.
    pub fn retain(
        &self,
        module: &mut Module,
        reached: &[NodeId],
        units: impl Iterator<Item = NodeId>,
    ) {
        let is_reached: FxHashSet<_> = reached.iter().collect();
        let mut kept = FxHashMap::<_, Vec<_>>::default();
        for entry in reached.iter().flat_map(|it| &self.by_need[it]) {
            if entry.needs.iter().all(|it| is_reached.contains(it)) {
                kept.entry((entry.unit, entry.list))
                    .or_default()
                    .push((entry.position, entry.node));
            }
        }
        for unit in units {
            let mut fields = module.node(unit).fields.to_vec();
            fields.retain_mut(|field| {
                let name = field.name.map(|it| module.text(it));
                let Some(list) = LISTS.into_iter().find(|&it| name == Some(it)) else {
                    return true;
                };
                let Some(mut entries) = kept.remove(&(unit, list)) else { return false };
                entries.sort_unstable();
                let entries = entries.into_iter().map(|(_, node)| Metadata::Node(node));
                field.value = Metadata::Node(module.tuple(entries));
                true
            });
            module.set_fields(unit, &fields);
        }
    }
}

/// The entity comes last, since far fewer imports share one than share a scope.
fn needs_of_import(module: &Module, unit: NodeId, import: NodeId) -> Vec<NodeId> {
    let fields = ["elements", "scope", "entity"].into_iter();
    let nodes = fields.filter_map(|name| module.field(import, name)?.as_node());
    nodes.filter(|&it| it != unit && module.node_kind(it) != "DIFile").collect()
}
