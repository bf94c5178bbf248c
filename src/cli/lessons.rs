//! Showing lessons, and going through them in a review.

use std::collections::BTreeSet;

use super::Context;
use super::output::{self, DOUBTFUL, FAINT, ID, STRONG};
use crate::error::{Error, Result};
use crate::memory::lessons::Decision;
use crate::memory::review::Finding;
use crate::memory::{Memory, View};
use crate::record::Relation;
use crate::render;
use crate::text::plain::{clip, counted, one_line};

const QUOTES: usize = 2;
const QUOTE_BYTES: usize = 160;
const KEYS: &str = "[c]onfirm, re[w]ord, [r]eject, share with the [p]roject, apply to [e]very project, [s]kip, [q]uit.\n\
    For many at once, add their numbers: `c 1-5 9`, `r all`.";

/// `label` stands in the margin.
pub fn print(context: &Context, memory: &Memory, view: &View, label: &str, notes: &[String]) -> Result<()> {
    let out = &context.out;
    let margin = " ".repeat(label.len() + 2);
    out.line(format!("{}  {}", out.paint(ID, label), out.paint(STRONG, view.record.body.quote(600))));
    if let Some(said) = view.record.said {
        out.line(format!("{margin}You have said this {}:", render::how_often(memory, said)));
    }
    let sayings = memory.sayings(&view.record)?;
    for saying in &sayings[sayings.len().saturating_sub(QUOTES)..] {
        out.line(format!(
            "{margin}{}",
            out.paint(FAINT, format!("\"{}\"", clip(&one_line(&saying.quote), QUOTE_BYTES)))
        ));
    }
    if let Some(triggers) = view.record.body.trigger_text() {
        out.line(format!("{margin}The agent is reminded {}.", one_line(&triggers)));
    }
    for older in view.record.body.linked(Relation::Supersedes) {
        if let Some(older) = memory.get(older)?.filter(|older| !older.live) {
            out.line(format!(
                "{margin}It replaces {}: {}",
                older.record.id,
                older.record.body.quote(QUOTE_BYTES)
            ));
        }
    }
    for note in notes {
        out.line(format!("{margin}{}", out.paint(DOUBTFUL, format!("{}.", one_line(note)))));
    }
    Ok(())
}

pub fn list(context: &Context, memory: &Memory, lessons: &[&Finding]) -> Result<()> {
    context
        .out
        .line(context.out.paint(DOUBTFUL, format!("{} from your words", counted(lessons.len(), "lesson"))));
    for (finding, number) in lessons.iter().zip(1..) {
        let mut notes = Vec::from_iter(finding.advice.clone());
        if !finding.also_in.is_empty() {
            notes.push(format!(
                "You say it in {} too; it could apply to every project",
                finding.also_in.join(", ")
            ));
        }
        print(context, memory, &finding.view, &format!("{number:>3} {}", finding.view.id()), &notes)?;
    }
    Ok(())
}

/// `false` to stop the review.
pub fn walk(context: &Context, memory: &mut Memory, lessons: &[&Finding]) -> Result<bool> {
    let mut left: BTreeSet<usize> = (1..=lessons.len()).collect();
    context.out.line(KEYS);
    while let Some(&next) = left.first() {
        let text = lessons[next - 1].view.record.body.quote(90);
        let Some(typed) = context.out.ask(&format!("{next}/{} {text} [c/w/r/p/e/s/q]", lessons.len())) else {
            return Ok(false);
        };
        let typed = typed.to_lowercase();
        let (key, numbers) = typed.split_at(typed.find(|c: char| !c.is_alphabetic()).unwrap_or(typed.len()));
        if matches!(key, "q" | "quit") {
            return Ok(false);
        }
        let (Some(action), Some(chosen)) = (Action::of(key), chosen(numbers, &left)) else {
            context.out.line(KEYS);
            continue;
        };
        for number in chosen {
            match carry_out(context, memory, lessons[number - 1], action) {
                Err(error @ Error::Invalid(_)) => {
                    output::warn(&error.to_string());
                    continue;
                }
                Err(error) if error.is_refusal() => output::warn(&error.to_string()),
                done => done?,
            }
            left.remove(&number);
        }
    }
    Ok(true)
}

#[derive(Clone, Copy)]
enum Action {
    Decide(Decision),
    Reword,
    Skip,
}

impl Action {
    fn of(key: &str) -> Option<Self> {
        Some(match key {
            "c" | "confirm" => Self::Decide(Decision::Confirm),
            "r" | "reject" => Self::Decide(Decision::Reject),
            "p" | "project" => Self::Decide(Decision::Share),
            "e" | "every" => Self::Decide(Decision::Widen),
            "w" | "reword" => Self::Reword,
            "s" | "skip" | "" => Self::Skip,
            _ => return None,
        })
    }
}

/// Those of `left` that `numbers` names; with no numbers, the first. `None` if it names none.
fn chosen(numbers: &str, left: &BTreeSet<usize>) -> Option<Vec<usize>> {
    let mut chosen: BTreeSet<usize> = BTreeSet::new();
    match numbers.trim() {
        "" => chosen.extend(left.first()),
        "all" => chosen.extend(left),
        numbers => {
            for part in numbers.split([' ', ',']).filter(|part| !part.is_empty()) {
                let (first, last) = part.split_once('-').unwrap_or((part, part));
                let range = first.parse().ok()?..=last.parse().ok()?;
                chosen.extend(left.iter().filter(|number| range.contains(*number)));
            }
        }
    }
    (!chosen.is_empty()).then(|| chosen.into_iter().collect())
}

fn carry_out(context: &Context, memory: &mut Memory, finding: &Finding, action: Action) -> Result<()> {
    let mut text = None;
    let decision = match action {
        Action::Skip => return Ok(()),
        Action::Decide(decision) => decision,
        Action::Reword => {
            context.out.line(finding.view.record.body.quote(600));
            text = Some(context.out.ask("In your words:").unwrap_or_default());
            Decision::Confirm
        }
    };
    let id = finding.view.id();
    let saved =
        memory.write(|writer| writer.decide(id.as_str(), finding.version(), decision, text.as_deref()))?;
    saved.notes().iter().for_each(|note| output::warn(note));
    context.out.line(match decision {
        Decision::Confirm => format!("Confirmed {id}."),
        Decision::Reject => format!("Rejected {id}; `okaeri restore {id}` undoes that."),
        Decision::Share => format!("Confirmed {id} and shared it with the project, without your quotes."),
        Decision::Widen => format!("Confirmed {id} for every project."),
    });
    Ok(())
}
