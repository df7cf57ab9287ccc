//! What lies outside the bodies of functions, and the order in which all is translated.
//!
//! Variables come first. Then each function that can be seen from outside is translated, and brings
//! in those that it mentions. So an unused declaration or local function costs nothing.

mod alias_scopes;
mod annotations;
mod constants;
mod decorations;
mod functions;
mod kernels;
mod metadata;
mod target;
mod types;
mod uses;
mod variables;

use std::collections::VecDeque;

use kerf_ir::{ConstId, DataLayout, GlobalId, GlobalKind, Module, NodeId, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::constants::pointer_cast;
pub use self::decorations::Subject;
pub use self::functions::{Callee, Function};
use self::target::Source;
use self::types::TranslatedType;
pub use self::types::storage_class;
use self::uses::UseGraph;
use crate::Options;
use crate::binary::{Id, Text, Value, Writer};
use crate::debug::DebugInfo;
use crate::intrinsics::ByteLoops;
use crate::refusal::{Refusal, Result, refuse};

/// The state of one translation. Its tables are hash maps, as a selection's ids are sparse.
pub struct Translator<'m> {
    pub module: &'m Module,
    pub options: &'m Options,
    pub out: Writer<'m>,
    pub layout: DataLayout,
    pub uses: UseGraph,
    pub debug: DebugInfo,
    pub byte_loops: ByteLoops,
    /// The constants whose values are settled only when the module is loaded.
    pub specialized: FxHashSet<Id>,
    source: Source,
    types: FxHashMap<TypeId, TranslatedType>,
    constants: FxHashMap<ConstId, Value>,
    variables: FxHashMap<GlobalId, Value>,
    /// The variables behind builtins that are called as functions.
    builtin_variables: FxHashMap<&'m str, Value>,
    functions: FxHashMap<GlobalId, Function>,
    callees: FxHashMap<GlobalId, Callee<'m>>,
    alias_scopes: FxHashMap<NodeId, Id>,
    /// The functions that have an id but are not written yet.
    unwritten: VecDeque<GlobalId>,
}

impl<'m> Translator<'m> {
    pub fn new(module: &'m Module, options: &'m Options) -> Result<Self> {
        let mut out = Writer::new(options, target::address_bits(module)?);
        target::check_module(module, options)?;
        Ok(Self {
            module,
            options,
            source: target::write_source(module, &mut out)?,
            out,
            layout: DataLayout::new(module).map_err(Refusal::unsupported)?,
            uses: UseGraph::default(),
            debug: DebugInfo::default(),
            byte_loops: ByteLoops::default(),
            specialized: FxHashSet::default(),
            types: FxHashMap::default(),
            constants: FxHashMap::default(),
            variables: FxHashMap::default(),
            builtin_variables: FxHashMap::default(),
            functions: FxHashMap::default(),
            callees: FxHashMap::default(),
            alias_scopes: FxHashMap::default(),
            unwritten: VecDeque::new(),
        })
    }

    pub fn run(mut self) -> Result<Vec<u8>> {
        self.start_debug_info()?;
        for &global in self.module.global_ids() {
            self.within(global, |translator| translator.add_if_root(global))?;
        }
        self.write_unit_lists()?;
        self.write_functions()?;
        self.write_entry_points()?;
        self.out.finish()
    }

    /// Does the work for one symbol, which any refusal then names.
    fn within<T>(
        &mut self,
        global: GlobalId,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        // What went wrong earlier belongs to the symbol that mentions this one.
        self.out.check()?;
        let outcome = work(self).and_then(|done| self.out.check().map(|()| done));
        outcome.map_err(|refusal| refusal.within(self.module.global_name(global)))
    }

    fn add_if_root(&mut self, id: GlobalId) -> Result {
        let global = self.module.global(id);
        match global.kind {
            GlobalKind::Variable(_) => self.add_variable_if_root(id),
            GlobalKind::Function(_) if global.is_declaration() => Ok(()),
            GlobalKind::Function(_) if self.is_kernel(id) => self.function(id).map(drop),
            GlobalKind::Function(_) if global.linkage.is_local() => Ok(()),
            GlobalKind::Function(_) => self.callee(id).map(drop),
            GlobalKind::Alias(..) => Ok(()),
            GlobalKind::IFunc(..) => refuse!("an ifunc"),
        }
    }

    fn write_functions(&mut self) -> Result {
        while let Some(function) = self.unwritten.pop_front() {
            self.within(function, |translator| translator.write_function(function))?;
        }
        Ok(())
    }

    /// Gives a function or variable its name, and the linkage by which other modules find it.
    fn name_and_link(&mut self, id: GlobalId, target: Id) -> Result {
        use kerf_ir::Linkage;
        use spirv::LinkageType;

        let global = self.module.global(id);
        if global.thread_local.is_some() {
            refuse!("a thread-local variable");
        }
        let is_linked = !global.linkage.is_local() && !self.is_kernel(id);
        let Some(name) = global.name().map(|name| self.module.bytes(name)) else {
            return if is_linked { refuse!("external linkage") } else { Ok(()) };
        };
        let name = Text::new(&name)?;
        self.out.name(target, name);
        let linkage = match global.linkage {
            _ if !is_linked => return Ok(()),
            _ if global.is_declaration() => LinkageType::Import,
            // An import has no definition, and no other module may have one to take its place.
            Linkage::AvailableExternally => refuse!("available_externally linkage"),
            Linkage::LinkOnceOdr if self.out.needs.try_extension("SPV_KHR_linkonce_odr") => {
                LinkageType::LinkOnceODR
            }
            _ => LinkageType::Export,
        };
        self.out.link_as(target, name, linkage);
        Ok(())
    }
}
