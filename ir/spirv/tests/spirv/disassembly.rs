//! A module as text. `rspirv`'s own loader has no place for Intel's instructions outside functions.

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader};

use crate::validation;

struct Listing(String);

impl Listing {
    fn add(&mut self, part: impl Disassemble) -> ParseAction {
        self.0 += &(part.disassemble() + "\n");
        ParseAction::Continue
    }
}

impl Consumer for Listing {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.add(header)
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.add(instruction)
    }
}

/// Panics if an instruction does not fit the grammar.
pub fn disassembly(bytes: &[u8]) -> String {
    let mut listing = Listing(String::new());
    parse_words(validation::published(bytes, true), &mut listing).unwrap();
    listing.0
}
