use std::sync::{Arc, Mutex};

use tokio::{
    io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

/// A mail server that takes everything, and remembers only to whom it went.
pub struct Smtp {
    pub url: String,
    recipients: Arc<Mutex<Vec<String>>>,
}

impl Smtp {
    pub async fn start() -> Self {
        let (listener, recipients) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::default());
        let smtp = Self { url: format!("smtp://{}", listener.local_addr().unwrap()), recipients };
        let recipients = smtp.recipients.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(converse(client, recipients.clone()));
            }
        });
        smtp
    }

    pub fn recipients(&self) -> Vec<String> {
        self.recipients.lock().unwrap().clone()
    }
}

async fn converse(mut client: TcpStream, recipients: Arc<Mutex<Vec<String>>>) -> io::Result<()> {
    let (from, mut to) = client.split();
    let mut lines = BufReader::new(from).lines();
    to.write_all(b"220 ready\r\n").await?;
    while let Some(line) = lines.next_line().await? {
        if let Some(address) = line.strip_prefix("RCPT TO:") {
            recipients.lock().unwrap().push(address.trim_matches(['<', '>']).into());
        } else if line == "DATA" {
            to.write_all(b"354 go on\r\n").await?;
            while lines.next_line().await?.is_some_and(|line| line != ".") {}
        }
        to.write_all(b"250 done\r\n").await?;
    }
    Ok(())
}
