# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The guest's kernel, and the software NIC built for it.

# Set KERNEL_RELEASE, KERNEL_IMAGE, KERNEL_TREE (empty for Debian's kernels)
# and MODULES_ROOT, below which lib/modules/ holds its modules, if it has any.
find_guest_kernel() {
	local modules

	case ${KERNEL:=current} in
	current | lts)
		KERNEL_TREE=
		KERNEL_RELEASE=$(<"$GUEST_ROOT/etc/kernel-$KERNEL")
		MODULES_ROOT=$GUEST_ROOT
		modules=$GUEST_ROOT/lib/modules/$KERNEL_RELEASE
		KERNEL_IMAGE=$modules/vmlinuz.unsigned
		[ -f "$KERNEL_IMAGE" ] ||
			KERNEL_IMAGE=$GUEST_ROOT/boot/vmlinuz-$KERNEL_RELEASE
		;;
	*)
		KERNEL_TREE=$(realpath "$KERNEL")
		KERNEL_RELEASE=$(<"$KERNEL_TREE/include/config/kernel.release")
		KERNEL_IMAGE=$KERNEL_TREE/arch/x86/boot/bzImage
		MODULES_ROOT=
		[ -s "$KERNEL_TREE/modules.order" ] || return 0
		MODULES_ROOT=$JOB/kernel
		quietly make -C "$KERNEL_TREE" INSTALL_MOD_STRIP=1 \
			INSTALL_MOD_PATH="$MODULES_ROOT" modules_install
		;;
	esac
}

check_kernel_choice() {
	[[ ${KERNEL:-current} =~ ^(current|lts)$ ]] ||
		[ -f "$KERNEL/arch/x86/boot/bzImage" ] ||
		die "KERNEL takes current, lts or a built tree," \
			"and there is no $KERNEL/arch/x86/boot/bzImage"
}

# build_module: print the path of devmemsim.ko for the guest's kernel.
build_module() {
	local dir stamp flags=(-j"$(nproc)" modules)

	dir=$BUILD/modules/$KERNEL_RELEASE-$(digest <<<"$KERNEL_TREE")
	[ "$KERNEL" != current ] || flags+=(W=1 KCFLAGS=-Werror)
	mkdir -p "$dir"
	exec 9>"$dir.lock"
	flock 9
	stamp=$({
		stat -c %y "$KERNEL_IMAGE"
		cat "$SUITE"/test_modules/{Makefile,*.[ch]}
	} | digest)
	if [ "$(cat "$dir/stamp" 2>/dev/null)" != "$stamp" ]; then
		say "building the software NIC for $KERNEL_RELEASE"
		cp -p "$SUITE"/test_modules/{Makefile,*.[ch]} "$dir"
		if [ -n "$KERNEL_TREE" ]; then
			make -s -C "$KERNEL_TREE" M="$dir" "${flags[@]}"
		else
			in_guest_root "$dir" -- make -s M="$dir" "${flags[@]}" \
				-C "/lib/modules/$KERNEL_RELEASE/build"
		fi >&2
		echo "$stamp" >"$dir/stamp"
	fi
	echo "$dir/devmemsim.ko"
}

# copy_boot_modules DIR: what it takes to reach the host, with a list in order.
copy_boot_modules() {
	local module name

	: >"$1/order"
	[ -n "$MODULES_ROOT" ] || return 0
	modprobe -d "$MODULES_ROOT" -S "$KERNEL_RELEASE" -C /dev/null \
		--show-depends -a virtio_pci 9pnet_virtio 9p |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			name=${module##*/}
			name=${name%.ko*}.ko
			case $module in
			*.xz) xz -dc ;;
			*.gz) gzip -dc ;;
			*.zst) zstd -dc ;;
			*) cat ;;
			esac <"$module" >"$1/$name"
			echo "$name" >>"$1/order"
		done
}
