//! One run of a hook, and what every handler needs from it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::options::Options;
use super::session::Session;
use super::watchdog;
use crate::client::Client;
use crate::client::own_memory::Loaded;
use crate::client::payload::Payload;
use crate::client::transcript::Transcript;
use crate::config::Config;
use crate::environment::{Environment, path_variable};
use crate::error::{Error, Result};
use crate::memory::capture::{Capture, Circumstances};
use crate::memory::{CatchUp, Memory, Unsaved};
use crate::project::{self, Place};
use crate::record::{Origin, ProjectId};
use crate::store::activity::{self, Event, Outcome};
use crate::store::bookkeeping::Page;
use crate::store::{Store, off};

const LOCK_PATIENCE: Duration = Duration::from_millis(250);
const SLOW_WORK: Duration = Duration::from_millis(350);

pub struct Call {
    pub environment: Environment,
    pub config: Config,
    pub payload: Payload,
    pub client: Client,
    pub dry_run: bool,
    /// What a dry run will print.
    pub explanation: RefCell<Vec<String>>,
    /// A failure that the hook worked around, and that the user should still hear of.
    pub trouble: RefCell<Option<Error>>,
    hook: &'static str,
    started: Instant,
}

impl Call {
    pub fn new(hook: &'static str, environment: Environment, options: &Options, payload: Payload) -> Self {
        Self {
            config: environment.config(),
            client: options.client.unwrap_or_else(|| payload.client()),
            dry_run: options.dry_run,
            explanation: RefCell::default(),
            trouble: RefCell::default(),
            started: Instant::now(),
            environment,
            payload,
            hook,
        }
    }

    pub fn explain(&self, line: impl FnOnce() -> String) {
        if self.dry_run {
            self.explanation.borrow_mut().push(line());
        }
    }

    pub fn page<T: Default + Serialize + DeserializeOwned>(&self, sort: &str, key: &[&str]) -> Page<T> {
        Page::new(&self.environment.home, sort, key, self.dry_run)
    }

    /// Changes the session's state in one atomic step. An error means that nothing was claimed.
    pub fn update<R>(&self, change: impl FnOnce(&mut Session) -> R) -> Result<R> {
        match self.payload.session() {
            Some(id) => self.page("session", &[self.client.as_str(), id]).update(|session: &mut Session| {
                session.folder = session.folder.take().or_else(|| self.payload.cwd().map(PathBuf::from));
                change(session)
            }),
            None if self.dry_run => Ok(change(&mut Session::default())),
            None => Err(Error::invalid("the payload has no session_id")),
        }
    }

    pub fn session(&self) -> Session {
        self.payload
            .session()
            .map(|id| self.page("session", &[self.client.as_str(), id]).read())
            .unwrap_or_default()
    }

    /// The id of the subagent that this event is in; empty for the main agent.
    pub fn subagent_id(&self) -> &str {
        self.payload.text("agent_id").unwrap_or_default()
    }

    pub fn agent_name(&self) -> Option<&str> {
        self.payload.text("agent_type")
    }

    /// What the client gives this agent from its own memory.
    pub fn loaded<'a>(&'a self, memory: &'a Memory) -> Loaded<'a> {
        Loaded {
            client: self.client,
            place: &memory.place,
            user_home: self.environment.user_home.as_deref(),
            subagent: self.agent_name().filter(|_| !self.subagent_id().is_empty()),
            index: Default::default(),
        }
    }

    pub fn transcript(&self) -> Option<Transcript> {
        Transcript::open(self.payload.transcript_path()?, self.client)
    }

    /// For taking words from: it knows the secrets that this session has met.
    pub fn conversation(&self, session: &Session) -> Option<Transcript> {
        Some(self.transcript()?.knowing(&session.secret_places))
    }

    /// Notes that a credential is asked for or given at the transcript's end.
    pub fn note_credential(&self) {
        if let Some(transcript) = self.transcript() {
            let _ = self.update(|session| session.note_secret_place(transcript.length));
        }
    }

    pub fn is_unattended(&self) -> bool {
        match self.client {
            Client::Claude => {
                std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|value| value == "0")
            }
            Client::Codex => self.transcript().is_some_and(|transcript| transcript.is_unattended()),
            Client::Cursor | Client::OpenCode => false,
        }
    }

    /// The session's project is the one it started in; a later `cd` only picks the worktree.
    fn place(&self, session: &Session) -> Result<Place> {
        // Codex inherits the variable when it is started from inside Claude Code.
        let launched = path_variable("CLAUDE_PROJECT_DIR").filter(|_| self.client == Client::Claude);
        let cwd = self.payload.cwd().map(PathBuf::from);
        let start = [launched, session.folder.clone(), session.main_folder.clone(), cwd.clone()]
            .into_iter()
            .flatten()
            .find(|folder| folder.is_dir());
        let start = match (start, &cwd) {
            (Some(start), _) => start,
            (None, None) => PathBuf::from("."),
            (None, Some(_)) => return Err(Error::invalid("the session's folder is gone")),
        };
        let place = self.environment.place(&start)?;
        let moved = cwd.filter(|cwd| *cwd != start).and_then(|cwd| self.environment.place(&cwd).ok());
        let common_dir =
            |place: &Place| place.repository.as_ref().map(|repository| repository.common_dir.clone());
        Ok(moved
            .filter(|moved| moved.repository.is_some() && common_dir(moved) == common_dir(&place))
            .unwrap_or(place))
    }

    /// `None` where okaeri is switched off.
    pub fn memory(&self, session: &Session) -> Result<Option<Memory>> {
        watchdog::wake();
        let store = Store::open(&self.environment.home, LOCK_PATIENCE)?;
        let mut memory = Memory::new(
            store,
            self.place(session)?,
            self.environment.caller(Origin::Capture, &self.config),
            self.config.clone(),
        )?;
        memory.deadline = (!self.dry_run).then(|| self.started + SLOW_WORK);
        memory.catching_up = if self.dry_run { CatchUp::Nothing } else { CatchUp::Little };
        let project = &memory.here.project;
        self.explain(|| {
            format!(
                "project {}{}",
                project.name,
                if project.off { ", where okaeri is switched off" } else { "" }
            )
        });
        Ok((!project.off).then_some(memory))
    }

    /// Whether okaeri is known to be on here, for when [`Self::memory`] has failed.
    pub fn is_on_without_store(&self, session: &Session) -> Result<bool> {
        let home = &self.environment.home;
        let place = self.place(session)?;
        if project::is_marked_off(home, &place) {
            return Ok(false);
        }
        let by_projects =
            Store::open_for_projects(home, LOCK_PATIENCE).and_then(|store| project::resolve(&store, &place));
        Ok(by_projects.map_or_else(|_| off::is_mirrored(home), |here| !here.project.off))
    }

    /// Makes captures and stores them, or leaves them in the spool if the store cannot take them
    /// now.
    pub fn capture(
        &self,
        session: &Session,
        outcome: Outcome,
        make: impl FnOnce(Option<&Memory>, &Circumstances) -> Vec<Capture>,
    ) -> Result<()> {
        let (place, mut opened) = match self.memory(session) {
            Ok(None) => return Ok(()),
            Ok(Some(memory)) => (memory.place.clone(), Ok(memory)),
            Err(error) if !self.is_on_without_store(session)? => return Err(error),
            Err(error) => (self.place(session)?, Err(error)),
        };
        let branch = place.branch();
        let at = Circumstances {
            client: self.client.name(),
            session: self.payload.session().unwrap_or_default(),
            branch: branch.as_deref(),
        };
        let captures = make(opened.as_ref().ok(), &at);
        if self.dry_run || captures.is_empty() {
            captures.iter().for_each(|capture| self.explain(|| format!("would save {capture}")));
            return Ok(());
        }
        let unsaved =
            Unsaved { place, caller: self.environment.caller(Origin::Capture, &self.config), captures };
        watchdog::hold(unsaved.clone());
        let written =
            opened.as_mut().ok().map(|memory| memory.write(|writer| writer.capture(&unsaved.captures)));
        let project = opened.as_ref().ok().and_then(registered);
        let (ids, reason) = match (written, opened) {
            (Some(Ok(ids)), _) => (ids, "saved"),
            (Some(Err(error)), _) | (None, Err(error)) => {
                unsaved.spool(&self.environment.home)?;
                self.trouble.replace(Some(error).filter(|error| !matches!(error, Error::Locked(_))));
                (unsaved.captures.iter().filter_map(Capture::id).cloned().collect(), "left in the spool")
            }
            (None, Ok(_)) => return Ok(()),
        };
        if !ids.is_empty() {
            self.log(Event { project, records: ids, ..self.event(outcome, reason) });
        }
        Ok(())
    }

    pub fn event(&self, outcome: Outcome, reason: &str) -> Event {
        Event::new(self.environment.now(), self.hook, self.client.as_str(), outcome, reason)
    }

    pub fn log(&self, event: Event) {
        if self.dry_run {
            self.explain(|| format!("verdict: {}, {}", event.outcome, event.reason));
        } else {
            activity::append(&self.environment.home, &event);
        }
    }
}

/// The project's id, if it has a lasting one yet.
pub fn registered(memory: &Memory) -> Option<ProjectId> {
    memory.here.registered.then(|| memory.here.project.id.clone())
}
