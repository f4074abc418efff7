//! A server's settings. `docs/configuration.md` describes them for operators.

use std::{net::SocketAddr, num::NonZeroU32};

use ipnet::IpNet;
use url::Url;

use crate::{broker::NatsUrl, deliveries::mail::MailSettings, files::FileSettings};

#[derive(Clone, clap::Args)]
pub struct Config {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,

    /// The URL at which browsers reach this server [default: http:// and the listen address]
    #[arg(long, value_name = "URL", value_parser = parse_public_url)]
    pub public_url: Option<String>,

    /// The NATS servers through which several nodes on one PostgreSQL database talk
    #[arg(long, value_name = "URL", value_delimiter = ',')]
    pub nats: Vec<NatsUrl>,

    /// A reverse proxy whose X-Forwarded-For header is believed, as an address or a network
    #[arg(long, value_name = "CIDR", value_delimiter = ',', value_parser = parse_network)]
    pub trusted_proxy: Vec<IpNet>,

    /// How many frames a visitor may send each second, results not counted
    #[arg(long, value_name = "N", default_value = "20")]
    pub frames_per_second: NonZeroU32,

    /// How many frames a visitor may send at once
    #[arg(long, value_name = "N", default_value = "200")]
    pub frame_burst: NonZeroU32,

    /// How many new visitors one address may bring each minute
    #[arg(long, value_name = "N", default_value = "120")]
    pub new_visitors_per_minute: NonZeroU32,

    #[command(flatten)]
    pub files: FileSettings,

    #[command(flatten)]
    pub mail: MailSettings,
}

fn parse_public_url(text: &str) -> Result<String, &'static str> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/" && url.query().is_none())
        .map(|url| url.origin().ascii_serialization())
        .ok_or("give a scheme and a host with no path, as in https://chat.example.com")
}

pub fn parse_network(text: &str) -> Result<IpNet, &'static str> {
    text.parse()
        .or_else(|_| text.parse::<std::net::IpAddr>().map(IpNet::from))
        .map_err(|_| "give an address or a network, as in 127.0.0.1 or 10.0.0.0/8")
}
