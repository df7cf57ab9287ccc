//! The reader of the text form.
//!
//! The top of a file (target and types) is parsed first. The rest is cut into stretches at lines that
//! look like the start of an item, and those are parsed in parallel, with the help of [`shapes`], and
//! then [stitched](stitch) together. A cut in the wrong place (within a string, say) makes a stretch fail. Any failure is
//! retried by the grammar alone on the uncut text, so neither the module nor the error depends on
//! those two shortcuts.
//!
//! The logos [`lexer`] feeds the lalrpop grammar, whose actions call the [`builder`]. `grammar.rs` is
//! generated, and checked in to keep builds short. A test fails if it is stale. To write it again:
//! `cargo run --release --manifest-path ir/parser-generator/Cargo.toml`.

mod builder;
mod error;
mod fragment;
mod lexer;
mod number_map;
mod place;
mod shapes;
mod stitch;

// Generated: see `ir/parser-generator`.
#[allow(clippy::all, unused)]
#[rustfmt::skip]
mod grammar;

use std::cell::RefCell;
use std::rc::Rc;

use self::builder::{Builder, Context};
use self::error::{Fault, Result};
pub use self::error::{Label, ParseError};
use self::lexer::{Span, Tokens};
pub(crate) use self::place::Place;
use self::shapes::Shapes;
use crate::batches::map_in_turn;
use crate::{MAX_INPUT_SIZE, Module};

const SHORTEST_STRETCH: usize = 300_000;

/// Each stretch meets the names and shapes anew, so there are few, but enough for all cores to get some.
fn stretch_len(source: &[u8]) -> usize {
    (source.len() / 7).clamp(SHORTEST_STRETCH, 4_000_000)
}

impl Module {
    /// Reads the text form of LLVM IR 15 to 23, on all threads of the current rayon pool.
    ///
    /// Like LLVM's parser it resolves all names, but it does not [verify](Module::verify) the module.
    pub fn parse(source: impl AsRef<[u8]>) -> std::result::Result<Self, ParseError> {
        let source = source.as_ref();
        parse(source, stretch_len(source)).map_err(|fault| ParseError::new(source, *fault))
    }

    /// For fuzzing: what the shortcuts give with stretches of this length, and what the grammar gives.
    #[doc(hidden)]
    pub fn parse_both_ways(source: &[u8], stretch_len: usize) -> [Option<Self>; 2] {
        let whole = Span::new(bom_len(source) as u32, source.len() as u32);
        [parse_in_parallel(source, whole, stretch_len), parse_plainly(source, whole).ok()]
    }
}

fn bom_len(source: &[u8]) -> usize {
    if source.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 }
}

fn parse(source: &[u8], stretch_len: usize) -> Result<Module> {
    if source.len() as u64 > MAX_INPUT_SIZE {
        return Err(Fault::new(Span::default(), "the input is larger than the limit of 4 GiB"));
    }
    if let [0xff, 0xfe, ..]
    | [0xfe, 0xff, ..]
    | [1..=127, 0, 1..=127, 0, ..]
    | [0, 1..=127, 0, 1..=127, ..] = source
    {
        return Err(Fault::new(Span::default(), "the text is in UTF-16; save it as UTF-8"));
    }
    let whole = Span::new(bom_len(source) as u32, source.len() as u32);
    parse_in_parallel(source, whole, stretch_len).map_or_else(|| parse_plainly(source, whole), Ok)
}

fn parse_plainly(source: &[u8], whole: Span) -> Result<Module> {
    let all = parse_stretch(source, whole, Module::default(), Context::default(), None)?;
    stitch::stitch(source, Module::default(), vec![(all.module, all.fragment)])
}

fn parse_stretch(
    source: &[u8],
    stretch: Span,
    module: Module,
    context: Context,
    shapes: Option<Rc<RefCell<Shapes>>>,
) -> Result<Builder<'_>> {
    let mut builder = Builder::new(source, module, context, shapes.clone());
    let tokens = Tokens::new(source, stretch, shapes.as_deref());
    let parsed = grammar::ItemsParser::new().parse(&mut builder, tokens);
    parsed.map_err(|error| Fault::from_grammar(source, error))?;
    Ok(builder)
}

fn parse_in_parallel(source: &[u8], whole: Span, stretch_len: usize) -> Option<Module> {
    // The last stretches are shorter, so that the threads finish together.
    let len_from = |cut| stretch_len.min(SHORTEST_STRETCH.max((source.len() - cut) / 2));
    let next_cut =
        |&cut: &usize| (cut < source.len()).then(|| next_item(source, cut + len_from(cut)));
    let cuts: Vec<_> =
        std::iter::successors(Some(next_item(source, whole.start as usize)), next_cut).collect();
    let top = Span::new(whole.start, cuts[0] as u32);
    let top = parse_stretch(source, top, Module::default(), Context::default(), None).ok()?;
    let mut shared = top.module.clone();
    shared.assembly.clear();
    shared.assembly_blocks.clear();
    (shared.source_filename, shared.triple) = (None, None);
    // Globals and blocks in these would be provisional, and so must be stitched.
    if shared.constants.len() > 0 || shared.attribute_sets.len() > 1 || shared.signatures.len() > 0
    {
        return None;
    }
    let base = shared.clone();
    shared.share_tables();
    let rest = map_in_turn(&Vec::from_iter(cuts.windows(2)), |cut| {
        let stretch = Span::new(cut[0] as u32, cut[1] as u32);
        let (module, context) = (shared.clone(), top.context.clone());
        let built = parse_stretch(source, stretch, module, context, Some(Rc::default())).ok()?;
        (!built.fragment.changes_context).then_some((built.module, built.fragment))
    });
    let mut parts: Vec<_> = rest.into_iter().collect::<Option<_>>()?;
    parts.insert(0, (top.module, top.fragment));
    stitch::stitch(source, base, parts).ok()
}

/// The start of the first line after `from` that looks like an item, or else the end.
fn next_item(source: &[u8], from: usize) -> usize {
    const STARTS: [&[u8]; 6] = [b"define ", b"declare ", b"@", b"$", b"!", b"attributes "];
    let rest = source.get(from..).unwrap_or_default();
    let mut lines = memchr::memchr_iter(b'\n', rest).map(|at| from + at + 1);
    lines
        .find(|&at| STARTS.iter().any(|start| source[at..].starts_with(start)))
        .unwrap_or(source.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parser_is_that_of_the_grammar() {
        use sha3::Digest;
        let hash = sha3::Sha3_256::digest(include_bytes!("grammar.lalrpop"));
        let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        let stated =
            include_str!("grammar.rs").lines().find_map(|line| line.strip_prefix("// sha3: "));
        assert_eq!(stated, Some(&*hash), "run ir/parser-generator");
    }

    #[test]
    fn cuts_and_shapes_change_nothing() {
        for name in ["globals", "instructions", "debug-info", "repeats"] {
            let path = format!("{}/../testdata/ir/{name}.ll", env!("CARGO_MANIFEST_DIR"));
            let text = std::fs::read_to_string(path).unwrap();
            for source in [text.replace('\n', "\r\n").as_bytes(), text.as_bytes()] {
                let whole = Span::new(0, source.len() as u32);
                for stretch_len in [1, 300, source.len()] {
                    let cut = parse_in_parallel(source, whole, stretch_len)
                        .expect("no cut or shape is in a wrong place");
                    assert_eq!(cut.to_string(), parse_plainly(source, whole).unwrap().to_string());
                }
            }
        }
    }

    #[test]
    fn a_line_of_a_known_shape_is_still_checked() {
        let source = "define void @f(i32 %0, i64 %1) {\n  %3 = add i32 %0, 1\n  %4 = add i32 %1, 1\n  ret void\n}";
        assert_eq!(Module::parse(padded(source)).unwrap_err().line(), 5);
    }

    /// The last lines of a text have no shape.
    fn padded(source: &str) -> String {
        format!("\n\n{source}\n;{}", " ".repeat(200))
    }

    #[test]
    fn lines_that_differ_in_the_kind_of_a_hole_have_two_shapes() {
        let nodes = r#"!0 = !{}
!1 = !{!0}
!2 = !{!"a"}
!3 = !{!1}
!4 = !{!"1"}
!5 = !Other(value: 1)
!6 = !Other(value: "b")
!7 = !Other(value: 123456789)
!8 = !Other(value: 12345678)
!9 = !Other(value:17)
!10 = !Other(value:28)
!all = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9, !10}"#;
        let [quick, plain] = Module::parse_both_ways(padded(nodes).as_bytes(), usize::MAX / 2);
        assert_eq!(quick.unwrap().to_string(), plain.unwrap().to_string());
    }

    #[test]
    fn a_cut_within_a_string_is_undone() {
        let source =
            b"@a = global i8 0\n@s = global [19 x i8] c\"\n@b = global i8 0\n;\"\n@c = global i8 0";
        assert_eq!(parse(source, 1).unwrap().global_ids().len(), 3);
    }
}
