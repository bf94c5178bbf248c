//! The files that a line plainly writes or reads.

use std::path::{Path, PathBuf};

use glob::MatchOptions;

use super::arguments::{self, Argument};
use super::line::{Line, Simple, joined};

/// The most files that one word stands for.
const EXPANDED: usize = 500;
const CHANGERS: [&str; 6] = ["rm", "rmdir", "unlink", "tee", "touch", "truncate"];
const COPIERS: [&str; 4] = ["cp", "mv", "ln", "install"];
const EDITORS: [&str; 4] = ["sed", "perl", "dd", "apply_patch"];
const READERS: [&str; 6] = ["cat", "sed", "head", "tail", "nl", "bat"];
const PATCH_MARKS: [&str; 4] = ["*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: "];

/// What a line's paths start from.
pub struct Folders<'a> {
    pub working: &'a Path,
    pub user_home: Option<&'a Path>,
}

/// A cheap test, which spares most lines the parser.
pub fn may_write(line: &str) -> bool {
    line.contains('>') || names_any(line, &[&CHANGERS[..], &COPIERS, &EDITORS].concat())
}

/// The same for reading.
pub fn may_read(line: &str) -> bool {
    names_any(line, &READERS)
}

fn names_any(line: &str, programs: &[&str]) -> bool {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| programs.contains(&word))
}

/// The files that a patch in the form of `apply_patch` names.
pub fn patched(patch: &str) -> Vec<String> {
    let paths = patch.lines().filter_map(|line| PATCH_MARKS.iter().find_map(|mark| line.strip_prefix(mark)));
    paths.map(|path| path.trim().to_owned()).collect()
}

impl Folders<'_> {
    /// `None` if a variable decides its folder.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        if let Some(rest) = ["~", "$HOME", "${HOME}"].iter().find_map(|home| path.strip_prefix(home).ok()) {
            return Some(self.user_home?.join(rest));
        }
        let text = path.to_string_lossy();
        let folder = text.rsplit_once('/').map_or("", |(folder, _)| folder);
        let is_unknown = text.starts_with(['$', '`']) || folder.contains(['$', '`']) || text.ends_with("{}");
        (!is_unknown).then(|| self.working.join(path))
    }

    /// The files that a word stands for once the shell has expanded it.
    fn expand(&self, folder: &Path, word: &str) -> Vec<PathBuf> {
        let words = if word.contains(',') { super::glob::alternatives(word) } else { vec![word.to_owned()] };
        let mut paths = Vec::new();
        for path in words.iter().filter_map(|word| self.resolve(&joined(folder, word))) {
            if word.contains(['*', '?']) {
                // Without `globstar`, which is the default, `**` is `*`.
                let pattern = path.to_string_lossy().replace('[', "[[]").replace("**", "*");
                let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
                paths.extend(
                    glob::glob_with(&pattern, options).into_iter().flatten().flatten().take(EXPANDED),
                );
            }
            paths.push(path);
        }
        paths
    }
}

impl Line {
    pub fn written(&self, folders: &Folders) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> =
            self.redirections.iter().filter_map(|path| folders.resolve(path)).collect();
        paths.extend(self.commands.iter().flat_map(|command| written_by(command, folders)));
        paths.retain(|path| !path.starts_with("/dev"));
        paths
    }

    pub fn read(&self, folders: &Folders) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for command in self.commands.iter().filter(|command| READERS.contains(&command.program())) {
            let words = operands(command.program(), &arguments::of(command.program(), &command.words[1..]));
            paths.extend(words.into_iter().flat_map(|word| folders.expand(&command.folder, word)));
        }
        paths
    }
}

fn written_by(command: &Simple, folders: &Folders) -> Vec<PathBuf> {
    let mut program = command.program();
    let mut arguments = arguments::of(program, &command.words[1..]);
    let mut folder = command.folder.to_path_buf();
    if program == "git"
        && let Some(at) = arguments.iter().position(|argument| matches!(argument, Argument::Plain(_)))
        && let Argument::Plain(subcommand @ ("rm" | "mv")) = arguments[at]
    {
        program = subcommand;
        for argument in arguments.drain(..=at) {
            if let Argument::Value { of: "-C", word } = argument {
                folder = joined(&folder, word);
            }
        }
    }
    let operands = operands(program, &arguments);
    let words: Vec<String> = match program {
        "apply_patch" => patched(command.input.as_deref().or(operands.first().copied()).unwrap_or_default()),
        "dd" => operands.iter().filter_map(|word| word.strip_prefix("of=")).map(str::to_owned).collect(),
        "sed" | "perl" if !arguments::flags(&arguments).into_iter().any(is_in_place) => Vec::new(),
        _ if COPIERS.contains(&program) => return copied(program, &folder, &arguments, folders),
        _ if CHANGERS.contains(&program) || EDITORS.contains(&program) => {
            operands.into_iter().map(str::to_owned).collect()
        }
        _ => Vec::new(),
    };
    words.iter().flat_map(|word| folders.expand(&folder, word)).collect()
}

/// The letters after perl's `-I`, `-M` and `-e` are their values.
fn is_in_place(flag: &str) -> bool {
    let letters = arguments::letters(flag).and_then(|letters| letters.split(['I', 'M', 'e']).next());
    flag.starts_with("--in-place") || letters.is_some_and(|letters| letters.contains('i'))
}

/// Without the script that `sed` and `perl` start with.
fn operands<'a>(program: &str, arguments: &[Argument<'a>]) -> Vec<&'a str> {
    let mut words = arguments::plain(arguments);
    words.retain(|word| !word.is_empty() && *word != "-");
    let has_script_flag = arguments::flags(arguments)
        .iter()
        .any(|flag| ["-e", "-f", "--expression", "--file"].iter().any(|own| flag.starts_with(own)));
    if ["sed", "perl"].contains(&program) && !has_script_flag && !words.is_empty() {
        words.remove(0);
    }
    words
}

fn copied(program: &str, folder: &Path, arguments: &[Argument], folders: &Folders) -> Vec<PathBuf> {
    let mut sources = arguments::plain(arguments);
    let named = arguments.iter().find_map(|argument| match *argument {
        Argument::Value { of: "-t" | "--target-directory", word } => Some(word),
        _ => None,
    });
    let Some(word) = named.or_else(|| sources.pop()) else { return Vec::new() };
    // As in `mv a{,.bak}`.
    if sources.is_empty() {
        return folders.expand(folder, word);
    }
    let sources: Vec<PathBuf> = sources.iter().flat_map(|source| folders.expand(folder, source)).collect();
    let mut paths = Vec::new();
    match folders.resolve(&joined(folder, word)) {
        Some(target) if target.is_dir() || word.ends_with('/') => {
            paths.extend(sources.iter().filter_map(|source| Some(target.join(source.file_name()?))));
        }
        target => paths.extend(target),
    }
    if program == "mv" {
        paths.extend(sources);
    }
    paths
}
