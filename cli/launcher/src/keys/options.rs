//! The options part of a key. Each option must be known to read and write no further file.

use std::ffi::OsStr;

use bstr::ByteSlice;

use super::settings;
use super::tool::Tool;
use crate::cache::{Digest, digest};
use crate::command_line::foreach::{Foreach, Placeholder, Word};

/// What follows the name of an option.
#[derive(Clone, Copy)]
enum Operand {
    Nothing,
    /// The job's input or output.
    File,
    Name,
    /// One word with options for an OpenCL compiler.
    BuildOptions,
    /// A device's name, and then build options.
    DeviceAndBuildOptions,
}

/// The values of `-march` and [`PROCESSOR_VARIABLE`] that name a processor, unlike `Autodetect`.
const PROCESSORS: &str = "sse4.2 avx avx2 avx512 wsm snb ivyb bdw cfl adl skylake skl skx clk clx icl \
    icx spr gnr corei7 corei7-avx core-avx2 cascadelake icelake-client icelake-server sapphirerapids \
    graniterapids";
pub const PROCESSOR_VARIABLE: &str = "CL_CONFIG_CPU_TARGET_ARCH";

/// Where the jobs of a loop run.
pub struct Host<'a> {
    /// `None` if the kind of processor is unknown.
    pub processor: Option<&'a [u8]>,
    /// The value of [`PROCESSOR_VARIABLE`].
    pub chosen_processor: Option<&'a OsStr>,
}

/// The same for all jobs of a loop. The error says why they cannot be cached.
pub fn options_digest(tool: Tool, foreach: &Foreach, host: &Host<'_>) -> Result<Digest, String> {
    if foreach.input_lists.len() != 1 || foreach.output_stem.is_none() {
        return Err("it does not turn one file into one other".into());
    }
    // No argument holds a zero byte, so these stand for the two paths and for nothing else.
    let with_marks = |word: &Word| match word {
        Word::Fixed(text) => text.as_encoded_bytes().to_vec(),
        Word::Varying { before, placeholder, after } => {
            let mark = if *placeholder == Placeholder::Output { OUTPUT } else { INPUT };
            [before.as_encoded_bytes(), mark, after.as_encoded_bytes()].concat()
        }
    };
    let words = Vec::from_iter(foreach.tool.words.iter().map(with_marks));
    if let Err(word) = check(tool, &words) {
        let word = word.replace(INPUT, "IN").replace(OUTPUT, "OUT");
        return Err(format!("kerf does not know that '{}' needs no other file", word.as_bstr()));
    }
    let processor = match tool == Tool::CpuCompiler && !names_processor(&words, host) {
        true => host
            .processor
            .ok_or("its code suits the processor that runs it, which is unknown; give it -march")?,
        false => &[],
    };
    let extension = foreach.output_extension.as_bytes();
    Ok(digest("kerf options", [&digest("kerf words", &words)[..], processor, extension]))
}

const INPUT: &[u8] = b"\0input\0";
const OUTPUT: &[u8] = b"\0output\0";

fn is_file_of_job(word: &[u8]) -> bool {
    [INPUT, OUTPUT].contains(&word)
}

/// The error is the first word that is not known.
fn check(tool: Tool, words: &[Vec<u8>]) -> Result<(), &[u8]> {
    let mut words = words.iter().map(Vec::as_slice);
    while let Some(word) = words.next() {
        let (name, mut attached) =
            word.split_once_str("=").map_or((word, None), |halves| (halves.0, Some(halves.1)));
        let operand = operand_of(tool, name.trim_start_with(|letter| letter == '-'));
        let Some(operand) = operand.filter(|_| name.starts_with(b"-")) else {
            if !is_file_of_job(word) && !is_in_known_family(tool, word) {
                return Err(word);
            }
            continue;
        };
        let mut next = || attached.take().or_else(|| words.next()).ok_or(word);
        match operand {
            Operand::Nothing => {}
            Operand::File => _ = next().ok().filter(|file| is_file_of_job(file)).ok_or(word)?,
            Operand::Name => _ = next()?,
            Operand::BuildOptions => check_build_options(next()?)?,
            Operand::DeviceAndBuildOptions => {
                let _device = next()?;
                check_build_options(next()?)?;
            }
        }
    }
    Ok(())
}

fn operand_of(tool: Tool, name: &[u8]) -> Option<Operand> {
    use Tool::{CpuCompiler, GpuCompiler, Translator};
    Some(match (tool, name.to_str().ok()?) {
        (_, "o") | (GpuCompiler, "output" | "file") => Operand::File,
        (Translator, "filetype" | "mtriple" | "avoid-spirv-capabilities" | "spec-const")
        | (GpuCompiler, "device" | "revision_id" | "format" | "stateful_address_mode" | "config")
        | (CpuCompiler, "device" | "march" | "cmd") => Operand::Name,
        (Translator, "O0" | "O1" | "O2" | "O3")
        | (GpuCompiler, "output_no_suffix" | "spirv_input" | "llvm_input" | "exclude_ir")
        | (GpuCompiler, "q" | "qq" | "v" | "32" | "64" | "force_stos_opt") => Operand::Nothing,
        (GpuCompiler, "options" | "internal_options") | (CpuCompiler, "bo") => {
            Operand::BuildOptions
        }
        (GpuCompiler, "device_options") => Operand::DeviceAndBuildOptions,
        _ => return None,
    })
}

fn is_in_known_family(tool: Tool, word: &[u8]) -> bool {
    match tool {
        // `-spirv-tools-dis` may run another program.
        Tool::Translator => {
            ["-spirv-", "--spirv-"].iter().any(|start| word.starts_with_str(start))
                && !word.contains_str("spirv-tools")
        }
        Tool::GpuCompiler | Tool::CpuCompiler => is_plain_build_option(word),
    }
}

/// `-g -igc_opts 'A=1,B=2' -cl-opt-disable`: each word counts, and each flag of the graphics compiler.
fn check_build_options(options: &[u8]) -> Result<(), &[u8]> {
    let words = options.split(|byte| byte.is_ascii_whitespace() || b"\"',;".contains(byte));
    let mut is_in_flags = false;
    for word in words.filter(|word| !word.is_empty()) {
        let is_known = match word.split_once_str("=") {
            Some((name, value)) if is_in_flags && !name.starts_with(b"-") => {
                settings::touches_no_file(&[b"IGC_", name].concat(), value)
            }
            _ => {
                is_in_flags = word == b"-igc_opts";
                is_in_flags || is_plain_build_option(word)
            }
        };
        if !is_known {
            return Err(word);
        }
    }
    Ok(())
}

fn is_plain_build_option(word: &[u8]) -> bool {
    const FAMILIES: [&str; 5] = ["-cl-", "-ze-", "-ftarget-", "-D", "-O"];
    const OPTIONS: &str = "-g -gline-tables-only -w -Werror -vc-codegen -doubleGRF -no-optimize \
        -disable-finalizer-msg -library-compilation -auto-prefetch-level";
    let is_exception =
        || ["dump", "-dir", "path", "file=", "/", "\0"].iter().any(|part| word.contains_str(part));
    let name = word.split_str("=").next().unwrap_or(word);
    (FAMILIES.iter().any(|start| word.starts_with_str(start)) && !is_exception())
        || OPTIONS.split(' ').any(|option| name == option.as_bytes())
}

fn names_processor(words: &[Vec<u8>], host: &Host<'_>) -> bool {
    let by_options = words.iter().enumerate().filter_map(|(index, word)| {
        match word.trim_start_with(|letter| letter == '-').strip_prefix(b"march")? {
            [b'=', name @ ..] => Some(name),
            _ => words.get(index + 1).map(Vec::as_slice),
        }
    });
    let names =
        Vec::from_iter(by_options.chain(host.chosen_processor.map(OsStr::as_encoded_bytes)));
    !names.is_empty()
        && names.iter().all(|name| PROCESSORS.split(' ').any(|known| known.as_bytes() == *name))
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;

    use super::*;

    /// A `+` in the command stands for a space within a word.
    fn options(
        command: &str,
        chosen: Option<&str>,
        processor: Option<&str>,
    ) -> Result<Digest, String> {
        let args = format!("--in-file-list=IN --in-replace=IN --out-replace=OUT -- {command}");
        let args =
            Vec::from_iter(args.split(' ').map(|word| OsString::from(word.replace('+', " "))));
        let host = Host {
            processor: processor.map(str::as_bytes),
            chosen_processor: chosen.map(OsStr::new),
        };
        let tool = Tool::named(command.split(' ').next().unwrap()).unwrap();
        options_digest(tool, &Foreach::parse(&args).unwrap(), &host)
    }

    #[test]
    fn each_option_and_its_place_count() {
        let commands = [
            "ocloc -output OUT -file IN -g -w",
            "ocloc -output OUT -file IN -w -g",
            "ocloc -output IN -file OUT -g -w",
            "ocloc -output OUT -file IN -options -g+-w",
            "ocloc -output OUT -file IN -device pvc -device_options pvc -ze-opt-large-register-file",
            "ocloc -output OUT -file IN -options -igc_opts+'DisableLICM=1,ForceOCLSIMDWidth=16'+-g",
            "llvm-spirv -o OUT -spirv-ext=-all --spirv-preserve-auxdata IN",
            "opencl-aot -o=OUT --device=cpu IN --bo=-g+-cl-opt-disable -march=avx2",
        ];
        let keys = commands.map(|command| options(command, None, None).unwrap());
        assert_eq!(std::collections::BTreeSet::from(keys).len(), commands.len());
    }

    #[test]
    fn an_option_that_is_not_known_rules_out_the_cache() {
        for (rest, word) in [
            ("-out_dir x", "-out_dir"),
            ("-Iinclude", "-Iinclude"),
            ("@more", "@more"),
            ("-file other.spv", "-file"),
            ("-options -g+-I+include", "-I"),
            ("-options -cl-intel-dump-to=x", "-cl-intel-dump-to=x"),
            ("-device_options pvc -include", "-include"),
            ("-options -igc_opts+'DisableLICM=1,ShaderDumpEnable=1'", "ShaderDumpEnable=1"),
            ("-options", "-options"),
        ] {
            let error = options(&format!("ocloc OUT IN {rest}"), None, None).unwrap_err();
            assert!(error.contains(&format!("'{word}'")), "{error}");
        }
    }

    #[test]
    fn the_processor_counts_unless_one_is_really_named() {
        for (rest, chosen, counts) in [
            ("-g", None, true),
            ("-g", Some("Autodetect"), true),
            ("-march=native", None, true),
            ("-march=avx2", Some("auto"), true),
            ("--march avx2", None, false),
            ("-g", Some("skx"), false),
        ] {
            let on = |processor| options(&format!("opencl-aot OUT IN {rest}"), chosen, processor);
            assert_eq!(on(Some("one")) != on(Some("other")), counts, "{rest} {chosen:?}");
            assert_eq!(on(None).is_err(), counts);
        }
    }
}
