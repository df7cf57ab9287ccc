//! Reading the bodies of functions on demand, since a linker needs few of them.

use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Block, BlockInfo, Reader, Result, fail};
use crate::bitcode::Place;
use crate::{ConstantKind, GlobalId, Module};

/// The rest of a file. Each call takes the module that came with it, which must not gain nodes.
pub(crate) struct UnreadBodies<'s> {
    reader: Box<Reader<'s>>,
    info: BlockInfo,
    /// In the order of the file.
    functions: Vec<GlobalId>,
    states: FxHashMap<GlobalId, State<'s>>,
    end: Place,
}

enum State<'s> {
    Unread(Block<'s>),
    Read { blocks: usize },
}

impl<'s> UnreadBodies<'s> {
    pub(super) fn new(
        reader: Reader<'s>,
        info: BlockInfo,
        bodies: impl Iterator<Item = (GlobalId, Block<'s>)>,
        end: Place,
    ) -> (Module, Self) {
        let (functions, states) = bodies.map(|(id, it)| (id, (id, State::Unread(it)))).unzip();
        let mut this = Self { reader: Box::new(reader), info, functions, states, end };
        let mut module = Module::default();
        this.give_back(&mut module);
        module.dialect = Some(Arc::new(this.reader.dialect.clone()));
        (module, this)
    }

    pub fn is_unread(&self, id: GlobalId) -> bool {
        matches!(self.states.get(&id), Some(State::Unread(_)))
    }

    /// Reads a body, unless it is read already. After an error the rest is of no use.
    pub fn read(&mut self, module: &mut Module, id: GlobalId) -> Result<()> {
        let Some(State::Unread(block)) = self.states.get(&id) else { return Ok(()) };
        self.reader.metadata.nodes = module.nodes.take_list();
        mem::swap(&mut self.reader.module, module);
        let outcome = self.reader.function_block(id, block.clone(), &self.info);
        self.give_back(module);
        let blocks = module.global(id).body().map_or(0, |it| it.blocks.len());
        self.states.insert(id, State::Read { blocks });
        outcome
    }

    pub fn read_all(
        &mut self,
        module: &mut Module,
        is_wanted: impl Fn(GlobalId) -> bool,
    ) -> Result<()> {
        for index in 0..self.functions.len() {
            if is_wanted(self.functions[index]) {
                self.read(module, self.functions[index])?;
            }
        }
        Ok(())
    }

    fn give_back(&mut self, module: &mut Module) {
        mem::swap(&mut self.reader.module, module);
        module.nodes.put_list(mem::take(&mut self.reader.metadata.nodes));
    }

    /// Checks and records what only the bodies that were read can tell.
    pub fn finish(self, module: &mut Module) -> Result<()> {
        module.dialect = Some(Arc::new(self.reader.dialect));
        let is_valid = module.constants.iter().all(|constant| match constant.kind {
            ConstantKind::BlockAddress(id, block) => match self.states.get(&id) {
                Some(&State::Read { blocks }) => block.index() < blocks,
                state => state.is_some(),
            },
            _ => true,
        });
        if is_valid {
            return Ok(());
        }
        fail("a block address names a block that does not exist").map_err(|it| it.at(self.end))
    }
}
