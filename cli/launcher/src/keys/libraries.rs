//! Finding all the libraries of a tool, from the requests that its earlier jobs made of the loader.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::loader::{Loader, Request};

/// Requests in a form that holds wherever the tool is installed. A caller goes by its file's name, and
/// a library beside it by `$ORIGIN/NAME`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Requests(BTreeSet<Request>);

impl Requests {
    /// `icds` are looked up anew in each link, so the requests for them are left out.
    pub fn with(&self, made: &BTreeSet<Request>, icds: &[Vec<PathBuf>]) -> Self {
        let is_icd = |request: &Request| icds.iter().flatten().any(|icd| *icd == request.library);
        let movable = |Request { caller, library }: &Request| {
            let beside = caller.parent().filter(|folder| folder.is_absolute());
            let beside = beside.and_then(|folder| library.strip_prefix(folder).ok());
            Request {
                caller: caller.file_name().unwrap_or_default().into(),
                library: beside
                    .map_or_else(|| library.clone(), |rest| Path::new(BESIDE).join(rest)),
            }
        };
        let made = made.iter().filter(|request| !is_icd(request)).map(movable);
        Self(self.0.iter().cloned().chain(made).collect())
    }

    pub fn union(&self, other: Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let paths = self.0.iter().flat_map(|request| [&request.caller, &request.library]);
        paths
            .flat_map(|path| [path.as_os_str().as_encoded_bytes(), b"\0"])
            .flatten()
            .copied()
            .collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let paths =
            Vec::from_iter(bytes.split_str("\0").map(|path| path.to_path_lossy().into_owned()));
        let request = |[caller, library]: &[PathBuf; 2]| Request {
            caller: caller.clone(),
            library: library.clone(),
        };
        Self(paths.as_chunks().0.iter().map(request).collect())
    }
}

/// The loader's own word for the folder of the caller.
const BESIDE: &str = "$ORIGIN";

/// The program and its libraries, in groups whose order does not depend on where the files lie.
///
/// The loader looks for a library along the search path of the caller of `dlopen`, and perhaps along
/// that of the program. So each request is resolved with both, and both answers count. `icds` are the
/// installed OpenCL implementations, for each place in which the OpenCL loader looks.
pub fn find(
    loader: &Loader,
    program: &Path,
    requests: &Requests,
    icds: &[Vec<PathBuf>],
) -> Result<Vec<Vec<PathBuf>>, String> {
    // The loader takes the program's own folder from its real path.
    let real = program.canonicalize().map_err(|_| "it cannot be read")?;
    let mut groups = vec![[vec![program.to_owned()], loader.list(&real, &[])?].concat()];
    let mut found = BTreeMap::new();
    for place in icds {
        let mut group = Vec::new();
        for icd in place {
            if !found.contains_key(icd) {
                found.insert(icd, open(loader, &real, std::slice::from_ref(icd))?);
            }
            group.extend_from_slice(&found[icd]);
        }
        groups.push(group);
    }

    let (mut all_opened, mut asked) = (Vec::new(), BTreeSet::new());
    let mut next = 0;
    while let Some(callers) = groups.get(next).cloned() {
        next += 1;
        for caller in callers.iter().filter(|&caller| asked.insert(caller.clone())) {
            let own = requests
                .0
                .iter()
                .filter(|request| caller.file_name() == Some(request.caller.as_os_str()));
            let placed = |request: &Request| match request.library.strip_prefix(BESIDE) {
                Ok(rest) => caller.with_file_name(rest),
                Err(_) => request.library.clone(),
            };
            let opened = Vec::from_iter(own.map(placed));
            if !opened.is_empty() {
                groups.push(open(loader, if caller == program { &real } else { caller }, &opened)?);
                all_opened.extend(opened);
            }
        }
    }
    if !all_opened.is_empty() {
        groups.push(loader.list(&real, &Vec::from_iter(all_opened.iter().map(PathBuf::as_path)))?);
    }
    Ok(groups)
}

/// What `caller` gets by opening these libraries.
fn open(loader: &Loader, caller: &Path, libraries: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let (by_path, by_name): (Vec<_>, Vec<_>) = libraries
        .iter()
        .map(PathBuf::as_path)
        .partition(|library| library.components().count() > 1);
    let mut files = if by_name.is_empty() { Vec::new() } else { loader.list(caller, &by_name)? };
    for library in by_path.into_iter().filter(|path| path.is_file()) {
        files.push(library.to_owned());
        files.extend(loader.list(library, &[])?);
    }
    Ok(files)
}
