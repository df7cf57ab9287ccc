//! Giving single ESIMD images to the stock post-link tool, which lowers them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap_lex::OsStrExt;

use super::Trouble;
use super::split::{Row, Split};
use crate::execution::Context;
use crate::jobs::{Printed, workers};
use crate::keys::Machine;
use crate::workspace::{Item, Table};
use crate::{Event, Job};

/// The property set that marks the image of a bfloat16 library.
const LIBRARY_SET: &str = "[SYCL/devicelib metadata]";

/// What the stock tool made of one image.
pub(super) struct Lowered {
    /// By output: the rows that it takes.
    pub rows: Vec<Vec<Row>>,
    /// Whether the tool added the bfloat16 libraries. They are left out, since a program needs one pair.
    pub needs_library: bool,
}

impl Split {
    pub(super) fn lower_all(
        &self,
        context: Context<'_>,
        images: &[Item],
    ) -> Result<Vec<Lowered>, Trouble> {
        if images.is_empty() {
            return Ok(Vec::new());
        }
        let files = context.in_parallel(|| context.scratch.files_of(images))??;
        let most_workers = context.most_jobs(Machine::This, None);
        let outcomes =
            workers::for_each(&files, most_workers, |file, _| self.lower(context, file), || {});
        let (lowered, printed): (_, Vec<_>) = outcomes.into_iter().collect::<Result<_, _>>()?;
        for Printed { stdout, stderr } in &printed {
            (context.report)(Event::Printed { stdout, stderr });
        }
        Ok(lowered)
    }

    fn lower(&self, context: Context<'_>, image: &Path) -> Result<(Lowered, Printed), Trouble> {
        let tables =
            Vec::from_iter(self.outputs.iter().map(|_| context.scratch.fresh_path("table")));
        let job = self
            .job_for(image, &tables)
            .ok_or(Trouble::Fallback("the program has ESIMD code".into()))?;
        let (ending, printed) = context.scratch.capture(&job, &[])?;
        ending.check(&job, || None)?;

        let mut lowered = Lowered { rows: Vec::new(), needs_library: false };
        for path in tables {
            let table = Table::parse(&Item::file(path).read()?).filter(|table| {
                table.properties.is_some() == self.properties.is_some()
                    && table.symbols.is_some() == self.has_symbols
            });
            let table = table
                .ok_or(Trouble::Fallback("it gives an unusual table for ESIMD code".into()))?;
            let mut rows = Vec::new();
            for (position, code) in table.code.into_iter().enumerate() {
                let cell = |column: &Option<Vec<Item>>| {
                    column.as_ref().map(|items| items[position].clone())
                };
                let row = Row {
                    code,
                    properties: cell(&table.properties),
                    symbols: cell(&table.symbols),
                };
                let properties = row.properties.as_ref().map(Item::read).transpose()?;
                match properties.is_some_and(|text| text.contains_str(LIBRARY_SET)) {
                    true => lowered.needs_library = true,
                    false => rows.push(row),
                }
            }
            lowered.rows.push(rows);
        }
        Ok((lowered, printed))
    }

    /// The driver's job, with other files. An output may have a target before it.
    fn job_for(&self, image: &Path, tables: &[PathBuf]) -> Option<Job> {
        let outputs = self
            .outputs
            .iter()
            .map(|output| &*output.path)
            .zip(tables.iter().map(|table| &**table));
        let mut job = self.stock.clone();
        for (old, new) in outputs.chain([(&*self.input, image)]) {
            let old = old.to_str()?;
            let with_new = |arg: &OsString| {
                let (before, _) = arg.split_once(old).filter(|(_, after)| after.is_empty())?;
                let is_whole = matches!(before.as_encoded_bytes().last(), None | Some(b',' | b'='));
                is_whole.then(|| OsString::from_iter([before, new.as_os_str()]))
            };
            let (changed, arg) = job.args.iter_mut().find_map(|arg| Some((with_new(arg)?, arg)))?;
            *arg = changed;
        }
        Some(job)
    }
}
