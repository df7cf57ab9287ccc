//! Running a device compiler on each image, in place of `llvm-foreach`.

use super::{Trouble, Work};
use crate::command_line::foreach::Foreach;
use crate::execution::Execution;
use crate::jobs::Batch;
use crate::keys::Machine;
use crate::workspace::{Item, Value, Workspace};

pub(crate) struct PerImage {
    pub foreach: Foreach,
    pub machine: Machine,
}

/// For each run of a loop, its item of each list.
pub(super) fn inputs_of(
    foreach: &Foreach,
    workspace: &Workspace<'_>,
) -> Result<Vec<Vec<Item>>, Trouble> {
    let lists = foreach
        .input_lists
        .iter()
        .map(|path| workspace.list(path))
        .collect::<Result<Vec<_>, _>>()?;
    if lists.iter().any(|list| list.len() != lists[0].len()) {
        return Err(Trouble::Fallback("its lists differ in length".into()));
    }
    Ok((0..lists[0].len())
        .map(|line| lists.iter().map(|list| list[line].clone()).collect())
        .collect())
}

pub(super) fn put_outputs(foreach: &Foreach, workspace: &mut Workspace<'_>, outputs: Vec<Item>) {
    if let Some(path) = &foreach.output_list {
        workspace.put(path, Value::List(outputs));
    }
}

impl Work for PerImage {
    fn run(&self, execution: &mut Execution<'_>) -> Result<String, Trouble> {
        let inputs = inputs_of(&self.foreach, &execution.workspace)?;
        // The tool's fixed arguments may name values too.
        execution.prepare(&self.foreach.tool.job(&[], None))?;
        let done = Batch::run(execution.context, &self.foreach, self.machine, &inputs)?;
        put_outputs(&self.foreach, &mut execution.workspace, done.outputs);
        Ok(done.remark)
    }
}
