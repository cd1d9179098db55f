//! An input: calls with their arguments. Both nsmut and its search program compile this file.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub call: usize,
    pub literal: Literal,
    pub args: Vec<Tree>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    None,
    /// Or the code of a character.
    Integer(i128),
    Float(f64),
    Text(String),
}

impl Tree {
    /// Itself and all below it, each call before its arguments.
    pub fn nodes(&self) -> Vec<&Tree> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            nodes.push(node);
            pending.extend(node.args.iter().rev());
        }
        nodes
    }

    /// Reads the words that `Display` writes.
    pub fn read<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Tree> {
        let (call, count) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let word = words.next()?;
        let literal = match (word.get(..1)?, word.get(1..)?) {
            ("i", number) => Literal::Integer(number.parse().ok()?),
            ("f", number) => Literal::Float(number.parse().ok()?),
            ("t", _) => Literal::Text(Word::read(word)?),
            _ => Literal::None,
        };
        let args = (0..count).map(|_: usize| Tree::read(words)).collect::<Option<_>>()?;
        Some(Tree { call, literal, args })
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} ", self.call, self.args.len())?;
        match &self.literal {
            Literal::None => f.write_str("-"),
            Literal::Integer(number) => write!(f, "i{number}"),
            Literal::Float(number) => write!(f, "f{number:?}"),
            Literal::Text(text) => Word(text).fmt(f),
        }?;
        self.args.iter().try_for_each(|arg| write!(f, " {arg}"))
    }
}

/// Any text, written as one word.
pub struct Word<'a>(pub &'a str);

impl Word<'_> {
    pub fn read(word: &str) -> Option<String> {
        let word = word.strip_prefix('t')?;
        Some(word.replace("%s", " ").replace("%n", "\n").replace("%r", "\r").replace("%p", "%"))
    }
}

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("t")?;
        self.0.chars().try_for_each(|it| match it {
            ' ' => f.write_str("%s"),
            '\n' => f.write_str("%n"),
            '\r' => f.write_str("%r"),
            '%' => f.write_str("%p"),
            _ => fmt::Write::write_char(f, it),
        })
    }
}
