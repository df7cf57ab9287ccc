//! Generated modules that have every production of the language beside every other.
//!
//! The tests that need LLVM are ignored by default. For a long run:
//!
//! ```sh
//! KERF_MODULES=100000 KERF_LLVM=22 cargo test --release -p kerf-ir --test grammar -- --ignored
//! ```

mod judge;
mod names;
mod writer;

use std::process::Command;

use judge::Judge;
use kerf_ir::Module;
use rayon::prelude::*;

fn setting(name: &str, default: &str) -> Vec<u64> {
    let value = std::env::var(name).unwrap_or_else(|_| default.into());
    value.split(',').map(|number| number.parse().expect("a setting is a list of numbers")).collect()
}

/// The lines of a printout, without comments. LLVM prints some bytes raw; those are escaped here.
fn code(text: &[u8]) -> Vec<String> {
    let text = String::from_iter(
        text.utf8_chunks()
            .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())),
    );
    let lines = text.lines().filter(|line| !line.starts_with(';'));
    let lines = lines
        .map(|line| line.split(" ; preds").next().unwrap().split(" ; No pred").next().unwrap());
    lines.map(str::trim_end).filter(|line| !line.is_empty()).map(Into::into).collect()
}

fn same(what: &str, want: &[String], got: &[String]) -> Result<(), String> {
    let line = |lines: &[String], at: usize| lines.get(at).cloned().unwrap_or("(the end)".into());
    match (0..want.len().max(got.len())).find(|&at| want.get(at) != got.get(at)) {
        Some(at) => {
            let (want, got) = (line(want, at), line(got, at));
            let common =
                want.bytes().zip(got.bytes()).take_while(|(wanted, found)| wanted == found).count();
            let start = common.saturating_sub(100);
            Err(format!("{what}\n  want {}\n  got  {}", &want[start..], &got[start..]))
        }
        None => Ok(()),
    }
}

fn read(source: &[u8]) -> Result<Module, String> {
    Module::read(source).map_err(|error| format!("kerf refuses: {error}"))
}

/// The debug nodes without their numbers and typed constants, which LLVM may have folded.
fn debug_nodes(text: &[u8]) -> Vec<String> {
    let is_plain = |line: &&String| {
        line.contains("= !DI") && !line.contains("extraData") && !line.contains("value:")
    };
    let without_numbers = |line: &String| {
        line.split('!').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
    };
    let mut nodes: Vec<String> = code(text).iter().filter(is_plain).map(without_numbers).collect();
    nodes.sort();
    nodes.dedup();
    nodes
}

/// Whether LLVM took the module. An error is a difference.
fn compare(source: &[u8], llvm: &mut Judge, version: u32) -> Result<bool, String> {
    let both = llvm.bitcode(source).and_then(|bitcode| Ok((llvm.text(&bitcode)?, bitcode)));
    let Ok((printed, bitcode)) = both else { return Ok(false) };
    let want = code(&printed);
    let (from_text, from_bitcode) = (read(source)?, read(&bitcode)?);
    let reprinted = from_text.to_string().into_bytes();
    let encoded = |module: &Module| module.to_bitcode().map_err(|error| error.to_string());

    for (what, output) in [
        ("text to text", llvm.bitcode(&reprinted)),
        ("text to bitcode", encoded(&from_text)),
        ("bitcode to bitcode", encoded(&from_bitcode)),
    ] {
        let seen = output
            .and_then(|bitcode| llvm.text(&bitcode))
            .map_err(|error| format!("{what}: {error}"))?;
        same(what, &want, &code(&seen))?;
    }
    if let Ok(linked) = llvm.linked(&bitcode) {
        for (what, module) in [("text to link", &from_text), ("bitcode to link", &from_bitcode)] {
            let seen =
                llvm.linked(&encoded(module)?).map_err(|error| format!("{what}: {error}"))?;
            same(what, &code(&linked), &code(&seen))?;
        }
    }
    for (what, module) in
        [("LLVM's printout", &read(&printed)?), ("bitcode to text", &from_bitcode)]
    {
        let mut text = module.to_string().into_bytes();
        // Some of LLVM 23's spellings are printed in an older form, so only the meaning counts.
        if version >= 23 {
            let seen = llvm.bitcode(&text).and_then(|bitcode| llvm.text(&bitcode));
            text = seen.map_err(|error| format!("{what}: {error}"))?;
        }
        same(what, &want, &code(&text))?;
    }
    let [theirs, ours] = [&printed, &reprinted].map(|lines| debug_nodes(lines));
    same("the form of debug info", &theirs, &ours)?;
    // The verifier has the rules of LLVM 22, some of which earlier ones lack.
    match from_text.verify() {
        Err(error) if version >= 22 && llvm.verdict(source).is_ok() => {
            Err(format!("only kerf objects: {error}"))
        }
        _ => Ok(true),
    }
}

/// Compares `count` modules that LLVM takes. Each that differs is saved, and named in the failure.
fn compare_all(name: &str, version: u32, count: u64, make: impl Fn(u64) -> Vec<u8> + Sync) {
    let threads = rayon::current_num_threads() as u64;
    let on_thread = |first: u64| {
        let (mut llvm, mut left, mut faults) =
            (Judge::new(version), count.div_ceil(threads), Vec::new());
        for seed in (first..2 * count + threads).step_by(threads as usize) {
            let source = make(seed);
            match compare(&source, &mut llvm, version) {
                Ok(is_taken) => left -= u64::from(is_taken),
                Err(fault) => {
                    let path =
                        format!("{}/{name}-{version}-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
                    std::fs::write(&path, source).unwrap();
                    faults.push(format!("{path}: {fault}"));
                }
            }
            if left == 0 || faults.len() == 10 {
                return faults;
            }
        }
        faults.push(format!("LLVM {version} refuses most of the modules"));
        faults
    };
    let faults: Vec<_> = (0..threads).into_par_iter().flat_map(on_thread).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs LLVM"]
fn llvm_agrees_on_generated_modules() {
    let count = setting("KERF_MODULES", "300")[0];
    for version in setting("KERF_LLVM", "16,19,22").into_iter().map(|version| version as u32) {
        compare_all("generated", version, count, |seed| writer::module(seed, version).0.into());
    }
}

#[test]
#[ignore = "needs LLVM"]
fn llvm_agrees_on_the_modules_of_llvm_stress() {
    compare_all("stress", 22, setting("KERF_STRESS_MODULES", "20")[0], |seed| {
        let made =
            Command::new("llvm-stress-22").args(["-size=150", &format!("-seed={seed}")]).output();
        made.expect("this test needs llvm-stress-22").stdout
    });
}

#[test]
fn generated_modules_survive_both_forms() {
    for seed in 0..200 {
        let (source, flavour) = writer::module(seed, [16, 19, 22][seed as usize % 3]);
        let module =
            Module::parse(&source).unwrap_or_else(|error| panic!("{seed}: {error}\n{source}"));
        let printed = module.to_string();
        assert_eq!(Module::parse(&printed).unwrap().to_string(), printed, "seed {seed}");
        let decoded = Module::from_bitcode(module.to_bitcode().unwrap()).unwrap();
        assert_eq!(debug_nodes(decoded.to_string().as_bytes()), debug_nodes(printed.as_bytes()));
        if flavour != writer::Flavour::Wild {
            assert_eq!(decoded.verify().is_ok(), module.verify().is_ok(), "seed {seed}");
        }
    }
}

#[test]
fn the_generator_writes_every_keyword_of_the_grammar() {
    let all: String =
        (0..300).map(|seed| writer::module(seed, [18, 22][seed as usize % 2]).0).collect();
    let grammar =
        include_str!("../../src/text/grammar.lalrpop").split("enum Token").nth(1).unwrap();
    let missing: Vec<_> =
        grammar.split('"').skip(1).step_by(2).filter(|terminal| !all.contains(terminal)).collect();
    // LLVM's reader consumes use-list orders, so `text.rs` has those.
    assert_eq!(missing, ["uselistorder", "uselistorder_bb"]);
}
