//! The types, attributes and parameters of functions.

use kerf_ir::{AttrSetId, Attribute, CallingConv, GlobalId, NodeId, Signature, Term};
use spirv::{Capability, Decoration, FunctionControl, FunctionParameterAttribute, Op};

use super::{Subject, Translator, metadata};
use crate::binary::{Id, Section, Text, Ty, Value};
use crate::builtins::{self, Builtin};
use crate::intrinsics::Intrinsic;
use crate::refusal::{Result, refuse};
use crate::{Dialect, Version, code, mangling};

const MAX_PARAMETERS: usize = 255;

/// A function that is in the output.
#[derive(Clone, Copy)]
pub struct Function {
    pub id: Id,
    pub ty: Ty,
}

impl Function {
    /// As the target of a decoration.
    pub fn value(self) -> Value {
        Value { id: self.id, ty: self.ty }
    }
}

/// What a call of a named function becomes.
#[derive(Clone, Copy)]
pub enum Callee<'m> {
    Function(Function),
    Builtin(Builtin<'m>),
    Intrinsic(Intrinsic),
}

impl<'m> Translator<'m> {
    pub fn is_kernel(&self, id: GlobalId) -> bool {
        self.signature(id).is_some_and(|signature| signature.convention == CallingConv::SPIR_KERNEL)
    }

    pub fn signature(&self, id: GlobalId) -> Option<&'m Signature> {
        Some(self.module.signature(self.module.global(id).function()?.signature))
    }

    pub fn callee(&mut self, id: GlobalId) -> Result<Callee<'m>> {
        if let Some(&known) = self.callees.get(&id) {
            return Ok(known);
        }
        let name = self.module.global_name(id);
        let is_declaration = self.module.global(id).is_declaration();
        let callee = if name.starts_with("llvm.") {
            Callee::Intrinsic(Intrinsic::named(name)?)
        } else if let Some(builtin) = builtins::function_named(name, is_declaration)? {
            Callee::Builtin(builtin)
        } else if self.is_kernel(id) {
            refuse!("a call or the address of the kernel @{name}");
        } else if is_declaration
            && self.source.has_opencl_builtins
            && (name.starts_with("_Z") || name.starts_with("__"))
        {
            refuse!("the OpenCL C builtin @{name}");
        } else {
            Callee::Function(self.within(id, |translator| translator.function(id))?)
        };
        self.callees.insert(id, callee);
        Ok(callee)
    }

    /// Gives a function its id and type, and sees to it that it gets written.
    pub fn function(&mut self, global: GlobalId) -> Result<Function> {
        if let Some(&known) = self.functions.get(&global) {
            return Ok(known);
        }
        let Some(signature) = self.signature(global) else { refuse!("a call of a variable") };
        // A linker of SPIR-V wants the same pointees on both sides, and only the name tells them.
        let is_linked = !self.module.global(global).linkage.is_local() && !self.is_kernel(global);
        let name = if is_linked { self.module.global_name(global) } else { "" };
        let function = Function { ty: self.function_type(signature, name)?, id: self.out.id() };
        self.uses.add_function(function.id);
        self.functions.insert(global, function);
        self.unwritten.push_back(global);
        Ok(function)
    }

    pub(super) fn function_pointer(&mut self, global: GlobalId) -> Result<Value> {
        let name = self.module.global_name(global);
        // Devices for OpenCL C need have no function pointers, so a block must lose its address.
        if name.contains("_block_invoke") {
            refuse!("the block @{name}");
        }
        let Callee::Function(function) = self.callee(global)? else {
            refuse!("the address of @{name}");
        };
        let class = self.class_of_space(self.module.global(global).address_space)?;
        let ty = self.out.pointer(class, function.ty);
        let pointer = self.out.global(Op::ConstantFunctionPointerINTEL, ty, function.id);
        self.uses.add(pointer.id, function.id);
        Ok(pointer)
    }

    /// The type of a function or an indirect call. A mangled name, if any, gives its pointees.
    pub fn function_type(&mut self, signature: &Signature, name: &str) -> Result<Ty> {
        let (result, params, is_variadic) = self.module.function_type(signature.ty);
        if is_variadic {
            refuse!("a variadic function");
        } else if params.len() > MAX_PARAMETERS {
            refuse!("a function with more than {MAX_PARAMETERS} parameters");
        }
        let in_source = mangling::prototype(name).unwrap_or_default().params;
        // A result in memory is a first parameter that the source lacks.
        let hidden = usize::from(self.module.word_attribute(signature.param(0), "sret").is_some());
        let in_source = if in_source.len() + hidden == params.len() { &in_source[..] } else { &[] };

        let mut types = Vec::with_capacity(params.len() + 1);
        types.push(self.ty(result)?);
        for (index, &param) in params.iter().enumerate() {
            let mut ty = self.ty(param)?;
            if let Some((class, _)) = self.out.pointer_parts(ty) {
                let named = index.checked_sub(hidden).and_then(|index| in_source.get(index));
                let pointee = match self.stated_pointee(signature.param(index))? {
                    None => {
                        named.and_then(|&named| builtins::pointee_in_name(&mut self.out, named))
                    }
                    stated => stated,
                };
                ty = pointee.map_or(ty, |pointee| self.out.pointer(class, pointee));
            }
            types.push(ty);
        }
        Ok(self.out.function_type(&types))
    }

    fn stated_pointee(&mut self, attributes: AttrSetId) -> Result<Option<Ty>> {
        for attribute in self.module.attributes(attributes) {
            match (attribute.type_argument(), self.module.text(attribute.name())) {
                (Some(ty), "byval" | "sret") => return self.ty(ty).map(Some),
                (Some(_), name @ ("byref" | "inalloca" | "preallocated")) => {
                    refuse!("the attribute {name}")
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub(super) fn write_function(&mut self, global: GlobalId) -> Result {
        let function = self.functions[&global];
        let Some(signature) = self.signature(global) else { refuse!("a call of a variable") };
        if self.module.global(global).constants().next().is_some() {
            refuse!("a personality, prefix or prologue");
        }
        self.name_and_link(global, function.id)?;
        let control = self.function_attributes(function.id, signature)?;

        let mut head = Section::default();
        let types = self.out.members(function.ty).to_vec();
        head.push(Op::Function, (types[0], function.id, control, function.ty));
        let params = Vec::from_iter(types[1..].iter().map(|&ty| Value { id: self.out.id(), ty }));
        for (index, &param) in params.iter().enumerate() {
            head.push(Op::FunctionParameter, (param.ty, param));
            self.parameter_attributes(param, signature.param(index))?;
        }
        self.function_metadata(global, function, &params)?;

        match self.module.global(global).body() {
            Some(body) => code::write(self, global, function, body, params, head),
            None => {
                // Its code is unknown, and so is what that code forbids.
                self.uses.forbid_fusion(function.id);
                head.push(Op::FunctionEnd, ());
                self.out.sections.imported_functions.append(&mut head);
                Ok(())
            }
        }
    }

    fn function_attributes(&mut self, id: Id, signature: &Signature) -> Result<FunctionControl> {
        self.check_no_esimd(signature.function)?;
        self.check_no_esimd(signature.result)?;
        let mut control = FunctionControl::NONE;
        for attribute in self.module.attributes(signature.function) {
            match self.module.text(attribute.name()) {
                "alwaysinline" => control |= FunctionControl::INLINE,
                "noinline" => control |= FunctionControl::DONT_INLINE,
                "optnone" if self.out.needs.try_capability(Capability::OptNoneEXT) => {
                    control |= FunctionControl::OPT_NONE_EXT;
                }
                "referenced-indirectly" => {
                    self.out.needs.capability(Capability::IndirectReferencesINTEL);
                    self.out.decorate(id, Decoration::ReferencedIndirectlyINTEL);
                }
                _ => {}
            }
        }
        for attribute in self.module.attributes(signature.result) {
            if let Some(
                extension @ (FunctionParameterAttribute::Zext | FunctionParameterAttribute::Sext),
            ) = self.parameter_attribute(attribute)
            {
                self.out.decorate(id, (Decoration::FuncParamAttr, extension));
            }
        }
        Ok(control)
    }

    /// The counterpart of an attribute of a parameter or an argument.
    pub fn parameter_attribute(&self, attribute: &Attribute) -> Option<FunctionParameterAttribute> {
        let module = self.module;
        let Attribute::Word(name, terms) = attribute else { return None };
        Some(match module.text(*name) {
            "byval" => FunctionParameterAttribute::ByVal,
            "sret" => FunctionParameterAttribute::Sret,
            "noalias" => FunctionParameterAttribute::NoAlias,
            "zeroext" => FunctionParameterAttribute::Zext,
            "signext" => FunctionParameterAttribute::Sext,
            "readonly" => FunctionParameterAttribute::NoWrite,
            "readnone" if self.options.dialect == Dialect::IntelLlvm => {
                FunctionParameterAttribute::NoWrite
            }
            "readnone" => FunctionParameterAttribute::NoReadWrite,
            "nocapture" => FunctionParameterAttribute::NoCapture,
            "captures" if matches!(**terms, [Term::Word(what)] if module.text(what) == "none") => {
                FunctionParameterAttribute::NoCapture
            }
            _ => return None,
        })
    }

    fn parameter_attributes(&mut self, param: Value, attributes: AttrSetId) -> Result {
        self.check_no_esimd(attributes)?;
        for attribute in self.module.attributes(attributes) {
            if let Some(counterpart) = self.parameter_attribute(attribute) {
                self.out.decorate(param.id, (Decoration::FuncParamAttr, counterpart));
            } else if let Attribute::Word(name, terms) = attribute
                && self.module.text(*name) == "dereferenceable"
                && let [Term::Int(bytes)] = **terms
                && let Ok(bytes) = u32::try_from(bytes)
                && self.out.needs.try_version(Version::V1_1)
            {
                self.out.decorate(param.id, (Decoration::MaxByteOffset, bytes));
            }
            self.align(param, attribute.as_align())?;
        }
        Ok(())
    }

    fn function_metadata(
        &mut self,
        global: GlobalId,
        function: Function,
        params: &[Value],
    ) -> Result {
        let (module, is_kernel) = (self.module, self.is_kernel(global));
        for attachment in &module.global(global).attachments {
            let (kind, node) = (module.text(attachment.kind), attachment.node);
            let mut entries = module.node(node).values().zip(params.iter().copied());
            let numbers = || {
                let constants = module.node(node).values().filter_map(|value| value.as_const());
                constants.filter_map(|constant| module.constant(constant).as_int())
            };
            match kind {
                "spirv.Decorations" => {
                    self.decorate_from(node, function.value(), Subject::Function)?;
                }
                "spirv.ParameterDecorations" if is_kernel => {
                    for (list, param) in entries {
                        let Some(list) = list.as_node() else { refuse!("this form of !{kind}") };
                        self.decorate_from(list, param, Subject::Parameter)?;
                    }
                }
                // It is for the runtime, which sees only kernels.
                "spirv.ParameterDecorations" => {}
                "kernel_arg_type_qual" if is_kernel => entries.try_for_each(|(words, param)| {
                    self.qualify(param, words.as_string().map_or("", |words| module.text(words)))
                })?,
                "kernel_arg_name" if is_kernel => {
                    for (name, param) in entries {
                        let name = metadata::string(module, name).unwrap_or_default();
                        self.out.name(param.id, Text::new(&name)?);
                    }
                }
                "kernel_arg_buffer_location" if numbers().any(|location| location != -1) => {
                    refuse!("a buffer location")
                }
                "kernel_arg_runtime_aligned"
                    if self.options.permits("SPV_INTEL_runtime_aligned")
                        && numbers().any(|is_aligned| is_aligned != 0) =>
                {
                    refuse!("the metadata !{kind} under SPV_INTEL_runtime_aligned")
                }
                "RegisterAllocMode" => self.register_mode(function.id, node, is_kernel)?,
                _ => metadata::check_ignorable(kind)?,
            }
        }
        Ok(())
    }

    fn qualify(&mut self, param: Value, qualifiers: &str) -> Result {
        if qualifiers.contains("volatile") {
            self.pointer_parts(param.ty)?;
            self.out.redecorate(param.id, Decoration::Volatile);
        }
        if qualifiers.contains("restrict") {
            let no_alias = (Decoration::FuncParamAttr, FunctionParameterAttribute::NoAlias);
            self.out.redecorate(param.id, no_alias);
        }
        Ok(())
    }

    fn register_mode(&mut self, function: Id, mode: NodeId, is_kernel: bool) -> Result {
        let number = self.word_at(mode, 0);
        if self.options.permits("SPV_INTEL_maximum_registers") {
            return match is_kernel {
                true => self.limit_registers(function, mode),
                false => refuse!("a limit on the registers of a function that is no kernel"),
            };
        }
        let request = match number {
            Some(0) => "num-thread-per-eu 0",
            Some(1) => "num-thread-per-eu 8",
            Some(2) => "num-thread-per-eu 4",
            // The default.
            Some(3) => return Ok(()),
            _ => refuse!("this form of !RegisterAllocMode"),
        };
        self.out.annotate(function, Text::of(request));
        Ok(())
    }
}
