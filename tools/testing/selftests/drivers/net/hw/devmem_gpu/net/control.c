// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "net/control.h"
#include "net/socket.h"
#include "net/wait.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/note.h"
#include "util/parse.h"

int control_send(struct control *control, const char *format, ...)
{
	char line[CONTROL_LINE_SIZE];
	size_t length;
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	length = strlen(defuse(line));
	line[length++] = '\n';
	if (socket_send(control->fd, line, length, control->timeout_s))
		return set_err("lost the control connection to %s: %s",
			       control->peer, last_error());
	return 0;
}

void control_send_error(struct control *control)
{
	char line[ERROR_TEXT_SIZE + 16];

	snprintf(line, sizeof(line) - 1, "%s %s",
		 last_error_is_skip() ? "skip" : "error", last_error());
	strcat(defuse(line), "\n");
	/* Not control_send(), whose failure would replace the error. */
	send(control->fd, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
}

static bool take_line(struct control *control)
{
	char *end = memchr(control->pending, '\n', control->nr_pending);
	size_t length;

	if (!end)
		return false;
	length = end - control->pending;
	control->nr_pending -= length + 1;
	if (length && end[-1] == '\r')
		length--;
	/* The line may be quoted to the user, so keep it printable. */
	for (size_t i = 0; i < length; i++) {
		u8 byte = control->pending[i];

		control->line[i] = byte >= ' ' && byte <= '~' ? byte : '?';
	}
	control->line[length] = '\0';
	memmove(control->pending, end + 1, control->nr_pending);
	return true;
}

int control_poll_line(struct control *control)
{
	while (!take_line(control)) {
		size_t room = sizeof(control->pending) - control->nr_pending;
		ssize_t got;

		if (!room)
			return set_err("%s sent a line of over %d bytes",
				       control->peer, CONTROL_LINE_SIZE - 1);
		got = recv(control->fd, control->pending + control->nr_pending,
			   room, MSG_DONTWAIT);
		if (got < 0 && errno == EAGAIN)
			return 0;
		if (got < 0)
			return system_err("lost the control connection to %s",
					  control->peer);
		if (!got)
			return set_err("%s closed the control connection",
				       control->peer);
		control->nr_pending += got;
	}
	return 1;
}

bool control_is(const struct control *control, const char *word)
{
	size_t length = strcspn(control->line, " ");

	return length == strlen(word) && !memcmp(control->line, word, length);
}

int control_read(struct control *control, const char *what)
{
	struct pollfd fd = { .fd = control->fd, .events = POLLIN };
	u64 deadline = now_ns() + control->timeout_s * NS_PER_S;
	const char *reason;
	int got;

	while (!(got = control_poll_line(control))) {
		got = wait_until(&fd, 1, deadline);
		if (!got)
			return set_err("waited %llu s for %s",
				       control->timeout_s, what);
		if (got < 0)
			break;
	}
	if (got < 0)
		return set_err("%s, while waiting for %s", last_error(), what);

	reason = strchrnul(control->line, ' ');
	if (control_is(control, "error"))
		return set_err("%s says:%s", control->peer, reason);
	if (control_is(control, "skip"))
		return skip_err("%s says:%s", control->peer, reason);
	return 0;
}

int control_expect(struct control *control, const char *word, const char *what)
{
	if (control_read(control, what))
		return -1;
	if (!control_is(control, word))
		return set_err("%s sent '%.60s' in place of %s", control->peer,
			       control->line, what);
	return 0;
}

int control_unexpected(struct control *control)
{
	if (control_read(control, "the payload"))
		return -1;
	return set_err("%s sent '%.60s' out of turn", control->peer,
		       control->line);
}

int control_text(const struct control *control, const char *key, char *value,
		 size_t size)
{
	size_t key_length = strlen(key);
	const char *at = control->line;

	while ((at = strchr(at, ' '))) {
		size_t length;

		at++;
		if (strncmp(at, key, key_length) || at[key_length] != '=')
			continue;
		at += key_length + 1;
		length = strcspn(at, " ");
		if (length >= size)
			break;
		memcpy(value, at, length);
		value[length] = '\0';
		return 0;
	}
	return set_err("%s sent no usable '%s' in '%.60s'", control->peer, key,
		       control->line);
}

int control_number(const struct control *control, const char *key, u64 min,
		   u64 max, u64 *value)
{
	char text[24];

	if (control_text(control, key, text, sizeof(text)))
		return -1;
	if (!parse_number(text, value) || *value < min || *value > max)
		return set_err("%s sent %s=%s, not a number from %llu to %llu",
			       control->peer, key, text, min, max);
	return 0;
}
