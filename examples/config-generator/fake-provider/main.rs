//! A stand-in for an OpenAI-compatible model server: `fake-provider RULES HOST:PORT`.
//!
//! It answers chats from a script, and appends each one's model and sampling settings to
//! `$NSMUT_SHARED/requests.jsonl`.

mod script;

use serde_json::{Value, json};
use std::io::Write;
use std::path::{Path, PathBuf};
use tiny_http::{Header, Method, Response, Server};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, rules, address] = arguments.as_slice() else {
        return Err("usage: fake-provider RULES HOST:PORT".into());
    };
    let rules: Vec<Value> = serde_json::from_slice(&std::fs::read(rules)?)?;
    let shared = std::env::var_os("NSMUT_SHARED").ok_or("NSMUT_SHARED must name a folder")?;
    let log = PathBuf::from(shared).join("requests.jsonl");

    for mut request in Server::http(address)?.incoming_requests() {
        let (status, kind, body) = match (request.method(), request.url()) {
            (Method::Get, "/v1/models") => {
                (200, "application/json", json!({ "object": "list", "data": [] }).to_string())
            }
            (Method::Post, "/v1/chat/completions") => {
                match serde_json::from_reader(request.as_reader()) {
                    Ok(chat) => {
                        record(&chat, &log)?;
                        (200, "text/event-stream", script::stream(&rules, &chat))
                    }
                    Err(error) => (400, "text/plain", error.to_string()),
                }
            }
            _ => (404, "text/plain", "no such route".into()),
        };
        let header = Header::from_bytes("Content-Type", kind).expect("a content type is ASCII");
        // A client that hung up is no reason to stop serving the others.
        let _ =
            request.respond(Response::from_data(body).with_status_code(status).with_header(header));
    }
    Ok(())
}

/// Opens the log anew each time, because nsmut empties its folder before each test.
fn record(chat: &Value, log: &Path) -> std::io::Result<()> {
    let fields = ["model", "top_p", "top_k", "temperature"];
    let line = Value::from_iter(fields.map(|field| (field, chat[field].clone())));
    let mut log = std::fs::File::options().create(true).append(true).open(log)?;
    log.write_all(format!("{line}\n").as_bytes())
}
