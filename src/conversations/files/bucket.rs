//! An S3 bucket, as the `AWS_` variables describe it.

use std::{error::Error, time::Duration};

use object_store::{
    ClientConfigKey, RetryConfig,
    aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key},
};
use url::Url;

use crate::outbound::is_loopback;

const ALLOW_HTTP: Key = Key::Client(ClientConfigKey::AllowHttp);
const WHOLE_REQUEST_WAIT: Key = Key::Client(ClientConfigKey::Timeout);
const SILENCE_WAIT: Key = Key::Client(ClientConfigKey::ReadTimeout);

/// Contacts nothing: a store that is down must not keep the chat from starting.
pub fn open(name: &str) -> Result<AmazonS3, Box<dyn Error>> {
    // Somebody is waiting for the answer.
    let retry = RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(20), ..Default::default() };
    let builder = AmazonS3Builder::from_env().with_bucket_name(name).with_retry(retry);
    // Files are deleted one at a time, and not every store has the request for many.
    let builder = builder.with_config(Key::DisableBulkDelete, "true");
    Ok(check_endpoint(time_only_silence(builder))?.build()?)
}

/// The library's timeout covers the whole body, which comes only as fast as the browser takes it.
fn time_only_silence(builder: AmazonS3Builder) -> AmazonS3Builder {
    match [SILENCE_WAIT, WHOLE_REQUEST_WAIT].iter().find_map(|key| builder.get_config_value(key)) {
        Some(wait) => builder.with_config(SILENCE_WAIT, wait).with_config(WHOLE_REQUEST_WAIT, "1day"),
        None => builder,
    }
}

/// The library would find fault with it only at the first file, and not say why.
fn check_endpoint(builder: AmazonS3Builder) -> Result<AmazonS3Builder, Box<dyn Error>> {
    let Some(endpoint) = [Key::S3Endpoint, Key::Endpoint].iter().find_map(|key| builder.get_config_value(key)) else {
        return Ok(builder);
    };
    let allows_http = builder
        .get_config_value(&ALLOW_HTTP)
        .is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "true" | "on" | "yes" | "y"));
    match Url::parse(&endpoint) {
        Ok(url) if url.scheme() == "https" => Ok(builder),
        Ok(url) if url.scheme() == "http" && (allows_http || url.host_str().is_some_and(is_loopback)) => {
            Ok(builder.with_config(ALLOW_HTTP, "true"))
        }
        Ok(url) if url.scheme() == "http" => Err(
            "files would travel unencrypted. Give an https:// endpoint or, on a network that you trust, set AWS_ALLOW_HTTP=true"
                .into(),
        ),
        _ => Err("the endpoint must be a URL, as in AWS_ENDPOINT=https://s3.example.com".into()),
    }
}
