//! Whether a handler is too slow for the time that its callers now give it.

use serde_json::Value;

use super::{
    finding::{Finding, FindingCode},
    sketch,
    usage::{RecentCalls, Sample},
};
use crate::{flows::SCHEMA, protocol::CallerKind};

const REPORT_LATER: &str = "Return at once, and report the outcome later with `event:send`.";

/// For the calls of members and the API, each of which brings its own timeout.
pub fn check_function(name: &str, calls: &RecentCalls) -> Option<Finding> {
    let by_hand = calls.with_tests(name).filter(|call| matches!(call.caller, CallerKind::Member | CallerKind::Api));
    let message = judge(name, by_hand.map(|call| (call, call.timeout_ms)))?;
    Some(Finding::new(
        FindingCode::Slow,
        name,
        message,
        format!("{REPORT_LATER} Or give the call a longer `timeout_s`."),
    ))
}

/// `declared` are the names that the site's pages declare.
pub fn check_node<'a>(node: &Value, declared: impl Iterator<Item = &'a str>, calls: &RecentCalls) -> Vec<Finding> {
    let Some((caller, named)) = sketch::calls(node) else { return Vec::new() };
    let default = &SCHEMA["$defs"][node["type"].as_str().unwrap_or_default()]["properties"]["timeout_s"]["default"];
    let Some(timeout_s) = node.get("timeout_s").unwrap_or(default).as_i64() else { return Vec::new() };
    let is_called = |name: &&str| named.contains(name) || (caller == CallerKind::Ai && named.is_empty());
    let slow = |name| {
        let own = calls.with_tests(name).filter(|call| call.caller == caller);
        let message = judge(name, own.map(|call| (call, timeout_s.saturating_mul(1000))))?;
        Some(Finding::new(FindingCode::Slow, name, message, format!("{REPORT_LATER} Or raise this node's timeout.")))
    };
    declared.filter(is_called).filter_map(slow).collect()
}

/// Takes calls newest first, each with the time that it would have today.
fn judge<'a>(name: &str, calls: impl Iterator<Item = (&'a Sample, i64)>) -> Option<String> {
    let telling: Vec<_> = calls.filter_map(|(call, timeout_ms)| Some((call, call.is_slow_for(timeout_ms)?))).collect();
    if is_over(&Vec::from_iter(telling.iter().map(|(_, is_slow)| *is_slow))) {
        return None;
    }
    let slow = || telling.iter().filter(|(_, is_slow)| *is_slow);
    Some(match (slow().filter(|(call, _)| call.timed_out()).count(), slow().count(), telling.len()) {
        (0, close, all) => format!("{name:?} came close to its timeout in {close} of {all} recent calls."),
        (timeouts, _, all) => format!("{name:?} timed out in {timeouts} of {all} recent calls."),
    })
}

/// Whether more calls in a row have been quick since the last slow one than ever were between two. So one quick call
/// clears a handler that was always slow, and does not clear one that is slow now and then.
fn is_over(slow_newest_first: &[bool]) -> bool {
    let streaks: Vec<_> = slow_newest_first.split(|is_slow| *is_slow).map(<[bool]>::len).collect();
    match streaks[..] {
        [latest, ref between @ .., _] => latest > between.iter().copied().max().unwrap_or(0),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slowness_is_over_once_the_quick_calls_outlast_its_rhythm() {
        let is_over = |calls: &str| is_over(&Vec::from_iter(calls.chars().rev().map(|call| call == 'S')));
        for calls in ["", "...", "SSS.", "....S.", "S..S..."] {
            assert!(is_over(calls), "{calls}");
        }
        for calls in ["S", "...S", "S..S..", "S...SS."] {
            assert!(!is_over(calls), "{calls}");
        }
    }
}
