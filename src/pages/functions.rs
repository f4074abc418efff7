//! What a page has declared. Pages that declare the same share one copy.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Weak},
};

use parking_lot::Mutex;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::schema::{self, Schema};
use crate::{
    error::{Error, Result},
    protocol::{CallerKind, Declaration, Declarations, Dropped, Manifest, limits},
};

static SHARED: LazyLock<Mutex<HashMap<[u8; 32], Weak<Functions>>>> = LazyLock::new(Default::default);

pub struct Function {
    pub manifest: Manifest,
    /// None when it takes no arguments.
    pub schema: Option<Arc<Schema>>,
}

#[derive(Default)]
pub struct Functions {
    hash: [u8; 32],
    pub list: Vec<Arc<Function>>,
    /// What the server dropped.
    pub dropped: Vec<Dropped>,
}

impl Functions {
    /// Fails as a whole only past the size limit. Anything else costs just the declaration that is at fault.
    pub async fn read(declarations: Declarations) -> Result<Arc<Self>> {
        let declared = declarations.functions;
        let text = serde_json::to_vec(&declared).map_err(Error::internal)?;
        let hash: [u8; 32] = Sha256::digest(&text).into();
        let known = SHARED.lock().get(&hash).and_then(Weak::upgrade);
        if let Some(known) = known {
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
            let known = SHARED.lock().get(&hash).and_then(Weak::upgrade);
            known.unwrap_or_else(|| {
                let functions = Arc::new(Self::sort_out(hash, declared));
                SHARED.lock().insert(hash, Arc::downgrade(&functions));
                functions
            })
        };
        schema::off_async_threads(share).await.ok_or_else(|| Error::internal("reading declarations panicked"))
    }

    fn sort_out(hash: [u8; 32], declared: Vec<Declaration>) -> Self {
        let (mut list, mut dropped) = (Vec::<Arc<Function>>::new(), Vec::new());
        // Beyond twice the limit, even naming the extras would be unbounded work.
        for (index, declaration) in declared.into_iter().take(limits::FUNCTIONS_PER_PAGE * 2).enumerate() {
            let name = limits::cut(&declaration.name, limits::FUNCTION_NAME_CHARS);
            let function = match index < limits::FUNCTIONS_PER_PAGE {
                true => Function::read(declaration),
                false => Err(format!("a page may have only {} functions", limits::FUNCTIONS_PER_PAGE)),
            };
            match function {
                Ok(function) => {
                    list.retain(|earlier| earlier.manifest.name != name);
                    list.push(Arc::new(function));
                }
                Err(reason) => dropped.push(Dropped { name, reason }),
            }
        }
        Self { hash, list, dropped }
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
        let Declaration { name, description, parameters, callers, read_only, sensitive, confirm, .. } = declaration;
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
        Self::new(Manifest { name, description, parameters, callers, read_only, sensitive, confirm })
    }

    pub fn new(mut manifest: Manifest) -> Result<Self, String> {
        let schema = manifest.parameters.take().map_or(Ok(None), Schema::new);
        let schema = schema.map_err(|reason| format!("its schema was refused, because {reason}"))?;
        manifest.parameters = schema.as_ref().map(|schema| schema.source().clone());
        Ok(Self { manifest, schema: schema.map(Arc::new) })
    }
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
