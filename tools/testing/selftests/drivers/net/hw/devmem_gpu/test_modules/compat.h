/* SPDX-License-Identifier: GPL-2.0 */
/* The driver API from 6.12 on. The Makefile defines HAVE_*. */
#ifndef DEVMEMSIM_COMPAT_H
#define DEVMEMSIM_COMPAT_H

#include <linux/netdevice.h>
#include <net/netdev_queues.h>
#include <net/page_pool/helpers.h>

#ifdef HAVE_netdev_lock_ops
#include <net/netdev_lock.h>
#else
#define napi_enable_locked	napi_enable
#define napi_disable_locked	napi_disable

static inline void netdev_lock_ops(struct net_device *dev) {}
static inline void netdev_unlock_ops(struct net_device *dev) {}
#endif

#ifndef HAVE_page_pool_alloc_netmems
#define page_pool_alloc_netmems	page_pool_alloc_netmem
#endif

#ifdef HAVE_hds_config
#define SIM_RING_USE_HDS_THRS	ETHTOOL_RING_USE_HDS_THRS
#else
#define SIM_RING_USE_HDS_THRS	0
#endif

/* The queue API's second parameter, on kernels that have it. */
#ifdef HAVE_netdev_queue_config
#define SIM_CONFIG_PARAM	struct netdev_queue_config *config,
#else
#define SIM_CONFIG_PARAM
#endif

#ifndef kzalloc_obj
#define kzalloc_obj(object)	kzalloc(sizeof(object), GFP_KERNEL)
#endif

static inline void sim_allow_devmem_tx(struct net_device *dev)
{
#if defined(HAVE_NETMEM_TX_DMA)
	dev->netmem_tx = NETMEM_TX_DMA;
#elif defined(HAVE_netmem_tx)
	dev->netmem_tx = true;
#endif
}

#endif /* DEVMEMSIM_COMPAT_H */
