//! A sensitive outcome is not in the log. For a caller who did not wait or may retry, the call's server holds it in memory.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::protocol::{Call, CallError, CallId, CallStatus};

#[derive(Serialize, Deserialize)]
pub(super) struct Held {
    pub arguments: Arc<Value>,
    pub status: CallStatus,
    pub result: Arc<Value>,
    pub error: Option<CallError>,
}

const HELD_FOR: Duration = Duration::from_secs(60);
const MOST_HELD: usize = 256;

#[derive(Clone, Default)]
pub(super) struct HeldOutcomes(Arc<Mutex<VecDeque<Call>>>);

impl HeldOutcomes {
    pub fn hold(&self, call: Call) {
        let (all, id) = (self.0.clone(), call.id.clone());
        let mut held = self.0.lock();
        if held.len() == MOST_HELD {
            held.pop_front();
        }
        held.push_back(call);
        tokio::spawn(async move {
            tokio::time::sleep(HELD_FOR).await;
            all.lock().retain(|call| call.id != id);
        });
    }

    pub fn get(&self, id: &CallId) -> Option<Held> {
        let held = self.0.lock();
        let Call { arguments, status, result, error, .. } = held.iter().find(|call| call.id == *id)?.clone();
        Some(Held { arguments, status, result, error })
    }
}
