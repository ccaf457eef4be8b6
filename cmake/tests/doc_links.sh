#!/usr/bin/env bash
# Usage: doc_links.sh CMAKE BUILD_DIR
# Installs the docs, and follows each of their links to a file, and to a heading in it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

without_code() { sed '/^ *\x60\{3\}/,/^ *\x60\{3\}/d' "$1"; } # \x60 is a backquote

anchors_in() {
  without_code "$1" | sed -n 's/^#\+ *//p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

broken_links() {
  local page link file
  find "$1" -name '*.md' | while read -r page; do
    without_code "$page" | { grep -oP '\]\(\K[^): ]+(?=\))' || true; } | while read -r link; do
      file=${page%/*}/${link%%#*}
      [[ $link != '#'* ]] || file=$page
      [[ -e $file && ($link != *'#'* || $'\n'$(anchors_in "$file")$'\n' == *$'\n'"${link#*#}"$'\n'*) ]] ||
        echo "${page#"$1"/}: $link"
    done
  done
}

"$1" --install "$2" --component docs --prefix "$scratch" >/dev/null
manual=$scratch/share/atomcheck
broken=$(broken_links "$manual")
[[ -z $broken ]] || { printf 'These links lead nowhere:\n%s\n' "$broken" && exit 1; }

echo '[a](gone.md), [b](docs/files.md#gone) and [c](docs/files.md#reports)' >"$manual/new.md"
[[ $(broken_links "$manual" | wc -l) == 2 ]] || { echo "A broken link is not noticed" && exit 1; }
