//! The metrics that `/metrics` shows. No label holds anything that a client chose, so their number is bounded.

use std::time::Duration;

use axum::http::{Method, StatusCode};
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use crate::error::{Error, Result};

const BUCKETS_S: [f64; 12] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, 300.0];

pub fn install() -> Result<PrometheusHandle> {
    let builder = PrometheusBuilder::new().set_buckets(&BUCKETS_S);
    let handle = builder.and_then(PrometheusBuilder::install_recorder).map_err(Error::internal)?;
    describe_counter!("pagehand_http_requests_total", "HTTP requests that were answered.");
    describe_histogram!("pagehand_http_request_duration_seconds", "Time until the answer's headers were ready.");
    describe_counter!("pagehand_calls_total", "Calls that reached a final status.");
    describe_histogram!("pagehand_call_duration_seconds", "Time from a call's request to its final status.");
    describe_counter!("pagehand_delivery_attempts_total", "Tries to send a webhook or a mail.");
    describe_counter!("pagehand_job_failures_total", "Failures of background jobs.");
    describe_counter!("pagehand_share_refusals_total", "Times that somebody had used up their share.");
    describe_gauge!("pagehand_deliveries_pending", "Deliveries in the outbox that are not yet sent or given up.");
    describe_gauge!("pagehand_sockets", "Open sockets of pages and consoles.");
    Ok(handle)
}

/// `route` is the pattern that matched.
pub fn count_request(method: &Method, route: Option<&str>, status: StatusCode, duration: Duration) {
    let known = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"].into_iter().find(|known| method == known);
    let route = route.unwrap_or("other");
    let (method, status) = (known.unwrap_or("other"), status.as_str().to_owned());
    counter!("pagehand_http_requests_total", "method" => method, "route" => route.to_owned(), "status" => status)
        .increment(1);
    histogram!("pagehand_http_request_duration_seconds", "route" => route.to_owned()).record(duration);
}
