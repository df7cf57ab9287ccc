//! Reading the names of C++ functions, for the pointees and signs that the IR has lost.
//!
//! ```text
//! _Z 4copy I f E v PU3AS1K T_ PU3AS3 S0_       void copy<float>(const global float*, local float*)
//! ```
//!
//! `T_` is the first template argument. `S_`, `S0_` and so on repeat earlier parts, counted as they
//! end: here `copy`, then `T_`. So classes and qualifiers are read too, only to count them.

const MAX_DEPTH: u32 = 64;

/// A type without its qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceType {
    pub base: Base,
    /// 1 for a scalar.
    pub lanes: u32,
    /// How many pointers lead to it.
    pub indirections: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Void,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    /// A class, an enumeration or anything else.
    Other,
}

const OTHER: SourceType = SourceType { base: Base::Other, lanes: 1, indirections: 0 };

/// The types in the name of a function.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Prototype {
    /// Only a template's name has it.
    pub result: Option<SourceType>,
    pub params: Vec<SourceType>,
}

/// The name of a function in the global namespace without its types. A plain name is its own.
pub fn base_name(name: &str) -> &str {
    Parser::new(name).and_then(|mut parser| parser.identifier()).unwrap_or(name)
}

/// `None` for a plain name, one within a namespace, or one that uses rarer parts of the scheme.
pub fn prototype(name: &str) -> Option<Prototype> {
    let mut parser = Parser::new(name)?;
    parser.identifier()?;
    let mut prototype = Prototype::default();
    if parser.take("I") {
        parser.substitutions.push(OTHER);
        parser.template_arguments = parser.arguments()?;
        prototype.result = Some(parser.ty()?);
    }
    // A linker may have added an ending to keep names apart.
    while !parser.rest.is_empty() && !parser.rest.starts_with('.') {
        prototype.params.push(parser.ty()?);
    }
    Some(prototype)
}

struct Parser<'a> {
    rest: &'a str,
    substitutions: Vec<SourceType>,
    template_arguments: Vec<SourceType>,
    depth: u32,
}

impl<'a> Parser<'a> {
    fn new(name: &'a str) -> Option<Self> {
        let rest = name.strip_prefix("_Z")?;
        Some(Self { rest, substitutions: Vec::new(), template_arguments: Vec::new(), depth: 0 })
    }

    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).inspect(|rest| self.rest = rest).is_some()
    }

    fn take_until(&mut self, end: char) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn identifier(&mut self) -> Option<&'a str> {
        let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (len, rest) = self.rest.split_at(digits);
        let (identifier, rest) = rest.split_at_checked(len.parse().ok()?)?;
        self.rest = rest;
        Some(identifier)
    }

    /// `_` is 0, `0_` is 1, and so on.
    fn position(&mut self, radix: u32) -> Option<usize> {
        match self.take_until('_')? {
            "" => Some(0),
            digits => usize::from_str_radix(digits, radix).ok()?.checked_add(1),
        }
    }

    fn template_argument(&mut self) -> Option<SourceType> {
        let position = self.position(10)?;
        self.template_arguments.get(position).copied()
    }

    fn substitution(&mut self) -> Option<SourceType> {
        let position = self.position(36)?;
        self.substitutions.get(position).copied()
    }

    /// What follows the `I` of a template.
    fn arguments(&mut self) -> Option<Vec<SourceType>> {
        let mut arguments = Vec::new();
        while !self.take("E") {
            let argument = if self.take("L") {
                self.ty()?;
                self.take_until('E').map(|_| OTHER)
            } else if self.take("XT") {
                self.template_argument().filter(|_| self.take("E"))
            } else {
                self.ty()
            };
            arguments.push(argument?);
        }
        Some(arguments)
    }

    fn ty(&mut self) -> Option<SourceType> {
        if let Some(base) = self.fundamental() {
            return Some(SourceType { base, ..OTHER });
        }
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let ty = if self.take("S") { self.substitution() } else { self.compound() };
        let ty = if self.take("I") { self.arguments().map(|_| self.remember(OTHER)) } else { ty };
        self.depth -= 1;
        ty
    }

    fn fundamental(&mut self) -> Option<Base> {
        if self.take("Dh") || self.take("DF16_") {
            return Some(Base::Float(16));
        }
        let base = match self.rest.bytes().next()? {
            b'v' => Base::Void,
            b'c' | b'a' => Base::Signed(8),
            b'h' => Base::Unsigned(8),
            b's' => Base::Signed(16),
            b't' => Base::Unsigned(16),
            b'i' => Base::Signed(32),
            b'j' => Base::Unsigned(32),
            b'l' | b'x' => Base::Signed(64),
            b'm' | b'y' => Base::Unsigned(64),
            b'f' => Base::Float(32),
            b'd' => Base::Float(64),
            b'b' | b'z' => Base::Other,
            _ => return None,
        };
        self.rest = &self.rest[1..];
        Some(base)
    }

    /// A type that a later part of the name can repeat.
    fn compound(&mut self) -> Option<SourceType> {
        let ty = if self.take("P") || self.take("R") {
            let pointee = self.ty()?;
            SourceType { indirections: pointee.indirections + 1, ..pointee }
        } else if self.take("Dv") {
            let lanes = self.take_until('_')?.parse().ok()?;
            SourceType { lanes, ..self.ty()? }
        } else if self.take("T") {
            self.template_argument()?
        } else if self.take("N") {
            return self.nested_name();
        } else if self.qualifiers()? {
            self.ty()?
        } else {
            self.identifier().map(|_| OTHER)?
        };
        Some(self.remember(ty))
    }

    /// Says whether there were any. Together they count as one part.
    fn qualifiers(&mut self) -> Option<bool> {
        let before = self.rest.len();
        while self.take("U") {
            self.identifier()?;
        }
        self.rest = self.rest.trim_start_matches(['r', 'V', 'K']);
        Some(self.rest.len() < before)
    }

    fn nested_name(&mut self) -> Option<SourceType> {
        if !self.take("St") && self.take("S") {
            self.substitution()?;
        }
        while !self.take("E") {
            match self.take("I") {
                true => drop(self.arguments()?),
                false => drop(self.identifier()?),
            }
            self.remember(OTHER);
        }
        Some(OTHER)
    }

    fn remember(&mut self, ty: SourceType) -> SourceType {
        self.substitutions.push(ty);
        ty
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn params(name: &str) -> Vec<(Base, u32, u32)> {
        let params = prototype(name).unwrap().params;
        params.iter().map(|param| (param.base, param.lanes, param.indirections)).collect()
    }

    #[test]
    fn follows_template_arguments_and_substitutions() {
        assert_eq!(params("_Z4copyIfEvPU3AS1KT_PU3AS3S0_"), [(Base::Float(32), 1, 1); 2]);
        assert_eq!(
            params("_Z1fN2ns5Scope4FlagEPU3AS3Dv4_tPU3AS1KS2_m"),
            [
                (Base::Other, 1, 0),
                (Base::Unsigned(16), 4, 1),
                (Base::Unsigned(16), 4, 1),
                (Base::Unsigned(64), 1, 0)
            ]
        );
        assert_eq!(
            params("_Z4loadIU3AS1sLm8ELN2ns3UseE1EEPNS1_6MatrixIT_XT0_EEEPS4_"),
            [(Base::Signed(16), 1, 1)]
        );
    }

    #[test]
    fn gives_up_on_what_it_cannot_read() {
        for name in ["plain", "_ZN2ns1fEPi", "_Z9short", "_Z1fS_", "_Z1fPFvvE"] {
            assert_eq!(prototype(name), None, "{name}");
        }
        assert_eq!(prototype(&format!("_Z1f{}i", "P".repeat(100_000))), None);
        assert_eq!((base_name("_Z3fooi"), base_name("_Z9short")), ("foo", "_Z9short"));
    }
}
