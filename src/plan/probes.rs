//! One stand-in for all the mutants of a function, to learn cheaply which functions a test enters.

use super::candidate::Generated;
use super::{Candidate, Origin};
use crate::model::Mutant;
use nsmut_mutators::{Edit, syntax};
use std::collections::BTreeMap;
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

/// Each probe with the ids of the mutants that it stands for. A probe puts an empty statement at the
/// start of a function. A mutant that no call has to reach, as in a constant, has none.
pub fn probes(candidates: &[Candidate]) -> Vec<(Candidate, Vec<String>)> {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for (candidate, generated) in candidates.iter().filter_map(|it| Some((it, it.generated()?))) {
        files.entry(&candidate.mutant.file).or_default().push((candidate, generated));
    }
    let mut probes = BTreeMap::new();
    for (file, members) in files {
        let Ok(parsed) = syntax::parse(&members[0].0.source) else { continue };
        let (mut bodies, lines) =
            (Bodies(&parsed, Vec::new()), syntax::Lines::new(&members[0].0.source));
        bodies.visit_file(&parsed.file);
        for (candidate, generated) in members {
            // Inner ones come later.
            let around =
                bodies.1.iter().rfind(|(range, _)| range.contains(&generated.edit.range.start));
            let Some(&(_, Some(start))) = around else { continue };
            let probe = || {
                let (line, column) = lines.position(start);
                let id = format!("probe {file}:{start}");
                let mutant = Mutant {
                    id,
                    line,
                    column,
                    end_line: line,
                    end_column: column,
                    ..candidate.mutant.clone()
                };
                let edit = Edit { range: start..start, text: "();".into() };
                let origin =
                    Origin::Generated(Generated { edit, whole_body: false, ..generated.clone() });
                (Candidate { mutant, origin, ..candidate.clone() }, Vec::new())
            };
            probes.entry((file, start)).or_insert_with(probe).1.push(candidate.mutant.id.clone());
        }
    }
    probes.into_values().collect()
}

/// The bytes of each body, with the place for its probe if it can have one.
struct Bodies<'a>(&'a syntax::Parsed, Vec<(Range<usize>, Option<usize>)>);

impl Bodies<'_> {
    fn add(&mut self, signature: &syn::Signature, block: &syn::Block) {
        // The compiler may run a `const fn`, and then no probe notices.
        let first = block.stmts.first().filter(|_| signature.constness.is_none());
        let start = first.map(|statement| self.0.range(statement.span()).start);
        self.1.push((self.0.range(block.brace_token.span.join()), start));
    }
}

impl<'ast> Visit<'ast> for Bodies<'_> {
    fn visit_item_fn(&mut self, function: &'ast syn::ItemFn) {
        self.add(&function.sig, &function.block);
        visit::visit_item_fn(self, function);
    }

    fn visit_impl_item_fn(&mut self, function: &'ast syn::ImplItemFn) {
        self.add(&function.sig, &function.block);
        visit::visit_impl_item_fn(self, function);
    }

    fn visit_trait_item_fn(&mut self, function: &'ast syn::TraitItemFn) {
        function.default.iter().for_each(|block| self.add(&function.sig, block));
        visit::visit_trait_item_fn(self, function);
    }
}
