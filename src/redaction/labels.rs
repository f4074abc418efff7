//! Details that are known by what they are called: a key in JSON, or a field's label.

use serde_json::Value;

use super::Kind;
use crate::protocol::Call;

/// A label's last word, or its last two as one. The end decides, since `email_status` is no address.
const ENDINGS: [(Kind, &str); 7] = [
    (Kind::Secret, "password passcode passphrase pin otp cvc cvv secret token jwt apikey authorization sessionid"),
    (Kind::Email, "email emails mail emailaddress mailaddress"),
    (Kind::Phone, "phone telephone mobile tel phonenumber telephonenumber mobilenumber"),
    (Kind::Number, "iban ssn passport passportnumber cardnumber accountnumber taxid vatid vatnumber last4"),
    (Kind::Address, "address addresses street city town zip zipcode postcode postalcode line1 line2 ip"),
    (
        Kind::Name,
        "firstname lastname givenname familyname surname fullname username yourname customername recipientname \
         contactname holdername cardholder customer recipient",
    ),
    (Kind::Other, "company companyname employer dob birthday birthdate ofbirth userid customerid"),
];
/// What is called `name` under one of these is a person's.
const PEOPLE: &str = "user customer visitor recipient contact profile owner billing address addresses";
/// Parts of an address that many share.
const COMMON: &str = "country countrycode type kind label";

/// `shippingAddress` and `Shipping address` are both `shipping` and `address`.
pub fn words_of_label(label: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in label.chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.push(c);
        last = c;
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn ends_with(words: &[String], endings: &str) -> bool {
    let last = |count: usize| words[words.len().saturating_sub(count)..].concat();
    let (one, two) = (last(1), last(2));
    endings.split(' ').any(|ending| ending == one || ending == two)
}

fn kind_of_words(words: &[String]) -> Option<Kind> {
    ENDINGS.into_iter().find(|(_, endings)| ends_with(words, endings)).map(|(kind, _)| kind)
}

pub fn kind_of_label(label: &str) -> Option<Kind> {
    kind_of_words(&words_of_label(label))
}

/// What a call such as `fill_field` put in a field whose label asks for a detail.
pub fn typed_by(call: &Call) -> Option<(&str, Kind)> {
    let on_page = call.action.as_ref().and_then(|action| action.name.as_deref());
    let label = on_page.or(call.arguments["field"].as_str()).or(call.arguments["name"].as_str())?;
    let kind = kind_of_label(label).or(label.eq_ignore_ascii_case("name").then_some(Kind::Name))?;
    Some((call.arguments["value"].as_str().filter(|value| !["true", "false"].contains(value))?, kind))
}

/// Visits all that is neither an array nor an object, with what its keys say of it. `value` stands under `key`.
pub fn each_value(value: &mut Value, key: &str, kind: Option<Kind>, visit: &mut impl FnMut(&mut Value, Option<Kind>)) {
    match value {
        Value::Array(items) => {
            for item in items {
                each_value(item, key, kind, visit);
            }
        }
        Value::Object(fields) => {
            let is_person = ends_with(&words_of_label(key), PEOPLE);
            for (key, field) in fields {
                let words = words_of_label(key);
                let inherited = kind.filter(|kind| matches!(kind, Kind::Secret | Kind::Address));
                let own = kind_of_words(&words).or((is_person && words == ["name"]).then_some(Kind::Name));
                each_value(field, key, own.or(inherited.filter(|_| !ends_with(&words, COMMON))), visit);
            }
        }
        _ => visit(value, kind),
    }
}
