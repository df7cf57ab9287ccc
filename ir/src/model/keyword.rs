//! Closed vocabularies: one list gives the enum, its spelling and its number in bitcode.

macro_rules! keywords {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal $code:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("Spelled \"", $word, "\".")] $(#[$variant_meta])* $variant,)*
        }

        // Not every vocabulary is looked up in every direction.
        #[allow(dead_code)]
        impl $name {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            /// How the text form spells it.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            pub(crate) fn from_keyword(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.keyword() == word)
            }

            pub(crate) fn code(self) -> u64 {
                match self { $(Self::$variant => $code,)* }
            }

            pub(crate) fn from_code(code: u64) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.code() == code)
            }
        }
    };
}

pub(crate) use keywords;
