use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use super::progress::Progress;
use super::{Context, output};
use crate::error::{Error, Result};
use crate::memory::{self, model_failure};
use crate::record::ProjectId;
use crate::semantic::install::{self, Origin};
use crate::semantic::{EMBEDDER, RERANKER};
use crate::text::plain::counted;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri model install --with-reranker")]
pub struct Model {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Download the embedding model (480 MB, of which about 125 MB stay), and embed the records
    #[command(after_help = "Example:\n  okaeri model install --from ~/Downloads/models")]
    Install {
        /// Also the model that makes the gate surer; its training data, MS MARCO, is for non-commercial use
        #[arg(long)]
        with_reranker: bool,
        /// Take the published files from this folder, and download nothing
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Embed every record that has no vector yet, as after a large import
    #[command(after_help = "Example:\n  okaeri model embed")]
    Embed,
    /// Say which models are installed, and check their files
    #[command(after_help = "Example:\n  okaeri model status")]
    Status,
    /// Delete the models and the vectors; search goes back to words
    #[command(after_help = "Example:\n  okaeri model remove --reranker")]
    Remove {
        /// Only the reranker
        #[arg(long)]
        reranker: bool,
    },
}

impl Model {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let home = &context.environment.home;
        let out = &context.out;
        match self.action {
            Action::Install { with_reranker, from } => {
                let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty());
                let from = from.map(|from| context.folder.join(from));
                let origin = from
                    .as_deref()
                    .map_or(Origin::Hub(hub.as_deref().unwrap_or("https://huggingface.co")), Origin::Folder);
                for source in [&EMBEDDER].into_iter().chain(with_reranker.then_some(&RERANKER)) {
                    output::complain(&format!("Installing {}", source.repository));
                    let progress = Progress::new("downloading MB");
                    install::install(&home.models(), source, &origin, &|done, total| {
                        progress.show(done >> 20, total >> 20)
                    })?;
                }
                model_failure::clear(home);
                embed_all(context)?;
            }
            Action::Embed if !install::verify(&home.models(), &EMBEDDER)? => {
                return Err(Error::invalid("there is no model; run `okaeri model install`"));
            }
            Action::Embed => embed_all(context)?,
            Action::Status => {}
            Action::Remove { reranker } => {
                let freed = install::remove(&home.models(), reranker)?;
                model_failure::clear(home);
                if !reranker {
                    memory::delete_vectors(home);
                }
                return out.either(
                    || Ok(json!({"freed_bytes": freed})),
                    || out.line(format!("Removed {} MB of models.", freed / 1_000_000)),
                );
            }
        }
        status(context)
    }
}

fn embed_all(context: &Context) -> Result<()> {
    let memory = context.memory()?;
    let progress = Progress::new("embedding");
    let others =
        memory.projects()?.into_iter().map(|project| project.id).filter(|id| *id != memory.here.project.id);
    let projects: Vec<ProjectId> = memory.visible().into_iter().chain(others).collect();
    memory.embed_waiting(Some(&projects), &|done, total| progress.show(done, total))
}

fn status(context: &Context) -> Result<()> {
    let folder = context.environment.home.models();
    let out = &context.out;
    let embedder = install::verify(&folder, &EMBEDDER)?;
    let reranker = install::verify(&folder, &RERANKER)?;
    let waiting = context.memory()?.waiting_for_vectors()?;
    out.either(
        || Ok(json!({"folder": folder.to_string_lossy(), "embedder": embedder, "reranker": reranker, "waiting": waiting})),
        || {
            for (source, is_there, flag) in [(&EMBEDDER, embedder, ""), (&RERANKER, reranker, " --with-reranker")] {
                let state = if is_there { format!("installed in {}", folder.display()) } else { format!("not installed (`okaeri model install{flag}`)") };
                out.line(format!("{}: {state}", source.repository));
            }
            if waiting > 0 {
                out.line(format!("{} here still to embed; `okaeri model embed` does it now.", counted(waiting, "change")));
            }
        },
    )
}
