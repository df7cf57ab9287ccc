//! Calls of intrinsics, checked against [`SIGNATURES`].

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::intrinsic_table::{OTHER_FAMILIES, RENAMED, SIGNATURES};
use super::types::Types;
use super::words::words;
use super::{Breach, Verdict, Verifier, require};
use crate::{Body, CallKind, CallParts, ConstantKind, GlobalId, Module, Op, Operand, Type, TypeId};

/// One row of the table, split into its types.
struct Form {
    results: Vec<&'static str>,
    params: Vec<&'static str>,
    variadic: bool,
}

static FORMS: LazyLock<FxHashMap<String, Vec<&'static str>>> = LazyLock::new(|| {
    let mut forms = FxHashMap::<_, Vec<_>>::default();
    for &(signature, names) in SIGNATURES {
        let mut start = "";
        for name in names.split_ascii_whitespace() {
            match name.strip_suffix('*') {
                Some(lent) => start = lent,
                None => forms.entry(format!("{start}{name}")).or_default().push(signature),
            }
        }
    }
    forms
});

impl Form {
    fn new(signature: &'static str) -> Self {
        let (results, params) = signature.trim_end_matches(')').split_once('(').unwrap_or_default();
        let mut params: Vec<_> = params.split_ascii_whitespace().collect();
        let variadic = params.pop_if(|param| *param == "...").is_some();
        Self { results: results.split_ascii_whitespace().collect(), params, variadic }
    }

    fn fits(&self, module: &Module, t: &Types<'_>, ty: TypeId) -> bool {
        let (result, params, variadic) = module.function_type(ty);
        let results = match (self.results.len(), module.resolved_type(result)) {
            (0, Type::Void) => &[][..],
            (2.., Type::Struct { fields, .. }) => fields,
            _ => std::slice::from_ref(&result),
        };
        let spellings =
            self.results.iter().chain(&self.params).map(|spelling| spelling.trim_end_matches('!'));
        let pairs = spellings.zip(results.iter().chain(params).copied());
        let bound = |letter: &str| {
            pairs.clone().find(|&(spelling, _)| spelling == letter).map(|(_, ty)| ty)
        };
        let fits = |(spelling, ty): (&str, TypeId)| match spelling.split_at(1) {
            (letter, "") if bound(letter) != Some(ty) => false,
            ("I" | "J", "") => t.int_bits(ty).is_some(),
            ("F" | "G", "") => t.float_bits(ty).is_some(),
            ("P" | "Q", "") => t.is_pointer(ty),
            ("V" | "W", "") => module.is_vector(ty),
            ("A", "") => true,
            ("?", of) => {
                t.int_bits(ty) == Some(1)
                    && bound(of).map(|other| t.lanes(other)) == Some(t.lanes(ty))
            }
            (".", of) => bound(of).map(|other| module.scalar_type(other)) == Some(ty),
            ("m", "d") => ty == TypeId::METADATA,
            _ => crate::model::types::COMMON_SPELLINGS.get(ty.index()) == Some(&spelling),
        };
        (results.len(), params.len(), variadic)
            == (self.results.len(), self.params.len(), self.variadic)
            && pairs.clone().all(fits)
    }

    fn describe(&self) -> String {
        let spell = |spelling: &&str| match spelling.trim_end_matches('!').split_at(1) {
            ("I" | "J", "") => "iN".into(),
            ("F" | "G", "") => "fN".into(),
            ("P" | "Q", "") => "ptr".into(),
            ("V" | "W", "") => "vector".into(),
            ("A", "") => "any".into(),
            ("?", _) => "mask".into(),
            (".", _) => "element".into(),
            ("m", "d") => "metadata".into(),
            (start, rest) => format!("{start}{rest}"),
        };
        let list =
            |spellings: &[&str]| spellings.iter().map(spell).collect::<Vec<String>>().join(", ");
        let result = match self.results.len() {
            0 => "void".into(),
            1 => list(&self.results),
            _ => format!("{{ {} }}", list(&self.results)),
        };
        format!("`{result} ({}{})`", list(&self.params), if self.variadic { ", ..." } else { "" })
    }
}

/// Whether a part of a name spells a type, as `i32`, `v4f32` and `p0` do. Any other ending may
/// belong to another intrinsic.
fn is_type_suffix(part: &str) -> bool {
    let digits = part.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let kind = &part[..part.len() - digits.len()];
    !digits.is_empty()
        && matches!(kind, "i" | "f" | "bf" | "ppcf" | "p" | "v" | "nxv" | "a" | "s" | "sl")
}

/// What is known of a function whose name starts with `llvm.`.
pub(super) struct Intrinsic {
    /// Its name in the table, or empty.
    name: &'static str,
    /// Whether LLVM may know it.
    pub may_be_known: bool,
    /// Whether LLVM may rebuild its calls as it reads them, which drops their attributes.
    pub may_be_upgraded: bool,
    /// The positions of the arguments that must be constants, or else the signature that it lacks.
    immediates: Result<Vec<usize>, Form>,
}

impl Intrinsic {
    pub fn of(module: &Module, types: &Types<'_>, id: GlobalId) -> Option<Self> {
        let full_name = module.global_name(id).strip_prefix("llvm.")?;
        let signature = module.signature(module.global(id).function()?.signature);
        let mut ends = full_name.match_indices('.').map(|(at, _)| at);
        let end =
            ends.find(|&end| full_name[end + 1..].split('.').next().is_some_and(is_type_suffix));
        let entry =
            FORMS.get_key_value(full_name).or_else(|| FORMS.get_key_value(&full_name[..end?]));
        let Some((name, forms)) = entry else {
            let family = full_name.split('.').next().unwrap_or("");
            let may_be_known = OTHER_FAMILIES.split(' ').any(|other| other == family)
                || FORMS.keys().any(|name| name.split('.').next() == Some(family));
            let is_immediate =
                |&index: &usize| module.word_attribute(signature.param(index), "immarg").is_some();
            let immediates = (0..signature.params.len()).filter(is_immediate).collect();
            return Some(Self {
                name: "",
                may_be_known,
                may_be_upgraded: may_be_known,
                immediates: Ok(immediates),
            });
        };
        let form = forms
            .iter()
            .map(|spelling| Form::new(spelling))
            .find(|form| form.fits(module, types, signature.ty));
        let immediates = form.map(|form| {
            (0..form.params.len()).filter(|&at| form.params[at].ends_with('!')).collect()
        });
        Some(Self {
            name,
            may_be_known: true,
            may_be_upgraded: name.starts_with("dbg.")
                || RENAMED.contains(&name.as_str())
                || (forms.len() > 1 && !Form::new(forms[0]).fits(module, types, signature.ty)),
            immediates: immediates.ok_or_else(|| Form::new(forms[0])),
        })
    }
}

impl Verifier<'_> {
    pub fn check_intrinsic_call(
        &self,
        callee: GlobalId,
        intrinsic: &Intrinsic,
        body: &Body,
        call: CallParts<'_>,
    ) -> Verdict {
        let (module, signature) = (self.module, self.module.signature(call.signature));
        if module.global(callee).function().is_some_and(|function| !function.implicit) {
            let rule = "an intrinsic must be called with its declared type";
            self.expect(rule, module.value_type(callee), signature.ty)?;
        }
        let immediates = intrinsic.immediates.as_ref().map_err(|form| {
            let rule = format!("`llvm.{}` has the wrong signature", intrinsic.name);
            self.unexpected(&rule, &form.describe(), module.value_type(callee))
        })?;
        let constant = |index: usize| call.args.get(index)?.as_const();
        for &index in immediates {
            if !constant(index).is_some_and(|id| {
                let constant = module.constant(id);
                constant.is_number() || (module.is_vector(constant.ty) && intrinsic.name.is_empty())
            }) {
                let position = index + 1;
                return Err(Breach::new(format!(
                    "argument {position} of this intrinsic must be a constant number"
                )));
            }
        }
        if intrinsic.name.is_empty() {
            return Ok(());
        }
        if self.signature_words(call.signature).has_any(words!("immarg")) {
            let is_right = |(index, &set): (usize, &_)| {
                !self.words(set).has_any(words!("immarg")) || constant(index).is_some()
            };
            require(
                signature.params.iter().enumerate().all(is_right),
                "an `immarg` must be a constant",
            )?;
        }
        let may_unwind = matches!(
            intrinsic.name,
            "donothing" | "coro.resume" | "coro.destroy" | "experimental.gc.statepoint"
        ) || intrinsic.name.starts_with("seh.");
        require(call.kind != CallKind::Invoke || may_unwind, "this intrinsic cannot be invoked")?;

        let number = |index| constant(index).and_then(|id| module.unsigned(id)).unwrap_or(u64::MAX);
        let type_of = |index: usize| {
            call.args.get(index).map_or(TypeId::VOID, |&arg| module.type_of(body, arg))
        };
        let (t, result) = (&self.types, module.function_type(signature.ty).0);
        match intrinsic.name {
            "bswap" => require(
                t.int_bits(result).is_some_and(|bits| bits % 16 == 0),
                "`llvm.bswap` takes an even number of bytes",
            ),
            "prefetch" => require(
                number(1) < 2 && number(2) < 4 && number(3) < 2,
                "an argument of `llvm.prefetch` is out of range",
            ),
            "is.fpclass" => {
                require(number(1) < 1 << 10, "`llvm.is.fpclass` tests a class that does not exist")
            }
            "scmp" | "ucmp" => require(
                t.int_bits(result) >= Some(2) && t.lanes(result) == t.lanes(type_of(0)),
                "a three-way comparison needs at least two bits for each lane",
            ),
            "lrint" | "llrint" | "lround" | "llround" | "fptosi.sat" | "fptoui.sat" => require(
                t.lanes(result) == t.lanes(type_of(0)),
                "a conversion must keep the number of lanes",
            ),
            "threadlocal.address" => require(
                constant(0)
                    .and_then(|address| module.constant(address).as_global())
                    .is_some_and(|global| module.global(global).thread_local.is_some()),
                "`llvm.threadlocal.address` takes a thread-local global",
            ),
            "ptrmask" => require(t.space(result).is_some(), "`llvm.ptrmask` takes pointers"),
            // The older form, with a size, takes any pointer.
            "lifetime.start" | "lifetime.end" if call.args.len() == 1 => require(
                match call.args[0] {
                    Operand::Inst(inst) => matches!(body[inst].op, Op::Alloca(..)),
                    Operand::Const(constant) => {
                        module.constant(constant).kind == ConstantKind::Poison
                    }
                    _ => false,
                },
                "a lifetime marker takes an `alloca`",
            ),
            name if name.starts_with("vector.reduce.") => require(
                name.starts_with("vector.reduce.f") == t.float_bits(result).is_some(),
                "this reduction does not suit the vector's elements",
            ),
            _ => Ok(()),
        }
    }
}
