//! Reads the tables of sessions, and no other: the same file holds the user's credentials.
//!
//! The client changes rows in place while it runs, so each job here is one transaction.

use std::collections::VecDeque;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use memchr::memmem;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::fault::{Fault, newer};
use crate::client::{Address, Client};
use crate::extract::reader::{Candidate, Role};
use crate::{Result, files};

pub(super) const MAGIC: &[u8] = b"SQLite format 3\0";
/// How long another program may hold the database locked.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
/// Starts the name of the agent that `review` and `ask` define to be read-only.
const OWN_AGENT: &str = "casefile-";

/// The tables of one generation.
#[derive(Clone, Copy)]
struct Tables {
    sessions: &'static str,
    messages: &'static str,
    /// What a message's id, type and data are selected as, and ordered by.
    columns: &'static str,
    order: &'static [&'static str],
    parts: &'static str,
    part_order: &'static str,
    /// Those that hold calls.
    searched: &'static [&'static str],
}

const GENERATIONS: [Tables; 2] = [
    Tables {
        sessions: "session",
        messages: "message",
        // A prompt's row also sums up its turn, at times with the whole of each changed file.
        columns: "id, '', iif(octet_length(data) > 1e5 AND json_valid(data), \
                  json_remove(data, '$.summary.diffs'), data)",
        order: &["time_created", "id"],
        parts: "part",
        part_order: "id",
        searched: &["part"],
    },
    Tables {
        sessions: "session_v2",
        messages: "session_message",
        columns: "id, type, data",
        order: &["seq"],
        parts: "session_part",
        part_order: "ordinal",
        searched: &["session_part", "session_message"],
    },
];

pub(super) struct Database<'p> {
    path: &'p Path,
    connection: Connection,
    /// Views do not count, since one could show any table under any name.
    tables: FxHashSet<String>,
}

/// Does `work` on the database as it is at one moment.
pub(super) fn read<T>(path: &Path, work: impl FnOnce(&Database) -> Result<T, Fault>) -> Result<T> {
    let opened = Database::open(path, "").or_else(|fault| match fault.code() {
        // A reader has to make the write-ahead log if there is none, and a sandbox forbids that.
        // But then no client is running, and the file is all there is.
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) if !has_wal(path) => {
            Database::open(path, "?immutable=1")
        }
        _ => Err(fault),
    });
    opened
        .and_then(|database| work(&database))
        .map_err(|fault| fault.explained(path, has_wal(path)))
}

fn has_wal(database: &Path) -> bool {
    let mut wal = files::real_path(database).into_os_string();
    wal.push("-wal");
    Path::new(&wal).exists()
}

impl<'p> Database<'p> {
    fn open(path: &'p Path, options: &str) -> Result<Self, Fault> {
        let real = path.canonicalize().ok().filter(|it| it.is_file());
        let real = real.ok_or_else(|| Fault::Other("it is not a regular file".into()))?;
        let real = percent_encode(real.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(format!("file:{real}{options}"), flags)?;
        connection.busy_timeout(LOCK_TIMEOUT)?;
        connection.execute_batch("PRAGMA trusted_schema = OFF; BEGIN")?;
        let tables = connection
            .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        let database = Self { path, connection, tables };
        database.refusal().map_or(Ok(database), |what| Err(Fault::Other(what)))
    }

    /// An upgrade leaves the old tables behind, so they may not be read in the place of new ones.
    fn refusal(&self) -> Option<String> {
        let generation = |name: &str| name.strip_prefix("session_v")?.parse::<usize>().ok();
        let unknown =
            self.tables.iter().filter(|it| generation(it) > Some(GENERATIONS.len())).max();
        let incomplete =
            GENERATIONS.iter().find(|it| self.has(it.sessions) && !self.has(it.messages));
        let is_opencodes = self.has("project") && self.has("migration");
        match (unknown, incomplete, self.generations().next()) {
            (Some(table), ..) => Some(newer(&format!("it has the table {table}"))),
            (_, Some(tables), _) if is_opencodes => {
                Some(newer(&format!("it lacks the table {}", tables.messages)))
            }
            (.., None) if is_opencodes => Some(newer("it has no known table of sessions")),
            (.., None) if !self.tables.is_empty() => Some("it is not OpenCode's".into()),
            _ => None,
        }
    }

    fn has(&self, table: &str) -> bool {
        self.tables.contains(table)
    }

    fn generations(&self) -> impl Iterator<Item = Tables> {
        GENERATIONS.into_iter().filter(|it| self.has(it.sessions) && self.has(it.messages))
    }

    /// The tables in which a session went on last: 1.x can still be run after an upgrade.
    fn tables_of(&self, id: &str) -> Result<Tables, Fault> {
        let mut found = Vec::new();
        for tables in self.generations() {
            let query = format!("SELECT time_updated FROM {} WHERE id = ?1", tables.sessions);
            let time = self.connection.query_row(&query, [id], |row| Ok(number(row, 0)));
            found.extend(time.optional()?.map(|time| (time, tables)));
        }
        let last = found.into_iter().max_by_key(|(time, _)| *time);
        last.map(|(_, tables)| tables)
            .ok_or_else(|| Fault::Other(format!("it has no session {id}")))
    }

    /// Those whose ids start with `prefix`, newest first, without subagents'.
    pub(super) fn sessions(&self, prefix: &str) -> Result<Vec<Candidate>, Fault> {
        let mut found = Vec::new();
        for Tables { sessions, messages, .. } in self.generations() {
            let agent = self.connection.prepare(&format!("SELECT agent FROM {sessions}"));
            let agent = if agent.is_ok() { "agent" } else { "''" };
            // The inner query keeps to the index of ids.
            let mut query = self.connection.prepare(&format!(
                "SELECT id, directory, time_updated, {agent},
                        EXISTS (SELECT 1 FROM {messages} WHERE session_id = {sessions}.id)
                 FROM {sessions}
                 WHERE rowid IN (SELECT rowid FROM {sessions} WHERE id LIKE ?1 || '%')
                   AND +parent_id IS NULL"
            ))?;
            let candidate = |row: &Row| {
                let (client, path) = (Client::OpenCode, self.path.to_owned());
                Ok(Candidate {
                    address: Address { client, path, id: text(row, 0) },
                    cwd: text(row, 1),
                    time: number(row, 2),
                    read_only: text(row, 3).starts_with(OWN_AGENT),
                    role: if number(row, 4) == 0 { Role::Empty } else { Role::Session },
                    ..Candidate::default()
                })
            };
            found.extend(query.query_map([prefix], candidate)?.collect::<Result<Vec<_>, _>>()?);
        }
        found.sort_by_key(|it| it.time);
        let mut ids = FxHashSet::default();
        Ok(found.into_iter().rev().filter(|it| ids.insert(it.address.id.clone())).collect())
    }

    /// A session, then its subagents' at any depth.
    fn family(&self, id: &str, Tables { sessions, .. }: Tables) -> Result<Vec<String>, Fault> {
        let mut query = self.connection.prepare(&format!(
            "WITH RECURSIVE family (id) AS (
                 SELECT ?1 UNION SELECT it.id FROM {sessions} it JOIN family ON parent_id = family.id)
             SELECT id FROM family"
        ))?;
        let ids = query.query_map([id], |row| Ok(text(row, 0)))?;
        Ok(ids.collect::<Result<_, _>>()?)
    }

    /// Whether `test` holds for any row that may have a call of a session or of its subagents.
    pub(super) fn any_row(&self, id: &str, test: &dyn Fn(&[u8]) -> bool) -> Result<bool, Fault> {
        let tables = self.tables_of(id)?;
        let family = self.family(id, tables)?;
        for table in tables.searched.iter().filter(|it| self.has(it)) {
            let mut query = self
                .connection
                .prepare(&format!("SELECT data FROM {table} WHERE session_id = ?1"))?;
            for member in &family {
                let mut rows = query.query([member])?;
                while let Some(row) = rows.next()? {
                    if test(bytes(row, 0)) {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// When the last call that is still running was written, in a session or in its subagents.
    pub(super) fn waiting_since(&self, id: &str) -> Result<Option<i64>, Fault> {
        let tables @ Tables { messages, order, parts, .. } = self.tables_of(id)?;
        let order = order.join(" DESC, ");
        // The user may have typed a few prompts since. A command in the background reads as running
        // for ever, but its message is completed.
        let last = format!(
            "SELECT id FROM
                 (SELECT id, data FROM {messages} WHERE session_id = ?1 ORDER BY {order} DESC LIMIT 8)
             WHERE iif(json_valid(data), data ->> '$.time.completed' IS NULL, 0)"
        );
        let mut latest = None;
        for (table, key) in [(messages, "id"), (parts, "message_id")] {
            let query = format!(
                r#"SELECT max(time_updated) FROM {table}
                   WHERE {key} IN ({last}) AND instr(data, '"status":"running"')"#
            );
            for member in self.family(id, tables)?.iter().filter(|_| self.has(table)) {
                latest = latest.max(self.connection.query_row(&query, [member], |row| row.get(0))?);
            }
        }
        Ok(latest)
    }

    /// Writes a session and then each of its subagents' as an export has them, a record a line.
    pub(super) fn write_lines(&self, id: &str, out: &mut impl Write) -> Result<(), Fault> {
        let tables @ Tables { sessions, messages, columns, order, parts, part_order, .. } =
            self.tables_of(id)?;
        let prepare = |query: String| self.connection.prepare(&query);
        let mut heading = prepare(format!(
            "SELECT directory, version, revert FROM {sessions}
             WHERE id = ?1 AND (id = ?2 OR parent_id NOT NULL)"
        ))?;
        let order = order.join(", ");
        let mut messages = prepare(format!(
            "SELECT {columns} FROM {messages} WHERE session_id = ?1 ORDER BY {order}"
        ))?;
        let query = format!("SELECT data FROM {parts} WHERE message_id = ?1 ORDER BY {part_order}");
        let mut parts = self.has(parts).then(|| prepare(query)).transpose()?;

        let mut waiting = VecDeque::from(self.family(id, tables)?);
        let (mut written, mut line) = (FxHashSet::default(), Vec::new());
        while let Some(member) = waiting.pop_front() {
            let info = |row: &Row| {
                let undone = serde_json::from_slice::<Value>(bytes(row, 2)).unwrap_or_default();
                let revert = json!({"messageID": undone["messageID"]});
                let (id, directory, version) = (&member, text(row, 0), text(row, 1));
                Ok(json!({"id": id, "directory": directory, "version": version, "revert": revert}))
            };
            let info = heading.query_row([&*member, id], info).optional()?;
            let Some(info) = info.filter(|_| written.insert(member.clone())) else { continue };
            writeln!(out, r#"{{"info":{info},"messages":[]}}"#)?;
            let mut rows = messages.query([&member])?;
            while let Some(message) = rows.next()? {
                let [key, kind] = [0, 1].map(|column| text(message, column));
                line.clear();
                write!(line, r#"{{"id":{},"type":{},"info":"#, json!(key), json!(kind))?;
                line.extend(bytes(message, 2).iter().chain(br#","parts":["#));
                if let Some(parts) = &mut parts {
                    let mut rows = parts.query([key])?;
                    while let Some(part) = rows.next()? {
                        line.extend_from_slice(bytes(part, 0));
                        line.push(b',');
                    }
                    line.pop_if(|last| *last == b',');
                }
                // A fork's calls name the subagents of the session that it was copied from.
                waiting.extend(sessions_named(&line));
                for piece in line.split(|&byte| byte == b'\n') {
                    out.write_all(piece)?;
                }
                out.write_all(b"]}\n")?;
            }
        }
        Ok(())
    }
}

fn sessions_named(json: &[u8]) -> impl Iterator<Item = String> {
    memmem::find_iter(json, br#""sessionI"#).filter_map(|at| {
        let mut pieces = json[at..].split(|&byte| byte == b'"');
        let id = pieces.nth(3).filter(|id| id.starts_with(b"ses_"))?;
        Some(String::from_utf8_lossy(id).into_owned())
    })
}

/// A value of another type reads as nothing.
fn bytes<'r>(row: &'r Row, column: usize) -> &'r [u8] {
    row.get_ref(column).ok().and_then(|it| it.as_bytes().ok()).unwrap_or_default()
}

fn text(row: &Row, column: usize) -> String {
    String::from_utf8_lossy(bytes(row, column)).into_owned()
}

fn number(row: &Row, column: usize) -> i64 {
    row.get(column).unwrap_or_default()
}
