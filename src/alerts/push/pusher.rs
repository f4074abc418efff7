//! One request to a push service, and what its answer means.

use std::{sync::Arc, time::Duration};

use reqwest::{
    Method, Request, Response, StatusCode,
    header::{self, HeaderValue},
};
use serde::Deserialize;
use tokio::time::timeout;
use url::Url;

use super::{encryption::Keys, vapid::Signer};
use crate::{
    accounts::push_devices::{self, Device, Subscription},
    alerts::words,
    db::{Db, Lock, Tx},
    error::{Error, Result},
    outbound::{Outbound, OutboundError, is_secure, retry_after},
    protocol::{Alert, AlertKind},
};

const ENDPOINT_BYTES: usize = 2_048;
const ANSWER_WAIT: Duration = Duration::from_secs(10);
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(1);
const TEST_LIFETIME: Duration = Duration::from_mins(1);
const REASON_CHARS: usize = 40;

#[derive(Clone)]
pub struct Pusher {
    db: Db,
    outbound: Outbound,
    signer: Arc<Signer>,
}

pub(super) enum Outcome {
    Accepted,
    /// The subscription has ended for good.
    Gone,
    Refused(String),
    TryAgain {
        error: String,
        not_before: Duration,
    },
}

/// All that can be told without sending. A name that resolves inward is refused when a push is sent.
pub fn check_subscription(outbound: &Outbound, subscription: &Subscription) -> Result<()> {
    let url = Url::parse(&subscription.endpoint)
        .ok()
        .filter(is_secure)
        .filter(|url| url.username().is_empty() && url.password().is_none())
        .filter(|_| subscription.endpoint.len() <= ENDPOINT_BYTES && !subscription.endpoint.contains(char::is_control))
        .ok_or_else(|| {
            Error::invalid(format!(
                "The endpoint must be an https address of at most {ENDPOINT_BYTES} bytes, with no password."
            ))
        })?;
    outbound.check(&url).map_err(|refused| Error::invalid(refused.to_string()))?;
    Keys::of(subscription).map(drop)
}

impl Pusher {
    pub fn new(db: Db, outbound: Outbound, public_url: &str) -> Self {
        Self { db, outbound, signer: Arc::new(Signer::new(public_url)) }
    }

    /// Tries once, now. Returns why it failed, if it did.
    pub async fn test(&self, device: Device) -> Result<Option<String>> {
        let outcome = self.send(&device, &words::test(&device.member), TEST_LIFETIME).await?;
        let error = outcome.error().map(str::to_owned);
        self.db.write(Lock::Nothing, move |tx| outcome.note(tx, &device)).await.map(|()| error)
    }

    /// The service keeps it for `lifetime` while the device is offline.
    pub(super) async fn send(&self, device: &Device, alert: &Alert, lifetime: Duration) -> Result<Outcome> {
        let request = self.request(&device.subscription, alert, lifetime).await?;
        let try_again = |error| Outcome::TryAgain { error, not_before: Duration::ZERO };
        let exchange = async {
            match self.outbound.send(request).await {
                Ok(response) => Outcome::of(response).await,
                Err(refused @ OutboundError::NotPublic(_)) => Outcome::Refused(refused.to_string()),
                Err(failed) => try_again(failed.to_string()),
            }
        };
        let outcome = timeout(ANSWER_WAIT, exchange).await.unwrap_or_else(|_| {
            try_again(format!("The push service did not answer within {} seconds.", ANSWER_WAIT.as_secs()))
        });
        let label = if outcome.error().is_none() { "delivered" } else { "failed" };
        metrics::counter!("pagehand_delivery_attempts_total", "channel" => "push", "outcome" => label).increment(1);
        if let Some(error) = outcome.error() {
            tracing::info!(device = %device.id, error, "a push did not succeed");
        }
        Ok(outcome)
    }

    /// It has no `Topic`: Apple refuses many that RFC 8030 allows, and the alert's tag does that work on the device.
    async fn request(&self, to: &Subscription, alert: &Alert, lifetime: Duration) -> Result<Request> {
        let endpoint = Url::parse(&to.endpoint).map_err(Error::internal)?;
        let authorization = self.signer.authorization(&self.db, &endpoint).await?;
        // A phone that saves power holds back all but the urgent.
        let urgency = if alert.kind == AlertKind::Mention { "normal" } else { "high" };
        let mut request = Request::new(Method::POST, endpoint);
        let headers = request.headers_mut();
        headers.insert(header::AUTHORIZATION, authorization.parse().map_err(Error::internal)?);
        headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("aes128gcm"));
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/octet-stream"));
        headers.insert("ttl", lifetime.as_secs().max(1).into());
        headers.insert("urgency", HeaderValue::from_static(urgency));
        let message = serde_json::to_vec(alert).map_err(Error::internal)?;
        *request.body_mut() = Some(Keys::of(to)?.encrypt(message)?.into());
        Ok(request)
    }
}

impl Outcome {
    async fn of(response: Response) -> Self {
        let status = response.status();
        if status.is_success() {
            return Self::Accepted;
        }
        if matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE) {
            return Self::Gone;
        }
        let asked = retry_after(response.headers()).unwrap_or_default().min(LONGEST_RETRY_AFTER);
        let reason = reason(response).await.map(|reason| format!(" ({reason})")).unwrap_or_default();
        let error = format!("The push service answered {status}{reason}.");
        // Microsoft's service throttles with 406.
        match status.as_u16() {
            406 | 408 | 429 | 500.. => Self::TryAgain { error, not_before: asked },
            _ => Self::Refused(error),
        }
    }

    fn error(&self) -> Option<&str> {
        match self {
            Self::Accepted => None,
            Self::Gone => Some("This device no longer takes notifications. Turn them on there again."),
            Self::Refused(error) | Self::TryAgain { error, .. } => Some(error),
        }
    }

    pub fn note(&self, tx: &Tx, device: &Device) -> Result<()> {
        match self {
            Self::Accepted => push_devices::note_sent(tx, device),
            Self::Gone => push_devices::remove(tx, device),
            Self::Refused(error) | Self::TryAgain { error, .. } => push_devices::note_failure(tx, device, error),
        }
    }
}

/// Apple's word for a refusal, such as `BadJwtToken`. Nothing else of an answer is shown, since a member chose the address.
async fn reason(mut response: Response) -> Option<String> {
    #[derive(Deserialize)]
    struct Refusal {
        reason: String,
    }
    let Refusal { reason } = serde_json::from_slice(&response.chunk().await.ok()??).ok()?;
    let is_word = (1..=REASON_CHARS).contains(&reason.len()) && reason.chars().all(|char| char.is_ascii_alphabetic());
    is_word.then_some(reason)
}
