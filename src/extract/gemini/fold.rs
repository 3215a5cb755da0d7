//! Takes each message once, and leaves out the copies that a compression makes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::record::{Message, Record};
use crate::extract::acts::Act;
use crate::extract::command_line::Key;
use crate::extract::pairing::Pairing;

#[derive(Default)]
pub(super) struct Fold {
    pub pairing: Pairing,
    /// The ids of those that calls have started.
    pub subagents: BTreeSet<String>,
    /// The order of each prompt, by its message's id.
    prompts: FxHashMap<Key, u32>,
    /// The last message was taken for a prompt.
    has_just_prompted: bool,
    /// The log in which recent turns are being written again, under new ids.
    copying: Option<u32>,
}

impl Fold {
    pub(super) fn take(&mut self, log: u32, line: u32, agent: Option<Key>, record: Record) {
        let follows_prompt = std::mem::take(&mut self.has_just_prompted);
        match record {
            Record::Message(Message { names_model: false, .. }) if self.copying == Some(log) => {}
            Record::Message(Message { entries, subagents, .. }) => {
                self.copying = None;
                self.subagents.extend(subagents);
                for mut entry in entries {
                    let is_new = entry.id.is_none_or(|id| !self.pairing.has_seen(id));
                    if is_new && agent.is_none() && matches!(entry.acts[..], [Act::Prompt(..), ..])
                    {
                        self.prompts.extend(entry.id.map(|id| (id, self.pairing.recorder.now())));
                        self.has_just_prompted = true;
                    }
                    entry.agent = agent;
                    self.pairing.take(log, line, entry);
                }
            }
            Record::Compressed => {
                self.copying = Some(log);
                // A summary that the model wrote in a form of its own.
                if follows_prompt {
                    self.pairing.recorder.retract_last_prompt();
                }
            }
            Record::ContextReplaced => self.copying = None,
            // After a refusal the client goes back to one of the model's messages, by itself.
            Record::Rewind(id) => {
                let recorder = &mut self.pairing.recorder;
                let now = recorder.now();
                recorder.rewound.extend(self.prompts.get(&id).map(|&start| start..now));
            }
            Record::Summary => {}
        }
    }
}
