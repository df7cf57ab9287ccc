//! Rules for globals and constants.

use rustc_hash::FxHashMap;

use super::{Breach, Verdict, operations, require};
use crate::{
    ConstId, Constant, ConstantKind, GlobalId, GlobalKind, Linkage, Module, Operand, Type, TypeId,
    Visibility,
};

pub(super) fn check(module: &Module, id: GlobalId) -> Verdict {
    let global = module.global(id);
    let owner = global.name().and_then(|it| module.global_named(it));
    require(owner.is_none_or(|it| it == id), "another global has the same name")?;
    let is_external = matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
    if global.is_declaration() {
        require(is_external, "a declaration must be `external` or `extern_weak`")?;
        require(global.comdat.is_none(), "a declaration cannot be in a comdat")?;
    } else {
        require(global.linkage != Linkage::ExternWeak, "a definition cannot be `extern_weak`")?;
    }
    let is_plain = !global.linkage.is_local() || global.visibility == Visibility::Default;
    require(is_plain, "a `private` or `internal` global must have default visibility")?;
    let shape = module.ty(module.value_type(id));
    let may_append = global.variable().is_some() && matches!(shape, Type::Array { .. });
    require(
        global.linkage != Linkage::Appending || may_append,
        "only an array variable can be `appending`",
    )?;
    global.constants().try_for_each(|it| check_constant(module, it))?;

    match &global.kind {
        GlobalKind::Variable(variable) => {
            require(is_storable(module, variable.ty), "a variable cannot have this type")?;
            let Some(initializer) = variable.initializer.map(|it| module.constant(it)) else {
                return Ok(());
            };
            require(
                initializer.ty == variable.ty,
                "the initializer does not have the variable's type",
            )?;
            require(
                global.linkage != Linkage::Common || initializer.is_zero(),
                "a `common` variable must be zero",
            )
        }
        GlobalKind::Function(function) => {
            require(
                matches!(shape, Type::Function { .. }),
                "a function must have a function type",
            )?;
            let Some(body) = function.body() else { return Ok(()) };
            require(
                !module.global_name(id).starts_with("llvm."),
                "an intrinsic cannot be defined",
            )?;
            let declared = module.function_type(module.value_type(id)).1.iter().copied();
            require(
                body.params().map(|it| body[it].ty).eq(declared),
                "the parameters do not fit the function's type",
            )
        }
        GlobalKind::Alias(_, target) | GlobalKind::IFunc(_, target) => {
            let mut is_defined = true;
            module.for_each_global_in(*target, |it| {
                is_defined &= !module.global(it).is_declaration()
            });
            require(is_defined, "an alias or ifunc must lead to a definition")
        }
    }
}

/// Whether memory can hold a value of this type.
pub(super) fn is_storable(module: &Module, ty: TypeId) -> bool {
    !matches!(
        module.ty(ty),
        Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Function { .. }
    )
}

#[inline]
pub(super) fn check_constant(module: &Module, root: ConstId) -> Verdict {
    let mut verdict = Ok(());
    module.for_each_constant_in(root, |constant| {
        if verdict.is_ok() {
            verdict = check_one_constant(module, constant);
        }
    });
    verdict
}

fn check_one_constant(module: &Module, constant: &Constant) -> Verdict {
    const MISSING: &str = "a global is mentioned that is not in the module";
    match (&constant.kind, module.shape(constant.ty)) {
        (ConstantKind::Global(id), shape) => {
            let global = module.globals.get(*id).ok_or_else(|| Breach::new(MISSING))?;
            require(
                *shape == Type::Pointer(global.address_space),
                "an address is not in its global's address space",
            )
        }
        (ConstantKind::BlockAddress(id, block), _) => {
            let body = module.globals.get(*id).ok_or_else(|| Breach::new(MISSING))?.body();
            let exists = body.is_some_and(|it| (1..it.blocks.len()).contains(&block.index()));
            require(exists, "a block address must name a block other than the entry")
        }
        (ConstantKind::Aggregate(members), _) => require(
            module.are_members_of(constant.ty, members),
            "the members of a constant do not fit its type",
        ),
        (ConstantKind::Expr(expr), _) => {
            let operands: Vec<_> = expr.operands.iter().map(|&it| Operand::Const(it)).collect();
            let types: Vec<_> = expr.operands.iter().map(|&it| module.constant(it).ty).collect();
            operations::check_value(module, expr.op, constant.ty, &operands, &types)
        }
        (ConstantKind::Int(_) | ConstantKind::WideInt(_), shape) => require(
            matches!(shape, Type::Int(_) | Type::Byte(_)),
            "an integer constant must have an integer type",
        ),
        _ => Ok(()),
    }
}

/// The rules that concern several globals.
pub(super) fn check_together(module: &Module) -> Result<(), (GlobalId, Breach)> {
    let mut comdats = FxHashMap::default();
    // By alias: the alias from which the walk set out that came upon it.
    let mut walked = FxHashMap::default();
    for (id, global) in module.globals() {
        if let Some(comdat) = global.comdat {
            let agrees = *comdats.entry(comdat.name).or_insert(comdat.kind) == comdat.kind;
            require(agrees, "the members of a comdat disagree on its kind")
                .map_err(|it| (id, it))?;
        }
        let mut next = Some(id);
        while let Some((alias, &GlobalKind::Alias(_, target))) =
            next.map(|it| (it, &module.global(it).kind))
        {
            if let Some(&start) = walked.get(&alias) {
                require(start != id, "an alias leads back to itself").map_err(|it| (id, it))?;
                break;
            }
            walked.insert(alias, id);
            next = None;
            module.for_each_global_in(target, |it| next = next.or(Some(it)));
        }
    }
    Ok(())
}
