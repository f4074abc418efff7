//! The kinds of conversation in `stories.json`, and the turns that each can take.

use rand::{RngExt, rngs::StdRng};
use serde::Deserialize;

use super::playing::{Play, SampleCall};
use crate::{
    accounts::Actor,
    db::Tx,
    error::Result,
    protocol::{HandoffCause, Priority, SiteKey, Timestamp, UnansweredCause},
};

const NAMES: [&str; 12] =
    ["Amara", "Bram", "Chiara", "Dev", "Elif", "Finn", "Greta", "Hugo", "Ines", "Jonas", "Keiko", "Luca"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Story {
    /// How often it is told, beside the others.
    pub weight: usize,
    asks: Vec<String>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    priority: Priority,
    call: Option<SampleCall>,
    /// Without one, the AI agent hands off for `reason`.
    answer: Option<String>,
    #[serde(default)]
    reason: String,
    unanswered: Option<UnansweredCause>,
    /// The answer misses the question, and only the visitor can tell.
    #[serde(default)]
    is_wrong: bool,
    /// What a visitor may write with a bad rating.
    complaint: Option<String>,
    /// A member's.
    reply: Option<String>,
}

impl Story {
    pub fn tell(&self, tx: &Tx, site: &SiteKey, admin: &Actor, at: Timestamp, dice: &mut StdRng) -> Result<()> {
        let name = NAMES[dice.random_range(0..NAMES.len())];
        let mut play = Play::begin(tx, site, admin, at, name, &self.asks[dice.random_range(0..self.asks.len())])?;
        play.sort(&self.tags, self.priority)?;
        play.spend(dice.random_range(1_800..4_200), dice.random_range(40..160))?;
        if let Some(call) = &self.call {
            play.after(2).call(call, dice.random_range(15..120))?;
        }
        self.unanswered.map_or(Ok(()), |cause| play.leave_unanswered(cause))?;
        let needs_person = match &self.answer {
            Some(answer) => self.answer(answer, play.after(3), dice)?,
            None => {
                play.after(3).leave_unanswered(UnansweredCause::Handoff)?;
                play.hand_off(HandoffCause::Ai, &self.reason).map(|()| true)?
            }
        };
        match self.reply.as_ref().filter(|_| needs_person) {
            Some(reply) => {
                let longest_wait_s = if dice.random_bool(0.8) { 600 } else { 3_600 };
                play.after(dice.random_range(40..longest_wait_s)).reply(reply)?;
                play.after(dice.random_range(60..1_500)).resolve()?;
                if dice.random_bool(0.6) {
                    let helped = dice.random_bool(0.9);
                    let comment = (helped && dice.random_bool(0.2)).then_some("Quick and friendly, thank you.");
                    play.after(20).rate(helped, comment)?;
                }
            }
            None => play.after(dice.random_range(300..1_800)).resolve()?,
        }
        play.end()
    }

    /// Returns whether the visitor then asks for a person.
    fn answer(&self, answer: &str, play: &mut Play, dice: &mut StdRng) -> Result<bool> {
        play.answer(answer)?;
        let helped = self.unanswered.is_none() && !self.is_wrong;
        if !self.is_wrong && dice.random_bool(0.55) {
            return Ok(false);
        }
        play.after(15).rate(helped, self.complaint.as_deref().filter(|_| dice.random_bool(0.4)))?;
        let wants_person = !helped && self.reply.is_some();
        if wants_person {
            let reason = "The visitor said that the answer did not help, and asked for a person.";
            play.after(5).hand_off(HandoffCause::Visitor, reason)?;
        }
        Ok(wants_person)
    }
}
