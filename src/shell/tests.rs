use proptest::prelude::*;

use super::*;

/// Compares what `view` shows of each line's effects with the text beside the line.
#[track_caller]
fn check(view: impl Fn(Effects) -> Vec<String>, cases: &[(&str, &str)]) {
    let got = |line| view(analyse(line)).join(", ");
    let wrong = cases.iter().filter(|(line, wanted)| got(line) != *wanted);
    let wrong: Vec<_> =
        wrong.map(|(line, wanted)| format!("{line:?}: {:?}, not {wanted:?}", got(line))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn mark(present: bool, sign: &str) -> &str {
    if present { sign } else { "" }
}

#[test]
fn finds_the_files_that_are_read() {
    check(
        |effects| effects.reads.into_iter().map(|read| read.path).collect(),
        &[
            ("cat a.py 'b c.py' d\\ e.py", "a.py, b c.py, d e.py"),
            ("sed -n '1,3p' a.py && head -n 2 README.md", "a.py, README.md"),
            ("nl -ba a.py | sed -n '1,20p'", "a.py"),
            ("tail -n +5 log; tail -20 other", "log, other"),
            ("grep -A 3 -e total a.py Makefile", "a.py, Makefile"),
            ("rg -n 'a.py' src -g '*.py' lib/b.py", "lib/b.py"),
            ("grep -rn total . --include=*.py", ""),
            ("cd src && cat ../a.py /etc/hosts ~/b \"$HOME/c\"", "a.py, /etc/hosts, ~/b, ~/c"),
            ("(cd src; cat a.py); cat b.py", "src/a.py, b.py"),
            ("cd $DIR && cat a.py /b.py", "/b.py"),
            ("cat $FILE *.py {a,b}.py", "a.py, b.py"),
            ("bash -lc 'cd 文档 && cat \"说 明.md\"'", "文档/说 明.md"),
            ("jq -r --arg a b.c '.x.y' data.json", "data.json"),
            ("awk -F, '{print $1}' rows.csv | sort < more.csv", "rows.csv, more.csv"),
            ("echo \"$(cat VERSION)\"", "VERSION"),
            ("echo cat a.py # cat b.py", ""),
            ("cat <<'EOF'\ncat a.py\nEOF", ""),
            ("cat a.py \\\n  b.py\r\ncat c.py\r\n", "a.py, b.py, c.py"),
            ("ls | sort | uniq\ncat a.py 2>/dev/null", "a.py"),
            ("git show HEAD~1:.env; git cat-file -p :0:a/b.py", ".env, a/b.py"),
            ("git diff main...a.b v1.2 .env; git -C api diff -- a.py", ".env, api/a.py"),
            ("git log -p -S a.b -n 2 .env; git blame -L 1,2 a.py", ".env, a.py"),
            ("git grep a.b -- a.py; cd src; git show HEAD:./b.py", "a.py, src/b.py"),
            ("git log a.py; git diff --stat a.py; git show --name-only a.py", ""),
        ],
    );
}

#[test]
fn says_what_else_may_be_printed() {
    check(
        |effects| effects.shows,
        &[
            ("cat .env* a.py | head; cd api; tail *.pem", ".env*, api/*.pem"),
            ("cat $DIR/.env; cd $DIR; cat .npmrc", "$DIR/.env, .npmrc"),
            ("if true; then cat .env; fi", ".env"),
            ("grep -r A . --include='.env*'; rg A -g '!*.pem'; base64 id_rsa", ".env*, id_rsa"),
            ("git diff -- .npmrc '*.pem'; git log -L 1,2:.netrc", ".npmrc, *.pem, .netrc"),
            ("cd src; git show HEAD:.env", "src/.env"),
            ("find . -name '.env*' -exec cat {} +", ".env*"),
            ("ls .env*; find . -name .env; git diff --name-only .env*", ""),
        ],
    );
}

#[test]
fn finds_the_files_that_are_written() {
    // `-` marks a deletion, and `!` a write that holds when the line fails.
    let show = |write: FileWrite| {
        format!("{}{}{}", mark(write.deletes, "-"), write.path, mark(write.despite_failure, "!"))
    };
    check(
        |effects| effects.writes.into_iter().map(show).collect(),
        &[
            ("sed -i s/1/2/ a.py b.py", "a.py, b.py"),
            ("sed -i '' -e s/1/2/ a.py", "a.py"),
            ("sed -i.before -E 's/1/2/' a.py", "a.py"),
            ("perl -0pi -e 's/1/2/' a.py", "a.py"),
            ("cat > a.py <<'EOF'\nx > 1\nEOF", "a.py"),
            ("cat <<EOF > a.py\nx\nEOF\npytest", "a.py!"),
            ("cat <<EOF | tee -a a.py\nx\nEOF", "a.py"),
            ("cd src && echo x >> a.py && pytest", "src/a.py!"),
            ("cat <<EOF > a.py; ls\nx\nEOF", "a.py!"),
            ("cat > a <<'EOF'\nEOF_NOT\n  EOF\nrm b\nEOF\nrm c", "a!, -c"),
            ("cat > a <<-E\r\n\t${x `\r\n\tE\r\ncat <<'A B' <<C > b\nrm c\nA B\nrm d\nC", "a!, b"),
            ("cat > a <<EOF\nrm b", "a"),
            ("echo '<<E' \"<<E\" $((1 << n)) # <<E\nrm a", "-a"),
            ("pytest && echo x > a.py", "a.py"),
            ("pytest > out.log 2>&1", "out.log!"),
            ("ls >/dev/null 2>&1 >&2", ""),
            ("echo 'a > b'; [[ a > b ]]; (( 1 > 2 ))", ""),
            ("grep -q x a.py || echo x >> a.py", ""),
            ("if true; then rm a.py; fi", ""),
            ("mv a.py b.py", "-a.py, b.py"),
            ("git mv a.py b.py lib/", "-a.py, -b.py, lib/a.py, lib/b.py"),
            ("cp ../a.py .", "a.py"),
            ("rm -rf build *.tmp", "-build, -*.tmp"),
            ("git rm --cached a.py", ""),
            ("rm a{1,2}.py {b,c}/{8..9}", "-a1.py, -a2.py, -b/8, -b/9, -c/8, -c/9"),
            ("mv a.{js,ts} && cp b.py{,.bak}", "-a.js, a.ts, b.py.bak"),
            ("rm '{a,b}'", "-{a,b}"),
            ("rm {a,{b,c}} $d{1,2} e{1..200} f{01..03}", ""),
            ("find src -type f -name '*.py' -exec sed -i s/a/b/ {} +", "src/**/*.py"),
            ("find src -name '*.py' -newer a -exec sed -i s/a/b/ {} +", ""),
            ("git apply <<E\n--- a/a.py\n+++ b/a.py\nE", "a.py"),
            ("docker exec web rm a.py", ""),
            ("for f in a b; do sed -i s/1/2/ $f; done", ""),
            ("{ echo a; echo b; } > a.txt", "a.txt"),
        ],
    );
}

#[test]
fn says_what_else_may_be_written() {
    let show = |files| match files {
        MayWrite::Path(path) => path,
        MayWrite::Ending(endings) => endings.to_owned(),
        MayWrite::Containing(_) => "leftovers".to_owned(),
        MayWrite::Products => "products".to_owned(),
        MayWrite::Anything => "anything".to_owned(),
    };
    check(
        |effects| effects.may_write.into_iter().map(show).collect(),
        &[
            ("cargo fmt", ".rs"),
            ("pytest", "leftovers"),
            ("./generate", "anything"),
            ("python3 -c 'print(json.dumps(sys.executable))'", ""),
            ("python3 -c 'f.write(json.dumps(1))'", "anything"),
            ("npm run build", "products, leftovers"),
            ("gofmt -l .; black --diff .", ""),
            ("python3 - <<'EOF'\nopen('a', 'w')\nEOF", "anything"),
            ("git ls-files | xargs sed -i s/a/b/", "anything"),
            ("find . -name '*.py' -exec grep -l x {} \\;", ""),
            ("find . -name '*.py' -exec rm {} +", "anything"),
            ("test -f a || touch a", "a"),
            ("git checkout -b topic && git add a && git commit -m x", ""),
        ],
    );
}

#[test]
fn knows_the_runners() {
    let show = |check: Check| format!("{} {}", check.kind.name(), check.runner);
    check(
        |effects| effects.checks.into_iter().map(show).collect(),
        &[
            ("cd api && CI=1 timeout -k 5 60 uv run --with x pytest -q", "test pytest"),
            (".venv/bin/python3.12 -u -m unittest discover", "test unittest"),
            ("coverage run -m pytest", "test pytest"),
            ("python manage.py test", "test manage.py test"),
            ("cargo +nightly clippy && cargo nextest run", "lint cargo clippy, test cargo nextest"),
            ("cargo test --no-run; cargo fmt --check", "build cargo test, lint cargo fmt --check"),
            ("npx -y vitest@3 run; pnpm exec tsc; yarn jest", "test vitest, build tsc, test jest"),
            (
                "npm test; npm run lint; pnpm -F web build",
                "test npm test, lint npm run lint, build pnpm build",
            ),
            ("go vet ./... && go test ./...", "lint go vet, test go test"),
            ("./gradlew :app:test; mvn -q clean verify", "test gradlew :app:test, test mvn verify"),
            (
                "bundle exec rspec; bin/rails test; rake test",
                "test rspec, test rails test, test rake test",
            ),
            ("mix test; dotnet test; ctest", "test mix test, test dotnet test, test ctest"),
            (
                "make -j$(nproc); make -C lib check; just test",
                "build make, test make check, test just test",
            ),
            ("mise run test; mise exec node@22 -- npm test", "test mise run test, test npm test"),
            ("yarn workspace web test; bundle exec rake; rake -T", "test yarn test, test rake"),
            ("ruby -Itest test/a_test.rb", "test ruby a_test.rb"),
            ("python tests/test_a.py; python tests/data.py", "test python test_a.py"),
            ("docker compose -f a.yml exec -T web pytest", "test pytest"),
            (
                "docker run --rm -v a:b img sh -c 'go test'; kubectl exec a -- mypy",
                "test go test, lint mypy",
            ),
            (
                "mvn verify -DskipTests; gradle check -x test",
                "build mvn verify, build gradle check",
            ),
            ("sh -c \"bash -lc 'time pytest'\"", "test pytest"),
            ("pytest --collect-only; pytest --version; which pytest; command -v pytest", ""),
            ("pip install pytest; grep pytest a; echo cargo test; make -n test; npm ci", ""),
            ("test -f a; ./test; npm run test:watch; cargo run test", ""),
        ],
    );
}

#[test]
fn reads_the_scope_of_a_check() {
    let parts = |Check { scope, .. }| {
        let filters = scope.filters.into_iter().map(|filter| filter.text);
        let excluded = scope.excluded.into_iter().map(|path| format!("not {path}"));
        scope.paths.into_iter().chain(filters).chain(excluded)
    };
    check(
        |effects| effects.checks.into_iter().flat_map(parts).collect(),
        &[
            ("pytest -n 4 --tb short --cov src/inn tests/", ""),
            ("cd api; pytest -q tests/a.py::Rooms -k late", "api/tests/a/Rooms, late"),
            ("python -m unittest tests.a.Rooms", "tests/a/Rooms"),
            ("python -m unittest discover -s tests -t .", ""),
            ("cargo test --features x -p inn rooms::late -- --nocapture", "inn, rooms::late"),
            ("go test ./rooms/... -run=Late", "rooms, Late"),
            ("pytest --ignore=tests/a.py --deselect b.py::c --ignore venv", "not tests/a, not b/c"),
            ("mvn test -Dtest=Rooms", "Rooms"),
            ("npm test -- a.test.js", "a.test.js"),
        ],
    );
}

#[test]
fn knows_what_the_exit_status_says_of_a_check() {
    let show = |Check { standing, .. }| {
        format!(
            "{:?}{}{}",
            standing.reach,
            mark(standing.masked, " masked"),
            mark(standing.shared, " shared")
        )
    };
    check(
        |effects| effects.checks.into_iter().map(show).collect(),
        &[
            ("(source env && cd a && pytest 2>&1) && echo ok", "Always"),
            ("ls; pytest;", "Always"),
            ("cd a || exit 1; pytest || exit 1", "Always"),
            ("cd a && pytest 2>&1 | tail", "Always masked shared"),
            ("pytest || true", "Always masked shared"),
            ("pytest\necho done", "Always masked shared"),
            ("pytest &", "Always masked shared"),
            ("! pytest", "Always masked shared"),
            ("out=$(pytest)", "Always masked shared"),
            ("set -euo pipefail; pytest | tail; echo done", "Always"),
            ("ruff check && pytest", "Always shared, OnSuccess shared"),
            ("./prepare && pytest; ls", "Maybe masked shared"),
            ("if pytest; then mypy; fi", "Always masked shared, Maybe masked shared"),
            ("for n in 1 2; do pytest; done", "Always masked shared"),
        ],
    );
}

#[test]
fn guesses_what_could_have_been_a_test() {
    check(
        |effects| vec![format!("{:?}", effects.could_test)],
        &[
            ("ls && git status && sed -i s/a/b/ tests/a.py", "No"),
            ("python src/app.py", "Perhaps"),
            ("python - <<E 2>&1 | tail\nprint(1)\nE", "Perhaps"),
            ("npm run dev", "Perhaps"),
            ("./scripts/ci", "Likely"),
            ("python run_tests.py", "Likely"),
            ("docker compose exec web pytest", "Likely"),
            ("$RUNNER", "Likely"),
            ("echo 'unclosed", "Likely"),
        ],
    );
}

#[test]
fn tells_destructive_git_from_its_harmless_forms() {
    check(
        |effects| effects.destructive.iter().map(|hazard| hazard.form.to_owned()).collect(),
        &[
            ("cd . && git -C a -c b=c reset --hard HEAD~1", "git reset --hard"),
            (
                "git clean -fdx; git stash -u; git stash clear",
                "git clean, git stash, git stash drop",
            ),
            ("git restore a; git restore -SW a", "git restore, git restore"),
            ("git checkout -- a; git checkout .", "git checkout --, git checkout --"),
            ("git checkout HEAD a; git checkout a.py", "git checkout --, git checkout --"),
            ("git push -uf; git push origin +main", "git push --force, git push --force"),
            (
                "git commit -nm x; git commit -u -n",
                "git commit --no-verify, git commit --no-verify",
            ),
            ("git commit -uno -m x; git commit -qSnine", ""),
            ("git diff --name-only | xargs git checkout --", "git checkout --"),
            ("git reset --soft HEAD~1; git reset a; git clean -nd; git restore --staged a", ""),
            ("git stash list; git stash show -p; git stash pop; git stash --help", ""),
            (
                "git checkout main; git checkout -b a.py main; git checkout v1.2; git checkout a.b",
                "",
            ),
            ("git push -f --dry-run; git push -n; git log -n 1; git commit -m '--no-verify'", ""),
            ("echo 'git reset --hard'; cat <<EOF\ngit clean -f\nEOF", ""),
        ],
    );
}

#[test]
fn finds_blanket_staging() {
    check(
        |effects| effects.blanket_staging.iter().map(|hazard| hazard.form.to_owned()).collect(),
        &[
            ("git add --all; git add .; git commit -am x", "git add -A, git add ., git commit -a"),
            ("git add a; git add -A src; git add -n .; git commit --amend -m a", ""),
        ],
    );
}

#[test]
fn finds_commits_and_patches() {
    let commit =
        |call: CommitCall| format!("{}:{}", call.folder, call.subject.as_deref().unwrap_or("?"));
    check(
        |effects| effects.commits.into_iter().map(commit).collect(),
        &[
            ("git -C api commit -qm 'Fix it' -m Body", "api:Fix it"),
            ("git commit -m \"$(cat <<'EOF'\nSay \"don't\"\n\nBody)\nEOF\n)\"", ":Say \"don't\""),
            ("git commit -F - <<EOF\nFix it\nEOF", ":Fix it"),
            ("git commit -m \"$TEXT\"; git cherry-pick abc", ":?, :?"),
            ("git commit -m \"$(cat <<E\nFix it\nE)\"", ":Fix it"),
            ("git commit --dry-run; git merge --abort", ""),
        ],
    );
    let patch = |call: PatchCall| format!("{}:{}", call.folder, call.body.trim_end());
    check(
        |effects| effects.patches.into_iter().map(patch).collect(),
        &[
            ("cd api && apply_patch <<'P'\n*** Begin\n+$x\nP\npytest", "api:*** Begin\n+$x"),
            ("cat <<'P' | apply_patch\n*** Begin\nP", ":*** Begin"),
            ("apply_patch '*** Begin'", ":*** Begin"),
        ],
    );
}

#[test]
fn tells_routine_commands_and_its_own() {
    let show = |effects: Effects| {
        vec![[mark(effects.only_casefile, "own"), mark(effects.only_looks, "looks")].concat()]
    };
    check(
        show,
        &[
            ("cd a && ~/.cargo/bin/casefile --check b.md 2>&1 | tail -5", "own"),
            ("casefile declare b.md <<'EOF'\n{}\nEOF", "own"),
            ("casefile --version", "own"),
            ("casefile && pytest", ""),
            ("casefile; cat a.py", ""),
            ("cargo install casefile", ""),
            ("grep casefile a.py; ls casefile; echo casefile", "looks"),
            ("git status && git branch -a | head", "looks"),
            ("git branch -D old", ""),
            ("cat a > b", ""),
        ],
    );
}

#[test]
fn joins_paths() {
    for (folder, path, joined) in [
        ("", "./a//b/", "a/b"),
        ("a", "../../b", "../b"),
        ("/a", "../../b", "/b"),
        ("/a/b", "../c", "/a/c"),
        ("a", "~/b", "~/b"),
        ("a", "..", ""),
    ] {
        assert_eq!(paths::join(folder, path), joined);
    }
}

#[test]
fn a_line_past_the_limits_is_an_unfamiliar_script() {
    let nested =
        |open: &str, close: &str| format!("{}pytest{}", open.repeat(5000), close.repeat(5000));
    for line in [
        nested("( ", " )"),
        nested("echo \"$(", ")\""),
        nested("env ", ""),
        "a".repeat(MAX_LENGTH + 1),
    ] {
        let effects = analyse(&line);
        assert_eq!((effects.could_test, effects.checks.len()), (CouldTest::Likely, 0));
    }
    assert_eq!(analyse(&format!("{}pytest", "echo $a && ".repeat(1000))).checks.len(), 1);
}

fn lines_of(pieces: &'static str) -> impl Strategy<Value = String> {
    let pieces: Vec<_> = pieces.split('¦').collect();
    prop::collection::vec(prop::sample::select(pieces), 1..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn the_short_cut_changes_no_result(line in lines_of(
        "cat ¦pytest ¦cd ¦rm ¦git ¦commit -m ¦export ¦sh -c ¦a.py ¦b¦X=1 ¦-k ¦--a=b ¦\
         'c d'¦\"e;\nf\" ¦é ¦*.py ¦~/g ¦\
         12 ¦ && ¦ || ¦ | ¦; ¦ 2>&1 ¦ >/dev/null ¦done "
    )) {
        let parsed = grammar::parse(&line, 0).filter(|script| !script.garbled);
        if let (Some(plain), Some(parsed)) = (plain::parse(&line), parsed) {
            prop_assert_eq!(walk::effects_of(Some(&plain)), walk::effects_of(Some(&parsed)));
        }
    }

    #[test]
    fn no_line_that_only_looks_writes(line in lines_of(
        "cat ¦sed -i ¦git ¦mv ¦a¦ ¦\n¦'¦\"¦`¦$(¦)¦(¦{¦}¦${¦$'¦<<E¦<<¦\
         \nE\n¦>¦<¦|¦&¦;¦\\¦#¦-¦=¦\u{10ffff}¦if ¦[[ ¦\0"
    )) {
        let effects = analyse(&line);
        prop_assert!(!effects.only_looks || effects.writes.is_empty());
    }
}
