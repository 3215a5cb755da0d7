//! The coding clients: one row of facts for each.

use std::fmt;
use std::path::{Path, PathBuf};

/// A client whose logs casefile reads.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Client {
    #[default]
    Claude,
    Codex,
    Gemini,
    OpenCode,
    Copilot,
    Pi,
}

/// What casefile knows of a client, whether or not it reads its logs.
pub(crate) struct Profile {
    /// `None` if its logs are not read.
    pub client: Option<Client>,
    /// Its name in JSON and on the command line.
    pub key: &'static str,
    /// The product's name.
    pub title: &'static str,
    /// What its agent is called in a handover or a lane.
    pub agent_name: &'static str,
    /// What else people call it, in lower case.
    pub aliases: &'static [&'static str],
    /// Where it keeps its settings and logs.
    pub home: Option<Home>,
    /// The folder in its home under which its logs lie.
    pub log_folder: &'static str,
    /// The variables for another such folder, and for a pattern in its place.
    pub log_folder_variable: Option<&'static str>,
    pub log_glob_variable: Option<&'static str>,
    /// Names the one file that holds all its sessions, as a path from that folder. Only a client
    /// that keeps a database has one.
    pub database_variable: Option<&'static str>,
    /// The home in whose `skills` folder it gets its own copy. Codex reads Gemini's.
    pub skill_home: Option<Home>,
    /// Its own such home, which it needs only if `~/.agents` gets no copy.
    pub spare_skill_home: Option<Home>,
    /// Where it finds a project's skills.
    pub project_skills: Option<&'static str>,
    /// Its folder in a project.
    pub project_folder: Option<&'static str>,
    /// What it writes in a project by itself, with no edit in its log.
    pub own_files: &'static [&'static str],
    /// The file in a project that it takes instructions from.
    pub instruction_file: &'static str,
    /// Tells the commands that it runs the id of their session.
    pub session_variable: Option<&'static str>,
    /// Tells them the path of its log.
    pub log_variable: Option<&'static str>,
    /// Tells them only that this client runs them, where they may get no id that names a log.
    pub presence_variable: Option<&'static str>,
    /// Also tell a command that this client runs it.
    pub other_variables: &'static [&'static str],
    /// It writes its log in batches, so the agent's latest steps may be missing for a moment.
    pub batches_log: bool,
}

/// A folder in or below the one that a variable names, which otherwise lies in the user's home.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    pub variable: &'static str,
    pub default: &'static str,
    pub below: &'static str,
}

const CLAUDE_HOME: Home = Home::new("CLAUDE_CONFIG_DIR", ".claude");
const GEMINI_HOME: Home = Home { variable: "GEMINI_CLI_HOME", default: "", below: ".gemini" };
const COPILOT_HOME: Home = Home::new("COPILOT_HOME", ".copilot");
const PI_HOME: Home = Home::new("PI_CODING_AGENT_DIR", ".pi/agent");

const BLANK: Profile = Profile {
    client: None,
    key: "",
    title: "",
    agent_name: "",
    aliases: &[],
    home: None,
    log_folder: "",
    log_folder_variable: None,
    log_glob_variable: None,
    database_variable: None,
    skill_home: None,
    spare_skill_home: None,
    project_skills: None,
    project_folder: None,
    own_files: &[],
    instruction_file: "AGENTS.md",
    session_variable: None,
    log_variable: None,
    presence_variable: None,
    other_variables: &[],
    batches_log: false,
};

/// Skills are installed in this order.
pub(crate) static PROFILES: [Profile; 8] = [
    Profile {
        client: Some(Client::Codex),
        key: "codex",
        title: "Codex",
        agent_name: "Codex",
        aliases: &["openai codex", "codex cli"],
        home: Some(Home::new("CODEX_HOME", ".codex")),
        log_glob_variable: Some("TRIO_CODEX_GLOB"),
        project_skills: Some(".agents/skills"),
        project_folder: Some(".codex"),
        session_variable: Some("CODEX_THREAD_ID"),
        other_variables: &["CODEX_SESSION_ID"],
        ..BLANK
    },
    Profile {
        client: Some(Client::Gemini),
        key: "gemini",
        title: "Gemini CLI",
        agent_name: "Gemini",
        aliases: &["gemini cli"],
        home: Some(GEMINI_HOME),
        spare_skill_home: Some(GEMINI_HOME),
        log_folder: "tmp",
        skill_home: Some(Home::new("AGENTS_HOME", ".agents")),
        project_folder: Some(".gemini"),
        instruction_file: "GEMINI.md",
        presence_variable: Some("GEMINI_CLI"),
        ..BLANK
    },
    Profile {
        key: "grok",
        title: "Grok Build",
        agent_name: "Grok",
        aliases: &["grok build", "grok cli"],
        skill_home: Some(Home::new("GROK_HOME", ".grok")),
        ..BLANK
    },
    Profile {
        client: Some(Client::Claude),
        key: "claude",
        title: "Claude Code",
        agent_name: "Claude",
        aliases: &["claude code", "anthropic claude"],
        home: Some(CLAUDE_HOME),
        log_folder: "projects",
        log_folder_variable: Some("TRIO_CC_DIR"),
        skill_home: Some(CLAUDE_HOME),
        project_skills: Some(".claude/skills"),
        project_folder: Some(".claude"),
        own_files: &[".claude/settings.local.json"],
        instruction_file: "CLAUDE.md",
        session_variable: Some("CLAUDE_CODE_SESSION_ID"),
        other_variables: &["CLAUDECODE"],
        batches_log: true,
        ..BLANK
    },
    Profile {
        client: Some(Client::OpenCode),
        key: "opencode",
        title: "OpenCode",
        agent_name: "OpenCode",
        aliases: &["open code"],
        home: Some(Home { variable: "XDG_DATA_HOME", default: ".local/share", below: "opencode" }),
        database_variable: Some("OPENCODE_DB"),
        spare_skill_home: Some(Home {
            variable: "XDG_CONFIG_HOME",
            default: ".config",
            below: "opencode",
        }),
        project_folder: Some(".opencode"),
        session_variable: Some("OPENCODE_SESSION_ID"),
        presence_variable: Some("OPENCODE"),
        ..BLANK
    },
    Profile {
        client: Some(Client::Copilot),
        key: "copilot",
        title: "Copilot CLI",
        agent_name: "Copilot",
        aliases: &["copilot cli", "github copilot", "github copilot cli"],
        home: Some(COPILOT_HOME),
        spare_skill_home: Some(COPILOT_HOME),
        log_folder: "session-state",
        project_folder: Some(".copilot"),
        session_variable: Some("COPILOT_AGENT_SESSION_ID"),
        presence_variable: Some("COPILOT_CLI"),
        batches_log: true,
        ..BLANK
    },
    Profile {
        client: Some(Client::Pi),
        key: "pi",
        title: "Pi",
        agent_name: "Pi",
        aliases: &["pi coding agent"],
        home: Some(PI_HOME),
        spare_skill_home: Some(PI_HOME),
        log_folder: "sessions",
        log_folder_variable: Some("PI_CODING_AGENT_SESSION_DIR"),
        project_folder: Some(".pi"),
        session_variable: Some("PI_SESSION_ID"),
        log_variable: Some("PI_SESSION_FILE"),
        other_variables: &["PI_CODING_AGENT"],
        ..BLANK
    },
    Profile {
        key: "antigravity",
        title: "Antigravity",
        agent_name: "Antigravity",
        aliases: &[
            "agy",
            "antigravity ide",
            "antigravity app",
            "antigravity cli",
            "antigravity 2.0",
        ],
        ..BLANK
    },
];

impl Client {
    pub(crate) const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::Gemini, Self::OpenCode, Self::Copilot, Self::Pi];

    pub(crate) fn profile(self) -> &'static Profile {
        PROFILES.iter().find(|it| it.client == Some(self)).expect("each client has a row")
    }

    pub(crate) fn key(self) -> &'static str {
        self.profile().key
    }

    pub(crate) fn home(self) -> Home {
        self.profile().home.expect("a client whose logs are read has a home")
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.profile().title)
    }
}

impl Profile {
    /// The client with this key or alias, in any letter case.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        let is_name = |spelling: &&str| spelling.eq_ignore_ascii_case(name);
        PROFILES.iter().find(|it| is_name(&it.key) || it.aliases.iter().any(is_name))
    }
}

impl Home {
    const fn new(variable: &'static str, default: &'static str) -> Self {
        Self { variable, default, below: "" }
    }

    /// `path_in` gives the path that a variable holds.
    pub(crate) fn resolve(
        self,
        user_home: &Path,
        path_in: impl Fn(&str) -> Option<PathBuf>,
    ) -> PathBuf {
        let mut home = path_in(self.variable).unwrap_or_else(|| user_home.join(self.default));
        home.extend(Path::new(self.below));
        home
    }
}

/// The variables that name a caller's session. A child that inherited them would take that log
/// for its own.
pub(crate) fn caller_variables() -> impl Iterator<Item = &'static str> {
    PROFILES.iter().flat_map(|it| {
        let telling = [it.session_variable, it.log_variable, it.presence_variable];
        telling.into_iter().flatten().chain(it.other_variables.iter().copied())
    })
}

/// Whether a folder with this name is some client's own.
pub(crate) fn is_client_folder(name: &str) -> bool {
    PROFILES.iter().any(|it| it.project_folder == Some(name))
}

/// Which session is meant. The path alone does not tell, since one database holds many.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub client: Client,
    pub path: PathBuf,
    /// The client's own id for it; empty if neither the log nor its name has one.
    pub id: String,
}

impl Address {
    /// A file of any client. Its content will tell the rest.
    pub(crate) fn of_file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    /// Its id where the path alone does not tell the session, else nothing.
    pub(crate) fn id_in_file(&self) -> &str {
        if self.client.profile().database_variable.is_some() { &self.id } else { "" }
    }

    /// Whether its id starts like this, in any letter case.
    pub(crate) fn has_id_like(&self, prefix: &str) -> bool {
        self.id.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix))
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.path == other.path && self.id_in_file() == other.id_in_file()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id_in_file() {
            "" => write!(f, "{}", self.path.display()),
            id => write!(f, "{} (session {id})", self.path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_client_has_a_row_whose_key_is_its_name_in_json() {
        for client in Client::ALL {
            assert_eq!(serde_json::json!(client), client.key());
            let home = client.home().resolve(Path::new("/home/dev"), |_| None);
            assert!(home.to_string_lossy().starts_with("/home/dev/."), "{client}");
        }
        assert_eq!(PROFILES.iter().filter_map(|it| it.client).count(), Client::ALL.len());
    }

    #[test]
    fn no_name_stands_for_two_clients() {
        for profile in &PROFILES {
            for name in
                [profile.key, profile.title, profile.agent_name].iter().chain(profile.aliases)
            {
                assert_eq!(Profile::named(name).map(|it| it.key), Some(profile.key), "{name}");
            }
        }
    }
}
