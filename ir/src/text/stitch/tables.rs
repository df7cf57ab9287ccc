//! Merges a fragment's uniqued tables into the module's.

use rustc_hash::FxHashMap;

use super::Part;
use super::nodes::PartNodes;
use crate::model::walk::{IdMap, Remap};
use crate::text::error::{Fault, Result};
use crate::text::fragment::Key;
use crate::{
    AttrSetId, Attribute, BlockId, ConstId, GlobalId, Module, NodeId, SignatureId, Symbol, Term,
    TypeId,
};

/// Maps a fragment's ids to the module's.
#[derive(Clone, Default)]
pub(super) struct IdMaps {
    /// Below these, the ids of symbols and types are the same in both.
    shared_symbols: usize,
    shared_types: usize,
    symbols: Vec<Symbol>,
    types: Vec<TypeId>,
    constants: Vec<ConstId>,
    attribute_sets: Vec<AttrSetId>,
    signatures: Vec<SignatureId>,
}

/// Turns the ids in a fragment into the module's, as far as its tables are merged.
pub(super) struct Translator<'a> {
    maps: &'a IdMaps,
    globals: Option<(&'a FxHashMap<Symbol, GlobalId>, &'a [BlockId])>,
    nodes: Option<PartNodes<'a>>,
    /// The first node that was not defined.
    fault: Option<Box<Fault>>,
}

impl Translator<'_> {
    pub fn finish(self) -> Result<()> {
        self.fault.map_or(Ok(()), Err)
    }
}

impl IdMap for Translator<'_> {
    fn symbol(&mut self, id: Symbol) -> Symbol {
        self.maps.symbol(id)
    }

    fn ty(&mut self, id: TypeId) -> TypeId {
        self.maps.ty(id)
    }

    fn constant(&mut self, id: ConstId) -> ConstId {
        self.maps.constants[id.index()]
    }

    fn attributes(&mut self, id: AttrSetId) -> AttrSetId {
        self.maps.attribute_sets[id.index()]
    }

    fn signature(&mut self, id: SignatureId) -> SignatureId {
        self.maps.signatures[id.index()]
    }

    fn node(&mut self, id: NodeId) -> NodeId {
        if self.fault.is_some() {
            return id;
        }
        self.nodes.expect("no table holds a node").get(id).unwrap_or_else(|fault| {
            self.fault = Some(fault);
            id
        })
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        self.globals.expect("only constants hold globals").0[&self.maps.global_key(id)]
    }

    fn foreign_block(&mut self, id: BlockId) -> BlockId {
        self.globals.expect("only constants hold blocks").1[id.index()]
    }
}

/// By a name such as `#0`. Groups with one name add up, and one that is not defined is empty.
pub(super) type Groups = FxHashMap<Symbol, Vec<Attribute>>;

pub(super) fn attribute_groups(parts: &[Part]) -> Groups {
    let mut groups = Groups::default();
    for Part { tables, fragment, maps } in parts {
        for &(name, set) in &fragment.groups {
            let attributes =
                tables.attributes(set).iter().map(|attribute| maps.attribute(attribute));
            groups.entry(maps.symbol(name)).or_default().extend(attributes);
        }
    }
    groups
}

impl IdMaps {
    /// The maps of a fragment whose tables begin with those of `base`.
    pub fn identity(base: &Module) -> Self {
        Self {
            shared_symbols: base.strings.len(),
            shared_types: base.types.table.len(),
            ..Self::default()
        }
    }

    pub fn symbol(&self, id: Symbol) -> Symbol {
        id.index().checked_sub(self.shared_symbols).map_or(id, |own| self.symbols[own])
    }

    pub fn ty(&self, id: TypeId) -> TypeId {
        id.index().checked_sub(self.shared_types).map_or(id, |own| self.types[own])
    }

    fn translator(&self) -> Translator<'_> {
        Translator { maps: self, globals: None, nodes: None, fault: None }
    }

    /// For what lies outside the tables, once they are all merged.
    pub fn with_nodes<'a>(&'a self, nodes: PartNodes<'a>) -> Translator<'a> {
        Translator { nodes: Some(nodes), ..self.translator() }
    }

    pub fn global_key(&self, provisional: GlobalId) -> Symbol {
        self.symbol(Symbol::new(provisional.index()))
    }

    pub fn key(&self, key: Key) -> Key {
        key.name().map_or(key, |name| Key::Name(self.symbol(name)))
    }

    pub fn terms(&self, terms: &[Term]) -> Box<[Term]> {
        terms.iter().map(|term| term.clone().remapped(&mut self.translator())).collect()
    }

    fn attribute(&self, attribute: &Attribute) -> Attribute {
        attribute.clone().remapped(&mut self.translator())
    }

    pub fn merge_strings_and_types(&mut self, from: &Module, into: &mut Module) {
        let own =
            (self.shared_symbols..from.strings.len()).map(|index| from.text(Symbol::new(index)));
        self.symbols = own.map(|text| into.strings.intern(text)).collect();
        for index in self.shared_types..from.types.table.len() {
            let ty = from.ty(TypeId::new(index)).clone().remapped(&mut self.translator());
            self.types.push(into.intern_type(ty));
        }
    }

    pub fn merge_constants(
        &mut self,
        from: &Module,
        globals: &FxHashMap<Symbol, GlobalId>,
        blocks: &[BlockId],
        into: &mut Module,
    ) {
        for constant in from.constants.iter() {
            let mut translator =
                Translator { globals: Some((globals, blocks)), ..self.translator() };
            let constant = constant.clone().remapped(&mut translator);
            self.constants.push(
                ConstId::new(into.constants.intern(constant)).within(&into.constants.lineage),
            );
        }
    }

    pub fn merge_signatures(&mut self, from: &Module, groups: &Groups, into: &mut Module) {
        for set in from.attribute_sets.iter() {
            let mut attributes = Vec::new();
            for attribute in set {
                match attribute {
                    Attribute::Word(name, _) if from.text(*name).starts_with('#') => {
                        attributes
                            .extend(groups.get(&self.symbol(*name)).into_iter().flatten().cloned());
                    }
                    _ => attributes.push(self.attribute(attribute)),
                }
            }
            self.attribute_sets.push(into.intern_attributes(attributes));
        }
        for signature in from.signatures.iter() {
            let merged = signature.clone().remapped(&mut self.translator());
            self.signatures.push(into.intern_signature(merged));
        }
    }
}
