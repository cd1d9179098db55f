//! Names a test by what it calls, with what, and what comes of it.

use super::short;
use crate::suggest::calls::{Call, Form};
use crate::suggest::subject::{Miss, Subject};
use crate::suggest::text::snake_case;
use crate::suggest::tree::{Literal, Tree};

const LONGEST: usize = 64;
const SYMBOLS: [(char, &str); 14] = [
    ('<', "lt"),
    ('>', "gt"),
    ('=', "eq"),
    ('^', "caret"),
    ('~', "tilde"),
    ('*', "star"),
    ('+', "plus"),
    ('/', "slash"),
    ('\\', "backslash"),
    ('"', "quote"),
    ('\'', "quote"),
    ('\n', "newline"),
    ('\t', "tab"),
    ('\0', "nul"),
];

pub fn name(subject: &Subject, miss: &Miss, tree: &Tree, value: &str) -> String {
    let (nodes, call) = (tree.nodes(), |it: &Tree| -> &Call { &subject.catalog.calls[it.call] });
    let failure = nodes.iter().find(|it| matches!(call(it).guard, Some("$0.is_err()"))).copied();
    let failure = failure.or(Some(tree).filter(|_| value.starts_with("Err(")));
    let function = what_is_tested(subject, failure.unwrap_or(tree), miss);
    let described = |it: &&Tree| match (&it.literal, call(it)) {
        (Literal::Text(text), _) => Some(text_words(text)),
        (Literal::Integer(code), call) if call.form == Form::Char => {
            Some(text_words(&char::from_u32(*code as u32)?.to_string()))
        }
        (Literal::Integer(number), _) => Some(number_words(&number.to_string())),
        (Literal::Float(number), _) => Some(number_words(&number.to_string())),
        (_, call) if call.form == Form::List && it.args.is_empty() => Some("nothing".into()),
        // A variant or a constant.
        (_, call) if call.builds && call.name.is_none() && !call.text.starts_with('$') => {
            Some(words(short(&call.text).split(['(', ' ']).next()?.rsplit_once("::")?.1, 3))
                .filter(|it| call.gives.def().is_some() && it != "default")
        }
        _ => None,
    };
    let inputs: Vec<_> = nodes.iter().filter_map(described).collect();
    let input = if inputs.len() > 3 { String::new() } else { inputs.join("_and_") };
    let outcome = match value {
        _ if failure.is_some() => {
            words(value.trim_start_matches("Err(").trim_start_matches("true"), 5)
        }
        _ if call(tree).guard.is_some() && value == "true" => {
            words(&call(tree).text.replace("$0.is_", ""), 1)
        }
        _ if value.starts_with('"') => value
            .parse::<proc_macro2::Literal>()
            .ok()
            .and_then(|it| match syn::Lit::new(it) {
                syn::Lit::Str(it) => Some(it.value())
                    .filter(|it| it.len() <= 10 && it.chars().all(char::is_alphanumeric))
                    .map(|it| text_words(&it)),
                _ => None,
            })
            .unwrap_or_default(),
        _ if value.parse::<f64>().is_ok() => {
            Some(number_words(value)).filter(|_| value.len() < 6).unwrap_or_default()
        }
        _ => Some(words(value.trim_start_matches("Ok("), 3))
            .filter(|_| value.len() <= 16 && !value.contains('[') && !value.starts_with('('))
            .unwrap_or_default(),
    };
    let (before_input, before_outcome) =
        if failure.is_some() { ("_rejects_", "_with_") } else { ("_of_", "_is_") };
    let part = |before: &str, part: &str| {
        if part.is_empty() { String::new() } else { format!("{before}{part}") }
    };
    let fails = if failure.is_some() { "_fails" } else { "" };
    let names = [
        (!input.is_empty()).then(|| {
            format!("{function}{}{}", part(before_input, &input), part(before_outcome, &outcome))
        }),
        (failure.is_some() && !outcome.is_empty())
            .then(|| format!("{function}_fails_with_{outcome}")),
        (!input.is_empty()).then(|| format!("{function}{}", part(before_input, &input))),
        Some(format!("{function}{fails}{}", part(before_outcome, &outcome))),
    ];
    let name = names.into_iter().flatten().find(|it| it.len() <= LONGEST).unwrap_or(function);
    name.split('_').filter(|it| !it.is_empty()).collect::<Vec<_>>().join("_")
}

/// The call that is nearest to the miss, and the last call if that does more than print a result.
fn what_is_tested(Subject { api, catalog, .. }: &Subject, tree: &Tree, miss: &Miss) -> String {
    let calls = tree.nodes().into_iter().map(|it| &catalog.calls[it.call]);
    let named: Vec<_> = calls.filter_map(|it| Some((it.name.clone()?, it.function))).collect();
    let distance = |it: &&(String, Option<usize>)| {
        it.1.and_then(|it| miss.distances[it]).unwrap_or(usize::MAX)
    };
    match (named.iter().min_by_key(distance), named.first()) {
        (Some(nearest), Some((last, Some(function))))
            if nearest.0 != *last && !last.contains("_display") =>
        {
            format!("{}_then_{}", nearest.0, snake_case(&api.functions[*function].name))
        }
        (Some(nearest), _) => nearest.0.clone(),
        _ => api.noun(&catalog.calls[tree.call].gives),
    }
}

/// The first words of any text, in snake case.
fn words(text: &str, most: usize) -> String {
    let snake = snake_case(&text.replace("\\n", " "));
    let words = snake.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    words.take(most).collect::<Vec<_>>().join("_")
}

fn number_words(number: &str) -> String {
    if number.len() > 7 { "large_number".into() } else { words(&number.replace('-', "minus "), 3) }
}

fn text_words(text: &str) -> String {
    let spelled = |it: char| {
        SYMBOLS
            .iter()
            .find(|symbol| symbol.0 == it)
            .map_or(it.to_string(), |it| format!(" {} ", it.1))
    };
    match words(&text.chars().map(spelled).collect::<String>(), usize::MAX) {
        _ if text.is_empty() => "empty".into(),
        _ if !text.is_ascii() => "non_ascii".into(),
        words if words.is_empty() && text.trim().is_empty() => "blank".into(),
        words if words.is_empty() => "punctuation".into(),
        words if words.len() <= 24 => words,
        _ if text.contains(|it: char| it.is_ascii_digit())
            && text.split(|it: char| !it.is_ascii_digit()).any(|it| it.len() > 9) =>
        {
            "large_number".into()
        }
        _ => "long_text".into(),
    }
}
