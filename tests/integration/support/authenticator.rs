//! An authenticator app, written from RFC 6238 with none of the server's code.

use aws_lc_rs::hmac;

use super::*;

pub struct Authenticator(hmac::Key);

impl Authenticator {
    pub fn new(base32: &str) -> Self {
        let digit = |letter| "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".find(letter).unwrap();
        let bits: String = base32.chars().map(|letter| format!("{:05b}", digit(letter))).collect();
        let key = Vec::from_iter((0..bits.len() / 8).map(|at| u8::from_str_radix(&bits[at * 8..][..8], 2).unwrap()));
        Self(hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &key))
    }

    /// Turns on a second factor for whoever `api` is, and returns it with the recovery codes.
    pub async fn set_up(api: &Api, proof: Value) -> (Self, Vec<String>) {
        let app = Self::new(&text(&api.post("/session/totp", proof).await["secret"]));
        let answer = api.post("/session/totp/confirm", json!({"code": app.code(0)})).await;
        (app, answer["recovery_codes"].as_array().unwrap().iter().map(text).collect())
    }

    /// What it will show so many 30-second steps from now.
    pub fn code(&self, steps: i64) -> String {
        self.code_at(jiff::Timestamp::now().as_second() + 30 * steps)
    }

    fn code_at(&self, second: i64) -> String {
        let tag = hmac::sign(&self.0, &(second / 30).to_be_bytes());
        let offset = usize::from(tag.as_ref()[19] & 0xf);
        let number = u32::from_be_bytes(tag.as_ref()[offset..][..4].try_into().unwrap()) & 0x7fff_ffff;
        format!("{:06}", number % 1_000_000)
    }
}

#[test]
fn it_gives_the_codes_in_the_rfcs_appendix() {
    let app = Authenticator::new("GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ");
    assert_eq!([59, 1_111_111_109, 2_000_000_000].map(|second| app.code_at(second)), ["287082", "081804", "279037"]);
}
