//! Sort keys that come from what a node or constant holds, and never from its id.

use indexmap::IndexSet;
use kerf_ir::{ConstantKind, Metadata, Module, Symbol, base_name};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Token {
    End,
    Number(i128),
    Text(Vec<u8>),
    /// A node or constant, by its place in the order in which they were met.
    Part(usize),
}

/// Spells out `root` and each part of it once, so cycles and shared parts cost nothing more.
pub(super) fn key(module: &Module, root: Metadata) -> Vec<Token> {
    let text = |text: &str| Token::Text(text.into());
    let symbol = |name: Option<Symbol>| text(module.text(name.unwrap_or(Symbol::EMPTY)));
    let (mut parts, mut tokens, mut next) = (IndexSet::from([root]), Vec::new(), 0);
    while let Some(&part) = parts.get_index(next) {
        next += 1;
        let mut refer = |value| Token::Part(parts.insert_full(value).0);
        match part {
            // A unit leads to all of its source file.
            Metadata::Node(id) if module.node_kind(id) == "DICompileUnit" => {
                tokens.extend(module.field(id, "file").map(refer));
            }
            Metadata::Node(id) => {
                tokens.push(symbol(module.node(id).kind));
                for field in module.node(id).fields {
                    tokens.extend([symbol(field.name), refer(field.value)]);
                }
            }
            Metadata::Const(id) | Metadata::WideInt(id) => {
                let constant = module.constant(id);
                tokens.push(text(base_name(&module.type_to_string(constant.ty))));
                tokens.push(match &constant.kind {
                    ConstantKind::Int(value) => Token::Number((*value).into()),
                    ConstantKind::Bytes(bytes) => Token::Text(bytes.to_vec()),
                    ConstantKind::WideInt(words) => word_bytes(words),
                    ConstantKind::Float(words) => word_bytes(words),
                    ConstantKind::Global(id) if module.contains(*id) => {
                        text(base_name(module.global_name(*id)))
                    }
                    ConstantKind::Expr(expr) => text(expr.op.keyword()),
                    ConstantKind::Undef => text("undef"),
                    ConstantKind::Poison => text("poison"),
                    _ => Token::End,
                });
                tokens.extend(
                    constant.operands().iter().map(|&operand| refer(Metadata::Const(operand))),
                );
            }
            Metadata::String(name) | Metadata::Text(name) | Metadata::Word(name) => {
                tokens.push(symbol(Some(name)));
            }
            Metadata::Bool(value) => tokens.push(Token::Number(value.into())),
            Metadata::Int(value) => tokens.push(Token::Number(value.into())),
            _ => {}
        }
        tokens.push(Token::End);
    }
    tokens
}

fn word_bytes(words: &[u64]) -> Token {
    Token::Text(words.iter().flat_map(|word| word.to_be_bytes()).collect())
}
