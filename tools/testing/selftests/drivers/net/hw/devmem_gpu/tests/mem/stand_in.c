// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#include "tests/mem/stand_in.h"
#include "util/error.h"

int use_stand_in(void)
{
	char self[PATH_MAX], *path;
	void *library;

	if (!realpath("/proc/self/exe", self))
		return system_err("/proc/self/exe");
	/* Once it is loaded, it is what the name libcuda.so.1 finds. */
	path = xasprintf("%s/../standin/libcuda.so.1", dirname(self));
	library = dlopen(path, RTLD_NOW);
	free(path);
	return library ? 0 : set_err("%s", dlerror());
}

int use_stand_in_or_gpu(void)
{
	return getenv("REAL_GPU") ? 0 : use_stand_in();
}
