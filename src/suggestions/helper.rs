//! The site's switch, and the one way from here to its model.

use genai::chat::{ChatRequest, Tool, ToolCall};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    accounts::{
        Actor,
        sites::{self, Setting},
    },
    conversations::{Standing, standing_for},
    db::{Db, Lock, Tx},
    error::{Error, Kind, Result},
    flows::Caps,
    models::Models,
    protocol::{ConversationId, SiteKey},
    spending::{self, Purpose, Spender},
};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SuggestionSettings {
    /// Whether members may ask the site's model for replies, calls, summaries and translations. On by default.
    pub enabled: bool,
}

impl Default for SuggestionSettings {
    fn default() -> Self {
        Self { enabled: true }
    }
}

impl Setting for SuggestionSettings {
    const NAME: &'static str = "suggestions";

    fn check(&self) -> Result<()> {
        Ok(())
    }
}

pub fn is_available(tx: &Tx, models: &Models, site: &SiteKey) -> Result<bool> {
    Ok(sites::setting::<SuggestionSettings>(tx, site)?.enabled && models.has_model(tx, site)?)
}

/// The site's model, at one member's service in one conversation.
pub struct Helper {
    pub(super) db: Db,
    pub(super) conversation: Standing,
    models: Models,
    caps: Caps,
    actor: Actor,
}

impl Helper {
    pub async fn new(db: &Db, models: &Models, caps: Caps, actor: &Actor, id: ConversationId) -> Result<Self> {
        let asker = actor.member.clone();
        let admit = move |tx: &Tx| {
            let conversation = standing_for(tx, &asker, &id)?;
            if !sites::setting::<SuggestionSettings>(tx, &conversation.site)?.enabled {
                let message = "An admin has turned suggestions off for this site.";
                return Err(Error::new(Kind::Forbidden, "suggestions_off", message));
            }
            Ok(conversation)
        };
        let conversation = db.read(admit).await?;
        Ok(Self { db: db.clone(), conversation, models: models.clone(), caps, actor: actor.clone() })
    }

    /// Whatever a visitor or their page can write goes in `material`, never in `instructions`.
    pub(super) async fn ask(
        &self,
        instructions: &str,
        material: String,
        tools: Vec<Tool>,
    ) -> Result<(String, Vec<ToolCall>)> {
        let (share, actor) = (self.caps.of_site(&self.conversation.site), self.actor.clone());
        let site = self.conversation.site.clone();
        // A request that the budget will refuse takes nothing from visitors' share.
        let admit = move |tx: &Tx| match spending::budget::refusal(tx, &site)? {
            Some(refusal) => Err(refusal),
            None => Ok(share.take(tx, &actor, 1)??),
        };
        self.db.write(Lock::Nothing, admit).await?;
        let mut chat = ChatRequest::from_user(material).with_system(instructions);
        chat.tools = Some(tools).filter(|tools| !tools.is_empty());
        let spender = Spender {
            site: self.conversation.site.clone(),
            purpose: Purpose::Suggestion,
            conversation: Some(self.conversation.id.clone()),
            member: Some(self.actor.member.id.clone()),
        };
        let asked = spending::ask(&self.db, &self.models, spender, chat).await?;
        Ok((asked.text.trim().to_owned(), asked.calls))
    }

    pub(super) async fn write(&self, instructions: &str, material: String) -> Result<String> {
        let (text, _) = self.ask(instructions, material, Vec::new()).await?;
        if text.is_empty() { Err(nothing_usable()) } else { Ok(text) }
    }
}

pub(super) fn nothing_usable() -> Error {
    Error::new(Kind::Unavailable, "model_failed", "The model wrote nothing that can be used. Try again.")
}

/// A language's name or tag. It goes into instructions, so it has no room for one of its own.
pub(super) fn language(given: &str) -> Result<&str> {
    const MOST_CHARS: usize = 40;
    const MOST_WORDS: usize = 3;
    let given = given.trim();
    let is_plain = given.chars().all(|c| c.is_alphanumeric() || " -()".contains(c));
    if is_plain && (2..=MOST_CHARS).contains(&given.chars().count()) && given.split(' ').count() <= MOST_WORDS {
        return Ok(given);
    }
    Err(Error::invalid("Give a language by its English name or its tag, such as German or pt-BR."))
}
