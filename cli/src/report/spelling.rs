//! Guessing what a misspelt name was meant to be.

/// The end of a message about an unknown name, which offers the nearest known one.
pub fn hint<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> String {
    // The start of a name, or its end without a vendor's prefix, is nearer than any slip.
    let distance =
        |name: &&str| (!name.contains(unknown), strsim::damerau_levenshtein(unknown, name));
    known.min_by_key(distance).map_or_else(String::new, |name| format!("; did you mean '{name}'?"))
}
