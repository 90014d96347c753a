#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Upstream's devmem.py, unmodified, with our ncdevmem in the place of its own.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# In the guest. devmem.py finds its libraries and ncdevmem by relative paths.
run_devmem_py()
{
	local name tree=/tmp/linux tests=tools/testing/selftests

	mkdir "$tree"
	for name in "$tests"/{drivers/net/hw/devmem{,_lib}.py,kselftest} \
		"$tests"/{net,drivers/net{,/hw}}/lib/py tools/net/ynl/pyynl \
		Documentation/netlink; do
		(cd "$KDIR" && cp -r --parents "$name" "$tree") || return
	done
	ln -s "$PWD/ncdevmem" "$tree/$tests/drivers/net/hw"
	"$tree/$tests/drivers/net/hw/devmem.py"
}

devmem_py_passes()
{
	run "$REPO/scripts/guest.sh" "$(declare -f run_devmem_py); run_devmem_py"
	expect_status 0
	expect_count 5 '^ok [0-9] devmem\.check_[a-z_]+$'
}

run_tests devmem_py_passes
