//! The tests on the real models are ignored unless asked for. They need `OKAERI_TEST_MODELS` to
//! name a folder with `embedder/{model.safetensors,tokenizer.json}` and `reranker/model.safetensors`.

mod reference;

use std::fs;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, mpsc};

use okaeri::internals::semantic::Models;
use reference::Reference;

use crate::support::*;

fn published(file: &str) -> PathBuf {
    Path::new(&std::env::var_os("OKAERI_TEST_MODELS").expect("OKAERI_TEST_MODELS is set")).join(file)
}

/// Both models, converted once for all tests.
static CONVERTED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
    let _ = fs::remove_dir_all(&folder);
    World::new()
        .with("OKAERI_MODEL_DIR", folder.to_str().unwrap())
        .ok(&format!("model install --with-reranker --from {}", published("").display()));
    folder
});

/// A world with its own copy of the converted files whose names do not hold `without`.
fn with_models(without: &str) -> World {
    let world = World::new();
    fs::create_dir_all(world.store().join("models")).unwrap();
    for file in files_under(&CONVERTED)
        .iter()
        .filter(|file| !file.file_name().unwrap().to_str().unwrap().contains(without))
    {
        fs::copy(file, world.store().join("models").join(file.file_name().unwrap())).unwrap();
    }
    world
}

/// A hook's dry run has no deadline, which a debug build would miss.
fn dry_run(world: &World, hook: &str, text: &str) -> String {
    let mut command = world.command(&program(&format!("okaeri-{hook}")));
    command.args(["--dry-run", text]);
    feed(command, b"").err
}

/// Serves `file` at any path, cutting the first reply short, and reports where each request starts.
fn hub(file: impl Fn(&str) -> PathBuf + Send + 'static) -> (String, mpsc::Receiver<u64>) {
    let (listener, (starts, heard)) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (number, mut stream) in listener.incoming().flatten().enumerate() {
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let start: u64 = head
                .iter()
                .find_map(|line| line.split_once("bytes="))
                .unwrap()
                .1
                .trim_end_matches('-')
                .parse()
                .unwrap();
            let mut file = fs::File::open(file(head[0].split(' ').nth(1).unwrap())).unwrap();
            let length = file.metadata().unwrap().len() - file.seek(std::io::SeekFrom::Start(start)).unwrap();
            starts.send(start).unwrap();
            write!(
                stream,
                "HTTP/1.1 206 Partial Content\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
            )
            .unwrap();
            let _ = std::io::copy(&mut file.take(if number == 0 { 1_000 } else { length }), &mut stream);
        }
    });
    (url, heard)
}

/// Answers every request with `head`, and reports each one's first line.
fn refusing_server(head: &'static str) -> (String, mpsc::Receiver<String>) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (requests, heard) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            requests.send(request[0].clone()).unwrap();
            write!(stream, "HTTP/1.1 {head}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").unwrap();
        }
    });
    (address, heard)
}

#[test]
fn a_download_that_is_rate_limited_says_for_how_long_and_does_not_hammer() {
    let (address, requests) = refusing_server("429 Too Many Requests\r\nRateLimit: \"resolvers\";r=0;t=900");
    let world = World::new().with("HF_ENDPOINT", &format!("http://{address}"));
    has(&world.fails("model install"), &["429", "in 900 s"]);
    assert_eq!(requests.try_iter().count(), 1);
}

#[test]
fn a_request_goes_to_its_scheme_s_proxy_and_never_past_one() {
    let (proxy, requests) = refusing_server("403 Forbidden");
    let world = World::new().with("OKAERI_TOKEN", "okt_made_up");
    let join = "team join https://memory.invalid --project shop";
    world
        .with("ALL_PROXY", &format!("socks5://{proxy}"))
        .with("HTTPS_PROXY", &format!("http://{proxy}"))
        .fails(join);
    has(&requests.try_recv().unwrap(), &["CONNECT memory.invalid:443"]);
    has(
        &world.with("HTTPS_PROXY", &format!("gopher://{proxy}")).fails(join),
        &["HTTPS_PROXY is not a proxy's address"],
    );
}

#[test]
fn a_download_resumes_and_is_refused_by_its_checksum() {
    let world = World::new();
    let wrong = world.write("wrong", vec![b'x'; 9_081_518]);
    let (url, starts) = hub(move |_| wrong.clone());
    has(&world.with("HF_ENDPOINT", &url).fails("model install"), &["wrong checksum"]);
    assert_eq!(starts.try_iter().collect::<Vec<_>>(), [0, 1_000]);
    has(&world.fails("model install --from ."), &["has no tokenizer.json"]);
    assert!(files_under(&world.store()).is_empty());
}

#[test]
fn with_a_damaged_model_everything_goes_by_words_and_doctor_says_why() {
    let world = World::new();
    world.write(world.store().join("models/embedder-1.safetensors"), "garbage");
    has(&world.run("remember 'The staging gateway listens on port 8443'").err, &["a model does not load"]);
    assert_eq!(world.texts("search gateway").len(), 1);
    has(
        &told_human(&world.session("claude").start("startup")),
        &["a model does not load", "okaeri model install"],
    );
    assert_eq!(told_human(&world.session("claude").start("startup")), "");
    assert_eq!(world.run("search gateway").err, "");
    has(&world.session("claude").stop("Tell me which port the staging gateway listens on."), &["8443"]);
    has(&world.run("doctor").out, &["problem model", "is damaged", "okaeri model install"]);
    world.ok("model remove");
    has(&world.ok("doctor"), &["by words alone"]);
}

#[test]
#[ignore = "needs the published models"]
fn token_ids_equal_those_of_the_tokenizers_crate() {
    let (models, mut theirs) = (
        Models::open(&CONVERTED).unwrap().unwrap(),
        tokenizers::Tokenizer::from_file(published("embedder/tokenizer.json")).unwrap(),
    );
    theirs.with_truncation(None).unwrap();
    let files = ["ordinary-notes.txt", "fresh-asks/records.jsonl", "second-asks/queries.jsonl"]
        .map(|name| fs::read_to_string(data(name)).unwrap());
    let odd = "  two  spaces\tand\u{a0}more |ﬁ ½ Ⅻ ｆｕｌｌ …|е\u{308}ж и\u{306}од|😀👩‍💻 𓀀𓀁 a𓀀b|日本語のテキスト、中文。|a\u{200b}b\u{0}c\u{feff}|";
    for text in files.iter().flat_map(|file| file.lines()).chain(odd.split('|')) {
        assert_eq!(
            models.vocabulary.tokens(text, usize::MAX),
            theirs.encode(text, false).unwrap().get_ids(),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs the published models"]
fn eight_bit_inference_agrees_with_full_precision() {
    let (models, tokenizer) = (
        Models::open(&CONVERTED).unwrap().unwrap(),
        tokenizers::Tokenizer::from_file(published("embedder/tokenizer.json")).unwrap(),
    );
    let [embedder, reranker] = ["embedder", "reranker"]
        .map(|name| fs::read(published(&format!("{name}/model.safetensors"))).unwrap());
    let notes = fs::read_to_string(data("ordinary-notes.txt")).unwrap();
    let texts: Vec<&str> =
        notes.lines().step_by(25).chain(["port", "Выкатка на стенд идёт из ветки release"]).collect();
    let cosine = |(text, vector): (&&str, okaeri::internals::vector::Vector)| {
        Reference::new(&embedder)
            .cosine(tokenizer.encode(*text, true).unwrap().get_ids(), &vector.values.map(f32::from))
    };
    let lowest = texts.iter().zip(models.embed(&texts, None).unwrap()).map(cosine).fold(1.0, f32::min);
    println!("lowest cosine: {lowest}");
    assert!(lowest >= 0.99);
    let (question, answers) = (
        "Из какой ветки выкатываем стенд?",
        ["Staging deploys from the release branch", "Invoices are in euros"],
    );
    for (answer, logit) in answers.iter().zip(models.rerank(question, &answers, None).unwrap()) {
        let exact =
            Reference::new(&reranker).logit(tokenizer.encode((question, *answer), true).unwrap().get_ids());
        assert!((logit - exact).abs() < 0.5, "{logit} against {exact}");
    }
    assert!(models.embed(&texts, Some(std::time::Instant::now())).is_none(), "no work past a deadline");
}

#[test]
#[ignore = "needs the published models"]
fn installing_from_a_hub_embeds_what_is_there_and_removing_goes_back_to_words() {
    let world = World::new();
    world.remember("'Invoices are sent to customers on the first working day of the month'");
    let (url, _starts) = hub(|path| published(&format!("embedder/{}", path.rsplit('/').next().unwrap())));
    assert_eq!(world.with("HF_ENDPOINT", &url).json("model install")["waiting"], 0);
    assert_eq!(world.texts("search 'когда отправляем счета клиентам'").len(), 1);
    world.ok("model remove");
    assert_eq!(
        (
            world.texts("search 'когда отправляем счета клиентам'").len(),
            files_under(&world.store().join("models")).len()
        ),
        (0, 0)
    );
}

#[test]
#[ignore = "needs the published models"]
fn search_gate_and_recall_cross_languages_and_follow_edits() {
    for without in ["reranker", "nothing"] {
        let world = with_models(without);
        let texts =
            ["Database backups are kept for thirty days", "The logo is green", "Invoices are in euros"];
        let ids = world.remember_all(texts.map(|text| json!({"text": text})));
        world.ok("model embed");
        has(
            &dry_run(&world, "first", "Скажи, сколько дней хранятся резервные копии базы данных."),
            &["verdict: stopped", texts[0]],
        );
        has(&dry_run(&world, "first", "Скажи, кто дежурит на этой неделе."), &["would print nothing"]);
        has(&dry_run(&world, "recall", "Сократи срок хранения резервных копий базы данных"), &[texts[0]]);
        world.ok(&format!("edit {} --text 'Cats are not allowed in the office'", ids[1]));
        assert_eq!(world.records("search 'можно ли принести кошку'")[0]["id"], ids[1]);
        world.ok(&format!("forget {} --purge", ids[1]));
        fs::write(world.store().join("vectors.db"), "garbage, and enough of it").unwrap();
        assert_eq!(world.texts("search 'валюта счетов'")[0], texts[2]);
    }
}

#[test]
#[ignore = "needs the published models"]
fn close_records_are_pointed_out_as_repeats_or_as_disagreeing() {
    let world = with_models("reranker");
    let first = world.remember("'Database backups are kept for 30 days'");
    let similar = |text: &str| {
        world.ok("model embed");
        let similar = world.json(&format!("remember '{text}'"))["similar"].clone();
        similar
            .as_array()
            .unwrap()
            .iter()
            .find(|other| other["id"] == first)
            .map(|other| other["differs"].clone())
    };
    assert_eq!(similar("Резервные копии базы данных хранятся 30 дней"), Some(json!(false)));
    assert_eq!(similar("We keep database backups for 90 days"), Some(json!(true)));
    assert_eq!(similar("The logo is green"), None);
    has(&world.ok("review"), &["differs", "near_duplicate"]);
}

#[test]
#[ignore = "needs the models"]
fn past_sessions_with_the_same_words_are_ordered_by_meaning() {
    for without in ["reranker", "nothing"] {
        let worlds = [World::new(), with_models(without)];
        let firsts = worlds.map(|world| {
            world.past("claude", "meant").at("2027-01-02").agent("The server crashed: it ran out of memory.");
            world.past("claude", "newer").agent("The server logo is now a green teapot.");
            world.sessions("search Why did the server go down").remove(0)
        });
        assert_eq!(firsts, ["newer", "meant"]);
    }
}
