// SPDX-License-Identifier: GPL-2.0
/* The life of an RX queue: page pool, backlog, NAPI and the queue API. */
#include <net/netdev_rx_queue.h>

#include "devmemsim.h"
#include "fault.h"

bool sim_queue_push(struct sim_queue *queue, struct sk_buff *skb)
{
	bool taken;

	spin_lock(&queue->backlog.lock);
	taken = queue->running && skb_queue_len(&queue->backlog) < SIM_BACKLOG;
	if (taken)
		__skb_queue_tail(&queue->backlog, skb);
	spin_unlock(&queue->backlog.lock);

	if (taken)
		napi_schedule(&queue->napi);
	return taken;
}

static int sim_poll(struct napi_struct *napi, int budget)
{
	struct sim_queue *queue = container_of(napi, struct sim_queue, napi);
	int done;

	for (done = 0; done < budget; done++) {
		struct sk_buff *frame = skb_dequeue(&queue->backlog);

		if (!frame) {
			napi_complete_done(napi, done);
			break;
		}
		sim_rx_frame(queue, frame);
		consume_skb(frame);
	}
	return done;
}

void sim_queue_init(struct sim_nic *nic, struct sim_queue *queue)
{
	queue->nic = nic;
	skb_queue_head_init(&queue->backlog);
	sim_late_init(queue);
	netif_napi_add(nic->dev, &queue->napi, sim_poll);
}

static void sim_queue_set_running(struct sim_queue *queue, bool running)
{
	spin_lock_bh(&queue->backlog.lock);
	queue->running = running;
	spin_unlock_bh(&queue->backlog.lock);
}

bool sim_queue_is_bound(struct sim_nic *nic, unsigned int index)
{
	return __netif_get_rx_queue(nic->dev, index)->mp_params.mp_priv;
}

static int sim_check_bind(struct sim_nic *nic)
{
	/* Before hds_config, the core left this check to the driver. */
	if (!sim_splits(nic))
		return -EINVAL;
	return sim_trap(nic, SIM_OP_BIND);
}

static int sim_mem_alloc(struct sim_nic *nic, struct sim_queue_mem *mem,
			 int index, u32 page_size)
{
	struct page_pool_params params = {
		.order = get_order(page_size),
		.pool_size = SIM_BACKLOG,
		.nid = NUMA_NO_NODE,
		.dev = nic->dev->dev.parent,
		.dma_dir = DMA_FROM_DEVICE,
		.max_len = page_size,
		.netdev = nic->dev,
		.queue_idx = index,
	};
	struct sim_dmabuf *dmabuf = NULL;
	struct page_pool *pool;

	/* Host pages are written through their kernel address, unmapped. */
	if (sim_queue_is_bound(nic, index))
		params.flags = PP_FLAG_ALLOW_UNREADABLE_NETMEM |
			       PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV;

	pool = page_pool_create(&params);
	if (IS_ERR(pool))
		return PTR_ERR(pool);

	if (pool->mp_priv)
		dmabuf = sim_dmabuf_get(nic, pool->mp_priv);
	if (IS_ERR(dmabuf)) {
		page_pool_destroy(pool);
		return PTR_ERR(dmabuf);
	}

	mem->pool = pool;
	mem->dmabuf = dmabuf;
	return 0;
}

static int sim_queue_mem_alloc(struct net_device *dev,
			       SIM_CONFIG_PARAM void *mem, int index)
{
	struct sim_nic *nic = netdev_priv(dev);
	u32 page_size = PAGE_SIZE;
	int err;

#ifdef HAVE_QCFG_RX_PAGE_SIZE
	page_size = config->rx_page_size;
#endif
	err = sim_queue_is_bound(nic, index) ? sim_check_bind(nic) : 0;
	return err ?: sim_mem_alloc(nic, mem, index, page_size);
}

static void sim_queue_mem_free(struct net_device *dev, void *opaque)
{
	struct sim_queue_mem *mem = opaque;

	sim_dmabuf_put(mem->dmabuf);
	page_pool_destroy(mem->pool);
}

static void sim_start(struct sim_queue *queue, const struct sim_queue_mem *mem)
{
	queue->mem = *mem;
	napi_enable_locked(&queue->napi);
	sim_queue_set_running(queue, true);
}

static int sim_queue_start(struct net_device *dev,
			   SIM_CONFIG_PARAM void *mem, int index)
{
	struct sim_nic *nic = netdev_priv(dev);

	sim_start(&nic->queues[index], mem);
	return 0;
}

static int sim_queue_stop(struct net_device *dev, void *mem, int index)
{
	struct sim_nic *nic = netdev_priv(dev);
	struct sim_queue *queue;

	/* 6.12 restarts the queues of a device that is down, too. */
	queue = &nic->queues[index];
	if (!queue->mem.pool)
		return -ENETDOWN;

	sim_queue_set_running(queue, false);
	napi_disable_locked(&queue->napi);
	skb_queue_purge(&queue->backlog);
	sim_late_flush(queue);
	sim_rx_release_page(queue);

	*(struct sim_queue_mem *)mem = queue->mem;
	queue->mem = (struct sim_queue_mem){};
	return 0;
}

#ifdef HAVE_QCFG_RX_PAGE_SIZE
static void sim_default_qcfg(struct net_device *dev,
			     struct netdev_queue_config *config)
{
	config->rx_page_size = PAGE_SIZE;
}
#endif

const struct netdev_queue_mgmt_ops sim_queue_ops = {
	.ndo_queue_mem_size	= sizeof(struct sim_queue_mem),
	.ndo_queue_mem_alloc	= sim_queue_mem_alloc,
	.ndo_queue_mem_free	= sim_queue_mem_free,
	.ndo_queue_start	= sim_queue_start,
	.ndo_queue_stop		= sim_queue_stop,
#ifdef HAVE_QCFG_RX_PAGE_SIZE
	.ndo_default_qcfg	= sim_default_qcfg,
	.supported_params	= QCFG_RX_PAGE_SIZE,
#endif
};

static u32 sim_configured_page_size(struct sim_nic *nic, int index)
{
#ifdef HAVE_QCFG_RX_PAGE_SIZE
	struct netdev_queue_config config;

	netdev_queue_config(nic->dev, index, &config);
	return config.rx_page_size;
#else
	return PAGE_SIZE;
#endif
}

/* Start queues @first to @end - 1. A binding outlives link-down. */
int sim_queues_open(struct sim_nic *nic, unsigned int first, unsigned int end)
{
	for (unsigned int i = first; i < end; i++) {
		struct sim_queue_mem mem;
		int err;

		err = sim_mem_alloc(nic, &mem, i,
				    sim_configured_page_size(nic, i));
		if (err) {
			sim_queues_close(nic, first, i);
			return err;
		}
		sim_start(&nic->queues[i], &mem);
	}
	return 0;
}

void sim_queues_close(struct sim_nic *nic, unsigned int first, unsigned int end)
{
	struct sim_queue_mem mem;

	for (unsigned int i = first; i < end; i++)
		if (!sim_queue_stop(nic->dev, &mem, i))
			sim_queue_mem_free(nic->dev, &mem);
}
