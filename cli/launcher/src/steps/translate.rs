//! Writing each image as SPIR-V, in place of `llvm-spirv`. An image that kerf refuses goes to that tool.

use kerf_ir::Module;
use kerf_spirv::Options;
use rayon::prelude::*;

use super::per_image::{inputs_of, put_outputs};
use super::{IN_KERF, PerImage, Trouble, Work};
use crate::execution::Execution;
use crate::jobs::Batch;
use crate::process::panics;
use crate::workspace::{Content, Item};
use crate::{Event, naming};

pub(crate) struct Translate {
    /// The error says why kerf cannot do as the driver asks.
    pub options: Result<Options, String>,
    pub stock: PerImage,
}

/// Why an image is left to the stock tool.
enum Untranslated {
    Refused(String),
    Panicked(String),
}

fn translate(image: &Item, options: &Options) -> Result<Vec<u8>, Untranslated> {
    let attempt = || -> Result<_, Box<dyn std::error::Error>> {
        if let Content::Module(module, _) = &image.content {
            return Ok(kerf_spirv::translate(module, options)?);
        }
        let module = Module::read(image.read()?)?;
        module.verify()?;
        Ok(kerf_spirv::translate(&module, options)?)
    };
    let outcome = panics::catch(attempt).map_err(Untranslated::Panicked)?;
    outcome.map_err(|refusal| Untranslated::Refused(refusal.to_string()))
}

impl Work for Translate {
    fn run(&self, execution: &mut Execution<'_>) -> Result<String, Trouble> {
        let (context, PerImage { foreach, machine }) = (execution.context, &self.stock);
        let explain = |images: &str, reason: &str| {
            if context.settings.explain {
                (context.report)(Event::Explanation(&format!(
                    "llvm-spirv gets {images}: {reason}"
                )));
            }
        };
        let options = match &self.options {
            Ok(options) => options,
            Err(reason) => {
                explain("all images", reason);
                return self.stock.run(execution);
            }
        };
        let images = inputs_of(foreach, &execution.workspace)?.concat();
        let outcomes: Vec<_> = context
            .in_parallel(|| images.par_iter().map(|image| translate(image, options)).collect())?;

        let (mut outputs, mut left, mut panic) = (Vec::new(), Vec::new(), None);
        for (image, outcome) in images.iter().zip(outcomes) {
            match outcome {
                Ok(bytes) => {
                    outputs.push(Some(context.scratch.output_of(foreach, image, bytes)?));
                    continue;
                }
                Err(Untranslated::Refused(reason)) => explain(&image.label(), &reason),
                Err(Untranslated::Panicked(message)) => panic = Some((image.label(), message)),
            }
            outputs.push(None);
            left.push(vec![image.clone()]);
        }
        if let Some((image, message)) = panic {
            context.note(format!("leaving {image} to llvm-spirv: kerf has a fault: {message}"));
        }

        let done = Batch::run(context, foreach, *machine, &left)?;
        let mut by_stock = done.outputs.into_iter();
        let outputs = outputs.into_iter().filter_map(|own| own.or_else(|| by_stock.next()));
        put_outputs(foreach, &mut execution.workspace, outputs.collect());
        Ok(match (images.len() - left.len(), left.len()) {
            (0, _) => done.remark,
            (own, 0) => format!("{IN_KERF}: {}", naming::count(own, "image")),
            (own, _) => format!("{IN_KERF}: {}; {}", naming::count(own, "image"), done.remark),
        })
    }
}
