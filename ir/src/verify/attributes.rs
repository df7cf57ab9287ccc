//! Where each attribute may stand, on which types, and beside which others.

use super::attribute_values::{self, TAKE_A_TYPE};
use super::words::{Words, words};
use super::{Breach, Verdict, Verifier, require};
use crate::{AttrSetId, Attribute, Signature, SignatureId, Term, Type, TypeId};

const ON_RESULTS: Words = words!(
    "align alignstack dereferenceable dereferenceable_or_null inreg noalias noext nofpclass nonnull
     noundef range signext zeroext"
);
const ON_PARAMS_ONLY: Words = words!(
    "allocalign allocptr byref byval captures dead_on_return dead_on_unwind elementtype immarg
     inalloca initializes nest nocapture returned sret swiftasync swifterror swiftself writable"
);
/// On a function, the three about memory are the spelling of LLVM 15.
const ON_PARAMS_AND_FUNCTIONS: Words =
    words!("align alignstack nofree preallocated readnone readonly writeonly");
const NEED_A_POINTER: Words = words!(
    "allocptr byref byval captures dead_on_return dead_on_unwind dereferenceable
     dereferenceable_or_null elementtype inalloca initializes nest noalias nocapture nonnull
     preallocated readnone readonly sret swifterror writable"
);

/// A value has at most one word of each group.
const EXCLUSIVE_ON_VALUES: &[Words] = &[
    words!("byref byval inalloca nest preallocated sret"),
    words!("byref byval inalloca nest preallocated inreg"),
    words!("readnone readonly writeonly"),
    words!("readnone readonly writable"),
    words!("inalloca readonly"),
    words!("returned sret"),
    words!("signext zeroext"),
];
const EXCLUSIVE_ON_FUNCTIONS: &[Words] = &[
    words!("alwaysinline noinline"),
    words!("optdebug optnone optsize"),
    words!("optdebug optnone minsize"),
    words!("sanitize_realtime sanitize_realtime_blocking"),
];
const ON_ONE_PARAM: Words = words!("nest returned sret swiftasync swifterror swiftself");

/// Fails if there are any `words`, and names the first.
pub(super) fn forbid(words: Words, why: &str) -> Verdict {
    words.names().next().map_or(Ok(()), |word| Err(Breach::new(format!("`{word}` {why}"))))
}

fn check_exclusions(words: Words, groups: &[Words]) -> Verdict {
    groups.iter().try_for_each(|&group| {
        let mut names = (words & group).names();
        let Some((first, second)) = names.next().zip(names.next()) else { return Ok(()) };
        Err(Breach::new(format!("`{first}` and `{second}` exclude each other")))
    })
}

impl Verifier<'_> {
    /// The known words of a set.
    pub fn words(&self, set: AttrSetId) -> Words {
        *self.set_words[set.index()].get_or_init(|| {
            let attributes = self.module.attributes(set).iter();
            attributes.fold(Words::default(), |all, attribute| match attribute {
                Attribute::Word(name, _) => all | Words::named(self.module.text(*name)),
                Attribute::String(..) => all,
            })
        })
    }

    fn check_attribute_values(&self, set: AttrSetId) -> Verdict {
        self.passed_sets.once(set.index(), || {
            let mut attributes = self.module.attributes(set).iter();
            attributes.try_for_each(|attribute| attribute_values::check(self.module, attribute))
        })
    }

    /// The words anywhere in a signature.
    pub fn signature_words(&self, id: SignatureId) -> Words {
        *self.signature_words[id.index()].get_or_init(|| {
            self.module
                .signature(id)
                .sets()
                .fold(Words::default(), |all, set| all | self.words(set))
        })
    }

    /// For the attributes of a function as a whole, or of a variable.
    pub fn check_global_position(&self, set: AttrSetId) -> Verdict {
        let misplaced = self.words(set) & (ON_RESULTS | ON_PARAMS_ONLY) & !ON_PARAMS_AND_FUNCTIONS;
        forbid(misplaced, "does not apply to a function or variable")
    }

    pub fn check_positions(&self, signature: &Signature) -> Verdict {
        let on_values = ON_RESULTS | ON_PARAMS_ONLY;
        self.check_global_position(signature.function)?;
        forbid(self.words(signature.result) & !ON_RESULTS, "does not apply to a result")?;
        signature.params.iter().try_for_each(|&set| {
            let misplaced = self.words(set) & !(on_values | ON_PARAMS_AND_FUNCTIONS);
            forbid(misplaced, "does not apply to a parameter")
        })
    }

    /// The rules that functions and calls share.
    pub fn check_signature(&self, id: SignatureId) -> Verdict {
        self.passed_signatures.once(id.index(), || {
            let signature = self.module.signature(id);
            self.check_function_type(signature.ty)?;
            self.check_positions(signature)?;
            let (result, params, _) = self.module.function_type(signature.ty);
            self.check_value_attributes(signature.result, result)?;
            self.check_params(signature, params)?;
            self.check_function_attributes(signature.function, params)
        })
    }

    /// `types` are those of the parameters, or of all arguments of a variadic call.
    pub fn check_params(&self, signature: &Signature, types: &[TypeId]) -> Verdict {
        let (result, fixed, _) = self.module.function_type(signature.ty);
        let mut seen = Words::default();
        for (index, (&set, &ty)) in signature.params.iter().zip(types).enumerate() {
            self.check_value_attributes(set, ty)?;
            let words = self.words(set);
            forbid(words & seen & ON_ONE_PARAM, "may stand on only one parameter")?;
            seen = seen | words;
            if index > 1 || index >= fixed.len() {
                forbid(words & words!("sret"), "must be on the first or second fixed parameter")?;
            }
            if index + 1 != types.len() && index + 1 != fixed.len() {
                forbid(words & words!("inalloca"), "must be on the last parameter")?;
            }
            if words.has_any(words!("returned")) && !self.has_same_bits(ty, result) {
                return Err(self.mismatch(
                    "a `returned` parameter must fit the result",
                    result,
                    ty,
                ));
            }
        }
        Ok(())
    }

    fn has_same_bits(&self, from: TypeId, to: TypeId) -> bool {
        let is_vector = |ty| self.module.is_vector(ty) || *self.module.ty(ty) == Type::X86Amx;
        from == to
            || (is_vector(from) && is_vector(to) && self.types.width(from) == self.types.width(to))
    }

    fn check_value_attributes(&self, set: AttrSetId, ty: TypeId) -> Verdict {
        if set == AttrSetId::EMPTY {
            return Ok(());
        }
        self.check_attribute_values(set)?;
        let words = self.words(set);
        check_exclusions(words, EXCLUSIVE_ON_VALUES)?;
        if words.has_any(words!("immarg")) {
            forbid(words & !words!("immarg range"), "and `immarg` exclude each other")?;
        }
        // LLVM drops these as it reads bitcode, so there they are only worth a warning.
        if self.module.dialect.is_none() {
            self.check_fit(set, ty)?;
        }
        if !words.has_any(TAKE_A_TYPE & !words!("elementtype")) {
            return Ok(());
        }
        let mut pointees = self.module.attributes(set).iter().filter_map(|attribute| {
            let name = self.module.text(attribute.name());
            let is_in_memory = Words::named(name).has_any(TAKE_A_TYPE & !words!("elementtype"));
            Some((name, attribute.type_argument().filter(|_| is_in_memory)?))
        });
        pointees.try_for_each(|(name, ty)| match self.types.is_sized(ty) {
            true => self.types.check(ty),
            false => Err(self.unexpected(&format!("`{name}` needs a size"), "a sized type", ty)),
        })
    }

    /// Whether the attributes mean something on a value of this type.
    pub fn check_fit(&self, set: AttrSetId, ty: TypeId) -> Verdict {
        let (words, t) = (self.words(set), &self.types);
        let needs = |group: Words, expected: &str, holds: &dyn Fn() -> bool| {
            let Some(name) = (words & group).names().next().filter(|_| !holds()) else {
                return Ok(());
            };
            Err(self.unexpected(&format!("`{name}` does not apply to this type"), expected, ty))
        };
        let has_range_width = || match self.module.word_attribute(set, "range") {
            Some(Attribute::Word(_, terms)) => {
                terms.first() == Some(&Term::Type(self.module.scalar_type(ty)))
            }
            _ => true,
        };
        needs(NEED_A_POINTER, "a pointer", &|| t.is_pointer(ty))?;
        needs(words!("align"), "pointers", &|| t.space(ty).is_some())?;
        needs(words!("allocalign signext zeroext"), "an integer", &|| t.is_int(ty))?;
        needs(words!("range"), "integers of the range's type", &has_range_width)?;
        needs(words!("nofpclass"), "floating-point numbers", &|| t.holds_floats(ty))?;
        needs(words!("noundef"), "a value", &|| ty != TypeId::VOID)
    }

    fn check_function_attributes(&self, set: AttrSetId, params: &[TypeId]) -> Verdict {
        self.check_attribute_values(set)?;
        let words = self.words(set);
        check_exclusions(words, EXCLUSIVE_ON_FUNCTIONS)?;
        if !words.has_any(words!("noinline")) {
            forbid(words & words!("optnone"), "needs `noinline`")?;
        }
        if words.has_any(words!("allocsize"))
            && let Some(Attribute::Word(_, terms)) = self.module.word_attribute(set, "allocsize")
        {
            let names_integer = |term: &Term| match *term {
                Term::Int(at) => params.get(at as usize).is_some_and(|&ty| self.types.is_int(ty)),
                _ => true,
            };
            require(terms.iter().all(names_integer), "`allocsize` must name integer parameters")?;
        }
        Ok(())
    }
}
