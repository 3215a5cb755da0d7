#!/bin/sh
# Lays out the project that demo.jsonl worked in as target/demo/inn, and prints its bundle.
# Origins and the states of tests need a repository; a log alone does not give them.
set -eu
cd "$(dirname "$0")/.."
root=$(pwd -P)
demo=$root/target/demo

rm -rf "$demo"
mkdir -p "$demo/inn" "$demo/logs"
escaped=$(printf '%s\n' "$demo/inn" | sed 's/[&|]/\\&/g')
sed "s|/home/dev/inn|$escaped|g" testdata/demo.jsonl >"$demo/logs/8c2e41d7-5b93-4f06-a1d8-37e9b0c4f652.jsonl"
cd "$demo/inn"

# The project as the agent found it.
cat >stay.py <<'END'
def nights(arrival, departure):
    return (departure - arrival).days + 1


def price(arrival, departure, rate):
    return nights(arrival, departure) * rate
END
cat >test_stay.py <<'END'
from datetime import date

from stay import nights, price

FRIDAY, SUNDAY = date(2026, 3, 6), date(2026, 3, 8)


def test_free_room():
    assert price(FRIDAY, SUNDAY, 0) == 0
END
(
  # No setting of yours signs this commit, runs a hook on it or sends it elsewhere.
  unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_CONFIG_GLOBAL
  export HOME="$demo" XDG_CONFIG_HOME="$demo" GIT_CONFIG_NOSYSTEM=1
  export GIT_AUTHOR_DATE=2026-03-01T09:00:00Z GIT_COMMITTER_DATE=2026-03-01T09:00:00Z
  git init -q -b main
  git add .
  git -c user.name=dev -c user.email=dev@example.com commit -qm "Price a stay"
  git checkout -qb nights
)

# And as the agent left it.
cat >stay.py <<'END'
def nights(arrival, departure):
    return (departure - arrival).days


def price(arrival, departure, rate):
    return max(nights(arrival, departure), 1) * rate
END
cat >>test_stay.py <<'END'


def test_weekend():
    assert nights(FRIDAY, SUNDAY) == 2
END

cd "$root"
cargo run -- "$demo"/logs/*.jsonl --out -
