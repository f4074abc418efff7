use std::{collections::BTreeMap, time::Duration};

use reqwest::{
    Request, Response, StatusCode,
    header::{self, HeaderName, HeaderValue},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::common::{ERROR, Exit, OK, VARIABLE_NAME, default_timeout_s};
use crate::{
    flows::{
        context::{Context, Stop},
        template::{self, Place, Source, Values},
    },
    outbound::{Outbound, OutboundError},
    protocol::limits,
};

const RESPONSE_BYTES: usize = 256 * 1024;
const REDIRECTS: usize = 5;
const HIDDEN: &str = "[secret]";

/// Sends an HTTP request from the server. Leaves by `ok` for a 2xx answer, and by `error` otherwise.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpRequest {
    #[serde(default)]
    #[schemars(extend("default" = "GET"))]
    method: Method,
    /// A template. The scheme and host must be written out; values in the path and query are encoded.
    #[schemars(length(min = 1, max = 2_000))]
    url: String,
    /// Each value is a template, such as `Bearer {{ secrets.SHOP_KEY }}`.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// JSON, whose strings are templates. A string that is one `{{ expression }}` keeps that value's type.
    body: Option<Value>,
    /// How long to wait, in seconds.
    #[serde(default = "default_timeout_s")]
    #[schemars(range(min = 1, max = 300))]
    timeout_s: u64,
    /// The variable that gets the answer, as `{status, body}`.
    #[schemars(pattern(VARIABLE_NAME))]
    save_as: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Method {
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

/// The settings, with their templates filled in.
struct Filled {
    url: String,
    headers: BTreeMap<String, String>,
    body: Option<Value>,
}

/// Why the run leaves by `error`: a code and a message.
struct Fault(&'static str, String);

impl From<OutboundError> for Fault {
    fn from(error: OutboundError) -> Self {
        Self(if matches!(error, OutboundError::NotPublic(_)) { "not_allowed" } else { "network" }, error.to_string())
    }
}

fn invalid(cause: impl std::fmt::Display) -> Fault {
    Fault("invalid_request", format!("The request was not sent: {cause}."))
}

impl HttpRequest {
    pub fn sources(&self) -> Vec<(&'static str, Source<'_>)> {
        let headers = self.headers.values().map(|value| ("headers", Source::Text(value)));
        let body = self.body.iter().map(|body| ("body", Source::Json(body)));
        [("url", Source::Text(&self.url))].into_iter().chain(headers).chain(body).collect()
    }

    pub fn check(&self, problem: &mut impl FnMut(&str, String)) {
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

    pub async fn run(&self, context: &mut Context<'_>) -> Result<Exit, Stop> {
        let secrets = &context.engine.resources.secrets;
        let mut named = self.sources().into_iter().flat_map(|(_, source)| source.members_read("secrets"));
        if let Some(missing) = named.find(|name| !secrets.contains_key(name)) {
            return Err(Stop::Failed(format!("The server has no secret named {missing}. Add it with --secret.")));
        }
        let fill_with = |reveal: bool| {
            let shown = secrets.iter().map(|(name, value)| (name.clone(), if reveal { value } else { HIDDEN }.into()));
            let mut values = context.variables.values().clone();
            values.insert("secrets".into(), Value::Object(shown.collect()));
            self.fill(&values)
        };
        let (filled, shown) = (fill_with(true), fill_with(false));
        if let Ok(Filled { url, headers, body }) = shown {
            let method = reqwest::Method::from(self.method).to_string();
            context.step.input = json!({ "method": method, "url": url, "headers": headers, "body": body });
        }

        context.begin_acting().await?;
        let exchange = async { read(send(&context.engine.resources.outbound, self.request(filled?)?).await?).await };
        let exchange = tokio::time::timeout(Duration::from_secs(self.timeout_s), exchange);
        let timed_out = |_| Err(Fault("timeout", format!("There was no answer within {} seconds.", self.timeout_s)));
        let outcome =
            context.cancel.run_until_cancelled(exchange).await.ok_or(Stop::TakenOver)?.unwrap_or_else(timed_out);

        // An answer may quote the request.
        let hide = |text: String| secrets.values().fold(text, |text, secret| text.replace(secret, HIDDEN));
        let (response, fault) = match outcome {
            Ok((status, text)) => {
                let text = hide(text);
                let body = limits::parse_json(&text).unwrap_or(Value::String(text));
                let fault = (!status.is_success()).then(|| Fault("status", format!("The answer was {status}.")));
                (json!({ "status": status.as_u16(), "body": body }), fault)
            }
            Err(fault) => (Value::Null, Some(fault)),
        };
        context.output(self.save_as.as_deref(), response);
        let Some(Fault(code, message)) = fault else { return Ok(Exit::Port(OK.into())) };
        context.output_error(code, &hide(message));
        Ok(Exit::Port(ERROR.into()))
    }

    fn fill(&self, values: &Values) -> Result<Filled, Fault> {
        let header =
            |(name, value): (&String, &String)| Ok((name.clone(), template::render(value, Place::Header, values)?));
        Ok(Filled {
            url: template::render(&self.url, Place::Url, values).map_err(invalid)?,
            headers: self.headers.iter().map(header).collect::<Result<_, String>>().map_err(invalid)?,
            body: self.body.as_ref().map(|body| template::render_json(body, values)).transpose().map_err(invalid)?,
        })
    }

    fn request(&self, filled: Filled) -> Result<Request, Fault> {
        let mut request = Request::new(self.method.into(), filled.url.parse().map_err(invalid)?);
        if let Some(body) = filled.body {
            request.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
            *request.body_mut() = Some(body.to_string().into());
        }
        for (name, value) in filled.headers {
            request.headers_mut().insert(name.parse::<HeaderName>().map_err(invalid)?, value.parse().map_err(invalid)?);
        }
        Ok(request)
    }
}

/// Follows redirects. Headers and body may hold secrets, so another origin gets neither.
async fn send(outbound: &Outbound, mut request: Request) -> Result<Response, Fault> {
    for _ in 0..=REDIRECTS {
        let mut next = request.try_clone().expect("the body is not a stream");
        let response = outbound.send(request).await?;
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
    Err(Fault("network", format!("The request was redirected more than {REDIRECTS} times.")))
}

async fn read(mut response: Response) -> Result<(StatusCode, String), Fault> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(OutboundError::from)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > RESPONSE_BYTES {
            return Err(Fault("too_large", format!("The answer is longer than {RESPONSE_BYTES} bytes.")));
        }
    }
    Ok((response.status(), String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
}
