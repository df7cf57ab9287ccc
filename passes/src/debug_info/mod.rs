//! Removing the debug info of code and variables that are gone: the last step of an image's clean-up.

mod names;
mod own_files;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::sync::OnceLock;

use kerf_ir::{Field, GlobalId, Metadata, Module, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::names::{IMPORTS, LISTS, Name, NameLists, set_names};
use self::own_files::{OwnFiles, local_scope};

const UNIT_LIST: &str = "llvm.dbg.cu";

/// Prunes `!llvm.dbg.cu`, and each compile unit's `globals:`, to what a module still has.
///
/// It indexes those lists once, so that pruning a selection does not have to read them.
#[derive(Debug)]
pub struct DebugInfoPruner {
    units: Vec<Unit>,
    unit_indices: FxHashMap<NodeId, UnitIndex>,
    /// The units that describe a constant, which no variable's removal makes dead.
    units_with_constants: Vec<UnitIndex>,
    /// Where the units list each expression that describes a variable.
    listings: FxHashMap<NodeId, Vec<(UnitIndex, Entry)>>,
    /// The constants that stay only with the function or block that declares them, by that scope.
    local_constants: FxHashMap<NodeId, Vec<(UnitIndex, Entry)>>,
    names: Option<NameLists>,
    own_files: Option<OwnFiles>,
}

/// A position in `!llvm.dbg.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct UnitIndex(usize);

/// An entry of a unit's `globals:`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    position: usize,
    expression: NodeId,
}

#[derive(Debug)]
struct Unit {
    node: NodeId,
    constants: Vec<Entry>,
    /// The units that it leads to whatever is pruned. Linking merges the types of different units.
    successors: OnceLock<Vec<UnitIndex>>,
}

impl DebugInfoPruner {
    /// Indexes the compile units of a module.
    pub fn new(module: &Module) -> Self {
        let mut units = Vec::new();
        let mut unit_indices = FxHashMap::default();
        let mut units_with_constants = Vec::new();
        let mut listings: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &node in module.named_metadata(UNIT_LIST).unwrap_or_default() {
            let index = UnitIndex(units.len());
            if *unit_indices.entry(node).or_insert(index) != index {
                continue;
            }
            let mut constants = Vec::new();
            let expressions = globals_of(module, node).into_iter();
            for (position, expression) in
                expressions.flat_map(|list| module.node(list).children()).enumerate()
            {
                let entry = Entry { position, expression };
                if describes_constant(module, expression) {
                    constants.push(entry);
                } else {
                    listings.entry(expression).or_default().push((index, entry));
                }
            }
            units_with_constants.extend((!constants.is_empty()).then_some(index));
            units.push(Unit { node, constants, successors: OnceLock::new() });
        }
        let local_constants = FxHashMap::default();
        Self {
            units,
            unit_indices,
            units_with_constants,
            listings,
            local_constants,
            names: None,
            own_files: None,
        }
    }

    /// Makes it also drop the imported entities, retained types and enums that nothing else leads to.
    #[must_use]
    pub fn with_unused_names(self, module: &Module) -> Self {
        let names = NameLists::new(module, self.units.iter().map(|unit| unit.node), &LISTS);
        Self { names: Some(names), ..self }
    }

    /// Makes it leave nothing in a unit that may be there for the sake of other code.
    ///
    /// Constants, enums and classes with constant members stay only in the units of a selection's own
    /// source files, and those that a function declares only with it. Other retained types and
    /// unused imports go.
    #[must_use]
    pub fn with_all_unused(mut self, module: &Module) -> Self {
        for index in std::mem::take(&mut self.units_with_constants) {
            self.units[index.0].constants.retain(|&entry| {
                let variable = module.field(entry.expression, "var").and_then(Metadata::as_node);
                let scope = variable.and_then(|variable| local_scope(module, variable));
                if let Some(scope) = scope {
                    self.local_constants.entry(scope).or_default().push((index, entry));
                }
                scope.is_none()
            });
        }
        let units = || self.units.iter().map(|unit| unit.node);
        let names = Some(NameLists::new(module, units(), &[IMPORTS]));
        let own_files = Some(OwnFiles::new(module, units()));
        Self { names, own_files, ..self }
    }

    /// Prunes the indexed module or a selection from it. That may be repeated as more is removed.
    ///
    /// A unit stays if anything that stays leads to it, since LLVM wants every such unit listed.
    pub fn prune(&self, module: &mut Module) {
        self.prune_image(module, &[]);
    }

    /// As [`DebugInfoPruner::prune`], for a selection with entry points. Their source files count as
    /// its own, whatever their linkage.
    pub fn prune_image(&self, module: &mut Module, entry_points: &[GlobalId]) {
        if self.units.is_empty() {
            return;
        }
        let mut variables: BTreeMap<UnitIndex, Vec<Entry>> = BTreeMap::new();
        for (_, global) in module.globals().filter(|(_, global)| global.variable().is_some()) {
            let listings = global
                .attachments
                .iter()
                .filter_map(|attachment| self.listings.get(&attachment.node));
            for &(unit, entry) in listings.flatten() {
                variables.entry(unit).or_default().push(entry);
            }
        }

        let mut own_units = FxHashSet::default();
        let mut with_constants = BTreeSet::from_iter(self.units_with_constants.iter().copied());
        if let Some(own_files) = &self.own_files {
            own_units = own_files.units(module, entry_points);
            with_constants.extend(own_units.iter().filter_map(|unit| self.unit_indices.get(unit)));
        }
        for &index in &with_constants {
            variables.entry(index).or_default().extend(&self.units[index.0].constants);
        }

        let mut live: BTreeSet<_> = variables.keys().copied().collect();
        match &self.names {
            Some(names) => self.prune_names(module, names, &own_units, &mut live, &mut variables),
            None => {
                self.add_units_of_contents(module, &mut live);
                self.add_successors(module, &mut live);
            }
        }

        for index in &live {
            let unit = &self.units[index.0];
            let mut entries = variables.remove(index).unwrap_or_default();
            entries.sort_unstable();
            entries.dedup();
            let old = globals_of(module, unit.node);
            if old.is_some_and(|old| module.node(old).fields.len() != entries.len()) {
                let list =
                    module.tuple(entries.iter().map(|entry| Metadata::Node(entry.expression)));
                set_unit_globals(module, unit.node, Some(list));
            }
        }
        let nodes: Vec<_> = live.iter().map(|index| self.units[index.0].node).collect();
        module.set_named_metadata(UNIT_LIST, nodes);
    }

    /// What stays in the lists of names is reached anyway, so one walk finds all live units.
    fn prune_names(
        &self,
        module: &mut Module,
        names: &NameLists,
        own_units: &FxHashSet<NodeId>,
        live: &mut BTreeSet<UnitIndex>,
        variables: &mut BTreeMap<UnitIndex, Vec<Entry>>,
    ) {
        let mut types = FxHashMap::<NodeId, Vec<Name>>::default();
        if let Some(own_files) = &self.own_files {
            types.extend(
                own_units.iter().map(|&unit| (unit, own_files.file_level_types(unit).into())),
            );
        }
        let listed = (variables.values().flatten().map(|entry| entry.expression))
            .chain(types.values().flatten().map(|name| name.node));
        // The walk adds to these when it meets a function that declares a constant or a type.
        let pending = RefCell::new(Vec::from_iter(listed));
        let roots = contents(module).chain(iter::from_fn(|| pending.borrow_mut().pop()));
        let mut reached = FxHashSet::default();
        module.walk_nodes(roots, |id, _| {
            for &(unit, entry) in self.local_constants.get(&id).into_iter().flatten() {
                live.insert(unit);
                variables.entry(unit).or_default().push(entry);
                pending.borrow_mut().push(entry.expression);
            }
            for (unit, name) in self.own_files.iter().flat_map(|own| own.local_types(id, own_units))
            {
                types.entry(unit).or_default().push(name);
                pending.borrow_mut().push(name.node);
            }
            let unit = self.unit_indices.get(&id);
            live.extend(unit);
            reached.extend(names.concern(id).then_some(id));
            unit.is_none()
        });
        for unit in live.iter().map(|index| self.units[index.0].node) {
            let mut kept = names.in_use(unit, &reached);
            kept.extend(types.remove(&unit).into_iter().flatten());
            set_names(module, unit, kept);
        }
    }

    /// Adds the units that the module's globals and other lists reach without crossing a unit.
    fn add_units_of_contents(&self, module: &Module, live: &mut BTreeSet<UnitIndex>) {
        // Often the functions name every unit themselves, which saves the walk.
        live.extend(module.bodies().filter_map(|(id, _)| {
            let unit = module.field(module.attachment(id, "dbg")?, "unit")?.as_node()?;
            self.unit_indices.get(&unit)
        }));
        self.add_units_below(module, contents(module), live);
    }

    fn add_successors(&self, module: &Module, live: &mut BTreeSet<UnitIndex>) {
        let mut pending: Vec<_> = live.iter().copied().collect();
        while live.len() < self.units.len()
            && let Some(index) = pending.pop()
        {
            let unit = &self.units[index.0];
            let successors = unit.successors.get_or_init(|| {
                let fields = module.node(unit.node).fields.iter();
                let kept = fields
                    .filter(|field| field.name.is_none_or(|name| module.text(name) != "globals"));
                let roots = (kept.filter_map(|field| field.value.as_node()))
                    .chain(unit.constants.iter().map(|entry| entry.expression));
                let mut successors = BTreeSet::new();
                self.add_units_below(module, roots, &mut successors);
                successors.into_iter().collect()
            });
            pending.extend(successors.iter().filter(|&&successor| live.insert(successor)));
        }
    }

    fn add_units_below(
        &self,
        module: &Module,
        roots: impl Iterator<Item = NodeId>,
        found: &mut BTreeSet<UnitIndex>,
    ) {
        let all_found = Cell::new(found.len() == self.units.len());
        module.walk_nodes(roots.take_while(|_| !all_found.get()), |id, _| {
            let Some(&unit) = self.unit_indices.get(&id) else { return !all_found.get() };
            found.insert(unit);
            all_found.set(found.len() == self.units.len());
            false
        });
    }
}

/// The nodes that the module's globals and its lists, other than that of the units, refer to.
fn contents(module: &Module) -> impl Iterator<Item = NodeId> {
    let lists = module.all_named_metadata().iter();
    let listed =
        lists.filter(|list| module.text(list.name) != UNIT_LIST).flat_map(|list| &*list.nodes);
    module.global_ids().iter().flat_map(|&id| module.nodes_of(id)).chain(listed.copied())
}

fn globals_of(module: &Module, unit: NodeId) -> Option<NodeId> {
    module.field(unit, "globals")?.as_node()
}

/// Sets the `globals:` field of a compile unit, or removes it for `None`.
pub fn set_unit_globals(module: &mut Module, unit: NodeId, list: Option<NodeId>) {
    /// A new field goes after these, where LLVM prints it.
    const EARLIER: [&str; 6] =
        ["file", "runtimeVersion", "splitDebugFilename", "emissionKind", "enums", "retainedTypes"];
    let name = Some(module.intern("globals"));
    let mut fields = module.node(unit).fields.to_vec();
    let is_earlier =
        |field: &Field| field.name.is_some_and(|name| EARLIER.contains(&module.text(name)));
    let place = (fields.iter().position(|field| field.name == name))
        .or_else(|| fields.iter().rposition(is_earlier).map(|last| last + 1))
        .unwrap_or(fields.len());
    fields.retain(|field| field.name != name);
    if let Some(list) = list {
        fields.insert(place, Field { name, value: Metadata::Node(list) });
    }
    module.set_fields(unit, &fields);
}

/// Whether a `DIGlobalVariableExpression` gives a value and not a place, as for a `constexpr`.
fn describes_constant(module: &Module, expression: NodeId) -> bool {
    let Some(Metadata::Node(operations)) = module.field(expression, "expr") else { return false };
    let words = module.node(operations).values().map(|value| match value {
        Metadata::Word(word) => module.text(word),
        _ => "",
    });
    let words: Vec<_> = words.collect();
    let ["DW_OP_constu" | "DW_OP_consts", _, rest @ ..] = &words[..] else { return false };
    matches!(rest, [] | ["DW_OP_stack_value"] | ["DW_OP_stack_value", "DW_OP_LLVM_fragment", _, _])
}
