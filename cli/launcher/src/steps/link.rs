//! Joining modules, in place of `llvm-link`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kerf_ir::{LinkFile, LinkOptions, Linker, Module};
use rayon::prelude::*;

use super::{IN_KERF, Trouble, Work};
use crate::Event;
use crate::command_line::response_file;
use crate::execution::Execution;
use crate::workspace::{Content, Format, Item, Value, Workspace};

pub(crate) struct Link {
    pub inputs: Vec<LinkInput>,
    /// For all inputs but the first.
    pub options: LinkOptions,
    pub shows_warnings: bool,
    pub output: PathBuf,
    pub format: Format,
}

pub(crate) enum LinkInput {
    Module(PathBuf),
    /// A list of modules that an earlier step made.
    List(PathBuf),
}

/// An input that has been found in the workspace.
enum Found {
    Module(Box<Module>),
    Item(Item),
}

impl Link {
    fn gather(&self, workspace: &mut Workspace<'_>) -> Result<Vec<(String, Found)>, Trouble> {
        let mut found = Vec::new();
        for input in &self.inputs {
            match input {
                LinkInput::Module(path) => {
                    let module = workspace.take_module(path);
                    let item = workspace.item(path);
                    let name = if item.origin.is_some() {
                        item.label()
                    } else {
                        path.display().to_string()
                    };
                    found.push((
                        name,
                        module.map_or(Found::Item(item), |module| Found::Module(module.into())),
                    ));
                }
                LinkInput::List(path) => {
                    let items = match workspace.list_in_memory(path) {
                        Some(items) => items.to_vec(),
                        None => {
                            let words =
                                response_file::words(&std::io::read_to_string(File::open(path)?)?);
                            words.into_iter().map(Item::file).collect()
                        }
                    };
                    found.extend(items.into_iter().map(|item| (item.label(), Found::Item(item))));
                }
            }
        }
        Ok(found)
    }

    fn link(&self, inputs: Vec<(String, Found)>) -> Result<(Module, Vec<String>), Trouble> {
        let options = |position| if position == 0 { LinkOptions::default() } else { self.options };
        let (mut linker, mut files) = (Linker::new(), Vec::new());
        for (position, (name, input)) in inputs.into_iter().enumerate() {
            match input {
                Found::Item(item) => files.push((name, item, options(position))),
                Found::Module(module) => {
                    add_files(&mut linker, &std::mem::take(&mut files))?;
                    linker.add(name, *module, options(position))?;
                }
            }
        }
        add_files(&mut linker, &files)?;
        let warnings = linker.take_warnings().iter().map(ToString::to_string).collect();
        let module = linker.finish();
        module.verify()?;
        Ok((module, warnings))
    }
}

/// The linker reads several files in parallel.
fn add_files(linker: &mut Linker, files: &[(String, Item, LinkOptions)]) -> Result<(), Trouble> {
    let contents =
        files.par_iter().map(|(_, item, _)| item.read()).collect::<Result<Vec<_>, _>>()?;
    let files = files.iter().zip(&contents);
    let files = files.map(|(&(ref name, _, options), bytes)| LinkFile { name, bytes, options });
    Ok(linker.add_files(&Vec::from_iter(files))?)
}

impl Work for Link {
    fn run(&self, execution: &mut Execution<'_>) -> Result<String, Trouble> {
        let inputs = self.gather(&mut execution.workspace)?;
        let (module, warnings) = execution.context.in_parallel(|| self.link(inputs))??;
        for warning in warnings.iter().filter(|_| self.shows_warnings) {
            (execution.context.report)(Event::Warning(warning));
        }
        let content = Content::Module(Arc::new(module), self.format);
        execution.workspace.put(&self.output, Value::One(Item { content, origin: None }));
        Ok(IN_KERF.into())
    }

    fn module_output(&self) -> Option<&Path> {
        Some(&self.output)
    }
}
