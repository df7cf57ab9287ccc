//! The bytes of an entry, which are the same in the folder and on a server.
//!
//! An entry is [`MAGIC`], a checksum, and its fields, each after its length as 64 bits, low byte first.
//! The checksum covers the key too, so an entry under another's name is as good as none.

use super::key::{Digest, digest};

pub(super) const MAGIC: &[u8] = b"kerf cache 1\n";

pub(super) fn encode<const N: usize>(key: Digest, fields: [&[u8]; N]) -> Vec<u8> {
    let mut bytes = [MAGIC, &checksum(key, &fields)].concat();
    for field in fields {
        bytes.extend((field.len() as u64).to_le_bytes());
        bytes.extend(field);
    }
    bytes
}

/// `None` if it is damaged.
pub(super) fn decode<const N: usize>(key: Digest, bytes: &[u8]) -> Option<[Vec<u8>; N]> {
    let (stated, mut rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    let mut fields = Vec::new();
    while let Some((len, after)) = rest.split_first_chunk() {
        let (field, after) = after.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
        fields.push(field);
        rest = after;
    }
    let fields: [_; N] = fields.try_into().ok()?;
    (rest.is_empty() && checksum(key, &fields) == *stated).then(|| fields.map(<[u8]>::to_vec))
}

fn checksum<const N: usize>(key: Digest, fields: &[&[u8]; N]) -> Digest {
    digest("kerf entry", [&key[..]].iter().chain(fields))
}
