//! Numbers as people type them: "#500", "1,000", "3,5 €" or "５".

use icu_normalizer::ComposingNormalizerBorrowed;
use serde_json::Number;

const ZEROS: [char; 2] = ['\u{660}', '\u{6f0}'];
const BESIDE_A_NUMBER: &str = " #$€£¥₽₹%";

/// None if `text` holds anything else, or could mean two numbers.
pub fn read(text: &str) -> Option<Number> {
    let text: String = ComposingNormalizerBorrowed::new_nfkc().normalize(text).chars().map(in_ascii).collect();
    let text = text.trim().trim_matches(|c| BESIDE_A_NUMBER.contains(c));
    let (sign, text) = text.strip_prefix('-').map_or(("", text.strip_prefix('+').unwrap_or(text)), |rest| ("-", rest));

    let as_whole = whole(text);
    let as_fraction = text.rfind(['.', ',']).and_then(|at| {
        let (before, mark, decimals) = (&text[..at], &text[at..=at], &text[at + 1..]);
        let before = whole(before).filter(|_| !before.contains(mark))?;
        is_digits(decimals).then(|| format!("{before}.{decimals}"))
    });
    let digits = match (as_whole, as_fraction) {
        // Half the world means 1250 by "1,250", and the other half one and a quarter. But nobody writes one as "1,000".
        (Some(whole), Some(fraction)) => fraction.ends_with(".000").then_some(whole)?,
        (whole, fraction) => whole.or(fraction)?,
    };
    match format!("{sign}{digits}") {
        number if number.contains('.') => Number::from_f64(number.parse().ok()?),
        number => number.parse::<i64>().ok().map(Number::from),
    }
}

/// Its digits, if it is a whole number, perhaps in groups of three.
fn whole(text: &str) -> Option<String> {
    let Some(mark) = text.chars().find(|c| !c.is_ascii_digit()) else { return is_digits(text).then(|| text.into()) };
    let (first, rest) = text.split_once(mark).filter(|_| ",. '".contains(mark))?;
    let is_grouped = is_digits(first) && first.len() <= 3 && !first.starts_with('0');
    (is_grouped && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))).then(|| text.replace(mark, ""))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit())
}

fn in_ascii(c: char) -> char {
    let digit = ZEROS.iter().find_map(|zero| char::from_digit((c as u32).checked_sub(*zero as u32)?, 10));
    match c {
        '\u{66b}' => '.',
        '\u{66c}' => ',',
        '−' => '-',
        _ => digit.unwrap_or(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        read(text).map_or("none".into(), |number| number.to_string())
    }

    #[test]
    fn a_number_is_read_as_people_write_it() {
        for (text, number) in [
            (" 5 ", "5"),
            ("#500", "500"),
            ("007", "7"),
            ("-3", "-3"),
            ("$20.50", "20.5"),
            ("3,5 €", "3.5"),
            ("1,000", "1000"),
            ("25.000", "25000"),
            ("0.125", "0.125"),
            ("1\u{a0}000", "1000"),
            ("1,234,567.8", "1234567.8"),
            ("1.234,5", "1234.5"),
            ("１２", "12"),
            ("٤٢", "42"),
        ] {
            assert_eq!(shown(text), number, "{text}");
        }
    }

    #[test]
    fn anything_else_is_no_number() {
        for text in [
            "",
            "#",
            "A1042",
            "5 or 6",
            "1 2",
            "1,250",
            "1.250",
            "1.2.3",
            "1,23,4",
            "1e9",
            "NaN",
            "--1",
            "12345678901234567890",
        ] {
            assert_eq!(shown(text), "none", "{text}");
        }
    }
}
