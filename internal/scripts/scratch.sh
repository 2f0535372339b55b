# Sourced by the scripts that run Terraform: gives them a scratch directory and a mock, and removes both on exit.
# shellcheck shell=bash
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
mock_pid=

clean_up() {
	if [[ -n $mock_pid ]]; then
		kill "$mock_pid" 2>/dev/null || true
		wait "$mock_pid" || true
	fi
	rm -rf "$scratch"
}
trap clean_up EXIT

heading() { printf '\n==> %s\n\n' "$*"; }

fail() {
	echo "$*" >&2
	exit 1
}

# Starts the mock and keeps, for offline, the variables that point the provider at it.
# Usage: start_mock PROGRAM [FLAG...]
start_mock() {
	"$@" >"$scratch/mock.env" &
	mock_pid=$!
	until [[ -s $scratch/mock.env ]]; do
		kill -0 "$mock_pid" 2>/dev/null || fail "The mock did not start."
		sleep 0.1
	done
}

# Runs a command with the scratch directory as its home, and with none of the user's settings or keys. The mock is
# also its proxy and refuses to be one, so that a command that turns to a registry fails.
offline() {
	# shellcheck disable=SC2016 # the inner shell expands these
	env -i PATH="$PATH" HOME="$scratch" TMPDIR="${TMPDIR:-/tmp}" CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1 TF_INPUT=0 \
		bash -c 'source ~/mock.env && HTTPS_PROXY=$HW_RFS_ENDPOINT exec "$@"' offline "$@"
}

# Copies the main example to a directory, without any state or settings of a run that was made in it.
copy_example() {
	mkdir -p "$1"
	cp -R "$root"/examples/stacks-of-stacks/{*.tf,busy-season.tfvars,modules,stacks} "$1"
}
