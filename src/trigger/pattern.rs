//! A program and some of its words, such as `git push --force`.

use super::arguments::{self, Argument};
use super::line::{Simple, base_name};
use super::wrappers::is_assignment;
use crate::error::{Error, Result};

/// Their flags are words behind one hyphen, and not runs of letters.
const WHOLE_FLAGS: [&str; 10] =
    ["find", "go", "java", "javac", "terraform", "tofu", "gcc", "clang", "ffmpeg", "xcodebuild"];
/// These must be git's own subcommand, so that `git push` is not `git stash push` or `git log -- push`.
const GIT_COMMANDS: &str = "add am apply bisect blame branch checkout cherry-pick clean clone commit config diff \
    fetch init log merge mv pull push rebase remote reset restore revert rm show stash status submodule switch tag worktree";

pub struct Pattern {
    program: String,
    words: Vec<String>,
}

/// Whether the pattern's program may occur in `text`.
pub fn may_match(pattern: &str, text: &str) -> bool {
    let program = base_name(pattern.split_whitespace().next().unwrap_or_default().trim_matches(['"', '\'']));
    program.split('*').all(|piece| text.contains(piece))
}

impl Pattern {
    /// Refuses what could never match.
    pub fn parse(text: &str) -> Result<Self> {
        if text.contains("[REDACTED:") || crate::guard::clean(text) != text {
            return Err(Error::invalid("a pattern holds a secret; put `*` in its place"));
        }
        let refusal = |cause: &str| {
            Error::Invalid(format!(
                "the pattern `{text}` can match no command: {cause}. Give a program and some of its words, as in \
                 `git push --force` or `psql *prod*`"
            ))
        };
        let mut words = shlex::split(text).ok_or_else(|| refusal("a quote is not closed"))?.into_iter();
        let program = base_name(&words.next().unwrap_or_default()).to_owned();
        let is_name = program.chars().all(|c| c.is_alphanumeric() || "._-+*@".contains(c));
        if is_assignment(&program)
            || !is_name
            || program.starts_with('-')
            || program.trim_matches('*').is_empty()
        {
            return Err(refusal("it does not start with a program's name"));
        }
        // What stands in quotes is one word, whatever it holds.
        let bare: String = text.split(['"', '\'']).step_by(2).collect();
        if bare.contains(['|', '&', ';', '<', '>', '`', '\n']) {
            return Err(refusal("it must be one command, with no pipe or redirection"));
        }
        if bare.contains(['\\', '(', '[']) || bare.ends_with('$') || bare.ends_with(":*") {
            return Err(refusal("it is not a regular expression, and only `*` stands for other text"));
        }
        Ok(Self { program, words: words.filter(|word| word != "*" && word != ".*").collect() })
    }

    pub fn matches(&self, command: &Simple) -> bool {
        let program = command.program();
        if !fits(&self.program, program) {
            return false;
        }
        let wanted = arguments::of(program, &self.words);
        let given = arguments::of(program, &command.words[1..]);
        let flags = arguments::flags(&given);
        let is_there = |argument: &Argument| match *argument {
            Argument::Flag(flag) => has_flag(program, flag, &flags),
            Argument::Value { of, word } => has_value(of, word, &given),
            Argument::Plain(_) => true,
        };
        wanted.iter().all(is_there)
            && has_words(program, &arguments::plain(&wanted), &arguments::plain(&given))
    }
}

fn has_words(program: &str, wanted: &[&str], given: &[&str]) -> bool {
    let is_git_command = |word: &&str| GIT_COMMANDS.split_whitespace().any(|own| own == *word);
    if program == "git" && wanted.first().is_some_and(is_git_command) && wanted.first() != given.first() {
        return false;
    }
    let in_full = |word| if word == "i" && arguments::is_package_manager(program) { "install" } else { word };
    let mut given = given.iter();
    wanted.iter().all(|wanted| given.any(|word| fits(in_full(wanted), in_full(word))))
}

fn has_flag(program: &str, wanted: &str, given: &[&str]) -> bool {
    let name = |flag: &&str| flag.split_once('=').is_some_and(|(name, _)| fits(wanted, name));
    if given.iter().any(|flag| fits(wanted, flag) || name(flag)) {
        return true;
    }
    let Some(letters) = arguments::letters(wanted) else { return false };
    let given: String = given.iter().filter_map(|flag| arguments::letters(flag)).collect();
    !WHOLE_FLAGS.contains(&program) && letters.chars().all(|letter| given.contains(letter))
}

fn has_value(flag: &str, wanted: &str, given: &[Argument]) -> bool {
    given.iter().any(|argument| match *argument {
        Argument::Value { of, word } => of.ends_with(&flag[1..]) && fits(wanted, word),
        Argument::Flag(own) => {
            own.split_once('=').is_some_and(|(name, word)| name == flag && fits(wanted, word))
        }
        Argument::Plain(_) => false,
    })
}

/// `*` stands for any text, and nothing else is special.
fn fits(wanted: &str, word: &str) -> bool {
    let Some((start, rest)) = wanted.split_once('*') else { return wanted == word };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(inner) = word.strip_prefix(start).and_then(|word| word.strip_suffix(end)) else { return false };
    middle.split('*').try_fold(inner, |left, piece| Some(left.split_once(piece)?.1)).is_some()
}
