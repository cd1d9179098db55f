//! Widens a site from the edit outwards, until a switch there changes nothing but the edit.

use super::change::{Change, Class, balanced};
use super::patched::Patched;
use super::{Form, Planner, Site};
use crate::weave::tree::{Id, Kind, Role};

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
    /// The site must start at this offset or before it.
    from: usize,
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
            let parent = tree.parent(climb.at)?;
            let in_block = tree[parent].kind == Kind::Block;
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
        let same_type = change.class.keeps_types()
            || self.keeps_element_type(at, change)
            || (node.is_concrete() && patched.concrete);
        let replaces = change.last_statement.is_some();
        let floors = [self.promotion(at), self.capturing_closure(change), Some(at)];
        Some(Climb {
            at,
            floor: floors.into_iter().flatten().min()?,
            from: self.retyped_number(change).unwrap_or(usize::MAX),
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
        climb.temporaries &=
            !node.ends_temporaries() && !matches!(above.kind, Kind::Repetition | Kind::Json);
        climb.temporaries |= above.temporaries || stored;
        let slices = class == Class::Retype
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
        let stands = id <= climb.floor && node.range.start <= climb.from
            && !node.binds
            && !matches!(node.kind, Kind::Arm { .. })
            && climb.patched.precedence >= node.needs
            && (!climb.temporaries || node.ends_temporaries())
            // The other branches have the type of the original, so a wider site would gain nothing.
            && (!climb.loose || (node.role == Role::Branch && !climb.unique && !self.has_untyped_branches(id)))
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

    fn statements(&self, climb: &mut Climb, block: Id, last: Option<Id>) -> Option<Spot> {
        let tree = &self.tree;
        let (all, mut first) = tree.siblings(climb.at);
        let declaration = all[..first].iter().rposition(|&id| tree[id].range.start <= climb.from);
        let earlier = declaration.filter(|_| climb.from < tree[climb.at].range.start);
        first = earlier.unwrap_or(first);
        let several = earlier.is_some() || last.is_some_and(|last| last != climb.at);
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
        // Without the last statement, the one before it becomes the tail unless it has a semicolon.
        if climb.patched.empty && first > 0 && all[first] == climb.at && first + 1 == all.len() {
            let before = &tree[all[first - 1]];
            if before.temporaries && !self.source[..before.range.end].ends_with(';') {
                (first, climb.temporaries) = (first - 1, true);
            }
        }
        climb.unique = tail.is_some_and(|tail| tail.unique) && (last.is_none() || !patches_tail);
        climb.loose = tail.is_some() && (climb.loose || climb.unique) && !tree.is_typed(block);

        let ends_here = matches!(tree[block].role, Role::Root | Role::Branch)
            && !self.has_untyped_branches(block);
        let escapes = climb.temporaries && !tree[block].ends_temporaries();
        let short = climb.at > climb.floor || climb.from < tree[block].range.start;
        if short || escapes || (climb.loose && !ends_here) {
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
        let item = tree.functions[function].item.as_ref();
        let either = climb.loose && tree[block].role == Role::Root && item.is_some();
        let form = if either { Form::Iterators } else { Form::Statements };
        let loose = climb.loose && !either;
        Some(Spot {
            site: Site {
                range,
                form,
                function,
                names: item.filter(|_| either).cloned().unwrap_or_default(),
            },
            node: all[first],
            precedence: 0,
            loose,
        })
    }

    pub(super) fn attributes_start(&self, start: usize) -> usize {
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
}
