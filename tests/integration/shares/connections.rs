//! Open connections, of which the operating system allows only so many.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpSocket, TcpStream},
};

use super::*;

const TWO: [&str; 2] = ["--connections-per-address", "2"];

/// None if the server closes it without an answer.
async fn connection_from(server: &Server, address: &str) -> Option<TcpStream> {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(format!("{address}:0").parse().unwrap()).unwrap();
    let mut stream = socket.connect(server.url.trim_start_matches("http://").parse().unwrap()).await.unwrap();
    stream.write_all(b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n").await.ok()?;
    stream.read_u8().await.ok().map(|_| stream)
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "only there is all of 127.0.0.0/8 this machine")]
async fn an_address_has_a_share_of_the_connections() {
    let server = Server::start_with(&TWO).await;
    let held =
        [connection_from(&server, "127.0.0.2").await.unwrap(), connection_from(&server, "127.0.0.2").await.unwrap()];
    assert!(connection_from(&server, "127.0.0.2").await.is_none());
    assert!(connection_from(&server, "127.0.0.3").await.is_some());
    drop(held);
    eventually("there is room again", async || connection_from(&server, "127.0.0.2").await).await;
}

#[tokio::test]
async fn the_sockets_that_a_proxy_passes_on_count_for_their_own_address() {
    let server = Server::start_with(&[BEHIND_PROXY, &TWO].concat()).await;
    let held = [visitor_from(&server, GREEDY).await, visitor_from(&server, GREEDY).await];
    let headers = Api::anonymous("").with_header("x-forwarded-for", GREEDY).headers;
    let connect = async || Socket::connect(&format!("{}/socket", server.url), headers.clone()).await.ok();
    assert!(connect().await.is_none());
    visitor_from(&server, ELSEWHERE).await.say("Hello").await;
    drop(held);
    eventually("there is room again", connect).await;
}
