//! An image's compile units.
//!
//! Say `a.cpp` and `b.cpp` both use one inline function. The link keeps the copy from `a.cpp`, whose
//! debug info names that unit, with its checksum. An edit of `a.cpp` would then change the images of
//! `b.cpp`. The copy could as well have come from `b.cpp`, and it states its own file and line, so it
//! moves to the unit of `b.cpp` if the two were compiled alike. An image with code of both files has
//! the copy in the first of their units, whichever gave it.

use indexmap::{IndexMap, IndexSet};
use kerf_ir::{Field, GlobalId, Metadata, Module, NodeId};
use kerf_passes::metadata_lists::set_unless_empty;
use kerf_passes::set_unit_globals;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inline_copies::InlineCopies;

pub(super) const UNIT_LIST: &str = "llvm.dbg.cu";
const MODULE_FLAGS: &str = "llvm.module.flags";
const DEBUG_FLAGS: [&str; 2] = ["Debug Info Version", "Dwarf Version"];
const GLOBALS: &str = "globals";
const IMPORTS: &str = "imports";
const ENUMS: &str = "enums";
const RETAINED_TYPES: &str = "retainedTypes";
const COMMAND_LINE: &str = "flags";
/// The fields in which units that were compiled alike may differ.
const OWN_FIELDS: [&str; 7] =
    ["file", COMMAND_LINE, "macros", ENUMS, RETAINED_TYPES, GLOBALS, IMPORTS];

/// Merges and sorts the units of a cleaned image whose globals are in their final order.
pub(super) fn settle(image: &mut Module, source: &Module, entry_points: &[GlobalId]) {
    let units: FxHashSet<_> =
        image.named_metadata(UNIT_LIST).into_iter().flatten().copied().collect();
    if units.is_empty() {
        if source.named_metadata(UNIT_LIST).is_some() {
            drop_debug_flags(image);
        }
        return;
    }
    let homes = home_units(image, source, entry_points, &units);
    let uses = Uses::find(image, &units, &homes);
    let mut alike = FxHashMap::default();
    for &unit in &homes {
        alike.entry(settings(image, unit)).or_insert(unit);
    }

    let mut others = Vec::from_iter(units.into_iter().filter(|unit| !homes.contains(unit)));
    others.sort_by_cached_key(|&unit| {
        let parts = listed(image, unit, GLOBALS).chain([unit]);
        (parts.filter_map(|part| uses.order.get_index_of(&part)).min(), unit)
    });
    let copies = InlineCopies::find(image, source, entry_points);
    let mut variables = IndexMap::<_, Vec<_>>::new();
    let (mut moves_of_copies, mut moves) = (FxHashMap::default(), FxHashMap::default());
    for &unit in homes.iter().chain(&others) {
        let is_home = homes.contains(&unit);
        let may_give = is_home || !uses.pinned.contains(&unit);
        let first_alike = alike.get(&settings(image, unit)).copied().filter(|_| may_give);
        let home_of_copies = first_alike.unwrap_or(unit);
        let home = if is_home { unit } else { home_of_copies };
        moves_of_copies.insert(unit, home_of_copies);
        moves.insert(unit, home);
        variables.entry(home).or_default();
        for entry in listed(image, unit, GLOBALS) {
            let home = if copies.contains(image, entry) { home_of_copies } else { home };
            variables.entry(home).or_default().push(entry);
        }
    }
    moves_of_copies.retain(|from, to| from != to);
    moves.retain(|from, to| from != to);

    for &user in &uses.users {
        let moves = if copies.contains(image, user) { &moves_of_copies } else { &moves };
        redirect(image, user, moves);
    }
    image.set_named_metadata(UNIT_LIST, Vec::from_iter(variables.keys().copied()));
    for (unit, entries) in variables {
        let mut entries = Vec::from_iter(IndexSet::<_>::from_iter(entries));
        // The constants of one scope come from one unit, whose order they keep.
        entries.sort_by_cached_key(|&entry| {
            let is_constant = !copies.is_attached(entry);
            let anchor = if is_constant { scope_of(image, entry) } else { Some(entry) };
            (is_constant, anchor.and_then(|anchor| uses.order.get_index_of(&anchor)))
        });
        // An empty list is left out, as it is in a unit that never had a variable.
        let list =
            (!entries.is_empty()).then(|| image.tuple(entries.into_iter().map(Metadata::Node)));
        set_unit_globals(image, unit, list);
        drop_command_line(image, unit);
    }
}

fn scope_of(image: &Module, expression: NodeId) -> Option<NodeId> {
    image.field(image.field(expression, "var")?.as_node()?, "scope")?.as_node()
}

/// A recorded command line names the object and temporary files, and no debugger acts on it.
fn drop_command_line(image: &mut Module, unit: NodeId) {
    let mut fields = image.node(unit).fields.to_vec();
    fields.retain(|field| field.name.is_none_or(|name| image.text(name) != COMMAND_LINE));
    image.set_fields(unit, &fields);
}

/// How an image's contents lead to its units.
#[derive(Default)]
struct Uses {
    /// The units, functions, blocks and descriptions of variables, as a walk reaches them.
    order: IndexSet<NodeId>,
    /// The distinct nodes that name a unit.
    users: Vec<NodeId>,
    /// The units that something else names, which cannot be changed in place.
    pinned: FxHashSet<NodeId>,
}

impl Uses {
    fn find(image: &Module, units: &FxHashSet<NodeId>, homes: &IndexSet<NodeId>) -> Self {
        let mut uses = Self::default();
        let listed_units = image.named_metadata(UNIT_LIST).unwrap_or_default();
        let lists =
            image.all_named_metadata().iter().filter(|list| image.text(list.name) != UNIT_LIST);
        let roots = (image.global_ids().iter().flat_map(|&id| image.nodes_of(id)))
            .chain(lists.flat_map(|list| list.nodes.iter().copied()))
            .chain(homes.iter().chain(listed_units).flat_map(|&unit| {
                [GLOBALS, ENUMS, RETAINED_TYPES]
                    .into_iter()
                    .flat_map(move |list| listed(image, unit, list))
            }));
        let ordered_kinds = ["DIGlobalVariableExpression", "DISubprogram", "DILexicalBlock"]
            .map(|kind| image.symbol(kind));
        let mut named = Vec::new();
        image.walk_nodes(
            roots.inspect(|root| named.extend(units.get(root).copied())),
            |id, node| {
                let is_unit = units.contains(&id);
                if is_unit || (node.kind.is_some() && ordered_kinds.contains(&node.kind)) {
                    uses.order.insert(id);
                }
                for unit in node.children().filter(|child| units.contains(child)) {
                    if node.distinct { uses.users.push(id) } else { uses.pinned.extend([unit]) }
                }
                !is_unit
            },
        );
        for &unit in listed_units {
            let parts =
                listed(image, unit, IMPORTS).flat_map(|import| image.node(import).children());
            named.extend(parts.filter(|&part| part != unit && units.contains(&part)));
        }
        uses.pinned.extend(named);
        uses
    }
}

/// The units of the entry points, and of the functions that are no copies of inline or static ones.
fn home_units(
    image: &Module,
    source: &Module,
    entry_points: &[GlobalId],
    units: &FxHashSet<NodeId>,
) -> IndexSet<NodeId> {
    let is_unique = |&id: &_| source.contains(id) && !source.global(id).linkage.is_discardable();
    let functions =
        entry_points.iter().copied().chain(image.bodies().map(|(id, _)| id).filter(is_unique));
    let unit_of = |id| image.field(image.attachment(id, "dbg")?, "unit")?.as_node();
    functions.filter_map(unit_of).filter(|unit| units.contains(unit)).collect()
}

fn settings(image: &Module, unit: NodeId) -> Vec<Field> {
    let is_own =
        |field: &Field| field.name.is_some_and(|name| OWN_FIELDS.contains(&image.text(name)));
    image.node(unit).fields.iter().copied().filter(|field| !is_own(field)).collect()
}

fn listed(image: &Module, unit: NodeId, list: &str) -> impl Iterator<Item = NodeId> {
    let list = image.field(unit, list).and_then(Metadata::as_node);
    list.into_iter().flat_map(|list| image.node(list).children())
}

fn redirect(image: &mut Module, user: NodeId, moves: &FxHashMap<NodeId, NodeId>) {
    if image.node(user).children().any(|child| moves.contains_key(&child)) {
        let mut fields = image.node(user).fields.to_vec();
        for field in &mut fields {
            let home = field.value.as_node().and_then(|unit| moves.get(&unit));
            field.value = home.map_or(field.value, |&home| Metadata::Node(home));
        }
        image.set_fields(user, &fields);
    }
}

/// These flags came from the inputs that have debug info, of which the image holds nothing.
fn drop_debug_flags(image: &mut Module) {
    let mut flags = image.named_metadata(MODULE_FLAGS).unwrap_or_default().to_vec();
    let is_key = |value: Option<Metadata>| {
        let key = value.and_then(Metadata::as_string);
        key.is_some_and(|key| DEBUG_FLAGS.contains(&image.text(key)))
    };
    let requires_one = |&flag: &NodeId| {
        image.node(flag).children().any(|requirement| is_key(image.node(requirement).get(0)))
    };
    let mut has_debug_info = false;
    let roots = image.global_ids().iter().flat_map(|&id| image.nodes_of(id));
    image.walk_nodes(roots, |_, node| {
        has_debug_info |= node.kind.is_some();
        !has_debug_info
    });
    if !has_debug_info && !flags.iter().any(requires_one) {
        flags.retain(|&flag| !is_key(image.node(flag).get(1)));
        set_unless_empty(image, MODULE_FLAGS, flags);
    }
}
