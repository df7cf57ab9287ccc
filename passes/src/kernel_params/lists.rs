//! Keeping the metadata that goes by parameter in step with the parameters.

use std::iter::repeat_n;

use kerf_ir::{Attachment, Field, GlobalId, Metadata, Module, Node, NodeId, Symbol, TypeId};
use rustc_hash::FxHashMap;

use super::pieces::{Parameter, Piece, Treatment};
use crate::sycl::{self, metadata};

impl Parameter {
    /// How many parameters the kernel now has for it.
    fn count(&self) -> usize {
        if self.treatment == Treatment::Unchanged { 1 } else { self.pieces.len() }
    }
}

/// Rewrites the kernel's lists. One that did not fit the old parameters is left alone.
pub(super) fn realign(module: &mut Module, kernel: GlobalId, parameters: &[Parameter]) {
    let mut attachments = module.global(kernel).attachments.clone();
    for Attachment { kind, node } in &mut attachments {
        let (name, old) =
            (module.text(*kind).to_owned(), Vec::from_iter(module.node(*node).values()));
        let new = if name == metadata::OMITTED_ARGUMENTS {
            omissions(module, &old, parameters)
        } else if name.starts_with("kernel_arg_") || name == "spirv.ParameterDecorations" {
            (old.len() == parameters.len())
                .then(|| entries(module, kernel, &name, &old, parameters))
        } else {
            None
        };
        *node = new.map_or(*node, |values| module.tuple(values));
    }
    module.global_mut(kernel).attachments = attachments;
}

/// This list also has an entry, `true`, for each parameter that was removed earlier.
fn omissions(module: &Module, old: &[Metadata], parameters: &[Parameter]) -> Option<Vec<Metadata>> {
    let (mut new, mut parameters) = (Vec::new(), parameters.iter());
    for &entry in old {
        let is_live = sycl::integer(module, entry)? == 0;
        new.extend(repeat_n(entry, if is_live { parameters.next()?.count() } else { 1 }));
    }
    parameters.next().is_none().then_some(new)
}

fn entries(
    module: &mut Module,
    kernel: GlobalId,
    list: &str,
    old: &[Metadata],
    parameters: &[Parameter],
) -> Vec<Metadata> {
    let body = module.global(kernel).body();
    let names =
        Vec::from_iter(body.iter().flat_map(|body| body.params().map(|param| body[param].name)));
    let mut new = Vec::new();
    for (&entry, parameter) in old.iter().zip(parameters) {
        new.extend((parameter.treatment == Treatment::Unchanged).then_some(entry));
        for piece in &parameter.pieces {
            new.push(entry_of(module, list, entry, piece, names[new.len()]));
        }
    }
    new
}

fn entry_of(
    module: &mut Module,
    list: &str,
    old: Metadata,
    piece: &Piece,
    name: Option<Symbol>,
) -> Metadata {
    match list {
        // Where the IR has no names, the list still has those of the source.
        "kernel_arg_name" => Metadata::String(name.unwrap_or_else(|| {
            let old = module.bytes(old.as_string().unwrap_or(Symbol::EMPTY));
            module.intern([&old, piece.suffix.as_bytes()].concat())
        })),
        "kernel_arg_type" | "kernel_arg_base_type" => Metadata::String(
            module.intern(module.type_to_string(piece.by_value.unwrap_or(piece.ty))),
        ),
        "kernel_arg_addr_space" => {
            let space = module.address_space(piece.ty).unwrap_or(0);
            Metadata::Const(module.int(TypeId::I32, space.into()))
        }
        "kernel_arg_accessor_ptr" => {
            Metadata::Const(module.int(TypeId::I1, piece.is_accessor_pointer.into()))
        }
        _ => old,
    }
}

/// An NVPTX kernel's `grid_constant` annotation lists `byval` parameters by position, from 1.
pub(super) fn renumber_grid_constants(
    module: &mut Module,
    changed: &FxHashMap<GlobalId, Vec<Parameter>>,
) {
    let Some(mut list) = module.named_metadata(metadata::NVVM_ANNOTATIONS).map(<[_]>::to_vec)
    else {
        return;
    };
    let Some(key) = module.symbol("grid_constant").map(Metadata::String) else { return };
    for entry in &mut list {
        let kernel = sycl::annotated_global(module, *entry);
        let Some(parameters) = kernel.and_then(|kernel| changed.get(&kernel)) else { continue };
        let Node { kind, distinct, fields } = module.node(*entry);
        let mut fields: Vec<Field> = fields.to_vec();
        for pair in fields[1..].chunks_exact_mut(2).filter(|pair| pair[0].value == key) {
            if let Metadata::Node(positions) = &mut pair[1].value {
                *positions = renumbered(module, *positions, parameters);
            }
        }
        *entry = module.add_node(Node { kind, distinct, fields: &fields });
    }
    module.set_named_metadata(metadata::NVVM_ANNOTATIONS, list);
}

fn renumbered(module: &mut Module, positions: NodeId, parameters: &[Parameter]) -> NodeId {
    let listed: rustc_hash::FxHashSet<_> =
        module.node(positions).values().filter_map(|value| sycl::integer(module, value)).collect();
    let is_constant = (1..).zip(parameters).flat_map(|(old, parameter)| {
        let is_listed = listed.contains(&old);
        let unchanged = (parameter.treatment == Treatment::Unchanged).then_some(is_listed);
        let pieces =
            parameter.pieces.iter().map(move |piece| is_listed && piece.by_value.is_some());
        unchanged.into_iter().chain(pieces)
    });
    let new = (1..).zip(is_constant).filter(|&(_, is_constant)| is_constant);
    let new =
        Vec::from_iter(new.map(|(position, _)| Metadata::Const(module.int(TypeId::I32, position))));
    module.tuple(new)
}
