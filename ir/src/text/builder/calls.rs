//! `call`, `invoke` and `callbr`.

use rustc_hash::FxHashMap;

use super::attributes::CallPrefix;
use super::{Builder, Fault, Mark, Raw, Result, Span, Typed};
use crate::{
    AttrSetId, CallKind, CallingConv, ConstId, ConstantKind, Flags, InlineAsm, InstId, Op, Operand,
    Signature, SignatureId, Symbol, Type, TypeId,
};

/// The callee as written.
#[derive(Clone, Copy)]
pub(in crate::text) enum CallHead {
    Value(Raw),
    Assembly { options: Mark, code: Span, constraints: Span },
}

/// All that the text of a call says about its signature.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Written {
    /// The function type, or only the result type.
    ty: TypeId,
    convention: CallingConv,
    result: AttrSetId,
    function: AttrSetId,
    arguments: Vec<(TypeId, AttrSetId)>,
}

/// The call that is being read.
pub(super) struct Pending<'s> {
    written: Written,
    pub callee: Span,
    address_space: u32,
    /// Inline assembly is lowered last, since it records the function type.
    assembly: Option<InlineAsm>,
    signatures: FxHashMap<Written, SignatureId>,
    addresses: FxHashMap<(TypeId, &'s [u8]), ConstId>,
}

impl Default for Pending<'_> {
    fn default() -> Self {
        let (ty, none) = (TypeId::VOID, AttrSetId::EMPTY);
        let written = Written {
            ty,
            convention: CallingConv::C,
            result: none,
            function: none,
            arguments: Vec::new(),
        };
        Self {
            written,
            callee: Span::default(),
            address_space: 0,
            assembly: None,
            signatures: FxHashMap::default(),
            addresses: FxHashMap::default(),
        }
    }
}

impl Builder<'_> {
    pub fn start_call(&mut self, words: Mark, ty: TypeId, head: CallHead) -> Result<()> {
        // The options of assembly lie above the prefix on the stack of pieces.
        if let CallHead::Assembly { options, code, constraints } = head {
            self.call.assembly = Some(self.assembly(options, code, constraints)?);
            self.call.callee = code;
        }
        let CallPrefix { convention, address_space, result } = self.call_prefix(words)?;
        self.call.address_space = address_space.unwrap_or(self.context.spaces.program);
        let written = &mut self.call.written;
        (written.ty, written.convention, written.result) = (ty, convention, result);
        written.arguments.clear();
        let callee = match head {
            CallHead::Value(value) => {
                self.call.callee = value.at;
                let pointer = self.pointer(self.call.address_space);
                self.typed(pointer, value)?.operand
            }
            CallHead::Assembly { .. } => Operand::Index(0),
        };
        self.stage(callee);
        Ok(())
    }

    /// The address of the global that is named at `at`.
    pub(super) fn known_callee(&mut self, ty: TypeId, at: Span) -> Result<ConstId> {
        if let Some(&known) = self.call.addresses.get(&(ty, self.bytes(at))) {
            return Ok(known);
        }
        let key = self.global_key(at)?;
        let address = self.address(ty, key, at);
        self.call.addresses.insert((ty, self.bytes(at)), address);
        Ok(address)
    }

    fn assembly(&mut self, options: Mark, code: Span, constraints: Span) -> Result<InlineAsm> {
        let mut assembly = InlineAsm {
            ty: TypeId::VOID,
            code: self.string(code),
            constraints: self.string(constraints),
            side_effect: false,
            align_stack: false,
            intel_dialect: false,
            unwind: false,
        };
        for (_, at) in self.words(options)?.attributes {
            match self.text(at) {
                "sideeffect" => assembly.side_effect = true,
                "alignstack" => assembly.align_stack = true,
                "inteldialect" => assembly.intel_dialect = true,
                "unwind" => assembly.unwind = true,
                _ => return self.expected("the text of the assembly", at),
            }
        }
        Ok(assembly)
    }

    pub fn argument(&mut self, value: Typed, attributes: AttrSetId) {
        self.call.written.arguments.push((value.ty, attributes));
        self.stage(value.operand);
    }

    pub fn stage_bundle(&mut self, tag: Span) {
        let tag = self.string(tag);
        self.stage(Operand::Bundle(tag));
    }

    pub fn call(&mut self, kind: CallKind, flags: Flags, attributes: AttrSetId) -> Result<InstId> {
        self.call.written.function = attributes;
        let signature = match self.call.signatures.get(&self.call.written) {
            Some(&known) => known,
            None => self.new_signature()?,
        };
        let ty = self.module.signature(signature).ty;
        if let Some(assembly) = self.call.assembly.take() {
            let kind = ConstantKind::InlineAsm(Box::new(InlineAsm { ty, ..assembly }));
            self.code.staged[0] = self.module.intern_constant(TypeId::PTR, kind).into();
        } else if let [b'@', b'l', b'l', b'v', b'm', b'.', ..]
        | [b'@', b'"', b'l', b'l', b'v', b'm', b'.', ..] = self.bytes(self.call.callee)
            && let Some(key) = self.code.staged[0]
                .as_const()
                .and_then(|callee| self.module.constant(callee).as_global())
        {
            self.fragment
                .intrinsics
                .entry(Symbol::new(key.index()))
                .or_insert((ty, self.call.address_space));
        }
        Ok(self.staged_with(Op::Call(kind, signature), flags, self.module.function_type(ty).0))
    }

    fn new_signature(&mut self) -> Result<SignatureId> {
        let written = self.call.written.clone();
        let given: Box<[_]> = written.arguments.iter().map(|&(ty, _)| ty).collect();
        let ty = match self.module.ty(written.ty) {
            Type::Function { params, variadic, .. } => {
                if !given.starts_with(params) || (given.len() > params.len() && !variadic) {
                    let ty = self.module.type_to_string(written.ty);
                    return Err(Fault::new(
                        self.call.callee,
                        format!("the arguments do not fit the type `{ty}`"),
                    ));
                }
                written.ty
            }
            _ => self.module.intern_type(Type::Function {
                result: written.ty,
                params: given,
                variadic: false,
            }),
        };
        let Written { convention, function, result, .. } = written;
        let params = written.arguments.iter().map(|&(_, attributes)| attributes).collect();
        let signature =
            self.module.intern_signature(Signature { ty, convention, function, result, params });
        self.call.signatures.insert(written, signature);
        Ok(signature)
    }
}
