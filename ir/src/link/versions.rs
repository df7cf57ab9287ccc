//! Inputs from several versions of LLVM. What the newest no longer reads is upgraded.

use rustc_hash::FxHashMap;

use crate::edit::rewrite::Rewriter;
use crate::model::strings::sym;
use crate::model::walk::{Id, Visit};
use crate::{
    BinaryOp, CastOp, ConstId, ConstantKind, Editor, Field, Flags, GlobalId, InRange, InstId,
    Metadata, Module, NewInst, Node, NodeId, Op, Operand, Position, Type, TypeId,
};

const OLDEST: u32 = 15;
const FIRST_WITH_RECORDS: u32 = 19;

/// Words of attributes, and the version that brought each.
#[rustfmt::skip]
const ATTRIBUTE_WORDS: [(&str, u32); 10] = [
    ("memory", 16), ("nofpclass", 17), ("dead_on_unwind", 18), ("range", 19), ("initializes", 19),
    ("captures", 21), ("errnomem", 21), ("dead_on_return", 21), ("target_mem0", 22),
    ("nocreateundeforpoison", 22),
];

/// The version that wrote a module. Text does not say, so for text it is the oldest that can have.
pub(super) fn of(module: &Module) -> u32 {
    if let Some(major) = module.dialect.as_ref().and_then(|it| it.major()) {
        return major;
    }
    let mut version = OLDEST;
    module.attribute_sets.iter().for_each(|set| {
        set.iter().filter(|it| matches!(it, crate::Attribute::Word(..))).for_each(|attribute| {
            attribute.visit(&mut |id| {
                let Id::Symbol(word) = id else { return };
                let known = ATTRIBUTE_WORDS.iter().find(|it| it.0 == module.text(word));
                version = version.max(known.map_or(OLDEST, |it| it.1));
            })
        })
    });
    let idents = module.named_metadata("llvm.ident").unwrap_or_default().iter();
    let clang = idents.filter_map(|&it| {
        let ident = module.text(module.node(it).get(0)?.as_string()?);
        // Apple counts for itself.
        let (_, number) =
            ident.split_once("clang version ").filter(|it| !it.0.contains("Apple"))?;
        number.split('.').next()?.parse().ok()
    });
    let by_records =
        (version < FIRST_WITH_RECORDS && has_records(module)).then_some(FIRST_WITH_RECORDS);
    clang.chain(by_records).fold(version, u32::max)
}

fn has_records(module: &Module) -> bool {
    module
        .bodies()
        .any(|(_, body)| body.insts().any(|it| matches!(body[it].op, Op::DebugRecord(_))))
}

pub(super) fn upgrade(module: &mut Module, version: u32) {
    let intrinsics: FxHashMap<_, _> = (module.globals())
        .filter_map(|(id, _)| {
            Some((id, module.global_name(id).strip_prefix("llvm.dbg.")?.to_owned()))
        })
        .filter(|it| ["value", "declare", "assign", "label", "addr"].contains(&&*it.1))
        .collect();
    if !intrinsics.is_empty() && has_records(module) {
        replace_debug_intrinsics(module, &intrinsics);
    }
    let is_gone = |it: &crate::Constant| matches!(&it.kind, ConstantKind::Expr(it) if is_removed(it.op, version));
    if module.constants.iter().any(is_gone) {
        for function in Vec::from_iter(module.bodies().map(|it| it.0)) {
            expand_expressions(&mut module.edit(function), version);
        }
    }
    let has_old_range = |it: &crate::Constant| matches!(&it.kind, ConstantKind::Expr(it) if matches!(it.in_range, Some(InRange::Operand(_))));
    if version >= 19 && module.constants.iter().any(has_old_range) {
        Rewriter::new(module, without_old_range).whole_module();
    }
    if let Some(mmx) = module.types.table.find(&Type::X86Mmx).filter(|_| version >= 20) {
        let vector =
            module.intern_type(Type::Vector { len: 1, scalable: false, element: TypeId::I64 });
        let mut rewriter = Rewriter::new(module, |_: &mut Module, _| None);
        rewriter.types.insert(TypeId::new(mmx), vector);
        rewriter.whole_module();
    }
    if version >= 21 {
        rename_word(module, "DW_CC_LLVM_OpenCLKernel", "DW_CC_LLVM_DeviceKernel");
    }
}

/// `call void @llvm.dbg.value(a, b, c), !dbg d` becomes `#dbg_value(a, b, c, d)`.
fn replace_debug_intrinsics(module: &mut Module, intrinsics: &FxHashMap<GlobalId, String>) {
    for function in Vec::from_iter(module.bodies().map(|it| it.0)) {
        let mut editor = module.edit(function);
        for inst in Vec::from_iter(editor.insts()) {
            let callee = editor.module().direct_callee(&editor, inst);
            let Some(kind) = callee.and_then(|it| intrinsics.get(&it)) else { continue };
            let Some(location) = editor.debug_location(inst) else {
                editor.erase(inst);
                continue;
            };
            let mut operands = [&editor.operands(inst)[1..], &[Operand::Node(location)]].concat();
            let module = editor.module_mut();
            // The address of a variable is its value behind a pointer.
            if let ("addr", [_, _, Operand::Node(expression), _]) = (&**kind, &mut operands[..]) {
                *expression = dereferenced(module, *expression);
            }
            let name =
                module.intern(format!("dbg_{}", if kind == "addr" { "value" } else { kind }));
            editor.rewrite(inst, Op::DebugRecord(name), operands);
            editor.set_flags(inst, Flags::empty());
            editor.set_attachments(inst, []);
        }
    }
    module.retain_globals(|id| !intrinsics.contains_key(&id));
}

fn dereferenced(module: &mut Module, expression: NodeId) -> NodeId {
    let [deref, fragment] = ["DW_OP_deref", "DW_OP_LLVM_fragment"]
        .map(|it| Field::from(Metadata::Word(module.intern(it))));
    let mut fields = module.node(expression).fields.to_vec();
    fields.insert(fields.iter().position(|&it| it == fragment).unwrap_or(fields.len()), deref);
    module.add_node(Node { kind: Some(sym::DI_EXPRESSION), distinct: false, fields: &fields })
}

/// Whether LLVM `version` no longer has this operation as a constant expression.
fn is_removed(op: Op, version: u32) -> bool {
    use BinaryOp::*;
    use CastOp::*;
    let first_without = match op {
        Op::FNeg => 16,
        Op::Select => 17,
        Op::Binary(And | Or | LShr | AShr) => 18,
        Op::Cast(ZExt | SExt | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp) => 18,
        Op::Compare(_) | Op::Binary(Shl) => 19,
        Op::Binary(Mul) => 21,
        _ => return false,
    };
    version >= first_without
}

fn expand_expressions(editor: &mut Editor<'_>, version: u32) {
    // A phi needs one value for all edges from a block.
    let mut incoming = FxHashMap::default();
    for inst in Vec::from_iter(editor.insts()) {
        for (index, operand) in editor.operands(inst).to_vec().into_iter().enumerate() {
            let Operand::Const(constant) = operand else { continue };
            let from = editor.operands(inst).get(index + 1).and_then(|it| it.as_block());
            let value = match from
                .filter(|_| editor[inst].op == Op::Phi)
                .and_then(|it| editor[it].last())
            {
                Some(end) => *incoming
                    .entry((end, constant))
                    .or_insert_with(|| expand(editor, constant, end, version)),
                None => expand(editor, constant, inst, version),
            };
            editor.set_operand(inst, index, value);
        }
    }
}

/// Computes a constant by instructions, as far as it has to be.
fn expand(editor: &mut Editor<'_>, id: ConstId, before: InstId, version: u32) -> Operand {
    let mut has_removed = false;
    editor.module().for_each_constant_in(id, |it| {
        has_removed |= matches!(&it.kind, ConstantKind::Expr(it) if is_removed(it.op, version));
    });
    if !has_removed {
        return id.into();
    }
    let constant = editor.module().constant(id).clone();
    let parts: Vec<_> =
        constant.operands().iter().map(|&it| expand(editor, it, before, version)).collect();
    let (ty, mut cursor) = (constant.ty, editor.at(Position::Before(before)));
    if let ConstantKind::Expr(expr) = constant.kind {
        return cursor.insert(NewInst::new(expr.op, ty, parts).flags(expr.flags)).into();
    }
    let module = cursor.editor().module_mut();
    let (is_vector, count) = (module.is_vector(ty), module.member_count(ty).unwrap_or(0) as u32);
    let empty = module.intern_constant(ty, ConstantKind::Poison).into();
    (0..count).zip(parts.into_iter().cycle()).fold(empty, |whole, (index, part)| {
        let (op, index) = match is_vector {
            true => (Op::InsertElement, cursor.int(TypeId::I32, index.into())),
            false => (Op::InsertValue, Operand::Index(index)),
        };
        cursor.insert(NewInst::new(op, ty, [whole, part, index])).into()
    })
}

/// The old `inrange` is only a promise, and LLVM drops it too.
fn without_old_range(module: &mut Module, id: ConstId) -> Option<ConstId> {
    let crate::Constant { ty, kind: ConstantKind::Expr(mut expr) } = module.constant(id).clone()
    else {
        return None;
    };
    expr.in_range.take_if(|it| matches!(it, InRange::Operand(_)))?;
    Some(module.intern_constant(ty, ConstantKind::Expr(expr)))
}

fn rename_word(module: &mut Module, old: &str, new: &str) {
    let [old, new] = [old, new].map(|it| Metadata::Word(module.intern(it)));
    for id in (0..module.nodes.len()).map(NodeId::new) {
        let Node { kind, distinct, fields } = module.node(id);
        if fields.iter().any(|it| it.value == old) {
            let renamed =
                |it: &Field| Field { value: if it.value == old { new } else { it.value }, ..*it };
            let fields: Vec<_> = fields.iter().map(renamed).collect();
            module.nodes.replace(id, Node { kind, distinct, fields: &fields });
        }
    }
}
