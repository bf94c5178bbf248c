use clap::{Args, ValueEnum};
use serde_json::json;

use super::Context;
use crate::error::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri instructions --lang ru >> AGENTS.md")]
pub struct Instructions {
    /// The block's language
    #[arg(long, alias = "language", default_value = "en")]
    lang: Language,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    En,
    Ru,
}

impl Instructions {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let text = match self.lang {
            Language::En => include_str!("../../install/instructions.en.md"),
            Language::Ru => include_str!("../../install/instructions.ru.md"),
        };
        context.out.either(|| Ok(json!({"text": text})), || context.out.line(text.trim_end()))
    }
}
