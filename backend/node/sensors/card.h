/* One physical card's name and sensors. */
#ifndef NODE_SENSORS_CARD_H
#define NODE_SENSORS_CARD_H

#include <stddef.h>

#include "qos/optional.h"

#define CARD_PCI_SIZE 24
#define CARD_NAME_SIZE 64

/* In sysfs's units: bytes, percent, microwatts and millidegrees. */
enum sensor {
	SENSOR_VRAM_TOTAL,
	SENSOR_VRAM_USED,
	SENSOR_BUSY,
	SENSOR_POWER,
	SENSOR_POWER_CAP,
	SENSOR_TEMPERATURE,
	SENSORS
};

/* Of its first KFD node. Partitioning the card anew changes gpu_id. */
struct card_identity {
	char pci[CARD_PCI_SIZE];
	struct opt_int gpu_id, render_minor;
	bool wants_name;
};

struct card_values {
	struct card_identity identity;
	char name[CARD_NAME_SIZE]; /* empty if unknown */
	bool is_partitioned, is_asleep;
	struct opt_int sensors[SENSORS];
};

/* Set values.identity, and zero the rest. */
struct card {
	struct card_values values;
	bool is_open;
	int64_t reopen_ns;
	int sensor_fds[SENSORS], power_state_fd;
	bool has_asked_libdrm;
	unsigned libdrm_sensors; /* a bit for each that only libdrm gives */
};

void card_read(struct card *card, int root_fd, bool is_live, int64_t now_ns);
void card_close(struct card *card);

/* Finds the amdgpu cards in sys/class/drm, in order of PCI address. Release with free(). */
struct card_identity *card_discover(int root_fd, size_t *count);

#endif
