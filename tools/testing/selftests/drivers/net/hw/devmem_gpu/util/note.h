/* SPDX-License-Identifier: GPL-2.0 */
/* Diagnostics that can stand in a TAP stream. */
#ifndef DEVMEM_GPU_UTIL_NOTE_H
#define DEVMEM_GPU_UTIL_NOTE_H

#include <stdio.h>

#include "util/base.h"

/* Prints each line of the text behind "# ", made harmless by defuse(). */
void pr_info(const char *format, ...) __printf(1, 2);

/* Sends notes to @stream instead of stdout. */
void note_to(FILE *stream);

/*
 * Makes @text one line that no TAP reader takes for a directive or a result:
 * control characters and '#' are replaced, and the words that netdev CI looks
 * for anywhere in the output are put in lower case.
 */
char *defuse(char *text);

#endif
