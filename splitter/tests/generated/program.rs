//! Random valid modules, as plain data from which both the text and the expected images follow.

use std::collections::BTreeSet;
use std::fmt::Write;

use proptest::collection::vec;
use proptest::prelude::*;

/// Globals refer to each other by a position, taken modulo their number.
#[derive(Clone, Debug)]
pub struct Program(pub Vec<Global>);

#[derive(Clone, Debug)]
pub struct Global {
    pub kind: Kind,
    suffix: Vec<u8>,
    linkage: &'static str,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Kernel {
        source: u8,
    },
    /// `candidate` marks it `"referenced-indirectly"`; `wide` picks one of two function types.
    Function {
        candidate: bool,
        wide: bool,
    },
    Declaration,
    Variable,
    /// Of the nearest definition before it.
    Alias,
}

#[derive(Clone, Debug)]
enum Step {
    Call(usize),
    Address(usize),
    AddressInExpression(usize),
    MentionInMetadata(usize),
    IndirectCall { wide: bool },
    Integer { op: &'static str, bits: u32, value: i128 },
    Float(u64),
    Loop(Vec<u8>),
}

fn step() -> impl Strategy<Value = Step> {
    let op = prop::sample::select(
        &["add nuw", "sub nsw", "udiv exact", "or disjoint", "xor", "icmp samesign ult"][..],
    );
    prop_oneof![
        2 => (0..64usize).prop_map(Step::Call),
        1 => (0..64usize).prop_map(Step::Address),
        1 => (0..64usize).prop_map(Step::AddressInExpression),
        1 => (0..64usize).prop_map(Step::MentionInMetadata),
        1 => any::<bool>().prop_map(|wide| Step::IndirectCall { wide }),
        2 => (op, 1..200u32, any::<i128>()).prop_map(|(op, bits, value)| Step::Integer { op, bits, value }),
        1 => any::<u64>().prop_map(Step::Float),
        1 => vec(1..=255u8, 0..4).prop_map(Step::Loop),
    ]
}

pub fn programs() -> impl Strategy<Value = Program> {
    let kind = prop_oneof![
        3 => (0..3u8).prop_map(|source| Kind::Kernel { source }),
        4 => any::<(bool, bool)>().prop_map(|(candidate, wide)| Kind::Function { candidate, wide }),
        1 => Just(Kind::Declaration),
        3 => Just(Kind::Variable),
        1 => Just(Kind::Alias),
    ];
    let linkage = prop::sample::select(
        &["", "weak_odr", "internal", "private", "linkonce_odr", "internal"][..],
    );
    let global = (kind, vec(1..=255u8, 0..3), linkage, vec(step(), 0..5))
        .prop_map(|(kind, suffix, linkage, steps)| Global { kind, suffix, linkage, steps });
    vec(global, 0..16).prop_map(|mut globals| {
        globals.insert(
            0,
            Global {
                kind: Kind::Kernel { source: 0 },
                suffix: Vec::new(),
                linkage: "",
                steps: vec![Step::Call(1)],
            },
        );
        Program(globals)
    })
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>())
}

impl Program {
    pub fn name(&self, index: usize) -> Vec<u8> {
        [format!("g{index}.").as_bytes(), &self.0[index].suffix].concat()
    }

    fn reference(&self, index: usize) -> String {
        format!("@{}", quoted(&self.name(index % self.0.len())))
    }

    fn aliasee(&self, alias: usize) -> usize {
        (0..alias).rfind(|&index| self.0[index].kind != Kind::Declaration).unwrap_or(0)
    }

    fn address(&self, step: &Step) -> Option<String> {
        match *step {
            Step::Call(to) | Step::Address(to) => Some(format!("ptr {}", self.reference(to))),
            Step::AddressInExpression(to) => {
                Some(format!("ptr getelementptr (i8, ptr {}, i64 4)", self.reference(to)))
            }
            _ => None,
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for (index, Global { kind, linkage, steps, .. }) in self.0.iter().enumerate() {
            let name = self.reference(index);
            let header = match *kind {
                Kind::Declaration => {
                    _ = writeln!(text, "declare void {name}()");
                    continue;
                }
                Kind::Alias => {
                    _ = writeln!(
                        text,
                        "{name} = {linkage} alias i8, ptr {}",
                        self.reference(self.aliasee(index))
                    );
                    continue;
                }
                Kind::Variable => {
                    let slots: Vec<_> =
                        steps.iter().filter_map(|step| self.address(step)).collect();
                    _ = writeln!(
                        text,
                        "{name} = {linkage} global [{} x ptr] [{}]",
                        slots.len(),
                        slots.join(", ")
                    );
                    continue;
                }
                Kind::Kernel { source } => {
                    format!("spir_kernel void {name}(ptr %p) \"sycl-module-id\"=\"{source}.cpp\"")
                }
                Kind::Function { candidate, wide } => {
                    let (extra, mark) = (
                        if wide { ", i64" } else { "" },
                        if candidate { "\"referenced-indirectly\"" } else { "" },
                    );
                    format!("{linkage} void {name}(ptr %p{extra}) {mark}")
                }
            };
            _ = writeln!(text, "define {header} !dbg !{} {{", index + 1);
            for (position, step) in steps.iter().enumerate() {
                _ = writeln!(
                    text,
                    "  {}, !dbg !DILocation(line: {position}, scope: !{})",
                    self.code(step, position),
                    index + 1
                );
            }
            _ = writeln!(
                text,
                "  ret void\n}}\n!{} = distinct !DISubprogram(name: {}, scope: null, spFlags: DISPFlagDefinition, unit: !0)",
                index + 1,
                &name[1..]
            );
        }
        text + "!llvm.dbg.cu = !{!0}
            !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: \"a\", directory: \"\"), \
                isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)"
    }

    /// The text with kernels that disagree on their settings, and some globals marked as used.
    pub fn text_with_settings(&self, used: &[usize]) -> String {
        let mut text = self.text();
        for source in 0..3 {
            let module_id = format!("\"sycl-module-id\"=\"{source}.cpp\"");
            let settings = format!(
                "{module_id} \"sycl-optlevel\"=\"{source}\" !work_group_num_dim !{{i32 {}}}",
                source + 1
            );
            text = text.replace(&module_id, &settings);
        }
        let entries = Vec::from_iter(used.iter().map(|&to| format!("ptr {}", self.reference(to))));
        let (count, entries) = (entries.len(), entries.join(", "));
        format!("{text}\n@llvm.compiler.used = appending global [{count} x ptr] [{entries}]")
    }

    fn code(&self, step: &Step, position: usize) -> String {
        match step {
            Step::Call(to) => format!("call void {}(ptr %p)", self.reference(*to)),
            Step::Address(_) | Step::AddressInExpression(_) => {
                format!("store {}, ptr %p", self.address(step).unwrap())
            }
            Step::MentionInMetadata(to) => {
                format!("fence acquire, !about !{{ptr {}}}", self.reference(*to))
            }
            Step::IndirectCall { wide } => {
                format!("call void %p(ptr %p{})", if *wide { ", i64 0" } else { "" })
            }
            Step::Integer { op, bits, value } => format!("{op} i{bits} {value}, 1"),
            Step::Float(bits) => format!("fneg nsz double 0x{bits:X}"),
            Step::Loop(suffix) => {
                let label = quoted(&[format!("b{position}.").as_bytes(), suffix].concat());
                format!(
                    "br label %{label}\n{label}:\n  br i1 undef, label %{label}, label %next{position}\nnext{position}:\n  freeze ptr %p"
                )
            }
        }
    }

    /// What `from` mentions, and with `by_signature` also what its indirect calls may reach.
    fn needs(&self, from: usize, by_signature: bool) -> Vec<usize> {
        let Global { kind, steps, .. } = &self.0[from];
        let needs_of = |step: &Step| match *step {
            Step::Call(to) | Step::Address(to) | Step::AddressInExpression(to) => {
                vec![to % self.0.len()]
            }
            Step::IndirectCall { wide } if by_signature && *kind != Kind::Variable => {
                (0..self.0.len())
                    .filter(|&index| self.0[index].kind == Kind::Function { candidate: true, wide })
                    .collect()
            }
            _ => Vec::new(),
        };
        match kind {
            Kind::Declaration => Vec::new(),
            Kind::Alias => vec![self.aliasee(from)],
            _ => steps.iter().flat_map(needs_of).collect(),
        }
    }

    fn closure(&self, mut reached: BTreeSet<usize>, by_signature: bool) -> BTreeSet<usize> {
        for _ in &self.0 {
            reached = reached
                .iter()
                .flat_map(|&index| self.needs(index, by_signature))
                .chain(reached.iter().copied())
                .collect();
        }
        reached
    }

    /// The names that the image of these kernels defines: what they and the shared variables reach,
    /// less what is then discardable and mentioned by nothing.
    pub fn defined_with(&self, kernels: &[usize]) -> BTreeSet<Vec<u8>> {
        let is_kept = |&index: &usize| match self.0[index].kind {
            Kind::Variable | Kind::Alias | Kind::Function { candidate: true, .. } => {
                matches!(self.0[index].linkage, "" | "weak_odr")
            }
            _ => kernels.contains(&index),
        };
        let shared =
            (0..self.0.len()).filter(|&index| self.0[index].kind == Kind::Variable).filter(is_kept);
        let extracted = self.closure(shared.chain(kernels.iter().copied()).collect(), true);
        let live = self.closure(extracted.into_iter().filter(is_kept).collect(), false);
        live.into_iter()
            .filter(|&index| self.0[index].kind != Kind::Declaration)
            .map(|index| self.name(index))
            .collect()
    }
}
