//! Tells mutants that waste a reader's time from the rest. No family knows about any of this, and
//! none of it changes the `classic` set.

mod asides;
mod bits;
mod compile_time;
mod equal;
mod harmless;
mod neighbours;
#[cfg(test)]
mod noise_tests;
mod prose;
mod repeats;
#[cfg(test)]
mod tests;
mod ties;
mod tuning;
mod unviable;
mod writes;

pub use repeats::{drop_repeats, same_as};

use crate::family::Family;
use crate::scan::Place;
use crate::site::{Change, Site};

/// What holds for the node and all that it contains.
pub fn of_code(site: &Site) -> Place {
    Place {
        closed: compile_time::is_notation(site),
        beyond_default: compile_time::is_constant(site)
            || asides::is_aside(site)
            || harmless::is_code(site),
        noise: (asides::is_only_aside(site) || tuning::is_code(site)) && !is_near_unsafe(site),
        ..Place::OPEN
    }
}

/// What holds for one change alone.
pub fn of_change(site: &Site, family: &Family, change: &Change) -> Place {
    let closed = equal::is_the_original(site, change);
    let beyond_default = asides::only_affects_aside(site, family)
        || harmless::is_likely(site, family)
        || unviable::is_likely(site, family, change);
    let noise = closed
        || unviable::is_half_of_generics(site)
        || ties::makes_no_difference(site, family, change)
        || tuning::is_change(site, family, change)
        || writes::fails_again(site, family)
        || bits::gives_the_same(site, change)
        || prose::is_change(site, family);
    Place { closed, beyond_default, noise, ..Place::OPEN }
}

/// Unsafe code may count on a capacity.
fn is_near_unsafe(site: &Site) -> bool {
    site.enclosing_function().is_some_and(|(signature, body)| {
        let code = &site.source[site.range(&body.brace_token.span.join())];
        signature.unsafety.is_some() || code.contains("unsafe")
    })
}

/// Whether one of the words in a name such as `MAX_BUFFER` is in `list`.
fn has_word(name: &str, list: &str) -> bool {
    name.to_lowercase().split('_').any(|word| among(word, list))
}

/// Whether `name` is one of the words in `list`.
fn among(name: &str, list: &str) -> bool {
    list.split(' ').any(|word| word == name)
}
