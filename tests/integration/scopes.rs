//! What a token's scopes open, and that they open nothing else.

use crate::support::*;

const NARROW: [&str; 9] = [
    "conversations:read",
    "conversations:write",
    "functions:call",
    "audit:read",
    "flows:run",
    "mail:receive",
    "metrics:read",
    "reports:read",
    "scenarios:run",
];

async fn token(server: &Server, scopes: &[&str]) -> Api {
    let created = server.admin.post("/tokens", json!({"name": "Test", "scopes": scopes})).await;
    Api::with_token(&server.url, &text(&created["token"]))
}

/// Each operation that takes a token: its method, a path to it, and the scope that the document names.
async fn operations(server: &Server) -> Vec<(String, String, String)> {
    let document = server.admin.get("/openapi.json").await;
    let mut operations = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            // Signing out ends only a session, and does nothing for a token.
            if let Some(scope) = operation["security"][0]["token"][0].as_str()
                && operation["operationId"] != "sign_out"
            {
                operations.push((method.to_uppercase(), path.replace(['{', '}'], ""), scope.to_owned()));
            }
        }
    }
    operations
}

#[tokio::test]
async fn every_route_takes_the_scope_that_it_documents_and_no_other() {
    let server = Server::start().await;
    let operations = operations(&server).await;
    for held in NARROW {
        let api = token(&server, &[held]).await;
        assert!(held == "metrics:read" || operations.iter().any(|(.., needed)| needed == held), "{held} opens nothing");
        for (method, path, needed) in &operations {
            let (_, body) = api.send(method, path, json!({})).await;
            assert_eq!(body["code"] == "insufficient_scope", needed != held, "{method} {path} with {held}: {body}");
        }
    }
}

#[tokio::test]
async fn all_the_narrow_scopes_together_cannot_make_a_token_or_a_member() {
    let server = Server::start().await;
    let api = token(&server, &NARROW).await;
    let member = json!({"email": "new@example.com", "name": "New", "role": "admin", "password": PASSWORD, "sites": []});
    for (path, body) in [("/tokens", json!({"name": "Wider"})), ("/members", member)] {
        let (status, problem) = api.send("POST", path, body).await;
        assert_eq!((status, text(&problem["detail"])), (403, "This needs a token with the scope all.".into()));
    }
    assert_eq!(api.send("GET", "/live", Value::Null).await.0, 403);
    assert_eq!(server.admin.items("/tokens").await.len(), 2);
}

#[tokio::test]
async fn a_scope_gives_no_more_than_the_member_has() {
    let server = Server::start().await;
    let page = server.visitor(json!([])).await;
    server.member("Outsider", &[]).await;
    let created =
        server.cli(&["token", "add", "outsider@example.com", "--scope", "audit:read,conversations:read"]).await;
    assert_eq!(created["scopes"], json!(["conversations:read", "audit:read"]));
    let api = Api::with_token(&server.url, &text(&created["token"]));
    assert_eq!(api.send("GET", &page.path("/entries"), Value::Null).await.0, 404);
    assert_eq!(api.send("GET", "/calls/export?format=csv", Value::Null).await.1["code"], "admins_only");
}

#[tokio::test]
async fn scopes_default_to_all_and_bad_ones_are_refused() {
    let server = Server::start().await;
    assert_eq!(server.cli(&["token", "add", ADMIN_EMAIL]).await["scopes"], json!(["all"]));
    assert_eq!(server.admin.post("/tokens", json!({"name": "Test"})).await["scopes"], json!(["all"]));
    for scopes in [json!([]), json!(["everything"])] {
        assert_eq!(server.admin.send("POST", "/tokens", json!({"name": "Test", "scopes": scopes})).await.0, 400);
    }
}

#[tokio::test]
async fn a_conversations_token_opens_no_route_and_ends_with_its_parent_or_its_time() {
    let server = Server::start().await;
    let page = server.visitor(json!([])).await;
    let created = server.admin.post("/tokens", json!({"name": "Parent", "scopes": ["functions:call"]})).await;
    let parent = Api::with_token(&server.url, &text(&created["token"]));
    assert_eq!(parent.send("POST", &page.path("/tokens"), json!({})).await.1["code"], "not_joined");
    server.admin.post(&page.path("/join"), json!({})).await;
    assert_eq!(parent.send("POST", &page.path("/tokens"), json!({"expires_in_s": 3601})).await.0, 400);

    let mint =
        async |body| Api::with_token(&server.url, &text(&parent.post(&page.path("/tokens"), body).await["token"]));
    let (child, brief) = (mint(json!({})).await, mint(json!({"expires_in_s": 1})).await);
    for (method, path, _) in operations(&server).await {
        let path = path.replace("/conversations/id", &page.path(""));
        assert_eq!(child.send(&method, &path, json!({})).await.1["code"], "insufficient_scope", "{method} {path}");
    }
    let ended = async |api: &Api| api.send("POST", &format!("{}/mcp", server.url), json!({})).await.0 == 401;
    eventually("the brief token has expired", async || ended(&brief).await.then_some(())).await;
    assert!(!ended(&child).await);
    server.admin.expect("DELETE", &format!("/tokens/{}", text(&created["id"])), Value::Null).await;
    assert!(ended(&child).await);
}
