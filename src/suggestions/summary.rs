//! A few lines for whoever takes a conversation over. Only the team reads them, so they are made with its notes.

use super::{
    helper::{self, Helper},
    transcript::{HOW_TO_READ, Reader, Transcript},
};
use crate::error::Result;

const TASK: &str = "Summarise this support conversation for a colleague who is taking it over. Write at most four short \
    lines of plain text, without Markdown: what the visitor wants, with any order numbers and the like; what has been \
    tried or found out; what they were promised; and what is left to do. Leave out a line that has nothing to say. Add \
    nothing that is not in the conversation, and give the visitor's claims as their claims.";

pub async fn summarise(helper: &Helper, language: &str) -> Result<String> {
    let instructions = format!("{TASK} Write in this language: {}.\n\n{HOW_TO_READ}", helper::language(language)?);
    let conversation = helper.conversation.clone();
    let transcript = helper.db.read(move |tx| Transcript::read(tx, &conversation, Reader::Team)).await?;
    helper.write(&instructions, transcript.lines()).await
}
