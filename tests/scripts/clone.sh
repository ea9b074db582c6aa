#!/usr/bin/env bash
# Fills the current folder with the sources, as a clone under umask 077 and core.autocrlf has them.
# By way of a repository of its own, so that changes that are not committed are tested too.
set -euo pipefail
GIT_DIR=$(mktemp -d)
export GIT_DIR
trap 'rm -rf "$GIT_DIR"' EXIT

umask 077
git init --quiet --bare "$GIT_DIR"
git -C "$(dirname "$0")/../.." --work-tree=. add --all
git --work-tree=. -c core.autocrlf=true checkout-index --all
