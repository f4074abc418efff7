//! What Telegram sends, and the words and the file that a message comes to in the inbox.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::protocol::{Channel, Contact};

/// Telegram's own notices in a private chat. Nobody wrote them.
const NOTICES: [&str; 6] = [
    "chat_background_set",
    "connected_website",
    "message_auto_delete_timer_changed",
    "pinned_message",
    "proximity_alert_triggered",
    "write_access_allowed",
];
const NOT_SHOWN: [(&str, &str); 5] = [
    ("checklist", "A checklist"),
    ("dice", "A roll of dice"),
    ("game", "A game"),
    ("poll", "A poll"),
    ("story", "A story"),
];

#[derive(Deserialize)]
pub struct Update {
    pub message: Option<Message>,
    pub edited_message: Option<Message>,
    pub callback_query: Option<Press>,
    pub my_chat_member: Option<Membership>,
}

impl Update {
    pub fn sender(&self) -> Option<&User> {
        let of_message = self.message.as_ref().or(self.edited_message.as_ref()).and_then(|sent| sent.from.as_ref());
        let of_press = self.callback_query.as_ref().map(|press| &press.from);
        of_message.or(of_press).or(self.my_chat_member.as_ref().map(|change| &change.from))
    }
}

#[derive(Clone, Deserialize)]
pub struct User {
    pub id: i64,
    #[serde(default)]
    first_name: String,
    #[serde(default)]
    last_name: String,
    username: Option<String>,
    pub language_code: Option<String>,
}

impl User {
    pub fn contact(&self) -> Contact {
        Contact {
            channel: Channel::Telegram,
            address: self.username.as_ref().map_or_else(|| self.id.to_string(), |name| format!("@{name}")),
            name: Some(format!("{} {}", self.first_name, self.last_name)),
            unreachable: false,
        }
    }
}

#[derive(Deserialize)]
pub struct Chat {
    pub id: i64,
    r#type: String,
}

impl Chat {
    pub fn is_private(&self) -> bool {
        self.r#type == "private"
    }
}

#[derive(Deserialize)]
pub struct Press {
    pub id: String,
    pub from: User,
    pub message: Option<Message>,
    #[serde(default)]
    pub data: String,
}

#[derive(Deserialize)]
pub struct Membership {
    pub chat: Chat,
    pub from: User,
    pub new_chat_member: Value,
}

#[derive(Deserialize)]
pub struct Message {
    pub message_id: i64,
    pub chat: Chat,
    pub from: Option<User>,
    /// There are many kinds of message, and new ones come.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

pub struct File {
    pub id: String,
    pub name: String,
    /// Zero if Telegram does not say.
    pub bytes: usize,
}

impl Message {
    fn field(&self, name: &str) -> &Value {
        self.rest.get(name).unwrap_or(&Value::Null)
    }

    /// What Telegram sends when someone opens the bot and presses Start.
    pub fn is_start(&self) -> bool {
        self.field("text").as_str().is_some_and(|text| text.split(' ').next() == Some("/start"))
    }

    pub fn replies_to(&self) -> Option<i64> {
        self.field("reply_to_message")["message_id"].as_i64()
    }

    pub fn is_notice(&self) -> bool {
        NOTICES.iter().any(|kind| self.rest.contains_key(*kind))
    }

    /// Its text or its caption, with the address of each link that shows other words.
    pub fn written(&self) -> Option<String> {
        let (text, entities) = match self.field("text").as_str() {
            Some(text) => (text, self.field("entities")),
            None => (self.field("caption").as_str()?, self.field("caption_entities")),
        };
        let links = entities.as_array().into_iter().flatten().filter_map(|entity| entity["url"].as_str());
        Some([text].into_iter().chain(links).collect::<Vec<_>>().join("\n")).filter(|text| !text.trim().is_empty())
    }

    /// Of a photo's sizes, the largest that has at most `most_bytes`.
    pub fn file(&self, most_bytes: usize) -> Option<File> {
        let number = |file: &Value, name: &str| file[name].as_u64().unwrap_or_default() as usize;
        let sizes = self.field("photo").as_array().into_iter().flatten();
        let photo = sizes.max_by_key(|size| (number(size, "file_size") <= most_bytes, number(size, "width")));
        let others = [
            ("document", "file"),
            ("video", "video.mp4"),
            ("video_note", "video.mp4"),
            ("animation", "animation.mp4"),
            ("audio", "audio.mp3"),
            ("voice", "voice.ogg"),
        ];
        let other = || others.into_iter().find_map(|(kind, name)| Some((self.rest.get(kind)?, name)));
        let (file, name) = photo.map(|photo| (photo, "photo.jpg")).or_else(other)?;
        let name = file["file_name"].as_str().unwrap_or(name).into();
        Some(File { id: file["file_id"].as_str()?.into(), name, bytes: number(file, "file_size") })
    }

    /// Stands for a message that has neither text nor a file.
    pub fn description(&self) -> String {
        let words = |value: &Value, names: &[&str]| {
            names.iter().filter_map(|name| value[*name].as_str()).map(|word| format!(" {word}")).collect::<String>()
        };
        if let Some(sticker) = self.rest.get("sticker") {
            return format!("[Sticker{}]", words(sticker, &["emoji"]));
        }
        if let Some(contact) = self.rest.get("contact") {
            return format!("[Contact:{}]", words(contact, &["first_name", "last_name", "phone_number"]));
        }
        let venue = self.field("venue");
        if let Some(at) = self.rest.get("location").or(venue.get("location")) {
            return format!(
                "[Location:{} {}, {}]",
                words(venue, &["title", "address"]),
                at["latitude"],
                at["longitude"]
            );
        }
        let kind = NOT_SHOWN.iter().find(|(kind, _)| self.rest.contains_key(*kind));
        format!("[{} that cannot be shown here]", kind.map_or("A message", |(_, name)| *name))
    }
}
