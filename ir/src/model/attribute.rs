//! Attributes, calling conventions, and the signatures that bring them together.

use std::mem::discriminant;

use super::strings::sym;
use super::vocabulary;
use crate::{
    Align, AttrSetId, ConstantKind, GlobalId, GlobalKind, Module, SignatureId, Symbol, TypeId,
};

/// An attribute. The vocabulary is open, so a word from a newer LLVM passes through.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attribute {
    /// `nounwind`, `align 8`, `byval(%T)`, `memory(argmem: read)`: a name and its arguments.
    Word(Symbol, Box<[Term]>),
    /// `"key"="value"`. Without a value it is [`Symbol::EMPTY`].
    String(Symbol, Symbol),
}

/// One piece of the arguments of an attribute or of a summary entry.
///
/// `memory(read, argmem: none)` has `[Word(read), Comma, Label(argmem), Word(none)]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Term {
    /// A bare word.
    Word(Symbol),
    /// A word and a colon.
    Label(Symbol),
    /// An integer.
    Int(i128),
    /// An integer that does not fit [`Term::Int`]: two's complement, low word first.
    WideInt(Box<[u64]>),
    /// A quoted string.
    String(Symbol),
    /// A type.
    Type(TypeId),
    /// `^0`, a reference to a summary entry.
    Summary(u32),
    /// More terms in parentheses.
    Group(Box<[Term]>),
    /// `,`
    Comma,
    /// `|`
    Bar,
}

impl Term {
    /// The term for an integer constant of any width.
    pub(crate) fn integer(value: ConstantKind) -> Option<Self> {
        match value {
            ConstantKind::Int(value) => Some(Self::Int(value.into())),
            ConstantKind::WideInt(words) => Some(match *words {
                [low, high] => Self::Int(i128::from(high as i64) << 64 | i128::from(low)),
                _ => Self::WideInt(words),
            }),
            _ => None,
        }
    }
}

impl Attribute {
    /// `align N`
    pub fn align(align: Align) -> Self {
        Self::Word(sym::ALIGN, [Term::Int(align.bytes().into())].into())
    }

    /// The alignment, if this is `align N`.
    pub fn as_align(&self) -> Option<Align> {
        let Self::Word(sym::ALIGN, arguments) = self else { return None };
        let [Term::Int(bytes)] = **arguments else { return None };
        Align::new(bytes.try_into().ok()?)
    }

    /// The name of a word attribute, or the key of a string attribute.
    pub fn name(&self) -> Symbol {
        match self {
            Self::Word(name, _) | Self::String(name, _) => *name,
        }
    }

    /// The type argument of `byval`, `sret` and the like.
    pub fn type_argument(&self) -> Option<TypeId> {
        match self {
            Self::Word(_, arguments) => match **arguments {
                [Term::Type(ty)] => Some(ty),
                _ => None,
            },
            Self::String(..) => None,
        }
    }
}

impl AttrSetId {
    /// No attributes, in every module.
    pub const EMPTY: Self = Self::new(0);
}

/// A calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallingConv {
    /// By LLVM's number. The writer prints the keyword if there is one.
    Number(u32),
    /// A keyword that this library does not know.
    Word(Symbol),
}

impl CallingConv {
    /// The default.
    pub const C: Self = Self::Number(0);
    /// `ptx_kernel`
    pub const PTX_KERNEL: Self = Self::Number(71);
    /// `spir_func`
    pub const SPIR_FUNC: Self = Self::Number(75);
    /// `spir_kernel`
    pub const SPIR_KERNEL: Self = Self::Number(76);
    /// `amdgpu_kernel`
    pub const AMDGPU_KERNEL: Self = Self::Number(91);
}

/// How a function is called, as its header or a call of it says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The function type.
    pub ty: TypeId,
    /// The calling convention.
    pub convention: CallingConv,
    /// The attributes of the function as a whole.
    pub function: AttrSetId,
    /// The attributes of the result.
    pub result: AttrSetId,
    /// The attributes of the first parameters; the others have none.
    pub params: Vec<AttrSetId>,
}

impl Signature {
    /// A signature without attributes.
    pub fn new(ty: TypeId, convention: CallingConv) -> Self {
        let none = AttrSetId::EMPTY;
        Self { ty, convention, function: none, result: none, params: Vec::new() }
    }

    /// The attributes of the parameter at `index`.
    pub fn param(&self, index: usize) -> AttrSetId {
        self.params.get(index).copied().unwrap_or(AttrSetId::EMPTY)
    }

    /// Sets the attributes of the parameter at `index`.
    pub fn set_param(&mut self, index: usize, attributes: AttrSetId) {
        self.params.resize(self.params.len().max(index + 1), AttrSetId::EMPTY);
        self.params[index] = attributes;
    }

    /// The sets of the function, the result and the parameters, in that order.
    pub(crate) fn sets(&self) -> impl Iterator<Item = AttrSetId> {
        [self.function, self.result].into_iter().chain(self.params.iter().copied())
    }
}

/// Attributes and signatures.
///
/// ```
/// use kerf_ir::{Attribute, Module};
///
/// let mut module = Module::parse("declare void @f() cold")?;
/// let f = module.find_global("f").unwrap();
/// let nounwind = Attribute::Word(module.intern("nounwind"), [].into());
/// let both = module.with_attribute(module.global_attributes(f), nounwind);
/// module.set_global_attributes(f, both);
/// assert!(module.to_string().contains("{ cold nounwind }"));
/// # Ok::<(), kerf_ir::ParseError>(())
/// ```
impl Module {
    /// The attributes in a set.
    pub fn attributes(&self, set: AttrSetId) -> &[Attribute] {
        set.check(&self.attribute_sets.lineage);
        self.attribute_sets.get(set.index())
    }

    /// The id of a set of attributes, put in LLVM's order. Of two with one name the last wins.
    pub fn intern_attributes(&mut self, mut attributes: Vec<Attribute>) -> AttrSetId {
        self.check_ids(&attributes[..]);
        if let Some(index) = self.attribute_sets.find(&attributes[..]) {
            return AttrSetId::new(index).within(&self.attribute_sets.lineage);
        }
        // Where a newer LLVM puts its own words is unknown, so they follow their neighbour.
        let mut rank = 0;
        let mut keyed: Vec<_> = (attributes.drain(..).enumerate())
            .map(|(position, attribute)| {
                let key = match attribute {
                    Attribute::String(key, _) => (usize::MAX, 0, self.bytes(key)),
                    Attribute::Word(name, ref arguments)
                        if let Some(before) = vocabulary::rank_before(
                            self.text(name),
                            !arguments.is_empty(),
                            rank,
                        ) =>
                    {
                        rank = before;
                        (rank, 1, self.bytes(name))
                    }
                    Attribute::Word(name, _) => {
                        let known = vocabulary::attribute_rank(self.text(name));
                        rank = known.unwrap_or(rank);
                        (rank, if known.is_some() { 0 } else { position + 2 }, self.bytes(name))
                    }
                };
                (key, attribute)
            })
            .collect();
        keyed.reverse();
        keyed.sort_by(|a, b| a.0.cmp(&b.0));
        keyed.dedup_by(|a, b| a.0 == b.0);
        let sorted = keyed.into_iter().map(|(_, attribute)| attribute).collect();
        AttrSetId::new(self.attribute_sets.intern(sorted)).within(&self.attribute_sets.lineage)
    }

    /// `set` with one more attribute, which replaces any of the same name.
    pub fn with_attribute(&mut self, set: AttrSetId, attribute: Attribute) -> AttrSetId {
        let mut attributes = self.attributes(set).to_vec();
        // With arguments, one name can have another place in the order.
        attributes.retain(|old| {
            discriminant(old) != discriminant(&attribute) || old.name() != attribute.name()
        });
        attributes.push(attribute);
        self.intern_attributes(attributes)
    }

    /// `set` without the attributes that have this name or key.
    pub fn without_attribute(&mut self, set: AttrSetId, name: &str) -> AttrSetId {
        let kept =
            self.attributes(set).iter().filter(|attribute| self.text(attribute.name()) != name);
        self.intern_attributes(kept.cloned().collect())
    }

    /// The word attribute with this name, such as `byval`.
    pub fn word_attribute(&self, set: AttrSetId, name: &str) -> Option<&Attribute> {
        let mut words = self
            .attributes(set)
            .iter()
            .filter(|attribute| matches!(attribute, Attribute::Word(..)));
        words.find(|attribute| self.text(attribute.name()) == name)
    }

    /// The value of the string attribute with this key.
    pub fn string_attribute(&self, set: AttrSetId, key: &str) -> Option<Symbol> {
        self.attributes(set).iter().find_map(|attribute| match *attribute {
            Attribute::String(name, value) if self.text(name) == key => Some(value),
            _ => None,
        })
    }

    /// The attributes of a function as a whole, or of a variable.
    pub fn global_attributes(&self, global: GlobalId) -> AttrSetId {
        match &self.global(global).kind {
            GlobalKind::Function(function) => self.signature(function.signature).function,
            GlobalKind::Variable(variable) => variable.attributes,
            GlobalKind::Alias(..) | GlobalKind::IFunc(..) => AttrSetId::EMPTY,
        }
    }

    /// Replaces what [`Module::global_attributes`] gives. Aliases and ifuncs stay as they are.
    pub fn set_global_attributes(&mut self, global: GlobalId, attributes: AttrSetId) {
        let signature = self.global(global).function().map(|function| Signature {
            function: attributes,
            ..self.signature(function.signature).clone()
        });
        let signature = signature.map(|signature| self.intern_signature(signature));
        match (&mut self.global_mut(global).kind, signature) {
            (GlobalKind::Function(function), Some(signature)) => function.signature = signature,
            (GlobalKind::Variable(variable), _) => variable.attributes = attributes,
            _ => {}
        }
    }

    /// The signature behind an id.
    pub fn signature(&self, id: SignatureId) -> &Signature {
        id.check(&self.signatures.lineage);
        self.signatures.get(id.index())
    }

    /// The id of a signature.
    pub fn intern_signature(&mut self, mut signature: Signature) -> SignatureId {
        while signature.params.pop_if(|set| *set == AttrSetId::EMPTY).is_some() {}
        self.check_ids(&signature);
        SignatureId::new(self.signatures.intern(signature)).within(&self.signatures.lineage)
    }
}
