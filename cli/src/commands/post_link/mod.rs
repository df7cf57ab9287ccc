//! `kerf post-link`, which is `sycl-post-link`.

mod settings;

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use kerf_ir::Module;
use kerf_passes::sycl;
use kerf_splitter::Splitter;
use settings::{SYNTAX, Settings};

use super::{StandIn, upstream};
use crate::failure::{Failure, Result};
use crate::image_files::{Column, ImageFiles, undefined_function_warnings, with_suffix};
use crate::ir_file::{self, Format};
use crate::output;

pub const COMMAND: StandIn =
    StandIn { command: "post-link", program: "sycl-post-link", about: SYNTAX.about, run };

fn run(tool: &str, args: &[OsString]) -> Result {
    let (settings, operands) = SYNTAX.parse(tool, args)?;
    settings.check()?;
    if settings.outputs.iter().any(|it| it.has_target) {
        return Err(Failure::Unsupported("filtering by target, as in -o TARGET,FILE"));
    }
    let input = upstream::input(operands);
    let options = settings.split_options()?;

    let module = ir_file::read(&input)?;
    let format = Format::from_flag(settings.common.text);
    if settings.device_lib_dir.is_some() && needs_bfloat16_library(&module) {
        return Err(Failure::Unsupported("adding the bfloat16 libraries of -device-lib-dir"));
    }
    let splitter = ManuallyDrop::new(Splitter::new(module, options)?);

    let outputs = output_files(&settings, &input);
    let warnings = if settings.ir_output_only {
        splitter.map_images(|image| {
            output::replace(&outputs[0], |out| format.write(image.module(), out))?;
            Ok::<_, Failure>(undefined_function_warnings(&image, &input))
        })?
    } else {
        let can_list_input = settings.outputs.is_empty() && !output::is_standard_stream(&input);
        let code = if can_list_input && splitter.input_suffices() {
            output::to_stderr(&format!(
                "{tool} NOTE: no modifications to the input LLVM IR have been made\n"
            ));
            Column::UnchangedCode(input.clone())
        } else {
            Column::Code(format)
        };
        let files = image_files(&settings, code, outputs);
        files.write(&splitter, |image| undefined_function_warnings(image, &input))?
    };
    output::to_stderr(&warnings.concat().concat());
    Ok(())
}

fn needs_bfloat16_library(module: &Module) -> bool {
    let mut declarations = module.globals().filter(|(_, global)| global.is_declaration());
    sycl::targets_spir(module)
        && declarations.any(|(id, _)| sycl::is_bfloat16_conversion(module.global_name(id)))
}

/// The files of `-o`, or else one that is named after the input.
fn output_files(settings: &Settings, input: &Path) -> Vec<PathBuf> {
    if settings.outputs.is_empty() {
        let extension = if settings.ir_output_only { ".out" } else { ".files" };
        return vec![with_suffix(input.file_stem().unwrap_or_default().as_ref(), extension)];
    }
    settings.outputs.iter().map(|it| it.file.clone()).collect()
}

fn image_files(settings: &Settings, code: Column, tables: Vec<PathBuf>) -> ImageFiles {
    let directory = settings.out_dir.as_deref().or(tables[0].parent()).unwrap_or(Path::new(""));
    let prefix = directory.join(tables[0].file_stem().unwrap_or_default());
    let mut columns = vec![code];
    columns.extend(settings.properties.then(|| Column::Properties(settings.property_options())));
    columns.extend(settings.symbols.then_some(Column::Symbols));
    ImageFiles { prefix, columns, tables }
}
