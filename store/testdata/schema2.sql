-- A database of schema 2, holding everything() from store_test.go. Never edit it.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 2;
CREATE TABLE log (
	id             INTEGER PRIMARY KEY CHECK (id = 1),
	epoch          TEXT NOT NULL,
	purged_through INTEGER NOT NULL -- the highest seq that retention has removed
) STRICT;
INSERT INTO log VALUES (1, 'e20b1264a9eb', 0);
CREATE TABLE settings (
	key   TEXT PRIMARY KEY,
	value TEXT NOT NULL
) STRICT;
INSERT INTO settings VALUES ('listen', '127.0.0.1:5253');
CREATE TABLE sessions (
	id             TEXT PRIMARY KEY,
	name           TEXT,
	backend        TEXT NOT NULL,
	state          TEXT NOT NULL,
	pid            INTEGER,
	holder_pid     INTEGER,
	cwd            TEXT NOT NULL,
	project        TEXT,
	working_copy   TEXT,
	shell          TEXT NOT NULL,
	title          TEXT,
	exit_code      INTEGER,
	initiator      TEXT NOT NULL,
	agent          TEXT, -- JSON
	size_cols      INTEGER NOT NULL,
	size_rows      INTEGER NOT NULL,
	resumed_from   TEXT,
	created_at     INTEGER NOT NULL,
	last_output_at INTEGER,
	ended_at       INTEGER,
	boot_id        TEXT NOT NULL,
	shell_start    INTEGER NOT NULL,
	holder_start   INTEGER NOT NULL,
	last_record    INTEGER NOT NULL,
	killed         INTEGER NOT NULL,
	settled_at     INTEGER -- null while live; retention counts from it
) STRICT;
INSERT INTO sessions VALUES ('1aaaaaaa', 'build', 'native', 'exited', 10, 9, '/src', 'p', 'w', '/bin/sh', '日本語', 0, 'agent', '{"provider":"claude","session":"s","surface":"cli","source":"hook","state":"done"}', 80, 24, '0aaaaaaa', 1767312060000000007, 1767312120000000007, 1767312180000000007, 'boot', 5, 4, 1099511627776, 1, 1767312180000000007);
CREATE INDEX sessions_by_end ON sessions (settled_at);
CREATE INDEX sessions_by_name ON sessions (name, settled_at) WHERE name IS NOT NULL;
CREATE TABLE commands (
	n           INTEGER PRIMARY KEY, -- orders commands that started together
	id          TEXT NOT NULL UNIQUE,
	session_id  TEXT NOT NULL,
	text        TEXT NOT NULL,
	cwd         TEXT NOT NULL,
	state       TEXT NOT NULL,
	exit_code   INTEGER,
	started_at  INTEGER NOT NULL,
	finished_at INTEGER,
	source      TEXT NOT NULL,
	agent       TEXT, -- JSON
	provider    TEXT,
	settled_at  INTEGER, -- null while running; retention counts from it
	runner      TEXT     -- the name of the runner that this is copied from; id is then NODE_ID:ID
) STRICT;
INSERT INTO commands VALUES (1, 'c', '1aaaaaaa', CAST(x'6100620aff' AS TEXT), '/src', 'finished', 3, 1767312060000000007, 1767312120000000007, 'exec', '{"provider":"claude","session":"s","surface":"cli","source":"hook","state":"done"}', 'claude', 1767312120000000007, NULL);
CREATE INDEX commands_by_start ON commands (started_at);
CREATE INDEX commands_by_session ON commands (session_id, started_at);
CREATE INDEX commands_by_provider ON commands (provider, started_at) WHERE provider IS NOT NULL;
CREATE INDEX commands_failed ON commands (started_at) WHERE exit_code <> 0;
CREATE INDEX commands_by_end ON commands (settled_at);
CREATE TABLE events (
	seq        INTEGER PRIMARY KEY AUTOINCREMENT,
	time       INTEGER NOT NULL,
	type       TEXT NOT NULL,
	session_id TEXT,
	data       TEXT NOT NULL, -- JSON, without the command's text
	text       TEXT           -- which has a retention of its own
) STRICT;
INSERT INTO events VALUES (1, 1767312120000000007, 'command.finished', '1aaaaaaa', '{"command_id":"c","exit_code":3}', 'make');
CREATE INDEX events_by_time ON events (time);
CREATE INDEX events_by_session ON events (session_id);
CREATE INDEX events_with_text ON events (time) WHERE text IS NOT NULL;
CREATE TABLE processes (
	session_id TEXT NOT NULL,
	pid        INTEGER NOT NULL,
	start      INTEGER NOT NULL,
	ppid       INTEGER NOT NULL,
	name       TEXT NOT NULL,
	args       TEXT NOT NULL, -- JSON
	foreground INTEGER NOT NULL,
	seen_at    INTEGER NOT NULL,
	gone_at    INTEGER,
	PRIMARY KEY (session_id, pid, start)
) STRICT;
INSERT INTO processes VALUES ('1aaaaaaa', 11, 6, 10, 'make', '["make","a b"]', 1, 1767312060000000007, NULL);
CREATE INDEX processes_open ON processes (session_id) WHERE gone_at IS NULL;
CREATE INDEX processes_by_end ON processes (gone_at) WHERE gone_at IS NOT NULL;
CREATE TABLE outputs (
	session_id TEXT PRIMARY KEY,
	text       TEXT NOT NULL
) STRICT;
INSERT INTO outputs VALUES ('1aaaaaaa', 'done' || char(10) || '');
CREATE TABLE attributions (
	id   TEXT PRIMARY KEY, -- a session's or a command's
	data TEXT NOT NULL     -- JSON
) STRICT;
CREATE TRIGGER command_purged AFTER DELETE ON commands BEGIN DELETE FROM attributions WHERE id = old.id; END;
CREATE TRIGGER session_purged AFTER DELETE ON sessions BEGIN DELETE FROM attributions WHERE id = old.id; END;
INSERT INTO attributions VALUES ('c', '{"initiator":"agent","reason":"why","evidence":[{"kind":"hook","detail":"seen","won":true}]}');
CREATE TABLE hosts (
	name          TEXT PRIMARY KEY,
	target        TEXT NOT NULL,
	lake          TEXT NOT NULL,
	fingerprint   TEXT NOT NULL,
	relay         INTEGER NOT NULL,
	forward_agent INTEGER NOT NULL,
	clipboard     INTEGER NOT NULL
) STRICT;
CREATE TABLE invites (
	fingerprint TEXT PRIMARY KEY,
	expires_at  INTEGER NOT NULL,
	uses        INTEGER NOT NULL,
	runners     TEXT NOT NULL -- JSON: a digest of each one's ticket
) STRICT;
INSERT INTO hosts VALUES ('box', 'lake://box', '~/lake', 'SHA256:x', 1, 1, 1);
CREATE TABLE archived (session_id TEXT PRIMARY KEY) STRICT;
CREATE TRIGGER archived_purged AFTER DELETE ON sessions BEGIN DELETE FROM archived WHERE session_id = old.id; END;
CREATE TABLE projects (
	path      TEXT PRIMARY KEY,
	name      TEXT NOT NULL,
	last_seen INTEGER NOT NULL,
	trusted   TEXT NOT NULL,
	assigned  TEXT NOT NULL
) STRICT;
CREATE TABLE working_copies (
	path       TEXT PRIMARY KEY,
	project    TEXT NOT NULL,
	managed    INTEGER NOT NULL,
	own_branch INTEGER NOT NULL,
	base       TEXT NOT NULL,
	port       INTEGER NOT NULL,
	preview    TEXT NOT NULL,
	server     INTEGER NOT NULL,
	copies     TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO archived VALUES ('1aaaaaaa');
INSERT INTO projects VALUES ('/src', 'src', 1767312060000000007, 'digest', '/w');
INSERT INTO working_copies VALUES ('/w', '/src', 1, 1, 'main', 20001, 'demo', 3000, '["sum .env"]');
CREATE TABLE used_links (
	nonce      TEXT PRIMARY KEY,
	expires_at INTEGER NOT NULL
) STRICT;
INSERT INTO used_links VALUES ('used', 4102444800000000000);
