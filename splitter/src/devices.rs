//! What each compilation target can run.

mod row;

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexMap;

use crate::{Aspect, Requirements};

/// Targets by name. The default has those that intel/llvm knew in mid-2025, and its later
/// names for families of them.
#[derive(Clone, Debug)]
pub struct Devices {
    /// By their names in lower case.
    devices: IndexMap<String, Device>,
    families: IndexMap<&'static str, Device>,
}

/// Each name that only newer tables have, and a device that supports the same.
const FAMILIES: [(&str, &str); 6] = [
    ("intel_gpu_dg2", "intel_gpu_acm_g10"),
    ("intel_gpu_mtl", "intel_gpu_mtl_h"),
    ("intel_gpu_bmg", "intel_gpu_pvc"),
    ("intel_gpu_ptl", "intel_gpu_pvc"),
    ("intel_cpu_spr", "x86_64"),
    ("intel_cpu_gnr", "x86_64"),
];

/// What a target supports.
#[derive(Clone, Debug)]
pub struct Device {
    name: String,
    /// In lower case.
    aspects: BTreeSet<String>,
    sub_group_sizes: BTreeSet<u32>,
}

/// Something that an image requires and a device lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unmet {
    /// An optional feature. No device has one whose name the module does not give.
    Aspect(Aspect),
    /// This sub-group size.
    SubGroupSize(u32),
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Aspect(aspect) if aspect.name.is_none() => {
                write!(f, "{aspect} (not named in !sycl_aspects)")
            }
            Self::Aspect(aspect) => aspect.fmt(f),
            Self::SubGroupSize(size) => write!(f, "sub-group size {size}"),
        }
    }
}

/// Why a file is not a table of devices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct DeviceFileError {
    line: usize,
    problem: String,
}

impl Default for Devices {
    fn default() -> Self {
        let mut all = Self { devices: IndexMap::new(), families: IndexMap::new() };
        all.add(include_bytes!("devices.tsv")).expect("the embedded table is well-formed");
        all.families = FAMILIES.map(|(family, like)| (family, all.devices[like].clone())).into();
        all
    }
}

impl Devices {
    /// Adds the devices of a file, which replace any of the same names.
    ///
    /// A line has a name, its aspects and its sub-group sizes, in any letter case and set apart by
    /// space, commas, semicolons or bars. `-` is an empty list. A line of titles, a fourth column of
    /// 0, 1 or a word, and comments from `#` on are skipped.
    pub fn add(&mut self, text: &[u8]) -> Result<(), DeviceFileError> {
        let mut added = IndexMap::<_, Device>::new();
        for (line, text) in lines(text) {
            let fault = |problem| DeviceFileError { line, problem };
            let text = text.split(|&byte| byte == b'#').next().unwrap_or_default();
            let text = str::from_utf8(text).ok().filter(|text| !text.contains('\0'));
            let text = text.ok_or_else(|| fault("the text is not UTF-8".into()))?;
            let Some(device) = row::parse(text).map_err(fault)? else { continue };
            let first = added.entry(device.name.to_lowercase()).or_insert_with(|| device.clone());
            if first.aspects != device.aspects || first.sub_group_sizes != device.sub_group_sizes {
                return Err(fault(format!(
                    "an earlier line describes '{}' otherwise",
                    device.name
                )));
            }
        }
        self.devices.extend(added);
        Ok(())
    }

    /// The device or family with this name, in any letter case.
    pub fn get(&self, name: &str) -> Option<&Device> {
        let name = name.to_lowercase();
        self.devices.get(&name).or_else(|| self.families.get(name.as_str()))
    }

    /// The names of all devices, without those of families.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.devices.values().map(|device| device.name.as_str())
    }

    /// The names of the families.
    pub fn family_names(&self) -> impl Iterator<Item = &str> {
        self.families.keys().copied()
    }

    /// The aspects that some device has, in lower case.
    pub fn aspects(&self) -> BTreeSet<&str> {
        self.devices.values().flat_map(|device| &device.aspects).map(String::as_str).collect()
    }
}

/// The lines with their numbers, whether they end in LF, CRLF or CR.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let lines =
        text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    (1..).zip(lines.flat_map(|line| line.split(|&byte| byte == b'\r')))
}

impl Device {
    /// What keeps an image off this device: nothing, if it can run it.
    pub fn unmet(&self, required: &Requirements) -> Vec<Unmet> {
        let lacks = |aspect: &&Aspect| {
            !aspect
                .name
                .as_ref()
                .is_some_and(|name| self.aspects.contains(&name.to_ascii_lowercase()))
        };
        // ESIMD kernels all state a size of 1, which says nothing about the device.
        let size = (required.sub_group_size)
            .filter(|size| !required.is_esimd && !self.sub_group_sizes.contains(size));
        let aspects = required.aspects.iter().filter(lacks).cloned().map(Unmet::Aspect);
        aspects.chain(size.map(Unmet::SubGroupSize)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_filters_until_a_file_replaces_it() {
        let aspects = vec![Aspect { number: 6, name: Some("fp64".into()) }];
        let required = Requirements { aspects, sub_group_size: Some(8), is_esimd: false };
        let unmet = |devices: &Devices, name| {
            let unmet = devices.get(name).unwrap().unmet(&required);
            Vec::from_iter(unmet.iter().map(Unmet::to_string)).join(", ")
        };
        let mut devices = Devices::default();
        let expected = ["fp64", "", "sub-group size 8", "sub-group size 8", "", ""];
        assert_eq!(FAMILIES.map(|(family, _)| unmet(&devices, family)), expected);

        devices.add(b"intel_gpu_dg2 fp64 8").unwrap();
        assert_eq!(unmet(&devices, "intel_gpu_dg2"), "");
    }

    #[test]
    fn a_table_means_the_same_however_it_is_typed() {
        for table in [
            "board fp16,fp64 8,16",
            "Name Aspects Sizes\r\nBOARD  FP64,Fp16  8,16\r\n",
            "# devices\rboard fp64;fp16 8;16\r",
            "board\tfp64, fp16\t8, 16\t1",
            "board fp64 fp16 8 16 checked",
            "name,aspects,sizes,more\nboard,\"fp64,fp16\",\"8,16\",1\n,,,\n",
            "board;fp64,fp16;8,16;0",
            "|---|---|---|\n| board | aspect::fp64, sycl::aspect::fp16 | 8, 16 |",
        ] {
            let mut devices = Devices::default();
            devices.add(table.as_bytes()).unwrap();
            let board = devices.get("board").unwrap();
            assert_eq!(Vec::from_iter(&board.aspects), ["fp16", "fp64"], "{table}");
            assert_eq!(board.sub_group_sizes, [8, 16].into(), "{table}");
        }
    }

    #[test]
    fn a_size_of_one_is_not_taken_for_the_fourth_column() {
        let mut devices = Devices::default();
        devices.add(b"scalar - 1\nboth - 8,1\nflagged - - 1").unwrap();
        let sizes = |name| Vec::from_iter(devices.get(name).unwrap().sub_group_sizes.clone());
        assert_eq!(["scalar", "both", "flagged"].map(sizes), [vec![1], vec![1, 8], vec![]]);
    }

    #[test]
    fn a_doubtful_row_is_an_error() {
        for (table, problem) in [
            ("board 6 8", "line 1: expected a name, aspects by name"),
            ("\rboard fp64", "line 2: expected a name"),
            ("board fp64 816", "line 1: '816' is not a sub-group size"),
            ("board fp64 8 fp16", "line 1: 'fp16' is not a sub-group size"),
            ("board fp64+fp16 8", "line 1: \"fp64+fp16\" is not the name of an aspect"),
            ("board fp64 8\nBoard fp16 8", "line 2: an earlier line describes 'Board' otherwise"),
        ] {
            let error = Devices::default().add(table.as_bytes()).unwrap_err().to_string();
            assert!(error.starts_with(problem), "{table}: {error}");
        }
    }
}
