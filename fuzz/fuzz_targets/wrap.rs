//! Any symbol list and property file give an error, or an object that holds the image.
#![no_main]

use std::io::Cursor;

use kerf_offload::{Image, ImageFormat, Layout, Wrapper};

libfuzzer_sys::fuzz_target!(init: kerf_fuzz::use_one_thread(), |text: &[u8]| {
    let wrapper = Wrapper {
        layout: Layout::V2,
        target: "spir64",
        compile_options: b"",
        link_options: b"",
        format: ImageFormat::None,
        compression: None,
    };
    let image = Image { code: text, symbols: Some(text), properties: Some(text) };
    if let Ok(object) = wrapper.wrap(&[image]) {
        let file = kerf_offload::read(Cursor::new(object)).unwrap();
        assert_eq!(file.members[0].bundles[0].bytes, text);
    }
});
