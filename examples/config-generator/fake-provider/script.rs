//! A rule has `when`, the text to look for in the prompt, and one of:
//!
//! - `text`, a plain reply
//! - `tool_call`, a `name` and `arguments` to send in `tool_calls`
//! - `fenced_call`, the same as fenced JSON in `content`, which is what weak models send

use serde_json::{Value, json};

const FALLBACK: &str = "I have no script for that.";

/// The reply to a chat, as server-sent events.
pub fn stream(rules: &[Value], chat: &Value) -> String {
    let prompt = prompt(chat);
    let applies = |rule: &&Value| rule["when"].as_str().is_some_and(|when| prompt.contains(when));
    let (delta, finish) = reply(rules.iter().find(applies).unwrap_or(&Value::Null));
    let chunk = |delta: Value, finish: Option<&str>| {
        json!({
            "id": "scripted",
            "object": "chat.completion.chunk",
            "created": 0,
            "model": chat["model"],
            "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }],
        })
    };
    let (first, last) = (chunk(delta, None), chunk(json!({}), Some(finish)));
    format!("data: {first}\n\ndata: {last}\n\ndata: [DONE]\n\n")
}

/// The user's last message. After a tool's result there is none, or a call would repeat for ever.
fn prompt(chat: &Value) -> String {
    let last = chat["messages"].as_array().and_then(|messages| messages.last());
    match last.filter(|message| message["role"] == "user").map(|message| &message["content"]) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(parts)) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect()
        }
        _ => String::new(),
    }
}

fn reply(rule: &Value) -> (Value, &'static str) {
    if let Some(call) = rule.get("tool_call") {
        let function = json!({ "name": call["name"], "arguments": call["arguments"].to_string() });
        let call = json!({ "index": 0, "id": "call", "type": "function", "function": function });
        return (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls");
    }
    let content = match rule.get("fenced_call") {
        Some(call) => format!("```json\n{call:#}\n```"),
        None => rule["text"].as_str().unwrap_or(FALLBACK).into(),
    };
    (json!({ "role": "assistant", "content": content }), "stop")
}
