//! What the program prints of itself: completions and the man page, from `--help`, and its notices.

use std::process::ExitCode;

use clap::CommandFactory;

use super::{Cli, print};
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell to print completions for
    shell: clap_complete::Shell,
}

pub(super) fn completions(args: Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "casefile", &mut script);
    print::out(script).map(|()| ExitCode::SUCCESS)
}

/// One page for the program and all its commands.
pub(super) fn man_page() -> Result<ExitCode> {
    let mut page = Vec::new();
    let mut write = || -> std::io::Result<()> {
        let commands = all_commands();
        clap_mangen::Man::new(commands[0].clone()).render(&mut page)?;
        for command in &commands[1..] {
            let (man, mut section) = (clap_mangen::Man::new(command.clone()), Vec::new());
            man.render_synopsis_section(&mut section)?;
            man.render_description_section(&mut section)?;
            man.render_options_section(&mut section)?;
            page.extend(
                format!(".SH \"{}\"\n", command.get_bin_name().unwrap_or_default().to_uppercase())
                    .bytes(),
            );
            page.extend(String::from_utf8_lossy(&section).replace(".SH ", ".SS ").bytes());
        }
        Ok(())
    };
    write().map_err(|cause| Error::new(format!("cannot render the man page: {cause}")))?;
    print::out(page).map(|()| ExitCode::SUCCESS)
}

/// What the licences of the syntax grammars, which are compiled in, ask to be passed on.
pub(super) fn notices() -> Result<ExitCode> {
    print::out(two_face::acknowledgement::listing().to_md()).map(|()| ExitCode::SUCCESS)
}

/// The program and its visible commands, each before its own subcommands.
fn all_commands() -> Vec<clap::Command> {
    let mut program = Cli::command().term_width(100);
    program.build();
    let (mut commands, mut waiting) = (Vec::new(), vec![program]);
    while let Some(command) = waiting.pop() {
        let children = command
            .get_subcommands()
            .filter(|child| !child.is_hide_set() && child.get_name() != "help");
        waiting.extend(children.cloned().collect::<Vec<_>>().into_iter().rev());
        commands.push(command);
    }
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    const PREFACE: &str = "# Command reference\n\nGenerated from `--help`. After a change to a flag, run `UPDATE_REFERENCE=1 cargo test reference`.\n";

    #[test]
    fn the_reference_is_the_help_of_every_command() {
        let section = |mut command: clap::Command| {
            let help = command.render_help().to_string();
            let help: String = help.lines().map(|line| format!("{}\n", line.trim_end())).collect();
            format!("\n## {}\n\n```text\n{help}```\n", command.get_bin_name().unwrap_or("casefile"))
        };
        let reference =
            PREFACE.to_owned() + &all_commands().into_iter().map(section).collect::<String>();
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
        if std::env::var_os("UPDATE_REFERENCE").is_some() {
            std::fs::write(path, &reference).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == reference,
            "docs/reference.md is stale: see its first lines"
        );
    }
}
