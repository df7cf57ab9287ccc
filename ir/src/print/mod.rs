//! The writer of the text form, which prints as LLVM does.
//!
//! Numbers such as `!7` and `#2` depend on the whole module. So each function is first printed to a
//! [`Template`], with holes for those; then the module is numbered; then the holes are filled.
//! Templates can be made in parallel, and the selections from one module share them.

mod attributes;
mod constants;
mod digits;
mod globals;
mod instructions;
mod metadata;
mod names;
mod numbering;
mod shared;
mod template;
mod type_order;
mod types;

use std::borrow::Cow;
use std::{fmt, io};

use rayon::prelude::*;

use self::numbering::Numbering;
use self::shared::SharedText;
use self::template::{Printer, Template};
use crate::model::uniqued::FxIndexSet;
use crate::{Body, GlobalId, GlobalKind, InstId, Module, TypeId};

/// How much text is gathered before it is written.
const BUFFER_LEN: usize = 1 << 17;
/// Less work than this is not worth handing to another thread.
const INSTS_PER_TASK: usize = 8192;
const FUNCTIONS_PER_TASK: usize = 32;
const NODES_PER_TASK: usize = 2048;
/// How many tasks each thread gets before the finished text is written out.
const TASKS_PER_THREAD: usize = 4;

/// The text form.
impl Module {
    /// Writes the module as text. It writes in large pieces, so `out` needs no buffer.
    /// A large module is printed on all threads of the current rayon pool.
    ///
    /// If the module holds what only bitcode can, nothing is written, and the error wraps an
    /// [`EncodeError`](crate::EncodeError). `Display` shows such a thing in a form that no reader accepts.
    pub fn write_text(&self, out: &mut impl io::Write) -> io::Result<()> {
        self.check_spellable().map_err(io::Error::other)?;
        self.print(out)
    }

    fn print(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let shared = SharedText::of(self);
        let bodies = self.body_templates(shared);
        let numbering = Numbering::new(self, &bodies, shared);
        let mut printer = Printer::numbered(self, &numbering);
        printer.out.text.reserve(BUFFER_LEN + BUFFER_LEN / 4);
        Writer { module: self, shared, numbering: &numbering, printer, out }.module(&bodies)
    }

    /// A type as the text form spells it.
    pub fn type_to_string(&self, ty: TypeId) -> String {
        let mut printer = Printer::new(self);
        printer.ty(ty);
        printer.into_message()
    }

    /// An instruction of `body` on one line, for a message. Its metadata is left out, and numbers that
    /// depend on the rest of the module show as `?`. It takes time in proportion to the function.
    pub fn inst_to_string(&self, body: &Body, inst: InstId) -> String {
        let mut printer = Printer::new(self);
        printer.enter(body);
        printer.operation(inst);
        printer.into_message().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn body_templates<'m>(&'m self, shared: SharedText<'m>) -> Vec<(GlobalId, Cow<'m, Template>)> {
        let bodies: Vec<_> = self.bodies().collect();
        let size: usize = bodies.iter().map(|entry| entry.1.insts.len()).sum();
        let template = |printer: &mut Printer<'m>, &(id, body): &_| {
            (id, printer.body_template(id, body, shared))
        };
        if size < 2 * INSTS_PER_TASK {
            let mut printer = Printer::new(self);
            return bodies.iter().map(|entry| template(&mut printer, entry)).collect();
        }
        let task_len = INSTS_PER_TASK * bodies.len() / size + 1;
        let tasks = bodies.par_iter().with_min_len(task_len / 2).with_max_len(task_len);
        tasks.map_init(|| Printer::new(self), template).collect()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        self.print(&mut text).map_err(|_| fmt::Error)?;
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}

struct Writer<'a, 'm> {
    module: &'m Module,
    shared: SharedText<'m>,
    numbering: &'m Numbering,
    /// Its text serves as the output buffer.
    printer: Printer<'m>,
    out: &'a mut dyn io::Write,
}

impl<'m> Writer<'_, 'm> {
    fn emit(&mut self, print: impl FnOnce(&mut Printer<'m>)) -> io::Result<()> {
        print(&mut self.printer);
        self.flush_if_full()
    }

    fn flush_if_full(&mut self) -> io::Result<()> {
        if self.printer.out.text.len() >= BUFFER_LEN { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.write_all(&self.printer.out.text)?;
        self.printer.out.clear();
        Ok(())
    }

    /// An empty line and then the items, if there are any.
    fn section<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        print: impl Fn(&mut Printer<'m>, T),
    ) -> io::Result<()> {
        for (index, item) in items.into_iter().enumerate() {
            self.printer.out.text.extend((index == 0).then_some(b'\n'));
            self.emit(|printer| print(printer, item))?;
        }
        Ok(())
    }

    fn module(&mut self, bodies: &[(GlobalId, Cow<'_, Template>)]) -> io::Result<()> {
        let (module, numbering, shared) = (self.module, self.numbering, self.shared);
        self.emit(Printer::header)?;
        self.section(module.assembly_by_target(), Printer::assembly_block)?;
        self.section(numbering.struct_types(), |printer, ty| printer.struct_definition(ty))?;

        let of_kind = |test: fn(&GlobalKind) -> bool| {
            module.globals().filter(move |entry| test(&entry.1.kind)).map(|entry| entry.0)
        };
        let variables = || of_kind(|kind| matches!(kind, GlobalKind::Variable(_)));
        let functions =
            || of_kind(|kind| matches!(kind, GlobalKind::Function(function) if !function.implicit));
        let comdats: FxIndexSet<_> =
            functions().chain(variables()).filter_map(|id| module.global(id).comdat).collect();
        for comdat in comdats {
            self.section([comdat], Printer::comdat_definition)?;
        }
        self.section(variables(), Printer::variable)?;
        self.section(of_kind(|kind| matches!(kind, GlobalKind::Alias(..))), Printer::alias)?;
        self.section(of_kind(|kind| matches!(kind, GlobalKind::IFunc(..))), Printer::alias)?;

        let mut bodies = bodies.iter().peekable();
        let functions: Vec<_> = functions()
            .map(|id| (id, bodies.next_if(|entry| entry.0 == id).map(|entry| &*entry.1)))
            .collect();
        self.long_list(&functions, FUNCTIONS_PER_TASK, |printer, _, (id, body)| {
            printer.put("\n");
            printer.function_header(id);
            body.into_iter().for_each(|template| template.fill(numbering, &mut printer.out.text));
        })?;
        self.emit(|printer| printer.use_list_orders(None))?;
        self.section(numbering.attribute_groups(), Printer::attribute_group)?;
        self.section(&module.named_metadata, Printer::named_metadata)?;
        self.printer.out.text.extend(numbering.nodes().first().map(|_| b'\n'));
        self.long_list(numbering.nodes(), NODES_PER_TASK, |printer, number, id| {
            printer.put("!");
            printer.number(number as u32);
            match shared.node(id) {
                Some(text) => text.fill(numbering, &mut printer.out.text),
                None => printer.node_definition(id),
            }
        })?;
        self.section(&module.summary, Printer::summary_entry)?;
        self.flush()
    }

    /// `write` gets each item with its position.
    fn long_list<T: Copy + Sync>(
        &mut self,
        items: &[T],
        task_len: usize,
        write: impl Fn(&mut Printer<'m>, usize, T) + Sync,
    ) -> io::Result<()> {
        let (module, numbering) = (self.module, self.numbering);
        // Shared text is only copied, and selections are written in parallel already.
        if self.shared.is_used() || items.len() < 2 * task_len {
            for (position, &item) in items.iter().enumerate() {
                write(&mut self.printer, position, item);
                self.flush_if_full()?;
            }
            return Ok(());
        }
        self.flush()?;
        // One batch goes out while the next is printed. An empty one at the end lets the last go out.
        let batch_tasks = TASKS_PER_THREAD * rayon::current_num_threads();
        let [mut done, mut next] = [(); 2].map(|()| vec![Vec::new(); batch_tasks]);
        let tasks: Vec<_> = items.chunks(task_len).zip((0..).step_by(task_len)).collect();
        for batch in tasks.chunks(batch_tasks).chain([&[][..]]) {
            rayon::in_place_scope(|scope| {
                for (&(items, first), text) in batch.iter().zip(&mut next) {
                    let write = &write;
                    scope.spawn(move |_| {
                        let mut printer = Printer::numbered(module, numbering);
                        printer.out.text = std::mem::take(text);
                        (first..).zip(items).for_each(|(at, &item)| write(&mut printer, at, item));
                        *text = printer.out.text;
                    });
                }
                done.iter().try_for_each(|text| self.out.write_all(text))
            })?;
            done.iter_mut().for_each(Vec::clear);
            std::mem::swap(&mut done, &mut next);
        }
        Ok(())
    }
}
