//! Recursive descent, one function for each rule.

mod expr;
mod model;
mod property;

use playproof_base::{Diagnostic, Span};
use playproof_model::MOST_DEPTH;

use crate::ast::{Arena, Expr, Kind, Name, Node, Symbol};
use crate::lex::{Lexeme, Token, lex};
use crate::{Result, Text};

pub struct Parser<'a> {
    lexemes: Vec<Lexeme<'a>>,
    position: usize,
    arena: &'a mut Arena,
    nesting: u32,
    /// Where properties are allowed: whether the model declares a name, such as `P` or `X`, that would
    /// otherwise be an operator.
    declared: Option<&'a dyn Fn(Symbol) -> bool>,
    in_path: bool,
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::at(span, format!("this expression is nested more than {MOST_DEPTH} levels deep"))
}

impl<'a> Parser<'a> {
    pub fn new(text: Text<'a>, arena: &'a mut Arena) -> Result<Self> {
        Ok(Self { lexemes: lex(text)?, position: 0, arena, nesting: 0, declared: None, in_path: false })
    }

    /// All of the text, as one expression.
    pub fn whole_expr(mut self) -> Result<Expr> {
        let expr = self.expr()?;
        if self.is(Token::End) { Ok(expr) } else { Err(self.expected("an operator or the end")) }
    }

    /// All of the text, as `name = expression`.
    pub fn setting(mut self) -> Result<(Name, Expr)> {
        let name = self.name("the name of a constant")?;
        self.expect("=")?;
        Ok((name, self.whole_expr()?))
    }

    fn ahead(&self, distance: usize) -> Lexeme<'a> {
        self.lexemes[(self.position + distance).min(self.lexemes.len() - 1)]
    }

    fn peek(&self) -> Lexeme<'a> {
        self.ahead(0)
    }

    fn is(&self, token: Token) -> bool {
        self.peek().token == token
    }

    fn at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn at_all(&self, texts: &[&str]) -> bool {
        texts.iter().enumerate().all(|(distance, &text)| self.ahead(distance).text == text)
    }

    fn advance(&mut self) -> Lexeme<'a> {
        let lexeme = self.peek();
        self.position = (self.position + 1).min(self.lexemes.len() - 1);
        lexeme
    }

    fn eat(&mut self, text: &str) -> bool {
        self.eat_all(&[text])
    }

    fn eat_all(&mut self, texts: &[&str]) -> bool {
        let found = self.at_all(texts);
        self.position += if found { texts.len() } else { 0 };
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) {
            return Ok(());
        }
        if text == ";" {
            // The fault is at the end of the statement, not at the start of the next one.
            let (last, next) = (self.previous(), self.peek().span);
            let missing = Diagnostic::at(Span { start: last.end, ..last }, self.expected("`;`").message());
            return Err(if self.is(Token::End) { missing } else { missing.related(next, "found this") });
        }
        Err(self.expected(&format!("`{text}`")).suggest(self.peek().text, [text]))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.peek();
        let text =
            if self.is(Token::End) { "the end of the text".into() } else { format!("`{}`", found.text) };
        Diagnostic::at(found.span, format!("expected {what}, found {text}"))
    }

    fn unsupported(&self, feature: &str) -> Diagnostic {
        Diagnostic::at(self.peek().span, format!("{feature} are not supported"))
    }

    fn previous(&self) -> Span {
        self.lexemes[self.position.saturating_sub(1)].span
    }

    fn since(&self, start: Span) -> Span {
        start.to(self.previous())
    }

    fn word(&mut self, token: Token, what: &str) -> Result<Name> {
        if !self.is(token) {
            return Err(self.expected(what));
        }
        let lexeme = self.advance();
        Ok(Name { symbol: self.arena.intern(lexeme.text.trim_matches('"')), span: lexeme.span })
    }

    fn name(&mut self, what: &str) -> Result<Name> {
        if self.at("true") || self.at("false") {
            return Err(self.expected(what));
        }
        self.word(Token::Name, what)
    }

    fn quoted(&mut self) -> Result<Name> {
        self.word(Token::Quoted, "a name in quotation marks")
    }

    /// One or more items with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= MOST_DEPTH {
            return Err(too_deep(self.peek().span));
        }
        self.nesting += 1;
        let parsed = rule(self);
        self.nesting -= 1;
        parsed
    }

    /// A node that runs from `start` to here.
    fn node(&mut self, kind: Kind, start: Span, operands: &[Expr]) -> Result<Expr> {
        let below = || operands.iter().map(|&operand| &self.arena[operand]);
        let depth = below().map(|node| node.depth + 1).max().unwrap_or(0);
        let is_temporal = match kind {
            Kind::Temporal(_) => true,
            Kind::Operator(_) | Kind::Exists(_) | Kind::ForAll(_) => false,
            _ => below().any(|node| node.is_temporal),
        };
        if depth > MOST_DEPTH {
            return Err(too_deep(self.previous()));
        }
        Ok(self.arena.push(Node { kind, span: self.since(start), depth, is_temporal }))
    }
}
