use crate::Result;
use serde_json::json;

/// Makes the box at `address` drop the model that it runs and load another. That cuts off whoever
/// is using the box, so unless `live` is set this only says what it would do.
pub fn switch(address: &str, model: &str, live: bool) -> Result<String> {
    if !live {
        return Ok(format!("would load {model} on {address}"));
    }
    load(address, model)
}

fn load(address: &str, model: &str) -> Result<String> {
    let request = minreq::post(format!("http://{address}/models/load"));
    let reply = request.with_body(json!({ "model": model }).to_string()).send()?;
    if reply.status_code >= 400 {
        return Err(format!("{address} refused {model}: {}", reply.as_str()?).into());
    }
    Ok(format!("loaded {model} on {address}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use tiny_http::{Response, Server};

    /// A box on loopback that answers one request with this status and the request's own body.
    fn stand_in(status: u16) -> String {
        let server = Server::http("127.0.0.1:0").unwrap();
        let address = server.server_addr().to_string();
        std::thread::spawn(move || {
            let mut request = server.recv().unwrap();
            let body = std::io::read_to_string(request.as_reader()).unwrap();
            let text = format!("{} {body}", request.url());
            request.respond(Response::from_string(text).with_status_code(status)).unwrap();
        });
        address
    }

    #[test]
    fn a_box_loads_the_model() {
        let address = stand_in(200);
        assert_eq!(load(&address, "a").unwrap(), format!("loaded a on {address}"));
    }

    #[test]
    fn a_refusal_is_passed_on() {
        let address = stand_in(400);
        let error = load(&address, "a").unwrap_err().to_string();
        assert_eq!(error, format!(r#"{address} refused a: /models/load {{"model":"a"}}"#));
    }
}
