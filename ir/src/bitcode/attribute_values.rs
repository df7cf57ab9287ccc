//! The attributes whose arguments bitcode packs into one number.

use crate::model::dialect::MemoryEncoding;
use crate::{Module, Term};

/// A set of bits and their names, in the order of printing. A name for several comes before its parts.
type Names = &'static [(&'static str, u64)];

const FLOAT_CLASSES: Names = &[
    ("all", 1023),
    ("nan", 3),
    ("snan", 1),
    ("qnan", 2),
    ("inf", 516),
    ("ninf", 4),
    ("pinf", 512),
    ("zero", 96),
    ("nzero", 32),
    ("pzero", 64),
    ("sub", 144),
    ("nsub", 16),
    ("psub", 128),
    ("norm", 264),
    ("nnorm", 8),
    ("pnorm", 256),
];
const ALLOC_KINDS: Names = &[
    ("alloc", 1),
    ("realloc", 2),
    ("free", 4),
    ("uninitialized", 8),
    ("zeroed", 16),
    ("aligned", 32),
];
const CAPTURES: Names =
    &[("address", 3), ("address_is_null", 1), ("provenance", 12), ("read_provenance", 4)];
const DENORMAL_MODES: [&str; 4] = ["ieee", "preservesign", "positivezero", "dynamic"];

fn names_in(names: Names, mut bits: u64) -> Option<Vec<&'static str>> {
    let mut take = |part: u64| {
        let is_present = bits & part == part;
        bits &= if is_present { !part } else { u64::MAX };
        is_present
    };
    let found = names.iter().filter(|entry| take(entry.1)).map(|entry| entry.0).collect();
    (bits == 0).then_some(found)
}

fn bits_named(names: Names, word: &str) -> Option<u64> {
    names
        .iter()
        .find(|entry| entry.0 == word)
        .map(|entry| entry.1)
        .or((word == "none").then_some(0))
}

/// Four bits of `denormal_fpenv`: how results are treated, and then how operands are.
fn spell_denormal_modes(bits: u64) -> String {
    match [bits & 3, bits >> 2].map(|mode| DENORMAL_MODES[mode as usize]) {
        [output, input] if output == input => output.into(),
        [output, input] => format!("{output} | {input}"),
    }
}

fn denormal_bits(module: &Module, terms: &[Term]) -> Option<u64> {
    let mode = |word| DENORMAL_MODES.iter().position(|&mode| mode == module.text(word));
    let (output, input) = match *terms {
        [Term::Word(both)] => (both, both),
        [Term::Word(output), Term::Bar, Term::Word(input)] => (output, input),
        _ => return None,
    };
    Some((mode(input)? << 2 | mode(output)?) as u64)
}

/// The arguments as LLVM `major` prints them; `None` if the number has bits without a known meaning.
pub(super) fn decode(
    module: &mut Module,
    name: &str,
    value: u64,
    major: Option<u32>,
) -> Option<Vec<Term>> {
    let mut word = |text: &str| match text.strip_suffix(':') {
        Some(label) => Term::Label(module.intern(label)),
        None if text == "," => Term::Comma,
        None if text == "|" => Term::Bar,
        None => Term::Word(module.intern(text)),
    };
    let (high, low) = (Term::Int((value >> 32).into()), Term::Int((value as u32).into()));
    Some(match name {
        "allocsize" if value as u32 == u32::MAX => vec![high],
        "allocsize" | "vscale_range" => vec![high, Term::Comma, low],
        "uwtable" if value == 1 => vec![word("sync")],
        "uwtable" => (value == 2).then(Vec::new)?,
        "nofpclass" => names_in(FLOAT_CLASSES, value)?.into_iter().map(word).collect(),
        "allockind" => vec![Term::String(module.intern(names_in(ALLOC_KINDS, value)?.join(",")))],
        "captures" => {
            let listed = |bits| {
                Some(if bits == 0 { "none".into() } else { names_in(CAPTURES, bits)?.join(" , ") })
            };
            let text: String = match (value >> 4, value & 15) {
                (other, returned) if other == returned => listed(other)?,
                (0, returned) => format!("ret: {}", listed(returned)?),
                (other, returned) => format!("{} , ret: {}", listed(other)?, listed(returned)?),
            };
            text.split(' ').map(word).collect()
        }
        "memory" => {
            let text = MemoryEncoding::of_number(value, major)?.spell(value, major)?;
            text.split(' ').map(word).collect()
        }
        "dead_on_return" if value == u64::MAX => Vec::new(),
        "denormal_fpenv" => {
            let spell = spell_denormal_modes;
            let text = match (value & 15, value >> 4) {
                (_, 16..) => return None,
                (all, float) if all == float => spell(all),
                (0, float) => format!("float: {}", spell(float)),
                (all, float) => format!("{} , float: {}", spell(all), spell(float)),
            };
            text.split(' ').map(word).collect()
        }
        _ => vec![Term::Int(value.into())],
    })
}

/// The number for an attribute's arguments, if it has that form.
pub(super) fn encode(
    module: &Module,
    name: &str,
    terms: &[Term],
    memory: MemoryEncoding,
) -> Option<u64> {
    let word =
        |term: &Term| if let Term::Word(word) = term { Some(module.text(*word)) } else { None };
    let pair = |high: i128, low: i128| {
        Some(u64::from(u32::try_from(high).ok()?) << 32 | u64::from(u32::try_from(low).ok()?))
    };
    let union = |names, terms: &[Term]| {
        let mut words = terms.iter().filter(|term| **term != Term::Comma);
        words.try_fold(0, |bits, term| Some(bits | bits_named(names, word(term)?)?))
    };
    match (name, terms) {
        ("allocsize", &[Term::Int(size)]) => pair(size, u32::MAX.into()),
        ("vscale_range", &[Term::Int(both)]) => pair(both, both),
        ("allocsize" | "vscale_range", &[Term::Int(high), Term::Comma, Term::Int(low)]) => {
            pair(high, low)
        }
        ("uwtable", []) => Some(2),
        ("uwtable", [kind]) => bits_named(&[("sync", 1), ("async", 2)], word(kind)?),
        (_, &[Term::Int(value)]) => value.try_into().ok(),
        ("nofpclass", _) => union(FLOAT_CLASSES, terms),
        ("allockind", [Term::String(kinds)]) => module
            .text(*kinds)
            .split(',')
            .try_fold(0, |bits, kind| Some(bits | bits_named(ALLOC_KINDS, kind)?)),
        ("captures", _) => {
            let is_ret =
                |term: &Term| matches!(term, Term::Label(label) if module.text(*label) == "ret");
            let mut parts = terms.split(is_ret).map(|part| union(CAPTURES, part));
            let other = parts.next()??;
            Some(other << 4 | parts.next().unwrap_or(Some(other))?)
        }
        // A file from an old LLVM can hold the numbers of a newer one.
        ("memory", _) => {
            memory.number(module, terms).or_else(|| MemoryEncoding::Since23.number(module, terms))
        }
        ("denormal_fpenv", _) => {
            let (mut all, mut float) = (0, None);
            for part in terms.split(|term| *term == Term::Comma) {
                match part {
                    [Term::Label(label), modes @ ..] if module.text(*label) == "float" => {
                        float = Some(denormal_bits(module, modes)?)
                    }
                    modes => all = denormal_bits(module, modes)?,
                }
            }
            Some(float.unwrap_or(all) << 4 | all)
        }
        _ => None,
    }
}
