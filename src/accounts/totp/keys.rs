//! The key that a member's app and the server share. It is kept in the vault: one in use, and one that is offered.

use totp_rs::Builder;
pub(super) use totp_rs::Secret as Key;

use crate::{
    db::Tx,
    error::{Error, Kind, Result},
    protocol::{Member, MemberId, Timestamp},
    secrets::{self, Slot, Vault},
};

fn name_in_use(member: &MemberId) -> String {
    format!("totp:{member}")
}

fn name_offered(member: &MemberId) -> String {
    format!("totp-offer:{member}")
}

pub(super) fn in_use(tx: &Tx, vault: &Vault, member: &MemberId) -> Result<Key> {
    get(tx, vault, &name_in_use(member))?.ok_or_else(|| {
        let message = "The server has lost the key to its secrets, so it cannot check your app's codes. Use a recovery \
            code, or ask an admin to reset your second factor.";
        Error::new(Kind::Conflict, "secret_unreadable", message)
    })
}

pub(super) fn offered(tx: &Tx, vault: &Vault, member: &MemberId) -> Result<Option<Key>> {
    get(tx, vault, &name_offered(member))
}

/// None too if the vault cannot open it.
fn get(tx: &Tx, vault: &Vault, name: &str) -> Result<Option<Key>> {
    match vault.get(tx, name) {
        Err(error) if error.code == "secret_unreadable" => Ok(None),
        found => found?.map(Key::try_from_base32).transpose().map_err(Error::internal),
    }
}

pub(super) fn create_offered(tx: &Tx, vault: &Vault, member: &Member) -> Result<Key> {
    let key = Key::from(rand::random::<[u8; 20]>());
    let label = format!("The second factor that {} began to set up", member.email);
    vault.put(tx, Slot { name: &name_offered(&member.id), label: &label, site: None }, &key.to_base32()).map(|()| key)
}

pub(super) fn put_in_use(tx: &Tx, vault: &Vault, member: &Member, key: &Key) -> Result<()> {
    let label = format!("The second factor of {}", member.email);
    vault.put(tx, Slot { name: &name_in_use(&member.id), label: &label, site: None }, &key.to_base32())?;
    remove_offered(tx, &member.id)
}

pub(super) fn remove(tx: &Tx, member: &MemberId) -> Result<()> {
    secrets::remove(tx, &name_in_use(member))?;
    remove_offered(tx, member)
}

pub(super) fn remove_offered(tx: &Tx, member: &MemberId) -> Result<()> {
    secrets::remove(tx, &name_offered(member))
}

/// The 30-second step that `code` is of, if that is the present one or its neighbour.
pub(super) fn step_of(key: Key, code: &str, now: Timestamp) -> Result<Option<i64>> {
    let totp = Builder::new().with_secret(key).build().map_err(Error::internal)?;
    Ok(totp.check(code, now.0 as u64 / 1000).map(|step| step as i64))
}

/// It names the host, so that an app keeps two servers apart. A colon would end either name.
pub(super) fn url(key: Key, member: &Member, public_url: &str) -> Result<String> {
    let url = url::Url::parse(public_url).map_err(Error::internal)?;
    let issuer = url.domain().map_or("Pagehand".into(), |host| format!("Pagehand ({host})"));
    let totp =
        Builder::new().with_secret(key).with_issuer(Some(issuer)).with_account_name(member.email.replace(':', "_"));
    totp.build().and_then(|totp| totp.to_url()).map_err(Error::internal)
}
