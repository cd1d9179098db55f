//! How people call the methods of the standard traits: by operators, `parse` and `format!`.

use super::functions::Params;
use super::{Call, Pass};
use crate::suggest::api::{Api, Context, Function, Impl, PUBLIC, Target, Ty};
use crate::suggest::text;

/// The traits whose methods need no import, in any edition.
const PRELUDE: [&str; 15] = [
    "Clone",
    "Default",
    "PartialEq",
    "PartialOrd",
    "Ord",
    "From",
    "Into",
    "AsRef",
    "AsMut",
    "Iterator",
    "IntoIterator",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Extend",
    "ToOwned",
];
const OPERATORS: [(&str, &str); 11] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("Div", "/"),
    ("Rem", "%"),
    ("BitAnd", "&"),
    ("BitOr", "|"),
    ("BitXor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
    ("PartialEq", "=="),
];
const FORMATS: [(&str, &str); 7] = [
    ("Display", ""),
    ("Debug", "?"),
    ("LowerHex", "x"),
    ("UpperHex", "X"),
    ("Binary", "b"),
    ("Octal", "o"),
    ("LowerExp", "e"),
];
/// A method of `Formatter`, and the options that it answers to.
const OPTIONS: [(&str, &[&str]); 6] = [
    ("width", &["2", "12", ">12", "^12", "*<21", "*^40"]),
    ("pad", &[">12"]),
    ("pad_integral", &["08", "+"]),
    ("precision", &[".0", ".2", ".9"]),
    ("alternate", &["#"]),
    ("sign_plus", &["+"]),
];

pub struct Implemented {
    name: String,
    ty: Ty,
    pub args: Vec<Ty>,
    /// The trait's marked path, if its methods need it in scope.
    pub import: Option<String>,
}

impl Implemented {
    pub fn of(context: &Context, it: &Impl) -> Option<Implemented> {
        let (path, name) = (&it.item.trait_.as_ref()?.1, it.trait_name()?);
        let import = match context.api.resolve(it.module, path).pop() {
            Some(Target::Def(def)) => context.api.path(def),
            Some(Target::Foreign(path)) if !PRELUDE.contains(&&name[..]) => {
                Some(text::path(PUBLIC, &path))
            }
            _ => None,
        };
        Some(Implemented {
            name,
            ty: context.params.get("Self")?.clone(),
            args: context.args(path)?,
            import,
        })
    }

    /// The calls for a method whose own parameters no test would fill.
    pub fn instead(
        &self,
        context: &Context,
        function: &Function,
        label: &str,
    ) -> Option<Vec<Call>> {
        let lent = (self.ty.clone(), Pass::Borrow);
        let named = |name: &str, call| Call { name: Some(format!("{label}{name}")), ..call };
        if let Some((_, letter)) = FORMATS.iter().find(|it| it.0 == self.name) {
            let is_used = |word: &str| {
                context
                    .api
                    .functions
                    .iter()
                    .any(|it| it.module == function.module && it.mentions.contains(word))
            };
            let options = OPTIONS.iter().filter(|it| is_used(it.0)).flat_map(|it| it.1);
            let call = |options: &&str| {
                let text = match (*options, *letter) {
                    ("", "") => "$0.to_string()".into(),
                    _ => format!("format!(\"{{:{options}{letter}}}\", $0)"),
                };
                let cost = 10 + 15 * options.len() as u32 + if *letter == "?" { 200 } else { 0 };
                let name = text::snake_case(&self.name)
                    + if options.is_empty() { "" } else { "_with_options" };
                named(&name, Call { cost, ..Call::new(text, [lent.clone()], Ty::plain("String")) })
            };
            return Some([""].iter().chain(options).map(call).collect());
        }
        match self.name.as_str() {
            "Drop" => Some(Vec::new()),
            "Hash" => Some(vec![named("hashes_equal", hashes_equal(&self.ty))]),
            "IntoIterator" => {
                let (text, hole) = match &self.ty {
                    Ty::Ref(ty) => ("(&$0)", ((**ty).clone(), Pass::Borrow)),
                    Ty::Mut(ty) => ("(&mut $0)", ((**ty).clone(), Pass::BorrowMut)),
                    ty => ("$0", (ty.clone(), Pass::Move)),
                };
                let (end, gives) = match context.params.get("Self::IntoIter") {
                    Some(own) if own.def().is_some() => ("", own.clone()),
                    _ => {
                        (".collect::<Vec<_>>()", context.params.get("Self::Item")?.clone().listed())
                    }
                };
                Some(vec![named(
                    "into_iter",
                    Call::new(format!("{text}.into_iter(){end}"), [hole], gives),
                )])
            }
            _ => None,
        }
    }

    /// The call, where it is not written as that of a method.
    pub fn spell(&self, api: &Api, method: &str, params: &Params) -> Option<String> {
        let (name, first, second) = (self.name.as_str(), params.args.first()?, params.args.get(1));
        let stem = name.strip_suffix("Assign");
        if let Some((_, operator)) = OPERATORS.iter().find(|it| it.0 == stem.unwrap_or(name)) {
            return Some(match (stem, method) {
                (Some(_), _) => format!("$0 {operator}= {}", second?),
                (None, "eq" | "ne") => {
                    // A `str` or a slice comes as a reference.
                    let side = |at: usize| {
                        format!("{}${at}", if params.args[at].starts_with('&') { "" } else { "*" })
                    };
                    format!(
                        "{} {} {}",
                        side(0),
                        if method == "eq" { "==" } else { "!=" },
                        second.map(|_| side(1))?
                    )
                }
                _ => format!("{first} {operator} {}", second?),
            });
        }
        Some(match name {
            "Neg" => format!("-{first}"),
            "Not" => format!("!{first}"),
            "Deref" => "&*$0".into(),
            "Index" => format!("&$0[{}]", second?),
            "FromStr" => format!("$0.parse::<{}>()", api.spell(&self.ty)?),
            "FromIterator" => format!("$0.into_iter().collect::<{}>()", api.spell(&self.ty)?),
            "AsRef" => format!("AsRef::<{}>::as_ref(&$0)", api.spell(self.args.first()?)?),
            "Into" => format!("Into::<{}>::into($0)", api.spell(self.args.first()?)?),
            _ => return None,
        })
    }
}

/// A hash itself may change with each release of Rust.
pub fn hashes_equal(ty: &Ty) -> Call {
    let pair = [(ty.clone(), Pass::Borrow), (ty.clone(), Pass::Borrow)];
    Call {
        setup: Some(text::marked("let hasher = `std::collections::hash_map::RandomState`::new();")),
        import: Some(text::marked("`std::hash::BuildHasher`")),
        cost: 100,
        ..Call::new("hasher.hash_one(&$0) == hasher.hash_one(&$1)", pair, Ty::plain("bool"))
    }
}
