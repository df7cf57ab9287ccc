//! Module flags. Each is `!{i32 behaviour, !"name", value}`, and its behaviour says how two merge.

use rustc_hash::{FxHashMap, FxHashSet};

use super::import::Import;
use super::lists::FLAGS;
use super::{InputId, LinkError, LinkWarning, Linker};
use crate::model::module_flags::{Behaviour, ModuleFlag};
use crate::model::uniqued::FxIndexSet;
use crate::model::walk::IdMap;
use crate::{Field, Metadata, Module, Node, NodeId, Symbol, TypeId};

#[derive(Default)]
pub(super) struct ModuleFlags {
    entries: Vec<(NodeId, InputId)>,
    /// Positions in `entries`. Requirements have none.
    by_name: FxHashMap<Symbol, usize>,
}

fn flag_node(module: &mut Module, flag: ModuleFlag, distinct: bool) -> NodeId {
    let behaviour = Metadata::Const(module.int(TypeId::I32, flag.behaviour as i64));
    let fields = [behaviour, Metadata::String(flag.name), flag.value].map(Field::from);
    module.add_node(Node { kind: None, distinct, fields: &fields })
}

/// The behaviour that newer versions of LLVM give a flag, whatever the input says.
fn modern_behaviour(name: &str) -> Option<Behaviour> {
    match name {
        "PIC Level" | "branch-target-enforcement" => Some(Behaviour::Min),
        "PIE Level" => Some(Behaviour::Max),
        _ => name.starts_with("sign-return-address").then_some(Behaviour::Min),
    }
}

/// The flag that stands for both, or what is wrong.
fn merge(module: &mut Module, old: ModuleFlag, new: ModuleFlag) -> Result<NodeId, &'static str> {
    use Behaviour::*;
    let number = |flag: ModuleFlag| flag.value.as_const().and_then(|it| module.unsigned(it));
    let behaviour = match (old.behaviour, new.behaviour) {
        (Override, Override) | (Error, Error) if old.value != new.value => {
            return Err("has different values");
        }
        (Override, _) => return Ok(old.node),
        (_, Override) => return Ok(new.node),
        (extreme @ (Min | Max), Warning) | (Warning, extreme @ (Min | Max)) => extreme,
        (old, new) if old == new => old,
        _ => modern_behaviour(module.text(old.name)).ok_or("has different behaviours")?,
    };
    let value = match behaviour {
        Min if number(new) < number(old) => new.value,
        Max if number(new) > number(old) => new.value,
        Min | Max => old.value,
        Append | AppendUnique => {
            let lists = [old, new].into_iter().filter_map(|it| it.value.as_node());
            let mut fields: Vec<_> = lists.flat_map(|it| module.node(it).fields).copied().collect();
            if behaviour == AppendUnique {
                fields = FxIndexSet::from_iter(fields).into_iter().collect();
            }
            let list = module.add_node(Node { kind: None, distinct: true, fields: &fields });
            return Ok(flag_node(module, ModuleFlag { value: Metadata::Node(list), ..old }, true));
        }
        Error | Warning | Require | Override => return Ok(old.node),
    };
    Ok(flag_node(module, ModuleFlag { behaviour, value, ..old }, false))
}

impl Import<'_> {
    pub fn module_flags(&mut self) -> Result<(), LinkError> {
        let Some(nodes) = self.source.named_metadata(FLAGS).map(<[_]>::to_vec) else {
            return Ok(());
        };
        let (is_first, mut in_both) = (self.linker.flags.entries.is_empty(), FxHashSet::default());
        for node in nodes {
            let node = self.node(node);
            let flag = self
                .linker
                .module
                .module_flag(node)
                .filter(|it| it.behaviour != Behaviour::Require);
            let flags = &mut self.linker.flags;
            let next = flags.entries.len();
            match flag.map(|it| (it, *flags.by_name.entry(it.name).or_insert(next))) {
                Some((flag, position)) if position < next => {
                    self.merge_flag(position, flag)?;
                    in_both.insert(position);
                }
                _ if flags.entries.iter().any(|it| it.0 == node) => {}
                _ => flags.entries.push((node, self.input)),
            }
        }
        for position in
            (0..self.linker.flags.entries.len()).filter(|it| !is_first && !in_both.contains(it))
        {
            self.zero_minimum(position);
        }
        self.check_requirements()
    }

    fn subject(&self, name: Symbol) -> String {
        format!("the module flag \"{}\"", self.linker.module.text(name))
    }

    fn merge_flag(&mut self, position: usize, new: ModuleFlag) -> Result<(), LinkError> {
        let (node, earlier) = self.linker.flags.entries[position];
        let Some(old) = self.linker.module.module_flag(node) else { return Ok(()) };
        let merged = merge(&mut self.linker.module, old, new);
        let merged =
            merged.map_err(|problem| self.error(self.subject(new.name), problem, earlier))?;
        let behaviours = [old.behaviour, new.behaviour];
        if behaviours.contains(&Behaviour::Warning)
            && !behaviours.contains(&Behaviour::Override)
            && old.value != new.value
        {
            let warning = self.error(self.subject(new.name), "has different values", earlier);
            self.linker.warnings.push(LinkWarning(warning.to_string()));
        }
        self.linker.flags.entries[position].0 = merged;
        Ok(())
    }

    /// A module that lacks a `Min` flag counts as zero.
    fn zero_minimum(&mut self, position: usize) {
        let (module, entry) = (&mut self.linker.module, &mut self.linker.flags.entries[position]);
        if let Some(flag) = module.module_flag(entry.0).filter(|it| it.behaviour == Behaviour::Min)
            && let Some(value) = flag.value.as_const()
        {
            let value = Metadata::Const(module.int(module.constant(value).ty, 0));
            entry.0 = flag_node(module, ModuleFlag { value, ..flag }, false);
        }
    }

    fn check_requirements(&self) -> Result<(), LinkError> {
        let (module, flags) = (&self.linker.module, &self.linker.flags);
        for &(node, input) in &flags.entries {
            let Some((name, value)) =
                module.module_flag(node).and_then(|it| it.requirement(module))
            else {
                continue;
            };
            let entry = flags.by_name.get(&name).map(|&it| flags.entries[it]);
            if entry.and_then(|it| module.module_flag(it.0)).is_none_or(|it| it.value != value) {
                let earlier = entry.map_or(input, |it| it.1.min(input));
                return Err(self.error(
                    self.subject(name),
                    "does not have the value that is required",
                    earlier,
                ));
            }
        }
        Ok(())
    }
}

impl Linker {
    pub(super) fn finish_flags(&mut self) {
        if let Some(list) = self.module.symbol(FLAGS).and_then(|it| self.lists.get_mut(&it)) {
            list.extend(self.flags.entries.iter().map(|it| it.0));
        }
    }
}
