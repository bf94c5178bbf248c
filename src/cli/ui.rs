use std::io::Write;
use std::process::{Command, Stdio};

use clap::Args;
use serde_json::json;

use super::Context;
use crate::error::Result;

#[derive(Args)]
#[command(after_help = "Example:\n  okaeri ui --port 7410 --no-open")]
pub struct Ui {
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl Ui {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        context.memory()?;
        if !context.is_interactive {
            super::output::warn(
                "this page can read and edit, but not confirm; for that, run `okaeri ui` yourself in a terminal",
            );
        }
        let out = &context.out;
        let mut launcher = None;
        crate::web::serve(
            context.environment.clone(),
            context.folder.clone(),
            context.origin(),
            self.port.unwrap_or(0),
            |url| {
                let _ = out
                    .either(|| Ok(json!({"url": url})), || out.line(format!("{url}\nPress Ctrl-C to stop.")));
                let _ = out.flush();
                if context.is_interactive && !self.no_open {
                    launcher = open_in_browser(context, url).ok();
                }
            },
        )
    }
}

/// Other users can read a command line, so the browser gets a private file that leads to `url`.
fn open_in_browser(context: &Context, url: &str) -> std::io::Result<tempfile::NamedTempFile> {
    // Sandboxed browsers read neither the temporary folder nor hidden files, but do read the home folder.
    let folder = context.environment.user_home.clone().unwrap_or_else(std::env::temp_dir);
    let mut file = tempfile::Builder::new().prefix("okaeri-ui-").suffix(".html").tempfile_in(folder)?;
    write!(file, "<!doctype html><meta http-equiv=\"refresh\" content=\"0; url={url}\">")?;
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    Command::new(opener)
        .arg(file.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    Ok(file)
}
