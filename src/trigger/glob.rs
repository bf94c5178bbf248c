//! Paths as `.gitignore` names them, with braces as in Claude Code's rule files.

use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;

use super::Changed;
use crate::error::{Error, Result};

const ALTERNATIVES: usize = 64;

/// Refuses what could never match.
pub fn check(glob: &str) -> Result<()> {
    let path = glob.trim_start_matches('!');
    let is_unclosed = |open: char, close: char| path.rfind(open) > path.rfind(close);
    let cause = if path.trim_matches(['/', '.']).is_empty() || path.starts_with('#') {
        "it names nothing"
    } else if path.contains(" *") || alternatives(path).iter().any(|own| own.contains([',', '|'])) {
        "it must be one glob, and each further one takes a flag of its own"
    } else if path.starts_with("~/")
        || path.starts_with("$HOME")
        || path.contains("//")
        || path.split('/').any(|part| part == "..")
    {
        "it must lead from the repository's root to a place inside it"
    } else if path.split('\\').skip(1).any(|rest| !rest.starts_with(['*', '?', '[', ']', '!', '#', ' '])) {
        "folders are separated by `/`, and it is not a regular expression"
    } else if path.starts_with('^') || path.ends_with('$') {
        "it is not a regular expression"
    } else if !path.contains('\\') && (is_unclosed('[', ']') || is_unclosed('{', '}')) {
        "a bracket is not closed"
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!(
        "the glob `{glob}` can match no file: {cause}. Write it as in .gitignore, such as `src/generated/` or `*.lock`"
    )))
}

/// The last that matches decides, and one that starts with `!` is an exception.
pub fn matching<'a>(globs: &'a [String], changed: &Changed) -> Option<&'a str> {
    let matches =
        |glob: &&String| alternatives(glob.trim_start_matches('!')).iter().any(|own| covers(own, changed));
    globs.iter().rfind(matches).map(String::as_str).filter(|glob| !glob.starts_with('!'))
}

fn covers(glob: &str, changed: &Changed) -> bool {
    let Changed { path, is_folder } = changed;
    let glob = if glob.starts_with("./") { &glob[1..] } else { glob };
    // Removing or moving a folder does that to all in it.
    if *is_folder && glob.trim_start_matches('/').starts_with(&format!("{path}/")) {
        return true;
    }
    // A name such as `app/[id]` is meant as it stands.
    if glob.contains('[') && !glob.contains('\\') && covers(&glob.replace('[', "\\["), changed) {
        return true;
    }
    let Some(pattern) = gix_glob::parse(glob.as_bytes()) else { return false };
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    folders.chain([path.as_str()]).any(|own| {
        let name = own.rfind('/').map(|at| at + 1);
        let is_folder = *is_folder || own.len() < path.len();
        pattern.matches_repo_relative_path(
            own.into(),
            name,
            Some(is_folder),
            Case::Sensitive,
            Mode::NO_MATCH_SLASH_LITERAL,
        )
    })
}

/// `*.{ts,tsx}` is `*.ts` and `*.tsx`.
pub fn alternatives(glob: &str) -> Vec<String> {
    let mut waiting = vec![glob.to_owned()];
    let mut plain = Vec::new();
    while plain.len() < ALTERNATIVES
        && let Some(glob) = waiting.pop()
    {
        let braces = glob.split_once('}').and_then(|(head, after)| Some((head.rsplit_once('{')?, after)));
        match braces {
            Some(((before, inside), after)) => {
                waiting.extend(inside.split(',').map(|choice| format!("{before}{}{after}", choice.trim())));
            }
            None => plain.push(glob),
        }
    }
    plain
}
