//! The body of `GET /v1/models`. Each alias follows its model as an entry marked with `alias_of`.

use crate::Result;
use crate::model::Model;
use serde_json::{Value, json};

pub fn write(models: &[Model]) -> Value {
    let mut entries = Vec::new();
    for model in models {
        entries.push(json!({ "id": model.name, "object": "model" }));
        for alias in &model.aliases {
            entries.push(json!({ "id": alias, "object": "model", "alias_of": model.name }));
        }
    }
    json!({ "object": "list", "data": entries })
}

pub fn read(listing: &Value) -> Result<Vec<Model>> {
    let mut models: Vec<Model> = Vec::new();
    for entry in listing["data"].as_array().ok_or("the listing has no data")? {
        let id = entry["id"].as_str().ok_or("a model has no id")?;
        match models.last_mut().filter(|model| entry["alias_of"] == model.name) {
            Some(model) => model.aliases.push(id.into()),
            None => models.push(Model::new(id, &[])),
        }
    }
    Ok(models)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_listing_is_an_error() {
        let error = |listing| read(&listing).unwrap_err().to_string();
        assert_eq!(error(json!({})), "the listing has no data");
        assert_eq!(error(json!({ "data": [{}] })), "a model has no id");
    }
}
