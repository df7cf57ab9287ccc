//! The compiler releases with which kerf's own steps were tried.

use kerf_splitter::Compat;

use crate::command_line::common;

pub const UNTRIED: &str =
    "kerf was not tried with this compiler's release; KERF_COMPAT vouches for it";

/// What is known of a compiler's release. Each value is the behaviour that its runtime needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Release {
    Tried(Compat),
    /// By the user, with `KERF_COMPAT`.
    Vouched(Compat),
    Unknown,
}

/// The releases of oneAPI on which the test programs link and run with kerf's own steps.
///
/// 2025.1 and 2025.2 need no value of their own. Their runtimes load the bfloat16 library by a bit in an
/// image's `DeviceLibReqMask`, and the split sets that bit for any driver that passes no `-device-lib-dir`.
const TRIED: [(&str, Compat); 4] = [
    ("2024.2.1", Compat::Mid2024),
    ("2025.1.0", Compat::Late2025),
    ("2025.2.0", Compat::Late2025),
    ("2025.3.2", Compat::Late2025),
];

impl Release {
    /// `banner` is what the driver says of its version.
    pub fn of(banner: &str) -> Self {
        let vouched = || common::chosen_compat().ok().flatten().map(Self::Vouched);
        tried(banner).map(Self::Tried).or_else(vouched).unwrap_or(Self::Unknown)
    }

    /// Whether its runtime reads the SPIR-V that kerf writes. Those of 2024 are older than some of its
    /// forms. Vouching is not enough, since a new release may use what its own translator alone knows.
    pub fn takes_own_spirv(self) -> bool {
        matches!(self, Self::Tried(compat) if compat != Compat::Mid2024)
    }

    pub fn compat(self) -> Option<Compat> {
        match self {
            Self::Tried(compat) | Self::Vouched(compat) => Some(compat),
            Self::Unknown => None,
        }
    }
}

fn tried(banner: &str) -> Option<Compat> {
    let (_, rest) = banner.split_once("oneAPI DPC++/C++ Compiler ")?;
    let version = rest.split_whitespace().next()?;
    TRIED.iter().find(|release| release.0 == version).map(|release| release.1)
}

#[cfg(test)]
mod tests {
    use super::Compat::{Late2025, Mid2024};

    #[test]
    fn only_the_very_release_counts() {
        let compat =
            |version| super::tried(&format!("Intel(R) oneAPI DPC++/C++ Compiler {version} (x)\n"));
        let versions = ["2024.2.1", "2025.3.2", "2025.3.20", "2025.3", "2026.0.0"];
        assert_eq!(versions.map(compat), [Some(Mid2024), Some(Late2025), None, None, None]);
        assert_eq!(super::tried("clang version 23.0.0git"), None);
    }
}
