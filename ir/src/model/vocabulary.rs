//! What LLVM 15 to 23 know of the open vocabularies. Words that are not listed still pass through text.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// The attributes of LLVM 15 to 22 in the order in which LLVM prints them, with their numbers in bitcode.
#[rustfmt::skip]
pub(crate) const ATTRIBUTES: &[(&str, u64)] = &[
    ("allocalign", 80), ("allocptr", 81), ("alwaysinline", 2), ("argmemonly", 45), ("builtin", 35),
    ("cold", 36), ("convergent", 43), ("coro_only_destroy_when_complete", 90),
    ("coro_elide_safe", 98), ("dead_on_return", 103), ("dead_on_unwind", 91),
    ("disable_sanitizer_instrumentation", 78), ("fn_ret_thunk_extern", 84), ("hot", 72),
    ("hybrid_patchable", 95), ("immarg", 60), ("inreg", 5), ("inaccessiblememonly", 49),
    ("inaccessiblemem_or_argmemonly", 50), ("inlinehint", 4), ("jumptable", 40), ("minsize", 6),
    ("mustprogress", 70), ("naked", 7), ("nest", 8), ("noalias", 9), ("nobuiltin", 10),
    ("nocallback", 71), ("nocapture", 11), ("nocf_check", 56), ("nocreateundeforpoison", 105),
    ("nodivergencesource", 100), ("noduplicate", 12), ("noext", 99), ("nofree", 62),
    ("noimplicitfloat", 13), ("noinline", 14), ("nomerge", 66), ("noprofile", 73),
    ("norecurse", 48), ("noredzone", 16), ("noreturn", 17), ("nosanitize_bounds", 79),
    ("nosanitize_coverage", 76), ("nosync", 63), ("noundef", 68), ("nounwind", 18),
    ("nonlazybind", 15), ("nonnull", 39), ("null_pointer_is_valid", 67), ("optforfuzzing", 57),
    ("optdebug", 88), ("optsize", 19), ("optnone", 37), ("presplitcoroutine", 83),
    ("readnone", 20), ("readonly", 21), ("returned", 22), ("returns_twice", 23), ("signext", 24),
    ("safestack", 44), ("sanitize_address", 30), ("sanitize_alloc_token", 104),
    ("sanitize_hwaddress", 55), ("sanitize_memtag", 64), ("sanitize_memory", 32),
    ("sanitize_numerical_stability", 93), ("sanitize_realtime", 96),
    ("sanitize_realtime_blocking", 97), ("sanitize_thread", 31), ("sanitize_type", 101),
    ("shadowcallstack", 58), ("skipprofile", 85), ("speculatable", 53),
    ("speculative_load_hardening", 59), ("ssp", 26), ("sspreq", 27), ("sspstrong", 28),
    ("strictfp", 54), ("swiftasync", 75), ("swifterror", 47), ("swiftself", 46),
    ("willreturn", 61), ("writable", 89), ("writeonly", 52), ("zeroext", 34), ("byref", 69),
    ("byval", 3), ("elementtype", 77), ("inalloca", 38), ("preallocated", 65), ("sret", 29),
    ("align", 1), ("allockind", 82), ("allocsize", 51), ("captures", 102), ("dereferenceable", 41),
    ("dereferenceable_or_null", 42), ("memory", 86), ("nofpclass", 87), ("alignstack", 25),
    ("uwtable", 33), ("vscale_range", 74), ("range", 92), ("initializes", 94),
];

/// The attributes that came with LLVM 23: name, number, and the older one after which it is printed.
const ATTRIBUTES_OF_23: [(&str, u64, &str); 4] = [
    ("denormal_fpenv", 106, "captures"),
    ("nooutline", 107, "nomerge"),
    ("flatten", 108, "disable_sanitizer_instrumentation"),
    ("noipa", 109, "nofree"),
];

#[rustfmt::skip]
const CONVENTIONS: &[(&str, u32)] = &[
    ("ccc", 0), ("fastcc", 8), ("coldcc", 9), ("ghccc", 10), ("anyregcc", 13),
    ("preserve_mostcc", 14), ("preserve_allcc", 15), ("swiftcc", 16), ("cxx_fast_tlscc", 17),
    ("tailcc", 18), ("cfguard_checkcc", 19), ("swifttailcc", 20), ("preserve_nonecc", 21),
    ("x86_stdcallcc", 64), ("x86_fastcallcc", 65), ("arm_apcscc", 66), ("arm_aapcscc", 67),
    ("arm_aapcs_vfpcc", 68), ("msp430_intrcc", 69), ("x86_thiscallcc", 70), ("ptx_kernel", 71),
    ("ptx_device", 72), ("spir_func", 75), ("spir_kernel", 76), ("intel_ocl_bicc", 77),
    ("x86_64_sysvcc", 78), ("win64cc", 79), ("x86_vectorcallcc", 80), ("hhvmcc", 81),
    ("hhvm_ccc", 82), ("x86_intrcc", 83), ("avr_intrcc", 84), ("avr_signalcc", 85),
    ("amdgpu_vs", 87), ("amdgpu_gs", 88), ("amdgpu_ps", 89), ("amdgpu_cs", 90),
    ("amdgpu_kernel", 91), ("x86_regcallcc", 92), ("amdgpu_hs", 93), ("amdgpu_ls", 95),
    ("amdgpu_es", 96), ("aarch64_vector_pcs", 97), ("aarch64_sve_vector_pcs", 98),
    ("amdgpu_gfx", 100), ("aarch64_sme_preservemost_from_x0", 102),
    ("aarch64_sme_preservemost_from_x2", 103), ("amdgpu_cs_chain", 104),
    ("amdgpu_cs_chain_preserve", 105), ("m68k_rtdcc", 106), ("graalcc", 107),
    ("riscv_vector_cc", 110), ("aarch64_sme_preservemost_from_x1", 111), ("riscv_vls_cc(32)", 112),
    ("riscv_vls_cc(64)", 113), ("riscv_vls_cc(128)", 114), ("riscv_vls_cc(256)", 115),
    ("riscv_vls_cc(512)", 116), ("riscv_vls_cc(1024)", 117), ("riscv_vls_cc(2048)", 118),
    ("riscv_vls_cc(4096)", 119), ("riscv_vls_cc(8192)", 120), ("riscv_vls_cc(16384)", 121),
    ("riscv_vls_cc(32768)", 122), ("riscv_vls_cc(65536)", 123), ("amdgpu_gfx_whole_wave", 124),
    ("cheriot_compartmentcallcc", 125), ("cheriot_compartmentcalleecc", 126),
    ("cheriot_librarycallcc", 127),
];

/// The kinds of attachment that have a fixed number, which is their position.
#[rustfmt::skip]
pub(crate) const ATTACHMENT_KINDS: &[&str] = &[
    "dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope",
    "noalias", "nontemporal", "llvm.mem.parallel_loop_access", "nonnull", "dereferenceable",
    "dereferenceable_or_null", "make.implicit", "unpredictable", "invariant.group", "align",
    "llvm.loop", "type", "section_prefix", "absolute_symbol", "associated", "callees", "irr_loop",
    "llvm.access.group", "callback", "llvm.preserve.access.index", "vcall_visibility", "noundef",
    "annotation", "nosanitize", "func_sanitize", "exclude", "memprof", "callsite", "kcfi_type",
    "pcsections", "DIAssignID", "coro.outside.frame", "mmra", "noalias.addrspace", "callee_type",
    "nofree", "captures", "alloc_token", "implicit.ref",
];

/// The position of an attribute in [`ATTRIBUTES`].
pub(crate) fn attribute_rank(name: &str) -> Option<usize> {
    static RANKS: LazyLock<FxHashMap<&str, usize>> =
        LazyLock::new(|| ATTRIBUTES.iter().map(|&(name, _)| name).zip(0..).collect());
    RANKS.get(name).copied()
}

/// The position in [`ATTRIBUTES`] after which LLVM 23 prints an attribute that it added or moved.
/// `previous` is that of the attribute before it in the input.
pub(crate) fn rank_before(name: &str, has_arguments: bool, previous: usize) -> Option<usize> {
    // Without a size, only its place tells which version printed it.
    if name == "dead_on_return" && (has_arguments || attribute_rank(name) < Some(previous)) {
        return attribute_rank("captures");
    }
    let (.., before) = ATTRIBUTES_OF_23.iter().find(|(new, ..)| *new == name)?;
    attribute_rank(before)
}

fn numbered_attributes() -> impl Iterator<Item = (&'static str, u64)> {
    ATTRIBUTES.iter().copied().chain(ATTRIBUTES_OF_23.map(|(name, number, _)| (name, number)))
}

pub(crate) fn attribute_number(name: &str) -> Option<u64> {
    numbered_attributes().find(|(known, _)| *known == name).map(|(_, number)| number)
}

pub(crate) fn attribute_name(number: u64) -> Option<&'static str> {
    numbered_attributes().find(|(_, known)| *known == number).map(|(name, _)| name)
}

pub(crate) fn convention_number(keyword: &str) -> Option<u32> {
    CONVENTIONS.iter().find(|&&(word, _)| word == keyword).map(|&(_, number)| number)
}

pub(crate) fn convention_keyword(number: u32) -> Option<&'static str> {
    CONVENTIONS
        .binary_search_by_key(&number, |&(_, number)| number)
        .ok()
        .map(|at| CONVENTIONS[at].0)
}
