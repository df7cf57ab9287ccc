//! The one description of each debug-info node that LLVM knows.
//!
//! It drives the bitcode reader and writer, gives text its [normal form](normal_form), and tells the
//! printer in which order LLVM numbers the children of a node.

pub(crate) mod normal_form;
mod numbers;

use std::sync::LazyLock;

use super::dwarf::{self, Words};
use super::strings::seeded;
use crate::{Node, NodeId, Symbol};

/// A kind of node.
pub(crate) struct Schema {
    pub name: &'static str,
    /// The code of its bitcode record.
    pub code: u32,
    /// The bits that are always set in slot 0. Its lowest bit means `distinct`.
    pub version: u64,
    /// The bit of slot 0 which says that [`Codec::Size`] slots hold metadata (since LLVM 21).
    pub size_bit: u64,
    /// The slots that LLVM 15 writes. It rejects more, so those are written only if needed.
    pub old_len: usize,
    /// The lengths that versions up to 22 write, where a still later one writes more.
    pub later_lens: &'static [usize],
    /// In the order in which they are printed.
    pub fields: &'static [FieldSpec],
    /// The fields that may hold nodes, if their order as LLVM's operands is another one.
    operand_order: &'static str,
}

/// A field, and where a record keeps it.
#[derive(Clone, Copy)]
pub(crate) struct FieldSpec {
    pub name: &'static str,
    pub slot: usize,
    pub shift: u32,
    pub mask: u64,
    pub codec: Codec,
    /// What the slot holds if the text leaves the field out.
    pub default: u64,
    pub shown: Shown,
}

#[derive(Clone, Copy)]
pub(crate) enum Codec {
    /// The number of any metadata plus one, or zero for `null`.
    Ref,
    /// The number of a node.
    RequiredRef,
    /// A `Ref` to a string, which is `null` if the string is empty.
    Text,
    /// A `Ref` to a string, also to an empty one.
    ExactText,
    /// A `Ref`, in which a number is an `i64` constant.
    Bound,
    /// A `Ref`, in which a number is `!DIExpression(DW_OP_consts, number)`.
    ExpressionBound,
    /// A plain number, or a `Bound` under [`Schema::size_bit`].
    Size,
    Unsigned,
    Signed,
    /// A number plus one, or zero if there is none.
    Optional,
    Bool,
    Enum(&'static Words),
    Flags(&'static Words),
    /// One of two fields that share a slot, whose top bit says which: this one if it equals the flag.
    Language(&'static Words, bool),
    /// An integer of any width. Its words follow the first [`Schema::old_len`] slots, and the positions
    /// of later fields do not count them. Its own slot, if any, has the width.
    Wide,
}

/// When LLVM prints a field.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown {
    IfNotDefault,
    Always,
    /// If the given slot has any of the given bits, or the field is not the default.
    With(usize, u64),
    /// If the given slot has none of the given bits, and the field is not the default.
    Without(usize, u64),
}

use Codec::*;

const fn field(name: &'static str, slot: usize, codec: Codec) -> FieldSpec {
    FieldSpec {
        name,
        slot,
        shift: 0,
        mask: u64::MAX,
        codec,
        default: 0,
        shown: Shown::IfNotDefault,
    }
}

impl FieldSpec {
    /// The value of this field in a record.
    pub fn value_in(&self, slots: &[u64]) -> u64 {
        slots.get(self.slot).map_or(self.default, |packed| packed >> self.shift & self.mask)
    }

    /// Whether LLVM prints it for this record.
    pub fn is_shown_in(&self, slots: &[u64]) -> bool {
        let value = self.value_in(slots);
        let has = |slot: usize, bits: u64| slots.get(slot).is_some_and(|packed| packed & bits != 0);
        match (self.shown, self.codec) {
            (_, Language(_, is_name)) => is_name == (value >> 63 == 1),
            (Shown::Always, _) => true,
            (Shown::With(slot, bits), Wide) => has(slot, bits),
            (Shown::With(slot, bits), _) => has(slot, bits) || value != self.default,
            (Shown::Without(slot, bits), _) => !has(slot, bits) && value != self.default,
            (Shown::IfNotDefault, _) => value != self.default,
        }
    }

    const fn shown(self, shown: Shown) -> Self {
        Self { shown, ..self }
    }

    const fn always(self) -> Self {
        self.shown(Shown::Always)
    }

    /// LLVM leaves it out when it is empty, and then cannot read its own text.
    const fn required(self) -> Self {
        self.always()
    }

    const fn or(self, default: u64) -> Self {
        Self { default, ..self }
    }

    const fn bits(self, shift: u32, width: u32) -> Self {
        Self { shift, mask: (1 << width) - 1, ..self }
    }
}

const fn schema(
    name: &'static str,
    code: u32,
    old_len: usize,
    fields: &'static [FieldSpec],
) -> Schema {
    Schema {
        name,
        code,
        version: 0,
        size_bit: 0,
        old_len,
        later_lens: &[],
        fields,
        operand_order: "",
    }
}

impl Schema {
    const fn header(self, version: u64, size_bit: u64) -> Self {
        Self { version, size_bit, ..self }
    }

    const fn grown(self, later_lens: &'static [usize]) -> Self {
        Self { later_lens, ..self }
    }

    const fn operands(self, operand_order: &'static str) -> Self {
        Self { operand_order, ..self }
    }
}

const TAG: Codec = Enum(&dwarf::TAGS);
const ENCODING: Codec = Enum(&dwarf::ENCODINGS);
const FLAGS: Codec = Flags(&dwarf::FLAGS);
const POINTER_AUTH: Shown = Shown::With(14, u64::MAX);

pub(crate) const DW_OP_CONSTS: u64 = 0x11;

pub(crate) const LOCATION: u32 = 7;
pub(crate) const GENERIC: u32 = 12;
pub(crate) const ENUMERATOR: u32 = 14;
pub(crate) const BASIC_TYPE: u32 = 15;
pub(crate) const DERIVED_TYPE: u32 = 17;
pub(crate) const COMPILE_UNIT: u32 = 20;
pub(crate) const SUBPROGRAM: u32 = 21;
pub(crate) const EXPRESSION: u32 = 29;
const SUBRANGE_TYPE: u32 = 48;
pub(crate) const FIXED_POINT: u32 = 49;

/// The slot of a derived type's `annotations`. Until LLVM 18 it has to be the last one, and later
/// versions pass over it unless another follows.
pub(crate) const ANNOTATIONS_SLOT: usize = 13;
/// The slot of a subprogram's `spFlags`.
pub(crate) const SUBPROGRAM_FLAGS_SLOT: usize = 9;

#[rustfmt::skip]
static SCHEMAS: &[Schema] = &[
    schema("DILocation", LOCATION, 6, &[
        field("line", 1, Unsigned).always(), field("column", 2, Unsigned), field("scope", 3, RequiredRef).always(),
        field("inlinedAt", 4, Ref), field("isImplicitCode", 5, Bool), field("atomGroup", 6, Unsigned),
        field("atomRank", 7, Unsigned),
    ]).operands("scope inlinedAt"),
    // Its `operands` follow the header.
    schema("GenericDINode", GENERIC, 4, &[field("tag", 1, TAG).always(), field("header", 3, Text)]),
    schema("DISubrange", 13, 5, &[
        field("count", 1, Bound), field("lowerBound", 2, Bound), field("upperBound", 3, Bound), field("stride", 4, Bound),
    ]).header(4, 0).operands("count lowerBound upperBound stride"),
    schema("DIEnumerator", ENUMERATOR, 3, &[
        field("name", 2, Text).always(), field("value", 1, Wide).always(), field("isUnsigned", 0, Bool).bits(1, 1),
    ]).header(4, 0),
    schema("DIBasicType", BASIC_TYPE, 7, &[
        field("tag", 1, TAG).or(0x24), field("name", 2, Text), field("scope", 11, Ref), field("file", 9, Ref),
        field("line", 10, Unsigned), field("size", 3, Size), field("align", 4, Unsigned),
        field("dataSize", 8, Unsigned), field("encoding", 5, ENCODING), field("num_extra_inhabitants", 7, Unsigned),
        field("flags", 6, FLAGS),
    ]).header(0, 2).grown(&[8, 9]).operands("file scope size"),
    schema("DIFile", 16, 5, &[
        field("filename", 1, Text).always(), field("directory", 2, Text).always(),
        field("checksumkind", 3, Enum(&dwarf::CHECKSUMS)), 
        field("checksum", 4, Text).shown(Shown::With(3, u64::MAX)), field("source", 5, ExactText),
    ]),
    schema("DIDerivedType", DERIVED_TYPE, 14, &[
        field("tag", 1, TAG).always(), field("name", 2, Text), field("scope", 5, Ref), field("file", 3, Ref),
        field("line", 4, Unsigned), field("baseType", 6, Ref).always(), field("size", 7, Size),
        field("align", 8, Unsigned), field("offset", 9, Size), field("flags", 10, FLAGS), field("extraData", 11, Ref),
        field("dwarfAddressSpace", 12, Optional), field("annotations", 13, Ref),
        field("ptrAuthKey", 14, Unsigned).bits(0, 4),
        field("ptrAuthIsAddressDiscriminated", 14, Bool).bits(4, 1).shown(POINTER_AUTH),
        field("ptrAuthExtraDiscriminator", 14, Unsigned).bits(5, 16),
        field("ptrAuthIsaPointer", 14, Bool).bits(21, 1).shown(POINTER_AUTH),
        field("ptrAuthAuthenticatesNullValues", 14, Bool).bits(22, 1).shown(POINTER_AUTH),
    ]).header(0, 2).operands("file scope size offset baseType extraData annotations"),
    schema("DICompositeType", 18, 22, &[
        field("tag", 1, TAG).always(), field("name", 2, Text), field("scope", 5, Ref), field("file", 3, Ref),
        field("line", 4, Unsigned), field("baseType", 6, Ref), field("size", 7, Size), field("align", 8, Unsigned),
        field("offset", 9, Size), field("num_extra_inhabitants", 22, Unsigned), field("flags", 10, FLAGS),
        field("elements", 11, Ref), field("runtimeLang", 12, Enum(&dwarf::LANGUAGES)), field("vtableHolder", 13, Ref),
        field("templateParams", 14, Ref), field("identifier", 15, Text), field("discriminator", 16, Ref),
        field("dataLocation", 17, Ref), field("associated", 18, Ref), field("allocated", 19, Ref),
        field("rank", 20, Bound), field("annotations", 21, Ref), field("specification", 23, Ref),
        field("enumKind", 24, Enum(&dwarf::ENUM_KINDS)).or(0xffff_ffff), field("bitStride", 25, Ref),
    ]).header(2, 4).grown(&[24]).operands(
        "file scope size offset baseType elements vtableHolder templateParams discriminator dataLocation \
         associated allocated rank annotations specification bitStride",
    ),
    schema("DISubroutineType", 19, 4, &[
        field("flags", 1, FLAGS), field("cc", 3, Enum(&dwarf::CONVENTIONS)), field("types", 2, Ref).always(),
    ]).header(2, 0),
    schema("DICompileUnit", COMPILE_UNIT, 22, &[
        field("language", 1, Language(&dwarf::LANGUAGES, false)),
        field("sourceLanguageName", 1, Language(&dwarf::LANGUAGE_NAMES, true)),
        field("sourceLanguageVersion", 22, Unsigned), field("file", 2, Ref).always(), field("producer", 3, Text),
        field("isOptimized", 4, Bool).always(), field("flags", 5, Text), field("runtimeVersion", 6, Unsigned).always(),
        field("splitDebugFilename", 7, Text), field("emissionKind", 8, Enum(&dwarf::EMISSION_KINDS)).always(),
        field("enums", 9, Ref), field("retainedTypes", 10, Ref), field("globals", 12, Ref), field("imports", 13, Ref),
        field("macros", 15, Ref), field("dwoId", 14, Unsigned), field("splitDebugInlining", 16, Bool).or(1),
        field("debugInfoForProfiling", 17, Bool), field("nameTableKind", 18, Enum(&dwarf::NAME_TABLES)),
        field("rangesBaseAddress", 19, Bool), field("sysroot", 20, Text), field("sdk", 21, Text),
        field("dialect", 23, Enum(&dwarf::LANGUAGE_DIALECTS)),
    ]).grown(&[23]).operands("file enums retainedTypes globals imports macros"),
    schema("DISubprogram", SUBPROGRAM, 20, &[
        field("name", 2, Text), field("linkageName", 3, Text), field("scope", 1, Ref).always(), field("file", 4, Ref),
        field("line", 5, Unsigned), field("type", 6, Ref), field("scopeLine", 7, Unsigned),
        field("containingType", 8, Ref), field("virtualIndex", 10, Unsigned).shown(Shown::With(9, 3)),
        field("thisAdjustment", 16, Signed), field("flags", 11, FLAGS),
        field("spFlags", 9, Flags(&dwarf::SUBPROGRAM_FLAGS)).always(), field("unit", 12, Ref),
        field("templateParams", 13, Ref), field("declaration", 14, Ref), field("retainedNodes", 15, Ref),
        field("thrownTypes", 17, Ref), field("annotations", 18, Ref), field("targetFuncName", 19, Text),
        field("keyInstructions", 20, Bool),
    ]).header(6, 0).operands(
        "file scope type unit declaration retainedNodes containingType templateParams thrownTypes annotations",
    ),
    schema("DILexicalBlock", 22, 5, &[
        field("scope", 1, Ref).always(), field("file", 2, Ref), field("line", 3, Unsigned), field("column", 4, Unsigned),
    ]).operands("file scope"),
    schema("DILexicalBlockFile", 23, 4, &[
        field("scope", 1, Ref).always(), field("file", 2, Ref), field("discriminator", 3, Unsigned).always(),
    ]).operands("file scope"),
    schema("DINamespace", 24, 3, &[
        field("name", 2, Text), field("scope", 1, Ref).always(), field("exportSymbols", 0, Bool).bits(1, 1),
    ]),
    schema("DITemplateTypeParameter", 25, 4, &[
        field("name", 1, Text), field("type", 2, Ref).always(), field("defaulted", 3, Bool),
    ]),
    schema("DITemplateValueParameter", 26, 6, &[
        field("tag", 1, TAG).or(0x30), field("name", 2, Text), field("type", 3, Ref), field("defaulted", 4, Bool),
        field("value", 5, Ref).always(),
    ]).operands("type value"),
    schema("DIGlobalVariable", 27, 13, &[
        field("name", 2, Text), field("linkageName", 3, Text), field("scope", 1, Ref).always(), field("file", 4, Ref),
        field("line", 5, Unsigned), field("type", 6, Ref), field("isLocal", 7, Bool).always(),
        field("isDefinition", 8, Bool).or(1).always(), field("declaration", 9, Ref), field("templateParams", 10, Ref),
        field("align", 11, Unsigned), field("annotations", 12, Ref),
    ]).header(4, 0).operands("scope file type declaration templateParams annotations"),
    schema("DILocalVariable", 28, 10, &[
        field("name", 2, Text), field("arg", 6, Unsigned), field("scope", 1, Ref).always(), field("file", 3, Ref),
        field("line", 4, Unsigned), field("type", 5, Ref), field("flags", 7, FLAGS), field("align", 8, Unsigned),
        field("annotations", 9, Ref),
    ]).header(2, 0).operands("scope file type annotations"),
    // Its operations follow slot 0.
    schema("DIExpression", EXPRESSION, 1, &[]).header(6, 0),
    schema("DIObjCProperty", 30, 8, &[
        field("name", 1, Text), field("file", 2, Ref), field("line", 3, Unsigned), field("setter", 4, Text),
        field("getter", 5, Text), field("attributes", 6, Unsigned), field("type", 7, Ref),
    ]),
    schema("DIImportedEntity", 31, 8, &[
        field("tag", 1, TAG).always(), field("name", 5, Text), field("scope", 2, Ref).always(), field("entity", 3, Ref),
        field("file", 6, Ref), field("line", 4, Unsigned), field("elements", 7, Ref),
    ]).operands("scope entity file elements"),
    schema("DIModule", 32, 9, &[
        field("scope", 2, Ref).always(), field("name", 3, Text).required(), field("configMacros", 4, Text),
        field("includePath", 5, Text), field("apinotes", 6, Text), field("file", 1, Ref), field("line", 7, Unsigned),
        field("isDecl", 8, Bool),
    ]).operands("file scope"),
    schema("DIMacro", 33, 5, &[
        field("type", 1, Enum(&dwarf::MACRO_TYPES)).always(), field("line", 2, Unsigned),
        field("name", 3, Text).required(), field("value", 4, Text),
    ]),
    schema("DIMacroFile", 34, 5, &[
        field("type", 1, Enum(&dwarf::MACRO_TYPES)).or(3), field("line", 2, Unsigned), field("file", 3, Ref).always(),
        field("nodes", 4, Ref),
    ]),
    schema("DIGlobalVariableExpression", 37, 3, &[field("var", 1, Ref).required(), field("expr", 2, Ref).required()]),
    schema("DILabel", 40, 5, &[
        field("scope", 1, Ref).always(), field("name", 2, Text).required(), field("file", 3, Ref).required(),
        field("line", 4, Unsigned).always(), field("column", 5, Unsigned), field("isArtificial", 0, Bool).bits(1, 1),
        field("coroSuspendIdx", 6, Unsigned).or(u64::MAX),
    ]),
    schema("DIStringType", 41, 9, &[
        field("tag", 1, TAG).or(0x12), field("name", 2, Text), field("stringLength", 3, Ref),
        field("stringLengthExpression", 4, Ref), field("stringLocationExpression", 5, Ref), field("size", 6, Size),
        field("align", 7, Unsigned), field("encoding", 8, ENCODING),
    ]).header(0, 2).operands("size stringLength stringLengthExpression stringLocationExpression"),
    schema("DICommonBlock", 44, 6, &[
        field("scope", 1, Ref).always(), field("declaration", 2, Ref).always(), field("name", 3, Text),
        field("file", 4, Ref), field("line", 5, Unsigned),
    ]),
    schema("DIGenericSubrange", 45, 5, &[
        field("count", 1, ExpressionBound), field("lowerBound", 2, ExpressionBound),
        field("upperBound", 3, ExpressionBound), field("stride", 4, ExpressionBound),
    ]),
    schema("DIAssignID", 47, 1, &[]),
    schema("DISubrangeType", SUBRANGE_TYPE, 13, &[
        field("name", 1, Text), field("scope", 4, Ref), field("file", 2, Ref), field("line", 3, Unsigned),
        field("size", 5, Size), field("align", 6, Unsigned), field("flags", 7, FLAGS), field("baseType", 8, Ref).always(),
        field("lowerBound", 9, Ref), field("upperBound", 10, Ref), field("stride", 11, Ref), field("bias", 12, Ref),
    ]).header(0, 2).operands("file scope size baseType lowerBound upperBound stride bias"),
    schema("DIFixedPointType", FIXED_POINT, 9, &[
        field("tag", 1, TAG).or(0x24), field("name", 2, Text), field("scope", 11, Ref), field("file", 9, Ref),
        field("line", 10, Unsigned), field("size", 3, Size), field("align", 4, Unsigned),
        field("encoding", 5, ENCODING), field("flags", 6, FLAGS),
        field("kind", 7, Enum(&dwarf::FIXED_POINT_KINDS)).always(), field("factor", 8, Signed).shown(Shown::Without(7, 2)),
        field("numerator", 0, Wide).shown(Shown::With(7, 2)), field("denominator", 0, Wide).shown(Shown::With(7, 2)),
    ]).header(0, 2).operands("file scope size"),
];

/// The names of all kinds and fields, which have the same symbols in every module.
pub(crate) fn words() -> impl Iterator<Item = &'static str> {
    SCHEMAS.iter().flat_map(|schema| {
        std::iter::once(schema.name).chain(schema.fields.iter().map(|field| field.name))
    })
}

/// A schema with its names as symbols.
pub(crate) struct Kind {
    pub schema: &'static Schema,
    pub name: Symbol,
    pub field_names: Vec<Symbol>,
    /// The record of a node without fields, with all the slots that LLVM 23 writes.
    pub defaults: Vec<u64>,
    /// One bit, by position, for each field that is always printed.
    always: u32,
    /// By the symbol of a field: its position in the schema, and among LLVM's operands.
    positions: Vec<u8>,
    ranks: Vec<u8>,
}

/// By code, and by the symbol of the name.
struct Kinds(Vec<Kind>, Vec<u8>, Vec<u8>);

static KINDS: LazyLock<Kinds> = LazyLock::new(|| {
    let symbol = |word: &str| seeded(word).unwrap_or(Symbol::EMPTY);
    let positions = |keys: &mut dyn Iterator<Item = usize>| {
        let mut table = Vec::new();
        for (position, key) in keys.enumerate() {
            table.resize(table.len().max(key + 1), u8::MAX);
            table[key] = position as u8;
        }
        table
    };
    let kind = |schema: &'static Schema| {
        let field_names: Vec<_> = schema.fields.iter().map(|field| symbol(field.name)).collect();
        let mut defaults =
            vec![
                0;
                schema.fields.iter().map(|field| field.slot + 1).fold(schema.old_len, usize::max)
            ];
        defaults[0] = schema.version;
        schema.fields.iter().for_each(|field| defaults[field.slot] |= field.default << field.shift);
        let ranks = positions(
            &mut schema.operand_order.split_whitespace().map(|name| symbol(name).index()),
        );
        let positions = positions(&mut field_names.iter().map(|name| name.index()));
        let always = (schema.fields.iter().rev())
            .fold(0, |bits, field| bits << 1 | u32::from(field.shown == Shown::Always));
        Kind { schema, name: symbol(schema.name), field_names, defaults, always, positions, ranks }
    };
    let by_code = positions(&mut SCHEMAS.iter().map(|schema| schema.code as usize));
    let by_name = positions(&mut SCHEMAS.iter().map(|schema| symbol(schema.name).index()));
    Kinds(SCHEMAS.iter().map(kind).collect(), by_code, by_name)
});

impl Kind {
    pub fn with_code(code: u32) -> Option<&'static Self> {
        KINDS.0.get(usize::from(*KINDS.1.get(code as usize)?))
    }

    pub fn named(name: Symbol) -> Option<&'static Self> {
        KINDS.0.get(usize::from(*KINDS.2.get(name.index())?))
    }

    pub fn field(&self, name: Symbol) -> Option<&'static FieldSpec> {
        self.schema.fields.get(self.position(name)?)
    }

    fn position(&self, name: Symbol) -> Option<usize> {
        self.positions
            .get(name.index())
            .filter(|&&position| position != u8::MAX)
            .map(|&position| position.into())
    }
}

/// Appends the children of `node` that are `wanted`, last first, in the order in which LLVM numbers them.
pub(crate) fn push_children_reversed(
    node: Node<'_>,
    wanted: impl Fn(NodeId) -> bool,
    out: &mut Vec<NodeId>,
) {
    const MOST_FIELDS: usize = 48;
    let ranks =
        node.kind.and_then(Kind::named).map(|kind| &kind.ranks).filter(|ranks| !ranks.is_empty());
    let (Some(ranks), true) = (ranks, node.fields.len() <= MOST_FIELDS) else {
        return out.extend(node.children().rev().filter(|&child| wanted(child)));
    };
    let mut children = [(0, None); MOST_FIELDS];
    let mut count = 0;
    for field in node.fields {
        if let Some(child) = field.value.as_node().filter(|&child| wanted(child)) {
            let rank = field.name.and_then(|name| ranks.get(name.index()));
            children[count] = (rank.copied().unwrap_or(u8::MAX), Some(child));
            count += 1;
        }
    }
    children[..count].sort_by_key(|&(rank, _)| rank);
    out.extend(children[..count].iter().rev().filter_map(|&(_, child)| child));
}
