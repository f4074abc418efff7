//! A month of made-up history around Berlin's change to winter time, and every figure counted again from its plan.

use std::fmt::Write;

use super::*;

const HOUR: i64 = 3_600_000;
const DAY: i64 = 24 * HOUR;
/// 00:00 UTC on Monday, 6 October 2025: day 0.
const START: i64 = 1_759_708_800_000;
/// At 01:00 UTC on Sunday, 26 October, the clocks go from two hours ahead to one.
const CHANGE: i64 = START + 20 * DAY + HOUR;
const PERIOD: &str = "from=2025-10-22&to=2025-10-29&time_zone=Europe/Berlin";
const OUTCOMES: [&str; 6] = ["handed_off", "team_only", "ai_confirmed", "ai_assumed", "ai_unhelpful", "flow_only"];
const CAUSES: [&str; 4] = ["ai", "flow", "failure", "visitor"];

fn on_the_wall(at: i64) -> i64 {
    at - START + if at < CHANGE { 2 * HOUR } else { HOUR }
}

fn day_of(at: i64) -> i64 {
    on_the_wall(at).div_euclid(DAY)
}

struct Plan {
    id: String,
    at: i64,
    channel: &'static str,
    outcome: &'static str,
    cause: Option<&'static str>,
    /// Who, and how long after they were needed.
    reply: Option<(String, i64)>,
    resolved_after: Option<i64>,
    /// When, and whether it helped.
    rating: Option<(i64, bool)>,
    call: Option<(&'static str, &'static str)>,
    /// Tokens in, and billionths of money.
    spent: Option<(i64, Option<i64>)>,
}

fn plans(members: &[String]) -> Vec<Plan> {
    let mut state = 7_u64;
    let mut below = |bound: i64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 20) as i64 % bound
    };
    // On either side of the period's ends, and of the ends of the day that has 25 hours.
    let midnights = [16 * DAY - 2 * HOUR, 20 * DAY - 2 * HOUR, 21 * DAY - HOUR, 24 * DAY - HOUR];
    let edges: Vec<_> = midnights.iter().flat_map(|at| [START + at - 1, START + at]).collect();
    let plan = |number: usize| {
        let at = edges.get(number).copied().unwrap_or_else(|| START + 6 * DAY + below(20 * DAY));
        let outcome = OUTCOMES[below(6) as usize];
        let needs_person = ["handed_off", "team_only"].contains(&outcome);
        let reply = (needs_person && below(5) > 0).then(|| (members[below(2) as usize].clone(), below(3 * HOUR)));
        let helped = match outcome {
            "ai_confirmed" => Some(true),
            "ai_unhelpful" => (below(2) == 0).then_some(false),
            _ => (reply.is_some() && below(2) == 0).then(|| below(4) > 0),
        };
        Plan {
            id: format!("con_{number}"),
            at,
            channel: ["widget", "widget", "email"][below(3) as usize],
            outcome,
            cause: (outcome == "handed_off").then(|| CAUSES[below(4) as usize]),
            reply,
            resolved_after: (below(3) > 0).then(|| 4 * HOUR + below(2 * DAY)),
            rating: helped.map(|helped| (at + below(DAY), helped)),
            call: (below(2) == 0)
                .then(|| (["get_cart", "=refund"][below(2) as usize], ["ok", "ok", "error"][number % 3])),
            // One day's requests have no price.
            spent: (outcome != "team_only").then(|| (below(5_000), (day_of(at) != 17).then(|| below(9_000_000)))),
        }
    };
    (0..400).map(plan).collect()
}

fn seed(server: &Server, plans: &[Plan]) {
    let site = &server.site;
    let or_null = |value: Option<String>| value.map_or("NULL".into(), |value| format!("'{value}'"));
    let mut sql = format!("BEGIN; INSERT INTO visitors (id, site_key) VALUES ('vis_1', '{site}');");
    for Plan { id, at, channel, outcome, cause, reply, resolved_after, rating, call, spent } in plans {
        let time = |after: Option<i64>| or_null(after.map(|after| (at + after).to_string()));
        let needed = ["handed_off", "team_only"].contains(outcome).then_some(5_000);
        let member = or_null(reply.as_ref().map(|(member, _)| member.clone()));
        write!(
            sql,
            "INSERT INTO conversations (id, site_key, visitor_id, channel, status, browsers, created_at, last_activity_at,
                 calls_allowed_until) VALUES ('{id}', '{site}', 'vis_1', '{channel}', 'resolved', '[]', 0, 0, 0);
             INSERT INTO episodes (conversation_id, first_seq, opened_at, began_at, site_key, channel, answered_at,
                 ai_answered, handoff_cause, handoff_reason, person_needed_at, person_replied_at, person_replied_by, resolved_at)
             VALUES ('{id}', 1, 0, {at}, '{site}', '{channel}', {at}, {}, {}, 'Why', {}, {}, {member}, {});",
            u8::from(*outcome != "flow_only"),
            or_null(cause.map(str::to_owned)),
            time(needed),
            time(reply.as_ref().map(|(_, after)| 5_000 + after)),
            time(*resolved_after),
        )
        .unwrap();
        if let Some((rated_at, helped)) = rating {
            let (about, helped) = (if reply.is_some() { "team" } else { "ai" }, u8::from(*helped));
            sql += &format!(
                "INSERT INTO ratings (id, site_key, conversation_id, episode_seq, seq, about, member_id, asked_at, helped, rated_at)
                 VALUES ('rat_{id}', '{site}', '{id}', 1, 2, '{about}', {member}, {at}, {helped}, {rated_at}),
                        ('unanswered_{id}', '{site}', '{id}', 1, 3, 'ai', NULL, {at}, NULL, NULL);"
            );
        }
        // A visitor's Yes outweighs it.
        if *outcome == "ai_confirmed" || (*outcome == "ai_unhelpful" && rating.is_none()) {
            sql += &format!(
                "INSERT INTO unanswered (conversation_id, seq, cause, site_key, at)
                 VALUES ('{id}', 1, 'did_not_know', '{site}', {at});"
            );
        }
        if let Some((name, status)) = call {
            sql += &format!(
                "INSERT INTO calls (id, site_key, conversation_id, entry_seq, visitor_id, name, arguments, caller, server_id,
                     timeout_ms, status, created_at)
                 VALUES ('call_{at:012x}{id}', '{site}', '{id}', 1, 'vis_1', '{name}', '{{}}', 'ai', 'srv', 1, '{status}', {at});"
            );
        }
        if let Some((tokens, cost)) = spent {
            sql += &format!(
                "INSERT INTO spending (site_key, at, id, purpose, conversation_id, model, input_tokens, output_tokens, cost_nano)
                 VALUES ('{site}', {at}, '{id}', 'answer', '{id}', 'm', {tokens}, 10, {}),
                        ('{site}', {at}, 's{id}', 'scenario', NULL, 'm', 999, 999, NULL);",
                or_null(cost.map(|cost| cost.to_string()))
            );
        }
    }
    server.sql(&format!("{sql} COMMIT"));
}

/// `plans` are those of a member or a channel, on any day.
fn assert_figures(figures: &Value, plans: &[&Plan], days: std::ops::RangeInclusive<i64>) {
    let place = format!("{days:?} in {figures}");
    let begun: Vec<_> = plans.iter().filter(|plan| days.contains(&day_of(plan.at))).collect();
    assert_eq!(figures["conversations"], begun.len(), "{place}");
    for outcome in OUTCOMES {
        assert_eq!(figures[outcome], begun.iter().filter(|plan| plan.outcome == outcome).count(), "{outcome} {place}");
    }
    let unreplied = begun.iter().filter(|plan| OUTCOMES[..2].contains(&plan.outcome) && plan.reply.is_none());
    assert_eq!(figures["unreplied"], unreplied.count(), "{place}");
    assert_spread(&figures["first_reply_s"], begun.iter().filter_map(|plan| Some(plan.reply.as_ref()?.1)), &place);
    assert_spread(&figures["resolution_s"], begun.iter().filter_map(|plan| plan.resolved_after), &place);

    let votes = |of_team: &[bool], wanted: bool| {
        let is_given =
            |plan: &Plan| plan.rating.is_some_and(|(at, helped)| helped == wanted && days.contains(&day_of(at)));
        plans.iter().filter(|plan| is_given(plan) && of_team.contains(&plan.reply.is_some())).count()
    };
    let both = |of_team: &[bool]| json!({"helped": votes(of_team, true), "not_helped": votes(of_team, false)});
    let mut ratings = both(&[true, false]);
    (ratings["ai"], ratings["team"]) = (both(&[false]), both(&[true]));
    assert_eq!(figures["ratings"], ratings, "{place}");

    if figures.get("tokens").is_some() {
        let spent: Vec<_> = begun.iter().filter_map(|plan| plan.spent).collect();
        let input: i64 = spent.iter().map(|(tokens, _)| tokens).sum();
        assert_eq!(figures["tokens"], json!({"input": input, "output": 10 * spent.len()}), "{place}");
        let cost = spent.iter().map(|(_, cost)| *cost).sum::<Option<i64>>().filter(|_| !spent.is_empty());
        assert_eq!(figures["cost"], json!(cost.map(|nano| nano as f64 / 1e9)), "{place}");
    }
}

#[tokio::test]
async fn every_figure_list_and_file_agrees_with_an_independent_count() {
    let server = Server::start().await;
    let colleague = server.member("Colleague", &[&server.site]).await;
    let members = Vec::from_iter(server.admin.items("/members").await.iter().map(|member| text(&member["id"])));
    let plans = plans(&members);
    seed(&server, &plans);
    let path = |rest: &str, query: &str| server.site_path(&format!("/report{rest}?{PERIOD}&{query}"));
    let only = |wanted: &dyn Fn(&Plan) -> bool| Vec::from_iter(plans.iter().filter(|plan| wanted(plan)));
    let (all, days) = (only(&|_| true), 16..=23);
    let begun = only(&|plan| days.contains(&day_of(plan.at)));

    let report = server.admin.get(&path("", "")).await;
    assert_eq!([&report["from"], &report["to"]], ["2025-10-21T22:00:00.000Z", "2025-10-29T23:00:00.000Z"]);
    for (period, first) in [(&report, 16), (&report["previous"], 8)] {
        assert_figures(&period["totals"], &all, first..=first + 7);
        let calls = plans.iter().filter(|plan| plan.call.is_some() && (first..first + 8).contains(&day_of(plan.at)));
        assert_eq!(period["totals"]["calls"], calls.count());
        assert_eq!(period["days"].as_array().unwrap().len(), 8);
        for (day, figures) in (first..).zip(period["days"].as_array().unwrap()) {
            assert_eq!(figures["date"], format!("2025-10-{}", 6 + day));
            assert_figures(figures, &all, day..=day);
        }
    }
    assert!(report["totals"]["cost"].is_null() && report["previous"]["totals"]["cost"].as_f64() > Some(0.0));
    let mut hours = [[0; 24]; 7];
    begun
        .iter()
        .for_each(|plan| hours[day_of(plan.at) as usize % 7][(on_the_wall(plan.at) % DAY / HOUR) as usize] += 1);
    assert_eq!(report["hours"], json!(hours));

    let lists = ["members", "channels", "handoffs", "functions", "tags"].map(|name| report[name].as_array().unwrap());
    assert_eq!(lists.map(Vec::len), [2, 2, 4, 2, 0]);
    for row in lists[0] {
        let id = text(&row["member"]["id"]);
        assert_figures(row, &only(&|plan| plan.reply.as_ref().is_some_and(|(by, _)| *by == id)), days.clone());
        let filtered = server.admin.get(&path("", &format!("member={id}"))).await;
        for field in ["conversations", "first_reply_s", "ratings"] {
            assert_eq!(filtered["totals"][field], row[field]);
        }
    }
    for row in lists[1] {
        let filtered = server.admin.get(&path("", &format!("channel={}", text(&row["channel"])))).await;
        for figures in [row, &filtered["totals"]] {
            assert_figures(figures, &only(&|plan| row["channel"] == plan.channel), days.clone());
        }
    }
    for row in lists[2] {
        assert_eq!(row["conversations"], begun.iter().filter(|plan| plan.cause == row["cause"].as_str()).count());
    }
    for row in lists[3] {
        let calls = || begun.iter().filter_map(|plan| plan.call).filter(|(name, _)| row["name"] == *name);
        assert_eq!([&row["calls"], &row["failed"]], [calls().count(), calls().filter(|call| call.1 != "ok").count()]);
    }

    let assert_listed = async |query: &str, wanted: &dyn Fn(&Plan) -> bool| {
        let items = server.admin.items(&path("/conversations", &format!("limit=60&{query}"))).await;
        let mut ids = Vec::from_iter(items.iter().map(|item| text(&item["conversation"]["id"])));
        let mut expected = Vec::from_iter(only(wanted).iter().map(|plan| plan.id.clone()));
        ids.sort();
        expected.sort();
        assert!(!ids.is_empty() && ids == expected, "{query}: {ids:?} {expected:?}");
        items
    };
    let is_begun = |plan: &Plan| days.contains(&day_of(plan.at));
    for outcome in OUTCOMES {
        assert_listed(&format!("figure={outcome}"), &|plan| is_begun(plan) && plan.outcome == outcome).await;
    }
    assert_listed("", &is_begun).await;
    assert_listed("figure=handed_off&cause=flow", &|plan| is_begun(plan) && plan.cause == Some("flow")).await;
    assert_listed("weekday=6&hour=23", &|plan| on_the_wall(plan.at) / HOUR == 20 * 24 + 23).await;
    let is_bad = |plan: &Plan| plan.rating.is_some_and(|(at, helped)| !helped && days.contains(&day_of(at)));
    assert_listed("figure=ratings&helped=false", &is_bad).await;
    let has_failed = |plan: &Plan| is_begun(plan) && plan.call == Some(("get_cart", "error"));
    assert_listed("figure=failed_calls&function=get_cart", &has_failed).await;
    assert_listed("figure=spending", &|plan| is_begun(plan) && plan.spent.is_some()).await;
    let slowest = assert_listed("figure=first_reply", &|plan| is_begun(plan) && plan.reply.is_some()).await;
    assert!(slowest.is_sorted_by(|one, next| one["seconds"].as_f64() > next["seconds"].as_f64()));

    let table = async |name: &str| {
        let request = server.admin.request("GET", &path("/export", &format!("table={name}")));
        let file = request.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap();
        let rows = csv::Reader::from_reader(&*file).into_deserialize().map(Result::unwrap);
        rows.collect::<Vec<std::collections::HashMap<String, String>>>()
    };
    let rows = table("days").await;
    for (row, day) in rows.iter().zip(report["days"].as_array().unwrap()) {
        assert_eq!((&row["date"], &row["conversations"]), (&text(&day["date"]), &day["conversations"].to_string()));
    }
    assert_eq!((rows.len(), &*rows[1]["cost"]), (8, "unknown"));
    assert!(table("functions").await.iter().any(|row| row["function"] == "'=refund"));
    for (name, rows) in
        [("totals", 2), ("hours", 168), ("members", 2), ("channels", 2), ("handoffs", 4), ("spending", 1)]
    {
        assert_eq!(table(name).await.len(), rows, "{name}");
    }

    assert_eq!(colleague.send("GET", &path("", ""), Value::Null).await.1["code"], "admins_only");
    let other = text(&server.cli(&["site", "add", "Other", "--origin", ORIGIN]).await["key"]);
    let elsewhere = server.admin.get(&path("", "").replace(&server.site, &other)).await;
    assert_figures(&elsewhere["totals"], &[], days.clone());
    assert_eq!(elsewhere["totals"]["calls"], 0);
}
