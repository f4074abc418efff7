//! Mail to visitors, and what comes back from it.

mod chats;
mod conversations;
mod ratings;
mod strangers;

use mail_parser::{Message, MessageParser};
use reqwest::{Response, redirect::Policy};

use crate::{
    identity::sign,
    support::{smtp::Smtp, *},
};

const ANN: &str = "ann@example.com";

/// A server that mails at once, and a member who types in the console.
struct Desk {
    server: Server,
    smtp: Smtp,
    member: Api,
}

impl Desk {
    async fn start(flags: &[&str]) -> Self {
        let smtp = Smtp::start().await;
        let mail = ["--smtp-url", &smtp.url, "--mail-from", "chat@shop.example", "--mail-replies-after", "0"];
        let server = Server::start_with(&[&mail, flags].concat()).await;
        Self { member: Api::console(&server.url, ADMIN_EMAIL).await, server, smtp }
    }

    fn as_user(&self, id: &str, email: &str) -> Value {
        json!({"user_token": sign(&self.server.identity_secret, json!({"sub": id, "email": email}))})
    }

    async fn user(&self, id: &str, email: &str) -> Page {
        let mut page = Page::open(&self.server, self.as_user(id, email)).await;
        page.say("Typed in the chat").await;
        page
    }

    async fn reply(&self, conversation: &str, words: &str) -> Value {
        self.member.post(&format!("/conversations/{conversation}/messages"), json!({"text": words})).await
    }

    async fn set_address(&self, conversation: &str, address: Value) -> (u16, Value) {
        self.member
            .send("PUT", &format!("/conversations/{conversation}/reply-address"), json!({"address": address}))
            .await
    }

    async fn route(&self, conversation: &str) -> Value {
        self.member.get(&format!("/conversations/{conversation}/reply-route")).await
    }

    /// Waits for the address's mail with this number, from 1.
    async fn mail(&self, address: &str, number: usize) -> Mail {
        let raw = eventually("the mail has come", async || self.smtp.mails(address).into_iter().nth(number - 1)).await;
        Mail(MessageParser::default().parse(&raw).unwrap().into_owned())
    }

    /// `rest` has more headers, an empty line and the body. Returns its conversation.
    async fn receive(&self, from: &str, id: &str, rest: &str) -> String {
        let raw = format!("From: {from}\nMessage-ID: <{id}@example.com>\n{rest}\n").replace('\n', "\r\n");
        let request = self.server.admin.request("POST", &self.server.site_path("/inbound-mail"));
        let response = request.header("content-type", "message/rfc822").body(raw).send().await.unwrap();
        text(&response.json::<Value>().await.unwrap()["conversation"])
    }

    async fn answer(&self, mail: &Mail, id: &str, words: &str) -> String {
        self.receive(ANN, id, &format!("Subject: Re: Hello\nIn-Reply-To: <{}>\n\n{words}", mail.id())).await
    }

    async fn entries(&self, conversation: &str) -> Vec<Value> {
        self.member.items(&format!("/conversations/{conversation}/entries")).await
    }

    async fn await_delivery(&self, conversation: &str, words: &str, status: &str) -> Value {
        let has_it = |entry: &Value| entry["text"] == words && entry["delivery"]["status"] == status;
        eventually(&format!("{words:?} is {status}"), async || {
            self.entries(conversation).await.into_iter().find(has_it)
        })
        .await
    }
}

struct Mail(Message<'static>);

impl Mail {
    fn id(&self) -> &str {
        self.0.message_id().unwrap()
    }

    fn text(&self) -> String {
        self.0.body_text(0).unwrap().into_owned()
    }

    fn header(&self, name: &'static str) -> Option<String> {
        Some(self.0.header_raw(name)?.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// `page` is the last part of its path.
    fn link(&self, page: &str) -> String {
        self.text().lines().find(|line| line.contains("/mail/") && line.ends_with(page)).unwrap().into()
    }
}

/// Another device, with no cookie.
fn device() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none()).build().unwrap()
}

async fn open(link: &str) -> Response {
    device().get(link).send().await.unwrap()
}

async fn post_answer(link: &str, id: &str, words: &str) -> Response {
    device().post(link).form(&[("id", id), ("text", words)]).send().await.unwrap()
}

async fn leave_address(page: &mut Page, address: Option<&str>) {
    page.send(json!({"type": "email", "address": address, "language": "en", "origin": ORIGIN})).await;
    page.round_trip().await;
}

/// Every frame that the page has been sent, and that no test has taken.
async fn heard(page: &mut Page) -> String {
    page.round_trip().await;
    json!(page.unread).to_string()
}
