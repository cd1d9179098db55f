//! Widens a site from the edit outwards, until a switch there changes nothing but the edit.

use super::change::{Change, Class, Patched, balanced};
use super::{Form, Planner, Site};
use crate::weave::tree::{Id, Kind, Role, Use};

/// Where the climb ended.
pub struct Spot {
    pub site: Site,
    /// The expression, or the first statement.
    pub node: Id,
    /// The precedence of the patched expression.
    pub precedence: u8,
    /// The patched code may have another type, and the original arm may lend it one.
    pub loose: bool,
}

/// The reasons to go on.
struct Climb {
    at: Id,
    /// The site must hold this node.
    floor: Id,
    /// The arms of a switch here would drop temporaries early.
    temporaries: bool,
    /// The arms may differ in type.
    loose: bool,
    /// The arms surely differ in type.
    unique: bool,
    patched: Patched,
}

impl Planner<'_> {
    pub(super) fn climb(&self, change: &Change) -> Option<Spot> {
        let tree = &self.tree;
        let mut climb = self.start(change)?;
        let mut last = change.last_statement;
        loop {
            let node = &tree[climb.at];
            let parent = tree.parent(climb.at)?;
            let in_block = tree[parent].kind == Kind::Block;
            if node.binds && change.class == Class::Operator && node.run > 0 {
                // Only `&&` may join `let` conditions.
                let joins = tree[change.node].run_end == node.run_end;
                (!joins).then_some(())?;
            }
            let spot = match in_block {
                true => self.statements(&mut climb, parent, last.take()),
                false => self.expression(&mut climb),
            };
            match spot {
                Some(spot) => {
                    let other_iterator = change
                        .new
                        .windows(2)
                        .any(|pair| pair[0].text == "iter" && pair[1].text == ":");
                    return (!(spot.loose && (climb.unique || other_iterator))).then_some(spot);
                }
                None => self.ascend(&mut climb, parent, change.class),
            }
        }
    }

    /// Finds the smallest node that still parses once it is patched.
    fn start(&self, change: &Change) -> Option<Climb> {
        let tree = &self.tree;
        (!self.misparses(change)).then_some(())?;
        let mut found = None;
        for id in tree.ancestors(change.node).take(3) {
            if tree[tree.parent(id)?].kind == Kind::Block {
                let last = change.last_statement.unwrap_or(id);
                found = Some((id, self.patched_statements(last, id, change)?));
            } else if !matches!(tree[id].kind, Kind::Arm { .. }) {
                found = self.patched_expression(id, change).map(|patched| (id, patched));
            }
            if found.is_some() {
                break;
            }
        }
        let (at, mut patched) = found?;
        let node = &tree[at];
        patched.place |= tree.is_place(at);
        let same_type = change.class.keeps_types() || (node.is_concrete() && patched.concrete);
        let replaces = change.last_statement.is_some();
        let floors = [self.promotion(at), self.capturing_closure(change), Some(at)];
        Some(Climb {
            at,
            floor: floors.into_iter().flatten().min()?,
            temporaries: node.temporaries || patched.temporaries,
            loose: !same_type || node.unique,
            unique: node.unique && !replaces,
            patched,
        })
    }

    fn ascend(&self, climb: &mut Climb, parent: Id, class: Class) {
        let (node, above) = (&self.tree[climb.at], &self.tree[parent]);
        let fitted = climb.patched.precedence >= node.needs;
        let precedence = if fitted { u8::MAX } else { climb.patched.precedence };
        let stored =
            node.role == Role::Place && climb.patched.place != self.tree.is_place(climb.at);
        climb.temporaries &= !node.ends_temporaries() && above.kind != Kind::Repetition;
        climb.temporaries |= above.temporaries || stored;
        let slices = class == Class::Bounds
            && node.kind == Kind::Range
            && matches!(above.kind, Kind::Projection { .. });
        climb.loose = (climb.loose && !above.is_concrete() && !slices) || above.unique;
        climb.unique = above.unique;
        climb.patched = Patched {
            precedence: precedence.min(above.precedence()),
            place: self.tree.is_place(parent) || (above.kind == Kind::Paren && climb.patched.place),
            ..Patched::default()
        };
        climb.at = parent;
    }

    fn expression(&self, climb: &mut Climb) -> Option<Spot> {
        let (id, node) = (climb.at, &self.tree[climb.at]);
        climb.loose = climb.loose && !self.tree.is_typed(id);
        let stands = id <= climb.floor
            && !node.binds
            && !matches!(node.kind, Kind::Arm { .. })
            && climb.patched.precedence >= node.needs
            && (!climb.temporaries || node.ends_temporaries())
            // The other branches have the type of the original, so a wider site would gain nothing.
            && (!climb.loose || (node.role == Role::Branch && !climb.unique))
            && !(climb.patched.place && self.is_borrowed(id))
            && !self.takes_type_from_above(id);
        let precedence = climb.patched.precedence;
        stands.then(|| Spot {
            site: self.expression_site(id),
            node: id,
            precedence,
            loose: climb.loose,
        })
    }

    fn is_borrowed(&self, id: Id) -> bool {
        let parent = self.tree[id].parent.map(|parent| &self.tree[parent].kind);
        // A statement that is one macro call may expand to several statements.
        let several = matches!(parent, Some(Kind::Declaration { .. } | Kind::Statement));
        self.tree[id].role == Role::Place
            || matches!(parent, Some(Kind::Paren | Kind::Method(_) | Kind::Call))
            || (several && matches!(self.tree[id].kind, Kind::Macro { .. }))
    }

    /// A literal takes its type from a cast and its range from a minus sign, but not through a switch.
    fn takes_type_from_above(&self, id: Id) -> bool {
        let tree = &self.tree;
        let passes = |id: Id| {
            matches!(
                tree[id].kind,
                Kind::Literal | Kind::Prefix | Kind::Paren | Kind::Block | Kind::Tail
            )
        };
        let above = tree.ancestors(id).find(|&id| !passes(id));
        let signed = tree.parent(id).is_some_and(|up| tree[up].kind == Kind::Prefix);
        (passes(id) && above.is_some_and(|cast| tree[cast].kind == Kind::Cast))
            || (signed && tree[id].constant)
    }

    fn statements(&self, climb: &mut Climb, block: Id, last: Option<Id>) -> Option<Spot> {
        let tree = &self.tree;
        let (all, mut first) = tree.siblings(climb.at);
        let several = last.is_some_and(|last| last != climb.at);
        let declares = matches!(tree[climb.at].kind, Kind::Declaration { .. } | Kind::Item);
        // Without its jump, a block has the type of its end.
        let jumps = tree[climb.at].children.iter().any(|&id| tree[id].kind == Kind::Jump);
        let to_end =
            several || jumps || declares || climb.patched.declares || first + 1 == all.len();
        let end = if to_end { all.len() - 1 } else { first };
        let tail = Some(&tree[all[end]]).filter(|last| last.kind == Kind::Tail);
        let patches_tail = tail.is_some() && (several || first == end);
        climb.temporaries = tail.is_some_and(|tail| tail.temporaries)
            || ((patches_tail || several) && climb.temporaries);
        climb.unique = tail.is_some_and(|tail| tail.unique) && (last.is_none() || !patches_tail);
        climb.loose = tail.is_some() && (climb.loose || climb.unique) && !tree.is_typed(block);

        let ends_here = matches!(tree[block].role, Role::Root | Role::Branch);
        let escapes = climb.temporaries && !tree[block].ends_temporaries();
        if climb.at > climb.floor || escapes || (climb.loose && !ends_here) {
            return None;
        }
        if climb.temporaries {
            // Before edition 2024, the temporaries of a tail outlive the variables of its block.
            let owns = |&id: &Id| tree[id].kind == Kind::Declaration { owns: true };
            first = all[..first].iter().position(owns).unwrap_or(first);
        }
        if all[first..=end].iter().any(|&id| tree[id].kind == Kind::Item) {
            first = 0;
        }
        let mut range = tree[all[first]].range.start..tree[all[end]].range.end;
        // A lone statement stays under its attributes, unless it is all that a function has.
        if first != end
            || declares
            || climb.patched.declares
            || (last.is_some() && self.is_body(climb.at))
        {
            range.start = self.attributes_start(range.start);
        }
        let function = tree[block].function;
        let either =
            climb.loose && tree[block].role == Role::Root && tree.functions[function].iterates;
        let form = if either { Form::Iterators } else { Form::Statements };
        let loose = climb.loose && !either;
        Some(Spot { site: Site { range, form, function }, node: all[first], precedence: 0, loose })
    }

    fn attributes_start(&self, start: usize) -> usize {
        let mut before = &self.tokens[..self.token_index(start)];
        while before.last().is_some_and(|token| token.text == "]")
            && let Some(open) = balanced(before.iter().rev())
            && let [rest @ .., hash] = &before[..before.len() - open - 1]
            && hash.text == "#"
        {
            before = rest;
        }
        self.tokens[before.len()].start
    }

    /// The outermost node that borrows a constant around `id`, which may be promoted to a static.
    fn promotion(&self, id: Id) -> Option<Id> {
        let tree = &self.tree;
        let constants = tree.ancestors(id).take_while(|&id| tree[id].constant);
        let borrowers = constants.filter(|&id| tree[id].role == Role::Place);
        let lasting = |&up: &Id| {
            matches!(tree[up].kind, Kind::Reference | Kind::Method(_) | Kind::Projection { .. })
        };
        borrowers.filter_map(|id| tree.parent(id)).filter(lasting).last()
    }

    /// The outermost closure that may own a variable only for the sake of the removed code.
    pub(super) fn capturing_closure(&self, change: &Change) -> Option<Id> {
        let (tree, removed) = (&self.tree, self.tree.locals.uses_in(&change.core));
        let frees = |&id: &Id| {
            let Kind::Closure { moves, .. } = tree[id].kind else { return false };
            let closure = &tree[id].range;
            let captured = |used: &&Use| used.local.declared < closure.start && !used.local.plain;
            let mut lost = removed.iter().filter(captured).filter(|used| moves || used.takes);
            lost.any(|lost| {
                let mut others = tree.locals.uses_outside(lost.local, &change.core);
                // A variable that is used after the closure was not moved into it.
                !others.any(|used| {
                    used.at >= closure.end || (moves && used.whole && used.at > closure.start)
                })
            })
        };
        let removes = !removed.is_empty() && change.class != Class::Offset;
        removes.then(|| tree.ancestors(change.node).filter(frees).last())?
    }
}
