// SPDX-License-Identifier: GPL-2.0
/* Provides the amdgpu files that monitors read under /sys/class/drm/renderD<n>/device. */
#include "rig.h"

RIG_ATTR(gpu_busy_percent, "%u", rig_busy_percent(gpu));
RIG_ATTR(mem_busy_percent, "%u", rig_busy_percent(gpu) / 2);
RIG_ATTR(product_name, "%s", rig_model->product_name);
RIG_ATTR(mem_info_vram_total, "%llu", RIG_VRAM_BYTES);
RIG_ATTR(mem_info_vram_used, "%lld", atomic64_read(&gpu->vram_used));
RIG_ATTR(unique_id, "%016llx", gpu->adev.unique_id);
RIG_ATTR(current_compute_partition, "%s", rig_nodes_per_gpu() > 1 ? "CPX" : "SPX");
RIG_ATTR(current_memory_partition, "NPS1");

static struct attribute *gpu_attrs[] = { &dev_attr_gpu_busy_percent.attr,
					 &dev_attr_mem_busy_percent.attr,
					 &dev_attr_product_name.attr,
					 &dev_attr_mem_info_vram_total.attr,
					 &dev_attr_mem_info_vram_used.attr,
					 &dev_attr_unique_id.attr,
					 &dev_attr_current_compute_partition.attr,
					 &dev_attr_current_memory_partition.attr,
					 NULL };

static const struct attribute_group gpu_group = { .attrs = gpu_attrs };

const struct attribute_group *rig_sysfs_groups[] = { &gpu_group, NULL };
