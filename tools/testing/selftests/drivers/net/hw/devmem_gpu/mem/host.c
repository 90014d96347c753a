// SPDX-License-Identifier: GPL-2.0
/* Plain host memory, which no NIC can be bound to. */
#include "mem/mapped.h"
#include "util/error.h"

static struct provider host_provider;

static int choose_size(const struct pool_config *config, u64 *size)
{
	*size = pool_wanted_size(config);
	if (config->needs_dmabuf) {
		set_err("plain host memory cannot be a dma-buf; use udmabuf");
		return -1;
	}
	return pool_fit_ram(config, size);
}

static int host_check(const struct pool_config *config)
{
	u64 size;

	return choose_size(config, &size);
}

static struct pool *host_open(const struct pool_config *config)
{
	u64 size;

	if (choose_size(config, &size))
		return NULL;
	pool_note_shrunk(config, size, "the available RAM");
	return mapped_open(&host_provider, size, -1, "host memory");
}

static struct provider host_provider = {
	.name = "host",
	.check = host_check,
	.open = host_open,
};

static __constructor void register_host(void)
{
	mapped_register(&host_provider);
}
