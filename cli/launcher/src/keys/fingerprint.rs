//! What a key needs of a file: its digest, and which names of variables occur in it.
//!
//! A device compiler is hundreds of megabytes, so both are remembered under the file's stamp.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, io};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::stamp::Stamp;
use crate::cache::{Cache, Digest, digest};

/// A file that changed more recently may change again within the same tick of its clock.
const SETTLING_TIME: Duration = Duration::from_secs(3);

/// Any shorter name is somewhere in a large program by chance, so it counts only at the end of a string.
const MIN_DISTINCTIVE_LENGTH: usize = 8;

const MOST_NAMES_KEPT: usize = 1000;

/// Inodes mean something on one machine only, and the cache may serve several.
static MACHINE: LazyLock<Option<Vec<u8>>> =
    LazyLock::new(|| fs::read("/proc/sys/kernel/random/boot_id").ok());

/// How a name occurs in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occurrence {
    Absent,
    /// Within other text. A linker may have merged it with a longer string.
    Partial,
    /// As a string of its own.
    Whole,
}

pub struct Fingerprint {
    pub contents: Digest,
    /// For each of the names that were asked for.
    pub occurrences: Vec<Occurrence>,
}

impl Fingerprint {
    pub fn of(path: &Path, stamp: &Stamp, names: &[&[u8]], cache: &Cache) -> io::Result<Self> {
        let is_settled = stamp.last_change().elapsed().is_ok_and(|age| age > SETTLING_TIME);
        let key = MACHINE
            .as_deref()
            .filter(|_| is_settled)
            .map(|machine| digest("kerf fingerprint", [machine, format!("{stamp:?}").as_bytes()]));
        // The cache may be shared, so it gets only digests of the names in this environment.
        let hidden = Vec::from_iter(names.iter().map(|name| *blake3::hash(name).as_bytes()));
        let stored = key.and_then(|key| cache.recall(key));
        let [contents, known] = stored.unwrap_or_default();
        let mut known = decode(&known);
        let occurrences = hidden.iter().map(|name| known.get(name).copied()).collect();
        if let (Ok(contents), Some(occurrences)) = (contents.try_into(), occurrences) {
            return Ok(Self { contents, occurrences });
        }

        let bytes = fs::read(path)?;
        let (contents, occurrences) =
            rayon::join(|| blake3::hash(&bytes).into(), || search(&bytes, names));
        let this = Self { contents, occurrences: occurrences? };
        if let Some(key) = key.filter(|_| Stamp::of(path).as_ref() == Some(stamp)) {
            if known.len() > MOST_NAMES_KEPT {
                known.clear();
            }
            known.extend(hidden.into_iter().zip(this.occurrences.iter().copied()));
            cache.remember(key, [&this.contents, &encode(&known)]);
        }
        Ok(this)
    }
}

fn search(bytes: &[u8], names: &[&[u8]]) -> io::Result<Vec<Occurrence>> {
    let mut occurrences = vec![Occurrence::Absent; names.len()];
    if names.is_empty() {
        return Ok(occurrences);
    }
    let pattern = |name: &&[u8]| match name.len() < MIN_DISTINCTIVE_LENGTH {
        true => [name, &b"\0"[..]].concat(),
        false => name.to_vec(),
    };
    let mut builder = AhoCorasick::builder();
    let searcher = builder.kind(Some(AhoCorasickKind::DFA)).build(names.iter().map(pattern));
    for found in searcher.map_err(io::Error::other)?.find_overlapping_iter(bytes) {
        let (index, start) = (found.pattern().as_usize(), found.start());
        let is_whole = bytes[..start].last().is_none_or(|byte| !byte.is_ascii_graphic())
            && bytes.get(start + names[index].len()) == Some(&0);
        let occurrence = if is_whole { Occurrence::Whole } else { Occurrence::Partial };
        occurrences[index] = occurrences[index].max(occurrence);
    }
    Ok(occurrences)
}

fn encode(known: &BTreeMap<Digest, Occurrence>) -> Vec<u8> {
    known
        .iter()
        .flat_map(|(name, &occurrence)| name.iter().copied().chain([occurrence as u8]))
        .collect()
}

fn decode(bytes: &[u8]) -> BTreeMap<Digest, Occurrence> {
    let entry = |[name @ .., occurrence]: &[u8; blake3::OUT_LEN + 1]| {
        let all = [Occurrence::Absent, Occurrence::Partial, Occurrence::Whole];
        Some((*name, *all.get(usize::from(*occurrence))?))
    };
    bytes.as_chunks().0.iter().filter_map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::Occurrence::{Absent, Partial, Whole};

    #[test]
    fn a_short_name_counts_only_at_the_end_of_a_string() {
        let bytes = b"\0LANG\0-DWORK\0STYLE\0xLONG_NAMEx";
        let names = ["LANG", "WORK", "STY", "LONG_NAME", "OTHER_NAME"].map(str::as_bytes);
        assert_eq!(
            super::search(bytes, &names).unwrap(),
            [Whole, Partial, Absent, Partial, Absent]
        );
    }
}
