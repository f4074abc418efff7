//! What this server shares out, and how much of it. `docs/limits.md` lists it all, with the model requests that
//! `flows/caps.rs` counts.

use std::{
    net::{Ipv4Addr, Ipv6Addr},
    time::Duration,
};

use super::{config::Config, proxies::Proxies, sign_ins::SignIns};
use crate::{
    error::Result,
    protocol::{SiteKey, limits},
    shares::{Address, Allowance, Daily, Hold, MIB, Party, PartyKind, Rate, Room, address_part},
};

const MINUTE: Duration = Duration::from_mins(1);
const DAY: Duration = Duration::from_hours(24);

pub struct Shares {
    pub proxies: Proxies,
    pub frames: Rate,
    pub new_visitors: Rate,
    pub message_bytes: Rate,
    pub article_drafts: Rate,
    pub test_pushes: Rate,
    /// Apart from messages, so that a talkative page cannot silence its visitor.
    pub page_data_bytes: Rate,
    connections: Room,
    pub socket_buffers: Room,
    /// The live views that members have open.
    pub views: Room,
    /// A page that is past it is read more slowly, and leaves out frames.
    pub view_bytes: Rate,
    /// Each upload is held in memory until it is whole.
    pub upload_buffers: Room,
    pub uploaded_files: Daily,
    pub uploaded_bytes: Daily,
    /// Each forwarded mail is held in memory until it is stored.
    pub mail_buffers: Room,
    pub received_mails: Daily,
    pub mails_for_flow: Daily,
    pub sign_ins: SignIns,
    catalogue_by_set: Rate,
    catalogue_by_site: Rate,
}

impl Shares {
    pub fn new(config: &Config) -> Self {
        let burst = config.frame_burst.get();
        let text = |name, words| Allowance {
            visitor: Some(u64::from(config.text_mb_per_visitor.get()) * MIB),
            address: Some(u64::from(config.text_mb_per_address.get()) * MIB),
            ..Allowance::new(name, words)
        };
        let largest_file = config.files.attachment_bytes() as u64;
        let fullest_message = largest_file * limits::FILES_PER_MESSAGE as u64;
        let all_uploads = config.files.visitor_bytes_per_day() as u64;
        let catalogue = |writes| Allowance { subject: Some(writes), ..Allowance::new("catalogue", |_| String::new()) };
        Self {
            proxies: Proxies::new(config),
            frames: Rate::new(
                Duration::from_secs(burst.into()) / config.frames_per_second.get(),
                Allowance {
                    visitor: Some(burst.into()),
                    ..Allowance::new("frames", |frames| format!("send {frames} frames in a burst"))
                },
            ),
            new_visitors: Rate::new(
                MINUTE,
                Allowance {
                    address: Some(config.new_visitors_per_minute.get().into()),
                    ..Allowance::new("new_visitors", |visitors| format!("bring {visitors} new visitors a minute"))
                },
            ),
            message_bytes: Rate::new(
                DAY,
                text("message_bytes", |bytes| format!("send {} MiB of messages a day", bytes / MIB)),
            ),
            article_drafts: Rate::new(
                Duration::from_hours(1),
                Allowance {
                    token: Some(60),
                    ..Allowance::new("article_drafts", |drafts| format!("have {drafts} articles drafted an hour"))
                },
            ),
            test_pushes: Rate::new(
                MINUTE,
                Allowance {
                    subject: Some(10),
                    ..Allowance::new("test_pushes", |pushes| format!("send {pushes} test notifications a minute"))
                },
            ),
            page_data_bytes: Rate::new(
                DAY,
                text("page_data_bytes", |bytes| format!("send {} MiB of events and user:data a day", bytes / MIB)),
            ),
            connections: Room::new(Allowance {
                address: Some(config.connections_per_address.get().into()),
                ..Allowance::new("connections", |connections| format!("have {connections} connections open"))
            }),
            socket_buffers: Room::new(Allowance {
                visitor: Some(8 * MIB),
                address: Some(64 * MIB),
                all: Some(512 * MIB),
                ..Allowance::new("socket_buffers", |bytes| format!("keep {} MiB waiting on sockets", bytes / MIB))
            }),
            views: Room::new(Allowance {
                visitor: Some(8),
                token: Some(64),
                all: Some(512),
                ..Allowance::new("views", |views| format!("have {views} live views open"))
            }),
            view_bytes: Rate::new(
                Duration::from_secs(4),
                Allowance {
                    subject: Some(4 * MIB),
                    all: Some(128 * MIB),
                    ..Allowance::new("view_bytes", |_| String::new())
                },
            ),
            upload_buffers: Room::new(Allowance {
                visitor: Some(fullest_message),
                address: Some(2 * fullest_message),
                all: Some(8 * fullest_message),
                ..Allowance::new("upload_buffers", |bytes| format!("upload {} MiB at once", bytes / MIB))
            }),
            uploaded_files: Daily::of_all_sites(Allowance {
                visitor: Some(30),
                address: Some(2_000),
                ..Allowance::new("uploaded_files", |files| format!("upload {files} files a day"))
            }),
            uploaded_bytes: Daily::of_all_sites(Allowance {
                visitor: Some(fullest_message.max(all_uploads / 20)),
                address: Some(fullest_message.max(address_part(all_uploads))),
                all: Some(all_uploads),
                ..Allowance::new("uploaded_bytes", |bytes| format!("upload {} MiB a day", bytes / MIB))
            }),
            mail_buffers: Room::new(Allowance {
                token: Some(256 * MIB),
                all: Some(512 * MIB),
                ..Allowance::new("mail_buffers", |bytes| format!("pass on {} MiB of mail at once", bytes / MIB))
            }),
            received_mails: Daily::of_all_sites(Allowance {
                visitor: Some(500),
                ..Allowance::new("received_mails", |mails| format!("send {mails} mails a day"))
            }),
            mails_for_flow: Daily::of_all_sites(Allowance {
                visitor: Some(5),
                ..Allowance::new("mails_for_flow", |mails| format!("have {mails} mails a day answered by a flow"))
            }),
            sign_ins: SignIns::new(),
            catalogue_by_set: Rate::new(5 * MINUTE, catalogue(1)),
            catalogue_by_site: Rate::new(MINUTE, catalogue(60)),
        }
    }

    /// To be kept while the connection is open. A proxy speaks for everyone, and this machine for its operator.
    pub fn hold_connection(&self, address: Address) -> Result<Option<Box<Hold>>> {
        match address {
            Address::Known(ip) if ip != Ipv4Addr::LOCALHOST && ip != Ipv6Addr::LOCALHOST => {
                Ok(Some(self.connections.hold(&address, 1)?.into()))
            }
            _ => Ok(None),
        }
    }

    /// Whether to write what has this hash to the site's catalogue. Nearly every page declares what just was.
    pub fn worth_cataloguing(&self, site: &SiteKey, hash: [u8; 32]) -> bool {
        let set = format!("{site} {:x}", u128::from_le_bytes(std::array::from_fn(|index| hash[index])));
        self.catalogue_by_set.check(&Party::new(PartyKind::Subject, set)).is_ok()
            && self.catalogue_by_site.check(&Party::new(PartyKind::Subject, site)).is_ok()
    }

    pub fn forget_idle(&self) {
        let Self { frames, new_visitors, message_bytes, page_data_bytes, catalogue_by_set, catalogue_by_site, .. } =
            self;
        for rate in [frames, new_visitors, message_bytes, page_data_bytes, catalogue_by_set, catalogue_by_site] {
            rate.forget_idle();
        }
        self.article_drafts.forget_idle();
        self.test_pushes.forget_idle();
        self.view_bytes.forget_idle();
        self.sign_ins.forget_idle();
    }
}
