//! What lines test, build and lint.

use super::{check, mark};
use crate::shell::Check;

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
            ("go test -run x -bench . ./a; go test -bench=Rate -run='^$'", ""),
            ("go test -bench .; go test -run TestA -bench .", "test go test, test go test"),
            (
                "vitest list; cargo nextest list; cargo llvm-cov report; tox -l; ctest -N; tsc -w",
                "",
            ),
            ("go build -n; mise run -n test; turbo run test --dry-run; npm test -- --help", ""),
            ("vitest run list; pytest -n 4 -l", "test vitest, test pytest"),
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
            ("ruff check --exit-zero", "Always masked"),
            ("golangci-lint run --issues-exit-code 0", "Always masked"),
            ("make -i test", "Always masked"),
            ("mvn test -Dmaven.test.failure.ignore=true", "Always masked"),
            ("npm run test --if-present", "Maybe masked shared"),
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
