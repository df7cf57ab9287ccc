//! One line of a device table, as people type it and spreadsheets save it.
//!
//! Aspects are words and sizes are numbers, so the separators need not tell the columns apart.
//! These rows all mean the same:
//!
//! ```text
//! board   fp16,fp64    8,16
//! Board   FP16; FP64   8 16
//! board,"fp16,fp64","8,16",1
//! ```

use kerf_passes::usual_aspects;

use super::Device;

const TITLES: [&str; 3] = ["name", "device", "target"];
const QUOTES: &str = "\"'\u{2018}\u{2019}\u{201c}\u{201d}[]{}()";
const PUNCTUATION: [char; 4] = [',', ';', '|', '/'];

struct Word<'a> {
    text: &'a str,
    /// The punctuation before it, if there is more than space.
    separator: Option<char>,
}

impl Word<'_> {
    /// Whether it stands for an empty list. Editors turn a hyphen into a dash.
    fn is_dash(&self) -> bool {
        self.text.chars().all(|char| "-\u{2013}\u{2014}".contains(char))
    }

    fn is_number(&self) -> bool {
        self.text.starts_with(|char: char| char.is_ascii_digit())
    }

    /// Any other number is a size, and an aspect is out of place.
    fn may_be_fourth_column(&self) -> bool {
        let is_aspect = usual_aspects().any(|(_, name)| self.is_one_of(&[name]));
        self.is_one_of(&["0", "1"]) || !(self.is_number() || is_aspect)
    }

    fn is_one_of(&self, words: &[&str]) -> bool {
        words.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }
}

fn words(line: &str) -> Vec<Word<'_>> {
    let is_gap =
        |char: char| char.is_whitespace() || QUOTES.contains(char) || PUNCTUATION.contains(&char);
    let (mut words, mut rest) = (Vec::new(), line);
    while let Some(start) = rest.find(|char| !is_gap(char)) {
        let (gap, from_word) = rest.split_at(start);
        let (text, after) = from_word.split_at(from_word.find(is_gap).unwrap_or(from_word.len()));
        words.push(Word { text, separator: gap.chars().find(|char| PUNCTUATION.contains(char)) });
        rest = after;
    }
    words
}

/// The device of a line without its comment, or `None` for an empty line, a rule or titles.
pub(super) fn parse(line: &str) -> Result<Option<Device>, String> {
    let words = words(line);
    let [name, lists @ ..] = &words[..] else { return Ok(None) };
    let is_titles =
        name.is_one_of(&TITLES) && !lists.iter().any(|word| word.is_number() || word.is_dash());
    if is_titles || words.iter().all(Word::is_dash) {
        return Ok(None);
    }
    let aspect_count = match lists {
        [first, ..] if first.is_dash() => 1,
        _ => lists.iter().take_while(|word| !(word.is_number() || word.is_dash())).count(),
    };
    let (aspects, mut sizes) = lists.split_at(aspect_count);
    if aspects.is_empty() || sizes.is_empty() {
        return Err(
            "expected a name, aspects by name and sub-group sizes, with '-' for none".into()
        );
    }
    // Upstream's table has a fourth column, which says whether the device may support more.
    // People put a remark there.
    if let [before @ .., last] = sizes
        && !before.is_empty()
        && last.may_be_fourth_column()
        && [None, aspects[0].separator].contains(&last.separator)
    {
        sizes = before;
    }
    Ok(Some(Device {
        name: name.text.to_owned(),
        aspects: entries(aspects).map(aspect).collect::<Result<_, _>>()?,
        sub_group_sizes: entries(sizes).map(size).collect::<Result<_, _>>()?,
    }))
}

fn entries<'a>(list: &'a [Word<'_>]) -> impl Iterator<Item = &'a str> {
    list.iter().filter(|word| !word.is_dash()).map(|word| word.text)
}

fn aspect(word: &str) -> Result<String, String> {
    let name = word.to_ascii_lowercase().replace('-', "_");
    let name = name.trim_start_matches("sycl::").trim_start_matches("aspect::");
    let is_identifier = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_identifier {
        Ok(name.to_owned())
    } else {
        Err(format!("{word:?} is not the name of an aspect"))
    }
}

/// A spreadsheet may have read `8,16` as one number, which is then no power of two.
fn size(word: &str) -> Result<u32, String> {
    let size = word.parse().ok().filter(|size: &u32| size.is_power_of_two());
    size.ok_or_else(|| format!("'{}' is not a sub-group size", word.escape_debug()))
}
