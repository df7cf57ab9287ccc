//! What each compilation target can run.

use std::fmt;

use indexmap::IndexMap;

use crate::{Aspect, Requirements};

/// Targets by name. The default has those that intel/llvm knew in mid-2025, and its later
/// names for families of them.
#[derive(Clone, Debug)]
pub struct Devices {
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
    aspects: Vec<String>,
    sub_group_sizes: Vec<u32>,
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
    /// A line has a name, its aspects and its sub-group sizes, set apart by tabs or spaces. A list
    /// is joined by commas, and `-` is an empty one. A line of titles that starts with `name`,
    /// a fourth column and comments from `#` on are skipped.
    pub fn add(&mut self, text: &[u8]) -> Result<(), DeviceFileError> {
        fn list(cell: &str) -> impl Iterator<Item = &str> {
            cell.split(',').filter(|&it| it != "-")
        }
        for (line, text) in crate::table::lines(text) {
            let fault = |problem| DeviceFileError { line, problem };
            let text = text.split(|&byte| byte == b'#').next().unwrap_or_default();
            let text = str::from_utf8(text).map_err(|_| fault("the text is not UTF-8".into()))?;
            match Vec::from_iter(text.split_whitespace())[..] {
                [] | ["name", ..] => {}
                [name, aspects, sizes] | [name, aspects, sizes, _] => {
                    let size = |it: &str| {
                        it.parse().map_err(|_| fault(format!("'{it}' is not a sub-group size")))
                    };
                    let sub_group_sizes = list(sizes).map(size).collect::<Result<_, _>>()?;
                    let aspects = list(aspects).map(str::to_owned).collect();
                    self.devices.insert(name.to_owned(), Device { aspects, sub_group_sizes });
                }
                _ => return Err(fault("expected a name, aspects and sub-group sizes".into())),
            }
        }
        Ok(())
    }

    /// The device or family with this name.
    pub fn get(&self, name: &str) -> Option<&Device> {
        self.devices.get(name).or_else(|| self.families.get(name))
    }

    /// The names of all devices, without those of families.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.devices.keys().map(String::as_str)
    }
}

impl Device {
    /// What keeps an image off this device: nothing, if it can run it.
    pub fn unmet(&self, required: &Requirements) -> Vec<Unmet> {
        let lacks =
            |it: &&Aspect| !it.name.as_ref().is_some_and(|name| self.aspects.contains(name));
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
}
