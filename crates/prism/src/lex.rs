use logos::Logos;
use playproof_base::{Diagnostic, Span};

use crate::{Result, Text};

/// Words are all `Name`: the parser knows where a keyword may stand, so `ma` or `rate` can be variables.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\r\n]*", allow_greedy = true))]
pub enum Token {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex("[0-9]+")]
    Int,
    #[regex(r"[0-9]*\.[0-9]+([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")]
    Real,
    #[regex(r#""[^"\r\n]*""#)]
    Quoted,
    #[regex(r"<=>|=>|->|<=|>=|!=|\.\.|[-+*/^<>=!&|?:;,'(){}\[\]]")]
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    pub token: Token,
    pub text: &'a str,
    pub span: Span,
}

pub fn lex(source: Text<'_>) -> Result<Vec<Lexeme<'_>>> {
    // Text that was unescaped no longer lines up with its file, so all of it gets the whole span.
    let lines_up = source.span.range().len() == source.text.len();
    let place = |range: std::ops::Range<usize>| {
        let base = source.span.start as usize;
        if lines_up {
            Span::new(source.span.source, base + range.start..base + range.end)
        } else {
            source.span
        }
    };
    let mut lexemes = Vec::with_capacity(source.text.len() / 3);
    let mut end = 0;
    for (token, range) in Token::lexer(source.text).spanned() {
        let Ok(token) = token else {
            let character = source.text[range.start..].chars().next().unwrap_or_default();
            let span = place(range.start..range.start + character.len_utf8());
            return Err(unexpected(character, span));
        };
        end = range.end;
        lexemes.push(Lexeme { token, text: &source.text[range.clone()], span: place(range) });
    }
    lexemes.push(Lexeme { token: Token::End, text: "", span: place(end..end) });
    Ok(lexemes)
}

fn unexpected(character: char, span: Span) -> Diagnostic {
    let diagnostic = Diagnostic::at(span, format!("unexpected character `{}`", character.escape_debug()));
    match character {
        '"' => Diagnostic::at(span, "this quotation mark is never closed"),
        '“' | '”' | '„' => diagnostic.help("write a label in straight quotation marks: \"won\""),
        '’' | '′' => diagnostic.help("write an update with a straight apostrophe: (x'=1)"),
        '%' => diagnostic.help("write a remainder as mod(a, b)"),
        '#' => diagnostic.help("a comment starts with //"),
        _ => diagnostic,
    }
}
