//! Which scope opens which route. A route that is not listed needs `all`, so a new one is closed to narrow tokens.

use axum::http::Method;

use crate::protocol::Scope::{self, *};

const ROUTES: &[(Method, &str, Scope)] = &[
    (Method::GET, "/conversations", ConversationsRead),
    (Method::GET, "/conversations/{id}", ConversationsRead),
    (Method::GET, "/conversations/{id}/entries", ConversationsRead),
    (Method::GET, "/conversations/{id}/pages", ConversationsRead),
    (Method::GET, "/conversations/{id}/reply-route", ConversationsRead),
    (Method::GET, "/attachments/{id}", ConversationsRead),
    (Method::GET, "/tags", ConversationsRead),
    (Method::POST, "/attachments", ConversationsWrite),
    (Method::POST, "/conversations/{id}/join", ConversationsWrite),
    (Method::POST, "/conversations/{id}/leave", ConversationsWrite),
    (Method::POST, "/conversations/{id}/resolve", ConversationsWrite),
    (Method::POST, "/conversations/{id}/undo-resolve", ConversationsWrite),
    (Method::POST, "/conversations/{id}/reopen", ConversationsWrite),
    (Method::POST, "/conversations/{id}/messages", ConversationsWrite),
    (Method::PUT, "/conversations/{id}/tags", ConversationsWrite),
    (Method::PATCH, "/conversations/{id}/tags", ConversationsWrite),
    (Method::PUT, "/conversations/{id}/priority", ConversationsWrite),
    (Method::GET, "/conversations/{id}/functions", FunctionsCall),
    (Method::POST, "/conversations/{id}/calls", FunctionsCall),
    (Method::POST, "/conversations/{id}/tokens", FunctionsCall),
    (Method::GET, "/conversations/{id}/view", FunctionsCall),
    (Method::GET, "/calls/{id}", FunctionsCall),
    (Method::POST, "/calls/{id}/cancel", FunctionsCall),
    (Method::GET, "/calls", AuditRead),
    (Method::GET, "/calls/export", AuditRead),
    (Method::POST, "/sites/{key}/runs", FlowsRun),
    (Method::PUT, "/conversations/{id}/ratings/{rating}", FlowsRun),
    (Method::POST, "/sites/{key}/inbound-mail", MailReceive),
    (Method::GET, "/sites/{key}/report", ReportsRead),
    (Method::GET, "/sites/{key}/report/export", ReportsRead),
    (Method::GET, "/sites/{key}/report/conversations", ConversationsRead),
    (Method::POST, "/sites/{key}/scenario-runs", ScenariosRun),
    (Method::GET, "/sites/{key}/scenario-runs/{id}", ScenariosRun),
    (Method::GET, "/metrics", MetricsRead),
];

/// `route` is a pattern, with or without the API's prefix.
pub fn needed(method: &Method, route: &str) -> Scope {
    let route = route.strip_prefix(super::API_PREFIX).unwrap_or(route);
    ROUTES.iter().find(|listed| (&listed.0, listed.1) == (method, route)).map_or(All, |listed| listed.2)
}
