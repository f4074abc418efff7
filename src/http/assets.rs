//! The widget and the console, as built into the binary.

use axum::{
    Router,
    extract::{Path, RawQuery},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use rust_embed::{Embed, EmbeddedFile};
use tower_http::compression::CompressionLayer;

use super::sockets::text;
use crate::{
    app::App,
    error::{Error, Result},
};

const CONSOLE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    font-src 'self'; connect-src 'self'; frame-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; \
    form-action 'self'; frame-ancestors 'none'";
/// `web/player/policy.ts` narrows this to one site's hosts, and to no scripts, before a copy is drawn.
const PLAYER_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'unsafe-inline' http: https:; \
    img-src data: http: https:; font-src data: http: https:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

const BRIEFLY: &str = "public, max-age=300";
const FOR_GOOD: &str = "public, max-age=31536000, immutable";

#[derive(Embed)]
#[folder = "web/dist"]
struct Built;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/widget.js", get(async |headers| script(Built::get("widget.js"), BRIEFLY, &headers)))
        .route("/chat.js", get(chat_script))
        .route("/webmcp.js", get(async |headers| script(Built::get("webmcp.js"), BRIEFLY, &headers)))
        .route("/functions.js", get(async |headers| script(Built::get("functions.js"), BRIEFLY, &headers)))
        .route("/page-help.js", get(async |query, headers| fingerprinted("page-help.js", query, &headers)))
        .route("/recorder.js", get(async |headers| script(Built::get("recorder.js"), "no-cache", &headers)))
        .route("/player.html", get(player))
        .route("/player.js", get(async |headers| respond(Built::get("player/player.js"), "no-cache", &headers)))
        .route("/manifest.webmanifest", get(async |headers| console_file("manifest.webmanifest", &headers)))
        // A worker serves only the addresses below its own, so it cannot be among the assets.
        .route("/service-worker.js", get(async |headers| console_file("service-worker.js", &headers)))
        .route("/assets/{*file}", get(console_asset))
        .fallback(get(console))
        .layer(CompressionLayer::new())
}

/// A script for other sites' pages, whatever their cross-origin policies.
fn script(file: Option<EmbeddedFile>, caching: &str, request: &HeaderMap) -> Result<Response> {
    let headers = [("access-control-allow-origin", "*"), ("cross-origin-resource-policy", "cross-origin")];
    Ok((headers, respond(file, caching, request)?).into_response())
}

/// A script asks for its second half with the fingerprint of the one that it was built with. One from another release
/// gets this release's too, but no cache may keep that under the other's fingerprint.
fn fingerprinted(name: &str, RawQuery(query): RawQuery, request: &HeaderMap) -> Result<Response> {
    let file = Built::get(name);
    let is_current = file.as_ref().is_some_and(|file| query == Some(format!("v={}", fingerprint(file))));
    script(file, if is_current { FOR_GOOD } else { "no-cache" }, request)
}

/// Its extras share its path, which a site's proxy or Content-Security-Policy may have been told by name.
async fn chat_script(RawQuery(query): RawQuery, request: HeaderMap) -> Result<Response> {
    let is_extras = query.as_ref().is_some_and(|query| query.starts_with("extras"));
    fingerprinted(if is_extras { "extras.js" } else { "chat.js" }, RawQuery(query), &request)
}

async fn console_asset(Path(file): Path<String>, request: HeaderMap) -> Result<Response> {
    console_file(&format!("assets/{file}"), &request)
}

/// File names stay the same from one release to the next, so browsers must ask each time.
fn console_file(name: &str, request: &HeaderMap) -> Result<Response> {
    respond(Built::get(&format!("console/{name}")), "no-cache", request)
}

async fn console(request: HeaderMap) -> Result<Response> {
    let headers = [(header::CONTENT_SECURITY_POLICY, CONSOLE_POLICY), (header::REFERRER_POLICY, "same-origin")];
    Ok((headers, console_file("index.html", &request)?).into_response())
}

/// The console's frame for a live view. Either of the last two headers keeps the member's cookies from other hosts, and
/// the last also gives the frame a process of its own, in the browsers that know them.
async fn player(request: HeaderMap) -> Result<Response> {
    let headers = [
        ("content-security-policy", PLAYER_POLICY),
        ("referrer-policy", "no-referrer"),
        ("x-dns-prefetch-control", "off"),
        ("cross-origin-embedder-policy", "credentialless"),
        ("document-isolation-policy", "isolate-and-credentialless"),
    ];
    Ok((headers, respond(Built::get("player/index.html"), "no-cache", &request)?).into_response())
}

pub fn respond(file: Option<EmbeddedFile>, caching: &str, request: &HeaderMap) -> Result<Response> {
    let file = file.ok_or_else(|| Error::not_found("file"))?;
    let tag = format!("W/\"{}\"", fingerprint(&file));
    let headers = [(header::ETAG, tag.as_str()), (header::CACHE_CONTROL, caching)];
    if text(request, header::IF_NONE_MATCH).contains(&tag) {
        return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    let media_type = match file.metadata.mimetype() {
        // A script would otherwise be read in the encoding of the page that embeds it.
        text if text.starts_with("text/") => format!("{text}; charset=utf-8"),
        other => other.to_owned(),
    };
    Ok((headers, [(header::CONTENT_TYPE, media_type)], file.data).into_response())
}

/// `web/pair.vite.ts` computes the same.
fn fingerprint(file: &EmbeddedFile) -> String {
    URL_SAFE_NO_PAD.encode(&file.metadata.sha256_hash()[..12])
}
