//! Flows and the AI agent.

mod budget;
mod citations;
mod dialects;
mod doctor;
mod drafts;
mod endings;
mod episodes;
mod from_calls;
mod http_request;
mod http_tool;
mod models;
mod nodes;
mod on_page;
mod publishing;
mod questions;
mod ratings;
mod replies;
mod review;
mod runs;
mod saved_scenarios;
mod scenarios;
mod team;
mod unanswered;
mod widget_tools;

use tokio_util::sync::CancellationToken;

use crate::support::{model::*, *};

const APOLOGY: &str = "Sorry, I can't answer right now. I have asked a member of our team to take over.";

/// Each edge is `from > to` or `from:port > to`. A node `start`, which takes every message, is added unless given.
fn flow(nodes: Value, edges: &[&str]) -> Value {
    let mut nodes = nodes.as_object().cloned().unwrap();
    nodes.entry("start").or_insert(json!({"type": "start", "on": "message"}));
    let nodes = nodes.into_iter().map(|(id, mut node)| {
        node["id"] = id.into();
        node
    });
    let edges = edges.iter().map(|edge| {
        let (from, to) = edge.split_once(" > ").unwrap();
        match from.split_once(':') {
            Some((from, port)) => json!({"from": from, "port": port, "to": to}),
            None => json!({"from": from, "to": to}),
        }
    });
    json!({"version": 1, "nodes": nodes.collect::<Value>(), "edges": edges.collect::<Value>()})
}

fn says(text: &str) -> Value {
    json!({"type": "send_message", "text": text})
}

/// An AI agent with the page's functions. `agent` and `tools` are their settings.
fn agent_flow(mut agent: Value, mut tools: Value) -> Value {
    (agent["type"], tools["type"]) = ("ai_agent".into(), "widget_tools".into());
    flow(json!({"agent": agent, "tools": tools}), &["start > agent", "tools:extension > agent"])
}

fn functions(names: &[&str]) -> Value {
    names.iter().map(|name| function(name, json!({}))).collect()
}

async fn serve(flow: Value, flags: &[&str]) -> Server {
    let server = Server::start_with(flags).await;
    server.publish(flow).await;
    server
}

async fn serve_with_model(dialect: Dialect, flow: Value, flags: &[&str]) -> (Server, Model) {
    let model = Model::start(dialect).await;
    let name = model.name();
    let flags = [&["--model", &name, "--model-url", &model.url, "--model-key", MODEL_KEY], flags].concat();
    (serve(flow, &flags).await, model)
}

async fn save_draft(server: &Server, flow: Value) -> Value {
    let revision = server.admin.get(&server.site_path("/flow")).await["revision"].take();
    server.admin.expect("PUT", &server.site_path("/flow"), json!({"flow": flow, "revision": revision})).await
}

async fn serve_agent(dialect: Dialect) -> (Server, Model) {
    serve_with_model(dialect, agent_flow(json!({"instructions": "Help {{ site.name }}."}), json!({})), &[]).await
}

impl Server {
    /// Writes to the flow through the API, in a new conversation.
    async fn run(&self, text: &str) -> Value {
        self.admin.post(&self.site_path("/runs"), json!({"text": text})).await
    }

    async fn continue_run(&self, earlier: &Value, text: &str) -> Value {
        self.admin.post(&self.site_path("/runs"), json!({"text": text, "conversation": earlier["conversation"]})).await
    }

    /// Waits until the site's runs, oldest first, have these statuses. Returns their traces.
    pub async fn expect_runs(&self, statuses: &[&str]) -> Vec<Value> {
        let what = format!("the runs are {statuses:?}");
        let runs = eventually(&what, async || {
            let mut runs = self.admin.items(&self.site_path("/runs")).await;
            runs.reverse();
            (column(&runs, "/status") == json!(statuses)).then_some(runs)
        });
        let mut traces = Vec::new();
        for run in runs.await {
            traces.push(self.admin.get(&format!("/runs/{}", text(&run["id"]))).await);
        }
        traces
    }

    /// How each call in the audit log ended, oldest first.
    async fn endings(&self) -> Vec<String> {
        self.admin.items("/calls").await.iter().rev().map(ending).collect()
    }

    async fn messages(&self, page: &Page) -> Vec<String> {
        let entries = self.admin.items(&page.path("/entries")).await;
        entries.iter().filter(|entry| entry["kind"] == "message").map(|entry| text(&entry["text"])).collect()
    }
}

impl Page {
    /// The next message from the flow or its AI agent.
    async fn hear(&mut self) -> Value {
        let from_flow = |entry: &Value| entry["author"]["kind"] == "ai" || entry["author"]["kind"] == "flow";
        self.expect_entry("a reply", |entry| entry["kind"] == "message" && from_flow(entry)).await
    }

    async fn expect_reply(&mut self, expected: &str) {
        assert_eq!(self.hear().await["text"], expected);
    }

    async fn send_event(&mut self, name: &str, data: Value) {
        self.send(json!({"type": "event", "client_id": name, "name": name, "data": data.to_string()})).await;
    }
}
