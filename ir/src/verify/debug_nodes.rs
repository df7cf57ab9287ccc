//! Rules for the fields of debug-info nodes. If one is broken, LLVM drops all debug info of the module.

use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Breach, Verdict, debug_expressions, require};
use crate::model::strings::seeded;
use crate::{Metadata, Module, NodeId, Symbol};

const TYPES: &str =
    "BasicType DerivedType CompositeType SubroutineType StringType SubrangeType FixedPointType";
const LOCAL_SCOPES: &str = "Subprogram LexicalBlock LexicalBlockFile";
const OTHER_SCOPES: &str = "File CompileUnit Namespace Module CommonBlock";

/// What each field may hold: `field:Kind|Kind`. `!` after the field requires a node, `[...]` is a
/// list without `null`, and `[...?]` one that may hold it. Besides the kinds of node, without their
/// `DI`, there are the groups in [`kinds_in`].
#[rustfmt::skip]
const FIELDS: &[(&str, &str)] = &[
    ("Location", "scope!:LocalScope inlinedAt:Location"),
    ("Subrange", "count:Bound lowerBound:Bound upperBound:Bound stride:Bound"),
    ("GenericSubrange", "count:Bound lowerBound:Bound upperBound:Bound stride:Bound"),
    ("SubrangeType", "baseType:Type"),
    ("DerivedType", "scope:Scope file:File baseType:Type size:Bound"),
    ("CompositeType", "scope:Scope file:File baseType:Type size:Bound vtableHolder:Type elements:[Any] \
                       templateParams:[Parameter] discriminator:DerivedType"),
    ("SubroutineType", "types:[Type?]"),
    ("CompileUnit", "file!:File enums:[CompositeType] retainedTypes:[Type|Subprogram] \
                     globals:[GlobalVariableExpression] imports:[ImportedEntity] macros:[Macro|MacroFile]"),
    ("Subprogram", "scope:Scope file:File type:SubroutineType containingType:Type templateParams:[Parameter] \
                    declaration:Subprogram unit:CompileUnit thrownTypes:[Type] \
                    retainedNodes:[LocalVariable|Label|ImportedEntity|Type|GlobalVariableExpression]"),
    ("LexicalBlock", "scope!:LocalScope"),
    ("LexicalBlockFile", "scope!:LocalScope"),
    ("CommonBlock", "scope:Scope declaration:GlobalVariable"),
    ("Namespace", "scope:Scope"),
    ("MacroFile", "file:File nodes:[Macro|MacroFile]"),
    ("TemplateTypeParameter", "type:Type"),
    ("TemplateValueParameter", "type:Type"),
    ("GlobalVariable", "scope:Scope file:File type:Type declaration:DerivedType"),
    ("LocalVariable", "scope!:LocalScope file:File type:Type"),
    ("Label", "scope!:LocalScope file:File"),
    ("GlobalVariableExpression", "var!:GlobalVariable expr:Expression"),
    ("ObjCProperty", "type:Type file:File"),
    ("ImportedEntity", "scope:Scope entity:Any"),
];

/// The tags that a kind of node may have, without their `DW_TAG_`.
#[rustfmt::skip]
const TAGS: &[(&str, &str)] = &[
    ("BasicType", "base_type unspecified_type string_type"),
    ("DerivedType", "typedef pointer_type ptr_to_member_type reference_type rvalue_reference_type const_type \
                     immutable_type volatile_type restrict_type atomic_type LLVM_ptrauth_type member variable \
                     inheritance friend set_type template_alias"),
    ("CompositeType", "array_type structure_type union_type enumeration_type class_type variant_part variant namelist"),
    ("TemplateValueParameter", "template_value_parameter GNU_template_template_param GNU_template_parameter_pack"),
    ("ImportedEntity", "imported_module imported_declaration"),
];

fn kinds_in(group: &'static str) -> Vec<&'static str> {
    match group {
        "Type" => vec![TYPES],
        "LocalScope" => vec![LOCAL_SCOPES],
        "Scope" => vec![TYPES, LOCAL_SCOPES, OTHER_SCOPES],
        "Bound" => vec!["LocalVariable GlobalVariable Expression"],
        "Parameter" => vec!["TemplateTypeParameter TemplateValueParameter"],
        kind => vec![kind],
    }
}

struct FieldRule {
    field: Symbol,
    /// As [`FIELDS`] spells what it may hold.
    expected: &'static str,
    /// `None` for any specialised node.
    kinds: Option<FxHashSet<Symbol>>,
    is_required: bool,
}

#[derive(Default)]
struct KindRules {
    fields: Vec<FieldRule>,
    tags: Option<FxHashSet<Symbol>>,
}

static RULES: LazyLock<FxHashMap<Symbol, KindRules>> = LazyLock::new(|| {
    let word = |text: &str| seeded(text).expect("the words of debug info are seeded");
    let kind = |name: &str| word(&format!("DI{name}"));
    let mut rules = FxHashMap::<_, KindRules>::default();
    for (name, fields) in FIELDS {
        for (field, expected) in fields.split_whitespace().filter_map(|rule| rule.split_once(':')) {
            let groups = expected.trim_matches(['[', ']', '?']);
            let names = groups.split('|').flat_map(kinds_in).flat_map(str::split_whitespace);
            rules.entry(kind(name)).or_default().fields.push(FieldRule {
                field: word(field.trim_end_matches('!')),
                expected,
                kinds: (groups != "Any").then(|| names.map(kind).collect()),
                is_required: field.ends_with('!'),
            });
        }
    }
    for (name, tags) in TAGS {
        let tags = tags.split_whitespace().map(|tag| word(&format!("DW_TAG_{tag}")));
        rules.entry(kind(name)).or_default().tags = Some(tags.collect());
    }
    rules
});

impl FieldRule {
    fn allows_member(&self, module: &Module, value: Metadata) -> bool {
        let Some(kind) = value.as_node().and_then(|node| module.node(node).kind) else {
            return false;
        };
        // A kind from a newer LLVM may be anything.
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
            || crate::model::debug_info::Kind::named(kind).is_none()
    }

    fn allows(&self, module: &Module, value: Metadata) -> bool {
        match value {
            Metadata::Null => !self.is_required,
            Metadata::Node(list) if self.expected.starts_with('[') => {
                let (list, allows_null) = (module.node(list), self.expected.ends_with("?]"));
                list.kind.is_none()
                    && list.values().all(|member| {
                        (allows_null && member == Metadata::Null)
                            || self.allows_member(module, member)
                    })
            }
            Metadata::Int(_) | Metadata::WideInt(_) | Metadata::Const(_) => {
                self.expected == "Bound"
            }
            _ => self.allows_member(module, value),
        }
    }
}

/// One node, read by the names of its fields.
#[derive(Clone, Copy)]
pub(super) struct DebugNode<'m> {
    pub module: &'m Module,
    pub id: NodeId,
}

impl<'m> DebugNode<'m> {
    pub fn kind(self) -> &'m str {
        self.module.node_kind(self.id)
    }

    fn value(self, field: &str) -> Option<Metadata> {
        self.module.field(self.id, field).filter(|&value| value != Metadata::Null)
    }

    pub fn child(self, field: &str) -> Option<Self> {
        Some(Self { id: self.value(field)?.as_node()?, ..self })
    }

    fn members(self, field: &str) -> impl Iterator<Item = Self> {
        let list = self.child(field).map(|list| self.module.node(list.id));
        list.into_iter().flat_map(|list| list.children()).map(move |id| Self { id, ..self })
    }

    fn text(self, field: &str) -> &'m str {
        match self.value(field) {
            Some(Metadata::Word(text) | Metadata::Text(text)) => self.module.text(text),
            _ => "",
        }
    }

    pub fn number(self, field: &str) -> u64 {
        self.value(field).and_then(|value| number(self.module, value)).unwrap_or(0)
    }

    pub fn has_word(self, word: &str) -> bool {
        let is_word = |value| matches!(value, Metadata::Word(own) if self.module.text(own) == word);
        self.module.node(self.id).values().any(is_word)
    }

    fn is_declared_subprogram(self) -> bool {
        self.kind() == "DISubprogram" && !self.has_word("DISPFlagDefinition")
    }

    fn check(self) -> Verdict {
        let (module, node) = (self.module, self.module.node(self.id));
        let Some(kind) = node.kind else { return Ok(()) };
        if let Some(rules) = RULES.get(&kind) {
            for rule in &rules.fields {
                let given = node.fields.iter().find(|field| field.name == Some(rule.field));
                if !rule.allows(module, given.map_or(Metadata::Null, |field| field.value)) {
                    let field = module.text(rule.field);
                    return Err(Breach::new(format!(
                        "its `{field}` must be {}",
                        in_words(rule.expected)
                    )));
                }
            }
            if let Some(tags) = &rules.tags
                && let Some(Metadata::Word(tag)) = self.value("tag")
            {
                let is_known = crate::model::dwarf::TAGS.number(tag).is_some();
                require(tags.contains(&tag) || !is_known, "it cannot have this tag")?;
            }
        }
        self.check_combinations()
    }

    /// The rules that concern several fields.
    fn check_combinations(self) -> Verdict {
        let has = |field| self.value(field).is_some();
        let is_distinct = self.module.node(self.id).distinct;
        match self.kind() {
            "DILocation" | "DILexicalBlockFile" => self.check_local_scope(),
            "DILexicalBlock" => {
                require(
                    self.number("line") != 0 || self.number("column") == 0,
                    "it has a column and no line",
                )?;
                self.check_local_scope()
            }
            "DISubrange" | "DIGenericSubrange" => require(
                !has("count") || !has("upperBound"),
                "it has both a count and an upper bound",
            ),
            "DIDerivedType" => require(
                !has("dwarfAddressSpace")
                    || ["pointer_type", "reference_type"]
                        .iter()
                        .any(|end| self.text("tag").ends_with(end)),
                "only a pointer or a reference has an address space",
            ),
            "DICompositeType" => self.check_composite(),
            "DIFile" => {
                let digits = match self.text("checksumkind") {
                    "CSK_MD5" => 32,
                    "CSK_SHA1" => 40,
                    "CSK_SHA256" => 64,
                    _ => return Ok(()),
                };
                let sum = self.text("checksum");
                require(
                    sum.len() == digits && sum.bytes().all(|digit| digit.is_ascii_hexdigit()),
                    "its checksum does not suit its kind",
                )
            }
            "DICompileUnit" => {
                require(
                    self.child("file").is_some_and(|file| !file.text("filename").is_empty()),
                    "its file has no name",
                )?;
                let is_enumeration = |member: Self| member.text("tag") == "DW_TAG_enumeration_type";
                require(
                    self.members("enums").all(is_enumeration),
                    "its `enums` must be enumerations",
                )?;
                let is_definition = |member: Self| member.has_word("DISPFlagDefinition");
                require(
                    !self.members("retainedTypes").any(is_definition),
                    "it retains a definition as a type",
                )
            }
            "DISubprogram" => self.check_subprogram(is_distinct),
            "DIGlobalVariable" => require(
                has("type") || self.value("isDefinition") == Some(Metadata::Bool(false)),
                "a definition needs a type",
            ),
            "DILocalVariable" => require(
                self.child("type").is_none_or(|ty| ty.kind() != "DISubroutineType"),
                "its type cannot be that of a function",
            ),
            "DIMacro" | "DIModule" => {
                require(has("name") && !self.text("name").is_empty(), "it needs a name")
            }
            "DIAssignID" => require(is_distinct, "it must be distinct"),
            "DIExpression" => debug_expressions::check(self),
            "DIGlobalVariableExpression" => match (self.child("var"), self.child("expr")) {
                (Some(variable), Some(expression)) => {
                    debug_expressions::check_fragment(variable, expression)
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn check_local_scope(self) -> Verdict {
        // Only a definition is distinct as a rule, which spares most searches for the flag.
        let scope = self.child("scope").filter(|scope| !self.module.node(scope.id).distinct);
        require(!scope.is_some_and(Self::is_declared_subprogram), "its scope is only a declaration")
    }

    fn check_flags(self) -> Verdict {
        let clashes = [
            ["DIFlagLValueReference", "DIFlagRValueReference"],
            ["DIFlagTypePassByValue", "DIFlagTypePassByReference"],
        ];
        let has_both = |pair: &[&str; 2]| pair.iter().all(|flag| self.has_word(flag));
        require(!clashes.iter().any(has_both), "two of its flags exclude each other")
    }

    fn check_composite(self) -> Verdict {
        let (has, tag) = (|field| self.value(field).is_some(), self.text("tag"));
        self.check_flags()?;
        if tag == "DW_TAG_array_type" {
            require(has("baseType"), "an array needs a `baseType`")?;
        } else {
            let of_arrays = ["dataLocation", "associated", "allocated", "rank"];
            require(!of_arrays.into_iter().any(has), "it has a field that only an array can have")?;
        }
        require(
            !has("discriminator") || tag == "DW_TAG_variant_part",
            "only a variant part has a discriminator",
        )?;
        require(
            !self.has_word("DIFlagVector")
                || self.members("elements").map(Self::kind).eq(["DISubrange"]),
            "a vector has one subrange",
        )
    }

    fn check_subprogram(self, is_distinct: bool) -> Verdict {
        let has = |field| self.value(field).is_some();
        self.check_flags()?;
        require(has("file") || self.number("line") == 0, "it has a line and no file")?;
        require(
            self.child("declaration").is_none_or(Self::is_declared_subprogram),
            "its `declaration` is a definition",
        )?;
        if self.is_declared_subprogram() {
            let is_plain =
                !has("unit") && !has("declaration") && !self.has_word("DIFlagAllCallsDescribed");
            return require(is_plain, "a declaration has what only a definition can have");
        }
        require(is_distinct && has("unit"), "a definition must be distinct and have a unit")?;
        for member in self.members("retainedNodes") {
            let first = member.child("var").unwrap_or(member).child("scope");
            let mut scopes = std::iter::successors(first, |block| block.child("scope"))
                .take(self.module.nodes.len());
            let owner = scopes.find(|scope| !scope.kind().starts_with("DILexicalBlock"));
            require(
                owner.is_some_and(|owner| owner.id == self.id),
                "it retains a node of another scope",
            )?;
        }
        Ok(())
    }
}

pub(super) fn number(module: &Module, value: Metadata) -> Option<u64> {
    match value {
        Metadata::Int(number) => Some(number.into()),
        Metadata::WideInt(number) | Metadata::Const(number) => module.unsigned(number),
        _ => None,
    }
}

/// `[Type|Subprogram]` becomes "a list of Type or Subprogram nodes".
fn in_words(expected: &str) -> String {
    let kinds =
        expected.trim_matches(['[', ']', '?']).replace('|', " or ").replace("Any", "debug-info");
    match expected.as_bytes() {
        b"Bound" => "a number, a variable or an expression".into(),
        [b'[', ..] => format!("a list of {kinds} nodes"),
        _ => format!("a {kinds} node"),
    }
}

/// Checks each node that the module uses.
pub(super) fn check(module: &Module) -> Verdict {
    let check = |id| DebugNode { module, id }.check();
    // A scan of the table is much quicker than a walk, but also meets nodes that nothing uses.
    let all = (0..module.nodes.len()).into_par_iter().with_min_len(4096);
    if module.nodes.is_all_own() && all.all(|index| check(NodeId::new(index)).is_ok()) {
        return Ok(());
    }
    let mut verdict = Ok(());
    module.walk_nodes(module.root_nodes(), |id, _| {
        if let (Ok(()), Err(breach)) = (&verdict, check(id)) {
            let node = DebugNode { module, id };
            let name = Some(node.text("name")).filter(|name| !name.is_empty());
            let name = name.map_or(String::new(), |name| format!(" \"{name}\""));
            verdict =
                Err(Breach::new(format!("broken `!{}`{name}: {}", node.kind(), breach.message)));
        }
        verdict.is_ok()
    });
    verdict
}
