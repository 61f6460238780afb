//! A step in the formats of the Messages API.

use serde_json::{Value, json};

use super::script::Step;

/// The reply as one document. `id` makes its message and tool ids unique.
pub fn whole(step: &Step, model: &str, id: &str) -> Value {
    let text = (!step.text.is_empty()).then(|| json!({"type": "text", "text": step.text}));
    let calls = step.tools.iter().enumerate().map(
        |(n, (name, input))| json!({"type": "tool_use", "id": format!("toolu_{id}_{n}"), "name": name, "input": input}),
    );
    let usage = step.usage;
    let (five_minutes, hour) = if step.five_minute_cache { (usage.cache_write, 0) } else { (0, usage.cache_write) };
    let mut message = json!({
        "id": format!("msg_{id}"),
        "type": "message",
        "role": "assistant",
        "model": step.model.as_deref().unwrap_or(model),
        "content": text.into_iter().chain(calls).collect::<Vec<_>>(),
        "stop_reason": if step.tools.is_empty() { "end_turn" } else { "tool_use" },
        "stop_sequence": null,
        "usage": {
            "input_tokens": usage.input,
            "output_tokens": usage.output,
            "cache_creation_input_tokens": usage.cache_write,
            "cache_read_input_tokens": usage.cache_read,
            "cache_creation": {"ephemeral_5m_input_tokens": five_minutes, "ephemeral_1h_input_tokens": hour},
        },
    });
    step.usage_fields.iter().for_each(|(key, value)| message["usage"][key] = value.clone());
    message
}

/// The same reply as server-sent events.
pub fn streamed(message: &Value) -> String {
    let mut stream = String::new();
    let mut send = |kind: &str, mut event: Value| {
        event["type"] = kind.into();
        stream += &format!("event: {kind}\ndata: {event}\n\n");
    };

    let mut opening = message.clone();
    opening["content"] = json!([]);
    opening["stop_reason"] = Value::Null;
    // The real API does not know the output's size yet, and early transcript lines can hold this figure.
    opening["usage"]["output_tokens"] = u64::from(message["usage"]["output_tokens"] != 0).into();
    send("message_start", json!({"message": opening}));

    for (index, block) in message["content"].as_array().into_iter().flatten().enumerate() {
        let mut start = block.clone();
        let delta = if block["type"] == "text" {
            start["text"] = "".into();
            json!({"type": "text_delta", "text": block["text"]})
        } else {
            start["input"] = json!({});
            json!({"type": "input_json_delta", "partial_json": block["input"].to_string()})
        };
        send("content_block_start", json!({"index": index, "content_block": start}));
        send("content_block_delta", json!({"index": index, "delta": delta}));
        send("content_block_stop", json!({"index": index}));
    }

    // A fork reports zeros unless the whole usage is repeated here.
    send("message_delta", json!({"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}));
    send("message_stop", json!({}));
    stream
}

pub fn error(status: u16, message: &str) -> Value {
    let kind = match status {
        401 => "authentication_error",
        403 => "permission_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    json!({"type": "error", "error": {"type": kind, "message": message}})
}
