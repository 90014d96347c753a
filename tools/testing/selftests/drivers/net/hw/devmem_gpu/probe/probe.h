/* SPDX-License-Identifier: GPL-2.0 */
/* Read-only facts about the machine. @netif and @gpu may be NULL. */
#ifndef DEVMEM_GPU_PROBE_PROBE_H
#define DEVMEM_GPU_PROBE_PROBE_H

#include <stdio.h>

#include "util/base.h"

enum tristate {
	STATE_UNKNOWN,
	STATE_OFF,
	STATE_ON,
};

struct nic_facts {
	/* Empty or 0 where unknown. */
	char driver[32];
	unsigned int rx_queues;
	enum tristate hardware_gro;
	enum tristate relaxed_ordering;
};

/* Fails only if there is no such interface. */
int probe_nic(const char *netif, struct nic_facts *facts);

/* What "probe --json" prints. Without @with_gpu, libcuda is not loaded. */
void probe_write_json(FILE *out, const char *netif, const char *gpu,
		      bool with_gpu);

#endif
