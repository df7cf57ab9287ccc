//! Properties in words.

use kerf_splitter::PropertyValue;

use crate::report::aspects::AspectNames;
use crate::report::names;
use crate::report::wording::{count, joined};

/// By their bits in `DeviceLibReqMask`.
const DEVICE_LIBRARIES: [&str; 10] = [
    "assert",
    "math",
    "math-fp64",
    "complex",
    "complex-fp64",
    "cstring",
    "imf",
    "imf-fp64",
    "imf-bf16",
    "bfloat16",
];

/// Many keys are symbols, some with a suffix such as `@reqd_work_group_size`.
pub fn key(key: &[u8]) -> String {
    match key.iter().rposition(|&byte| byte == b'@') {
        Some(at) => {
            format!("{}, {}", names::demangled(&key[..at]), names::printable(&key[at + 1..]))
        }
        None => names::demangled(key),
    }
}

/// It is called only for a value that has aspects, since it may have to read an image.
pub type Aspects<'a> = &'a dyn Fn() -> &'a AspectNames;

/// A value that is unknown, or lacks the shape of its kind, is shown as it is.
pub fn meaning(set: &str, key: &[u8], value: &PropertyValue, aspects: Aspects<'_>) -> String {
    let (set, key) = (set.strip_prefix("SYCL/").unwrap_or(set), names::printable(key));
    let key = key.rsplit('@').next().unwrap_or_default();
    match value {
        PropertyValue::Int(number) => of_number(set, key, *number).unwrap_or(number.to_string()),
        PropertyValue::Bits { len, bytes } if set == "kernel param opt" => {
            let removed = (0..*len as usize).filter(|bit| bytes[bit / 8] >> (bit % 8) & 1 == 1);
            format!("of {}, removed: {}", count(*len as usize, "parameter"), list(removed))
        }
        PropertyValue::Bits { bytes, .. } => {
            of_bytes(set, key, bytes, aspects).unwrap_or_else(|| {
                let hex = bytes.iter().map(|byte| format!(" {byte:02x}"));
                format!(
                    "{}{}{}",
                    count(bytes.len(), "byte"),
                    if bytes.is_empty() { "" } else { ":" },
                    String::from_iter(hex)
                )
            })
        }
    }
}

fn of_number(set: &str, key: &str, number: u32) -> Option<String> {
    let word = match (set, key, number) {
        ("devicelib req mask", ..) => {
            let name = |bit: usize| {
                DEVICE_LIBRARIES
                    .get(bit)
                    .map_or(format!("library {bit}"), |&library| library.into())
            };
            return Some(list((0..32).filter(|bit| number >> bit & 1 == 1).map(name)));
        }
        ("implicit local arg", _, u32::MAX) => "no such parameter",
        ("implicit local arg", ..) => return Some(format!("parameter {number}")),
        ("devicelib metadata", "bfloat16", 0) => "the fallback library",
        ("devicelib metadata", "bfloat16", 1) => "the native library",
        ("exported symbols", _, 1) => "exported",
        ("imported symbols", _, 1) => "imported",
        ("kernel names", _, 1) => "kernel",
        ("assert used", _, 1) => "can reach assert",
        ("misc properties", "isEsimdImage" | "specConstsReplacedWithDefault" | "asanUsed", 1) => {
            "yes"
        }
        _ => return None,
    };
    Some(word.to_owned())
}

fn of_bytes(set: &str, key: &str, bytes: &[u8], aspects: Aspects<'_>) -> Option<String> {
    let words = numbers(bytes, u32::from_le_bytes);
    Some(match (set, key) {
        ("device requirements", "aspects" | "fixed_target") => {
            let name = |number| match aspects().own_name(number) {
                Some(name) => format!("{name} ({number})"),
                None => aspects().describe_number(number),
            };
            list(words?.into_iter().map(name))
        }
        ("device requirements", "reqd_work_group_size_uint64_t") => {
            joined(numbers(bytes, u64::from_le_bytes)?, "x")
        }
        (
            "device requirements" | "program metadata",
            "reqd_work_group_size" | "max_work_group_size",
        ) => joined(words?, "x"),
        ("specialization constants", _) => {
            let words = words?;
            let (members, []) = words.as_chunks() else { return None };
            let member = |&[id, offset, size]: &[u32; 3]| {
                let what = if id == u32::MAX { "padding".to_owned() } else { format!("id {id}") };
                format!("{what} of {} at offset {offset}", count(size as usize, "byte"))
            };
            list(members.iter().map(member))
        }
        ("device globals", _) => match words?[..] {
            [size, 0] => count(size as usize, "byte"),
            [size, 1] => count(size as usize, "byte") + ", device_image_scope",
            _ => return None,
        },
        ("host pipes", _) => count(u32::from_le_bytes(bytes.try_into().ok()?) as usize, "byte"),
        ("device requirements", "joint_matrix" | "joint_matrix_mad" | "compile_target")
        | ("program metadata", "global_id_mapping")
        | ("misc properties", "sanUsed")
        | ("virtual functions" | "registered kernels", _) => names::demangled(bytes),
        _ => return None,
    })
}

fn numbers<const N: usize, T>(bytes: &[u8], read: fn([u8; N]) -> T) -> Option<Vec<T>> {
    let (whole, []) = bytes.as_chunks() else { return None };
    Some(whole.iter().copied().map(read).collect())
}

fn list(items: impl Iterator<Item: std::fmt::Display>) -> String {
    Some(joined(items, ", ")).filter(|text| !text.is_empty()).unwrap_or("none".to_owned())
}
