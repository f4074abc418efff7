//! Chat Completions, as the least forgiving compatible servers speak it.

use super::{request::Tool, *};

pub fn read(body: &Value) -> Result<Request, String> {
    let mut request = Request { max_output_tokens: body["max_tokens"].as_u64(), ..Request::default() };
    require(body["tools"] != json!([]), "an empty list of tools")?;
    request.tools = list(&body["tools"]).iter().map(|tool| Tool::read(&tool["function"], "parameters")).collect();
    let messages = list(&body["messages"]);
    for (index, message) in messages.iter().enumerate() {
        let (role, content) = (text(&message["role"]), text(&message["content"]));
        let previous = index.checked_sub(1).map(|previous| text(&messages[previous]["role"]));
        require(role == "tool" || previous.as_ref() != Some(&role), "roles must alternate")?;
        require(role != "user" || previous.as_deref() != Some("tool"), "the user cannot follow a tool")?;
        match role.as_str() {
            "system" => request.system = content,
            "user" => request.turns.push(Turn::User(content)),
            "tool" => request.turns.push(Turn::Result { id: text(&message["tool_call_id"]), text: content }),
            _ => {
                let calls = list(&message["tool_calls"]);
                request.turns.extend((calls.is_empty() || !content.is_empty()).then_some(Turn::Assistant(content)));
                request.turns.extend(calls.iter().map(|call| Turn::call(&call["id"], &call["function"])));
            }
        }
    }
    Ok(request)
}

/// Like some gateways, it numbers every call 0, and ends a turn of calls with `stop`.
pub fn events(reply: &Reply, id: usize) -> Events {
    let delta = |delta: Value| json!({"choices": [{"index": 0, "delta": delta}]});
    let mut closing = Vec::new();
    for (index, (name, arguments)) in reply.calls.iter().enumerate() {
        let [first, rest] = pieces(arguments);
        let call =
            json!({"index": 0, "id": format!("call_{id}_{index}"), "function": {"name": name, "arguments": first}});
        closing.push(delta(json!({"tool_calls": [call]})));
        closing.push(delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": rest}}]})));
    }
    let ending = reply.stop_reason("stop", "length", "content_filter");
    closing.extend([
        json!({"choices": [{"index": 0, "delta": {}, "finish_reason": ending}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}),
        json!("[DONE]"),
    ]);
    let words = reply.words().map(|word| delta(json!({"content": word}))).collect();
    Events { opening: vec![delta(json!({"role": "assistant"}))], words, closing }
}
