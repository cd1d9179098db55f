use crate::catalog::Catalog;
use crate::{Result, listing, opencode, select};
use serde_json::{Value, json};
use std::io::Cursor;
use tiny_http::{Header, Method, Request, Server};

type Response = tiny_http::Response<Cursor<Vec<u8>>>;

/// Answers requests for ever, each in its own thread, since a model may take minutes to reply.
pub fn serve(server: Server, catalog: &Catalog) {
    std::thread::scope(|threads| {
        for mut request in server.incoming_requests() {
            threads.spawn(move || {
                let response = route(&mut request, catalog);
                request.respond(response.unwrap_or_else(|error| refusal(400, &error.to_string())))
            });
        }
    });
}

fn route(request: &mut Request, catalog: &Catalog) -> Result<Response> {
    match (request.method(), request.url()) {
        (Method::Get, "/v1/models") => Ok(document(&listing::write(&catalog.models))),
        (Method::Get, "/clients/opencode.json") => {
            Ok(document(&opencode::config(&own_url(request)?, &catalog.models)))
        }
        (Method::Post, "/v1/chat/completions") => {
            forward(serde_json::from_reader(request.as_reader())?, catalog)
        }
        _ => Ok(refusal(404, "no such route")),
    }
}

/// The proxy's address as this client knows it.
fn own_url(request: &Request) -> Result<String> {
    // nsmut: skip(method) a valid request has one Host, so the first is also the last
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    Ok(format!("http://{}", host.ok_or("the request has no Host")?.value))
}

/// Passes a chat to its model's box, which knows the model by its name and not by an alias.
fn forward(mut chat: Value, catalog: &Catalog) -> Result<Response> {
    let model = select::find(&catalog.models, chat["model"].as_str().ok_or("name a model")?)?;
    chat["model"] = json!(model.name);
    let url = format!("http://{}/v1/chat/completions", catalog.box_of(model)?);
    let reply = minreq::post(url).with_body(chat.to_string()).send()?;
    let kind = reply.headers.get("content-type").ok_or("the box sent no content type")?;
    Ok(response(kind, reply.as_str()?).with_status_code(reply.status_code))
}

fn refusal(status: u16, message: &str) -> Response {
    document(&json!({ "error": { "message": message } })).with_status_code(status)
}

fn document(body: &Value) -> Response {
    response("application/json", &body.to_string())
}

fn response(kind: &str, body: &str) -> Response {
    let header = Header::from_bytes("Content-Type", kind).expect("a content type is ASCII");
    Response::from_data(body).with_header(header)
}
