//! A loop whose program is itself a step. Under `-fno-sycl-rdc` each module is linked and split alone.

use super::per_image::{inputs_of, put_outputs};
use super::{Step, Trouble, Work};
use crate::command_line::foreach::Foreach;
use crate::execution::Execution;
use crate::workspace::Item;
use crate::{Job, naming};

pub(crate) struct Nested {
    pub foreach: Foreach,
    /// The front end's description of one run.
    pub describe: Box<dyn Fn(&Job) -> Step>,
}

impl Work for Nested {
    fn run(&self, execution: &mut Execution<'_>) -> Result<String, Trouble> {
        let (context, mut outputs) = (execution.context, Vec::new());
        let runs = inputs_of(&self.foreach, &execution.workspace)?;
        for inputs in &runs {
            let files = context.in_parallel(|| context.scratch.files_of(inputs))??;
            let output = context.scratch.fresh_output(&self.foreach)?;
            let job = self.foreach.tool.job(&files, output.as_deref());
            execution.run(&(self.describe)(&job)).map_err(Trouble::Failed)?;
            // The list names its items as files, so they have to be on the disk.
            execution.prepare(&job)?;
            outputs.extend(output.map(Item::file));
        }
        put_outputs(&self.foreach, &mut execution.workspace, outputs);
        Ok(naming::count(runs.len(), "run"))
    }
}
