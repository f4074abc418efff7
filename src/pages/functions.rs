//! What a page has declared. Pages that declare the same share one copy.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Weak},
};

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::schema::{self, Schema};
use crate::{
    error::{Error, Result},
    protocol::{CallerKind, Declaration, Declarations, Dropped, Manifest, limits},
};

pub type Hash = [u8; 32];

static SHARED: LazyLock<Mutex<HashMap<Hash, Weak<Functions>>>> = LazyLock::new(Default::default);
/// Keeps a few sets of other servers' pages alive, which nothing on this server holds between calls.
static COPIES: LazyLock<Cache<Hash, Arc<Functions>>> = LazyLock::new(|| Cache::new(64));

#[derive(Clone)]
pub struct Function {
    /// Without its `parameters`: see [`Self::full_manifest`].
    pub manifest: Manifest,
    /// None when it takes no arguments.
    pub schema: Option<Arc<Schema>>,
    pub(super) takes_argument: bool,
}

#[derive(Default)]
pub struct Functions {
    pub hash: Hash,
    pub list: Vec<Arc<Function>>,
    /// By the server.
    pub dropped: Vec<Dropped>,
    pub(super) dropped_by_page: Vec<Dropped>,
}

impl Functions {
    /// Fails as a whole only past the size limit. Anything else costs just the declaration that is at fault.
    pub async fn read(declarations: Declarations) -> Result<Arc<Self>> {
        let Declarations { functions: declared, dropped, .. } = declarations;
        let hash = Sha256::digest(serde_json::to_vec(&(&declared, &dropped)).map_err(Error::internal)?).into();
        if let Some(known) = Self::known(&hash) {
            return Ok(known);
        }
        let bytes: usize = declared.iter().take(limits::FUNCTIONS_PER_PAGE).map(manifest_bytes).sum();
        if bytes > limits::MANIFESTS_BYTES {
            return Err(Error::too_large(format!(
                "A page's manifests may take {} bytes of JSON together, and these take {bytes}. The earlier ones stay.",
                limits::MANIFESTS_BYTES
            )));
        }
        let share = move || {
            // Pages that reconnect together all miss above, and then queue here.
            Self::known(&hash).unwrap_or_else(|| {
                let functions = Arc::new(Self::sort_out(hash, declared, dropped));
                SHARED.lock().insert(hash, Arc::downgrade(&functions));
                functions
            })
        };
        schema::off_async_threads(share).await.ok_or_else(|| Error::internal("reading declarations panicked"))
    }

    pub(super) fn known(hash: &Hash) -> Option<Arc<Self>> {
        if *hash == Hash::default() {
            return Some(Arc::default());
        }
        let shared = SHARED.lock().get(hash).and_then(Weak::upgrade);
        shared.or_else(|| COPIES.get(hash))
    }

    /// The functions of a page on another server.
    pub(super) async fn copy(hash: Hash, manifests: Vec<Manifest>) -> Option<Arc<Self>> {
        let read = move || manifests.into_iter().filter_map(|one| Function::new(one).ok().map(Arc::new)).collect();
        let list = schema::off_async_threads(read).await?;
        let copy = Arc::new(Self { hash, list, dropped: Vec::new(), dropped_by_page: Vec::new() });
        COPIES.insert(hash, copy.clone());
        Some(copy)
    }

    fn sort_out(hash: Hash, declared: Vec<Declaration>, dropped_by_page: Vec<Dropped>) -> Self {
        let (mut list, mut dropped) = (Vec::<Arc<Function>>::new(), Vec::new());
        // Beyond twice the limit, even naming the extras would be unbounded work.
        for (index, declaration) in declared.into_iter().take(limits::FUNCTIONS_PER_PAGE * 2).enumerate() {
            let name = declaration.name.clone();
            let function = match index < limits::FUNCTIONS_PER_PAGE {
                true => Function::read(declaration),
                false => Err(format!("a page may have only {} functions", limits::FUNCTIONS_PER_PAGE)),
            };
            match function {
                Ok(function) => {
                    list.retain(|earlier| earlier.manifest.name != name);
                    list.push(Arc::new(function));
                }
                Err(reason) => dropped.push(bounded(Dropped { name, reason })),
            }
        }
        let dropped_by_page = dropped_by_page.into_iter().take(limits::FUNCTIONS_PER_PAGE).map(bounded).collect();
        Self { hash, list, dropped, dropped_by_page }
    }

    pub(super) fn manifests(&self) -> Vec<Manifest> {
        self.list.iter().map(|function| function.full_manifest()).collect()
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Function>> {
        self.list.iter().find(|function| function.manifest.name == name)
    }
}

impl Drop for Functions {
    fn drop(&mut self) {
        let mut shared = SHARED.lock();
        if shared.get(&self.hash).is_some_and(|entry| entry.strong_count() == 0) {
            shared.remove(&self.hash);
        }
    }
}

impl Function {
    fn read(declaration: Declaration) -> Result<Self, String> {
        let Declaration {
            name,
            description,
            parameters,
            callers,
            read_only,
            sensitive,
            confirm,
            ready_made,
            grant,
            takes_argument,
        } = declaration;
        if !(1..=limits::FUNCTION_NAME_CHARS).contains(&name.chars().count()) {
            return Err(format!("a name must have 1 to {} characters", limits::FUNCTION_NAME_CHARS));
        }
        if description.chars().count() > limits::DESCRIPTION_CHARS {
            return Err(format!("a description may have at most {} characters", limits::DESCRIPTION_CHARS));
        }
        let parameters = parameters
            .map(|text| limits::parse_json(&text))
            .transpose()
            .map_err(|cause| format!("its parameters cannot be read as JSON: {cause}"))?;
        let every_caller = [CallerKind::Member, CallerKind::Api, CallerKind::Ai, CallerKind::Flow];
        let callers = every_caller.into_iter().filter(|caller| callers.contains(caller)).collect();
        let ready_made = ready_made || grant;
        let function = Self::new(Manifest {
            name,
            description,
            parameters,
            callers,
            read_only,
            sensitive,
            confirm,
            ready_made,
            grant,
        })?;
        Ok(Self { takes_argument, ..function })
    }

    pub fn full_manifest(&self) -> Manifest {
        Manifest { parameters: self.schema.as_ref().map(|schema| schema.source()), ..self.manifest.clone() }
    }

    pub fn new(mut manifest: Manifest) -> Result<Self, String> {
        let schema = manifest.parameters.take().map_or(Ok(None), Schema::new);
        let schema = schema.map_err(|reason| format!("its schema was refused, because {reason}"))?;

        Ok(Self { manifest, schema: schema.map(Arc::new), takes_argument: false })
    }
}

fn bounded(dropped: Dropped) -> Dropped {
    Dropped { name: limits::cut(&dropped.name, limits::FUNCTION_NAME_CHARS), reason: limits::cut(&dropped.reason, 500) }
}

/// Never more than the widget counts for `{name, description, parameters}`, so that what it accepts is accepted here.
fn manifest_bytes(declaration: &Declaration) -> usize {
    fn json_bytes(value: &impl Serialize) -> usize {
        serde_json::to_string(value).map_or(0, |json| json.len())
    }
    json_bytes(&declaration.name)
        + json_bytes(&declaration.description)
        + declaration.parameters.as_ref().map_or(0, String::len)
}
