# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tools for the host, and packages of the guest's Debian release. The latter
# come through a private apt state, so the host's sources stay as they are.

RELEASE=trixie
KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

on_debian() {
	grep -qsx 'ID=debian' /etc/os-release
}

as_root() {
	if [ "$(id -u)" -eq 0 ]; then
		"$@"
	else
		sudo "$@"
	fi
}

install_packages() {
	local apt=(apt-get -qy --no-install-recommends --no-remove
		-o DPkg::Lock::Timeout=600)
	local upgrades

	say "installing $*"
	quietly as_root apt-get -q update || say "apt-get update failed"
	upgrades=$("${apt[@]}" -s install "$@" |
		awk '$1 == "Inst" && $3 ~ /^\[/ { printf " %s", $2 }')
	if [ -n "$upgrades" ] && [ -z "${DEVMEM_GPU_MAY_UPGRADE-}" ]; then
		die "that would upgrade$upgrades. If you agree, run:" \
			"apt-get install $*"
	fi
	quietly as_root env DEBIAN_FRONTEND=noninteractive \
		"${apt[@]}" install "$@" ||
		die "as root, run: apt-get install $*"
}

# need WHAT[:PACKAGE]...: WHAT is a command, or a pattern for an absolute path.
# Debian installs what is missing; any other system is told its name.
need() {
	local item what missing=() packages=()

	for item; do
		what=${item%%:*}
		case $what in
		/*) compgen -G "$what" ;;
		*) command -v "$what" ;;
		esac >/dev/null && continue
		missing+=("$what")
		packages+=("${item#*:}")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	on_debian ||
		die "missing: ${missing[*]} (Debian's names: ${packages[*]})"
	mkdir -p "$CACHE"
	{
		flock 9
		install_packages "${packages[@]}"
	} 9>"$CACHE/install.lock"
}

# python_with MODULE:PACKAGE...: print a Python that has the modules. The
# first one in PATH is often a private build that sees no system packages.
python_with() {
	local python modules

	modules=$(IFS=,; echo "${*%%:*}")
	for python in python3 /usr/bin/python3; do
		if "$python" -c "import $modules" 2>/dev/null; then
			command -v "$python"
			return
		fi
	done
	on_debian || die "missing Python modules: $modules"
	install_packages "${@#*:}"
	echo /usr/bin/python3
}

debian_mirror() {
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# Print the apt sources of the guest's release, on the host's own mirror.
release_sources() {
	local suite mirror=${DEBIAN_MIRROR-}

	if [ -z "$mirror" ]; then
		on_debian || die "not on Debian: set KDIR to a kernel source" \
			"tree, and for a guest DEBIAN_MIRROR to a mirror's URL"
		mirror=$(debian_mirror)
	fi
	if [ -z "$mirror" ]; then
		quietly as_root apt-get -q update
		mirror=$(debian_mirror)
	fi
	[ -n "$mirror" ] || die "apt knows no Debian mirror; set DEBIAN_MIRROR"
	for suite in "$RELEASE" "$RELEASE-backports"; do
		echo "deb [signed-by=$KEYRING] $mirror $suite main"
	done
}

# release_open DIR: read today's package lists into DIR, for release_apt.
release_open() {
	RELEASE_STATE=$1
	mkdir -p "$1"/{lists,archives}/partial "$1/none"
	: >"$1/status"
	release_sources >"$1/sources.list"
	quietly release_apt apt-get update --error-on=any
}

release_apt() {
	"$1" -o Dir::Etc::SourceList="$RELEASE_STATE/sources.list" \
		-o Dir::Etc::SourceParts="$RELEASE_STATE/none" \
		-o Dir::Etc::PreferencesParts="$RELEASE_STATE/none" \
		-o Dir::State="$RELEASE_STATE" \
		-o Dir::State::status="$RELEASE_STATE/status" \
		-o Dir::Cache="$RELEASE_STATE" \
		-o APT::Architecture=amd64 -o APT::Architectures=amd64 \
		-o APT::Default-Release= -o APT::Sandbox::User="$(id -un)" \
		"${@:2}"
}

# release_newest REGEX: exact versions come and go, and the metapackages can
# lag, so look at the names themselves.
release_newest() {
	release_apt apt-cache pkgnames | grep -Ex "$1" | sort -V | tail -n 1 ||
		die "Debian $RELEASE has no package that matches $1"
}

# release_unpack DIR PACKAGE...
release_unpack() {
	local deb dir=$1

	shift
	(cd "$RELEASE_STATE" && quietly release_apt apt-get download "$@")
	for deb in "$RELEASE_STATE"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x --keep-directory-symlink -C "$dir"
		rm "$deb"
	done
}
