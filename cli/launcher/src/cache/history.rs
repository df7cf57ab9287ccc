//! Why a job missed: how its key differs from the nearest earlier one for the same kernels.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use bstr::ByteSlice;

use super::counts::MissReason;
use super::key::{Digest, Key, digest};
use super::store::{Shelf, Store};

/// Enough for a few targets and configurations that share a cache.
const KEYS_KEPT: usize = 16;

/// The variables part of a key: a line for each, with its name and the digest of its value.
#[derive(Clone)]
pub struct VariableList(Vec<u8>);

impl VariableList {
    pub fn new(variables: &BTreeMap<OsString, Digest>) -> Self {
        let line = |(name, value): (&OsString, &Digest)| {
            let value = blake3::Hash::from(*value).to_hex();
            [name.as_encoded_bytes(), b"=", value.as_bytes(), b"\0"].concat()
        };
        Self(variables.iter().flat_map(line).collect())
    }

    pub fn digest(&self) -> Digest {
        digest("kerf variables", [&self.0])
    }

    /// The names of those that differ.
    fn changes(&self, other: &Self) -> BTreeSet<String> {
        let [own, others] = [self, other].map(|list| BTreeSet::from_iter(list.0.split_str("\0")));
        let names = own.symmetric_difference(&others).filter_map(|line| line.rsplit_once_str("="));
        names.map(|halves| halves.0.to_str_lossy().into_owned()).collect()
    }
}

/// Notes that a tool ran with `key` for these kernels, and says why it had to.
pub fn explain_and_record(
    store: &Store,
    tool: &str,
    kernels: &[u8],
    key: Key,
    variables: &VariableList,
) -> (MissReason, String) {
    let subject = digest("kerf earlier keys", [tool.as_bytes(), kernels]);
    let [known] = store.get(Shelf::History, subject).unwrap_or_default();
    let mut keys: Vec<[Digest; 4]> = known.as_chunks().0.as_chunks().0.to_vec();
    let distance =
        |old: &&[Digest; 4]| old.iter().zip(key.parts()).filter(|pair| *pair.0 != pair.1).count();
    let explanation = match keys.iter().min_by_key(distance) {
        Some(&nearest) => explain(store, Key::from_parts(nearest), key, variables),
        None => (MissReason::New, "the image is new".into()),
    };
    keys.retain(|other| *other != key.parts());
    keys.insert(0, key.parts());
    keys.truncate(KEYS_KEPT);
    store.put(Shelf::History, subject, [keys.as_flattened().as_flattened()]);
    if store.get::<1>(Shelf::History, key.variables).is_none() {
        store.put(Shelf::History, key.variables, [&variables.0]);
    }
    explanation
}

fn explain(store: &Store, old: Key, new: Key, variables: &VariableList) -> (MissReason, String) {
    let mut changes = Vec::new();
    changes.extend((old.tool != new.tool).then(|| (MissReason::Tool, "the tool".to_owned())));
    changes.extend(
        (old.options != new.options).then(|| (MissReason::Options, "the options".to_owned())),
    );
    if old.variables != new.variables {
        let names = match store.get(Shelf::History, old.variables) {
            Some([list]) => variables.changes(&VariableList(list)),
            None => ["a variable".into()].into(),
        };
        changes.extend(names.into_iter().map(|name| (MissReason::Variables, name)));
    }
    changes.extend((old.image != new.image).then(|| (MissReason::Image, "the image".to_owned())));
    let (reasons, names): (Vec<_>, Vec<_>) = changes.into_iter().unzip();
    match reasons.first() {
        Some(&reason) => (reason, format!("{} changed", names.join(" and "))),
        None => (MissReason::Lost, "its result was trimmed, damaged or never kept".into()),
    }
}
