//! What changed between two texts, by libgit2's diff.

use git2::{DiffOptions, Patch};

/// The lines that went, after `- `, and those that came, after `+ `.
pub fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut options = DiffOptions::new();
    options.force_text(true).context_lines(0);
    let listed = Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options))
        .and_then(|mut patch| {
            patch.print(&mut |_, _, line| {
                if let sign @ ('-' | '+') = line.origin() {
                    lines.push(format!("{sign} {}", String::from_utf8_lossy(line.content()).trim_end()));
                }
                true
            })
        });
    listed
        .map_or_else(|error| vec![format!("(the texts cannot be compared: {})", error.message())], |()| lines)
}
