//! The report as JSON, which is also the data of the HTML page. `docs/formats.md` describes it.

use std::io::{BufWriter, Write};

use kerf_ir::GlobalId;
use rayon::prelude::*;
use serde::Serialize;

use super::modes::Totals;
use super::survey::Survey;
use crate::failure::Result;
use crate::files::output;
use crate::report::{names, wording};
use crate::targets::Target;

#[derive(Serialize)]
pub struct Report<'a> {
    version: u32,
    input: String,
    inputs: &'a [String],
    by: &'static str,
    extension: &'static str,
    images: Vec<Image<'a>>,
    /// The others refer to these by position.
    functions: Vec<Function>,
    duplicated: Vec<usize>,
    modes: Vec<Mode>,
    targets: Vec<Device<'a>>,
    undefined: Vec<Undefined<'a>>,
}

#[derive(Serialize)]
struct Image<'a> {
    label: &'a str,
    bytes: u64,
    needs: Vec<String>,
    apart_for: Vec<String>,
    entry_points: Vec<Name>,
    functions: Vec<usize>,
}

#[derive(Serialize)]
struct Name {
    name: String,
    symbol: String,
}

#[derive(Serialize)]
struct Function {
    #[serde(flatten)]
    name: Name,
    instructions: usize,
    copies: usize,
}

#[derive(Serialize)]
struct Undefined<'a> {
    #[serde(flatten)]
    name: Name,
    kind: &'static str,
    reserved: bool,
    images: &'a [usize],
}

#[derive(Serialize)]
struct Mode {
    by: &'static str,
    #[serde(flatten)]
    totals: Option<Totals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// Targets that leave out the same images for the same reasons.
#[derive(Serialize)]
struct Device<'a> {
    names: Vec<&'a str>,
    left_out: Vec<LeftOut>,
}

#[derive(PartialEq, Serialize)]
struct LeftOut {
    image: usize,
    needs: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(survey: &'a Survey<'_>, targets: &'a [Target]) -> Self {
        let name = |id| Name {
            name: names::readable(survey.source, id),
            symbol: names::symbol(survey.source, id),
        };
        let position = |id: &GlobalId| survey.functions.get_index_of(id);
        let images = survey.images.par_iter().enumerate().map(|(index, image)| Image {
            label: &image.label,
            bytes: image.bytes,
            needs: survey.needs(image),
            apart_for: survey.reasons(index),
            entry_points: image.entry_points.iter().map(|&id| name(id)).collect(),
            functions: image.functions.iter().filter_map(position).collect(),
        });
        let functions = Vec::from_iter(&survey.functions).into_par_iter().map(|(&id, facts)| {
            Function { name: name(id), instructions: facts.instructions, copies: facts.copies }
        });
        let modes = survey.modes.iter().map(|(by, totals)| Mode {
            by: by.name(),
            totals: totals.as_ref().ok().copied(),
            error: totals.as_ref().err().map(ToString::to_string),
        });
        let undefined = survey.undefined.iter().map(|symbol| Undefined {
            name: name(symbol.id),
            kind: symbol.kind,
            reserved: symbol.is_reserved,
            images: &symbol.images,
        });
        Self {
            version: 1,
            input: wording::some_inputs(&survey.inputs),
            inputs: &survey.inputs,
            by: survey.by.name(),
            extension: survey.format.extension(),
            images: images.collect(),
            functions: functions.collect(),
            duplicated: survey.duplicated().iter().filter_map(|(id, _)| position(id)).collect(),
            modes: modes.collect(),
            targets: devices(survey, targets),
            undefined: undefined.collect(),
        }
    }
}

fn devices<'a>(survey: &Survey<'_>, targets: &'a [Target]) -> Vec<Device<'a>> {
    let mut devices: Vec<Device<'_>> = Vec::new();
    for target in targets {
        let verdicts = survey
            .images
            .iter()
            .enumerate()
            .map(|(image, facts)| LeftOut { image, needs: survey.unmet(facts, target) });
        let left_out = Vec::from_iter(verdicts.filter(|verdict| !verdict.needs.is_empty()));
        match devices.iter_mut().find(|group| group.left_out == left_out) {
            Some(device) => device.names.push(&target.name),
            None => devices.push(Device { names: vec![&target.name], left_out }),
        }
    }
    devices
}

pub fn print(value: &impl Serialize) -> Result {
    output::to_stdout(|out| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        serde_json::to_writer_pretty(&mut out, value)?;
        out.write_all(b"\n")?;
        out.flush()
    })
}
