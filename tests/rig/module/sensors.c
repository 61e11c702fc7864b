// SPDX-License-Identifier: GPL-2.0
/* Provides a card's sensors under MI300's hwmon names. The made-up values follow the load. */
#include <linux/hwmon.h>
#include <linux/units.h>

#include "rig.h"

#define IDLE_WATTS 130
#define IDLE_MILLICELSIUS 40000

unsigned int rig_busy_percent(struct rig_gpu *gpu)
{
	unsigned int sum = 0;

	for (int i = 0; i < rig_nodes_per_gpu(); i++)
		sum += READ_ONCE(gpu->nodes[i].busy_percent);
	return sum / rig_nodes_per_gpu();
}

unsigned int rig_watts(struct rig_gpu *gpu)
{
	return IDLE_WATTS + 5 * rig_busy_percent(gpu);
}

/* There is no temp1 (edge) and no power1_average. */
RIG_ATTR(power1_label, "PPT");
RIG_ATTR(power1_input, "%lu", rig_watts(gpu) * MICROWATT_PER_WATT);
RIG_ATTR(power1_cap, "%lu", rig_model->max_watts *MICROWATT_PER_WATT);
RIG_ATTR(temp2_label, "junction");
RIG_ATTR(temp2_input, "%u", IDLE_MILLICELSIUS + 300 * rig_busy_percent(gpu));
RIG_ATTR(temp3_label, "mem");
RIG_ATTR(temp3_input, "%u", IDLE_MILLICELSIUS + 150 * rig_busy_percent(gpu));
RIG_ATTR(freq1_label, "sclk");
RIG_ATTR(freq1_input, "%lu", rig_model->engine_mhz *HZ_PER_MHZ);
RIG_ATTR(freq2_label, "mclk");
RIG_ATTR(freq2_input, "%lu", RIG_MEMORY_MHZ *HZ_PER_MHZ);

static struct attribute *hwmon_attrs[] = { &dev_attr_power1_label.attr, &dev_attr_power1_input.attr,
					   &dev_attr_power1_cap.attr,	&dev_attr_temp2_label.attr,
					   &dev_attr_temp2_input.attr,	&dev_attr_temp3_label.attr,
					   &dev_attr_temp3_input.attr,	&dev_attr_freq1_label.attr,
					   &dev_attr_freq1_input.attr,	&dev_attr_freq2_label.attr,
					   &dev_attr_freq2_input.attr,	NULL };
ATTRIBUTE_GROUPS(hwmon);

int rig_hwmon_add(struct rig_gpu *gpu)
{
	return PTR_ERR_OR_ZERO(
		devm_hwmon_device_register_with_groups(gpu->adev.dev, "amdgpu", gpu, hwmon_groups));
}
