//! Encrypts a push so that only its browser can read it (RFC 8291).

use std::ops::Range;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use web_push_native::{Auth, p256::PublicKey};

use crate::{
    accounts::push_devices::Subscription,
    error::{Error, Result},
};

/// Where the header gives the record's size (RFC 8188).
const RECORD_SIZE_AT: Range<usize> = 16..20;
const RECORD_SIZE: u32 = 4_096;

pub struct Keys {
    public: PublicKey,
    auth: Auth,
}

impl Keys {
    pub fn of(subscription: &Subscription) -> Result<Self> {
        let bytes = |text: &str| URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).unwrap_or_default();
        let public = PublicKey::from_sec1_bytes(&bytes(&subscription.p256dh))
            .map_err(|_| Error::invalid("keys.p256dh must be a P-256 public key, in base64url."))?;
        let auth = <[u8; 16]>::try_from(bytes(&subscription.auth))
            .map_err(|_| Error::invalid("keys.auth must be 16 bytes, in base64url."))?;
        Ok(Self { public, auth: auth.into() })
    }

    pub fn encrypt(&self, message: Vec<u8>) -> Result<Vec<u8>> {
        let mut body = web_push_native::encrypt(message, &self.public, &self.auth).map_err(Error::internal)?;
        // The library gives the record's exact size, and RFC 8291 demands a greater one. No key or tag depends on it.
        body[RECORD_SIZE_AT].copy_from_slice(&RECORD_SIZE.to_be_bytes());
        Ok(body)
    }
}
