//! Attributes that newer versions of LLVM spell differently, and ignore or misread in the old form.

use rustc_hash::FxHashMap;

use crate::link::target::Triple;
use crate::{AttrSetId, Attribute, GlobalId, Module, Symbol, Term};

const UNIFORM_GROUPS: &str = "uniform-work-group-size";
const DENORMALS: [&str; 2] = ["denormal-fp-math", "denormal-fp-math-f32"];
const SECTION: &str = "implicit-section-name";

/// How denormal results and denormal operands are treated, as words of `denormal_fpenv`.
type DenormalMode = [&'static str; 2];
const IEEE: DenormalMode = ["ieee"; 2];

pub(super) fn upgrade(module: &mut Module, version: u32) {
    let mut upgraded = FxHashMap::default();
    for id in module.global_ids().to_vec() {
        let old = module.global_attributes(id);
        if module.global(id).function().is_none() || old == AttrSetId::EMPTY {
            continue;
        }
        let &mut (new, section) =
            upgraded.entry(old).or_insert_with(|| upgrade_set(module, old, version));
        if new != old {
            module.set_global_attributes(id, new);
            let global = module.global_mut(id);
            global.section = section.or(global.section);
        }
    }
}

/// The new set, and the section that the old one named.
fn upgrade_set(
    module: &mut Module,
    mut set: AttrSetId,
    version: u32,
) -> (AttrSetId, Option<Symbol>) {
    let section = module.string_attribute(set, SECTION).filter(|_| version >= 19);
    if section.is_some() {
        set = module.without_attribute(set, SECTION);
    }
    if version < 23 {
        return (set, section);
    }
    // From LLVM 23 on, its mere presence means "true".
    match module.string_attribute(set, UNIFORM_GROUPS).map(|value| module.text(value)) {
        None | Some("") => {}
        Some("true") => {
            let bare = Attribute::String(module.intern(UNIFORM_GROUPS), Symbol::EMPTY);
            set = module.with_attribute(set, bare);
        }
        Some(_) => set = module.without_attribute(set, UNIFORM_GROUPS),
    }
    if module.string_attribute(set, "nooutline").is_some() {
        let word = Attribute::Word(module.intern("nooutline"), [].into());
        set = module.without_attribute(set, "nooutline");
        set = module.with_attribute(set, word);
    }
    (with_denormal_word(module, set), section)
}

/// `"denormal-fp-math"="preserve-sign,ieee" "denormal-fp-math-f32"="dynamic"` becomes
/// `denormal_fpenv(preservesign|ieee, float: dynamic)`.
fn with_denormal_word(module: &mut Module, mut set: AttrSetId) -> AttrSetId {
    let [general, float] = DENORMALS.map(|key| {
        let mode = denormal_mode(module.text(module.string_attribute(set, key)?))?;
        set = module.without_attribute(set, key);
        Some(mode)
    });
    let general = general.unwrap_or(IEEE);
    let mut terms = Vec::new();
    if general != IEEE {
        terms.extend(mode_terms(module, general));
    }
    if let Some(float) = float.filter(|&float| float != general) {
        terms.extend((!terms.is_empty()).then_some(Term::Comma));
        terms.push(Term::Label(module.intern("float")));
        terms.extend(mode_terms(module, float));
    }
    if terms.is_empty() {
        return set;
    }
    let word = Attribute::Word(module.intern("denormal_fpenv"), terms.into());
    module.with_attribute(set, word)
}

fn denormal_mode(value: &str) -> Option<DenormalMode> {
    let word = |old| match old {
        "" | "ieee" => Some("ieee"),
        "preserve-sign" => Some("preservesign"),
        "positive-zero" => Some("positivezero"),
        "dynamic" => Some("dynamic"),
        _ => None,
    };
    let (results, operands) = value.split_once(',').unwrap_or((value, value));
    Some([word(results)?, word(operands)?])
}

fn mode_terms(module: &mut Module, mode: DenormalMode) -> Vec<Term> {
    let [results, operands] = mode.map(|word| Term::Word(module.intern(word)));
    if results == operands { vec![results] } else { vec![results, Term::Bar, operands] }
}

/// On AArch64, `inaccessiblemem` used to cover the registers that LLVM 23 calls `target_mem`.
pub(super) fn add_target_memory(module: &mut Module, is_old: impl Fn(GlobalId) -> bool) {
    if !Triple::of(module).is_for(&["aarch64", "arm64"]) {
        return;
    }
    let [inaccessible, target] =
        ["inaccessiblemem", "target_mem"].map(|name| Term::Label(module.intern(name)));
    for id in module.global_ids().to_vec().into_iter().filter(|&id| is_old(id)) {
        let set = module.global_attributes(id);
        let Some(Attribute::Word(name, terms)) = module.word_attribute(set, "memory") else {
            continue;
        };
        let Some([_, access]) = terms.array_windows().find(|[label, _]| *label == inaccessible)
        else {
            continue;
        };
        let added = [Term::Comma, target.clone(), access.clone()];
        let memory = Attribute::Word(*name, [terms, &added[..]].concat().into());
        let set = module.with_attribute(set, memory);
        module.set_global_attributes(id, set);
    }
}
