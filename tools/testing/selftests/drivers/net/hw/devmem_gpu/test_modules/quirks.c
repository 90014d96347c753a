// SPDX-License-Identifier: GPL-2.0
/* The ways in which the real devmem drivers trip up a set-up script. */
#include <linux/ethtool_netlink.h>

#include "devmemsim.h"

#define SIM_QUIRKY_FEATURES	(NETIF_F_GRO_HW | NETIF_F_NTUPLE)

static const struct sim_quirks sim_all_quirks[] = {
	{
		.name = "none",
		.features_on = NETIF_F_GRO_HW,
		.hds_thresh_max = 1024,
	}, {
		.name = "mlx5",
		.split_needs_gro = true,
	}, {
		.name = "bnxt",
		.features_on = NETIF_F_GRO_HW,
		.hds_thresh = 256,
		.hds_thresh_max = 1023,
		.split_with_gro = true,
		.split_refuses_off = true,
		.split_reads_as_state = true,
		.places_rules = true,
	}, {
		.name = "gve",
		.features_on = NETIF_F_GRO_HW,
		.no_hds_thresh = true,
		.split_ignores_auto = true,
		.split_reads_as_state = true,
		.no_gro_stats = true,
	}, {
		.name = "fbnic",
		.features_on = NETIF_F_NTUPLE,
		.features_fixed = SIM_QUIRKY_FEATURES,
		.hds_thresh = 1536,
		.hds_thresh_max = 3072,
		.split_always = true,
		.split_refuses_off = true,
		.split_reads_as_state = true,
		.places_rules = true,
		.no_gro_stats = true,
	},
};

/* Take on @quirks, with the settings that such a driver starts with. */
static void sim_quirks_apply(struct sim_nic *nic,
			     const struct sim_quirks *quirks)
{
	struct net_device *dev = nic->dev;

	WRITE_ONCE(nic->quirks, quirks);
	WRITE_ONCE(nic->split, ETHTOOL_TCP_DATA_SPLIT_UNKNOWN);
#ifdef HAVE_hds_config
	WRITE_ONCE(nic->hds_thresh, quirks->hds_thresh);
	dev->cfg->hds_thresh = quirks->hds_thresh;
	dev->cfg->hds_config = ETHTOOL_TCP_DATA_SPLIT_UNKNOWN;
#endif
	dev->ethtool_ops = quirks->no_hds_thresh ? &sim_ethtool_ops_no_thresh :
						   &sim_ethtool_ops;

	dev->hw_features |= SIM_QUIRKY_FEATURES;
	dev->hw_features &= ~quirks->features_fixed;
	dev->features &= ~SIM_QUIRKY_FEATURES;
	dev->features |= quirks->features_on;
	dev->wanted_features = dev->features & dev->hw_features;
	sim_rules_clear(nic);
}

void sim_quirks_init(struct sim_nic *nic)
{
	sim_quirks_apply(nic, &sim_all_quirks[0]);
}

/* Needs RTNL and the instance lock. */
int sim_quirks_set(struct sim_nic *nic, const char *name)
{
	for (int i = 0; i < SIM_QUEUES; i++)
		if (sim_queue_is_bound(nic, i))
			return -EBUSY;

	for (int i = 0; i < ARRAY_SIZE(sim_all_quirks); i++) {
		if (strcmp(name, sim_all_quirks[i].name))
			continue;
		sim_quirks_apply(nic, &sim_all_quirks[i]);
		netdev_change_features(nic->dev);
		return 0;
	}
	return -EINVAL;
}
