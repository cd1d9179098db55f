/// A model under the proxy's own name for it: `GPU-FAMILY-…-CONTEXT`, as in `3090-qwen38-27b-128k`.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub name: String,
    pub aliases: Vec<String>,
}

impl Model {
    pub fn new(name: &str, aliases: &[&str]) -> Model {
        Model { name: name.into(), aliases: aliases.iter().map(|&alias| alias.into()).collect() }
    }

    pub fn gpu(&self) -> Option<&str> {
        Some(self.name.split_once('-')?.0)
    }

    /// The context window, in tokens.
    pub fn context(&self) -> Option<u64> {
        let (_, last) = self.name.rsplit_once('-')?;
        let thousands: u64 = last.strip_suffix('k')?.parse().ok()?;
        thousands.checked_mul(1024)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_holds_the_gpu_and_the_context() {
        let model = Model::new("3090-qwen38-27b-128k", &[]);
        assert_eq!(model.gpu(), Some("3090"));
        assert_eq!(model.context(), Some(131_072));
        assert_eq!(Model::new("3090-qwen38-27b", &[]).context(), None);
    }
}
