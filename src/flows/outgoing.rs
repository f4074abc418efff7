//! The HTTP request of an `http_request` or an `http_tool`: filling it in, sending it, and keeping secrets out of the answer.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use reqwest::{
    Request, Response, StatusCode,
    header::{self, HeaderName, HeaderValue},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{
    context::Stop,
    engine::Engine,
    rehearsal::Rehearsal,
    template::{self, Place, Source, Values},
};
use crate::{
    outbound::{Outbound, OutboundError},
    protocol::limits,
};

const RESPONSE_BYTES: usize = 256 * 1024;
const REDIRECTS: usize = 5;
const HIDDEN: &str = "[secret]";

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    #[default]
    Get,
    Post,
    Put,
    Patch,
    Delete,
}

impl From<Method> for reqwest::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Get => Self::GET,
            Method::Post => Self::POST,
            Method::Put => Self::PUT,
            Method::Patch => Self::PATCH,
            Method::Delete => Self::DELETE,
        }
    }
}

/// A node's settings.
#[derive(Clone, Copy)]
pub struct Blueprint<'a> {
    pub method: Method,
    pub url: &'a str,
    pub headers: &'a BTreeMap<String, String>,
    pub body: Option<&'a Value>,
}

/// Those settings, with their templates filled in.
#[derive(Clone)]
pub struct Filled {
    method: reqwest::Method,
    url: String,
    headers: BTreeMap<String, String>,
    body: Option<Value>,
}

#[derive(Clone)]
pub struct Secrets(BTreeMap<String, String>);

pub struct Answer {
    pub status: StatusCode,
    /// Parsed if it is JSON.
    pub body: Value,
}

/// Why there is no answer.
pub struct Fault {
    pub code: &'static str,
    pub message: String,
    pub may_have_arrived: bool,
}

impl Fault {
    pub fn after_sending(code: &'static str, message: String) -> Self {
        Self { code, message, may_have_arrived: true }
    }

    fn invalid(cause: impl std::fmt::Display) -> Self {
        Self {
            code: "invalid_request",
            message: format!("The request was not sent: {cause}."),
            may_have_arrived: false,
        }
    }
}

impl From<OutboundError> for Fault {
    fn from(error: OutboundError) -> Self {
        match error {
            OutboundError::NotPublic(_) => {
                Self { code: "not_allowed", message: error.to_string(), may_have_arrived: false }
            }
            _ => Self::after_sending("network", error.to_string()),
        }
    }
}

impl<'a> Blueprint<'a> {
    pub fn sources(self) -> Vec<(&'static str, Source<'a>)> {
        let headers = self.headers.values().map(|value| ("headers", Source::Text(value)));
        let body = self.body.map(|body| ("body", Source::Json(body)));
        [("url", Source::Text(self.url))].into_iter().chain(headers).chain(body).collect()
    }

    pub fn check(self, problem: &mut impl FnMut(&str, String)) {
        let fixed = self.url.split('{').next().unwrap_or_default();
        let host_is_fixed =
            fixed == self.url || fixed.split_once("://").is_some_and(|(_, rest)| rest.contains(['/', '?']));
        if !host_is_fixed || !Url::parse(fixed).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
            problem("url", "`url` must begin with a fixed scheme and host, as in https://example.com/{{ id }}.".into());
        }
        for name in self.headers.keys().filter(|name| name.parse::<HeaderName>().is_err()) {
            problem("headers", format!("`{name}` is not a valid header name."));
        }
    }

    /// Fails the run if one that it names is missing.
    pub async fn secrets(self, engine: &Engine) -> Result<Secrets, Stop> {
        let named = self.sources().iter().flat_map(|(_, source)| source.members_read("secrets")).collect();
        let takes_all = self.sources().iter().any(|(_, source)| source.takes_whole("secrets"));
        let secrets = engine.resources.secrets.clone();
        engine.db.look_up(move |tx| secrets.values(tx, named, takes_all)).await?.map(Secrets).map_err(Stop::Failed)
    }

    pub fn fill(self, mut values: Values, secrets: &Secrets) -> Result<Filled, Fault> {
        values.insert("secrets".into(), json!(secrets.0));
        let invalid = |cause: String| Fault::invalid(secrets.hide(cause));
        let header =
            |(name, value): (&String, &String)| Ok((name.clone(), template::render(value, Place::Header, &values)?));
        Ok(Filled {
            method: self.method.into(),
            url: template::render(self.url, Place::Url, &values).map_err(invalid)?,
            headers: self.headers.iter().map(header).collect::<Result<_, String>>().map_err(invalid)?,
            body: self.body.map(|body| template::render_json(body, &values)).transpose().map_err(invalid)?,
        })
    }
}

impl Secrets {
    /// For filling in what a trace shows.
    pub fn placeholders(&self) -> Self {
        Self(self.0.keys().map(|name| (name.clone(), HIDDEN.into())).collect())
    }

    /// An answer may quote the request, in which a secret stood as it is, in the URL or in JSON.
    fn hide(&self, text: String) -> String {
        let forms = self.0.values().flat_map(|secret| {
            let quoted = json!(secret).to_string();
            [secret.clone(), template::as_url_part(secret), quoted[1..quoted.len() - 1].to_owned()]
        });
        // One secret may be part of another, whose rest would then show.
        let longest_first: BTreeSet<_> = forms.map(|form| (Reverse(form.len()), form)).collect();
        longest_first.into_iter().fold(text, |text, (_, form)| text.replace(&form, HIDDEN))
    }
}

impl Filled {
    pub fn describe(self) -> Value {
        json!({ "method": self.method.as_str(), "url": self.url, "headers": self.headers, "body": self.body })
    }

    pub async fn exchange(self, outbound: &Outbound, secrets: &Secrets) -> Result<Answer, Fault> {
        let exchange = async { read(send(outbound, self.into_request()?).await?).await };
        let (status, text) = exchange.await.map_err(|fault| Fault { message: secrets.hide(fault.message), ..fault })?;
        // Written anew, JSON has no escapes of the backend's choosing, such as PHP's `\/`.
        let text = secrets.hide(limits::parse_json(&text).map_or(text, |json| json.to_string()));
        Ok(Answer { status, body: limits::parse_json(&text).unwrap_or(Value::String(text)) })
    }

    /// In place of [`Self::exchange`], in a scenario. Fill it with the secrets' placeholders, since its URL may be shown.
    pub fn rehearse(&self, rehearsal: &Rehearsal) -> Result<Answer, Fault> {
        let unanswered = || Fault::after_sending("network", "The scenario has no answer for this request.".into());
        let (status, body) = rehearsal.answer_request(self.method.as_str(), &self.url).ok_or_else(unanswered)?;
        Ok(Answer { status: StatusCode::from_u16(status).map_err(Fault::invalid)?, body })
    }

    fn into_request(self) -> Result<Request, Fault> {
        let mut request = Request::new(self.method, self.url.parse().map_err(Fault::invalid)?);
        if let Some(body) = self.body {
            request.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
            *request.body_mut() = Some(body.to_string().into());
        }
        for (name, value) in self.headers {
            let name = name.parse::<HeaderName>().map_err(Fault::invalid)?;
            request.headers_mut().insert(name, value.parse().map_err(Fault::invalid)?);
        }
        Ok(request)
    }
}

impl Answer {
    pub fn to_json(&self) -> Value {
        json!({ "status": self.status.as_u16(), "body": self.body })
    }
}

/// Follows redirects. Headers and body may hold secrets, so another origin gets neither.
async fn send(outbound: &Outbound, mut request: Request) -> Result<Response, Fault> {
    for redirects in 0..=REDIRECTS {
        let mut next = request.try_clone().expect("the body is not a stream");
        let response = outbound.send(request).await.map_err(Fault::from);
        let response =
            response.map_err(|fault| Fault { may_have_arrived: fault.may_have_arrived || redirects > 0, ..fault })?;
        let location = response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection());
        let Some(target) = location.and_then(|location| next.url().join(location.to_str().ok()?).ok()) else {
            return Ok(response);
        };
        let same_origin = target.origin() == next.url().origin();
        if !matches!(response.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT) {
            (*next.method_mut(), *next.body_mut()) = (reqwest::Method::GET, None);
        }
        if !same_origin && next.body().is_some() {
            return Ok(response);
        } else if !same_origin {
            next.headers_mut().clear();
        }
        *next.url_mut() = target;
        request = next;
    }
    Err(Fault::after_sending("network", format!("The request was redirected more than {REDIRECTS} times.")))
}

async fn read(mut response: Response) -> Result<(StatusCode, String), Fault> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(OutboundError::from)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > RESPONSE_BYTES {
            return Err(Fault::after_sending(
                "too_large",
                format!("The answer is longer than {RESPONSE_BYTES} bytes."),
            ));
        }
    }
    Ok((response.status(), String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
}
