#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# chroot.sh ROOT MOUNT_POINT DIR... -- COMMAND...
# In a new mount namespace: run COMMAND with ROOT's programs, and with each DIR
# of the host at its usual path.

set -eu

root=$1
new=$2
shift 2
mount -t tmpfs -o mode=755 none "$new"
cd "$new"
mkdir -p dev etc home opt proc root run srv sys tmp usr var/{cache,lib,log,tmp}
ln -s usr/{bin,lib,lib64,sbin} .
mount --bind "$root/etc" etc
mount --bind "$root/usr" usr
for dir in dev proc sys; do
	mount --rbind "/$dir" "$dir"
done
while [ $# -gt 0 ]; do
	dir=$1
	shift
	[ "$dir" != -- ] || break
	mkdir -p ".$dir"
	mount --bind "$dir" ".$dir"
done
exec chroot . env -i PATH=/usr/sbin:/usr/bin HOME=/root "$@"
