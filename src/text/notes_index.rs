//! A folder of notes with an index, as Claude Code keeps its memory.

pub const INDEX: &str = "MEMORY.md";
/// The names of the folders with a folder of notes for each subagent: the shared one and the local one.
pub const SUBAGENT_FOLDERS: [&str; 2] = ["agent-memory", "agent-memory-local"];
const LOADED_LINES: usize = 200;
/// In UTF-16 units, as JavaScript counts.
const LOADED_CHARACTERS: usize = 25_000;

/// The lines of `MEMORY.md` that Claude Code loads. Front matter, comments and blank lines at the
/// top do not count against its limits.
pub fn loaded_part(index: &str) -> &str {
    let mut end = 0;
    let mut lines = 0;
    let mut characters = 0;
    let mut closer: Option<&str> = None;
    for line in index.split_inclusive('\n') {
        if closer.is_some() {
            closer = closer.filter(|closer| !line.trim_end().ends_with(*closer));
        } else if end == 0 && line.trim_end() == "---" && index.contains("\n---") {
            closer = Some("---");
        } else if line.trim_start().starts_with("<!--") && !line.contains("-->") {
            closer = Some("-->");
        } else {
            let is_comment = line.trim_start().starts_with("<!--") && line.trim_end().ends_with("-->");
            if !is_comment && (lines > 0 || !line.trim().is_empty()) {
                lines += 1;
                characters += line.encode_utf16().count();
            }
        }
        if lines > LOADED_LINES || characters > LOADED_CHARACTERS + 1 {
            break;
        }
        end += line.len();
    }
    &index[..end]
}
