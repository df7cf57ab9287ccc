//! The records of the module block.

use std::sync::Arc;

use super::{Reader, Result, Slots, Value, alignment, bytes_of, fail, known, lookup_optional};
use crate::bitcode::Place;
use crate::bitcode::codes::{CODE_MODELS, module};
use crate::{
    Comdat, ComdatKind, ConstId, DllStorage, Function, Global, GlobalId, GlobalKind, Linkage,
    Sanitizers, Symbol, Term, ThreadLocal, Type, UnnamedAddr, Variable, Visibility,
};

#[derive(Default)]
pub(super) struct Tables {
    sections: Vec<Symbol>,
    collectors: Vec<Symbol>,
    comdats: Vec<Comdat>,
    /// The value numbers of a global's constants, which come later in the file.
    pending: Vec<(GlobalId, Vec<u64>, Place)>,
    /// The functions whose bodies follow, in order.
    pub defined: Vec<GlobalId>,
    /// What is said about the target of the next assembly.
    assembly_target: Vec<Term>,
}

/// Stands for a constant until [`Reader::finish_globals`].
const PENDING: ConstId = ConstId::new(0);

fn optional<T>(from_code: fn(u64) -> Option<T>, what: &str, code: u64) -> Result<Option<T>> {
    (code != 0).then(|| known(from_code(code), what, code)).transpose()
}

/// The fields that several kinds of global have, though in different orders.
#[derive(Clone, Copy)]
enum Shared {
    Linkage,
    Align,
    Section,
    Visibility,
    ThreadLocal,
    UnnamedAddr,
    DllStorage,
    Comdat,
    DsoLocal,
    AddressSpace,
    Partition,
}

impl Reader<'_> {
    pub(super) fn module_record(
        &mut self,
        code: u32,
        mut slots: Slots<'_>,
        place: Place,
    ) -> Result<()> {
        match code {
            module::VERSION if slots.next()? != 2 => {
                return fail("the file is from an LLVM before version 5");
            }
            // LLVM derives these again.
            module::VERSION | module::NAMES_OFFSET | module::HASH | module::GUIDS => return Ok(()),
            module::TRIPLE => self.module.triple = Some(self.text(slots.rest())),
            module::DATA_LAYOUT => self.module.data_layout = Some(self.text(slots.rest())),
            module::SOURCE_FILENAME => self.module.source_filename = Some(self.text(slots.rest())),
            module::ASSEMBLY_PROPERTY => self.assembly_property(slots.rest())?,
            module::ASSEMBLY => {
                self.module
                    .start_assembly_block(std::mem::take(&mut self.globals.assembly_target).into());
                self.module.append_assembly(&bytes_of(slots.rest()));
            }
            module::SECTION | module::GC => {
                let name = self.text(slots.rest());
                if code == module::GC {
                    &mut self.globals.collectors
                } else {
                    &mut self.globals.sections
                }
                .push(name);
            }
            module::COMDAT => {
                let (name, kind) = (self.table_string(&mut slots)?, slots.next()?);
                let kind = known(ComdatKind::from_code(kind), "comdat kind", kind)?;
                self.globals.comdats.push(Comdat { name: name.unwrap_or(Symbol::EMPTY), kind });
            }
            module::VARIABLE | module::FUNCTION | module::ALIAS | module::IFUNC => {
                self.global(code, &mut slots, place)?
            }
            _ => return fail("the record is of an unknown kind"),
        }
        slots.finish()
    }

    /// A key, a zero and a value.
    fn assembly_property(&mut self, slots: &[u64]) -> Result<()> {
        let Some(end) = slots.iter().position(|&byte| byte == 0) else {
            return fail("a property of assembly has no value");
        };
        let (key, value) = (self.text(&slots[..end]), self.text(&slots[end + 1..]));
        let target = &mut self.globals.assembly_target;
        if !target.is_empty() {
            target.push(Term::Comma);
        }
        target.extend([Term::Label(key), Term::String(value)]);
        Ok(())
    }

    fn table_string(&mut self, slots: &mut Slots<'_>) -> Result<Option<Symbol>> {
        let (start, len) = (slots.optional() as usize, slots.optional() as usize);
        match self.string_table.get(start..).and_then(|rest| rest.get(..len)) {
            Some(text) => Ok((len > 0).then(|| self.module.intern(text))),
            None => fail("a name lies outside the string table"),
        }
    }

    fn shared(
        &mut self,
        global: &mut Global,
        slots: &mut Slots<'_>,
        fields: &[Shared],
    ) -> Result<()> {
        for field in fields {
            if let Shared::Partition = field {
                global.partition = self.table_string(slots)?;
                continue;
            }
            let code = slots.optional();
            match field {
                Shared::Linkage => {
                    global.linkage = known(Linkage::from_code(code), "linkage", code)?
                }
                Shared::Align => global.align = alignment(code)?,
                Shared::Section => {
                    global.section = lookup_optional(&self.globals.sections, "section", code)?
                }
                Shared::Visibility => {
                    global.visibility = known(Visibility::from_code(code), "visibility", code)?
                }
                Shared::ThreadLocal => {
                    global.thread_local =
                        optional(ThreadLocal::from_code, "thread-local model", code)?
                }
                Shared::UnnamedAddr => {
                    global.unnamed_addr =
                        optional(UnnamedAddr::from_code, "kind of unnamed_addr", code)?
                }
                Shared::DllStorage => {
                    global.dll_storage = optional(DllStorage::from_code, "DLL storage class", code)?
                }
                Shared::Comdat => {
                    global.comdat = lookup_optional(&self.globals.comdats, "comdat", code)?
                }
                Shared::DsoLocal => global.dso_local = code != 0,
                Shared::AddressSpace => global.address_space = code as u32,
                Shared::Partition => {}
            }
        }
        Ok(())
    }

    fn global(&mut self, code: u32, slots: &mut Slots<'_>, place: Place) -> Result<()> {
        use Shared as S;
        let (name, ty) = (self.table_string(slots)?, self.ty(slots.next()?)?);
        let mut global = Global::new(name, GlobalKind::Alias(ty, PENDING));
        let mut has_body = false;
        // Value numbers plus one, in the order of `Global::constants`.
        let constants = match code {
            module::VARIABLE => {
                let (bits, initializer) = (slots.next()?, slots.next()?);
                global.address_space = (bits >> 2) as u32;
                let mut variable = Variable {
                    constant: bits & 1 != 0,
                    ..Variable::new(ty, (initializer != 0).then_some(PENDING))
                };
                self.shared(
                    &mut global,
                    slots,
                    &[
                        S::Linkage,
                        S::Align,
                        S::Section,
                        S::Visibility,
                        S::ThreadLocal,
                        S::UnnamedAddr,
                    ],
                )?;
                variable.externally_initialized = slots.optional() != 0;
                self.shared(&mut global, slots, &[S::DllStorage, S::Comdat])?;
                let attributes = self.signature(slots.optional(), ty, 0, 0)?;
                variable.attributes = self.module.signature(attributes).function;
                self.shared(&mut global, slots, &[S::DsoLocal, S::Partition])?;
                let sanitizers = slots.optional();
                variable.sanitizers = known(
                    sanitizers.try_into().ok().and_then(Sanitizers::from_bits),
                    "set of sanitizers",
                    sanitizers,
                )?;
                variable.code_model =
                    lookup_optional(&CODE_MODELS, "code model", slots.optional())?
                        .map(|text| self.module.intern(text));
                global.kind = GlobalKind::Variable(variable);
                vec![initializer]
            }
            module::FUNCTION => {
                let Type::Function { params, .. } = self.module.ty(ty) else {
                    return fail("a function has no function type");
                };
                let (arity, convention) = (params.len(), slots.narrow()?);
                has_body = slots.next()? == 0;
                self.shared(&mut global, slots, &[S::Linkage])?;
                let mut function =
                    Function::new(self.signature(slots.next()?, ty, convention, arity)?);
                self.shared(&mut global, slots, &[S::Align, S::Section, S::Visibility])?;
                function.gc =
                    lookup_optional(&self.globals.collectors, "collector", slots.optional())?;
                self.shared(&mut global, slots, &[S::UnnamedAddr])?;
                let prologue = slots.optional();
                self.shared(&mut global, slots, &[S::DllStorage, S::Comdat])?;
                let (prefix, personality) = (slots.optional(), slots.optional());
                self.shared(&mut global, slots, &[S::DsoLocal, S::AddressSpace, S::Partition])?;
                global.preferred_align = alignment(slots.optional())?;
                [function.personality, function.prefix, function.prologue] =
                    [personality, prefix, prologue].map(|slot| (slot != 0).then_some(PENDING));
                function.body = has_body.then(Arc::default);
                global.kind = GlobalKind::Function(function);
                vec![personality, prefix, prologue]
            }
            _ => {
                self.shared(&mut global, slots, &[S::AddressSpace])?;
                let target = slots.next()?.saturating_add(1);
                self.shared(&mut global, slots, &[S::Linkage, S::Visibility])?;
                if code == module::ALIAS {
                    self.shared(
                        &mut global,
                        slots,
                        &[S::DllStorage, S::ThreadLocal, S::UnnamedAddr],
                    )?;
                } else {
                    global.kind = GlobalKind::IFunc(ty, PENDING);
                }
                self.shared(&mut global, slots, &[S::DsoLocal, S::Partition])?;
                vec![target]
            }
        };
        // Old versions wrote these for local symbols too, and newer ones refuse such text.
        if matches!(global.linkage, Linkage::Private | Linkage::Internal) {
            (global.visibility, global.dll_storage) = (Visibility::Default, None);
        }
        if name.is_some_and(|name| self.module.global_by_symbol(name).is_some()) {
            return fail("two globals have the same name");
        }
        let id = self.module.add_global(global);
        let address = self.module.address_of(id);
        self.values.push(Value { operand: address.into(), ty: self.module.constant(address).ty });
        self.globals.defined.extend(has_body.then_some(id));
        let constants: Vec<_> =
            constants.into_iter().filter_map(|slot| slot.checked_sub(1)).collect();
        self.globals.pending.extend((!constants.is_empty()).then_some((id, constants, place)));
        Ok(())
    }

    pub(super) fn finish_globals(&mut self) -> Result<()> {
        for (id, numbers, place) in std::mem::take(&mut self.globals.pending) {
            let constants = numbers
                .iter()
                .map(|&number| self.constant(number))
                .collect::<Result<Vec<_>>>()
                .map_err(|error| error.at(place))?;
            if self
                .module
                .global(id)
                .variable()
                .is_some_and(|expected| expected.ty != self.module.constant(constants[0]).ty)
            {
                return fail("an initializer does not have its variable's type")
                    .map_err(|error| error.at(place));
            }
            self.module
                .global_mut(id)
                .constants_mut()
                .zip(constants)
                .for_each(|(slot, constant)| *slot = constant);
        }
        Ok(())
    }
}
