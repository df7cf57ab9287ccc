//! Which layout of images a program's SYCL runtime expects. The wrong one crashes the program.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use clap_lex::OsStrExt;
use kerf_offload::Layout;
use kerf_splitter::Compat;

use super::host_link::{HostLink, Input};
use crate::driver::release::{Release, UNTRIED};
use crate::naming::printable;

/// Since late 2026 host objects call a function of this name, which only the stock wrapper defines.
const REGISTRATION_HOOK: &str = "__sycl_registerlib_";

/// `objects` are further inputs, whose host parts the link has as temporary files. The error says why
/// the layout is not known for sure.
pub(super) fn layout(
    link: &HostLink<'_>,
    release: Release,
    objects: &[PathBuf],
) -> Result<Layout, String> {
    let compat = release.compat().ok_or(UNTRIED)?;
    let soname = soname(link)?;
    let unknown = || format!("kerf does not know the runtime {}", printable(&soname));
    let layout = Layout::of_runtime(&soname).ok_or_else(unknown)?;
    // The runtime got its new name some weeks before its new layout.
    if (layout == Layout::V3) != (compat == Compat::Mid2026) {
        return Err(format!(
            "the runtime {} is not that of the compiler's release",
            printable(&soname)
        ));
    }
    match layout == Layout::V3 && calls_hook(link, objects) {
        true => Err("the objects register their images in a way that kerf does not know".into()),
        false => Ok(layout),
    }
}

/// A build system may name the runtime by its path as well. All have to agree.
fn soname(link: &HostLink<'_>) -> Result<Vec<u8>, String> {
    let is_runtime = |input: &&Input<'_>| {
        let starts_like = |name: &std::ffi::OsStr, starts: &[&str]| {
            starts.iter().any(|start| name.starts_with(start))
        };
        match **input {
            Input::Library(name) => {
                name == "sycl"
                    || starts_like(name, &["sycl-preview", ":libsycl.", ":libsycl-preview"])
            }
            Input::File(path) => path
                .file_name()
                .is_some_and(|name| starts_like(name, &["libsycl.", "libsycl-preview"])),
        }
    };
    let read =
        |&input: &Input<'_>| kerf_offload::soname(File::open(link.find(input)?).ok()?).ok()?;
    let mut sonames = BTreeSet::from_iter(link.inputs.iter().filter(is_runtime).map(read));
    let only = sonames.pop_first().flatten().filter(|_| sonames.is_empty() && link.is_final());
    only.ok_or("kerf cannot tell which SYCL runtime the program gets".into())
}

fn calls_hook(link: &HostLink<'_>, objects: &[PathBuf]) -> bool {
    let Ok(search) = AhoCorasick::new([REGISTRATION_HOOK]) else { return true };
    let has_hook = |path: &Path| {
        File::open(path).is_ok_and(|file| search.stream_find_iter(file).next().is_some())
    };
    let mut files =
        link.inputs.iter().filter_map(|&input| link.find(input)).chain(objects.iter().cloned());
    files.any(|path| path.extension() != Some("so".as_ref()) && has_hook(&path))
}
