//! The server's own key, by which a push service knows it (RFC 8292).
//!
//! The key is made at first use, and kept in the database: every server of a cluster needs it, and the vault may have
//! no key there.

use std::{collections::HashMap, time::Duration};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use parking_lot::Mutex;
use serde_json::json;
use url::Url;

use crate::{
    accounts::members,
    db::{Db, Lock, Tx},
    error::{Error, Result},
    protocol::{Role, Timestamp},
};

/// Half of the most that RFC 8292 allows, which leaves room for a wrong clock either way.
const VALID_FOR: Duration = Duration::from_hours(12);
/// Apple asks that a token not be renewed more often than hourly.
const USED_FOR: Duration = Duration::from_hours(2);
/// The last labels of names that mean nothing outside one network.
const LOCAL_DOMAINS: [&str; 8] = ["localhost", "local", "localdomain", "internal", "lan", "arpa", "test", "invalid"];

/// As browsers take it for `applicationServerKey`.
pub async fn public_key(db: &Db) -> Result<String> {
    public_half(&private_key(db).await?)
}

async fn private_key(db: &Db) -> Result<Vec<u8>> {
    const READ: &str = "SELECT private_key FROM push_key";
    let make = |tx: &Tx| {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).and_then(|pair| pair.to_pkcs8v1());
        let key = URL_SAFE_NO_PAD.encode(pair.map_err(Error::internal)?);
        tx.execute("INSERT INTO push_key (id, private_key) VALUES (1, ?1) ON CONFLICT DO NOTHING", &[&key])?;
        tx.one(READ, &[], |row| row.get("private_key"))
    };
    let key: String = match db.look_up(|tx| tx.optional(READ, &[], |row| row.get("private_key"))).await? {
        Some(key) => key,
        None => db.write(Lock::Team, make).await?,
    };
    URL_SAFE_NO_PAD.decode(key).map_err(Error::internal)
}

fn public_half(private_key: &[u8]) -> Result<String> {
    let pair = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, private_key).map_err(Error::internal)?;
    Ok(URL_SAFE_NO_PAD.encode(pair.public_key()))
}

pub struct Signer {
    public_url: String,
    /// By the origin of their push service, each with when it was made.
    headers: Mutex<HashMap<String, (String, Timestamp)>>,
}

impl Signer {
    pub fn new(public_url: &str) -> Self {
        Self { public_url: public_url.into(), headers: Mutex::default() }
    }

    /// The `Authorization` header for a request to this endpoint.
    pub async fn authorization(&self, db: &Db, endpoint: &Url) -> Result<String> {
        let (audience, now) = (endpoint.origin().ascii_serialization(), Timestamp::now());
        self.headers.lock().retain(|_, (_, made_at)| *made_at + USED_FOR > now);
        let known = self.headers.lock().get(&audience).cloned();
        if let Some((header, _)) = known {
            return Ok(header);
        }
        let (key, team) = (private_key(db).await?, db.look_up(members::list).await?);
        let admins = team.iter().filter(|member| member.role == Role::Admin).map(|admin| admin.email.as_str());
        let claims =
            json!({"aud": audience, "exp": (now + VALID_FOR).0 / 1000, "sub": subject(&self.public_url, admins)});
        let token = jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, &EncodingKey::from_ec_der(&key));
        let header = format!("vapid t={}, k={}", token.map_err(Error::internal)?, public_half(&key)?);
        Ok(self.headers.lock().entry(audience).or_insert((header, now)).0.clone())
    }
}

/// How a push service's operator can reach ours. It must be an `https:` or `mailto:` address, and Apple refuses one
/// that is local. If there is no better one, the other services still take that.
fn subject<'a>(public_url: &str, admins: impl Iterator<Item = &'a str>) -> String {
    let is_public = |domain: &str| domain.rsplit_once('.').is_some_and(|(_, last)| !LOCAL_DOMAINS.contains(&last));
    let url = Url::parse(public_url).ok().filter(|url| url.scheme() == "https");
    if let Some(domain) = url.as_ref().and_then(Url::domain).filter(|domain| is_public(domain)) {
        return format!("https://{domain}");
    }
    let address = admins.min_by_key(|address| !address.rsplit_once('@').is_some_and(|(_, domain)| is_public(domain)));
    address.map_or_else(|| public_url.into(), |address| format!("mailto:{address}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subject_is_never_local_if_anything_else_is_known() {
        let admins = ["root@localhost", "ann@example.com", "bo@example.com"];
        assert_eq!(subject("https://chat.example.com:8443", admins.into_iter()), "https://chat.example.com");
        for local in ["http://chat.example.com", "https://localhost", "https://chat.local", "https://192.0.2.1"] {
            assert_eq!(subject(local, admins.into_iter()), "mailto:ann@example.com", "{local}");
        }
        assert_eq!(subject("http://localhost:8080", admins.into_iter().take(1)), "mailto:root@localhost");
    }
}
