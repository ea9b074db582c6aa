#!/usr/bin/env bash
# Installs the last commit in each of the three ways, and plays the paper's grid outside the checkout.
# The builds are unoptimised, and share their dependencies.
set -euo pipefail
repository=$(git rev-parse --show-toplevel)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export CARGO_TARGET_DIR=$folder/target CAKE_DB=$folder/runs.db

check() {
    local coordinator=$folder/$1/bin/coordinator
    "$folder/$1/bin/worker" --version
    "$coordinator" submit --grid paper --output "$1.html"
    grep -q e6471a5b34a42fcf "$1.html"
    "$coordinator" new-bot "$1.py"
    "$coordinator" check-bot "$1.py"
    echo "==> installed from $1: passed"
}

cargo install --locked --debug --root git --git "file://$repository" cake-coordinator cake-worker
check git

# The crates are in no registry, so each is pointed at the others' unpacked files.
git clone --quiet "$repository" clone
(cd clone && cargo package --locked --workspace --no-verify)
rm -rf clone
patches=()
for name in game proto runner telemetry plan store scheduler report league experiment client service \
    worker coordinator; do
    tar -xzf target/package/cake-"$name"-*.crate
    patches+=(--config "patch.crates-io.cake-$name.path='$(realpath cake-"$name"-*)'")
done
for name in coordinator worker; do
    cargo install --debug --root crates --path cake-"$name"-* "${patches[@]}"
done
check crates

python3 -m venv wheel
MATURIN_PEP517_ARGS='--profile dev' wheel/bin/pip wheel --no-deps --wheel-dir wheels \
    "git+file://$repository#subdirectory=python"
rm -rf target
wheel/bin/pip install wheels/*.whl
wheel/bin/python -c "import cake_arena; assert cake_arena.submit().digest == 'e6471a5b34a42fcf'"
check wheel
