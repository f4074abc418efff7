use reqwest::{Client, Method, RequestBuilder, header::HeaderMap};
use tokio::task::JoinHandle;

use super::*;

/// A client of `/api/v1`. Its short methods expect success.
#[derive(Clone)]
pub struct Api {
    client: Client,
    base: String,
    pub headers: HeaderMap,
}

impl Api {
    pub fn anonymous(url: &str) -> Self {
        // With no certificates to load, and no idle connections to outlive a restart.
        let client = Client::builder().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0).timeout(PATIENCE * 2);
        Self { client: client.build().unwrap(), base: format!("{url}/api/v1"), headers: HeaderMap::new() }
    }

    pub fn with_token(url: &str, token: &str) -> Self {
        Self::anonymous(url).with_header("authorization", &format!("Bearer {token}"))
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut api = self.clone();
        api.headers.insert(name, value.parse().unwrap());
        api
    }

    /// Signs in as the console does.
    pub async fn console(url: &str, email: &str) -> Self {
        let console = Self::anonymous(url).with_header("x-pagehand-console", "1");
        let sign_in = console.request("POST", "/session").json(&json!({"email": email, "password": PASSWORD}));
        let response = sign_in.send().await.unwrap().error_for_status().unwrap();
        console.with_header("cookie", response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap())
    }

    /// `path` is under `/api/v1`, unless it is a whole URL.
    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let url = if path.starts_with('/') { format!("{}{path}", self.base) } else { path.to_owned() };
        self.client.request(method.parse::<Method>().unwrap(), url).headers(self.headers.clone())
    }

    /// Returns the status and the body. A null `body` is not sent.
    pub async fn send(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let request = self.request(method, path);
        let response = if body.is_null() { request } else { request.json(&body) }.send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap_or_default())
    }

    pub async fn expect(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, body) = self.send(method, path, body).await;
        assert!(status < 300, "{method} {path} answered {status}: {body}");
        body
    }

    pub async fn get(&self, path: &str) -> Value {
        self.expect("GET", path, Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.expect("POST", path, body).await
    }

    /// Every item of a list, following its cursors.
    pub async fn items(&self, path: &str) -> Vec<Value> {
        let separator = if path.contains('?') { '&' } else { '?' };
        let (mut items, mut list) = (Vec::new(), self.get(path).await);
        loop {
            items.append(list["items"].as_array_mut().unwrap());
            let Some(cursor) = list["next_cursor"].as_str() else { return items };
            list = self.get(&format!("{path}{separator}cursor={cursor}")).await;
        }
    }

    pub async fn upload(&self, name: &str, contents: &str) -> (u16, Value) {
        self.upload_to("/attachments", name, contents).await
    }

    pub(super) async fn upload_to(&self, path: &str, name: &str, contents: &str) -> (u16, Value) {
        let response =
            self.request("POST", path).query(&[("name", name)]).body(contents.to_owned()).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    /// The console's socket, once it is listening.
    pub async fn live(&self) -> Socket {
        let mut socket = self.socket("/live").await;
        socket.expect("resync").await;
        socket
    }

    pub async fn socket(&self, path: &str) -> Socket {
        let headers = self.with_header("origin", self.base.trim_end_matches("/api/v1")).headers;
        Socket::connect(&format!("{}{path}", self.base), headers).await.unwrap()
    }

    /// Starts a call in the page's conversation, and leaves the test free to play the page.
    pub fn call(&self, page: &Page, body: Value) -> JoinHandle<Value> {
        let (api, path) = (self.clone(), page.path("/calls"));
        tokio::spawn(async move { api.post(&path, body).await })
    }
}
