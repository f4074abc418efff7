//! Reports, each checked against a count that shares no code with them.

mod history;
mod stories;

use crate::support::*;

/// The median and the 90th percentile, as a spreadsheet has them.
fn assert_spread(spread: &Value, times_ms: impl IntoIterator<Item = i64>, place: &str) {
    let mut seconds: Vec<_> = times_ms.into_iter().map(|ms| ms as f64 / 1000.0).collect();
    seconds.sort_by(f64::total_cmp);
    assert_eq!(spread["count"], seconds.len(), "{place}");
    for (name, share) in [("median", 0.5), ("p90", 0.9)] {
        if seconds.is_empty() {
            assert_eq!(spread[name], Value::Null, "{place}");
            continue;
        }
        let rank = share * (seconds.len() - 1) as f64;
        let expected = seconds[rank as usize] * (1.0 - rank.fract()) + seconds[rank.ceil() as usize] * rank.fract();
        assert!((spread[name].as_f64().unwrap() - expected).abs() < 0.0011, "{place} {name}: {spread} {expected}");
    }
}

fn ms(time: &Value) -> i64 {
    text(time).parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

/// Counts the site's episodes from nothing but their threads, and returns the report that agreed.
pub async fn assert_agrees_with_threads(server: &Server) -> Value {
    let conversations = server.admin.items(&format!("/conversations?site={}", server.site)).await;
    let (mut count, mut handed_off, mut resolutions) = (0, 0, Vec::new());
    let mut days = Vec::new();
    for conversation in &conversations {
        let entries = server.admin.items(&format!("/conversations/{}/entries", text(&conversation["id"]))).await;
        days.extend(entries.iter().map(|entry| text(&entry["created_at"])[..10].to_owned()));
        let is_handoff = |entry: &Value| entry["event"]["type"].as_str().is_some_and(|name| name.starts_with("hand"));
        let is_human = |entry: &Value| {
            entry["kind"] == "message" && ["visitor", "member", "api"].contains(&&*text(&entry["author"]["kind"]))
        };
        for episode in entries.split_inclusive(|entry| entry["event"]["type"] == "resolved") {
            let Some(first) = episode.iter().find(|entry| is_human(entry) || is_handoff(entry)) else { continue };
            let last = episode.last().filter(|last| last["event"]["type"] == "resolved");
            count += 1;
            handed_off += usize::from(episode.iter().any(is_handoff));
            resolutions.extend(last.map(|last| ms(&last["created_at"]) - ms(&first["created_at"])));
        }
    }
    let (from, to) = (days.iter().min().unwrap(), days.iter().max().unwrap());
    let report = server.admin.get(&server.site_path(&format!("/report?from={from}&to={to}"))).await;
    assert_eq!([&report["totals"]["conversations"], &report["totals"]["handed_off"]], [count, handed_off]);
    assert_spread(&report["totals"]["resolution_s"], resolutions, "resolution");
    report
}
