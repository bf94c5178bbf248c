-- Times are milliseconds since 1970.

-- Where the clients were seen to keep their transcripts. An MCP server may not get their variables.
CREATE TABLE folders (client TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (client, path)) WITHOUT ROWID;

-- How far each transcript has been read. `reading` is JSON.
CREATE TABLE files (path TEXT PRIMARY KEY, length INTEGER NOT NULL, modified INTEGER NOT NULL, session INTEGER,
    held_at INTEGER, problem TEXT, reading TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX files_of_session ON files (session);

-- Where sessions started. `site` is JSON, and `branch` is set where nothing else tells the repository.
CREATE TABLE places (n INTEGER PRIMARY KEY, folder TEXT NOT NULL, root TEXT NOT NULL, site TEXT NOT NULL, branch TEXT);

CREATE TABLE sessions (n INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, client TEXT NOT NULL,
    place INTEGER NOT NULL, branch TEXT, started_at INTEGER NOT NULL, ended_at INTEGER NOT NULL,
    turns INTEGER NOT NULL, passages INTEGER NOT NULL, compacted_after INTEGER NOT NULL, continues INTEGER,
    is_pieced INTEGER NOT NULL, UNIQUE (id, client));
CREATE INDEX sessions_by_end ON sessions (ended_at);

-- `id` is the session's `n` and the turn's number; see ids.rs.
CREATE TABLE turns (id INTEGER PRIMARY KEY, speaker INTEGER NOT NULL, at INTEGER NOT NULL, digest INTEGER NOT NULL,
    offset INTEGER NOT NULL, call INTEGER, is_failure INTEGER NOT NULL, is_undone INTEGER NOT NULL,
    is_typed INTEGER NOT NULL, is_command INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX typed_turns ON turns (id, at, digest) WHERE is_typed AND NOT is_undone;
CREATE INDEX turns_by_digest ON turns (digest);

-- The files that a session changed. `turn` is 0 for a subagent's change.
CREATE TABLE changes (session INTEGER NOT NULL, turn INTEGER NOT NULL, path TEXT NOT NULL,
    PRIMARY KEY (session, turn, path)) WITHOUT ROWID;

-- The person's replies, by the terms of the question in the turn before.
CREATE TABLE answers (question INTEGER NOT NULL, turn INTEGER NOT NULL, PRIMARY KEY (question, turn)) WITHOUT ROWID;

-- How many bytes of exclusions.jsonl have been carried out.
CREATE TABLE obeyed (bytes INTEGER NOT NULL);
INSERT INTO obeyed VALUES (0);
