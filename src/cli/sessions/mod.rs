//! `okaeri sessions`.

mod print;

use clap::{Args, Subcommand};
use serde_json::json;

use super::progress::Progress;
use super::{Context, output};
use crate::client::Client;
use crate::conversation::Speaker;
use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::record::date;
use crate::render::sessions::{found_json, session_json, turn_json};
use crate::sessions::{Effort, Filter, Indexed, Sessions};
use crate::text::plain::{counted, one_line};

const OFF: &str = "past sessions are not being kept; `okaeri config keep_sessions true` switches that on";
const NOT_STARTED: &str = "no past sessions are kept yet; the human can start that with `okaeri sessions index` in their own terminal";
const KEPT: &str = "okaeri keeps your past sessions so that you and your agent can search them, on this machine only and \
    without secrets: what you and the agent said, and the commands, paths and errors. They stay after the client \
    deletes its own copy.\nTo stop that: `okaeri config keep_sessions false`, or `okaeri project off` for one project. \
    `okaeri sessions forget` erases one, and `okaeri config session_days 90` limits their age.";

#[derive(Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Example:\n  okaeri sessions search \"flaky upload test\"\n  okaeri sessions --file src/upload.rs"
)]
pub struct Command {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Subcommand)]
enum Action {
    /// List sessions, the newest first
    #[command(after_help = "Example:\n  okaeri sessions list --since 2027-01-01 --client codex")]
    List(Filters),
    /// Find sessions by what was said and done in them, best first
    #[command(
        after_help = "Example:\n  okaeri sessions search '\"connection refused\" staging' --speaker tool"
    )]
    Search {
        /// Key words, an identifier, a path or an error, in Russian or English; "a phrase" must stand word for word
        #[arg(required = true)]
        query: Vec<String>,
        /// Only in the turns of: human, agent, tool or machine
        #[arg(long)]
        speaker: Option<Speaker>,
        #[command(flatten)]
        filters: Filters,
    },
    /// Read a session
    #[command(after_help = "Example:\n  okaeri sessions show 3f2a91c0 --turn 42 --around 10")]
    Show {
        /// Its id, or the start of it
        session: String,
        /// Only the turns around this one
        #[arg(long, value_name = "N")]
        turn: Option<u32>,
        /// How many turns on each side of it
        #[arg(long, value_name = "K", default_value_t = 5, requires = "turn")]
        around: u32,
    },
    /// Read what is new in the clients' transcripts; `list` and `search` do that too
    #[command(after_help = "Example:\n  okaeri sessions index")]
    Index {
        /// Read every transcript anew; sessions whose transcripts are gone stay
        #[arg(long)]
        rebuild: bool,
    },
    /// Erase a session from the archive for good
    #[command(after_help = "Example:\n  okaeri sessions forget 3f2a91c0")]
    Forget {
        /// Its id, or the start of it
        session: String,
    },
}

#[derive(Args)]
struct Filters {
    /// Of every project, and not only this one
    #[arg(long)]
    all_projects: bool,
    /// Only this client's
    #[arg(long)]
    client: Option<Client>,
    /// Only those that went on until this day or later, such as 2027-01-15, yesterday or 2w
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only those that changed this file, or a file in this folder
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// How many at most [default: 20 in a list, 10 in a search]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Filters {
    fn filter(&self, context: &Context, memory: &Memory) -> Result<Filter> {
        if !self.all_projects {
            memory.ensure_on()?;
        }
        Ok(Filter {
            all_projects: self.all_projects,
            client: self.client,
            since: self.since.as_deref().map(|since| date::parse_past(since, memory.today())).transpose()?,
            file: self.file.clone(),
            speaker: None,
            is_for_agent: context.is_in_agent,
        })
    }
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let memory = &context.memory()?;
        match self.action.unwrap_or(Action::List(self.filters)) {
            Action::List(filters) => list(context, memory, &filters),
            Action::Search { query, speaker, filters } => {
                let filter = Filter { speaker, ..filters.filter(context, memory)? };
                search(context, memory, &query.join(" "), &filter, filters.limit.unwrap_or(10))
            }
            Action::Show { session, turn, around } => show(context, memory, &session, turn, around),
            Action::Index { rebuild } => index(context, memory, rebuild),
            Action::Forget { session } => forget(context, memory, &session),
        }
    }
}

/// Starts the archive if there is none, which is the person's to do.
fn started<'a>(context: &Context, memory: &'a Memory) -> Result<Sessions<'a>> {
    if let Some(sessions) = Sessions::open(memory)? {
        return Ok(sessions);
    }
    if context.is_in_agent {
        return Err(Error::invalid(NOT_STARTED));
    }
    output::complain(&format!("{KEPT}\n"));
    Sessions::start(memory)
}

fn catch_up(sessions: &Sessions, effort: Effort) -> Result<Indexed> {
    let progress = Progress::new("Reading transcripts, MB");
    let indexed = sessions.catch_up(effort, &|done, total| progress.show(done, total))?;
    if indexed.turns > 0 {
        // It is only for a hint.
        let _ = sessions.note_unread();
    }
    Ok(indexed)
}

/// As current as it can be made at once. While the keeping is off, what was kept before can still be read.
fn current<'a>(context: &Context, memory: &'a Memory) -> Result<Option<Sessions<'a>>> {
    let sessions = if memory.config.keep_sessions {
        Some(started(context, memory)?)
    } else if context.is_in_agent {
        return Err(Error::invalid("the human has switched off the keeping of past sessions"));
    } else {
        output::warn(OFF);
        Sessions::open(memory)?
    };
    match sessions.as_ref().map(|sessions| catch_up(sessions, Effort::News)) {
        Some(Ok(Indexed { unread: unread @ 1.., .. })) => {
            output::warn(&format!(
                "this is partial: another process is still reading {}",
                counted(unread, "transcript")
            ));
        }
        Some(Err(error @ Error::DamagedArchive(_))) => return Err(error),
        Some(Err(error)) => output::warn(&format!("this may be partial: {error}")),
        _ => {}
    }
    Ok(sessions)
}

fn list(context: &Context, memory: &Memory, filters: &Filters) -> Result<()> {
    let filter = filters.filter(context, memory)?;
    let Some(sessions) = current(context, memory)? else { return nothing(context) };
    let listed = sessions.list(&filter, filters.limit.unwrap_or(20))?;
    if context.out.json {
        return context.out.array(&listed, |session| Ok(session_json(session)));
    }
    if listed.is_empty() {
        explain_none(memory, &sessions, &filter)?;
    }
    print::list(context, &sessions, &listed, filter.all_projects)
}

fn search(context: &Context, memory: &Memory, query: &str, filter: &Filter, limit: usize) -> Result<()> {
    let Some(sessions) = current(context, memory)? else { return nothing(context) };
    let found = sessions.search(query, filter, limit)?;
    if context.out.json {
        return context.out.array(&found, |found| Ok(found_json(found)));
    }
    if found.is_empty() {
        explain_none(memory, &sessions, filter)?;
    }
    print::found(context, memory, &sessions, &found, filter.all_projects)
}

fn nothing(context: &Context) -> Result<()> {
    context.out.either(|| Ok(json!([])), || {})
}

fn explain_none(memory: &Memory, sessions: &Sessions, filter: &Filter) -> Result<()> {
    let project = one_line(&memory.here.project.name);
    let is_empty = sessions.list(&Filter { all_projects: true, ..Filter::default() }, 1)?.is_empty();
    output::complain(&if is_empty {
        "No past sessions were found on this machine; `okaeri sessions index` says if any could not be read."
            .to_owned()
    } else if filter.all_projects {
        "No past session matches.".to_owned()
    } else {
        format!("No past session of {project} matches; --all-projects looks in the others too.")
    });
    Ok(())
}

fn show(context: &Context, memory: &Memory, id: &str, turn: Option<u32>, around: u32) -> Result<()> {
    let sessions = current(context, memory)?.ok_or_else(|| Error::NotFound(OFF.to_owned()))?;
    let session = sessions.find(id, true)?;
    let turns = sessions.turns(&session, turn, around)?;
    let json = || {
        let mut json = session_json(&session);
        json["turns"] = turns.iter().map(turn_json).collect();
        Ok(json)
    };
    context.out.either(json, || print::session(context, memory, &session, &turns))
}

fn index(context: &Context, memory: &Memory, rebuild: bool) -> Result<()> {
    if !memory.config.keep_sessions {
        output::warn(OFF);
        if !memory.home().sessions().exists() {
            return context.out.either(|| Ok(json!(Indexed::default())), || {});
        }
    }
    if rebuild && let Some(aside) = Sessions::mend(memory)? {
        output::warn(&format!(
            "sessions.db was damaged, and what could be read of it is kept; delete {} once you miss nothing",
            aside.display()
        ));
    }
    let indexed = catch_up(&started(context, memory)?, if rebuild { Effort::Rebuild } else { Effort::All })?;
    context.out.either(|| Ok(json!(indexed)), || print::indexed(context, &indexed))
}

fn forget(context: &Context, memory: &Memory, id: &str) -> Result<()> {
    if context.is_in_agent {
        return Err(Error::invalid(
            "that cannot be undone; the human can run this command in their own terminal",
        ));
    }
    let sessions = current(context, memory)?.ok_or_else(|| Error::NotFound(OFF.to_owned()))?;
    let session = match sessions.forget(id) {
        Err(missing @ Error::NotFound(_)) => return forget_quoted(context, memory, id, missing),
        forgotten => forgotten?,
    };
    erase_quotes(context, memory)?;
    context.out.either(
        || Ok(json!({"forgotten": session.id, "client": session.client, "turns": session.turns})),
        || {
            let turns = counted(session.turns as usize, "turn");
            context.out.line(format!(
                "Erased session {} ({turns}); it will not be read again.",
                one_line(&session.id)
            ));
            if session.resume.is_some() {
                context.out.line(format!("{} still has its own transcript of it.", session.client.name()));
            }
        },
    )
}

/// A session's quotes outlast its days in the archive.
fn forget_quoted(context: &Context, memory: &Memory, start: &str, missing: Error) -> Result<()> {
    let id = memory.forget_quoted_session(start.trim())?.ok_or(missing)?;
    erase_quotes(context, memory)?;
    context.out.either(
        || Ok(json!({"forgotten": id, "client": null, "turns": 0})),
        || {
            context
                .out
                .line(format!("Erased the quotes of session {}, which had left the archive.", one_line(&id)))
        },
    )
}

fn erase_quotes(context: &Context, memory: &Memory) -> Result<()> {
    memory.let_go()?;
    let mut store = context.memory()?;
    store.erase_quotes()?;
    for place in store.scrub()? {
        output::warn(&format!("its quotes may still be in {place}"));
    }
    Ok(())
}

/// Reads all that is new, for `learn`. A client that it runs may delete old transcripts.
pub(super) fn bring_up_to_date(context: &Context, memory: &Memory) -> Result<()> {
    if !memory.config.keep_sessions {
        return Err(Error::invalid(OFF));
    }
    memory.let_go()?;
    catch_up(&started(context, memory)?, Effort::All).map(drop)
}

/// What `install` says of past sessions. Unless it is a dry run, this does the first indexing.
pub(super) fn on_install(context: &Context, is_dry_run: bool) -> String {
    if !context.config.keep_sessions {
        return format!("Your {OFF}.");
    }
    if is_dry_run {
        return KEPT.to_owned();
    }
    if context.is_in_agent && !context.environment.home.sessions().exists() {
        return format!("Note: {NOT_STARTED}.");
    }
    let index = || catch_up(&Sessions::start(&context.memory()?)?, Effort::News);
    match index() {
        Ok(indexed) if indexed.sessions == 0 => KEPT.to_owned(),
        Ok(indexed) => format!(
            "{KEPT}\nRead {}. Try `okaeri sessions search WORDS` in a project.",
            counted(indexed.sessions, "past session")
        ),
        Err(error) => format!("{KEPT}\nThey could not be read yet: {error}."),
    }
}

/// For a search of memory that found nothing.
pub(super) fn hint(context: &Context, memory: &Memory, query: &str) -> Option<String> {
    let filter = Filter { is_for_agent: context.is_in_agent, ..Filter::default() };
    let sessions = Sessions::if_kept(memory).ok()??;
    let count = sessions.count_matching(query, &filter).ok().filter(|count| *count > 0)?;
    Some(format!("there is a match in {}: try `okaeri sessions search`", counted(count, "past session")))
}
