//! The calls that a test may be made of, each as source text with holes for its arguments.

mod callers;
mod checks;
mod functions;
mod traits;
mod values;

pub use callers::Callers;

use super::api::{Api, PUBLIC, ROOT, Scope, Ty};
use super::text;
use super::tree::Tree;
use std::collections::{BTreeMap, BTreeSet};

/// Each call costs time to compile.
const MOST_FUNCTIONS: usize = 300;
const MOST_CALLS: usize = 3000;

#[derive(Clone)]
pub struct Call {
    /// With `$0` for the first argument, and with marked paths.
    pub text: String,
    pub holes: Vec<(Ty, Pass)>,
    pub gives: Ty,
    pub form: Form,
    /// It is a statement that changes this argument, which is then its value.
    pub changes: Option<usize>,
    /// What must hold of the arguments.
    pub guard: Option<&'static str>,
    /// A statement that it needs before it.
    pub setup: Option<String>,
    /// The marked path of a trait that it needs in scope.
    pub import: Option<String>,
    /// How much worse a test reads for it.
    pub cost: u32,
    /// It may make an argument for another call.
    pub builds: bool,
    /// Its arguments' types do not follow from it.
    pub is_generic: bool,
    /// What a test's name calls it, if it runs the project's code.
    pub name: Option<String>,
    pub function: Option<usize>,
    pub attributes: Vec<String>,
    /// Where a test that holds it may stand.
    pub scope: Scope,
    /// Where its types can be named too.
    pub home: Scope,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Move,
    Borrow,
    BorrowMut,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Fixed,
    /// `$0` stands for any number of arguments.
    List,
    Integer(i128, i128),
    Float,
    Char,
    Text,
    Bytes,
}

impl Call {
    fn new(text: impl AsRef<str>, holes: impl IntoIterator<Item = (Ty, Pass)>, gives: Ty) -> Call {
        Call {
            text: text::marked(text.as_ref()),
            holes: holes.into_iter().collect(),
            gives,
            form: Form::Fixed,
            changes: None,
            guard: None,
            setup: None,
            import: None,
            cost: 10,
            builds: false,
            is_generic: false,
            name: None,
            function: None,
            attributes: Vec::new(),
            scope: PUBLIC,
            home: ROOT,
        }
    }

    /// A call that takes its arguments by value.
    fn taking(text: impl AsRef<str>, types: impl IntoIterator<Item = Ty>, gives: Ty) -> Call {
        Call::new(text, types.into_iter().map(|it| (it, Pass::Move)), gives)
    }

    fn types(&self) -> impl Iterator<Item = &Ty> {
        self.holes.iter().map(|it| &it.0).chain([&self.gives])
    }
}

#[derive(Default)]
pub struct Catalog {
    pub calls: Vec<Call>,
    /// Each type that a call takes or gives, with its number.
    pub types: BTreeMap<Ty, usize>,
    /// The types that a test may end in.
    pub checked: BTreeSet<Ty>,
    built: BTreeSet<Ty>,
}

impl Catalog {
    /// `distances` says of each function how many calls lie between it and the nearest miss.
    pub fn new(api: &Api, distances: &[Option<usize>]) -> Catalog {
        let mut own: Vec<Vec<Call>> =
            (0..api.functions.len()).map(|it| functions::calls(api, it)).collect();
        own.iter_mut().for_each(|calls| calls.retain_mut(|call| place(api, call).is_some()));
        // First what leads to a miss, then what makes and examines values. Private code only if it is near.
        let rank = |calls: &Vec<Call>| {
            let call = calls.first()?;
            let is_maker = calls.iter().any(|it| it.builds && it.changes.is_none());
            match (distances[call.function?], call.scope) {
                (Some(0), _) => Some(0),
                (_, PUBLIC) if is_maker => Some(1),
                (Some(distance), PUBLIC) => Some(distance),
                (Some(distance @ ..=2), _) => Some(distance + 2),
                (_, PUBLIC) => Some(4),
                _ => is_maker.then_some(5),
            }
        };
        own.retain(|it| rank(it).is_some());
        own.sort_by_key(rank);
        let mut catalog = Catalog::default();
        own.into_iter().take(MOST_FUNCTIONS).flatten().for_each(|call| catalog.add(api, call));
        // Each call asks for ways to make its arguments, and each result for ways to look at it.
        let mut next = 0;
        while let Some(call) =
            catalog.calls.get(next).filter(|_| catalog.calls.len() < MOST_CALLS).cloned()
        {
            next += 1;
            for (ty, _) in call.holes {
                if (call.builds || call.name.is_some()) && catalog.built.insert(ty.clone()) {
                    values::builders(api, &ty).into_iter().for_each(|it| catalog.add(api, it));
                }
            }
            let is_result = call.name.is_some() || !call.builds || !call.gives.is_std();
            if is_result && call.gives != Ty::UNIT && catalog.checked.insert(call.gives.clone()) {
                checks::on(api, &call.gives).into_iter().for_each(|it| catalog.add(api, it));
            }
        }
        catalog
    }

    /// Whether each call in `tree` is known, and has its number of arguments.
    pub fn fits(&self, tree: &Tree) -> bool {
        let fits = |call: &Call| call.form == Form::List || call.holes.len() == tree.args.len();
        self.calls.get(tree.call).is_some_and(fits) && tree.args.iter().all(|it| self.fits(it))
    }

    fn add(&mut self, api: &Api, mut call: Call) {
        // A generic type may give rise to ever larger ones.
        if call.types().all(|it| it.parts().len() < 12) && place(api, &mut call).is_some() {
            for ty in call.types() {
                let next = self.types.len();
                self.types.entry(ty.clone()).or_insert(next);
            }
            self.calls.push(call);
        }
    }
}

fn place(api: &Api, call: &mut Call) -> Option<()> {
    let scopes = |text: &str| text::paths(text).map(|it| it.0).collect::<Vec<_>>();
    let named = scopes(&format!("{}{}", call.text, call.import.as_deref().unwrap_or_default()));
    call.scope = api.innermost(named.into_iter().chain([call.scope]));
    let types: String = call.types().map(|it| api.spell(it)).collect::<Option<_>>()?;
    call.home = api.innermost(scopes(&types).into_iter().chain([call.scope, ROOT]));
    let defs = call.types().flat_map(Ty::parts).filter_map(Ty::def);
    let attributes: Vec<_> = defs.flat_map(|it| api.defs[it].attributes.clone()).collect();
    call.attributes.extend(attributes);
    Some(())
}
