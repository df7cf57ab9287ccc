//! Reading the bodies of functions: all at once, or on demand, since a linker needs few of them.

use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::function::Unread;
use super::{BlockInfo, Reader, Result, fail, metadata};
use crate::bitcode::Place;
use crate::{ConstantKind, GlobalId, Module};

/// The rest of a file. Each call takes the module that came with it, which must not gain nodes.
pub(crate) struct UnreadBodies<'s> {
    reader: Box<Reader<'s>>,
    info: BlockInfo,
    /// The module's own nodes, until they are lowered.
    metadata: metadata::Records,
    /// In the order of the file.
    functions: Vec<Unread<'s>>,
    states: FxHashMap<GlobalId, State>,
    end: Place,
}

enum State {
    Unread { position: usize },
    Read { blocks: usize },
}

impl<'s> UnreadBodies<'s> {
    pub(super) fn new(
        reader: Reader<'s>,
        info: BlockInfo,
        metadata: metadata::Records,
        functions: Vec<Unread<'s>>,
        end: Place,
    ) -> Self {
        Self {
            reader: Box::new(reader),
            info,
            metadata,
            functions,
            states: FxHashMap::default(),
            end,
        }
    }

    pub(super) fn into_whole_module(mut self) -> Result<Module> {
        self.reader.read_rest(&self.metadata, &self.functions, &self.info)?;
        let mut module = Module::default();
        self.give_back(&mut module);
        let state = |(id, body): (_, &crate::Body)| (id, State::Read { blocks: body.blocks.len() });
        self.states = module.bodies().map(state).collect();
        self.finish(&mut module).map(|()| module)
    }

    pub(super) fn without_bodies(mut self) -> Result<(Module, Self)> {
        self.reader.lower_metadata(&mem::take(&mut self.metadata))?;
        let state = |(position, unread): (_, &Unread<'_>)| (unread.id, State::Unread { position });
        self.states = self.functions.iter().enumerate().map(state).collect();
        let mut module = Module::default();
        self.give_back(&mut module);
        module.dialect = Some(Arc::new(self.reader.dialect.clone()));
        Ok((module, self))
    }

    pub fn is_unread(&self, id: GlobalId) -> bool {
        matches!(self.states.get(&id), Some(State::Unread { .. }))
    }

    /// Reads a body, unless it is read already. After an error the rest is of no use.
    pub fn read(&mut self, module: &mut Module, id: GlobalId) -> Result<()> {
        let Some(&State::Unread { position }) = self.states.get(&id) else { return Ok(()) };
        self.reader.metadata.nodes = module.nodes.take_list();
        mem::swap(&mut self.reader.module, module);
        let outcome = self.reader.function_block(&self.functions[position], &self.info);
        let outcome = outcome.map(|definition| self.reader.define(id, definition));
        self.give_back(module);
        let blocks = module.global(id).body().map_or(0, |body| body.blocks.len());
        self.states.insert(id, State::Read { blocks });
        outcome
    }

    pub fn read_all(
        &mut self,
        module: &mut Module,
        is_wanted: impl Fn(GlobalId) -> bool,
    ) -> Result<()> {
        for index in 0..self.functions.len() {
            if is_wanted(self.functions[index].id) {
                self.read(module, self.functions[index].id)?;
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
        fail("a block address names a block that does not exist")
            .map_err(|error| error.at(self.end))
    }
}
