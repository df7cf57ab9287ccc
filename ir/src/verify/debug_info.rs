//! Rules for subprograms, compile units and the scopes of locations.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Breach, Verdict, each_inst, require};
use crate::model::strings::seeded;
use crate::{Body, GlobalId, InstId, Module, NodeId, Op, Operand, Symbol};

const UNITS: &str = "llvm.dbg.cu";

/// Follows chains of nodes to their ends, each link once.
struct Chains<'m> {
    module: &'m Module,
    link: fn(&Module, NodeId) -> Option<NodeId>,
    ends: FxHashMap<NodeId, Option<NodeId>>,
}

impl Chains<'_> {
    /// `None` for a cycle.
    fn end(&mut self, start: NodeId) -> Option<NodeId> {
        let (mut path, mut node) = (Vec::new(), start);
        let end = loop {
            if let Some(&known) = self.ends.get(&node) {
                break known;
            }
            let Some(next) = (self.link)(self.module, node) else { break Some(node) };
            self.ends.insert(node, None);
            path.push(std::mem::replace(&mut node, next));
        };
        self.ends.extend(path.into_iter().map(|visited| (visited, end)));
        end
    }
}

/// These rules run for every instruction, so they compare symbols and not text.
struct Words {
    scope: Option<Symbol>,
    inlined_at: Option<Symbol>,
    location: Option<Symbol>,
    subprogram: Option<Symbol>,
    unit: Option<Symbol>,
    blocks: [Option<Symbol>; 2],
    subjects: [Option<Symbol>; 2],
}

static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let word = |text| Some(seeded(text).expect("the words of debug info are seeded"));
    Words {
        scope: word("scope"),
        inlined_at: word("inlinedAt"),
        location: word("DILocation"),
        subprogram: word("DISubprogram"),
        unit: word("DICompileUnit"),
        blocks: ["DILexicalBlock", "DILexicalBlockFile"].map(word),
        subjects: ["DILocalVariable", "DILabel"].map(word),
    }
});

fn child(module: &Module, node: NodeId, field: Option<Symbol>) -> Option<NodeId> {
    module.node(node).fields.iter().find(|candidate| candidate.name == field)?.value.as_node()
}

struct Scopes<'m> {
    module: &'m Module,
    scopes: Chains<'m>,
    inlinings: Chains<'m>,
    /// The `scope` and `inlinedAt` of the last location that passed. Neighbours mostly share them.
    passed: Option<[Option<NodeId>; 2]>,
}

impl Scopes<'_> {
    /// The subprogram around the `scope` of a location, variable or label.
    fn subprogram(&mut self, node: NodeId) -> Option<NodeId> {
        let end = self.scopes.end(child(self.module, node, WORDS.scope)?);
        end.filter(|&scope| self.module.node(scope).kind == WORDS.subprogram)
    }

    fn check_location(&mut self, location: NodeId, function: Option<NodeId>) -> Verdict {
        require(
            self.module.node(location).kind == WORDS.location,
            "a debug location must be a `!DILocation`",
        )?;
        let place =
            [WORDS.scope, WORDS.inlined_at].map(|field| child(self.module, location, field));
        if self.passed.replace(place) == Some(place) {
            return Ok(());
        }
        require(
            self.subprogram(location).is_some(),
            "the scope of a debug location must lie in a subprogram",
        )?;
        let outermost = self.inlinings.end(location).and_then(|location| self.subprogram(location));
        require(
            function.is_none() || outermost == function,
            "a debug location is scoped in another function",
        )
    }

    /// For a debug record or a call of a debug intrinsic: the variable or label, and the location.
    fn described(&self, body: &Body, inst: InstId) -> Option<(NodeId, Option<NodeId>)> {
        let node =
            |operand: &Operand| if let Operand::Node(node) = operand { Some(*node) } else { None };
        let is_subject = |&node: &NodeId| WORDS.subjects.contains(&self.module.node(node).kind);
        let location = match (body[inst].op, self.module.direct_callee(body, inst)) {
            (Op::DebugRecord(_), _) => body.operands(inst).last().and_then(node),
            (_, Some(callee)) if self.module.global_name(callee).starts_with("llvm.dbg.") => {
                body.debug_location(inst)
            }
            _ => return None,
        };
        Some((body.operands(inst).iter().filter_map(node).find(is_subject)?, location))
    }
}

pub(super) fn check_scopes(module: &Module, function: GlobalId, body: &Body) -> Verdict {
    let own = module.attachment(function, "dbg");
    let is_definition =
        |node| module.node_kind(node) == "DISubprogram" && module.node(node).distinct;
    require(
        own.is_none_or(is_definition),
        "the `!dbg` of a definition must be a distinct `!DISubprogram`",
    )?;
    let chains = |link| Chains { module, link, ends: FxHashMap::default() };
    let mut scopes = Scopes {
        module,
        scopes: chains(|module, node| {
            child(module, node, WORDS.scope)
                .filter(|_| WORDS.blocks.contains(&module.node(node).kind))
        }),
        inlinings: chains(|module, node| child(module, node, WORDS.inlined_at)),
        passed: None,
    };
    each_inst(body, |inst| {
        if let Some((subject, location)) = scopes.described(body, inst) {
            let location =
                location.ok_or_else(|| Breach::new("a debug record must have a location"))?;
            scopes.check_location(location, own)?;
            let agree = scopes.subprogram(subject) == scopes.subprogram(location);
            return require(
                agree,
                "a variable or label and its location are in different subprograms",
            );
        }
        if let Some(location) = body.debug_location(inst) {
            return scopes.check_location(location, own);
        }
        let is_inlinable = |id| {
            let callee = module.global(id);
            let is_interposable =
                matches!(callee.linkage, crate::Linkage::Weak | crate::Linkage::LinkOnce);
            callee.body().is_some() && !is_interposable && module.attachment(id, "dbg").is_some()
        };
        let needs_location =
            own.is_some() && module.direct_callee(body, inst).is_some_and(is_inlinable);
        require(!needs_location, "a call between functions with debug info must have a location")
    })
}

pub(super) fn check_subprograms(module: &Module) -> Result<(), (GlobalId, Breach)> {
    let mut seen = FxHashSet::default();
    module.bodies().try_for_each(|(id, _)| {
        let is_own = module.attachment(id, "dbg").is_none_or(|subprogram| seen.insert(subprogram));
        require(is_own, "its subprogram belongs to another function").map_err(|breach| (id, breach))
    })
}

pub(super) fn check_units(module: &Module) -> Verdict {
    let listed: FxHashSet<_> = module.named_metadata(UNITS).unwrap_or_default().iter().collect();
    for (position, &unit) in module.named_metadata(UNITS).unwrap_or_default().iter().enumerate() {
        require(module.node(unit).kind == WORDS.unit, "`!llvm.dbg.cu` lists only compile units")
            .map_err(|breach| breach.in_list(UNITS, position))?;
    }
    let is_unlisted = |id| module.node(id).kind == WORDS.unit && !listed.contains(&id);
    // A scan is much quicker than the walk, unless the table is mostly that of a selection's source.
    if module.nodes.is_all_own() && !(0..module.nodes.len()).map(NodeId::new).any(is_unlisted) {
        return Ok(());
    }
    let named = module.all_named_metadata().iter().flat_map(|list| list.nodes.iter().copied());
    let mut all_listed = true;
    module.walk_nodes(
        named.chain(module.global_ids().iter().flat_map(|&global| module.nodes_of(global))),
        |id, _| {
            all_listed &= !is_unlisted(id);
            all_listed
        },
    );
    require(all_listed, "a compile unit is used but not listed in `!llvm.dbg.cu`")
}
