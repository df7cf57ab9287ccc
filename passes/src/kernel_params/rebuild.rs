//! Giving a kernel its new parameters, and the code that makes the old values of them.

use kerf_ir::{
    Align, AttrSetId, Attribute, BlockId, CastOp, ConstantKind, Cursor, DataLayout, Editor,
    LayoutError, Module, NewInst, Op, Operand, ParamId, Position, Term, Type, TypeId,
};

use super::pieces::{Parameter, Piece, Treatment};

/// A parameter that changes, with its replacements.
struct Change<'a> {
    parameter: &'a Parameter,
    old: ParamId,
    name: Option<Vec<u8>>,
    new: Vec<ParamId>,
}

impl Change<'_> {
    fn name_with(&self, suffix: &str) -> Vec<u8> {
        self.name.as_ref().map_or_else(Vec::new, |name| [name, suffix.as_bytes()].concat())
    }

    fn pieces(&self) -> impl Iterator<Item = (&Piece, ParamId)> {
        self.parameter.pieces.iter().zip(self.new.iter().copied())
    }
}

pub(super) fn replace_parameters(
    editor: &mut Editor<'_>,
    layout: &mut DataLayout,
    parameters: &[Parameter],
) -> Result<(), LayoutError> {
    let mut declarations = Vec::new();
    for (old, parameter) in editor.params().zip(parameters) {
        let old = (editor[old].ty, editor.signature().param(old.index()));
        for piece in &parameter.pieces {
            declarations.push(declare(editor.module_mut(), layout, parameter, piece, old)?);
        }
    }
    let mut added = editor.add_params(declarations).into_iter();

    let (mut order, mut changes) = (Vec::new(), Vec::new());
    for (old, parameter) in editor.params().zip(parameters) {
        if parameter.treatment == Treatment::Unchanged {
            order.push(old);
            continue;
        }
        let name = editor[old].name.map(|symbol| editor.module().bytes(symbol).into_owned());
        let new = added.by_ref().take(parameter.pieces.len()).collect();
        let change = Change { parameter, old, name, new };
        editor.set_name(old, "");
        change
            .pieces()
            .for_each(|(piece, id)| editor.set_name(id, change.name_with(&piece.suffix)));
        order.extend(&change.new);
        changes.push(change);
    }

    let mut builder = Builder { cursor: editor.at(Position::Start(BlockId::ENTRY)), layout };
    let slots = changes.iter().map(|change| builder.slot(change)).collect::<Result<Vec<_>, _>>()?;
    for (change, slot) in changes.iter().zip(slots) {
        let value = match (slot, change.parameter.is_by_value) {
            (Some(slot), _) => builder.fill(change, slot)?,
            (None, true) => change.new[0].into(),
            (None, false) => builder.assemble(change)?,
        };
        builder.cursor.editor().replace_uses(change.old, value);
    }
    editor.select_params(&order);
    Ok(())
}

/// The type and attributes of a new parameter.
fn declare(
    module: &mut Module,
    layout: &mut DataLayout,
    parameter: &Parameter,
    piece: &Piece,
    (old_type, old_attributes): (TypeId, AttrSetId),
) -> Result<(TypeId, AttrSetId), LayoutError> {
    let Some(ty) = piece.by_value else { return Ok((piece.ty, AttrSetId::EMPTY)) };
    let by_value = Attribute::Word(module.intern("byval"), [Term::Type(ty)].into());
    let kept = match parameter.treatment {
        Treatment::Wrapped if parameter.is_by_value => {
            return Ok((old_type, module.with_attribute(old_attributes, by_value)));
        }
        // These two make no sense on a pointer to the value.
        Treatment::Wrapped => ["inreg", "nofpclass"]
            .into_iter()
            .fold(old_attributes, |set, name| module.without_attribute(set, name)),
        _ => AttrSetId::EMPTY,
    };
    let attributes = [by_value, Attribute::align(layout.of(module, ty)?.align)];
    let attributes = [module.attributes(kept), &attributes].concat();
    let pointer = module.intern_type(Type::Pointer(layout.alloca_address_space()));
    Ok((pointer, module.intern_attributes(attributes)))
}

struct Builder<'a, 'e, 'm> {
    cursor: Cursor<'e, 'm>,
    layout: &'a mut DataLayout,
}

impl Builder<'_, '_, '_> {
    fn layout_of(&mut self, ty: TypeId) -> Result<kerf_ir::TypeLayout, LayoutError> {
        self.layout.of(self.cursor.editor().module(), ty)
    }

    /// The memory for a decomposed `byval` parameter.
    fn slot(&mut self, change: &Change<'_>) -> Result<Option<(Operand, Align)>, LayoutError> {
        let &Parameter { value_type, is_by_value: true, treatment: Treatment::Decomposed, .. } =
            change.parameter
        else {
            return Ok(None);
        };
        let editor = self.cursor.editor();
        let attributes = editor.module().attributes(editor.signature().param(change.old.index()));
        let stated = attributes.iter().find_map(Attribute::as_align);
        let align = stated.unwrap_or(self.layout_of(value_type)?.align);
        let space = self.layout.alloca_address_space();
        Ok(Some((
            self.cursor.named(change.name_with("")).alloca(value_type, align, space).into(),
            align,
        )))
    }

    /// Puts each piece in its place in memory, and gives the pointer that stands for the parameter.
    fn fill(
        &mut self,
        change: &Change<'_>,
        (slot, align): (Operand, Align),
    ) -> Result<Operand, LayoutError> {
        for (piece, id) in change.pieces() {
            let address = if piece.path.iter().all(|&index| index == 0) {
                slot
            } else {
                let path = [0].iter().chain(&piece.path);
                let indices =
                    Vec::from_iter(path.map(|&index| self.cursor.int(TypeId::I32, index.into())));
                self.cursor.element_address(change.parameter.value_type, slot, indices).into()
            };
            // A packed struct aligns its members less than their types ask for.
            let of_offset = Align::new(1 << piece.offset.trailing_zeros().min(32)).unwrap_or(align);
            let layout = self.layout_of(piece.ty)?;
            let align = align.min(of_offset).min(layout.align);
            match piece.by_value {
                // A load would lose what a union keeps in the padding of its IR type.
                Some(_) => self.cursor.memcpy(
                    (address, align),
                    (id.into(), layout.align),
                    layout.store_size,
                ),
                None => self.cursor.store(id, address, align),
            };
        }
        let old_type = self.cursor.editor().type_of(change.old);
        Ok(self.cursor.cast(CastOp::AddrSpaceCast, slot, old_type))
    }

    /// Gives the value of a parameter that was not in memory.
    fn assemble(&mut self, change: &Change<'_>) -> Result<Operand, LayoutError> {
        let ty = change.parameter.value_type;
        let module = self.cursor.editor().module_mut();
        let mut whole = Operand::from(module.intern_constant(ty, ConstantKind::Poison));
        for (piece, id) in change.pieces() {
            let mut value = Operand::from(id);
            if piece.by_value.is_some() {
                let align = self.layout_of(piece.ty)?.align;
                let name = change.name_with(&format!("{}.value", piece.suffix));
                value = self.cursor.named(name).load(piece.ty, id, align).into();
            }
            if piece.path.is_empty() {
                return Ok(value);
            }
            let indices = piece.path.iter().map(|&index| Operand::Index(index));
            let operands = [whole, value].into_iter().chain(indices);
            whole = self.cursor.insert(NewInst::new(Op::InsertValue, ty, operands)).into();
        }
        self.cursor.editor().set_name(whole, change.name_with(""));
        Ok(whole)
    }
}
