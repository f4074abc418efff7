//! The tools of a conversation's token: the functions of the visitor's active page.

use rmcp::model::{CallToolResult, RequestMetaObject, Tool, ToolAnnotations};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Door, FunctionCall, object, outcome};
use crate::{
    agent::{ToolNames, simplify},
    calls::log,
    error::Result,
    protocol::{CallErrorCode, ConversationId, Manifest, limits, tool_name},
};

/// In a request's `_meta`, since the arguments are the page's.
const IDEMPOTENCY_KEY: &str = "pagehand/idempotency_key";

pub async fn list(door: &Door, conversation: &ConversationId) -> Result<Vec<Tool>> {
    let describe = |(name, manifest): (String, Manifest)| {
        // Clients hand schemas on to models, where one odd schema fails every tool. The copy also drops
        // `x-mcp-header`, with which a page could have arguments put in headers.
        let (schema, _) = simplify(manifest.parameters.as_ref());
        Tool::new(name, manifest.description, object(schema))
            .with_title(manifest.name)
            .with_annotations(ToolAnnotations::new().read_only(manifest.read_only))
    };
    Ok(named_functions(door, conversation).await?.into_iter().map(describe).collect())
}

/// None if the page has no such tool.
pub async fn call(
    door: &Door,
    conversation: &ConversationId,
    tool: &str,
    arguments: Value,
    meta: &RequestMetaObject,
    given_up: CancellationToken,
) -> Result<Option<CallToolResult>> {
    let listed = named_functions(door, conversation).await?.into_iter().find(|(name, _)| name == tool);
    let idempotency_key = meta.get(IDEMPOTENCY_KEY).and_then(Value::as_str).map(str::to_owned);
    let (name, arguments) = match &listed {
        Some((_, manifest)) => (manifest.name.clone(), simplify(manifest.parameters.as_ref()).1.restore(arguments)),
        // The call path records the refusal, and knows whether the function or the whole page is gone.
        None => {
            (name_of_retry(door, tool, idempotency_key.clone()).await?.unwrap_or_else(|| tool.to_owned()), arguments)
        }
    };
    let request = FunctionCall {
        conversation: conversation.clone(),
        name,
        arguments,
        timeout: limits::DEFAULT_HANDLER_WAIT,
        // Without its declared name, there is no telling.
        sensitive: listed.is_none(),
        idempotency_key,
    };
    let call = door.call(request, given_up).await?;
    let unknown = call.error.as_ref().is_some_and(|error| error.code == CallErrorCode::UnknownFunction);
    Ok((listed.is_some() || !unknown).then(|| outcome(&call)))
}

/// The page may have gone since the first try, whose outcome the client still wants.
async fn name_of_retry(door: &Door, tool: &str, idempotency_key: Option<String>) -> Result<Option<String>> {
    let (Some(key), member) = (idempotency_key, door.actor.member.id.clone()) else { return Ok(None) };
    let first_try = door.app.db.look_up(move |tx| log::find_by_key(tx, &member, &key)).await?;
    Ok(first_try.map(|call| call.name).filter(|name| tool.starts_with(&tool_name(name))))
}

async fn named_functions(door: &Door, conversation: &ConversationId) -> Result<Vec<(String, Manifest)>> {
    let functions = door.functions(conversation).await?;
    let declared: Vec<_> = functions.iter().map(|function| function.name.as_str()).collect();
    Ok(ToolNames::without_memory(&declared).into_iter().zip(functions).collect())
}
