//! Seeded records and transcripts. Words follow Zipf's law, so some stand in a third of the records.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

pub const ASK: &str = "Tell me which port the staging gateway service uses for webhook deploy callbacks.";
const ENGLISH: &str = "deploy test service database build config error release staging cache queue worker migration token \
    request timeout invoice payment index schema branch review client server retry webhook gateway port backup alert";
const RUSSIAN: &str = "выкатка тесты сервис база сборка настройка ошибка релиз стенд кеш очередь воркер миграция запрос \
    таймаут счёт оплата индекс схема ветка ревью клиент сервер повтор шлюз порт бэкап отчёт склад заказ";
const SOURCES: usize = 200;

fn word(rng: &mut Rng, russian: bool) -> String {
    let (common, consonants, vowels) = if russian {
        (RUSSIAN, "бвгдзклмнпрст", "аеиоу")
    } else {
        (ENGLISH, "bdfgklmnprstv", "aeiou")
    };
    let rank = (3.0 * 10_000f64.powf(rng.f64())) as usize - 3;
    common.split_whitespace().nth(rank).map(str::to_owned).unwrap_or_else(|| {
        let mut spelling = Rng::with_seed(rank as u64);
        let letters = [consonants, vowels].into_iter().cycle().take(spelling.usize(5..10));
        letters.filter_map(|letters| spelling.choice(letters.chars().collect::<Vec<_>>())).collect()
    })
}

fn sentence(rng: &mut Rng) -> String {
    let russian = rng.u8(..3) == 0;
    (0..rng.usize(6..18)).map(|_| word(rng, russian)).collect::<Vec<_>>().join(" ") + "."
}

fn sentences(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| sentence(rng)).collect::<Vec<_>>().join(" ")
}

/// Records of every kind; a tenth have a source file, which this writes into `project`.
pub fn records(count: usize, project: &Path) -> impl Iterator<Item = Value> {
    let mut rng = Rng::with_seed(1);
    fs::create_dir_all(project.join("docs")).unwrap();
    for part in 0..SOURCES {
        fs::write(
            project.join(format!("docs/part{part}.md")),
            (0..40).map(|_| sentences(&mut rng, 2) + "\n").collect::<String>(),
        )
        .unwrap();
    }
    let target = json!({"text": "The staging gateway service takes webhook callbacks on port 8443", "source_id": "docs/part7.md"});
    [target].into_iter().chain((1..count).map(move |n| {
        let mut record = match rng.u8(..100) {
            0..5 => json!({"kind": "rule"}),
            5..7 => json!({"kind": "preference"}),
            7..27 => json!({"kind": "decision", "fact_key": format!("area.subject-{n}.property"), "answers": [sentence(&mut rng)]}),
            27..32 => json!({"kind": "task", "due": format!("2026-0{}-15", rng.u8(1..10)), "state": rng.choice(["open", "done", "done"])}),
            32..36 => json!({"kind": "hypothesis", "state": rng.choice(["open", "confirmed", "refuted"])}),
            36 => json!({"kind": "reminder", "from": format!("+{}d", rng.u8(..200))}),
            37 => json!({"kind": "document", "title": sentence(&mut rng)}),
            38..45 => json!({"layer": "cold"}),
            _ => json!({"tags": [word(&mut rng, false)]}),
        };
        record["text"] = json!(sentences(&mut rng, if record["kind"] == "document" { 60 } else { 2 }));
        if n % 10 == 0 {
            record["source_id"] = json!(format!("docs/part{}.md", rng.usize(..SOURCES)));
        }
        record
    }))
}

/// A Claude Code transcript of about `bytes`, most of it tools' output.
pub fn transcript(bytes: usize) -> impl Iterator<Item = Value> {
    let mut rng = Rng::with_seed(2);
    let output = (0..60).map(|_| sentences(&mut rng, 2) + "\n").collect::<String>();
    let records = (0..bytes / output.len()).flat_map(move |n| {
        let human = (n % 12 == 0).then(|| json!({"type": "user", "origin": {"kind": "human"}, "message": {"content": sentences(&mut rng, 4)}}));
        let result = json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "content": output}]}});
        let agent = json!({"type": "assistant", "gitBranch": "main", "message": {"content": [{"type": "text", "text": sentences(&mut rng, 3)}]}});
        human.into_iter().chain([result, agent])
    });
    records.enumerate().map(|(number, mut record)| {
        record["parentUuid"] = json!(format!("{number:036}"));
        record["uuid"] = json!(format!("{:036}", number + 1));
        record
    })
}

/// New sentences on each call, to about `bytes`.
pub fn prose(bytes: usize) -> String {
    let mut rng = Rng::new();
    let mut text = String::new();
    while text.len() < bytes {
        text += &(sentence(&mut rng) + " ");
    }
    text
}

/// How the versions of one record follow each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Descent {
    InOneLine,
    WithTwoHeads,
    WithoutItsStart,
}

/// An archive of about `bytes`, with one record that has been edited again and again.
pub fn versions(bytes: usize, descent: Descent) -> String {
    let mut rng = Rng::with_seed(3);
    let project = "0000000000";
    let at = "2027-01-12T09:00:00Z";
    let listed = json!({"id": project, "name": "shop", "remotes": []});
    let header = json!({"version": 1, "created_at": at, "all_projects": false, "projects": [listed]});
    let mut archive = format!("{}\n", json!({"okaeri_archive": header}));
    let mut parents = Vec::new();
    if descent == Descent::WithoutItsStart {
        parents.push("missing".to_owned());
    }
    for number in 0.. {
        if archive.len() >= bytes {
            break;
        }
        let id = format!("{:020}", archive.len());
        let body = json!({"kind": "observation", "layer": "warm", "workspace": "default", "text": sentence(&mut rng), "confidence": 0.5});
        let change = json!({
            "id": id, "record": "1111111111", "parents": parents, "project": project, "scope": "project",
            "action": "write", "author": "bench", "origin": "agent", "at": at, "body": body,
        });
        archive += &format!("{}\n", json!({"change": change}));
        // Nothing builds on the second version, so it stays a head.
        if descent != Descent::WithTwoHeads || number != 1 {
            parents = vec![id];
        }
    }
    format!("{archive}{}\n", json!({"sha256": okaeri::internals::record::sha256(archive.as_bytes())}))
}
