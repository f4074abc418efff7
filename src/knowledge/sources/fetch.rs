//! Asks a help centre for one address at a time, as its `robots.txt` allows, with a pause between requests.

use std::{collections::HashMap, io::Read, time::Duration};

use flate2::read::MultiGzDecoder;
use reqwest::{
    Method, Request, Response, StatusCode,
    header::{ACCEPT, CONTENT_TYPE, HeaderValue, LOCATION},
};
use texting_robots::Robot;
use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep_until, timeout},
};
use url::{Origin, Url};

use super::{
    scope,
    skips::{Miss, Reason},
};
use crate::outbound::{Outbound, OutboundError, retry_after};

pub const REDIRECTS: usize = 5;
const ANSWER_WAIT: Duration = Duration::from_secs(30);
/// A server that takes longer than this to answer gets as long to rest.
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_CRAWL_DELAY: Duration = Duration::from_hours(24);
const USUAL_RETRY: Duration = Duration::from_secs(5);
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// RFC 9309 has crawlers read at least 500 KiB.
const ROBOTS_BYTES: usize = 512 << 10;

pub enum Answer {
    Body(Body),
    Redirect { to: Url, is_permanent: bool },
}

pub struct Body {
    pub bytes: Vec<u8>,
    /// In lower case. Empty if the server named none.
    pub media_type: String,
    pub charset: Option<String>,
}

pub struct Fetcher<'a> {
    outbound: &'a Outbound,
    /// None where there is no `robots.txt`.
    robots: HashMap<Origin, Result<Option<Robot>, Miss>>,
    answered_at: Instant,
    pause: Duration,
    /// The server has asked to be left alone for longer than a reading waits.
    pub is_sent_away: bool,
    pub bytes_read: usize,
}

impl<'a> Fetcher<'a> {
    pub fn new(outbound: &'a Outbound) -> Self {
        let (answered_at, pause) = (Instant::now(), Duration::ZERO);
        Self { outbound, robots: HashMap::new(), answered_at, pause, is_sent_away: false, bytes_read: 0 }
    }

    pub async fn get(&mut self, url: &Url, most_bytes: usize) -> Result<Answer, Miss> {
        if !self.robots.contains_key(&url.origin()) {
            let robots = self.read_robots(url).await;
            self.robots.insert(url.origin(), robots);
        }
        if let Some(robot) = self.robots[&url.origin()].as_ref().map_err(Miss::clone)? {
            if !robot.allowed(url.as_str()) {
                return Err(Miss::new(Reason::Robots, "The site's robots.txt forbids reading it."));
            }
            let delay = robot.delay.and_then(|seconds| Duration::try_from_secs_f32(seconds).ok());
            self.pause = self.pause.max(delay.unwrap_or_default().min(LONGEST_CRAWL_DELAY));
        }
        let response = self.send(url).await?;
        if let Some(redirect) = redirect(&response)? {
            return Ok(redirect);
        }
        let status = response.status();
        let reason = match status.as_u16() {
            200 | 203 => return self.read_body(response, most_bytes).await.map(Answer::Body),
            401 | 403 => Reason::SignIn,
            404 | 410 => Reason::Gone,
            _ => Reason::Unavailable,
        };
        let hint = if reason == Reason::SignIn { " It may be only for those who have signed in." } else { "" };
        Err(Miss::new(reason, format!("It answered {status}.{hint}")))
    }

    /// By RFC 9309, a missing file allows everything, and a server that fails to give it allows nothing.
    async fn read_robots(&mut self, page: &Url) -> Result<Option<Robot>, Miss> {
        let unknown = |cause: &str| {
            Miss::new(Reason::Unavailable, format!("The site's robots.txt {cause}, so nothing there may be read."))
        };
        let mut url = page.join("/robots.txt").expect("a web address has a path");
        for _ in 0..=REDIRECTS {
            let mut response = self.send(&url).await?;
            let status = response.status();
            if let Some(Answer::Redirect { to, .. }) = redirect(&response)? {
                url = to;
            } else if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
                return Err(unknown(&format!("answered {status}")));
            } else if status.is_success() {
                let text = self.read_up_to(&mut response, ROBOTS_BYTES).await?;
                let robot = spawn_blocking(move || Robot::new("Pagehand", &text).ok()).await;
                return robot.ok().flatten().map(Some).ok_or_else(|| unknown("cannot be understood"));
            } else {
                break;
            }
        }
        Ok(None)
    }

    /// Tries once more if the server asks for a short wait.
    async fn send(&mut self, url: &Url) -> Result<Response, Miss> {
        let response = self.send_once(url).await?;
        let Some(wait) = requested_wait(&response) else { return Ok(response) };
        if wait > LONGEST_RETRY {
            self.is_sent_away = true;
            return Ok(response);
        }
        self.pause = self.pause.max(wait);
        self.send_once(url).await
    }

    async fn send_once(&mut self, url: &Url) -> Result<Response, Miss> {
        sleep_until(self.answered_at + self.pause).await;
        let mut request = Request::new(Method::GET, url.clone());
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static("text/html, */*;q=0.8"));
        let began = Instant::now();
        let response = in_time(self.outbound.send(request)).await;
        (self.answered_at, self.pause) = (Instant::now(), began.elapsed().max(SHORTEST_PAUSE));
        response
    }

    async fn read_body(&mut self, mut response: Response, most_bytes: usize) -> Result<Body, Miss> {
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let content_type = content_type.unwrap_or_default().to_lowercase();
        let mut parts = content_type.split(';').map(str::trim);
        let media_type = parts.next().unwrap_or_default().to_owned();
        let charset = parts.find_map(|part| part.strip_prefix("charset=")).map(|name| name.replace('"', ""));
        let may_be_readable = ["html", "pdf", "xml", "gzip", "text/plain", "octet-stream"];
        if !media_type.is_empty() && !may_be_readable.iter().any(|kind| media_type.ends_with(kind)) {
            return Err(not_a_page());
        }
        let mut bytes = self.read_up_to(&mut response, most_bytes + 1).await?;
        if bytes.starts_with(b"\x1f\x8b") && bytes.len() <= most_bytes {
            let unpack = move || {
                let mut plain = Vec::new();
                MultiGzDecoder::new(&*bytes).take(most_bytes as u64 + 1).read_to_end(&mut plain).ok().map(|_| plain)
            };
            let plain = spawn_blocking(unpack).await.ok().flatten();
            bytes = plain.ok_or_else(|| Miss::new(Reason::Unreadable, "It is a damaged gzip file."))?;
            self.bytes_read += bytes.len();
        }
        if bytes.len() > most_bytes { Err(too_large(most_bytes)) } else { Ok(Body { bytes, media_type, charset }) }
    }

    async fn read_up_to(&mut self, response: &mut Response, most_bytes: usize) -> Result<Vec<u8>, Miss> {
        let mut bytes = Vec::new();
        let read = async {
            while bytes.len() < most_bytes
                && let Some(chunk) = response.chunk().await?
            {
                bytes.extend_from_slice(&chunk);
            }
            Ok(())
        };
        in_time(read).await?;
        self.bytes_read += bytes.len();
        bytes.truncate(most_bytes);
        Ok(bytes)
    }
}

pub fn not_a_page() -> Miss {
    Miss::new(Reason::NotAPage, "It is neither a web page nor a PDF.")
}

pub fn too_large(most_bytes: usize) -> Miss {
    Miss::new(Reason::TooLarge, format!("It is larger than {} MiB.", most_bytes >> 20))
}

async fn in_time<T>(work: impl Future<Output = Result<T, OutboundError>>) -> Result<T, Miss> {
    let late = |_| Miss::new(Reason::Unavailable, format!("It did not answer in {} seconds.", ANSWER_WAIT.as_secs()));
    timeout(ANSWER_WAIT, work).await.map_err(late)?.map_err(|error| Miss::new(Reason::Unavailable, error.to_string()))
}

fn redirect(response: &Response) -> Result<Option<Answer>, Miss> {
    let status = response.status().as_u16();
    if !matches!(status, 301..=303 | 307 | 308) {
        return Ok(None);
    }
    let location = response.headers().get(LOCATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let to = location.and_then(|location| response.url().join(&location).ok()).and_then(scope::fetchable);
    let to = to.ok_or_else(|| Miss::new(Reason::Unavailable, "It redirects to something that is no web address."))?;
    Ok(Some(Answer::Redirect { to, is_permanent: matches!(status, 301 | 308) }))
}

fn requested_wait(response: &Response) -> Option<Duration> {
    let asked = retry_after(response.headers());
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => asked.or(Some(USUAL_RETRY)),
        StatusCode::SERVICE_UNAVAILABLE => asked,
        _ => None,
    }
}
