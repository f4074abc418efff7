//! What can be known of a template without rendering it.

use std::collections::HashSet;

use minijinja::tests;
use serde_json::Value;

use super::{
    environment::{environment, explain},
    tokens::{self, Spanned, Token},
};

/// What other template languages call one of our filters.
const OTHER_NAMES: [(&str, &str); 8] = [
    ("upcase", "upper"),
    ("uppercase", "upper"),
    ("downcase", "lower"),
    ("lowercase", "lower"),
    ("size", "length"),
    ("strip", "trim"),
    ("json", "tojson"),
    ("url_encode", "urlencode"),
];

/// A setting that refers to variables.
pub enum Source<'a> {
    Text(&'a str),
    Expression(&'a str),
    Json(&'a Value),
}

/// What a template does with a variable, at one place.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// `{{ name }}`, and no more.
    Printed,
    /// It asks whether there is a value, or gives a default.
    Checked,
    AsNumber,
    Other,
}

impl<'a> Source<'a> {
    /// The variables that it reads, or what is wrong with its syntax.
    pub fn variables(&self) -> Result<HashSet<String>, String> {
        self.undeclared(false)
    }

    /// Each `name` that it reads as `variable.name`.
    pub fn members_read(&self, variable: &str) -> Vec<String> {
        let paths = self.undeclared(true).unwrap_or_default();
        paths.iter().filter_map(|path| Some(path.strip_prefix(variable)?.strip_prefix('.')?.to_owned())).collect()
    }

    pub fn uses(&self, variable: &str) -> Vec<Use> {
        let mut uses = Vec::new();
        for (text, is_expression) in self.templates() {
            let tokens = tokens::of(text, is_expression);
            let is_member = |index: usize| index > 0 && matches!(tokens[index - 1].token, Token::Dot | Token::Pipe);
            let places = (0..tokens.len()).filter(|at| tokens::word(&tokens, *at) == Some(variable) && !is_member(*at));
            uses.extend(places.map(|index| use_at(&tokens, index)));
        }
        uses
    }

    /// What fails whenever it is reached.
    pub fn unknown_features(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for (text, is_expression) in self.templates() {
            let tokens = tokens::of(text, is_expression);
            faults.extend((0..tokens.len()).filter_map(|index| unknown_feature(&tokens, index)));
        }
        faults.dedup();
        faults
    }

    /// Each with whether it is an expression.
    fn templates(&self) -> Vec<(&'a str, bool)> {
        let within = |value| Self::Json(value).templates();
        match *self {
            Self::Text(text) => vec![(text, false)],
            Self::Expression(text) => vec![(text, true)],
            Self::Json(Value::String(text)) => vec![(text, false)],
            Self::Json(Value::Array(items)) => items.iter().flat_map(within).collect(),
            Self::Json(Value::Object(fields)) => fields.values().flat_map(within).collect(),
            Self::Json(_) => Vec::new(),
        }
    }

    fn undeclared(&self, nested: bool) -> Result<HashSet<String>, String> {
        let (environment, mut names) = (environment(), HashSet::new());
        for (text, is_expression) in self.templates() {
            names.extend(match is_expression {
                true if text.trim_start().starts_with("{{") => return Err("write the expression without {{ }}".into()),
                true => environment.compile_expression(text).map_err(explain)?.undeclared_variables(nested),
                false => environment.template_from_str(text).map_err(explain)?.undeclared_variables(nested),
            });
        }
        names.retain(|name| environment.globals().all(|(global, _)| global != name));
        Ok(names)
    }
}

fn use_at(tokens: &[Spanned], index: usize) -> Use {
    let token = |at: usize| tokens.get(at).map(|found| &found.token);
    let mut end = index + 1;
    while matches!(token(end), Some(Token::Dot)) {
        end += 2;
    }
    let (before, after, filter) = (token(index.wrapping_sub(1)), token(end), tokens::word(tokens, end + 1));
    let is_numeric = |token: Option<&Token>| {
        use Token::*;
        matches!(token, Some(Minus | Mul | Div | FloorDiv | Pow | Lt | Lte | Gt | Gte))
    };
    match (before, after) {
        (Some(Token::VariableStart), Some(Token::VariableEnd)) if end == index + 1 => Use::Printed,
        (_, Some(Token::Pipe)) if matches!(filter, Some("default" | "d")) => Use::Checked,
        (_, Some(Token::Pipe)) if matches!(filter, Some("int" | "float" | "round" | "abs")) => Use::AsNumber,
        (_, Some(Token::Pipe | Token::BracketOpen)) => Use::Other,
        (_, Some(Token::Plus)) if matches!(token(end + 1), Some(Token::Int(_) | Token::Float(_))) => Use::AsNumber,
        _ if is_numeric(before) || is_numeric(after) => Use::AsNumber,
        (_, Some(Token::Ident("is" | "or" | "and"))) => Use::Checked,
        (None | Some(Token::Ident("if" | "elif" | "not")), None | Some(Token::BlockEnd | Token::VariableEnd)) => {
            Use::Checked
        }
        (Some(Token::Ident("if" | "not")), Some(Token::Ident("else"))) => Use::Checked,
        _ => Use::Other,
    }
}

fn unknown_feature(tokens: &[Spanned], index: usize) -> Option<String> {
    let name = tokens::word(tokens, index)?;
    let token = |at: usize| tokens.get(at).map(|found| &found.token);
    let before = |steps| token(index.wrapping_sub(steps));
    let is_filter = || tests::is_filter(&environment().empty_state(), name);
    match (before(2), before(1), token(index + 1)) {
        (_, Some(Token::Pipe), _) | (Some(Token::BlockStart), Some(Token::Ident("filter")), _) if !is_filter() => {
            let ours = OTHER_NAMES.iter().find(|(other, _)| *other == name);
            Some(format!(
                "there is no filter `{name}`{}",
                ours.map_or("".into(), |(_, ours)| format!(". Use `{ours}`"))
            ))
        }
        (receiver, Some(Token::Dot), Some(Token::ParenOpen))
            if !matches!(receiver, Some(Token::Ident("loop" | "self"))) =>
        {
            let instead = if is_filter() { format!("`| {name}`") } else { "a filter".into() };
            Some(format!("values have no methods such as `.{name}()`. Use {instead}"))
        }
        (_, Some(Token::BlockStart), _) if matches!(name, "include" | "extends" | "import" | "from") => {
            Some(format!("there is no other template for `{name}` to read"))
        }
        _ if tokens::names_a_test(tokens, index) && !tests::is_test(&environment().empty_state(), name) => {
            Some(format!("there is no test `{name}`"))
        }
        _ => None,
    }
}
