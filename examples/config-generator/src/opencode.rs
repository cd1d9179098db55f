use crate::model::Model;
use serde_json::{Map, Value, json};

/// An `opencode.json` that offers `models` through the proxy at `url`.
///
/// opencode sends an entry's key as the model's name unless the entry has an `id`, and it picks
/// sampling settings by that name. So each key is the proxy's own name, and no entry has an `id`.
pub fn config(url: &str, models: &[Model]) -> Value {
    let entries: Map<_, _> =
        models.iter().map(|model| (model.name.clone(), entry(model))).collect();
    json!({
        "$schema": "https://opencode.ai/config.json",
        "provider": {
            "lan": {
                "npm": "@ai-sdk/openai-compatible",
                "options": { "baseURL": format!("{}/v1", url.trim_end_matches('/')) },
                "models": entries,
            },
        },
    })
}

fn entry(model: &Model) -> Value {
    let mut entry = json!({ "name": model.name, "tool_call": true });
    if let Some(context) = model.context() {
        entry["limit"] = json!({ "context": context, "output": (context / 4).min(16_384) });
    }
    entry
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generated() -> Value {
        let models = [
            Model::new("3090-gemma4-12b-32k", &[]),
            Model::new("3090-qwen38-27b-128k", &["coder"]),
        ];
        config("http://proxy:4000/", &models)
    }

    #[test]
    fn opencode_keys_are_proxy_names() {
        let config = generated();
        let models = config["provider"]["lan"]["models"].as_object().unwrap();
        assert_eq!(Vec::from_iter(models.keys()), ["3090-gemma4-12b-32k", "3090-qwen38-27b-128k"]);
        for (key, entry) in models {
            assert_eq!(entry.get("id"), None, "{key} has an id");
            assert_eq!(&entry["name"], key);
        }
    }

    #[test]
    fn the_provider_is_the_proxy() {
        let config = generated();
        assert_eq!(config["$schema"], "https://opencode.ai/config.json");
        assert_eq!(config["provider"]["lan"]["npm"], "@ai-sdk/openai-compatible");
        assert_eq!(config["provider"]["lan"]["options"]["baseURL"], "http://proxy:4000/v1");
    }

    #[test]
    fn a_reply_gets_a_quarter_of_the_context_up_to_a_cap() {
        let limit = |name| entry(&Model::new(name, &[]))["limit"].take();
        assert_eq!(limit("3090-a-32k"), json!({ "context": 32_768, "output": 8_192 }));
        assert_eq!(limit("3090-a-128k"), json!({ "context": 131_072, "output": 16_384 }));
    }
}
