//! Names and strings.

use super::template::{Hole, LocalNumbers, Printer};
use crate::model::strings::hex_escape;
use crate::{BlockId, GlobalId, Symbol};

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'-') | (byte == b'.') | (byte == b'_')
}

impl Printer<'_> {
    /// Whether a name needs no quotes.
    fn is_bare(&self, name: Symbol, text: &str) -> bool {
        let starts_well = text.bytes().next().is_some_and(|first| !first.is_ascii_digit());
        // Without an early exit the compiler vectorises this.
        let is_all_plain = || text.bytes().fold(true, |plain, byte| plain & is_name_byte(byte));
        starts_well && (name.index() < self.seeded_len || is_all_plain())
    }

    pub fn symbol(&mut self, symbol: Symbol) {
        self.put(self.module.text(symbol));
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

    pub fn name(&mut self, sigil: &str, name: Symbol) {
        self.put(sigil);
        let text = self.module.text(name);
        if self.is_bare(name, text) {
            self.put(text);
        } else {
            self.string(name);
        }
    }

    /// Metadata names take escapes and no quotes.
    pub fn metadata_name(&mut self, name: Symbol) {
        self.put("!");
        let text = self.module.text(name);
        if self.is_bare(name, text) {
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
        match self.module.globals.get(id).map(|it| it.name()) {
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
        let Some(body) = self.module.globals.get(function).and_then(|it| it.body()) else {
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

#[test]
fn seeded_words_need_no_quotes() {
    let module = crate::Module::default();
    for word in (0..crate::model::strings::seeded_len()).map(|it| module.text(Symbol::new(it))) {
        assert!(word.bytes().all(is_name_byte), "{word}");
    }
}
