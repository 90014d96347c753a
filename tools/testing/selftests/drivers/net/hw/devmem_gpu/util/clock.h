/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DEVMEM_GPU_UTIL_CLOCK_H
#define DEVMEM_GPU_UTIL_CLOCK_H

#include <time.h>

#include "util/base.h"

#define NS_PER_MS	1000000ULL
#define NS_PER_S	1000000000ULL

/* CLOCK_MONOTONIC, which BPF programs read too. */
static inline u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* A signal ends the sleep early. */
static inline void sleep_ns(u64 duration)
{
	struct timespec left = { duration / NS_PER_S, duration % NS_PER_S };

	nanosleep(&left, NULL);
}

#endif
