//! The relay of a live view. It stores nothing, reads nothing of what it carries, and holds little of it at a time.
//!
//! A view has a socket of its own at each end, so no message or call ever waits behind it. The member's end leads
//! (`watcher.rs`): while they hold the grant, it invites the visitor's pages with a ticket that names the view. The page
//! that has the grant comes with that ticket (`recorder.rs`), to any server, and the two ends meet through the broker.
//!
//! Nothing is sent again. At any loss the page's socket is closed, and the page begins anew at the next invitation.

pub mod recorder;
pub mod watcher;

use std::time::Duration;

use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};

/// How often each end tells the other how far it has come, and the pages are invited.
const BEAT: Duration = Duration::from_secs(2);
/// After so many without a word, the other end has gone. Counted, since an end may itself have been held up.
const SILENT_BEATS: u32 = 5;

fn beats() -> Interval {
    let mut beats = interval_at(Instant::now() + BEAT, BEAT);
    beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    beats
}
