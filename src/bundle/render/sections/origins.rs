//! Who wrote the change: in sum for the glance, and file by file beside the diff.

use rustc_hash::FxHashSet;

use crate::Language;
use crate::audit::Rule;
use crate::bundle::render::markdown::{first_few, short};
use crate::bundle::render::plan::Plan;
use crate::bundle::render::say;
use crate::bundle::select::{File, Reason, Selection, SessionRow};
use crate::bundle::words::PERHAPS;
use crate::origin::{Counts, Span};
use crate::trace::Id;
use crate::wording::counted;

/// The most that one line names of files, of stretches of lines and of edits.
const NAMED: usize = 4;
/// Above a diff, where a reviewer looks for each of them.
const UNEXPLAINED_STRETCHES: usize = 24;

/// How much of the diff the logs explain, and what they do not.
pub(crate) fn explained(selection: &Selection, language: Language) -> Option<String> {
    let files = &selection.changes.files;
    let Counts { written, by_command, unexplained } =
        files.iter().flat_map(|file| &file.spans).sum();
    let total = written + by_command + unexplained;
    let added = counted(total, "added line");
    let mut text = match total - written {
        _ if total == 0 => return None,
        0 => say!(
            language,
            "Origins: logged edits wrote all of the {added}",
            "来源：{total} 行新增全部出自日志中的编辑"
        ),
        _ => say!(
            language,
            "Origins: logged edits wrote {written} of {added}",
            "来源：{total} 行新增中 {written} 行出自日志中的编辑"
        ),
    };
    if by_command > 0 {
        text += &say!(
            language,
            "; commands may have written {by_command}",
            "；{by_command} 行可能出自命令"
        );
    }
    if unexplained > 0 {
        text +=
            &say!(language, "; no log explains {unexplained}", "；{unexplained} 行没有日志可解释");
        let foreign = selection.findings.iter().find(|found| found.rule == Rule::ForeignChange);
        let is_open = |file: &&File| file.spans.iter().any(|span| span.by.is_none());
        // The finding names the files that no log knows at all.
        let is_unnamed = |file: &&File| foreign.is_none() || file.is_mentioned;
        let mut open: Vec<_> = files.iter().filter(is_open).filter(is_unnamed).collect();
        open.sort_by_key(|file| file.rank);
        let place = |file: &&File| {
            let lines = lines(file, NAMED, |span| span.by.is_none());
            format!("{} {lines}", selection.inline(file.label))
        };
        if !open.is_empty() {
            text += &format!(" ({})", first_few(open.iter().map(place), NAMED, "; "));
        }
    }
    Some(text + &say!(language, ".", "。"))
}

/// Each session, if there are several.
pub(crate) fn sessions(selection: &Selection, language: Language) -> Option<String> {
    let one = |session: &SessionRow| {
        let (count, lines) = (session.lines_written, counted(session.lines_written, "line"));
        let day = session.time.map(|time| time.format(" %F").to_string()).unwrap_or_default();
        format!("{} {}{day}", session.label, session.client)
            + &say!(language, " ({lines})", "（{count} 行）")
    };
    let list = selection.sessions.iter().map(one).collect::<Vec<_>>().join(", ");
    (selection.sessions.len() > 1).then(|| {
        say!(
            language,
            "Sessions: {list}. The ids of L1 have no prefix.",
            "会话：{list}。L1 的编号不带前缀。"
        )
    })
}

/// The lines above a file's diff. A statement that is already `quoted` is only cited.
pub(crate) fn reasons(
    selection: &Selection,
    plan: &Plan,
    file: &File,
    quoted: &mut FxHashSet<Id>,
    language: Language,
) -> String {
    let name = selection.inline(file.label);
    let is_open = file.spans.iter().any(|span| span.by.is_none());
    let is_one = file.reasons.len() == 1 && file.reasons[0].spans.len() == file.spans.len();
    let mut line = |Reason { items, prompt, said, spans, is_guess }: &Reason| {
        let is_its = |span: &Span| spans.binary_search_by_key(&span.from, |it| it.from).is_ok();
        let place = if is_one || spans.is_empty() {
            String::new()
        } else {
            format!(" {}", lines(file, NAMED, is_its))
        };
        let items = first_few(items.iter().map(|id| format!("[{id}]")), NAMED, " ");
        let items = if *is_guess { format!("{} {items}", language.pick(PERHAPS)) } else { items };
        let mut text = say!(language, "- {name}{place}: {items}", "- {name}{place}：{items}");
        text.extend(prompt.map(|id| say!(language, " for [{id}]", "，为 [{id}]")));
        if let Some((id, key)) = *said {
            text += &say!(language, ", after [{id}]", "，在 [{id}] 之后");
            if plan.shows(key) && quoted.insert(id) {
                text += &format!(" {}", short(&selection.texts[key], plan.room(key)));
            }
        }
        text + "\n"
    };
    let mut text: String =
        file.reasons.iter().filter(|_| plan.shows_reasons).map(&mut line).collect();
    if is_open && (plan.shows_reasons || !file.reasons.is_empty()) {
        let place = lines(file, UNEXPLAINED_STRETCHES, |span| span.by.is_none());
        text += &say!(
            language,
            "- {name} {place}: no log explains this\n",
            "- {name} {place}：没有日志可解释\n"
        );
    }
    text
}

/// `12–14, 20`. A blank line or two between wanted spans does not part them.
fn lines(file: &File, most: usize, is_wanted: impl Fn(&Span) -> bool) -> String {
    let adjoins =
        |a: &Span, b: &Span| is_wanted(a) && is_wanted(b) && b.from.saturating_sub(a.to) <= 3;
    let stretches = file.spans.chunk_by(adjoins).filter(|run| is_wanted(&run[0]));
    let spelt = |run: &[Span]| match (run[0].from, run[run.len() - 1].to) {
        (from, to) if from == to => from.to_string(),
        (from, to) => format!("{from}–{to}"),
    };
    first_few(stretches.map(spelt), most, ", ")
}
