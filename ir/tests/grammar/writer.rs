//! Writes random modules by the rules in `productions.txt`.
//!
//! A rule is a name and its alternatives, one to a line. In an alternative:
//!
//! | Notation | Gives |
//! |---|---|
//! | `[19-]`, `[-18 wild]` in front | Only for those versions of LLVM, or that [`Flavour`] |
//! | `« a; ?b »`, `«, a; b »` | The parts in any order, `?` ones perhaps not, joined by the first character |
//! | `` `a\|b` `` | One of the words |
//! | `` `rule` ``, with `?`, `*` or `,` | The rule: once, perhaps, a few times, or as a list |
//! | `` `T:=rule` ``, then `` `T` `` | Nothing, and then the same text each time |
//! | `` `value T` ``, `` `constant T` ``, `` `def T` `` | An operand, a constant or a new result of type `T` |
//! | `` `@var` ``, `` `at @var` `` | A use and the definition of the entity with that role |
//! | `` `A:=label` ``, `` `new global` `` | A new entity, to be defined by `` `at A` `` or right here |

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;

use crate::names::{self, Entity};

/// What a module has beside plain valid code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flavour {
    Plain,
    /// Valid debug info on all code.
    Debug,
    /// All that LLVM's parser takes, whether or not its verifier does.
    Wild,
}

const DEEPEST: usize = 24;

static RULES: LazyLock<HashMap<&str, Vec<String>>> = LazyLock::new(|| {
    let (mut rules, mut name) = (HashMap::<_, Vec<String>>::new(), "");
    for line in include_str!("productions.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some(more) = line.strip_prefix("   ") {
            rules
                .get_mut(name)
                .and_then(|alternatives| alternatives.last_mut())
                .unwrap()
                .push_str(more);
        } else if let Some(alternative) = line.strip_prefix("  ") {
            rules.entry(name).or_default().push(alternative.to_owned());
        } else if let Some(head) = line.strip_suffix(':') {
            name = head;
        }
    }
    rules
});

/// A module that LLVM `version` reads.
pub fn module(seed: u64, version: u32) -> (String, Flavour) {
    let mut rng = Rng::with_seed(seed);
    let flavour = [Flavour::Plain, Flavour::Debug, Flavour::Wild, Flavour::Wild][rng.usize(..4)];
    let mut writer = Writer {
        rng,
        version,
        flavour,
        depth: 0,
        entities: Vec::new(),
        roles: HashMap::new(),
        values: Vec::new(),
        results: Vec::new(),
        subprogram: String::new(),
        trailer: String::new(),
    };
    let text = writer.rule("module") + &writer.trailer;
    (names::spell(&text, &writer.entities, version, &mut writer.rng), flavour)
}

struct Writer {
    rng: Rng,
    version: u32,
    flavour: Flavour,
    depth: usize,
    entities: Vec<Entity>,
    roles: HashMap<String, String>,
    /// Type and name of the values that the next statement may use.
    values: Vec<(String, String)>,
    /// Those that the present statement defines.
    results: Vec<(String, String)>,
    subprogram: String,
    trailer: String,
}

type Bindings = HashMap<String, String>;

impl Writer {
    /// The text after its gate, if the gate is open.
    fn gated<'t>(&self, text: &'t str) -> Option<&'t str> {
        let Some((gate, rest)) = text.strip_prefix('[').and_then(|gated| gated.split_once(']'))
        else {
            return Some(text);
        };
        let is_open = |word: &str| match (word, word.split_once('-')) {
            ("plain", _) => Some(self.flavour == Flavour::Plain),
            ("debug", _) => Some(self.flavour == Flavour::Debug),
            ("wild", _) => Some(self.flavour == Flavour::Wild),
            (_, Some((first, last))) => Some(
                (first.parse().unwrap_or(0)..=last.parse().unwrap_or(99)).contains(&self.version),
            ),
            _ => None,
        };
        // Anything else in brackets is an array.
        match gate.split(' ').map(is_open).collect::<Option<Vec<_>>>() {
            Some(gates) => gates.iter().all(|&is_open| is_open).then(|| rest.trim_start()),
            None => Some(text),
        }
    }

    fn rule(&mut self, name: &str) -> String {
        let all = RULES.get(name).unwrap_or_else(|| panic!("there is no rule `{name}`"));
        let open: Vec<_> = all.iter().filter_map(|alternative| self.gated(alternative)).collect();
        let count = if self.depth > DEEPEST { open.len().min(1) } else { open.len() };
        let Some(alternative) = self.rng.choice(&open[..count]) else { return String::new() };
        self.depth += 1;
        let text = self.expand(alternative, &mut Bindings::new());
        self.depth -= 1;
        if name == "statement" {
            self.values.append(&mut self.results);
        }
        text
    }

    fn expand(&mut self, mut template: &str, bindings: &mut Bindings) -> String {
        let mut text = String::new();
        while let Some(start) = template.find(['`', '«']) {
            text += &template[..start];
            let (piece, rest) = match template[start..].strip_prefix('`') {
                Some(hole) => {
                    hole.split_once('`').map(|(hole, after)| (self.hole(hole, bindings), after))
                }
                None => (template[start + '«'.len_utf8()..].split_once('»'))
                    .map(|(list, after)| (self.shuffled(list, bindings), after)),
            }
            .unwrap_or_else(|| panic!("something is left open in: {template}"));
            text += &piece;
            template = rest;
        }
        text + template
    }

    fn shuffled(&mut self, list: &str, bindings: &mut Bindings) -> String {
        let (joiner, list) = list.split_at(1);
        let mut parts: Vec<_> =
            list.split(';').filter_map(|part| self.gated(part.trim())).collect();
        parts.retain(|part| !part.starts_with('?') || self.rng.usize(..5) < 2);
        if self.rng.bool() {
            self.rng.shuffle(&mut parts);
        }
        let parts = parts.iter().map(|part| self.expand(part.trim_start_matches('?'), bindings));
        parts.collect::<Vec<_>>().join(&format!(" {joiner} "))
    }

    fn hole(&mut self, hole: &str, bindings: &mut Bindings) -> String {
        if hole.contains('|') {
            let words: Vec<_> = hole.split('|').collect();
            return words[self.rng.usize(..words.len())].to_owned();
        }
        if let Some((variable, what)) = hole.split_once(":=") {
            let text = match Entity::named(what) {
                Some(entity) => self.fresh(entity),
                None => self.rule(what),
            };
            bindings.insert(variable.to_owned(), text);
            return String::new();
        }
        if let Some((verb, argument)) = hole.split_once(' ') {
            let argument = bindings.get(argument).map_or(argument, |bound| bound);
            return self.apply(verb, argument);
        }
        if let Some(text) = bindings.get(hole) {
            return text.clone();
        }
        let (counts, joiner) = match hole.as_bytes() {
            b"scope" => return self.start_function(),
            b"subprogram" => return self.subprogram.clone(),
            [b'@' | b'%' | b'!' | b'$' | b'#', ..] => return self.role(hole),
            [.., b'?'] => (0..=self.rng.usize(..2), " "),
            [.., b'*'] => (0..=3, " "),
            [.., b','] => (1..=3, ", "),
            _ => return self.rule(hole),
        };
        let name = &hole[..hole.len() - 1];
        (0..self.rng.usize(counts)).map(|_| self.rule(name)).collect::<Vec<_>>().join(joiner)
    }

    fn apply(&mut self, verb: &str, argument: &str) -> String {
        match verb {
            "at" if names::is_mention(argument) => names::definition(argument),
            "at" => names::definition(&self.role(argument)),
            "new" => names::definition(&self.fresh(Entity::named(argument).unwrap())),
            "def" => {
                let value = self.fresh(Entity::Value);
                self.results.push((argument.to_owned(), value.clone()));
                names::definition(&value)
            }
            "parameter" => {
                let value = self.fresh(Entity::Parameter);
                self.values.push((argument.to_owned(), value.clone()));
                names::definition(&value)
            }
            "returned" if argument == "void" => String::new(),
            "value" | "returned" => {
                let values: Vec<_> = self.values.iter().filter(|(ty, _)| ty == argument).collect();
                match self.rng.choice(values).filter(|_| self.rng.usize(..3) > 0) {
                    Some(value) => value.1.clone(),
                    None => self.apply("constant", argument),
                }
            }
            "constant" => {
                let rule = format!("= {argument}");
                let is_typed = RULES.contains_key(&*rule) && self.rng.usize(..8) > 0;
                self.rule(if is_typed { &rule } else { "any-constant" })
            }
            _ => panic!("there is no verb `{verb}`"),
        }
    }

    fn fresh(&mut self, entity: Entity) -> String {
        self.entities.push(entity);
        names::mention(self.entities.len() - 1)
    }

    fn role(&mut self, role: &str) -> String {
        if !self.roles.contains_key(role) {
            let entity = match role {
                "@callee" | "@variadic" | "@personality" | "@resolver" => Entity::Function,
                _ => Entity::with_sigil(role.as_bytes()[0]),
            };
            let mention = self.fresh(entity);
            self.roles.insert(role.to_owned(), mention);
        }
        self.roles[role].clone()
    }

    fn start_function(&mut self) -> String {
        self.values.clear();
        if self.flavour == Flavour::Debug {
            self.subprogram = self.fresh(Entity::Node);
            let node = self.rule("subprogram-node");
            self.trailer += &format!(" {} {node}", names::definition(&self.subprogram));
        }
        names::NEW_FUNCTION.into()
    }
}
