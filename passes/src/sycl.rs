//! SYCL's vocabulary: the attributes, metadata and names that its compilers give a meaning.

use kerf_ir::{Attachment, CallingConv, GlobalId, Metadata, Module, NodeId, Symbol};
use rustc_hash::FxHashSet;

/// The keys of string attributes.
pub mod attribute {
    /// The source file of a kernel or of a `SYCL_EXTERNAL` function.
    pub const MODULE_ID: &str = "sycl-module-id";
    /// Marks the entry points of an image.
    pub const ENTRY_POINT: &str = "sycl-entry-point";
    /// The set to which a virtual function belongs.
    pub const INDIRECTLY_CALLABLE: &str = "indirectly-callable";
    /// The sets of virtual functions that a kernel uses, joined by commas.
    pub const CALLS_INDIRECTLY: &str = "calls-indirectly";
    /// Marks a function that a call through a pointer may reach.
    pub const REFERENCED_INDIRECTLY: &str = "referenced-indirectly";
    /// How the backend is to allocate a kernel's registers.
    pub const REGISTER_ALLOC_MODE: &str = "sycl-register-alloc-mode";
    /// The size of the register file that a kernel asks for.
    pub const GRF_SIZE: &str = "sycl-grf-size";
    /// The level at which a function's source file was optimised.
    pub const OPT_LEVEL: &str = "sycl-optlevel";
    /// The size of a `device_global`, which only those have.
    pub const DEVICE_GLOBAL_SIZE: &str = "sycl-device-global-size";
    /// Whether a `device_global` lives in an image and not in memory that the runtime allocates.
    pub(crate) const DEVICE_IMAGE_SCOPE: &str = "sycl-device-image-scope";
    /// The size of a host pipe, which only those have.
    pub const HOST_PIPE_SIZE: &str = "sycl-host-pipe-size";
    /// The name by which the host knows a variable.
    pub const UNIQUE_ID: &str = "sycl-unique-id";
    /// Marks a kernel that uses work-group memory without an accessor.
    pub const WORK_GROUP_STATIC: &str = "sycl-work-group-static";
    /// Marks the parameter through which a kernel gets that memory.
    pub const IMPLICIT_LOCAL_ARG: &str = "sycl-implicit-local-arg";
}

/// The kinds of attachments and the names of module-level lists.
pub mod metadata {
    /// The optional device features that a function needs.
    pub const USED_ASPECTS: &str = "sycl_used_aspects";
    /// The list that gives the name and number of each such feature.
    pub const ASPECTS: &str = "sycl_aspects";
    /// The devices to which a function is tied.
    pub const FIXED_TARGETS: &str = "sycl_fixed_targets";
    /// The attachments that list such features, each as a number or as a pair of name and number.
    pub const ASPECT_LISTS: &[&str] = &[USED_ASPECTS, "sycl_declared_aspects", FIXED_TARGETS];
    /// The work-group size that a kernel requires.
    pub const WORK_GROUP_SIZE: &str = "reqd_work_group_size";
    /// How many dimensions of that size the source gave.
    pub const WORK_GROUP_DIMENSIONS: &str = "work_group_num_dim";
    /// The largest work-group size of a kernel, by dimension.
    pub const MAX_WORK_GROUP_SIZE: &str = "max_work_group_size";
    /// The largest work-group size of a kernel, in all.
    pub const MAX_LINEAR_WORK_GROUP_SIZE: &str = "max_linear_work_group_size";
    /// The sub-group size that a kernel requires.
    pub const SUB_GROUP_SIZE: &str = "intel_reqd_sub_group_size";
    /// The shapes of the joint matrices that a function uses.
    pub const JOINT_MATRIX: &str = "sycl_joint_matrix";
    /// The shapes of its joint-matrix multiplications.
    pub const JOINT_MATRIX_MAD: &str = "sycl_joint_matrix_mad";
    /// For each original parameter of a kernel, whether it was optimised away.
    pub const OMITTED_ARGUMENTS: &str = "sycl_kernel_omit_args";
    /// For each parameter that the host passes to a kernel, its kind, size and offset.
    pub(crate) const KERNEL_PARAMETERS: &str = "sycl_kernel_params";
    /// Marks an ESIMD function.
    pub(crate) const EXPLICIT_SIMD: &str = "sycl_explicit_simd";
    /// The list of kernels that the host can look up under another name.
    pub const REGISTERED_KERNELS: &str = "sycl_registered_kernels";
    /// The list of facts about the functions and variables of an NVPTX module.
    pub const NVVM_ANNOTATIONS: &str = "nvvm.annotations";
    /// The same for an AMDGPU module.
    pub const AMDGCN_ANNOTATIONS: &str = "amdgcn.annotations";
}

/// The functions of a module that the host can launch.
#[derive(Clone, Debug)]
pub struct Kernels(FxHashSet<GlobalId>);

impl Kernels {
    /// Finds them by their calling convention or, as in older NVPTX code, by an annotation.
    pub fn new(module: &Module) -> Self {
        const CONVENTIONS: [CallingConv; 3] =
            [CallingConv::SPIR_KERNEL, CallingConv::PTX_KERNEL, CallingConv::AMDGPU_KERNEL];
        let declared = (module.global_ids().iter().copied())
            .filter(|&id| convention(module, id).is_some_and(|found| CONVENTIONS.contains(&found)));
        Self(declared.chain(annotated_kernels(module, metadata::NVVM_ANNOTATIONS)).collect())
    }

    /// Whether the global is a kernel, be it defined or declared.
    pub fn contains(&self, id: GlobalId) -> bool {
        self.0.contains(&id)
    }
}

/// The functions that a list of annotations calls kernels.
pub(crate) fn annotated_kernels(module: &Module, list: &str) -> impl Iterator<Item = GlobalId> {
    let entries = module.named_metadata(list).unwrap_or_default();
    entries.iter().filter_map(|&entry| annotated_kernel(module, entry))
}

/// The function of an entry such as `!{ptr @f, !"maxntidx", i32 8, !"kernel", i32 1}`.
fn annotated_kernel(module: &Module, entry: NodeId) -> Option<GlobalId> {
    let pairs = module.node(entry).fields.get(1..)?;
    let is_kernel = pairs.chunks_exact(2).any(|pair| {
        pair[0].value.as_string().is_some_and(|key| module.text(key) == "kernel")
            && integer(module, pair[1].value).is_some_and(|value| value != 0)
    });
    annotated_global(module, entry).filter(|_| is_kernel)
}

/// The global that an entry of a list such as `!nvvm.annotations` describes: its first operand.
pub fn annotated_global(module: &Module, entry: NodeId) -> Option<GlobalId> {
    let mut subject = None;
    module.for_each_global_in(module.node(entry).get(0)?.as_const()?, |id| subject = Some(id));
    subject.filter(|&id| module.contains(id))
}

/// Gives a global an attachment, in the place of any of its kind.
pub(crate) fn attach(module: &mut Module, id: GlobalId, kind: &str, node: NodeId) {
    let kind = module.intern(kind);
    let attachments = &mut module.global_mut(id).attachments;
    match attachments.iter_mut().find(|attachment| attachment.kind == kind) {
        Some(old) => old.node = node,
        None => attachments.push(Attachment { kind, node }),
    }
}

/// The calling convention of a global that is a function.
pub fn convention(module: &Module, id: GlobalId) -> Option<CallingConv> {
    Some(module.signature(module.global(id).function()?.signature).convention)
}

/// The value of a global's string attribute.
pub fn attribute_value(module: &Module, id: GlobalId, key: &str) -> Option<Symbol> {
    module.string_attribute(module.global_attributes(id), key)
}

/// Whether a global has a string attribute, with any value.
pub fn has_attribute(module: &Module, id: GlobalId, key: &str) -> bool {
    attribute_value(module, id, key).is_some()
}

/// The operands of a global's attachment; none if it lacks one of that kind.
pub fn attached<'a>(
    module: &'a Module,
    id: GlobalId,
    kind: &str,
) -> impl Iterator<Item = Metadata> + use<'a> {
    module.attachment(id, kind).into_iter().flat_map(|node| module.node(node).values())
}

/// The integers in a global's attachment, read as unsigned. An aspect may be given as a pair of its
/// name and number, which counts as the number.
pub fn attached_integers<'a>(
    module: &'a Module,
    id: GlobalId,
    kind: &str,
) -> impl Iterator<Item = u64> + use<'a> {
    attached(module, id, kind).filter_map(|value| match value {
        Metadata::Node(pair) => integer(module, module.node(pair).get(1)?),
        _ => integer(module, value),
    })
}

pub(crate) fn integer(module: &Module, value: Metadata) -> Option<u64> {
    module.unsigned(value.as_const()?)
}

/// Whether the module's target is SPIR or SPIR-V.
pub fn targets_spir(module: &Module) -> bool {
    module.triple.is_some_and(|triple| module.text(triple).starts_with("spir"))
}

/// Whether this is the mangled name of a function that the device's own compiler supplies.
pub fn is_builtin_name(name: &str) -> bool {
    name.strip_prefix("_Z").is_some_and(|rest| {
        let rest = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        ["__spirv_", "__sycl_", "__esimd_"].iter().any(|prefix| rest.starts_with(prefix))
    })
}

/// Whether the name is an intrinsic's, a builtin's or starts with `__`: no user has to define it.
pub fn is_reserved_name(name: &str) -> bool {
    name.starts_with("llvm.") || name.starts_with("__") || is_builtin_name(name)
}

/// Whether this names one of the device library's conversions between `float` and `bfloat16`.
pub fn is_bfloat16_conversion(name: &str) -> bool {
    ["__devicelib_ConvertFToBF16INTEL", "__devicelib_ConvertBF16ToFINTEL"]
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix))
        .any(|width| ["", "Vec1", "Vec2", "Vec3", "Vec4", "Vec8", "Vec16"].contains(&width))
}

/// Whether the global is a function that one image may take from another, where images are allowed
/// to depend on each other.
pub fn is_importable(module: &Module, id: GlobalId) -> bool {
    let (global, name) = (module.global(id), module.global_name(id));
    global.function().is_some()
        && (global.is_declaration() || has_attribute(module, id, attribute::MODULE_ID))
        && !is_reserved_name(name)
        // The name of a type, which a kernel has, may start in any way.
        && (name.starts_with("_ZTS") || !demangle(name).is_some_and(|readable| readable.starts_with("__")))
}

/// Whether the global is a function in the explicit-SIMD extension.
pub fn is_esimd(module: &Module, id: GlobalId) -> bool {
    module.attachment(id, metadata::EXPLICIT_SIMD).is_some()
}

/// Whether the global is a `device_global` that must be in only one image.
pub fn has_image_scope(module: &Module, id: GlobalId) -> bool {
    module.global(id).variable().is_some()
        && has_attribute(module, id, attribute::DEVICE_GLOBAL_SIZE)
        && attribute_value(module, id, attribute::DEVICE_IMAGE_SCOPE)
            .is_some_and(|value| module.text(value) != "false")
}

/// A C++ name as its source spells it. A kernel has the name of the type that names it.
pub fn demangle(name: &str) -> Option<String> {
    let parse = |name: &str| {
        let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name))?.ok()?;
        let text = symbol.demangle().ok()?;
        Some(text.strip_prefix("typeinfo name for ").map(str::to_owned).unwrap_or(text))
    };
    parse(name).or_else(|| Some(parse(name.strip_suffix("_with_offset")?)? + " [with offset]"))
}

/// The name of a global, [demangled](demangle) if it can be.
pub fn readable_name(module: &Module, id: GlobalId) -> String {
    let name = module.global_name(id);
    demangle(name).unwrap_or_else(|| name.to_owned())
}

/// The numbers and names of the optional device features, as `!sycl_aspects` lists them.
pub fn aspect_names(module: &Module) -> impl Iterator<Item = (u64, Symbol)> {
    let entries = module.named_metadata(metadata::ASPECTS).unwrap_or_default();
    entries.iter().filter_map(|&entry| named_aspect(module, entry))
}

/// All that the module says of those numbers and names, perhaps with repeats: [`aspect_names`], and
/// then the pairs in its functions' own lists. Compilers drop `!sycl_aspects` before the link.
pub fn stated_aspect_names(module: &Module) -> impl Iterator<Item = (u64, Symbol)> {
    let listed = module.global_ids().iter().flat_map(move |&id| {
        metadata::ASPECT_LISTS.iter().flat_map(move |kind| attached(module, id, kind))
    });
    aspect_names(module).chain(listed.filter_map(|pair| named_aspect(module, pair.as_node()?)))
}

/// The number and name in a pair such as `!{!"fp64", i32 6}`.
pub fn named_aspect(module: &Module, pair: NodeId) -> Option<(u64, Symbol)> {
    let pair = module.node(pair);
    Some((integer(module, pair.get(1)?)?, pair.get(0)?.as_string()?))
}

/// The sanitizer that instrumented the module (`asan`, `msan` or `tsan`), and its table of kernels:
/// the first, if there is one for each source file.
pub fn sanitizer_table(module: &Module) -> Option<(&'static str, GlobalId)> {
    sanitizer_tables(module).first().map(|table| (table.sanitizer, table.id))
}

/// A sanitizer's table of kernels.
pub(crate) struct SanitizerTable<'m> {
    pub sanitizer: &'static str,
    pub id: GlobalId,
    /// What newer compilers append to its name, to tell the tables of source files apart.
    pub suffix: &'m str,
}

/// All such tables, by sanitizer and then in module order.
pub(crate) fn sanitizer_tables(module: &Module) -> Vec<SanitizerTable<'_>> {
    let prefixes = [
        ("asan", "__AsanKernelMetadata"),
        ("msan", "__MsanKernelMetadata"),
        ("tsan", "__TsanKernelMetadata"),
    ];
    let tables_of = |(sanitizer, prefix)| {
        module.globals().filter(|(_, global)| global.variable().is_some()).filter_map(
            move |(id, _)| {
                let suffix = module.global_name(id).strip_prefix(prefix)?;
                Some(SanitizerTable { sanitizer, id, suffix })
            },
        )
    };
    prefixes.into_iter().flat_map(tables_of).collect()
}
