//! Tells mutants that waste a reader's time from the rest. No family knows about any of this, and
//! none of it removes a mutant of the `classic` set.

mod asides;
mod compile_time;
mod equal;
mod harmless;
mod repeats;
#[cfg(test)]
mod tests;
mod unviable;

pub use repeats::{drop_repeats, same_as};

use crate::family::Family;
use crate::scan::Place;
use crate::site::{Change, Site};

/// What holds for the node and all that it contains.
pub fn of_code(site: &Site) -> Place {
    if compile_time::is_notation(site) {
        Place::CLOSED
    } else if compile_time::is_constant(site) || asides::is_aside(site) || harmless::is_code(site) {
        Place::NOISE
    } else {
        Place::OPEN
    }
}

/// What holds for one change alone.
pub fn of_change(site: &Site, family: &Family, change: &Change) -> Place {
    if equal::is_the_original(site, change) {
        Place::CLOSED
    } else if asides::only_affects_aside(site, family)
        || harmless::is_likely(site, family)
        || unviable::is_likely(site, family, change)
    {
        Place::NOISE
    } else {
        Place::OPEN
    }
}

/// Whether `name` is one of the words in `list`.
fn among(name: &str, list: &str) -> bool {
    list.split(' ').any(|word| word == name)
}
