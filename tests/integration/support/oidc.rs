//! `oidc-provider` on loopback, and a browser that goes there and back.

use std::{collections::BTreeMap, process::Stdio};

use reqwest::{Client, RequestBuilder, Response, redirect::Policy};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
    time::timeout,
};
use url::Url;

use super::*;

/// With characters that must be encoded on their way.
pub const CLIENT_SECRET: &str = "hush+hush/100%:~";

pub struct Oidc {
    pub issuer: String,
    _process: Child,
}

impl Oidc {
    pub async fn start(public_url: &str) -> Self {
        let mut command = Command::new("node");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers/oidc.mjs"));
        command.arg(CLIENT_SECRET).arg(format!("{public_url}/sso"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let issuer = timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap();
        Self { issuer: issuer.expect("it runs; scripts/test installs what it needs"), _process: process }
    }

    pub fn settings(&self) -> Value {
        json!({"name": "Acme", "issuer": self.issuer, "client_id": "pagehand", "client_secret": CLIENT_SECRET})
    }

    /// Makes a new key too.
    pub async fn configure(&self, query: &str) {
        let request = Api::anonymous(&self.issuer).request("GET", &format!("{}/configure?{query}", self.issuer));
        request.send().await.unwrap().error_for_status().unwrap();
    }

    /// Signs in at a departure's `url`, with claims such as `sub=1&email=ann@example.com`. Returns what is sent back.
    pub async fn answer(&self, departure: &Value, claims: &str) -> Value {
        let client = Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none()).build().unwrap();
        let (mut url, mut cookies) = (Url::parse(&text(&departure["url"])).unwrap(), Cookies::default());
        while url.as_str().starts_with(&self.issuer) {
            if url.path().starts_with("/interaction/") {
                url.set_query(Some(claims));
            }
            let response = cookies.send(client.get(url.clone())).await;
            assert!(response.status().is_redirection(), "{url}: {}", response.text().await.unwrap());
            url = url.join(response.headers()["location"].to_str().unwrap()).unwrap();
        }
        let answer: BTreeMap<_, _> = url.query_pairs().collect();
        assert!(answer.contains_key("code"), "{url}");
        json!({"state": answer["state"], "authorization_code": answer["code"]})
    }
}

#[derive(Clone, Default)]
struct Cookies(BTreeMap<String, String>);

impl Cookies {
    async fn send(&mut self, request: RequestBuilder) -> Response {
        let pairs: Vec<_> = self.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let response = request.header("cookie", pairs.join("; ")).send().await.unwrap();
        for cookie in response.headers().get_all("set-cookie") {
            let (name, value) = cookie.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.0.insert(name.into(), value.into());
        }
        response
    }
}

/// The console's requests, with its cookies.
pub struct Browser {
    api: Api,
    cookies: Cookies,
}

impl Browser {
    pub fn new(server: &Server) -> Self {
        Self { api: Api::anonymous(&server.url).with_header("x-pagehand-console", "1"), cookies: Cookies::default() }
    }

    /// The same browser, when a load balancer has chosen another server.
    pub fn at(&self, server: &Server) -> Self {
        Self { cookies: self.cookies.clone(), ..Self::new(server) }
    }

    /// An [`Api`] with the cookies as they are now.
    pub fn api(&self) -> Api {
        let pairs: Vec<_> = self.cookies.0.iter().map(|(name, value)| format!("{name}={value}")).collect();
        self.api.with_header("cookie", &pairs.join("; "))
    }

    pub async fn post(&mut self, path: &str, body: Value) -> Value {
        self.cookies.send(self.api.request("POST", path).json(&body)).await.json().await.unwrap()
    }

    pub async fn visit(&mut self, oidc: &Oidc, claims: &str) -> Value {
        oidc.answer(&self.post("/session/sso/begin", json!({})).await, claims).await
    }

    /// The name of the member who is signed in, or the problem's code.
    pub async fn finish(&mut self, answer: &Value) -> String {
        let outcome = self.post("/session/sso", answer.clone()).await;
        text(outcome.get("code").unwrap_or(&outcome["member"]["name"]))
    }

    pub async fn sign_in(&mut self, oidc: &Oidc, claims: &str) -> String {
        let answer = self.visit(oidc, claims).await;
        self.finish(&answer).await
    }
}
