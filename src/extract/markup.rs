//! Pieces of the texts that clients wrap around prompts and outputs.

use memchr::memmem;

use crate::shell::listed;

/// Stands for a prompt that has no words.
pub(crate) const IMAGE: &str = "[an image]";

/// The text between `<name>` and the next `</name>`.
pub(crate) fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    between(text, &format!("<{name}>"), &format!("</{name}>"))
}

pub(crate) fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    let rest = &text[memmem::find(text.as_bytes(), before.as_bytes())? + before.len()..];
    Some(&rest[..memmem::find(rest.as_bytes(), after.as_bytes())?])
}

/// The whole number that `text` starts with.
pub(crate) fn leading_number<N: std::str::FromStr>(text: &str) -> Option<N> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(text.len());
    text[..end].parse().ok()
}

/// Undoes the escaping of text inside an element.
pub(crate) fn unescaped(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// The name of the element that `text` starts with, and what follows that element. Whoever leaves
/// a tag open is only talking about it.
pub(crate) fn leading_element(text: &str) -> Option<(&str, &str)> {
    let tag = text.strip_prefix('<')?;
    let name = &tag[..tag.find(['>', ' ', '\n'])?];
    Some((name, tag.split_once(&format!("</{name}>"))?.1.trim_start()))
}

/// An agent's message without its reasoning, if anything is left. Models that have no field for
/// reasoning put it in tags before the rest, and one that is cut off leaves its tag open.
pub(crate) fn said_aloud(message: &str) -> Option<&str> {
    let mut text = message.trim();
    while let Some(rest) = text.strip_prefix("<thinking").or_else(|| text.strip_prefix("<think"))
        && rest.starts_with(['>', ' ', '\n'])
    {
        text = leading_element(text)?.1;
    }
    Some(text).filter(|text| !text.is_empty())
}

/// A prompt without what the application that hosts the client put before and after it.
pub(crate) fn without_host_text(text: &str) -> &str {
    let mut text = text.trim();
    while let Some((_, rest)) = leading_element(text).filter(|(name, _)| is_hosts(name)) {
        text = rest;
    }
    let last_name = |text| Some(str::strip_suffix(text, '>')?.rsplit_once("</")?.1);
    while let Some(name) = last_name(text).filter(|name| is_hosts(name)) {
        let Some((before, _)) = text.rsplit_once(&format!("\n<{name}>")) else { break };
        text = before.trim_end();
    }
    text
}

/// People write tags too, so a name counts only if it says both whose text it is and what kind.
fn is_hosts(name: &str) -> bool {
    const OWNERS: &str =
        "system host app in ide codex conductor environment goal bash agent subagent";
    const KINDS: &str = "instruction instructions context reminder preamble notification";
    let mut words = name.split(['_', '-']);
    let (first, last) = (words.next().unwrap_or_default(), words.next_back().unwrap_or_default());
    listed(OWNERS, first) && listed(KINDS, last) || listed("heartbeat recommended_plugins", name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_in_tags_is_not_said_aloud() {
        for (message, aloud) in [
            (" <think>a</think>\n<thinking>b</thinking> Done. ", Some("Done.")),
            ("<thinking mode=\"deep\">a</thinking>Done.", Some("Done.")),
            ("<thinker>a</thinker>", Some("<thinker>a</thinker>")),
            ("<think>a</think>", None),
            ("<think>cut off", None),
            ("<thinking mode=\"deep\">cut off", None),
        ] {
            assert_eq!(said_aloud(message), aloud, "{message}");
        }
    }
}
