# SPDX-License-Identifier: GPL-2.0

HOST_TESTS += tests/probe/probe_test.sh
UNIT_TESTS += tests/probe/pci_test.c
