//! Checking a code, and keeping guesses slow.

use std::time::Duration;

use super::{
    keys::{self, Key},
    recovery,
};
use crate::{
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Member, MemberId, Timestamp},
    secrets::Vault,
};

/// The fifth wrong code in a row brings the first pause, and each further one doubles it.
const TRIES: i64 = 5;
const FIRST_PAUSE: Duration = Duration::from_mins(1);
const LONGEST_PAUSE: Duration = Duration::from_hours(24);

/// A refusal that its write must return and not fail with, or the wrong code would not be counted.
pub type Verdict<T> = Result<T>;

/// Uses up `code`, which is from the app or a recovery code. A member without a second factor passes.
///
/// Call it only once they have shown their first factor, so that no stranger can bring on a pause. A recovery code is
/// too long to guess, and so works during a pause: whoever has stolen a password cannot keep its owner out.
pub fn check(tx: &Tx, vault: &Vault, member: &Member, code: Option<&str>) -> Result<Verdict<()>> {
    if !member.has_totp {
        return Ok(Ok(()));
    }
    let code = plain(code.unwrap_or_default());
    if code.is_empty() {
        let message = "Enter the code from your authenticator app, or a recovery code.";
        return Ok(Err(Error::new(Kind::Forbidden, "code_required", message)));
    }
    let state = State::of(tx, &member.id)?;
    if recovery::use_up(tx, member, &code)? {
        return state.accept(tx, state.last_step);
    }
    if let Some(refusal) = state.pause() {
        return Ok(Err(Error { message: format!("{refusal} A recovery code works at once."), ..refusal }));
    }
    if code.len() == recovery::CODE_CHARS {
        return state.count_wrong(tx, "This recovery code is wrong, or was already used.");
    }
    match keys::step_of(keys::in_use(tx, vault, &member.id)?, &code, Timestamp::now())? {
        Some(step) if step > state.last_step => state.accept(tx, step),
        Some(_) => Ok(Err(wrong("This code was already used. Wait for your app to show the next one."))),
        None => state.count_wrong(tx, "This code is wrong. Enter the one that your app shows now."),
    }
}

/// For the code that confirms a new key.
pub(super) fn check_first(tx: &Tx, member: &MemberId, key: Key, code: &str) -> Result<Verdict<()>> {
    let state = State::of(tx, member)?;
    if let Some(refusal) = state.pause() {
        return Ok(Err(refusal));
    }
    match keys::step_of(key, &plain(code), Timestamp::now())? {
        Some(step) => state.accept(tx, step),
        None => state.count_wrong(tx, "This code is wrong. If the next one is too, check your phone's clock."),
    }
}

/// Apps and our list both show a code in groups.
fn plain(typed: &str) -> String {
    typed.replace(|c: char| c.is_whitespace() || c == '-', "").to_ascii_lowercase()
}

fn wrong(message: &str) -> Error {
    Error::new(Kind::Forbidden, "wrong_code", message)
}

struct State<'a> {
    member: &'a MemberId,
    last_step: i64,
    wrong_codes: i64,
    paused_until: Timestamp,
}

impl<'a> State<'a> {
    fn of(tx: &Tx, member: &'a MemberId) -> Result<Self> {
        tx.one("SELECT last_step, wrong_codes, paused_until FROM totp_states WHERE member_id = ?1", &[member], |row| {
            let (last_step, wrong_codes) = (row.get("last_step")?, row.get("wrong_codes")?);
            Ok(Self { member, last_step, wrong_codes, paused_until: row.get("paused_until")? })
        })
    }

    fn pause(&self) -> Option<Error> {
        let ms = u64::try_from(self.paused_until.0 - Timestamp::now().0).ok()?;
        let wait = match ms.div_ceil(60_000) {
            0 | 1 => "a minute".into(),
            minutes @ ..120 => format!("{minutes} minutes"),
            minutes => format!("{} hours", minutes.div_ceil(60)),
        };
        let message = format!("Too many wrong codes were tried. Try again in {wait}.");
        Some(Error::new(Kind::RateLimited { retry_in: Duration::from_millis(ms) }, "rate_limited", message))
    }

    fn accept(&self, tx: &Tx, step: i64) -> Result<Verdict<()>> {
        let sql = "UPDATE totp_states SET last_step = ?2, wrong_codes = 0, paused_until = 0 WHERE member_id = ?1";
        tx.execute(sql, &[self.member, &step]).map(Ok)
    }

    fn count_wrong(&self, tx: &Tx, message: &str) -> Result<Verdict<()>> {
        let wrong_codes = self.wrong_codes + 1;
        let paused_until = u32::try_from(wrong_codes - TRIES).map_or(Timestamp(0), |doublings| {
            Timestamp::now() + (FIRST_PAUSE * 2_u32.saturating_pow(doublings)).min(LONGEST_PAUSE)
        });
        let sql = "UPDATE totp_states SET wrong_codes = ?2, paused_until = ?3 WHERE member_id = ?1";
        tx.execute(sql, &[self.member, &wrong_codes, &paused_until])?;
        tracing::info!(member = %self.member, "a wrong code was tried");
        Ok(Err(wrong(message)))
    }
}
