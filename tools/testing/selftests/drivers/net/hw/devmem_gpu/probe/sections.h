/* SPDX-License-Identifier: GPL-2.0 */
/* The sections of the probe's sheet. */
#ifndef DEVMEM_GPU_PROBE_SECTIONS_H
#define DEVMEM_GPU_PROBE_SECTIONS_H

#include "probe/pci.h"
#include "probe/sheet.h"

/* Each of these sets *@address to its device, if that is on PCI. */
void describe_nic(struct sheet *sheet, const char *netif,
		  struct pci_address *address);
typedef void describe_gpu_fn(struct sheet *sheet, const char *gpu,
			     struct pci_address *address);

/* The GPU's provider, if the build has one, describes the GPU. */
void probe_register_gpu(describe_gpu_fn *describe);

/* Either address may be empty. */
void describe_path(struct sheet *sheet, const struct pci_address *nic,
		   const struct pci_address *gpu);

#endif
