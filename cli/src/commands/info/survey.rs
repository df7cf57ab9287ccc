//! Making the images of a split, and keeping only facts about them.

use std::cmp::Reverse;
use std::io;

use indexmap::IndexMap;
use kerf_ir::{Body, GlobalId, Module, Op};
use kerf_splitter::{Criterion, Image, ImageKind, PropertyOptions, Requirements, Splitter};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::modes::{Chosen, Totals};
use super::undefined::{self, Undefined};
use crate::commands::choices::By;
use crate::failure::{Failure, Result};
use crate::files::ir_file::Format;
use crate::report::aspects::AspectNames;
use crate::report::{names, wording};
use crate::targets::Target;

/// What `kerf info` knows of one module.
pub struct Survey<'a> {
    pub inputs: Vec<String>,
    pub source: &'a Module,
    aspects: AspectNames,
    pub by: By,
    pub format: Format,
    pub images: Vec<ImageFacts>,
    /// Those that some image defines.
    pub functions: Functions,
    pub undefined: Vec<Undefined>,
    /// A mode that the user did not choose may be impossible.
    pub modes: Vec<(By, Result<Totals>)>,
    /// What would keep the other files of an image from being written.
    pub obstacle: Option<kerf_splitter::Error>,
}

pub struct ImageFacts {
    pub label: String,
    number: usize,
    kind: ImageKind,
    pub entry_points: Vec<GlobalId>,
    pub functions: Vec<GlobalId>,
    pub declarations: Vec<GlobalId>,
    pub bytes: u64,
    pub requirements: Requirements,
}

/// The number of instructions in each function.
pub type Sizes = FxHashMap<GlobalId, usize>;

pub type Functions = IndexMap<GlobalId, FunctionFacts, FxBuildHasher>;

#[derive(Clone, Copy)]
pub struct FunctionFacts {
    pub instructions: usize,
    pub copies: usize,
}

impl FunctionFacts {
    /// The instructions in all copies but one.
    pub fn waste(self) -> usize {
        self.instructions * (self.copies - 1)
    }
}

impl<'a> Survey<'a> {
    pub fn new(
        inputs: Vec<String>,
        splitter: &'a Splitter,
        by: By,
        format: Format,
    ) -> Result<Self> {
        let source = splitter.source();
        let size = |&id| Some((id, instruction_count(source.global(id).body()?)));
        let sizes: Sizes = source.global_ids().par_iter().filter_map(size).collect();
        let examined = splitter.map_images(|image| {
            let obstacle = image.properties(&PropertyOptions::all()).and(image.symbol_list()).err();
            ImageFacts::new(&image, format).map(|facts| (facts, obstacle))
        })?;
        let obstacle = examined.iter().find_map(|(_, obstacle)| obstacle.clone());
        let images = Vec::from_iter(examined.into_iter().map(|(image, _)| image));
        let functions = count_copies(&images, &sizes);
        let modes =
            Chosen { splitter, by, format, images: &images, functions: &functions, sizes: &sizes }
                .compare();
        let aspects = AspectNames::of(source);
        let undefined = undefined::find(source, &images);
        Ok(Self {
            inputs,
            source,
            aspects,
            by,
            format,
            images,
            functions,
            undefined,
            modes,
            obstacle,
        })
    }

    /// What keeps an image off a target, in words.
    pub fn unmet(&self, image: &ImageFacts, target: &Target) -> Vec<String> {
        target
            .unmet(&image.requirements)
            .iter()
            .map(|need| self.aspects.describe_unmet(need))
            .collect()
    }

    /// The functions that several images define, the most wasteful first.
    pub fn duplicated(&self) -> Vec<(GlobalId, FunctionFacts)> {
        let all = self.functions.iter().map(|(&id, &facts)| (id, facts));
        let mut functions = Vec::from_iter(all.filter(|(_, facts)| facts.copies > 1));
        functions.sort_by_key(|(_, facts)| Reverse(facts.waste()));
        functions
    }

    /// What an image asks of a device, in words.
    pub fn needs(&self, image: &ImageFacts) -> Vec<String> {
        let Requirements { aspects, sub_group_size, .. } = &image.requirements;
        let mut needs = Vec::from_iter(aspects.iter().map(|aspect| self.aspects.describe(aspect)));
        needs.extend(sub_group_size.map(|size| format!("sub-group size {size}")));
        let first = self.values(image, Criterion::WorkGroupSize);
        let agrees = |&id| Criterion::WorkGroupSize.values(self.source, id) == first;
        if !first.is_empty() && image.entry_points.iter().all(agrees) {
            needs.push(self.describe(image, Criterion::WorkGroupSize));
        }
        needs
    }

    /// Why an image is not one with the image before it; for the first, with the one after it.
    pub fn reasons(&self, index: usize) -> Vec<String> {
        let image = &self.images[index];
        if let Some(original) = self.original_of(index) {
            return vec![format!("image {} with default values", original.label)];
        }
        let mut neighbours = (0..index).rev().chain(index + 1..self.images.len());
        let Some(other) = neighbours.find(|&neighbour| self.original_of(neighbour).is_none())
        else {
            return Vec::new();
        };
        let other = &self.images[other];
        if image.number == other.number {
            let is_esimd = image.kind == ImageKind::Esimd;
            return vec![if is_esimd { "ESIMD code" } else { "no ESIMD code" }.to_owned()];
        }
        if self.by == By::Kernel {
            return vec!["--by kernel".to_owned()];
        }
        let differs = |&&criterion: &&Criterion| {
            self.values(image, criterion) != self.values(other, criterion)
        };
        Criterion::ALL
            .iter()
            .filter(differs)
            .map(|&criterion| self.describe(image, criterion))
            .collect()
    }

    /// The image of which this is the copy with default values. An ESIMD half may lie between them.
    fn original_of(&self, index: usize) -> Option<&ImageFacts> {
        let copy = &self.images[index];
        self.images[index.saturating_sub(2)..index].iter().find(|earlier| {
            (earlier.number + 1, earlier.kind) == (copy.number, copy.kind)
                && copy.entry_points.first().is_none_or(|id| earlier.entry_points.contains(id))
        })
    }

    fn values(&self, image: &ImageFacts, criterion: Criterion) -> Vec<Vec<u8>> {
        image.entry_points.first().map_or_else(Vec::new, |&id| criterion.values(self.source, id))
    }

    fn describe(&self, image: &ImageFacts, criterion: Criterion) -> String {
        let named = |value: Vec<u8>| {
            let value = names::printable(&value);
            let Some(number) =
                value.parse::<u32>().ok().filter(|_| criterion == Criterion::Aspects)
            else {
                return value;
            };
            let aspect = image.requirements.aspects.iter().find(|aspect| aspect.number == number);
            let name =
                aspect.and_then(|aspect| aspect.name.as_deref()).or(self.aspects.own_name(number));
            name.map_or(number.cast_signed().to_string(), |name| names::printable(name.as_bytes()))
        };
        let values = self.values(image, criterion).into_iter().map(named);
        match wording::joined(values, if criterion == Criterion::WorkGroupSize { "x" } else { "+" })
        {
            text if text.is_empty() => format!("no {criterion}"),
            text => format!("{criterion} {text}"),
        }
    }
}

impl ImageFacts {
    pub fn new(image: &Image<'_>, format: Format) -> Result<Self> {
        let (label, mut bytes) = (wording::image_label(image), ByteCount(0));
        (format.write(image.module(), &mut bytes))
            .map_err(|error| Failure::malformed(format!("image {label}"), error))?;
        let declared = image.module().globals().filter(|(_, global)| global.is_declaration());
        Ok(Self {
            label,
            number: image.number(),
            kind: image.kind(),
            entry_points: image.entry_points().to_vec(),
            functions: image.module().bodies().map(|(id, _)| id).collect(),
            declarations: declared.map(|(id, _)| id).collect(),
            bytes: bytes.0,
            requirements: image.requirements(),
        })
    }
}

fn instruction_count(body: &Body) -> usize {
    body.insts().filter(|&inst| !matches!(body[inst].op, Op::DebugRecord(_))).count()
}

pub fn count_copies(images: &[ImageFacts], sizes: &Sizes) -> Functions {
    let mut functions = Functions::default();
    for &id in images.iter().flat_map(|image| &image.functions) {
        let new = || FunctionFacts { instructions: sizes[&id], copies: 0 };
        functions.entry(id).or_insert_with(new).copies += 1;
    }
    functions
}

struct ByteCount(u64);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
