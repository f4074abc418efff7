use crate::support::*;

#[tokio::test]
async fn an_admin_lists_exact_hosts_for_live_views_and_members_read_them() {
    let server = Server::start().await;
    let path = server.site_path("/live-view");
    let listed = json!({"hosts": ["https://cdn.example.com", "http://127.0.0.1:8081"]});
    server.admin.expect("PUT", &path, listed.clone()).await;

    for host in [
        "cdn.example.com",
        "https://*.example.com",
        "http://localhost:*",
        "https://cdn.example.com/pictures",
        "https://a.example;script-src",
        "https://a.example https://b.example",
        "https://[::1]",
        "https:",
        "data:",
    ] {
        let (status, problem) = server.admin.send("PUT", &path, json!({"hosts": [host]})).await;
        assert!(status == 400 && text(&problem["detail"]).contains("not one exact host"), "{host}: {problem}");
    }
    assert_eq!(server.admin.send("PUT", &path, json!({"hosts": vec!["https://a.example"; 51]})).await.0, 400);

    let member = server.member("Maya", &[&server.site]).await;
    assert_eq!(member.send("PUT", &path, json!({"hosts": []})).await.0, 403);
    assert_eq!(member.get(&path).await, listed);
}
