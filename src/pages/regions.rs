//! The parts of a site's pages that count as marked, so that its markup need not change. The ready-made functions
//! fetch them before they act, and only the browser evaluates a selector.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    accounts::sites,
    error::{Error, Result},
    protocol::limits::cut,
};

const SELECTORS_PER_LIST: usize = 50;
const SELECTOR_CHARS: usize = 300;

/// CSS selectors. They are public: any visitor can read them.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Regions {
    /// What matches counts as `data-pagehand-private`: it is never read or acted on.
    #[schema(max_items = 50)]
    pub private: Vec<String>,
    /// What matches counts as `data-pagehand-confirm`: the visitor confirms each action in it, whoever calls.
    #[schema(max_items = 50)]
    pub confirm: Vec<String>,
}

impl sites::Setting for Regions {
    const NAME: &'static str = "regions";

    fn check(&self) -> Result<()> {
        for (list, selectors) in [("private", &self.private), ("confirm", &self.confirm)] {
            if selectors.len() > SELECTORS_PER_LIST {
                return Err(Error::invalid(format!("The {list} list may have {SELECTORS_PER_LIST} selectors.")));
            }
            for selector in selectors {
                if let Some(fault) = fault_in(selector) {
                    return Err(Error::invalid(format!("The {list} selector {:?} {fault}.", cut(selector, 60))));
                }
            }
        }
        Ok(())
    }
}

/// Finds the slips of the hand. Which pseudo-classes exist is for each browser to say.
fn fault_in(selector: &str) -> Option<String> {
    if selector.trim().is_empty() || selector.chars().count() > SELECTOR_CHARS {
        return Some(format!("must have 1 to {SELECTOR_CHARS} characters"));
    }
    if selector.contains(char::is_control) {
        return Some("must be one line".into());
    }
    let (mut closers, mut last) = (Vec::new(), ',');
    let mut chars = selector.chars();
    while let Some(mut next) = chars.next() {
        match (next, closers.last().copied()) {
            ('\\', _) => next = chars.next().map_or('\\', |_| 'a'),
            (_, Some(closer)) if next == closer => drop(closers.pop()),
            (_, Some('"' | '\'')) => {}
            ('"' | '\'', _) => closers.push(next),
            ('(', _) => closers.push(')'),
            ('[', _) => closers.push(']'),
            (')' | ']' | '{' | '}' | ';' | '<' | '@', _) => return Some(format!("has a stray {next}")),
            (',' | '>' | '+' | '~', None) if last == ',' => return Some(format!("has nothing before {next}")),
            ('0'..='9', None) if matches!(last, '#' | '.') => {
                return Some(format!(
                    "has a digit after {last}, which CSS does not allow. Use [id=\"…\"] or [class~=\"…\"]"
                ));
            }
            _ => {}
        }
        last = if next.is_whitespace() { last } else { next };
    }
    match closers.last() {
        Some(closer) => Some(format!("lacks a closing {closer}")),
        None => ",>+~.#:\\".contains(last).then(|| format!("has nothing after {last}")),
    }
}

#[cfg(test)]
mod tests {
    use super::fault_in;

    #[test]
    fn slips_are_refused_and_real_selectors_are_not() {
        let sound = [
            "#billing",
            "main > .card + *, form:has(> [name~='a)b'])",
            r#"[href$="\"]"]"#,
            r".md\:flex .w-1\/2 #\31 23",
            "li:nth-child(2n + 1)",
            ".支払い",
        ];
        assert_eq!(sound.map(fault_in), [const { None }; 6]);
        for slip in [" ", "a\nb", "[id=a", "a)", "a[b='c]", ".a { }", "<div>", "a,", "a,,b", "> a", "a >", "#1", "a\\"]
        {
            assert!(fault_in(slip).is_some(), "{slip}");
        }
    }
}
