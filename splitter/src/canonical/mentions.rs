//! The uses of a symbol that no graph shows: by assembly, by a string attribute or by the backend.

use kerf_ir::{Attribute, ConstantKind, GlobalId, Module, Symbol};
use rustc_hash::FxHashSet;

use super::build_marks::MODULE_IDS;

/// What targets put before a symbol's name in assembly.
const SYMBOL_PREFIXES: [&[u8]; 5] = [b"_", b".L", b"L", b"L_", b"l_"];

/// The C functions to which a backend may lower an instruction or intrinsic. The mathematical ones
/// also come with the endings `f` and `l`.
const LIBRARY_CALLS: &str = "abort acos asin atan atan2 bcmp bzero cbrt ceil copysign cos cosh exp \
    exp10 exp2 fabs floor fma fmax fmin fmod free frexp ldexp llrint llround log log10 log2 lrint \
    lround malloc memcmp memcpy memmove memset modf nearbyint pow printf rint round roundeven sin \
    sincos sinh sqrt tan tanh trunc vprintf";

/// Whether a backend may make up a call of this name, which a local function would then capture.
pub(super) fn is_library_call(name: &[u8]) -> bool {
    let for_double = name.strip_suffix(b"f").or(name.strip_suffix(b"l")).unwrap_or(name);
    name.starts_with(b"__")
        || LIBRARY_CALLS.split(' ').any(|call| [name, for_double].contains(&call.as_bytes()))
}

/// All that may be a symbol's name in a module's assembly and string attributes.
///
/// For `movq $$table, %rax` that is `movq`, `$$table`, `$table`, `table` and `rax`.
#[derive(Default)]
pub(crate) struct Words(FxHashSet<Vec<u8>>);

impl Words {
    pub fn of(module: &Module) -> Self {
        let mut words = Self::default();
        for string in strings(module) {
            let bytes = module.bytes(string);
            let is_separator = |byte: &u8| {
                byte.is_ascii() && !(byte.is_ascii_alphanumeric() || b"_.$".contains(byte))
            };
            let quoted = bytes.split(|&byte| byte == b'"');
            bytes.split(is_separator).chain(quoted).for_each(|word| words.add(word));
            words.0.insert(bytes.to_vec());
        }
        words
    }

    fn add(&mut self, word: &[u8]) {
        // Inline assembly doubles a dollar sign, and AT&T syntax puts one before an address.
        let mut unescaped = word.to_vec();
        unescaped.dedup_by(|next, previous| (*previous, *next) == (b'$', b'$'));
        for spelling in word.split(|&byte| byte == b'$').chain([word, &unescaped]) {
            let spelling_of_address = spelling.strip_prefix(b"$");
            let bare = SYMBOL_PREFIXES.iter().filter_map(|prefix| spelling.strip_prefix(*prefix));
            let names = bare.chain(spelling_of_address).chain([spelling]);
            self.0.extend(names.filter(|name| !name.is_empty()).map(<[u8]>::to_vec));
        }
    }

    pub fn contains(&self, name: &[u8]) -> bool {
        self.0.contains(name)
    }

    /// The globals that have one of the words as their name.
    pub fn globals(&self, module: &Module) -> FxHashSet<GlobalId> {
        self.0.iter().filter_map(|word| module.find_global(word)).collect()
    }
}

fn strings(module: &Module) -> FxHashSet<Symbol> {
    let mut strings: FxHashSet<_> = module.assembly.iter().copied().collect();
    let (mut signatures, mut sets) = (FxHashSet::default(), FxHashSet::default());
    for (id, global) in module.globals() {
        sets.insert(module.global_attributes(id));
        signatures.extend(global.function().map(|function| function.signature));
    }
    for (_, body) in module.bodies() {
        for call in body.insts().filter_map(|inst| body.call(inst)) {
            signatures.insert(call.signature);
            let callee = call.callee.as_const().map(|callee| &module.constant(callee).kind);
            if let Some(ConstantKind::InlineAsm(assembly)) = callee {
                strings.insert(assembly.code);
            }
        }
    }
    for signature in signatures.into_iter().map(|id| module.signature(id)) {
        sets.extend(signature.params.iter().chain([&signature.function, &signature.result]));
    }
    for attribute in sets.into_iter().flat_map(|set| module.attributes(set)) {
        // A folder of the build may have the name of a symbol.
        if let Attribute::String(key, value) = attribute
            && !MODULE_IDS.contains(&module.text(*key))
        {
            strings.insert(*value);
        }
    }
    strings
}
