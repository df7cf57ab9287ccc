//! The one way to visit or to change every id that something holds.
//!
//! ```text
//! %p = load atomic i32, ptr @g syncscope("agent") acquire, !range !3
//!  ^ symbol        ^ type  ^ constant        ^ symbol       ^ symbol ^ node
//! ```
//!
//! A walk goes one level deep: it gives the id of the constant `@g`, and a walk of that constant gives
//! the global. Ids of blocks, instructions and parameters mean something only within their body, and
//! are left alone. Every pattern here names all fields and variants, so a new one breaks the build
//! until it is walked.

use std::sync::Arc;

use crate::{
    Atomic, Attachment, AttrSetId, Attribute, Block, BlockId, Body, CallingConv, Comdat, ConstExpr,
    ConstId, Constant, ConstantKind, Field, Function, Global, GlobalId, GlobalKind, InlineAsm,
    Inst, Metadata, NodeId, Op, Operand, Param, Signature, SignatureId, StructName, Symbol, Term,
    Type, TypeId, Variable,
};

/// An id that is valid throughout a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Id {
    Symbol(Symbol),
    Type(TypeId),
    Constant(ConstId),
    Attributes(AttrSetId),
    Signature(SignatureId),
    Node(NodeId),
    Global(GlobalId),
}

/// What each id becomes.
pub(crate) trait IdMap {
    fn symbol(&mut self, id: Symbol) -> Symbol;
    fn ty(&mut self, id: TypeId) -> TypeId;
    fn constant(&mut self, id: ConstId) -> ConstId;
    fn attributes(&mut self, id: AttrSetId) -> AttrSetId;
    fn signature(&mut self, id: SignatureId) -> SignatureId;
    fn node(&mut self, id: NodeId) -> NodeId;
    fn global(&mut self, id: GlobalId) -> GlobalId;

    /// The block of a block address.
    fn foreign_block(&mut self, id: BlockId) -> BlockId {
        id
    }
}

pub(crate) trait Visit {
    fn visit(&self, each: &mut impl FnMut(Id));
}

pub(crate) trait Remap {
    fn remap(&mut self, map: &mut impl IdMap);

    fn remapped(mut self, map: &mut impl IdMap) -> Self
    where
        Self: Sized,
    {
        self.remap(map);
        self
    }
}

macro_rules! leaves {
    ($($id:ty => $variant:ident $method:ident,)*) => {$(
        impl Visit for $id {
            fn visit(&self, each: &mut impl FnMut(Id)) {
                each(Id::$variant(*self));
            }
        }

        impl Remap for $id {
            fn remap(&mut self, map: &mut impl IdMap) {
                *self = map.$method(*self);
            }
        }
    )*};
}

leaves! {
    Symbol => Symbol symbol,
    TypeId => Type ty,
    ConstId => Constant constant,
    AttrSetId => Attributes attributes,
    SignatureId => Signature signature,
    NodeId => Node node,
    GlobalId => Global global,
}

/// Only a block address walks a block.
impl Visit for BlockId {
    fn visit(&self, _: &mut impl FnMut(Id)) {}
}

impl Remap for BlockId {
    fn remap(&mut self, map: &mut impl IdMap) {
        *self = map.foreign_block(*self);
    }
}

impl Visit for Arc<Body> {
    fn visit(&self, each: &mut impl FnMut(Id)) {
        Body::visit(self, each);
    }
}

impl Remap for Arc<Body> {
    fn remap(&mut self, map: &mut impl IdMap) {
        Arc::make_mut(self).remap(map);
    }
}

/// One text for both traits: `$walk` is their method, `$by` its argument's type.
macro_rules! walks {
    ($trait:ident, $walk:ident, $by:ty $(, $mut:tt)?) => {
        impl<T: $trait> $trait for Option<T> {
            fn $walk(&$($mut)? self, by: &mut $by) {
                if let Some(inner) = self {
                    inner.$walk(by);
                }
            }
        }

        impl<T: $trait> $trait for [T] {
            fn $walk(&$($mut)? self, by: &mut $by) {
                for item in self {
                    item.$walk(by);
                }
            }
        }

        impl $trait for Type {
            fn $walk(&$($mut)? self, by: &mut $by) {
                match self {
                    Self::Void | Self::Label | Self::Metadata | Self::Token => {}
                    Self::X86Mmx | Self::X86Amx | Self::Pointer(_) => {}
                    Self::Int(_) | Self::Byte(_) | Self::Float(_) => {}
                    Self::Array { len: _, element } => element.$walk(by),
                    Self::Vector { len: _, scalable: _, element } => element.$walk(by),
                    Self::Struct { fields, packed: _ } => fields.$walk(by),
                    Self::Named(StructName::Named(name)) => name.$walk(by),
                    Self::Named(StructName::Numbered(_)) => {}
                    Self::Function { result, params, variadic: _ } => {
                        result.$walk(by);
                        params.$walk(by);
                    }
                    Self::Target { name, types, ints: _ } => {
                        name.$walk(by);
                        types.$walk(by);
                    }
                }
            }
        }

        impl $trait for Constant {
            fn $walk(&$($mut)? self, by: &mut $by) {
                use ConstantKind as Kind;
                let Self { ty, kind } = self;
                ty.$walk(by);
                match kind {
                    Kind::Int(_) | Kind::WideInt(_) | Kind::Float(_) | Kind::Bytes(_) => {}
                    Kind::Zero | Kind::Undef | Kind::Poison => {}
                    Kind::Aggregate(parts) | Kind::PtrAuth(parts) => parts.$walk(by),
                    Kind::Splat(part) | Kind::DsoLocalEquivalent(part) | Kind::NoCfi(part) => {
                        part.$walk(by)
                    }
                    Kind::Global(global) => global.$walk(by),
                    Kind::BlockAddress(function, block) => {
                        function.$walk(by);
                        block.$walk(by);
                    }
                    Kind::Expr(expr) => {
                        let ConstExpr { op, flags: _, operands, in_range: _ } = &$($mut)? **expr;
                        op.$walk(by);
                        operands.$walk(by);
                    }
                    Kind::InlineAsm(assembly) => {
                        let InlineAsm {
                            ty, code, constraints,
                            side_effect: _, align_stack: _, intel_dialect: _, unwind: _,
                        } = &$($mut)? **assembly;
                        ty.$walk(by);
                        code.$walk(by);
                        constraints.$walk(by);
                    }
                }
            }
        }

        impl $trait for Term {
            fn $walk(&$($mut)? self, by: &mut $by) {
                match self {
                    Self::Word(text) | Self::Label(text) | Self::String(text) => text.$walk(by),
                    Self::Type(ty) => ty.$walk(by),
                    Self::Group(terms) => terms.$walk(by),
                    Self::Int(_) | Self::WideInt(_) | Self::Summary(_) | Self::Comma | Self::Bar => {}
                }
            }
        }

        impl $trait for Attribute {
            fn $walk(&$($mut)? self, by: &mut $by) {
                match self {
                    Self::Word(name, arguments) => {
                        name.$walk(by);
                        arguments.$walk(by);
                    }
                    Self::String(key, value) => {
                        key.$walk(by);
                        value.$walk(by);
                    }
                }
            }
        }

        impl $trait for Signature {
            fn $walk(&$($mut)? self, by: &mut $by) {
                let Self { ty, convention, function, result, params } = self;
                ty.$walk(by);
                match convention {
                    CallingConv::Word(word) => word.$walk(by),
                    CallingConv::Number(_) => {}
                }
                function.$walk(by);
                result.$walk(by);
                params.$walk(by);
            }
        }

        impl $trait for Atomic {
            fn $walk(&$($mut)? self, by: &mut $by) {
                let Self { ordering: _, scope } = self;
                scope.$walk(by);
            }
        }

        impl $trait for Op {
            fn $walk(&$($mut)? self, by: &mut $by) {
                match self {
                    Self::Call(_, signature) => signature.$walk(by),
                    Self::Alloca(ty, _) | Self::GetElementPtr(ty) => ty.$walk(by),
                    Self::Load(_, atomic) | Self::Store(_, atomic) => atomic.$walk(by),
                    Self::Fence(atomic) | Self::CmpXchg(_, atomic, _) => atomic.$walk(by),
                    Self::AtomicRmw(_, _, atomic) => atomic.$walk(by),
                    Self::DebugRecord(kind) => kind.$walk(by),
                    Self::Ret | Self::Br | Self::Switch | Self::IndirectBr | Self::Unreachable => {}
                    Self::Resume | Self::LandingPad | Self::CatchSwitch { unwinds: _ } => {}
                    Self::CleanupRet | Self::CatchRet | Self::CatchPad | Self::CleanupPad => {}
                    Self::FNeg | Self::Binary(_) | Self::Cast(_) | Self::Compare(_) => {}
                    Self::Select | Self::Phi | Self::Freeze | Self::VaArg => {}
                    Self::ExtractElement | Self::InsertElement | Self::ShuffleVector => {}
                    Self::ExtractValue | Self::InsertValue | Self::AsMetadata | Self::ArgList => {}
                }
            }
        }

        impl $trait for Operand {
            fn $walk(&$($mut)? self, by: &mut $by) {
                match self {
                    Self::Const(constant) => constant.$walk(by),
                    Self::Node(node) => node.$walk(by),
                    Self::String(text) | Self::Bundle(text) => text.$walk(by),
                    Self::Inst(_) | Self::Param(_) | Self::Block(_) => {}
                    Self::Wrapper(_) | Self::Index(_) => {}
                }
            }
        }

        impl $trait for Field {
            fn $walk(&$($mut)? self, by: &mut $by) {
                let Self { name, value } = self;
                name.$walk(by);
                match value {
                    Metadata::Node(node) => node.$walk(by),
                    Metadata::String(text) | Metadata::Text(text) => text.$walk(by),
                    Metadata::Word(word) => word.$walk(by),
                    Metadata::Const(constant) | Metadata::WideInt(constant) => constant.$walk(by),
                    Metadata::Null | Metadata::Bool(_) | Metadata::Int(_) => {}
                }
            }
        }

        impl $trait for Attachment {
            fn $walk(&$($mut)? self, by: &mut $by) {
                let Self { kind, node } = self;
                kind.$walk(by);
                node.$walk(by);
            }
        }

        /// What edits have left behind in the pools is not walked.
        impl $trait for Body {
            fn $walk(&$($mut)? self, by: &mut $by) {
                let Self { params, blocks, insts, operands: all_operands, attachments: attached, owner: _ } = self;
                for Param { ty, name } in params {
                    ty.$walk(by);
                    name.$walk(by);
                }
                for Block { name, first: _, last: _, next: _ } in blocks {
                    name.$walk(by);
                }
                for inst in insts {
                    let Inst {
                        op, ty, name, operands, attachments,
                        flags: _, block: _, previous: _, next: _,
                    } = inst;
                    op.$walk(by);
                    ty.$walk(by);
                    name.$walk(by);
                    all_operands[operands.range()].$walk(by);
                    attached[attachments.range()].$walk(by);
                }
            }
        }

        impl $trait for GlobalKind {
            fn $walk(&$($mut)? self, by: &mut $by) {
                match self {
                    Self::Function(Function {
                        signature, gc, prefix, prologue, personality, body, implicit: _,
                    }) => {
                        signature.$walk(by);
                        gc.$walk(by);
                        personality.$walk(by);
                        prefix.$walk(by);
                        prologue.$walk(by);
                        body.$walk(by);
                    }
                    Self::Variable(Variable {
                        ty, initializer, attributes, code_model,
                        constant: _, externally_initialized: _, sanitizers: _,
                    }) => {
                        ty.$walk(by);
                        initializer.$walk(by);
                        attributes.$walk(by);
                        code_model.$walk(by);
                    }
                    Self::Alias(ty, target) | Self::IFunc(ty, target) => {
                        ty.$walk(by);
                        target.$walk(by);
                    }
                }
            }
        }

        impl $trait for Global {
            fn $walk(&$($mut)? self, by: &mut $by) {
                let Self {
                    name, kind, section, partition, comdat, attachments,
                    linkage: _, dso_local: _, visibility: _, dll_storage: _, thread_local: _,
                    unnamed_addr: _, address_space: _, align: _, preferred_align: _,
                } = self;
                name.$walk(by);
                section.$walk(by);
                partition.$walk(by);
                if let Some(Comdat { name, kind: _ }) = comdat {
                    name.$walk(by);
                }
                attachments.$walk(by);
                kind.$walk(by);
            }
        }
    };
}

walks!(Visit, visit, impl FnMut(Id));
walks!(Remap, remap, impl IdMap, mut);
