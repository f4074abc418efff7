//! Files both ways.

use crate::support::*;

#[tokio::test]
async fn a_file_goes_both_ways_and_cannot_run_as_a_page() {
    let server = Server::start().await;
    let mut page = server.visitor(json!([])).await;
    let script = "<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>";
    let sent = page.send_file(&server, "../photo\".png", script).await;
    let response = server.admin.request("GET", &format!("/attachments/{sent}")).send().await.unwrap();
    for (name, value) in [
        ("content-type", "application/octet-stream"),
        ("content-disposition", "attachment; filename*=UTF-8''photo%22%2Epng"),
        ("x-content-type-options", "nosniff"),
        ("content-security-policy", "sandbox;"),
    ] {
        assert!(response.headers()[name].to_str().unwrap().starts_with(value), "{name}");
    }
    assert_eq!(response.text().await.unwrap(), script);

    let (shared, private) = (server.admin.upload("a.gif", "GIF89a").await.1, server.admin.upload("b", "b").await.1);
    assert_eq!(page.download(&server, &text(&shared["id"])).await.status(), 404);
    server.admin.post(&page.path("/messages"), json!({"text": "", "attachments": [shared["id"]]})).await;
    assert_eq!(page.download(&server, &text(&shared["id"])).await.headers()["content-type"], "image/gif");
    let note = json!({"text": "For us", "note": true, "attachments": [private["id"]]});
    server.admin.send("POST", &page.path("/messages"), note).await;
    assert_eq!(page.download(&server, &text(&private["id"])).await.status(), 404);
}

#[tokio::test]
async fn a_file_past_the_limit_is_refused_and_one_never_sent_is_deleted() {
    let server = Server::start_with(&["--attachment-mb", "1"]).await;
    // It is refused for the length that it announces, before any of it has come.
    let never = reqwest::Body::wrap_stream(futures_util::stream::pending::<std::io::Result<Vec<u8>>>());
    let request = server.admin.request("POST", "/attachments?name=big").header("content-length", (1 << 20) + 1);
    let problem: Value = request.body(never).send().await.unwrap().json().await.unwrap();
    assert_eq!(problem["detail"], "A file may have at most 1 MiB.");
    let id = text(&server.admin.upload("fits", &"x".repeat(1 << 20)).await.1["id"]);
    let file = server.file(&format!("pagehand-files/{id}"));
    assert!(file.exists());
    server.sql("UPDATE attachments SET delete_at = 1");
    eventually("the file is deleted", async || (!file.exists()).then_some(())).await;
}

#[tokio::test]
async fn uploads_are_capped_for_each_visitor_and_for_all_together() {
    let server = Server::start_with(&["--visitor-uploads-mb-per-day", "1"]).await;
    let (mut busy, mut other) = (server.visitor(json!([])).await, server.visitor(json!([])).await);
    for _ in 0..30 {
        busy.send_file(&server, "small", "x").await;
    }
    let (status, problem) = busy.upload(&server, "small", "x").await;
    assert_eq!((status, &problem["detail"]), (429, &json!("A visitor may upload 30 files a day.")));

    other.send_file(&server, "the rest", &"x".repeat((1 << 20) - 30)).await;
    let (status, problem) = other.upload(&server, "small", "x").await;
    assert_eq!((status, &problem["detail"]), (429, &json!("All visitors together may upload 1 MiB a day.")));
    assert!(server.admin.upload("a member's", "x").await.1["id"].is_string());
    assert_eq!(column(&server.admin.items("/warnings").await, "/code"), json!(["uploads_running_out"]));
}

#[tokio::test]
async fn files_can_be_kept_in_s3() {
    use axum::{body::Bytes, extract::Path, http::HeaderMap, routing::put};

    let object = std::sync::Arc::new(std::sync::Mutex::new((String::new(), Bytes::new())));
    let (written, read) = (object.clone(), object.clone());
    let headers = [("etag", "\"1\""), ("last-modified", "Fri, 01 Jan 2027 00:00:00 GMT")];
    let store = async move |Path(key): Path<String>, request: HeaderMap, body: Bytes| {
        assert!(request["authorization"].to_str().unwrap().starts_with("AWS4-HMAC-SHA256 Credential=key/"));
        *written.lock().unwrap() = (key, body);
        headers
    };
    let routes = put(store).get(async move || (headers, read.lock().unwrap().1.clone()));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/bucket/{*key}", routes)).into_future());

    let mut server = Server::start_with(&[]).await;
    server.variables.extend(
        [
            ("PAGEHAND_FILES", "s3://bucket/chat"),
            ("AWS_ENDPOINT", &endpoint),
            ("AWS_ALLOW_HTTP", "true"),
            ("AWS_ACCESS_KEY_ID", "key"),
            ("AWS_SECRET_ACCESS_KEY", "secret"),
        ]
        .map(|(name, value)| (name, value.to_owned())),
    );
    server.restart().await;
    let mut page = server.visitor(json!([])).await;
    let id = page.send_file(&server, "receipt.txt", "Paid").await;
    assert_eq!(page.download(&server, &id).await.text().await.unwrap(), "Paid");
    assert_eq!(object.lock().unwrap().0, format!("chat/{id}"));
    assert!(!server.file("pagehand-files").exists());
}
