//! Functions, variables, aliases and ifuncs.

use std::sync::Arc;

use super::keyword::keywords;
use crate::{Align, Attachment, AttrSetId, Body, ConstId, SignatureId, Symbol, TypeId};

/// Something with an address and, usually, an `@name`.
#[derive(Clone, Debug)]
pub struct Global {
    pub(crate) name: Option<Symbol>,
    /// What it is.
    pub kind: GlobalKind,
    /// Its linkage.
    pub linkage: Linkage,
    /// `dso_local`. Local linkage and non-default visibility imply it, whatever this says.
    pub dso_local: bool,
    /// Its visibility.
    pub visibility: Visibility,
    /// `dllimport` or `dllexport`
    pub dll_storage: Option<DllStorage>,
    /// `thread_local`
    pub thread_local: Option<ThreadLocal>,
    /// Whether its address matters.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// The address space in which it lies.
    pub address_space: u32,
    /// `section "name"`
    pub section: Option<Symbol>,
    /// `partition "name"`
    pub partition: Option<Symbol>,
    /// The comdat to which it belongs.
    pub comdat: Option<Comdat>,
    /// Its alignment.
    pub align: Option<Align>,
    /// `prefalign`, since LLVM 23.
    pub(crate) preferred_align: Option<Align>,
    /// Its metadata.
    pub attachments: Vec<Attachment>,
}

/// What a [`Global`] is.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// A function.
    Function(Function),
    /// A variable.
    Variable(Variable),
    /// Another name, of this value type, for this address.
    Alias(TypeId, ConstId),
    /// A function of this type, which this resolver picks at load time.
    IFunc(TypeId, ConstId),
}

/// What only a function has.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its type, convention and attributes.
    pub signature: SignatureId,
    /// `gc "name"`
    pub gc: Option<Symbol>,
    /// Data that lies before its entry point.
    pub prefix: Option<ConstId>,
    /// Data that lies at its entry point.
    pub prologue: Option<ConstId>,
    /// The routine that unwinds through it.
    pub personality: Option<ConstId>,
    pub(crate) body: Option<Arc<Body>>,
    /// An intrinsic that the text called without declaring it, and that is printed so again.
    pub(crate) implicit: bool,
}

/// What only a variable has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// The type of its contents.
    pub ty: TypeId,
    /// Its first contents; `None` for a declaration.
    pub initializer: Option<ConstId>,
    /// Whether it is never written.
    pub constant: bool,
    /// `externally_initialized`
    pub externally_initialized: bool,
    /// Its attributes.
    pub attributes: AttrSetId,
    /// `code_model "name"`
    pub code_model: Option<Symbol>,
    /// How sanitizers treat it.
    pub sanitizers: Sanitizers,
}

impl Function {
    /// A declaration. [`Module::edit`](crate::Module::edit) gives it a body.
    pub fn new(signature: SignatureId) -> Self {
        let (gc, prefix, prologue, personality) = (None, None, None, None);
        Self { signature, gc, prefix, prologue, personality, body: None, implicit: false }
    }

    /// Its code; `None` for a declaration.
    pub fn body(&self) -> Option<&Body> {
        self.body.as_deref()
    }
}

impl Variable {
    /// A writable variable.
    pub fn new(ty: TypeId, initializer: Option<ConstId>) -> Self {
        Self {
            ty,
            initializer,
            constant: false,
            externally_initialized: false,
            attributes: AttrSetId::EMPTY,
            code_model: None,
            sanitizers: Sanitizers::empty(),
        }
    }
}

impl Global {
    /// An external global in address space 0, for [`Module::add_global`](crate::Module::add_global).
    pub fn new(name: Option<Symbol>, kind: GlobalKind) -> Self {
        Self {
            name,
            kind,
            linkage: Linkage::External,
            dso_local: false,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            address_space: 0,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            preferred_align: None,
            attachments: Vec::new(),
        }
    }

    /// Its name. The writer numbers those without one.
    pub fn name(&self) -> Option<Symbol> {
        self.name
    }

    /// The function that it is.
    pub fn function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// The function that it is, to be changed.
    pub fn function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// The variable that it is.
    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// The variable that it is, to be changed.
    pub fn variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    /// Its code, if it is a defined function.
    pub fn body(&self) -> Option<&Body> {
        self.function()?.body()
    }

    /// Whether it is a function without a body or a variable without an initializer.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => function.body.is_none(),
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias(..) | GlobalKind::IFunc(..) => false,
        }
    }

    /// Whether a linker still looks for a definition.
    pub(crate) fn only_declares(&self) -> bool {
        self.is_declaration() || self.linkage == Linkage::AvailableExternally
    }

    /// The constants that it holds outside a body: an initializer, the target of an alias or ifunc,
    /// or a function's personality, prefix and prologue.
    pub fn constants(&self) -> impl Iterator<Item = ConstId> + use<> {
        let constants = match &self.kind {
            GlobalKind::Function(function) => {
                [function.personality, function.prefix, function.prologue]
            }
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Alias(_, target) | GlobalKind::IFunc(_, target) => {
                [Some(*target), None, None]
            }
        };
        constants.into_iter().flatten()
    }

    pub(crate) fn constants_mut(&mut self) -> impl Iterator<Item = &mut ConstId> {
        let constants = match &mut self.kind {
            GlobalKind::Function(function) => [
                function.personality.as_mut(),
                function.prefix.as_mut(),
                function.prologue.as_mut(),
            ],
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Alias(_, target) | GlobalKind::IFunc(_, target) => {
                [Some(target), None, None]
            }
        };
        constants.into_iter().flatten()
    }

    /// Turns a defined function or variable into an external declaration without a comdat.
    /// A function also loses its attachments. Anything else stays as it is.
    pub fn make_declaration(&mut self) {
        let was_local = self.is_implicitly_dso_local();
        match &mut self.kind {
            GlobalKind::Function(function) if function.body.is_some() => {
                *function = Function { gc: function.gc, ..Function::new(function.signature) };
                self.attachments.clear();
            }
            GlobalKind::Variable(variable) if variable.initializer.is_some() => {
                variable.initializer = None;
            }
            _ => return,
        }
        self.dso_local |= was_local;
        self.linkage = Linkage::External;
        self.comdat = None;
    }

    pub(crate) fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local()
            || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }
}

keywords! {
    /// How a global meets others of its name at link time.
    pub enum Linkage {
        External = "external" 0,
        Private = "private" 9,
        Internal = "internal" 3,
        AvailableExternally = "available_externally" 12,
        LinkOnce = "linkonce" 18,
        LinkOnceOdr = "linkonce_odr" 19,
        Weak = "weak" 16,
        WeakOdr = "weak_odr" 17,
        Common = "common" 8,
        Appending = "appending" 2,
        ExternWeak = "extern_weak" 7,
    }
}

impl Linkage {
    /// Whether other modules cannot see the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether a definition may be dropped when its own module does not use it.
    pub fn is_discardable(self) -> bool {
        self.is_local()
            || matches!(self, Self::LinkOnce | Self::LinkOnceOdr | Self::AvailableExternally)
    }
}

keywords! {
    /// Who sees a global after linking.
    pub enum Visibility { Default = "default" 0, Hidden = "hidden" 1, Protected = "protected" 2, }
}

keywords! {
    /// How a global crosses a DLL's boundary.
    pub enum DllStorage { Import = "dllimport" 1, Export = "dllexport" 2, }
}

keywords! {
    /// The model of a thread-local global. The text form leaves the first one unnamed.
    pub enum ThreadLocal {
        GeneralDynamic = "generaldynamic" 1,
        LocalDynamic = "localdynamic" 2,
        InitialExec = "initialexec" 3,
        LocalExec = "localexec" 4,
    }
}

keywords! {
    /// Where the address of a global does not matter.
    pub enum UnnamedAddr { Global = "unnamed_addr" 1, Local = "local_unnamed_addr" 2, }
}

keywords! {
    /// How the linker chooses among comdats of one name.
    pub enum ComdatKind {
        Any = "any" 1,
        ExactMatch = "exactmatch" 2,
        Largest = "largest" 3,
        NoDeduplicate = "nodeduplicate" 4,
        SameSize = "samesize" 5,
    }
}

/// A group of globals that the linker keeps or drops together. Each member holds a copy, so a
/// comdat without members does not exist; all copies must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comdat {
    /// Its name.
    pub name: Symbol,
    /// How the linker chooses.
    pub kind: ComdatKind,
}

bitflags::bitflags! {
    /// How sanitizers treat a variable.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Sanitizers: u8 {
        /// `no_sanitize_address`
        const NO_ADDRESS = 1;
        /// `no_sanitize_hwaddress`
        const NO_HWADDRESS = 2;
        /// `sanitize_memtag`
        const MEMTAG = 4;
        /// `sanitize_address_dyninit`
        const ADDRESS_DYNINIT = 8;
    }
}

impl Sanitizers {
    pub(crate) const WORDS: [(Self, &str); 4] = [
        (Self::NO_ADDRESS, "no_sanitize_address"),
        (Self::NO_HWADDRESS, "no_sanitize_hwaddress"),
        (Self::MEMTAG, "sanitize_memtag"),
        (Self::ADDRESS_DYNINIT, "sanitize_address_dyninit"),
    ];
}
