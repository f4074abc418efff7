//! Shares of what is in use at one time, such as memory.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;

use super::{allowance::Allowance, party::Claimant};
use crate::error::Result;

/// A guess: nobody knows when a holder will be done.
const RETRY_IN: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Room(Arc<Shared>);

struct Shared {
    allowance: Allowance,
    /// How much each party holds. A party is known only by its hash.
    held: Mutex<HashMap<u64, u64>>,
    hasher: RandomState,
}

/// Gives its amount back when it is dropped.
pub struct Hold {
    room: Room,
    keys: Vec<u64>,
    amount: u64,
}

impl Room {
    pub fn new(allowance: Allowance) -> Self {
        Self(Arc::new(Shared { allowance, held: Mutex::default(), hasher: RandomState::new() }))
    }

    pub fn hold(&self, claimant: &impl Claimant, amount: u64) -> Result<Hold> {
        let Shared { allowance, held, hasher } = &*self.0;
        let limits = allowance.limits(claimant);
        let keys: Vec<_> = limits.iter().map(|(party, _)| hasher.hash_one(party)).collect();
        let mut held = held.lock();
        for (key, (party, limit)) in keys.iter().zip(limits) {
            if held.get(key).unwrap_or(&0) + amount > limit {
                return Err(allowance.refuse(party.kind, limit, RETRY_IN).into());
            }
        }
        for key in &keys {
            *held.entry(*key).or_default() += amount;
        }
        Ok(Hold { room: self.clone(), keys, amount })
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut held = self.room.0.held.lock();
        for key in &self.keys {
            if let Entry::Occupied(mut entry) = held.entry(*key) {
                *entry.get_mut() -= self.amount;
                if *entry.get() == 0 {
                    entry.remove();
                }
            }
        }
    }
}
