//! One type for each kind of node.

use std::borrow::Cow;
use std::fmt;
use std::iter::successors;

use crate::model::strings::sym;
use crate::{Body, Field, GlobalId, InstId, Metadata, Module, Node, NodeId};

#[derive(Clone, Copy)]
struct View<'m> {
    module: &'m Module,
    node: NodeId,
}

impl<'m> View<'m> {
    fn kind(self) -> &'m str {
        self.module.node_kind(self.node)
    }

    fn child(self, field: &str) -> Option<Self> {
        Some(Self { node: self.module.field(self.node, field)?.as_node()?, ..self })
    }

    /// This node and those that `field` leads to. It ends even if they form a cycle.
    fn chain(self, field: &'static str) -> impl Iterator<Item = Self> {
        successors(Some(self), move |node| node.child(field)).take(self.module.nodes.len())
    }

    fn text(self, field: &str) -> Option<Cow<'m, str>> {
        match self.module.bytes(self.module.field(self.node, field)?.as_string()?) {
            Cow::Borrowed(bytes) => Some(String::from_utf8_lossy(bytes)),
            Cow::Owned(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned().into()),
        }
    }

    fn number(self, field: &str) -> Option<u64> {
        match self.module.field(self.node, field)? {
            Metadata::Int(number) => Some(number.into()),
            Metadata::WideInt(number) | Metadata::Const(number) => self.module.unsigned(number),
            _ => None,
        }
    }

    fn small_number(self, field: &str) -> u32 {
        self.number(field).and_then(|number| number.try_into().ok()).unwrap_or(0)
    }

    fn file(self) -> Option<SourceFile<'m>> {
        SourceFile::new(self.child("file")?)
    }
}

macro_rules! views {
    ($($(#[$doc:meta])* $name:ident = $kinds:pat,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'m>(View<'m>);

        impl<'m> $name<'m> {
            fn new(view: View<'m>) -> Option<Self> {
                matches!(view.kind(), $kinds).then_some(Self(view))
            }

            /// The node that it reads.
            pub fn node(self) -> NodeId {
                self.0.node
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0.node).finish()
            }
        }
    )*};
}

views! {
    /// A place in the source. It displays as `file:line:column`.
    Location = "DILocation",
    /// A file of the source.
    SourceFile = "DIFile",
    /// A function of the source.
    Subprogram = "DISubprogram",
    /// A local or global variable of the source.
    SourceVariable = "DILocalVariable" | "DIGlobalVariable",
    /// A type of the source.
    SourceType = "DIBasicType" | "DIDerivedType" | "DICompositeType" | "DISubroutineType"
        | "DIStringType" | "DISubrangeType" | "DIFixedPointType",
}

/// Debug info.
impl Module {
    /// A node as a location, if it is one.
    pub fn location(&self, node: NodeId) -> Option<Location<'_>> {
        Location::new(View { module: self, node })
    }

    /// The `!DILocation` of a line and column in a subprogram or lexical block. 0 means unknown.
    pub fn add_location(&mut self, line: u32, column: u32, scope: NodeId) -> NodeId {
        let values = [
            ("line", Metadata::Int(line)),
            ("column", Metadata::Int(column)),
            ("scope", Metadata::Node(scope)),
        ];
        let shown = values.into_iter().filter(|&(name, _)| name != "column" || column != 0);
        let fields: Vec<_> =
            shown.map(|(name, value)| Field { name: Some(self.intern(name)), value }).collect();
        self.add_node(Node { kind: Some(sym::DI_LOCATION), distinct: false, fields: &fields })
    }

    /// The `!dbg` location of an instruction.
    pub fn location_of(&self, body: &Body, inst: InstId) -> Option<Location<'_>> {
        self.location(body.debug_location(inst)?)
    }

    /// What a function is in the source.
    pub fn subprogram(&self, function: GlobalId) -> Option<Subprogram<'_>> {
        Subprogram::new(View { module: self, node: self.attachment(function, "dbg")? })
    }

    /// A node as a variable, if it is one or is the `!dbg` of a global variable.
    pub fn source_variable(&self, node: NodeId) -> Option<SourceVariable<'_>> {
        let view = View { module: self, node };
        SourceVariable::new(view.child("var").unwrap_or(view))
    }
}

impl<'m> Location<'m> {
    /// Its line, from 1; 0 if the code belongs to none.
    pub fn line(self) -> u32 {
        self.0.small_number("line")
    }

    /// Its column, from 1; 0 if unknown.
    pub fn column(self) -> u32 {
        self.0.small_number("column")
    }

    /// The file of its scope.
    pub fn file(self) -> Option<SourceFile<'m>> {
        self.0.child("scope")?.chain("scope").find_map(View::file)
    }

    /// The function in whose source it lies. For inlined code, that is the callee.
    pub fn subprogram(self) -> Option<Subprogram<'m>> {
        self.0.chain("scope").find_map(Subprogram::new)
    }

    /// This location, then the call that it was inlined at, and so on outwards.
    pub fn inlining_chain(self) -> impl Iterator<Item = Self> {
        self.0.chain("inlinedAt").map_while(Self::new)
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file().map_or("?".into(), SourceFile::name);
        write!(f, "{file}:{}:{}", self.line(), self.column())
    }
}

impl<'m> SourceFile<'m> {
    /// Its path, which may be relative to [`SourceFile::directory`].
    pub fn name(self) -> Cow<'m, str> {
        self.0.text("filename").unwrap_or_default()
    }

    /// The directory in which it was compiled.
    pub fn directory(self) -> Cow<'m, str> {
        self.0.text("directory").unwrap_or_default()
    }
}

impl<'m> Subprogram<'m> {
    /// Its name in the source.
    pub fn name(self) -> Option<Cow<'m, str>> {
        self.0.text("name")
    }

    /// Its mangled name.
    pub fn linkage_name(self) -> Option<Cow<'m, str>> {
        self.0.text("linkageName")
    }

    /// The file that defines it.
    pub fn file(self) -> Option<SourceFile<'m>> {
        self.0.file()
    }

    /// The line on which it starts.
    pub fn line(self) -> u32 {
        self.0.small_number("line")
    }
}

impl<'m> SourceVariable<'m> {
    /// Its name in the source.
    pub fn name(self) -> Option<Cow<'m, str>> {
        self.0.text("name")
    }

    /// Its type.
    pub fn ty(self) -> Option<SourceType<'m>> {
        SourceType::new(self.0.child("type")?)
    }

    /// The file that declares it.
    pub fn file(self) -> Option<SourceFile<'m>> {
        self.0.file()
    }

    /// The line that declares it.
    pub fn line(self) -> u32 {
        self.0.small_number("line")
    }
}

impl<'m> SourceType<'m> {
    /// Its name. Pointers, arrays and qualified types mostly have none.
    pub fn name(self) -> Option<Cow<'m, str>> {
        self.0.text("name")
    }

    /// Its DWARF tag, such as `DW_TAG_pointer_type`, where the node spells one out.
    pub fn tag(self) -> Option<&'m str> {
        let Metadata::Word(tag) = self.0.module.field(self.0.node, "tag")? else { return None };
        Some(self.0.module.text(tag))
    }

    /// What it points to, holds, qualifies or renames.
    pub fn base(self) -> Option<Self> {
        Self::new(self.0.child("baseType")?)
    }

    /// Its size, seen through typedefs and qualifiers.
    pub fn size_in_bits(self) -> Option<u64> {
        const TRANSPARENT: [&str; 4] =
            ["DW_TAG_typedef", "DW_TAG_const_type", "DW_TAG_volatile_type", "DW_TAG_restrict_type"];
        let mut types = self.0.chain("baseType").map_while(Self::new);
        types.find(|ty| ty.tag().is_none_or(|tag| !TRANSPARENT.contains(&tag)))?.0.number("size")
    }
}
