//! The promises about memory that no longer hold once the offset is passed by pointer.

use kerf_ir::{AttrSetId, Attribute, Editor, Flags, InstId, Module, Term};

use crate::PassError;

/// A `tail` call promises not to touch the frame of its caller.
pub(super) fn drop_tail_marks(
    editor: &mut Editor<'_>,
    insts: impl IntoIterator<Item = InstId>,
) -> Result<(), PassError> {
    for inst in insts {
        refuse_musttail(editor, inst)?;
        editor.set_flags(inst, editor[inst].flags - Flags::TAIL);
    }
    Ok(())
}

pub(super) fn refuse_musttail(editor: &Editor<'_>, inst: InstId) -> Result<(), PassError> {
    if editor[inst].flags.contains(Flags::MUST_TAIL) {
        let reason = "with the global offset, one of its `musttail` calls cannot stay one";
        return Err(PassError::in_function(editor.module(), editor.function(), reason));
    }
    Ok(())
}

/// The attributes of a function or call that now also reads through an argument.
pub(super) fn reading_arguments(module: &mut Module, set: AttrSetId) -> AttrSetId {
    let mut attributes = Vec::new();
    for attribute in module.attributes(set).to_vec() {
        let Attribute::Word(name, terms) = &attribute else {
            attributes.push(attribute);
            continue;
        };
        let successors: &[&str] = match module.text(*name) {
            "memory" => {
                attributes.push(Attribute::Word(*name, with_argument_reads(module, terms)));
                continue;
            }
            "speculatable" => &[],
            // These are how LLVM 15 says `memory(...)`.
            "writeonly" => &[],
            "readnone" => &["argmemonly", "readonly"],
            "inaccessiblememonly" => &["inaccessiblemem_or_argmemonly"],
            _ => {
                attributes.push(attribute);
                continue;
            }
        };
        attributes
            .extend(successors.iter().map(|word| Attribute::Word(module.intern(word), [].into())));
    }
    module.intern_attributes(attributes)
}

/// `memory(...)` has a default access, and then the locations that differ from it.
fn with_argument_reads(module: &mut Module, terms: &[Term]) -> Box<[Term]> {
    let [argmem, none, read, write, readwrite] =
        ["argmem", "none", "read", "write", "readwrite"].map(|word| module.intern(word));
    let (mut default, mut of_arguments, mut others) = (none, None, Vec::new());
    for entry in terms.split(|term| *term == Term::Comma) {
        match *entry {
            [Term::Word(access)] => default = access,
            [Term::Label(location), Term::Word(access)] if location == argmem => {
                of_arguments = Some(access);
            }
            _ => others.push(entry.to_vec()),
        }
    }
    let writes = [write, readwrite].contains(&of_arguments.unwrap_or(default));
    let of_arguments = if writes { readwrite } else { read };

    let mut entries = Vec::from_iter((default != none).then(|| vec![Term::Word(default)]));
    if of_arguments != default {
        entries.push(vec![Term::Label(argmem), Term::Word(of_arguments)]);
    }
    entries.extend(others);
    entries.join(&Term::Comma).into()
}
