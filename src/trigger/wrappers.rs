//! Commands that run other commands.

use super::arguments::{self, Argument};
use super::line::Simple;

pub enum Inner<'a> {
    Words(&'a [String]),
    Script(String),
}

struct Wrapper {
    /// Each is a program, or a program and its subcommand.
    names: &'static [&'static str],
    /// Its options that take a value.
    valued: &'static str,
    /// How many operands of its own come before the command.
    operands: usize,
}

const WRAPPERS: [Wrapper; 13] = [
    Wrapper {
        names: &["sudo", "doas"],
        valued: "-u -g -h -p -C -D -R -T -U --user --group --chdir",
        operands: 0,
    },
    Wrapper { names: &["env", "cross-env"], valued: "-u -C --unset --chdir", operands: 0 },
    Wrapper { names: &["timeout", "gtimeout"], valued: "-s -k --signal --kill-after", operands: 1 },
    Wrapper { names: &["nice", "ionice", "watch"], valued: "-n -c --interval --adjustment", operands: 0 },
    Wrapper { names: &["time"], valued: "-f -o --format --output", operands: 0 },
    Wrapper { names: &["stdbuf"], valued: "-i -o -e", operands: 0 },
    Wrapper { names: &["xargs"], valued: "-I -n -P -L -d -E -s -a --max-args --max-procs", operands: 0 },
    Wrapper { names: &["flock", "direnv exec"], valued: "-w -E", operands: 1 },
    Wrapper {
        names: &["exec", "command", "builtin", "nohup", "setsid", "caffeinate", "corepack"],
        valued: "",
        operands: 0,
    },
    Wrapper {
        names: &[
            "npx",
            "pnpx",
            "bunx",
            "npm exec",
            "pnpm exec",
            "pnpm dlx",
            "yarn exec",
            "yarn dlx",
            "bun x",
        ],
        valued: "-p --package -w --workspace",
        operands: 0,
    },
    Wrapper {
        names: &["uv run", "uvx"],
        valued: "--with --from --python -p --project --directory --extra --group --package --env-file",
        operands: 0,
    },
    Wrapper { names: &["poetry run", "pipenv run", "pdm run", "bundle exec"], valued: "", operands: 0 },
    Wrapper { names: &["mise exec", "mise x"], valued: "", operands: usize::MAX },
];
const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "ksh"];

pub fn inner(command: &Simple) -> Vec<Inner<'_>> {
    let program = command.program();
    let words = &command.words[1..];
    match program {
        "eval" => vec![Inner::Script(words.join(" "))],
        "find" => run_by_find(words),
        "git" => {
            let scripts = words.windows(2).filter(|pair| pair[0] == "--exec" || pair[0] == "foreach");
            scripts.map(|pair| Inner::Script(pair[1].clone())).collect()
        }
        "command" if words.iter().take(2).any(|word| word == "-v" || word == "-V") => Vec::new(),
        _ if SHELLS.contains(&program) => Vec::from_iter(script(words, command.input.as_deref())),
        _ if program.starts_with("python") => {
            let module = words.iter().take_while(|word| word.starts_with('-')).position(|word| word == "-m");
            Vec::from_iter(module.map(|at| Inner::Words(&words[at + 1..])))
        }
        _ => Vec::from_iter(wrapped(program, words).map(Inner::Words)),
    }
}

/// The folder that a command goes to; `-` for the one before.
pub fn entered(words: &[String]) -> Option<&str> {
    let (program, rest) = words.split_first()?;
    let target = rest.iter().find(|word| *word == "-" || !word.starts_with('-'));
    match program.as_str() {
        "cd" | "pushd" => Some(target.map_or("~", String::as_str)),
        "popd" => Some("-"),
        _ => None,
    }
}

fn wrapped<'a>(program: &str, words: &'a [String]) -> Option<&'a [String]> {
    for wrapper in &WRAPPERS {
        for name in wrapper.names {
            match name.split_once(' ') {
                None if *name == program => return Some(wrapper.command_in(words)),
                Some((own, subcommand)) if own == program => {
                    let arguments = arguments::of(program, words);
                    let at = arguments.iter().position(|argument| matches!(argument, Argument::Plain(_)))?;
                    if words[at] == subcommand {
                        return Some(wrapper.command_in(&words[at + 1..]));
                    }
                }
                _ => {}
            }
        }
    }
    None
}

impl Wrapper {
    /// Also at the end of a run of letters, as in `sudo -iu`.
    fn takes_value(&self, word: &str) -> bool {
        let last = arguments::letters(word).and_then(|letters| letters.get(letters.len().checked_sub(1)?..));
        let is_run = word.len() == 3 && word.bytes().skip(1).all(|byte| byte.is_ascii_alphabetic());
        self.valued
            .split_whitespace()
            .any(|option| option == word || (is_run && option.strip_prefix('-') == last))
    }

    fn command_in<'a>(&self, mut words: &'a [String]) -> &'a [String] {
        let mut operands = self.operands;
        while let Some((word, rest)) = words.split_first() {
            if word == "--" {
                operands = usize::from(operands == 1);
            } else if self.takes_value(word) {
                words = rest.get(1..).unwrap_or_default();
                continue;
            } else if !word.starts_with('-') && !is_assignment(word) {
                if operands == 0 {
                    break;
                }
                operands -= 1;
            }
            words = rest;
        }
        words
    }
}

pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// What follows `-c`, or the file that the shell is given, or its here-document.
fn script<'a>(all: &'a [String], input: Option<&str>) -> Option<Inner<'a>> {
    let mut is_given = false;
    let mut words = all.iter().enumerate();
    while let Some((at, word)) = words.next() {
        let Some(letters) = word.strip_prefix(['-', '+']) else {
            return Some(if is_given { Inner::Script(word.clone()) } else { Inner::Words(&all[at..]) });
        };
        if !letters.starts_with('-') {
            is_given |= letters.contains('c');
            if letters.ends_with(['o', 'O']) {
                words.next();
            }
        }
    }
    input.map(|input| Inner::Script(input.to_owned()))
}

fn run_by_find(words: &[String]) -> Vec<Inner<'_>> {
    let actions = words.split(|word| ["-exec", "-execdir", "-ok"].contains(&word.as_str())).skip(1);
    let commands = actions.filter_map(|action| action.split(|word| word == ";" || word == "+").next());
    commands.map(Inner::Words).collect()
}
