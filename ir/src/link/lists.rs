//! What belongs to a module as a whole: its target, its assembly and its named metadata.

use std::sync::Arc;

use super::import::Import;
use super::{Input, LinkWarning};
use crate::model::uniqued::FxIndexSet;
use crate::model::walk::{IdMap, Remap};
use crate::{Module, Symbol};

pub(super) const FLAGS: &str = "llvm.module.flags";

/// `spir64` and `spir64-unknown-unknown` are one target.
fn plain_triple(triple: &str) -> &str {
    triple.trim_end_matches("-unknown")
}

/// The kinds of attachment in the order in which LLVM's reader meets them.
fn kinds_in_order(module: &Module) -> Vec<Symbol> {
    let mut ranked: Vec<_> = module.kind_ranks.iter().map(|(&kind, &rank)| (rank, kind)).collect();
    ranked.sort_unstable();
    let mut kinds: FxIndexSet<_> = ranked.into_iter().map(|it| it.1).collect();
    for (_, global) in module.globals().filter(|_| module.kind_ranks.is_empty()) {
        let in_code = global.body().into_iter().flat_map(|it| &it.attachments);
        kinds.extend(global.attachments.iter().chain(in_code).map(|it| it.kind));
    }
    kinds.into_iter().collect()
}

impl Import<'_> {
    pub fn header(&mut self) {
        let [triple, layout] = [self.source.triple, self.source.data_layout]
            .map(|it| it.filter(|&it| it != Symbol::EMPTY).remapped(self));
        let module = &mut self.linker.module;
        module.float_syntax = module.float_syntax.max(self.source.float_syntax);
        (module.triple, module.data_layout) =
            (module.triple.or(triple), module.data_layout.or(layout));
        let text = |it: Option<Symbol>| module.text(it.unwrap_or(Symbol::EMPTY)).to_owned();
        let (triples, layouts) =
            ([module.triple, triple].map(text), [module.data_layout, layout].map(text));
        if triple.is_some() && plain_triple(&triples[0]) != plain_triple(&triples[1]) {
            self.warn_of("target triples", triples, |it| it.has_triple);
        }
        if layouts[0] != layouts[1] {
            self.warn_of("data layouts", layouts, |it| it.has_layout);
        }

        let blocks = self.source.assembly_by_target().map(|it| (it.0.to_vec(), it.1.to_vec()));
        for (mut target, mut lines) in blocks.collect::<Vec<_>>() {
            target.remap(self);
            lines.remap(self);
            self.linker.module.start_assembly_block(target.into());
            self.linker.module.assembly.extend(lines);
        }
        for kind in kinds_in_order(&self.source) {
            let kind = self.symbol(kind);
            let ranks = Arc::make_mut(&mut self.linker.module.kind_ranks);
            let next = ranks.len() as u64;
            ranks.entry(kind).or_insert(next);
        }
    }

    fn warn_of(&mut self, what: &str, [kept, given]: [String; 2], has_one: fn(&Input) -> bool) {
        let inputs = &self.linker.inputs;
        let earlier = inputs.iter().find(|it| has_one(it)).map_or("", |it| &it.name);
        let later = &inputs[self.input.0].name;
        let message =
            format!("the {what} differ: {earlier} has \"{kept}\" and {later} has \"{given}\"");
        self.linker.warnings.push(LinkWarning(message));
    }

    /// Each list gains the nodes that it lacks.
    pub fn lists(&mut self) {
        for list in self.source.named_metadata.clone() {
            let name = self.symbol(list.name);
            let is_merged = self.source.text(list.name) != FLAGS;
            let nodes: Vec<_> =
                list.nodes.iter().filter(|_| is_merged).map(|&it| self.node(it)).collect();
            self.linker.lists.entry(name).or_default().extend(nodes);
        }
    }
}
