//! `--feature-set`: each set is the plain choice of features for one build.

use super::Options;

impl Options {
    /// Chooses the features of the set with this number, if there is one.
    pub(super) fn choose_feature_set(&mut self, number: usize) {
        let Some(set) = self.feature_set.get(number) else { return };
        let names = set.split([',', ' ']).filter(|name| !name.is_empty()).map(String::from);
        // Cargo refuses `--features default` for a package that has no default features.
        let (default, others): (Vec<_>, _) = names.partition(|name| name == "default");
        self.features = others;
        (self.all_features, self.no_default_features) = (false, default.is_empty());
    }
}

#[test]
fn a_set_has_just_the_features_that_it_names() {
    let text = "feature-set = ['default,a', 'b c', '']\nall-features = true\nfeatures = ['x']";
    let mut options: Options = toml::from_str(text).unwrap();
    let flags = [0, 1, 2].map(|number| {
        options.choose_feature_set(number);
        (options.features.join("+"), options.no_default_features, options.all_features)
    });
    assert_eq!(
        flags,
        [("a".into(), false, false), ("b+c".into(), true, false), ("".into(), true, false)]
    );
}
