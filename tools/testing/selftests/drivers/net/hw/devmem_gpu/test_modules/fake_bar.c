// SPDX-License-Identifier: GPL-2.0
/*
 * A dma-buf whose second half maps like a GPU's BAR: to bus addresses with no
 * RAM behind them. It exists to show that devmemsim refuses such a buffer.
 * Any ioctl on /dev/fake_bar returns the file descriptor of a new one.
 */
#include <linux/dma-buf.h>
#include <linux/dma-mapping.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "compat.h"

static struct page *fake_bar_ram;

static phys_addr_t fake_bar_hole(void)
{
	unsigned long pfn = page_to_pfn(fake_bar_ram);

	while (pfn_valid(pfn))
		pfn += SZ_1G / PAGE_SIZE;
	return PFN_PHYS(pfn);
}

static struct sg_table *fake_bar_map(struct dma_buf_attachment *attachment,
				     enum dma_data_direction direction)
{
	struct scatterlist *sg;
	struct sg_table *sgt;
	int i;

	sgt = kzalloc_obj(*sgt);
	if (!sgt || sg_alloc_table(sgt, 2, GFP_KERNEL)) {
		kfree(sgt);
		return ERR_PTR(-ENOMEM);
	}
	for_each_sgtable_sg(sgt, sg, i) {
		sg->dma_address = i ? fake_bar_hole() :
				      page_to_phys(fake_bar_ram);
		sg_dma_len(sg) = PAGE_SIZE;
	}
	return sgt;
}

static void fake_bar_unmap(struct dma_buf_attachment *attachment,
			   struct sg_table *sgt,
			   enum dma_data_direction direction)
{
	sg_free_table(sgt);
	kfree(sgt);
}

static void fake_bar_release(struct dma_buf *dmabuf)
{
}

static const struct dma_buf_ops fake_bar_dmabuf_ops = {
	.map_dma_buf	= fake_bar_map,
	.unmap_dma_buf	= fake_bar_unmap,
	.release	= fake_bar_release,
};

static long fake_bar_ioctl(struct file *file, unsigned int command,
			   unsigned long argument)
{
	DEFINE_DMA_BUF_EXPORT_INFO(info);
	struct dma_buf *dmabuf;
	int fd;

	info.ops = &fake_bar_dmabuf_ops;
	info.size = 2 * PAGE_SIZE;
	info.flags = O_RDWR;
	info.priv = fake_bar_ram;
	dmabuf = dma_buf_export(&info);
	if (IS_ERR(dmabuf))
		return PTR_ERR(dmabuf);

	fd = dma_buf_fd(dmabuf, O_CLOEXEC);
	if (fd < 0)
		dma_buf_put(dmabuf);
	return fd;
}

static const struct file_operations fake_bar_fops = {
	.owner		= THIS_MODULE,
	.unlocked_ioctl	= fake_bar_ioctl,
};

static struct miscdevice fake_bar_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= KBUILD_MODNAME,
	.fops	= &fake_bar_fops,
};

static int __init fake_bar_init(void)
{
	int err;

	fake_bar_ram = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!fake_bar_ram)
		return -ENOMEM;
	err = misc_register(&fake_bar_device);
	if (err)
		__free_page(fake_bar_ram);
	return err;
}

static void __exit fake_bar_exit(void)
{
	misc_deregister(&fake_bar_device);
	__free_page(fake_bar_ram);
}

module_init(fake_bar_init);
module_exit(fake_bar_exit);
MODULE_DESCRIPTION("A dma-buf that is not RAM, for testing devmemsim");
MODULE_LICENSE("GPL");
/* MODULE_IMPORT_NS(), which takes a string only from 6.13 on. */
MODULE_INFO(import_ns, "DMA_BUF");
