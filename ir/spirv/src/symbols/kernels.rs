//! Entry points and their execution modes.

use kerf_ir::{GlobalId, NodeId, Type};
use rspirv::dr::Operand;
use rustc_hash::FxHashMap;
use spirv::{
    Capability, ExecutionMode, ExecutionModel, NamedMaximumNumberOfRegisters, Op, StorageClass,
};

use super::{Translator, metadata};
use crate::Version;
use crate::binary::{Id, Text};
use crate::refusal::{Result, refuse};

#[derive(PartialEq)]
struct Mode {
    kind: ExecutionMode,
    literals: Vec<u32>,
}

impl Translator<'_> {
    pub(super) fn write_entry_points(&mut self) -> Result {
        let mut listed = self.listed_modes()?;
        let mut kernels = Vec::new();
        for (global, _) in self.module.bodies() {
            if self.is_kernel(global) {
                let id = self.functions[&global].id;
                let reach = self.uses.reach(id);
                let mut modes = listed.remove(&global).unwrap_or_default();
                if reach.forbids_fusion {
                    modes.push(Mode { kind: ExecutionMode::ContractionOff, literals: Vec::new() });
                }
                self.within(global, |translator| translator.write_modes(global, id, modes))?;
                if reach.variables.iter().any(|variable| variable.1 != StorageClass::Input) {
                    self.out.needs.try_version(Version::V1_4);
                }
                kernels.push((global, id, reach.variables));
            }
        }

        // What an interface lists depends on the version, which is only now settled.
        let lists_all = self.out.needs.earliest_version() >= Version::V1_4;
        for (global, id, mut variables) in kernels {
            variables.retain(|variable| lists_all || variable.1 == StorageClass::Input);
            let interface = Vec::from_iter(variables.iter().map(|variable| variable.0));
            self.within(global, |translator| translator.write_entry_point(global, id, &interface))?;
        }
        Ok(())
    }

    fn write_entry_point(&mut self, kernel: GlobalId, id: Id, interface: &[Id]) -> Result {
        let Some(name) = self.module.global(kernel).name() else { refuse!("being a kernel") };
        let name = self.module.bytes(name);
        let operands = (ExecutionModel::Kernel, id, Text::new(&name)?, interface);
        self.out.sections.entry_points.push(Op::EntryPoint, operands);
        Ok(())
    }

    /// The entries of `!spirv.ExecutionMode`, by kernel.
    fn listed_modes(&self) -> Result<FxHashMap<GlobalId, Vec<Mode>>> {
        let module = self.module;
        let mut modes = FxHashMap::<_, Vec<_>>::default();
        for &entry in module.named_metadata("spirv.ExecutionMode").unwrap_or_default() {
            let mut values = module.node(entry).values();
            let subject =
                values.next().and_then(|first| module.constant(first.as_const()?).as_global());
            // The kernel has gone to another image.
            let Some(kernel) = subject.filter(|&kernel| module.contains(kernel)) else { continue };
            let numbers: Option<Vec<_>> =
                values.map(|value| metadata::word(module, value)).collect();
            let mode = || match numbers.as_deref() {
                _ if !self.is_kernel(kernel) => refuse!("an execution mode outside a kernel"),
                Some([number, literals @ ..]) => match ExecutionMode::from_u32(*number) {
                    Some(kind) => Ok(Mode { kind, literals: literals.to_vec() }),
                    None => refuse!("the execution mode {number}"),
                },
                _ => refuse!("this form of !spirv.ExecutionMode"),
            };
            let mode = mode().map_err(|refusal| refusal.within(module.global_name(kernel)))?;
            modes.entry(kernel).or_default().push(mode);
        }
        Ok(modes)
    }

    fn write_modes(&mut self, kernel: GlobalId, id: Id, mut modes: Vec<Mode>) -> Result {
        for attachment in &self.module.global(kernel).attachments {
            modes.extend(self.attached_mode(self.module.text(attachment.kind), attachment.node)?);
        }
        for (index, mode) in modes.iter().enumerate() {
            let Mode { kind, literals } = mode;
            let is_per_width = check_mode(mode)?;
            if modes[..index].contains(mode) {
                continue;
            } else if !is_per_width && modes[..index].iter().any(|earlier| earlier.kind == *kind) {
                refuse!("a second value for the execution mode {kind:?}");
            }
            self.out.needs.any_capability(&Operand::ExecutionMode(*kind).required_capabilities());
            self.out.sections.execution_modes.push(Op::ExecutionMode, (id, kind, literals));
        }
        Ok(())
    }

    fn attached_mode(&self, name: &str, node: NodeId) -> Result<Option<Mode>> {
        let numbers = || metadata::words(self.module, node);
        let sizes = || {
            let mut sizes = numbers().filter(|sizes| (1..=3).contains(&sizes.len()))?;
            sizes.resize(3, 1);
            Some(sizes)
        };
        let (kind, literals) = match name {
            "reqd_work_group_size" => (ExecutionMode::LocalSize, sizes()),
            "work_group_size_hint" => (ExecutionMode::LocalSizeHint, sizes()),
            "max_work_group_size" => (ExecutionMode::MaxWorkgroupSizeINTEL, sizes()),
            "intel_reqd_sub_group_size" => (ExecutionMode::SubgroupSize, numbers()),
            "vec_type_hint" => {
                (ExecutionMode::VecTypeHint, self.type_hint(node).map(|hint| vec![hint]))
            }
            _ => return Ok(None),
        };
        let Some(literals) = literals else { refuse!("this form of !{name}") };
        Ok(Some(Mode { kind, literals }))
    }

    /// The lanes are in the upper half, and a number for the element in the lower.
    fn type_hint(&self, node: NodeId) -> Option<u32> {
        let ty = self.module.constant(self.module.node(node).get(0)?.as_const()?).ty;
        let element = match *self.module.ty(self.module.scalar_type(ty)) {
            Type::Int(bits @ (8 | 16 | 32 | 64)) => bits.ilog2() - 3,
            Type::Float(kerf_ir::FloatKind::Half) => 4,
            Type::Float(kerf_ir::FloatKind::Float) => 5,
            Type::Float(kerf_ir::FloatKind::Double) => 6,
            _ => return None,
        };
        let lanes = u16::try_from(self.module.member_count(ty).unwrap_or(0)).ok()?;
        Some(u32::from(lanes) << 16 | element)
    }

    /// `!RegisterAllocMode` under `SPV_INTEL_maximum_registers`.
    pub(super) fn limit_registers(&mut self, kernel: Id, limit: NodeId) -> Result {
        let name = self.module.node(limit).get(0).and_then(|value| value.as_string());
        let name = name.map(|name| self.module.text(name).parse::<NamedMaximumNumberOfRegisters>());
        let mode = match (self.word_at(limit, 0), name) {
            (Some(count), _) => (ExecutionMode::MaximumRegistersINTEL, count),
            (_, Some(Ok(name))) => (ExecutionMode::NamedMaximumRegistersINTEL, name as u32),
            _ => refuse!("this form of !RegisterAllocMode"),
        };
        self.out.needs.capability(Capability::RegisterLimitsINTEL);
        self.out.sections.execution_modes.push(Op::ExecutionMode, (kernel, mode));
        Ok(())
    }
}

/// Says whether a kernel may have the mode once for each width of float.
fn check_mode(Mode { kind, literals }: &Mode) -> Result<bool> {
    use ExecutionMode::*;
    match (kind, &literals[..]) {
        (SubgroupSize, [u32::MAX]) => refuse!("a named sub-group size"),
        (ContractionOff, [])
        | (SubgroupSize | VecTypeHint, [_])
        | (LocalSize, [(1..), (1..), (1..)])
        | (LocalSizeHint | MaxWorkgroupSizeINTEL, [_, _, _]) => Ok(false),
        (
            DenormPreserve
            | DenormFlushToZero
            | SignedZeroInfNanPreserve
            | RoundingModeRTE
            | RoundingModeRTZ,
            [16 | 32 | 64],
        ) => Ok(true),
        _ => refuse!("the execution mode {kind:?} with the operands {literals:?}"),
    }
}
