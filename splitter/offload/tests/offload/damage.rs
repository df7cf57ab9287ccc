//! Cut-off and damaged input gives an error, or no more than the file can hold.

use std::io::Cursor;

use kerf_offload::{Image, ReadError};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::fixtures::*;
use crate::{WRAPPER, read};

fn samples() -> Vec<Vec<u8>> {
    let entry = Entry::sycl(&[("triple", "spir64"), ("arch", "pvc")], b"code");
    let old = old_object(&[(SPIR64, b"code")]);
    let new = new_object(&[offload_binary(1, &[entry]), offload_binary(2, &[entry; 2])].concat());
    vec![archive(&[("a.o", &old)]), old, new, container(&[(HOST, b"host"), (SPIR64, b"code")])]
}

#[test]
fn every_cut_is_noticed() {
    for sample in samples() {
        // A file that ends within its magic number is of no known kind.
        for size in 24..sample.len() {
            assert!(read(&sample[..size]).is_err(), "{size} of {}", sample.escape_ascii());
        }
    }
    let binary = offload_binary(2, &[Entry::sycl(&[], b"code")]);
    for size in 1..binary.len() {
        assert!(matches!(read(&new_object(&binary[..size])), Err(ReadError::Damaged(_))), "{size}");
    }
}

#[test]
fn entries_that_all_name_one_image_are_refused() {
    let mut entries = [Entry::sycl(&[], b""); 100];
    entries[0].bytes = &[0; 10_000];
    let mut binary = offload_binary(2, &entries);
    for index in 1..entries.len() {
        binary.copy_within(32..72, 32 + 40 * index);
    }
    assert!(read(&new_object(&binary)).unwrap_err().to_string().ends_with("its parts overlap"));
}

fn damaged(samples: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![Just(0), Just(0xFF), any::<u8>()];
    let edits = prop::collection::vec((any::<Index>(), 1..=8usize, byte), 1..4);
    (select(samples), edits).prop_map(|(mut bytes, edits)| {
        for (place, length, byte) in edits {
            let start = place.index(bytes.len());
            bytes[start..].iter_mut().take(length).for_each(|old| *old = byte);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_gives_one_line_or_bounded_code(bytes in damaged(samples())) {
        match read(&bytes) {
            Ok(file) => {
                let sizes = file.members.iter().flat_map(|member| {
                    let bundles = member.bundles.iter().map(|bundle| bundle.bytes.len());
                    bundles.chain(member.images.iter().map(|image| image.bytes.len()))
                });
                prop_assert!(sizes.sum::<usize>() <= 4 * bytes.len());
            }
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
        prop_assert!(!matches!(kerf_offload::soname(Cursor::new(&bytes)), Ok(Some(_))));
    }

    #[test]
    fn damaged_properties_give_one_line_or_an_object(
        text in damaged(vec![b"[set]\nn=1|7\nbits=2|gAAAAAAAAAQYzFmb\n[empty]\n".to_vec()]),
    ) {
        match WRAPPER.wrap(&[Image { code: b"code", symbols: None, properties: Some(&text) }]) {
            Ok(object) => {
                prop_assert_eq!(&read(&object).unwrap().members[0].bundles[0].bytes, b"code");
            }
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
    }
}
