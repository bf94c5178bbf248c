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
        let is_listed =
            |word: &str| word.ends_with(',') || word == "..." || word.starts_with(['—', '–', '{']);
        if bare.split_whitespace().any(is_listed) {
            return Err(refusal("it must be one command as it is typed, with `*` for what varies"));
        }
        let words: Vec<String> = words.filter(|word| word != "*" && word != ".*").collect();
        let has_subcommand = program == "git" || program == "gh" || arguments::is_package_manager(&program);
        let has_dot_star = (program.contains(".*") && !program.ends_with(".*"))
            || bare.contains(".*-")
            || (has_subcommand && words.first().is_some_and(|word| word.contains(".*")));
        if has_dot_star || bare.contains(['\\', '(', '[']) || bare.ends_with('$') || bare.ends_with(":*") {
            return Err(refusal("it is not a regular expression, and only `*` stands for other text"));
        }
        Ok(Self { program, words })
    }

    pub fn matches(&self, command: &Simple) -> bool {
        let program = command.program();
        if !fits(&self.program, program) {
            return false;
        }
        let wanted = arguments::of(program, &self.words);
        let given = arguments::of(program, &command.words[1..]);
        let help = Argument::Flag("--help");
        if given.contains(&help) && !wanted.contains(&help) {
            return false;
        }
        let flags = arguments::flags(&given);
        let mut in_order = Vec::new();
        let mut last_flag = None;
        for argument in wanted {
            match argument {
                Argument::Flag(flag) if !has_flag(program, flag, &flags) => return false,
                Argument::Value { of, word } if !has_value(of, word, &given) => return false,
                // A word that follows the same flag in both may stand anywhere, as the flag may.
                Argument::Plain(word) if !last_flag.is_some_and(|flag| has_value(flag, word, &given)) => {
                    in_order.push(word);
                }
                _ => {}
            }
            last_flag = if let Argument::Flag(flag) = argument { Some(flag) } else { None };
        }
        has_words(program, &in_order, &words_among(program, &given))
    }
}

/// The plain words, and of a program whose options are not known also what follows the `=` of one.
fn words_among<'a>(program: &str, given: &[Argument<'a>]) -> Vec<&'a str> {
    let word = |argument: &Argument<'a>| match *argument {
        Argument::Plain(word) => Some(word),
        Argument::Flag(flag) if !arguments::is_known(program) => Some(flag.split_once('=')?.1),
        _ => None,
    };
    given.iter().filter_map(word).collect()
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

fn has_flag<'a>(program: &str, wanted: &str, given: &[&'a str]) -> bool {
    let name = |flag: &&str| flag.split_once('=').is_some_and(|(name, _)| fits(wanted, name));
    if given.iter().any(|flag| fits(wanted, flag) || name(flag)) {
        return true;
    }
    let Some(letters) = arguments::letters(wanted).filter(|letters| letters.len() + 1 == wanted.len()) else {
        return false;
    };
    // What follows git's `m` is the message.
    let own =
        |flag: &&'a str| arguments::letters(flag)?.split_inclusive(|c| program == "git" && c == 'm').next();
    let given: String = given.iter().filter_map(own).collect();
    !WHOLE_FLAGS.contains(&program) && letters.chars().all(|letter| given.contains(letter))
}

/// As `-X POST`, `-XPOST` or `--request=POST`.
fn has_value(flag: &str, wanted: &str, given: &[Argument]) -> bool {
    let is_joined = |argument: &Argument| match *argument {
        Argument::Value { of, word } => of.ends_with(&flag[1..]) && fits(wanted, word),
        Argument::Flag(own) => {
            let value = own
                .strip_prefix(flag)
                .filter(|rest| rest.starts_with('=') || (flag.len() == 2 && !rest.is_empty()));
            value.is_some_and(|value| fits(wanted, value.trim_start_matches('=')))
        }
        Argument::Plain(_) => false,
    };
    let is_apart = |pair: &[Argument]| matches!(*pair, [Argument::Flag(own), Argument::Plain(word)] if own == flag && fits(wanted, word));
    given.iter().any(is_joined) || given.windows(2).any(is_apart)
}

/// `*` stands for any text, and nothing else is special.
fn fits(wanted: &str, word: &str) -> bool {
    let Some((start, rest)) = wanted.split_once('*') else { return wanted == word };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(inner) = word.strip_prefix(start).and_then(|word| word.strip_suffix(end)) else { return false };
    middle.split('*').try_fold(inner, |left, piece| Some(left.split_once(piece)?.1)).is_some()
}
