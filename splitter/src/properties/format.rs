//! Property sets and their file format.

use indexmap::IndexMap;

use crate::Error;

/// Named sets of keys and values, in the order of their insertion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Properties {
    sets: IndexMap<String, IndexMap<Vec<u8>, PropertyValue>>,
}

/// The value of a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PropertyValue {
    /// A number.
    Int(u32),
    /// A string of bits.
    Bits {
        /// How many there are.
        len: u64,
        /// The bits, the first in the lowest place, padded with zeros to whole bytes.
        bytes: Vec<u8>,
    },
}

impl PropertyValue {
    pub(super) const TRUE: Self = Self::Int(1);

    /// Whole bytes, such as a string.
    pub fn bytes(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::Bits { len: 8 * bytes.len() as u64, bytes }
    }

    /// A list of numbers, four bytes each.
    pub fn u32_list(values: impl IntoIterator<Item = u32>) -> Self {
        Self::bytes(Vec::from_iter(values.into_iter().flat_map(u32::to_le_bytes)))
    }

    pub(super) fn bits(bits: &[bool]) -> Self {
        let pack = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        Self::Bits { len: bits.len() as u64, bytes: bits.chunks(8).map(pack).collect() }
    }

    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Int(value) => out.extend(format!("1|{value}").bytes()),
            Self::Bits { len, bytes } => {
                out.extend(b"2|");
                write_base64(&[&len.to_le_bytes(), &bytes[..]].concat(), out);
            }
        }
    }
}

impl Properties {
    /// The value of a key in a set, such as `aspects` in `SYCL/device requirements`.
    pub fn get(&self, set: &str, key: impl AsRef<[u8]>) -> Option<&PropertyValue> {
        self.sets.get(set)?.get(key.as_ref())
    }

    /// The `.prop` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (name, set) in &self.sets {
            out.extend(format!("[{name}]\n").bytes());
            for (key, value) in set {
                out.extend(key);
                out.push(b'=');
                value.write(&mut out);
                out.push(b'\n');
            }
        }
        out
    }

    /// The same for the file of one target: with its name as the last device requirement.
    #[must_use]
    pub fn for_target(&self, target: impl Into<Vec<u8>>) -> Self {
        let mut properties = self.clone();
        properties.add_set(super::REQUIREMENTS, [("compile_target", PropertyValue::bytes(target))]);
        properties
    }

    /// Fails at a key that a reader would take for something else.
    pub(super) fn checked(self) -> Result<Self, Error> {
        let is_unwritable =
            |key: &&Vec<u8>| key.starts_with(b"[") || key.iter().any(|byte| b"=\n".contains(byte));
        match self.sets.values().flat_map(IndexMap::keys).find(is_unwritable) {
            Some(key) => Err(Error::UnwritableName { file: "property file", name: key.clone() }),
            None => Ok(self),
        }
    }

    /// Adds a set, unless it would be empty. A repeated key has its first place and its last value.
    pub(super) fn add_set<K: Into<Vec<u8>>>(
        &mut self,
        name: &str,
        entries: impl IntoIterator<Item = (K, PropertyValue)>,
    ) {
        for (key, value) in entries {
            self.ensure_set(name).insert(key.into(), value);
        }
    }

    /// The set with this name, which from now on is written even if it is empty.
    pub(super) fn ensure_set(&mut self, name: &str) -> &mut IndexMap<Vec<u8>, PropertyValue> {
        self.sets.entry(name.to_owned()).or_default()
    }
}

/// Why a file is not a property file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct PropertyFileError {
    line: usize,
    problem: &'static str,
}

impl PropertyValue {
    fn parse(text: &[u8]) -> Result<Self, &'static str> {
        match text {
            [b'1', b'|', digits @ ..] => {
                let number = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
                number.map(Self::Int).ok_or("the value is not an unsigned 32-bit number")
            }
            [b'2', b'|', digits @ ..] => {
                let all = read_base64(digits).ok_or("the value is not in base64")?;
                let parts =
                    all.split_first_chunk().map(|(len, bytes)| (u64::from_le_bytes(*len), bytes));
                let (len, bytes) = parts
                    .filter(|(len, bytes)| len.div_ceil(8) == bytes.len() as u64)
                    .ok_or("the value does not have the length that it states")?;
                Ok(Self::Bits { len, bytes: bytes.into() })
            }
            _ => Err("the value starts with neither `1|` nor `2|`"),
        }
    }
}

impl Properties {
    /// Reads a `.prop` file. Of two values for one key the last counts.
    pub fn parse(text: &[u8]) -> Result<Self, PropertyFileError> {
        let (mut properties, mut set) = (Self::default(), None);
        for (line, text) in crate::table::lines(text) {
            let fault = |problem| PropertyFileError { line, problem };
            if let [b'[', name @ .., b']'] = text {
                let name =
                    str::from_utf8(name).map_err(|_| fault("the name of a set is not UTF-8"))?;
                properties.ensure_set(set.insert(name));
                continue;
            }
            let equals = text.iter().position(|&byte| byte == b'=');
            let (key, value) =
                text.split_at(equals.ok_or(fault("expected `[SET]` or `KEY=VALUE`"))?);
            let set = set.ok_or(fault("a property comes before any set"))?;
            let value = PropertyValue::parse(&value[1..]).map_err(fault)?;
            properties.ensure_set(set).insert(key.into(), value);
        }
        Ok(properties)
    }

    /// Each set's name, and its keys and values, in order.
    pub fn sets(
        &self,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = (&[u8], &PropertyValue)>)> {
        self.sets
            .iter()
            .map(|(name, set)| (&name[..], set.iter().map(|(key, value)| (&key[..], value))))
    }
}

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn read_base64(text: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for chunk in text.chunks(4) {
        let push =
            |bits: usize, digit| Some(bits << 6 | DIGITS.iter().position(|known| known == digit)?);
        bytes.extend(&chunk.iter().try_rfold(0, push)?.to_le_bytes()[..chunk.len() - 1]);
    }
    Some(bytes)
}

/// The runtime's own base64: the standard alphabet, but lowest bits first and without padding.
fn write_base64(bytes: &[u8], out: &mut Vec<u8>) {
    for chunk in bytes.chunks(3) {
        let bits = chunk.iter().rfold(0, |bits, &byte| bits << 8 | usize::from(byte));
        out.extend((0..=chunk.len()).map(|digit| DIGITS[bits >> (6 * digit) & 63]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_encoded_as_the_runtime_reads_them() {
        for (value, expected) in [
            (PropertyValue::Int(u32::MAX), "1|4294967295"),
            (PropertyValue::bytes(""), "2|AAAAAAAAAAA"),
            (PropertyValue::bytes("asan"), "2|gAAAAAAAAAQYzFmb"),
            (PropertyValue::u32_list([4, 1]), "2|ABAAAAAAAAABAAAABAAAAA"),
            (PropertyValue::bits(&[true, false, true]), "2|DAAAAAAAAAQB"),
        ] {
            let mut text = Vec::new();
            value.write(&mut text);
            assert_eq!(str::from_utf8(&text), Ok(expected));
            assert_eq!(PropertyValue::parse(&text), Ok(value));
        }
    }

    #[test]
    fn a_file_reads_back_and_its_faults_name_the_line() {
        let read =
            |text: &str| Properties::parse(text.as_bytes()).map_err(|error| error.to_string());
        let properties = read("[a]\r\n\nx|y=1|7\nx|y=1|8\n[empty]").unwrap();
        assert_eq!(properties.to_bytes(), b"[a]\nx|y=1|8\n[empty]\n");
        assert_eq!(read("x=1|7").unwrap_err(), "line 1: a property comes before any set");
        assert_eq!(read("[a]\nx").unwrap_err(), "line 2: expected `[SET]` or `KEY=VALUE`");
        assert!(read("[a]\nx=2|gAAAAAAAAAQYz").unwrap_err().contains("length"));
        assert!(read("[a]\nx=3|0").unwrap_err().contains("neither"));
    }
}
