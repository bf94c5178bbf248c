//! `okaeri-server`: it relays each project's change log, and keeps no state outside its database.

mod access;
mod database;
mod door;
mod log;
mod remember;
mod routes;
mod sql;

use std::io::Write;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use clap::{Parser, Subcommand};
use database::Database;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::http;
use crate::team::wire::Role;
use crate::text::plain::counted;

/// The team server for okaeri
#[derive(Parser)]
#[command(
    name = "okaeri-server",
    version,
    after_help = "Example:\n  okaeri-server --database team.db user add mira\n  okaeri-server --database team.db grant mira shop writer\n  okaeri-server --database team.db serve"
)]
struct Arguments {
    /// A file for SQLite, or a postgres:// URL [default: $OKAERI_DATABASE]
    #[arg(long, global = true, value_name = "PATH|URL")]
    database: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer requests until SIGTERM or Ctrl-C
    #[command(after_help = "Example:\n  okaeri-server --database team.db serve --listen 127.0.0.1:7411")]
    Serve {
        /// The address and port; put a TLS proxy before anything but loopback
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7411")]
        listen: String,
        /// The most requests a minute for one token
        #[arg(long, value_name = "N", default_value_t = 3_000)]
        rate_limit: u32,
    },
    /// Add and list users, and make tokens
    #[command(subcommand, after_help = "Example:\n  okaeri-server --database team.db user add mira")]
    User(User),
    /// Let a user read or write a project; the first grant creates the project
    #[command(after_help = "Example:\n  okaeri-server --database team.db grant mira shop writer")]
    Grant {
        name: String,
        project: String,
        #[arg(value_name = "reader|writer")]
        role: Role,
    },
    /// Take a project from a user; with no project, all of their tokens
    #[command(after_help = "Example:\n  okaeri-server --database team.db revoke mira shop")]
    Revoke {
        name: String,
        project: Option<String>,
        /// Only this token, by the id that `user list` shows
        #[arg(long, value_name = "ID", conflicts_with = "project")]
        token: Option<String>,
    },
}

#[derive(Subcommand)]
enum User {
    /// Add a user, and print their token as the last line
    #[command(after_help = "Example:\n  okaeri-server --database team.db user add mira")]
    Add { name: String },
    /// Make another token for a user
    #[command(after_help = "Example:\n  okaeri-server --database team.db user token mira")]
    Token { name: String },
    /// List users with their tokens' ids and their grants
    #[command(after_help = "Example:\n  okaeri-server --database team.db user list")]
    List,
}

pub fn main() -> ExitCode {
    crate::terminal::conclude("okaeri-server", run)
}

fn run(Arguments { database, json, command }: Arguments) -> Result<()> {
    let address =
        database.or_else(|| std::env::var("OKAERI_DATABASE").ok()).filter(|address| !address.is_empty());
    let database = Database::open(
        &address.ok_or_else(|| Error::invalid("name the database, as in --database team.db"))?,
    )?;
    let say = |value: Value, plain: String| {
        _ = writeln!(std::io::stdout(), "{}", if json { value.to_string() } else { plain })
    };
    let show = |name: &str, token: String| {
        say(
            json!({"user": name, "token": token}),
            format!("The token of {name}, shown only this once:\n{token}"),
        )
    };
    match command {
        Command::Serve { listen, rate_limit } => {
            // The last server may have ended before a purge had left the WAL.
            if !database.is_postgres() {
                database.scrub()?;
            }
            let server = Arc::new(door::Server {
                database,
                rate: rate_limit,
                window: Mutex::new((Instant::now(), Default::default())),
            });
            let (listener, address) = http::listen(&listen)?;
            // This handle outlives the runtime, inside which PostgreSQL's connections cannot be closed.
            http::serve(listener, routes::router(server.clone()), || {
                say(json!({"url": format!("http://{address}")}), format!("Listening on http://{address}"))
            })?;
        }
        Command::User(User::Add { name }) => show(&name, database.write(|sql| access::add_user(sql, &name))?),
        Command::User(User::Token { name }) => {
            show(&name, database.write(|sql| access::add_token(sql, &name))?)
        }
        Command::User(User::List) => {
            let accounts = database.read(access::accounts)?;
            let pairs =
                |rows: &[Vec<String>]| rows.iter().map(|row| row.join(" ")).collect::<Vec<_>>().join(", ");
            let lines = accounts.iter().map(|account| {
                format!(
                    "{}\n  tokens: {}\n  grants: {}",
                    account.name,
                    pairs(&account.tokens),
                    pairs(&account.grants)
                )
            });
            let none = accounts
                .is_empty()
                .then(|| "This database has no users; `user add NAME` makes one.".to_owned());
            say(json!(accounts), lines.chain(none).collect::<Vec<_>>().join("\n"));
        }
        Command::Grant { name, project, role } => {
            database.write(|sql| access::grant(sql, &name, &project, role))?;
            say(
                json!({"user": name, "project": project, "role": role}),
                format!("{name} is a {role} of {project}."),
            );
        }
        Command::Revoke { name, project, token } => {
            let count =
                database.write(|sql| access::revoke(sql, &name, project.as_deref(), token.as_deref()))?;
            say(
                json!({"revoked": count}),
                format!(
                    "Revoked {} of {name}.",
                    counted(count, if project.is_some() { "grant" } else { "token" })
                ),
            );
        }
    }
    Ok(())
}
