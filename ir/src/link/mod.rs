//! The linker, which has the rules of `llvm-link`.
//!
//! Each input goes through the same steps:
//!
//! 1. [`resolution`] compares it with what is linked so far, and picks the definitions that win.
//! 2. [`import`] moves those over, and then whatever they turn out to mention.
//! 3. [`target`], [`lists`] and [`flags`] merge what belongs to the module as a whole.
//!
//! No step looks at more of the result than the input names, so time follows the total input.
//! [`files`] reads the inputs in parallel, and of their bodies only those that are taken.

mod appending;
mod comdats;
mod error;
mod files;
mod flags;
mod import;
mod internalize;
mod lists;
mod nodes;
mod resolution;
mod target;
mod types;
mod upgrade;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use self::error::{LinkError, LinkFileError, LinkWarning};
pub use self::files::LinkFile;
use self::import::Import;
use crate::bitcode::{BitcodeError, UnreadBodies};
use crate::edit::rewrite::Rewriter;
use crate::model::dialect::Dialect;
use crate::model::uniqued::FxIndexSet;
use crate::{
    CastOp, ConstExpr, ConstId, ConstantKind, Flags, Global, GlobalId, Linkage, Module, NodeId, Op,
    Symbol, TypeId, Visibility,
};

/// Joins modules into one, as `llvm-link` does.
///
/// ```
/// use kerf_ir::{LinkOptions, Linker, Module};
///
/// let main = "declare i32 @answer()
///             define i32 @main() { %x = call i32 @answer()  ret i32 %x }";
/// let library = "define i32 @answer() { ret i32 42 }
///                define void @unused() { ret void }";
/// let mut only_needed = LinkOptions::default();
/// only_needed.only_needed = true;
///
/// let mut linker = Linker::new();
/// linker.add("main.ll", Module::parse(main)?, LinkOptions::default())?;
/// linker.add("library.ll", Module::parse(library)?, only_needed)?;
/// let program = linker.finish();
///
/// let defined: Vec<_> = program.bodies().map(|(id, _)| program.global_name(id)).collect();
/// assert_eq!(defined, ["main", "answer"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// It departs from LLVM in three ways. Struct types merge only if their names agree too, apart from a
/// `.N` ending. Debug types merge only if their sizes agree too. And where inputs come from several versions of LLVM, the result is for the newest.
#[derive(Default)]
pub struct Linker {
    module: Module,
    inputs: Vec<Input>,
    /// By global.
    origins: Vec<Origin>,
    comdats: comdats::Comdats,
    structs: types::Structs,
    /// The debug types that have an identifier, keyed by it.
    debug_types: FxHashMap<Symbol, Vec<nodes::DebugType>>,
    appended: IndexMap<GlobalId, appending::Members, FxBuildHasher>,
    lists: IndexMap<Symbol, FxIndexSet<NodeId>, FxBuildHasher>,
    /// The entries of `!nvvm.annotations`, with each input that has them.
    annotations: FxHashSet<(NodeId, InputId)>,
    flags: flags::ModuleFlags,
    /// The members of `@llvm.used`.
    used: FxHashSet<GlobalId>,
    /// The members of comdats that lost to a later one. They go unless something still uses them.
    dropped: FxHashSet<GlobalId>,
    /// The functions that have a block whose address is taken.
    labelled: FxHashSet<GlobalId>,
    /// Whether some global is used in another address space than that of its definition.
    needs_casts: bool,
    last_suffix: u64,
    warnings: Vec<LinkWarning>,
}

/// How one input is linked.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Take only the definitions that earlier inputs declare, and what those need.
    pub only_needed: bool,
    /// Make the definitions that are taken `internal`.
    pub internalize: bool,
    /// Let its definitions replace earlier ones.
    pub overrides: bool,
}

struct Input {
    name: String,
    dialect: Option<Arc<Dialect>>,
    /// The oldest LLVM that can have written it.
    version: u32,
    branch_protection: upgrade::BranchProtection,
    has_triple: bool,
    has_layout: bool,
}

/// A position in [`Linker::inputs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct InputId(usize);

/// Where a global's definition, or else its first declaration, comes from. It orders the result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    input: InputId,
    position: u32,
}

impl Linker {
    /// A linker without inputs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Links a module in. Messages call it `name`.
    ///
    /// As in LLVM, a declaration or a `linkonce` or local definition that nothing uses by then is left
    /// out. After an error the linker holds a part of the module, and is of no further use.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        module: Module,
        options: LinkOptions,
    ) -> Result<(), LinkError> {
        self.import(name.into(), module, None, options).map(drop)
    }

    /// Returns the error of a bitcode body that could not be read during the link, if there is one.
    fn import(
        &mut self,
        name: String,
        module: Module,
        unread: Option<UnreadBodies<'_>>,
        options: LinkOptions,
    ) -> Result<Option<BitcodeError>, LinkError> {
        self.inputs.push(Input {
            name,
            dialect: module.dialect.clone(),
            version: upgrade::version_of(&module),
            branch_protection: upgrade::BranchProtection::of(&module),
            has_triple: module.triple.is_some_and(|triple| triple != Symbol::EMPTY),
            has_layout: module.data_layout.is_some_and(|layout| layout != Symbol::EMPTY),
        });
        self.module.float_syntax = self.module.float_syntax.max(module.float_syntax);
        let mut import = Import::new(self, module, unread, options);
        import.target();
        import.attachment_kinds();
        import.resolve()?;
        import.globals()?;
        let unread = std::mem::replace(&mut import.unread, Ok(None));
        let finish = |unread: Option<UnreadBodies<'_>>| {
            unread.map_or(Ok(()), |bodies| bodies.finish(&mut import.source))
        };
        if let Err(fault) = unread.and_then(finish) {
            return Ok(Some(fault));
        }
        import.linker.inputs[import.input.0].dialect = import.source.dialect.clone();
        import.lists();
        import.module_flags()?;
        if options.internalize {
            import.internalize();
        }
        Ok(None)
    }

    /// What was odd about the inputs since the last call.
    pub fn take_warnings(&mut self) -> Vec<LinkWarning> {
        std::mem::take(&mut self.warnings)
    }

    /// The linked module. Globals come in the order of the inputs that define them.
    pub fn finish(mut self) -> Module {
        self.finish_appending();
        self.finish_flags();
        self.finish_lists();
        self.finish_debug_types();
        self.comdats.finish(&mut self.module);
        self.remove_dropped();
        if self.needs_casts {
            Rewriter::new(&mut self.module, cast_address).whole_module();
        }
        let Self { mut module, inputs, origins, .. } = self;
        module.sort_globals_by_key(|_, id| origins[id.index()]);
        module.source_filename = Some(module.intern("llvm-link"));
        module.dialect =
            Dialect::of_link(inputs.iter().map(|input| input.dialect.as_deref())).map(Arc::new);
        if let (Some(newest), 2..) = (inputs.iter().map(|input| input.version).max(), inputs.len())
        {
            upgrade::upgrade(&mut module, newest, |id| &inputs[origins[id.index()].input.0]);
        }
        module
    }

    fn remove_dropped(&mut self) {
        if !self.dropped.is_empty() {
            for &id in self.module.global_ids() {
                self.module.for_each_mention(id, |used| _ = self.dropped.remove(&used));
            }
            self.module.retain_globals(|id| !self.dropped.contains(&id));
        }
    }

    /// Whether a global is all that remains of a comdat that lost, and nothing uses it.
    fn is_leftover(&self, id: GlobalId) -> bool {
        if !self.dropped.contains(&id) || !self.module.global(id).is_declaration() {
            return false;
        }
        let mut is_used = false;
        for &user in self.module.global_ids() {
            self.module.for_each_mention(user, |mentioned| is_used |= mentioned == id);
        }
        for &member in self.appended.values().flat_map(|list| &list.values) {
            self.module.for_each_global_in(member, |mentioned| is_used |= mentioned == id);
        }
        !is_used
    }

    fn name_of(&self, input: InputId) -> String {
        self.inputs[input.0].name.clone()
    }

    /// A name that no global or struct has had: `name` and an ending.
    fn fresh_name(&mut self, name: &str, is_taken: impl Fn(&Module, Symbol) -> bool) -> Symbol {
        loop {
            self.last_suffix += 1;
            let fresh = self.module.strings.intern(&format!("{name}.{}", self.last_suffix));
            if !is_taken(&self.module, fresh) {
                return fresh;
            }
        }
    }
}

fn make_internal(global: &mut Global) {
    (global.linkage, global.visibility) = (Linkage::Internal, Visibility::Default);
    global.dll_storage = None;
}

fn cast(module: &mut Module, op: CastOp, value: ConstId, ty: TypeId) -> ConstId {
    let expr = ConstExpr {
        op: Op::Cast(op),
        flags: Flags::empty(),
        operands: [value].into(),
        in_range: None,
    };
    module.intern_constant(ty, ConstantKind::Expr(Box::new(expr)))
}

/// Mends an address whose global turned out to lie in another address space.
fn cast_address(module: &mut Module, id: ConstId) -> Option<ConstId> {
    let (ty, global) = (module.constant(id).ty, module.constant(id).as_global()?);
    let address = module.contains(global).then(|| module.address_of(global))?;
    (address != id).then(|| cast(module, CastOp::AddrSpaceCast, address, ty))
}

/// What LLVM gives for the address of a block whose function lost to another definition.
fn lost_block_address(module: &mut Module, ty: TypeId) -> ConstId {
    let one = module.int(TypeId::I32, 1);
    cast(module, CastOp::IntToPtr, one, ty)
}
