//! What the wrapped object shows before it is linked.

use kerf_offload::{Compression, Image, ImageFormat, Layout, Wrapper};
use object::{Object, ObjectSection};

use crate::WRAPPER;

const BARE: Image<'_> = Image { code: b"code", symbols: None, properties: None };

fn section<'a>(object: &'a [u8], name: &str) -> &'a [u8] {
    object::File::parse(object).unwrap().section_by_name(name).unwrap().data().unwrap()
}

#[test]
fn only_known_runtimes_have_a_layout() {
    let names = ["libsycl.so.8", "libsycl.so.9", "libsycl.so.7", "libsycl-preview.so.8"];
    let layouts = names.map(|name| Layout::of_runtime(name.as_bytes()));
    assert_eq!(layouts, [Some(Layout::V2), Some(Layout::V3), None, None]);
}

#[test]
fn a_compressed_image_is_one_frame_that_states_its_size() {
    let wrap = |format, code| {
        let wrapper = Wrapper { format, compression: Some(Compression::default()), ..WRAPPER };
        let object = wrapper.wrap(&[Image { code, ..BARE }]).unwrap();
        assert_eq!(section(&object, ".tgtimg")[8..], (code.len() as u64).to_le_bytes());
        let stored = section(&object, "__CLANG_OFFLOAD_BUNDLE__sycl-spir64").to_vec();
        (section(&object, ".data.rel.ro")[3], stored)
    };
    let code = [7; 512];
    let (format, frame) = wrap(ImageFormat::None, &code);
    assert_eq!(format, 4);
    assert_eq!(zstd::zstd_safe::get_frame_content_size(&frame).unwrap(), Some(512));
    assert_eq!(zstd::bulk::decompress(&frame, 512).unwrap(), code);
    assert_eq!(wrap(ImageFormat::None, &code[1..]), (0, code[1..].to_vec()));
    assert_eq!(wrap(ImageFormat::SpirV, &code), (2, code.to_vec()));
}

#[test]
fn a_name_is_stored_once() {
    let image = Image { symbols: Some(b"k\n"), properties: Some(b"[set]\nk=1|1\n"), ..BARE };
    assert_eq!(section(&WRAPPER.wrap(&[image; 3]).unwrap(), ".rodata"), b"spir64\0-g\0\0k\0set\0");
}

#[test]
fn bytes_can_be_read_as_a_c_string() {
    let image = Image { properties: Some(b"[set]\nk=2|oAAAAAAAAAwXaR1U2B\n"), ..BARE };
    assert!(section(&WRAPPER.wrap(&[image]).unwrap(), ".rodata").ends_with(b"_ZTSv\0set\0"));
}

#[test]
fn the_count_of_images_has_sixteen_bits() {
    let images = vec![BARE; 65_536];
    let object = WRAPPER.wrap(&images[1..]).unwrap();
    assert_eq!(section(&object, ".data.rel.ro")[96 * 65_535..][..4], [1, 0, 0xFF, 0xFF]);
    assert!(WRAPPER.wrap(&images).unwrap_err().to_string().starts_with("65536 images"));
}

#[test]
fn what_the_runtime_would_misread_is_refused() {
    let error = |wrapper: Wrapper<'_>, image| wrapper.wrap(&[BARE, image]).unwrap_err().to_string();
    assert_eq!(
        error(WRAPPER, Image { properties: Some(b"[set]\nkey"), ..BARE }),
        "the properties of image 1: line 2: expected `[SET]` or `KEY=VALUE`"
    );
    let cut_name = Image { symbols: Some(b"a\0b"), ..BARE };
    assert_eq!(error(WRAPPER, cut_name), r"'a\x00b' holds a zero byte");
    for target in ["native_cpu", "spir64-unknown-unknown", ""] {
        assert!(error(Wrapper { target, ..WRAPPER }, BARE).ends_with("cannot be wrapped"));
    }
}
