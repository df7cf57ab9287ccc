//! Gives the entities of a generated module their names and numbers, and the text its spacing.

use std::collections::HashSet;

use fastrand::Rng;

/// Names that are keywords, start like one, or look like another kind of token.
const NAMES: &str = "addrspace addrspacecast ptr ptrtoint i32 i3 x c cc cc8 to true type align \
    alignstack f0x1 u0x1 s0x1 e+1 - -1 -inf -1.0 . ... .0 $ $a a$ _ b8 void label define declare \
    dbg_value DIFile llvm target 0x1 1a 12 a\\20b \\22 \\5C caf\\E9 ; /* : = %a @a !0 #0 ^0 ( <{";

const MENTION: char = '\u{1}';
const DEFINITION: char = '\u{2}';
const END: char = '\u{3}';
pub const NEW_FUNCTION: char = '\u{4}';

#[derive(Clone, Copy, PartialEq)]
pub enum Entity {
    Value,
    Parameter,
    Label,
    Global,
    Function,
    Type,
    Comdat,
    Node,
    Group,
}

impl Entity {
    pub fn named(word: &str) -> Option<Self> {
        use Entity::*;
        let all = [("value", Value), ("label", Label), ("global", Global), ("function", Function)];
        let mut all = all.into_iter().chain([("struct", Type), ("node", Node)]);
        all.find(|&(name, _)| name == word).map(|(_, kind)| kind)
    }

    pub fn with_sigil(sigil: u8) -> Self {
        match sigil {
            b'@' => Self::Global,
            b'%' => Self::Type,
            b'$' => Self::Comdat,
            b'!' => Self::Node,
            _ => Self::Group,
        }
    }

    /// Its sigil, and the set within which its name must be unique.
    fn namespace(self) -> (char, usize) {
        match self {
            Self::Value | Self::Parameter | Self::Label => ('%', 0),
            Self::Global | Self::Function => ('@', 1),
            Self::Type => ('%', 2),
            Self::Comdat => ('$', 3),
            Self::Node => ('!', 4),
            Self::Group => ('#', 5),
        }
    }
}

/// Stands for an entity until [`spell`], since numbers follow the order of the finished text.
pub fn mention(index: usize) -> String {
    format!("{MENTION}{index}{END}")
}

pub fn is_mention(text: &str) -> bool {
    text.starts_with(MENTION)
}

pub fn definition(mention: &str) -> String {
    mention.replace(MENTION, DEFINITION.encode_utf8(&mut [0; 4]))
}

#[derive(Clone, Default)]
struct Namespace {
    taken: HashSet<String>,
    next_number: u32,
}

/// Whether a definition has to be written out, and the name without its sigil.
type Spelling = (bool, String);

impl Namespace {
    fn name(&mut self, rng: &mut Rng) -> Spelling {
        let names: Vec<_> = NAMES.split_whitespace().collect();
        let mut name = names[rng.usize(..names.len())].to_owned();
        while !self.taken.insert(name.clone()) {
            name += ["1", ".", "cast"][rng.usize(..3)];
        }
        let is_bare =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte))
                && !name.as_bytes()[0].is_ascii_digit();
        (true, if is_bare && rng.usize(..8) > 0 { name } else { format!("\"{name}\"") })
    }

    fn number(&mut self, skipped: u32) -> Spelling {
        self.next_number += skipped + 1;
        (skipped > 0, (self.next_number - 1).to_string())
    }
}

pub fn spell(text: &str, entities: &[Entity], version: u32, rng: &mut Rng) -> String {
    let index_in = |piece: &str| piece.split(END).next().unwrap().parse::<usize>().unwrap();
    let mut namespaces = vec![Namespace::default(); 6];
    let mut spellings = vec![Spelling::default(); entities.len()];
    for function in text.split(NEW_FUNCTION) {
        namespaces[0] = Namespace::default();
        for index in function.split(DEFINITION).skip(1).map(index_in) {
            let namespace = &mut namespaces[entities[index].namespace().1];
            spellings[index] = match entities[index] {
                Entity::Node | Entity::Group => namespace.number([0, 0, 1, 70_000][rng.usize(..4)]),
                Entity::Comdat => namespace.name(rng),
                _ if rng.bool() => namespace.name(rng),
                Entity::Value if version >= 18 => namespace.number(rng.u32(..8) / 7),
                _ => namespace.number(0),
            };
        }
    }
    let mut out = String::new();
    for piece in text.replace(NEW_FUNCTION, "").split_inclusive(END) {
        let Some(start) = piece.find([MENTION, DEFINITION]) else {
            out += piece;
            continue;
        };
        let index = index_in(&piece[start + 1..]);
        let (entity, (is_needed, name)) = (entities[index], &spellings[index]);
        let sigil = entity.namespace().0;
        let is_left_out = !is_needed && rng.usize(..4) == 0;
        out += &piece[..start];
        out += &match entity {
            _ if is_mention(&piece[start..]) => format!("{sigil}{name}"),
            Entity::Value | Entity::Label if is_left_out => String::new(),
            Entity::Parameter if is_left_out && version >= 18 => String::new(),
            Entity::Label => format!("\n{name}:"),
            Entity::Parameter | Entity::Function => format!("{sigil}{name}"),
            Entity::Value => format!("\n  {sigil}{name} ="),
            _ => format!("\n{sigil}{name} ="),
        };
    }
    respace(&out, version, rng)
}

/// In a third of the modules, puts other white space and comments where there are spaces.
fn respace(text: &str, version: u32, rng: &mut Rng) -> String {
    let gaps = ["\n", "\t", "  ", "\r\n", " ; \" ptr (\n", "\n  ", " /* = \" */ "];
    let gaps = &gaps[..gaps.len() - usize::from(version < 20)];
    let (is_odd, mut in_string, mut out) = (rng.usize(..3) == 0, false, String::new());
    for char in text.chars() {
        in_string ^= char == '"';
        match char {
            ' ' if !in_string && out.ends_with(' ') && !out.ends_with("\n ") => {}
            ' ' if !in_string && is_odd && rng.usize(..4) == 0 => {
                out += gaps[rng.usize(..gaps.len())]
            }
            _ => out.push(char),
        }
    }
    out
}
