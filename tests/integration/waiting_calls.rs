//! A call that waits for a person has not been released to its page, so whatever ends it, it is `refused`.

use tokio::task::JoinHandle;

use crate::{policy::*, support::*};

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Approval,
    Consent,
}

const BOTH: [Wait; 2] = [Wait::Approval, Wait::Consent];

struct Scene {
    server: Server,
    approver: Api,
    wait: Wait,
}

struct Waiting {
    page: Page,
    id: String,
    answer: JoinHandle<reqwest::Result<reqwest::Response>>,
}

impl Scene {
    async fn new(wait: Wait) -> Self {
        let server = Server::start().await;
        let (_, approver) = with_approver(&server, json!({})).await;
        if wait == Wait::Consent {
            set_policy(&server, "refund", json!({"confirm": true})).await;
        }
        Self { server, approver, wait }
    }

    /// In a new conversation.
    async fn call_as(&self, caller: &Api) -> Waiting {
        let mut page = self.server.visitor(refund()).await;
        caller.post(&page.path("/join"), json!({})).await;
        let answer = tokio::spawn(caller.request("POST", &page.path("/calls")).json(&refund_card()).send());
        let call = match self.wait {
            Wait::Approval => next_approval(&self.approver).await,
            Wait::Consent => page.expect("confirm").await,
        };
        Waiting { page, id: text(&call["id"]), answer }
    }

    async fn call(&self) -> Waiting {
        self.call_as(&self.server.admin).await
    }

    async fn say_yes(&self, waiting: &mut Waiting) {
        match self.wait {
            Wait::Approval => drop(decide(&self.approver, &json!({"id": waiting.id}), true).await),
            Wait::Consent => waiting.page.send(json!({"type": "consent", "call": waiting.id, "allowed": true})).await,
        }
    }

    /// Also checks that no prompt is left, and that a late yes runs nothing.
    async fn assert_refused(&self, mut waiting: Waiting, code: &str, reason: &str) {
        assert_ended(&mut waiting, code, reason).await;
        assert!(self.approver.items("/approvals").await.is_empty());
        if self.wait == Wait::Consent {
            waiting.page.expect("settled").await;
        }
        self.say_yes(&mut waiting).await;
        waiting.page.assert_no_call().await;
    }
}

async fn assert_ended(waiting: &mut Waiting, code: &str, reason: &str) {
    let call: Value = (&mut waiting.answer).await.unwrap().unwrap().json().await.unwrap();
    assert_eq!(ending(&call), format!("refused/{code}"));
    assert!(text(&call["error"]["message"]).contains(reason), "{call}");
}

#[tokio::test]
async fn it_ends_when_the_visitor_leaves_the_page_and_is_not_rerouted() {
    for wait in BOTH {
        let scene = Scene::new(wait).await;
        let mut waiting = scene.call().await;
        waiting.page.bye().await;
        assert_ended(&mut waiting, "page_closed", "left that page").await;

        let mut waiting = scene.call().await;
        waiting.page.declare(json!([])).await;
        scene.assert_refused(waiting, "unknown_function", "removed or changed").await;

        // Without a goodbye, it is the next page that gives it away.
        let mut waiting = scene.call().await;
        waiting.page.send(json!({"type": "leaving"})).await;
        waiting.page.round_trip().await;
        let next = waiting.page.new_tab(&scene.server, refund()).await;
        std::mem::replace(&mut waiting.page, next).vanish();
        assert_ended(&mut waiting, "page_closed", "left that page").await;
        waiting.page.assert_no_call().await;
        assert!(scene.approver.items("/approvals").await.is_empty());
    }
}

#[tokio::test]
async fn an_approval_outlasts_a_reconnect_but_is_not_sent_to_a_page_that_stays_away() {
    let scene = Scene::new(Wait::Approval).await;
    let Waiting { page, id, answer } = scene.call().await;
    let mut waiting = Waiting { page: page.reconnect(&scene.server).await, id, answer };
    scene.say_yes(&mut waiting).await;
    waiting.page.answer(json!("done")).await;
    assert_eq!(waiting.answer.await.unwrap().unwrap().json::<Value>().await.unwrap()["result"], "done");

    let Waiting { page, id, answer } = scene.call().await;
    let path = page.path("");
    page.vanish();
    eventually("it is offline", async || (scene.approver.get(&path).await["online"] == false).then_some(())).await;
    decide(&scene.approver, &json!({"id": id}), true).await;
    assert_eq!(ending(&answer.await.unwrap().unwrap().json().await.unwrap()), "refused/page_closed");
}

#[tokio::test]
async fn it_is_refused_after_a_kill_unless_it_had_been_released() {
    for wait in BOTH {
        let mut scene = Scene::new(wait).await;
        let mut released = scene.call().await;
        scene.say_yes(&mut released).await;
        released.page.expect("call").await;
        let _waiting = scene.call().await;
        scene.server.restart().await;
        let endings: Vec<_> = scene.server.admin.items("/calls").await.iter().map(ending).collect();
        assert_eq!(endings, ["refused/server_restarted", "interrupted/server_restarted"]);
    }
}

#[tokio::test]
async fn it_ends_at_once_with_the_conversation_or_its_callers_part_in_it() {
    for wait in BOTH {
        let scene = Scene::new(wait).await;
        for (action, reason) in [("/resolve", "is resolved"), ("/leave", "has left")] {
            let waiting = scene.call().await;
            scene.server.admin.post(&waiting.page.path(action), json!({})).await;
            scene.assert_refused(waiting, "not_allowed", reason).await;
        }
        let mut waiting = scene.call().await;
        let visitor = text(&scene.approver.get(&waiting.page.path("")).await["visitor"]["id"]);
        scene.server.admin.expect("DELETE", &format!("/visitors/{visitor}"), Value::Null).await;
        assert_ended(&mut waiting, "cancelled", "[erased]").await;
    }
}

#[tokio::test]
async fn its_caller_alone_can_cancel_it_and_only_until_it_is_released() {
    for wait in BOTH {
        let scene = Scene::new(wait).await;
        let cancel = async |api: &Api, id: &str| api.send("POST", &format!("/calls/{id}/cancel"), Value::Null).await.0;
        let (waiting, admin) = (scene.call().await, &scene.server.admin);
        assert_eq!(cancel(&scene.server.member("Outsider", &[]).await, &waiting.id).await, 404);
        assert_eq!(cancel(&scene.approver, &waiting.id).await, 403);
        assert_eq!([cancel(admin, &waiting.id).await, cancel(admin, &waiting.id).await], [200, 409]);
        scene.assert_refused(waiting, "cancelled", "before it was sent").await;

        let mut released = scene.call().await;
        scene.say_yes(&mut released).await;
        released.page.expect("call").await;
        assert_eq!(cancel(admin, &released.id).await, 409);
    }
}

#[tokio::test]
async fn a_yes_runs_nothing_for_a_caller_who_has_lost_their_authority() {
    for wait in BOTH {
        let scene = Scene::new(wait).await;
        let token = scene.server.admin.post("/tokens", json!({"name": "Brief"})).await;
        let mut waiting = scene.call_as(&Api::with_token(&scene.server.url, &text(&token["token"]))).await;
        scene.server.admin.expect("DELETE", &format!("/tokens/{}", text(&token["id"])), Value::Null).await;
        scene.say_yes(&mut waiting).await;
        scene.assert_refused(waiting, "not_allowed", "token or session has ended").await;

        let console = Api::console(&scene.server.url, ADMIN_EMAIL).await;
        let waiting = scene.call_as(&console).await;
        console.expect("DELETE", "/session", Value::Null).await;
        scene.assert_refused(waiting, "not_allowed", "token or session has ended").await;

        let mut waiting = scene.call().await;
        set_policy(&scene.server, "refund", json!({"confirm": true, "approvers": [id_of(&scene.approver).await]}))
            .await;
        scene.say_yes(&mut waiting).await;
        scene.assert_refused(waiting, "not_allowed", "became stricter").await;
    }
}
