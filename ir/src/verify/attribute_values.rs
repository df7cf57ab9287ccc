//! The arguments of word attributes and the values of string attributes.

use super::words::{Words, words};
use super::{Breach, Verdict};
use crate::{Align, Attribute, Module, Term, Type};

pub(super) const TAKE_A_TYPE: Words = words!("byref byval elementtype inalloca preallocated sret");

pub(super) fn check(module: &Module, attribute: &Attribute) -> Verdict {
    let name = module.text(attribute.name());
    let expected = match attribute {
        Attribute::Word(_, terms) => expected_arguments(module, name, terms),
        Attribute::String(_, value) => expected_value(name, module.text(*value)),
    };
    expected.map_or(Ok(()), |expected| {
        Err(Breach::new(format!("the attribute `{name}` takes {expected}")))
    })
}

fn unless(holds: bool, expected: &'static str) -> Option<&'static str> {
    (!holds).then_some(expected)
}

/// What the word takes, if `terms` are not that.
fn expected_arguments(module: &Module, name: &str, terms: &[Term]) -> Option<&'static str> {
    use Term::{Comma, Int};
    let is_u32 = |number: i128| u32::try_from(number).is_ok();
    let is_power =
        |number: i128| u64::try_from(number).is_ok_and(|bytes| Align::new(bytes).is_some());
    match name {
        "align" | "alignstack" => {
            unless(matches!(*terms, [Int(bytes)] if is_power(bytes)), "a power of two")
        }
        "dereferenceable" | "dereferenceable_or_null" => unless(
            matches!(*terms, [Int(1..=0xffff_ffff_ffff_ffff)]),
            "a number of bytes above zero",
        ),
        "allocsize" => unless(
            match *terms {
                [Int(size)] => is_u32(size),
                [Int(size), Comma, Int(count)] => is_u32(size) && is_u32(count) && size != count,
                _ => false,
            },
            "the positions of one or two different parameters",
        ),
        "vscale_range" => unless(
            match *terms {
                [Int(least)] | [Int(least), Comma, Int(0)] => is_power(least),
                [Int(least), Comma, Int(most)] => {
                    is_power(least) && is_power(most) && least <= most
                }
                _ => false,
            },
            "a least and a greatest power of two",
        ),
        "range" => unless(
            matches!(*terms, [Term::Type(ty), ref start @ (Int(_) | Term::WideInt(_)), Comma, ref end @ (Int(_) | Term::WideInt(_))]
                if matches!(module.ty(ty), Type::Int(_)) && (start != end || *start == Int(0))),
            "an integer type and two different bounds",
        ),
        "initializes" => unless(are_ascending_ranges(terms), "ranges that ascend without touching"),
        "allockind" => unless(
            matches!(*terms, [Term::String(kinds)] if is_alloc_kind(module.text(kinds))),
            "one of `alloc`, `realloc` and `free`, with modifiers that agree",
        ),
        "uwtable" => unless(
            match *terms {
                [Term::Word(kind)] => matches!(module.text(kind), "sync" | "async"),
                _ => terms.is_empty(),
            },
            "`sync` or `async`",
        ),
        // Their vocabularies still grow.
        "memory" | "captures" | "nofpclass" => {
            unless(!matches!(terms, [] | [Int(0)]), "at least one argument")
        }
        // LLVM 23 adds a size.
        "dead_on_return" => None,
        _ if Words::named(name).has_any(TAKE_A_TYPE) => {
            unless(matches!(terms, [Term::Type(_)]), "a type")
        }
        _ => unless(terms.is_empty() || Words::named(name) == Words::default(), "no arguments"),
    }
}

fn are_ascending_ranges(terms: &[Term]) -> bool {
    let follow = |previous_end, range: &Term| {
        let Term::Group(ends) = range else { return None };
        let [Term::Int(start), Term::Comma, Term::Int(end)] = **ends else { return None };
        (previous_end < start && start < end).then_some(end)
    };
    !terms.is_empty() && terms.iter().step_by(2).try_fold(i128::MIN, follow).is_some()
}

fn is_alloc_kind(kinds: &str) -> bool {
    let count =
        |names: &[&str]| names.iter().filter(|&&name| kinds.split(',').any(|k| k == name)).count();
    count(&["alloc", "realloc", "free"]) == 1
        && count(&["uninitialized", "zeroed"]) < 2
        && (count(&["free"]) == 0 || count(&["uninitialized", "zeroed", "aligned"]) == 0)
}

/// What the key takes, if `value` is not that.
fn expected_value(key: &str, value: &str) -> Option<&'static str> {
    match key {
        "less-precise-fpmad"
        | "no-infs-fp-math"
        | "no-nans-fp-math"
        | "no-signed-zeros-fp-math"
        | "no-jump-tables"
        | "no-inline-line-tables"
        | "profile-sample-accurate"
        | "use-sample-profile"
        | "loader-replaceable"
        | "marked_for_windows_hot_patching"
        | "allow_direct_access_in_hot_patch_function"
        | "branch-target-enforcement"
        | "branch-protection-pauth-lr"
        | "guarded-control-stack" => {
            unless(matches!(value, "" | "true" | "false"), "`true` or `false`")
        }
        "frame-pointer" => unless(
            matches!(value, "all" | "non-leaf" | "non-leaf-no-reserve" | "none" | "reserved"),
            "`all`, `non-leaf`, `non-leaf-no-reserve`, `none` or `reserved`",
        ),
        "patchable-function-prefix" | "patchable-function-entry" | "warn-stack-size" => {
            unless(value.parse::<u32>().is_ok(), "an unsigned number")
        }
        "sign-return-address" => {
            unless(matches!(value, "none" | "all" | "non-leaf"), "`none`, `all` or `non-leaf`")
        }
        "sign-return-address-key" => {
            unless(matches!(value, "a_key" | "b_key"), "`a_key` or `b_key`")
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => unless(
            (value.splitn(2, ',')).all(|mode| {
                matches!(mode, "" | "ieee" | "preserve-sign" | "positive-zero" | "dynamic")
            }),
            "one or two of `ieee`, `preserve-sign`, `positive-zero` and `dynamic`",
        ),
        _ => None,
    }
}
