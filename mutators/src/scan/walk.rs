//! Keeps track of where the walk is, and offers each node to the families.

use super::macros::Repeated;
use super::{Function, Mutation, Place, Scan, Segment, Settings, classic};
use crate::family::Family;
use crate::site::{Node, Site};
use crate::syntax::{Parsed, condition, is_skipped, is_test_code, with_dollars};
use crate::{Edit, junk};
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, Ident, Item};

/// What stays the same throughout a file.
pub struct Input<'a> {
    pub source: &'a str,
    pub parsed: &'a Parsed,
    pub families: &'a [&'static Family],
    pub settings: &'a Settings,
    /// Whether it is worth parsing what only other sets than `classic` mutate.
    pub beyond_classic: bool,
}

/// What a node inherits from the items around it.
#[derive(Clone, Default)]
pub struct Scope {
    /// The prefix of function names.
    pub namespace: Arc<str>,
    pub function: Option<Arc<Function>>,
    pub modules: Vec<Segment>,
    /// The predicates of the `cfg` attributes around it.
    pub conditions: Vec<String>,
    /// The repetitions of the `macro_rules!` around it.
    pub repeated: Arc<[Repeated]>,
}

pub struct Walker<'a> {
    pub input: &'a Input<'a>,
    pub scan: &'a mut Scan,
    pub declared_empty: HashSet<Ident>,
    pub ancestors: Vec<Node<'a>>,
    pub scope: Scope,
    pub place: Place,
    /// The current item holds an attribute that may remove code.
    pub conditional: bool,
    /// How many mutants came before the current item.
    pub item_start: usize,
}

pub fn walk(input: &Input, place: Place, is_expression: bool) -> Scan {
    let mut scan = Scan::default();
    let (declared_empty, ancestors, scope, conditional, item_start) = Default::default();
    let found = &mut scan;
    let mut walker = Walker {
        input,
        scan: found,
        declared_empty,
        ancestors,
        scope,
        place,
        conditional,
        item_start,
    };
    match &input.parsed.file.items[..] {
        [Item::Const(frame)] if is_expression => {
            walker.as_function("include!", 0..input.source.len(), |w| w.visit_expr(&frame.expr));
            // Such a file has no room for the markers that tell what is compiled.
            scan.mutations.iter_mut().for_each(|mutation| mutation.conditional = false);
        }
        _ => walker.visit_file(&input.parsed.file),
    }
    scan.mutations.retain(|mutation| mutation.place.tier(mutation.family).is_some());
    scan
}

impl<'a> Walker<'a> {
    /// Mutates `node`, then lets `descend` visit its children.
    pub fn enter(&mut self, node: Node<'a>, descend: impl FnOnce(&mut Self)) {
        self.within(junk::of_code(&self.site(node)), |walker| {
            walker.mutate(node);
            walker.ancestors.push(node);
            descend(walker);
            walker.ancestors.pop();
        });
    }

    pub fn within(&mut self, place: Place, descend: impl FnOnce(&mut Self)) {
        let outer = self.place;
        self.place = outer.and(place);
        descend(self);
        self.place = outer;
    }

    /// Calls `descend` in the place that the attributes of `node` make.
    pub fn guarded(
        &mut self,
        node: &impl Spanned,
        attributes: &[Attribute],
        classic_reads_them: bool,
        descend: impl FnOnce(&mut Self),
    ) {
        let (for_tests, is_skipped) = (is_test_code(attributes), is_skipped(attributes));
        let beyond_classic = classic_reads_them && classic::excludes(attributes);
        let excluded = for_tests || is_skipped || beyond_classic;
        if excluded {
            self.exclude(self.input.parsed.range(node.span()));
        }
        let outer = self.scope.conditions.len();
        self.scope.conditions.extend(attributes.iter().filter_map(|it| condition(&it.meta)));
        self.within(Place { beyond_classic, excluded, for_tests, ..self.place }, descend);
        self.scope.conditions.truncate(outer);
    }

    /// The nodes around `range` may have made mutants in it, such as the deletion of an arm.
    fn exclude(&mut self, range: Range<usize>) {
        for mutation in &mut self.scan.mutations[self.item_start..] {
            let edit = &mutation.edit.range;
            // The deletion of a field takes its comma too.
            mutation.place.excluded |= range.contains(&edit.start)
                && (edit.end <= range.end || !mutation.family.replaces_bodies());
        }
    }

    /// Marks all that `descend` finds as conditional if it meets such an attribute anywhere.
    pub fn item(&mut self, descend: impl FnOnce(&mut Self)) {
        let (mutations, modules) = (self.scan.mutations.len(), self.scan.modules.len());
        let outer = std::mem::take(&mut self.conditional);
        let outer_start = std::mem::replace(&mut self.item_start, mutations);
        descend(self);
        self.item_start = outer_start;
        if std::mem::replace(&mut self.conditional, outer) {
            self.scan.mutations[mutations..].iter_mut().for_each(|m| m.conditional = true);
            self.scan.modules[modules..].iter_mut().for_each(|m| m.conditional = true);
        }
    }

    /// Calls `descend` with `name` added to the namespace. It may change the scope further.
    pub fn named(&mut self, name: &str, descend: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        let separator = if outer.namespace.is_empty() { "" } else { "::" };
        self.scope.namespace = with_dollars([&outer.namespace, separator, name].concat()).into();
        descend(self);
        self.scope = outer;
    }

    fn site(&self, node: Node<'a>) -> Site<'_> {
        let Input { source, parsed, settings, .. } = *self.input;
        let function = self.scope.function.as_ref().map_or("", |function| &function.name);
        let Walker { ancestors, declared_empty, .. } = self;
        Site { node, ancestors, declared_empty, function, source, parsed, settings }
    }

    fn mutate(&mut self, node: Node<'a>) {
        let site = self.site(node);
        let mut found = Vec::new();
        for &family in self.input.families {
            if self.place.tier(family).is_none() {
                continue;
            }
            for change in (family.mutate)(&site).unwrap_or_default() {
                let place = self.place.and(junk::of_change(&site, family, &change));
                let same_as = junk::same_as(&site, family, &change);
                let Some(change) = self.fit(family, change) else { continue };
                let description = if site.function.is_empty() || family.replaces_bodies() {
                    change.description
                } else {
                    format!("{} in {}", change.description, site.function)
                };
                found.push(Mutation {
                    family,
                    edit: Edit::spaced(site.source, change.range, &change.text),
                    description,
                    replacement: change.text,
                    function: self.scope.function.clone(),
                    key: [0; 32],
                    skipped: None,
                    conditional: false,
                    conditions: self.scope.conditions.clone(),
                    place,
                    same_as,
                    scope: self.scope.namespace.clone(),
                });
            }
        }
        self.scan.mutations.append(&mut found);
    }
}
