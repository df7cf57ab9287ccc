//! Taking the code out of a table of images and putting new code back, in place of `file-table-tform`.

use std::path::PathBuf;

use super::{IN_KERF, Reason, Trouble, Work};
use crate::execution::Execution;
use crate::workspace::{Table, Value};

pub(crate) struct TakeCode {
    pub table: PathBuf,
    pub output: PathBuf,
}

pub(crate) struct ReplaceCode {
    pub table: PathBuf,
    pub code: PathBuf,
    pub output: PathBuf,
}

impl Work for TakeCode {
    fn run(&self, Execution { workspace, .. }: &mut Execution<'_>) -> Result<String, Trouble> {
        let table = workspace.table(&self.table).ok_or(Trouble::Fallback(Reason::None))?;
        workspace.put(&self.output, Value::List(table.code));
        Ok(IN_KERF.into())
    }
}

impl Work for ReplaceCode {
    fn run(&self, Execution { workspace, .. }: &mut Execution<'_>) -> Result<String, Trouble> {
        let table = workspace.table(&self.table).ok_or(Trouble::Fallback(Reason::None))?;
        // The stock tool also takes a second table.
        let code = match workspace.list_in_memory(&self.code) {
            Some(code) => code.to_vec(),
            None => workspace
                .table(&self.code)
                .map_or_else(|| workspace.list(&self.code), |table| Ok(table.code))?,
        };
        if code.len() != table.code.len() {
            return Err(Trouble::Fallback(Reason::None));
        }
        workspace.put(&self.output, Value::Table(Table { code, ..table }));
        Ok(IN_KERF.into())
    }
}
