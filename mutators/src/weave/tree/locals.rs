//! Local variables, and the places that name them.

use super::Node;
use super::signatures::{is_complete, is_plain, is_primitive};
use std::collections::HashMap;
use std::ops::Range;
use syn::visit::{self, Visit};

/// How much of a type is left to the code that follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Inferred {
    #[default]
    Nothing,
    /// Only which kind of integer or float it is.
    Number,
    /// All of it, in the rare case that it comes from a function that is generic in its result.
    Perhaps,
    /// A part of it, as in `Vec::new()` or `None`.
    Surely,
}

/// A variable. Its flags mean what those of a [`super::Node`] do.
#[derive(Clone, Copy, Default)]
pub struct Local {
    pub declared: usize,
    pub inferred: Inferred,
    pub plain: bool,
    pub primitive: bool,
    pub number: bool,
}

impl Local {
    pub(super) fn like(value: &Node) -> Local {
        let &Node { inferred, plain, primitive, number, .. } = value;
        Local { declared: 0, inferred, plain, primitive, number }
    }

    pub(super) fn of_type(mut self, ty: &syn::Type) -> Local {
        self.plain |= is_plain(ty);
        self.primitive |= is_primitive(ty);
        if is_complete(ty) {
            (self.inferred, self.number) = (Inferred::Nothing, false);
        }
        self
    }
}

/// A place that names a variable.
#[derive(Clone, Copy)]
pub struct Use {
    pub at: usize,
    pub local: Local,
    /// It names all of the variable, and not one field.
    pub is_whole: bool,
    /// It may move the variable or a part of it.
    pub may_move: bool,
    /// It may tell inference something about the variable's type.
    pub may_give_type: bool,
    /// Only one type can stand here.
    pub fixes_type: bool,
    /// It is given a value that leaves a type open, as in `list.push(None)`.
    pub gets_open_value: bool,
}

#[derive(Default)]
pub struct Locals {
    /// In source order.
    pub uses: Vec<Use>,
    /// The indexes in `uses` for each variable, by the place where it is declared.
    by_variable: HashMap<usize, Vec<usize>>,
    visible: HashMap<String, Vec<Local>>,
    order: Vec<String>,
}

impl Locals {
    pub fn uses_in(&self, range: &Range<usize>) -> &[Use] {
        let before = |offset: usize| self.uses.partition_point(|used| used.at < offset);
        &self.uses[before(range.start)..before(range.end)]
    }

    /// The uses of a variable outside `range`.
    pub fn uses_outside(&self, local: Local, range: &Range<usize>) -> impl Iterator<Item = &Use> {
        let all = self.by_variable.get(&local.declared).into_iter().flatten();
        all.map(|&index| &self.uses[index]).filter(|used| !range.contains(&used.at))
    }

    pub(super) fn declare(&mut self, name: String, local: Local) {
        self.visible.entry(name.clone()).or_default().push(local);
        self.order.push(name);
    }

    /// Records a use of `name`, if that is a local.
    pub(super) fn mention(&mut self, name: &str, at: usize) -> Option<Local> {
        let local = *self.visible.get(name)?.last()?;
        self.by_variable.entry(local.declared).or_default().push(self.uses.len());
        self.uses.push(Use {
            at,
            local,
            is_whole: true,
            may_move: true,
            may_give_type: true,
            fixes_type: false,
            gets_open_value: false,
        });
        Some(local)
    }

    /// Notes that the type of `name` is known from here on.
    pub(super) fn settle(&mut self, name: &str) {
        let local = self.visible.get_mut(name).and_then(|shadowed| shadowed.last_mut());
        if let Some(local) = local.filter(|local| local.inferred == Inferred::Perhaps) {
            local.inferred = Inferred::Nothing;
        }
    }

    /// Notes that the type of `name` may hold that of a literal, in its earlier uses too.
    pub(super) fn note_number(&mut self, name: &str) {
        let local = self.visible.get_mut(name).and_then(|shadowed| shadowed.last_mut());
        if let Some(local) = local.filter(|local| !local.number) {
            local.number = true;
            for &index in &self.by_variable[&local.declared] {
                self.uses[index].local.number = true;
            }
        }
    }

    /// The use that starts at `at`.
    pub(super) fn use_at(&mut self, at: usize) -> Option<&mut Use> {
        let index = self.uses.binary_search_by_key(&at, |used| used.at).ok()?;
        Some(&mut self.uses[index])
    }

    /// A mark to hand to [`Locals::leave`] where a scope ends.
    pub(super) fn enter(&self) -> usize {
        self.order.len()
    }

    pub(super) fn leave(&mut self, mark: usize) {
        for name in self.order.drain(mark..) {
            self.visible.entry(name).or_default().pop();
        }
    }
}

/// The names that a pattern binds.
pub fn bindings(pattern: &syn::Pat) -> Vec<&syn::Ident> {
    struct Names<'a>(Vec<&'a syn::Ident>);
    impl<'a> Visit<'a> for Names<'a> {
        fn visit_pat_ident(&mut self, binding: &'a syn::PatIdent) {
            if !binding.ident.to_string().starts_with(char::is_uppercase) {
                self.0.push(&binding.ident);
            }
            visit::visit_pat_ident(self, binding);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}
