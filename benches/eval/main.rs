//! Measures search, the gate and recall on a labelled set, in stores of its own. It uses the models
//! that `OKAERI_MODEL_DIR` names.

mod run;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;
use okaeri::internals::error::Result;
use serde_json::json;

#[derive(Parser)]
#[command(
    after_help = "Example:\n  cargo run --release --example eval -- tests/data/fresh-asks --with-answers"
)]
struct Arguments {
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
    store_size: Option<NonZeroUsize>,
    /// Also print each query's outcome, as JSON lines
    #[arg(long)]
    each: bool,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let options = run::Options {
        with_answers: arguments.with_answers,
        noise: &arguments.bury,
        store_size: arguments.store_size.map(usize::from),
        models: std::env::var_os("OKAERI_MODEL_DIR").map(PathBuf::from),
    };
    let outcomes = run::run(&arguments.set, &options)?;
    if arguments.each {
        for outcome in &outcomes {
            println!("{}", json!(outcome));
        }
    }
    let figures = run::figures(&outcomes);
    if arguments.json {
        println!("{}", run::json(&figures));
        return Ok(());
    }
    for figure in figures {
        println!("{:34}{:5.1}% of {}", figure.name, figure.percent, figure.of);
    }
    Ok(())
}
