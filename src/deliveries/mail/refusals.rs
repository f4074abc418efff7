//! Which refusals by the mail server are final. Relays also answer 550 to 554 for a daily limit, or for a sender that they
//! do not know. Time or the operator mends those, so the mail must be kept.

/// Enhanced codes (RFC 3463) that blame this mail: no such mailbox or domain, a bad, moved or disabled address, a domain
/// that takes no mail, and a message that is too long.
const BLAME_THE_MAIL: [&str; 8] = ["5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.2.1", "5.1.10", "5.2.3", "5.3.4"];
const BAD_CONTENT: &str = "5.6.";
/// For a server that gives no enhanced code.
const BLAME_THE_SENDER: [&str; 7] = ["limit", "quota", "exceeded", "relay", "sender", "authenticat", "not verified"];

pub fn is_final(code: u16, text: &str) -> bool {
    let first_word = text.split_whitespace().next().unwrap_or_default();
    let blames_the_mail = match first_word.starts_with("5.") {
        true => BLAME_THE_MAIL.contains(&first_word) || first_word.starts_with(BAD_CONTENT),
        false => !BLAME_THE_SENDER.iter().any(|words| text.to_lowercase().contains(words)),
    };
    matches!(code, 550..=554) && blames_the_mail
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refusal_of_the_recipient_or_the_message_is_final() {
        for (code, text, expected) in [
            (550, "5.1.1 The email account that you tried to reach does not exist.", true),
            (550, "No such user here", true),
            (552, "5.3.4 Message too big for system", true),
            (554, "5.6.0 Message content rejected", true),
            (550, "5.4.5 Daily user sending limit exceeded.", false),
            (550, "5.7.1 Daily SMTP relay sending limit exceeded for this customer.", false),
            (550, "5.1.0 <chat@example.com>: Sender address rejected", false),
            (554, "Message rejected: Email address is not verified.", false),
            (550, "Relay not permitted", false),
            (535, "5.7.8 Username and Password not accepted.", false),
            (450, "Mailbox busy", false),
        ] {
            assert_eq!(is_final(code, text), expected, "{code} {text}");
        }
    }
}
