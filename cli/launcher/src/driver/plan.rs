//! Reading what a clang driver prints for `-###`.
//!
//! ```text
//! clang version 21.0.0                                  the header, up to the first job
//! Target: x86_64-unknown-linux-gnu
//! clang: warning: argument unused [-Wunused]            a message for the user
//! "bin/clang-offload-bundler" "-list"                   something that it ran while planning
//!  "bin/llvm-link" "a b.bc" "-o" "say \"hi\".bc"        a job: a space, then quoted words
//! ```
//!
//! A word may hold a raw line break, so jobs are read by their quotes and not by lines.

use std::ffi::OsString;

use bstr::{ByteSlice, ByteVec};

use crate::Job;

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// The lines before `Target:`.
    pub version: String,
    /// The driver's warnings and notes.
    pub messages: Vec<u8>,
    /// In an order in which they can run.
    pub jobs: Vec<Job>,
}

const HEADER_KEYS: [&str; 7] = [
    "Target:",
    "Thread model:",
    "InstalledDir:",
    "Build config:",
    "Configuration file:",
    "System configuration file directory:",
    "User configuration file directory:",
];

/// The plan, or what in it is not understood.
pub fn parse(mut text: &[u8]) -> Result<Plan, String> {
    let (mut plan, mut is_past_version) = (Plan::default(), false);
    while !text.is_empty() {
        if let [b' ', b'"', ..] | [b'"', ..] = text {
            let is_job = text[0] == b' ';
            let words = quoted_words(&mut text)?;
            plan.jobs.extend(Job::from_words(words).filter(|_| is_job));
            continue;
        }
        let line = text.lines_with_terminator().next().unwrap_or(text);
        text = &text[line.len()..];
        let is_message =
            ["warning: ", "note: ", "remark: "].iter().any(|label| line.contains_str(label));
        if HEADER_KEYS.iter().any(|key| line.starts_with_str(key)) {
            is_past_version = true;
        } else if is_message {
            plan.messages.extend(line);
        } else if !is_past_version {
            plan.version += &line.to_str_lossy();
        } else if !matches!(line.trim_ascii(), b"" | b"(in-process)") {
            return Err(format!("the plan has the line {:?}", line.trim_ascii().as_bstr()));
        }
    }
    Ok(plan)
}

/// Takes the words up to the end of the line.
fn quoted_words(text: &mut &[u8]) -> Result<Vec<OsString>, String> {
    let mut words = Vec::new();
    loop {
        *text = match *text {
            [b' ' | b'\r', rest @ ..] => rest,
            [b'"', rest @ ..] => {
                let (word, rest) =
                    quoted_word(rest).ok_or("a quote in the plan is never closed")?;
                words.push(word.into_os_string().map_err(|_| "a word in the plan is not Unicode")?);
                rest
            }
            [b'\n', rest @ ..] | rest @ [] => {
                *text = rest;
                return Ok(words);
            }
            rest => {
                let rest = rest.lines().next().unwrap_or_default().as_bstr();
                return Err(format!("a job in the plan ends in {rest:?}"));
            }
        };
    }
}

/// The word up to its closing quote, and what follows that.
fn quoted_word(mut text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut word = Vec::new();
    loop {
        text = match text {
            [b'"', rest @ ..] => return Some((word, rest)),
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
                word.push(*byte);
                rest
            }
            [] => return None,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jobs_are_read_by_their_quotes() {
        let printed = "cc: warning: early\nVendor 1.0\nTarget: x\r\nInstalledDir: /b\n\"/b/probe\" \"-list\" \n \
                       (in-process)\n \"/b/one\" \"a b\" \"\\\"\\\\\\$`'\" \"\"\r\ncc: note: late\n \"two\" \"x\n \\\"y\"";
        let job = |words: &[&str]| Job::from_words(words.iter().map(OsString::from)).unwrap();
        let expected = Plan {
            version: "Vendor 1.0\n".into(),
            messages: b"cc: warning: early\ncc: note: late\n".into(),
            jobs: vec![job(&["/b/one", "a b", "\"\\$`'", ""]), job(&["two", "x\n \"y"])],
        };
        assert_eq!(parse(printed.as_bytes()), Ok(expected));
    }

    #[test]
    fn anything_else_is_not_understood() {
        for (rest, reason) in [
            (" \"a\" || (exit 0)\n", "a job in the plan ends in \"|| (exit 0)\""),
            (" \"a", "a quote in the plan is never closed"),
            (
                " Arguments passed via response file:\n",
                "the plan has the line \"Arguments passed via response file:\"",
            ),
        ] {
            assert_eq!(parse(format!("Target: x\n{rest}").as_bytes()), Err(reason.into()));
        }
    }
}
