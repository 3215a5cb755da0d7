//! One call to an agent: from its entry in `cli-agents.json` to its redacted answer.

mod claude;
mod codex;
mod command;
mod entry;
mod event_reader;
mod output_part;
mod outside;
mod reasoning;
mod recorder;
mod reply;
mod request;
mod roster;
mod transcript;

pub(crate) use entry::Agent;
use recorder::Recorder;
pub(crate) use reply::Reply;
pub(crate) use request::{Access, Grants, Host, Request};
pub(crate) use roster::Roster;
pub(crate) use transcript::Transcript;

impl Agent {
    /// An error means that the agent was not started.
    pub(crate) fn call(&self, request: &Request, host: &Host) -> crate::Result<Reply> {
        let mut temporary_files = Vec::new();
        let launch = command::build(self, request, host, &mut temporary_files)?;
        let mut recorder = Recorder::new(self, host, Transcript::beside(request.output)?);
        let ending =
            launch.run(host.watch, &mut |stream, bytes| recorder.receive(stream, bytes))?;
        drop(temporary_files);
        Ok(recorder.finish(ending))
    }
}
