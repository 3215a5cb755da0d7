//! Commands and edits in the order in which they happened, so that a reviewer sees what was
//! tested after what.

use super::markdown::{Block, INLINE, short, short_line};
use super::plan::Plan;
use super::{say, sections};
use crate::Language;
use crate::bundle::select::{CommandMark, CommandRow, EditMark, RefusalRow, Selection};
use crate::bundle::words::{BETWEEN, BY_SHELL, DENIED, Fact, GAP, OTHER_WORK, PROMPTED, ROUTINE};
use crate::trace::{Change, Id, PromptKind, Series};
use crate::wording::counted;

/// How many files one line of edits names.
const NAMED_FILES: usize = 3;

pub(super) fn write(selection: &Selection, plan: &Plan, language: Language) -> String {
    let timeline = Timeline { selection, plan, language };
    let commands = selection.commands.iter().filter(|command| plan.shows(command.line));
    let denied = selection.refusals.items.iter().filter(|it| !it.by_user && plan.shows(it.call));
    let mut entries: Vec<_> =
        commands.map(|command| (command.step.order, timeline.command(command))).collect();
    entries.extend(denied.map(|refusal| (refusal.step.order, timeline.denial(refusal))));
    let prompts = selection.prompts.items.iter();
    let prompts = prompts.filter(|it| it.kind != PromptKind::Answer && plan.shows(it.text));
    let prompts: Vec<_> =
        prompts.map(|it| (it.step.order, format!("- {PROMPTED} [{}]\n", it.step.id))).collect();
    let has_work = !selection.all_commands.is_empty() || !selection.changes.edits.is_empty();
    if has_work && (prompts.len() > 1 || selection.all_commands.iter().any(|it| !it.bears)) {
        entries.extend(prompts);
    }
    entries.sort_by_key(|(order, _)| *order);

    let (mut commands, mut edits) = (&selection.all_commands[..], &selection.changes.edits[..]);
    let (mut text, mut previous) = (String::new(), None);
    for (order, entry) in entries.into_iter().chain([(u32::MAX, String::new())]) {
        let (hidden, later) =
            commands.split_at(commands.partition_point(|command| command.order < order));
        commands = &later[later.partition_point(|command| command.order == order)..];
        let (earlier, later) = edits.split_at(edits.partition_point(|edit| edit.order < order));
        edits = later;
        // The last command's own edits come straight after it.
        let own = earlier.partition_point(|edit| Some(edit.order) == previous);
        text.extend([
            timeline.edits(&earlier[..own]),
            timeline.gaps(hidden),
            timeline.edits(&earlier[own..]),
            entry,
        ]);
        previous = Some(order);
    }
    sections::or_none(text, language)
}

struct Timeline<'a> {
    selection: &'a Selection,
    plan: &'a Plan,
    language: Language,
}

impl Timeline<'_> {
    fn command(&self, command: &CommandRow) -> String {
        let Self { selection, plan, language } = *self;
        let (id, line, output) =
            (command.step.id, &selection.texts[command.line], &selection.texts[command.output]);
        let mut facts = vec![Fact::Ended(command.outcome).to_string()];
        facts.extend(command.run.map(|run| Fact::Checked(run.kind, run.verdict).to_string()));
        let folder = command.folder.map(|folder| selection.inline(folder));
        facts.extend(folder.map(|folder| say!(language, "in {folder}", "位于 {folder}")));
        facts.extend(command.by_user.then(|| say!(language, "run by the user", "由用户运行")));
        let facts = facts.join(BETWEEN) + &sections::rewound(command.step.rewound, language);

        let shows_output = plan.shows(command.output) && output.length > 0;
        let fits_a_line = line.lines == 1 && line.length <= INLINE;
        if shows_output || (plan.shows(command.output) && !fits_a_line) {
            let block = Block::new("console").clip("$ ", &line.ends(plan.room(command.line)), id);
            let mut room = plan.room(command.output);
            let block = if command.went_wrong() && output.length > room && !output.gist.is_empty() {
                // The lines that name the failure may stand anywhere. The run sums up at its end.
                let end = output.end(room / 3);
                let named =
                    output.gist.iter().filter(|it| !end.tail.contains(it.trim_end_matches('…')));
                let fitting = named.take_while(|line| {
                    let had = room;
                    room = room.saturating_sub(line.len() * 3 / 2);
                    had > 0
                });
                fitting.fold(block, Block::lines).clip("", &end, id)
            } else {
                block.clip("", &output.ends(room), id)
            };
            return format!("- **{id}** {facts}\n{}", block.finish());
        }
        let lines = output.lines;
        let rest = match plan.repeats.get(&id).filter(|later| {
            selection.commands.iter().any(|it| it.step.id == **later && plan.shows(it.output))
        }) {
            _ if let Some(gist) = output.gist.first() => format!("{BETWEEN}{}", short_line(gist)),
            Some(later) => say!(language, " · same output as {later}", " · 输出同 {later}"),
            None if lines > 0 => {
                let count = counted(lines, "line");
                say!(language, " · {count} cut", " · 略去 {lines} 行")
            }
            None => String::new(),
        };
        format!("- **{id}** {facts}{BETWEEN}{}{rest}\n", short(line, INLINE))
    }

    fn denial(&self, refusal: &RefusalRow) -> String {
        let (id, call) = (refusal.step.id, self.selection.inline(refusal.call));
        let denied = self.language.pick(DENIED);
        format!("- **{id}** {denied}{BETWEEN}{call}\n")
    }

    fn gaps(&self, hidden: &[CommandMark]) -> String {
        hidden.chunk_by(|a, b| a.bears == b.bears).map(|alike| self.gap(alike)).collect()
    }

    fn gap(&self, hidden: &[CommandMark]) -> String {
        let (Some(first), Some(last)) = (hidden.first(), hidden.last()) else {
            return String::new();
        };
        let (count, ids) = (hidden.len(), range(first.id, last.id));
        let failed = hidden.iter().filter(|command| command.failed).count();
        let failed = say!(if failed > 0, self.language, ", {failed} failed", "，{failed} 条失败");
        let commands = counted(count, "command");
        if !first.bears {
            let [english, chinese] = OTHER_WORK;
            return say!(
                self.language,
                "- {GAP} {commands} {english} ({ids})\n",
                "- {GAP} {count} 条命令{chinese}（{ids}）\n"
            );
        }
        if hidden.iter().all(|command| command.is_routine) {
            let [english, chinese] = ROUTINE;
            return say!(
                self.language,
                "- {GAP} {commands} that {english} ({ids})\n",
                "- {GAP} {count} 条{chinese}的命令（{ids}）\n"
            );
        }
        say!(
            self.language,
            "- {GAP} {commands} left out ({ids}){failed}\n",
            "- {GAP} 略去 {count} 条命令（{ids}）{failed}\n"
        )
    }

    fn edits(&self, edits: &[EditMark]) -> String {
        let (Some(first), Some(last)) = (edits.first(), edits.last()) else { return String::new() };
        let mut files: Vec<usize> = Vec::new();
        for edit in edits.iter().rev() {
            if !files.contains(&edit.file) {
                files.push(edit.file);
            }
            if files.len() > NAMED_FILES {
                break;
            }
        }
        let named = if self.plan.edits_in_full { NAMED_FILES } else { 1 };
        let name = |&file: &usize| self.selection.inline(self.selection.changes.files[file].label);
        let mut names = files.iter().take(named).rev().map(name).collect::<Vec<_>>().join(", ");
        if files.len() > named {
            names += &say!(self.language, " and more", " 等");
        }
        let verb =
            match edits.iter().all(|edit| edit.change == first.change).then_some(first.change) {
                Some(Change::Created) => say!(self.language, "created", "新建"),
                Some(Change::Deleted) => say!(self.language, "deleted", "删除"),
                _ => say!(self.language, "edited", "编辑"),
            };
        let rewound = sections::rewound(edits.iter().all(|edit| edit.rewound), self.language);
        // A shell edit has its command's id, which already heads an entry of its own.
        let mut by_tool = edits.iter().map(|edit| edit.id).filter(|id| id.series == Series::Edit);
        let label = match (by_tool.next(), by_tool.next_back()) {
            (Some(first), Some(last)) if first != last => format!("**{first}**–**{last}**"),
            (Some(only), _) => format!("**{only}**"),
            (None, _) => format!("{BY_SHELL} {}", range(first.id, last.id)),
        };
        format!("- {label} {verb} {names}{rewound}\n")
    }
}

fn range(first: Id, last: Id) -> String {
    if first == last { first.to_string() } else { format!("{first}–{last}") }
}
