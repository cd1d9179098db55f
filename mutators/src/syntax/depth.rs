//! Refuses source whose syntax tree could overflow the stack, before anything recurses over it.
//!
//! Brackets are not the only way down: `!!!x`, `a + b + c`, `else if` and `A<B<C>>` nest too. Each
//! such level costs an operator or a keyword, so their count within one statement or list element
//! bounds the depth from above.

use super::lexer::{Kind, Token, lex};

/// The most operators and keywords on the way down to any token.
pub const LIMIT: usize = 16_000;
/// What a pair of brackets counts for.
pub const BRACKETS: usize = 16;

const NESTING_WORDS: [&str; 16] = [
    "as", "become", "box", "break", "const", "dyn", "for", "if", "impl", "let", "match", "move",
    "mut", "return", "while", "yield",
];

/// The inside of one pair of brackets.
#[derive(Default)]
struct Level {
    /// Operators and keywords in the current statement or element.
    run: usize,
    /// The deepest brackets in it.
    inner: usize,
    /// The deepest of the earlier ones.
    earlier: usize,
    /// Within `<…>` and `|…|` a comma ends nothing.
    open_angles: usize,
    in_parameters: bool,
}

/// The offset at which `source` gets too deep, if it does.
pub fn excess(source: &str) -> Option<usize> {
    let mut outer: Vec<Level> = Vec::new();
    let mut level = Level::default();
    let mut previous = Token { kind: Kind::Open, text: "", start: 0 };
    for token in lex(source).filter(|token| token.kind != Kind::Comment) {
        match token.kind {
            Kind::Open => outer.push(std::mem::take(&mut level)),
            Kind::Close => {
                let depth = level.depth() + BRACKETS;
                level = outer.pop().unwrap_or_default();
                level.inner = level.inner.max(depth);
                level.run += 1;
            }
            _ => level.read(&previous, &token, &source[token.range().end..]),
        }
        if level.depth() + outer.len() * BRACKETS > LIMIT {
            return Some(token.start);
        }
        previous = token;
    }
    None
}

impl Level {
    fn depth(&self) -> usize {
        self.earlier.max(self.run + self.inner)
    }

    fn read(&mut self, previous: &Token, token: &Token, rest: &str) {
        if self.ends_run(previous, token) {
            *self = Level { earlier: self.depth(), ..Level::default() };
        }
        let after_value = matches!(previous.kind, Kind::Literal | Kind::Close);
        let after_name = previous.kind == Kind::Word
            && !previous.text.starts_with('\'')
            && !NESTING_WORDS.contains(&previous.text);
        match token.text {
            "<" if !after_value && !shifts_by_number(previous, rest) => self.open_angles += 1,
            ">" if previous.text != "-" => self.open_angles = self.open_angles.saturating_sub(1),
            "|" if self.in_parameters => self.in_parameters = false,
            // The first half of `||` opens nothing, but lets the second half close it.
            "|" => self.in_parameters = rest.starts_with('|') || !(after_value || after_name),
            _ => {}
        }
        self.run += match token.text {
            // These may start a type, and syn's frames for types are by far its largest.
            "&" | "*" if !after_value && !after_name => 4,
            "<" | "impl" | "dyn" | "fn" => 4,
            word => usize::from(token.kind == Kind::Punct || NESTING_WORDS.contains(&word)),
        };
    }

    fn ends_run(&self, previous: &Token, token: &Token) -> bool {
        match (previous.text, token.text) {
            (_, ";") => true,
            ("=", ">") => true,
            (_, ",") => self.open_angles == 0 && !self.in_parameters,
            ("}", "else" | "as" | "in") => false,
            ("}", next) => token.kind == Kind::Word || next == "#",
            _ => false,
        }
    }
}

fn shifts_by_number(previous: &Token, rest: &str) -> bool {
    let operand = if previous.text == "<" { Some(rest) } else { rest.strip_prefix('<') };
    operand.is_some_and(|text| text.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}
