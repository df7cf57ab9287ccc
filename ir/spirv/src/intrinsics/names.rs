//! The intrinsics that kerf knows.

use kerf_ir::{BinaryOp, Predicate};
use spirv::{Op, OpenclStd100Op as OpenCl};

use super::{Combination, Expansion, Hint, Intrinsic};
use crate::refusal::{Result, refuse};

impl Intrinsic {
    pub fn named(full_name: &str) -> Result<Self> {
        let name = without_types(full_name.strip_prefix("llvm.").unwrap_or(full_name));
        let intrinsic = instruction(name)
            .or_else(|| expansion(name).map(Self::Expansion))
            .or_else(|| hint(name).map(Self::Hint));
        intrinsic.map_or_else(|| refuse!("the intrinsic @{full_name}"), Ok)
    }
}

/// `memcpy` for `memcpy.p0.p4.i64`.
fn without_types(mut name: &str) -> &str {
    while let Some((start, last)) = name.rsplit_once('.')
        && matches!(last.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..] | b"bf16")
    {
        name = start;
    }
    name
}

fn instruction(name: &str) -> Option<Intrinsic> {
    use Intrinsic::{Approximable, OpenCl as Exact};
    Some(match name {
        "memcpy" | "memcpy.inline" => Intrinsic::Copy,
        "memmove" => Intrinsic::Move,
        "memset" | "memset.inline" => Intrinsic::Fill,
        "sqrt" => Approximable(OpenCl::sqrt, OpenCl::native_sqrt),
        "sin" => Approximable(OpenCl::sin, OpenCl::native_sin),
        "cos" => Approximable(OpenCl::cos, OpenCl::native_cos),
        "tan" => Approximable(OpenCl::tan, OpenCl::native_tan),
        "exp" => Approximable(OpenCl::exp, OpenCl::native_exp),
        "exp2" => Approximable(OpenCl::exp2, OpenCl::native_exp2),
        "exp10" => Approximable(OpenCl::exp10, OpenCl::native_exp10),
        "log" => Approximable(OpenCl::log, OpenCl::native_log),
        "log2" => Approximable(OpenCl::log2, OpenCl::native_log2),
        "log10" => Approximable(OpenCl::log10, OpenCl::native_log10),
        "asin" => Exact(OpenCl::asin, 1),
        "acos" => Exact(OpenCl::acos, 1),
        "atan" => Exact(OpenCl::atan, 1),
        "atan2" => Exact(OpenCl::atan2, 2),
        "sinh" => Exact(OpenCl::sinh, 1),
        "cosh" => Exact(OpenCl::cosh, 1),
        "tanh" => Exact(OpenCl::tanh, 1),
        "pow" => Exact(OpenCl::pow, 2),
        "powi" => Exact(OpenCl::pown, 2),
        "ldexp" => Exact(OpenCl::ldexp, 2),
        "fabs" => Exact(OpenCl::fabs, 1),
        "floor" => Exact(OpenCl::floor, 1),
        "ceil" => Exact(OpenCl::ceil, 1),
        "trunc" => Exact(OpenCl::trunc, 1),
        "round" => Exact(OpenCl::round, 1),
        "rint" | "nearbyint" | "roundeven" => Exact(OpenCl::rint, 1),
        "copysign" => Exact(OpenCl::copysign, 2),
        "fma" => Exact(OpenCl::fma, 3),
        "fmuladd" => Exact(OpenCl::mad, 3),
        "maxnum" | "maximumnum" => Exact(OpenCl::fmax, 2),
        "minnum" | "minimumnum" => Exact(OpenCl::fmin, 2),
        "abs" => Exact(OpenCl::s_abs, 1),
        "ctlz" => Exact(OpenCl::clz, 1),
        "cttz" => Exact(OpenCl::ctz, 1),
        "sadd.sat" => Exact(OpenCl::s_add_sat, 2),
        "uadd.sat" => Exact(OpenCl::u_add_sat, 2),
        "ssub.sat" => Exact(OpenCl::s_sub_sat, 2),
        "usub.sat" => Exact(OpenCl::u_sub_sat, 2),
        _ => return None,
    })
}

fn expansion(name: &str) -> Option<Expansion> {
    use Expansion::*;
    if let Some(name) = name.strip_prefix("vector.reduce.") {
        return reduction(name).map(Reduce);
    } else if let Some(name) = name.strip_suffix(".with.overflow") {
        let (sign @ ("s" | "u"), name) = name.split_at_checked(1)? else { return None };
        let mut ops = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul].into_iter();
        return Some(WithOverflow {
            op: ops.find(|op| op.keyword() == name)?,
            is_signed: sign == "s",
        });
    }
    Some(match name {
        "maximum" => Combine(Combination::Maximum),
        "minimum" => Combine(Combination::Minimum),
        "scmp" => ThreeWay { less: Predicate::Slt, greater: Predicate::Sgt },
        "ucmp" => ThreeWay { less: Predicate::Ult, greater: Predicate::Ugt },
        "fshl" => FunnelShiftLeft,
        "fshr" => FunnelShiftRight,
        "bswap" => Reverse(8),
        "bitreverse" => Reverse(1),
        "ctpop" => CountOnes,
        "fptosi.sat" => Saturate(Op::ConvertFToS),
        "fptoui.sat" => Saturate(Op::ConvertFToU),
        "lround" | "llround" => RoundToInteger(OpenCl::round),
        "lrint" | "llrint" => RoundToInteger(OpenCl::rint),
        "frexp" => Split(OpenCl::frexp),
        "modf" => Split(OpenCl::modf),
        "is.fpclass" => IsClass,
        _ => Combine(choice(name)?),
    })
}

fn choice(name: &str) -> Option<Combination> {
    Some(Combination::Choice(match name {
        "smin" => Predicate::Slt,
        "smax" => Predicate::Sgt,
        "umin" => Predicate::Ult,
        "umax" => Predicate::Ugt,
        _ => return None,
    }))
}

fn reduction(name: &str) -> Option<Combination> {
    Some(match name {
        "add" => Combination::Integer(BinaryOp::Add),
        "mul" => Combination::Integer(BinaryOp::Mul),
        "and" => Combination::Integer(BinaryOp::And),
        "or" => Combination::Integer(BinaryOp::Or),
        "xor" => Combination::Integer(BinaryOp::Xor),
        "fadd" => Combination::Float(Op::FAdd),
        "fmul" => Combination::Float(Op::FMul),
        "fmax" => Combination::OpenCl(OpenCl::fmax),
        "fmin" => Combination::OpenCl(OpenCl::fmin),
        "fmaximum" => Combination::Maximum,
        "fminimum" => Combination::Minimum,
        _ => choice(name)?,
    })
}

fn hint(name: &str) -> Option<Hint> {
    Some(match name {
        "assume" => Hint::Assume,
        "expect" => Hint::Expect,
        "arithmetic.fence" => Hint::ArithmeticFence,
        "is.constant" => Hint::IsConstant,
        "lifetime.start" => Hint::Lifetime(Op::LifetimeStart),
        "lifetime.end" => Hint::Lifetime(Op::LifetimeStop),
        "stacksave" => Hint::SaveStack,
        "stackrestore" => Hint::RestoreStack,
        "var.annotation" | "ptr.annotation" => Hint::Annotation,
        "dbg.declare" | "dbg.value" | "dbg.assign" | "dbg.label" => Hint::Debug,
        "trap"
        | "debugtrap"
        | "ubsantrap"
        | "invariant.start"
        | "invariant.end"
        | "fake.use"
        | "experimental.noalias.scope.decl" => Hint::Nothing,
        _ => return None,
    })
}
