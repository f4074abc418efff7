//! The secrets that a flow's requests can name: those of `--secret`, and those that admins enter, which win.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    accounts::{Actor, admin_log},
    db::Tx,
    error::{Error, Result},
    secrets::{self, Slot, Vault},
};

const PREFIX: &str = "flow:";
const MOST: usize = 100;
const NAME_CHARS: usize = 64;
const VALUE_BYTES: usize = 16_384;

#[derive(Clone)]
pub struct FlowSecrets {
    from_flags: BTreeMap<String, String>,
    vault: Vault,
}

#[derive(Serialize, ToSchema)]
pub struct FlowSecret {
    pub name: String,
    /// False for one that comes from `--secret`, which cannot be deleted here.
    stored: bool,
}

impl FlowSecrets {
    /// Each line is `NAME=VALUE`. They are not left to clap, whose error would print the secret.
    pub fn new(lines: &[String], vault: Vault) -> Result<Self> {
        let parse = |line: &str| match line.split_once('=') {
            Some((name, value)) if is_name(name) && !value.is_empty() => Ok((name.to_owned(), value.to_owned())),
            _ => Err(Error::invalid("Write --secret as NAME=VALUE, with only letters, digits and _ in the name.")),
        };
        let lines = lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
        Ok(Self { from_flags: lines.map(parse).collect::<Result<_>>()?, vault })
    }

    /// In the order of their names.
    pub fn list(&self, tx: &Tx) -> Result<Vec<FlowSecret>> {
        let mut all = BTreeMap::from_iter(self.from_flags.keys().map(|name| (name.clone(), false)));
        all.extend(secrets::names(tx, PREFIX)?.iter().map(|slot| (slot[PREFIX.len()..].to_owned(), true)));
        Ok(all.into_iter().map(|(name, stored)| FlowSecret { name, stored }).collect())
    }

    pub fn names(&self, tx: &Tx) -> Result<Vec<String>> {
        Ok(self.list(tx)?.into_iter().map(|secret| secret.name).collect())
    }

    /// The flags' secrets and the `named` ones, or else why one of those cannot be had.
    /// `takes_all` is for a request that does not name them, as with `secrets["NAME"]`.
    pub(super) fn values(
        &self,
        tx: &Tx,
        mut named: BTreeSet<String>,
        takes_all: bool,
    ) -> Result<Result<BTreeMap<String, String>, String>> {
        let mut values = self.from_flags.clone();
        if takes_all {
            named.extend(self.names(tx)?);
        }
        for name in named {
            match self.vault.get(tx, &format!("{PREFIX}{name}")) {
                Ok(Some(value)) => drop(values.insert(name, value)),
                Ok(None) if values.contains_key(&name) => {}
                Ok(None) => {
                    return Ok(Err(format!("There is no secret named {name}. Add it under Settings, Secrets.")));
                }
                Err(error) if error.code == "secret_unreadable" => return Ok(Err(error.message)),
                Err(error) => return Err(error),
            }
        }
        Ok(Ok(values))
    }

    pub fn set(&self, tx: &Tx, by: &Actor, name: String, value: &str) -> Result<FlowSecret> {
        if !is_name(&name) || name.len() > NAME_CHARS {
            return Err(Error::invalid(format!("A secret's name has 1 to {NAME_CHARS} letters, digits and _.")));
        }
        let value = value.trim();
        if value.is_empty() || value.len() > VALUE_BYTES {
            return Err(Error::invalid(format!("A secret must have 1 to {VALUE_BYTES} bytes.")));
        }
        let (slot, stored) = (format!("{PREFIX}{name}"), secrets::names(tx, PREFIX)?);
        if stored.len() >= MOST && !stored.contains(&slot) {
            return Err(Error::invalid(format!("There may be at most {MOST} secrets. Delete one first.")));
        }
        self.vault.put(tx, Slot { name: &slot, label: &format!("The flow secret {name}"), site: None }, value)?;
        admin_log::record(tx, Some(by), "secret.set", json!({"name": name}))?;
        Ok(FlowSecret { name, stored: true })
    }

    pub fn delete(&self, tx: &Tx, by: &Actor, name: &str) -> Result<()> {
        let slot = format!("{PREFIX}{name}");
        if !secrets::names(tx, PREFIX)?.contains(&slot) {
            return Err(Error::not_found("stored secret"));
        }
        secrets::remove(tx, &slot)?;
        admin_log::record(tx, Some(by), "secret.removed", json!({"name": name}))
    }
}

fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
