use crate::Result;
use crate::model::Model;
use serde_json::Value;
use std::collections::BTreeMap;

/// The models on the LAN, and the boxes that run them.
pub struct Catalog {
    pub models: Vec<Model>,
    /// A GPU's name, and the `HOST:PORT` of the box that has it.
    boxes: BTreeMap<String, String>,
}

impl Catalog {
    /// Reads the text of a `catalog.json`.
    pub fn parse(text: &str) -> Result<Catalog> {
        let mut file: BTreeMap<String, Value> = serde_json::from_str(text)?;
        let mut section = |key| file.remove(key).ok_or(format!("the catalog has no {key}"));
        let boxes = serde_json::from_value(section("boxes")?)?;
        let models: BTreeMap<String, Vec<String>> = serde_json::from_value(section("models")?)?;
        let models = models.into_iter().map(|(name, aliases)| Model { name, aliases }).collect();
        Ok(Catalog { models, boxes })
    }

    pub fn box_of(&self, model: &Model) -> Result<&str> {
        let address = model.gpu().and_then(|gpu| self.boxes.get(gpu));
        Ok(address.ok_or(format!("no box runs {}", model.name))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_runs_on_the_box_with_its_gpu() {
        let catalog = Catalog::parse(include_str!("../catalog.json")).unwrap();
        assert_eq!(catalog.models[1], Model::new("3090-qwen38-27b-128k", &["coder"]));
        assert_eq!(catalog.box_of(&catalog.models[1]).unwrap(), "192.0.2.7:8080");

        let error = catalog.box_of(&Model::new("4090-gemma4-12b-32k", &[])).unwrap_err();
        assert_eq!(error.to_string(), "no box runs 4090-gemma4-12b-32k");
    }

    #[test]
    fn a_missing_section_is_named() {
        let error = Catalog::parse(r#"{ "boxes": {} }"#).err().unwrap();
        assert_eq!(error.to_string(), "the catalog has no models");
    }
}
