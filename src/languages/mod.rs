//! What Pagehand says to visitors, in the widget and by e-mail. `en.json` has every key; a site may reword any of them,
//! and add a language of its own.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    accounts::sites,
    error::{Error, Result},
    protocol::{Appearance, limits::cut},
};

const ENGLISH: &str = "en";
const RIGHT_TO_LEFT: [&str; 8] = ["ar", "ckb", "dv", "fa", "he", "ps", "ur", "yi"];
/// It has no built-in text: it defaults to the site's appearance.
const TITLE: &str = "title";
const GREETING: &str = "greeting";
const MOST_LANGUAGES: usize = 50;
const TEXT_CHARS: usize = 500;
pub const TAG_CHARS: usize = 35;

pub type Strings = BTreeMap<String, String>;

pub static BUILT_IN: LazyLock<BTreeMap<&str, Strings>> = LazyLock::new(|| {
    macro_rules! files {
        ($($tag:literal),*) => { [$(($tag, include_str!(concat!($tag, ".json")))),*] };
    }
    let parse = |(tag, json)| (tag, serde_json::from_str(json).expect("a language is an object of strings"));
    files!("ar", "de", "en", "es", "fr", "ja", "pt", "ru").map(parse).into()
});

/// A site's own words.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Wording {
    /// The language for a visitor whose own is not there. English if null.
    pub fallback: Option<String>,
    /// Texts by language tag and key. `title` and `greeting` are keys too.
    pub overrides: BTreeMap<String, BTreeMap<String, String>>,
}

/// Every string, in one language.
#[derive(Serialize, ToSchema)]
pub struct Language {
    pub tag: String,
    pub right_to_left: bool,
    pub strings: BTreeMap<String, String>,
}

impl Language {
    /// Fills in the `{placeholders}`.
    pub fn say(&self, key: &str, values: &[(&str, &str)]) -> String {
        let fill = |text: String, (name, value): &(&str, &str)| text.replace(&format!("{{{name}}}"), value);
        values.iter().fold(self.strings[key].clone(), fill)
    }
}

impl Wording {
    /// The first of the `wanted` tags that is there, as it stands or cut short: `pt-BR` finds `pt`.
    pub fn choose<'a>(&'a self, wanted: impl Iterator<Item = &'a str>) -> Language {
        self.layered(wanted, Strings::new())
    }

    /// The widget's strings, and the site's appearance in their language. The greeting that every site starts with
    /// is translated, and one that it wrote is not.
    pub fn for_widget<'a>(&'a self, wanted: impl Iterator<Item = &'a str>, site: Appearance) -> (Appearance, Language) {
        let mut own = Strings::from([(TITLE.into(), site.title)]);
        if site.greeting != BUILT_IN[ENGLISH][GREETING] {
            own.insert(GREETING.into(), site.greeting);
        }
        let mut language = self.layered(wanted, own);
        language.strings.retain(|key, _| !key.starts_with("mail.") && !key.starts_with("flow."));
        let [title, greeting] = [TITLE, GREETING].map(|key| language.strings.remove(key).unwrap_or_default());
        (Appearance { title, greeting, color: site.color }, language)
    }

    /// Drops the English title or greeting if the site has changed its own, which it would hide. True if it did.
    pub fn give_way(&mut self, before: &Appearance, after: &Appearance) -> bool {
        let Some(english) = self.overrides.get_mut(ENGLISH) else { return false };
        let title = before.title != after.title && english.remove(TITLE).is_some();
        let greeting = before.greeting != after.greeting && english.remove(GREETING).is_some();
        title || greeting
    }

    /// `own` goes over the built-in strings, and under the overrides.
    fn layered<'a>(&'a self, wanted: impl Iterator<Item = &'a str>, own: Strings) -> Language {
        let tag = wanted.chain(self.fallback.as_deref()).find_map(|tag| self.find(tag)).unwrap_or(ENGLISH);
        let primary = tag.split('-').next().unwrap_or(tag).to_ascii_lowercase();
        let mut strings = BUILT_IN[ENGLISH].clone();
        for layer in [BUILT_IN.get(&*primary), Some(&own), self.overrides.get(&primary), self.overrides.get(tag)] {
            strings.extend(layer.cloned().unwrap_or_default());
        }
        Language { tag: tag.into(), right_to_left: RIGHT_TO_LEFT.contains(&&*primary), strings }
    }

    fn find(&self, wanted: &str) -> Option<&str> {
        let wanted = cut(wanted.trim(), TAG_CHARS).replace('_', "-");
        let mut shorter = std::iter::successors(Some(&*wanted), |tag| Some(tag.rsplit_once('-')?.0));
        let known = || self.overrides.keys().map(String::as_str).chain(BUILT_IN.keys().copied());
        shorter.find_map(|tag| known().find(|known| known.eq_ignore_ascii_case(tag)))
    }
}

impl sites::Setting for Wording {
    const NAME: &'static str = "wording";

    fn check(&self) -> Result<()> {
        if self.overrides.len() > MOST_LANGUAGES {
            return Err(Error::invalid(format!("A site may reword at most {MOST_LANGUAGES} languages.")));
        }
        if self.fallback.as_ref().is_some_and(|tag| self.find(tag).is_none()) {
            return Err(Error::invalid("The fallback must be a built-in language, or one that has overrides."));
        }
        for (tag, strings) in &self.overrides {
            if !is_tag(tag) {
                return Err(Error::invalid(format!("{:?} is not a language tag, such as it or pt-BR.", cut(tag, 40))));
            }
            strings.iter().try_for_each(|(key, text)| check_text(key, text))?;
        }
        Ok(())
    }
}

/// A language, then perhaps a script, then perhaps a region. Browsers throw on a malformed tag.
fn is_tag(tag: &str) -> bool {
    static TAG: LazyLock<fancy_regex::Regex> = LazyLock::new(|| {
        fancy_regex::Regex::new("^[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-[0-9]{3})?$").expect("the pattern is valid")
    });
    TAG.is_match(tag).unwrap_or(false)
}

fn check_text(key: &str, text: &str) -> Result<()> {
    let original = match BUILT_IN[ENGLISH].get(key) {
        Some(original) => original,
        None if key == TITLE => text,
        None => return Err(Error::invalid(format!("There is no string with the key {:?}.", cut(key, 40)))),
    };
    if text.trim().is_empty() || text.chars().count() > TEXT_CHARS {
        return Err(Error::invalid(format!("The text for {key:?} must have 1 to {TEXT_CHARS} characters.")));
    }
    match placeholders(text).find(|name| !placeholders(original).any(|known| known == *name)) {
        Some(name) => Err(Error::invalid(format!("The text for {key:?} cannot use {{{name}}}. It is {original:?}."))),
        None => Ok(()),
    }
}

fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_language_has_every_string_with_its_placeholders() {
        let outline = |strings: &'static Strings| {
            Vec::from_iter(strings.iter().map(|(key, text)| (key, BTreeSet::from_iter(placeholders(text)))))
        };
        for (tag, strings) in BUILT_IN.iter() {
            assert_eq!(outline(strings), outline(&BUILT_IN[ENGLISH]), "{tag}");
        }
    }
}
