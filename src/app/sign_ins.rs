//! Keeps the guessing of passwords slow, without letting a guesser keep the owner out.
//!
//! One address gets a tenth of an account's guesses. Many addresses can use up all of them, so a browser that has signed
//! in to the account before has guesses of its own.

use std::time::Duration;

use crate::{
    error::Result,
    shares::{Address, Allowance, Claimant, Party, PartyKind, Rate},
};

pub struct SignIns {
    /// Also for the links that sign in.
    pub by_address: Rate,
    by_address_and_account: Rate,
    by_account: Rate,
}

/// What an attempt has taken.
pub struct Attempt<'a>(Vec<(&'a Rate, Vec<Party>)>);

impl SignIns {
    pub(super) fn new() -> Self {
        let allowance = |words| Allowance::new("sign_ins", words);
        let to_account = |times| {
            format!(
                "be tried {times} times a minute. Wait, use a browser in which you have signed in before, or ask for \
                 a password link"
            )
        };
        Self {
            by_address: Rate::new(
                Duration::from_mins(1),
                Allowance { address: Some(30), ..allowance(|times| format!("try to sign in {times} times a minute")) },
            ),
            by_address_and_account: Rate::new(
                Duration::from_mins(5),
                Allowance {
                    address: Some(5),
                    ..allowance(|times| format!("try an account {times} times in 5 minutes. Wait a minute"))
                },
            ),
            by_account: Rate::new(Duration::from_mins(1), Allowance { subject: Some(10), ..allowance(to_account) }),
        }
    }

    /// `known` names a browser, or a session, that has shown that it had the account's password.
    pub fn attempt(&self, address: Address, account: &str, known: Option<&str>) -> Result<Attempt<'_>> {
        let whole_account = |from: &str| vec![Party::new(PartyKind::Subject, format!("{from} {account}"))];
        let with_account = |party: Party| Party::new(party.kind, format!("{} {account}", party.id));
        let claims = match known {
            Some(known) => vec![(&self.by_account, whole_account(known))],
            None => vec![
                (&self.by_address, address.parties()),
                (&self.by_address_and_account, address.parties().into_iter().map(with_account).collect()),
                (&self.by_account, whole_account("")),
            ],
        };
        let mut attempt = Attempt(Vec::new());
        for (rate, parties) in claims {
            if let Err(refusal) = rate.check(&parties) {
                attempt.give_back();
                return Err(refusal);
            }
            attempt.0.push((rate, parties));
        }
        Ok(attempt)
    }

    pub(super) fn forget_idle(&self) {
        [&self.by_address, &self.by_address_and_account, &self.by_account].into_iter().for_each(Rate::forget_idle);
    }
}

impl Attempt<'_> {
    /// For one that was no wrong guess.
    pub fn give_back(self) {
        for (rate, parties) in self.0 {
            rate.give_back(&parties, 1);
        }
    }
}
