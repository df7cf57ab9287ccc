//! Finding the reads of specialization constants, and following their arguments.

use std::cell::OnceCell;

use kerf_ir::{
    Align, Body, CallKind, CastOp, ConstId, ConstantKind, GlobalId, InstId, Module, Op, Operand,
    Type, TypeId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::problem::Problem;
use crate::PassError;

const GETTER_PREFIXES: [&str; 2] =
    ["_Z37__sycl_getScalar2020SpecConstantValue", "_Z40__sycl_getComposite2020SpecConstantValue"];
const ALLOCA_PREFIX: &str = "llvm.sycl.alloca.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReaderKind {
    Getter,
    Alloca,
}

/// What a read does with the constant.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Returns it, with this type.
    Returned(TypeId),
    /// Stores it, with this type, through an `sret` argument.
    Stored(TypeId),
    /// Allocates that many elements.
    Alloca { element: TypeId, align: Align },
}

impl Form {
    /// The position of the id among the call's operands. The default and the buffer follow it.
    pub fn id_operand(self) -> usize {
        if matches!(self, Self::Stored(_)) { 2 } else { 1 }
    }
}

/// The store by which unoptimised code puts a symbolic id in a stack slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct IdStore {
    pub store: InstId,
    pub slot: Operand,
}

pub(super) struct Read {
    pub function: GlobalId,
    pub call: InstId,
    pub form: Form,
    pub symbolic_id: Vec<u8>,
    pub id_store: Option<IdStore>,
    /// The initializer of the `specialization_id`, whose first field is the default value.
    holder: Option<ConstId>,
}

impl Read {
    pub fn default(&self, module: &mut Module) -> Result<ConstId, Problem> {
        let holder = module.constant(self.holder.ok_or(Problem::NoDefault)?);
        let ty = match module.resolved_type(holder.ty) {
            Type::Struct { fields, .. } => *fields.first().ok_or(Problem::NoDefault)?,
            _ => return Err(Problem::NoDefault),
        };
        match &holder.kind {
            ConstantKind::Aggregate(fields) => fields.first().copied().ok_or(Problem::NoDefault),
            uniform @ (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison) => {
                Ok(module.intern_constant(ty, uniform.clone()))
            }
            _ => Err(Problem::NoDefault),
        }
    }
}

pub(super) fn reader_kind(module: &Module, id: GlobalId) -> Option<ReaderKind> {
    module.global(id).function().filter(|function| function.body().is_none())?;
    let name = module.global_name(id);
    if name.starts_with(ALLOCA_PREFIX) {
        return Some(ReaderKind::Alloca);
    }
    GETTER_PREFIXES.iter().any(|prefix| name.starts_with(prefix)).then_some(ReaderKind::Getter)
}

struct Reader {
    kind: ReaderKind,
    position: usize,
    /// Those in the functions above its declaration, and in those below.
    reads_above: Vec<Read>,
    reads_below: Vec<Read>,
}

/// All reads, in the order in which constants are numbered: by declaration, then the calls below it
/// from the last to the first, then those above it from the first to the last.
///
/// That is LLVM's list of uses after it has parsed text, which upstream's tests expect. Bitcode gets
/// the same order, so that the form of the input does not show in the images.
pub(super) fn find(module: &Module, skips_allocas: bool) -> Result<Vec<Read>, PassError> {
    let mut readers = indexmap::IndexMap::new();
    for (position, &id) in module.global_ids().iter().enumerate() {
        let kind = reader_kind(module, id);
        if let Some(kind) = kind.filter(|&kind| !(skips_allocas && kind == ReaderKind::Alloca)) {
            readers.insert(id, Reader { kind, position, reads_above: vec![], reads_below: vec![] });
        }
    }
    if readers.is_empty() {
        return Ok(Vec::new());
    }

    for (position, (function, global)) in module.globals().enumerate() {
        let Some(body) = global.body() else { continue };
        let caller = Caller { module, function, body, stores: OnceCell::new() };
        for call in body.insts() {
            let Some(callee) = module.direct_callee(body, call) else { continue };
            let Some(reader) = readers.get_mut(&callee) else { continue };
            let read = (caller.read(call, callee, reader.kind))
                .map_err(|problem| PassError::in_function(module, function, problem))?;
            if position < reader.position {
                reader.reads_above.push(read);
            } else {
                reader.reads_below.push(read);
            }
        }
    }

    let in_use_order =
        |reader: Reader| reader.reads_below.into_iter().rev().chain(reader.reads_above);
    Ok(readers.into_values().flat_map(in_use_order).collect())
}

struct Caller<'m> {
    module: &'m Module,
    function: GlobalId,
    body: &'m Body,
    /// By the pointer that they write through. Only unoptimised code needs them.
    stores: OnceCell<FxHashMap<Operand, Vec<InstId>>>,
}

impl Caller<'_> {
    fn read(&self, call: InstId, callee: GlobalId, kind: ReaderKind) -> Result<Read, Problem> {
        let parts = self.body.call(call).ok_or(Problem::WrongSignature)?;
        if parts.kind != CallKind::Call {
            return Err(Problem::NoPlainCall(self.body[call].op.keyword()));
        }
        let is_pointer = |operand: &Operand| {
            matches!(self.module.ty(self.module.type_of(self.body, *operand)), Type::Pointer(_))
        };
        let (form, id, default) = match (kind, self.sret_type(callee), parts.args) {
            (ReaderKind::Getter, None, [id, default, buffer]) if is_pointer(buffer) => {
                (Form::Returned(self.body[call].ty), id, default)
            }
            (ReaderKind::Getter, Some(ty), [result, id, default, buffer])
                if is_pointer(result) && is_pointer(buffer) =>
            {
                (Form::Stored(ty), id, default)
            }
            (ReaderKind::Alloca, _, [id, default, buffer, element, align])
                if is_pointer(buffer) && is_pointer(&call.into()) =>
            {
                let align = align
                    .as_const()
                    .and_then(|constant| Align::new(self.module.unsigned(constant)?));
                let element = self.module.type_of(self.body, *element);
                (
                    Form::Alloca { element, align: align.ok_or(Problem::WrongSignature)? },
                    id,
                    default,
                )
            }
            _ => return Err(Problem::WrongSignature),
        };

        let (id, id_store) = self.through_stack_slot(*id)?;
        let string = self.initializer(id).map(|value| &self.module.constant(value).kind);
        let Some(ConstantKind::Bytes(string)) = string else { return Err(Problem::IdIsNoString) };
        Ok(Read {
            function: self.function,
            call,
            form,
            symbolic_id: string.strip_suffix(b"\0").unwrap_or(string).to_vec(),
            id_store,
            holder: self.initializer(*default),
        })
    }

    fn sret_type(&self, callee: GlobalId) -> Option<TypeId> {
        let signature = self.module.signature(self.module.global(callee).function()?.signature);
        self.module.word_attribute(signature.param(0), "sret")?.type_argument()
    }

    /// What was stored, if `pointer` is loaded from a stack slot; otherwise `pointer` itself.
    fn through_stack_slot(&self, pointer: Operand) -> Result<(Operand, Option<IdStore>), Problem> {
        let Some((Op::Load(..), &[slot])) = self.instruction(self.stripped(pointer)) else {
            return Ok((pointer, None));
        };
        let base = self.strip(slot, |index| index.as_const().is_some());
        if !matches!(self.instruction(base), Some((Op::Alloca(..), _))) {
            return Err(Problem::IdIsNotOnStack);
        }
        match self.stores_through(slot) {
            &[store] => Ok((self.body.operands(store)[0], Some(IdStore { store, slot }))),
            stores => Err(Problem::IdStores(stores.len())),
        }
    }

    fn stores_through(&self, pointer: Operand) -> &[InstId] {
        let stores = self.stores.get_or_init(|| {
            let mut stores: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for inst in self.body.insts() {
                if let Some((Op::Store(..), &[_, pointer])) = self.instruction(inst.into()) {
                    stores.entry(pointer).or_default().push(inst);
                }
            }
            stores
        });
        stores.get(&pointer).map_or(&[], Vec::as_slice)
    }

    fn instruction(&self, value: Operand) -> Option<(Op, &[Operand])> {
        value.as_inst().map(|inst| (self.body[inst].op, self.body.operands(inst)))
    }

    /// The initializer of the variable to whose start `pointer` points.
    fn initializer(&self, pointer: Operand) -> Option<ConstId> {
        let global = self.module.constant(self.stripped(pointer).as_const()?).as_global();
        self.module.global(global.filter(|&id| self.module.contains(id))?).variable()?.initializer
    }

    fn stripped(&self, pointer: Operand) -> Operand {
        self.strip(pointer, |index| {
            index.as_const().is_some_and(|id| self.module.constant(id).is_zero())
        })
    }

    /// Looks through pointer casts, and through `getelementptr`s whose indices all pass the test.
    fn strip(&self, mut pointer: Operand, test: impl Fn(Operand) -> bool) -> Operand {
        // In unreachable code an instruction may use itself.
        let mut seen = FxHashSet::default();
        while seen.insert(pointer) {
            let (op, operands) = match pointer {
                Operand::Inst(inst) => (self.body[inst].op, self.body.operands(inst).to_vec()),
                Operand::Const(id) => match &self.module.constant(id).kind {
                    ConstantKind::Expr(expr) => {
                        (expr.op, expr.operands.iter().map(|&operand| operand.into()).collect())
                    }
                    _ => break,
                },
                _ => break,
            };
            pointer = match (op, &operands[..]) {
                (Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), [source]) => *source,
                (Op::GetElementPtr(_), [base, indices @ ..])
                    if indices.iter().all(|&index| test(index)) =>
                {
                    *base
                }
                _ => break,
            };
        }
        pointer
    }
}
