# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel source tree that we build against. It is only ever read.

fetch_source() {
	local package dir=$1

	need xz:xz-utils
	release_open "$dir/.apt"
	package=$(release_newest 'linux-source-[0-9.]+')
	say "fetching and unpacking $package (once, about half a minute)"
	release_unpack "$dir/.apt" "$package"
	xz -dcT0 "$dir/.apt/usr/src/$package.tar.xz" |
		tar -x --no-same-owner --strip-components=1 -C "$dir"
	rm -r "$dir/.apt"
}

# Set KDIR, and KSFT_DIR to its selftests.
find_kdir() {
	if [ -z "${KDIR-}" ]; then
		KDIR=$(cached linux fetch_source)
	elif [ ! -d "$KDIR/tools/testing" ] && [ -d "$KDIR/source" ]; then
		KDIR=$KDIR/source
	fi
	[ -f "$KDIR/tools/testing/selftests/lib.mk" ] ||
		die "KDIR=$KDIR is not a full kernel source tree:" \
			"it has no tools/testing/selftests/lib.mk"
	KDIR=$(realpath "$KDIR")
	export KDIR KSFT_DIR=$KDIR/tools/testing/selftests
}

make_headers() {
	say "installing the $2 uapi headers of $KDIR"
	quietly make -C "$KDIR" -j"$(nproc)" O="$1" ARCH="$2" headers ||
		die "run 'make headers' in $KDIR"
}

# uapi_headers [ARCH]: print the folder with KDIR's installed headers.
uapi_headers() {
	local key dir arch=${1-}

	if [ -z "$arch" ] && [ -f "$KDIR/usr/include/linux/netdev.h" ]; then
		echo "$KDIR/usr/include"
		return
	fi
	: "${arch:=$(uname -m | sed 's/aarch64/arm64/')}"
	key=$(stat -c '%n %Y' "$KDIR"/{Makefile,include/uapi/linux} | digest)
	dir=$(cached "headers-$arch-$key" make_headers "$arch")
	echo "$dir/usr/include"
}

need_kernel_tools() {
	need make gcc bc bison flex /usr/include/gelf.h:libelf-dev
}

ynl_python() {
	python_with yaml:python3-yaml jsonschema:python3-jsonschema
}
