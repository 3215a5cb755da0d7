//! `casefile skill`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::{Context, REFUSED, print};
use crate::Result;
use crate::actions::skill;
use crate::skill::{Backups, Installable, Skill, State};

const TARGET_FAILED: u8 = 3;
const NO_LANGUAGE: u8 = 3;

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Put the skill where the coding agents find it
    #[command(after_help = "Exit codes: 0 done; 2 wrong usage or bad source; 3 a target failed.")]
    Install {
        /// Print what would be installed, and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        places: Places,
    },
    /// Say of each copy whether it is in sync, has drifted or is missing
    #[command(after_help = "Exit codes: 0 all in sync; 1 otherwise; 2 wrong usage or bad source.")]
    Sync {
        /// Then install, and exit as `install` does
        #[arg(long)]
        install: bool,
        #[command(flatten)]
        places: Places,
    },
    /// Show or choose the language in which the skill has agents reply
    #[command(subcommand)]
    Lang(Language),
}

#[derive(clap::Subcommand)]
pub(super) enum Language {
    /// Print the language, or exit with 3 if none is chosen
    Get,
    /// Choose a language unless one is chosen, and print the one in force
    Set {
        /// A code or a name, such as zh or Italiano
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        language: String,
        /// Replace an earlier choice
        #[arg(long)]
        force: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Places {
    /// The skill's folder, in place of the default ones; repeatable
    #[arg(long, value_name = "DIR")]
    target: Vec<PathBuf>,
    /// A folder with a SKILL.md of your own, in place of the built-in skill
    #[arg(long, value_name = "DIR")]
    source: Option<PathBuf>,
    /// Set up this project instead of your home: the protocol, a marked section in AGENTS.md
    /// (and in CLAUDE.md and GEMINI.md if they exist), and the skill in .agents and .claude
    #[arg(long)]
    project: bool,
}

type Items<'a> = [Box<dyn Installable + 'a>];

pub(super) fn run(action: Action, context: &Context) -> Result<ExitCode> {
    let places = match &action {
        Action::Lang(job) => return language(job, context),
        Action::Install { places, .. } | Action::Sync { places, .. } => places,
    };
    let skill = match &places.source {
        Some(folder) => Skill::read(&context.resolve(folder))?,
        None => Skill::built_in(),
    };
    let targets = places.target.iter().map(|target| context.resolve(target)).collect();
    let project = places.project.then(|| context.project_root());
    let items = &skill::items(&skill, targets, project, &context.home, |it| context.locate(it));
    match action {
        Action::Install { dry_run: true, .. } => {
            items.iter().try_for_each(|item| announce(&**item)).map(|()| ExitCode::SUCCESS)
        }
        Action::Sync { install: false, .. } => compare(items),
        Action::Sync { .. } => compare(items).and_then(|_| install(items, context)),
        _ => install(items, context),
    }
}

fn language(job: &Language, context: &Context) -> Result<ExitCode> {
    let base = context.path_var("XDG_CONFIG_HOME").unwrap_or_else(|| context.home.join(".config"));
    let in_force = match job {
        Language::Get => skill::language(&base, None, false)?,
        Language::Set { language, force } => {
            skill::language(&base, Some(language.clone()), *force)?
        }
    };
    match in_force {
        Some(language) => print::out(language + "\n").map(|()| ExitCode::SUCCESS),
        None => Ok(ExitCode::from(NO_LANGUAGE)),
    }
}

fn announce(item: &dyn Installable) -> Result<()> {
    print::out(item.plan() + "\n")
}

fn install(items: &Items, context: &Context) -> Result<ExitCode> {
    let stamp = chrono::Local::now().format("%Y%m%d%H%M%S").to_string();
    let backups = Backups { folder: context.state_dir().join("backups"), stamp };
    for item in items {
        announce(&**item)?;
        let outcome = item.state().and_then(|state| match state {
            State::InSync => Ok(Some(("unchanged", item.place().to_owned()))),
            _ => Ok(item.install(&backups)?.map(|backup| ("backup", backup))),
        });
        match outcome {
            Ok(Some((word, path))) => print::out(format!("{word}: {}\n", path.display()))?,
            Ok(None) => {}
            Err(error) => {
                print::error(&error);
                return Ok(ExitCode::from(TARGET_FAILED));
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn compare(items: &Items) -> Result<ExitCode> {
    let mut all_in_sync = true;
    for item in items {
        let state = item.state().inspect_err(print::error).unwrap_or(State::Drift);
        all_in_sync &= state == State::InSync;
        print::out(format!("{state}: {}\n", item.place().display()))?;
    }
    Ok(if all_in_sync { ExitCode::SUCCESS } else { ExitCode::from(REFUSED) })
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use pulldown_cmark::Event;

    use crate::cli::Cli;
    use crate::skill::{POINTER, PROTOCOL, SKILL};

    /// Each code span and each line of a code block that calls casefile.
    fn commands_in(text: &str) -> Vec<Vec<String>> {
        let (mut code, mut is_in_block) = (Vec::new(), false);
        for event in pulldown_cmark::Parser::new(text) {
            match event {
                Event::Start(pulldown_cmark::Tag::CodeBlock(_)) => is_in_block = true,
                Event::End(pulldown_cmark::TagEnd::CodeBlock) => is_in_block = false,
                Event::Text(lines) if is_in_block => code.push(lines),
                Event::Code(span) => code.push(span),
                _ => {}
            }
        }
        let calls = code.iter().flat_map(|it| it.lines()).filter(|it| it.starts_with("casefile"));
        calls.map(|line| shlex::split(line).expect(line)).collect()
    }

    #[test]
    fn every_command_that_agents_are_taught_parses() {
        for (text, at_least) in [(SKILL, 20), (PROTOCOL, 10), (POINTER, 5)] {
            let commands = commands_in(text);
            assert!(commands.len() >= at_least, "{commands:?}");
            for words in commands {
                let cli =
                    Cli::try_parse_from(&words).unwrap_or_else(|it| panic!("{words:?}: {it}"));
                // A misspelt command would pass for the path of a log.
                assert!(cli.paths.is_empty(), "{words:?}");
            }
        }
    }

    #[test]
    fn the_description_fits_and_triggers_in_both_languages() {
        let description = SKILL.lines().find_map(|it| it.strip_prefix("description: ")).unwrap();
        assert!(description.chars().count() <= 1024);
        // Either would end a plain YAML value.
        assert!(!description.contains(": ") && !description.contains(" #"));
        assert!(["handover", "review", "交接", "审查"].iter().all(|it| description.contains(it)));
    }
}
