//! Keeps the name of the author's home folder off a page.

use std::path::Path;

pub(super) struct Home {
    path: String,
    /// As Claude Code spells it in the names of its folders.
    slug: String,
}

impl Home {
    pub(super) fn at(path: &Path) -> Option<Self> {
        let path = path.to_str().filter(|path| path.len() > 1)?.to_owned();
        Some(Self { slug: path.replace(|c: char| !c.is_ascii_alphanumeric(), "-"), path })
    }

    /// The slug becomes `*`, so that a shell still finds the path.
    pub(super) fn hide(&self, text: String) -> String {
        let is_of_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
        let text = replace(text, &self.path, "~", |before, after| {
            let has_ending =
                after.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_of_name));
            (!before.ends_with(|c: char| c.is_alphanumeric() || "._~".contains(c))
                || before.ends_with("\\n"))
                && !after.starts_with(is_of_name)
                && !has_ending
        });
        replace(text, &self.slug, "*", |before, after| {
            before.ends_with('/') && after.starts_with(['-', '/'])
        })
    }
}

/// For a text that is none of the evidence.
pub(crate) fn without_home_folder(text: &str) -> String {
    let home = std::env::home_dir().and_then(|home| Home::at(&home));
    home.map_or(text.to_owned(), |home| home.hide(text.to_owned()))
}

/// `fits` is given the text before and after each place.
fn replace(text: String, old: &str, new: &str, fits: impl Fn(&str, &str) -> bool) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for at in memchr::memmem::find_iter(text.as_bytes(), old) {
        if fits(&text[..at], &text[at + old.len()..]) {
            result.extend([&text[done..at], new]);
            done = at + old.len();
        }
    }
    if done == 0 { text } else { result + &text[done..] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_home_folder_itself_is_hidden() {
        let home = Home::at(Path::new("/home/dev")).unwrap();
        let text = "/home/dev/inn file:///home/dev. /home/devon /srv/home/dev /home/dev.old p/-home-dev-inn/1";
        assert_eq!(
            home.hide(text.into()),
            "~/inn file://~. /home/devon /srv/home/dev /home/dev.old p/*-inn/1"
        );
    }
}
