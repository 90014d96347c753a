#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: [VARIABLE=VALUE...] guest.sh COMMAND
# Runs the bash command in a QEMU guest, in the suite's folder, with the
# software NIC up. Exits with its status, or 125 if the guest died or hung.
#   KERNEL         current (default), lts, or the path of a built tree
#   FAULT          a fault of the software NIC
#   RESULTS        where results go; a folder of the host's
#   GUEST_MEMORY   as QEMU's -m takes it (3G)
#   GUEST_CPUS     (2)
#   GUEST_TIMEOUT  in seconds, boot included (900)
#   GUEST_NIC=0    leave the software NIC unloaded
#   GUEST_SHARE    one more folder that the guest may write
#   GUEST_CONSOLE  a file in which to keep the kernel's console
#   GUEST_SOCKET   a UNIX socket to make, which leads to /dev/vport*
# Example: KERNEL=lts FAULT=late-padding guest.sh ./rx_udmabuf.sh

# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/guest_root.sh
. "$REPO/scripts/lib/guest_root.sh"
# shellcheck source=scripts/lib/guest_kernel.sh
. "$REPO/scripts/lib/guest_kernel.sh"
help_if_asked "$@"

PASSED_ON=(
	BUILD DEVMEM_GPU_OPTS DEVMEMSIM_KO DISRUPTIVE FAULT GUEST_COMMAND
	GUEST_DIRECTORY GUEST_NIC_UP KDIR KSFT_DIR KSFT_MACHINE_SLOW
	NCDEVMEM_GPU ONLY PYTHONDONTWRITEBYTECODE REPO RESULTS TEST_DEADLINE
	UPSTREAM_NCDEVMEM
)

# share ro|rw HOST_PATH [GUEST_PATH]
share() {
	local device="local,security_model=none,multidevs=remap"
	local tag=share${#qemu[@]} options=cache=mmap

	if [ "$1" = ro ]; then
		options=ro,cache=loose
		device+=,readonly=on
	fi
	qemu+=(-virtfs "$device,mount_tag=$tag,path=${2//,/,,}")
	echo "$tag $options ${3:-$2}" >>"$JOB/initrd/shares"
}

share_folders() {
	local modules=lib/modules

	share ro "$GUEST_ROOT/usr" /usr
	if [ -n "$KERNEL_TREE" ] && [ -n "$MODULES_ROOT" ]; then
		share ro "$MODULES_ROOT/$modules" "/usr/$modules"
	fi
	[ -z "${GUEST_SHARE-}" ] || share rw "$(realpath "$GUEST_SHARE")"
	if [ -n "${RESULTS-}" ]; then
		mkdir -p -- "$RESULTS"
		RESULTS=$(realpath -- "$RESULTS")
		share rw "$RESULTS"
	fi
	share ro "$KDIR"
	share rw "$REPO"
	share rw "$JOB" /run/job
}

write_initrd() (
	local name

	for name in "${PASSED_ON[@]}"; do
		[ -z "${!name-}" ] || printf 'export %s=%q\n' "$name" "${!name}"
	done >"$JOB/environment"
	cd "$JOB/initrd"
	mkdir bin modules
	cp "$GUEST_ROOT/usr/bin/busybox" bin
	cp "$REPO"/scripts/guest/{init,job.sh} .
	copy_boot_modules modules
	tar -cf etc.tar --owner=0 --group=0 -C "$GUEST_ROOT" etc
	find . | bin/busybox cpio -o -H newc -R 0:0 >../initrd.cpio 2>/dev/null
)

# Debian 12's QEMU crashes guests that have two emulated CPUs. Take the one of
# the guest's root, with the libraries that it was built against.
choose_qemu() {
	local lib=$GUEST_ROOT/usr/lib/x86_64-linux-gnu

	qemu=(env QEMU_MODULE_DIR="$lib/qemu" "$lib/ld-linux-x86-64.so.2"
		--library-path "$lib" "$GUEST_ROOT/usr/bin/qemu-system-x86_64"
		-L "$GUEST_ROOT/usr/share/qemu"
		-L "$GUEST_ROOT/usr/share/seabios"
		-nodefaults -no-user-config -display none -no-reboot
		-m "${GUEST_MEMORY:-3G}" -smp "${GUEST_CPUS:-2}"
		-serial "file:$console" -kernel "$KERNEL_IMAGE"
		-initrd "$JOB/initrd.cpio"
		-append "console=ttyS0 loglevel=5 panic=-1 oops=panic \
mitigations=off no_timer_check init_on_alloc=0")
	if [ -w /dev/kvm ] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
		qemu+=(-accel kvm -cpu host)
	else
		# These features cost more to emulate than they save.
		qemu+=(-accel tcg -cpu "max,-la57,-erms,-fsrm,-smap")
		: "${KSFT_MACHINE_SLOW:=yes}"
	fi
	[ -z "${GUEST_SOCKET-}" ] || qemu+=(-device virtio-serial
		-chardev "socket,id=port,path=$GUEST_SOCKET,server=on,wait=off"
		-device "virtserialport,chardev=port")
}

clean_up() {
	if [ -n "$machine" ] && kill "$machine" 2>/dev/null; then
		wait "$machine" || true
	fi
	rm -rf "$JOB"
}

boot() {
	local status=0

	touch "$JOB"/{stdout,stderr} "$console"
	timeout --foreground --kill-after=10 "$timeout" \
		setpriv --pdeathsig KILL "${qemu[@]}" </dev/null &
	machine=$!
	tail -c +1 -f -s 0.1 --pid="$machine" "$JOB/stdout" &
	tail -c +1 -f -s 0.1 --pid="$machine" "$JOB/stderr" >&2 &
	wait "$machine" || status=$?
	machine=
	wait

	[ ! -s "$JOB/status" ] || exit "$(<"$JOB/status")"
	if [ "$status" -eq 124 ]; then
		say "the guest hung: no end within GUEST_TIMEOUT=$timeout s"
	else
		say "the guest died before the command ended"
	fi
	say "the end of its console:"
	tail -n 200 "$console" | tr -d '\r' >&2
	exit 125
}

export GUEST_COMMAND=${1-} GUEST_DIRECTORY=$SUITE GUEST_NIC_UP=
timeout=${GUEST_TIMEOUT:-900}
if [ $# -ne 1 ] || [ -z "$1" ]; then
	die "want one command, as in: make guest CMD='ethtool -i \$NETIF'"
fi
[[ $timeout =~ ^[1-9][0-9]*$ ]] || die "GUEST_TIMEOUT takes seconds, above 0"
check_kernel_choice

need modprobe:kmod setpriv:util-linux
find_kdir
"$REPO/scripts/build.sh" plain ncdevmem_gpu test_builds upstream/ncdevmem >&2
export NCDEVMEM_GPU=$BUILD/ncdevmem_gpu
export UPSTREAM_NCDEVMEM=$BUILD/upstream/ncdevmem
find_guest_root

machine=
JOB=$(mktemp -d)
trap clean_up EXIT
console=${GUEST_CONSOLE:-$JOB/console}
mkdir "$JOB/initrd"
find_guest_kernel
if [ -f "$SUITE/lib/sim.sh" ]; then
	DEVMEMSIM_KO=$(build_module)
	export DEVMEMSIM_KO
	[ "${GUEST_NIC-}" = 0 ] || GUEST_NIC_UP=yes
fi
choose_qemu
share_folders
write_initrd
boot
