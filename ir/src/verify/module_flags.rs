//! Rules for `!llvm.module.flags` and `!llvm.ident`.

use rustc_hash::FxHashMap;

use super::{Breach, Verdict};
use crate::model::module_flags::Behaviour;
use crate::{Metadata, Module};

const FLAGS: &str = "llvm.module.flags";

pub(super) fn check(module: &Module) -> Verdict {
    for list in ["llvm.ident", "llvm.commandline"] {
        for (position, &node) in module.named_metadata(list).unwrap_or_default().iter().enumerate()
        {
            if !matches!(module.node(node).fields, [only] if only.value.as_string().is_some()) {
                let message = format!("each entry of `!{list}` must be one string");
                return Err(Breach::new(message).in_list(list, position));
            }
        }
    }

    let (mut values, mut requirements) = (FxHashMap::default(), Vec::new());
    for (position, &node) in module.named_metadata(FLAGS).unwrap_or_default().iter().enumerate() {
        let breach = |message: String| Breach::new(message).in_list(FLAGS, position);
        let flag = module.module_flag(node).ok_or_else(|| {
            breach("a module flag must be a behaviour from 1 to 8, a name and a value".into())
        })?;
        let name = module.text(flag.name);
        let needs = |holds: bool, what: &str| match holds {
            true => Ok(()),
            false => Err(breach(format!("the module flag `{name}` must {what}"))),
        };
        let number = flag.value.as_const().and_then(|constant| module.constant(constant).as_int());
        match flag.behaviour {
            Behaviour::Require => {
                let requirement = flag.requirement(module);
                needs(requirement.is_some(), "name another flag and the value that it requires")?;
                requirements.extend(requirement.map(|required| (required, position)));
                continue;
            }
            Behaviour::Append | Behaviour::AppendUnique => {
                needs(matches!(flag.value, Metadata::Node(_)), "be a list, to be appended to")?
            }
            Behaviour::Max => needs(number.is_some(), "be an integer, to have a maximum")?,
            Behaviour::Min => needs(number >= Some(0), "be an integer from 0, to have a minimum")?,
            Behaviour::Error | Behaviour::Warning | Behaviour::Override => {}
        }
        needs(values.insert(flag.name, flag.value).is_none(), "be given only once")?;
        let is_numeric = matches!(name, "wchar_size" | "SemanticInterposition");
        needs(number.is_some() || !is_numeric, "be an integer")?;
    }
    let unmet = requirements.iter().find(|((name, value), _)| values.get(name) != Some(value));
    unmet.map_or(Ok(()), |&(_, position)| {
        Err(Breach::new("a module flag does not have the value that another requires")
            .in_list(FLAGS, position))
    })
}
