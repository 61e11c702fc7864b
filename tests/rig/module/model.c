// SPDX-License-Identifier: GPL-2.0
/* Lists the products that the fake GPUs can imitate. The MI300 figures come from real nodes. */
#include <linux/moduleparam.h>

#include "rig.h"

static const struct rig_model models[] = {
	{
		.name = "mi308x",
		.product_name = "AMD Instinct MI308X OAM",
		.device_id = 0x74a2,
		.xccs = 4,
		.cus_per_xcc = 20,
		.sdma_engines = 8,
		.engine_mhz = 1420,
		.max_watts = 650,
	},
	{
		.name = "mi300x",
		.product_name = "AMD Instinct MI300X OAM",
		.device_id = 0x74a1,
		.xccs = 8,
		.cus_per_xcc = 38,
		.sdma_engines = 16,
		.engine_mhz = 2100,
		.max_watts = 750,
	},
	{
		.name = "gfx1100",
		.product_name = "AMD Radeon (gfx1100)",
		.device_id = 0x744c,
		.is_gfx11 = true,
		.xccs = 1,
		.cus_per_xcc = 32,
		.sdma_engines = 2,
		.engine_mhz = 2300,
		.max_watts = 650,
	},
};

const struct rig_model *rig_model;

static char *model_name = "mi308x";
module_param_named(rig_model, model_name, charp, 0444);
MODULE_PARM_DESC(rig_model, "mi308x, mi300x or gfx1100");

int rig_model_select(void)
{
	for (int i = 0; i < ARRAY_SIZE(models); i++) {
		if (!strcmp(models[i].name, model_name)) {
			rig_model = &models[i];
			return 0;
		}
	}
	pr_err("there is no model \"%s\"\n", model_name);
	return -EINVAL;
}
