//! Switches the mutants of constants that are only ever read at run time.
//!
//! Such a constant becomes a function of the same name, and each use `NAME()[0]`: a place that
//! lasts for ever, as a promoted constant does. The compiler still evaluates it, once for each
//! mutant, together with all that depends on it; the switch only picks among the results. A use
//! that is overlooked here no longer compiles.

mod rewrite;
mod stalls;
mod survey;

pub use rewrite::apply;

use crate::Edit;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use survey::{Definition, Role, Survey};

/// All copies of a group together stay below this size.
const MOST_BYTES: usize = 2 << 20;

/// Constants and `const fn`s of one scope that nothing else evaluates at compile time.
pub struct Group {
    /// The file of the definitions.
    pub file: usize,
    /// The edits inside them. The arm of each is its place here, counted from 1.
    pub edits: Vec<usize>,
    definitions: Vec<Definition>,
    /// The file and the bytes of each name that becomes a call.
    pub uses: Vec<(usize, Range<usize>)>,
}

/// Finds the groups that hold one of `edits`. `files` must hold all code that can name them.
pub fn groups(files: &[&str], edits: &[(usize, &Edit)]) -> Vec<Group> {
    let mutated: BTreeSet<_> = edits
        .iter()
        .map(|(file, _)| *file)
        .filter(|&file| files[file].contains("const "))
        .collect();
    let mut homes: BTreeMap<_, _> =
        mutated.into_iter().map(|file| (file, Survey::of(files[file], &|_| false))).collect();
    let inside = |file: usize, it: &Definition| {
        let holds =
            |edit: &Edit| it.range.start <= edit.range.start && edit.range.end <= it.range.end;
        (0..edits.len()).filter(|&at| edits[at].0 == file && holds(edits[at].1)).collect::<Vec<_>>()
    };
    let mut groups = Vec::new();
    for (&file, survey) in &mut homes {
        let edited: Vec<_> = survey.definitions.iter().map(|it| inside(file, it)).collect();
        for members in clusters(survey, &edited) {
            let definitions: Vec<_> =
                members.iter().map(|&at| survey.definitions[at].clone()).collect();
            let edits: Vec<_> = members.iter().flat_map(|&at| edited[at].clone()).collect();
            groups.push((Group { file, edits, definitions, uses: Vec::new() }, members));
        }
    }
    groups.retain(|(group, _)| group.can_be_copied(files[group.file]));
    let public = groups.iter().flat_map(|(group, _)| &group.definitions).filter(|it| !it.is_local);
    let names: HashSet<_> = public.map(|it| it.name.clone()).filter(|name| name != "_").collect();
    let naming = (0..files.len()).filter(|&file| {
        !names.is_empty() && survey::words(files[file]).any(|word| names.contains(word))
    });
    homes.extend(naming.map(|file| (file, Survey::of(files[file], &|word| names.contains(word)))));
    groups
        .into_iter()
        .filter_map(|(group, members)| {
            Some(Group { uses: group.runtime_uses(&homes, &members)?, ..group })
        })
        .collect()
}

/// Each edited definition with all that depend on it; clusters that meet are one.
fn clusters(survey: &Survey, edited: &[Vec<usize>]) -> Vec<BTreeSet<usize>> {
    let mentions = |at: usize| {
        let it = &survey.definitions[at];
        survey.mentions[&it.name]
            .iter()
            .filter(move |mention| it.name != "_" && it.sees(&mention.range))
    };
    // A `const fn` that also runs at run time stays as it is, for others to call.
    let is_start = |&at: &usize| {
        let is_hidden = || {
            mentions(at)
                .all(|it| matches!(it.role, Role::Within(_) | Role::Definition | Role::Foreign))
        };
        !edited[at].is_empty() && (survey.definitions[at].signature.is_some() || is_hidden())
    };
    let mut clusters: Vec<BTreeSet<usize>> = Vec::new();
    for start in (0..edited.len()).filter(is_start) {
        let (mut cluster, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(at) = pending.pop() {
            if let Some(met) = clusters.iter().position(|other| other.contains(&at)) {
                cluster.extend(clusters.swap_remove(met));
            } else if cluster.insert(at) {
                pending.extend(mentions(at).filter_map(|it| {
                    if let Role::Within(user) = it.role { Some(user) } else { None }
                }));
            }
        }
        clusters.push(cluster);
    }
    clusters
}

impl Definition {
    fn sees(&self, mention: &Range<usize>) -> bool {
        !self.is_local || self.scope.contains(&mention.start)
    }
}

impl Group {
    fn constants(&self) -> impl Iterator<Item = (&Definition, &String, String)> {
        let named = self.definitions.iter().filter(|it| it.name != "_");
        // A constant's references are static without saying so.
        let spelled_out = |ty: &str| {
            ty.replace('&', "&'static ").replace("'static  '", "'").replace("'static '", "'")
        };
        named.filter_map(move |it| {
            it.signature.as_ref().map(|(visibility, ty)| (it, visibility, spelled_out(ty)))
        })
    }

    fn can_be_copied(&self, source: &str) -> bool {
        let texts = || self.definitions.iter().map(|it| &source[it.range.clone()]);
        let knows_its_place = |text: &str| {
            ["line!", "column!", "file!", "Location"].iter().any(|word| text.contains(word))
        };
        self.constants().next().is_some()
            && self
                .definitions
                .iter()
                .all(|it| !it.has_cfg && it.scope == self.definitions[0].scope)
            && !self.constants().any(|(.., ty)| {
                ty.contains(['\n', '\r'])
                    || survey::words(&ty).any(|word| word == "fn" || word.starts_with("Fn"))
            })
            && !texts().any(knows_its_place)
            && texts().map(str::len).sum::<usize>() * self.edits.len() <= MOST_BYTES
    }

    /// `None` if a name has a use that a call cannot serve, or may mean something else.
    fn runtime_uses(
        &self,
        surveys: &BTreeMap<usize, Survey>,
        members: &BTreeSet<usize>,
    ) -> Option<Vec<(usize, Range<usize>)>> {
        let mut uses = Vec::new();
        for it in self.definitions.iter().filter(|it| it.name != "_") {
            for (&file, survey) in
                surveys.iter().filter(|(file, _)| !it.is_local || **file == self.file)
            {
                for mention in survey
                    .mentions
                    .get(&it.name)
                    .into_iter()
                    .flatten()
                    .filter(|mention| it.sees(&mention.range))
                {
                    let is_copied = file == self.file
                        && self
                            .definitions
                            .iter()
                            .any(|it| it.range.contains(&mention.range.start));
                    match mention.role {
                        Role::Foreign => {}
                        Role::Definition if is_copied => {}
                        Role::Within(user) if is_copied && members.contains(&user) => {}
                        Role::Import if it.signature.is_some() => {}
                        Role::Runtime if it.signature.is_some() && !is_copied => {
                            uses.push((file, mention.range.clone()))
                        }
                        _ => return None,
                    }
                }
            }
        }
        Some(uses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of uses of the group around the first `+` of the first file, if there is one.
    fn uses(files: &[&str]) -> Option<usize> {
        let at = files[0].find('+').unwrap();
        let edit = Edit { range: at..at + 1, text: "-".into() };
        groups(files, &[(0, &edit)]).first().map(|group| group.uses.len())
    }

    #[test]
    fn constants_that_are_read_at_run_time_are_switched() {
        assert_eq!(uses(&["const A: u8 = 1 + 2;"]), Some(0));
        assert_eq!(
            uses(&[
                "const A: u8 = 1 + 2; const B: u8 = A; fn f() { g(A, B, u8::A) }",
                "use x::B; fn h() { assert!(x::B > 0) }"
            ]),
            Some(3)
        );
        assert_eq!(
            uses(&["const fn f() -> u8 { 1 + 2 } const A: u8 = f(); fn g() -> u8 { A }"]),
            Some(1)
        );
        assert_eq!(
            uses(&["fn f() -> u8 { const A: u8 = 1 + 2; A } fn g() { const A: u8 = 0; [0; A]; }"]),
            Some(1)
        );
    }

    #[test]
    fn any_other_use_leaves_them_to_a_rebuild() {
        for other in [
            "fn f(x: u8) { match x { A => {} } }",
            "fn f(x: u8) { matches!(x, 0..=A); }",
            "fn f() { [0; A]; }",
            "type T = [u8; A];",
            "static S: u8 = A;",
            "const B: u8 = A;",
            "const A: u8 = 0;",
            "impl T { const fn f() -> u8 { A } }",
            "fn f() { format!(\"{A}\"); }",
            "macro_rules! m { () => { A } }",
            "use x::A as B;",
            "/// ```\n/// x::A;\n/// ```\nfn f() {}",
        ] {
            assert_eq!(uses(&["const A: u8 = 1 + 2;", other]), None, "{other}");
        }
        assert_eq!(
            uses(&["const fn f() -> u8 { 1 + 2 } const A: u8 = f(); fn g() { f(); }"]),
            None
        );
    }

    #[test]
    fn a_use_counts_wherever_code_runs() {
        for (other, expected) in [
            ("impl T { fn f() { A; } } trait U { fn f() { A; } }", 2),
            ("mod m { fn f() { S { x: A }; [A; 2]; } }", 2),
            ("fn f() { usize::A; char::A; Type::A; x.A(); \"A\"; }", 0),
            ("/// A\n//     A\n/// ```\n/// ```\n/// A\nfn f() {}", 0),
        ] {
            assert_eq!(uses(&["const A: u8 = 1 + 2;", other]), Some(expected), "{other}");
        }
        for other in [
            "fn f() { S { A }; }",
            "fn f() { g::<{ A }>(); }",
            "fn f() { const { A }; }",
            "fn f() { let _: [u8; A]; }",
            "fn f() { stringify!(A); }",
            "fn f() { concat!(A); }",
            "///     A\nfn f() {}",
        ] {
            assert_eq!(uses(&["const A: u8 = 1 + 2;", other]), None, "{other}");
        }
    }

    #[test]
    fn what_a_copy_would_change_is_not_copied() {
        for source in [
            "const A: u32 = 1 + line!();",
            "const A: u32 = 1 + column!();",
            "const A: u32 = 1 + file!().len();",
            "const A: u32 = 1 + 2; const B: u32 = A * Location::caller().line();",
            "const A: u8 = 1 + 2; #[cfg(a)] const B: u8 = A;",
            "const A: u8 = 1 + 2; mod m { const B: u8 = A; }",
            "const A: u8 = 1 + 2; const B: u8 = self::A;",
            "const A: u8 = 1 + 2; const B: (fn(), u8) = (g, A);",
            "const A: &dyn FnMut() = &|| 1 + 2;",
            "const fn f() -> u8 { 1 + 2 }",
            "const fn f() -> u8 { 1 + 2 } const A: u8 = f(); use m::f;",
            &format!("const A: u8 = 1 + \"{}\";", " ".repeat(MOST_BYTES)),
        ] {
            assert_eq!(uses(&[source]), None, "{:.80}", source);
        }
    }

    #[test]
    fn constants_that_share_a_user_are_one_group() {
        let source = "const A: u8 = 1 + 2; const B: u8 = 3 + 4; const C: [u8; 2] = [A, const { B }]; \
                  const D: u8 = 5 + 6; const E: u8 = 7; const _: u8 = D; fn f() { let _ = D; } \
                  fn g() { const L: u8 = 8 + 9; L; } fn h() { L; }";
        let edits =
            source.match_indices('+').map(|(at, _)| Edit { range: at..at + 1, text: "-".into() });
        let edits: Vec<_> = edits.collect();
        let groups =
            groups(&[source, "fn f() { L; }"], &Vec::from_iter(edits.iter().map(|it| (0, it))));
        let found = groups.iter().map(|it| (it.edits.clone(), it.definitions.len(), it.uses.len()));
        assert_eq!(Vec::from_iter(found), [(vec![0, 1], 3, 0), (vec![2], 2, 1), (vec![3], 1, 1)]);
        let copies = [(0, source.find("L;").unwrap()), (0, 0), (1, source.find("L;").unwrap())];
        assert_eq!(
            copies.map(|(file, at)| groups[2].rewrite_copy(file, at, "T {a: L}")),
            ["T {a: L()[0]}", "T {a: L}", "T {a: L}"]
        );
    }
}
