//! Bytes to tokens.
//!
//! Most words are one token class, which keeps the grammar's tables small. A few tokens take in what
//! follows them (`%x =`, `, !dbg`, `!DIFile(`), which is what makes the language LR(1).

use std::cell::RefCell;

use logos::{FilterResult, Lexer, Logos};

use super::error::{Fault, Result};
use super::shapes::Shapes;
use crate::{BinaryOp, CastOp, Flags, MAX_NESTING, Op, TypeId};

/// A range of the whole input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum LexError {
    #[default]
    Unexpected,
    OpenString,
    OpenComment,
    AddressSpace,
}

type Lex<'s> = Lexer<'s, Token>;
type Lexed = std::result::Result<Token, LexError>;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(utf8 = false, error = LexError)]
#[logos(skip br"[ \t\r\x00]+")]
#[rustfmt::skip]
pub(crate) enum Token {
    /// Never produced: each of these callbacks skips the text or picks the token by what follows.
    #[token(";", line_comment)] #[token("/*", block_comment)] #[token("\"", string)]
    #[regex(br"%[-a-zA-Z$._][-a-zA-Z$._0-9]*|%[0-9]+", |lex| name(lex, Token::Local, Token::LocalDef))]
    #[token("%\"", |lex| quoted_name(lex, Token::Local, Token::LocalDef))]
    #[regex(br"@[-a-zA-Z$._][-a-zA-Z$._0-9]*|@[0-9]+", |lex| name(lex, Token::Global, Token::GlobalDef))]
    #[token("@\"", |lex| quoted_name(lex, Token::Global, Token::GlobalDef))]
    #[token("$\"", |lex| quoted_name(lex, Token::ComdatName, Token::ComdatName))]
    #[regex(br"![0-9]+", |lex| name(lex, Token::NodeNumber, Token::NodeDef))]
    #[regex(br"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*", metadata_name)]
    #[token("ptr", pointer)]
    Undecided,
    /// Never passed on.
    #[token("\n")] LineBreak,
    /// Whole lines of [known shapes](Shapes).
    Repeats,

    Local(Span),
    LocalDef(Span),
    Global(Span),
    GlobalDef(Span),
    #[regex(br"\$[-a-zA-Z$._][-a-zA-Z$._0-9]*", span)]
    ComdatName(Span),
    NodeNumber(Span),
    NodeDef(Span),
    MetadataName(Span),
    MetadataDef(Span),
    /// `!Kind(`
    NodeKind(Span),
    /// `!DIArgList(`
    ArgList,
    /// `, !kind`, which [`Tokens`] puts together.
    Attachment(Span),
    #[regex(br"#[0-9]+", span)] Group(Span),
    #[regex(br"#dbg_[a-z_]+", span)] DebugRecord(Span),
    #[regex(br"\^[0-9]+", span)] Summary(Span),
    #[regex(br"[-a-zA-Z$._0-9]+:", span)] Label(Span),
    String(Span),
    #[token("c\"", |lex| close_quote(lex).map(|()| span(lex)))] Bytes(Span),
    #[regex(br"-?[0-9]+|[us]0x[0-9A-Fa-f]+", span, priority = 5)] Int(Span),
    #[regex(br"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9A-Fa-f]+", span)]
    #[regex(br"f0x[0-9A-Fa-f]+|[-+]?0x[0-9A-Fa-f]+\.[0-9A-Fa-f]*[pP][-+]?[0-9]+", span)]
    #[regex(br"[-+](inf|qnan|s?nan\(0x[0-9A-Fa-f]+\))", span)]
    Float(Span),
    #[regex(br"[a-zA-Z_][a-zA-Z0-9_]*", span, priority = 1)] Word(Span),

    #[token("i1", |_| TypeId::I1)] #[token("i8", |_| TypeId::I8)] #[token("i16", |_| TypeId::I16)]
    #[token("i32", |_| TypeId::I32)] #[token("i64", |_| TypeId::I64)] #[token("half", |_| TypeId::HALF)]
    #[token("float", |_| TypeId::FLOAT)] #[token("double", |_| TypeId::DOUBLE)]
    #[token("label", |_| TypeId::LABEL)] #[token("token", |_| TypeId::TOKEN)]
    CommonType(TypeId),
    #[regex(br"[ib][0-9]+|bfloat|x86_fp80|fp128|ppc_fp128|x86_mmx|x86_amx", span, priority = 3)]
    RareType(Span),
    /// `ptr addrspace(N)`; the span is that of `N`.
    PointerIn(Span),

    #[token("add", |_| BinaryOp::Add)] #[token("sub", |_| BinaryOp::Sub)] #[token("mul", |_| BinaryOp::Mul)]
    #[token("udiv", |_| BinaryOp::UDiv)] #[token("sdiv", |_| BinaryOp::SDiv)]
    #[token("urem", |_| BinaryOp::URem)] #[token("srem", |_| BinaryOp::SRem)]
    #[token("shl", |_| BinaryOp::Shl)] #[token("lshr", |_| BinaryOp::LShr)] #[token("ashr", |_| BinaryOp::AShr)]
    #[token("and", |_| BinaryOp::And)] #[token("or", |_| BinaryOp::Or)] #[token("xor", |_| BinaryOp::Xor)]
    #[token("fadd", |_| BinaryOp::FAdd)] #[token("fsub", |_| BinaryOp::FSub)] #[token("fmul", |_| BinaryOp::FMul)]
    #[token("fdiv", |_| BinaryOp::FDiv)] #[token("frem", |_| BinaryOp::FRem)]
    Binary(BinaryOp),
    #[token("trunc", |_| CastOp::Trunc)] #[token("zext", |_| CastOp::ZExt)] #[token("sext", |_| CastOp::SExt)]
    #[token("fptoui", |_| CastOp::FpToUi)] #[token("fptosi", |_| CastOp::FpToSi)]
    #[token("uitofp", |_| CastOp::UiToFp)] #[token("sitofp", |_| CastOp::SiToFp)]
    #[token("fptrunc", |_| CastOp::FpTrunc)] #[token("fpext", |_| CastOp::FpExt)]
    #[token("ptrtoint", |_| CastOp::PtrToInt)] #[token("ptrtoaddr", |_| CastOp::PtrToAddr)]
    #[token("inttoptr", |_| CastOp::IntToPtr)] #[token("bitcast", |_| CastOp::BitCast)]
    #[token("addrspacecast", |_| CastOp::AddrSpaceCast)]
    Cast(CastOp),
    /// An operation whose operands are simply a list of typed values.
    #[token("fneg", |_| Op::FNeg)] #[token("select", |_| Op::Select)] #[token("freeze", |_| Op::Freeze)]
    #[token("extractelement", |_| Op::ExtractElement)] #[token("insertelement", |_| Op::InsertElement)]
    #[token("shufflevector", |_| Op::ShuffleVector)]
    Plain(Op),
    #[token("catchpad", |_| Op::CatchPad)] #[token("cleanuppad", |_| Op::CleanupPad)] Pad(Op),
    /// Whether it is `fcmp`.
    #[token("icmp", |_| false)] #[token("fcmp", |_| true)] Compare(bool),
    #[token("nuw", |_| Flags::NUW)] #[token("nsw", |_| Flags::NSW)] #[token("exact", |_| Flags::EXACT)]
    #[token("disjoint", |_| Flags::DISJOINT)] #[token("nneg", |_| Flags::NNEG)]
    #[token("samesign", |_| Flags::SAMESIGN)] #[token("inbounds", |_| Flags::INBOUNDS)]
    #[token("nusw", |_| Flags::NUSW)] #[token("volatile", |_| Flags::VOLATILE)]
    #[token("fast", |_| Flags::FAST)] #[token("reassoc", |_| Flags::REASSOC)] #[token("nnan", |_| Flags::NNAN)]
    #[token("ninf", |_| Flags::NINF)] #[token("nsz", |_| Flags::NSZ)] #[token("arcp", |_| Flags::ARCP)]
    #[token("contract", |_| Flags::CONTRACT)] #[token("afn", |_| Flags::AFN)]
    #[token("elementwise", |_| Flags::ELEMENTWISE)]
    Flag(Flags),
    #[token("tail", |_| Flags::TAIL)] #[token("musttail", |_| Flags::MUST_TAIL)]
    #[token("notail", |_| Flags::NO_TAIL)]
    Tail(Flags),
    #[token("true", |_| true)] #[token("false", |_| false)] Bool(bool),
    #[token("section", span)] #[token("partition", span)] #[token("gc", span)] #[token("code_model", span)]
    StringField(Span),
    #[token("prefix", span)] #[token("prologue", span)] #[token("personality", span)] DataField(Span),

    #[token("ret")] Ret, #[token("br")] Br, #[token("switch")] Switch, #[token("indirectbr")] IndirectBr,
    #[token("resume")] Resume, #[token("unreachable")] Unreachable, #[token("cleanupret")] CleanupRet,
    #[token("catchret")] CatchRet, #[token("catchswitch")] CatchSwitch, #[token("call")] Call,
    #[token("invoke")] Invoke, #[token("callbr")] CallBr, #[token("phi")] Phi, #[token("va_arg")] VaArg,
    #[token("extractvalue")] ExtractValue, #[token("insertvalue")] InsertValue, #[token("alloca")] Alloca,
    #[token("load")] Load, #[token("store")] Store, #[token("fence")] Fence, #[token("cmpxchg")] CmpXchg,
    #[token("atomicrmw")] AtomicRmw, #[token("getelementptr")] GetElementPtr,
    #[token("landingpad")] LandingPad, #[token("cleanup")] Cleanup, #[token("catch")] #[token("filter")] Clause,
    #[token("to")] To, #[token("unwind")] Unwind, #[token("from")] From, #[token("within")] Within,
    #[token("caller")] Caller, #[token("syncscope")] SyncScope, #[token("inrange")] InRange,

    #[token("null")] Null, #[token("none")] None, #[token("undef")] Undef, #[token("poison")] Poison,
    #[token("zeroinitializer")] Zero, #[token("splat")] Splat, #[token("blockaddress")] BlockAddress,
    #[token("dso_local_equivalent")] DsoLocalEquivalent, #[token("no_cfi")] NoCfi,
    #[token("ptrauth")] PtrAuth, #[token("asm")] Asm,

    #[token("define")] Define, #[token("declare")] Declare, #[token("attributes")] Attributes,
    #[token("source_filename")] SourceFilename, #[token("target")] Target, #[token("module")] Module,
    #[token("type")] Type, #[token("comdat")] Comdat, #[token("alias")] Alias, #[token("ifunc")] IFunc,
    /// Whether it is `constant`.
    #[token("global", |_| false)] #[token("constant", |_| true)] Variable(bool),
    #[token("uselistorder")] UseListOrder, #[token("uselistorder_bb")] UseListOrderBlock,
    #[token("distinct")] Distinct, #[token("align")] Align, #[token("addrspace")] AddrSpace,
    #[token("cc")] Cc, #[token("void")] Void, #[token("metadata")] Metadata, #[token("x")] Times,
    #[token("vscale")] VScale,

    #[token("(")] Open, #[token(")")] Close, #[token("[")] OpenSquare, #[token("]")] CloseSquare,
    #[token("{")] OpenCurly, #[token("}")] CloseCurly, #[token(">")] CloseAngle,
    #[token("<", |lex| if take(lex, b"{") { Token::OpenPacked } else { Token::OpenAngle })] OpenAngle,
    OpenPacked,
    #[token(",")] Comma, #[token("=")] Equals, #[token("*")] Star, #[token("|")] Bar, #[token("!")] Bang,
    #[token("...")] Ellipsis,
}

fn span(lex: &mut Lex<'_>) -> Span {
    let range = lex.span();
    Span::new(range.start as u32, range.end as u32)
}

fn line_end(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

fn line_comment(lex: &mut Lex<'_>) -> logos::Skip {
    lex.bump(line_end(lex.remainder()));
    logos::Skip
}

fn block_comment(lex: &mut Lex<'_>) -> FilterResult<(), LexError> {
    let Some(end) = memchr::memmem::find(lex.remainder(), b"*/") else {
        return FilterResult::Error(LexError::OpenComment);
    };
    lex.bump(end + 2);
    FilterResult::Skip
}

/// `text` without leading space and comments.
fn significant(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [b' ' | b'\t' | b'\r' | b'\n' | 0, rest @ ..] => rest,
            [b';', rest @ ..] => &rest[line_end(rest)..],
            [b'/', b'*', rest @ ..] => match memchr::memmem::find(rest, b"*/") {
                Some(end) => &rest[end + 2..],
                None => return text,
            },
            _ => return text,
        }
    }
}

/// Takes `word` into the present token if it comes next.
fn take(lex: &mut Lex<'_>, word: &[u8]) -> bool {
    let remainder = lex.remainder();
    let Some(rest) = significant(remainder).strip_prefix(word) else { return false };
    lex.bump(remainder.len() - rest.len());
    true
}

/// Like [`take`], but not if `word` is only the start of a longer word or of a label.
fn take_word(lex: &mut Lex<'_>, word: &[u8]) -> bool {
    let goes_on = |byte: &u8| byte.is_ascii_alphanumeric() || b"-$._:".contains(byte);
    let rest = significant(lex.remainder()).strip_prefix(word);
    rest.is_some_and(|rest| !rest.first().is_some_and(goes_on)) && take(lex, word)
}

fn name(lex: &mut Lex<'_>, used: fn(Span) -> Token, defined: fn(Span) -> Token) -> Token {
    let name = span(lex);
    if take(lex, b"=") { defined(name) } else { used(name) }
}

fn close_quote(lex: &mut Lex<'_>) -> std::result::Result<(), LexError> {
    lex.bump(memchr::memchr(b'"', lex.remainder()).ok_or(LexError::OpenString)? + 1);
    Ok(())
}

fn quoted_name(lex: &mut Lex<'_>, used: fn(Span) -> Token, defined: fn(Span) -> Token) -> Lexed {
    close_quote(lex)?;
    Ok(if lex.slice()[0] == b'$' { used(span(lex)) } else { name(lex, used, defined) })
}

fn string(lex: &mut Lex<'_>) -> Lexed {
    close_quote(lex)?;
    if lex.remainder().first() != Some(&b':') {
        return Ok(Token::String(span(lex)));
    }
    lex.bump(1);
    Ok(Token::Label(span(lex)))
}

fn metadata_name(lex: &mut Lex<'_>) -> Token {
    let (word, at) = (lex.slice(), span(lex));
    match take(lex, b"(") {
        true if word == b"!DIArgList" => Token::ArgList,
        true => Token::NodeKind(at),
        false => name(lex, Token::MetadataName, Token::MetadataDef),
    }
}

fn pointer(lex: &mut Lex<'_>) -> Lexed {
    if !take_word(lex, b"addrspace") {
        return Ok(Token::CommonType(TypeId::PTR));
    }
    if take(lex, b"(") && take(lex, b"") {
        let start = span(lex).end;
        if take(lex, b"\"") {
            close_quote(lex)?;
        } else {
            lex.bump(
                lex.remainder().iter().take_while(|byte| byte.is_ascii_alphanumeric()).count(),
            );
        }
        let space = Span::new(start, span(lex).end);
        if space.end > start && take(lex, b")") {
            return Ok(Token::PointerIn(space));
        }
    }
    Err(LexError::AddressSpace)
}

/// The tokens of one stretch of the input, as the grammar takes them.
pub(crate) struct Tokens<'s> {
    lexer: Lex<'s>,
    depth: usize,
    shapes: Option<&'s RefCell<Shapes>>,
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s [u8], stretch: Span, shapes: Option<&'s RefCell<Shapes>>) -> Self {
        let mut lexer = Token::lexer(&source[..stretch.end as usize]);
        lexer.bump(stretch.start as usize);
        Self { lexer, depth: 0, shapes }
    }

    /// Takes the lines of known shapes that follow a line break.
    fn repeats(&mut self) -> Option<(u32, Token, u32)> {
        let start = self.lexer.span().end;
        let end = self.shapes?.borrow_mut().take_repeats(self.lexer.source(), start)?;
        self.lexer.bump(end - start);
        Some((start as u32, Token::Repeats, end as u32))
    }

    fn attachment(&mut self) -> Token {
        let mut ahead = self.lexer.clone();
        let Some(Ok(Token::MetadataName(kind))) =
            ahead.find(|token| *token != Ok(Token::LineBreak))
        else {
            return Token::Comma;
        };
        self.lexer = ahead;
        Token::Attachment(kind)
    }

    #[cold]
    fn fault(&mut self, error: LexError) -> Box<Fault> {
        let message = match error {
            LexError::OpenString => "this string has no closing quote",
            LexError::OpenComment => "this comment has no closing `*/`",
            LexError::AddressSpace => "expected an address space such as `addrspace(1)`",
            _ => return Fault::stray(self.lexer.source(), self.lexer.span().start),
        };
        Fault::new(span(&mut self.lexer), message)
    }
}

impl Iterator for Tokens<'_> {
    type Item = Result<(u32, Token, u32)>;

    fn next(&mut self) -> Option<Self::Item> {
        use Token::*;
        let mut token = loop {
            match self.lexer.next()? {
                Ok(LineBreak) if let Some(repeats) = self.repeats() => return Some(Ok(repeats)),
                Ok(LineBreak) => {}
                Ok(token) => break token,
                Err(error) => return Some(Err(self.fault(error))),
            }
        };
        match token {
            Comma => {
                if let [b'!', next, ..] = significant(self.lexer.remainder())
                    && !matches!(next, b'0'..=b'9' | b'"' | b'{')
                {
                    token = self.attachment();
                }
            }
            Open | OpenSquare | OpenCurly | OpenAngle | OpenPacked | NodeKind(_) | ArgList => {
                self.depth += if token == OpenPacked { 2 } else { 1 };
                if self.depth > MAX_NESTING {
                    let message = format!("nesting is deeper than the limit of {MAX_NESTING}");
                    return Some(Err(Fault::new(span(&mut self.lexer), message)));
                }
            }
            Close | CloseSquare | CloseCurly | CloseAngle => {
                self.depth = self.depth.saturating_sub(1)
            }
            _ => {}
        }
        let at = span(&mut self.lexer);
        Some(Ok((at.start, token, at.end)))
    }
}
