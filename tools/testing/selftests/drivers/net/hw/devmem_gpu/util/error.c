// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"

static __thread char error_text[ERROR_TEXT_SIZE];
static __thread bool error_is_skip;

static __printf(3, 0) void record(bool skip, int err, const char *format,
				  va_list args)
{
	/* A copy, because an argument may be the previous text. */
	char text[sizeof(error_text)];
	size_t used;

	vsnprintf(text, sizeof(text), format, args);
	used = strlen(text);
	if (err)
		snprintf(text + used, sizeof(text) - used, ": %s",
			 strerror(err));
	memcpy(error_text, text, sizeof(text));
	error_is_skip = skip;
}

int set_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(false, 0, format, args);
	va_end(args);
	return -1;
}

int system_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(false, errno, format, args);
	va_end(args);
	return -1;
}

int skip_err(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	record(true, 0, format, args);
	va_end(args);
	return -1;
}

const char *last_error(void)
{
	return error_text;
}

bool last_error_is_skip(void)
{
	return error_is_skip;
}
