//! Turns an agent's entry and a request into a command line.

use std::io::Write;
use std::path::Path;

use tempfile::TempPath;

use super::entry::{Agent, Entry, Invocation, PromptMode, Word, Words};
use super::request::{Access, Host, Request};
use super::{claude, codex, event_reader, outside};
use crate::client::Client;
use crate::relay::launch::Launch;
use crate::relay::text::{Placeholders, quote};
use crate::{Error, Result, files};

/// Linux takes no single argument above 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;

pub(super) fn build(
    agent: &Agent,
    request: &Request,
    host: &Host,
    scratch: &mut Vec<TempPath>,
) -> Result<Launch> {
    let entry = &agent.entry;
    let mut values = placeholders(agent, request, host);
    let wants_file = entry.prompt_mode == PromptMode::File || entry.mentions("{prompt_file}");
    let prompt_file =
        if wants_file { write_temporary(request.prompt, scratch)? } else { String::new() };
    values.0.push(("{prompt_file}", prompt_file.clone()));

    let mut access = agent.effective(request.access);
    let env = [host.env.clone(), environment(entry, access, &values)?].concat();
    let home = |client: Client| match env.iter().rfind(|(name, _)| name == client.home().variable) {
        Some((_, moved)) => request.workspace.join(moved),
        None => host.client_homes[&client].clone(),
    };
    // Codex gives a resumed session its old sandbox unless it is told another.
    let may_restore = request.old_access_may_differ && agent.is_codex();
    let imposed;
    if may_restore && matches!(access, Access::Usual) && !entry.sandbox_args.0.is_empty() {
        let mode = codex::usual_sandbox(&home(Client::Codex))?;
        (host.remark)(&format!("note: resuming with --sandbox {mode}"));
        values.0.insert(0, ("{sandbox}", mode.clone()));
        imposed = Access::Sandbox(mode);
        access = &imposed;
    }
    let mut lists = [base(agent, request)?, permissions(agent, access)?];
    if entry.permission_args_position == "beforeBase" {
        lists.reverse();
    }
    let mut args: Vec<_> = lists.iter().flat_map(|words| values.fill_all(&words.0)).collect();
    let folder = entry.working_directory.as_ref().map(|folder| values.fill(folder));
    let mut folder =
        folder.map_or(request.workspace.into(), |folder| request.workspace.join(folder));
    match access {
        Access::ReadOnly(grants) if let Some(contents) = &entry.read_only_folder => {
            folder = outside::folder(agent, contents, request, host)?;
            for readable in grants.folders.iter().map(|it| &**it).chain([request.workspace]) {
                let value = Placeholders(vec![("{folder}", readable.to_string_lossy().into())]);
                args.extend(value.fill_all(&entry.folder_args.0));
            }
        }
        Access::ReadOnly(_) if agent.is_codex() => {
            args.extend(codex::read_only_args(&home(Client::Codex), request.workspace)?);
        }
        Access::ReadOnly(grants) if agent.is_claude() => {
            let settings = claude::read_only_settings(&home(Client::Claude), request.workspace)?;
            args.extend(claude::read_only_args(&write_temporary(&settings, scratch)?, grants));
        }
        _ => {}
    }
    for (flag, value, words) in [
        ("model", &host.model, &entry.model_args),
        ("reasoning", &host.reasoning, &entry.reasoning_args),
    ] {
        if value.is_some() && !entry.mentions(&format!("{{{flag}}}")) && words.0.is_empty() {
            let name = &agent.name;
            (host.remark)(&format!("warning: {name} has no {flag}Args: --{flag} is ignored"));
        }
        args.extend(value.iter().flat_map(|_| values.fill_all(&words.0)));
    }
    let mode = prompt_mode(agent, request.prompt);
    match (mode, &entry.prompt_args) {
        (PromptMode::Stdin, _) => {}
        (_, Some(words)) => args.extend(values.fill_all(&words.0)),
        (PromptMode::Argument, None) => args.push(request.prompt.to_owned()),
        (PromptMode::File, None) => args.push(prompt_file),
    }

    if !folder.is_dir() {
        return Err(Error::new(format!("the working directory {} is missing", folder.display())));
    }
    let mut program = values.fill(&entry.command);
    if entry.invocation == Invocation::Shell {
        let words: Vec<_> = [&program].into_iter().chain(&args).map(|word| quote(word)).collect();
        (program, args) = ("/bin/sh".to_owned(), vec!["-lc".to_owned(), words.join(" ")]);
    }
    let input = (mode == PromptMode::Stdin).then(|| request.prompt.to_owned());
    Ok(Launch { program: program.into(), args, folder, env, input })
}

fn base<'a>(agent: &'a Agent, request: &Request) -> Result<&'a Words> {
    match request.session {
        None => Ok(&agent.entry.new_args),
        // As an argument it could be a flag, and undo `--read-only`.
        Some(id) if event_reader::session_id(id).is_none() => {
            Err(Error::new(format!("{id:?} is no session id")).with_hint("pass --new-session"))
        }
        Some(_) if agent.can_resume() => Ok(&agent.entry.resume_args),
        Some(_) => Err(Error::new(format!("{} cannot resume: it has no resumeArgs", agent.name))),
    }
}

/// A limit that was asked for and cannot be set is refused.
fn permissions<'a>(agent: &'a Agent, access: &Access) -> Result<&'a Words> {
    static NONE: Words = Words(Vec::new());
    let Agent { name, entry, .. } = agent;
    match access {
        Access::Usual => Ok(&NONE),
        Access::FullAuto => Ok(&entry.full_auto_args),
        Access::ReadOnly(_) if !agent.can_be_read_only() => {
            let message = format!("{name} cannot be run read-only: it has no readOnlyArgs");
            let hint = "use another agent, or give this one readOnlyArgs in cli-agents.json";
            Err(Error::new(message).with_hint(hint))
        }
        Access::ReadOnly(_) => Ok(&entry.read_only_args),
        Access::Sandbox(_) if entry.sandbox_args.0.is_empty() && !entry.mentions("{sandbox}") => {
            Err(Error::new(format!("{name} cannot take --sandbox: it has no sandboxArgs")))
        }
        Access::Sandbox(_) => Ok(&entry.sandbox_args),
    }
}

/// Every built-in agent also reads standard input, which takes what an argument cannot.
fn prompt_mode(agent: &Agent, prompt: &str) -> PromptMode {
    let unfit = prompt.starts_with('-') || prompt.len() > LONGEST_ARGUMENT || prompt.contains('\0');
    if agent.built_in && unfit { PromptMode::Stdin } else { agent.entry.prompt_mode }
}

fn environment(
    entry: &Entry,
    access: &Access,
    values: &Placeholders,
) -> Result<Vec<(String, String)>> {
    let full_auto =
        entry.full_auto_environment.iter().filter(|_| matches!(access, Access::FullAuto));
    let read_only =
        entry.read_only_environment.iter().filter(|_| matches!(access, Access::ReadOnly(_)));
    let plain = entry.environment.iter().chain(full_auto).chain(read_only);
    let plain = plain.map(|(name, Word(value))| Ok((name.clone(), values.fill(value))));
    let from_files = entry.environment_files.iter().map(|(name, Word(path))| {
        let text = files::read_text(Path::new(&values.fill(path)), files::MB)?;
        Ok((name.clone(), text.trim_end_matches('\n').to_owned()))
    });
    plain.chain(from_files).collect()
}

/// Writes a private temporary file, and returns its path.
fn write_temporary(text: &str, scratch: &mut Vec<TempPath>) -> Result<String> {
    let file = tempfile::NamedTempFile::with_prefix("casefile-");
    let written = file.and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file));
    let file = written.map_err(|cause| Error::io("write", Path::new("a temporary file"), cause))?;
    let path = file.path().to_string_lossy().into_owned();
    scratch.push(file.into_temp_path());
    Ok(path)
}

fn placeholders(agent: &Agent, request: &Request, host: &Host) -> Placeholders {
    let sandbox = if let Access::Sandbox(mode) = request.access { mode } else { "" };
    Placeholders(vec![
        ("{agent}", agent.name.clone()),
        ("{skill_root}", agent.skill_root.to_string_lossy().into()),
        ("{workspace}", request.workspace.to_string_lossy().into()),
        ("{task}", request.task.into()),
        ("{prompt}", request.prompt.into()),
        ("{session}", request.session.unwrap_or_default().into()),
        ("{model}", host.model.clone().unwrap_or_default()),
        // An entry that has this outside `reasoningArgs` always needs a level.
        ("{reasoning}", host.reasoning.as_deref().unwrap_or("medium").into()),
        ("{sandbox}", sandbox.into()),
        ("{output}", request.output.to_string_lossy().into()),
    ])
}
