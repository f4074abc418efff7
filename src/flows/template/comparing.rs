//! Comparisons that never go by a value's type. MiniJinja's own put any text above any number, so that a typed "5" is more
//! than 100. A template's comparisons are therefore rewritten as calls of [`compare`].

use std::cmp::Ordering;

use minijinja::{
    Environment, Error, ErrorKind, State, Value,
    value::{Rest, ValueKind},
};

use super::{
    filters::{is_missing, not_a_number},
    tokens::{self, Spanned, Token},
};
use crate::flows::numbers;

const FUNCTION: &str = "__compare";
/// Each operator, and the names of its test, as in `selectattr("price", "gt", 100)`.
const TESTS: [(&str, &[&str]); 7] = [
    ("==", &["eq", "equalto"]),
    ("!=", &["ne"]),
    ("<", &["lt", "lessthan"]),
    ("<=", &["le"]),
    (">", &["gt", "greaterthan"]),
    (">=", &["ge"]),
    ("in", &[]),
];

pub fn install(environment: &mut Environment) {
    environment.add_function(FUNCTION, compare);
    for (operator, names) in TESTS {
        for name in names.iter().chain([&operator]) {
            environment.add_test(*name, move |state: &State, a: &Value, b: &Value| holds(state, a, operator, b));
        }
    }
}

/// `a < b` becomes `__compare(a, "<", b)`.
pub fn rewrite(source: &str, is_expression: bool) -> String {
    let tokens = tokens::of(source, is_expression);
    let mut rewritten = String::new();
    let mut outer = Vec::new();
    let mut operand = Operand::default();
    let mut copied_to = 0;
    for (index, Spanned { token, bytes }) in tokens.iter().enumerate() {
        rewritten += &source[copied_to..bytes.start];
        copied_to = bytes.end;
        let text = &source[bytes.clone()];
        match role(&tokens, index, &operand) {
            Role::Operator(operator) => {
                operand.is_compared = true;
                rewritten += &format!(", {operator:?}, ");
                continue;
            }
            Role::HalfOperator => continue,
            Role::Separator => std::mem::take(&mut operand).close(&mut rewritten),
            Role::Part => operand.start = operand.start.or(Some(rewritten.len())),
        }
        match token {
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => outer.push(std::mem::take(&mut operand)),
            Token::ParenClose | Token::BracketClose | Token::BraceClose => operand = outer.pop().unwrap_or_default(),
            _ => {}
        }
        rewritten += text;
    }
    operand.close(&mut rewritten);
    rewritten + &source[copied_to..]
}

/// A stretch of an expression that holds nothing looser than a comparison, outside brackets.
#[derive(Default)]
struct Operand {
    /// In the rewritten text.
    start: Option<usize>,
    is_compared: bool,
}

impl Operand {
    fn close(self, rewritten: &mut String) {
        if let Self { start: Some(start), is_compared: true } = self {
            rewritten.insert_str(start, &format!(" {FUNCTION}("));
            *rewritten += ") ";
        }
    }
}

enum Role {
    Operator(&'static str),
    /// The `not` of `not in`.
    HalfOperator,
    Separator,
    Part,
}

fn role(tokens: &[Spanned], index: usize, operand: &Operand) -> Role {
    let previous = tokens.get(index.wrapping_sub(1)).map(|previous| &previous.token);
    let follows = |word| tokens::word(tokens, index.wrapping_sub(1)) == Some(word);
    match tokens[index].token {
        Token::Eq => Role::Operator("=="),
        Token::Ne => Role::Operator("!="),
        Token::Lt => Role::Operator("<"),
        Token::Lte => Role::Operator("<="),
        Token::Gt => Role::Operator(">"),
        Token::Gte => Role::Operator(">="),
        Token::Ident(_) if matches!(previous, Some(Token::BlockStart)) => Role::Separator,
        Token::Ident(_) if matches!(previous, Some(Token::Dot | Token::Pipe)) || follows("is") => Role::Part,
        Token::Ident(_) if tokens::names_a_test(tokens, index) => Role::Part,
        Token::Ident("not") if operand.start.is_some() => Role::HalfOperator,
        Token::Ident("in") if follows("not") => Role::Operator("not in"),
        Token::Ident("in") if !begins_a_loop(tokens, index) => Role::Operator("in"),
        Token::Ident("not" | "in" | "and" | "or" | "if" | "else") => Role::Separator,
        Token::Ident("recursive") if operand.start.is_some() => Role::Separator,
        Token::TemplateData(_) | Token::VariableStart | Token::VariableEnd | Token::BlockStart | Token::BlockEnd => {
            Role::Separator
        }
        Token::Comma | Token::Colon | Token::Assign => Role::Separator,
        Token::ParenClose | Token::BracketClose | Token::BraceClose => Role::Separator,
        _ => Role::Part,
    }
}

/// Whether the `in` at `index` is that of `{% for x in … %}`.
fn begins_a_loop(tokens: &[Spanned], index: usize) -> bool {
    let is_landmark =
        |at: &usize| matches!(tokens[*at].token, Token::BlockStart | Token::BlockEnd | Token::Ident("in"));
    let landmark = (0..index).rfind(is_landmark);
    landmark
        .is_some_and(|at| matches!(tokens[at].token, Token::BlockStart) && tokens::word(tokens, at + 1) == Some("for"))
}

/// Takes values with operators between them, as in `1 < n <= 10`.
fn compare(state: &State, chain: Rest<Value>) -> Result<bool, Error> {
    for link in chain.windows(3).step_by(2) {
        if !holds(state, &link[0], link[1].as_str().unwrap_or_default(), &link[2])? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn holds(state: &State, a: &Value, operator: &str, b: &Value) -> Result<bool, Error> {
    Ok(match operator {
        "==" => are_equal(a, b),
        "in" if matches!(b.kind(), ValueKind::Seq | ValueKind::Iterable) => {
            b.try_iter()?.any(|item| are_equal(a, &item))
        }
        "in" => minijinja::tests::is_in(state, a, b)?,
        "!=" => !holds(state, a, "==", b)?,
        "not in" => !holds(state, a, "in", b)?,
        "<" => order(a, b)?.is_some_and(Ordering::is_lt),
        "<=" => order(a, b)?.is_some_and(Ordering::is_le),
        ">" => order(a, b)?.is_some_and(Ordering::is_gt),
        _ => order(a, b)?.is_some_and(Ordering::is_ge),
    })
}

fn are_equal(a: &Value, b: &Value) -> bool {
    match (a.is_number() || b.is_number(), number(a), number(b)) {
        (true, Some(a), Some(b)) => a == b,
        _ => a == b,
    }
}

/// None if either is missing, and so neither more nor less than the other.
fn order(a: &Value, b: &Value) -> Result<Option<Ordering>, Error> {
    if is_missing(a) || is_missing(b) {
        return Ok(None);
    }
    match (number(a), number(b)) {
        (Some(a), Some(b)) => Ok(Some(a.cmp(&b))),
        (None, None) if a.kind() == b.kind() => Ok(Some(a.cmp(b))),
        _ if a.as_str().is_some() || b.as_str().is_some() => Err(not_a_number()),
        _ => Err(Error::new(ErrorKind::InvalidOperation, format!("a {} is compared with a {}", a.kind(), b.kind()))),
    }
}

/// A number, or text that is plainly one. "2.500" is not: half the world means thousands by it.
fn number(value: &Value) -> Option<Value> {
    let Some(text) = value.as_str().map(str::trim) else { return value.is_number().then(|| value.clone()) };
    let number = numbers::read(text).filter(|number| number.as_f64() == text.parse().ok())?;
    Some(minijinja::value::Serde(number).into())
}
