//! Joins the fragments of one text into a module, and resolves their names.
//!
//! Each fragment was parsed by itself, into tables of its own:
//!
//! ```text
//!              text                      its own ids               in the module
//! fragment 1   call void @g(), !dbg !7   "g" is symbol 900         symbol 900, global 0
//! fragment 2   declare void @g()         "g" is symbol 903         symbol 900, global 0
//!              !7 = !DILocation(...)     its first node            node 41
//! ```
//!
//! Tables are merged in the order of their dependencies: strings, types, globals (still empty),
//! constants, attributes, metadata. Then each fragment's globals are filled in, in parallel.

mod nodes;
mod tables;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::nodes::NodeResolver;
use self::tables::{IdMaps, Translator};
use super::error::{Fault, Result};
use super::fragment::{Definition, Fragment, Key};
use super::lexer::Span;
use crate::model::module::{SummaryEntry, UseListOrder, UseListSubject};
use crate::model::strings::sym;
use crate::model::walk::Remap;
use crate::{
    Align, Attribute, BlockId, CallingConv, ComdatKind, Function, Global, GlobalId, GlobalKind,
    Module, NamedMetadata, Signature, Symbol, Term, Type,
};

struct Part {
    tables: Module,
    fragment: Fragment,
    maps: IdMaps,
}

/// `base` has the entries that all parts' tables begin with.
pub(super) fn stitch(
    source: &[u8],
    base: Module,
    parts: Vec<(Module, Fragment)>,
) -> Result<Module> {
    let mut module = base;
    let shared = IdMaps::identity(&module);
    let part = |(tables, fragment)| Part { tables, fragment, maps: shared.clone() };
    let mut parts: Vec<_> = parts.into_iter().map(part).collect();
    for part in &mut parts {
        part.maps.merge_strings_and_types(&part.tables, &mut module);
        merge_header(part, &mut module);
    }
    check_types(source, &parts, &mut module)?;
    let globals = declare_globals(source, &parts, &mut module)?;
    let comdats = define_comdats(source, &parts)?;
    let blocks = resolve_blocks(source, &parts, &globals)?;
    let groups = tables::attribute_groups(&parts);
    for (part, blocks) in parts.iter_mut().zip(&blocks) {
        check_addresses(source, part, &globals, &module)?;
        part.maps.merge_constants(&part.tables, &globals.ids, blocks, &mut module);
        part.maps.merge_signatures(&part.tables, &groups, &mut module);
    }
    let nodes = NodeResolver::merge(source, &mut parts, &mut module)?;

    let finished = parts.par_iter_mut().enumerate().map(|(index, part)| {
        let definitions = std::mem::take(&mut part.fragment.definitions);
        let mut translator = part.maps.with_nodes(nodes.for_part(index));
        let finish = |global| finish_global(source, global, &comdats, &mut translator);
        let globals = definitions.into_iter().map(finish).collect::<Result<Vec<_>>>();
        translator.finish().and(globals)
    });
    for globals in finished.collect::<Vec<_>>() {
        for global in globals? {
            let id = module.add_global(global);
            take_alignment(id, &mut module);
        }
    }
    for intrinsic in &globals.intrinsics {
        module.add_global(intrinsic.clone());
    }

    let mut lists = indexmap::IndexMap::<_, Vec<_>>::new();
    for (index, (part, blocks)) in parts.iter_mut().zip(&blocks).enumerate() {
        let mut translator = part.maps.with_nodes(nodes.for_part(index));
        for (name, nodes) in &part.fragment.named_metadata {
            let nodes = nodes.iter().map(|node| node.remapped(&mut translator));
            lists.entry(part.maps.symbol(*name)).or_default().extend(nodes);
        }
        let global = |key| globals.ids[&part.maps.global_key(key)];
        for (value, function, indexes) in part.fragment.value_orders.drain(..) {
            let subject =
                UseListSubject::Value(value.remapped(&mut translator), function.map(global));
            module.use_list_orders.push(UseListOrder { subject, indexes });
        }
        translator.finish()?;
        for (block, indexes) in part.fragment.block_orders.drain(..) {
            let function = global(part.fragment.block_uses[block as usize].function);
            let subject = UseListSubject::Block(function, blocks[block as usize]);
            module.use_list_orders.push(UseListOrder { subject, indexes });
        }
        for SummaryEntry { number, terms } in &part.fragment.summary {
            module.summary.push(SummaryEntry { number: *number, terms: part.maps.terms(terms) });
        }
    }
    module.use_list_orders.sort_by_key(UseListOrder::function);
    let list = |(name, nodes): (_, Vec<_>)| NamedMetadata { name, nodes: nodes.into() };
    module.named_metadata = lists.into_iter().map(list).collect();
    parts.into_par_iter().for_each(drop);
    Ok(module)
}

fn merge_header(Part { tables, maps, .. }: &Part, module: &mut Module) {
    let given = |symbol: Option<Symbol>| symbol.map(|symbol| maps.symbol(symbol));
    module.source_filename = given(tables.source_filename).or(module.source_filename);
    module.data_layout = given(tables.data_layout).or(module.data_layout);
    module.triple = given(tables.triple).or(module.triple);
    module.float_syntax = module.float_syntax.max(tables.float_syntax);
    for (target, lines) in tables.assembly_by_target() {
        module.start_assembly_block(maps.terms(target));
        module.assembly.extend(lines.iter().map(|&line| maps.symbol(line)));
    }
}

fn check_types(source: &[u8], parts: &[Part], module: &mut Module) -> Result<()> {
    let mut defined = FxHashMap::default();
    for Part { tables, fragment, maps } in parts {
        for &(ty, at) in &fragment.type_definitions {
            if let Some(first) = defined.insert(maps.ty(ty), at) {
                return Err(Fault::redefined(source, at, first));
            }
            if let Some(body) = tables.struct_body(ty) {
                module.set_struct_body(maps.ty(ty), maps.ty(body));
            }
        }
    }
    let mut uses = parts.iter().flat_map(|part| {
        part.fragment.type_uses.iter().map(|mention| (part.maps.ty(mention.0), mention.1))
    });
    uses.find(|mention| !defined.contains_key(&mention.0))
        .map_or(Ok(()), |mention| Err(Fault::undefined(source, mention.1)))
}

/// The ids that the globals are going to get.
struct Globals {
    ids: FxHashMap<Symbol, GlobalId>,
    /// By id: the part and position of the definition, and the address space.
    places: Vec<(usize, usize)>,
    address_spaces: Vec<u32>,
    /// The intrinsics that are called but not declared. They come last.
    intrinsics: Vec<Global>,
}

fn declare_globals(source: &[u8], parts: &[Part], module: &mut Module) -> Result<Globals> {
    let count = parts.iter().map(|part| part.fragment.definitions.len()).sum();
    let mut ids = FxHashMap::with_capacity_and_hasher(count, Default::default());
    let (mut places, mut address_spaces) = (Vec::<(usize, usize)>::new(), Vec::new());
    module.globals.reserve(count);
    for (index, part) in parts.iter().enumerate() {
        for (position, definition) in part.fragment.definitions.iter().enumerate() {
            if let Some(first) =
                ids.insert(part.maps.global_key(definition.key), GlobalId::new(places.len()))
            {
                let (part, position) = places[first.index()];
                return Err(Fault::redefined(
                    source,
                    definition.at,
                    parts[part].fragment.definitions[position].at,
                ));
            }
            places.push((index, position));
            address_spaces.push(definition.global.address_space);
        }
    }
    let mut intrinsics = Vec::new();
    for part in parts {
        for (&name, &(ty, address_space)) in &part.fragment.intrinsics {
            let (name, id) = (part.maps.symbol(name), GlobalId::new(address_spaces.len()));
            if *ids.entry(name).or_insert(id) == id {
                let signature =
                    module.intern_signature(Signature::new(part.maps.ty(ty), CallingConv::C));
                let kind =
                    GlobalKind::Function(Function { implicit: true, ..Function::new(signature) });
                intrinsics.push(Global { address_space, ..Global::new(Some(name), kind) });
                address_spaces.push(address_space);
            }
        }
    }
    Ok(Globals { ids, places, address_spaces, intrinsics })
}

fn define_comdats(source: &[u8], parts: &[Part]) -> Result<FxHashMap<Symbol, (ComdatKind, Span)>> {
    let mut comdats = FxHashMap::default();
    for part in parts {
        for &(comdat, at) in &part.fragment.comdats {
            if let Some((_, first)) =
                comdats.insert(part.maps.symbol(comdat.name), (comdat.kind, at))
            {
                return Err(Fault::redefined(source, at, first));
            }
        }
    }
    Ok(comdats)
}

fn check_addresses(source: &[u8], part: &Part, globals: &Globals, module: &Module) -> Result<()> {
    for &(address, at) in &part.fragment.global_uses {
        let address = part.tables.constant(address);
        let id = address.as_global().and_then(|key| globals.ids.get(&part.maps.global_key(key)));
        let space = globals.address_spaces[id.ok_or_else(|| Fault::undefined(source, at))?.index()];
        if *part.tables.ty(address.ty) != Type::Pointer(space) {
            let actual = if space == 0 { "ptr".into() } else { format!("ptr addrspace({space})") };
            return Err(Fault::mistyped(
                source,
                at,
                &actual,
                &module.type_to_string(part.maps.ty(address.ty)),
            ));
        }
    }
    Ok(())
}

/// By part: the block that each of its block uses means.
fn resolve_blocks(source: &[u8], parts: &[Part], globals: &Globals) -> Result<Vec<Vec<BlockId>>> {
    let mut labels = FxHashMap::<GlobalId, FxHashMap<Key, BlockId>>::default();
    let mut find = |function: Symbol, block: Key| {
        let id = *globals.ids.get(&function)?;
        let &(part, position) = globals.places.get(id.index())?;
        let Part { fragment, maps, .. } = &parts[part];
        let keys = fragment.definitions[position].labels.iter().map(|&key| maps.key(key));
        labels
            .entry(id)
            .or_insert_with(|| keys.zip((0..).map(BlockId::new)).collect())
            .get(&block)
            .copied()
    };
    let resolve = parts.iter().map(|Part { fragment, maps, .. }| {
        let uses = fragment.block_uses.iter();
        uses.map(|mention| {
            find(maps.global_key(mention.function), maps.key(mention.block))
                .ok_or_else(|| Fault::undefined(source, mention.at))
        })
        .collect()
    });
    resolve.collect()
}

/// A function's `align` and `prefalign` read as attributes, but are properties of the global.
fn take_alignment(id: GlobalId, module: &mut Module) {
    if module.global(id).function().is_none() {
        return;
    }
    for name in [sym::ALIGN, sym::PREFALIGN] {
        let set = module.global_attributes(id);
        let align = module.attributes(set).iter().find_map(|attribute| match attribute {
            Attribute::Word(word, arguments) if let [Term::Int(bytes)] = **arguments => {
                Align::new(bytes.try_into().ok()?).filter(|_| *word == name)
            }
            _ => None,
        });
        if align.is_none() {
            continue;
        }
        let rest = module
            .attributes(set)
            .iter()
            .filter(|attribute| attribute.name() != name)
            .cloned()
            .collect();
        let rest = module.intern_attributes(rest);
        module.set_global_attributes(id, rest);
        match (name, module.global_mut(id)) {
            (sym::ALIGN, global) => global.align = align,
            (_, global) => global.preferred_align = align,
        }
    }
}

/// Gives a global the module's ids, its body, and the kind of its comdat.
fn finish_global(
    source: &[u8],
    Definition { mut global, mut body, comdat_at, .. }: Definition,
    comdats: &FxHashMap<Symbol, (ComdatKind, Span)>,
    translator: &mut Translator<'_>,
) -> Result<Global> {
    global.remap(translator);
    body.remap(translator);
    if let Some(function) = global.function_mut() {
        function.body = body.map(Arc::new);
    }
    if let Some(comdat) = &mut global.comdat {
        comdat.kind =
            comdats.get(&comdat.name).ok_or_else(|| Fault::undefined(source, comdat_at))?.0;
    }
    Ok(global)
}
