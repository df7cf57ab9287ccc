//! A back end: compiles an expression to a program that prints its value.
//!
//! ```sh
//! cargo run --example compile_expression '(sum i 4 (if (< i 2) 0.5 (sqrt (* i i))))' | lli
//! ```
//!
//! | Form | Value |
//! |---|---|
//! | `1.5`, `x` | A number or a variable |
//! | `(+ a b)`, and `-`, `*`, `/`, `<` | Arithmetic on doubles; `<` gives 1 or 0 |
//! | `(sqrt a)` | The square root |
//! | `(let x a b)` | `b`, in which `x` is `a` |
//! | `(if c a b)` | `a` if `c` is not 0, else `b` |
//! | `(sum i n a)` | The sum of `a` for each `i` of 0, 1, 2... below `n` |

use std::error::Error;
use std::str::SplitWhitespace;

use kerf_ir::{
    BinaryOp, BlockId, CallingConv, CastOp, Cursor, GlobalId, Linkage, Module, Operand, Position,
    Predicate, Signature, Type, TypeId,
};

const NUMBER: TypeId = TypeId::DOUBLE;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let source = std::env::args().nth(1).ok_or("usage: compile_expression EXPRESSION")?;
    print!("{}", compile(&source)?);
    Ok(())
}

/// A module whose `main` prints the value of `source`.
pub fn compile(source: &str) -> Result<Module> {
    let mut module = Module::default();
    let params = [TypeId::PTR].into();
    let ty = module.intern_type(Type::Function { result: TypeId::I32, params, variadic: true });
    let printf = module.declare_function("printf", Signature::new(ty, CallingConv::C));
    let sqrt = module.add_function("llvm.sqrt.f64", Linkage::External, NUMBER, [NUMBER]);
    let main = module.add_function("main", Linkage::External, TypeId::I32, []);
    let format = module.c_string("%g\n");

    let spaced = source.replace('(', " ( ").replace(')', " ) ");
    let mut editor = module.edit(main);
    let code = editor.at(Position::End(BlockId::ENTRY));
    let mut compiler = Compiler { words: spaced.split_whitespace(), code, sqrt, scope: Vec::new() };
    let value = compiler.expression(0)?;
    if let Some(extra) = compiler.words.next() {
        return Err(format!("`{extra}` follows the expression").into());
    }
    compiler.code.call_function(printf, [format.into(), value]);
    let success = compiler.code.int(TypeId::I32, 0);
    compiler.code.ret(success);
    drop(editor);

    module.verify()?;
    Ok(module)
}

/// Writes code as it reads, without a syntax tree.
struct Compiler<'a, 'm> {
    words: SplitWhitespace<'a>,
    code: Cursor<'a, 'm>,
    sqrt: GlobalId,
    scope: Vec<(&'a str, Operand)>,
}

impl<'a> Compiler<'a, '_> {
    fn word(&mut self) -> Result<&'a str> {
        Ok(self.words.next().ok_or("the expression ends too soon")?)
    }

    fn expression(&mut self, depth: usize) -> Result<Operand> {
        let word = self.word()?;
        if word == "(" {
            if depth == 100 {
                return Err("the expression is nested too deeply".into());
            }
            let value = self.form(depth + 1)?;
            return if self.word()? == ")" { Ok(value) } else { Err("a `)` is missing".into()) };
        }
        match (self.scope.iter().rfind(|&&(name, _)| name == word), word.parse()) {
            (Some(&(_, value)), _) => Ok(value),
            (None, Ok(number)) => Ok(self.code.float(NUMBER, number)),
            (None, Err(_)) => Err(format!("`{word}` is no number or variable").into()),
        }
    }

    fn form(&mut self, depth: usize) -> Result<Operand> {
        match self.word()? {
            "+" => self.arithmetic(BinaryOp::FAdd, depth),
            "-" => self.arithmetic(BinaryOp::FSub, depth),
            "*" => self.arithmetic(BinaryOp::FMul, depth),
            "/" => self.arithmetic(BinaryOp::FDiv, depth),
            "<" => {
                let (left, right) = (self.expression(depth)?, self.expression(depth)?);
                let is_less = self.code.compare(Predicate::FOlt, left, right);
                Ok(self.code.cast(CastOp::UiToFp, is_less, NUMBER))
            }
            "sqrt" => {
                let argument = self.expression(depth)?;
                Ok(self.code.call_function(self.sqrt, [argument]).into())
            }
            "let" => {
                let variable = (self.word()?, self.expression(depth)?);
                self.with_variable(variable, depth)
            }
            "if" => self.choice(depth),
            "sum" => self.sum(depth),
            other => Err(format!("`{other}` is no operation").into()),
        }
    }

    fn arithmetic(&mut self, op: BinaryOp, depth: usize) -> Result<Operand> {
        let (left, right) = (self.expression(depth)?, self.expression(depth)?);
        Ok(self.code.binary(op, left, right).into())
    }

    fn with_variable(&mut self, variable: (&'a str, Operand), depth: usize) -> Result<Operand> {
        self.scope.push(variable);
        let value = self.expression(depth);
        self.scope.pop();
        value
    }

    fn choice(&mut self, depth: usize) -> Result<Operand> {
        let (condition, zero) = (self.expression(depth)?, self.code.float(NUMBER, 0.0));
        let holds = self.code.compare(Predicate::FUne, condition, zero);
        let [then, otherwise, join] = self.code.add_blocks(["then", "else", "join"]);
        self.code.branch(holds, then, otherwise);

        let mut incoming = Vec::new();
        for arm in [then, otherwise] {
            self.code.go_to(Position::End(arm));
            // An arm with branches of its own ends in another block than it began in.
            incoming.push((self.expression(depth)?, self.code.block()));
            self.code.jump(join);
        }
        self.code.go_to(Position::End(join));
        Ok(self.code.phi(NUMBER, incoming).into())
    }

    fn sum(&mut self, depth: usize) -> Result<Operand> {
        let (name, limit) = (self.word()?, self.expression(depth)?);
        let [zero, one] = [0.0, 1.0].map(|number| self.code.float(NUMBER, number));
        let before = self.code.block();
        let [head, body, done] = self.code.add_blocks(["head", "body", "done"]);
        self.code.jump(head);

        self.code.go_to(Position::End(head));
        let index = self.code.named(name).phi(NUMBER, [(zero, before)]);
        let total = self.code.named("total").phi(NUMBER, [(zero, before)]);
        let goes_on = self.code.compare(Predicate::FOlt, index, limit);
        self.code.branch(goes_on, body, done);

        self.code.go_to(Position::End(body));
        let term = self.with_variable((name, index.into()), depth)?;
        for (phi, step) in [(total, term), (index, one)] {
            let (next, latch) = (self.code.fadd(phi, step), self.code.block());
            self.code.editor().add_incoming(phi, next, latch);
        }
        self.code.jump(head);

        self.code.go_to(Position::End(done));
        Ok(total.into())
    }
}
