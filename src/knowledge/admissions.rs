//! Tells whether an AI agent's answer admits that it has none. It goes by the wording, so it costs no request and works
//! with any model, but only in the languages of `admissions.txt`.

use std::sync::LazyLock;

use crate::search::words;

struct Phrases {
    admissions: Vec<String>,
    exceptions: Vec<String>,
}

static PHRASES: LazyLock<Phrases> = LazyLock::new(|| {
    let lines = || include_str!("admissions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    Phrases {
        admissions: lines().filter(|line| !line.starts_with('!')).flat_map(phrases).collect(),
        exceptions: lines().filter_map(|line| line.strip_prefix('!')).flat_map(phrases).collect(),
    }
});

pub fn admits_no_answer(answer: &str) -> bool {
    rest_of(answer).is_some()
}

/// What is left of the answer without the sentences that admit it. None if there are none.
pub(super) fn rest_of(answer: &str) -> Option<String> {
    let sentences = answer.split_inclusive(['.', '!', '?', ';', '\n', '。', '！', '？', '؟']);
    let (admitting, rest): (Vec<_>, Vec<_>) = sentences.partition(|sentence| admits(sentence));
    (!admitting.is_empty()).then(|| rest.concat())
}

fn admits(sentence: &str) -> bool {
    let sentence = format!(" {} ", plain(sentence));
    let has_any = |phrases: &[String]| phrases.iter().any(|phrase| sentence.contains(phrase));
    has_any(&PHRASES.admissions) && !has_any(&PHRASES.exceptions)
}

/// Each has a space at either end, so that it matches whole words, unless its script has no spaces.
fn phrases(line: &str) -> Vec<String> {
    let mut all = vec![String::new()];
    for part in line.split(['{', '}']) {
        all = all.iter().flat_map(|start| part.split(',').map(move |choice| format!("{start}{choice}"))).collect();
    }
    let bounded = |phrase: String| if words::is_unspaced(&phrase) { phrase } else { format!(" {phrase} ") };
    all.iter().map(|phrase| bounded(plain(phrase))).collect()
}

fn plain(text: &str) -> String {
    let text = text.to_lowercase();
    let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::rest_of;

    #[test]
    fn an_admission_is_told_from_an_answer_that_says_no() {
        for admission in [
            "I couldn’t find that in our help articles.",
            "Sorry, I **don't know**.",
            "Our articles do not mention gift wrapping.",
            "Dazu habe ich leider keine Informationen.",
            "Je n'ai pas trouvé cette information.",
            "No encontré información sobre eso.",
            "К сожалению, я не знаю.",
            "申し訳ありませんが、その情報は見つかりませんでした。",
        ] {
            assert_eq!(rest_of(admission).as_deref(), Some(""), "{admission}");
        }
        for answer in [
            "No, we do not ship to Norway.",
            "If you can't find the receipt, the order number will do.",
            "I don't know your order number. What is it?",
            "The taxi didn't find the shop.",
            "No se puede devolver.",
        ] {
            assert_eq!(rest_of(answer), None, "{answer}");
        }
        assert_eq!(rest_of("You have 30 days. I don't know the fee.").unwrap(), "You have 30 days.");
    }
}
