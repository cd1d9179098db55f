//! Redacts what Cargo or rustc printed, and leaves whole what nsmut must read there.

use super::Secrets;
use serde_json::Value;

/// The fields of a diagnostic that are for a person.
const WORDS: [&str; 5] = ["message", "rendered", "label", "text", "suggested_replacement"];

impl Secrets {
    /// Lines that are no diagnostics stay as they are if they are `data`, as on standard output.
    pub(in crate::sandbox) fn redact_compiler(&self, text: &str, data: bool) -> String {
        let line = |line: &str| {
            if !self.touch(line.as_bytes()) {
                return line.to_owned();
            }
            let starts = [r#"{"$message_type""#, r#"{"reason":"compiler-message""#];
            let is_diagnostic = starts.iter().any(|start| line.starts_with(start));
            match serde_json::from_str(line).ok().filter(|_| is_diagnostic) {
                Some(mut diagnostic) => {
                    self.redact_words(&mut diagnostic, false);
                    format!("{diagnostic}\n")
                }
                None if data => line.to_owned(),
                None => self.redact(line),
            }
        };
        text.split_inclusive('\n').map(line).collect()
    }

    fn redact_words(&self, value: &mut Value, is_words: bool) {
        match value {
            Value::String(text) if is_words => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.redact_words(it, false)),
            Value::Object(fields) => fields
                .iter_mut()
                .for_each(|(name, it)| self.redact_words(it, WORDS.contains(&name.as_str()))),
            _ => {}
        }
    }
}
