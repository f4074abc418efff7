use super::*;
use crate::policy::with_approver;

#[tokio::test]
async fn admins_are_told_of_a_function_that_nobody_can_approve_until_it_is_off() {
    let server = Server::start().await;
    let (_page, approver) = with_approver(&server, json!({})).await;
    assert_eq!(warning_codes(&server).await, json!([]));

    let id = approver.get("/session").await["member"]["id"].take();
    server.admin.expect("DELETE", &format!("/members/{}", text(&id)), Value::Null).await;
    let warning = server.admin.items("/warnings").await.remove(0);
    assert_eq!((text(&warning["code"]), text(&warning["site"])), ("no_approver".into(), server.site.clone()));
    assert!(text(&warning["message"]).starts_with("Shop: nobody can approve calls to \"refund\""), "{warning}");

    let off = json!({"name": "refund", "policy": {"approvers": [id], "off": true}});
    server.admin.expect("PUT", &server.site_path("/policies"), off).await;
    assert_eq!(warning_codes(&server).await, json!([]));
}
