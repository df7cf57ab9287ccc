//! Taking modules out of objects and archives, in place of `clang-offload-bundler` and `spirv-to-ir-wrapper`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kerf_offload::{FileKind, Member};

use super::per_image::{inputs_of, put_outputs};
use super::{IN_KERF, PerImage, Reason, Trouble, Work};
use crate::execution::Execution;
use crate::naming::printable;
use crate::workspace::{Item, Origin, Value};

const BITCODE_MAGIC: &[u8] = b"BC\xC0\xDE";

pub(crate) struct Unbundle {
    pub bundled: Bundled,
    pub input: PathBuf,
    pub outputs: Vec<UnbundleOutput>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bundled {
    /// Each output is one module, which is empty if the object has none.
    Object,
    /// Each output is a list of the members' modules.
    Archive,
}

pub(crate) struct UnbundleOutput {
    /// `None` for the host's part. The fat object itself stands for that, since linkers drop the rest.
    pub bundle: Option<String>,
    pub path: PathBuf,
}

/// A module, named as `a.o` or `libb.a(b.o)`.
pub(crate) fn module_of(file: &Path, member: Option<&[u8]>, bytes: Vec<u8>) -> Item {
    let member = member.map(|name| format!("({})", printable(name))).unwrap_or_default();
    let origin = Origin::of_object(printable(file.as_os_str().as_encoded_bytes()) + &member);
    Item { origin: Some(Arc::new(origin)), ..Item::bytes(bytes, "bc") }
}

impl Unbundle {
    fn values(&self, input: &Path) -> Result<Vec<Value>, Box<dyn std::error::Error>> {
        let file = kerf_offload::read(File::open(input)?)?;
        let expected =
            if self.bundled == Bundled::Object { FileKind::Object } else { FileKind::Archive };
        if file.kind != expected
            || file.members.iter().any(|member| member.kind != FileKind::Object)
        {
            return Err("it is no ELF object, nor an archive of such".into());
        }
        let module = |member: &Member, name| {
            member.bundle(name).transpose().map(|bundle| {
                bundle.map(|bundle| module_of(input, member.name.as_deref(), bundle.bytes.clone()))
            })
        };
        let mut values = Vec::new();
        for output in &self.outputs {
            let Some(name) = &output.bundle else {
                values.push(Value::One(Item::file(input)));
                continue;
            };
            let mut modules = file
                .members
                .iter()
                .filter_map(|member| module(member, name))
                .collect::<Result<Vec<_>, _>>()?;
            values.push(match self.bundled {
                Bundled::Object => {
                    Value::One(modules.pop().unwrap_or_else(|| module_of(input, None, Vec::new())))
                }
                Bundled::Archive => Value::List(modules),
            });
        }
        Ok(values)
    }
}

impl Work for Unbundle {
    fn run(&self, Execution { workspace, .. }: &mut Execution<'_>) -> Result<String, Trouble> {
        let item = workspace.item(&self.input);
        let input = item.path().ok_or(Trouble::Fallback(Reason::None))?;
        // The stock tool knows more forms, and reports a damaged file in the words that users know.
        let leave =
            |error| Trouble::Fallback(Reason::Minor(format!("'{}': {error}", input.display())));
        for (output, value) in self.outputs.iter().zip(self.values(input).map_err(leave)?) {
            workspace.put(&output.path, value);
        }
        Ok(IN_KERF.into())
    }
}

/// Modules that the front end has taken out already: each list under its path.
pub(crate) struct PutModules(pub Vec<(PathBuf, Vec<Item>)>);

impl Work for PutModules {
    fn run(&self, Execution { workspace, .. }: &mut Execution<'_>) -> Result<String, Trouble> {
        self.0.iter().for_each(|(path, modules)| workspace.put(path, Value::List(modules.clone())));
        Ok(IN_KERF.into())
    }
}

/// The stock tool turns SPIR-V back into bitcode. Bitcode it only copies.
pub(crate) struct PassBitcode {
    pub input: PathBuf,
    pub output: PathBuf,
}

fn is_only_copied(item: &Item) -> bool {
    item.extension() != "spv"
        && item.read().is_ok_and(|bytes| bytes.is_empty() || bytes.starts_with(BITCODE_MAGIC))
}

impl Work for PassBitcode {
    fn run(&self, Execution { workspace, .. }: &mut Execution<'_>) -> Result<String, Trouble> {
        let item = Some(workspace.item(&self.input)).filter(is_only_copied);
        workspace.put(&self.output, Value::One(item.ok_or(Trouble::Fallback(Reason::None))?));
        Ok(IN_KERF.into())
    }
}

/// The same for a list. It holds the loop that runs the stock tool.
pub(crate) struct PassAllBitcode(pub PerImage);

impl Work for PassAllBitcode {
    fn run(&self, execution: &mut Execution<'_>) -> Result<String, Trouble> {
        let items = inputs_of(&self.0.foreach, &execution.workspace)?.concat();
        if !items.iter().all(is_only_copied) {
            return self.0.run(execution);
        }
        put_outputs(&self.0.foreach, &mut execution.workspace, items);
        Ok(IN_KERF.into())
    }
}
