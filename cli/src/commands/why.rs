//! `kerf why`

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use kerf_ir::{GlobalId, GlobalKind, InstId, Module};
use kerf_passes::sycl::{self, attribute, metadata};
use kerf_passes::{AspectPath, AspectUse, CallGraph, Edge, EdgeKind, Vertex};

use crate::failure::{Failure, Result};
use crate::files::offload_target::TargetChoice;
use crate::files::output;
use crate::pipeline::linking::Program;
use crate::process::threads::Threads;
use crate::report::aspects::AspectNames;
use crate::report::{names, source_location, spelling, style};

/// Show the shortest path by which a kernel needs a function, a variable or an aspect
#[derive(clap::Args)]
#[command(override_usage = "\
kerf why [OPTIONS] <INPUT>... <KERNEL> <SYMBOL>
       kerf why [OPTIONS] <INPUT>... <KERNEL> --aspect <NAME>")]
#[command(after_help = "\
Examples:
  kerf why linked.ll MyKernel 'helper(float)'
  kerf why a.o MyKernel --aspect fp64
  kerf why a.bc b.bc libdevice.a MyKernel helper

A name may be mangled, demangled, or a part that no other has.
The exit status is 1 if there is no such path.")]
pub struct Why {
    /// The modules, objects and archives, or - for standard input; then the kernel, or another
    /// function, at which the path starts; then, without --aspect, the function or variable at which
    /// it ends
    #[arg(required = true, value_name = "OPERAND")]
    operands: Vec<OsString>,
    /// End at the use of this aspect, such as fp64
    #[arg(long, value_name = "NAME")]
    aspect: Option<String>,
    #[command(flatten)]
    offload_target: TargetChoice,
    #[command(flatten)]
    pub threads: Threads,
}

/// Where a path ends.
enum Goal<'a> {
    Symbol(&'a OsString),
    Aspect(&'a str),
}

/// The steps of a path, or why there is none.
type Answer = std::result::Result<String, String>;

impl Why {
    pub fn run(self) -> Result {
        // The names are counted from the end, so no operand's meaning depends on which files exist.
        let (inputs, kernel, goal) = match (&self.operands[..], &self.aspect) {
            ([inputs @ .., kernel], Some(aspect)) if !inputs.is_empty() => {
                (inputs, kernel, Goal::Aspect(aspect))
            }
            ([inputs @ .., kernel, symbol], None) if !inputs.is_empty() => {
                (inputs, kernel, Goal::Symbol(symbol))
            }
            _ => return Err(Failure::usage("expected inputs, a kernel, and a symbol or --aspect")),
        };
        let inputs = Vec::from_iter(inputs.iter().map(PathBuf::from));
        let module = ManuallyDrop::new(Program::read(&inputs, &self.offload_target)?.module);
        let kernel = names::find_kernel(&module, &names::printable(kernel.as_encoded_bytes()))?;
        let graph = CallGraph::new(&module);
        let answer = match goal {
            Goal::Symbol(symbol) => {
                let goal =
                    names::find_global(&module, &names::printable(symbol.as_encoded_bytes()))?;
                to_global(&module, &graph, kernel, goal)
            }
            Goal::Aspect(aspect) => to_aspect(&module, &graph, kernel, aspect)?,
        };
        let kernel = names::readable(&module, kernel);
        match answer {
            Ok(steps) => output::show(&format!("{}\n{steps}", style::heading(kernel))),
            Err(what) => {
                // A reader that has left must not turn the status into 0.
                _ = output::show(&format!("{kernel} does not need {what}\n"));
                Err(Failure::Negative)
            }
        }
    }
}

fn to_global(module: &Module, graph: &CallGraph, kernel: GlobalId, goal: GlobalId) -> Answer {
    let path = |follow: &dyn Fn(Edge) -> bool| graph.shortest_path(kernel, |id| id == goal, follow);
    let edges = path(&|edge| !enters_other_image(module, edge)).or_else(|| path(&|_| true));
    edges.map(|edges| steps(module, &edges)).ok_or_else(|| {
        let global = module.global(goal);
        let is_exported = global.variable().is_some()
            && !(global.is_declaration() || global.linkage.is_discardable());
        let remark = ", though an image may have it since other modules can see it";
        names::readable(module, goal) + if is_exported { remark } else { "" }
    })
}

/// An aspect as the user asked for it, and as the module may list it.
struct Wanted<'a> {
    name: Option<&'a str>,
    number: Option<u32>,
    /// The number is the usual one for the name, which the module does not confirm.
    is_guess: bool,
}

impl<'a> Wanted<'a> {
    fn new(query: &'a str, aspects: &'a AspectNames) -> Result<Self> {
        if let Ok(number) = query.parse() {
            return Ok(Self {
                name: aspects.own_name(number),
                number: Some(number),
                is_guess: false,
            });
        }
        if !aspects.all().contains(&query) {
            let hint = spelling::hint(query, aspects.all().into_iter());
            return Err(Failure::usage(format_args!("unknown aspect '{query}'{hint}")));
        }
        let own = aspects.own_number(query);
        let number = own.or_else(|| aspects.guessed_number(query));
        Ok(Self { name: Some(query), number, is_guess: own.is_none() })
    }

    /// The search takes `fp16` and `fp64` to have their usual numbers unless `!sycl_aspects` says
    /// otherwise, so what it finds is checked against the module's other names.
    fn find(&self, module: &Module, graph: &CallGraph, kernel: GlobalId) -> Option<AspectPath> {
        let find = |query: &str| AspectPath::find(module, graph, kernel, query);
        let lists_it = |path: &AspectPath| {
            let mut listed = sycl::attached_integers(module, path.user, metadata::USED_ASPECTS);
            listed.any(|number| self.number == Some(number as u32))
        };
        let by_name = self
            .name
            .and_then(find)
            .filter(|path| path.place != AspectUse::Listed || lists_it(path));
        by_name.or_else(|| {
            let path = find(&self.number?.to_string())?;
            (self.name.is_none() || path.place == AspectUse::Listed).then_some(path)
        })
    }
}

fn to_aspect(module: &Module, graph: &CallGraph, kernel: GlobalId, query: &str) -> Result<Answer> {
    let aspects = AspectNames::of(module);
    let wanted = Wanted::new(query, &aspects)?;
    let as_listed =
        wanted.number.map_or(query.to_owned(), |number| aspects.describe_number(number));
    let aspect = wanted.name.unwrap_or(&as_listed);
    let Some(AspectPath { edges, user, place, .. }) = wanted.find(module, graph, kernel) else {
        let doubt = match wanted.number {
            _ if !(wanted.is_guess && aspects.has_unnamed()) => String::new(),
            Some(number) => format!(", if that is aspect {number}: the module does not name it"),
            None => ", unless it is among the aspects that the module does not name".to_owned(),
        };
        return Ok(Err(format!("{aspect}{doubt}")));
    };
    let last = match (place, module.global(user).body()) {
        (AspectUse::Instruction(inst), Some(body)) => {
            let text = module.inst_to_string(body, inst);
            step(module, &format!("uses {aspect} in: {text}"), user, Some(inst))
        }
        (AspectUse::Signature, _) => {
            step(module, &format!("has {aspect} in its signature"), user, None)
        }
        _ => step(module, &format!("lists {as_listed} in !sycl_used_aspects"), user, None),
    };
    Ok(Ok(steps(module, &edges) + &last))
}

fn steps(module: &Module, edges: &[Edge]) -> String {
    let spelled = |&edge: &Edge| {
        let target = match edge.to {
            Vertex::Global(id) => names::readable(module, id),
            Vertex::Signature(ty) => module.type_to_string(ty),
        };
        let remark = if enters_other_image(module, edge) {
            ", which is virtual and has its own image"
        } else {
            ""
        };
        let text = format!("{} {target}{remark}", verb(module, edge));
        match edge.from.as_global() {
            Some(from) => step(module, &text, from, edge.site(module)),
            None => format!("  {text}\n"),
        }
    };
    edges.iter().map(spelled).collect()
}

fn enters_other_image(module: &Module, edge: Edge) -> bool {
    let is_virtual = |vertex: Vertex| {
        vertex
            .as_global()
            .is_some_and(|id| sycl::has_attribute(module, id, attribute::INDIRECTLY_CALLABLE))
    };
    is_virtual(edge.to) && !is_virtual(edge.from) && !edge.kind.needs_definition()
}

fn verb(module: &Module, edge: Edge) -> &'static str {
    let kind = |vertex: Vertex| vertex.as_global().map(|id| &module.global(id).kind);
    match (edge.kind, kind(edge.from), kind(edge.to)) {
        (EdgeKind::Call, ..) => "calls",
        (EdgeKind::AddressTaken, _, Some(GlobalKind::Variable(_))) => "uses the variable",
        (EdgeKind::AddressTaken, ..) => "takes the address of",
        (EdgeKind::Initializer, ..) => "has in its initializer",
        (EdgeKind::AliasTarget, Some(GlobalKind::IFunc(..)), _) => "is resolved by",
        (EdgeKind::AliasTarget, ..) => "is an alias of",
        (EdgeKind::BlockAddress, ..) => "takes the address of a block in",
        (EdgeKind::Personality, ..) => "has the personality function",
        (EdgeKind::IndirectCall, ..) => "calls through a pointer to",
        (EdgeKind::Candidate, ..) => "which may be",
        (EdgeKind::VirtualCall, ..) => "may call the virtual function",
        _ => "needs",
    }
}

/// A line with `text`, and under it the source location of `inst`, or else of `owner`.
fn step(module: &Module, text: &str, owner: GlobalId, inst: Option<InstId>) -> String {
    let mut places =
        inst.map_or_else(Vec::new, |inst| source_location::of_inst(module, owner, inst));
    let lead = if places.is_empty() { "in the definition at" } else { "at" };
    if places.is_empty() {
        places.extend(source_location::of_global(module, owner));
    }
    let place = |(index, place)| {
        let lead = if index == 0 { lead } else { "inlined at" };
        format!("      {}\n", style::aside(format_args!("{lead} {place}")))
    };
    format!("  {text}\n{}", String::from_iter(places.iter().enumerate().map(place)))
}
