//! Keeps a shop's orders in PostgreSQL.

use std::process::Command;

pub fn migrate() {
    sql("create table if not exists orders (id int primary key, cents int not null)");
}

/// False if there is such an order already.
pub fn place(id: u32, cents: u32) -> bool {
    sql(&format!("insert into orders values ({id}, {cents})")).is_some()
}

pub fn revenue() -> u32 {
    sql("select sum(cents) from orders").and_then(|sum| sum.parse().ok()).unwrap_or(0)
}

pub fn with_shipping(cents: u32) -> u32 {
    if cents >= 5000 { cents } else { cents + 490 }
}

/// A real project would use a driver. `psql` leaves this one with nothing to download.
fn sql(statement: &str) -> Option<String> {
    let output = Command::new("psql").args(["-XAtc", statement]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}
