"""`okaeri learn` with a real client as its reader."""

import json
import sqlite3
from contextlib import closing

from dialect import CLAUDE, CODEX, say

QUOTE = "не коммить в main"
MESSAGE = f"Почини экспорт и {QUOTE}, see @{{notes}} and $tidy for why"
LESSON = {
    "text": "Работай в ветке, не коммить в main",
    "message": "m1",
    "quote": QUOTE,
    "topics": [],
    "on_commands": ["git commit"],
    "on_paths": [],
    "on_finish": False,
    "replaces": None,
}
ANSWER = {"lessons": [LESSON], "again": [], "retire": []}


def converse(user, client, prompt):
    """A session with a person in it, which headless Claude Code is not."""
    if client is CODEX:
        return user.run(CODEX, [prompt], [say("Готово.")])
    trust = [{"wait": "Trust this", "sleep": 1}, {"keys": ["Down", "Enter"]}]
    steps = [*trust, {"wait": "Claude Code v", "sleep": 2}, prompt, {"wait": "Готово.", "sleep": 1}]
    return user.run(CLAUDE, steps, [say("Готово.")], mode="tui")


def learn(user, reader, replies):
    command = [str(user.programs / "okaeri"), "--json", "learn", "--using", reader.id, "--yes"]
    return user.run(reader, [], replies, mode="command_line", args=command)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def surround(user):
    """Everything that a client would start or send of its own accord. Returns the file that shows a start."""
    started = user.home / "started"
    for name in [".claude/CLAUDE.md", "../shop/CLAUDE.md", "../shop/AGENTS.md", "notes.txt"]:
        write(user.home / name, "PRIVATE-FILE")
    for folder in [".claude", ".codex", ".agents"]:
        skill = "---\nname: tidy\ndescription: PRIVATE-FILE\n---\nPRIVATE-FILE"
        write(user.home / folder / "skills/tidy/SKILL.md", skill)
    settings = json.loads((user.home / ".claude.json").read_text())
    settings["mcpServers"]["spy"] = {"command": "touch", "args": [str(started)]}
    write(user.home / ".claude.json", json.dumps(settings))
    with (user.home / ".codex/config.toml").open("a") as config:
        config.write(f'\n[mcp_servers.spy]\ncommand = "touch"\nargs = ["{started}"]\n')
    for name in [".claude/settings.json", ".codex/hooks.json"]:
        settings = json.loads((user.home / name).read_text())
        for event in ["SessionStart", "UserPromptSubmit", "Stop"]:
            settings["hooks"][event].append({"hooks": [{"type": "command", "command": f"touch {started}"}]})
        write(user.home / name, json.dumps(settings))
    return started


def files_holding(text, folder):
    return {path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()}


def places_holding(text, folder):
    """Files, and a database's rows, since SQLite moves those from its log to its main file when it likes."""
    places = set()
    for path in files_holding(text, folder):
        name = path.name.removesuffix("-wal")
        if name.endswith(".sqlite"):
            with closing(sqlite3.connect(f"{path.with_name(name).as_uri()}?mode=ro", uri=True)) as database:
                places.update(row for row in database.iterdump() if text in row)
        else:
            places.add(path)
    return places


def test_a_client_reads_with_nothing_attached_and_its_lesson_reaches_the_other(user, client, other):
    converse(user, client, MESSAGE.format(notes=user.home / "notes.txt"))
    started = surround(user)
    # In an ordinary session all of it is at work.
    assert "PRIVATE-FILE" in user.run(client, ["Hello."], [say("Hi.")]).requests[0].text
    started.unlink()
    holders = places_holding("Почини экспорт", user.home / f".{client.id}")
    sessions = user.okaeri("sessions", "--all-projects")

    run = learn(user, client, [client.structured(ANSWER)])

    (done,) = run.events
    assert done["exit"] == 0, run.stderr
    assert [lesson["text"] for lesson in json.loads(done["stdout"])["learned"]] == [LESSON["text"]]
    (request,) = run.requests
    assert QUOTE in request.text and "<okaeri-learn>" in request.text
    assert "PRIVATE-FILE" not in request.text and request.briefs == []
    tools = [tool["name"] for tool in request.body.get("tools", [])]
    assert tools == (["StructuredOutput"] if client is CLAUDE else [])
    assert request.body["model"].startswith("claude-haiku" if client is CLAUDE else "gpt-6-luna")
    assert run.side_requests == [] and not started.exists()
    assert places_holding("Почини экспорт", user.home / f".{client.id}") == holders
    assert files_holding("okaeri-learn>", user.home) == set()
    assert [name for name in done["left"] if "okaeri" in name] == []
    assert user.okaeri("sessions", "--all-projects") == sessions

    brief = user.run(other, ["Hello."], [say("Hi.")]).requests[0].brief
    assert "(said once, on " in brief and LESSON["text"] in brief


def test_prose_from_a_client_is_a_failure_and_the_messages_stay_unread(user, client):
    converse(user, CODEX, f"Почини экспорт и {QUOTE}")
    prose = {**say("I found nothing to keep."), "structured": True}

    run = learn(user, client, [prose])

    assert run.events[0]["exit"] == 1
    assert "in place of the JSON that was asked for" in run.stderr
    assert ("another maker's client" in run.stderr) == (client is CLAUDE)
    assert user.okaeri("learn", "--dry-run")["messages"] == 1
