//! Secrets that the store holds from before the guard knew them.

use super::{Context, Finding, Level};
use crate::error::Result;
use crate::memory::redact::Leaks;
use crate::text::plain::counted;

const LISTED: usize = 20;

fn listed(leaks: &Leaks) -> String {
    let mut names: Vec<String> =
        leaks.iter().take(LISTED).map(|(id, rules)| format!("{id} ({})", rules.join(", "))).collect();
    names.extend((leaks.len() > LISTED).then(|| "others".to_owned()));
    format!("{}: {}", counted(leaks.len(), "record"), names.join(", "))
}

/// A store that cannot be read has a finding of its own.
pub fn check(context: &Context) -> Option<Finding> {
    let leaks = context.memory().and_then(|memory| memory.leaks()).ok().filter(|leaks| !leaks.is_empty())?;
    let finding =
        Finding::new(Level::Problem, "secrets", format!("the guard finds one in {}", listed(&leaks)));
    Some(finding.then("see them with `okaeri history ID` in their project; `okaeri doctor --purge-secrets` erases just the secrets"))
}

pub fn purge(context: &Context) -> Result<Vec<Finding>> {
    let (leaks, missed) = context.memory()?.purge_leaks()?;
    let mut findings = Vec::new();
    if leaks.is_empty() {
        findings.push(Finding::new(Level::Ok, "secrets", "the guard finds none"));
    } else {
        let finding =
            Finding::new(Level::Note, "secrets", format!("erased from every version of {}", listed(&leaks)));
        findings.push(finding.then(
            "replace those secrets; a team's copies go only with `okaeri forget ID --purge`, and exports and git history keep theirs",
        ));
    }
    for place in missed {
        let finding = Finding::new(Level::Problem, "secrets", format!("they may remain in {place}"));
        findings.push(
            finding.then("mend the cause and run `okaeri doctor --fix`, or delete the copy that is named"),
        );
    }
    Ok(findings)
}
