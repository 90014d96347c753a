#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Usage: [NETIF=...] [KERNEL=...] [FAULT=...] [RESULTS=DIR] kselftest.sh
# Runs the four rows. With NETIF or a net.config, on that NIC. Without, in a
# guest on the software NIC, and cuda-copy on the host. Exits 1 if anything
# failed, and 4 if everything was skipped.
# Example: make kselftest FAULT=late-padding

# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/tally.sh
. "$REPO/scripts/lib/tally.sh"
help_if_asked "$@"

# The rows look in the same places.
has_net_config()
{
	local dir=$SUITE

	[ ! -f net.config ] || return 0
	while [ -n "$dir" ]; do
		[ ! -f "$dir/net.config" ] || return 0
		dir=${dir%/*}
	done
	return 1
}

# run_rows FOLDER LOGS ROW...: here or in the guest, so it stands alone.
run_rows()
{
	local row

	for row in "${@:3}"; do
		echo "# selftests: devmem_gpu: rx_$row.sh"
		"$1/rx_$row.sh" 2>&1 | tee "$2/$row.log"
		echo "${PIPESTATUS[0]}" >"$2/$row.status"
	done
}

"$REPO/scripts/build.sh" plain >&2
find_kdir
export NCDEVMEM_GPU=$BUILD/ncdevmem_gpu
export RESULTS=${RESULTS:-$BUILD/results/$(date +%Y%m%d-%H%M%S)}
logs=$(mktemp -d "$BUILD/kselftest.XXXXXX")
trap 'rm -rf "$logs"' EXIT
rows=(tcp udmabuf cuda cuda_copy)

if [ -n "${NETIF-}" ] || has_net_config; then
	[ -z "${KERNEL-}" ] ||
		die "KERNEL is for the guest, but NETIF or a net.config is set"
	need ethtool ip:iproute2
	run_rows "$SUITE" "$logs" "${rows[@]}" || true
else
	"$REPO/scripts/guest.sh" "$(declare -f run_rows)
		run_rows . ${logs@Q} tcp udmabuf cuda" ||
		tally guest /dev/null $?
	FAULT='' run_rows "$SUITE" "$logs" cuda_copy || true
fi

echo
for row in "${rows[@]}"; do
	touch "$logs/$row.log"
	tally "rx_$row.sh" "$logs/$row.log" \
		"$(cat "$logs/$row.status" 2>/dev/null || echo 125)"
done
echo "results: $RESULTS"
tally_finish
[ "$PASSED" -gt 0 ] || exit 4
