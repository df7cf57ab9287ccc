//! The attributes whose arguments bitcode packs into one number.

use std::iter::once;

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
const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];

/// The locations of `memory(...)`, two bits each. The one without a name is all other memory.
const OLD_LOCATIONS: [&str; 3] = ["argmem", "inaccessiblemem", ""];
const LOCATIONS: [&str; 6] =
    ["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"];
pub(super) const MOST_LOCATIONS: usize = LOCATIONS.len();
/// The top byte of the number, since LLVM 21.
const MEMORY_VERSION: u64 = 1 << 56;

fn locations(count: usize) -> &'static [&'static str] {
    if count <= OLD_LOCATIONS.len() { &OLD_LOCATIONS } else { &LOCATIONS[..count] }
}

/// How many locations LLVM `major` has, by one `memory(...)` that it wrote.
pub(super) fn location_count(major: Option<u32>, value: u64) -> usize {
    match (value >> 56, major) {
        (0, _) => OLD_LOCATIONS.len(),
        (_, Some(..=21)) if value & 0xf00 == 0 => 4,
        _ => MOST_LOCATIONS,
    }
}

fn names_in(names: Names, mut bits: u64) -> Option<Vec<&'static str>> {
    let mut take = |part: u64| {
        let is_present = bits & part == part;
        bits &= if is_present { !part } else { u64::MAX };
        is_present
    };
    let found = names.iter().filter(|it| take(it.1)).map(|it| it.0).collect();
    (bits == 0).then_some(found)
}

fn bits_named(names: Names, word: &str) -> Option<u64> {
    names.iter().find(|it| it.0 == word).map(|it| it.1).or((word == "none").then_some(0))
}

/// The arguments as LLVM prints them; `None` if the number has bits without a known meaning.
pub(super) fn decode(
    module: &mut Module,
    name: &str,
    value: u64,
    location_count: usize,
) -> Option<Vec<Term>> {
    let mut word = |text: &str| match text.strip_suffix(':') {
        Some(label) => Term::Label(module.intern(label)),
        None if text == "," => Term::Comma,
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
            let locations = locations(location_count);
            let version = if locations.len() > OLD_LOCATIONS.len() { MEMORY_VERSION } else { 0 };
            let bits = Some(value ^ version).filter(|it| it >> (2 * locations.len()) == 0)?;
            let accesses = || {
                locations
                    .iter()
                    .enumerate()
                    .map(|(at, &name)| (name, ACCESSES[(bits >> (2 * at) & 3) as usize]))
            };
            let other = accesses().find(|it| it.0.is_empty())?.1;
            let exceptions = accesses()
                .filter(|it| it.1 != other)
                .map(|(name, access)| format!("{name}: {access}"));
            let parts: Vec<_> = once(other.to_owned())
                .filter(|_| other != "none" || bits == 0)
                .chain(exceptions)
                .collect();
            parts.join(" , ").split(' ').map(word).collect()
        }
        _ => vec![Term::Int(value.into())],
    })
}

/// The number for an attribute's arguments, if it has that form.
pub(super) fn encode(
    module: &Module,
    name: &str,
    terms: &[Term],
    location_count: usize,
) -> Option<u64> {
    let word =
        |term: &Term| if let Term::Word(word) = term { Some(module.text(*word)) } else { None };
    let pair = |high: i128, low: i128| {
        Some(u64::from(u32::try_from(high).ok()?) << 32 | u64::from(u32::try_from(low).ok()?))
    };
    let union = |names, terms: &[Term]| {
        let mut words = terms.iter().filter(|it| **it != Term::Comma);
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
            let mut parts = terms.split(is_ret).map(|it| union(CAPTURES, it));
            let other = parts.next()??;
            Some(other << 4 | parts.next().unwrap_or(Some(other))?)
        }
        ("memory", _) => {
            let locations = locations(location_count);
            let mut accesses = vec![0; locations.len()];
            for part in terms.split(|it| *it == Term::Comma) {
                let access =
                    ACCESSES.iter().position(|&it| Some(it) == part.last().and_then(word))? as u64;
                match part {
                    [_] => accesses.fill(access),
                    [Term::Label(name), _] => {
                        accesses[locations.iter().position(|&it| it == module.text(*name))?] =
                            access
                    }
                    _ => return None,
                }
            }
            let version = if locations.len() > OLD_LOCATIONS.len() { MEMORY_VERSION } else { 0 };
            Some(accesses.iter().rev().fold(0, |bits, access| bits << 2 | access) | version)
        }
        _ => None,
    }
}
