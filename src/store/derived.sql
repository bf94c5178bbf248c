-- What `doctor --rebuild` derives from the log and the marks.

-- `doc` is the record as JSON; the other columns are there to find it by. A record is `live`
-- unless it is forgotten or superseded. `shelf` is its section of the brief and `rank` its place
-- there, highest first. `starts` and `ends` bound the days on which it comes up as a reminder.
-- `whole` is `Lineage::is_whole`, and no proposal stands above the version in `doc`. A record `waits`
-- for the person if it is unconfirmed, has a proposal, or would replace a confirmed one. It `fires` if it is
-- live and has a trigger.
CREATE TABLE records(n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, project TEXT, kind TEXT, layer TEXT, scope TEXT, rivals INT, seq INT, whole INT, live INT, waits INT, fires INT, shelf TEXT, rank INT, starts TEXT, ends TEXT, fingerprint INT, fact_key TEXT, source TEXT, passage INT, doc TEXT);
CREATE INDEX by_kind ON records(project, kind, seq);
CREATE INDEX by_shelf ON records(shelf, project, rank, starts) WHERE shelf NOTNULL;
CREATE INDEX by_date ON records(project, starts, ends, shelf) WHERE starts NOTNULL;
CREATE INDEX by_waiting ON records(project, seq) WHERE waits;
CREATE INDEX by_firing ON records(n) WHERE fires;
CREATE INDEX by_fingerprint ON records(fingerprint);
CREATE INDEX by_key ON records(fact_key, project, live) WHERE fact_key NOTNULL;
CREATE INDEX by_source ON records(source) WHERE source NOTNULL;

CREATE TABLE links(target TEXT, relation TEXT, record TEXT, PRIMARY KEY(target, relation, record)) WITHOUT ROWID;

-- Counts that would otherwise take a scan: records on each shelf, and passages.
CREATE TABLE tallies(project TEXT, name TEXT, n INT, PRIMARY KEY(project, name)) WITHOUT ROWID;

CREATE TABLE passages(id INTEGER PRIMARY KEY, record INT, start INT, end INT);

-- The word index; `runs.rs` and `chunk.rs` describe it.
CREATE TABLE runs(project TEXT, first INT, bytes INT, PRIMARY KEY(project, first)) WITHOUT ROWID;
CREATE TABLE postings(id INTEGER PRIMARY KEY, chunk BLOB);
