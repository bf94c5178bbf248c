//! `remember --jsonl`: one object a line in, one outcome a line out.

use std::io::Read;

use serde_json::{Map, Value};

use super::lines::Lines;
use crate::error::{Error, Result};
use crate::memory::{Memory, Saved, not_a_field};
use crate::record::Fields;
use crate::store::Lock;

/// Records in one transaction: enough to be quick, few enough that hooks get the lock in time.
pub const BATCH: usize = 400;

/// Saves each line, with `defaults` for the fields that it leaves out. `report` hears of a line
/// only once it is durable. A bad line never stops the rest.
pub fn remember(
    memory: &mut Memory,
    input: impl Read,
    defaults: &Fields,
    mut report: impl FnMut(&Memory, Vec<(usize, Result<Saved>)>) -> Result<()>,
) -> Result<()> {
    let mut lines = Lines::new(input);
    while let Some(first) = lines.next() {
        // A script may wait for each answer before it writes its next line.
        let ready = std::iter::from_fn(|| lines.has_more_ready().then(|| lines.next())?);
        let batch: Vec<_> = [first]
            .into_iter()
            .chain(ready)
            .take(BATCH)
            .map(|(number, line)| (number, line.and_then(|line| parse(&line, defaults))))
            .collect();
        let is_full = batch.len() == BATCH;
        let outcomes = memory.write(|writer| {
            let save = |(fields, unknown): (Fields, Vec<String>)| {
                let mut saved = writer.transaction.attempt(|| writer.remember(&fields))?;
                saved.warnings.extend(unknown.iter().map(|key| not_a_field(key)));
                Ok(saved)
            };
            let keep_going = |(number, parsed): (usize, Result<_>)| match parsed.and_then(save) {
                Err(error) if !error.is_refusal() => Err(error),
                outcome => Ok((number, outcome)),
            };
            batch.into_iter().map(keep_going).collect()
        })?;
        report(memory, outcomes)?;
        if is_full {
            Lock::give_way();
        }
    }
    Ok(())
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
