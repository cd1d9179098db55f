//! Follows an edit of test code to the tests that lean on it.

use super::test_code::{Role, TestItem};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// The test code of one package as it was, by file.
pub struct Users<'a> {
    /// The items that hold each word, in a string too: `"{LIMIT}"` uses a constant.
    of_word: HashMap<&'a str, Vec<(&'a Path, &'a TestItem)>>,
}

impl<'a> Users<'a> {
    pub fn new(files: &'a BTreeMap<PathBuf, Vec<TestItem>>) -> Users<'a> {
        let mut of_word = HashMap::<_, Vec<_>>::new();
        for (file, item) in
            files.iter().flat_map(|(file, all)| all.iter().map(move |it| (file, it)))
        {
            let words = item.tokens.split(|c: char| !c.is_alphanumeric() && c != '_');
            for word in words.collect::<HashSet<_>>() {
                of_word.entry(word).or_default().push((file.as_path(), item));
            }
        }
        Users { of_word }
    }

    /// What may act otherwise once the items of `file` are `new` in place of `old`. Helpers that
    /// have a name are followed to their users, and so are not among it.
    pub fn affected(
        &self,
        file: &'a Path,
        old: &'a [TestItem],
        new: &[TestItem],
    ) -> BTreeSet<(PathBuf, Role)> {
        let (before, after): (HashSet<_>, HashSet<_>) =
            (old.iter().collect(), new.iter().collect());
        let mut pending: Vec<_> =
            old.iter().filter(|it| !after.contains(it)).map(|it| (file, it)).collect();
        let mut affected = BTreeSet::new();
        for added in new.iter().filter(|it| !before.contains(it)) {
            let is_edit = old.iter().any(|it| it.role == added.role && it.around == added.around);
            let mut users = self.of(file, added).peekable();
            if is_edit
                && users.peek().is_none()
                && matches!(added.role, Role::Named { .. })
                && !added.is_import
            {
                // Then the code under test uses it, as it does a mock.
                affected.insert((file.into(), Role::Unnamed));
            }
            // A new item hides one of its name that a glob or the prelude brings.
            pending.extend(users.filter(|(at, user)| {
                !is_edit
                    && *at == file
                    && user.around == added.around
                    && matches!(user.role, Role::Test(_))
            }));
        }
        let mut seen = HashSet::new();
        while let Some((file, item)) = pending.pop() {
            match item.role {
                _ if !seen.insert((file, item)) => {}
                Role::Named { .. } => pending.extend(self.of(file, item)),
                _ => drop(affected.insert((file.into(), item.role.clone()))),
            }
        }
        affected
    }

    /// The other items that may use this one of `file`.
    fn of(&self, file: &Path, item: &TestItem) -> impl Iterator<Item = (&'a Path, &'a TestItem)> {
        let (users, is_private) = match &item.role {
            Role::Named { name, is_private } => (self.of_word.get(name.as_str()), *is_private),
            _ => (None, true),
        };
        users.into_iter().flatten().copied().filter(move |(at, user)| {
            let is_itself = *at == file && user.role == item.role && user.around == item.around;
            (*at == file || !is_private) && !is_itself
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::weakening::test_code::TestCode;

    const LIB: &str = "fn f() {} impl S { #[cfg(test)] fn peek() {} }
        macro_rules! t { () => { #[test] fn made() {} } } t!(six); #[cfg(test)] fn now() {} #[cfg(test)] mod tests {
        use a::Thing; const N: u8 = 1; fn check() { kit::verify(N); } fn mock() {}
        #[test] fn one() { check(); } #[test] fn two() { assert!(Thing); } case!(three, { Dir::new().make() }); }";
    const KIT: &str = "pub fn verify() { a(); } pub struct Dir; impl Dir { pub fn make() { b(); } }
        #[test] fn four() { N; }";

    /// What is affected where `old` becomes `new` in whichever of the two files holds it.
    fn affected(old: &str, new: &str) -> String {
        let items = |text: &str, whole| TestCode::of(text, whole).items;
        let files =
            BTreeMap::from([("lib".into(), items(LIB, false)), ("kit".into(), items(KIT, true))]);
        let at = usize::from(!LIB.contains(old));
        let new = items(&[LIB, KIT][at].replacen(old, new, 1), at == 1);
        let file = Path::new(["lib", "kit"][at]);
        let affected = Users::new(&files).affected(file, &files[file], &new);
        let name = |(file, role): (PathBuf, Role)| match role {
            Role::Test(name) => name,
            Role::Call(names) => names.join(","),
            _ => format!("all of {}", file.display()),
        };
        affected.into_iter().map(name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn editing_ignoring_or_deleting_a_test_counts() {
        assert_eq!(affected("check();", ""), "one");
        assert_eq!(affected("fn two", "#[ignore] fn two"), "two");
        assert_eq!(affected("t!(six);", ""), "six");
        assert_eq!(affected(".make()", ""), "three");
        assert_eq!(affected("cfg(test)] mod", "cfg(all(test, windows))] mod"), "one two three");
    }

    #[test]
    fn an_edited_helper_counts_for_its_users() {
        assert_eq!(affected("= 1", "= 2"), "one");
        assert_eq!(affected("a();", ""), "one");
        assert_eq!(affected("b();", ""), "three");
        assert_eq!(affected("a::Thing", "b::Thing"), "two");
        assert_eq!(affected("use a", "macro_rules! assert {} use a"), "two");
    }

    #[test]
    fn what_is_used_without_its_name_counts_for_all() {
        assert_eq!(affected("struct Dir;", "struct Dir(u8);"), "all of kit");
        assert_eq!(affected("now() {}", "now() { 1; }"), "all of lib");
        assert_eq!(affected("peek() {}", "peek() { 1; }"), "all of lib");
        assert_eq!(affected("mock() {}", "mock() { 1; }"), "all of lib");
    }

    #[test]
    fn layout_new_tests_unused_helpers_and_other_code_do_not() {
        for (old, new) in [
            ("check();", "check( ); // why\n"),
            ("fn f", "fn g"),
            (
                "use a::Thing;",
                "use a::{Other, Thing}; #[test] fn five() { check(); } fn spare() {}",
            ),
            ("impl Dir {", "impl Debug for Dir {} impl Dir { pub fn new() {}"),
            ("#[test] fn one", "/** Why. */ #[allow(unused)] #[test] fn one"),
            ("fn mock() {}", ""),
        ] {
            assert_eq!(affected(old, new), "", "{new}");
        }
    }
}
