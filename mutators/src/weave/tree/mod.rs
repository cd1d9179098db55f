//! The function bodies of a file, reduced to what decides where a switch may stand.

mod control;
mod expression;
mod facts;
mod locals;
mod lower;
mod macros;
mod names;
mod signatures;
mod uses;
mod vocabulary;

pub use locals::{Inferred, Locals, Use};
pub use vocabulary::names_its_result;

use std::ops::{Index, Range};

/// The index of a node. A parent comes before its children, and siblings are in source order.
pub type Id = usize;

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub functions: Vec<Function>,
    pub locals: Locals,
}

/// A function with a body, or a closure in the initialiser of a constant.
#[derive(Default)]
pub struct Function {
    pub range: Range<usize>,
    pub is_const: bool,
    /// The signature fixes the type of the result: there is no `impl Trait` in it.
    pub typed: bool,
    /// The `T` of a function that returns `impl Iterator<Item = T>`, and has no `return`.
    pub item: Option<String>,
    /// A parameter may have a destructor.
    pub owns_parameters: bool,
    /// It calls a method on a number whose type comes from inference.
    pub needs_number_types: bool,
}

#[derive(Default)]
pub struct Node {
    pub kind: Kind,
    pub role: Role,
    /// Without outer attributes.
    pub range: Range<usize>,
    pub parent: Option<Id>,
    pub children: Vec<Id>,
    pub function: usize,
    /// The lowest precedence that can stand here without parentheses.
    pub needs: u8,
    /// Only a block can stand here.
    pub braced: bool,
    /// It makes temporaries that outlive it and may have destructors.
    pub temporaries: bool,
    /// It is a `let` condition or a chain with one, and so no expression of its own.
    pub binds: bool,
    /// The compiler could promote it to a static.
    pub constant: bool,
    /// Its type may hold a closure, so that no copy of it has the same type.
    pub unique: bool,
    /// Its value has no destructor.
    pub plain: bool,
    /// It is a number, a `bool` or a `char`, so its operators are the built-in ones.
    pub primitive: bool,
    /// It names a variable, a constant or a field of `self`, so reading it runs no code.
    pub direct: bool,
    /// Its type may hold that of a literal without a suffix, which the code around it decides.
    pub number: bool,
    pub inferred: Inferred,
    /// How many operators of one precedence end here: 2 in `a + b - c`.
    pub run: usize,
    /// The last operator of that run.
    pub run_end: Id,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Kind {
    Block,
    /// An expression, with or without a semicolon.
    Statement,
    /// The last expression of a block, which gives the block its value.
    Tail,
    /// A statement whose names, or whose destructors, last to the end of the block.
    Declaration {
        owns: bool,
    },
    Item,
    /// `spare` says that a later arm matches everything.
    Arm {
        pattern_end: usize,
        spare: bool,
    },
    /// What the compiler evaluates, and assembly.
    Frozen,
    Literal,
    Path,
    Paren,
    Reference,
    /// `!x` or `-x`.
    Prefix,
    Cast,
    Binary {
        operator: Range<usize>,
        precedence: u8,
    },
    Range,
    /// `x.field`, `x[index]` or `*x`.
    Projection {
        precedence: u8,
    },
    /// `x?` or `x.await`.
    Postfix,
    Method(String),
    Call,
    /// A tuple, an array, or a call of a tuple struct or variant.
    Aggregate,
    Struct {
        generic: bool,
    },
    /// A closure or an `async` block.
    Closure {
        moves: bool,
        typed: bool,
    },
    /// An opaque macro may do anything with its tokens, so it has no children.
    Macro {
        opaque: bool,
    },
    /// An object or array inside `json!`.
    Json,
    /// `let PATTERN = x` in a condition.
    Test,
    /// `if` or `match`.
    Choice,
    /// `for` or `while`.
    Repetition,
    /// `return`, `break` or `continue`.
    Jump,
    #[default]
    Other,
}

/// What the parent does with a node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Nothing around it runs at run time.
    Root,
    /// Moves or copies it.
    #[default]
    Value,
    /// Borrows it, matches it or takes a part. A value then lives in a temporary.
    Place,
    /// Hands it to `return`.
    Returned,
    /// Binds all of it in a `let`.
    Bound { typed: bool },
    /// Expects `bool`, `()` or `!`, and drops its temporaries.
    Fixed,
    /// Takes it as one of several branches, and drops its temporaries.
    Branch,
    /// Returns it from a closure, and drops its temporaries.
    Result,
}

pub mod precedence {
    pub const ASSIGN: u8 = 1;
    pub const RANGE: u8 = 2;
    pub const OR: u8 = 3;
    pub const AND: u8 = 4;
    pub const COMPARE: u8 = 5;
    pub const SHIFT: u8 = 9;
    pub const CAST: u8 = 12;
    pub const PREFIX: u8 = 13;
    pub const ATOM: u8 = 14;

    pub fn of(operator: &str) -> Option<u8> {
        Some(match operator {
            "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => ASSIGN,
            "||" => OR,
            "&&" => AND,
            "==" | "!=" | "<" | ">" | "<=" | ">=" => COMPARE,
            "|" => 6,
            "^" => 7,
            "&" => 8,
            "<<" | ">>" => SHIFT,
            "+" | "-" => 10,
            "*" | "/" | "%" => 11,
            _ => return None,
        })
    }
}

pub fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

impl Index<Id> for Tree {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Tree {
    /// The smallest node that holds all of `range`.
    pub fn innermost(&self, range: &Range<usize>) -> Option<Id> {
        let last = self.nodes.partition_point(|node| node.range.start <= range.start);
        std::iter::successors(last.checked_sub(1), |&id| self[id].parent)
            .find(|&id| contains(&self[id].range, range))
    }

    /// `id` and the nodes around it, up to the root of its function.
    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    pub fn children(&self, id: Id) -> impl DoubleEndedIterator<Item = &Node> + Clone {
        self[id].children.iter().map(|&child| &self[child])
    }

    pub fn is_statement(&self, id: Id) -> bool {
        self.parent(id).is_some_and(|up| self[up].kind == Kind::Block)
    }

    pub fn parent(&self, id: Id) -> Option<Id> {
        self[id].parent.filter(|_| self[id].role != Role::Root)
    }

    /// The children of the parent of `id`, and the position of `id` among them.
    pub fn siblings(&self, id: Id) -> (&[Id], usize) {
        let siblings = self[id].parent.map_or(&[][..], |parent| &self[parent].children);
        (siblings, siblings.partition_point(|&sibling| sibling < id))
    }

    /// Whether the code around `id` fixes its type, so that no arm can take its type from another.
    pub fn is_typed(&self, mut id: Id) -> bool {
        loop {
            let Some(parent) = self.parent(id) else {
                return self.functions[self[id].function].typed;
            };
            match (self[id].role, &self[parent].kind) {
                (Role::Fixed, _) => return true,
                (Role::Bound { typed }, _) => return typed,
                (Role::Result | Role::Returned, _) => return self.returns_typed(parent),
                // Without a semicolon, a statement has the type `()`.
                (_, Kind::Statement) => return self[id].range.end == self[parent].range.end,
                (_, Kind::Block) if self[id].kind != Kind::Tail => return true,
                (Role::Branch, _)
                | (_, Kind::Block | Kind::Tail | Kind::Paren | Kind::Aggregate) => id = parent,
                _ => return false,
            }
        }
    }

    /// Whether a signature fixes the type of a `return` at `id`.
    pub fn returns_typed(&self, id: Id) -> bool {
        let closure = self.ancestors(id).find_map(|around| match self[around].kind {
            Kind::Closure { typed, .. } => Some(typed),
            _ => None,
        });
        closure.unwrap_or(self.functions[self[id].function].typed)
    }
}
