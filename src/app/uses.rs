//! Notes when each session and token was last used, with one write a minute at most.

use std::{collections::HashSet, time::Duration};

use parking_lot::Mutex;

use crate::{
    accounts::credentials::{self, Credential},
    db::{Db, Lock},
};

/// A read must be answered even while writes are stuck.
const LONGEST_WAIT: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Uses {
    this_minute: Mutex<HashSet<Credential>>,
}

impl Uses {
    /// Only for a credential that was found good, so that strangers cannot fill the set.
    pub async fn note(&self, db: &Db, credential: Credential) {
        if !self.this_minute.lock().insert(credential.clone()) {
            return;
        }
        let db = db.clone();
        let write = async move { db.write(Lock::Nothing, move |tx| credentials::note_use(tx, &credential)).await };
        // A failure has been logged, and the next minute's use makes up for it.
        let _ = tokio::time::timeout(LONGEST_WAIT, tokio::spawn(write)).await;
    }

    pub fn begin_minute(&self) {
        *self.this_minute.lock() = HashSet::new();
    }
}
