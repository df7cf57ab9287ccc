//! Any bytes give an error of one line, or device code of a bounded size.
#![no_main]

use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match kerf_offload::read(Cursor::new(bytes)) {
        Ok(file) => {
            let sizes = file.members.iter().flat_map(|member| {
                let bundles = member.bundles.iter().map(|bundle| bundle.bytes.len());
                bundles.chain(member.images.iter().map(|image| image.bytes.len()))
            });
            // Sections may overlap fourfold, and so may the images within each.
            assert!(sizes.sum::<usize>() <= 16 * bytes.len());
        }
        Err(error) => assert_eq!(error.to_string().lines().count(), 1),
    }
});
