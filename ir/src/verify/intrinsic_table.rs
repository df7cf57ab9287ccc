//! The signatures of the target-independent intrinsics of LLVM 15 to 22.
//!
//! Each row is a signature and the names that have it. A name in several rows may have any of
//! them: the later ones are the forms of older releases.
//!
//! | Spelling | Type |
//! |---|---|
//! | `I` `J`, `F` `G` | any integer or floating-point type, or a vector of one |
//! | `P` `Q`, `V` `W`, `A` | any pointer, any vector, anything |
//! | `?V`, `.V` | `i1` in the shape of `V`; the element of `V` |
//! | `md`, `...` | `metadata`; more arguments |
//! | `i32!` | the argument must be a constant (`immarg`) |
//!
//! A letter stands for one type throughout a row. Several results make a struct.
//! A name that ends in `*` lends its start to the names after it.

#[rustfmt::skip]
pub(super) const SIGNATURES: &[(&str, &str)] = &[
    // Integers
    ("I(I)", "bitreverse bswap ctpop start.loop.iterations"),
    ("I(I i1!)", "abs ctlz cttz"),
    ("I(I)", "ctlz cttz"),
    ("I(I I)", "clmul expect smax smin umax umin sadd.sat ssub.sat sshl.sat uadd.sat usub.sat ushl.sat
        loop.decrement.reg"),
    ("I(I I I)", "fshl fshr"),
    ("I(I I i32!)", "smul.fix umul.fix sdiv.fix udiv.fix smul.fix.sat umul.fix.sat sdiv.fix.sat udiv.fix.sat"),
    ("I ?I(I I)", "sadd.with.overflow ssub.with.overflow smul.with.overflow uadd.with.overflow
        usub.with.overflow umul.with.overflow"),
    ("I(J J)", "scmp ucmp"),
    ("I(I I double!)", "expect.with.probability"),
    // Floating point
    ("F(F)", "sqrt sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10 fabs floor ceil
        trunc rint nearbyint round roundeven canonicalize arithmetic.fence"),
    ("F(F F)", "pow atan2 copysign minnum maxnum minimum maximum minimumnum maximumnum"),
    ("F(F F F)", "fma fmuladd"),
    ("F(F I)", "powi ldexp"),
    ("F I(F)", "frexp"),
    ("F F(F)", "modf sincos sincospi"),
    ("I(F)", "lrint llrint lround llround fptosi.sat fptoui.sat"),
    ("?F(F i32!)", "is.fpclass"),
    ("F(G md)", "fptrunc.round experimental.constrained.fpext"),
    ("F(i16)", "convert.from.fp16"),
    ("i16(F)", "convert.to.fp16"),
    ("i32()", "get.rounding flt.rounds"),
    ("(i32)", "set.rounding pcmarker"),
    ("(I)", "set.fpenv set.fpmode set.loop.iterations"),
    ("F(F md)", "experimental.constrained.* ceil floor round roundeven trunc"),
    ("F(F md md)", "experimental.constrained.* sqrt sin cos tan asin acos atan sinh cosh tanh exp exp2 log
        log2 log10 rint nearbyint"),
    ("F(F F md)", "experimental.constrained.* minnum maxnum minimum maximum"),
    ("F(F F md md)", "experimental.constrained.* fadd fsub fmul fdiv frem pow atan2"),
    ("F(F F F md md)", "experimental.constrained.* fma fmuladd"),
    ("?F(F F md md)", "experimental.constrained.* fcmp fcmps"),
    ("F(F I md md)", "experimental.constrained.* powi ldexp"),
    ("F(G md md)", "experimental.constrained.fptrunc"),
    ("F(I md md)", "experimental.constrained.* sitofp uitofp"),
    ("I(F md)", "experimental.constrained.* fptosi fptoui lround llround"),
    ("I(F md md)", "experimental.constrained.* lrint llrint"),
    // Memory
    ("(P Q I i1!)", "memcpy memcpy.inline memmove"),
    ("(P Q I i32 i1)", "memcpy memmove"),
    ("(P i8 I i1!)", "memset memset.inline"),
    ("(P i8 I i32 i1)", "memset"),
    ("(P Q I i32!)", "memcpy.element.unordered.atomic memmove.element.unordered.atomic"),
    ("(P i8 I i32!)", "memset.element.unordered.atomic"),
    ("(P A I i1!)", "experimental.memset.pattern"),
    ("(P)", "lifetime.start lifetime.end stackrestore va_start va_end"),
    ("(i64 P)", "lifetime.start lifetime.end"),
    ("ptr(i64! P)", "invariant.start"),
    ("(ptr i64! P)", "invariant.end"),
    ("P(P)", "launder.invariant.group strip.invariant.group threadlocal.address"),
    ("(P P)", "va_copy"),
    ("(P i32! i32! i32!)", "prefetch"),
    ("I(P i1! i1! i1!)", "objectsize"),
    ("I(P i1 i1)", "objectsize"),
    ("I(P i1)", "objectsize"),
    ("A(A I)", "ptrmask"),
    ("ptr(ptr I)", "load.relative"),
    ("P(Q i32! i32!)", "preserve.* array.access.index struct.access.index"),
    ("P(Q i32!)", "preserve.union.access.index"),
    // Frames and the machine
    ("P()", "stacksave stackaddress sponentry addressofreturnaddress thread.pointer"),
    ("P(i32!)", "frameaddress returnaddress"),
    ("ptr()", "stackguard localaddress eh.sjlj.lsda swift.async.context.addr coro.* frame noop"),
    ("ptr(ptr ptr i32!)", "localrecover"),
    ("(P P)", "clear_cache"),
    ("(ptr ptr)", "stackprotector gcroot"),
    ("(ptr ptr ptr)", "gcwrite init.trampoline"),
    ("ptr(ptr ptr)", "gcread eh.recoverfp"),
    ("ptr(ptr)", "adjust.trampoline preserve.static.offset"),
    ("I()", "vscale get.* dynamic.area.offset fpenv fpmode coro.* size align"),
    ("i64()", "readcyclecounter readsteadycounter"),
    ("I(md)", "read_register read_volatile_register"),
    ("(md I)", "write_register"),
    ("()", "trap debugtrap donothing sideeffect eh.unwind.init reset.* fpenv fpmode seh.* try.begin try.end
        scope.begin scope.end"),
    ("(i8!)", "ubsantrap"),
    ("i64(i64 i32! i64)", "ptrauth.* sign auth"),
    ("i64(i64 i64)", "ptrauth.* blend sign.generic"),
    ("i64(i64 i32!)", "ptrauth.strip"),
    ("i64(i64 i32! i64 i32! i64)", "ptrauth.resign"),
    // Exceptions, coroutines and collectors
    ("i32(P)", "eh.typeid.for"),
    ("i32(token)", "eh.exceptioncode"),
    ("P(token)", "eh.exceptionpointer"),
    ("i32(ptr)", "eh.sjlj.setjmp"),
    ("(ptr)", "eh.sjlj.longjmp coro.* resume destroy"),
    ("token(i32 ptr ptr ptr)", "coro.id"),
    ("i1(token)", "coro.alloc"),
    ("ptr(token ptr)", "coro.* begin free"),
    ("i1(ptr)", "coro.done"),
    ("token(ptr)", "coro.save"),
    ("i8(token i1)", "coro.suspend"),
    ("ptr(ptr i32 i1)", "coro.promise"),
    ("(ptr i1 token)", "coro.end"),
    ("i1(ptr i1 token)", "coro.end"),
    ("i1(ptr i1)", "coro.end"),
    ("token(i64! i32! P i32! i32! ...)", "experimental.gc.statepoint"),
    ("A(token)", "experimental.gc.result"),
    ("A(token i32! i32!)", "experimental.gc.relocate"),
    ("(i64! i32! ...)", "experimental.stackmap"),
    ("(i1 ...)", "experimental.guard"),
    ("token()", "experimental.convergence.* entry anchor loop"),
    // Hints, annotations and instrumentation
    ("(i1)", "assume"),
    ("i1(A)", "is.constant"),
    ("A(A)", "ssa.copy"),
    ("(...)", "fake.use localescape icall.branch.funnel"),
    ("i1()", "experimental.widenable.condition"),
    ("i1(md)", "allow.runtime.check"),
    ("i1(i8!)", "allow.ubsan.check"),
    ("i1(ptr md)", "type.test public.type.test"),
    ("ptr i1(ptr i32 md)", "type.checked.* load load.relative"),
    ("(md)", "dbg.label codeview.annotation experimental.noalias.scope.decl"),
    ("(md md md)", "dbg.* declare value addr"),
    ("(md i64 md md)", "dbg.value"),
    ("(md md md md md md)", "dbg.assign"),
    ("I(I P P i32)", "annotation"),
    ("P(P Q Q i32 Q)", "ptr.annotation"),
    ("P(P Q Q i32)", "ptr.annotation"),
    ("(P Q Q i32 Q)", "var.annotation"),
    ("(P Q Q i32)", "var.annotation"),
    ("(ptr i64 i32 i32)", "instrprof.* cover increment timestamp"),
    ("(ptr i64 i32 i32 i64)", "instrprof.increment.step"),
    ("(ptr i64 i64 i32 i32)", "instrprof.value.profile"),
    ("(i64 i64 i32 i64)", "pseudoprobe"),
    // Vectors
    (".V(V)", "vector.reduce.* add mul and or xor smax smin umax umin fmax fmin fmaximum fminimum"),
    (".V(.V V)", "vector.reduce.* fadd fmul"),
    ("V(V)", "vector.reverse experimental.vector.reverse"),
    ("V(V V i32)", "vector.splice experimental.vector.splice vector.splice.* left right"),
    ("V(W i64!)", "vector.extract experimental.vector.extract"),
    ("V(V W i64!)", "vector.insert experimental.vector.insert"),
    ("V(W W)", "vector.interleave2"),
    ("W W(V)", "vector.deinterleave2"),
    ("V()", "stepvector experimental.stepvector"),
    ("V(I I)", "get.active.lane.mask"),
    ("I(V i1!)", "experimental.cttz.elts"),
    ("V(V ?V V)", "experimental.vector.compress"),
    ("V(P ?V V)", "masked.load masked.expandload"),
    ("V(P i32 ?V V)", "masked.load"),
    ("(V P ?V)", "masked.store masked.compressstore"),
    ("(V P i32 ?V)", "masked.store"),
    ("V(W ?V V)", "masked.gather"),
    ("V(W i32 ?V V)", "masked.gather"),
    ("(V W ?V)", "masked.scatter"),
    ("(V W i32 ?V)", "masked.scatter"),
    ("V(V i32! i32!)", "matrix.transpose"),
    ("V(W A i32! i32! i32!)", "matrix.multiply"),
    ("V(P I i1! i32! i32!)", "matrix.column.major.load"),
    ("(V P I i1! i32! i32!)", "matrix.column.major.store"),
    ("V(V ?V i32)", "vp.* fneg fabs sqrt ceil floor rint nearbyint round roundeven roundtozero bswap
        bitreverse ctpop"),
    ("V(V i1 ?V i32)", "vp.* abs ctlz cttz"),
    ("V(V V ?V i32)", "vp.* add sub mul sdiv udiv srem urem shl lshr ashr and or xor smax smin umax umin
        sadd.sat ssub.sat uadd.sat usub.sat fadd fsub fmul fdiv frem copysign minnum maxnum minimum maximum"),
    ("V(V V V ?V i32)", "vp.* fma fmuladd fshl fshr"),
    ("V(W ?V i32)", "vp.* trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp ptrtoint inttoptr lrint
        llrint gather"),
    ("?V(V V md ?V i32)", "vp.* icmp fcmp"),
    ("V(?V V V i32)", "vp.* select merge"),
    ("V(P ?V i32)", "vp.load"),
    ("(V P ?V i32)", "vp.store"),
    ("(V W ?V i32)", "vp.scatter"),
    (".V(.V V ?V i32)", "vp.reduce.* add mul and or xor smax smin umax umin fadd fmul fmax fmin fmaximum
        fminimum"),
];

/// The first part of each name that LLVM may know although it is not above: targets, and families
/// that the table has only in part.
pub(super) const OTHER_FAMILIES: &str = "aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 \
    riscv s390 spv ve wasm x86 xcore alloc allow asan call callbr coro eh experimental hwasan instrprof \
    invariant loop objc protected reloc test vector vp xray";

/// The names above that LLVM 22 replaces by another intrinsic with other arguments.
pub(super) const RENAMED: &[&str] = &["vector.splice", "experimental.vector.splice"];
