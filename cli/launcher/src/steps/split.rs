//! Making the images of a module, in place of `sycl-post-link`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kerf_ir::Module;
use kerf_splitter::{Bfloat16Library, Device, Image, Options, PropertyOptions, Splitter};

use super::{IN_KERF, Trouble, Work};
use crate::execution::{Context, Execution};
use crate::process::threads;
use crate::workspace::{Content, Format, Item, Origin, Table, Value};
use crate::{Event, Job, naming};

pub(crate) struct Split {
    pub input: PathBuf,
    pub options: Options,
    pub outputs: Vec<SplitOutput>,
    pub format: Format,
    pub properties: Option<PropertyOptions>,
    pub has_symbols: bool,
    /// Where the bfloat16 libraries are.
    pub library_folder: Option<PathBuf>,
    /// The driver's job, which is run for each ESIMD image.
    pub stock: Job,
}

/// A table to make: of all images, or of those that a target can run.
pub(crate) struct SplitOutput {
    pub path: PathBuf,
    pub target: Option<String>,
    /// `None` if no table lists the target. It then takes every image.
    pub device: Option<Device>,
}

/// An image in a table.
pub(super) struct Row {
    pub code: Item,
    pub properties: Option<Item>,
    pub symbols: Option<Item>,
}

/// What one image adds to the step's results.
#[derive(Default)]
struct ImageResult {
    /// By output: the rows that it takes.
    rows: Vec<Vec<Row>>,
    warnings: Vec<String>,
    needs_library: bool,
    /// ESIMD code, whose rows the stock tool has yet to make.
    deferred: Option<Item>,
}

impl Split {
    fn split(&self, module: Module) -> Result<(Splitter, Vec<ImageResult>), Trouble> {
        let mut options = self.options.clone();
        options.defer_esimd = kerf_splitter::has_esimd(&module);
        if options.defer_esimd && !(options.split_esimd && kerf_splitter::can_defer_esimd(&module))
        {
            return Err(Trouble::Fallback(
                "the program has ESIMD code that is tied to the rest".into(),
            ));
        }
        let splitter = Splitter::new(module, options)?;
        let made = splitter.map_images(|image| self.result_of(image, &splitter))?;
        Ok((splitter, made))
    }

    /// Gives the number of the ESIMD images.
    fn finish_esimd(
        &self,
        context: Context<'_>,
        made: &mut [ImageResult],
    ) -> Result<usize, Trouble> {
        let deferred = made.iter_mut().filter_map(|image| Some((image.deferred.take()?, image)));
        let (items, images): (Vec<_>, Vec<_>) = deferred.unzip();
        for (image, lowered) in images.into_iter().zip(self.lower_all(context, &items)?) {
            (image.rows, image.needs_library) = (lowered.rows, lowered.needs_library);
        }
        Ok(items.len())
    }

    fn libraries(&self, splitter: &Splitter, folder: &Path) -> Result<Vec<ImageResult>, Trouble> {
        let read = |library: Bfloat16Library| {
            let module = Module::read(Item::file(folder.join(library.file_name())).read()?)?;
            self.result_of(splitter.library_image(library, module), splitter)
        };
        [Bfloat16Library::Fallback, Bfloat16Library::Native].into_iter().map(read).collect()
    }

    fn result_of(&self, image: Image<'_>, splitter: &Splitter) -> Result<ImageResult, Trouble> {
        let (kernels, first) = (image.symbol_list()?, image.entry_points().first().copied());
        let symbols = self.has_symbols.then(|| Item::bytes(kernels.clone(), "sym"));
        let origin = Some(Arc::new(Origin::new(kernels, splitter.source(), first)));
        let code_of = |image: Image<'_>| Item {
            content: Content::Module(Arc::new(image.into_module()), self.format),
            origin,
        };
        if image.is_deferred() {
            return Ok(ImageResult { deferred: Some(code_of(image)), ..ImageResult::default() });
        }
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

        let code = code_of(image);
        let row = |output: &SplitOutput| {
            let text = properties.as_ref().map(|properties| match &output.target {
                Some(target) => properties.for_target(&**target).to_bytes(),
                None => properties.to_bytes(),
            });
            Row {
                code: code.clone(),
                properties: text.map(|text| Item::bytes(text, "prop")),
                symbols: symbols.clone(),
            }
        };
        Ok(ImageResult {
            rows: matching_outputs
                .into_iter()
                .map(|output| Vec::from_iter(output.map(row)))
                .collect(),
            warnings: warnings.iter().map(|warning| warning.message(&code.label())).collect(),
            needs_library,
            deferred: None,
        })
    }

    fn table_of(&self, rows: impl Iterator<Item = Row>) -> Table {
        let (code, properties, symbols): (_, Vec<_>, Vec<_>) =
            rows.map(|row| (row.code, row.properties, row.symbols)).collect();
        let column = |items: Vec<Option<Item>>| items.into_iter().flatten().collect();
        Table {
            code,
            properties: self.properties.is_some().then(|| column(properties)),
            symbols: self.has_symbols.then(|| column(symbols)),
        }
    }
}

impl Work for Split {
    fn run(&self, execution: &mut Execution<'_>) -> Result<String, Trouble> {
        let Execution { context, workspace, .. } = execution;
        let (module, file) = (workspace.take_module(&self.input), workspace.item(&self.input));
        let (splitter, mut made) = context.in_parallel(|| match module {
            Some(module) => self.split(module),
            None => self.split(Module::read(file.read()?)?),
        })??;
        let esimd_images = self.finish_esimd(*context, &mut made)?;
        if let Some(folder) =
            self.library_folder.as_ref().filter(|_| made.iter().any(|image| image.needs_library))
        {
            made.extend(context.in_parallel(|| self.libraries(&splitter, folder))??);
        }
        threads::drop_later(splitter);

        for warning in made.iter().flat_map(|image| &image.warnings) {
            (context.report)(Event::Warning(warning));
        }
        for (position, output) in self.outputs.iter().enumerate() {
            let rows = made.iter_mut().flat_map(|image| std::mem::take(&mut image.rows[position]));
            workspace.put(&output.path, Value::Table(self.table_of(rows)));
        }
        Ok(match esimd_images {
            0 => IN_KERF.into(),
            _ => format!("{}: {}", self.stock.name(), naming::count(esimd_images, "ESIMD image")),
        })
    }
}
