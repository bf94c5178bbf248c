//! What goes before a record's text wherever that is shown.

use crate::record::Body;
use crate::text::lead;
use crate::text::plain::{clip, one_line};

/// Beside a title, a longer context that limits nothing is a description, and is left out.
const HEADING_BYTES: usize = 80;
const LABEL_BYTES: usize = 300;

impl Body {
    /// Its headings, lead-in and title, in about `bytes` and on one line.
    pub fn label(&self, bytes: usize) -> Option<String> {
        if self.kind.is_conversation() || (self.title.is_none() && self.context.is_none()) {
            return None;
        }
        let title = self.title.as_deref().filter(|title| !self.text.starts_with(title));
        let is_heading = |context: &&str| {
            self.title.is_none()
                || context.len() <= HEADING_BYTES
                || context.contains(lead::SEPARATOR)
                || lead::limits(context)
        };
        let context =
            self.context.as_deref().filter(|context| !self.text.starts_with(context)).filter(is_heading);
        let title = title.map(|title| clip(title, bytes / 2));
        let room = bytes - title.as_ref().map_or(0, String::len);
        let context =
            context.map(|context| lead::fitted(&Vec::from_iter(context.split(lead::SEPARATOR)), room));
        let parts: Vec<String> = context.into_iter().chain(title).collect();
        (!parts.is_empty()).then(|| one_line(&parts.join(lead::SEPARATOR)))
    }

    /// The label and the start of the text, on one line, for a message that quotes the record.
    pub fn quote(&self, bytes: usize) -> String {
        let text = clip(&one_line(&self.text[..self.text.floor_char_boundary(2 * bytes)]), bytes);
        match self.label(bytes.min(LABEL_BYTES)) {
            Some(label) => format!("{label}: {text}"),
            None => text,
        }
    }
}
