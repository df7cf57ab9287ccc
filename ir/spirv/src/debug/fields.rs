//! The fields of a node, read in one pass.

use kerf_ir::{Metadata, Module, NodeId, Symbol};

use super::numbers;

/// Each kind of node has only some of these. The others are zero, empty or `None`.
#[derive(Default)]
pub struct Fields<'m> {
    /// Without `DW_TAG_`.
    pub tag: &'m str,
    pub name: Option<Symbol>,
    /// For a class, its identifier.
    pub linkage_name: Option<Symbol>,
    pub scope: Option<NodeId>,
    pub file: Option<NodeId>,
    pub line: u32,
    pub column: u32,
    pub scope_line: u32,
    /// The type of a variable or function, or what a type is made from.
    pub ty: Option<NodeId>,
    pub size: u64,
    pub offset: u64,
    /// In the numbers of the debug set.
    pub flags: u32,
    pub is_vector: bool,
    pub is_main: bool,
    /// Members, enumerators, subranges, or a function's result and parameters.
    pub elements: Option<NodeId>,
    pub template_params: Option<NodeId>,
    pub declaration: Option<NodeId>,
    pub unit: Option<NodeId>,
    /// The nodes of a function, or the types of a unit, that stay even if unused.
    pub retained: Option<NodeId>,
    pub globals: Option<NodeId>,
    pub imports: Option<NodeId>,
    pub enums: Option<NodeId>,
    pub variable: Option<NodeId>,
    pub expression: Option<NodeId>,
    pub inlined_at: Option<NodeId>,
    /// The first field that kerf has no counterpart for, and must not drop.
    pub unsupported: Option<&'m str>,
}

/// A number of any spelling, as its low 64 bits.
pub fn number(module: &Module, value: Metadata) -> Option<u64> {
    match value {
        Metadata::Int(number) => Some(number.into()),
        Metadata::WideInt(id) | Metadata::Const(id) => {
            module.constant(id).as_int().map(|signed| signed as u64).or_else(|| module.unsigned(id))
        }
        _ => None,
    }
}

/// Empty for anything but a bare word.
pub fn word(module: &Module, value: Option<Metadata>) -> &str {
    if let Some(Metadata::Word(word)) = value { module.text(word) } else { "" }
}

pub fn tuple_nodes(module: &Module, tuple: Option<NodeId>) -> impl Iterator<Item = NodeId> {
    tuple.into_iter().flat_map(|tuple| module.node(tuple).children())
}

impl<'m> Fields<'m> {
    pub fn of(module: &'m Module, node: NodeId) -> Self {
        let mut fields = Self::default();
        for field in module.node(node).fields {
            if let Some(name) = field.name {
                fields.set(module, module.text(name), field.value);
            }
        }
        fields
    }

    fn set(&mut self, module: &'m Module, name: &'m str, value: Metadata) {
        let (node, number) = (value.as_node(), || number(module, value).unwrap_or(0));
        match name {
            "line" => self.line = number() as u32,
            "column" => self.column = number() as u32,
            "scope" => self.scope = node,
            "inlinedAt" => self.inlined_at = node,
            "tag" => self.tag = word(module, Some(value)).strip_prefix("DW_TAG_").unwrap_or("?"),
            "name" => self.name = value.as_string(),
            "linkageName" | "identifier" => self.linkage_name = value.as_string(),
            "file" => self.file = node,
            "scopeLine" => self.scope_line = number() as u32,
            "type" | "baseType" => self.ty = node,
            "size" if node.is_none() => self.size = number(),
            "offset" if node.is_none() => self.offset = number(),
            "flags" | "spFlags" => {
                let word = word(module, Some(value));
                self.flags |= numbers::flag(word);
                self.is_vector |= word == "DIFlagVector";
                self.is_main |= word == "DISPFlagMainSubprogram";
            }
            "isLocal" if value == Metadata::Bool(true) => self.flags |= numbers::LOCAL,
            "isDefinition" if value == Metadata::Bool(true) => self.flags |= numbers::DEFINITION,
            "elements" | "types" => self.elements = node,
            "templateParams" => self.template_params = node,
            "declaration" => self.declaration = node,
            "unit" => self.unit = node,
            "retainedNodes" | "retainedTypes" => self.retained = node,
            "globals" => self.globals = node,
            "imports" => self.imports = node,
            "enums" => self.enums = node,
            "var" => self.variable = node,
            "expr" => self.expression = node,
            "size" | "offset" | "dataLocation" | "associated" | "allocated" | "rank"
            | "targetFuncName" | "sourceLanguageName" => self.unsupported = Some(name),
            "macros" if tuple_nodes(module, node).next().is_some() => self.unsupported = Some(name),
            _ => {}
        }
    }
}
