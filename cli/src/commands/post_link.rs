//! `kerf post-link`, which is `sycl-post-link`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use kerf_launcher::command_line::common;
use kerf_launcher::command_line::post_link::{SYNTAX, Settings};
use kerf_splitter::{Compat, Options, Splitter};

use super::StandIn;
use crate::failure::{Failure, Result};
use crate::files::image_files::{Column, ImageFiles, Table, with_suffix};
use crate::files::ir_file::{self, Format};
use crate::files::output;
use crate::llvm_args;
use crate::pipeline::splitting;
use crate::process::threads::Threads;
use crate::report::wording;
use crate::targets::Catalog;

pub const COMMAND: StandIn = StandIn {
    command: "post-link",
    program: Some("sycl-post-link"),
    about: SYNTAX.about,
    options: || llvm_args::for_completion(&SYNTAX),
    run,
};

fn run(tool: &str, args: &[OsString]) -> Result {
    let request = Request::parse(tool, args)?;
    Threads::of(&request.settings.common).run(|| {
        let splitter = splitting::analyse(ir_file::read(&request.input)?, request.options.clone())?;
        request.write(tool, &splitter)
    })
}

/// A command line that is sound.
struct Request {
    input: PathBuf,
    options: Options,
    tables: Vec<Table>,
    catalog: Catalog,
    settings: Settings,
}

impl Request {
    fn parse(tool: &str, args: &[OsString]) -> Result<Self> {
        let (settings, operands) = llvm_args::parse(&SYNTAX, tool, args)?;
        settings.check().map_err(Failure::Verbatim)?;
        let (input, options) =
            (common::input(operands), settings.split_options().map_err(Failure::Usage)?);
        let catalog = Catalog::load(&settings.device_configs)?;
        Ok(Self { tables: tables(&settings, &catalog, &input), catalog, input, options, settings })
    }

    fn write(self, tool: &str, splitter: &Splitter) -> Result {
        let Self { input, tables, catalog, settings, options } = self;
        catalog.check_aspects(splitter.source())?;
        let format = Format::from_flag(settings.common.text);
        let warnings = if settings.ir_output_only {
            tables[0].check_spares_inputs()?;
            let path = &tables[0].path;
            if !settings.force {
                format.check_destination(path)?;
            }
            splitter.map_images(|image| {
                output::replace(path, |out| format.write(image.module(), out))?;
                Ok::<_, Failure>(wording::warnings(&image, &input))
            })?
        } else {
            let can_list_input = settings.outputs.is_empty() && !output::is_standard_stream(&input);
            let code = if can_list_input && splitter.input_suffices() {
                output::to_stderr(&format!(
                    "{tool} NOTE: no modifications to the input LLVM IR have been made\n"
                ));
                Column::UnchangedCode(input.clone(), format)
            } else {
                Column::Code(format)
            };
            let files = image_files(&settings, options.compat, code, tables);
            files.write(splitter, |image| wording::warnings(image, &input))?
        };
        output::to_stderr(&warnings.concat().concat());
        Ok(())
    }
}

/// The files of `-o`, or else one that is named after the input.
fn tables(settings: &Settings, catalog: &Catalog, input: &Path) -> Vec<Table> {
    if settings.outputs.is_empty() {
        let extension = if settings.ir_output_only { ".out" } else { ".files" };
        let path = with_suffix(input.file_stem().unwrap_or_default().as_ref(), extension);
        return vec![Table::derived(path, None)];
    }
    let tables = settings.outputs.iter().map(|output| Table {
        path: output.file.clone(),
        target: output.target.as_ref().map(|name| catalog.target_of_driver(name)),
        is_named_by_user: true,
    });
    tables.collect()
}

fn image_files(
    settings: &Settings,
    compat: Compat,
    code: Column,
    tables: Vec<Table>,
) -> ImageFiles<'_> {
    let first = &tables[0].path;
    let directory = settings.out_dir.as_deref().or(first.parent()).unwrap_or(Path::new(""));
    let prefix = directory.join(first.file_stem().unwrap_or_default());
    let mut columns = vec![code];
    columns.extend(
        settings.writes_properties(compat).then(|| Column::Properties(settings.property_options())),
    );
    columns.extend(settings.symbols.then_some(Column::Symbols));
    ImageFiles {
        prefix,
        columns,
        tables,
        library_directory: settings.device_lib_dir.as_deref(),
        replaces_earlier_split: false,
    }
}
