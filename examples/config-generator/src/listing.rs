//! The body of `GET /v1/models`. An alias is an entry of its own, marked with `alias_of`.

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
        match models.iter_mut().find(|model| entry["alias_of"] == model.name) {
            Some(model) => model.aliases.push(id.into()),
            None => models.push(Model::new(id, &[])),
        }
    }
    Ok(models)
}
