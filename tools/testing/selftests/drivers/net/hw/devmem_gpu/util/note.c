// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/note.h"

static FILE *note_stream;

void note_to(FILE *stream)
{
	note_stream = stream;
}

static void lower_word(char *text, const char *word)
{
	while ((text = strstr(text, word)))
		for (size_t left = strlen(word); left; left--, text++)
			*text = tolower(*text);
}

char *defuse(char *text)
{
	for (char *at = text; *at; at++) {
		if (iscntrl((u8)*at))
			*at = ' ';
		else if (*at == '#')
			*at = '_';
	}
	lower_word(text, "FAIL");
	lower_word(text, "SKIP");
	return text;
}

void pr_info(const char *format, ...)
{
	FILE *stream = note_stream ?: stdout;
	char *text, *rest;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);

	flockfile(stream);
	for (rest = text; rest && *rest;)
		fprintf(stream, "# %s\n", defuse(strsep(&rest, "\n")));
	funlockfile(stream);
	free(text);
}
