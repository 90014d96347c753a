/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one failure path. A function that fails records why and returns -1; the
 * verb at the top prints the reason once. Each thread has its own record.
 */
#ifndef DEVMEM_GPU_UTIL_ERROR_H
#define DEVMEM_GPU_UTIL_ERROR_H

#include "util/base.h"

#define ERROR_TEXT_SIZE 1024

/* Each returns -1. The arguments may include last_error(), to add context. */
int set_err(const char *format, ...) __printf(1, 2);
/* Appends the text of errno. */
int system_err(const char *format, ...) __printf(1, 2);
/* The machine lacks something: a skip. Name the cause and the remedy. */
int skip_err(const char *format, ...) __printf(1, 2);

const char *last_error(void);
bool last_error_is_skip(void);

#endif
