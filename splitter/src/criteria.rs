//! The things in which the entry points of one image have to agree.

use std::fmt;

use kerf_ir::{GlobalId, Module, Symbol};
use kerf_passes::sycl::{self, attribute, metadata};

/// One thing that keeps entry points apart under [`Mode::Source`](crate::Mode::Source).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Criterion {
    /// `"sycl-module-id"`
    SourceFile,
    /// `"indirectly-callable"`
    VirtualFunctionSet,
    /// `"sycl-register-alloc-mode"`
    RegisterAllocation,
    /// `"sycl-grf-size"`
    RegisterFileSize,
    /// `!sycl_used_aspects`
    Aspects,
    /// `!reqd_work_group_size`
    WorkGroupSize,
    /// `!work_group_num_dim`
    WorkGroupDimensions,
    /// `!intel_reqd_sub_group_size`
    SubGroupSize,
    /// `"sycl-optlevel"`
    OptimizationLevel,
    /// `!sycl_joint_matrix`
    JointMatrices,
    /// `!sycl_joint_matrix_mad`
    JointMatrixProducts,
}

/// Where a function states its value.
enum Source {
    Attribute(&'static str),
    Integers(&'static str),
    Strings(&'static str),
}

impl Criterion {
    /// All, in the order that decides the order of the images.
    pub const ALL: &[Self] = &[
        Self::SourceFile,
        Self::VirtualFunctionSet,
        Self::RegisterAllocation,
        Self::RegisterFileSize,
        Self::Aspects,
        Self::WorkGroupSize,
        Self::WorkGroupDimensions,
        Self::SubGroupSize,
        Self::OptimizationLevel,
        Self::JointMatrices,
        Self::JointMatrixProducts,
    ];

    fn row(self) -> (&'static str, Source) {
        use Source::{Attribute, Integers, Strings};
        match self {
            Self::SourceFile => ("source file", Attribute(attribute::MODULE_ID)),
            Self::VirtualFunctionSet => ("virtual set", Attribute(attribute::INDIRECTLY_CALLABLE)),
            Self::RegisterAllocation => {
                ("register mode", Attribute(attribute::REGISTER_ALLOC_MODE))
            }
            Self::RegisterFileSize => ("register file size", Attribute(attribute::GRF_SIZE)),
            Self::Aspects => ("aspects", Integers(metadata::USED_ASPECTS)),
            Self::WorkGroupSize => ("work-group size", Integers(metadata::WORK_GROUP_SIZE)),
            Self::WorkGroupDimensions => ("dimensions", Integers(metadata::WORK_GROUP_DIMENSIONS)),
            Self::SubGroupSize => ("sub-group size", Integers(metadata::SUB_GROUP_SIZE)),
            Self::OptimizationLevel => ("optimisation level", Attribute(attribute::OPT_LEVEL)),
            Self::JointMatrices => ("joint matrices", Strings(metadata::JOINT_MATRIX)),
            Self::JointMatrixProducts => ("matrix products", Strings(metadata::JOINT_MATRIX_MAD)),
        }
    }

    /// What a function has for it, with numbers in decimal. It is empty if the function states nothing.
    pub fn values(self, module: &Module, id: GlobalId) -> Vec<Vec<u8>> {
        let bytes = |text| module.bytes(text).into_owned();
        match self.row().1 {
            Source::Attribute(key) => {
                let value = sycl::attribute_value(module, id, key);
                value.filter(|&symbol| symbol != Symbol::EMPTY).map(bytes).into_iter().collect()
            }
            Source::Integers(kind) => {
                let mut values: Vec<_> = sycl::attached_integers(module, id, kind).collect();
                if self == Self::Aspects {
                    values.sort_unstable();
                }
                values.iter().map(|value| value.to_string().into()).collect()
            }
            Source::Strings(kind) => sycl::attached(module, id, kind)
                .filter_map(|value| value.as_string())
                .map(bytes)
                .collect(),
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().0)
    }
}

/// A function's values for the criteria that `counts` accepts, spelled exactly as upstream spells
/// them, so that images get the same numbers.
pub(crate) fn key(module: &Module, id: GlobalId, counts: impl Fn(Criterion) -> bool) -> Vec<u8> {
    let mut key = Vec::new();
    for &criterion in Criterion::ALL.iter().filter(|&&criterion| counts(criterion)) {
        let is_list = !matches!(criterion.row().1, Source::Attribute(_));
        for value in criterion.values(module, id) {
            key.extend(is_list.then_some(b'-'));
            key.extend(value);
        }
        key.push(b'-');
    }
    key
}
