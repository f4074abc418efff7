//! Upgrades to the WebSockets, and the beacon that stands in for a page's.

use axum::{
    body::{Body, to_bytes},
    extract::{Request, State},
    http::{HeaderMap, HeaderName, StatusCode, header},
    response::Response,
};

use super::extract::{Path, in_time};
use crate::{
    accounts::{Actor, credentials::Credential},
    app::{App, proxies::Trail},
    error::{Error, Kind, Result},
    protocol::ConversationId,
    socket::{self, Buffers, page::Peer},
};

/// Browsers send no larger one.
const BEACON_BYTES: usize = 64 * 1024;

pub async fn page(State(app): State<App>, trail: Trail, request: Request) -> Result<Response> {
    app.shares.proxies.learn_from_visitor(trail);
    let address = app.shares.proxies.address(trail);
    let peer = Peer { origin: text(request.headers(), header::ORIGIN).to_owned(), address };
    let held = app.shares.hold_connection(address)?;
    socket::accept(request, Some(Buffers::new(app.shares.socket_buffers.clone(), address, held)), move |socket| {
        app.sockets.spawn(socket::page::serve(app.clone(), socket, peer));
    })
}

/// A beacon's body is JSON under any content type, since only `text/plain` needs no preflight.
pub async fn farewell(State(app): State<App>, body: Body) -> Result<StatusCode> {
    let too_large = |_| Error::too_large(format!("A farewell may have at most {BEACON_BYTES} bytes."));
    let body = in_time(to_bytes(body, BEACON_BYTES)).await?.map_err(too_large)?;
    let frames = serde_json::from_slice(&body).map_err(|_| Error::invalid("A farewell is a JSON array of frames."))?;
    socket::farewell::hear(&app, frames).await.map(|()| StatusCode::NO_CONTENT)
}

pub async fn recorder(State(app): State<App>, trail: Trail, request: Request) -> Result<Response> {
    let address = app.shares.proxies.address(trail);
    let held = app.shares.hold_connection(address)?;
    socket::accept(request, Some(Buffers::new(app.shares.socket_buffers.clone(), address, held)), move |socket| {
        app.sockets.spawn(socket::view::recorder::serve(app.clone(), socket));
    })
}

pub async fn console(State(app): State<App>, _: Actor, credential: Credential, request: Request) -> Result<Response> {
    require_own_origin(&app, &credential, request.headers())?;
    socket::accept(request, None, move |socket| {
        app.sockets.spawn(socket::console::serve(app.clone(), socket, credential));
    })
}

pub async fn watcher(
    State(app): State<App>,
    _: Actor,
    credential: Credential,
    Path(id): Path<ConversationId>,
    request: Request,
) -> Result<Response> {
    require_own_origin(&app, &credential, request.headers())?;
    socket::accept(request, None, move |socket| {
        app.sockets.spawn(socket::view::watcher::serve(app.clone(), socket, credential, id));
    })
}

/// CORS does not cover sockets, so any page could otherwise listen in with the member's cookie.
fn require_own_origin(app: &App, credential: &Credential, headers: &HeaderMap) -> Result<()> {
    let origin = text(headers, header::ORIGIN);
    let own = origin == app.public_url
        || origin.split_once("://").is_some_and(|(_, host)| host == text(headers, header::HOST));
    if matches!(credential, Credential::Session(_)) && !own {
        return Err(Error::new(Kind::Forbidden, "csrf", "Only the console's own origin may open this socket."));
    }
    Ok(())
}

pub fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
