//! Verified identity: a JWT that the site's backend signs with the site's identity secret.

use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    db::Tx,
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

pub fn verify(tx: &Tx, site: &SiteKey, jwt: &str) -> Result<User> {
    if jwt.len() > limits::PAGE_DATA_BYTES {
        return Err(invalid(&format!("it is longer than {} bytes", limits::PAGE_DATA_BYTES)));
    }
    let secret: String =
        tx.one("SELECT identity_secret FROM sites WHERE key = ?1", &[site], |row| row.get("identity_secret"))?;
    let claims = decode(jwt, &secret).map_err(|error| match error.kind() {
        ErrorKind::ExpiredSignature => {
            Error::new(Kind::Unauthenticated, "user_token_expired", "The user token has expired. Set a fresh one.")
        }
        ErrorKind::InvalidSignature => invalid("it was not signed with this site's identity secret"),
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

fn decode(jwt: &str, secret: &str) -> jsonwebtoken::errors::Result<Claims> {
    let mut rules = Validation::new(Algorithm::HS256);
    rules.validate_nbf = true;
    // The secret belongs to one site, so it already names the audience.
    rules.validate_aud = false;
    Ok(jsonwebtoken::decode(jwt, &DecodingKey::from_secret(secret.as_bytes())?, &rules)?.claims)
}

fn invalid(reason: &str) -> Error {
    Error::new(Kind::Unauthenticated, "user_token_invalid", format!("The user token was refused: {reason}."))
}
