//! Each parser as the fuzzer drives it, with what must hold for any input.

use std::path::Path;

use okaeri::client::payload::Payload;
use okaeri::client::transcript::Transcript;
use okaeri::client::{Client, prompt, questions};
use okaeri::exchange::{Report, driver, front_matter, record_file};
use okaeri::memory::question::Question;
use okaeri::memory::{Caller, Filter, Memory};
use okaeri::record::{Origin, ProjectId, sha256};
use okaeri::store::Project;
use okaeri::text::{ask, conversation, passage, plain, tokenizer, variant};

pub fn feed(parser: &str, bytes: &[u8]) {
    let text = &String::from_utf8_lossy(bytes);
    match parser {
        "payload" => Payload::parse(bytes).iter().for_each(payload),
        "transcript" => with_file("transcript", bytes, transcript),
        "front_matter" => {
            let fields = [("title".to_owned(), text.as_ref().into())].into_iter().collect();
            assert_eq!(front_matter::read(&front_matter::write(&fields)).fields, fields);
            drop(record_file::read(text, "2027-01-12".parse().unwrap()));
            with_file("note.md", bytes, import);
        }
        // With a right checksum, so that the fuzzer gets past it.
        "archive" => {
            let header = r#"{"okaeri_archive":{"version":1,"created_at":"2027-01-12T09:00:00Z","all_projects":true,"projects":[{"id":"shop","name":"shop","remotes":[]}]}}"#;
            let lines =
                text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("{\"sha256"));
            let own = lines.map(|line| format!("{line}\n")).collect::<String>();
            let lines = if own.contains("okaeri_archive") { own } else { format!("{header}\n{own}") };
            with_file(
                "archive",
                format!("{lines}{{\"sha256\":\"{}\"}}", sha256(lines.as_bytes())).as_bytes(),
                import,
            );
        }
        "tokenizer" => {
            let terms = tokenizer::terms(text);
            assert!(terms.iter().all(|term| !term.is_empty()));
            assert_eq!(tokenizer::Stems::default().terms(text), terms);
            terms.windows(2).for_each(|pair| {
                drop((
                    variant::likeness(&pair[0], &pair[1]),
                    variant::family(pair[0].as_bytes()),
                    variant::transliterations(&pair[0]),
                ))
            });
            assert!(passage::pack(text, 40).into_iter().all(|span| text[span].len() <= 40));
        }
        "guard" => {
            let cleaned = okaeri::guard::clean(text);
            // Sync holds back whatever the guard would change, so what it has passed must pass again.
            assert_eq!(okaeri::guard::clean(&cleaned), cleaned);
            assert!(!plain::inline(text).contains(['\n', '\u{1b}']) && plain::clip(text, 50).len() <= 50);
        }
        "ask" => {
            drop((ask::statements(text), ask::has_subject(text)));
            let request = okaeri::text::credential::Request::in_message(text);
            drop(request.unwrap_or(okaeri::text::credential::Request::Password).values(text));
            Question::in_message(text).iter().for_each(|question| drop((question.want(), question.terms())));
        }
        other => panic!("there is no parser {other}"),
    }
}

fn with_file(name: &str, bytes: &[u8], read: fn(&Path)) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name));
}

fn payload(payload: &Payload) {
    let (input, text) = (payload.get("tool_input"), payload.text("prompt").unwrap_or_default());
    drop((payload.client(), payload.files(), questions::asked(payload.tool(), input)));
    drop((
        questions::answered(input, payload.get("tool_response")),
        questions::replies(text),
        prompt::without_injections(text),
    ));
}

fn transcript(path: &Path) {
    for transcript in Client::WITH_HOOKS.map(|client| Transcript::open(path, client).unwrap()) {
        let snapshot = conversation::write(&transcript.conversation(0));
        assert!(
            snapshot.len() <= conversation::SNAPSHOT_BYTES
                && transcript.whole_lines_length() <= transcript.length
        );
        assert!(conversation::read(&snapshot).into_iter().all(|(_, span)| snapshot.get(span).is_some()));
        drop((
            transcript.last_exchange(),
            transcript.memory_calls(["a"].into_iter()),
            transcript.summary(),
            transcript.branch(),
        ));
    }
}

/// A file is imported or refused, and what comes in can be shown.
fn import(path: &Path) {
    let caller = Caller {
        now: "2027-01-12T09:00:00Z".parse().unwrap(),
        author: "a".to_owned(),
        origin: Origin::Agent,
    };
    let mut memory = Memory::scratch(
        Project { id: ProjectId::try_from("shop".to_owned()).unwrap(), name: "shop".to_owned(), off: false },
        caller,
    )
    .unwrap();
    let options =
        driver::Options { scope: None, old_folder: None, subagent_folders: &[], progress: &|_, _| () };
    let imported = driver::recognise(path)
        .and_then(|format| driver::import(&mut memory, path, format, &options, &mut Report::default()));
    assert!(imported.err().is_none_or(|error| error.is_refusal()));
    memory.brief(&Default::default()).unwrap();
    for view in memory.list(&Filter { all: true, ..Filter::default() }, 20).unwrap() {
        memory.json(&view).and(memory.history(view.id().as_str())).unwrap();
    }
}
