//! Keeps the start and the end of a stream, however long it gets.

use std::collections::VecDeque;

pub struct Capture {
    keep: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    pub total: u64,
}

impl Capture {
    pub fn new(keep: usize) -> Capture {
        Capture { keep, head: Vec::new(), tail: VecDeque::new(), total: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let tail_room = self.keep / 2;
        let (head, rest) = bytes.split_at(bytes.len().min(self.keep - tail_room - self.head.len()));
        self.head.extend(head);
        let rest = &rest[rest.len().saturating_sub(tail_room)..];
        self.tail.drain(..(self.tail.len() + rest.len()).saturating_sub(tail_room));
        self.tail.extend(rest);
    }

    pub fn into_text(mut self) -> String {
        let lost = self.total - (self.head.len() + self.tail.len()) as u64;
        if lost > 0 && self.keep > 0 {
            self.head.extend(format!("\n[{lost} bytes left out]\n").bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8(self.head)
            .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into())
    }
}

/// Looks for a text in a stream that comes in pieces.
pub struct Lookout<'a> {
    text: &'a [u8],
    recent: Vec<u8>,
}

impl Lookout<'_> {
    pub fn new(text: &str) -> Lookout<'_> {
        Lookout { text: text.as_bytes(), recent: Vec::new() }
    }

    pub fn sees(&mut self, bytes: &[u8]) -> bool {
        self.recent.extend(bytes);
        let seen = memchr::memmem::find(&self.recent, self.text).is_some();
        self.recent.drain(..self.recent.len().saturating_sub(self.text.len()));
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn keeps_both_ends_however_the_stream_is_cut(pieces in prop::collection::vec("[a-z]{0,12}", 0..8), keep in 1..40usize) {
            let mut capture = Capture::new(keep);
            pieces.iter().for_each(|piece| capture.push(piece.as_bytes()));
            let whole = pieces.concat();
            let expected = match whole.len().saturating_sub(keep) {
                0 => whole,
                lost => format!("{}\n[{lost} bytes left out]\n{}", &whole[..keep.div_ceil(2)], &whole[whole.len() - keep / 2..]),
            };
            prop_assert_eq!(capture.into_text(), expected);
        }

        #[test]
        fn sees_a_text_across_pieces(pieces in prop::collection::vec("[ab]{0,3}", 0..8), text in "[ab]{1,5}") {
            let mut lookout = Lookout::new(&text);
            let seen = pieces.iter().any(|piece| lookout.sees(piece.as_bytes()));
            prop_assert_eq!(seen, pieces.concat().contains(&text));
        }
    }
}
