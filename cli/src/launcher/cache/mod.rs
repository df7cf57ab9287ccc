//! The cache of per-image jobs. A wrong hit is a miscompile, so whatever is in doubt is not cached.

mod fingerprint;
mod history;
mod key;
mod libraries;
mod loader;
mod loop_cache;
mod options;
mod settings;
mod stamp;
mod store;
mod tool;
mod toolchain;
mod upkeep;
mod variables;

use std::env;
use std::path::PathBuf;

use etcetera::BaseStrategy;

pub use self::key::Key;
pub use self::loop_cache::{LoopCache, Machine, Outcome, Watch};
pub use self::store::{Shelf, Store};
use crate::failure::{Failure, Result};

const FOLDER_VARIABLE: &str = "KERF_CACHE_DIR";
const SIZE_VARIABLE: &str = "KERF_CACHE_SIZE";
const DEFAULT_SIZE: u64 = 5 << 30;

/// The store that the environment selects.
pub fn open() -> Result<Store> {
    let variable = |name| env::var_os(name).filter(|it| !it.is_empty());
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("kerf"));
    let folder = variable(FOLDER_VARIABLE).map(PathBuf::from).or_else(usual);
    let folder = folder.ok_or_else(|| {
        Failure::usage(format_args!("there is no home folder; set {FOLDER_VARIABLE}"))
    })?;
    let limit = variable(SIZE_VARIABLE)
        .map_or(Ok(DEFAULT_SIZE), |it| parse_size::parse_size(it.as_encoded_bytes()));
    let limit = limit.map_err(|_| {
        Failure::usage(format_args!("{SIZE_VARIABLE} is not a size such as 500MB or 5GiB"))
    })?;
    Ok(Store::new(folder, limit))
}
