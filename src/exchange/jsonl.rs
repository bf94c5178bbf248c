//! `remember --jsonl`: one object a line in, one outcome a line out.

use std::io::Read;

use serde_json::{Map, Value};

use super::lines::Lines;
use crate::error::{Error, Result};
use crate::memory::{Memory, Saved, not_a_field};
use crate::record::Fields;
use crate::store::Lock;

/// The most lines that are read before they are saved and answered.
const BATCH: usize = 400;

/// Saves each line, with `defaults` for the fields that it leaves out. `report` hears of a line
/// only once it is durable. A bad line never stops the rest.
pub fn remember(
    memory: &mut Memory,
    input: impl Read,
    defaults: &Fields,
    mut report: impl FnMut(&Memory, Vec<(usize, Result<Saved>)>) -> Result<()>,
) -> Result<()> {
    let mut lines = Lines::new(input);
    let mut is_start = true;
    while let Some(first) = lines.next() {
        if std::mem::take(&mut is_start) && first.1.as_deref().is_ok_and(starts_array) {
            return Err(Error::invalid(
                "this is one JSON array, and nothing was saved; give one object a line, as `jq -c '.[]' FILE` prints them",
            ));
        }
        // A script may wait for each answer before it writes its next line.
        let ready = std::iter::from_fn(|| lines.has_more_ready().then(|| lines.next())?);
        let batch: Vec<_> = [first].into_iter().chain(ready).take(BATCH).collect();
        let is_full = batch.len() == BATCH;
        let mut parsed = Vec::new();
        let mut outcomes = Vec::new();
        for (number, line) in batch {
            match line.and_then(|line| parse(&line, defaults)) {
                Ok((fields, unknown)) => parsed.push((number, fields, unknown)),
                Err(error) => outcomes.push((number, Err(error))),
            }
        }
        let written = memory.write_each(
            parsed,
            |writer, (_, fields, _)| writer.remember(fields),
            |(number, _, unknown), mut saved| {
                saved
                    .iter_mut()
                    .for_each(|saved| saved.warnings.extend(unknown.iter().map(|key| not_a_field(key))));
                outcomes.push((number, saved));
            },
        );
        outcomes.sort_by_key(|(number, _)| *number);
        // A script pairs answers with its lines by their order, so after a failure none may be skipped.
        if written.is_err() {
            let last_written = outcomes.iter().rposition(|(_, outcome)| outcome.is_ok());
            outcomes.truncate(last_written.map_or(0, |at| at + 1));
        }
        report(memory, outcomes).and(written)?;
        if is_full {
            Lock::give_way();
        }
    }
    Ok(())
}

fn starts_array(line: &str) -> bool {
    let items = line.trim().strip_prefix('[').map(str::trim_start);
    items.is_some_and(|items| items.is_empty() || items.starts_with('{'))
}

fn parse(line: &str, defaults: &Fields) -> Result<(Fields, Vec<String>)> {
    let object: Map<String, Value> =
        serde_json::from_str(line.trim().trim_end_matches(',')).map_err(|error| match error.is_data() {
            true => {
                Error::invalid("it is not a JSON object; write one such as {\"text\": \"...\"} on each line")
            }
            false => Error::Invalid(format!(
                "it is not valid JSON at column {}; write one whole object on each line",
                error.column()
            )),
        })?;
    defaults.clone().with_json(&object)
}
