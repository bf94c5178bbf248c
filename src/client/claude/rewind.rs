//! What `/rewind` has undone. Nothing is deleted from the file: the next prompt just has the same
//! parent as the one that it takes the place of.
//!
//! Following `parentUuid` all the way back would lose real turns, since parallel calls and hooks
//! branch the chain, and some parents are written after their children or not at all. So only a
//! prompt's step back to the record before it is followed.

use memchr::memmem::Finder;

use crate::client::json::Object;
use crate::conversation::Earlier;

/// The offset of the earliest prompt that `prompt` takes the place of.
pub fn undone_from(prompt: &Object, earlier: &mut Earlier) -> Option<u64> {
    if !prompt.has("uuid") || !prompt.names("parentUuid") {
        return None;
    }
    let mut parent = prompt.word("parentUuid").to_owned();
    let mut undone = None;
    loop {
        // The first prompt of a session may have no parent.
        let mark = Finder::new(if parent.is_empty() { "\"user\"" } else { &parent }).into_owned();
        let (offset, text) = loop {
            let Some(line) = earlier.next_line() else { return undone };
            if mark.find(line.bytes).is_some() {
                break (line.offset, String::from_utf8_lossy(line.bytes).into_owned());
            }
        };
        let Some(record) = Object::parse(&text).filter(|record| record.has("uuid")) else { continue };
        if record.word("uuid") != parent {
            if record.word("parentUuid") == parent && is_prompt(&record) {
                undone = Some(offset);
            }
            continue;
        }
        // Hooks and attachments stand between a prompt and the conversation that it goes on from.
        let is_conversation = match record.word("type") {
            "assistant" => true,
            "user" => !record.is_true("isMeta"),
            _ => record.word("subtype") == "compact_boundary",
        };
        if is_conversation || undone.is_some() {
            return undone;
        }
        parent = record.word("parentUuid").to_owned();
    }
}

fn is_prompt(record: &Object) -> bool {
    let is_aside = ["isMeta", "isSidechain", "isCompactSummary"].iter().any(|flag| record.is_true(flag));
    let mut blocks = record.object("message").get("content").objects();
    record.word("type") == "user" && !is_aside && !blocks.any(|block| block.word("type") == "tool_result")
}
