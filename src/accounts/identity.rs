//! Verified identity: a JWT that the site's backend signs with the site's identity secret.

use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{actor::Actor, admin_log, secret, sites};
use crate::{
    broker::{Notice, Topic},
    db::{Row, Tx},
    error::{Error, Kind, Result},
    protocol::{SiteKey, User, limits},
};

const USER_ID_CHARS: usize = 255;

#[derive(Deserialize)]
struct Claims {
    sub: String,
    name: Option<String>,
    email: Option<String>,
    data: Option<Map<String, Value>>,
}

/// A site's current identity secret, and then the previous one until it is retired.
#[derive(Hash)]
pub(super) struct Secrets(Vec<String>);

/// Tells one secret from another, and gives neither away.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Signer([u8; 8]);

impl Signer {
    fn of(secret: &str) -> Self {
        let digest = Sha256::digest(secret);
        Self(std::array::from_fn(|index| digest[index]))
    }
}

impl Secrets {
    pub(super) const COLUMNS: &str = "identity_secret, previous_identity_secret";

    pub(super) fn from_row(row: &Row) -> Result<Self> {
        let both: [Option<String>; 2] = [row.get("identity_secret")?, row.get("previous_identity_secret")?];
        Ok(Self(both.into_iter().flatten().collect()))
    }

    pub fn include(&self, signer: Signer) -> bool {
        self.0.iter().any(|secret| Signer::of(secret) == signer)
    }

    pub fn verify(&self, jwt: &str) -> Result<(User, Signer)> {
        self.read(jwt, true)
    }

    fn read(&self, jwt: &str, must_be_current: bool) -> Result<(User, Signer)> {
        if jwt.len() > limits::PAGE_DATA_BYTES {
            return Err(invalid(&format!("it is longer than {} bytes", limits::PAGE_DATA_BYTES)));
        }
        for secret in &self.0 {
            match decode(jwt, secret, must_be_current) {
                Err(error) if matches!(error.kind(), ErrorKind::InvalidSignature) => {}
                claims => return Ok((user(claims)?, Signer::of(secret))),
            }
        }
        Err(invalid("it was not signed with this site's identity secret"))
    }
}

/// For the last words of a socket, which may have outlived its JWT. They let nobody read anything.
pub fn verify_even_if_expired(tx: &Tx, site: &SiteKey, jwt: &str) -> Result<User> {
    let sql = format!("SELECT {} FROM sites WHERE key = ?1", Secrets::COLUMNS);
    tx.one(&sql, &[site], Secrets::from_row)?.read(jwt, false).map(|(user, _)| user)
}

fn user(claims: jsonwebtoken::errors::Result<Claims>) -> Result<User> {
    let claims = claims.map_err(|error| match error.kind() {
        ErrorKind::ExpiredSignature => {
            Error::new(Kind::Unauthenticated, "user_token_expired", "The user token has expired. Set a fresh one.")
        }
        ErrorKind::InvalidAlgorithm => invalid("its algorithm is not HS256"),
        ErrorKind::MissingRequiredClaim(claim) => invalid(&format!("it has no usable \"{claim}\" claim")),
        ErrorKind::Json(cause) => {
            invalid(&format!("\"sub\", \"name\" and \"email\" must be strings, and \"data\" an object ({cause})"))
        }
        _ => invalid(&error.to_string()),
    })?;
    if !(1..=USER_ID_CHARS).contains(&claims.sub.chars().count()) {
        return Err(invalid(&format!("\"sub\" must have 1 to {USER_ID_CHARS} characters")));
    }
    Ok(User { id: claims.sub, name: claims.name, email: claims.email, data: claims.data.unwrap_or_default() })
}

/// Returns a new secret. The current one goes on working until it is retired, or the secret is rotated again.
pub fn rotate_secret(tx: &Tx, by: &Actor, site: &SiteKey) -> Result<String> {
    let (site, secret) = (sites::get(tx, site)?.key, secret::generate(sites::IDENTITY_SECRET_PREFIX));
    tx.execute(
        "UPDATE sites SET previous_identity_secret = identity_secret, identity_secret = ?2 WHERE key = ?1",
        &[&site, &secret],
    )?;
    tx.publish(Topic::Sites, Notice::Changed);
    admin_log::record(tx, Some(by), "identity_secret.rotated", json!({"site": site}))?;
    Ok(secret)
}

pub fn retire_previous_secret(tx: &Tx, by: &Actor, site: &SiteKey) -> Result<()> {
    tx.execute("UPDATE sites SET previous_identity_secret = NULL WHERE key = ?1", &[&sites::get(tx, site)?.key])?;
    tx.publish(Topic::Sites, Notice::Changed);
    admin_log::record(tx, Some(by), "identity_secret.retired", json!({"site": site}))
}

fn decode(jwt: &str, secret: &str, must_be_current: bool) -> jsonwebtoken::errors::Result<Claims> {
    let mut rules = Validation::new(Algorithm::HS256);
    rules.validate_nbf = true;
    rules.validate_exp = must_be_current;
    // The secret belongs to one site, so it already names the audience.
    rules.validate_aud = false;
    Ok(jsonwebtoken::decode(jwt, &DecodingKey::from_secret(secret.as_bytes())?, &rules)?.claims)
}

fn invalid(reason: &str) -> Error {
    Error::new(Kind::Unauthenticated, "user_token_invalid", format!("The user token was refused: {reason}."))
}
