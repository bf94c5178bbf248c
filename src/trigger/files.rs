//! The files that a line plainly writes or reads.

use std::path::{Path, PathBuf};

use super::arguments::{self, Argument};
use super::line::{Line, Simple, joined};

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
        let is_known = |folder: &Path| !folder.to_string_lossy().contains(['$', '`']);
        if path.starts_with("$PWD") {
            return self.resolve(path.strip_prefix("$PWD").ok()?);
        }
        if let Ok(rest) = path.strip_prefix("~").or(path.strip_prefix("$HOME")) {
            return Some(self.user_home?.join(rest));
        }
        let is_variable =
            path.file_name()?.to_string_lossy().starts_with(['$', '`', '{']) && path.iter().count() == 1;
        (is_known(path.parent()?) && !is_variable).then(|| self.working.join(path))
    }

    fn of(&self, command: &Simple, word: &str) -> Option<PathBuf> {
        let path = joined(&command.folder, word);
        if path.file_name().is_none() {
            self.resolve(&path.join("_")).map(|path| path.with_file_name(""))
        } else {
            self.resolve(&path)
        }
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
            paths.extend(words.into_iter().filter_map(|word| folders.of(command, word)));
        }
        paths
    }
}

fn written_by(command: &Simple, folders: &Folders) -> Vec<PathBuf> {
    let mut program = command.program();
    let mut arguments = arguments::of(program, &command.words[1..]);
    if program == "git"
        && let Some(at) = arguments.iter().position(|argument| matches!(argument, Argument::Plain(_)))
        && let Argument::Plain(subcommand @ ("rm" | "mv")) = arguments[at]
    {
        program = subcommand;
        arguments.drain(..=at);
    }
    let operands = operands(program, &arguments);
    let words: Vec<String> = match program {
        "apply_patch" => patched(command.input.as_ref().or(command.words.get(1)).map_or("", String::as_str)),
        "dd" => operands.iter().filter_map(|word| word.strip_prefix("of=")).map(str::to_owned).collect(),
        "sed" | "perl" if !arguments::flags(&arguments).into_iter().any(is_in_place) => Vec::new(),
        _ if COPIERS.contains(&program) => return copied(program, command, &arguments, folders),
        _ if CHANGERS.contains(&program) || EDITORS.contains(&program) => {
            operands.into_iter().map(str::to_owned).collect()
        }
        _ => Vec::new(),
    };
    words.iter().filter_map(|word| folders.of(command, word)).collect()
}

fn is_in_place(flag: &str) -> bool {
    let before_suffix = flag.split('.').next().unwrap_or(flag);
    flag.starts_with("--in-place")
        || (!flag.starts_with("-M")
            && arguments::letters(before_suffix).is_some_and(|letters| letters.contains('i')))
}

/// Without the script that `sed` and `perl` start with.
fn operands<'a>(program: &str, arguments: &[Argument<'a>]) -> Vec<&'a str> {
    let mut words = arguments::plain(arguments);
    words.retain(|word| !word.is_empty() && *word != "-");
    let has_script_flag = arguments.iter().any(|argument| matches!(argument, Argument::Value { .. }));
    if ["sed", "perl"].contains(&program) && !has_script_flag && !words.is_empty() {
        words.remove(0);
    }
    words
}

fn copied(program: &str, command: &Simple, arguments: &[Argument], folders: &Folders) -> Vec<PathBuf> {
    let mut sources = arguments::plain(arguments);
    let named = arguments.iter().find_map(|argument| match *argument {
        Argument::Value { of: "-t" | "--target-directory", word } => Some(word),
        _ => None,
    });
    let Some(word) = named.or_else(|| sources.pop()) else { return Vec::new() };
    let mut paths = Vec::new();
    match folders.of(command, word) {
        Some(target) if target.is_dir() || word.ends_with('/') => {
            paths.extend(
                sources.iter().filter_map(|source| Some(target.join(Path::new(source).file_name()?))),
            );
        }
        target => paths.extend(target),
    }
    if program == "mv" {
        paths.extend(sources.iter().filter_map(|source| folders.of(command, source)));
    }
    paths
}
