//! What needs a human's eye.

use super::{Filter, Memory, Saved, Validation, View, Writer};
use crate::error::{Error, Result};
use crate::files;
use crate::record::{Fields, Kind, Relation, Scope, Status};
use crate::store::Mark;
use crate::text::passage::sentences;
use crate::text::{quality, tokenizer};

crate::words!(
    /// From the most pressing to the least.
    Concern, "concern", {
    Conflict = "conflict", UnconfirmedRule = "unconfirmed_rule", Stale = "stale", Differs = "differs",
    NearDuplicate = "near_duplicate",
    RepeatsInstructions = "repeats_instructions", MissingFile = "missing_file", PassingState = "passing_state",
    OldCheckpoint = "old_checkpoint",
});

pub struct Finding {
    pub concern: Concern,
    pub reason: String,
    pub view: View,
    /// The record that it repeats or differs from.
    pub other: Option<View>,
}

impl Memory {
    /// `instruction_files` are those that the clients load anyway, from the project's root.
    pub fn review(&self, instruction_files: &[&str]) -> Result<Vec<Finding>> {
        let views = self.list(&Filter::default(), usize::MAX)?;
        let instructions = self.instruction_lines(instruction_files);
        let mut findings = Vec::new();
        let mut add = |concern: Concern, reason: String, view: &View, other: Option<&View>| -> Result<()> {
            let is_kept = self
                .store
                .mark(view.id().as_str(), &Mark::Kept)?
                .is_some_and(|kept| kept == view.record.change.as_str());
            if !is_kept || concern <= Concern::Stale {
                findings.push(Finding { concern, reason, view: view.clone(), other: other.cloned() });
            }
            Ok(())
        };
        for view in &views {
            self.concerns(view, &instructions)
                .into_iter()
                .try_for_each(|(concern, reason)| add(concern, reason, view, None))?;
        }
        for (newer, older, differs) in self.similar_pairs(&views) {
            let (concern, says) = if differs {
                (Concern::Differs, "is close to, but says something other than")
            } else {
                (Concern::NearDuplicate, "says nearly the same as")
            };
            add(concern, format!("{says} {}", views[older].id()), &views[newer], Some(&views[older]))?;
        }
        findings.sort_by_key(|finding| finding.concern);
        Ok(findings)
    }

    fn concerns(&self, view: &View, instructions: &[(&str, Vec<String>)]) -> Vec<(Concern, String)> {
        let (record, body) = (&view.record, &view.record.body);
        if body.kind.is_conversation() {
            let age = (self.today() - self.day_of(record.updated_at)).num_days();
            let is_old = body.kind == Kind::Checkpoint && age > self.config.snapshot_days.into();
            return Vec::from_iter(
                is_old.then(|| (Concern::OldCheckpoint, format!("a checkpoint from {age} days ago"))),
            );
        }
        let mut concerns = Vec::new();
        // A conflict is listed once, under the first of its records.
        if !view.conflicts.is_empty() && view.conflicts.iter().all(|rival| rival.id >= record.id) {
            let about = body.fact_key.as_ref().filter(|_| record.rival_changes.is_empty());
            concerns.push((
                Concern::Conflict,
                about.map_or("was edited in two places at once".to_owned(), |key| {
                    format!("records disagree about {key}")
                }),
            ));
        }
        concerns.extend(
            body.unconfirmed
                .then(|| (Concern::UnconfirmedRule, "a rule that no human has confirmed".to_owned())),
        );
        concerns.extend(
            view.cause.clone().filter(|_| view.status == Status::Stale).map(|cause| (Concern::Stale, cause)),
        );
        if !instructions.is_empty() && body.kind != Kind::Document {
            let terms = tokenizer::distinct(tokenizer::terms(&body.text));
            let repeats = |line: &[String]| {
                terms.len() >= 3
                    && terms.iter().filter(|term| line.contains(term)).count() * 5 >= terms.len() * 4
            };
            let file = instructions.iter().find(|(_, line)| repeats(line));
            concerns.extend(file.map(|(file, _)| (Concern::RepeatsInstructions, format!("repeats {file}"))));
        }
        if record.scope != Scope::User && !body.is_pending_task() && self.here.root.is_absolute() {
            let gone = named_files(&body.text).find(|path| !self.here.root.join(path).exists());
            concerns.extend(gone.map(|path| (Concern::MissingFile, format!("names {path}, which is gone"))));
        }
        if !matches!(body.kind, Kind::Task | Kind::Reminder | Kind::Document)
            && quality::is_passing_state(&body.text)
        {
            concerns.push((Concern::PassingState, "reads like passing state".to_owned()));
        }
        concerns
    }

    /// The terms of each line of these files, and of each two sentences.
    fn instruction_lines<'a>(&self, names: &[&'a str]) -> Vec<(&'a str, Vec<String>)> {
        let mut lines = Vec::new();
        for file in names.iter().copied().filter(|_| self.here.root.is_absolute()) {
            let Ok(Some(text)) = files::read_text(&self.here.root.join(file), 1 << 20) else { continue };
            let spans = sentences(&text);
            let pairs =
                spans.iter().enumerate().map(|(at, span)| span.start..spans.get(at + 1).unwrap_or(span).end);
            lines.extend(
                pairs.map(|span| &text[span]).chain(text.lines()).map(|line| (file, tokenizer::terms(line))),
            );
        }
        lines
    }
}

/// Relative paths with a folder and an extension, such as `src/billing/tax.py`.
fn named_files(text: &str) -> impl Iterator<Item = &str> {
    let words = text
        .split(|c: char| c.is_whitespace() || "`'\"«»(),;".contains(c))
        .filter(|word| !word.contains("://"));
    words.filter_map(|word| word.split(':').next()).map(|word| word.trim_end_matches(['.', '!', '?'])).filter(
        |path| {
            let (Some((folder, _)), Some((_, extension))) = (path.split_once('/'), path.rsplit_once('.'))
            else {
                return false;
            };
            let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
            // A dot in the first part makes it a host, or a pair such as `Node.js/Next.js`.
            is_plain
                && !folder.is_empty()
                && folder != ".."
                && !folder.trim_start_matches('.').contains('.')
                && (1..=6).contains(&extension.len())
                && extension.starts_with(|c: char| c.is_ascii_lowercase())
                && extension.chars().all(char::is_alphanumeric)
        },
    )
}

impl Writer<'_> {
    /// A human has looked at the finding, and the record is right as it stands.
    pub fn keep(&self, id: &str, concern: Concern, seen_version: Option<u32>) -> Result<()> {
        let view = self.show(id)?;
        if seen_version.is_some_and(|seen| seen != view.record.version) {
            return Err(Error::Clash(format!("{id} has changed since it was shown; look at it again")));
        }
        match concern {
            Concern::UnconfirmedRule => self.confirm(id).map(drop),
            Concern::Stale => self.reconfirm(&Validation { id: Some(id), ..Validation::default() }).map(drop),
            Concern::Conflict => self.settle(id, None).map(drop),
            _ => self.transaction.mark_record(view.id(), &Mark::Kept, view.record.change.as_str()),
        }
    }

    /// Saves `text` in place of every record of the finding.
    pub fn replace(&self, Finding { view, other, .. }: &Finding, text: Option<String>) -> Result<Saved> {
        let replaced =
            view.conflicts.iter().chain(other.iter().map(|other| &other.record)).chain([&view.record]);
        let links = replaced.rev().map(|old| (Relation::Supersedes, old.id.to_string())).collect();
        self.remember(&Fields { text, links, ..Fields::default() })
    }

    /// Ends a conflict in favour of this record, at `version` if its own versions disagree.
    pub fn settle(&self, id: &str, version: Option<u32>) -> Result<View> {
        let view = self.revive(self.find(id)?.record, version)?.view;
        let rivals = view.conflicts.iter().map(|rival| (Relation::Supersedes, rival.id.to_string()));
        Ok(self.edit(id, &Fields { links: rivals.collect(), ..Default::default() }, None)?.view)
    }
}
