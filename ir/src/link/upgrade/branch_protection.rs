//! Arm's branch protection, which old modules state once in their flags.
//!
//! A link keeps the minimum of each flag, so one unprotected input would switch the protection off for
//! all. LLVM 22 therefore gives each function the attributes that its own input asked for.

use crate::link::target::Triple;
use crate::{Attribute, GlobalId, Module, Symbol};

/// Flags that become an attribute of the same name.
const SWITCHES: [&str; 3] =
    ["branch-target-enforcement", "branch-protection-pauth-lr", "guarded-control-stack"];
const SIGN: &str = "sign-return-address";
const SIGN_KEY: &str = "sign-return-address-key";

/// What the flags of one input ask for.
#[derive(Clone, Copy, Default)]
pub(in crate::link) struct BranchProtection {
    /// By position in [`SWITCHES`].
    switches: [bool; 3],
    /// The values of [`SIGN`] and [`SIGN_KEY`].
    signing: Option<[&'static str; 2]>,
}

impl BranchProtection {
    pub fn of(module: &Module) -> Self {
        let flags = module.named_metadata("llvm.module.flags").unwrap_or_default();
        // The value 2 says that the functions have their attributes already.
        let is_on = |name: &str| {
            flags.iter().filter_map(|&node| module.module_flag(node)).any(|flag| {
                module.text(flag.name) == name
                    && flag.value.as_const().and_then(|value| module.unsigned(value)) == Some(1)
            })
        };
        let scope = if is_on("sign-return-address-all") { "all" } else { "non-leaf" };
        let key = if is_on("sign-return-address-with-bkey") { "b_key" } else { "a_key" };
        Self { switches: SWITCHES.map(is_on), signing: is_on(SIGN).then_some([scope, key]) }
    }
}

pub(super) fn move_to_functions(module: &mut Module, asked: impl Fn(GlobalId) -> BranchProtection) {
    if !Triple::of(module).is_any_arm() {
        return;
    }
    for function in Vec::from_iter(module.bodies().map(|(id, _)| id)) {
        let (protection, mut set) = (asked(function), module.global_attributes(function));
        for (key, value) in
            [SIGN, SIGN_KEY].into_iter().zip(protection.signing.into_iter().flatten())
        {
            if module.string_attribute(set, key).is_none() {
                let attribute = Attribute::String(module.intern(key), module.intern(value));
                set = module.with_attribute(set, attribute);
            }
        }
        for (key, by_flag) in SWITCHES.into_iter().zip(protection.switches) {
            let own = module.string_attribute(set, key).map(|value| module.text(value) != "false");
            let bare = Attribute::String(module.intern(key), Symbol::EMPTY);
            set = match own.unwrap_or(by_flag) {
                true => module.with_attribute(set, bare),
                false => module.without_attribute(set, key),
            };
        }
        module.set_global_attributes(function, set);
    }
}
