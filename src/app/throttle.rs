//! Rate limits, kept in this server's memory.

use std::{hash::Hash, net::IpAddr, num::NonZeroU32};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};

use super::config::Config;
use crate::{
    error::{Error, Kind, Result},
    protocol::{SiteKey, VisitorId},
};

const SIGN_INS_PER_ADDRESS: NonZeroU32 = NonZeroU32::new(30).unwrap();
const SIGN_INS_PER_ACCOUNT: NonZeroU32 = NonZeroU32::new(10).unwrap();
const CATALOGUE_WRITES_PER_SET: NonZeroU32 = NonZeroU32::new(12).unwrap();
const CATALOGUE_WRITES_PER_SITE: NonZeroU32 = NonZeroU32::new(60).unwrap();
const UPLOADS_PER_HOUR: NonZeroU32 = NonZeroU32::new(120).unwrap();

pub struct Throttles {
    pub frames: Throttle<VisitorId>,
    pub new_visitors: Throttle<IpAddr>,
    pub uploads: Throttle<IpAddr>,
    pub sign_ins_by_address: Throttle<IpAddr>,
    pub sign_ins_by_account: Throttle<String>,
    catalogue_by_set: Throttle<(SiteKey, [u8; 32])>,
    catalogue_by_site: Throttle<SiteKey>,
}

impl Throttles {
    pub fn new(config: &Config) -> Self {
        let Config { frames_per_second, frame_burst, new_visitors_per_minute, .. } = *config;
        Self {
            frames: Throttle::new(
                Quota::per_second(frames_per_second).allow_burst(frame_burst),
                format!("A visitor may send {frames_per_second} frames a second, in bursts of {frame_burst}."),
            ),
            new_visitors: Throttle::new(
                Quota::per_minute(new_visitors_per_minute),
                format!("One address may bring {new_visitors_per_minute} new visitors a minute."),
            ),
            catalogue_by_set: Throttle::new(
                Quota::per_hour(CATALOGUE_WRITES_PER_SET).allow_burst(NonZeroU32::MIN),
                String::new(),
            ),
            catalogue_by_site: Throttle::new(Quota::per_minute(CATALOGUE_WRITES_PER_SITE), String::new()),
            uploads: Throttle::new(
                Quota::per_hour(UPLOADS_PER_HOUR),
                format!("Visitors at one address may upload {UPLOADS_PER_HOUR} files an hour."),
            ),
            sign_ins_by_address: Throttle::new(
                Quota::per_minute(SIGN_INS_PER_ADDRESS),
                "Too many attempts to sign in from this address. Wait a minute.".into(),
            ),
            sign_ins_by_account: Throttle::new(
                Quota::per_minute(SIGN_INS_PER_ACCOUNT),
                "Too many attempts to sign in to this account. Wait a minute.".into(),
            ),
        }
    }

    /// Whether to write what has this hash to the site's catalogue. Nearly every page declares what just was.
    pub fn worth_cataloguing(&self, site: &SiteKey, hash: [u8; 32]) -> bool {
        self.catalogue_by_set.check(&(site.clone(), hash)).and_then(|()| self.catalogue_by_site.check(site)).is_ok()
    }

    pub fn forget_idle(&self) {
        self.catalogue_by_set.forget_idle();
        self.frames.forget_idle();
        self.new_visitors.forget_idle();
        self.uploads.forget_idle();
        self.sign_ins_by_address.forget_idle();
        self.sign_ins_by_account.forget_idle();
    }
}

pub struct Throttle<K: Clone + Hash + Eq> {
    limiter: DefaultKeyedRateLimiter<K>,
    refusal: String,
}

impl<K: Clone + Hash + Eq> Throttle<K> {
    fn new(quota: Quota, refusal: String) -> Self {
        Self { limiter: RateLimiter::keyed(quota), refusal }
    }

    pub fn check(&self, key: &K) -> Result<()> {
        self.limiter.check_key(key).map_err(|refused| {
            let retry_in = refused.wait_time_from(self.limiter.clock().now());
            Error::new(Kind::RateLimited { retry_in }, "rate_limited", &self.refusal)
        })
    }

    fn forget_idle(&self) {
        self.limiter.retain_recent();
        self.limiter.shrink_to_fit();
    }
}
