#include "node/sensors/libdrm_query.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <inttypes.h>

#include "base/files.h"
#include "base/stderr_filter.h"
#include "qos/text.h"

#define MICROWATTS_PER_WATT 1000000

static struct opt_int query_sensor(amdgpu_device_handle device, unsigned type, int64_t scale)
{
	uint32_t value;

	if (amdgpu_query_sensor_info(device, type, sizeof(value), &value) != 0)
		return (struct opt_int){ 0 };
	return known_int(value * scale);
}

static struct opt_int query_value(amdgpu_device_handle device, enum sensor sensor)
{
	struct drm_amdgpu_memory_info memory;

	switch (sensor) {
	case SENSOR_VRAM_TOTAL:
	case SENSOR_VRAM_USED:
		if (amdgpu_query_info(device, AMDGPU_INFO_MEMORY, sizeof(memory), &memory) != 0)
			return (struct opt_int){ 0 };
		return known_int((int64_t)(sensor == SENSOR_VRAM_USED
						   ? memory.vram.heap_usage
						   : memory.vram.total_heap_size));
	case SENSOR_BUSY:
		return query_sensor(device, AMDGPU_INFO_SENSOR_GPU_LOAD, 1);
	case SENSOR_POWER:
		return query_sensor(device, AMDGPU_INFO_SENSOR_GPU_AVG_POWER, MICROWATTS_PER_WATT);
	case SENSOR_TEMPERATURE:
		return query_sensor(device, AMDGPU_INFO_SENSOR_GPU_TEMP, 1);
	default:
		return (struct opt_int){ 0 };
	}
}

static unsigned query_all(amdgpu_device_handle device, unsigned sensors, struct card_values *values)
{
	const char *name = amdgpu_get_marketing_name(device);
	unsigned answered = 0;

	if (name && !values->name[0])
		text_format(values->name, sizeof(values->name), "%s", name);
	for (enum sensor sensor = 0; sensor < SENSORS; sensor++) {
		if (!(sensors & 1U << sensor))
			continue;
		values->sensors[sensor] = query_value(device, sensor);
		if (values->sensors[sensor].known)
			answered |= 1U << sensor;
	}
	return answered;
}

unsigned libdrm_query(int root_fd, unsigned sensors, struct card_values *values)
{
	struct opt_int minor = values->identity.render_minor;
	int fd = minor.known ? files_open(root_fd, "dev/dri/renderD%" PRId64, minor.value) : -1;
	uint32_t major_version, minor_version;
	amdgpu_device_handle device;
	unsigned answered = 0;

	stderr_filter_mute();
	if (fd >= 0 && amdgpu_device_initialize(fd, &major_version, &minor_version, &device) == 0) {
		answered = query_all(device, sensors, values);
		amdgpu_device_deinitialize(device);
	}
	stderr_filter_unmute();
	files_close(&fd);
	return answered;
}
