#!/bin/sh
# Usage: terraform output -raw files | sh write.sh DIRECTORY
# Writes the exported files into the directory, and stops at one that exists.
set -eu -o noclobber

mkdir -p -- "$1"
cd -- "$1"
while IFS=: read -r content path; do
	mkdir -p -- "$(dirname -- "$path")"
	printf %s "$content" | base64 -d >"$path"
done
