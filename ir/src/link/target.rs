//! The target of the linked module: its triple, its data layout and its assembly.

use std::collections::BTreeSet;

use super::import::Import;
use super::{Input, LinkWarning};
use crate::model::walk::Remap;
use crate::{Module, Symbol};

/// The parts of a target triple. One that is left out is `unknown`.
#[derive(Clone, Copy)]
pub(super) struct Triple<'t> {
    architecture: &'t str,
    vendor: &'t str,
    system: &'t str,
    environment: &'t str,
}

impl<'t> Triple<'t> {
    fn new(text: &'t str) -> Self {
        let mut parts = text.splitn(4, '-');
        let mut next = || parts.next().filter(|part| !part.is_empty()).unwrap_or("unknown");
        Self { architecture: next(), vendor: next(), system: next(), environment: next() }
    }

    pub fn of(module: &'t Module) -> Self {
        Self::new(module.text(module.triple.unwrap_or(Symbol::EMPTY)))
    }

    pub fn is_for(self, families: &[&str]) -> bool {
        families.iter().any(|family| self.architecture.starts_with(family))
    }

    pub fn is_any_arm(self) -> bool {
        self.is_for(&["arm", "thumb", "aarch64"])
    }

    pub fn is_aix(self) -> bool {
        self.system.starts_with("aix")
    }

    /// Spellings of one architecture are made equal, and so are Arm and Thumb, which can be mixed.
    fn family(self) -> String {
        match self.architecture {
            "arm64" => "aarch64".into(),
            "amd64" => "x86_64".into(),
            "i486" | "i586" | "i686" => "i386".into(),
            "amdgcn" => "amdgpu".into(),
            other if other.starts_with("amdgpu") => "amdgpu".into(),
            other => other.replacen("thumb", "arm", 1),
        }
    }

    /// The versions of the system and the environment, as in `macosx14.2`, may differ.
    fn fits(self, other: Self) -> bool {
        let names =
            |triple: Self| [triple.system, triple.environment].map(|part| split_version(part).0);
        self.family() == other.family()
            && self.vendor == other.vendor
            && names(self) == names(other)
    }

    /// CUDA's `libdevice` has a triple and a layout of its own, and suits every NVPTX module.
    fn is_cuda_library_for(self, other: Self) -> bool {
        self.is_for(&["nvptx"])
            && other.is_for(&["nvptx"])
            && matches!((self.vendor, self.system), ("nvidia", "gpulibs") | ("unknown", "unknown"))
    }

    /// Whether a part of a data layout is one that later versions of LLVM added or changed for this target.
    fn upgrades(self, part: &str) -> bool {
        let by_family: [(&[&str], &[&str]); 6] = [
            (&["spir", "r600"], &["G1"]),
            (&["amdg"], &["G1", "m:e", "ni:", "p7:", "p8:", "p9:"]),
            (&["riscv64", "loongarch64"], &["n64", "n32:64"]),
            (&["aarch64", "arm64"], &["Fn32", "p27"]),
            (&["s390x"], &["S64"]),
            (&["x86", "i386", "i686", "sparc", "mips64", "powerpc64", "wasm"], &["i128:", "p27"]),
        ];
        let of_target = by_family.into_iter().filter(|(families, _)| self.is_for(families));
        of_target.flat_map(|(_, starts)| starts).any(|start| part.starts_with(start))
    }
}

/// `macosx14.2` gives `macosx` and `[14, 2]`.
fn split_version(part: &str) -> (&str, Vec<u32>) {
    let name = part.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    (name, part[name.len()..].split('.').map_while(|number| number.parse().ok()).collect())
}

impl Import<'_> {
    pub fn target(&mut self) {
        let [triple, layout] = [self.source.triple, self.source.data_layout]
            .map(|given| given.filter(|&text| text != Symbol::EMPTY).remapped(self));
        if let Some(triple) = triple {
            self.merge_triple(triple);
        }
        self.merge_layout(layout);
        self.append_assembly();
    }

    fn merge_triple(&mut self, given: Symbol) {
        let module = &mut self.linker.module;
        let kept = *module.triple.get_or_insert(given);
        let [old, new] = [kept, given].map(|triple| Triple::new(module.text(triple)));
        let fits = new.fits(old) || new.is_cuda_library_for(old);
        // Code for an Apple system needs the newest version that any part asks for.
        if new.vendor == "apple" && split_version(new.system).1 > split_version(old.system).1 {
            module.triple = Some(given);
        }
        if !fits {
            self.warn_of("target triples", [kept, given], |input| input.has_triple);
        }
    }

    /// Of two layouts that differ only in what LLVM upgrades, the newer stays.
    fn merge_layout(&mut self, given: Option<Symbol>) {
        let module = &mut self.linker.module;
        module.data_layout = module.data_layout.or(given);
        let [kept, given] = [module.data_layout, given].map(|text| text.unwrap_or(Symbol::EMPTY));
        let triple = Triple::of(module);
        if kept == given || Triple::of(&self.source).is_cuda_library_for(triple) {
            return;
        }
        let [old, new] = [kept, given].map(|layout| {
            module
                .text(layout)
                .split('-')
                .filter(|part| !triple.upgrades(part))
                .collect::<BTreeSet<_>>()
        });
        if old != new {
            self.warn_of("data layouts", [kept, given], |input| input.has_layout);
        } else if module.text(given).len() > module.text(kept).len() {
            // Every upgrade makes the text longer.
            module.data_layout = Some(given);
        }
    }

    fn warn_of(&mut self, what: &str, values: [Symbol; 2], has_one: fn(&Input) -> bool) {
        let [kept, given] = values.map(|value| self.linker.module.text(value));
        let inputs = &self.linker.inputs;
        let earlier = inputs.iter().find(|input| has_one(input)).map_or("", |input| &input.name);
        let later = &inputs[self.input.0].name;
        let message =
            format!("the {what} differ: {earlier} has \"{kept}\" and {later} has \"{given}\"");
        self.linker.warnings.push(LinkWarning(message));
    }

    fn append_assembly(&mut self) {
        // Arm and Thumb inputs can be mixed, so the assembly of each says which it is.
        let triple = Triple::of(&self.source);
        let mut mode: &[&str] = if triple.is_for(&["thumb"]) {
            &[".text", ".balign 2", ".thumb"]
        } else if triple.is_for(&["arm"]) && !triple.is_for(&["arm64"]) {
            &[".text", ".balign 4", ".arm"]
        } else {
            &[]
        };
        let blocks = self.source.assembly_by_target();
        let blocks: Vec<_> =
            blocks.map(|(target, lines)| (target.to_vec(), lines.to_vec())).collect();
        for (mut target, mut lines) in blocks {
            target.remap(self);
            lines.remap(self);
            let module = &mut self.linker.module;
            module.start_assembly_block(target.into());
            std::mem::take(&mut mode)
                .iter()
                .for_each(|line| module.append_assembly(line.as_bytes()));
            module.assembly.extend(lines);
        }
    }
}
