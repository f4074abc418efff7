use std::{
    collections::{BTreeMap, HashSet},
    future::ready,
    sync::Arc,
    time::Duration,
};

use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::common::default_timeout_s;
use crate::{
    accounts::members,
    agent::{Tool, ToolId, ToolResult},
    calls::{CallRequest, Failure, Handler, Outcome, ServerTool, Target},
    flows::{
        context::{Context, Stop},
        history::describe_outcome,
        outgoing::{Answer, Blueprint, Fault, Method},
        variables::ARGUMENTS,
    },
    pages::Function,
    protocol::{CallErrorCode, CallerKind, Manifest},
};

/// Lets an AI agent call your backend, from the server. It needs no page, so it works in every channel.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpTool {
    /// What the model and the audit log call it, such as `find_order`: small letters, digits and `_`.
    #[schemars(pattern(r"^[a-z][a-z0-9_]{0,63}$"))]
    pub name: String,
    /// Tells the model what it does, and when to use it.
    #[schemars(length(min = 1, max = 2_000))]
    description: String,
    /// What the model fills in, as a JSON Schema for an object. The request reads each value as `arguments.NAME`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Map<String, Value>")]
    parameters: Option<Value>,
    #[serde(default)]
    #[schemars(extend("default" = "GET"))]
    method: Method,
    /// A template, such as `https://example.com/orders/{{ arguments.number }}?user={{ visitor.user.id }}`.
    #[schemars(length(min = 1, max = 2_000))]
    url: String,
    /// Each value is a template, such as `Bearer {{ secrets.SHOP_KEY }}`.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// JSON, whose strings are templates. A string that is one `{{ expression }}` keeps that value's type.
    body: Option<Value>,
    /// The request is sent only when one of the site's members approves. Use it for a tool that changes things.
    #[serde(default)]
    needs_approval: bool,
    /// The arguments and the answer are never stored.
    #[serde(default)]
    sensitive: bool,
    /// How long to wait for the answer, in seconds.
    #[serde(default = "default_timeout_s")]
    #[schemars(range(min = 1, max = 300))]
    timeout_s: u64,
}

impl HttpTool {
    pub fn request(&self) -> Blueprint<'_> {
        Blueprint { method: self.method, url: &self.url, headers: &self.headers, body: self.body.as_ref() }
    }

    pub fn check(&self, problem: &mut impl FnMut(&str, String)) {
        self.request().check(problem);
        if let Err(reason) = self.function() {
            problem("parameters", format!("`parameters` is wrong: {reason}."));
        }
        for (field, source) in self.request().sources() {
            let paths = source.members_read(ARGUMENTS);
            for name in paths.iter().filter_map(|path| path.split('.').next()).filter(|name| !self.has_parameter(name))
            {
                problem(field, format!("`{field}` reads `arguments.{name}`, which is not among the `parameters`."));
            }
        }
    }

    pub fn tool(&self) -> Tool {
        let id = ToolId::Function(self.name.clone());
        Tool { id, description: self.description.clone(), parameters: self.parameters.clone() }
    }

    pub async fn call(&self, context: &mut Context<'_>, mut arguments: Value) -> Result<ToolResult, Stop> {
        // A body of `{{ arguments }}` must not pass on what the model made up, such as another user's id.
        if let Some(arguments) = arguments.as_object_mut() {
            arguments.retain(|name, _| self.has_parameter(name));
        }
        let sources = self.request().sources();
        let mut reads: HashSet<_> = sources.iter().flat_map(|(_, source)| source.variables()).flatten().collect();
        reads.remove(ARGUMENTS);
        if let Some(name) = reads.iter().find(|name| context.variables.is_forgotten(name)) {
            return Err(Stop::Failed(format!(
                "`{name}` came from a sensitive function, so it was forgotten when the run waited at an ask node."
            )));
        }
        let members = match self.needs_approval {
            true => Some(context.engine.db.read(members::list).await?),
            false => None,
        };
        let site = &context.run.site;
        let tool = ServerTool {
            function: self.function().map_err(Stop::Failed)?.into(),
            approvers: members.map(|all| all.into_iter().filter(|one| one.has_site(site)).map(|one| one.id).collect()),
            handler: self.handler(context, &arguments).await?,
        };
        let request = CallRequest {
            conversation: context.run.conversation.clone(),
            caller: context.caller(CallerKind::Ai, &[]),
            name: self.name.clone(),
            arguments: arguments.into(),
            timeout: Duration::from_secs(self.timeout_s),
            target: Target::Server(tool),
            sensitive: self.sensitive || context.variables.any_sensitive(&reads),
            suggested: false,
            idempotency_key: None,
            cancel: context.cancel.clone(),
        };
        Ok(describe_outcome(&context.make_call(request).await?))
    }

    async fn handler(&self, context: &Context<'_>, arguments: &Value) -> Result<Result<Handler, Failure>, Stop> {
        let secrets = self.request().secrets(context.engine).await?;
        let secrets = if context.rehearsal.is_some() { secrets.placeholders() } else { secrets };
        let mut values = context.variables.values().clone();
        if values["visitor"]["user"].is_null() && self.needs_user() {
            let message = "It works only for a visitor who is signed in on the site, and this one is not.";
            return Ok(Err(Failure::refused(CallErrorCode::NotAllowed, message)));
        }
        values.insert(ARGUMENTS.into(), arguments.clone());
        let filled = match self.request().fill(values, &secrets) {
            Ok(filled) => filled,
            Err(fault) => return Ok(Err(Failure::refused(CallErrorCode::InvalidArguments, fault.message))),
        };
        if let Some(rehearsal) = context.rehearsal.clone() {
            let (name, arguments) = (self.name.clone(), arguments.clone());
            return Ok(Ok(Arc::new(move || {
                let as_function = rehearsal.answer_call(&name, &arguments, Failure::request_failed);
                ready(as_function.unwrap_or_else(|| outcome(filled.rehearse(&rehearsal)))).boxed()
            })));
        }
        let outbound = context.engine.resources.outbound.clone();
        Ok(Ok(Arc::new(move || {
            let (filled, outbound, secrets) = (filled.clone(), outbound.clone(), secrets.clone());
            async move { outcome(filled.exchange(&outbound, &secrets).await) }.boxed()
        })))
    }

    /// A backend may take an empty user for any user, so the request is not made without one.
    fn needs_user(&self) -> bool {
        self.request().sources().iter().any(|(_, source)| source.may_read("visitor", "user"))
    }

    fn has_parameter(&self, name: &str) -> bool {
        self.parameters.as_ref().is_some_and(|schema| schema["properties"].get(name).is_some())
    }

    fn function(&self) -> Result<Function, String> {
        Function::new(Manifest {
            name: self.name.clone(),
            description: self.description.clone(),
            parameters: self.parameters.clone(),
            callers: vec![CallerKind::Ai],
            read_only: false,
            sensitive: self.sensitive,
            confirm: false,
            ready_made: false,
            grant: false,
        })
    }
}

fn outcome(exchanged: Result<Answer, Fault>) -> Outcome {
    match exchanged {
        Ok(answer) if answer.status.is_success() => Failure::unless_small(answer.to_json()),
        Ok(Answer { status, body }) => Err(Failure::request_failed(&format!("The answer was {status}: {body}"))),
        Err(Fault { may_have_arrived: true, message, .. }) => Err(Failure::request_cut_off(&message)),
        Err(Fault { message, .. }) => Err(Failure::refused(CallErrorCode::NotAllowed, message)),
    }
}
