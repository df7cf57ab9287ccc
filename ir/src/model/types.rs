//! Types.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::keyword::keywords;
use super::uniqued::Uniqued;
use crate::{Module, Symbol, TypeId};

/// A type. All pointers are opaque: a reader turns `i8*` into `ptr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `void`
    Void,
    /// `label`
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
    /// `x86_mmx`, which LLVM had until version 19.
    X86Mmx,
    /// `x86_amx`
    X86Amx,
    /// An integer of this many bits.
    Int(u32),
    /// A floating-point number.
    Float(FloatKind),
    /// A pointer into this address space.
    Pointer(u32),
    /// `[len x element]`
    Array {
        /// The number of elements.
        len: u64,
        /// Their type.
        element: TypeId,
    },
    /// `<len x element>` or `<vscale x len x element>`
    Vector {
        /// The number of elements, or the least number if `scalable`.
        len: u32,
        /// Whether the length is multiplied at run time.
        scalable: bool,
        /// The type of the elements.
        element: TypeId,
    },
    /// A literal struct.
    Struct {
        /// The types of the members.
        fields: Box<[TypeId]>,
        /// Whether the members lie back to back.
        packed: bool,
    },
    /// An identified struct: see [`Module::struct_body`].
    Named(StructName),
    /// The type of a function.
    Function {
        /// What it returns.
        result: TypeId,
        /// What it takes.
        params: Box<[TypeId]>,
        /// Whether more arguments may follow.
        variadic: bool,
    },
    /// `target("name", types..., ints...)`
    Target {
        /// Its name.
        name: Symbol,
        /// Its type parameters.
        types: Box<[TypeId]>,
        /// Its integer parameters.
        ints: Box<[u32]>,
    },
    /// `b8` and the like, since LLVM 23: raw memory of this many bits.
    Byte(u32),
}

/// What tells one identified struct from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StructName {
    /// `%name`
    Named(Symbol),
    /// `%0`. The writer numbers these afresh.
    Numbered(u32),
}

keywords! {
    /// A floating-point format.
    pub enum FloatKind {
        Half = "half" 10,
        BFloat = "bfloat" 23,
        Float = "float" 3,
        Double = "double" 4,
        X86Fp80 = "x86_fp80" 13,
        Fp128 = "fp128" 14,
        PpcFp128 = "ppc_fp128" 15,
    }
}

impl FloatKind {
    /// The width of a value.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

macro_rules! common_types {
    ($($name:ident = $spelling:literal $ty:expr,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name,)* }

        impl TypeId {
            $(#[doc = concat!("`", $spelling, "`, in every module.")]
            pub const $name: Self = Self::new(Index::$name as usize);)*
        }

        const COMMON: &[Type] = &[$($ty,)*];
        pub(crate) const COMMON_SPELLINGS: &[&str] = &[$($spelling,)*];
    };
}

common_types! {
    VOID = "void" Type::Void,
    LABEL = "label" Type::Label,
    METADATA = "metadata" Type::Metadata,
    TOKEN = "token" Type::Token,
    PTR = "ptr" Type::Pointer(0),
    I1 = "i1" Type::Int(1),
    I8 = "i8" Type::Int(8),
    I16 = "i16" Type::Int(16),
    I32 = "i32" Type::Int(32),
    I64 = "i64" Type::Int(64),
    HALF = "half" Type::Float(FloatKind::Half),
    FLOAT = "float" Type::Float(FloatKind::Float),
    DOUBLE = "double" Type::Float(FloatKind::Double),
}

/// A name without the endings that keep names apart: `class.anon` for `class.anon.3.17`.
pub fn base_name(mut name: &str) -> &str {
    while let Some((base, ending)) = name.rsplit_once('.')
        && !base.is_empty()
        && !ending.is_empty()
        && ending.bytes().all(|byte| byte.is_ascii_digit())
    {
        name = base;
    }
    name
}

impl Type {
    /// The widest integer type.
    pub(crate) const MAX_INT_BITS: u32 = 1 << 23;

    /// The types directly within this one. For an identified struct, see [`Module::struct_body`].
    pub fn children(&self) -> impl DoubleEndedIterator<Item = TypeId> {
        let (first, rest): (_, &[TypeId]) = match self {
            Self::Array { element, .. } | Self::Vector { element, .. } => (Some(*element), &[]),
            Self::Struct { fields: types, .. } | Self::Target { types, .. } => (None, types),
            Self::Function { result, params, .. } => (Some(*result), params),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

#[derive(Clone)]
pub(crate) struct Types {
    pub table: Uniqued<Type>,
    shared_bodies: Arc<FxHashMap<TypeId, Option<TypeId>>>,
    own_bodies: FxHashMap<TypeId, Option<TypeId>>,
}

impl Default for Types {
    fn default() -> Self {
        let table = Uniqued::new(COMMON.iter().cloned());
        Self { table, shared_bodies: Arc::default(), own_bodies: FxHashMap::default() }
    }
}

impl Types {
    /// Whether a struct that was there when the table was shared now has another body.
    pub fn has_changed_a_struct(&self) -> bool {
        self.own_bodies
            .iter()
            .any(|(id, body)| self.shared_bodies.get(id).is_some_and(|shared| shared != body))
    }

    pub fn share(&mut self) {
        self.table.share();
        Arc::make_mut(&mut self.shared_bodies).extend(std::mem::take(&mut self.own_bodies));
    }
}

/// Types.
///
/// ```
/// use kerf_ir::{Module, Type, TypeId};
///
/// let mut module = Module::default();
/// let row = module.intern_type(Type::Array { len: 4, element: TypeId::FLOAT });
/// let body = module.intern_type(Type::Struct { fields: [TypeId::PTR, row].into(), packed: false });
/// let node = module.add_struct(Some(b"node"), body);
/// assert_eq!(module.member_type(node, 1), Some(row));
/// assert_eq!(module.type_to_string(row), "[4 x float]");
/// ```
impl Module {
    /// The type behind an id.
    pub fn ty(&self, id: TypeId) -> &Type {
        id.check(&self.types.table.lineage);
        self.types.table.get(id.index())
    }

    /// The id of a type.
    pub fn intern_type(&mut self, ty: Type) -> TypeId {
        self.check_ids(&ty);
        TypeId::new(self.types.table.intern(ty)).within(&self.types.table.lineage)
    }

    /// Makes a new identified struct whose body is the literal struct `body`.
    /// A name that is taken gets a suffix: `.0`, `.1` and so on.
    pub fn add_struct(&mut self, name: Option<&[u8]>, body: TypeId) -> TypeId {
        self.check_ids(&body);
        let named = self.add_opaque_struct(name);
        self.set_struct_body(named, body);
        named
    }

    /// Makes a new identified struct without a body, named as [`Module::add_struct`] would.
    pub fn add_opaque_struct(&mut self, name: Option<&[u8]>) -> TypeId {
        let mut candidate = match name {
            Some(name) => StructName::Named(self.intern(name)),
            None => StructName::Numbered(self.types.table.len() as u32),
        };
        let mut suffix = 0;
        while self.types.table.find(&Type::Named(candidate)).is_some() {
            candidate = match candidate {
                StructName::Numbered(number) => StructName::Numbered(number.wrapping_add(1)),
                StructName::Named(_) => {
                    let suffix = format!(".{suffix}");
                    StructName::Named(
                        self.intern([name.unwrap_or(b""), suffix.as_bytes()].concat()),
                    )
                }
            };
            suffix += 1;
        }
        let named = self.intern_type(Type::Named(candidate));
        self.replace_struct_body(named, None);
        named
    }

    /// Gives an opaque struct the literal struct `body`. Panics if either is something else.
    #[track_caller]
    pub fn define_struct(&mut self, opaque: TypeId, body: TypeId) {
        assert!(
            matches!(self.resolved_type(opaque), Type::Named(_)),
            "only an opaque struct can get a body"
        );
        assert!(matches!(self.ty(body), Type::Struct { .. }), "a body must be a literal struct");
        self.set_struct_body(opaque, body);
    }

    pub(crate) fn set_struct_body(&mut self, named: TypeId, body: TypeId) {
        self.replace_struct_body(named, Some(body));
    }

    pub(crate) fn replace_struct_body(&mut self, named: TypeId, body: Option<TypeId>) {
        self.types.own_bodies.insert(named, body);
    }

    /// The literal struct that an identified one stands for; `None` if it is opaque.
    pub fn struct_body(&self, named: TypeId) -> Option<TypeId> {
        *self.types.own_bodies.get(&named).or_else(|| self.types.shared_bodies.get(&named))?
    }

    /// Like [`Module::ty`], but an identified struct that has a body gives that body.
    pub fn resolved_type(&self, id: TypeId) -> &Type {
        match self.ty(id) {
            Type::Named(_) => self.ty(self.struct_body(id).unwrap_or(id)),
            ty => ty,
        }
    }

    /// The number of members of a struct, array or fixed-length vector.
    pub fn member_count(&self, aggregate: TypeId) -> Option<u64> {
        match self.resolved_type(aggregate) {
            Type::Struct { fields, .. } => Some(fields.len() as u64),
            Type::Array { len, .. } => Some(*len),
            Type::Vector { len, scalable: false, .. } => Some(u64::from(*len)),
            _ => None,
        }
    }

    /// The type of a member of a struct, array or vector. Only a struct's index is range-checked.
    pub fn member_type(&self, aggregate: TypeId, index: u64) -> Option<TypeId> {
        match self.resolved_type(aggregate) {
            Type::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(*element),
            _ => None,
        }
    }

    /// The address space of a pointer type.
    pub fn address_space(&self, ty: TypeId) -> Option<u32> {
        if let Type::Pointer(space) = *self.ty(ty) { Some(space) } else { None }
    }

    /// The element type of a vector; any other type itself.
    pub fn scalar_type(&self, ty: TypeId) -> TypeId {
        match self.ty(ty) {
            Type::Vector { element, .. } => *element,
            _ => ty,
        }
    }

    /// `scalar`, or a vector of it if `like` is a vector.
    pub(crate) fn shaped_like(&mut self, like: TypeId, scalar: TypeId) -> TypeId {
        match *self.ty(like) {
            Type::Vector { len, scalable, .. } => {
                self.intern_type(Type::Vector { len, scalable, element: scalar })
            }
            _ => scalar,
        }
    }

    /// The result type, parameter types and variadic flag of a function type.
    /// Any other type counts as a function without parameters that returns it.
    pub fn function_type(&self, ty: TypeId) -> (TypeId, &[TypeId], bool) {
        match self.ty(ty) {
            Type::Function { result, params, variadic } => (*result, params, *variadic),
            _ => (ty, &[], false),
        }
    }
}
