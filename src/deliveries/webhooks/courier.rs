//! One signed request. The answer's body is never read, so the log cannot show what some other server said.

use std::error::Error;

use reqwest::{Method, Request, StatusCode, header};
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};

use super::endpoints::{self, WebhookChanges};
use crate::{
    db::{Db, Lock, Tx},
    deliveries::{outbox::Attempt, worker::Courier},
    error::Kind,
    outbound::{Outbound, OutboundError},
    protocol::{Delivery, Timestamp, WebhookId},
};

pub struct Sender {
    pub db: Db,
    pub outbound: Outbound,
}

impl Courier for Sender {
    const NAME: &'static str = super::COURIER;

    async fn deliver(&self, delivery: &Delivery) -> Attempt {
        let id = WebhookId::from(delivery.destination.as_str());
        let wanted = id.clone();
        let find = move |tx: &Tx| Ok((endpoints::get_enabled(tx, &wanted)?.url, endpoints::secrets(tx, &wanted)?));
        let (url, secrets) = match self.db.read(find).await {
            Ok(found) => found,
            Err(error) if matches!(error.kind, Kind::NotFound | Kind::Conflict) => {
                return Attempt::GiveUp(error.message);
            }
            Err(error) => return Attempt::TryAgain(error.message),
        };
        let request = match signed_request(&url, &secrets, delivery) {
            Ok(request) => request,
            Err(cause) => return Attempt::GiveUp(format!("The request cannot be made: {cause}.")),
        };
        match self.outbound.send(request).await.map(|response| response.status()) {
            Ok(status) if status.is_success() => Attempt::Delivered(status.to_string()),
            Ok(status @ StatusCode::GONE) => {
                let off = WebhookChanges { enabled: Some(false), ..Default::default() };
                match self.db.write(Lock::Team, move |tx| endpoints::update(tx, None, &id, off)).await {
                    Ok(_) => Attempt::GiveUp(format!("{status}, so the webhook was turned off.")),
                    Err(_) => Attempt::TryAgain(status.to_string()),
                }
            }
            Ok(status) if status.is_redirection() => {
                Attempt::TryAgain(format!("{status}. Redirects are not followed."))
            }
            Ok(status) => Attempt::TryAgain(status.to_string()),
            Err(refused @ OutboundError::NotPublic(_)) => Attempt::GiveUp(refused.to_string()),
            Err(failed) => Attempt::TryAgain(failed.to_string()),
        }
    }
}

fn signed_request(url: &str, secrets: &[String], delivery: &Delivery) -> Result<Request, Box<dyn Error + Send + Sync>> {
    let (id, now_s, body) = (&*delivery.id.0, Timestamp::now().0 / 1000, delivery.payload.to_string());
    let sign = |secret: &String| standardwebhooks::Webhook::new(secret)?.sign(id, now_s, body.as_bytes());
    let signatures = secrets.iter().map(sign).collect::<Result<Vec<_>, _>>()?;

    let mut request = Request::new(Method::POST, url.parse()?);
    let headers = request.headers_mut();
    headers.insert(header::CONTENT_TYPE, "application/json".parse()?);
    headers.insert(HEADER_WEBHOOK_ID, id.parse()?);
    headers.insert(HEADER_WEBHOOK_TIMESTAMP, now_s.into());
    headers.insert(HEADER_WEBHOOK_SIGNATURE, signatures.join(" ").parse()?);
    *request.body_mut() = Some(body.into());
    Ok(request)
}
