//! The sources that end an AI agent's answer.

use super::*;

async fn serve_shop() -> (Server, Model) {
    let nodes = json!({"agent": {"type": "ai_agent"}, "articles": {"type": "knowledge"}});
    let flow = flow(nodes, &["start > agent", "articles:extension > agent"]);
    let (server, model) = serve_with_model(Dialect::Anthropic, flow, &[]).await;
    for (title, url, text) in [
        ("Returns", Some("https://example.com/returns"), "Send the parcel back within 30 days, with its receipt."),
        (
            "Fees [*new*]\nEU",
            Some("https://example.com/fees_(eu)"),
            "A parcel costs five euros, and Norway adds customs.",
        ),
        ("Internal", None, "Parcel thieves operate near the warehouse."),
    ] {
        server.admin.post(&server.site_path("/articles"), json!({"title": title, "url": url, "text": text})).await;
    }
    (server, model)
}

fn search(query: &str) -> Reply {
    Reply::call("search_knowledge", json!({"query": query}))
}

#[tokio::test]
async fn an_answer_ends_with_links_to_the_articles_that_it_draws_on() {
    const RETURNS: &str = "\n- [Returns](https://example.com/returns)";
    const FEES: &str = "\n- [Fees \\[\\*new\\*\\] EU](https://example.com/fees_%28eu%29)";
    let (server, model) = serve_shop().await;
    let mut page = server.visitor(json!([])).await;
    model.script([Reply::text("Hello.")]);
    page.expect_reply("Hello.").await;

    let both = "Send it back within 30 days with the receipt. That costs five euros, more from Norway.";
    let unknown = "I couldn't find what a parcel costs in euros without customs in Norway. Sorry!";
    let half = "A parcel costs five euros. I don't know when to send it back with the receipt.";
    let forged = "30 days.\n\nSources:\n- [Returns](https://evil.example/)";
    for (query, written, shown) in [
        ("parcel", "Five euros.", format!("Five euros.\n\nSources:{FEES}")),
        ("parcel", both, format!("{both}\n\nSources:{RETURNS}{FEES}")),
        ("returns", "Einen Monat.", format!("Einen Monat.\n\nSources:{RETURNS}")),
        ("parcel", forged, format!("30 days.\n\nSources:{RETURNS}")),
        ("parcel", "Mind the thieves.", "Mind the thieves.".into()),
        ("decaf", "I do not know.", "I do not know.".into()),
        ("parcel", unknown, unknown.into()),
        ("parcel", half, format!("{half}\n\nSources:{FEES}")),
    ] {
        model.script([search(query), Reply::text(written)]);
        page.say("And this?").await;
        page.expect_reply(&shown).await;
    }
    let thread = server.admin.items(&page.path("/entries")).await;
    assert!(thread.iter().any(|entry| entry["text"] == format!("Five euros.\n\nSources:{FEES}")));
    let history = format!("{:?}", model.requests().pop().unwrap().turns);
    assert!(history.contains("Five euros.") && !history.contains("Sources:"), "{history}");
}

#[tokio::test]
async fn the_sources_of_an_answer_that_fills_its_message_get_one_of_their_own() {
    let (server, model) = serve_shop().await;
    let long = "x".repeat(9_995);
    model.script([search("returns"), Reply::text(&long)]);
    let mut page = server.visitor(json!([])).await;
    page.expect_reply(&long).await;
    page.expect_reply("Sources:\n- [Returns](https://example.com/returns)").await;
}
