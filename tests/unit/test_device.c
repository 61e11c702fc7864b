#include "device/device.h"
#include "fake_root.h"
#include "unit.h"

#define PCI "0000:0a:00.0"
#define CARD "sys/bus/pci/devices/" PCI "/"

static const struct gpu whole = { .pci = PCI, .name = "gfx942", .gfx = "gfx942" };

static struct fake_root *with_card(void **state)
{
	struct fake_root *root = *state;

	fake_root_write(root, CARD "product_name", "AMD Instinct MI300X OAM\n");
	fake_root_write(root, CARD "mem_info_vram_total", "8000\n");
	fake_root_write(root, CARD "mem_info_vram_used", "3000\r\n");
	fake_root_write(root, CARD "gpu_busy_percent", "97\n");
	fake_root_write(root, CARD "power/runtime_status", "active\n");
	fake_root_write(root, CARD "hwmon/hwmon3/power1_average", "215500000\n");
	fake_root_write(root, CARD "hwmon/hwmon3/temp1_input", "-4000\n");
	root->source = device_source_open(&root->context);
	return root;
}

static void every_sensor_is_optional(void **state)
{
	struct fake_root *root = with_card(state);
	const struct gpu *gpu = fake_root_sample(root, &whole, 1)->gpus;

	assert_string_equal(gpu->name, "MI300X");
	assert_int_equal(gpu->vram_total_bytes.value, 8000);
	assert_int_equal(gpu->vram_used_bytes.value, 3000);
	assert_int_equal(gpu->busy_percent.value, 97);
	assert_true(gpu->power_watts.value == 215.5 && gpu->temperature_celsius.value == -4);
	assert_false(gpu->power_cap_watts.known);
	fake_root_write(root, CARD "gpu_busy_percent", "65535\n");
	fake_root_write(root, CARD "hwmon/hwmon3/power1_cap", "750000000\n");
	root->now_ns += 10 * NS_PER_S;
	gpu = fake_root_sample(root, &whole, 1)->gpus;
	assert_false(gpu->busy_percent.known);
	assert_true(gpu->power_cap_watts.value == 750);
}

static void a_partition_does_not_get_the_cards_vram(void **state)
{
	struct fake_root *root = with_card(state);
	struct gpu halves[] = { { .pci = PCI, .vram_total_bytes = { true, 4000 } },
				{ .pci = PCI } };
	const struct gpu *gpus = fake_root_sample(root, halves, 2)->gpus;

	assert_int_equal(gpus[0].vram_total_bytes.value, 4000);
	assert_false(gpus[0].vram_used_bytes.known || gpus[1].vram_total_bytes.known);
	assert_int_equal(gpus[1].card_vram_used_bytes.value, 3000);
	fake_root_write(root, CARD "current_compute_partition", "CPX\n");
	halves[0].gpu_id = known_int(77);
	assert_false(fake_root_sample(root, halves, 1)->gpus->vram_used_bytes.known);
}

static void a_sleeping_card_is_left_asleep(void **state)
{
	struct fake_root *root = with_card(state);

	fake_root_write(root, CARD "power/runtime_status", "suspended\n");
	const struct gpu *gpu = fake_root_sample(root, &whole, 1)->gpus;

	assert_false(gpu->busy_percent.known || gpu->power_watts.known);
	assert_int_equal(gpu->vram_used_bytes.value, 3000);
	assert_contains(snapshot_source(root->last, "sensors")->reason, "asleep");
	fake_root_write(root, CARD "power/runtime_status", "active\n");
	assert_int_equal(fake_root_sample(root, &whole, 1)->gpus->busy_percent.value, 97);
}

static void gpus_come_and_go(void **state)
{
	struct fake_root *root = with_card(state);
	struct gpu gpus[] = { { .pci = "0000:01:00.0" }, whole, { 0 } };

	assert_int_equal(fake_root_sample(root, gpus, 1)->sources->state, SOURCE_UNAVAILABLE);
	assert_contains(root->last->sources->reason, "0000:01:00.0");
	assert_int_equal(fake_root_sample(root, gpus, 3)->gpus[1].busy_percent.value, 97);
	assert_false(root->last->gpus[0].busy_percent.known);
	assert_null(fake_root_sample(root, &whole, 1)->sources->reason);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FAKE_ROOT_TEST(every_sensor_is_optional),
		FAKE_ROOT_TEST(a_partition_does_not_get_the_cards_vram),
		FAKE_ROOT_TEST(a_sleeping_card_is_left_asleep),
		FAKE_ROOT_TEST(gpus_come_and_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
