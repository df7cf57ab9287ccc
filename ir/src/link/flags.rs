//! Module flags. Each is `!{i32 behaviour, !"name", value}`, and its behaviour says how two merge.

use std::collections::hash_map;

use rustc_hash::{FxHashMap, FxHashSet};

use super::import::Import;
use super::lists::FLAGS;
use super::{InputId, LinkError, LinkWarning, Linker};
use crate::model::module_flags::{Behaviour, ModuleFlag};
use crate::model::uniqued::FxIndexSet;
use crate::model::walk::IdMap;
use crate::{Field, Metadata, Module, Node, NodeId, Symbol, TypeId};

/// The old and the new name of each flag that LLVM has renamed.
const RENAMED: [[&str; 2]; 1] = [["amdgpu_code_object_version", "amdhsa_code_object_version"]];

#[derive(Default)]
pub(super) struct ModuleFlags {
    entries: Vec<Entry>,
    /// Positions in `entries`, by the newest name of each flag.
    by_name: FxHashMap<Symbol, usize>,
    /// The entries that have no name of their own, with the input that first gave each.
    requirements: FxHashMap<NodeId, InputId>,
    /// The positions of the `Min` flags that are not zero yet.
    minimums: FxIndexSet<usize>,
}

struct Entry {
    node: NodeId,
    /// The input that gave its value.
    input: InputId,
    /// The lists of later inputs. They are joined once, at the end.
    appended: Vec<NodeId>,
}

fn flag_node(module: &mut Module, flag: ModuleFlag, distinct: bool) -> NodeId {
    let behaviour = Metadata::Const(module.int(TypeId::I32, flag.behaviour as i64));
    let fields = [behaviour, Metadata::String(flag.name), flag.value].map(Field::from);
    module.add_node(Node { kind: None, distinct, fields: &fields })
}

fn newest_name(module: &mut Module, name: Symbol) -> Symbol {
    let renamed = RENAMED.iter().find(|[old, _]| *old == module.text(name));
    renamed.map_or(name, |[_, new]| module.intern(new))
}

/// The behaviour that today's LLVM reads a flag with.
fn newest_behaviour(module: &Module, flag: ModuleFlag) -> Behaviour {
    use Behaviour::*;
    match (module.text(flag.name), flag.behaviour) {
        ("PIC Level", Error | Max) | ("branch-target-enforcement", Error) => Min,
        (name, Error) if name.starts_with("sign-return-address") => Min,
        ("PIE Level", Error) => Max,
        (_, behaviour) => behaviour,
    }
}

/// A value as the text form spells it, with deeper lists left out.
fn spelling(module: &Module, value: Metadata, enters_lists: bool) -> String {
    match value {
        Metadata::String(text) => format!("!\"{}\"", module.text(text)),
        Metadata::Const(id) => {
            let constant = module.constant(id);
            let number = constant.as_int().map_or("...".into(), |number| number.to_string());
            format!("{} {number}", module.type_to_string(constant.ty))
        }
        Metadata::Node(list) if enters_lists => {
            let members = module.node(list).values().map(|member| spelling(module, member, false));
            format!("!{{{}}}", Vec::from_iter(members).join(", "))
        }
        Metadata::Null => "null".into(),
        _ => "!{...}".into(),
    }
}

impl Import<'_> {
    pub fn module_flags(&mut self) -> Result<(), LinkError> {
        let Some(nodes) = self.source.named_metadata(FLAGS).map(<[_]>::to_vec) else {
            return Ok(());
        };
        let (is_first, mut in_both) = (self.linker.flags.entries.is_empty(), FxHashSet::default());
        for node in nodes {
            let node = self.node(node);
            let Linker { module, flags, .. } = &mut *self.linker;
            let entry = Entry { node, input: self.input, appended: Vec::new() };
            let flag = module.module_flag(node);
            let Some(flag) = flag.filter(|flag| flag.behaviour != Behaviour::Require) else {
                if let hash_map::Entry::Vacant(vacant) = flags.requirements.entry(node) {
                    vacant.insert(self.input);
                    flags.entries.push(entry);
                }
                continue;
            };
            let next = flags.entries.len();
            let position = *flags.by_name.entry(newest_name(module, flag.name)).or_insert(next);
            if newest_behaviour(module, flag) == Behaviour::Min {
                flags.minimums.insert(position);
            }
            if position == next {
                flags.entries.push(entry);
            } else {
                self.merge_flag(position, flag)?;
                in_both.insert(position);
            }
        }
        if !is_first {
            let minimums = std::mem::take(&mut self.linker.flags.minimums).into_iter();
            let (shared, lacking): (_, FxIndexSet<_>) =
                minimums.partition(|position| in_both.contains(position));
            self.linker.flags.minimums = shared;
            lacking.into_iter().for_each(|position| self.zero_minimum(position));
        }
        self.check_requirements()
    }

    fn flag_error(&self, name: Symbol, problem: impl Into<String>, earlier: InputId) -> LinkError {
        let subject = format!("the module flag \"{}\"", self.linker.module.text(name));
        self.error(subject, problem, earlier)
    }

    fn merge_flag(&mut self, position: usize, new: ModuleFlag) -> Result<(), LinkError> {
        use Behaviour::*;
        let module = &self.linker.module;
        let Entry { node, input: earlier, .. } = self.linker.flags.entries[position];
        let Some(old) = module.module_flag(node) else { return Ok(()) };
        if old.node == new.node && !matches!(old.behaviour, Append | AppendUnique) {
            return Ok(());
        }
        let conflict = || {
            let [old_value, new_value] = [old, new].map(|flag| spelling(module, flag.value, true));
            self.flag_error(
                new.name,
                format!("has the values {old_value} and {new_value}"),
                earlier,
            )
        };
        let differ = old.value != new.value;
        let behaviours = [old, new].map(|flag| newest_behaviour(module, flag));
        let behaviour = match behaviours {
            [Override, Override] | [Error, Error] if differ => return Err(conflict()),
            [Override, _] | [_, Override] => Override,
            [extreme @ (Min | Max), Warning] | [Warning, extreme @ (Min | Max)] => extreme,
            [first, second] if first == second => first,
            [first, second] => {
                let problem = format!("has the behaviours {first:?} and {second:?}");
                return Err(self.flag_error(new.name, problem, earlier));
            }
        };
        let warning = (differ && behaviour != Override && behaviours.contains(&Warning))
            .then(|| LinkWarning(conflict().to_string()));
        let number = |flag: ModuleFlag| flag.value.as_const().and_then(|id| module.unsigned(id));
        let is_replaced = match behaviour {
            Override => old.behaviour != Override,
            Min => number(new) < number(old),
            Max => number(new) > number(old),
            _ => false,
        };

        let Linker { module, flags, warnings, .. } = &mut *self.linker;
        warnings.extend(warning);
        let entry = &mut flags.entries[position];
        if matches!(behaviour, Append | AppendUnique) {
            entry.appended.extend(new.value.as_node());
            return Ok(());
        }
        if is_replaced {
            (entry.input, entry.appended) = (self.input, Vec::new());
        }
        let name = if old.name == new.name { old.name } else { newest_name(module, old.name) };
        let value = if is_replaced { new.value } else { old.value };
        entry.node = flag_node(module, ModuleFlag { behaviour, name, value, node }, false);
        Ok(())
    }

    /// A module that lacks a `Min` flag counts as zero.
    fn zero_minimum(&mut self, position: usize) {
        let (module, entry) = (&mut self.linker.module, &mut self.linker.flags.entries[position]);
        if let Some(flag) = module.module_flag(entry.node)
            && newest_behaviour(module, flag) == Behaviour::Min
            && let Some(value) = flag.value.as_const()
        {
            let value = Metadata::Const(module.int(module.constant(value).ty, 0));
            let zero = ModuleFlag { value, behaviour: Behaviour::Min, ..flag };
            entry.node = flag_node(module, zero, false);
        }
    }

    fn check_requirements(&mut self) -> Result<(), LinkError> {
        let Linker { module, flags, .. } = &mut *self.linker;
        let unmet = flags.requirements.iter().filter_map(|(&node, &input)| {
            let (name, value) = module.module_flag(node)?.requirement(module)?;
            let entry = flags.by_name.get(&newest_name(module, name)).map(|&at| &flags.entries[at]);
            let has_value = |entry: &Entry| {
                entry.appended.is_empty()
                    && module.module_flag(entry.node).is_some_and(|flag| flag.value == value)
            };
            let earlier = entry.map_or(input, |entry| entry.input.min(input));
            (!entry.is_some_and(has_value)).then_some((node, name, value, earlier))
        });
        let Some((_, name, value, earlier)) = unmet.min_by_key(|&(node, ..)| node) else {
            return Ok(());
        };
        let value = spelling(&self.linker.module, value, true);
        Err(self.flag_error(name, format!("does not have the required value {value}"), earlier))
    }
}

impl Entry {
    fn finish(self, module: &mut Module) -> NodeId {
        let Some(flag) = module.module_flag(self.node).filter(|_| !self.appended.is_empty()) else {
            return self.node;
        };
        let lists = flag.value.as_node().into_iter().chain(self.appended);
        let mut fields: Vec<_> = lists.flat_map(|list| module.node(list).fields).copied().collect();
        if flag.behaviour == Behaviour::AppendUnique {
            fields = FxIndexSet::from_iter(fields).into_iter().collect();
        }
        let list = module.add_node(Node { kind: None, distinct: true, fields: &fields });
        flag_node(module, ModuleFlag { value: Metadata::Node(list), ..flag }, true)
    }
}

impl Linker {
    pub(super) fn finish_flags(&mut self) {
        if let Some(list) = self.module.symbol(FLAGS).and_then(|name| self.lists.get_mut(&name)) {
            list.extend(self.flags.entries.drain(..).map(|entry| entry.finish(&mut self.module)));
        }
    }
}
