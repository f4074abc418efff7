//! API tokens. One that was made by another never has more scopes or a longer life than that one, and ends with it.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    access::{self, Access},
    actor::Actor,
    admin_log, member_rows, secret,
};
use crate::{
    broker::{Audience, Notice, Topic},
    db::{Conditions, Json, Row, Tx},
    error::{Error, Result, required_text},
    protocol::{ConversationId, Member, MemberId, Role, Scope, Subject, Timestamp, Token, TokenId},
};

pub const DEFAULT_CONVERSATION_TOKEN_LIFETIME: Duration = Duration::from_mins(15);
const LONGEST_CONVERSATION_TOKEN_LIFETIME: Duration = Duration::from_hours(1);
const LONGEST_LIFETIME: Duration = Duration::from_hours(24 * 3650);
/// SQLite refuses to cascade a deletion very far, so the first of an endless chain could not be revoked.
const LONGEST_CHAIN: usize = 10;

#[derive(Serialize, ToSchema)]
pub struct CreatedToken {
    #[serde(flatten)]
    pub details: Token,
    /// The bearer token. It is shown only now.
    pub token: String,
}

#[derive(Serialize, ToSchema)]
pub struct ConversationToken {
    /// What the audit log names as the calls' `token`.
    pub id: TokenId,
    /// The bearer token for `/mcp`. It is shown only now.
    pub token: String,
    pub expires_at: Timestamp,
}

/// Authenticate `by` in this transaction: a request can be held open until after its credential has ended.
pub fn create(
    tx: &Tx,
    by: Option<&Actor>,
    member: &Member,
    name: &str,
    scopes: Vec<Scope>,
    lifetime: Option<Duration>,
) -> Result<CreatedToken> {
    let (name, scopes) = (required_text("token's name", name, 100)?, access::checked_scopes(scopes)?);
    lifetime.map(|lifetime| check_lifetime(lifetime, LONGEST_LIFETIME)).transpose()?;
    let wanted = describe(by, member, name, scopes);
    let created = insert(tx, Token { expires_at: lifetime.map(|lifetime| wanted.created_at + lifetime), ..wanted })?;
    admin_log::record(tx, by, "token.created", &created.details)?;
    Ok(created)
}

/// As for [`create`], authenticate `by` in this transaction.
pub fn create_for_conversation(
    tx: &Tx,
    by: &Actor,
    conversation: &ConversationId,
    lifetime: Duration,
) -> Result<ConversationToken> {
    check_lifetime(lifetime, LONGEST_CONVERSATION_TOKEN_LIFETIME)?;
    let wanted = describe(Some(by), &by.member, "One conversation".into(), vec![Scope::FunctionsCall]);
    let asked_until = wanted.created_at + lifetime;
    let CreatedToken { details, token } =
        insert(tx, Token { expires_at: Some(asked_until), conversation: Some(conversation.clone()), ..wanted })?;
    Ok(ConversationToken { id: details.id, token, expires_at: details.expires_at.unwrap_or(asked_until) })
}

fn check_lifetime(lifetime: Duration, longest: Duration) -> Result<()> {
    if lifetime.is_zero() || lifetime > longest {
        return Err(Error::invalid(format!("expires_in_s must be between 1 and {}.", longest.as_secs())));
    }
    Ok(())
}

fn describe(by: Option<&Actor>, member: &Member, name: String, scopes: Vec<Scope>) -> Token {
    Token {
        id: TokenId::generate(),
        name,
        member: member.summary(),
        scopes,
        parent: by.and_then(|by| by.token.clone()),
        conversation: None,
        expires_at: None,
        last_used_at: None,
        created_at: Timestamp::now(),
    }
}

fn insert(tx: &Tx, mut details: Token) -> Result<CreatedToken> {
    let ancestors = ancestors(tx, &details)?;
    if details.conversation.is_none() && ancestors.len() >= LONGEST_CHAIN {
        return Err(Error::invalid(format!(
            "A chain of tokens that made each other may have {LONGEST_CHAIN} of them. Use one from earlier in it."
        )));
    }
    if let Some(parent) = ancestors.into_iter().next() {
        let held = Access::Scopes(parent.scopes);
        details.scopes.iter().try_for_each(|scope| held.require(*scope))?;
        details.expires_at = details.expires_at.into_iter().chain(parent.expires_at).min();
    }
    let token = secret::generate(if details.conversation.is_some() { "phc" } else { "pht" });
    tx.execute("DELETE FROM tokens WHERE expires_at <= ?1", &[&details.created_at])?;
    tx.execute(
        "INSERT INTO tokens (id, secret_hash, member_id, name, scopes, conversation_id, parent_id, expires_at, created_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
        &[
            &details.id,
            &secret::hash(&token),
            &details.member.id,
            &details.name,
            &Json(&details.scopes),
            &details.conversation,
            &details.parent,
            &details.expires_at,
            &details.created_at,
        ],
    )?;
    Ok(CreatedToken { details, token })
}

pub(super) fn note_use(tx: &Tx, token: &str) -> Result<()> {
    let sql = "UPDATE tokens SET last_used_at = ?2 WHERE secret_hash = ?1 RETURNING member_id";
    if let Some(owner) = tx.optional(sql, &[&secret::hash(token), &Timestamp::now()], |row| row.get("member_id"))? {
        tx.announce(Audience::Member(owner), Subject::Credentials, None);
        tx.announce(Audience::Admins(None), Subject::Credentials, None);
    }
    Ok(())
}

/// The nearest first.
fn ancestors(tx: &Tx, token: &Token) -> Result<Vec<Token>> {
    let mut ancestors: Vec<Token> = Vec::new();
    while let Some(id) = &ancestors.last().unwrap_or(token).parent {
        let parent = tx.one(&select("WHERE t.id = ?1"), &[id], read)?;
        ancestors.push(parent);
    }
    Ok(ancestors)
}

/// The tokens that `viewer` may see and revoke: their own, or everyone's for an admin. `None` is the command line.
pub fn list(tx: &Tx, viewer: Option<&Member>) -> Result<Vec<Token>> {
    list_of(tx, viewer.filter(|viewer| viewer.role != Role::Admin).map(|viewer| &viewer.id))
}

fn list_of(tx: &Tx, owner: Option<&MemberId>) -> Result<Vec<Token>> {
    let now = Timestamp::now();
    let mut conditions = Conditions::default();
    conditions.require("(t.expires_at IS NULL OR t.expires_at > ?)", &[&now]);
    conditions.require_if_some("t.member_id = ?", &owner);
    tx.all(&select(&format!("{} ORDER BY t.id", conditions.sql())), &conditions.params, read)
}

/// The database deletes the tokens that it made, and theirs. The log's entry is for this one alone.
pub fn revoke(tx: &Tx, by: Option<&Actor>, id: &TokenId) -> Result<Token> {
    let token = list(tx, by.map(|actor| &actor.member))?.into_iter().find(|token| token.id == *id);
    let token = token.ok_or_else(|| Error::not_found("token"))?;
    delete(tx, by, &token).map(|()| token)
}

pub(super) fn revoke_all(tx: &Tx, by: Option<&Actor>, member: &MemberId) -> Result<()> {
    let tokens = list_of(tx, Some(member))?;
    tokens.iter().filter(|token| token.parent.is_none()).try_for_each(|token| delete(tx, by, token))
}

fn delete(tx: &Tx, by: Option<&Actor>, token: &Token) -> Result<()> {
    tx.execute("DELETE FROM tokens WHERE id = ?1", &[&token.id])?;
    tx.publish(Topic::Team, Notice::AccessChanged);
    admin_log::record(tx, by, "token.revoked", token)
}

fn select(rest: &str) -> String {
    format!(
        "SELECT t.id, t.name, t.scopes, t.parent_id, t.conversation_id, t.expires_at, t.last_used_at, t.created_at, {}
         FROM tokens t JOIN members m ON m.id = t.member_id {rest}",
        member_rows::SUMMARY_COLUMNS
    )
}

fn read(row: &Row) -> Result<Token> {
    Ok(Token {
        id: row.get("id")?,
        name: row.get("name")?,
        member: member_rows::read_summary(row)?,
        scopes: row.json("scopes")?,
        parent: row.get("parent_id")?,
        conversation: row.get("conversation_id")?,
        expires_at: row.get("expires_at")?,
        last_used_at: row.get("last_used_at")?,
        created_at: row.get("created_at")?,
    })
}
