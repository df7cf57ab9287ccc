//! The functions that fill or move a number of bytes which is known only at run time.
//!
//! A call leaves the caller's blocks, phis and loop hints as they are. The body is:
//!
//! ```text
//! for (done = 0; done < length; done++) {
//!     index = to > from ? length - 1 - done : done;      // a fill always goes forward
//!     to[index] = from[index];
//! }
//! ```

use rustc_hash::FxHashMap;
use spirv::{FunctionControl, MemoryAccess, Op};

use crate::binary::{Id, Text, Ty, Value, Writer};
use crate::code::Code;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ByteLoop {
    Fill,
    Move,
}

/// The functions written so far, by their kind, their type and whether they are volatile.
#[derive(Default)]
pub struct ByteLoops(FxHashMap<(ByteLoop, Ty, bool), Id>);

impl Code<'_, '_> {
    /// The arguments are the target, the byte or source, and the length.
    pub(super) fn call_byte_loop(
        &mut self,
        kind: ByteLoop,
        mut args: [Value; 3],
        is_volatile: bool,
    ) {
        let out = &mut self.translator.out;
        let (void, size) = (out.void(), out.size_type());
        args[2] = out.resize(args[2], size);
        let ty = out.function_type(&[void, args[0].ty, args[1].ty, size]);
        let function =
            *self.translator.byte_loops.0.entry((kind, ty, is_volatile)).or_insert_with(|| {
                let start = out.code.len();
                let function = write_function(out, kind, ty, is_volatile);
                out.sections.functions.append_from(&mut out.code, start);
                function
            });
        out.op(Op::FunctionCall, void, (function, args));
    }
}

fn write_function(out: &mut Writer<'_>, kind: ByteLoop, ty: Ty, is_volatile: bool) -> Id {
    let void = out.void();
    let function = out.op(Op::Function, void, (FunctionControl::NONE, ty)).id;
    out.name(
        function,
        Text::of(if kind == ByteLoop::Fill { "kerf.memset" } else { "kerf.memmove" }),
    );
    let [to, from, length] =
        [1, 2, 3].map(|member| out.op(Op::FunctionParameter, out.members(ty)[member], ()));
    let [entry, test, body, end, next] = [(); 5].map(|()| out.id());
    let (zero, one) = (out.null(length.ty), out.number(length.ty, 1));
    let mut mask = MemoryAccess::ALIGNED;
    mask.set(MemoryAccess::VOLATILE, is_volatile);

    out.start_block(entry);
    let backwards = (kind == ByteLoop::Move).then(|| {
        let (to, from) = (out.address_bits_of(to), out.address_bits_of(from));
        (out.test(Op::UGreaterThan, to, from), out.binary(Op::ISub, length, one))
    });
    out.code.push(Op::Branch, test);

    out.start_block(test);
    let done = out.op(Op::Phi, length.ty, [zero.id, entry, next, body]);
    let has_more = out.test(Op::ULessThan, done, length);
    out.code.push(Op::BranchConditional, (has_more, body, end));

    out.start_block(body);
    let (index, byte) = match backwards {
        None => (done, from),
        Some((is_backwards, last)) => {
            let from_end = out.binary(Op::ISub, last, done);
            let index = out.select(is_backwards, from_end, done);
            let (source, byte) = (out.binary(Op::InBoundsPtrAccessChain, from, index), out.int(8));
            (index, out.op(Op::Load, byte, (source, mask, 1)))
        }
    };
    let target = out.binary(Op::InBoundsPtrAccessChain, to, index);
    out.code.push(Op::Store, (target, byte, mask, 1));
    out.code.push(Op::IAdd, (length.ty, next, done, one));
    out.code.push(Op::Branch, test);

    out.start_block(end);
    out.code.push(Op::Return, ());
    out.code.push(Op::FunctionEnd, ());
    function
}
