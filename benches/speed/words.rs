//! Seeded prose, code, commands and outputs. Hardly any two are alike, so no cache is flattered.

const WORDS: [&str; 24] = [
    "stay", "guest", "room", "rate", "night", "invoice", "token", "key", "session", "request",
    "total", "parse", "render", "index", "config", "cache", "result", "error", "value", "item",
    "user", "path", "count", "order",
];
pub const FILES: u64 = 60;

pub struct Words(u64);

impl Words {
    pub fn new() -> Self {
        Self(0x9e37_79b9_7f4a_7c15)
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0 % bound
    }

    pub fn id(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| u128::from(self.below(u64::MAX)));
        uuid::Uuid::from_u128(a << 64 | b).to_string()
    }

    fn word(&mut self) -> &'static str {
        WORDS[self.below(WORDS.len() as u64) as usize]
    }

    /// Mostly small, now and then large, and about `mean` on average.
    pub fn size(&mut self, mean: u64) -> u64 {
        1 + if self.below(8) == 0 { self.below(9 * mean) } else { self.below(mean) }
    }

    pub fn prose(&mut self, mean_words: u64) -> String {
        (0..self.size(mean_words)).map(|_| self.word()).collect::<Vec<_>>().join(" ") + "."
    }

    pub fn file(&mut self) -> String {
        file_name(self.below(FILES))
    }

    pub fn code(&mut self, lines: u64) -> String {
        let line = |_| {
            let [a, b, c] = [(); 3].map(|()| self.word());
            match self.below(6) {
                0 => format!("def {a}_{b}({c}: str) -> dict[str, int]:\n"),
                1 => format!("    {a}_{b} = {c}.get(\"{a}\", {})\n", self.below(500)),
                2 => format!("    if {a} is None or {b}.{c} > len({a}_{c}):\n"),
                3 => format!("        # The {a} of each {b} is kept with its {c}.\n"),
                4 => format!("        return {a}_{c}({b}, strict=True)\n"),
                _ => "\n".to_owned(),
            }
        };
        (0..lines).map(line).collect()
    }

    pub fn base64(&mut self, length: u64) -> String {
        const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        (0..length).map(|_| char::from(ALPHABET[self.below(64) as usize])).collect()
    }

    /// A command line, its output and its exit code.
    pub fn command(&mut self) -> (String, String, i32) {
        let (file, a, b, n) = (self.file(), self.word(), self.word(), self.below(900));
        let lines = self.size(20);
        let listing = self.code(lines);
        let failed = self.below(4) == 0;
        let summary = if failed {
            format!("FAILED tests/test_{a}.py::test_{b}\n1 failed, {n} passed")
        } else {
            format!("{n} passed")
        };
        let report = format!("collected {n} items\n{listing}{summary} in 1.20s");
        match self.below(10) {
            0 => ("pytest -q".into(), report, i32::from(failed)),
            1 => (format!("uv run pytest tests/test_{a}.py -k {b} -x"), report, i32::from(failed)),
            2 => (
                format!("python -m pytest tests/test_{a}.py 2>&1 | tail -{}", 5 + n % 40),
                report,
                0,
            ),
            3 | 4 => (format!("sed -n '{n},{}p' {file}", n + 80), listing, 0),
            5 => (format!("rg -n \"{a}_{b}\" src | head -{}", 10 + n % 50), listing, 0),
            6 => ("git status --short && git diff --stat".into(), format!(" M {file}"), 0),
            7 => (
                format!("ruff check {file} && echo \"checked $?\""),
                "All checks passed!".into(),
                0,
            ),
            8 => (format!("python3 - <<'EOF'\n{}EOF", self.code(8)), listing, 0),
            _ => (format!("ls -la src/{a}"), listing, 0),
        }
    }
}

pub fn file_name(number: u64) -> String {
    format!("src/{}/part_{number}.py", WORDS[number as usize % 6])
}
