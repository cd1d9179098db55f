use lan_proxy::catalog::Catalog;
use lan_proxy::{Result, gpu, listing, opencode, select, server};
use std::process::ExitCode;

const USAGE: &str = "usage: lan-proxy serve CATALOG HOST:PORT
       lan-proxy client opencode PROXY_URL [MODEL...]
       lan-proxy switch CATALOG MODEL [--live]";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    match *arguments {
        ["serve", catalog, address] => serve(&open(catalog)?, address),
        ["client", "opencode", url, ref names @ ..] => print_config(url, names),
        ["switch", catalog, name] => switch(&open(catalog)?, name, false),
        ["switch", catalog, name, "--live"] => switch(&open(catalog)?, name, true),
        _ => Err(USAGE.into()),
    }
}

fn open(path: &str) -> Result<Catalog> {
    Catalog::parse(&std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?)
}

fn serve(catalog: &Catalog, address: &str) -> Result<()> {
    let listener = tiny_http::Server::http(address).map_err(|error| error.to_string())?;
    server::serve(listener, catalog);
    Ok(())
}

fn print_config(url: &str, names: &[&str]) -> Result<()> {
    let reply = minreq::get(format!("{url}/v1/models")).send()?;
    let models = listing::read(&serde_json::from_slice(reply.as_bytes())?)?;
    println!("{:#}", opencode::config(url, &select::select(&models, names)?));
    Ok(())
}

fn switch(catalog: &Catalog, name: &str, live: bool) -> Result<()> {
    let model = select::find(&catalog.models, name)?;
    println!("{}", gpu::switch(catalog.box_of(model)?, &model.name, live)?);
    Ok(())
}
