//! A template's tokens. MiniJinja resolves filters and compares values only as it renders, and offers no hook for either.

use std::ops::Range;

pub use minijinja::machinery::Token;
use minijinja::machinery::tokenize;

pub struct Spanned<'a> {
    pub token: Token<'a>,
    pub bytes: Range<usize>,
}

/// Stops at a token that cannot be read, which compiling the source reports.
pub fn of(source: &str, is_expression: bool) -> Vec<Spanned<'_>> {
    let tokens = tokenize(source, is_expression, Default::default()).map_while(Result::ok);
    tokens.map(|(token, span)| Spanned { token, bytes: span.start_offset as usize..span.end_offset as usize }).collect()
}

/// The token at `index`, which may be out of range, if it is a word.
pub fn word<'a>(tokens: &[Spanned<'a>], index: usize) -> Option<&'a str> {
    match tokens.get(index)?.token {
        Token::Ident(word) => Some(word),
        _ => None,
    }
}

/// Whether the token at `index` names a test, as in `x is odd` or `x is not in y`.
pub fn names_a_test(tokens: &[Spanned], index: usize) -> bool {
    let before = |steps| word(tokens, index.wrapping_sub(steps));
    word(tokens, index).is_some_and(|word| word != "not")
        && (before(1) == Some("is") || (before(1) == Some("not") && before(2) == Some("is")))
}
