//! Codes that each stand in for the app once. Only their hashes are kept, so they work without the vault's key.

use crate::{
    accounts::{actor::Actor, admin_log, secret},
    db::Tx,
    error::Result,
    protocol::{Member, MemberId},
};

const CODES: usize = 10;
/// 80 bits, which need no slow hash.
pub(super) const CODE_CHARS: usize = 16;
/// Without 0, 1, l and o, which are mistaken for each other on paper.
const ALPHABET: &[u8; 32] = b"23456789abcdefghijkmnpqrstuvwxyz";

/// Ends the member's earlier codes.
pub fn renew(tx: &Tx, by: &Actor) -> Result<Vec<String>> {
    admin_log::record(tx, Some(by), "second_factor.recovery_codes_created", by.member.summary())?;
    replace(tx, &by.member.id)
}

pub(super) fn replace(tx: &Tx, member: &MemberId) -> Result<Vec<String>> {
    remove(tx, member)?;
    let create = |_| {
        let letters =
            rand::random::<[u8; CODE_CHARS]>().map(|byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]));
        let sql = "INSERT INTO recovery_codes (member_id, code_hash) VALUES (?1, ?2)";
        tx.execute(sql, &[member, &hash(member, &String::from_iter(letters))])?;
        Ok(Vec::from_iter(letters.chunks(4).map(String::from_iter)).join("-"))
    };
    (0..CODES).map(create).collect()
}

/// False if `code`, without its hyphens, is none of theirs.
pub(super) fn use_up(tx: &Tx, member: &Member, code: &str) -> Result<bool> {
    let sql = "DELETE FROM recovery_codes WHERE member_id = ?1 AND code_hash = ?2";
    let found = tx.count_changes(sql, &[&member.id, &hash(&member.id, code)])? > 0;
    if found {
        let by = Actor { member: member.clone(), token: None };
        admin_log::record(tx, Some(&by), "second_factor.recovery_code_used", member.summary())?;
    }
    Ok(found)
}

pub fn count(tx: &Tx, member: &MemberId) -> Result<i64> {
    tx.one("SELECT COUNT(*) AS n FROM recovery_codes WHERE member_id = ?1", &[member], |row| row.get("n"))
}

pub(super) fn remove(tx: &Tx, member: &MemberId) -> Result<()> {
    tx.execute("DELETE FROM recovery_codes WHERE member_id = ?1", &[member])
}

fn hash(member: &MemberId, code: &str) -> String {
    secret::hash(&format!("{member}.{code}"))
}
