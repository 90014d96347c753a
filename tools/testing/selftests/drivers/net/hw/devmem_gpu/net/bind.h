/* SPDX-License-Identifier: GPL-2.0 */
/* The netdev netlink family: dma-buf bindings and queue counters. */
#ifndef DEVMEM_GPU_NET_BIND_H
#define DEVMEM_GPU_NET_BIND_H

#include "mem/provider.h"

struct queue_range {
	u32 first;
	u32 count;
};

/* Lasts until unbind(), or the end of the process. */
struct binding {
	struct ynl_sock *socket;
	u32 id;
};

/*
 * A failure has the kernel's own words and a remedy. @rx_page_size is 0 for
 * the default.
 */
int bind_rx(struct binding *binding, const char *netif, struct pool *pool,
	    struct queue_range queues, u32 rx_page_size);
int bind_tx(struct binding *binding, const char *netif, struct pool *pool);
void unbind(struct binding *binding);

struct queue_counters {
	/* False if the driver does not count merged packets. */
	bool counts_gro;
	u64 gro_wire_packets;
	u64 alloc_failures;
};

/* Sums over RX @queues. What cannot be read is 0. */
struct queue_counters queue_counters_read(const char *netif,
					  struct queue_range queues);

#endif
