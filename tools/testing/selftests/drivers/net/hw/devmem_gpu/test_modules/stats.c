// SPDX-License-Identifier: GPL-2.0
/* Link and queue statistics. Counters are never reset. */
#include "devmemsim.h"

static u64 sim_sum(struct net_device *dev, int first, int end,
		   enum sim_counter counter)
{
	struct sim_nic *nic = netdev_priv(dev);
	u64 sum = 0;

	for (int i = first; i < end; i++)
		sum += atomic_long_read(&nic->queues[i].counters[counter]);
	return sum;
}

static void sim_sum_rx(struct net_device *dev, int first, int end,
		       struct netdev_queue_stats_rx *rx)
{
	struct sim_nic *nic = netdev_priv(dev);

	rx->packets = sim_sum(dev, first, end, SIM_RX_PACKETS);
	rx->bytes = sim_sum(dev, first, end, SIM_RX_BYTES);
	rx->alloc_fail = sim_sum(dev, first, end, SIM_RX_ALLOC_FAIL);
	if (READ_ONCE(nic->quirks)->no_gro_stats)
		return;
	rx->hw_gro_packets = sim_sum(dev, first, end, SIM_RX_GRO_PACKETS);
	rx->hw_gro_wire_packets = sim_sum(dev, first, end,
					  SIM_RX_GRO_WIRE_PACKETS);
}

static void sim_sum_tx(struct net_device *dev, int first, int end,
		       struct netdev_queue_stats_tx *tx)
{
	tx->packets = sim_sum(dev, first, end, SIM_TX_PACKETS);
	tx->bytes = sim_sum(dev, first, end, SIM_TX_BYTES);
	tx->hw_drops = sim_sum(dev, first, end, SIM_TX_DROPS);
}

static void sim_get_queue_stats_rx(struct net_device *dev, int index,
				   struct netdev_queue_stats_rx *rx)
{
	sim_sum_rx(dev, index, index + 1, rx);
}

static void sim_get_queue_stats_tx(struct net_device *dev, int index,
				   struct netdev_queue_stats_tx *tx)
{
	sim_sum_tx(dev, index, index + 1, tx);
}

static void sim_get_base_stats(struct net_device *dev,
			       struct netdev_queue_stats_rx *rx,
			       struct netdev_queue_stats_tx *tx)
{
	sim_sum_rx(dev, dev->real_num_rx_queues, SIM_QUEUES, rx);
	sim_sum_tx(dev, dev->real_num_tx_queues, SIM_QUEUES, tx);
}

const struct netdev_stat_ops sim_stat_ops = {
	.get_queue_stats_rx	= sim_get_queue_stats_rx,
	.get_queue_stats_tx	= sim_get_queue_stats_tx,
	.get_base_stats		= sim_get_base_stats,
};

void sim_get_stats64(struct net_device *dev, struct rtnl_link_stats64 *stats)
{
	stats->rx_packets = sim_sum(dev, 0, SIM_QUEUES, SIM_RX_PACKETS);
	stats->rx_bytes = sim_sum(dev, 0, SIM_QUEUES, SIM_RX_BYTES);
	stats->rx_missed_errors = sim_sum(dev, 0, SIM_QUEUES,
					  SIM_RX_ALLOC_FAIL);
	stats->tx_packets = sim_sum(dev, 0, SIM_QUEUES, SIM_TX_PACKETS);
	stats->tx_bytes = sim_sum(dev, 0, SIM_QUEUES, SIM_TX_BYTES);
	stats->tx_dropped = sim_sum(dev, 0, SIM_QUEUES, SIM_TX_DROPS);
}
