use crate::capture::{child, output};
use crate::sample::{SOURCE, estimated, render, varied};
use nsmut::model::Report;
use nsmut::report::Format;
use serde_json::{Value, json};

fn parsed(format: Format) -> Value {
    serde_json::from_str(&render(format, &varied())).unwrap()
}

#[test]
fn json_has_a_line_for_each_mutant_and_reads_back() {
    let run = varied();
    let json = render(Format::Json, &run);
    assert_eq!(json.lines().filter(|line| line.starts_with("{\"id\":")).count(), 12);
    assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), run.report);
}

#[test]
fn json_holds_advice_and_an_estimate_only_where_there_is_one() {
    let cut: Value = serde_json::from_str(&render(Format::Json, &estimated())).unwrap();
    assert_eq!(cut["summary"]["estimate"], json!({ "low": 60.7, "high": 71.2 }));
    assert_eq!(cut["mutants"][3]["why"]["kind"], "no_input");
    assert_eq!(serde_json::from_value::<Report>(cut).unwrap(), estimated().report);
    let whole = parsed(Format::Json);
    assert!(whole["summary"].get("estimate").is_none() && whole["mutants"][4].get("why").is_none());
}

#[test]
fn a_cut_run_gives_its_estimate_and_not_the_share_of_its_counts() {
    for format in [Format::Markdown, Format::Html] {
        let page = render(format, &estimated());
        assert!(page.contains("about 66.0% (95% interval 60% to 72%)"), "{page}");
        assert!(page.contains("it judged 12 of 400 mutants") && !page.contains("30.0%"), "{page}");
    }
}

#[test]
fn markdown() {
    insta::assert_snapshot!(render(Format::Markdown, &varied()));
}

#[test]
fn junit() {
    insta::assert_snapshot!(render(Format::Junit, &varied()));
}

#[test]
fn junit_of_an_incomplete_run_does_not_pass() {
    let xml = render(Format::Junit, &Default::default());
    let xml = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(xml.root_element().attribute("errors"), Some("1"));
}

#[test]
fn github_annotates_and_appends_the_job_summary() {
    let mut command = child(|| print!("{}", render(Format::Github, &varied())));
    let summary = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&summary, "earlier\n").unwrap();
    let (out, _) = output(command.env("GITHUB_STEP_SUMMARY", summary.path()));
    insta::assert_snapshot!(out);
    let markdown = render(Format::Markdown, &varied());
    assert_eq!(std::fs::read_to_string(&summary).unwrap(), format!("earlier\n{markdown}"));
}

#[test]
fn sarif_has_a_result_for_each_miss_but_the_known_one() {
    let sarif = parsed(Format::Sarif);
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let kinds =
        results.iter().map(|it| format!("{} {}", it["ruleId"], it["level"]).replace('"', ""));
    let expected = "unreached warning, unreached warning, unreached warning, survived warning, \
        survived warning, error error, hand_written error, flaky warning";
    assert_eq!(Vec::from_iter(kinds).join(", "), expected);
    assert!(sarif["runs"][0]["invocations"].to_string().contains("Known misses have no result"));
    let test = &results[3]["relatedLocations"][0]["physicalLocation"];
    assert_eq!(test["artifactLocation"]["uri"], "my%20shop/tests/shop.rs");
    assert!(results[3]["message"]["text"].as_str().unwrap().contains("missing input: `a` always"));
}

#[test]
fn sarif_counts_columns_as_it_declares_and_paths_from_the_git_root() {
    let run = &parsed(Format::Sarif)["runs"][0];
    let location = &run["results"][3]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "my%20shop/src/lib.rs");
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    let line = Vec::from_iter(SOURCE.lines().nth(1).unwrap().encode_utf16());
    let [start, end] = ["startColumn", "endColumn"].map(|key| &location["region"][key]);
    let [start, end] = [start, end].map(|column| column.as_u64().unwrap() as usize - 1);
    assert_eq!(String::from_utf16(&line[start..end]).unwrap(), "||");
}

#[test]
fn stryker_maps_verdicts_and_names_killers() {
    let stryker = parsed(Format::Stryker);
    let file = &stryker["files"]["src/lib.rs"];
    assert_eq!(file["source"], SOURCE);
    let statuses =
        file["mutants"].as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap());
    let expected = "NoCoverage NoCoverage NoCoverage Survived Survived Survived CompileError \
        RuntimeError Killed Killed Survived Timeout";
    assert_eq!(Vec::from_iter(statuses).join(" "), expected);
    let killer = json!({ "id": file["mutants"][9]["killedBy"][0], "name": "tests::by_name" });
    assert_eq!(stryker["testFiles"]["shop/lib"]["tests"][0], killer);
}
