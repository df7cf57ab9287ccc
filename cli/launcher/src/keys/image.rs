//! The image's part of a key.

use kerf_ir::Module;

use crate::Settings;
use crate::cache::{Digest, digest};
use crate::process::panics;
use crate::workspace::{Format, Item};

/// `bytes` are those of `image`.
///
/// kerf's own images are canonical already. One that a stock tool wrote is made so only for its key: the
/// next tool still gets the very file, so nothing rests on kerf's writer for a release that was never tried.
pub fn image_digest(image: &Item, bytes: &[u8], settings: &Settings) -> Digest {
    let canonical = |format: Format| {
        let module = Module::read(bytes).ok()?;
        image.origin.iter().for_each(|origin| origin.learn_source(&module));
        module.verify().ok()?;
        format.encode(&kerf_splitter::canonical_form(module)).ok()
    };
    // Images with one canonical form need not compile to the same bytes, which `--check-cache` expects.
    let format = image.format_of_file().filter(|_| !settings.check_cache);
    match format.and_then(|format| panics::catch(|| canonical(format)).ok()?) {
        Some(canonical) => digest("kerf canonical form", [canonical]),
        None => blake3::hash(bytes).into(),
    }
}
