use std::{
    ops::{Deref, DerefMut},
    sync::atomic::{AtomicU32, Ordering},
};

use super::*;

/// A declaration that every caller may call. `fields` adds to it; its `parameters` may be a schema.
pub fn function(name: &str, fields: Value) -> Value {
    let mut declared = json!({"name": name, "description": "Does it.", "callers": ["member", "api", "ai", "flow"]});
    merge(&mut declared, fields);
    if let Some(schema) = declared.get_mut("parameters").filter(|schema| !schema.is_string()) {
        *schema = schema.to_string().into();
    }
    declared
}

fn merge(object: &mut Value, fields: Value) {
    object.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap());
}

fn unique() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed).to_string()
}

/// Plays the widget, frame by frame.
pub struct Page {
    socket: Socket,
    /// What it says on connecting, with the token that it was given.
    pub hello: Value,
    /// Empty until there is one.
    pub conversation: String,
}

impl Page {
    /// `fields` replace those of a new visitor's hello.
    pub fn hello(server: &Server, fields: Value) -> Value {
        let mut hello = json!({
            "type": "hello", "version": 1, "site": server.site, "page": unique(), "stamp": 1, "focused_ms_ago": 0,
            "location": {"url": format!("{ORIGIN}/cart?session=secret#top"), "title": "Cart"},
            "declarations": {"version": 1, "functions": []},
        });
        merge(&mut hello, fields);
        hello
    }

    pub async fn socket(server: &Server, origin: &str) -> Socket {
        let headers = Api::anonymous("").with_header("origin", origin).headers;
        Socket::connect(&format!("{}/socket", server.url), headers).await.unwrap()
    }

    pub async fn open(server: &Server, fields: Value) -> Self {
        Self::open_on(Self::socket(server, ORIGIN).await, Self::hello(server, fields)).await
    }

    pub async fn open_on(mut socket: Socket, mut hello: Value) -> Self {
        socket.send(hello.clone()).await;
        let welcome = socket.expect("welcome").await;
        if welcome["token"].is_string() {
            hello["token"] = welcome["token"].clone();
        }
        Self { socket, hello, conversation: welcome["conversation"].as_str().unwrap_or_default().to_owned() }
    }

    /// The `rejected` frame that such a hello gets.
    pub async fn rejection(server: &Server, fields: Value) -> Value {
        let mut socket = Self::socket(server, ORIGIN).await;
        socket.send(Self::hello(server, fields)).await;
        let rejected = socket.expect("rejected").await;
        socket.expect_close().await;
        rejected
    }

    /// Another page in the same browser.
    pub async fn new_tab(&self, server: &Server, functions: Value) -> Self {
        let mut hello = self.hello.clone();
        merge(&mut hello, json!({"page": unique(), "declarations": {"version": 1, "functions": functions}}));
        Self::open(server, hello).await
    }

    /// Drops the socket without a goodbye, and comes back as the same page.
    pub async fn reconnect(self, server: &Server) -> Self {
        Self::open(server, self.vanish()).await
    }

    /// Drops the socket without a goodbye. Returns the hello to come back with.
    pub fn vanish(self) -> Value {
        self.hello
    }

    pub async fn say(&mut self, message: &str) {
        let client_id = unique();
        self.send(json!({"type": "message", "client_id": client_id, "text": message})).await;
        self.expect("accepted").await;
        let mine = |entry: &Value| entry["client_id"] == client_id;
        let frame = self
            .expect_where("my message", |frame| frame["entries"].as_array().is_some_and(|all| all.iter().any(mine)))
            .await;
        self.conversation = text(&frame["cursor"]["conversation"]);
        self.unread.push_front(frame);
    }

    /// The next entry that is `wanted`, new or changed.
    pub async fn expect_entry(&mut self, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let find = |frame: &Value| frame["entries"].as_array()?.iter().position(&wanted);
        let mut frame = self.expect_where(what, |frame| find(frame).is_some()).await;
        let index = find(&frame).unwrap();
        let entry = frame["entries"].as_array_mut().unwrap().remove(index);
        self.unread.push_front(frame);
        entry
    }

    pub async fn declare(&mut self, functions: Value) {
        let version = self.hello["declarations"]["version"].as_u64().unwrap() + 1;
        self.hello["declarations"] = json!({"version": version, "functions": functions});
        self.send(json!({"type": "declare", "version": version, "functions": functions})).await;
        self.round_trip().await;
    }

    /// Returns once the server has dealt with every frame before this.
    pub async fn round_trip(&mut self) {
        let call = format!("none_{}", unique());
        self.send(json!({"type": "consent", "call": call, "allowed": false})).await;
        self.expect_where("the round trip", |frame| frame["call"] == call).await;
    }

    pub async fn reply(&mut self, call: &Value, outcome: Value) {
        self.send(json!({"type": "result", "call": call["id"], "outcome": outcome})).await;
    }

    pub async fn give(&mut self, call: &Value, result: Value) {
        self.reply(call, json!({"kind": "returned", "json": result.to_string()})).await;
    }

    /// Waits for a call, answers it, and returns its frame.
    pub async fn answer(&mut self, result: Value) -> Value {
        let call = self.expect("call").await;
        self.give(&call, result).await;
        call
    }

    pub async fn assert_no_call(&mut self) {
        self.round_trip().await;
        assert!(!self.unread.iter().any(|frame| frame["type"] == "call"), "the page was called: {:?}", self.unread);
    }

    pub async fn pass(&mut self, server: &Server) -> Api {
        self.send(json!({"type": "pass"})).await;
        Api::with_token(&server.url, &text(&self.expect("pass").await["pass"]))
    }

    pub async fn upload(&mut self, server: &Server, name: &str, contents: &str) -> (u16, Value) {
        self.pass(server).await.upload_to(&format!("{}/widget/attachments", server.url), name, contents).await
    }

    /// Returns the attachment's id.
    pub async fn send_file(&mut self, server: &Server, name: &str, contents: &str) -> String {
        let (_, file) = self.upload(server, name, contents).await;
        self.send(json!({"type": "message", "client_id": unique(), "text": "", "attachments": [file["id"]]})).await;
        self.expect("accepted").await;
        text(&file["id"])
    }

    pub async fn download(&mut self, server: &Server, id: &str) -> reqwest::Response {
        self.pass(server).await.request("GET", &format!("{}/widget/attachments/{id}", server.url)).send().await.unwrap()
    }

    /// A valid frame of every type that leaves the socket open.
    pub fn one_of_each_frame(&self, call: &str) -> Vec<Value> {
        let declared = function("f", json!({"parameters": {"properties": {"a": {"type": "string"}}}}));
        vec![
            self.hello.clone(),
            json!({"type": "declare", "version": 2, "functions": [declared], "dropped": [{"name": "g", "reason": "r"}]}),
            json!({"type": "location", "url": ORIGIN, "title": "Home"}),
            json!({"type": "message", "client_id": "m", "text": "Hello", "attachments": []}),
            json!({"type": "event", "client_id": "e", "name": "done", "data": "{}"}),
            json!({"type": "user_data", "data": "{}"}),
            json!({"type": "email", "address": "visitor@example.com", "language": "en", "origin": ORIGIN}),
            json!({"type": "read", "seq": 1}),
            json!({"type": "rate", "rating": "r", "vote": {"helped": false, "comment": "c", "wants_person": true}}),
            json!({"type": "consent", "call": call, "allowed": true}),
            json!({"type": "result", "call": call, "outcome": {"kind": "returned", "json": "1"}}),
            json!({"type": "answer", "call": call, "round": 1, "answer": {"kind": "granted", "grant": "g"}}),
            json!({"type": "grant", "id": "g", "end": "stopped"}),
            json!({"type": "pong", "stamp": 2}),
            json!({"type": "focus"}),
            json!({"type": "open"}),
            json!({"type": "pass"}),
            json!({"type": "typing"}),
            json!({"type": "leaving"}),
        ]
    }

    pub async fn bye(&mut self) {
        self.send(json!({"type": "bye"})).await;
        self.expect_close().await;
    }

    /// A route of its conversation.
    pub fn path(&self, rest: &str) -> String {
        format!("/conversations/{}{rest}", self.conversation)
    }
}

impl Deref for Page {
    type Target = Socket;
    fn deref(&self) -> &Socket {
        &self.socket
    }
}

impl DerefMut for Page {
    fn deref_mut(&mut self) -> &mut Socket {
        &mut self.socket
    }
}
