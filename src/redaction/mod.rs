//! Finds a visitor's details in what is copied out of their conversation, so that the copy can do without them.
//!
//! It knows what the site and the page said of the visitor, and what calls held under names such as `email`. It also knows
//! the shapes of addresses and of phone, card and account numbers. It cannot know all that a person may write about
//! themselves, so an admin reads each copy before it is saved.

mod disguise;
mod labels;
mod shapes;

use std::{cmp::Reverse, ops::Range};

pub use disguise::Disguise;
pub use labels::{kind_of_label, words_of_label};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    accounts::visitors,
    calls::{log::MASKED, threads},
    conversations::{Standing, reply_address},
    db::Tx,
    error::Result,
    protocol::{AuthorKind, Call, Entry, Event, Visitor},
    search::phrases::Folded,
};

/// Each is looked for in every text, and a page can forge any number. The first to be learned stay.
const MOST_KNOWN: usize = 300;
const KNOWN_CHARS: Range<usize> = 2..300;
/// As a part of a name, these count only with their capital.
const ALSO_WORDS: &str = "an bill can customer do guest he in long mark may new on page price so test user will";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = DetailKind)]
pub enum Kind {
    Name,
    Email,
    Phone,
    Address,
    /// Of a card, a bank account or a document.
    Number,
    Secret,
    Other,
}

struct Known {
    folded: Folded,
    kind: Kind,
    /// The only spelling that counts, if there is one.
    exactly: Option<String>,
}

#[derive(Default)]
pub struct Details {
    known: Vec<Known>,
}

impl Details {
    pub fn read(tx: &Tx, conversation: &Standing) -> Result<Self> {
        Self::in_thread(tx, conversation, &threads::latest(tx, conversation)?)
    }

    /// For a caller who has read the entries already.
    pub fn in_thread(tx: &Tx, conversation: &Standing, entries: &[Entry]) -> Result<Self> {
        let mut details = Self::of_visitor(&visitors::get(tx, &conversation.reach.visitor)?);
        if let Some(given) = reply_address::given(tx, &conversation.id)? {
            details.learn(&given.address, Kind::Email);
        }
        for entry in entries {
            match (&entry.call, &entry.event, &entry.text) {
                (Some(call), ..) => details.learn_from_call(call),
                (_, Some(Event::Page { data, .. }), _) => details.learn_from_json(data),
                (.., Some(text)) if entry.author.kind == AuthorKind::Visitor => details.learn_from_message(text),
                _ => {}
            }
        }
        Ok(details)
    }

    fn of_visitor(Visitor { user, contact, unverified, .. }: &Visitor) -> Self {
        let mut details = Self::default();
        if let Some(user) = user {
            details.learn(user.name.as_deref().unwrap_or_default(), Kind::Name);
            details.learn(user.email.as_deref().unwrap_or_default(), Kind::Email);
            details.learn(&user.id, Kind::Other);
        }
        if let Some(contact) = contact {
            let is_mail = contact.address.rfind('@').is_some_and(|at| at > 0);
            details.learn(contact.name.as_deref().unwrap_or_default(), Kind::Name);
            details.learn(contact.address.trim_start_matches('@'), if is_mail { Kind::Email } else { Kind::Other });
        }
        for attributes in user.iter().map(|user| &user.data).chain([unverified]) {
            labels::each_value(&mut attributes.clone().into(), "user", None, &mut |value, kind| {
                // One plain word, such as a plan's name, is about many visitors, and is often what the question is about.
                let is_particular = |text: &String| text.contains(|c: char| !c.is_alphabetic());
                if let Some(text) = text_of(value).filter(|text| kind.is_some() || is_particular(text)) {
                    details.learn(&text, kind.unwrap_or(Kind::Other));
                }
            });
        }
        details
    }

    fn learn_from_call(&mut self, call: &Call) {
        if let Some((value, kind)) = labels::typed_by(call) {
            self.learn(value, kind);
        }
        self.learn_from_json(&call.arguments);
        self.learn_from_json(&call.result_without_outline());
    }

    pub fn learn_from_json(&mut self, json: &Value) {
        labels::each_value(&mut json.clone(), "", None, &mut |value, kind| {
            if let Some((text, kind)) = text_of(value).zip(kind) {
                self.learn(&text, kind);
            }
        });
    }

    /// What is plain from its place in one message may stand by itself in the next.
    fn learn_from_message(&mut self, text: &str) {
        for (range, kind) in shapes::find(text) {
            self.learn(&text[range], kind);
        }
    }

    fn learn(&mut self, text: &str, kind: Kind) {
        let text = text.trim();
        if kind == Kind::Name {
            // Such as "van" and "de".
            let is_particle = |part: &str| part.starts_with(char::is_lowercase) && text.contains(char::is_uppercase);
            let parts = text.split([' ', ',']).filter(|part| !is_particle(part) && *part != text);
            parts.for_each(|part| self.learn(part.trim_end_matches('.'), kind));
        }
        let (folded, chars) = (Folded::new(text), text.chars().count());
        // User 42 is not every 42.
        let is_telling = KNOWN_CHARS.contains(&chars) && (kind == Kind::Name || chars >= 4) && text != MASKED;
        let is_new = || self.known.iter().all(|known| known.folded.as_str() != folded.as_str());
        if is_telling && self.known.len() < MOST_KNOWN && is_new() {
            let exactly = ALSO_WORDS.split(' ').any(|word| word == folded.as_str()).then(|| text.to_owned());
            self.known.push(Known { folded, kind, exactly });
        }
    }

    /// Where the text has details, in order, and with none inside another.
    pub fn find(&self, text: &str) -> Vec<(Range<usize>, Kind)> {
        let mut found = self.find_known(text);
        found.extend(shapes::find(text));
        joined(found)
    }

    fn find_known(&self, text: &str) -> Vec<(Range<usize>, Kind)> {
        let (folded, mut found) = (Folded::new(text), Vec::new());
        for Known { folded: value, kind, exactly } in &self.known {
            let counts = |range: &Range<usize>| exactly.as_ref().is_none_or(|exactly| text[range.clone()] == **exactly);
            found.extend(folded.find(value).filter(counts).map(|range| (range, *kind)));
        }
        joined(found)
    }

    pub fn are_in(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }

    /// With a mark such as `[name]` for each detail. Where the copy must still work as a conversation, use a [`Disguise`].
    pub fn remove(&self, text: &str) -> String {
        replace(text, self.find(text), |_, kind| {
            String::from(match kind {
                Kind::Name => "[name]",
                Kind::Email => "[e-mail address]",
                Kind::Phone => "[phone number]",
                Kind::Address => "[address]",
                Kind::Number => "[number]",
                Kind::Secret => MASKED,
                Kind::Other => "[detail]",
            })
        })
    }
}

/// Of a string or a number.
pub fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn joined(mut found: Vec<(Range<usize>, Kind)>) -> Vec<(Range<usize>, Kind)> {
    found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    found.dedup_by(|(later, _), (earlier, _)| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    found
}

fn replace(text: &str, found: Vec<(Range<usize>, Kind)>, mut with: impl FnMut(&str, Kind) -> String) -> String {
    let (mut replaced, mut done) = (String::new(), 0);
    for (range, kind) in found {
        replaced += &text[done..range.start];
        done = range.end;
        replaced += &with(&text[range], kind);
    }
    replaced + &text[done..]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::User;

    fn will() -> Details {
        let object = |value: Value| value.as_object().cloned().unwrap();
        let data = object(json!({"plan": "premium", "company": "Initech", "seats": 12, "customer_no": 70311}));
        let user = User { id: "42".into(), name: Some("Will van Öst".into()), email: None, data };
        let unverified = object(json!({"name": "田中"}));
        let (id, label) = ("vis_1".into(), String::new());
        Details::of_visitor(&Visitor { id, label, user: Some(user), contact: None, unverified, blocked: false })
    }

    #[test]
    fn details_go_and_the_question_stays() {
        let details = will();
        for (text, wanted) in [
            ("I am WILL VAN ÖST, or öst", "I am [name], or [name]"),
            ("Will here: will the van come?", "[name] here: will the van come?"),
            ("İ田中です", "İ[name]です"),
            ("Initech (70311) has premium", "[detail] ([detail]) has premium"),
            ("Write to a.b+c@mail.example.org.", "Write to [e-mail address]."),
            ("/users/a.b%40mail.example/orders", "/users/[e-mail address]/orders"),
            ("Ring +44 20 7946 0958 or (202) 555-0143", "Ring [phone number] or [phone number]"),
            ("Card 4111 1111 1111 1111, DE89 3704 0044 0532 0130 00", "Card [number], [number]"),
            ("My password is hunter2! PIN 4321", "My password is [masked] PIN [masked]"),
            ("See /reset?token=abc123&tab=2", "See /reset?token=[masked]&tab=2"),
            ("To 14 Pottery Lane or Lindenstraße 5a", "To [address] or [address]"),
            ("Hi, my name is Ann Lee and I", "Hi, my name is [name] and I"),
        ] {
            assert_eq!(details.remove(text), wanted);
        }
        for harmless in [
            "42 of order A1042, on 2027-01-31 at 09:30, for 0.123456789",
            "My password is wrong. Spin 2 times",
            "Parcel 1234567890123456 at 1798891200000",
        ] {
            assert_eq!(details.remove(harmless), harmless);
        }
    }

    #[test]
    fn a_schema_loses_anybodys_details_and_keeps_its_structure() {
        let mut details = Details::default();
        details.learn("Test User", Kind::Name);
        details.learn("Max", Kind::Name);
        let schema = |to: &str, about: &str| {
            json!({"type": "object", "required": ["max"], "description": about,
                "properties": {"max": {"type": "number"}, "to": {"enum": [to, "the shop"]}}})
        };
        let mut disguise = Disguise::new(&details);
        assert_eq!(
            disguise.schema(&schema("14 Pottery Lane", "For Max. Ask help@shop.example")),
            schema("1 Example Street", "For Alex. Ask help@shop.example")
        );
        assert_eq!(disguise.json(&json!({"user": "Test User"})), json!({"user": "Morgan Sam"}));
    }

    #[test]
    fn a_disguise_keeps_equal_values_equal_and_different_ones_apart() {
        let mut details = will();
        let result = json!({"customer": {"name": "Bo Ek", "tier": "gold"}, "items": [{"name": "Bowl"}], "emailStatus": "sent",
            "shippingAddress": {"line1": "Flat 2", "zip": 94107, "country": "US"}, "cvc": "12", "a@b.example": true});
        details.learn_from_json(&result);
        let mut disguise = Disguise::new(&details);
        assert_eq!(
            disguise.text("Bo Ek: from a@b.example to c@d.example, not A@B.example. Bo"),
            "Alex Morgan: from visitor1@example.com to visitor2@example.com, not visitor1@example.com. Alex"
        );
        assert_eq!(
            disguise.json(&result),
            json!({"customer": {"name": "Alex Morgan", "tier": "gold"}, "items": [{"name": "Bowl"}], "emailStatus": "sent",
                "shippingAddress": {"line1": "Xxxx 1", "zip": 23456, "country": "US"}, "cvc": MASKED,
                "visitor1@example.com": true})
        );
    }
}
