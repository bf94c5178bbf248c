//! Prints what the reader takes for the person's words in transcripts, one JSON object a turn, and
//! checks that reading forwards and backwards agree.
//! `cargo run --release --example typed -- FILE...`

use std::path::Path;

use okaeri::internals::client::Client;
use okaeri::internals::conversation::{Speaker, Transcript, Turn, Want};
use serde_json::json;

fn main() {
    for name in std::env::args().skip(1) {
        let mut transcripts = Client::adapters().filter_map(|adapter| adapter.transcript(Path::new(&name)));
        match transcripts.find(|transcript| !transcript.is_unreadable()) {
            Some(transcript) => print(&name, &transcript),
            None => eprintln!("{name}: no client's reader understands it"),
        }
    }
}

fn print(name: &str, transcript: &Transcript) {
    let mut said: Vec<Turn> = Vec::new();
    let mut undone = Vec::new();
    for turn in transcript.forward(0..transcript.length(), Want::Everything) {
        if let Some(from) = turn.undoes_from {
            undone.extend(said.extract_if(.., |earlier| earlier.offset >= from));
        }
        if turn.speaker == Speaker::Human {
            said.push(turn);
        }
    }
    let mut backward = transcript.backward(0..transcript.length());
    let mut from_the_end: Vec<Turn> = std::iter::from_fn(|| backward.next(Want::Person)).collect();
    from_the_end.retain(|turn| turn.speaker == Speaker::Human);
    if !said.iter().map(|turn| &turn.text).eq(from_the_end.iter().rev().map(|turn| &turn.text)) {
        eprintln!("{name}: the two directions differ");
    }
    for (turns, is_undone) in [(said, false), (undone, true)] {
        for turn in turns {
            println!(
                "{}",
                json!({"file": name, "time": turn.at, "text": turn.text, "typed": turn.is_typed(), "undone": is_undone})
            );
        }
    }
}
