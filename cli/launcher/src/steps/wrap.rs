//! Writing the host object that holds a target's images, in place of `clang-offload-wrapper` and a compiler.

use std::ffi::OsString;
use std::path::PathBuf;

use kerf_offload::{Compression, Image, ImageFormat, Layout, Wrapper};
use rayon::prelude::*;

use super::{IN_KERF, Reason, Trouble, Work};
use crate::execution::Execution;
use crate::workspace::{Item, Table, Value};

pub(crate) struct Wrap {
    pub table: PathBuf,
    pub output: PathBuf,
    pub layout: Layout,
    pub target: &'static str,
    pub compile_options: OsString,
    pub link_options: OsString,
    pub format: ImageFormat,
    pub compression: Option<Compression>,
}

impl Wrap {
    fn object_of(&self, table: &Table) -> Result<Vec<u8>, Trouble> {
        let [code, properties, symbols] =
            [Some(&table.code), table.properties.as_ref(), table.symbols.as_ref()].map(|column| {
                column
                    .map_or(&[][..], Vec::as_slice)
                    .par_iter()
                    .map(Item::read)
                    .collect::<Result<Vec<_>, _>>()
            });
        let (code, properties, symbols) = (code?, properties?, symbols?);
        let image = |row: usize| Image {
            code: &code[row],
            properties: properties.get(row).map(|text| &**text),
            symbols: symbols.get(row).map(|text| &**text),
        };
        let wrapper = Wrapper {
            layout: self.layout,
            target: self.target,
            compile_options: self.compile_options.as_encoded_bytes(),
            link_options: self.link_options.as_encoded_bytes(),
            format: self.format,
            compression: self.compression,
        };
        Ok(wrapper.wrap(&Vec::from_iter((0..code.len()).map(image)))?)
    }
}

impl Work for Wrap {
    fn run(
        &self,
        Execution { context, workspace, .. }: &mut Execution<'_>,
    ) -> Result<String, Trouble> {
        let unusual = || Trouble::Fallback(Reason::Minor("its table is not the usual one".into()));
        let table = workspace.table(&self.table).ok_or_else(unusual)?;
        let object = context.in_parallel(|| self.object_of(&table))??;
        workspace.put(&self.output, Value::One(Item::bytes(object, "o")));
        Ok(IN_KERF.into())
    }
}
