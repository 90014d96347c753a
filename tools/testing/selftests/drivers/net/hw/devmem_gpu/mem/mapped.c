// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/dma-buf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mem/mapped.h"
#include "util/error.h"
#include "util/parse.h"

static u8 *bytes_of(const struct pool *pool)
{
	return ((const struct mapped_pool *)pool)->bytes;
}

static int sync_access(const struct pool *pool, u64 edge)
{
	struct dma_buf_sync sync = { .flags = edge | DMA_BUF_SYNC_RW };

	if (pool->dmabuf_fd < 0)
		return 0;
	while (ioctl(pool->dmabuf_fd, DMA_BUF_IOCTL_SYNC, &sync))
		if (errno != EINTR && errno != EAGAIN)
			return system_err("DMA_BUF_IOCTL_SYNC");
	return 0;
}

static int begin_access(const struct pool *pool, const struct frag *frags,
			size_t count)
{
	return pool_check_frags(pool, frags, count) ?:
	       sync_access(pool, DMA_BUF_SYNC_START);
}

static int end_access(const struct pool *pool)
{
	return sync_access(pool, DMA_BUF_SYNC_END);
}

static int mapped_close(struct pool *pool)
{
	if (bytes_of(pool) != MAP_FAILED)
		munmap(bytes_of(pool), pool->size);
	if (pool->dmabuf_fd >= 0)
		close(pool->dmabuf_fd);
	free(pool);
	return 0;
}

struct pool *mapped_open(const struct provider *ops, u64 size, int dmabuf_fd,
			 const char *label)
{
	int flags = dmabuf_fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	struct mapped_pool *mapped = xcalloc(1, sizeof(*mapped));
	struct pool *pool = &mapped->pool;

	pool->ops = ops;
	pool->size = size;
	pool->dmabuf_fd = dmabuf_fd;
	pool->flush_effect = FLUSH_NO_OP;
	snprintf(pool->label, sizeof(pool->label), "%s", label);
	mapped->bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, flags,
			     dmabuf_fd, 0);
	if (mapped->bytes == MAP_FAILED)
		system_err("cannot map a pool of %s", format_size(size).text);
	/* udmabuf sets itself up in its first sync: not a job for threads. */
	else if (!begin_access(pool, NULL, 0) && !end_access(pool))
		return pool;
	mapped_close(pool);
	return NULL;
}

static struct channel *mapped_channel_open(struct pool *pool)
{
	struct channel *channel = xcalloc(1, sizeof(*channel));

	channel->pool = pool;
	return channel;
}

static void mapped_channel_close(struct channel *channel)
{
	free(channel);
}

static void *mapped_buffer_alloc(struct channel *channel __maybe_unused,
				 size_t size)
{
	void *buffer;

	errno = posix_memalign(&buffer, LINE_SIZE, size ?: 1);
	if (!errno)
		return buffer;
	system_err("cannot allocate a buffer of %zu bytes", size);
	return NULL;
}

static void mapped_buffer_free(struct channel *channel __maybe_unused,
			       void *buffer)
{
	free(buffer);
}

static int mapped_fill(struct channel *channel, u8 byte)
{
	const struct pool *pool = channel->pool;

	if (begin_access(pool, NULL, 0))
		return -1;
	memset(bytes_of(pool), byte, pool->size);
	return end_access(pool);
}

static void gather(const struct pool *pool, const struct frag *frags,
		   size_t count, u8 *to)
{
	for (size_t i = 0; i < count; to += frags[i++].size)
		if (!frags[i].linear)
			memcpy(to, bytes_of(pool) + frags[i].offset,
			       frags[i].size);
}

static int mapped_read(struct channel *channel, const struct frag *frags,
		       size_t count, void *stream)
{
	if (begin_access(channel->pool, frags, count))
		return -1;
	gather(channel->pool, frags, count, stream);
	return end_access(channel->pool);
}

static int mapped_write(struct channel *channel, const struct frag *frags,
			size_t count, const void *stream)
{
	const struct pool *pool = channel->pool;
	const u8 *from = stream;

	if (begin_access(pool, frags, count))
		return -1;
	for (size_t i = 0; i < count; from += frags[i++].size)
		if (!frags[i].linear)
			memcpy(bytes_of(pool) + frags[i].offset, from,
			       frags[i].size);
	return end_access(pool);
}

/* The sync ioctls around every access have done all that can be done. */
static int mapped_flush(struct channel *channel __maybe_unused)
{
	return 0;
}

static u64 count_wrong(struct pattern pattern, u64 start, const u8 *bytes,
		       size_t size)
{
	size_t at = pattern_match(pattern, start, bytes, size);
	u64 wrong = 0;

	while (at < size) {
		size_t end = MIN(at + LINE_SIZE, size);

		/* A late write may mend the byte that we saw to be wrong. */
		wrong++;
		for (at++; at < end; at++)
			wrong += bytes[at] != pattern_byte(pattern, start + at);
		at += pattern_match(pattern, start + at, bytes + at, size - at);
	}
	return wrong;
}

static int mapped_verify(struct channel *channel, const struct frag *frags,
			 size_t count, struct pattern pattern,
			 u64 stream_offset, u64 *wrong, void *seen)
{
	const struct pool *pool = channel->pool;

	*wrong = 0;
	if (begin_access(pool, frags, count))
		return -1;
	for (size_t i = 0; i < count; stream_offset += frags[i++].size)
		if (!frags[i].linear)
			*wrong += count_wrong(pattern, stream_offset,
					      bytes_of(pool) + frags[i].offset,
					      frags[i].size);
	if (*wrong && seen)
		gather(pool, frags, count, seen);
	return end_access(pool);
}

static int mapped_scan(struct channel *channel, u8 byte,
		       struct extent **extents, size_t *count)
{
	const struct pool *pool = channel->pool;
	const u8 *bytes = bytes_of(pool);
	struct extent_list found = {};
	u8 clean[4 * KIB];

	memset(clean, byte, sizeof(clean));
	if (begin_access(pool, NULL, 0))
		return -1;
	for (u64 block = 0; block < pool->size; block += sizeof(clean)) {
		if (!memcmp(bytes + block, clean, sizeof(clean)))
			continue;
		for (u64 at = 0; at < sizeof(clean); at += LINE_SIZE)
			if (memcmp(bytes + block + at, clean, LINE_SIZE))
				extent_add(&found, block + at, LINE_SIZE);
	}
	if (end_access(pool)) {
		free(found.item);
		return -1;
	}
	*extents = found.item;
	*count = found.count;
	return 0;
}

void mapped_register(struct provider *provider)
{
	provider->close = mapped_close;
	provider->channel_open = mapped_channel_open;
	provider->channel_close = mapped_channel_close;
	provider->buffer_alloc = mapped_buffer_alloc;
	provider->buffer_free = mapped_buffer_free;
	provider->fill = mapped_fill;
	provider->read = mapped_read;
	provider->write = mapped_write;
	provider->flush = mapped_flush;
	provider->verify = mapped_verify;
	provider->scan = mapped_scan;
	provider_register(provider);
}
