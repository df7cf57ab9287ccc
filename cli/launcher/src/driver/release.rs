//! The compiler releases with which kerf's own steps were tried.

use kerf_splitter::Compat;

/// A release of oneAPI on which the test programs link and run with kerf's own post-link step.
#[derive(Debug, PartialEq)]
pub struct Release {
    version: &'static str,
    /// The behaviour that its runtime needs.
    pub compat: Compat,
}

/// 2025.1 and 2025.2 need no value of their own. Their runtimes load the bfloat16 library by a bit in an
/// image's `DeviceLibReqMask`, and the split sets that bit for any driver that passes no `-device-lib-dir`.
const TRIED: [Release; 4] = [
    Release { version: "2024.2.1", compat: Compat::Mid2024 },
    Release { version: "2025.1.0", compat: Compat::Late2025 },
    Release { version: "2025.2.0", compat: Compat::Late2025 },
    Release { version: "2025.3.2", compat: Compat::Late2025 },
];

/// `banner` is what the driver says of its version.
pub fn tried(banner: &str) -> Option<&'static Release> {
    let (_, rest) = banner.split_once("oneAPI DPC++/C++ Compiler ")?;
    let version = rest.split_whitespace().next()?;
    TRIED.iter().find(|release| release.version == version)
}

#[cfg(test)]
mod tests {
    use super::Compat::{Late2025, Mid2024};

    #[test]
    fn only_the_very_release_counts() {
        let compat = |version| {
            super::tried(&format!("Intel(R) oneAPI DPC++/C++ Compiler {version} (x)\n"))
                .map(|release| release.compat)
        };
        let versions = ["2024.2.1", "2025.3.2", "2025.3.20", "2025.3", "2026.0.0"];
        assert_eq!(versions.map(compat), [Some(Mid2024), Some(Late2025), None, None, None]);
        assert_eq!(super::tried("clang version 23.0.0git"), None);
    }
}
