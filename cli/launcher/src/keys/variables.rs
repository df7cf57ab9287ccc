//! Which environment variables belong in a key: each one that the tool could read.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::fingerprint::Occurrence;
use super::settings;
use super::tool::Tool;
use crate::cache::SECRET_VARIABLES;

/// These differ between shells, users and CI jobs, and are known not to change a tool's output.
const SESSION_VARIABLES: &str = "_ PWD OLDPWD SHLVL TERM COLORTERM COLUMNS LINES HOME USER LOGNAME HOSTNAME CI TMPDIR TMP TEMP \
    XDG_CACHE_HOME XDG_RUNTIME_DIR";

/// A library that one of these selects is itself in the key. No job reads a header or links an archive.
const SEARCH_PATHS: &str = "PATH LD_LIBRARY_PATH OCL_ICD_FILENAMES OCL_ICD_VENDORS OPENCL_VENDOR_PATH \
    CONDA_PREFIX NLSPATH LIBRARY_PATH COMPILER_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH \
    ONEAPI_ROOT CMPLR_ROOT TBBROOT MKLROOT IPPROOT IPPCRYPTOROOT DAALROOT DALROOT CUDA_PATH ROCM_PATH \
    HIP_PATH";

/// With one of these the loader's trace would be incomplete, or is the user's own.
const LOADER_VARIABLES: [&str; 4] = ["LD_AUDIT", "LD_DEBUG", "LD_DEBUG_OUTPUT", "LD_PROFILE"];

#[derive(Debug)]
pub struct Variable {
    pub name: OsString,
    pub value: OsString,
}

impl Variable {
    /// All that are not known to be harmless, by name. The error says why one rules out caching.
    pub fn candidates(tool: Tool) -> Result<Vec<Self>, String> {
        let harmless = Vec::from_iter(
            SESSION_VARIABLES.split(' ').chain(SEARCH_PATHS.split(' ')).chain(SECRET_VARIABLES),
        );
        let all = env::vars_os().filter(|(name, _)| !harmless.iter().any(|known| name == known));
        let mut all = Vec::from_iter(all.map(|(name, value)| Self { name, value }));
        all.sort_by(|a, b| a.name.cmp(&b.name));
        match all.iter().find(|variable| variable.rules_out_caching(tool)) {
            Some(variable) => Err(format!("{} is set", variable.name.display())),
            None => Ok(all),
        }
    }

    fn rules_out_caching(&self, tool: Tool) -> bool {
        let (name, value) = (self.name.as_encoded_bytes(), self.value.as_encoded_bytes());
        LOADER_VARIABLES.iter().any(|name| self.name == *name)
            || (self.has_prefix_of(tool) && !settings::touches_no_file(name, value))
    }

    fn has_prefix_of(&self, tool: Tool) -> bool {
        tool.prefixes().iter().any(|prefix| self.name.as_encoded_bytes().starts_with_str(prefix))
    }

    /// The paths that the tool could take from the value, or `None` if it cannot read the variable.
    /// What is in a folder cannot be followed, so that is an error.
    pub fn paths(
        &self,
        tool: Tool,
        occurrence: Occurrence,
    ) -> Result<Option<Vec<PathBuf>>, String> {
        if occurrence == Occurrence::Absent && !self.has_prefix_of(tool) {
            return Ok(None);
        }
        let value = self.value.as_encoded_bytes();
        let pieces = [value].into_iter().chain(value.split(|byte| b" :;,=@\"'".contains(byte)));
        let pieces = indexmap::IndexSet::<_>::from_iter(pieces.filter(|piece| !piece.is_empty()));
        let paths =
            Vec::from_iter(pieces.into_iter().map(|piece| piece.to_path_lossy().into_owned()));
        // A name within other text is mostly there by chance, so it does not rule out caching.
        if occurrence == Occurrence::Whole
            && paths.iter().any(|path| path.exists() && !path.is_file())
        {
            return Err(format!("{} names a folder or a device", self.name.display()));
        }
        Ok(Some(paths))
    }
}
