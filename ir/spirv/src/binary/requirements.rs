//! The capabilities, extensions and version that a module asks of a device.

use std::collections::BTreeSet;

use rspirv::dr::Operand;
use spirv::{Capability, Op};

use super::{Section, Text, unpublished};
use crate::refusal::Result;
use crate::{Options, Reason, Version};

pub struct Requirements<'o> {
    options: &'o Options,
    /// Sorted.
    capabilities: Vec<u32>,
    extensions: BTreeSet<&'static str>,
    version: Version,
    /// Whether each capability that a hint has asked for is permitted.
    hints: Vec<(Capability, bool)>,
    first_excess: Option<Reason>,
}

impl<'o> Requirements<'o> {
    pub fn new(options: &'o Options) -> Self {
        Self {
            options,
            capabilities: Vec::new(),
            extensions: BTreeSet::new(),
            version: Version::V1_0,
            hints: Vec::new(),
            first_excess: None,
        }
    }

    /// Declares a capability, with the version or extension that it comes from.
    pub fn capability(&mut self, capability: Capability) {
        if !self.add_capability(capability as u32) {
            return;
        }
        let construct = || format!("the capability {capability:?}");
        let (version, extensions) = (first_version(capability), extensions_of(capability));
        if extensions.is_empty() || version.is_some_and(|version| self.permits_version(version)) {
            self.version_for(version.unwrap_or(Version::V1_0), construct);
        } else {
            let permitted = extensions.iter().find(|name| self.options.permits(name));
            // The later names are the older ones, which drivers pass.
            self.extension(permitted.unwrap_or(&extensions[extensions.len() - 1]), construct);
        }
    }

    /// Declares one of the capabilities of which the grammar asks for any.
    pub fn any_capability(&mut self, choices: &[Capability]) {
        if choices.iter().any(|choice| matches!(choice, Capability::Kernel | Capability::Addresses))
        {
            return;
        }
        let for_kernels = || choices.iter().filter(|&&choice| choice != Capability::Shader);
        let in_core = for_kernels().find(|&&choice| extensions_of(choice).is_empty());
        if let Some(&choice) = in_core.or(for_kernels().next()) {
            self.capability(choice);
        }
    }

    /// Declares the capability for a hint if it is permitted, and says whether it is.
    pub fn try_capability(&mut self, capability: Capability) -> bool {
        if let Some(&(_, is_permitted)) = self.hints.iter().find(|hint| hint.0 == capability) {
            return is_permitted;
        }
        let is_permitted = extensions_of(capability).iter().any(|name| self.options.permits(name));
        self.hints.push((capability, is_permitted));
        if is_permitted {
            self.capability(capability);
        }
        is_permitted
    }

    pub fn global_variable_decorations(&mut self) {
        self.add_capability(unpublished::GLOBAL_VARIABLE_CAPABILITY);
        self.extension(unpublished::GLOBAL_VARIABLE_EXTENSION, || "a device global".into());
    }

    pub fn extension(&mut self, extension: &'static str, construct: impl FnOnce() -> String) {
        if !self.try_extension(extension) {
            self.exceed(Reason::NeedsExtension { construct: construct(), extension });
        }
    }

    /// Declares an extension if it is permitted, and says whether it is.
    pub fn try_extension(&mut self, extension: &'static str) -> bool {
        let is_permitted = self.options.permits(extension);
        if is_permitted {
            self.implied_extension(extension);
        }
        is_permitted
    }

    /// Declares an extension that another option permits.
    pub fn implied_extension(&mut self, extension: &'static str) {
        self.extensions.insert(extension);
    }

    pub fn version(&mut self, version: Version, construct: &str) {
        self.version_for(version, || construct.to_owned());
    }

    /// Raises the version if that is permitted, and says whether it is.
    pub fn try_version(&mut self, version: Version) -> bool {
        let is_permitted = self.permits_version(version);
        if is_permitted {
            self.version = self.version.max(version);
        }
        is_permitted
    }

    pub fn earliest_version(&self) -> Version {
        self.version
    }

    pub(super) fn check(&mut self) -> Result {
        self.first_excess.take().map_or(Ok(()), |reason| Err(reason.into()))
    }

    pub(super) fn declarations(&self) -> Section {
        let mut section = Section::default();
        self.capabilities.iter().for_each(|capability| section.push(Op::Capability, capability));
        self.extensions.iter().for_each(|name| section.push(Op::Extension, Text::of(name)));
        section
    }

    fn permits_version(&self, version: Version) -> bool {
        version <= self.options.max_version
    }

    fn version_for(&mut self, version: Version, construct: impl FnOnce() -> String) {
        if !self.try_version(version) {
            self.exceed(Reason::NeedsVersion { construct: construct(), version });
        }
    }

    /// Says whether it is new.
    fn add_capability(&mut self, number: u32) -> bool {
        let missing = self.capabilities.binary_search(&number).err();
        missing.inspect(|&position| self.capabilities.insert(position, number)).is_some()
    }

    fn exceed(&mut self, reason: Reason) {
        self.first_excess.get_or_insert(reason);
    }
}

/// The extensions of which any one gives a capability.
fn extensions_of(capability: Capability) -> Vec<&'static str> {
    match capability {
        // It is in the first version, and a later extension only repeats it.
        Capability::Groups => Vec::new(),
        Capability::ArithmeticFenceEXT => {
            let mut names = Operand::Capability(capability).required_extensions();
            names.push(unpublished::ARITHMETIC_FENCE_EXTENSION);
            names
        }
        _ => Operand::Capability(capability).required_extensions(),
    }
}

/// The version that took in a capability, which `rspirv`'s grammar leaves out.
fn first_version(capability: Capability) -> Option<Version> {
    use Capability::*;
    match capability {
        SubgroupDispatch => Some(Version::V1_1),
        GroupNonUniform
        | GroupNonUniformVote
        | GroupNonUniformArithmetic
        | GroupNonUniformBallot
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleRelative
        | GroupNonUniformClustered => Some(Version::V1_3),
        DenormPreserve
        | DenormFlushToZero
        | SignedZeroInfNanPreserve
        | RoundingModeRTE
        | RoundingModeRTZ => Some(Version::V1_4),
        _ => None,
    }
}
