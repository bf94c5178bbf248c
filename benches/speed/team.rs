//! The team server on loopback: a first sync in each direction, and 50 clients at once. It runs on
//! SQLite, and also on the empty PostgreSQL database that `OKAERI_BENCH_POSTGRES` names.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Bench, median, time};

const CLIENTS: usize = 50;
const ROUNDS: usize = 40;

/// A running server whose users may write to the project `shop`.
pub struct Server {
    child: Child,
    url: String,
    tokens: Vec<String>,
}

impl Server {
    pub fn start(bench: &Bench, database: &str, users: usize) -> Self {
        let server = |arguments: &str| {
            let mut command = bench.command("okaeri-server", &["--database", database]);
            command.args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::null());
            command
        };
        let user = |number: usize| {
            let added =
                String::from_utf8(server(&format!("user add u{number}")).output().unwrap().stdout).unwrap();
            time(server(&format!("grant u{number} shop writer")), "");
            added.lines().last().unwrap().to_owned()
        };
        let tokens = (0..users).map(user).collect();
        let mut child = server("serve --listen 127.0.0.1:0").spawn().unwrap();
        let greeting = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, url: greeting.replace("Listening on ", ""), tokens }
    }

    /// The milliseconds of a first sync from `home`, and of one into an empty home.
    pub fn first_syncs(&self, bench: &Bench, home: &Path) -> [f64; 2] {
        let empty = bench.root.path().join(fastrand::u64(..).to_string());
        [(home, "received 0"), (&empty, "Sent 0")].map(|(home, prints)| {
            let mut join = bench.command("okaeri", &["team", "join", &self.url, "--project", "shop"]);
            join.env("HOME", home).env("OKAERI_TOKEN", &self.tokens[0]);
            time(join, prints)
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub fn run(bench: &Bench) {
    let file = bench.root.path().join("team.db").display().to_string();
    let postgres = std::env::var("OKAERI_BENCH_POSTGRES").ok().map(|url| ("PostgreSQL", url));
    for (name, database) in [("SQLite", file)].into_iter().chain(postgres) {
        let server = Server::start(bench, &database, CLIENTS);
        let [sending, receiving] = server.first_syncs(bench, bench.root.path()).map(|time| time / 1e3);
        println!("{name}: first sync, sending {sending:.1} s, receiving {receiving:.1} s");
        time(bench.command("okaeri", &["team", "leave"]), "Left");
        for route in ["/health", "/v1/projects/shop/changes?after=500&limit=20", "/v1/projects/shop/remember"]
        {
            println!(
                "{name}: {CLIENTS} clients, {route}: {}",
                crowd(&format!("{}{route}", server.url), &server.tokens)
            );
        }
    }
}

fn crowd(url: &str, tokens: &[String]) -> String {
    let client = |token: &String| {
        let agent = okaeri::internals::network::agent(url, 0, Duration::from_secs(60));
        let bearer = format!("Bearer {token}");
        let call = |_| {
            let start = Instant::now();
            let note = json!({"text": format!("Build {} passed", fastrand::u64(..))});
            let mut response = match url.ends_with("remember") {
                true => agent.post(url).header("Authorization", &bearer).send(note.to_string()),
                false => agent.get(url).header("Authorization", &bearer).call(),
            }
            .unwrap();
            assert!(response.body_mut().read_to_vec().is_ok() && response.status() == 200);
            start.elapsed().as_secs_f64() * 1e3
        };
        (0..ROUNDS).map(call).collect::<Vec<f64>>()
    };
    let start = Instant::now();
    let mut times: Vec<f64> = std::thread::scope(|scope| {
        let threads: Vec<_> = tokens.iter().map(|token| scope.spawn(|| client(token))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let rate = times.len() as f64 / start.elapsed().as_secs_f64();
    times.sort_by(f64::total_cmp);
    let slowest = times[times.len() * 99 / 100];
    format!("{rate:.0} a second, median {:.0} ms, 99th percentile {slowest:.0} ms", median(times))
}
