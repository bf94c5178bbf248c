//! A record with every field, as plain text for a person or an agent.

use super::entry::{Style, trust_mark};
use super::{Memory, Revision, View};
use crate::error::Result;
use crate::record::Scope;
use crate::text::plain::{one_line, printable};

impl Memory {
    /// The fields, then the text with every line indented, so that it cannot pass for a field.
    pub fn full_text(&self, view: &View) -> Result<String> {
        let (record, body) = (&view.record, &view.record.body);
        let mut fields: Vec<(&str, String)> = vec![
            ("id", format!("{}, version {}", record.id, record.version)),
            ("kind", body.state.map_or(body.kind.to_string(), |state| format!("{}, {state}", body.kind))),
            (
                "status",
                view.cause
                    .as_ref()
                    .map_or(view.status.to_string(), |cause| format!("{} ({cause})", view.status)),
            ),
            (
                "project",
                if record.scope == Scope::User { "all".to_owned() } else { self.here.project.name.clone() },
            ),
            ("scope", format!("{}, layer {}, workspace {}", record.scope, body.layer, body.workspace)),
            (
                "written",
                format!(
                    "{} by {} ({}{})",
                    self.time(record.created_at),
                    record.author,
                    record.origin,
                    if record.is_unconfirmed() { ", unconfirmed" } else { "" }
                ),
            ),
            ("confidence", body.confidence.to_string()),
        ];
        let optional = [
            ("updated", (record.version > 1).then(|| self.time(record.updated_at))),
            ("title", body.title.clone()),
            ("context", body.context.as_ref().map(|context| context.replace('\n', "; "))),
            ("tags", (!body.tags.is_empty()).then(|| body.tags.join(", "))),
            ("fact key", body.fact_key.clone()),
            ("agent", body.agent.clone()),
            ("source", body.source_id.clone()),
            ("revision", body.source_revision.clone()),
            ("imported from", body.imported_from.clone()),
            ("due", body.due.map(|due| due.to_string())),
            ("from", body.from.map(|from| from.to_string())),
            ("for days", body.for_days.map(|days| days.to_string())),
            ("claimed by", body.claimed_by.clone()),
            ("result", body.result.clone()),
            ("overridden by", view.overridden_by.as_ref().map(ToString::to_string)),
        ];
        fields.extend(optional.into_iter().filter_map(|(name, value)| Some((name, value?))));
        for rule in body.redactions() {
            fields.push(("redacted", format!("{rule}, as {}", crate::guard::reason(&rule))));
        }
        fields.extend(body.answers.iter().map(|question| ("answers", question.clone())));
        fields.extend(view.superseded_by.iter().map(|id| ("superseded by", id.to_string())));
        fields.extend(
            view.would_replace.iter().map(|id| ("proposal", format!("{id} holds until the human agrees"))),
        );
        fields.extend(view.proposal.iter().map(|proposal| {
            ("proposal", format!("{}; until the human agrees, this holds", proposal.summary()))
        }));
        fields.extend(view.blocked_by.iter().map(|id| ("blocked by", id.to_string())));
        fields.extend(view.evidence.iter().map(|(relation, other)| {
            ("evidence", format!("{} {relation} it: {}", other.id, other.body.quote(4_000)))
        }));
        for link in &body.links {
            let version =
                self.store.version_of(&link.to, &link.change)?.map(|version| format!(", version {version}"));
            fields.push((link.relation.as_str(), format!("{}{}", link.to, version.unwrap_or_default())));
        }
        let mut text: String = fields
            .iter()
            .map(|(name, value)| format!("{:15}{}\n", format!("{name}:"), one_line(value)))
            .collect();
        text += &indented(&body.text);
        for rival in &view.conflicts {
            text += &format!(
                "\nConflicts with {}, version {}{}:{}",
                rival.id,
                rival.version,
                trust_mark(rival).map(|mark| format!(" ({mark})")).unwrap_or_default(),
                indented(
                    &(rival.body.label(600).map(|label| label + ":\n").unwrap_or_default()
                        + &rival.body.text)
                )
            );
        }
        text.extend(
            (!view.conflicts.is_empty()).then(|| format!("\n{}\n", view.conflict_advice(usize::MAX))),
        );
        if body.kind == crate::record::Kind::Chain {
            text += "\nIts steps:\n";
            let steps = self
                .why(record.id.as_str())?
                .into_iter()
                .filter_map(|step| step.view.filter(|view| *view.id() != record.id));
            text.extend(steps.map(|view| self.entry(&view, Style::injected(None))));
        }
        Ok(text)
    }

    pub fn history_text(&self, revisions: &[Revision]) -> String {
        let revision = |Revision { view, author, origin, diff }: &Revision| {
            let lines: String =
                diff.iter().map(|line| format!("  {}\n", printable(&line.replace('\n', " ")))).collect();
            format!(
                "version {}, {}, by {} ({origin}{})\n{lines}",
                view.record.version,
                self.time(view.record.updated_at),
                one_line(author),
                if view.record.is_unconfirmed() { ", unconfirmed" } else { "" }
            )
        };
        revisions.iter().map(revision).collect()
    }

    pub fn time(&self, time: chrono::DateTime<chrono::Utc>) -> String {
        time.with_timezone(&self.caller.now.timezone()).format("%Y-%m-%d %H:%M").to_string()
    }
}

fn indented(text: &str) -> String {
    printable(text).lines().fold("\n".to_owned(), |all, line| all + format!("    {line}").trim_end() + "\n")
}
