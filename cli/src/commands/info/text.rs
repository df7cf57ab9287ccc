//! The report for a terminal. Its length does not grow with the module.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::modes::Totals;
use super::survey::Survey;
use crate::files::ir_file::Format;
use crate::report::columns::Title::{Left, Right};
use crate::report::columns::table;
use crate::report::wording::{self, count, joined, size};
use crate::report::{names, style};
use crate::targets::Target;

/// Each list has at most `limit` rows.
pub fn report(survey: &Survey<'_>, targets: &[Target], limit: usize) -> String {
    let mut sections = vec![summary(survey), images(survey, limit)];
    if survey.images.len() > limit {
        sections.push(images_by_needs(survey, limit));
    }
    sections.extend(targets.iter().map(|target| left_out(survey, target, limit)));
    sections.extend(undefined(survey, limit));
    sections.push(modes(survey));
    sections.extend(duplicated(survey, limit));
    sections.join("\n")
}

/// The line under a list that is cut short.
pub fn omitted(len: usize, limit: usize, what: &str) -> String {
    match len.saturating_sub(limit) {
        0 => String::new(),
        rest => style::aside(format_args!("... and {rest} {what}; --all lists them")) + "\n",
    }
}

fn or_dash(words: Vec<String>) -> String {
    if words.is_empty() { "-".to_owned() } else { words.join(", ") }
}

fn summary(survey: &Survey<'_>) -> String {
    format!(
        "{} by {}: {}, {} of {}\n",
        wording::some_inputs(&survey.inputs),
        survey.by.name(),
        count(survey.images.len(), "image"),
        size(survey.images.iter().map(|image| image.bytes).sum()),
        if survey.format == Format::Text { "text" } else { "bitcode" },
    )
}

fn images(survey: &Survey<'_>, limit: usize) -> String {
    let mut shown = Vec::from_iter(0..survey.images.len());
    shown.sort_by_key(|&index| Reverse(survey.images[index].bytes));
    shown.truncate(limit);
    shown.sort_unstable();
    let rows = |index: usize| {
        let (image, source) = (&survey.images[index], survey.source);
        let names = match image.entry_points.len() {
            1.. if limit == usize::MAX => {
                image.entry_points.iter().map(|&id| names::readable(source, id)).collect()
            }
            _ => vec![wording::some_names(source, &image.entry_points)],
        };
        let mut facts = [
            image.label.clone(),
            size(image.bytes),
            image.functions.len().to_string(),
            or_dash(survey.needs(image)),
            or_dash(survey.reasons(index)),
        ];
        names
            .into_iter()
            .map(move |name| std::mem::take(&mut facts).into_iter().chain([name]).collect())
    };
    let titles = [
        Right("image"),
        Right("size"),
        Right("functions"),
        Left("needs"),
        Left("apart for"),
        Left("entry points"),
    ];
    table(&titles, shown.into_iter().flat_map(rows))
        + &omitted(survey.images.len(), limit, "smaller")
}

fn images_by_needs(survey: &Survey<'_>, limit: usize) -> String {
    let mut groups = IndexMap::<_, (usize, u64)>::new();
    for image in &survey.images {
        let (images, bytes) = groups.entry(survey.needs(image)).or_default();
        (*images, *bytes) = (*images + 1, *bytes + image.bytes);
    }
    groups.sort_by_key(|_, totals| Reverse(*totals));
    let rest = omitted(groups.len(), limit, "more");
    let row = |(needs, (images, bytes)): (_, (usize, _))| {
        vec![images.to_string(), size(bytes), or_dash(needs)]
    };
    table(&[Right("images"), Right("size"), Left("needs")], groups.into_iter().take(limit).map(row))
        + &rest
}

fn left_out(survey: &Survey<'_>, target: &Target, limit: usize) -> String {
    let unmet = survey.images.iter().map(|image| (image, survey.unmet(image, target)));
    let left_out = Vec::from_iter(unmet.filter(|(_, needs)| !needs.is_empty()));
    let (kept, all) = (survey.images.len() - left_out.len(), count(survey.images.len(), "image"));
    let mut text = style::heading(format_args!("{} gets {kept} of {all}", target.name)) + "\n";
    for (image, unmet) in left_out.iter().take(limit) {
        let (names, unmet) =
            (wording::some_names(survey.source, &image.entry_points), joined(unmet, " and "));
        text += &format!("  left out image {} ({names}): needs {unmet}\n", image.label);
    }
    text + &omitted(left_out.len(), limit, "more")
}

/// Reserved names are no fault of the program, so only `--all` has them.
fn undefined(survey: &Survey<'_>, limit: usize) -> Option<String> {
    let is_full = limit == usize::MAX;
    let symbols =
        Vec::from_iter(survey.undefined.iter().filter(|symbol| is_full || !symbol.is_reserved));
    let rows = symbols.iter().take(limit).map(|symbol| {
        let name = names::readable(survey.source, symbol.id);
        vec![
            symbol.images.len().to_string(),
            format!("{}{}", if symbol.is_reserved { "reserved " } else { "" }, symbol.kind),
            if is_full { name } else { wording::shortened(&name) },
        ]
    });
    let titles = [Right("images"), Left("kind"), Left("undefined")];
    (!symbols.is_empty()).then(|| table(&titles, rows) + &omitted(symbols.len(), limit, "more"))
}

fn modes(survey: &Survey<'_>) -> String {
    let (mut rows, mut remarks) = (Vec::new(), String::new());
    for (by, totals) in &survey.modes {
        match *totals {
            Ok(Totals { images, bytes, largest_bytes, duplication, estimated_from, .. }) => {
                let (about, at_least) =
                    if estimated_from.is_some() { ("~", ">=") } else { ("", "") };
                rows.push(vec![
                    by.name().to_owned(),
                    format!("{about}{images}"),
                    format!("{about}{}", size(bytes)),
                    format!("{at_least}{}", size(largest_bytes)),
                    format!("{about}{duplication:.2}x"),
                ]);
                remarks.extend(estimated_from.map(|sample| {
                    let (by, sample) = (by.name(), count(sample, "image"));
                    format!("--by {by} is estimated from {sample}; pass it for exact figures\n")
                }));
            }
            Err(ref failure) => {
                let cause = failure.to_string();
                remarks += &format!(
                    "--by {} fails: {}\n",
                    by.name(),
                    cause.lines().next().unwrap_or_default()
                );
            }
        }
    }
    let titles = [
        Left("--by"),
        Right("images"),
        Right("total size"),
        Right("largest"),
        Right("duplication"),
    ];
    table(&titles, rows) + &remarks
}

fn duplicated(survey: &Survey<'_>, limit: usize) -> Option<String> {
    let functions = survey.duplicated();
    let rows = functions.iter().take(limit).map(|&(id, facts)| {
        let mut row = [facts.waste(), facts.copies, facts.instructions]
            .map(|count| count.to_string())
            .to_vec();
        row.push(wording::shortened(&names::readable(survey.source, id)));
        row
    });
    let titles =
        [Right("extra instructions"), Right("copies"), Right("each"), Left("duplicated function")];
    (!functions.is_empty()).then(|| table(&titles, rows) + &omitted(functions.len(), limit, "more"))
}
