//! Accepts connections. Unlike `axum::serve`, it closes those that never finish a request.

use std::{net::SocketAddr, pin::Pin, time::Duration};

use axum::{Router, extract::ConnectInfo, http::HeaderMap, serve::Listener};
use futures_util::FutureExt;
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{copy, sink},
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::app::App;

const FIRST_BYTE_WAIT: Duration = Duration::from_secs(10);
/// It includes the time between two requests, so it is longer than load balancers keep a connection idle.
const HEADERS_WAIT: Duration = Duration::from_secs(125);
const LINGER: Duration = Duration::from_secs(30);
const HEADERS_BYTES: usize = 64 * 1024;

/// Returns once the server is closing and the requests under way are answered.
pub async fn serve(mut listener: TcpListener, router: Router, app: App) {
    let (connections, closing) = (TaskTracker::new(), &app.closing);
    while let Some((stream, peer)) = closing.run_until_cancelled(Listener::accept(&mut listener)).await {
        let proxies = &app.shares.proxies;
        let address = proxies.address(proxies.follow(peer.ip(), &HeaderMap::new()));
        let Ok(held) = app.shares.hold_connection(address) else { continue };
        connections.spawn(converse(stream, peer, router.clone(), closing.clone()).map(|()| drop(held)));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(stream: TcpStream, peer: SocketAddr, router: Router, closing: CancellationToken) {
    let first_byte = async { timeout(FIRST_BYTE_WAIT, stream.peek(&mut [0])).await };
    let Some(Ok(Ok(_))) = closing.run_until_cancelled(first_byte).await else { return };
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADERS_WAIT).max_buf_size(HEADERS_BYTES);
    let mut connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
    match closing.run_until_cancelled(&mut connection).await {
        None => {
            Pin::new(&mut connection).graceful_shutdown();
            let _ = connection.await;
        }
        // A refused request may still be sending its body. To close now would reset the connection, and lose the answer.
        Some(Ok(())) => {
            let Some(mut stream) = connection.into_parts().map(|parts| parts.io.into_inner()) else { return };
            closing.run_until_cancelled(timeout(LINGER, copy(&mut stream, &mut sink()))).await;
        }
        Some(Err(_)) => {}
    }
}
