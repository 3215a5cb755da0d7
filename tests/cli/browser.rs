//! `casefile view` in headless Chromium. Run with `cargo test --test cli browser:: -- --ignored`.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, assert_lacks, find_program};
use crate::view::{Running, SCRIPT, Served, exchange, project, write_report};

const ENTER: &str = "\u{e007}";

/// Chromium, driven through chromedriver.
struct Browser {
    port: u16,
    session: String,
    _driver: Running,
}

impl Browser {
    fn start(sandbox: &Sandbox) -> Self {
        let find = |names: &[&str]| {
            let found = names.iter().find_map(|name| find_program(name));
            found.unwrap_or_else(|| panic!("{} is not on the PATH", names[0]))
        };
        let mut driver = sandbox.program(find(&["chromedriver"]));
        // Chromium's launcher is a shell script that needs the usual tools.
        driver.arg("--port=0").env("PATH", std::env::var_os("PATH").unwrap());
        let mut driver =
            Running(driver.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let port = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().find_map(|line| {
            line.unwrap().split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok()
        });
        let mut browser = Self { port: port.unwrap(), session: String::new(), _driver: driver };

        let profile = format!("--user-data-dir={}", sandbox.path("profile").display());
        let mut args = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            &profile,
        ];
        if sandbox.root.metadata().unwrap().uid() == 0 {
            args.push("--no-sandbox");
        }
        let binary = find(&["chromium", "chromium-browser", "google-chrome"]);
        let wishes = json!({
            "goog:chromeOptions": {"binary": binary, "args": args},
            "goog:loggingPrefs": {"browser": "SEVERE"},
        });
        let session = browser.post("", json!({"capabilities": {"alwaysMatch": wishes}}));
        browser.session = format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn request(&self, method: &str, path: &str, body: &str) -> String {
        let (session, length) = (&self.session, body.len());
        let headers = format!("Host: 127.0.0.1\r\nContent-Length: {length}");
        format!("{method} /session{session}{path} HTTP/1.1\r\n{headers}\r\n\r\n{body}")
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let reply = exchange(self.port, &self.request("POST", path, &body.to_string()));
        assert_eq!(reply.status, 200, "{path} {body}: {}", reply.body);
        serde_json::from_str::<Value>(&reply.body).unwrap()["value"].take()
    }

    fn open(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    #[track_caller]
    fn eval(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// What a reader sees: nothing that is hidden or folded.
    fn text(&self) -> String {
        self.eval("document.body.innerText").as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn wait_for(&self, wanted: &str) {
        for _ in 0..600 {
            if self.text().contains(wanted) {
                return;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        assert_has(&self.text(), wanted);
    }

    /// Focuses an element, and presses Enter there.
    #[track_caller]
    fn enter(&self, selector: &str) {
        let found = self.post("/element", json!({"using": "css selector", "value": selector}));
        let element = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{element}/value"), json!({"text": ENTER}));
    }

    fn devtools(&self, command: &str, parameters: Value) {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": parameters}));
    }

    /// No script of the log's ran, and the page's own policy had nothing to block.
    #[track_caller]
    fn assert_undisturbed(&self) {
        assert_ne!(self.eval("document.title"), "taken");
        assert_eq!(self.eval("document.scripts.length + document.images.length"), 1);
        assert_eq!(self.post("/se/log", json!({"type": "browser"})), json!([]));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        exchange(self.port, &self.request("DELETE", "", ""));
    }
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_live_timeline_shows_a_new_report_and_a_bundle_keeps_markup_as_text() {
    let sandbox = project();
    let (served, browser) = (Served::start(&sandbox, &[]), Browser::start(&sandbox));
    browser.open(&served.url);
    browser.wait_for("live");
    assert_lacks(&browser.text(), "From codex");
    browser.eval("document.querySelector('.bundle h3 a').focus()");
    write_report(&sandbox, 1, "agree", "READY FOR claude REVIEW");
    browser.wait_for("From codex, round 1");
    assert_eq!(browser.eval("document.activeElement.matches('.bundle h3 a')"), true);
    browser.assert_undisturbed();

    browser.enter(".bundle h3 a");
    browser.wait_for("Declaration");
    browser.wait_for("live");
    assert_lacks(&browser.text(), "1 failed in 0.1s");
    browser.enter(".prose .cite");
    browser.wait_for(&format!("{SCRIPT}\n1 failed in 0.1s"));

    // An update leaves open what the reader unfolded.
    sandbox.run(&["declare", "inn/review.md", "--focus", "The weekend rate."]).exits(0);
    browser.wait_for("The weekend rate.");
    assert_has(&browser.text(), "1 failed in 0.1s");
    browser.assert_undisturbed();
    drop(served);
    browser.wait_for("disconnected");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_static_page_works_from_a_file_in_the_dark_on_a_narrow_screen() {
    let sandbox = project();
    write_report(&sandbox, 1, &"x".repeat(300), "READY FOR claude REVIEW");
    sandbox.run_in("inn", &["view", "--out", "../page.html"]).exits(0);
    let browser = Browser::start(&sandbox);
    let screen = json!({"width": 340, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.devtools("Emulation.setDeviceMetricsOverride", screen);
    browser.open(&format!("file://{}", sandbox.path("page.html").display()));
    let fits = || browser.eval("document.documentElement.scrollWidth <= innerWidth") == true;
    assert!(fits());
    assert_lacks(&browser.text(), "Declaration");

    browser.enter(".entry.bundle a");
    browser.wait_for("Declaration");
    browser.enter(".strip a.bad");
    browser.wait_for("1 failed in 0.1s");
    assert_lacks(&browser.text(), "From codex");
    assert!(fits());
    browser.enter(".home");
    browser.wait_for("From codex");

    let background = |scheme| {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        browser.devtools("Emulation.setEmulatedMedia", features);
        browser.eval("getComputedStyle(document.body).backgroundColor")
    };
    assert_ne!(background("light"), background("dark"));
    browser.assert_undisturbed();
}
