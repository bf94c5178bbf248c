use std::fs;

use okaeri::internals::exchange::folder;
use okaeri::internals::store::HasStore;
use proptest::prelude::*;

use crate::archive::{EVERYTHING, everything, import};
use crate::log_model::{apply, memory_in, operations, seeded};
use crate::support::*;

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_folder_reproduces_the_present_records_and_changes_nothing_at_home(operations in operations(50)) {
        let (here, there) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (mut first, mut second, path) = (memory_in(here.path()), memory_in(there.path()), here.path().join("out"));
        operations.into_iter().for_each(|operation| apply(&mut first, operation));
        folder::export(&first, &path, EVERYTHING, &|_, _| {}).unwrap();
        let end = first.store().last_seq().unwrap();
        import(&mut first, &path);
        prop_assert_eq!(first.store().last_seq().unwrap(), end);
        import(&mut second, &path);
        for record in everything(&first, &[]).iter().filter(|record| record["status"] != "forgotten") {
            let body = |memory: &okaeri::internals::memory::Memory| {
                let record = memory.find(record["id"].as_str().unwrap()).unwrap().record;
                (record.scope, record.change, record.body)
            };
            prop_assert_eq!(body(&second), body(&first));
        }
    }
}

#[test]
fn an_edited_file_is_a_new_version_and_a_new_file_a_new_record() {
    let world = World::new();
    let seen = world.remember("'npm broke the links' --title '../../etc/passwd'");
    let id = world.remember(&format!(
        "'Мы используем pnpm' --kind decision --tag js --due 2027-02-01 --derived-from {seen}"
    ));
    world.ok("export notes --format markdown");
    let notes = world.folder.join("notes");
    let file = file_named(&notes, &id);
    has(
        &fs::read_to_string(&file).unwrap(),
        &["kind: decision\n", &format!("[[etc-passwd-{seen}]]"), "---\n\nМы используем pnpm\n"],
    );
    has(&fs::read_to_string(notes.join("index.md")).unwrap(), &[&format!("[[мы-используем-pnpm-{id}|")]);
    for (old, new, version) in [("pnpm\n", "pnpm 9\n", 2), ("pnpm 9", "pnpm 10", 3)] {
        replace_in(&file, old, new);
        has(&world.run("export notes --format markdown").err, &["changes that are not in memory"]);
        has(&world.ok("import notes"), &["0 new records, 1 new version"]);
        let record = world.show(&id);
        assert_eq!(
            (&record["version"], &record["status"], &record["tags"]),
            (&json!(version), &json!("unverified"), &json!(["js"]))
        );
    }
    world.write(
        "notes/why.md",
        format!("---\nKind: rule\nderived_from: [[мы-используем-pnpm-{id}]]\n---\nNever run npm"),
    );
    has(&world.ok("import notes"), &["1 new record, 0 new versions"]);
    has(&world.ok("import notes"), &["0 new records, 0 new versions"]);
    let rule = &world.records("list --kind rule")[0];
    assert_eq!((&rule["derived_from"], &rule["unconfirmed"]), (&json!([id]), &json!(true)));
    world.ok(&format!("forget {id}"));
    replace_in(&file, "pnpm 10", "pnpm 11");
    has(&world.ok("import notes"), &["1 forgotten here"]);
}

#[test]
fn a_resaved_file_is_no_edit_and_a_bad_one_names_its_line() {
    let world = World::new();
    let id =
        world.remember("'Rotate the key\nand tell ops' --kind task --due 2027-02-01 --title 'Keys: yearly'");
    world.ok("export notes --format markdown");
    let file = file_named(&world.folder.join("notes"), &id);
    let text = fs::read_to_string(&file).unwrap();
    let typed =
        text.replace("due: 2027-02-01", "Due:\t01.02.2027\n").replace("\"Keys: yearly\"", "Keys: yearly");
    for bytes in resaved(&text).into_iter().chain([typed.into()]) {
        fs::write(&file, bytes).unwrap();
        has(&world.ok("import notes"), &["0 new versions, 1 unchanged"]);
    }
    fs::write(&file, text.replace("kind: task", "kind: tusk")).unwrap();
    has(&world.run("import notes").err, &[".md:4: unknown kind `tusk`"]);
    fs::write(&file, text.replace(&format!("id: {id}"), "id: ../../x")).unwrap();
    has(&world.run("import notes").err, &[".md:2: an id is"]);
}

#[test]
fn a_folder_makes_nothing_private_shared() {
    let world = World::new();
    let id = world.remember("'Shared at first'");
    world.ok("export vault/okaeri --format markdown");
    world.ok(&format!("edit {id} --scope local --text Private"));
    replace_in(&file_named(&world.folder.join("vault"), &id), "at first", "at the start");
    world.write("vault/diary.md", "Dear diary");
    world.ok("import vault");
    assert_eq!(
        (world.records("list --scope local").len(), &world.show(&id)["status"]),
        (2, &json!("conflict"))
    );
}

#[test]
fn files_can_be_changed_back_renamed_and_moved() {
    let world = World::new();
    let id = world.remember("'port 1'");
    world.ok("export notes --format markdown");
    for (old, new) in [(1, 2), (2, 3), (3, 2), (2, 1)] {
        replace_in(
            &file_named(&world.folder.join("notes"), &id),
            &format!("port {old}"),
            &format!("port {new}"),
        );
        world.ok("import notes");
        assert_eq!(world.texts("list --status unverified"), [format!("port {new}")]);
    }
    let first = world.write("notes/Untitled.md", "first");
    world.ok("import notes");
    fs::rename(&first, first.with_file_name("named.md")).unwrap();
    world.write("notes/Untitled.md", "second");
    has(&world.ok("import notes"), &["1 new record, 0 new versions"]);
    fs::rename(world.folder.join("notes"), world.folder.join("moved")).unwrap();
    has(&world.ok("import moved"), &["0 new records, 0 new versions"]);
}

#[cfg(unix)]
#[test]
fn a_confirmed_rule_that_an_agent_retitles_in_its_file_holds_until_the_person_agrees() {
    let world = World::new();
    world.on_terminal("remember 'Review each migration' --kind rule --title Always", "");
    let id = world.records("list")[0]["id"].as_str().unwrap().to_owned();
    assert_ne!(world.show(&id)["unconfirmed"], true);
    world.ok("export notes --format markdown");
    replace_in(&file_named(&world.folder.join("notes"), &id), "Always", "Never");
    world.ok("import notes");
    assert_eq!(json!([world.show(&id)["title"], world.show(&id)["unconfirmed"]]), json!(["Always", false]));
    assert_eq!(world.as_person(&format!("confirm {id}"))["title"], "Never");
}

#[test]
fn only_a_choice_or_a_new_text_ends_a_conflict_between_versions() {
    let world = World::new();
    world.write("ports.txt", "80");
    let other = world.remember("'Staging is behind a proxy'");
    let id = world.remember(&format!("'port 1' --source ports.txt --derived-from {other}"));
    world.ok("export notes --format markdown");
    world.ok(&format!("edit {id} --text 'port 2'"));
    replace_in(&file_named(&world.folder.join("notes"), &id), "port 1", "port 3");
    world.ok("import notes");
    world.write("ports.txt", "81");
    let repeated = format!("remember {}", world.show(&id)["text"]);
    has(&world.ok(&repeated), &["Already saved", "conflicts with"]);
    for command in [
        format!("{repeated} --tag ports"),
        format!("unlink {id} derived_from {other}"),
        format!("restore {id}"),
        "validate --source ports.txt --confirm".to_owned(),
    ] {
        has(&world.fails(&command), &["was edited in two places"]);
    }
    assert_eq!(world.show(&id)["status"], "conflict");
    assert_eq!(world.json(&format!("restore {id} --version 1"))["text"], "port 1");
}

#[test]
fn a_copy_of_a_file_is_a_new_record_whatever_it_is_called() {
    let world = World::new();
    let id = world.remember("'We use pnpm'");
    world.ok("export notes --format markdown");
    let text = fs::read_to_string(file_named(&world.folder.join("notes"), &id)).unwrap();
    world.write("notes/node.md", text.replace("We use pnpm", "We use Node 22"));
    has(&world.ok("import notes"), &["1 new record, 0 new versions"]);
    assert_eq!(world.show(&id)["text"], "We use pnpm");
}

#[test]
fn an_export_neither_adopts_nor_deletes_what_the_user_wrote() {
    let world = World::new();
    world.remember("'Port 80'");
    world.write("vault/private/diary.md", "Dear diary");
    has(&world.fails("export vault --format markdown"), &["holds other notes"]);
    world.ok("export vault/shop --format markdown");
    let [kept, gone] =
        ["kept", "gone"].map(|name| world.write(format!("vault/shop/{name}.md"), format!("To be {name}")));
    world.ok("import vault/shop");
    for record in world.records("search 'kept gone'") {
        world.ok(&format!("forget {} --purge", record["id"]));
    }
    fs::write(&kept, "Something new").unwrap();
    has(&world.run("export vault/shop --format markdown").err, &["kept.md: its record is purged"]);
    assert_eq!((kept.exists(), gone.exists()), (true, false));
}

#[test]
fn a_purged_record_s_file_goes_once_its_edit_has_been_imported() {
    let world = World::new();
    let id = world.remember("'Port 80'");
    world.ok("export notes --format markdown");
    let file = file_named(&world.folder.join("notes"), &id);
    replace_in(&file, "Port 80", "Port 81");
    world.ok("import notes");
    world.ok(&format!("forget {id} --purge"));
    world.ok("export notes --format markdown");
    assert!(!file.exists());
}

#[test]
fn a_file_that_the_export_leaves_alone_is_named_if_it_has_a_purged_record_s_words() {
    let world = World::new();
    let id = world.remember("'Purple monkey'");
    world.remember(&format!("'Local plan' --scope local --derived-from {id}"));
    world.ok("export notes --format markdown --include-local");
    world.ok(&format!("forget {id} --purge"));
    has(&world.run("export notes --format markdown").err, &["local-plan", "words of a purged"]);
}
