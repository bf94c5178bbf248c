//! Upkeep that goes by the date: with any client, and under a clock that is wrong.

use crate::support::*;

fn start_in(world: &World, client: &str) -> String {
    let payload = match client {
        "cursor" => {
            json!({"conversation_id": fastrand::u64(..).to_string(), "hook_event_name": "sessionStart", "workspace_roots": [world.folder]})
        }
        _ => {
            json!({"session_id": fastrand::u64(..).to_string(), "hook_event_name": "SessionStart", "cwd": world.folder})
        }
    };
    let mut command =
        world.with("CLAUDE_CODE_SESSION_ATTENDED", "0").command(&program("okaeri-session-start"));
    command.args(["--client", client]);
    feed(command, payload.to_string().as_bytes()).out
}

#[test]
fn reminders_end_and_old_state_goes_with_any_client() {
    for client in ["cursor", "opencode", "claude"] {
        let world = World::new();
        world.remember("'Renew the domain' --kind reminder --for 2");
        let old = world.write(world.store().join("state/session-old"), "{}");
        std::fs::File::options().write(true).open(&old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        let is_shown = |day: &str| start_in(&world.on(day), client).contains("Renew");
        assert_eq!(["2027-01-12", "2027-01-13", "2027-01-14"].map(is_shown), [true, true, false], "{client}");
        assert!(!old.exists());
        // Only the headless runs have left the person's own days unspent.
        assert_eq!(world.on("2027-01-20").brief().contains("Renew"), client == "claude");
    }
}

#[test]
fn one_wild_date_erases_nothing_and_leaves_a_reminder_its_days() {
    for wild_day in ["2037-01-12", "2001-01-01"] {
        let world = World::new();
        let session = world.session("claude");
        session.human("Keep the ledger in euros");
        session.pre_compact();
        world.remember("'Renew the domain' --kind reminder --for 2");

        let wild = world.on(wild_day);
        has(&wild.brief(), &["Renew"]);
        wild.remember("one");
        wild.remember("two");
        wild.ok("doctor --fix");

        let is_shown = |day: &str| world.on(day).brief().contains("Renew");
        assert_eq!(["2027-01-13", "2027-01-14", "2027-01-15"].map(is_shown), [true, true, false]);
        assert_eq!(world.records("search euros").len(), 1);
    }
}
