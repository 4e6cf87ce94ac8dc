//! The PRISM modelling and property languages, for `dtmc`, `mdp` and `smg` models.
//!
//! `parse` turns text into the syntax tree of `ast`; `lower` resolves names, checks types and builds
//! the model.

mod ast;
mod lex;
mod lower;
mod parse;

pub use lower::Program;

/// Some text, and the place that diagnostics give for it.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub text: &'a str,
    pub span: playproof_base::Span,
}

type Result<T> = std::result::Result<T, playproof_base::Diagnostic>;
