use crate::Result;
use crate::model::Model;

/// The first model with this name or alias.
pub fn find<'a>(models: &'a [Model], name: &str) -> Result<&'a Model> {
    let found = models.iter().find(|model| matches(model, name));
    Ok(found.ok_or(format!("no model is called {name}"))?)
}

/// The models with these names or aliases, each once. No names means every model.
pub fn select(models: &[Model], names: &[&str]) -> Result<Vec<Model>> {
    if names.is_empty() {
        return Ok(models.to_vec());
    }
    let mut chosen = Vec::new();
    for name in names {
        let model = find(models, name)?;
        if !chosen.contains(model) {
            chosen.push(model.clone());
        }
    }
    Ok(chosen)
}

fn matches(model: &Model, name: &str) -> bool {
    model.name == name || model.aliases.iter().any(|alias| alias == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn models() -> [Model; 3] {
        [
            Model::new("a", &["fast", "small"]),
            Model::new("b", &["coder"]),
            Model::new("c", &["small"]),
        ]
    }

    #[test]
    fn select_by_names() {
        let [a, b, _] = models();
        assert_eq!(select(&models(), &["b", "small", "coder"]).unwrap(), [b, a]);
    }

    #[test]
    fn no_names_select_every_model() {
        assert_eq!(select(&models(), &[]).unwrap(), models());
    }

    #[test]
    fn an_unknown_name_is_an_error() {
        let error = select(&models(), &["a", "huge"]).unwrap_err();
        assert_eq!(error.to_string(), "no model is called huge");
    }
}
