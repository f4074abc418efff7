//! What a flow says where its author has written nothing: in the visitor's language, and in the site's wording.

use super::template;
use crate::{
    accounts::sites,
    conversations::visitor,
    db::Tx,
    error::Result,
    languages::{Language, Wording},
    protocol::{Author, AuthorKind, ConversationId, SiteKey},
};

/// What a flow's file sets.
#[derive(Clone, Default)]
pub struct Texts {
    pub display_name: Option<String>,
    pub failure_message: Option<String>,
    pub interrupted_message: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Phrase {
    Failure,
    Interrupted,
    Handoff,
    Delay,
    ChooseAnAnswer,
    GiveANumber,
    TypeAnAnswer,
    Sources,
}

pub struct Voice {
    texts: Texts,
    language: Language,
}

impl Voice {
    pub fn of(tx: &Tx, site: &SiteKey, conversation: &ConversationId, texts: Texts) -> Result<Self> {
        Self::in_language(tx, site, visitor::language(tx, conversation)?.as_deref(), texts)
    }

    pub fn in_language(tx: &Tx, site: &SiteKey, wanted: Option<&str>, texts: Texts) -> Result<Self> {
        Ok(Self { texts, language: sites::setting::<Wording>(tx, site)?.choose(wanted.into_iter()) })
    }

    pub fn name(&self) -> String {
        self.texts.display_name.clone().unwrap_or_else(|| self.language.say("assistant", &[]))
    }

    pub fn author(&self, kind: AuthorKind) -> Author {
        Author { kind, name: Some(self.name()) }
    }

    /// In Markdown.
    pub fn phrase(&self, phrase: Phrase) -> String {
        let (written, key) = match phrase {
            Phrase::Failure => (self.texts.failure_message.clone(), "flow.failure"),
            Phrase::Interrupted => (self.texts.interrupted_message.clone(), "flow.interrupted"),
            Phrase::Handoff => (None, "flow.handoff"),
            Phrase::Delay => (None, "flow.delay"),
            Phrase::ChooseAnAnswer => (None, "flow.choose"),
            Phrase::GiveANumber => (None, "flow.number"),
            Phrase::TypeAnAnswer => (None, "flow.text"),
            Phrase::Sources => (None, "flow.sources"),
        };
        written.unwrap_or_else(|| template::as_markdown(&self.language.say(key, &[])))
    }
}
