//! Types, and the target that gives them their layout.

use super::{Builder, Fault, Key, Mark, Result, Span, decimal};
use crate::layout::{DefaultSpaces, named_address_space};
use crate::{FloatKind, MAX_NESTING, StructName, Type, TypeId};

impl Builder<'_> {
    pub fn source_filename(&mut self, name: Span) {
        self.module.source_filename = Some(self.string(name));
    }

    pub fn target(&mut self, word: Span, value: Span) -> Result<()> {
        let symbol = self.string(value);
        match self.text(word) {
            "triple" => self.module.triple = Some(symbol),
            "datalayout" => {
                self.module.data_layout = Some(symbol);
                self.context.spaces = DefaultSpaces::of(&self.module);
                self.fragment.changes_context = true;
            }
            _ => return self.expected("`triple` or `datalayout`", word),
        }
        Ok(())
    }

    pub fn module_assembly(&mut self, text: Span) {
        let text = self.string(text);
        let text = self.module.bytes(text).into_owned();
        self.module.append_assembly(&text);
    }

    pub fn rare_type(&mut self, at: Span) -> Result<TypeId> {
        let ty = match self.text(at) {
            "x86_mmx" => Type::X86Mmx,
            "x86_amx" => Type::X86Amx,
            word => match (FloatKind::from_keyword(word), word[1..].parse()) {
                (Some(kind), _) => Type::Float(kind),
                (_, Ok(bits @ 1..=Type::MAX_INT_BITS)) if word.starts_with('b') => Type::Byte(bits),
                (_, Ok(bits @ 1..=Type::MAX_INT_BITS)) => Type::Int(bits),
                _ => return self.expected("an integer type of 1 to 8388608 bits", at),
            },
        };
        Ok(self.module.intern_type(ty))
    }

    pub fn address_space(&self, at: Span) -> Result<u32> {
        match (self.bytes(at), decimal(self.bytes(at))) {
            (_, Some(space @ ..0x100_0000)) => Ok(space as u32),
            (b"\"A\"", _) => Ok(self.context.spaces.alloca),
            (b"\"G\"", _) => Ok(self.context.spaces.globals),
            (b"\"P\"", _) => Ok(self.context.spaces.program),
            ([b'"', name @ .., b'"'], _) => named_address_space(&self.module, name).map_or_else(
                || self.expected("an address space that the data layout names", at),
                Ok,
            ),
            _ => self.expected("an address space below 16777216", at),
        }
    }

    pub fn pointer(&mut self, space: u32) -> TypeId {
        self.module.intern_type(Type::Pointer(space))
    }

    pub fn pointer_in(&mut self, space: Span) -> Result<TypeId> {
        Ok(self.pointer(self.address_space(space)?))
    }

    fn struct_name(&mut self, at: Span) -> Result<Type> {
        Ok(Type::Named(match self.key(at)? {
            Key::Name(name) => StructName::Named(name),
            Key::Number(number) => StructName::Numbered(number),
        }))
    }

    pub fn named_type(&mut self, at: Span) -> Result<TypeId> {
        let (name, known) = (self.struct_name(at)?, self.module.types.table.len());
        let ty = self.module.intern_type(name);
        if ty.index() == known {
            self.fragment.type_uses.push((ty, at));
        }
        Ok(self.context.aliases.get(&ty).copied().unwrap_or(ty))
    }

    pub fn define_opaque_type(&mut self, name: Span, word: Span) -> Result<()> {
        if self.text(word) != "opaque" {
            return self.expected("a type or `opaque`", word);
        }
        let ty = self.struct_name(name)?;
        self.fragment.type_definitions.push((self.module.intern_type(ty), name));
        Ok(())
    }

    pub fn define_type(&mut self, name: Span, body: TypeId) -> Result<()> {
        let (ty, known) = (self.struct_name(name)?, self.module.types.table.len());
        let ty = self.module.intern_type(ty);
        self.fragment.type_definitions.push((ty, name));
        if matches!(self.module.ty(body), Type::Struct { .. }) {
            self.module.set_struct_body(ty, body);
            return Ok(());
        }
        if ty.index() != known {
            return Err(Fault::new(name, "only a struct type can be used before its definition"));
        }
        // Aliases are spelled out where they are used, so a chain of them could grow without bound.
        let mut parts = vec![body];
        for _ in 0..MAX_NESTING {
            let Some(part) = parts.pop() else {
                self.context.aliases.insert(ty, body);
                self.fragment.changes_context = true;
                return Ok(());
            };
            parts.extend(self.module.ty(part).children());
        }
        Err(Fault::new(
            name,
            format!("this type alias has more parts than the limit of {MAX_NESTING}"),
        ))
    }

    pub fn array_type(&mut self, len: Span, element: TypeId) -> Result<TypeId> {
        let len = self.number(len, "an array length of at most 64 bits")?;
        Ok(self.module.intern_type(Type::Array { len, element }))
    }

    pub fn vector_type(&mut self, len: Span, element: TypeId, scalable: bool) -> Result<TypeId> {
        let len = self.number::<std::num::NonZeroU32>(len, "a vector length of 1 to 4294967295")?;
        Ok(self.module.intern_type(Type::Vector { len: len.get(), scalable, element }))
    }

    pub fn type_mark(&self) -> Mark {
        Mark::of(&self.types)
    }

    pub fn list_type(&mut self, ty: TypeId) {
        self.types.push(ty);
    }

    fn take_types(&mut self, start: Mark) -> Box<[TypeId]> {
        self.types.drain(start.index()..).collect()
    }

    pub fn struct_type(&mut self, start: Mark, packed: bool) -> TypeId {
        let fields = self.take_types(start);
        self.module.intern_type(Type::Struct { fields, packed })
    }

    pub fn function_type(
        &mut self,
        result: TypeId,
        start: Mark,
        variadic: bool,
        at: Span,
    ) -> Result<TypeId> {
        let params = self.take_types(start);
        if matches!(self.module.ty(result), Type::Function { .. }) {
            return Err(Fault::new(at, "a function cannot return a function"));
        }
        if params.contains(&TypeId::VOID) {
            return Err(Fault::new(at, "a parameter cannot have type `void`"));
        }
        Ok(self.module.intern_type(Type::Function { result, params, variadic }))
    }

    pub fn target_type(&mut self, name: Span, types: Mark, ints: Mark) -> TypeId {
        let (name, types) = (self.string(name), self.take_types(types));
        let ints = self.numbers.drain(ints.index()..).collect();
        self.module.intern_type(Type::Target { name, types, ints })
    }
}
