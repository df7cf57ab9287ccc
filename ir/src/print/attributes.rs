//! Attributes, calling conventions and summary entries.

use super::template::{Hole, Printer};
use crate::model::module::SummaryEntry;
use crate::model::strings::sym;
use crate::model::vocabulary::convention_keyword;
use crate::{AttrSetId, Attribute, CallingConv, Symbol, Term};

/// A few attributes are spelled differently within `attributes #0 = { ... }`.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Inline,
    Group,
}

impl Printer<'_> {
    /// A space before each attribute.
    pub fn attributes(&mut self, set: AttrSetId) {
        if set == AttrSetId::EMPTY {
            return;
        }
        if let Some(text) = self.attribute_texts.get(&set) {
            return self.out.text.extend_from_slice(text);
        }
        let (start, holes) = (self.out.text.len(), self.out.holes.len());
        for attribute in self.module.attributes(set) {
            self.put(" ");
            self.attribute(attribute, Place::Inline);
        }
        if self.out.holes.len() == holes {
            self.attribute_texts.insert(set, self.out.text[start..].into());
        }
    }

    /// ` #0`, unless the set is empty.
    pub fn group_reference(&mut self, set: AttrSetId) {
        if set != AttrSetId::EMPTY {
            self.hole(" #", Hole::Group(set));
        }
    }

    pub fn attribute_group(&mut self, set: AttrSetId) {
        self.hole("attributes #", Hole::Group(set));
        self.put(" = {");
        for attribute in self.module.attributes(set) {
            self.put(" ");
            self.attribute(attribute, Place::Group);
        }
        self.put(" }\n");
    }

    pub fn attribute_comment(&mut self, set: AttrSetId) {
        let words = self
            .module
            .attributes(set)
            .iter()
            .filter(|attribute| matches!(attribute, Attribute::Word(..)));
        let mut lead = "; Function Attrs: ";
        for word in words {
            self.put(std::mem::replace(&mut lead, " "));
            self.attribute(word, Place::Inline);
        }
        if lead == " " {
            self.put("\n");
        }
    }

    fn attribute(&mut self, attribute: &Attribute, place: Place) {
        let (name, arguments) = match attribute {
            Attribute::String(key, Symbol::EMPTY) => return self.string(*key),
            Attribute::String(key, value) => {
                self.string(*key);
                self.put("=");
                return self.string(*value);
            }
            Attribute::Word(name, arguments) => (*name, arguments),
        };
        let text = self.module.text(name);
        self.put(text);
        match **arguments {
            [] => {}
            [Term::Int(bytes)]
                if name == sym::ALIGN || (place == Place::Group && text == "alignstack") =>
            {
                self.put(if place == Place::Group { "=" } else { " " });
                self.number(bytes);
            }
            _ => {
                self.put("(");
                self.terms(
                    arguments,
                    if matches!(text, "allocsize" | "vscale_range") { "," } else { ", " },
                );
                self.put(")");
            }
        }
    }

    pub fn terms(&mut self, terms: &[Term], comma: &str) {
        let mut needs_space = false;
        for term in terms {
            let is_separator = matches!(term, Term::Comma | Term::Bar);
            if std::mem::replace(&mut needs_space, !is_separator) && !is_separator {
                self.put(" ");
            }
            match term {
                Term::Word(word) => self.symbol(*word),
                Term::Label(label) => self.label(*label),
                Term::Int(value) => self.number(*value),
                Term::WideInt(words) => self.wide_integer(words),
                Term::String(text) => self.string(*text),
                Term::Type(ty) => self.ty(*ty),
                Term::Summary(number) => {
                    self.put("^");
                    self.number(*number);
                }
                Term::Group(inner) => {
                    self.put("(");
                    self.terms(inner, comma);
                    self.put(")");
                }
                Term::Comma => self.put(comma),
                Term::Bar => self.put("|"),
            }
        }
    }

    pub fn label(&mut self, name: Symbol) {
        self.name("", name);
        self.put(":");
    }

    /// A space and the convention, unless it is the default.
    pub fn convention(&mut self, convention: CallingConv) {
        if convention == CallingConv::C {
            return;
        }
        self.put(" ");
        match convention {
            CallingConv::Word(word) => self.symbol(word),
            CallingConv::Number(number) => match convention_keyword(number) {
                Some(keyword) => self.put(keyword),
                None => self.put(&format!("cc{number}")),
            },
        }
    }

    pub fn summary_entry(&mut self, entry: &SummaryEntry) {
        self.put(&format!("^{} = ", entry.number));
        self.terms(&entry.terms, ", ");
        self.put("\n");
    }
}
