//! Telling a command's flags, their values and its plain words apart.

#[derive(Clone, Copy, PartialEq)]
pub enum Argument<'a> {
    Flag(&'a str),
    /// It belongs to the flag before it, as a commit's message does.
    Value {
        of: &'a str,
        word: &'a str,
    },
    Plain(&'a str),
}

/// The options that take a value: those of a program before its subcommand, and those that may stand anywhere.
fn valued(program: &str) -> [&'static str; 2] {
    match program {
        "git" => ["-C -c --git-dir --work-tree --namespace --config-env", "-m -am --message --grep --author"],
        "gh" => ["", "-R --repo -t --title -b --body -S --search -q --jq"],
        "npm" => ["-C", "--prefix -w --workspace --registry --cache --loglevel"],
        "pnpm" => ["-C -F", "--dir --filter --registry --reporter"],
        "yarn" | "bun" => ["-F", "--cwd --filter --registry"],
        "cargo" => ["-C -Z", "--config --color --manifest-path -p --package"],
        "pip" | "pip3" | "uv" | "poetry" => ["-C", "--python --directory --project --cache-dir --index-url"],
        "sed" | "perl" => ["", "-e -f --expression --file"],
        "head" | "tail" => ["", "-n -c"],
        "cp" | "mv" | "ln" | "install" => ["", "-t --target-directory -m"],
        "truncate" | "touch" => ["", "-s -r -d"],
        _ => ["", ""],
    }
}

/// One for each of `words`.
pub fn of<'a>(program: &str, words: &'a [String]) -> Vec<Argument<'a>> {
    let [mut global, anywhere] = valued(program);
    let mut arguments = Vec::new();
    let mut has_flags_ended = false;
    for word in words {
        let takes_value = |flag: &str| global.split(' ').chain(anywhere.split(' ')).any(|own| own == flag);
        let argument = match arguments.last() {
            Some(&Argument::Flag(of)) if takes_value(of) => Argument::Value { of, word },
            _ if has_flags_ended || !word.starts_with('-') || word == "-" => Argument::Plain(word),
            _ => Argument::Flag(word),
        };
        if let Argument::Plain(_) = argument {
            global = "";
        }
        // After a package manager's `--` come the flags of what it runs.
        has_flags_ended |=
            argument == Argument::Flag("--") && !is_package_manager(program) && program != "cargo";
        arguments.push(argument);
    }
    arguments
}

pub fn is_package_manager(program: &str) -> bool {
    ["npm", "pnpm", "yarn", "bun"].contains(&program)
}

pub fn plain<'a>(arguments: &[Argument<'a>]) -> Vec<&'a str> {
    let word =
        |argument: &Argument<'a>| if let Argument::Plain(word) = argument { Some(*word) } else { None };
    arguments.iter().filter_map(word).collect()
}

pub fn flags<'a>(arguments: &[Argument<'a>]) -> Vec<&'a str> {
    let word = |argument: &Argument<'a>| if let Argument::Flag(word) = argument { Some(*word) } else { None };
    arguments.iter().filter_map(word).collect()
}

/// The letters of a flag such as `-rf` or `-i.bak`.
pub fn letters(flag: &str) -> Option<&str> {
    let letters = flag.strip_prefix('-')?.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    (!letters.is_empty()).then_some(letters)
}

/// Its values are told from its other words. Those of any other program may be anything.
pub fn is_known(program: &str) -> bool {
    valued(program) != ["", ""]
}
