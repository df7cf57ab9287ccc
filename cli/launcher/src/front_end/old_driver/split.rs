//! The jobs of `sycl-post-link` and `file-table-tform`.

use kerf_splitter::Devices;

use super::{Described, FrontEnd, Timing};
use crate::Job;
use crate::command_line::{common, post_link};
use crate::driver::release::UNTRIED;
use crate::steps::{Reason, ReplaceCode, Split, SplitOutput, TakeCode};
use crate::workspace::Format;

pub(super) fn describe(job: &Job, front_end: &FrontEnd, timing: Timing) -> Described {
    let (mut given, operands) =
        post_link::SYNTAX.interpret(job.args.clone()).map_err(|error| error.to_string())?;
    given.check()?;
    if front_end.release.compat().is_none() {
        return Err(common::chosen_compat().err().unwrap_or(UNTRIED.into()).into());
    }
    if given.ir_output_only
        || given.out_dir.is_some()
        || given.outputs.is_empty()
        || !given.device_configs.is_empty()
    {
        return Err("it is to write no table, or not the usual one".into());
    }
    given.common.compat = given.common.compat.or(front_end.release.compat());
    given.common.canonical = true;
    given.common.prune_debug_info |= front_end.settings.prune_debug_info;
    given.merge_image_scope |= front_end.settings.merge_image_scope;
    let (mut options, devices) = (given.split_options()?, Devices::default());
    options.subdivide = timing == Timing::AheadOfTime && !front_end.settings.no_subdivide;
    let output = |output: &post_link::Output| SplitOutput {
        path: output.file.clone(),
        target: output.target.clone(),
        device: output.target.as_ref().and_then(|name| devices.get(name).cloned()),
    };
    Ok(Box::new(Split {
        input: common::input(operands),
        outputs: given.outputs.iter().map(output).collect(),
        format: if given.common.text { Format::Text } else { Format::Bitcode },
        properties: given.writes_properties(options.compat).then(|| given.property_options()),
        has_symbols: given.symbols,
        library_folder: given.device_lib_dir,
        options,
        stock: job.clone(),
    }))
}

pub(super) fn describe_table(job: &Job) -> Described {
    match &job.args[..] {
        [extract, drop, o, output, table]
            if extract == "-extract=Code" && drop == "-drop_titles" && o == "-o" =>
        {
            Ok(Box::new(TakeCode { table: table.into(), output: output.into() }))
        }
        [replace, o, output, table, code] if replace == "-replace=Code,Code" && o == "-o" => {
            Ok(Box::new(ReplaceCode {
                table: table.into(),
                code: code.into(),
                output: output.into(),
            }))
        }
        _ => Err(Reason::None),
    }
}
