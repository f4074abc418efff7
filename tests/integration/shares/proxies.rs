use super::*;

const ONE_A_MINUTE: &[&str] = &["--new-visitors-per-minute", "1"];

async fn is_welcomed(server: &Server, forwarded: &str) -> bool {
    let mut socket = socket_from(server, forwarded).await;
    socket.send(Page::hello(server, json!({}))).await;
    socket.expect_where("an answer", |_| true).await["type"] == "welcome"
}

#[tokio::test]
async fn a_declared_proxys_address_counts_with_or_without_a_port_and_what_stands_before_it_does_not() {
    let server = Server::start_with(&[ONE_A_MINUTE, BEHIND_PROXY].concat()).await;
    for (forwarded, expected) in [
        ("192.0.2.1:50001", true),
        ("192.0.2.2:50001", true),
        ("192.0.2.1", false),
        ("192.0.2.3, 192.0.2.1:50002", false),
        ("[2001:db8::1]:50001", true),
        ("2001:db8::2", false),
        ("10.0.0.7", true),
        ("192.0.2.4, 10.0.0.7", false),
    ] {
        assert_eq!(is_welcomed(&server, forwarded).await, expected, "{forwarded}");
    }
    assert_eq!(warning_codes(&server).await, json!([]));
}

#[tokio::test]
async fn admins_are_told_of_an_undeclared_proxy_until_it_is_declared() {
    let mut server = Server::start_with(&[ONE_A_MINUTE, &["--public-url", "https://chat.example.com"]].concat()).await;
    assert_eq!(warning_codes(&server).await, json!(["undeclared_proxy"]));
    for _ in 0..3 {
        Page::open(&server, json!({})).await;
    }
    let message = text(&server.admin.items("/warnings").await[0]["message"]);
    assert!(message.contains("Add 127.0.0.1 to --trusted-proxy"), "{message}");

    server.variables.insert("PAGEHAND_TRUSTED_PROXY", "127.0.0.1".into());
    server.restart().await;
    for _ in 0..3 {
        Page::open(&server, json!({})).await;
    }
    assert_eq!(warning_codes(&server).await, json!(["silent_proxy"]));
    assert!(is_welcomed(&server, ELSEWHERE).await);
    assert_eq!(warning_codes(&server).await, json!([]));
}

#[tokio::test]
async fn an_admins_request_gives_away_a_second_proxy() {
    let server = Server::start_with(&[ONE_A_MINUTE, BEHIND_PROXY].concat()).await;
    let warnings = async |forwarded| server.admin.with_header("x-forwarded-for", forwarded).items("/warnings").await;
    assert_eq!(warnings("10.0.0.9, 192.0.2.1").await, [] as [Value; 0]);
    assert!(text(&warnings("192.0.2.1, 10.0.0.7").await[0]["message"]).contains("Add 10.0.0.7 to"));
    for number in 1..=3 {
        assert!(is_welcomed(&server, &format!("192.0.2.{number}, 10.0.0.7")).await);
    }
}
