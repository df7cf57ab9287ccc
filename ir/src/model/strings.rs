//! Interned names and strings.
//!
//! IR strings are bytes. They are stored as LLVM spells them between quotes, which is ASCII and
//! has one spelling for each byte string, so printing one is a plain copy.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxBuildHasher;
use string_interner::backend::StringBackend;
use string_interner::symbol::SymbolU32;
use string_interner::{StringInterner, Symbol as _};

use crate::{Module, Symbol};

type Interner = StringInterner<StringBackend<SymbolU32>, FxBuildHasher>;

/// Words that have the same [`Symbol`] in every module.
pub(crate) mod sym {
    use crate::Symbol;

    /// The attachment kinds come first, so the index of each is its number in LLVM.
    pub const FIXED_KINDS: usize = crate::model::vocabulary::ATTACHMENT_KINDS.len();
    pub const DBG: Symbol = Symbol::new(0);
    pub const ALIGN: Symbol = Symbol::new(17);

    macro_rules! seeds {
        ($($name:ident = $text:literal,)*) => {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Index { $($name,)* }
            $(pub const $name: Symbol = Symbol::new(FIXED_KINDS + Index::$name as usize);)*
            pub(super) const SEEDS: &[&str] = &[$($text,)*];
        };
    }

    seeds! {
        EMPTY = "",
        OPERANDS = "operands",
        DI_EXPRESSION = "DIExpression",
        DI_LOCATION = "DILocation",
        PREFALIGN = "prefalign",
        // The last field of an enumerator from bitcode. Text has no place for it.
        BIT_WIDTH = "?bitWidth",
    }
}

/// What every module starts with, so that tables can be keyed by these symbols.
static SEEDED: LazyLock<Interner> = LazyLock::new(|| {
    let kinds = super::vocabulary::ATTACHMENT_KINDS.iter().copied();
    let names = kinds.chain(sym::SEEDS.iter().copied()).chain(super::debug_info::words());
    names.map(Cow::from).chain(super::dwarf::all_words().map(Cow::from)).collect()
});

/// The symbol of a predefined word, which is the same in every module.
pub(crate) fn seeded(word: &str) -> Option<Symbol> {
    SEEDED.get(word).map(|symbol| Symbol::new(symbol.to_usize()))
}

/// The symbols below this index are the same in every module.
pub(crate) fn seeded_len() -> usize {
    SEEDED.len()
}

/// The texts of those symbols.
pub(crate) fn seeded_words() -> impl Iterator<Item = &'static str> {
    SEEDED.iter().map(|(_, word)| word)
}

impl Symbol {
    /// The empty string, in every module.
    pub const EMPTY: Self = sym::EMPTY;
}

#[derive(Clone)]
pub(crate) struct Strings {
    shared: Arc<Interner>,
    shared_len: usize,
    own: Interner,
}

impl Default for Strings {
    fn default() -> Self {
        Self { shared: Arc::new(Interner::new()), shared_len: 0, own: SEEDED.clone() }
    }
}

impl Strings {
    pub fn get(&self, symbol: Symbol) -> &str {
        let (layer, index) = match symbol.index().checked_sub(self.shared_len) {
            Some(own) => (&self.own, own),
            None => (&*self.shared, symbol.index()),
        };
        let text = SymbolU32::try_from_usize(index).and_then(|symbol| layer.resolve(symbol));
        text.expect("a symbol belongs to the module that interned it")
    }

    pub fn find(&self, escaped: &str) -> Option<Symbol> {
        let own = || Some(self.shared_len + self.own.get(escaped)?.to_usize());
        self.shared.get(escaped).map(SymbolU32::to_usize).or_else(own).map(Symbol::new)
    }

    pub fn intern(&mut self, escaped: &str) -> Symbol {
        if self.shared_len > 0
            && let Some(symbol) = self.shared.get(escaped)
        {
            return Symbol::new(symbol.to_usize());
        }
        Symbol::new(self.shared_len + self.own.get_or_intern(escaped).to_usize())
    }

    pub fn len(&self) -> usize {
        self.shared_len + self.own.len()
    }

    /// Undoes [`Strings::share`], since one layer is quicker.
    pub fn unshare(&mut self) {
        let mut all =
            Arc::unwrap_or_clone(std::mem::replace(&mut self.shared, Interner::new().into()));
        all.extend(self.own.iter().map(|(_, text)| text));
        (self.own, self.shared_len) = (all, 0);
    }

    /// Moves everything to the shared layer, after which a clone copies nothing.
    pub fn share(&mut self) {
        let own = std::mem::replace(&mut self.own, Interner::new());
        if self.shared.is_empty() {
            self.shared = Arc::new(own);
        } else {
            Arc::make_mut(&mut self.shared).extend(own.iter().map(|(_, text)| text));
        }
        self.shared_len = self.shared.len();
    }
}

fn is_plain(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\')
}

/// The bytes as text, if none needs an escape.
pub(crate) fn as_plain(bytes: &[u8]) -> Option<&str> {
    // Without an early exit the compiler vectorises this.
    let is_plain = bytes.iter().fold(true, |plain, &byte| plain & is_plain(byte));
    str::from_utf8(bytes).ok().filter(|_| is_plain)
}

/// The bytes as LLVM spells them between quotes.
pub(crate) fn escape(bytes: &[u8]) -> Cow<'_, str> {
    if let Some(text) = as_plain(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len() + 8);
    for &byte in bytes {
        match byte {
            b'\\' => text.push_str("\\\\"),
            _ if is_plain(byte) => text.push(char::from(byte)),
            _ => text.extend(hex_escape(byte).map(char::from)),
        }
    }
    Cow::Owned(text)
}

pub(crate) fn hex_escape(byte: u8) -> [u8; 3] {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    [b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]
}

/// The bytes that `text` stands for. As in LLVM, a backslash that starts no escape is itself.
pub(crate) fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\\', text).is_none() {
        return Cow::Borrowed(text);
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    loop {
        let (byte, tail) = match rest {
            [b'\\', b'\\', tail @ ..] => (b'\\', tail),
            [b'\\', high, low, tail @ ..]
                if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() =>
            {
                (digit(*high) << 4 | digit(*low), tail)
            }
            [byte, tail @ ..] => (*byte, tail),
            [] => return Cow::Owned(bytes),
        };
        bytes.push(byte);
        rest = tail;
    }
}

/// Names and strings.
impl Module {
    /// The symbol for a name or string, which may hold any bytes.
    pub fn intern(&mut self, bytes: impl AsRef<[u8]>) -> Symbol {
        self.strings.intern(&escape(bytes.as_ref()))
    }

    /// The symbol for these bytes, if the module has ever held them.
    pub fn symbol(&self, bytes: impl AsRef<[u8]>) -> Option<Symbol> {
        self.strings.find(&escape(bytes.as_ref()))
    }

    /// A symbol as it is spelled between quotes: ASCII, with `\E9` for the byte 0xE9.
    /// Right for messages and for comparing with plain words; files get [`Module::bytes`].
    pub fn text(&self, symbol: Symbol) -> &str {
        self.strings.get(symbol)
    }

    /// The exact bytes of a symbol.
    pub fn bytes(&self, symbol: Symbol) -> Cow<'_, [u8]> {
        unescape(self.text(symbol).as_bytes())
    }
}
