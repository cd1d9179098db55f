//! Reduces the tokens of one item or body to hashes, and to the words that say what it can see.

use super::{Digest, Names, known};
use blake3::Hasher;
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};

#[derive(Debug)]
pub struct Piece {
    /// Without layout, doc comments and the commas that rustfmt adds.
    pub meaning: Digest,
    /// With doc comments, and with all that a macro can see of its input's layout.
    pub spelling: Digest,
    /// The line and column of each token.
    pub places: Digest,
    pub words: Words,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words {
    /// The macros that it calls, and the attributes and derives that it bears.
    pub macros: Names,
    pub attributes: Names,
    /// Its names, but for those of fields and methods.
    pub names: Names,
    /// Those that could mean a function without arguments, and those that could mean a module.
    pub values: Names,
    pub modules: Names,
    pub defines: bool,
    pub locates: bool,
}

impl Words {
    pub fn add(&mut self, other: &Words) {
        self.macros.extend(other.macros.iter().cloned());
        self.attributes.extend(other.attributes.iter().cloned());
        self.names.extend(other.names.iter().cloned());
        self.values.extend(other.values.iter().cloned());
        self.modules.extend(other.modules.iter().cloned());
        self.defines |= other.defines;
        self.locates |= other.locates;
    }
}

/// What the pieces of a file say about the whole of it.
#[derive(Default)]
pub struct Finds {
    pub macros: Vec<(String, Words)>,
    pub docs: Vec<String>,
    pub includes_source: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Within {
    Code,
    StandardMacro,
    OtherMacro,
}

struct Reader<'a> {
    meaning: Hasher,
    spelling: Hasher,
    places: Hasher,
    words: Words,
    finds: &'a mut Finds,
}

impl Piece {
    pub fn of(tokens: TokenStream, finds: &mut Finds) -> Piece {
        let (meaning, spelling, places, words) = Default::default();
        let mut reader = Reader { meaning, spelling, places, words, finds };
        reader.stream(tokens, Within::Code, false);
        let Reader { meaning, spelling, places, words, .. } = reader;
        let [meaning, spelling, places] = [meaning, spelling, places].map(|it| it.finalize());
        Piece { meaning, spelling, places, words }
    }
}

impl Reader<'_> {
    fn text(&mut self, text: &str) {
        for hasher in [&mut self.meaning, &mut self.spelling] {
            hasher.update(text.as_bytes()).update(b"\xff");
        }
    }

    fn stream(&mut self, stream: TokenStream, within: Within, drops_comma: bool) {
        let mut tokens: Vec<_> = stream.into_iter().collect();
        tokens.pop_if(|last| drops_comma && within < Within::OtherMacro && is(Some(last), ','));
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            if let Some((length, text)) = doc_comment(&tokens[at..]) {
                self.spelling.update(text.as_bytes());
                if within == Within::OtherMacro {
                    self.text(&text);
                }
                self.finds.docs.push(text);
                at += length;
                continue;
            }
            let (start, end) = (token.span().start(), token.span().end());
            self.places.update([start.line, start.column].map(usize::to_le_bytes).as_flattened());
            match token {
                TokenTree::Group(group) => self.group(group, before, within),
                TokenTree::Ident(word) => self.word(word.to_string(), before, after),
                TokenTree::Literal(literal) => {
                    // rustc reads CRLF as LF.
                    let text = literal.to_string().replace("\r\n", "\n");
                    self.words.locates |= text.contains(".rs:");
                    self.text(&text);
                }
                TokenTree::Punct(mark) => {
                    let next = after.first().filter(|_| mark.spacing() == Spacing::Joint);
                    let is_joined = "=<>&|:.".chars().any(|it| is(next, it));
                    self.text(&format!("{}{}", mark.as_char(), if is_joined { "+" } else { "" }));
                }
            }
            // `stringify!` keeps a space where there was one.
            if within == Within::OtherMacro {
                let touches = after.first().is_some_and(|next| next.span().start() == end);
                self.spelling.update(&[touches.into()]);
            }
            at += 1;
        }
    }

    fn word(&mut self, word: String, before: &[TokenTree], after: &[TokenTree]) {
        self.text(&word);
        let word = word.trim_start_matches("r#").to_owned();
        let is_member = matches!(before, [.., a, b] if is(Some(b), '.') && !is(Some(a), '.'));
        self.words.defines |= known::is_defining_word(&word);
        // The compiler runs such a block for each type that the function is used with.
        self.words.defines |= word == "const" && matches!(after, [TokenTree::Group(_), ..]);
        self.words.locates |= known::is_locating_word(&word);
        if is_member || name(before.last()).is_some_and(|it| it == "fn" || it == "mod") {
            return;
        }
        match after {
            [bang, TokenTree::Group(input), ..] if is(Some(bang), '!') => {
                if !known::is_keyword(&word) {
                    self.finds.includes_source |= includes_source(&word, input);
                    self.words.macros.insert(word);
                }
                return;
            }
            [TokenTree::Group(it), ..]
                if it.delimiter() == Delimiter::Parenthesis && !it.stream().is_empty() => {}
            [a, b, ..] if is(Some(a), ':') && is(Some(b), ':') => {
                self.words.modules.insert(word.clone());
            }
            [colon, ..] if is(Some(colon), ':') => {}
            _ => _ = self.words.values.insert(word.clone()),
        }
        self.words.names.insert(word);
    }

    fn group(&mut self, group: &Group, before: &[TokenTree], within: Within) {
        let mut back = before.iter().rev();
        let (first, second, third) = (back.next(), back.next(), back.next());
        let called = name(second).filter(|it| is(first, '!') && !known::is_keyword(it));
        let defined = name(first).filter(|_| name(third).is_some_and(|it| it == "macro_rules"));
        let defined = defined.filter(|_| is(second, '!'));
        let is_attribute = is(first, '#') || (is(first, '!') && is(second, '#'));
        if is_attribute {
            attribute_names(group.stream(), &mut self.words.attributes);
        }
        let inner = match &called {
            Some(it) if known::is_standard_macro(it) && within == Within::Code => {
                Within::StandardMacro
            }
            Some(it) if known::is_standard_macro(it) => within,
            None if defined.is_none() && !is_attribute => within,
            None if is_attribute && within == Within::Code => Within::StandardMacro,
            _ => Within::OtherMacro,
        };
        // `(a,)` is not `(a)`.
        let is_call = called.is_some() || name(first).is_some_and(|it| !known::is_keyword(&it));
        let is_label = is(second, '\'');
        let drops_comma = group.delimiter() != Delimiter::Parenthesis || (is_call && !is_label);
        let outer = defined.is_some().then(|| std::mem::take(&mut self.words));
        self.text(&format!("{:?}", group.delimiter()));
        self.stream(group.stream(), inner, drops_comma);
        self.text(")");
        if let Some((name, outer)) = defined.zip(outer) {
            // What a definition holds counts where the macro is called.
            self.finds.macros.push((name, std::mem::replace(&mut self.words, outer)));
        }
    }
}

fn is(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == mark)
}

fn name(token: Option<&TokenTree>) -> Option<String> {
    let TokenTree::Ident(word) = token? else { return None };
    Some(word.to_string().trim_start_matches("r#").to_owned())
}

/// How many tokens the doc comment at the start of `tokens` has, and its text.
fn doc_comment(tokens: &[TokenTree]) -> Option<(usize, String)> {
    is(tokens.first(), '#').then_some(())?;
    let length = if is(tokens.get(1), '!') { 3 } else { 2 };
    let TokenTree::Group(group) = tokens.get(length - 1)? else { return None };
    match &Vec::from_iter(group.stream())[..] {
        [TokenTree::Ident(word), _, TokenTree::Literal(text)] if word == "doc" => {
            Some((length, text.to_string()))
        }
        _ => None,
    }
}

/// The attributes and derives in the brackets of an attribute.
fn attribute_names(tokens: TokenStream, names: &mut Names) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let path: Vec<_> = tokens.iter().filter_map(|it| name(Some(it))).collect();
    let parts = |list: &Group| {
        let inside: Vec<_> = list.stream().into_iter().collect();
        let parts = inside.split(|it| is(Some(it), ',')).filter(|it| !it.is_empty());
        parts.map(<[_]>::to_vec).collect::<Vec<_>>()
    };
    match (path.first().map(String::as_str), tokens.last()) {
        (Some("cfg_attr"), Some(TokenTree::Group(list))) => {
            for part in parts(list).into_iter().skip(1) {
                attribute_names(part.into_iter().collect(), names);
            }
        }
        (Some("derive"), Some(TokenTree::Group(list))) => {
            names.extend(parts(list).iter().map(|it| name(it.last()).unwrap_or_default()));
        }
        (Some("tokio" | "async_std"), _) if path.last().is_some_and(|it| it == "test") => {
            names.insert("test".into());
        }
        (first, _) => _ = names.insert(first.unwrap_or_default().into()),
    }
}

/// Unless the path plainly ends otherwise, it may be that of a module.
fn includes_source(called: &str, input: &Group) -> bool {
    let is_other = || {
        let path = input.stream().to_string();
        let last = path.trim_end_matches([')', ',', ' ']).strip_suffix('"')?.rsplit('"').next()?;
        Some(last.len() > 2 && !last.ends_with(".rs"))
    };
    matches!(called, "include_str" | "include_bytes") && is_other() != Some(true)
}
