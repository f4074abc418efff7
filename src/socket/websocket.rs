//! A WebSocket that holds no buffer while it is idle, which is nearly always.
//!
//! tungstenite's buffers keep the size of the largest frame that they have held. So its codec lives only while a frame
//! is under way, and is made anew for the next.

use std::{
    future::poll_fn,
    io,
    pin::Pin,
    task::{Context, Poll, Waker},
    time::Duration,
};

use axum::{body::Body, extract::Request, response::Response};
use hyper_util::rt::TokioIo;
use tokio::{
    io::{AsyncRead, AsyncWriteExt, ReadBuf},
    net::TcpStream,
    task::{coop::consume_budget, yield_now},
    time::timeout,
};
use tungstenite::{
    Message,
    handshake::server::create_response_with_body,
    protocol::{Role, WebSocketConfig, WebSocketContext, frame::FrameHeader},
};

use super::buffers::Buffers;
use crate::{
    error::Error,
    protocol::{VisitorId, limits},
};

const READ_BYTES: usize = 4096;
/// Past this, a sender waits for the other end to read.
const UNSENT_BYTES: usize = 32 * 1024;
const SEND_WAIT: Duration = Duration::from_secs(20);
const CLOSE_WAIT: Duration = Duration::from_secs(1);

/// The socket is closed, broken, silent, too slow, or past its share of memory.
pub struct Gone;

pub struct WebSocket {
    tcp: Tcp,
    codec: Option<Box<WebSocketContext>>,
    unsent_bytes: usize,
    /// The most that the codec has held, and so the size of its buffers.
    codec_bytes: usize,
    /// None for a console.
    buffers: Option<Buffers>,
}

/// Never blocks.
struct Tcp {
    stream: TcpStream,
    /// Read, but not yet returned in a message. Never too low: a message in fragments leaves it too high for good.
    unparsed_bytes: usize,
}

/// Returns the handshake's answer. Once that is sent, `then` gets the socket.
pub fn accept(
    mut request: Request,
    buffers: Option<Buffers>,
    then: impl FnOnce(WebSocket) + Send + 'static,
) -> Result<Response, Error> {
    let response = create_response_with_body(&request, Body::empty)
        .map_err(|cause| Error::invalid(format!("This route is a WebSocket. {cause}.")))?;
    let upgrade = hyper::upgrade::on(&mut request);
    tokio::spawn(async move {
        if let Ok(Ok(parts)) = upgrade.await.map(|upgraded| upgraded.downcast::<TokioIo<TcpStream>>()) {
            let codec = WebSocketContext::from_partially_read(parts.read_buf.to_vec(), Role::Server, Some(config()));
            let tcp = Tcp { stream: parts.io.into_inner(), unparsed_bytes: parts.read_buf.len() };
            // Linux would otherwise take megabytes for a reader that has stalled.
            #[cfg(target_os = "linux")]
            let _ = socket2::SockRef::from(&tcp.stream).set_tcp_notsent_lowat(UNSENT_BYTES as u32);
            then(WebSocket { tcp, codec: Some(Box::new(codec)), unsent_bytes: 0, codec_bytes: 0, buffers });
        }
    });
    Ok(response)
}

fn config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(READ_BYTES)
        .max_frame_size(Some(limits::FRAME_BYTES))
        .max_message_size(Some(limits::FRAME_BYTES))
}

impl WebSocket {
    /// Its buffers count towards this visitor's share from now on.
    pub fn belongs_to(&mut self, visitor: &VisitorId) {
        if let Some(buffers) = &mut self.buffers {
            buffers.visitor = Some(visitor.clone());
        }
    }

    /// The text leaves with the next [`Self::receive`] or [`Self::close`], so that several frames share one packet.
    pub async fn send(&mut self, text: String) -> Result<(), Gone> {
        self.unsent_bytes += text.len();
        self.try_now(|codec, tcp| codec.write(tcp, Message::text(text)))?;
        if self.unsent_bytes > UNSENT_BYTES {
            Box::pin(timeout(SEND_WAIT, self.flush())).await.map_err(|_| Gone)??;
        }
        Ok(())
    }

    /// The next text or binary message. Safe to cancel.
    pub async fn receive(&mut self) -> Result<Message, Gone> {
        let mut starved = false;
        loop {
            if self.unsent_bytes > 0 {
                // A call's frames come from different tasks, which are about to run.
                yield_now().await;
                self.flush().await?;
            }
            if self.tcp.unparsed_bytes == 0 {
                (self.codec, self.codec_bytes) = (None, 0);
            }
            match starved || self.codec.is_none() {
                true => {
                    self.hold_buffers()?;
                    poll_fn(|context| self.tcp.stream.poll_read_ready(context)).await.map_err(|_| Gone)?;
                }
                false => consume_budget().await,
            }
            let message = self.try_now(|codec, tcp| codec.read(tcp))?;
            starved = message.is_none();
            let message = match message {
                None => continue,
                Some(Message::Close(_)) => return Err(Gone),
                Some(message) => message,
            };
            let header = FrameHeader { mask: Some([0; 4]), ..FrameHeader::default() };
            self.tcp.unparsed_bytes -= header.len(message.len() as u64) + message.len();
            match message {
                Message::Text(_) | Message::Binary(_) => return Ok(message),
                // The codec has queued the pong.
                Message::Ping(_) => self.unsent_bytes += 1,
                _ => {}
            }
        }
    }

    /// Reads on for a moment: closing with unread input resets the connection, which can lose the last frames sent.
    pub async fn close(mut self) {
        let close = async {
            let _ = self.try_now(|codec, tcp| codec.close(tcp, None));
            let _ = self.flush().await;
            self.tcp.stream.shutdown().await?;
            tokio::io::copy(&mut self.tcp.stream, &mut tokio::io::sink()).await
        };
        let _ = timeout(CLOSE_WAIT, close).await;
    }

    async fn flush(&mut self) -> Result<(), Gone> {
        while self.try_now(|codec, tcp| codec.flush(tcp))?.is_none() {
            self.hold_buffers()?;
            poll_fn(|context| self.tcp.stream.poll_write_ready(context)).await.map_err(|_| Gone)?;
        }
        self.unsent_bytes = 0;
        Ok(())
    }

    /// Before each wait for the other end, which can make it last.
    fn hold_buffers(&mut self) -> Result<(), Gone> {
        self.buffers.as_mut().map_or(Ok(()), |buffers| buffers.hold(self.codec_bytes).map_err(|_| Gone))
    }

    /// None if it would have had to wait.
    fn try_now<T>(
        &mut self,
        work: impl FnOnce(&mut WebSocketContext, &mut Tcp) -> tungstenite::Result<T>,
    ) -> Result<Option<T>, Gone> {
        let codec = self.codec.get_or_insert_with(|| Box::new(WebSocketContext::new(Role::Server, Some(config()))));
        let done = work(codec, &mut self.tcp);
        self.codec_bytes = self.codec_bytes.max(self.unsent_bytes + self.tcp.unparsed_bytes);
        match done {
            Ok(done) => Ok(Some(done)),
            Err(tungstenite::Error::Io(cause)) if cause.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Err(_) => Err(Gone),
        }
    }
}

impl io::Read for Tcp {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Unlike `try_read`, this takes a short read as the end, which saves asking the kernel again.
        let mut buffer = ReadBuf::new(buffer);
        let read = Pin::new(&mut self.stream).poll_read(&mut Context::from_waker(Waker::noop()), &mut buffer);
        let Poll::Ready(()) = read? else { return Err(io::ErrorKind::WouldBlock.into()) };
        self.unparsed_bytes += buffer.filled().len();
        Ok(buffer.filled().len())
    }
}

impl io::Write for Tcp {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.try_write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
