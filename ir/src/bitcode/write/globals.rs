//! The records of the module block.

use rustc_hash::FxHashMap;

use super::{Abbreviation, BYTES, EncodeError, Encoder, Globals, Result, Value, Writer};
use crate::bitcode::codes::{CODE_MODELS, module as code};
use crate::bitcode::flags::encode_align;
use crate::model::uniqued::FxIndexSet;
use crate::{Comdat, ConstId, Global, GlobalKind, Module, Symbol, Term};

pub(super) const ABBREVIATIONS: &[Abbreviation] =
    &[(code::TRIPLE, BYTES), (code::DATA_LAYOUT, BYTES), (code::SOURCE_FILENAME, BYTES)];

const LONGEST_RECORD: usize = 22;

/// The records of the globals, and the tables that they refer to.
#[derive(Default)]
pub(super) struct Headers {
    pub string_table: Vec<u8>,
    strings: FxHashMap<Symbol, [u64; 2]>,
    sections: FxIndexSet<Symbol>,
    collectors: FxIndexSet<Symbol>,
    comdats: FxIndexSet<Comdat>,
    records: Vec<(u32, Vec<u64>)>,
}

/// The position plus one, or zero for none.
fn optional_index<T: std::hash::Hash + Eq>(table: &mut FxIndexSet<T>, entry: Option<T>) -> u64 {
    entry.map_or(0, |entry| table.insert_full(entry).0 as u64 + 1)
}

/// Each run of lines follows what is said about its target.
fn assembly_records(module: &Module, out: &mut Writer) -> Result<()> {
    for (target, lines) in module.assembly_by_target() {
        for property in target.split(|term| *term == Term::Comma) {
            match *property {
                [] => {}
                [Term::Label(key), Term::String(value)] => {
                    let text = [module.bytes(key), module.bytes(value)].join(&0);
                    out.text_record(code::ASSEMBLY_PROPERTY, &[], &text);
                }
                _ => return Err(EncodeError::in_bitcode("this target of a `module asm`")),
            }
        }
        let lines = lines.iter().flat_map(|&line| [module.bytes(line), b"\n"[..].into()]);
        out.text_record(code::ASSEMBLY, &[], &lines.collect::<Vec<_>>().concat());
    }
    Ok(())
}

impl Headers {
    /// Offset and length in the string table.
    fn string(&mut self, module: &Module, text: Option<Symbol>) -> [u64; 2] {
        let Some(text) = text else { return [0, 0] };
        *self.strings.entry(text).or_insert_with(|| {
            let (start, bytes) = (self.string_table.len(), module.bytes(text));
            self.string_table.extend_from_slice(&bytes);
            [start as u64, bytes.len() as u64]
        })
    }

    pub fn write(&self, module: &Module, out: &mut Writer) -> Result<()> {
        let texts = [
            (code::TRIPLE, module.triple),
            (code::DATA_LAYOUT, module.data_layout),
            (code::SOURCE_FILENAME, module.source_filename),
        ];
        let texts = (texts.into_iter().filter_map(|(code, text)| Some((code, text?))))
            .chain(self.sections.iter().map(|&name| (code::SECTION, name)))
            .chain(self.collectors.iter().map(|&name| (code::GC, name)));
        texts.for_each(|(code, text)| out.text_record(code, &[], &module.bytes(text)));
        assembly_records(module, out)?;
        for comdat in &self.comdats {
            let [start, len] = self.strings[&comdat.name];
            out.record(code::COMDAT, &[start, len, comdat.kind.code()]);
        }
        self.records.iter().for_each(|(code, slots)| out.record(*code, slots));
        Ok(())
    }
}

impl Encoder<'_> {
    pub(super) fn global_records(&mut self, order: &Globals<'_>) -> Result<Headers> {
        let mut headers = Headers::default();
        for &(id, global) in order {
            let mut slots = Vec::with_capacity(LONGEST_RECORD);
            slots.extend(headers.string(self.module, global.name()));
            slots.push(self.ty(self.module.value_type(id)));
            let code = self.global_record(global, &mut headers, &mut slots)?;
            headers.records.push((code, slots));
        }
        Ok(headers)
    }

    fn global_record(
        &mut self,
        global: &Global,
        headers: &mut Headers,
        slots: &mut Vec<u64>,
    ) -> Result<u32> {
        let module = self.module;
        let (linkage, visibility, align) =
            (global.linkage.code(), global.visibility.code(), encode_align(global.align));
        let thread_local = global.thread_local.map_or(0, |model| model.code());
        let unnamed_addr = global.unnamed_addr.map_or(0, |unnamed| unnamed.code());
        let dll_storage = global.dll_storage.map_or(0, |storage| storage.code());
        let (space, dso_local) = (
            u64::from(global.address_space),
            u64::from(global.dso_local || global.is_implicitly_dso_local()),
        );
        let section = optional_index(&mut headers.sections, global.section);
        let comdat = optional_index(&mut headers.comdats, global.comdat);
        headers.string(module, global.comdat.map(|comdat| comdat.name));
        let partition = headers.string(module, global.partition);
        let optional = |constant: Option<ConstId>| {
            constant.map_or(Ok(0), |id| Ok(self.constant_number(Value::Const(id))? + 1))
        };
        match &global.kind {
            GlobalKind::Variable(variable) => {
                let code_model = variable.code_model.map_or(Ok(0), |model| {
                    let index = CODE_MODELS.iter().position(|&name| name == module.text(model));
                    index.map(|index| index as u64 + 1).ok_or_else(|| {
                        EncodeError::in_bitcode(format_args!(
                            "the code model `{}`",
                            module.text(model)
                        ))
                    })
                })?;
                slots.extend([
                    space << 2 | 2 | u64::from(variable.constant),
                    optional(variable.initializer)?,
                    linkage,
                    align,
                    section,
                ]);
                slots.extend([
                    visibility,
                    thread_local,
                    unnamed_addr,
                    variable.externally_initialized.into(),
                    dll_storage,
                    comdat,
                ]);
                slots.extend([
                    self.list_of([variable.attributes])?,
                    dso_local,
                    partition[0],
                    partition[1],
                ]);
                slots.extend([variable.sanitizers.bits().into(), code_model]);
                Ok(code::VARIABLE)
            }
            GlobalKind::Function(function) => {
                let (prologue, prefix, personality) = (
                    optional(function.prologue)?,
                    optional(function.prefix)?,
                    optional(function.personality)?,
                );
                slots.extend([
                    self.convention(function.signature)?,
                    global.is_declaration().into(),
                    linkage,
                ]);
                slots.extend([
                    self.attribute_list(function.signature)?,
                    align,
                    section,
                    visibility,
                ]);
                slots.extend([
                    optional_index(&mut headers.collectors, function.gc),
                    unnamed_addr,
                    prologue,
                    dll_storage,
                    comdat,
                ]);
                slots.extend([prefix, personality, dso_local, space, partition[0], partition[1]]);
                slots.extend(global.preferred_align.map(|align| encode_align(Some(align))));
                Ok(code::FUNCTION)
            }
            GlobalKind::Alias(_, target) | GlobalKind::IFunc(_, target) => {
                let is_alias = matches!(global.kind, GlobalKind::Alias(..));
                slots.extend([
                    space,
                    self.constant_number(Value::Const(*target))?,
                    linkage,
                    visibility,
                ]);
                slots.extend(
                    is_alias
                        .then_some([dll_storage, thread_local, unnamed_addr])
                        .into_iter()
                        .flatten(),
                );
                slots.extend([dso_local, partition[0], partition[1]]);
                Ok(if is_alias { code::ALIAS } else { code::IFUNC })
            }
        }
    }
}
