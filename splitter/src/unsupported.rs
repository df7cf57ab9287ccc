//! Refusing the modules whose images would come out wrong.

use kerf_ir::{GlobalId, Module};
use kerf_passes::sycl::{self, attribute, metadata};

use crate::{Error, Options};

const SPEC_CONSTANT_READS: [&str; 3] = [
    "_Z37__sycl_getScalar2020SpecConstantValue",
    "_Z40__sycl_getComposite2020SpecConstantValue",
    "llvm.sycl.alloca.",
];
const SANITIZER_TABLES: [&str; 3] =
    ["__AsanKernelMetadata", "__MsanKernelMetadata", "__TsanKernelMetadata"];

/// Fails at the first global that needs a post-link step which this library lacks.
pub(crate) fn check(module: &Module, options: &Options) -> Result<(), Error> {
    module.global_ids().iter().try_for_each(|&id| match missing_work(module, id, options) {
        Some(work) => Err(Error::Unsupported { work, symbol: module.global_name(id).to_owned() }),
        None => Ok(()),
    })
}

fn missing_work(module: &Module, id: GlobalId, options: &Options) -> Option<&'static str> {
    let name = module.global_name(id);
    if module.attachment(id, metadata::EXPLICIT_SIMD).is_some() {
        Some("the separation of ESIMD code")
    } else if name.starts_with("_Z33__regcall3____builtin_invoke_simd") {
        Some("the lowering of invoke_simd")
    } else if SANITIZER_TABLES.contains(&name) {
        Some("the rewriting of sanitizer metadata")
    } else if name.starts_with("_Z19__spirv_AccessChain") || name == "joint_matrix_layout_to_spv" {
        Some("the joint-matrix transformation")
    } else if options.spec_constants.is_some()
        && SPEC_CONSTANT_READS.iter().any(|prefix| name.starts_with(prefix))
    {
        Some("the lowering of specialization constants")
    } else if options.device_globals
        && sycl::has_attribute(module, id, attribute::DEVICE_GLOBAL_SIZE)
    {
        Some("the processing of device globals")
    } else {
        None
    }
}
