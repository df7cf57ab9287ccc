//! The headers of functions, variables, aliases and ifuncs.

use super::attributes::Words;
use super::{Builder, Fault, Mark, Raw, Result, Span, Typed};
use crate::text::fragment::Definition;
use crate::{
    Attachment, AttrSetId, Attribute, Comdat, ComdatKind, ConstId, DllStorage, Function, Global,
    GlobalKind, Linkage, NodeId, Sanitizers, Signature, Symbol, Term, ThreadLocal, Type, TypeId,
    UnnamedAddr, Variable, Visibility,
};

impl Builder<'_> {
    pub fn define_comdat(&mut self, name: Span, word: Span) -> Result<()> {
        let Some(kind) = ComdatKind::from_keyword(self.text(word)) else {
            return self.expected("a comdat kind such as `any`", word);
        };
        let comdat = Comdat { name: self.name(name), kind };
        self.fragment.comdats.push((comdat, name));
        Ok(())
    }

    /// The global whose head came last.
    pub(super) fn open(&mut self) -> &mut Definition {
        self.fragment.definitions.last_mut().expect("the grammar puts a head before its fields")
    }

    /// Opens a global and takes its linkage and the like out of `words`. Tells if a linkage was given.
    fn open_global(&mut self, at: Span, kind: GlobalKind, words: &mut Words) -> Result<bool> {
        let key = self.global_key(at)?;
        let name = (!self.bytes(at)[1].is_ascii_digit()).then(|| Symbol::new(key.index()));
        let global = Global::new(name, kind);
        self.fragment.definitions.push(Definition {
            key,
            at,
            global,
            body: None,
            comdat_at: at,
            labels: Vec::new(),
        });
        let has_linkage = words
            .attributes
            .iter()
            .any(|&(_, span)| Linkage::from_keyword(self.text(span)).is_some());
        self.check_property_order(words)?;
        self.take_properties(words);
        Ok(has_linkage)
    }

    /// A second linkage would replace the first, and leave nothing for the verifier to see.
    fn check_property_order(&self, words: &Words) -> Result<()> {
        let mut next = 0;
        for &(_, at) in &words.attributes {
            let place = match self.text(at) {
                word if Linkage::from_keyword(word).is_some() => 0,
                "dso_local" | "dso_preemptable" => 1,
                word if Visibility::from_keyword(word).is_some() => 2,
                word if DllStorage::from_keyword(word).is_some() => 3,
                _ => {
                    next = 4;
                    continue;
                }
            };
            if place < next {
                let order =
                    "at most one linkage, `dso_local`, visibility and DLL storage, in that order";
                return self.expected(order, at);
            }
            next = place + 1;
        }
        Ok(())
    }

    fn take_properties(&mut self, words: &mut Words) {
        let Some(Definition { global, .. }) = self.fragment.definitions.last_mut() else { return };
        global.address_space = words.address_space.unwrap_or(global.address_space);
        words.attributes.retain(|(attribute, _)| match attribute {
            Attribute::Word(name, arguments) => {
                let argument = match **arguments {
                    [] => None,
                    [Term::Word(word)] => Some(self.module.text(word)),
                    _ => return true,
                };
                set_property(global, self.module.text(*name), argument).is_none()
            }
            Attribute::String(..) => true,
        });
    }

    fn open_data(&mut self, name: Span, kind: GlobalKind, start: Mark) -> Result<bool> {
        let mut words = self.words(start)?;
        let has_linkage = self.open_global(name, kind, &mut words)?;
        match words.attributes.first() {
            Some((_, at)) => self.expected("a linkage or another property of a global", *at),
            None => Ok(has_linkage),
        }
    }

    pub fn variable(
        &mut self,
        name: Span,
        start: Mark,
        constant: bool,
        ty: TypeId,
        value: Option<Raw>,
    ) -> Result<()> {
        let initializer = value.map(|value| self.constant(ty, value)).transpose()?;
        let kind = GlobalKind::Variable(Variable { constant, ..Variable::new(ty, initializer) });
        let has_linkage = self.open_data(name, kind, start)?;
        let is_declared = has_linkage
            && matches!(self.open().global.linkage, Linkage::External | Linkage::ExternWeak);
        match value {
            Some(value) if is_declared => {
                Err(Fault::new(value.at, "an external variable has no initializer"))
            }
            None if !is_declared => {
                Err(Fault::new(name, "this variable needs an initializer or `external`"))
            }
            _ => Ok(()),
        }
    }

    pub fn alias(
        &mut self,
        name: Span,
        start: Mark,
        ty: TypeId,
        target: ConstId,
        kind: fn(TypeId, ConstId) -> GlobalKind,
    ) -> Result<()> {
        let &Type::Pointer(space) = self.module.ty(self.module.constant(target).ty) else {
            return Err(Fault::new(name, "the target of an alias or ifunc must be a pointer"));
        };
        self.open_data(name, kind(ty, target), start)?;
        self.open().global.address_space = space;
        Ok(())
    }

    #[cold]
    fn misplaced(&self, at: Span) -> Result<()> {
        Err(Fault::new(at, format!("this kind of global has no `{}`", self.text(at))))
    }

    pub fn string_field(&mut self, word: Span, value: Span) -> Result<()> {
        let value = Some(self.string(value)).filter(|&symbol| symbol != Symbol::EMPTY);
        let field = self.text(word);
        let global = &mut self.open().global;
        match (field, &mut global.kind) {
            ("partition", _) => global.partition = value,
            ("section", GlobalKind::Function(_) | GlobalKind::Variable(_)) => {
                global.section = value
            }
            ("gc", GlobalKind::Function(function)) => function.gc = value,
            ("code_model", GlobalKind::Variable(variable)) => variable.code_model = value,
            _ => return self.misplaced(word),
        }
        Ok(())
    }

    pub fn data_field(&mut self, word: Span, value: ConstId) {
        let field = self.text(word);
        let Some(function) = self.open().global.function_mut() else { return };
        *match field {
            "prefix" => &mut function.prefix,
            "prologue" => &mut function.prologue,
            _ => &mut function.personality,
        } = Some(value);
    }

    pub fn global_align(&mut self, bytes: Span) -> Result<()> {
        self.open().global.align = Some(self.alignment(bytes)?);
        Ok(())
    }

    pub fn sanitizer(&mut self, word: Span) -> Result<()> {
        let flag = Sanitizers::WORDS.iter().find(|&&(_, keyword)| keyword == self.text(word));
        match (flag, self.open().global.variable_mut()) {
            (Some((flag, _)), Some(variable)) => variable.sanitizers |= *flag,
            _ => return self.expected("a field such as `section` or `align`", word),
        }
        Ok(())
    }

    pub fn join_own_comdat(&mut self, at: Span) -> Result<()> {
        let name = self.open().global.name();
        self.join(
            name.ok_or_else(|| Fault::new(at, "a global without a name must name its comdat"))?,
            at,
        )
    }

    pub fn join_comdat(&mut self, at: Span) -> Result<()> {
        let name = self.name(at);
        self.join(name, at)
    }

    fn join(&mut self, name: Symbol, at: Span) -> Result<()> {
        let definition = self.open();
        if matches!(definition.global.kind, GlobalKind::Alias(..) | GlobalKind::IFunc(..)) {
            return Err(Fault::new(at, "an alias or ifunc has no comdat of its own"));
        }
        definition.global.comdat = Some(Comdat { name, kind: ComdatKind::Any });
        definition.comdat_at = at;
        Ok(())
    }

    pub fn attach_to_global(&mut self, kind: Span, node: NodeId) {
        let kind = self.name(kind);
        self.attachments.push(Attachment { kind, node });
    }

    fn take_attachments(&mut self) {
        Attachment::sort(&mut self.attachments);
        self.open().global.attachments = std::mem::take(&mut self.attachments);
    }

    pub fn finish_global(&mut self, start: Mark) -> Result<()> {
        let attributes = self.attribute_set(start)?;
        self.take_attachments();
        let definition = self.open();
        match definition.global.variable_mut() {
            Some(variable) => variable.attributes = attributes,
            None if attributes == AttrSetId::EMPTY => {}
            None => return Err(Fault::new(definition.at, "an alias or ifunc has no attributes")),
        }
        Ok(())
    }

    pub fn parameter(
        &mut self,
        ty: TypeId,
        attributes: AttrSetId,
        name: Option<Span>,
        start: u32,
    ) -> Result<()> {
        if ty == TypeId::VOID {
            return Err(Fault::new(
                Span::new(start, start + 4),
                "a parameter cannot have type `void`",
            ));
        }
        self.code.params.push((ty, attributes, name));
        Ok(())
    }

    /// Opens a function and returns where the words after its parameters start.
    pub fn function(
        &mut self,
        start: Mark,
        result: TypeId,
        name: Span,
        variadic: bool,
    ) -> Result<Mark> {
        if matches!(self.module.ty(result), Type::Function { .. }) {
            return Err(Fault::new(name, "a function cannot return a function"));
        }
        let params = self.code.params.iter().map(|&(ty, ..)| ty).collect();
        let ty = self.module.intern_type(Type::Function { result, params, variadic });
        let mut words = self.words(start)?;
        words.address_space.get_or_insert(self.context.spaces.program);
        // The signature is complete only after the last attribute.
        let unfinished = Function::new(crate::SignatureId::new(0));
        self.open_global(name, GlobalKind::Function(unfinished), &mut words)?;
        let mut signature = Signature::new(ty, self.take_convention(&mut words));
        signature.result = self.intern_words(words);
        signature.params = self.code.params.iter().map(|&(_, attributes, _)| attributes).collect();
        self.code.signature = Some(signature);
        Ok(start)
    }

    pub(super) fn finish_header(&mut self, start: Mark) -> Result<()> {
        let mut words = self.words(start)?;
        self.take_properties(&mut words);
        self.take_attachments();
        let function = self.intern_words(words);
        let signature = self
            .code
            .signature
            .take()
            .map(|signature| self.module.intern_signature(Signature { function, ..signature }));
        if let (Some(signature), Some(function)) = (signature, self.open().global.function_mut()) {
            function.signature = signature;
        }
        Ok(())
    }

    pub fn finish_function(&mut self, start: Mark) -> Result<()> {
        self.code.params.clear();
        self.finish_header(start)
    }

    pub fn use_list_order(&mut self, value: Typed, indexes: Mark) {
        let indexes = self.numbers.drain(indexes.index()..).collect();
        self.note_use_list_order(value.operand, indexes);
    }

    pub fn block_use_list_order(
        &mut self,
        function: Span,
        block: Span,
        indexes: Mark,
    ) -> Result<()> {
        let block = self.block_use(function, block)?;
        self.fragment.block_orders.push((block, self.numbers.drain(indexes.index()..).collect()));
        Ok(())
    }
}

/// Applies a word of a header, if it is one that is not an attribute.
fn set_property(global: &mut Global, word: &str, argument: Option<&str>) -> Option<()> {
    match (word, argument) {
        ("thread_local", None) => global.thread_local = Some(ThreadLocal::GeneralDynamic),
        ("thread_local", Some(model)) => {
            global.thread_local = Some(ThreadLocal::from_keyword(model)?)
        }
        (_, Some(_)) => return None,
        ("dso_local", _) => global.dso_local = true,
        ("dso_preemptable", _) => global.dso_local = false,
        ("externally_initialized", _) => global.variable_mut()?.externally_initialized = true,
        _ if let Some(linkage) = Linkage::from_keyword(word) => global.linkage = linkage,
        _ if let Some(visibility) = Visibility::from_keyword(word) => {
            global.visibility = visibility
        }
        _ if let Some(storage) = DllStorage::from_keyword(word) => {
            global.dll_storage = Some(storage)
        }
        _ => global.unnamed_addr = Some(UnnamedAddr::from_keyword(word)?),
    }
    Some(())
}
