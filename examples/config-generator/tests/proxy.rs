use lan_proxy::catalog::Catalog;
use serde_json::{Value, json};
use std::process::{Command, Output};

/// Starts a proxy on loopback and returns its URL.
fn proxy(catalog: &str) -> String {
    let catalog = Catalog::parse(catalog).unwrap();
    let listener = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.server_addr());
    std::thread::spawn(move || {
        lan_proxy::server::serve(listener, &catalog);
        // Fail now, since a request to a proxy that has stopped would wait for ever.
        std::process::exit(1);
    });
    url
}

fn lan() -> String {
    proxy(include_str!("../catalog.json"))
}

fn send(request: minreq::Request) -> (i32, Value) {
    let reply = request.send().unwrap();
    assert_eq!(reply.headers["content-type"], "application/json");
    (reply.status_code, serde_json::from_slice(reply.as_bytes()).unwrap())
}

fn command(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_lan-proxy")).args(arguments).output().unwrap()
}

fn printed_config(arguments: &[&str]) -> Value {
    serde_json::from_slice(&command(&[&["client", "opencode"], arguments].concat()).stdout).unwrap()
}

#[test]
fn client_configs() {
    let url = lan();
    let (_, served) = send(minreq::get(format!("{url}/clients/opencode.json")));
    assert_eq!(printed_config(&[&url]), served);
}

#[test]
fn a_client_config_can_hold_one_model() {
    let config = printed_config(&[&lan(), "coder"]);
    let models = config["provider"]["lan"]["models"].as_object().unwrap();
    assert_eq!(Vec::from_iter(models.keys()), ["3090-qwen38-27b-128k"]);
}

#[test]
fn the_listing_is_in_the_openai_format() {
    let url = proxy(r#"{ "boxes": {}, "models": { "a": ["fast"] } }"#);
    let data = json!([
        { "id": "a", "object": "model" },
        { "id": "fast", "object": "model", "alias_of": "a" },
    ]);
    let listing = json!({ "object": "list", "data": data });
    assert_eq!(send(minreq::get(format!("{url}/v1/models"))), (200, listing));
}

#[test]
fn a_bad_request_is_refused_with_the_reason() {
    let url = proxy(r#"{ "boxes": {}, "models": {} }"#);
    let refusal = |message| json!({ "error": { "message": message } });
    assert_eq!(send(minreq::get(format!("{url}/v2"))), (404, refusal("no such route")));

    let chat = |body| send(minreq::post(format!("{url}/v1/chat/completions")).with_body(body));
    assert_eq!(chat("{}"), (400, refusal("name a model")));
    assert_eq!(chat(r#"{ "model": "a" }"#), (400, refusal("no model is called a")));
}

/// With the guard broken, this test dials the box in `catalog.json`.
#[test]
fn a_switch_is_a_dry_run_by_default() {
    let output = command(&["switch", "catalog.json", "coder"]);
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(printed, "would load 3090-qwen38-27b-128k on 192.0.2.7:8080\n");
}

#[test]
fn a_command_that_fails_says_why() {
    let reason = |arguments: &[&str]| {
        let output = command(arguments);
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(reason(&["client"]).starts_with("usage: lan-proxy"));
    assert!(reason(&["switch", "absent.json", "a"]).starts_with("absent.json: "));
    assert!(reason(&["serve", "catalog.json", "no port"]).contains("invalid socket address"));
}

/// Chats through a proxy whose one box is the fake provider, and returns the streamed deltas.
fn chat(prompt: &str) -> Vec<Value> {
    let provider = std::env::var("PROVIDER").expect("nsmut.toml sets PROVIDER");
    let catalog = json!({ "boxes": { "3090": provider }, "models": { "3090-a": ["coder"] } });
    let url = format!("{}/v1/chat/completions", proxy(&catalog.to_string()));
    let messages = json!([{ "role": "user", "content": prompt }]);
    let body = json!({ "model": "coder", "top_p": 0.5, "messages": messages });

    let reply = minreq::post(url).with_body(body.to_string()).send().unwrap();
    assert_eq!(reply.headers["content-type"], "text/event-stream");
    let events = reply.as_str().unwrap().strip_suffix("data: [DONE]\n\n").unwrap();
    let chunks = events.lines().filter_map(|line| line.strip_prefix("data: "));
    let chunks = chunks.map(|chunk| serde_json::from_str::<Value>(chunk).unwrap());
    chunks.map(|mut chunk| chunk["choices"][0]["delta"].take()).collect()
}

#[test]
#[ignore = "needs the provider service of nsmut.toml"]
fn a_chat_reaches_the_box_under_the_models_name() {
    assert_eq!(chat("say ok")[0]["content"], "ok");

    let log = format!("{}/requests.jsonl", std::env::var("NSMUT_SHARED").unwrap());
    let log = std::fs::read_to_string(log).unwrap();
    let expected = json!({ "model": "3090-a", "top_p": 0.5, "top_k": null, "temperature": null });
    assert!(log.lines().any(|line| line.parse::<Value>().unwrap() == expected), "{log}");
}

#[test]
#[ignore = "needs the provider service of nsmut.toml"]
fn every_kind_of_reply_comes_through() {
    assert_eq!(chat("write with a tool call")[0]["tool_calls"][0]["function"]["name"], "write");
    assert!(chat("write in a fence")[0]["content"].as_str().unwrap().starts_with("```json\n"));
    assert_eq!(chat("what is the time?")[0]["content"], "I have no script for that.");
}
