/* Tests the sensors source on a made-up sysfs: missing files, partitions and sleeping cards. */
#include "node/sensors/sensors_source.h"
#include "support/source_fixture.h"
#include "support/unit.h"

#define PCI "0000:0a:00.0"
#define CARD "sys/bus/pci/devices/" PCI "/"

static const struct gpu whole = { .pci = PCI, .name = "gfx942", .gfx = "gfx942" };

static struct source_fixture *with_card(void **state)
{
	struct source_fixture *fixture = *state;

	scratch_tree_write(CARD "product_name", "AMD Instinct MI300X OAM\n");
	scratch_tree_write(CARD "mem_info_vram_total", "8000\n");
	scratch_tree_write(CARD "mem_info_vram_used", "3000\r\n");
	scratch_tree_write(CARD "gpu_busy_percent", "97\n");
	scratch_tree_write(CARD "power/runtime_status", "active\n");
	scratch_tree_write(CARD "hwmon/hwmon3/power1_average", "215500000\n");
	scratch_tree_write(CARD "hwmon/hwmon3/temp1_input", "-4000\n");
	fixture->source = sensors_source_open(&fixture->context);
	return fixture;
}

TEST(every_sensor_is_optional)
{
	struct source_fixture *fixture = with_card(state);
	const struct gpu *gpu = source_fixture_sample(fixture, &whole, 1)->gpus;

	assert_string_equal(gpu->name, "MI300X");
	assert_int_equal(gpu->vram_total_bytes.value, 8000);
	assert_int_equal(gpu->vram_used_bytes.value, 3000);
	assert_int_equal(gpu->busy_percent.value, 97);
	assert_true(gpu->power_watts.value == 215.5 && gpu->temperature_celsius.value == -4);
	assert_false(gpu->power_cap_watts.known);
	scratch_tree_write(CARD "gpu_busy_percent", "65535\n");
	scratch_tree_write(CARD "hwmon/hwmon3/power1_cap", "750000000\n");
	fixture->now_ns += 10 * NS_PER_S;
	gpu = source_fixture_sample(fixture, &whole, 1)->gpus;
	assert_false(gpu->busy_percent.known);
	assert_true(gpu->power_cap_watts.value == 750);
}

TEST(a_partition_does_not_get_the_cards_vram)
{
	struct source_fixture *fixture = with_card(state);
	struct gpu halves[] = { { .pci = PCI, .vram_total_bytes = { true, 4000 } },
				{ .pci = PCI } };
	const struct gpu *gpus = source_fixture_sample(fixture, halves, 2)->gpus;

	assert_int_equal(gpus[0].vram_total_bytes.value, 4000);
	assert_false(gpus[0].vram_used_bytes.known || gpus[1].vram_total_bytes.known);
	assert_int_equal(gpus[1].card_vram_used_bytes.value, 3000);
	scratch_tree_write(CARD "current_compute_partition", "CPX\n");
	halves[0].gpu_id = known_int(77);
	assert_false(source_fixture_sample(fixture, halves, 1)->gpus->vram_used_bytes.known);
}

TEST(a_sleeping_card_is_left_asleep)
{
	struct source_fixture *fixture = with_card(state);

	scratch_tree_write(CARD "power/runtime_status", "suspended\n");
	const struct gpu *gpu = source_fixture_sample(fixture, &whole, 1)->gpus;

	assert_false(gpu->busy_percent.known || gpu->power_watts.known);
	assert_int_equal(gpu->vram_used_bytes.value, 3000);
	assert_contains(snapshot_source(fixture->last, "sensors")->reason, "asleep");
	scratch_tree_write(CARD "power/runtime_status", "active\n");
	assert_int_equal(source_fixture_sample(fixture, &whole, 1)->gpus->busy_percent.value, 97);
}

TEST(gpus_come_and_go)
{
	struct source_fixture *fixture = with_card(state);
	struct gpu gpus[] = { { .pci = "0000:01:00.0" }, whole, { 0 } };

	assert_int_equal(source_fixture_sample(fixture, gpus, 1)->sources->state,
			 SOURCE_UNAVAILABLE);
	assert_contains(fixture->last->sources->reason, "0000:01:00.0");
	assert_int_equal(source_fixture_sample(fixture, gpus, 3)->gpus[1].busy_percent.value, 97);
	assert_false(fixture->last->gpus[0].busy_percent.known);
	assert_null(source_fixture_sample(fixture, &whole, 1)->sources->reason);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_SOURCE_FIXTURE(every_sensor_is_optional),
		WITH_SOURCE_FIXTURE(a_partition_does_not_get_the_cards_vram),
		WITH_SOURCE_FIXTURE(a_sleeping_card_is_left_asleep),
		WITH_SOURCE_FIXTURE(gpus_come_and_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
