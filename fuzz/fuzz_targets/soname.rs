//! Any bytes give an error, no name, or a name that they hold.
#![no_main]

use std::io::Cursor;

use bstr::ByteSlice;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(Some(name)) = kerf_offload::soname(Cursor::new(bytes)) {
        assert!(bytes.contains_str(name));
    }
});
