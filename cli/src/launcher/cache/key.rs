//! What decides the result of a per-image job. Nothing here does I/O.
//!
//! A key has three parts, so that a miss can say which of them changed:
//!
//! | Part | Made of |
//! |---|---|
//! | tool | The contents of the program and of all that it loads |
//! | options | Its arguments with the two paths left open, its variables, and perhaps the CPU |
//! | image | The bytes of its input |

use std::ffi::{OsStr, OsString};

use bstr::ByteSlice;

use crate::launcher::foreach::{Foreach, Hole, Word};
use crate::launcher::plan::tool_name;

pub type Digest = [u8; blake3::OUT_LEN];

/// Hashes a sequence of byte strings. Their lengths count, so no two sequences give the same bytes.
pub fn digest<T: AsRef<[u8]>>(purpose: &str, parts: impl IntoIterator<Item = T>) -> Digest {
    let mut hasher = blake3::Hasher::new_derive_key(purpose);
    for part in parts {
        hasher.update(&(part.as_ref().len() as u64).to_le_bytes()).update(part.as_ref());
    }
    hasher.finalize().into()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub tool: Digest,
    pub options: Digest,
    pub image: Digest,
}

impl Key {
    pub fn parts(self) -> [Digest; 3] {
        [self.tool, self.options, self.image]
    }

    pub fn digest(self) -> Digest {
        digest("kerf result", self.parts())
    }
}

/// A tool whose inputs kerf knows. No other is cached.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    /// `llvm-spirv`, or `llc` in its place.
    Translator,
    /// `ocloc`
    GpuCompiler,
    /// `opencl-aot`
    CpuCompiler,
}

/// What a job may depend on beside its files.
pub struct Surroundings<'a> {
    pub variables: &'a [(OsString, OsString)],
    /// What kind of processor runs the job; `None` if that is unknown.
    pub processor: Option<&'a [u8]>,
    /// Whether a word names a file.
    pub is_file: &'a dyn Fn(&[u8]) -> bool,
}

/// With any of these a compiler writes or reads further files, or heeds variables of any name.
const UNCACHEABLE_VARIABLES: [&str; 6] = [
    "IGC_ShaderDump",
    "IGC_DumpTo",
    "IGC_ShaderOverride",
    "NEOReadDebugKeys",
    "CL_CONFIG_DUMP",
    "VOLCANO_",
];

impl Tool {
    pub fn of(foreach: &Foreach) -> Option<Self> {
        match tool_name(&foreach.program) {
            "llvm-spirv" | "llc" => Some(Self::Translator),
            "ocloc" => Some(Self::GpuCompiler),
            "opencl-aot" => Some(Self::CpuCompiler),
            _ => None,
        }
    }

    /// The starts of the names of the variables that change its output. Those that only choose a
    /// library are not among them, since the library itself is part of the tool.
    fn variables(self) -> &'static [&'static str] {
        match self {
            Self::Translator => &[],
            Self::GpuCompiler => &["IGC_"],
            Self::CpuCompiler => &["CL_CONFIG_", "IGC_"],
        }
    }

    /// The options part of the key for all jobs of a loop, or why they cannot be cached.
    pub fn options(
        self,
        foreach: &Foreach,
        surroundings: &Surroundings<'_>,
    ) -> Result<Digest, String> {
        if foreach.input_lists.len() != 1 || foreach.output_stem.is_none() {
            return Err("it does not turn one file into one other".into());
        }
        let starts_with_any = |name: &OsStr, starts: &[&str]| {
            starts.iter().any(|it| name.as_encoded_bytes().starts_with_str(it))
        };
        let mut variables: Vec<_> =
            surroundings.variables.iter().filter(|_| self != Self::Translator).collect();
        if let Some((name, _)) =
            variables.iter().find(|it| starts_with_any(&it.0, &UNCACHEABLE_VARIABLES))
        {
            return Err(format!("{} is set", name.display()));
        }
        variables.retain(|it| starts_with_any(&it.0, self.variables()));
        variables.sort();

        let words = foreach.words.iter().map(|it| word_digest(it, surroundings));
        let words = digest("kerf words", words.collect::<Result<Vec<_>, _>>()?);
        let names_processor = variables
            .iter()
            .any(|it| it.0 == "CL_CONFIG_CPU_TARGET_ARCH" && !it.1.is_empty())
            || foreach.words.iter().any(
                |it| matches!(it, Word::Fixed(it) if starts_with_any(it, &["-march=", "--march="])),
            );
        let processor = match self == Self::CpuCompiler && !names_processor {
            true => surroundings.processor.ok_or(
                "its code suits the processor that runs it, which is unknown; give it -march",
            )?,
            false => &[],
        };
        let variables = digest(
            "kerf variables",
            variables.iter().flat_map(|it| [&it.0, &it.1]).map(|it| it.as_encoded_bytes()),
        );
        let extension = foreach.output_extension.as_deref().unwrap_or_default().as_encoded_bytes();
        Ok(digest("kerf options", [&words[..], &variables, processor, extension]))
    }
}

fn word_digest(word: &Word, surroundings: &Surroundings<'_>) -> Result<Digest, String> {
    let parts = match word {
        Word::Fixed(text) => ["fixed".as_ref(), text.as_os_str(), "".as_ref()],
        Word::Varying { before, hole: Hole::Input(_), after } => {
            ["input".as_ref(), before.as_os_str(), after]
        }
        Word::Varying { before, hole: Hole::Output, after } => {
            ["output".as_ref(), before.as_os_str(), after]
        }
    };
    let parts = parts.map(OsStr::as_encoded_bytes);
    // The user's own words may make the tool read or write a file that the key knows nothing of.
    let pieces = parts[1..].iter().flat_map(|text| {
        let after_sign =
            text.iter().enumerate().filter(|it| b"=@".contains(it.1)).map(|it| &text[it.0 + 1..]);
        text.split(|byte| b" =,@\"'".contains(byte)).chain(after_sign).chain([*text])
    });
    for piece in pieces.filter(|it| !it.is_empty()) {
        if piece == b"-out_dir" || (surroundings.is_file)(piece) {
            return Err(format!("its options name another file, by '{}'", piece.as_bstr()));
        }
    }
    Ok(digest("kerf word", parts))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(command: &str, variables: &str, processor: Option<&str>) -> Result<Digest, String> {
        let args = format!("--in-file-list=IN --in-replace=IN --out-replace=OUT -- {command}");
        let foreach = Foreach::parse(&Vec::from_iter(args.split(' ').map(OsString::from))).unwrap();
        let pairs = variables.split_whitespace().filter_map(|it| it.split_once('='));
        let variables: Vec<_> = pairs.map(|it| (it.0.into(), it.1.into())).collect();
        let processor = processor.map(str::as_bytes);
        let surroundings =
            Surroundings { variables: &variables, processor, is_file: &|it| it == b"side.txt" };
        Tool::of(&foreach).unwrap().options(&foreach, &surroundings)
    }

    #[test]
    fn each_thing_that_a_tool_reads_changes_the_key() {
        let keys = [
            options("opencl-aot -o=OUT IN a b", "", Some("cpu")),
            options("opencl-aot -o=OUT IN ab", "", Some("cpu")),
            options("opencl-aot -o=OUT IN b a", "", Some("cpu")),
            options("opencl-aot -o=IN OUT a b", "", Some("cpu")),
            options("opencl-aot -x=OUT IN a b", "", Some("cpu")),
            options("opencl-aot -o=OUT IN a b", "", Some("other")),
            options("opencl-aot -o=OUT IN a b", "CL_CONFIG_X=1", Some("cpu")),
            options("opencl-aot -o=OUT IN a b", "CL_CONFIG_X=2", Some("cpu")),
            options("ocloc -o=OUT IN a b", "", None),
            options("ocloc -o=OUT IN a b", "IGC_X=1", None),
        ];
        let distinct =
            std::collections::BTreeSet::from_iter(keys.iter().map(|it| it.as_ref().unwrap()));
        assert_eq!(distinct.len(), keys.len());
    }

    #[test]
    fn nothing_else_does() {
        let plain = options("a/llvm-spirv -o OUT IN", "", None);
        assert_eq!(
            options("b/llvm-spirv -o OUT IN", "IGC_ShaderDumpEnable=1 HOME=x", Some("cpu")),
            plain
        );
        let fixed = options("opencl-aot OUT IN -march=avx2", "CL_CONFIG_A=1 CL_CONFIG_B=2", None);
        assert_eq!(
            options(
                "opencl-aot OUT IN -march=avx2",
                "CL_CONFIG_B=2 CL_CONFIG_A=1 OCL_ICD_VENDORS=/x",
                Some("cpu")
            ),
            fixed
        );
        assert!(plain.is_ok() && fixed.is_ok());
    }

    #[test]
    fn a_job_with_unknown_inputs_has_no_key() {
        for (command, variables, reason) in [
            ("ocloc OUT IN", "IGC_ShaderDumpEnable=1", "IGC_ShaderDumpEnable is set"),
            ("ocloc OUT IN", "NEOReadDebugKeys=1", "NEOReadDebugKeys is set"),
            ("ocloc OUT IN -out_dir x", "", "'-out_dir'"),
            ("llvm-spirv OUT IN @side.txt", "", "'side.txt'"),
            ("llvm-spirv OUT IN --list=a,side.txt", "", "'side.txt'"),
            ("opencl-aot OUT IN", "", "give it -march"),
        ] {
            let error = options(command, variables, None).unwrap_err();
            assert!(error.contains(reason), "{error}");
        }
    }
}
