//! Names and strings.

use std::sync::LazyLock;

use super::template::{Hole, LocalNumbers, Printer, SHORT_COPY, copy};
use crate::model::strings::{hex_escape, seeded_words};
use crate::{BlockId, GlobalId, Symbol};

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'-') | (byte == b'.') | (byte == b'_')
}

/// Whether a name needs no quotes.
fn is_bare(text: &str) -> bool {
    let starts_well = text.bytes().next().is_some_and(|first| !first.is_ascii_digit());
    // Without an early exit the compiler vectorises this.
    starts_well && text.bytes().fold(true, |plain, byte| plain & is_name_byte(byte))
}

/// A word that needs no quotes, padded so that copying it needs no call.
#[derive(Clone, Copy)]
pub(super) struct ShortWord {
    bytes: [u8; SHORT_COPY],
    len: u8,
}

/// The symbols that every module has, by their index. They are most of the text of debug info.
pub(super) static SHORT_WORDS: LazyLock<Vec<Option<ShortWord>>> = LazyLock::new(|| {
    let short = |word: &str| {
        let mut bytes = [0; _];
        bytes.get_mut(..word.len())?.copy_from_slice(word.as_bytes());
        is_bare(word).then_some(ShortWord { bytes, len: word.len() as u8 })
    };
    seeded_words().map(short).collect()
});

impl Printer<'_> {
    /// Prints a symbol if it is a short word, and tells whether it is.
    fn put_short_word(&mut self, symbol: Symbol) -> bool {
        let Some(Some(word)) = self.short_words.get(symbol.index()) else { return false };
        copy(&word.bytes, 0..word.len.into(), &mut self.out.text);
        true
    }

    pub fn symbol(&mut self, symbol: Symbol) {
        if !self.put_short_word(symbol) {
            self.put(self.module.text(symbol));
        }
    }

    pub fn string(&mut self, symbol: Symbol) {
        self.put("\"");
        self.symbol(symbol);
        self.put("\"");
    }

    pub fn string_line(&mut self, lead: &str, symbol: Symbol) {
        self.put(lead);
        self.string(symbol);
        self.put("\n");
    }

    #[inline(always)]
    pub fn name(&mut self, sigil: &str, name: Symbol) {
        self.put(sigil);
        if !self.put_short_word(name) {
            self.long_name(name);
        }
    }

    fn long_name(&mut self, name: Symbol) {
        let text = self.module.text(name);
        if is_bare(text) { self.put(text) } else { self.string(name) }
    }

    /// Metadata names take escapes and no quotes.
    pub fn metadata_name(&mut self, name: Symbol) {
        self.put("!");
        if self.put_short_word(name) {
            return;
        }
        let text = self.module.text(name);
        if is_bare(text) {
            return self.put(text);
        }
        for (index, &byte) in self.module.bytes(name).iter().enumerate() {
            if (is_name_byte(byte) || byte == b'$') && !(index == 0 && byte.is_ascii_digit()) {
                self.out.text.push(byte);
            } else {
                self.out.text.extend(hex_escape(byte));
            }
        }
    }

    #[inline(always)]
    pub fn local_name(&mut self, name: Option<Symbol>, number: u32) {
        match name {
            Some(name) => self.name("%", name),
            None => {
                self.put("%");
                self.number(number);
            }
        }
    }

    pub fn global_name(&mut self, id: GlobalId) {
        match self.module.globals.get(id).map(|global| global.name()) {
            Some(Some(name)) => self.name("@", name),
            Some(None) => self.hole("@", Hole::Global(id)),
            None => self.dangling(),
        }
    }

    /// What LLVM prints for a reference to something removed. No reader accepts it.
    pub fn dangling(&mut self) {
        self.out.is_volatile = true;
        self.put("<badref>");
    }

    /// The name of a block of any function.
    pub fn foreign_block(&mut self, function: GlobalId, block: BlockId) {
        self.out.is_volatile = true;
        let Some(body) = self.module.globals.get(function).and_then(|global| global.body()) else {
            return self.dangling();
        };
        let numbers = self.foreign_locals.entry(function).or_insert_with(|| {
            let mut numbers = LocalNumbers::default();
            numbers.assign(body);
            numbers
        });
        let number = numbers.blocks[block.index()];
        self.local_name(body[block].name, number);
    }
}
