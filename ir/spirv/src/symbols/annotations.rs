//! The texts of `[[clang::annotate]]`.

use kerf_ir::{ConstId, ConstantKind, GlobalId, Op};

use spirv::{Capability, Decoration, LoadCacheControl, StoreCacheControl};

use super::Translator;
use crate::binary::{Text, Value};
use crate::refusal::{Result, refuse};

impl Translator<'_> {
    /// Applies the entries of `@llvm.global.annotations`.
    pub(super) fn annotate_globals(&mut self, list: GlobalId) -> Result {
        let module = self.module;
        for &entry in
            module.global(list).constants().flat_map(|all| module.constant(all).operands())
        {
            let &[subject, text, _file, _line, ref arguments @ ..] =
                module.constant(entry).operands()
            else {
                refuse!("this form of an annotation");
            };
            let target = match self.global_under_casts(subject) {
                Some(global) if module.global(global).variable().is_some() => {
                    self.variable(global)?
                }
                Some(global) if module.global(global).body().is_some() => {
                    self.function(global)?.value()
                }
                _ => refuse!("an annotation of something that is no variable or definition"),
            };
            self.annotate(target, text, arguments.first().copied())?;
        }
        Ok(())
    }

    /// `text` and `arguments` are the addresses that an annotation gives.
    pub fn annotate(&mut self, target: Value, text: ConstId, arguments: Option<ConstId>) -> Result {
        let module = self.module;
        if arguments.is_some_and(|arguments| self.global_under_casts(arguments).is_some()) {
            refuse!("an annotation with arguments");
        }
        let variable =
            self.global_under_casts(text).and_then(|text| module.global(text).variable());
        let text = match variable.and_then(|text| Some(&module.constant(text.initializer?).kind)) {
            Some(ConstantKind::Bytes(bytes)) => bytes.strip_suffix(b"\0").unwrap_or(bytes),
            Some(ConstantKind::Zero) => b"",
            _ => refuse!("an annotation without a constant text"),
        };
        if let Some(controls) =
            cache_controls(text).filter(|_| self.out.pointer_parts(target.ty).is_some())
        {
            self.out.needs.capability(Capability::CacheControlsINTEL);
            controls.into_iter().for_each(|control| self.out.redecorate(target.id, control));
            return Ok(());
        }
        // These encode other decorations and instructions.
        if text.contains(&b'{') || text.starts_with(b"__builtin_intel_fpga") {
            refuse!("the annotation \"{}\"", text.escape_ascii());
        }
        self.out.annotate(target.id, Text::new(text)?);
        Ok(())
    }

    fn global_under_casts(&self, mut address: ConstId) -> Option<GlobalId> {
        while let ConstantKind::Expr(expression) = &self.module.constant(address).kind
            && matches!(expression.op, Op::Cast(_))
        {
            address = expression.operands[0];
        }
        self.module.constant(address).as_global()
    }
}

/// The decorations, levels and controls of a text such as `{6442:"0,1"}{6443:"1,2"}`.
fn cache_controls(text: &[u8]) -> Option<Vec<(Decoration, u32, u32)>> {
    let groups = str::from_utf8(text).ok()?.strip_prefix('{')?.strip_suffix("\"}")?;
    let control = |group: &str| {
        let (number, operands) = group.split_once(":\"")?;
        let (level, control) = operands.split_once(',')?;
        let (decoration, control) =
            (Decoration::from_u32(number.parse().ok()?)?, control.parse().ok()?);
        let is_known = match decoration {
            Decoration::CacheControlLoadINTEL => LoadCacheControl::from_u32(control).is_some(),
            Decoration::CacheControlStoreINTEL => StoreCacheControl::from_u32(control).is_some(),
            _ => false,
        };
        is_known.then_some((decoration, level.parse().ok()?, control))
    };
    groups.split("\"}{").map(control).collect()
}
