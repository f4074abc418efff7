//! Shares that come back steadily: a party may take its whole limit at once, and has it all again a period later.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{allowance::Allowance, party::Claimant};
use crate::error::Result;

pub struct Rate {
    allowance: Allowance,
    period: Duration,
    /// When each party has its whole limit again. A party is known only by its hash.
    whole_at: Mutex<HashMap<u64, Instant>>,
    hasher: RandomState,
}

impl Rate {
    pub fn new(period: Duration, allowance: Allowance) -> Self {
        Self { allowance, period, whole_at: Mutex::default(), hasher: RandomState::new() }
    }

    /// Takes one.
    pub fn check(&self, claimant: &impl Claimant) -> Result<()> {
        self.take(claimant, 1)
    }

    pub fn take(&self, claimant: &impl Claimant, amount: u64) -> Result<()> {
        self.take_at(Instant::now(), claimant, amount)
    }

    fn take_at(&self, now: Instant, claimant: &impl Claimant, amount: u64) -> Result<()> {
        let limits = self.allowance.limits(claimant);
        let mut whole_at = self.whole_at.lock();
        let mut taken = Vec::new();
        for (party, limit) in limits {
            let key = self.hasher.hash_one(&party);
            let owed = whole_at.get(&key).map_or(Duration::ZERO, |at| at.saturating_duration_since(now));
            let owed = owed + self.time_for(amount, limit);
            if owed > self.period {
                return Err(self.allowance.refuse(party.kind, limit, owed - self.period).into());
            }
            taken.push((key, now + owed));
        }
        whole_at.extend(taken);
        Ok(())
    }

    /// Takes it even past the limit, which the party must then wait off.
    pub fn owe(&self, claimant: &impl Claimant, amount: u64) {
        let (now, mut whole_at) = (Instant::now(), self.whole_at.lock());
        for (party, limit) in self.allowance.limits(claimant) {
            let at = whole_at.entry(self.hasher.hash_one(&party)).or_insert(now);
            *at = now.max(*at) + self.time_for(amount, limit);
        }
    }

    pub fn give_back(&self, claimant: &impl Claimant, amount: u64) {
        for (party, limit) in self.allowance.limits(claimant) {
            if let Some(at) = self.whole_at.lock().get_mut(&self.hasher.hash_one(&party)) {
                *at = at.checked_sub(self.time_for(amount, limit)).unwrap_or(*at);
            }
        }
    }

    pub fn forget_idle(&self) {
        let (now, mut whole_at) = (Instant::now(), self.whole_at.lock());
        whole_at.retain(|_, at| *at > now);
        whole_at.shrink_to_fit();
    }

    /// Rounded down, so that a whole limit always fits into the period.
    fn time_for(&self, amount: u64, limit: u64) -> Duration {
        Duration::from_nanos((self.period.as_nanos() * u128::from(amount) / u128::from(limit)) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{protocol::VisitorId, shares::Address};

    fn rate() -> Rate {
        let allowance = Allowance::new("test", |limit| format!("take {limit}"));
        Rate::new(Duration::from_secs(60), Allowance { visitor: Some(6), address: Some(10), ..allowance })
    }

    fn at(address: &str) -> Address {
        Address::Known(address.parse().unwrap())
    }

    #[test]
    fn what_is_refused_takes_nothing_and_fits_after_the_wait_that_was_named() {
        let (rate, now, address) = (rate(), Instant::now(), at("192.0.2.1"));
        let take = |now, visitor, amount| rate.take_at(now, &(&VisitorId::from(visitor), &address), amount);
        take(now, "a", 6).unwrap();
        assert_eq!(take(now, "a", 1).unwrap_err().message, "A visitor may take 6.");
        let refused = take(now, "b", 6).unwrap_err();
        assert_eq!((&*refused.message, refused.retry_in_ms()), ("One address may take 10.", Some(12_001)));
        assert!(take(now + Duration::from_secs(11), "b", 6).is_err());
        take(now + Duration::from_secs(12), "b", 6).unwrap();
    }

    #[test]
    fn an_ipv6_address_counts_with_its_64_and_its_48() {
        let (rate, now) = (rate(), Instant::now());
        let take = |address| rate.take_at(now, &at(address), 10).map_err(|refused| refused.message);
        take("2001:db8:0:1::1").unwrap();
        assert_eq!(take("2001:db8:0:1::2").unwrap_err(), "One address may take 10.");
        take("2001:db8:0:2::1").unwrap();
        assert_eq!(take("2001:db8:0:3::1").unwrap_err(), "One network may take 20.");
        take("2001:db8:1::1").unwrap();
    }
}
