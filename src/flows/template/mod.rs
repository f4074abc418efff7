//! Templates, in which a value stays a value: whatever a visitor or a page wrote, it cannot change the structure of
//! the JSON, URL, header or Markdown around it. Work and output are bounded.

mod comparing;
mod environment;
mod escape;
mod filters;
mod source;
mod tokens;

use std::{io, sync::Arc};

use environment::{OUTPUT_BYTES, environment, explain};
use filters::{Marked, is_missing, text_of};
use minijinja::{ErrorKind, value::Serde};
use parking_lot::Mutex;
use serde_json::{Map, Value};
pub use source::{Source, Use};

pub type Values = Map<String, Value>;

/// Where rendered text will stand, which decides how values are written into it.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Plain,
    Markdown,
    Url,
    Header,
}

/// Plain text, as Markdown that shows just that.
pub fn as_markdown(text: &str) -> String {
    escape::markdown(text, "")
}

/// A template that gives just this text.
pub fn literal(text: &str) -> String {
    let is_tag = ["{{", "{%", "{#"].iter().any(|opening| text.contains(opening)) || text.ends_with('{');
    if is_tag { text.replace('{', "{{ '{' }}") } else { text.to_owned() }
}

/// A value, as it is written into a URL.
pub fn as_url_part(text: &str) -> String {
    escape::url_part(text)
}

/// A link that shows just `text`, on one line, and leads to just `url`.
pub fn as_markdown_link(text: &str, url: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("[{}]({})", escape::markdown(&text, "["), escape::markdown(url, "]("))
}

pub fn render(source: &str, place: Place, values: &Values) -> Result<String, String> {
    let output = Output::default();
    let mut environment = environment();
    let written = output.clone();
    environment.set_formatter(move |out, _, value| {
        let text = write_value(value, place, &written.0.lock());
        Ok(out.write_str(&text.map_err(|cause| minijinja::Error::new(ErrorKind::InvalidOperation, cause))?)?)
    });
    let source = comparing::rewrite(source, false);
    let template = environment.template_from_str(&source).map_err(explain)?;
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
    let expression = comparing::rewrite(expression, true);
    environment().compile_expression(&expression).and_then(|compiled| compiled.eval(Serde(values))).map_err(explain)
}

fn write_value(value: &minijinja::Value, place: Place, before: &str) -> Result<String, &'static str> {
    let text = text_of(value);
    match (place, value.downcast_object_ref::<Marked>()) {
        // A backend may read `?user=` as no filter at all.
        (Place::Url | Place::Header, _) if is_missing(value) => Err("a value in the URL or a header is missing"),
        (Place::Url, Some(Marked::UrlPart(raw))) => escape::url(raw, before),
        (Place::Url, _) => escape::url(&text, before),
        (Place::Header, _) => escape::header(text),
        (Place::Markdown, None) => Ok(escape::markdown(&text, before)),
        (Place::Plain | Place::Markdown, _) => Ok(text),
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
    fn text_is_compared_with_a_number_as_a_number() {
        let holds = |expression, x: Value| is_true(expression, &values(x));
        for expression in [
            "x < 100",
            "not x > 100",
            "x == 5",
            "1 < x <= 5.0",
            "x in [4, 5]",
            "x in range(9)",
            "x is lt(10)",
            "x < '10'",
        ] {
            assert_eq!(holds(expression, "5".into()), Ok(true), "{expression}");
        }
        for x in ["five", "1,000", "1.000", ""] {
            assert!(holds("x > 100", x.into()).unwrap_err().contains("`expect`"), "{x}");
        }
        assert_eq!(holds("x < 100 or x >= 100", Value::Null), Ok(false));
        assert_eq!(holds("x == '7' or x not in ['007']", "007".into()), Ok(false));
        assert_eq!(holds("x < '2027-02-01'", "2027-01-31".into()), Ok(true));
        assert_eq!(markdown("{% for n in [1, 9] if x > n %}{{ n }}{% endfor %} a > b", "5"), "1 a > b");
    }

    #[test]
    fn the_common_filters_exist() {
        for (source, x, expected) in [
            ("{{ x | truncate(7) }} {{ x | truncate(length=20) }}", "Hello world", "Hello… Hello world"),
            ("{{ x | truncate(7, true) }} {{ x | truncate(4, end='..') }}", "Hello world", "Hello… He.."),
            ("{{ x | date }}", "2027-01-31T23:30:00Z", "2027-01-31"),
            ("{{ x | date('%e %b %H:%M', 'Europe/Berlin') | trim }}", "2027-01-31T23:30:00Z", "1 Feb 00:30"),
            ("{{ x | date('%d.%m.', 'America/Lima') }}", "2027-01-31", "31.01."),
            ("{{ 1800000000 | date }} {{ 1800000000000 | date }}", "", "2027-01-15 2027-01-15"),
            ("[a](https://example.com/?q={{ x | urlencode }})", "a b&c", "[a](https://example.com/?q=a%20b%26c)"),
        ] {
            assert_eq!(markdown(source, x), expected);
        }
        let url = render("https://example.com/?q={{ x | urlencode }}", Place::Url, &values("a b"));
        assert_eq!(url.unwrap(), "https://example.com/?q=a%20b");
        assert_eq!(render_json(&json!("{{ x | urlencode }}"), &values("a b")), Ok(json!("a%20b")));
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

    fn expression() -> impl Strategy<Value = String> {
        let forms = [
            "A < B",
            "A>=B",
            "A == B",
            "A != B",
            "A + B",
            "A and B",
            "A or B",
            "not A",
            "(A)",
            "A if B else 3",
            "A in [B, 1]",
            "A not in [B]",
            "[A, B][1]",
            "{'in': A}.in",
            "dict(a=B).a",
            "(A) is not in [B]",
            "(A) is odd",
            "y | default(A)",
            "'a > b' | length",
        ];
        "[0-3x]".prop_recursive(3, 8, 2, move |inner| {
            (prop::sample::select(forms.to_vec()), inner.clone(), inner)
                .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        /// Between numbers, MiniJinja's own comparisons are right.
        #[test]
        fn rewriting_comparisons_keeps_the_rest_of_a_template(a in expression(), b in expression()) {
            let source = format!(
                "é {{{{ {a} }}}} {{%- if {b} -%}} < {{% elif {a} %}}{{# > #}}{{% endif %}}\
                 {{% for n in [x, {a}] if {b} %}}{{{{ n }}}}{{% endfor %}}{{% set y = {b} %}}{{{{ y }}}}\n"
            );
            let render = |source: &str| environment().render_str(source, Serde(values(2))).map_err(|_| ());
            let expected = render(&source);
            prop_assume!(expected.is_ok());
            match render(&comparing::rewrite(&source, false)) {
                // It refuses to put a truth value in order with a number.
                Err(()) => prop_assert!(super::render(&source, Place::Plain, &values(2)).unwrap_err().contains("compared")),
                rewritten => prop_assert_eq!(rewritten, expected),
            }
        }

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
