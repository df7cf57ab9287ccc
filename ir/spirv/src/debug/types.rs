//! Types, and the arguments of templates.

use kerf_ir::{Metadata, NodeId};

use super::fields::{self, Fields, tuple_nodes};
use super::numbers::{self, Instruction};
use crate::binary::Id;
use crate::refusal::{Result, refuse};
use crate::symbols::{Translator, storage_class};

impl Translator<'_> {
    pub(super) fn describe_type(&mut self, node: NodeId, id: Id, fields: &Fields<'_>) -> Result {
        match (self.module.node_kind(node), fields.tag) {
            ("DIBasicType", _) => {
                let encoding = numbers::encoding(fields::word(
                    self.module,
                    self.module.field(node, "encoding"),
                ));
                let operands = [
                    self.debug_string(fields.name)?,
                    self.debug_number(fields.size),
                    self.debug_word(encoding),
                ];
                self.describe_as(
                    id,
                    Instruction::DebugTypeBasic,
                    (operands, self.debug_set().none),
                );
            }
            ("DISubroutineType", _) => {
                let mut operands = vec![self.debug_word(fields.flags)];
                let types =
                    fields.elements.into_iter().flat_map(|types| self.module.node(types).values());
                for ty in Vec::from_iter(types) {
                    operands.push(self.mention_or_none(ty.as_node()));
                }
                operands.resize(operands.len().max(2), self.debug_set().void.id);
                self.describe_as(id, Instruction::DebugTypeFunction, operands);
            }
            ("DIDerivedType", _) => self.describe_derived(node, id, fields)?,
            ("DICompositeType", "array_type") => self.describe_array(id, fields)?,
            ("DICompositeType", "enumeration_type") => self.describe_enum(id, fields)?,
            ("DICompositeType", "class_type") => self.describe_class(id, fields, 0)?,
            ("DICompositeType", "structure_type") => self.describe_class(id, fields, 1)?,
            ("DICompositeType", "union_type") => self.describe_class(id, fields, 2)?,
            ("DISubrange", _) => self.describe_subrange(node, id),
            ("DITemplateTypeParameter" | "DITemplateValueParameter", _) => {
                self.describe_template_argument(node, id, fields)?;
            }
            ("", _) => refuse!("a tuple in place of debug info"),
            (kind, "") => refuse!("the debug info !{kind}"),
            (kind, tag) => refuse!("a !{kind} with the tag DW_TAG_{tag}"),
        }
        Ok(())
    }

    fn describe_derived(&mut self, node: NodeId, id: Id, fields: &Fields<'_>) -> Result {
        const QUALIFIERS: [&str; 4] =
            ["const_type", "volatile_type", "restrict_type", "atomic_type"];
        let base = self.mention_or_none(fields.ty);
        let extra = || self.module.field(node, "extraData");
        match fields.tag {
            "pointer_type" => self.describe_pointer(node, id, base, fields.flags)?,
            "reference_type" => {
                self.describe_pointer(node, id, base, fields.flags | numbers::LVALUE_REFERENCE)?
            }
            "rvalue_reference_type" => {
                self.describe_pointer(node, id, base, fields.flags | numbers::RVALUE_REFERENCE)?;
            }
            "typedef" => {
                let (name, place) = (self.debug_string(fields.name)?, self.debug_place(fields)?);
                let scope = self.mention_scope(fields.scope)?;
                self.describe_as(id, Instruction::DebugTypedef, (name, base, place, scope));
            }
            "member" | "variable" => {
                let is_static = fields.flags & numbers::STATIC_MEMBER != 0;
                let value = extra().and_then(Metadata::as_const).filter(|_| is_static);
                // Only its class says whose member it is.
                self.mention_scope(fields.scope)?;
                let operands = (
                    [self.debug_string(fields.name)?, base],
                    self.debug_place(fields)?,
                    [self.debug_number(fields.offset), self.debug_number(fields.size)],
                    self.flags_with_access(fields),
                    value.map(|value| self.debug_constant(value)).transpose()?,
                );
                self.describe_as(id, Instruction::DebugTypeMember, operands);
            }
            "inheritance" => {
                let numbers = [fields.offset, fields.size, fields.flags.into()];
                let numbers = numbers.map(|number| self.debug_number(number));
                self.describe_as(id, Instruction::DebugTypeInheritance, (base, numbers));
            }
            "ptr_to_member_type" => {
                let class = self.mention_or_none(extra().and_then(Metadata::as_node));
                self.describe_as(id, Instruction::DebugTypePtrToMember, [base, class]);
            }
            tag => {
                let Some(qualifier) = QUALIFIERS.iter().position(|&known| known == tag) else {
                    refuse!("a !DIDerivedType with the tag DW_TAG_{tag}");
                };
                let qualifier = self.debug_word(qualifier as u32);
                self.describe_as(id, Instruction::DebugTypeQualifier, [base, qualifier]);
            }
        }
        Ok(())
    }

    fn describe_pointer(&mut self, node: NodeId, id: Id, pointee: Id, flags: u32) -> Result {
        let class = match self.number_field(node, "dwarfAddressSpace") {
            Some(space) => storage_class(space as u32)? as u32,
            None => numbers::NO_ADDRESS_SPACE,
        };
        let numbers = [class, flags].map(|number| self.debug_word(number));
        self.describe_as(id, Instruction::DebugTypePointer, (pointee, numbers));
        Ok(())
    }

    fn describe_array(&mut self, id: Id, fields: &Fields<'_>) -> Result {
        let element = self.mention_or_none(fields.ty);
        let mut subranges = tuple_nodes(self.module, fields.elements);
        if !fields.is_vector {
            let subranges = Vec::from_iter(subranges.map(|subrange| self.mention_node(subrange)));
            self.describe_as(id, Instruction::DebugTypeArray, (element, subranges));
            return Ok(());
        }
        let Some(lanes) = subranges.next().and_then(|only| self.number_field(only, "count")) else {
            refuse!("a vector without a length in debug info");
        };
        let lanes = self.debug_number(lanes);
        self.describe_as(id, Instruction::DebugTypeVector, [element, lanes]);
        Ok(())
    }

    fn describe_subrange(&mut self, node: NodeId, id: Id) {
        let [lower, upper, count, stride] =
            ["lowerBound", "upperBound", "count", "stride"].map(|name| {
                let bound = self.module.field(node, name)?;
                let Some(number) = fields::number(self.module, bound) else {
                    return Some(self.mention_node(bound.as_node()?));
                };
                let ty = self.out.int(64);
                Some(self.out.number(ty, number).id)
            });
        let bounds = [lower, upper, count].map(|bound| bound.unwrap_or(self.debug_set().none));
        self.describe_as(id, numbers::TYPE_SUBRANGE, (bounds, stride));
    }

    fn describe_enum(&mut self, id: Id, fields: &Fields<'_>) -> Result {
        let underlying = fields.ty.map_or(self.debug_set().void.id, |ty| self.mention_node(ty));
        let head = (
            [self.debug_string(fields.name)?, underlying],
            self.debug_place(fields)?,
            [
                self.mention_scope(fields.scope)?,
                self.debug_number(fields.size),
                self.debug_word(fields.flags),
            ],
        );
        let mut enumerators = Vec::new();
        for enumerator in tuple_nodes(self.module, fields.elements) {
            let Some(value) = self.number_field(enumerator, "value") else {
                refuse!("an enumerator beyond 64 bits in debug info");
            };
            enumerators
                .push([self.debug_number(value), self.debug_string_field(enumerator, "name")?]);
        }
        self.describe_as(id, Instruction::DebugTypeEnum, (head, enumerators));
        Ok(())
    }

    fn describe_class(&mut self, id: Id, fields: &Fields<'_>, tag: u32) -> Result {
        let identifier =
            fields.linkage_name.map(|name| self.debug_string(Some(name))).transpose()?;
        let members = tuple_nodes(self.module, fields.elements);
        let operands = (
            [self.debug_string(fields.name)?, self.debug_word(tag)],
            self.debug_place(fields)?,
            [self.mention_scope(fields.scope)?, identifier.unwrap_or(self.debug_set().none)],
            [self.debug_number(fields.size), self.debug_word(fields.flags)],
            Vec::from_iter(members.map(|member| self.mention_node(member))),
        );
        self.describe_template(id, fields, Instruction::DebugTypeComposite, operands);
        Ok(())
    }

    fn describe_template_argument(&mut self, node: NodeId, id: Id, fields: &Fields<'_>) -> Result {
        let (name, none) = (self.debug_string(fields.name)?, self.debug_set().none);
        let nowhere = [none, self.debug_word(0), self.debug_word(0)];
        let value = match (fields.tag, self.module.field(node, "value")) {
            ("GNU_template_parameter_pack", Some(Metadata::Node(pack))) => {
                let arguments = tuple_nodes(self.module, Some(pack));
                let arguments =
                    Vec::from_iter(arguments.map(|argument| self.mention_node(argument)));
                self.describe_as(id, numbers::TEMPLATE_PARAMETER_PACK, (name, nowhere, arguments));
                return Ok(());
            }
            ("GNU_template_template_param", Some(Metadata::String(template))) => {
                let template = self.debug_string(Some(template))?;
                self.describe_as(
                    id,
                    numbers::TEMPLATE_TEMPLATE_PARAMETER,
                    (name, template, nowhere),
                );
                return Ok(());
            }
            ("" | "template_value_parameter", None) => none,
            ("" | "template_value_parameter", Some(Metadata::Null)) => self.null_argument(),
            ("" | "template_value_parameter", Some(Metadata::Const(value))) => {
                self.debug_constant(value)?
            }
            _ => refuse!("this form of a template's argument in debug info"),
        };
        let ty = self.mention_or_none(fields.ty);
        self.describe_as(id, Instruction::DebugTypeTemplateParameter, (name, ty, value, nowhere));
        Ok(())
    }
}
