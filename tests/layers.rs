//! The folders of `src/` import one way.

use regex::Regex;
use std::path::Path;
use walkdir::WalkDir;

/// Each may use only those before it.
const LAYERS: &str = "model advice progress sandbox config snapshot board workers cargo git project discover \
                      plan judge harness baseline engine schedule report store reuse session suggest cli lib bin main";

#[test]
fn no_folder_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let import = Regex::new(r"\bcrate::([a-z_]+)").unwrap();
    let rank = |name: &str| LAYERS.split_whitespace().position(|layer| layer == name);
    for file in WalkDir::new(&source).into_iter().map(|it| it.unwrap().into_path()) {
        let Some("rs") = file.extension().and_then(|it| it.to_str()) else { continue };
        let folder = file.strip_prefix(&source).unwrap().iter().next().unwrap();
        let own = rank(Path::new(folder).file_stem().unwrap().to_str().unwrap());
        assert!(own.is_some(), "{} is in no layer", file.display());
        for found in import.captures_iter(&std::fs::read_to_string(&file).unwrap()) {
            assert!(rank(&found[1]) <= own, "{} imports {}", file.display(), &found[1]);
        }
    }
}
