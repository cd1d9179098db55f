//! `report.html`: one file that holds its data, style and script, and fetches nothing.

mod data;

use super::json;
use crate::model::Run;
use std::io::{self, Write};

const PAGE: &str = include_str!("page/index.html");
const STYLE: &str = concat!(
    include_str!("page/theme.css"),
    include_str!("page/layout.css"),
    include_str!("page/panes.css"),
    include_str!("page/narrow.css"),
);
/// One module: a file may use what the files before it declare.
const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/route.js"),
    include_str!("page/filter.js"),
    include_str!("page/elements.js"),
    include_str!("page/header.js"),
    include_str!("page/tree.js"),
    include_str!("page/list.js"),
    include_str!("page/source.js"),
    include_str!("page/tests.js"),
    include_str!("page/detail.js"),
    include_str!("page/main.js"),
);

pub fn write(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let page = PAGE.replacen("/* style */", STYLE, 1).replacen("/* script */", SCRIPT, 1);
    let (before, after) = page.split_once("/* data */").expect("the page has a place for its data");
    out.write_all(before.as_bytes())?;
    json::write(&data::Data::of(run), out)?;
    out.write_all(after.as_bytes())
}
