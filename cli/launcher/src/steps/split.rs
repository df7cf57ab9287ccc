//! Making the images of a module, in place of `sycl-post-link`.

use std::path::PathBuf;
use std::sync::Arc;

use kerf_ir::Module;
use kerf_splitter::{Bfloat16Library, Device, Image, Options, PropertyOptions, Splitter};

use super::{IN_KERF, Trouble, Work};
use crate::execution::Execution;
use crate::process::threads;
use crate::workspace::{Content, Format, Item, Origin, Table, Value};
use crate::{Event, naming};

pub(crate) struct Split {
    pub input: PathBuf,
    pub options: Options,
    pub outputs: Vec<SplitOutput>,
    pub format: Format,
    pub properties: Option<PropertyOptions>,
    pub has_symbols: bool,
    /// Where the bfloat16 libraries are.
    pub library_folder: Option<PathBuf>,
}

/// A table to make: of all images, or of those that a target can run.
pub(crate) struct SplitOutput {
    pub path: PathBuf,
    pub target: Option<String>,
    /// `None` if no table lists the target. It then takes every image.
    pub device: Option<Device>,
}

/// An image's code, properties and symbols.
type Row = (Item, Option<Item>, Option<Item>);

/// What one image adds to the step's results.
struct ImageResult {
    /// By output: the rows that it takes.
    rows: Vec<Vec<Row>>,
    warnings: Vec<String>,
    needs_library: bool,
}

impl Split {
    fn split(&self, module: Module) -> Result<Vec<ImageResult>, Trouble> {
        if kerf_splitter::has_esimd(&module) {
            return Err(Trouble::Fallback("the program has ESIMD code".into()));
        }
        let splitter = Splitter::new(module, self.options.clone())?;
        let mut made = splitter.map_images(|image| self.result_of(image, &splitter))?;
        if let Some(folder) =
            self.library_folder.as_ref().filter(|_| made.iter().any(|image| image.needs_library))
        {
            for library in [Bfloat16Library::Fallback, Bfloat16Library::Native] {
                let module = Module::read(Item::file(folder.join(library.file_name())).read()?)?;
                made.push(self.result_of(splitter.library_image(library, module), &splitter)?);
            }
        }
        threads::drop_later(splitter);
        Ok(made)
    }

    fn result_of(&self, image: Image<'_>, splitter: &Splitter) -> Result<ImageResult, Trouble> {
        let kernels = image.symbol_list()?;
        let symbols = self.has_symbols.then(|| Item::bytes(kernels.clone(), "sym"));
        let properties =
            self.properties.as_ref().map(|options| image.properties(options)).transpose()?;
        let is_runnable = |output: &SplitOutput| {
            output
                .device
                .as_ref()
                .is_none_or(|device| device.unmet(&image.requirements()).is_empty())
        };
        let matching_outputs =
            Vec::from_iter(self.outputs.iter().map(|output| is_runnable(output).then_some(output)));
        let (warnings, needs_library) = (image.warnings(), image.needs_bfloat16_library());

        let source =
            image.entry_points().first().and_then(|&kernel| source_file(splitter.source(), kernel));
        let origin = Some(Arc::new(Origin { source, kernels }));
        let code =
            Item { content: Content::Module(Arc::new(image.into_module()), self.format), origin };
        let row = |output: &SplitOutput| {
            let text = properties.as_ref().map(|properties| match &output.target {
                Some(target) => properties.for_target(&**target).to_bytes(),
                None => properties.to_bytes(),
            });
            (code.clone(), text.map(|text| Item::bytes(text, "prop")), symbols.clone())
        };
        Ok(ImageResult {
            rows: matching_outputs
                .into_iter()
                .map(|output| Vec::from_iter(output.map(row)))
                .collect(),
            warnings: warnings.iter().map(|warning| warning.message(&code.label())).collect(),
            needs_library,
        })
    }
}

/// The name of the file that defines a kernel, without its folder.
pub(super) fn source_file(module: &Module, kernel: kerf_ir::GlobalId) -> Option<String> {
    let attributes = module.contains(kernel).then(|| module.global_attributes(kernel))?;
    let path = module.bytes(module.string_attribute(attributes, "sycl-module-id")?);
    path.rsplit(|byte| b"/\\".contains(byte)).next().map(naming::printable)
}

impl Work for Split {
    fn run(&self, execution: &mut Execution<'_>) -> Result<String, Trouble> {
        let Execution { context, workspace, .. } = execution;
        let (module, file) = (workspace.take_module(&self.input), workspace.item(&self.input));
        let mut made = context.in_parallel(|| match module {
            Some(module) => self.split(module),
            None => self.split(Module::read(file.read()?)?),
        })??;
        for warning in made.iter().flat_map(|image| &image.warnings) {
            (context.report)(Event::Warning(warning));
        }
        for (position, output) in self.outputs.iter().enumerate() {
            let rows = made.iter_mut().flat_map(|image| std::mem::take(&mut image.rows[position]));
            let (code, properties, symbols): (_, Vec<_>, Vec<_>) = rows.collect();
            let column = |items: Vec<Option<Item>>| items.into_iter().flatten().collect();
            let properties = self.properties.is_some().then(|| column(properties));
            let symbols = self.has_symbols.then(|| column(symbols));
            workspace.put(&output.path, Value::Table(Table { code, properties, symbols }));
        }
        Ok(IN_KERF.into())
    }
}
