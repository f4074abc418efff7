//! Templates, in which a value stays a value: whatever a visitor or a page wrote, it cannot change the structure of
//! the JSON, URL, header or Markdown around it. Work and output are bounded.

use std::{collections::HashSet, io, sync::Arc};

use minijinja::{
    Environment, ErrorKind, UndefinedBehavior,
    value::{Object, Serde, ValueKind},
};
use parking_lot::Mutex;
use serde_json::{Map, Value};

use super::escape;

const FUEL: u64 = 50_000;
const OUTPUT_BYTES: usize = 256 * 1024;

pub type Values = Map<String, Value>;

/// Where rendered text will stand, which decides how values are written into it.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Plain,
    Markdown,
    Url,
    Header,
}

/// A setting that refers to variables.
pub enum Source<'a> {
    Text(&'a str),
    Expression(&'a str),
    Json(&'a Value),
}

/// What the `markdown` filter returns: text that the flow's author vouches for.
#[derive(Debug)]
struct Markdown(String);

impl Object for Markdown {}

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_fuel(Some(FUEL));
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    // These would print secrets and sensitive values without naming them.
    environment.set_debug(false);
    environment.remove_global("debug");
    environment
        .add_filter("markdown", |value: minijinja::Value| minijinja::Value::from_object(Markdown(text_of(&value))));
    environment
}

impl Source<'_> {
    /// The variables that it reads, or what is wrong with its syntax.
    pub fn variables(&self) -> Result<HashSet<String>, String> {
        let environment = environment();
        let mut names = self.undeclared(&environment, false)?;
        names.retain(|name| environment.globals().all(|(global, _)| global != name));
        Ok(names)
    }

    /// Each `name` that it reads as `variable.name`.
    pub fn members_read(&self, variable: &str) -> Vec<String> {
        let paths = self.undeclared(&environment(), true).unwrap_or_default();
        paths.iter().filter_map(|path| Some(path.strip_prefix(variable)?.strip_prefix('.')?.to_owned())).collect()
    }

    fn undeclared(&self, environment: &Environment, nested: bool) -> Result<HashSet<String>, String> {
        let of_each = |values: Vec<&Value>| {
            let mut sources = values.into_iter().map(Source::Json);
            sources.try_fold(HashSet::new(), |names, source| Ok(&names | &source.undeclared(environment, nested)?))
        };
        match self {
            Self::Text(source) => {
                Ok(environment.template_from_str(source).map_err(explain)?.undeclared_variables(nested))
            }
            Self::Expression(source) if source.trim_start().starts_with("{{") => {
                Err("write the expression without {{ }}".into())
            }
            Self::Expression(source) => {
                Ok(environment.compile_expression(source).map_err(explain)?.undeclared_variables(nested))
            }
            Self::Json(Value::String(source)) => Source::Text(source).undeclared(environment, nested),
            Self::Json(Value::Array(items)) => of_each(items.iter().collect()),
            Self::Json(Value::Object(fields)) => of_each(fields.values().collect()),
            Self::Json(_) => Ok(HashSet::new()),
        }
    }
}

pub fn render(source: &str, place: Place, values: &Values) -> Result<String, String> {
    let output = Output::default();
    let mut environment = environment();
    let written = output.clone();
    environment.set_formatter(move |out, _, value| {
        let text = write_value(value, place, &written.0.lock());
        Ok(out.write_str(&text.map_err(|cause| minijinja::Error::new(ErrorKind::InvalidOperation, cause))?)?)
    });
    let template = environment.template_from_str(source).map_err(explain)?;
    template.render_captured_to(Serde(values), output.clone()).map_err(explain)?;
    Ok(std::mem::take(&mut output.0.lock()))
}

/// Fills in every string of `template`. One that is a single `{{ expression }}` becomes that value, of whatever type,
/// and is left out of its object if it is undefined.
pub fn render_json(template: &Value, values: &Values) -> Result<Value, String> {
    Ok(fill(template, values)?.unwrap_or_default())
}

fn fill(template: &Value, values: &Values) -> Result<Option<Value>, String> {
    Ok(Some(match template {
        Value::String(source) => match sole_expression(source).map(|source| evaluate(source, values)).transpose()? {
            Some(value) if value.is_undefined() => return Ok(None),
            Some(value) => serde_json::to_value(value).map_err(|error| error.to_string())?,
            None => render(source, Place::Plain, values)?.into(),
        },
        Value::Array(items) => items.iter().map(|item| render_json(item, values)).collect::<Result<_, _>>()?,
        Value::Object(fields) => {
            let mut filled = Map::new();
            for (key, field) in fields {
                filled.extend(fill(field, values)?.map(|value| (key.clone(), value)));
            }
            filled.into()
        }
        other => other.clone(),
    }))
}

pub fn is_true(expression: &str, values: &Values) -> Result<bool, String> {
    Ok(evaluate(expression, values)?.is_true())
}

fn sole_expression(source: &str) -> Option<&str> {
    let inner = source.strip_prefix("{{")?.strip_suffix("}}")?;
    (!inner.contains("}}") && !inner.starts_with('-') && !inner.ends_with('-')).then_some(inner)
}

fn evaluate(expression: &str, values: &Values) -> Result<minijinja::Value, String> {
    environment().compile_expression(expression).and_then(|compiled| compiled.eval(Serde(values))).map_err(explain)
}

fn write_value(value: &minijinja::Value, place: Place, before: &str) -> Result<String, &'static str> {
    let vouched = value.downcast_object_ref::<Markdown>();
    let text = vouched.map_or_else(|| text_of(value), |markdown| markdown.0.clone());
    match place {
        Place::Markdown if vouched.is_none() => Ok(escape::markdown(&text, before)),
        Place::Plain | Place::Markdown => Ok(text),
        Place::Url => escape::url(&text, before),
        Place::Header => escape::header(text),
    }
}

fn text_of(value: &minijinja::Value) -> String {
    match value.kind() {
        ValueKind::Undefined | ValueKind::None => String::new(),
        ValueKind::Bool | ValueKind::Seq | ValueKind::Map => serde_json::to_string(value).unwrap_or_default(),
        _ => value.to_string(),
    }
}

fn explain(error: minijinja::Error) -> String {
    match (error.kind(), error.detail()) {
        (ErrorKind::OutOfFuel, _) => "the template does too much work".into(),
        (ErrorKind::WriteFailure, _) => format!("the template gives more than {OUTPUT_BYTES} bytes"),
        (ErrorKind::InvalidOperation, Some(detail)) => detail.into(),
        (kind, Some(detail)) => format!("{kind}: {detail}"),
        (kind, None) => kind.to_string(),
    }
}

/// Shared with the formatter, which escapes a value according to what stands before it.
#[derive(Clone, Default)]
struct Output(Arc<Mutex<String>>);

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut text = self.0.lock();
        if text.len() + bytes.len() > OUTPUT_BYTES {
            return Err(io::ErrorKind::StorageFull.into());
        }
        text.push_str(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    fn values(x: impl Into<Value>) -> Values {
        Values::from_iter([("x".into(), x.into())])
    }

    fn markdown(source: &str, x: &str) -> String {
        render(source, Place::Markdown, &values(x)).unwrap()
    }

    #[test]
    fn a_sole_expression_keeps_its_type() {
        let template =
            json!({ "n": "{{ x }}", "text": "{{ x }} and {{ x }}", "absent": "{{ y.z }}", "all": ["{{ [x] }}"] });
        assert_eq!(render_json(&template, &values(2)), Ok(json!({ "n": 2, "text": "2 and 2", "all": [[2]] })));
    }

    #[test]
    fn values_are_not_markdown_unless_the_author_says_so() {
        assert_eq!(markdown("**{{ x }}**", "[a](b) *c*"), r"**\[a\](b) \*c\***");
        assert_eq!(markdown("{{ x }}", "# a\n- b\n1. c"), "\\# a\n\\- b\n1\\. c");
        assert_eq!(markdown("{{ x | tojson }}", "*a*"), r#""\*a\*""#);
        assert_eq!(markdown("{{ x | markdown }}", "*a*"), "*a*");
    }

    #[test]
    fn ordinary_values_reach_a_message_unchanged() {
        for value in ["A-1042", "first_name@example.com", "-5.50", "see https://example.com/_a_?b=c#d now"] {
            assert_eq!(markdown("{{ x }}", value), value);
        }
    }

    #[test]
    fn a_value_cannot_leave_a_link_or_a_code_span() {
        assert_eq!(markdown("[a](https://example.com/{{ x }})", "b) c/_d"), "[a](https://example.com/b%29%20c%2F_d)");
        assert_eq!(markdown("[a]({{ x }})", "https://example.com/?b)[c]"), "[a](https://example.com/?b%29%5Bc%5D)");
        assert_eq!(markdown("`{{ x }}`", "a*`\nb"), "`a*' b`");
    }

    #[test]
    fn a_value_cannot_add_a_header() {
        assert!(render("a {{ x }}", Place::Header, &values("b\r\nX-Admin: yes")).is_err());
    }

    #[test]
    fn endless_work_and_output_are_refused() {
        let looping = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
        assert!(render(looping, Place::Plain, &values(0)).unwrap_err().contains("too much work"));
        assert!(render("{{ x * 300000 }}", Place::Plain, &values("a")).unwrap_err().contains("more than"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_stays_one_value_in_json_and_urls(text in r#"(?s).{0,20}|[./\\?#&%{}"2e ]{0,6}"#) {
            let body = render_json(&json!({ "a": "{{ x }}", "b": "<{{ x }}>" }), &values(text.as_str()));
            prop_assert_eq!(body, Ok(json!({ "a": text, "b": format!("<{text}>") })));

            let url = render("https://example.com/a/{{ x }}/b?q={{ x }}", Place::Url, &values(text.as_str()));
            prop_assert_eq!(url.is_err(), ["", ".", ".."].contains(&text.as_str()));
            if let Ok(url) = url {
                let url: url::Url = url.parse().unwrap();
                prop_assert_eq!(url.path_segments().unwrap().count(), 3);
                prop_assert_eq!(url.query_pairs().into_owned().collect::<Vec<_>>(), [("q".to_owned(), text)]);
            }
        }
    }
}
