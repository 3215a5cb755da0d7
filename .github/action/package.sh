#!/usr/bin/env bash
# package.sh BINARY FOLDER: writes a release's archive for this machine, and its checksum.
set -euo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
archive=casefile-$(uname -s)-$(uname -m).tar.gz
contents=$(mktemp -d)
cp "$1" "$contents/casefile"
cp "$top/LICENSE" "$contents"
bash "$top/.github/action/source-id.sh" >"$contents/SOURCE"

# The licences of what is compiled in: the syntax grammars, then the crates and their C sources.
"$contents/casefile" notices >"$contents/NOTICES"
mkdir "$contents/crates"
cargo vendor --locked --quiet --manifest-path "$top/Cargo.toml" "$contents/crates" >/dev/null
find "$contents/crates" -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'copyright*' -o -iname 'notice*' \) |
  sort | while IFS= read -r file; do
  printf '\n# %s\n\n%s\n' "${file#"$contents/crates/"}" "$(<"$file")"
done >>"$contents/NOTICES"

mkdir -p "$2"
cd "$2"
tar -czf "$archive" -C "$contents" casefile LICENSE NOTICES SOURCE
shasum -a 256 "$archive" >"$archive.sha256"
rm -r "$contents"
