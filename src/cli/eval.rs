use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Context;
use crate::environment::Environment;
use crate::error::{AtPath, Result};
use crate::eval::{self, Options};
use crate::record::Origin;
use crate::store::Home;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri eval tests/data/fresh-asks --with-answers")]
pub struct Eval {
    /// A folder with records.jsonl and queries.jsonl
    set: PathBuf,
    /// Save the records' `answers` too, where the set has them
    #[arg(long)]
    with_answers: bool,
    /// Add the texts of this JSON Lines file to every project, as noise
    #[arg(long, value_name = "FILE")]
    bury: Vec<PathBuf>,
    /// Split each project into stores of this many records
    #[arg(long, value_name = "N")]
    store_size: Option<std::num::NonZeroUsize>,
    /// Also print each query's outcome, as JSON lines
    #[arg(long)]
    each: bool,
}

impl Eval {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let scratch = tempfile::tempdir().at("create a folder in", &std::env::temp_dir())?;
        let mut count = 0;
        let fresh_memory = || {
            count += 1;
            let mut environment: Environment = context.environment.clone();
            environment.home = Home::new(scratch.path().join(count.to_string()))
                .with_models(Some(context.environment.home.models()));
            environment.memory(scratch.path(), Origin::Agent, context.config.clone())
        };
        let options = Options {
            with_answers: self.with_answers,
            noise: &self.bury.iter().map(|path| context.folder.join(path)).collect::<Vec<_>>(),
            store_size: self.store_size.map(usize::from),
        };
        let outcomes = eval::run(&context.folder.join(&self.set), &options, fresh_memory)?;
        outcomes.iter().filter(|_| self.each).for_each(|outcome| context.out.line(json!(outcome)));
        let figures = eval::figures(&outcomes);
        let json = figures
            .iter()
            .map(|figure| (figure.name.clone(), json!({"percent": figure.percent, "of": figure.of})));
        context.out.either(
            || Ok(json.collect::<serde_json::Map<_, _>>().into()),
            || {
                figures.iter().for_each(|figure| {
                    context.out.line(format!(
                        "{:34}{:5.1}% of {}",
                        crate::text::plain::one_line(&figure.name),
                        figure.percent,
                        figure.of
                    ))
                });
            },
        )
    }
}
