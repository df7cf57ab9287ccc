//! `memory(...)` as a number: two bits for each location, and a version in the top byte.
//!
//! ```text
//! memory(read, argmem: readwrite)
//!            version  target_mem1  target_mem0  other  errnomem  inaccessiblemem  argmem
//! Until20    0                                  01               01               11
//! Of21       1                                  01     01        01               11
//! Of22       1        01           01           01     01        01               11
//! Since23    2        01           01           01     01        01               11
//! ```
//!
//! LLVM 16 to 20 look only at the lowest six bits, and keep the number as it is. So all versions agree
//! on the last row, and one file can hold several rows.

use crate::model::dialect::MemoryEncoding;
use crate::{Module, Term};

const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];
/// The location without a name: all other memory.
const OTHER: &str = "";
/// What LLVM 23 prints for both of the target's locations, if they have one access.
const TARGET: &str = "target_mem";
const TARGET_LOCATIONS: [&str; 2] = ["target_mem0", "target_mem1"];
const VERSION_SHIFT: u32 = 56;

impl MemoryEncoding {
    /// The one that LLVM `major` gives to what it infers.
    pub fn of_llvm(major: Option<u32>) -> Self {
        match major {
            Some(..=20) => Self::Until20,
            Some(21) => Self::Of21,
            Some(22) => Self::Of22,
            _ => Self::Since23,
        }
    }

    /// That of one number in a file from LLVM `major`.
    pub fn of_number(number: u64, major: Option<u32>) -> Option<Self> {
        Some(match (number >> VERSION_SHIFT, major) {
            (0, _) => Self::Until20,
            (1 | 2, Some(21)) => Self::Of21,
            (1, _) => Self::Of22,
            (2, _) => Self::Since23,
            _ => return None,
        })
    }

    fn locations(self) -> &'static [&'static str] {
        match self {
            Self::Until20 => &["argmem", "inaccessiblemem", OTHER],
            Self::Of21 => &["argmem", "inaccessiblemem", "errnomem", OTHER],
            Self::Of22 | Self::Since23 => {
                &["argmem", "inaccessiblemem", "errnomem", OTHER, "target_mem0", "target_mem1"]
            }
        }
    }

    fn version(self) -> u64 {
        match self {
            Self::Until20 => 0,
            Self::Of21 | Self::Of22 => 1,
            Self::Since23 => 2,
        }
    }

    /// The arguments as LLVM `major` prints them; `None` if the number has an unknown location.
    pub fn spell(self, number: u64, major: Option<u32>) -> Option<String> {
        let locations = self.locations();
        // An older LLVM leaves the bits of later locations behind when it changes its own.
        let is_current = self >= Self::Of22;
        if is_current && (number ^ self.version() << VERSION_SHIFT) >> (2 * locations.len()) != 0 {
            return None;
        }
        let access_at = |position: usize| ACCESSES[(number >> (2 * position) & 3) as usize];
        let mut accesses: Vec<_> = locations.iter().copied().zip((0..).map(access_at)).collect();
        if let [.., (name, first), (_, second)] = &mut accesses[..]
            && is_current
            && major >= Some(23)
            && first == second
        {
            *name = TARGET;
            accesses.pop();
        }
        let &(_, other) = accesses.iter().find(|(name, _)| *name == OTHER)?;
        let exceptions = accesses.iter().filter(|(_, access)| *access != other);
        let mut parts: Vec<_> =
            exceptions.map(|(name, access)| format!("{name}: {access}")).collect();
        if other != "none" || parts.is_empty() {
            parts.insert(0, other.to_owned());
        }
        Some(parts.join(" , "))
    }

    /// `None` if the arguments name a location that this encoding lacks.
    pub fn number(self, module: &Module, terms: &[Term]) -> Option<u64> {
        let locations = self.locations();
        let mut accesses = vec![0; locations.len()];
        for part in terms.split(|term| *term == Term::Comma) {
            let (&Term::Word(access), label) = part.split_last()? else { return None };
            let access = ACCESSES.iter().position(|&word| word == module.text(access))? as u64;
            let names = match *label {
                [] => locations,
                [Term::Label(name)] if module.text(name) == TARGET => &TARGET_LOCATIONS,
                [Term::Label(name)] => &[module.text(name)],
                _ => return None,
            };
            for name in names {
                accesses[locations.iter().position(|location| location == name)?] = access;
            }
        }
        let bits = accesses.iter().rev().fold(0, |bits, access| bits << 2 | access);
        Some(self.version() << VERSION_SHIFT | bits)
    }
}
