//! Shapes of code at which copies, or nested switches, could grow out of hand.

use crate::rustc::Rustc;

/// Weaves all classic mutants of `fn f(x: i64) -> i64`, and runs it on a small stack.
/// Returns `f(3)` with no mutant, and then with each mutant after those of the whole body.
fn results(body: &str, most_growth: usize) -> Vec<i64> {
    let source = format!("fn f(x: i64) -> i64 {{ {body} }}");
    let (text, switches) = crate::with_stack(|| {
        let mutations = crate::mutations(&source, "classic");
        let edits: Vec<_> = mutations.iter().map(|mutation| mutation.edit.clone()).collect();
        let weaver = crate::weaver(&source, &edits);
        let switches: Vec<_> = (0..edits.len()).map(|edit| weaver.switch(edit).unwrap()).collect();
        assert!(switches.iter().all(|switch| !switch.check_plain));
        let switches: Vec<_> = switches[3..].iter().map(|at| (at.site, at.arm)).collect();
        (weaver.weave(&|_| true).text, switches)
    });
    assert!(text.len() < most_growth * source.len(), "{} from {}", text.len(), source.len());
    let rustc = Rustc::new("2021");
    let errors = rustc.build(&format!(
        "{text} fn main() {{
            let run = || for &(site, arm) in [(0, 0)].iter().chain(&{switches:?}) {{
                __nsmut::choose(site, arm);
                println!(\"{{}}\", f(3));
            }};
            std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
        }}"
    ));
    assert!(errors.is_empty(), "{errors:?}");
    rustc.run().lines().map(|line| line.parse().unwrap()).collect()
}

fn count(results: &[i64], value: i64) -> usize {
    results.iter().filter(|&&result| result == value).count()
}

#[test]
fn a_sum_of_300_terms() {
    let results = results(&["x"; 300].join(" + "), 50);
    assert_eq!([900, 894, 903].map(|sum| count(&results, sum)), [1, 299, 299]);
}

#[test]
fn a_match_of_2000_arms() {
    let arms: String = (0..2000).map(|arm| format!("{arm} => {},\n", arm + 1)).collect();
    let results = results(&format!("match x {{ {arms} _ => 0 }}"), 4);
    assert_eq!([4, 0].map(|value| count(&results, value)), [2000, 1]);
}

#[test]
fn sixty_nested_ifs() {
    let results =
        results(&format!("{}1{}", "if x == 3 { ".repeat(60), " } else { 0 }".repeat(60)), 4);
    assert_eq!([1, 0].map(|value| count(&results, value)), [1, 60]);
}

#[test]
fn sixty_nested_parentheses() {
    let results = results(&format!("{}x{}", "(".repeat(60), " + 1)".repeat(60)), 80);
    assert_eq!([63, 61, 62].map(|value| count(&results, value)), [1, 60, 60]);
}

#[test]
fn an_entry_of_json_copies_only_its_own_object() {
    let servers: String =
        (0..300).map(|port| format!(r#""s{port}": {{ "port": {port} }},"#)).collect();
    let source = format!("fn f() -> Value {{ serde_json::json!({{ {servers} }}) }}");
    let mutations = crate::mutations(&source, "entry");
    let inner =
        mutations.into_iter().map(|mutation| mutation.edit).filter(|edit| edit.range.len() < 12);
    let edits: Vec<_> = inner.collect();
    let weaver = crate::weaver(&source, &edits);
    assert_eq!((0..edits.len()).filter_map(|edit| weaver.switch(edit)).count(), 300);
    assert!(weaver.weave(&|_| true).text.len() < 6 * source.len());
}
