//! Any bytes give an error, or members that hold no more than those bytes.
#![no_main]

#[path = "../../cli/src/files/archive.rs"]
mod archive;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let (true, Ok(members)) = (archive::is_archive(bytes), archive::members(bytes)) {
        assert!(members.iter().all(|member| member.name.len() <= bytes.len()));
        assert!(members.iter().flat_map(|member| member.contents).map(<[u8]>::len).sum::<usize>() <= bytes.len());
    }
});
