//! The device code in the inputs of a host link, as the new driver would take it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use kerf_offload::{FileKind, HostFile};
use rayon::prelude::*;

use crate::front_end::host_link::HostLink;
use crate::steps::module_of;
use crate::workspace::Item;

pub(super) struct DeviceCode {
    pub first_object: PathBuf,
    /// By the name that the old driver has for a target's bundles: those of objects, then those of archives.
    pub modules: BTreeMap<String, Vec<Item>>,
    /// The words of all their options for the device compiler.
    pub options: BTreeSet<String>,
}

pub(super) fn words(options: &str) -> impl Iterator<Item = &str> {
    options.split([' ', '"']).filter(|word| !word.is_empty())
}

fn read(path: &Path) -> Result<HostFile, String> {
    let problem = |problem: &dyn std::fmt::Display| format!("'{}': {problem}", path.display());
    let file = kerf_offload::read(File::open(path).map_err(|error| problem(&error))?)
        .map_err(|error| problem(&error))?;
    for member in &file.members {
        if matches!(member.kind, FileKind::Bitcode | FileKind::Container)
            || !member.bundles.is_empty()
        {
            return Err(problem(&"it is bitcode, or was compiled by the old driver"));
        }
        if member
            .images
            .iter()
            .any(|image| !image.is_sycl_bitcode || !image.triple.starts_with("spir64"))
        {
            return Err(problem(&"its device code is not SYCL bitcode for a SPIR target"));
        }
    }
    Ok(file)
}

impl DeviceCode {
    /// `None` if there is none.
    pub fn of(link: &HostLink<'_>) -> Result<Option<Self>, String> {
        // Build systems repeat an archive, and may spell it differently each time.
        let mut seen = BTreeSet::new();
        let mut paths = Vec::from_iter(link.inputs.iter().filter_map(|&input| link.find(input)));
        paths.retain(|path| seen.insert(path.canonicalize().unwrap_or(path.clone())));
        let files = paths.par_iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
        let mut files = Vec::from_iter(paths.iter().zip(files));
        files.retain(|(_, file)| file.members.iter().any(|member| !member.images.is_empty()));
        files.sort_by_key(|(_, file)| file.kind == FileKind::Archive);

        let Some((first_object, first)) = files.first() else { return Ok(None) };
        if first.kind == FileKind::Archive {
            return Err("only archives have device code".into());
        }
        let mut code = Self {
            first_object: first_object.into(),
            modules: BTreeMap::new(),
            options: BTreeSet::new(),
        };
        for (path, HostFile { kind, members }) in files {
            for member in members {
                for image in member.images {
                    let bundle = Vec::from_iter(
                        ["sycl", &image.triple].into_iter().chain(image.arch.as_deref()),
                    )
                    .join("-");
                    if kind == FileKind::Archive && !code.modules.contains_key(&bundle) {
                        match link.has_whole_archives {
                            true => {
                                return Err(format!(
                                    "'{}' has a target that no object has",
                                    path.display()
                                ));
                            }
                            false => continue,
                        }
                    }
                    code.options.extend(
                        words(&image.compile_options)
                            .chain(words(&image.link_options))
                            .map(Into::into),
                    );
                    code.modules.entry(bundle).or_default().push(module_of(
                        path,
                        member.name.as_deref(),
                        image.bytes,
                    ));
                }
            }
        }
        Ok(Some(code))
    }
}
