//! Which functions may call which, going by names alone. It only steers the search.

use crate::suggest::api::{Api, Function, Owner};
use std::collections::{BTreeMap, VecDeque};

/// For each function, those that name it.
pub struct Callers(Vec<Vec<usize>>);

impl Callers {
    pub fn new(api: &Api) -> Callers {
        let mut users: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (at, function) in api.functions.iter().enumerate() {
            function.mentions.iter().for_each(|word| users.entry(word).or_default().push(at));
        }
        let callers = |function| {
            names_of_use(api, function)
                .iter()
                .flat_map(|it| users.get(&it[..]))
                .flatten()
                .copied()
                .collect()
        };
        Callers(api.functions.iter().map(callers).collect())
    }

    /// For each function, how many calls lie between it and `start`.
    pub fn distances(&self, start: Option<usize>) -> Vec<Option<usize>> {
        let mut distances = vec![None; self.0.len()];
        let mut pending = VecDeque::from_iter(start.map(|it| (it, 0)));
        while let Some((function, distance)) = pending.pop_front() {
            if distances[function].is_none() {
                distances[function] = Some(distance);
                pending.extend(self.0[function].iter().map(|&it| (it, distance + 1)));
            }
        }
        distances
    }
}

/// The words by which other code may call a function. A trait's method often goes unnamed.
fn names_of_use(api: &Api, function: &Function) -> Vec<String> {
    let owner = if let Owner::Impl(it) = function.owner { api.impls.get(it) } else { None };
    let ty = owner.filter(|it| it.item.trait_.is_some()).and_then(|it| match &*it.item.self_ty {
        syn::Type::Path(it) => Some(it.path.segments.last()?.ident.to_string()),
        _ => None,
    });
    ty.into_iter().chain([function.name.clone()]).collect()
}
