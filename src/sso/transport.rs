//! Requests to the provider: encrypted, through the outbound guard, and bounded in time and size.

use std::time::Duration;

use futures_util::future::BoxFuture;
use openidconnect::{AsyncHttpClient, HttpRequest, HttpResponse};
use reqwest::{Method, Request, StatusCode};
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use url::Url;

use crate::{
    error::{Error, Kind, Result},
    outbound::{Outbound, OutboundError, is_secure},
    protocol::limits,
};

const ANSWER_WAIT: Duration = Duration::from_secs(10);
const ANSWER_BYTES: usize = 512 * 1024;
const QUOTED_CHARS: usize = 300;

#[derive(Clone)]
pub(super) struct Transport(pub Outbound);

impl Transport {
    /// `what` names the document in an error.
    pub async fn get<T: DeserializeOwned>(&self, what: &str, url: &Url) -> Result<T> {
        let answer = self.send(Request::new(Method::GET, url.clone())).await?;
        let missing = |reason: String| failure(format!("There is no {what} at {url}: {reason}. Check the issuer."));
        if answer.status() != StatusCode::OK {
            return Err(missing(format!("it answered with the status {}", answer.status().as_u16())));
        }
        serde_json::from_slice(answer.body()).map_err(|cause| match cause.is_data() {
            true => missing(quoted(&cause.to_string())),
            false => missing("its answer is not JSON".into()),
        })
    }

    async fn send(&self, request: Request) -> Result<HttpResponse> {
        require_encrypted(request.url())?;
        match timeout(ANSWER_WAIT, self.answer_to(request)).await {
            Ok(answer) => answer.map_err(|cause| failure(format!("The provider cannot be reached. {cause}"))),
            Err(_) => Err(failure(format!("The provider did not answer within {} seconds.", ANSWER_WAIT.as_secs()))),
        }
    }

    async fn answer_to(&self, request: Request) -> Result<HttpResponse, OutboundError> {
        let (mut response, mut answer) = (self.0.send(request).await?, HttpResponse::default());
        *answer.status_mut() = response.status();
        answer.headers_mut().clone_from(response.headers());
        while let Some(chunk) = response.chunk().await? {
            if answer.body().len() + chunk.len() > ANSWER_BYTES {
                return Err(OutboundError::Failed("the answer is too large".into()));
            }
            answer.body_mut().extend_from_slice(&chunk);
        }
        Ok(answer)
    }
}

impl<'c> AsyncHttpClient<'c> for Transport {
    type Error = Error;
    type Future = BoxFuture<'static, Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        let this = self.clone();
        Box::pin(async move {
            let request = Request::try_from(request).map_err(|_| failure("The provider names an invalid address."))?;
            this.send(request).await
        })
    }
}

/// Plain HTTP will do for a provider on this machine.
pub(super) fn require_encrypted(url: &Url) -> Result<()> {
    if is_secure(url) {
        return Ok(());
    }
    Err(failure(format!("The provider's addresses must begin with https://, and {} does not.", quoted(url.as_str()))))
}

pub(super) fn failure(message: impl Into<String>) -> Error {
    Error::new(Kind::Invalid, "sso_failed", message)
}

/// The provider's words, fit to stand in a sentence.
pub(super) fn quoted(text: &str) -> String {
    limits::cut(text.split(char::is_control).next().unwrap_or_default().trim_end_matches('.'), QUOTED_CHARS)
}
