//! The list of what the AI agent could not answer.

use super::*;
use crate::support::embedder::{Embedder, Mood};

async fn serve_shop(flags: &[&str]) -> (Server, Model) {
    let nodes =
        json!({"agent": {"type": "ai_agent"}, "articles": {"type": "knowledge"}, "person": {"type": "handoff_tool"}});
    let flow = flow(nodes, &["start > agent", "articles:extension > agent", "person:extension > agent"]);
    let (server, model) = serve_with_model(Dialect::Anthropic, flow, flags).await;
    let article = json!({"title": "Shipping", "text": "Shipping is free.", "url": "https://example.com/shipping"});
    server.admin.post(&server.site_path("/articles"), article).await;
    (server, model)
}

fn after_search(query: &str, answer: &str) -> [Reply; 2] {
    [Reply::call("search_knowledge", json!({"query": query})), Reply::text(answer)]
}

impl Server {
    async fn unanswered(&self, query: &str) -> Vec<Value> {
        self.admin.get(&self.site_path(&format!("/unanswered{query}"))).await["items"].as_array().unwrap().clone()
    }

    async fn dismiss(&self, group: &Value, dismissed: bool) {
        let questions = group["questions"].as_array().unwrap().iter().map(place);
        let body = json!({"questions": Value::from_iter(questions), "dismissed": dismissed});
        self.admin.post(&self.site_path("/unanswered/dismissals"), body).await;
    }
}

fn place(question: &Value) -> Value {
    json!({"conversation": question["conversation"], "seq": question["seq"]})
}

#[tokio::test]
async fn questions_are_grouped_by_frequency_lead_to_an_article_and_go_with_their_visitor() {
    let (server, model) = serve_shop(&[]).await;
    let ask = async |question: &str, query: &str, answer: &str| {
        model.script(after_search(query, answer));
        server.run(question).await
    };
    ask("Is shipping free?", "shipping", "Yes, it is free.").await;
    ask("Do you offer gift wrapping?", "gift", "Perhaps.").await;
    ask("gift wrap??", "gift", "I couldn't find that.").await;
    let unknown = ask("Is shipping to Norway slow?", "shipping", "I don't know how slow shipping is.").await;
    assert_eq!(unknown["reply"], "I don't know how slow shipping is.");
    let wrong = ask("Who is the courier?", "shipping", "It is free.").await;
    let rating = format!("/conversations/{}/ratings/{}", text(&wrong["conversation"]), text(&wrong["rating"]["id"]));
    server.admin.expect("PUT", &rating, json!({"helped": false, "comment": "Not what I asked"})).await;

    // The handoff follows "Yes, please", and belongs to the question before that.
    let wrapping = "Gift wrapping? Write to ada@example.com";
    let handed = ask(wrapping, "gift", "I found nothing. Would you like a person?").await;
    model.script([Reply::call("handoff", json!({"reason": "Wrapping"}))]);
    server.continue_run(&handed, "Yes, please").await;
    let thread = format!("/conversations/{}", text(&handed["conversation"]));
    let reply = "Wrapping is four euros. I sent the form to ada@example.com.";
    server.admin.post(&format!("{thread}/messages"), json!({"text": reply})).await;
    let test = text(&server.admin.post(&server.site_path("/flow/tests"), json!({})).await["conversation"]);
    model.script(after_search("decaf", "I do not know."));
    server.admin.post(&format!("/conversations/{test}/test-runs"), json!({"text": "Decaf?"})).await;

    let groups = server.unanswered("").await;
    assert_eq!(
        column(&groups, "/question"),
        json!(["gift wrap??", "Who is the courier?", "Is shipping to Norway slow?"])
    );
    assert_eq!(column(&groups, "/conversations"), json!([3, 1, 1]));
    let causes = json!([["empty_search", "handoff"], ["bad_rating"], ["did_not_know"]]);
    assert_eq!(column(&groups, "/questions/0/causes"), causes);
    assert_eq!(column(&groups, "/questions/0/member_answer"), json!([reply, null, null]));
    assert_eq!(column(&groups, "/questions/0/comment"), json!([null, "Not what I asked", null]));
    assert_eq!(column(&groups, "/questions/0/run"), json!([handed["run"], wrong["run"], unknown["run"]]));
    assert_eq!(server.unanswered("?to=2020-01-01T00:00:00Z").await.len(), 0);

    let runs = server.admin.items(&server.site_path("/runs")).await;
    let outcomes = json!(["handoff", "empty_search", null, "did_not_know", "empty_search", "empty_search", null]);
    assert_eq!(column(&runs, "/unanswered"), outcomes);
    assert_eq!(column(&runs[..2], "/question"), json!(["Yes, please", wrapping]));
    assert_eq!(server.admin.items(&server.site_path("/runs?unanswered=true")).await.len(), 5);

    let drafts = server.site_path("/article-drafts");
    model.script([Reply::text("# Gift wrapping\n\nIt is four euros. Ask ada@example.com.")]);
    let draft = server.admin.post(&drafts, place(&groups[0]["questions"][0])).await;
    assert_eq!(draft, json!({"title": "Gift wrapping", "text": "It is four euros. Ask [e-mail address]."}));
    let request = model.requests().pop().unwrap();
    assert!(request.mentions("Wrapping is four euros") && !request.mentions("ada@"), "{request:?}");
    let (status, refusal) = server.admin.send("POST", &drafts, place(&groups[1]["questions"][0])).await;
    assert_eq!((status, &refusal["code"]), (409, &json!("no_answer")));

    // Another site's key reaches none of it.
    let other = text(&server.cli(&["site", "add", "Other", "--origin", ORIGIN]).await["key"]);
    let question = place(&groups[0]["questions"][0]);
    assert_eq!(server.admin.send("POST", &format!("/sites/{other}/article-drafts"), question.clone()).await.0, 404);
    let dismissal = json!({"questions": [question], "dismissed": true});
    server.admin.post(&format!("/sites/{other}/unanswered/dismissals"), dismissal).await;
    assert_eq!(server.unanswered("").await, groups);

    // What is asked again after a dismissal is listed again, on its own.
    server.dismiss(&groups[0], true).await;
    server.dismiss(&groups[0], true).await;
    assert_eq!(server.unanswered("?dismissed=true").await, groups[..1]);
    ask("Can you wrap gifts?", "gift", "I do not know.").await;
    assert_eq!(column(&server.unanswered("").await, "/conversations"), json!([1, 1, 1]));

    let visitor = text(&server.admin.get(&thread).await["visitor"]["id"]);
    server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
    let left = format!("conversation_id = '{}'", text(&handed["conversation"]));
    for table in ["unanswered", "dismissed_questions"] {
        assert_eq!(server.place().select(&format!("SELECT conversation_id FROM {table} WHERE {left}")).len(), 0);
    }
    server.dismiss(&groups[0], false).await;
    server.admin.expect("PUT", &rating, json!({"helped": true})).await;
    assert_eq!(column(&server.unanswered("").await, "/conversations"), json!([3, 1]));

    // What a form asks on the way to a handoff is not the question.
    let nodes = json!({"ask": {"type": "ask", "text": "Your town?", "save_as": "town"}, "person": {"type": "handoff"}});
    server.publish(flow(nodes, &["start > ask", "ask > person"])).await;
    server.continue_run(&server.run("Do you repair teapots?").await, "Bristol").await;
    assert_eq!(server.unanswered("").await[1]["question"], "Do you repair teapots?");
    assert_eq!(server.admin.items(&server.site_path("/runs")).await[0]["question"], "Do you repair teapots?");
}

#[tokio::test]
async fn an_embedding_model_joins_questions_in_other_words_and_the_list_does_without_it() {
    let embedder = Embedder::start(Mood::Status(500)).await;
    let (server, model) = serve_shop(&embedder.flags()).await;
    for question in ["Can I have a refund?", "I want my money back", "Is the kettle loud?"] {
        model.script([Reply::text("I don't know.")]);
        server.run(question).await;
    }
    assert_eq!(column(&server.unanswered("").await, "/conversations"), json!([1, 1, 1]));
    embedder.set(Embedder::WELL);
    assert_eq!(column(&server.unanswered("").await, "/conversations"), json!([2, 1]));
    let asked = embedder.times_read("kettle");
    assert_eq!(server.unanswered("").await[1]["question"], "Is the kettle loud?");
    assert_eq!(embedder.times_read("kettle"), asked);
}
