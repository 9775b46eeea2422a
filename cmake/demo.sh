#!/usr/bin/env bash
# Usage: demo.sh PROGRAM. Ingests the shipped transcripts into a scratch repository and store, and shows the result.
set -euo pipefail
program=$(realpath "$1")
fixtures=$(realpath "$(dirname "$0")/../tests/fixtures/demo")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

isolated() { env -i PATH="$PATH" HOME="$scratch/home" ANNALS_HOME="$scratch/stores" GIT_CONFIG_NOSYSTEM=1 "$@"; }
show() {
  printf '\n$ annals %s\n' "$*"
  isolated "$program" "$@"
}
random_hex() { od -An -N"$1" -tx1 /dev/urandom | tr -d ' \n'; }

isolated git init -q -b main widget
isolated git -C widget -c user.name=demo -c user.email=demo@example.com commit -q --allow-empty -m start
cp -r "$fixtures" logs
# The secrets are made here, so that no scanner trips on the fixtures.
find logs -type f -exec sed -i "s|@REPO@|$scratch/widget|g; s|@TOKEN@|ghp_$(random_hex 18)|g; s|@PASSWORD@|$(random_hex 6)|g" {} +

show history ingest --into widget logs
show history list --repo widget
show history export --repo widget 5d1c0de0
show stream agents --repo widget --session 5d1c0de0
show history secrets --repo widget
