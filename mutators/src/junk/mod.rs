//! Tells mutants that waste a reader's time from the rest. No family knows about any of this, and
//! none of it removes a mutant of the `classic` set.

use crate::scan::Mutation;
use crate::site::Site;

/// Whether the node, with all that it holds, is left to the set `all`.
pub fn is_noise(_site: &Site) -> bool {
    false
}

pub fn drop_repeats(_mutations: &mut [Mutation], _source: &str) {}
