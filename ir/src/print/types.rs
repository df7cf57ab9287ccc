//! Types.

use super::template::{Hole, Printer};
use crate::model::types::COMMON_SPELLINGS;
use crate::{StructName, Type, TypeId};

impl Printer<'_> {
    pub fn ty(&mut self, id: TypeId) {
        match COMMON_SPELLINGS.get(id.index()) {
            Some(spelling) => self.put(spelling),
            None => self.other_type(id),
        }
    }

    fn other_type(&mut self, id: TypeId) {
        match self.module.ty(id) {
            Type::Void | Type::Label | Type::Metadata | Type::Token => self.ty(id),
            Type::X86Mmx => self.put("x86_mmx"),
            Type::X86Amx => self.put("x86_amx"),
            Type::Float(kind) => self.put(kind.keyword()),
            Type::Int(bits) => {
                self.put("i");
                self.number(*bits);
            }
            Type::Byte(bits) => {
                self.put("b");
                self.number(*bits);
            }
            Type::Pointer(space) => {
                self.put("ptr ");
                self.address_space(*space);
            }
            Type::Array { len, element } => self.sequence("[", *len, *element, "]"),
            Type::Vector { len, scalable, element } => {
                self.sequence(
                    if *scalable { "<vscale x " } else { "<" },
                    (*len).into(),
                    *element,
                    ">",
                );
            }
            Type::Struct { fields, packed } => {
                self.braced(fields, *packed, |printer, &field| printer.ty(field))
            }
            Type::Named(StructName::Named(name)) => self.name("%", *name),
            Type::Named(StructName::Numbered(_)) => self.hole("%", Hole::Struct(id)),
            Type::Function { result, params, variadic } => {
                self.ty(*result);
                self.put(" (");
                self.list(params, |printer, &param| printer.ty(param));
                self.close_params(params.len(), *variadic);
            }
            Type::Target { name, types, ints } => {
                self.put("target(");
                self.string(*name);
                for &ty in types {
                    self.put(", ");
                    self.ty(ty);
                }
                for &int in ints {
                    self.put(", ");
                    self.number(int);
                }
                self.put(")");
            }
        }
    }

    fn sequence(&mut self, open: &str, len: u64, element: TypeId, close: &str) {
        self.put(open);
        self.number(len);
        self.put(" x ");
        self.ty(element);
        self.put(close);
    }

    /// The members of a struct type or constant.
    pub fn braced<T>(&mut self, members: &[T], packed: bool, print: impl FnMut(&mut Self, &T)) {
        let padding = if members.is_empty() { "" } else { " " };
        self.put(if packed { "<{" } else { "{" });
        self.put(padding);
        self.list(members, print);
        self.put(padding);
        self.put(if packed { "}>" } else { "}" });
    }

    pub fn close_params(&mut self, count: usize, variadic: bool) {
        self.put(match (variadic, count) {
            (false, _) => ")",
            (true, 0) => "...)",
            (true, _) => ", ...)",
        });
    }

    pub fn address_space(&mut self, space: u32) {
        self.put("addrspace(");
        self.number(space);
        self.put(")");
    }

    pub fn struct_definition(&mut self, ty: TypeId) {
        self.ty(ty);
        self.put(" = type ");
        match self.module.struct_body(ty) {
            Some(body) => self.ty(body),
            None => self.put("opaque"),
        }
        self.put("\n");
    }
}
