//! Working out which parameters take the place of one.

use kerf_ir::{DataLayout, MAX_NESTING, Module, Type, TypeId};
use rustc_hash::FxHashMap;

use super::accessor::{Accessor, has_accessor_name};
use super::{MAX_MEMBERS, Problem};
use crate::type_search::TypeSearch;

/// An old parameter, and what becomes of it.
pub(super) struct Parameter {
    /// Its own type, or the one that it passes `byval`.
    pub value_type: TypeId,
    pub is_by_value: bool,
    pub treatment: Treatment,
    /// The parameters in its place, unless it is unchanged.
    pub pieces: Vec<Piece>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Treatment {
    Unchanged,
    Wrapped,
    Decomposed,
}

/// A new parameter.
pub(super) struct Piece {
    /// Where it lies in the old value, by indices and in bytes.
    pub path: Vec<u32>,
    pub offset: u64,
    /// Its type there.
    pub ty: TypeId,
    /// The type that it is passed `byval` as, if it is an aggregate.
    pub by_value: Option<TypeId>,
    /// What it adds to the old name.
    pub suffix: String,
    pub is_accessor_pointer: bool,
}

/// A row of the descriptor table. Its offset counts from the start of the old parameter.
pub(super) struct Row {
    pub kind: RowKind,
    pub size: u64,
    pub offset: u64,
}

#[derive(Clone, Copy)]
pub(super) enum RowKind {
    Accessor { info: u64 },
    Data,
    Pointer,
}

impl RowKind {
    /// Its `kernel_param_kind_t`.
    pub fn number(self) -> u64 {
        match self {
            Self::Accessor { .. } => 0,
            Self::Data => 1,
            Self::Pointer => 3,
        }
    }

    pub fn info(self) -> Option<u64> {
        if let Self::Accessor { info } = self { Some(info) } else { None }
    }
}

/// What is known of the types of one module.
pub(super) struct Planner {
    layout: DataLayout,
    pointers: TypeSearch,
    needs_decomposing: FxHashMap<TypeId, bool>,
    /// By array type: the struct around it.
    wrappers: FxHashMap<TypeId, TypeId>,
}

/// A member of the old value.
struct Place {
    ty: TypeId,
    path: Vec<u32>,
    offset: u64,
}

impl Planner {
    pub fn new(layout: DataLayout) -> Self {
        let pointers = TypeSearch::new(|ty| matches!(ty, Type::Pointer(_)));
        let (needs_decomposing, wrappers) = Default::default();
        Self { layout, pointers, needs_decomposing, wrappers }
    }

    pub fn layout(&mut self) -> &mut DataLayout {
        &mut self.layout
    }

    pub fn plan(
        &mut self,
        module: &mut Module,
        ty: TypeId,
        is_by_value: bool,
    ) -> Result<Parameter, Problem> {
        // This also refuses a struct that holds itself.
        self.layout.of(module, ty)?;
        let treatment = match module.ty(ty) {
            _ if self.needs_decomposing(module, ty, 0)? => Treatment::Decomposed,
            Type::Array { .. } => Treatment::Wrapped,
            _ => Treatment::Unchanged,
        };
        let mut parameter = Parameter {
            value_type: ty,
            is_by_value,
            treatment,
            pieces: Vec::new(),
            rows: Vec::new(),
        };
        let whole = Place { ty, path: Vec::new(), offset: 0 };
        if treatment == Treatment::Decomposed {
            self.decompose(module, whole, &mut parameter)?;
        } else {
            self.add_whole(module, whole, &mut parameter)?;
        }
        Ok(parameter)
    }

    fn needs_decomposing(
        &mut self,
        module: &Module,
        ty: TypeId,
        depth: usize,
    ) -> Result<bool, Problem> {
        if let Some(&known) = self.needs_decomposing.get(&ty) {
            return Ok(known);
        }
        let mut is_needed = has_accessor_name(module, ty);
        match module.resolved_type(ty) {
            _ if depth > MAX_NESTING => return Err(Problem::TooManyMembers),
            shape @ (Type::Struct { .. } | Type::Array { .. }) => {
                is_needed |=
                    matches!(shape, Type::Array { .. }) && self.pointers.finds_in(module, ty);
                for member in shape.children() {
                    is_needed |= self.needs_decomposing(module, member, depth + 1)?;
                }
            }
            _ => {}
        }
        self.needs_decomposing.insert(ty, is_needed);
        Ok(is_needed)
    }

    fn decompose(
        &mut self,
        module: &mut Module,
        whole: Place,
        parameter: &mut Parameter,
    ) -> Result<(), Problem> {
        let (mut pending, mut budget) = (vec![whole], MAX_MEMBERS as u64);
        while let Some(place) = pending.pop() {
            if has_accessor_name(module, place.ty) {
                self.add_accessor(module, &place, parameter)?;
            } else if is_aggregate(module, place.ty)
                && (self.pointers.finds_in(module, place.ty) || self.needs_decomposing[&place.ty])
            {
                let count = module.member_count(place.ty).unwrap_or(0);
                budget = budget.checked_sub(count).ok_or(Problem::TooManyMembers)?;
                for index in (0..count as u32).rev() {
                    pending.push(self.member(module, &place, &[index])?);
                }
            } else {
                self.add_whole(module, place, parameter)?;
            }
        }
        Ok(())
    }

    fn member(&mut self, module: &Module, outer: &Place, path: &[u32]) -> Result<Place, Problem> {
        let (mut ty, mut offset) = (outer.ty, outer.offset);
        for &index in path {
            offset += self.layout.member_offset(module, ty, index.into())?;
            ty = module.member_type(ty, index.into()).expect("it has an offset");
        }
        Ok(Place { ty, path: [&outer.path, path].concat(), offset })
    }

    fn add_whole(
        &mut self,
        module: &mut Module,
        place: Place,
        parameter: &mut Parameter,
    ) -> Result<(), Problem> {
        let is_pointer = module.address_space(place.ty).is_some();
        let kind = if is_pointer { RowKind::Pointer } else { RowKind::Data };
        parameter.rows.push(self.row(module, kind, &place)?);
        if parameter.treatment != Treatment::Unchanged {
            let suffix = suffix(&place.path);
            parameter.pieces.push(self.piece(module, place, suffix));
        }
        Ok(())
    }

    fn add_accessor(
        &mut self,
        module: &mut Module,
        place: &Place,
        parameter: &mut Parameter,
    ) -> Result<(), Problem> {
        let is_32_bit = self.layout.of(module, TypeId::PTR)?.store_size == 4;
        let accessor =
            Accessor::of(module, place.ty, if is_32_bit { TypeId::I32 } else { TypeId::I64 })
                .ok_or_else(|| Problem::AccessorShape(module.type_to_string(place.ty)))?;
        parameter.rows.push(self.row(module, RowKind::Accessor { info: accessor.info }, place)?);
        for (index, (name, part)) in accessor.parts.into_iter().enumerate() {
            let part = self.member(module, place, &part.path)?;
            let piece = self.piece(module, part, suffix(&place.path) + name);
            parameter.pieces.push(Piece { is_accessor_pointer: index == 0, ..piece });
        }
        Ok(())
    }

    fn row(&mut self, module: &Module, kind: RowKind, place: &Place) -> Result<Row, Problem> {
        Ok(Row { kind, size: self.layout.of(module, place.ty)?.alloc_size, offset: place.offset })
    }

    fn piece(
        &mut self,
        module: &mut Module,
        Place { ty, path, offset }: Place,
        suffix: String,
    ) -> Piece {
        let by_value = match module.ty(ty) {
            Type::Array { .. } => Some(self.wrapper(module, ty)),
            _ => is_aggregate(module, ty).then_some(ty),
        };
        Piece { path, offset, ty, by_value, suffix, is_accessor_pointer: false }
    }

    fn wrapper(&mut self, module: &mut Module, array: TypeId) -> TypeId {
        // Numbering the wrappers here saves a search for a free name.
        let number = self.wrappers.len().checked_sub(1).map(|number| format!(".{number}"));
        *self.wrappers.entry(array).or_insert_with(|| {
            let body = module.intern_type(Type::Struct { fields: [array].into(), packed: false });
            let name = format!("wrapped_array{}", number.unwrap_or_default());
            module.add_struct(Some(name.as_bytes()), body)
        })
    }
}

fn is_aggregate(module: &Module, ty: TypeId) -> bool {
    matches!(module.resolved_type(ty), Type::Struct { .. } | Type::Array { .. })
}

fn suffix(path: &[u32]) -> String {
    path.iter().map(|index| format!(".{index}")).collect()
}
