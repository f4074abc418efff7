//! What an ID token says, once it is shown to be the provider's and meant for this attempt.

use openidconnect::{
    AdditionalClaims, ClientId, IdToken, IssuerUrl, Nonce,
    core::{
        CoreGenderClaim, CoreIdTokenVerifier, CoreJsonWebKeySet, CoreJweContentEncryptionAlgorithm,
        CoreJwsSigningAlgorithm,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::transport::{failure, quoted};
use crate::{accounts::sso_accounts::SsoAccount, error::Result};

pub(super) const GOOGLE: &str = "https://accounts.google.com";
/// The standard's limit.
const SUBJECT_BYTES: usize = 255;

#[derive(Debug, Serialize, Deserialize)]
struct VendorClaims {
    /// Entra sends no `email_verified`. This says that the owner of the address's domain is verified.
    xms_edov: Option<Value>,
    /// The domain of a Google Workspace account.
    hd: Option<Value>,
}

impl AdditionalClaims for VendorClaims {}

type Token = IdToken<VendorClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;

pub(super) struct Expected {
    pub issuer: IssuerUrl,
    pub client_id: ClientId,
    pub keys: CoreJsonWebKeySet,
    pub nonce: Nonce,
}

/// Also returns whether the token says anything on whether the address is verified.
pub(super) fn verify(token: &str, expected: Expected) -> Result<(SsoAccount, bool)> {
    let refusal = |cause: String| failure(format!("The provider's ID token is not valid ({}).", quoted(&cause)));
    let token = token.parse::<Token>().map_err(|cause| refusal(cause.to_string()))?;
    // With no secret to go by, it takes only signatures by the provider's published keys.
    let verifier =
        CoreIdTokenVerifier::new_public_client(expected.client_id, expected.issuer, expected.keys).allow_any_alg();
    let claims = token.claims(&verifier, &expected.nonce).map_err(|cause| refusal(cause.to_string()))?;

    let (issuer, subject) = (claims.issuer().to_string(), claims.subject().to_string());
    if !(1..=SUBJECT_BYTES).contains(&subject.len()) || subject.contains(char::is_control) {
        return Err(refusal("its subject is unusable".into()));
    }
    let email = claims.email().and_then(|email| address(email));
    let verified = is_verified(&issuer, email.as_deref(), claims.email_verified(), claims.additional_claims());
    Ok((SsoAccount { issuer, subject, email, email_verified: verified == Some(true) }, verified.is_some()))
}

pub(super) fn address(claimed: &str) -> Option<String> {
    (claimed.len() <= 254 && !claimed.contains(char::is_control)).then(|| claimed.to_owned())
}

fn is_verified(issuer: &str, email: Option<&str>, claimed: Option<bool>, vendor: &VendorClaims) -> Option<bool> {
    if issuer == GOOGLE {
        // Google checks an address that it does not host only once, and it may have changed hands since.
        let is_hosted = vendor.hd.is_some() || email.is_some_and(|email| email.ends_with("@gmail.com"));
        return Some(claimed == Some(true) && is_hosted);
    }
    claimed.or(vendor.xms_edov.as_ref().and_then(Value::as_bool))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn google_vouches_only_for_the_addresses_that_it_hosts() {
        for (email, claimed, vendor, expected) in [
            ("ann@gmail.com", Some(true), json!({}), true),
            ("ann@example.com", Some(true), json!({"hd": "example.com"}), true),
            ("ann@example.com", Some(true), json!({}), false),
            ("ann@example.com", Some(false), json!({"hd": "example.com"}), false),
            ("ann@gmail.com", None, json!({"xms_edov": true}), false),
        ] {
            let vendor = serde_json::from_value(vendor).unwrap();
            assert_eq!(is_verified(GOOGLE, Some(email), claimed, &vendor), Some(expected), "{email} {vendor:?}");
        }
    }
}
