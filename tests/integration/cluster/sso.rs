use super::*;
use crate::support::oidc::{Browser, Oidc};

#[tokio::test]
async fn single_sign_on_is_set_on_one_server_begun_on_another_and_finished_once_on_a_third() {
    let flags = ["--allow-network", "127.0.0.1", "--public-url", "http://127.0.0.1:1"];
    let cluster = Cluster::start(&flags).await;
    let [first, second, third] = &cluster.servers;
    let oidc = Oidc::start("http://127.0.0.1:1").await;
    first.admin.expect("PUT", "/sso", oidc.settings()).await;

    let mut browser = Browser::new(second);
    let answer = browser.visit(&oidc, "sub=1&email=admin@example.com&email_verified=true").await;
    assert_eq!(browser.at(third).finish(&answer).await, "Admin");
    assert_eq!(browser.at(first).finish(&answer).await, "sign_in_over");
}
