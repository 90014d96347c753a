#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: checkpatch-wrapper.sh [--signoff] [FILE|DIR|PATCH|COMMITS]...
# Runs KDIR's checkpatch.pl as netdev's CI does, and exits 1 on any finding.
# Without arguments it checks every file of the project. A missing
# Signed-off-by is a finding only with --signoff.
# Example: checkpatch-wrapper.sh HEAD~3..HEAD outgoing/*.patch

# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
help_if_asked "$@"

# What netdev's CI ignores.
ignore=ALLOC_SIZEOF_STRUCT,BAD_REPORTED_BY_LINK,CAMELCASE,COMMIT_LOG_LONG_LINE
ignore+=,FILE_PATH_CHANGES,GIT_COMMIT_ID,MACRO_ARG_REUSE,NO_AUTHOR_SIGN_OFF
signoff=--no-signoff
files=()
patches=()

add_path() {
	local path

	set -- "$(realpath -s --relative-base=. -- "$1")"
	if [ -d "$1" ]; then
		while IFS= read -rd '' path; do
			add_path "$path"
		done < <(find "$1" -name .git -prune -o -type f -print0)
	elif [[ $1 =~ \.(patch|diff|mbox|eml)$ ]] ||
		grep -qE '^(From [0-9a-f]{40} |diff --git )' <(head -n 1 "$1")
	then
		patches+=("$1")
	elif grep -qI . "$1"; then
		files+=("$1")
	fi
}

add_commits() {
	local before=${#patches[@]} one=(-1)

	[[ $1 != *..* ]] || one=()
	mapfile -t -O "$before" patches < <(git format-patch "${one[@]}" \
		-o "$work/$before" --end-of-options "$1" -- 2>/dev/null)
	[ ${#patches[@]} -gt "$before" ] ||
		die "'$1' is no file, and names no commit"
}

# checkpatch MODE PATH: it reads a hundred lines a second, so what has passed
# is remembered, by content, name, permissions and the checker's own version.
checkpatch() {
	local stamp

	stamp=$({ echo "$checker $1"; stat -Lc '%a %n' -- "$2"; cat -- "$2"; } |
		sha256sum)
	stamp=$CACHE/checkpatch-passed/${stamp%% *}
	[ ! -e "$stamp" ] || return 0
	GIT_DIR="$KDIR/.git" PATH="${python%/*}:$PATH" \
		perl "$KDIR/scripts/checkpatch.pl" --root="$KDIR" --quiet \
		--strict --max-line-length=80 --show-types --showfile \
		--codespell --codespellfile="$dictionary" \
		--ignore="$ignore" "$signoff" "$1" -- "$2" && : >"$stamp"
}

# checkpatch_all MODE PATH...
checkpatch_all() {
	[ $# -gt 1 ] || return 0
	printf '%s\0' "${@:2}" |
		xargs -0 -n 1 -P "$(nproc)" bash -c 'checkpatch "$@"' - "$1"
}

need perl git codespell
find_kdir
python=$(python_with codespell_lib:codespell ply:python3-ply git:python3-git)
dictionary=$("$python" -c 'import codespell_lib as c; print(c.__path__[0])')
dictionary+=/data/dictionary.txt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [ "${1-}" = --signoff ]; then
	signoff=--signoff
	shift
fi
if [ $# -eq 0 ]; then
	cd "$REPO"
	mapfile -t all < <(project_files .)
	set -- "${all[@]}"
fi
for argument; do
	if [ -e "$argument" ]; then
		add_path "$argument"
	else
		add_commits "$argument"
	fi
done

# checkpatch leaves an index of the kernel's headers in the current folder, and
# takes seconds to make it. So run it in a mirror of that, and keep the index.
mkdir -p "$work/mirror" "$CACHE"/checkpatch{,-passed}
find "$PWD/" -mindepth 1 -maxdepth 1 -exec ln -s -t "$work/mirror" {} +
cd "$work/mirror"
cp -rn "$CACHE/checkpatch/." .

checker=$({
	echo "$signoff"
	cat "$REPO/scripts/${0##*/}" "$dictionary" \
		"$KDIR"/scripts/{checkpatch.pl,spelling.txt}
} | digest)
export CACHE KDIR checker dictionary ignore python signoff
export -f checkpatch

status=0
checkpatch_all --file "${files[@]}" || status=1
checkpatch_all --patch "${patches[@]}" || status=1
cp -n .checkpatch-camelcase.* "$CACHE/checkpatch" 2>/dev/null || true
exit "$status"
