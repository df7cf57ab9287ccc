//! `kerf graph`

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use indexmap::IndexSet;
use kerf_ir::{GlobalId, GlobalKind, Module};
use kerf_passes::sycl::Kernels;
use kerf_passes::{CallGraph, Edge, EdgeKind, Vertex};
use rayon::prelude::*;

use crate::failure::Result;
use crate::files::offload_target::TargetChoice;
use crate::files::output;
use crate::pipeline::linking::Program;
use crate::process::threads::Threads;
use crate::report::{names, wording};

/// In characters. Graphviz refuses a string of over 16,384 bytes, and one may take five.
const MAX_TOOLTIP_LENGTH: usize = 3000;

/// Print what each function and variable needs, in Graphviz's DOT
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  kerf graph linked.ll --kernel MyKernel | dot -Tsvg -o kernel.svg"
)]
pub struct Graph {
    /// The device module, or - for standard input; several modules, objects and archives are
    /// linked
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Show only what this kernel needs; may be repeated
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    offload_target: TargetChoice,
    #[command(flatten)]
    pub threads: Threads,
}

impl Graph {
    pub fn run(self) -> Result {
        let module = ManuallyDrop::new(Program::read(&self.inputs, &self.offload_target)?.module);
        let kernels = self.kernels.iter().map(|name| names::find_kernel(&module, name));
        let mut roots = kernels.collect::<Result<Vec<_>>>()?;
        if roots.is_empty() {
            roots = kerf_passes::printed_order(&module);
        }
        let text = dot(&module, roots);
        output::replace(&self.output, |out| out.write_all(text.as_bytes()))
    }
}

fn dot(module: &Module, roots: Vec<GlobalId>) -> String {
    let (graph, kernels) = (CallGraph::new(module), Kernels::new(module));
    let mut vertices: IndexSet<_> = roots.into_iter().map(Vertex::Global).collect();
    let (mut edges, mut from) = (String::new(), 0);
    while let Some(&vertex) = vertices.get_index(from) {
        for Edge { to, kind, .. } in graph.edges_from(vertex) {
            edges += &format!("  n{from} -> n{}{};\n", vertices.insert_full(to).0, edge_look(kind));
        }
        from += 1;
    }

    let line = |index| {
        let name = match vertices[index] {
            Vertex::Global(id) => names::readable(module, id),
            Vertex::Signature(ty) => module.type_to_string(ty),
        };
        let (label, look) =
            (wording::shortened(&name), vertex_look(module, &kernels, vertices[index]));
        let tooltip = (label != name).then(|| format!(", tooltip={}", quoted(&name)));
        format!("  n{index} [label={}{}{look}];\n", quoted(&label), tooltip.unwrap_or_default())
    };
    let vertices: String = (0..vertices.len()).into_par_iter().map(line).collect();
    format!("digraph kerf {{\n  rankdir=LR;\n  node [shape=box];\n{vertices}{edges}}}\n")
}

fn vertex_look(module: &Module, kernels: &Kernels, vertex: Vertex) -> String {
    let Vertex::Global(id) = vertex else { return ", shape=hexagon".to_owned() };
    let global = module.global(id);
    let shape = match global.kind {
        GlobalKind::Variable(_) => ", shape=ellipse",
        GlobalKind::Function(_) if kernels.contains(id) => ", peripheries=2",
        GlobalKind::Function(_) => "",
        _ => ", shape=cds",
    };
    format!("{shape}{}", if global.is_declaration() { ", style=dashed" } else { "" })
}

fn edge_look(kind: EdgeKind) -> String {
    let (label, style, colour) = match kind {
        EdgeKind::Call => return String::new(),
        EdgeKind::AddressTaken => ("address", "dashed", "blue"),
        EdgeKind::Initializer => ("initializer", "dashed", "darkgreen"),
        EdgeKind::AliasTarget => ("alias", "bold", "gray40"),
        EdgeKind::BlockAddress => ("block address", "dashed", "purple"),
        EdgeKind::Personality => ("personality", "dotted", "brown"),
        EdgeKind::IndirectCall => ("indirect call", "solid", "red"),
        EdgeKind::Candidate => ("candidate", "dotted", "red"),
        _ => ("needs", "dotted", "black"),
    };
    format!(" [label=\"{label}\", style={style}, color={colour}]")
}

/// Graphviz reads `\N` and `&lt;` even between quotes.
fn quoted(text: &str) -> String {
    let text = String::from_iter(text.chars().take(MAX_TOOLTIP_LENGTH));
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
