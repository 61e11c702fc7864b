/*
 * Reads one physical card's name and sensors from amdgpu's sysfs files, and from libdrm where a
 * file is missing. A read asks the card's firmware and can block, so card_read() belongs on the
 * sensors worker. A card in runtime suspend is not woken.
 */
#ifndef NODE_SENSORS_CARD_H
#define NODE_SENSORS_CARD_H

#include <stddef.h>

#include "qos/optional.h"

#define CARD_PCI_SIZE 24
#define CARD_NAME_SIZE 64

/* The values are in sysfs's units: bytes, percent, microwatts and millidegrees. */
enum sensor {
	SENSOR_VRAM_TOTAL,
	SENSOR_VRAM_USED,
	/* GTT is the system memory that the driver has given to the card. */
	SENSOR_GTT_TOTAL,
	SENSOR_GTT_USED,
	SENSOR_BUSY,
	SENSOR_POWER,
	SENSOR_POWER_CAP,
	SENSOR_TEMPERATURE,
	SENSORS
};

/*
 * Identifies a card. gpu_id and render_minor are those of its first KFD node, so gpu_id changes
 * when the card is partitioned anew.
 */
struct card_identity {
	char pci[CARD_PCI_SIZE];
	struct opt_int gpu_id, render_minor;
	/* Whether the KFD source has no product name for it. */
	bool wants_name;
};

struct card_values {
	struct card_identity identity;
	/* The name is empty if it is unknown. */
	char name[CARD_NAME_SIZE];
	bool is_partitioned, is_asleep;
	struct opt_int sensors[SENSORS];
};

/* A card with its open files. To start one, set values.identity and zero the rest. */
struct card {
	struct card_values values;
	bool is_open;
	/* When the files are next opened afresh. */
	int64_t reopen_ns;
	int sensor_fds[SENSORS], power_state_fd;
	bool has_asked_libdrm;
	/* This has the bit 1 << sensor for each sensor that only libdrm gives. */
	unsigned libdrm_sensors;
};

/* Updates card->values, and keeps the files open for the next call. */
void card_read(struct card *card, int root_fd, bool is_live, int64_t now_ns);
void card_close(struct card *card);

/* Finds the amdgpu cards in sys/class/drm, in order of PCI address. Release with free(). */
struct card_identity *card_discover(int root_fd, size_t *count);

#endif
