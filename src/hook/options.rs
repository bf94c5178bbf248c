//! A hook's arguments. They are read by hand, because a hook must not fail on one that it does
//! not know, and clap exits with the code that means "block".

use std::ffi::OsString;
use std::path::PathBuf;

use super::Hook;
use crate::client::Client;
use crate::error::Result;

#[derive(Default)]
pub struct Options {
    client: Option<String>,
    pub home: Option<PathBuf>,
    pub dry_run: bool,
    /// The text to try in a dry run.
    pub words: Vec<String>,
    help: bool,
    version: bool,
}

impl Options {
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Self {
        let mut options = Self::default();
        let mut arguments = arguments.map(|argument| argument.to_string_lossy().into_owned());
        while let Some(argument) = arguments.next() {
            let (flag, inline) = argument
                .split_once('=')
                .map_or((argument.as_str(), None), |(flag, value)| (flag, Some(value.to_owned())));
            match flag {
                "--client" => options.client = inline.or_else(|| arguments.next()),
                "--home" => options.home = inline.or_else(|| arguments.next()).map(PathBuf::from),
                "--dry-run" => options.dry_run = true,
                "--help" | "-h" => options.help = true,
                "--version" | "-V" => options.version = true,
                _ if flag.starts_with("--") => {}
                _ => options.words.push(argument),
            }
        }
        options
    }

    /// A name that this okaeri does not know is an error: a guess would answer in another client's shape.
    pub fn client(&self) -> Result<Option<Client>> {
        self.client.as_deref().map(str::parse).transpose()
    }

    pub fn client_name(&self) -> &'static str {
        self.client().ok().flatten().map_or("unknown", Client::as_str)
    }

    pub fn help(&self, Hook { name, about, asks_for, .. }: &Hook) -> Option<String> {
        if self.version {
            return Some(format!("{name} {}", env!("CARGO_PKG_VERSION")));
        }
        if !self.help {
            return None;
        }
        let clients = Client::WORDS.join("|");
        let text = asks_for.map_or(String::new(), |what| format!(" \"{what}\""));
        Some(format!(
            "{about}\n\nUsage: {name} [--client {clients}] [--home DIR] [--dry-run]\n\n\
             The client runs it with one JSON payload on stdin; `okaeri install` sets that up.\n\
             On a terminal, or with --dry-run, it changes nothing and explains what it would do.\n\n\
             Example:\n  {name} --dry-run{text}"
        ))
    }
}
