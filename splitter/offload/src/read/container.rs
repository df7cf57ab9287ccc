//! The old driver's bundles in a file that is not ELF.
//!
//! After the magic comes a count, and for each bundle three words and its name:
//!
//! ```text
//! __CLANG_OFFLOAD_BUNDLE__  2
//!     offset size 27 sycl-spir64-unknown-unknown
//!     offset size 29 host-x86_64-unknown-linux-gnu
//! ```

use std::io::{Read, Seek};

use rustc_hash::FxHashSet;

use super::allowance::Allowance;
use super::extent::Extent;
use super::{is_host_bundle, text, without_device_code};
use crate::{BUNDLE_MAGIC, Bundle, FileKind, Member, ReadError};

const LIST: &str = "the list of bundles";

pub fn read(file: &mut (impl Read + Seek), whole: Extent) -> Result<Member, ReadError> {
    let mut member = without_device_code(FileKind::Container);
    let (mut allowance, mut names) = (Allowance::for_size(whole.size), FxHashSet::default());
    let [count] = whole.read_words(file, BUNDLE_MAGIC.len() as u64, LIST)?;
    let mut position = BUNDLE_MAGIC.len() as u64 + 8;
    for _ in 0..count {
        let [offset, size, name_size] = whole.read_words(file, position, LIST)?;
        let name = text(&whole.part(position + 24, name_size, LIST)?.read(file)?)?;
        position += 24 + name_size;
        let contents = whole.part(offset, size, "a bundle")?;
        if !names.insert(name.clone()) {
            return Err(ReadError::damaged("two bundles have the same name"));
        }
        if !is_host_bundle(&name) {
            allowance.spend(size)?;
            member.bundles.push(Bundle { name, bytes: contents.read(file)? });
        }
    }
    Ok(member)
}
