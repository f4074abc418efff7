//! A member reaches only their sites, and a visitor only their own conversation: over every route and frame.

use crate::support::*;

const SECRET: &str = "confidential";

/// A site with one of everything, all of which holds [`SECRET`]. Returns its visitor, and an id for each kind of path.
async fn furnish(server: &Server) -> (Page, Vec<(&'static str, String)>) {
    let admin = &server.admin;
    let flow = json!({"version": 1, "edges": [{"from": "start", "to": "say"}], "nodes": [
        {"id": "start", "type": "start", "on": "message"}, {"id": "say", "type": "send_message", "text": SECRET}]});
    server.publish(flow).await;
    let mut page = server.visitor(json!([function(SECRET, json!({}))])).await;
    page.expect_entry("the flow's answer", |entry| entry["text"] == SECRET).await;
    let file = admin.upload(SECRET, SECRET).await.1;
    admin.post(&page.path("/messages"), json!({"text": SECRET, "attachments": [file["id"]]})).await;
    let pending = admin.call(&page, json!({"name": SECRET}));
    page.answer(json!(SECRET)).await;
    let create = async |rest: &str, body| text(&admin.post(&server.site_path(rest), body).await["id"]);
    let webhook = json!({"url": format!("{}/{SECRET}", server.url), "events": ["conversation.resolved"]});
    admin.expect("PUT", &format!("/flows/secrets/{SECRET}"), json!({"value": SECRET})).await;
    let model = json!({"provider": "openai-compatible", "model": SECRET, "url": server.url});
    let scenario = create("/scenarios", json!({"name": SECRET, "messages": [SECRET]})).await;
    let ids = vec![
        ("/sites/{key}", server.site.clone()),
        ("/conversations/{id}", page.conversation.clone()),
        ("/calls/{id}", text(&pending.await.unwrap()["id"])),
        ("/attachments/{id}", text(&file["id"])),
        ("/runs/{id}", text(&admin.items(&page.path("/runs")).await[0]["id"])),
        ("/visitors/{id}", text(&admin.get(&page.path("")).await["visitor"]["id"])),
        ("/members/{id}", text(&admin.get("/session").await["member"]["id"])),
        ("/sessions/{id}", text(&Api::console(&server.url, ADMIN_EMAIL).await.get("/session").await["id"])),
        ("/tokens/{id}", text(&admin.post("/tokens", json!({"name": SECRET})).await["id"])),
        ("/articles/{id}", create("/articles", json!({"title": SECRET, "text": SECRET})).await),
        ("/sources/{id}", create("/sources", json!({"url": format!("{}/{SECRET}", server.url)})).await),
        ("/canned-replies/{id}", create("/canned-replies", json!({"name": SECRET, "text": SECRET})).await),
        ("/tags/{id}", create("/tags", json!({"name": SECRET})).await),
        ("/saved-views/{id}", text(&admin.post("/saved-views", json!({"name": SECRET, "filter": {}})).await["id"])),
        ("/scenarios/{id}", scenario.clone()),
        ("/scenarios/{scenario}", scenario),
        ("/scenario-runs/{id}", create("/scenario-runs", json!({})).await),
        ("/models/{id}", text(&admin.post("/models", model).await["id"])),
        ("/webhooks/{id}", create("/webhooks", webhook).await),
        (
            "/channels/{id}",
            create("/channels", json!({"kind": "email", "address": format!("{SECRET}@example.com")})).await,
        ),
        ("/set-aside-mail/{id}", set_aside(server).await),
        ("/deliveries/{delivery}", "msg_1".into()),
        ("/mail-accounts/{id}", format!("acc_{}", "0".repeat(32))),
        ("/devices/{id}", device(server).await),
        ("/ratings/{rating}", "rat_1".into()),
        ("/secrets/{name}", "KEY".into()),
        ("/versions/{version}", "1".into()),
    ];
    (page, ids)
}

/// Its keys are P-256's generator and zeros, and the server itself stands in for its push service.
async fn device(server: &Server) -> String {
    let p256dh = "BGsX0fLhLEJH-Lzm5WOkQPJ3A32BLeszoPShOUXYmMKWT-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU";
    let keys = json!({"p256dh": p256dh, "auth": "A".repeat(22)});
    let device = json!({"endpoint": format!("{}/healthz", server.url), "keys": keys, "name": SECRET});
    text(&Api::console(&server.url, ADMIN_EMAIL).await.post("/alerts/devices", device).await["id"])
}

async fn set_aside(server: &Server) -> String {
    let without_sender = format!("Subject: {SECRET}\n\n{SECRET}");
    server.admin.request("POST", &server.site_path("/inbound-mail")).body(without_sender).send().await.unwrap();
    text(&server.admin.items(&server.site_path("/set-aside-mail")).await[0]["id"])
}

/// The least that the schema takes, so that a request gets past parsing to the check of access.
fn example(schema: &Value, document: &Value) -> Value {
    if let Some(reference) = schema["$ref"].as_str() {
        return example(document.pointer(&reference[1..]).unwrap(), document);
    }
    let required = schema["required"].as_array().into_iter().flatten().map(text);
    match schema["type"].as_str() {
        _ if schema["oneOf"].is_array() => example(&schema["oneOf"][0], document),
        _ if schema["allOf"].is_array() => {
            let parts = schema["allOf"].as_array().unwrap().iter().map(|part| example(part, document));
            parts.flat_map(|part| part.as_object().unwrap().clone()).collect()
        }
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        Some("object") => required.map(|name| (name.clone(), example(&schema["properties"][name], document))).collect(),
        Some("string") if schema["format"] == "date-time" => "2030-01-01T00:00:00Z".into(),
        Some("string") => "x".into(),
        Some("integer") => 1.into(),
        Some("boolean") => true.into(),
        Some("array") => json!([]),
        _ => Value::Null,
    }
}

#[tokio::test]
async fn no_route_shows_or_changes_a_site_for_someone_who_lacks_it() {
    let server = Server::start_with(&["--allow-network", "127.0.0.1"]).await;
    let (page, ids) = furnish(&server).await;
    let own_site = text(&server.cli(&["site", "add", "Other", "--origin", ORIGIN]).await["key"]);
    let token = server.member("Outsider", &[&own_site]).await;
    let console = Api::console(&server.url, "outsider@example.com").await;
    let (document, before) = (server.admin.get("/openapi.json").await, server.admin.get(&page.path("")).await);

    for (pattern, methods) in document["paths"].as_object().unwrap() {
        let fill = |path: String, (part, id): &(&str, String)| {
            path.replace(part, &format!("{}{id}", part.split('{').next().unwrap()))
        };
        let path = ids.iter().fold(pattern.clone(), fill);
        assert!(!path.contains('{'), "furnish() has nothing for {pattern}");
        // Their own site's key does not open another site's article or reply either.
        let paths = [path.clone(), path.replace(&server.site, &own_site)];
        for (method, operation) in methods.as_object().unwrap() {
            let is_public = operation["security"][0]["token"].is_null() || operation["operationId"] == "sign_out";
            let body = example(&operation["requestBody"]["content"]["application/json"]["schema"], &document);
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let query: Vec<_> = parameters
                .filter(|one| one["in"] == "query" && (one["required"] == true || one["name"] == "q"))
                .map(|one| (text(&one["name"]), if one["name"] == "format" { "csv" } else { SECRET }))
                .collect();
            for (api, path) in [(&token, &paths[0]), (&console, &paths[0]), (&console, &paths[1])] {
                let request = api.request(&method.to_uppercase(), path).query(&query).json(&body);
                // The second would end the console's session.
                if is_public || ["upload_attachment", "end_other_sessions"].contains(&&*text(&operation["operationId"]))
                {
                    continue;
                }
                let response = request.send().await.unwrap();
                let (status, answer) = (response.status().as_u16(), response.text().await.unwrap());
                let names_theirs = ids.iter().any(|(_, id)| id.len() > 10 && path.contains(id));
                assert!(!names_theirs || matches!(status, 403 | 404), "{method} {path}: {status} {answer}");
                assert!(!answer.contains(SECRET) && !answer.contains(&page.conversation), "{method} {path}: {answer}");
            }
            let anonymous = Api::anonymous(&server.url).send(&method.to_uppercase(), &path, body).await;
            assert!(is_public || anonymous.0 == 401, "{method} {path} needs no token");
        }
    }
    assert_eq!(server.admin.get(&page.path("")).await, before);
}

#[tokio::test]
async fn a_consoles_socket_neither_hears_nor_speaks_on_another_site() {
    let server = Server::start().await;
    let own_site = text(&server.cli(&["site", "add", "Other", "--origin", ORIGIN]).await["key"]);
    let mut live = server.member("Outsider", &[&own_site]).await.live().await;
    let mut theirs = server.visitor(json!([])).await;
    let mut own = Page::open(&server, json!({"site": own_site})).await;
    own.say("Hello").await;
    for conversation in [&theirs.conversation, &own.conversation] {
        live.send(json!({"type": "looking", "conversation": conversation, "looking": true})).await;
        live.send(json!({"type": "typing", "conversation": conversation})).await;
    }
    live.expect("typing").await;
    theirs.round_trip().await;
    let is_theirs = |frame: &Value| {
        frame["conversation"] == own.conversation || frame["site"] == own_site || frame["alert"]["site"] == own_site
    };
    assert!(live.unread.iter().all(|frame| is_theirs(frame) || frame["type"] == "resync"), "{:?}", live.unread);
    assert!(theirs.unread.iter().all(|frame| frame["type"] != "typing"));
}

#[tokio::test]
async fn no_frame_reaches_another_visitors_conversation_or_call() {
    let server = Server::start_with(&["--allow-network", "127.0.0.1"]).await;
    let (mut victim, ids) = furnish(&server).await;
    let pending = server.admin.call(&victim, json!({"name": SECRET, "timeout_s": 60}));
    let call = victim.expect("call").await;
    let before = server.admin.items(&victim.path("/entries")).await;
    let file = &ids.iter().find(|(part, _)| part.starts_with("/attachments")).unwrap().1;

    let cursor = json!({"conversation": victim.conversation, "revision": 0});
    let mut intruder = Page::open(&server, json!({"page": victim.hello["page"], "cursor": cursor})).await;
    let stolen_file = json!({"type": "message", "client_id": "file", "text": "Mine", "attachments": [file]});
    for mut frame in [stolen_file].into_iter().chain(intruder.one_of_each_frame(&text(&call["id"]))) {
        frame["conversation"] = victim.conversation.clone().into();
        intruder.send(frame).await;
    }
    assert_eq!(intruder.download(&server, file).await.status(), 404);
    intruder.send(json!({"type": "reset"})).await;
    intruder.expect_close().await;
    let heard = json!(intruder.unread).to_string();
    assert!(!heard.contains(&victim.conversation) && !heard.contains(r#""attachments":[{"#), "{heard}");

    assert_eq!(server.admin.items(&victim.path("/entries")).await, before);
    victim.give(&call, json!("genuine")).await;
    assert_eq!(pending.await.unwrap()["result"], "genuine");
}

#[tokio::test]
async fn these_tests_know_every_frame() {
    let server = Server::start().await;
    let page = server.visitor(json!([])).await;
    let document = server.admin.get("/openapi.json").await;
    let covered = column(&page.one_of_each_frame(""), "/type");
    for frame in document["components"]["schemas"]["FromPage"]["oneOf"].as_array().unwrap() {
        let name = &frame["properties"]["type"]["enum"][0];
        let ends_or_begins = name.is_null() || ["bye", "reset", "unknown"].contains(&&*text(name));
        assert!(ends_or_begins || covered.as_array().unwrap().contains(name), "{name}");
    }
}
