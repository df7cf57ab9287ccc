//! Rules for `!DIExpression`, and for the pieces of variables that expressions describe.

use rustc_hash::FxHashMap;

use super::debug_nodes::{DebugNode, number};
use super::{Breach, Verdict, each_inst, require};
use crate::model::dwarf;
use crate::{Body, Metadata, Module};

/// How many operands an operation takes, or `None` if LLVM does not allow it. It has no `DW_OP_`.
fn operand_count(operation: &str) -> Option<usize> {
    Some(match operation {
        "LLVM_convert"
        | "LLVM_fragment"
        | "LLVM_extract_bits_sext"
        | "LLVM_extract_bits_zext"
        | "bregx" => 2,
        "constu" | "consts" | "deref_size" | "plus_uconst" | "LLVM_tag_offset"
        | "LLVM_entry_value" | "LLVM_arg" | "regx" => 1,
        "deref"
        | "xderef"
        | "dup"
        | "over"
        | "swap"
        | "rot"
        | "abs"
        | "neg"
        | "not"
        | "and"
        | "or"
        | "xor"
        | "plus"
        | "minus"
        | "mul"
        | "div"
        | "mod"
        | "shl"
        | "shr"
        | "shra"
        | "eq"
        | "ne"
        | "ge"
        | "gt"
        | "le"
        | "lt"
        | "lit0"
        | "push_object_address"
        | "stack_value"
        | "LLVM_implicit_pointer" => 0,
        _ if operation.starts_with("breg") => 1,
        _ if operation.starts_with("reg") && !operation.starts_with("regval") => 0,
        _ => return None,
    })
}

pub(super) fn check(expression: DebugNode<'_>) -> Verdict {
    let module = expression.module;
    let (mut rest, mut previous) = (module.node(expression.id).fields, "");
    while let [first, after @ ..] = rest {
        // An operation of a newer LLVM or of a vendor takes an unknown number of operands.
        let Metadata::Word(word) = first.value else { return Ok(()) };
        if dwarf::OPERATIONS.number(word).is_none() {
            return Ok(());
        }
        let operation = module.text(word).trim_start_matches("DW_OP_");
        let count = operand_count(operation)
            .ok_or_else(|| Breach::new(format!("it cannot hold `DW_OP_{operation}`")))?;
        rest = after
            .get(count..)
            .ok_or_else(|| Breach::new(format!("`DW_OP_{operation}` lacks an operand")))?;
        require(
            previous != "stack_value" || operation == "LLVM_fragment",
            "only a fragment may follow `DW_OP_stack_value`",
        )?;
        require(operation != "LLVM_fragment" || rest.is_empty(), "a fragment must come last")?;
        require(
            operation != "swap" || !previous.is_empty() || !rest.is_empty(),
            "there is nothing to swap",
        )?;
        require(
            operation != "LLVM_entry_value" || matches!(previous, "" | "LLVM_arg"),
            "an entry value must come first",
        )?;
        previous = operation;
    }
    Ok(())
}

/// A piece must be a proper part of its variable.
pub(super) fn check_fragment(variable: DebugNode<'_>, expression: DebugNode<'_>) -> Verdict {
    let module = expression.module;
    let [.., operation, offset, size] = module.node(expression.id).fields else { return Ok(()) };
    if !matches!(operation.value, Metadata::Word(word) if module.text(word) == "DW_OP_LLVM_fragment")
    {
        return Ok(());
    }
    let [offset, size] = [offset, size].map(|field| number(module, field.value).unwrap_or(0));
    let base = |ty: &DebugNode<'_>| ty.kind() == "DIDerivedType";
    let types = std::iter::successors(variable.child("type"), |ty| {
        ty.child("baseType").filter(|_| base(ty))
    });
    let mut sizes = types.take(module.nodes.len()).map(|ty| ty.number("size"));
    let Some(whole) = sizes.find(|&bits| bits != 0) else { return Ok(()) };
    require(offset.saturating_add(size) <= whole, "a piece lies outside its variable")?;
    require(size != whole, "a piece covers its whole variable")
}

/// The rules for the debug records of one function.
pub(super) fn check_records(module: &Module, body: &Body) -> Verdict {
    let mut parameters = FxHashMap::default();
    each_inst(body, |inst| {
        let Some(record) = module.variable_record(body, inst) else { return Ok(()) };
        let [variable, expression] =
            [record.variable.node(), record.expression].map(|id| DebugNode { module, id });
        require(expression.kind() == "DIExpression", "a debug record needs a `!DIExpression`")?;
        // The members of an anonymous union share the storage of an artificial variable.
        if !variable.has_word("DIFlagArtificial") {
            check_fragment(variable, expression)?;
        }
        let location = body.debug_location(inst).or_else(|| match body.operands(inst).last()? {
            crate::Operand::Node(location) => Some(*location),
            _ => None,
        });
        let is_inlined =
            location.is_some_and(|id| DebugNode { module, id }.child("inlinedAt").is_some());
        let position = variable.number("arg");
        require(
            position == 0
                || is_inlined
                || *parameters.entry(position).or_insert(variable.id) == variable.id,
            "two variables describe one parameter",
        )
    })
}
