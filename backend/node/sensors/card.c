#include "node/sensors/card.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "node/sensors/libdrm_query.h"
#include "qos/clock.h"
#include "qos/limits.h"
#include "qos/memory.h"
#include "qos/text.h"

#define DRM_SYSFS "sys/class/drm"
/* The driver adds its sensors after KFD lists the card, so missing files are looked for again. */
#define REOPEN_NS (10 * NS_PER_S)
#define ABSOLUTE_ZERO (-273150)
/* These files appear together with VRAM's, so their absence alone is no reason to look again. */
#define OPTIONAL_SENSORS (1U << SENSOR_GTT_TOTAL | 1U << SENSOR_GTT_USED)

static const struct {
	/* The first of these files that exists is used. */
	const char *names[2];
	bool is_hwmon, wakes_card;
	int64_t min, max;
} sensor_files[SENSORS] = {
	[SENSOR_VRAM_TOTAL] = { { "mem_info_vram_total" }, false, false, 0, INT64_MAX },
	[SENSOR_VRAM_USED] = { { "mem_info_vram_used" }, false, false, 0, INT64_MAX },
	[SENSOR_GTT_TOTAL] = { { "mem_info_gtt_total" }, false, false, 1, INT64_MAX },
	[SENSOR_GTT_USED] = { { "mem_info_gtt_used" }, false, false, 0, INT64_MAX },
	[SENSOR_BUSY] = { { "gpu_busy_percent" }, false, true, 0, 100 },
	[SENSOR_POWER] = { { "power1_average", "power1_input" }, true, true, 0, INT64_MAX },
	[SENSOR_POWER_CAP] = { { "power1_cap" }, true, true, 1, INT64_MAX },
	/* The junction temperature is what throttles; older chips have only the edge's. */
	[SENSOR_TEMPERATURE] = { { "temp2_input", "temp1_input" },
				 true,
				 true,
				 ABSOLUTE_ZERO,
				 INT64_MAX },
};

/* Reads the PCI address of an entry of sys/class/drm. False unless it is an amdgpu card. */
static bool read_address(int class_fd, const char *entry, char pci[CARD_PCI_SIZE])
{
	static const char key[] = "PCI_SLOT_NAME=";
	const char *digits = text_after(entry, "card");
	char text[1024];
	uint64_t number;

	if (!digits || !text_to_u64(digits, 10, &number) ||
	    files_read(class_fd, text, sizeof(text), "%s/device/uevent", entry) < 0 ||
	    !strstr(text, "DRIVER=amdgpu") || !strstr(text, key))
		return false;
	const char *address = strstr(text, key) + strlen(key);

	text_format(pci, CARD_PCI_SIZE, "%.*s", (int)strcspn(address, " \r\n"), address);
	return true;
}

static int compare_addresses(const void *one, const void *other)
{
	return strcmp(((const struct card_identity *)one)->pci,
		      ((const struct card_identity *)other)->pci);
}

struct card_identity *card_discover(int root_fd, size_t *count)
{
	DIR *folder = files_open_folder(root_fd, DRM_SYSFS);
	struct card_identity *cards = NULL, card = { .wants_name = true };

	*count = 0;
	if (!folder)
		return NULL;
	for (struct dirent *entry; *count < LIMIT_GPUS && (entry = readdir(folder));)
		if (read_address(dirfd(folder), entry->d_name, card.pci))
			*ARRAY_PUSH(cards, *count) = card;
	closedir(folder);
	array_sort(cards, *count, sizeof(card), compare_addresses);
	return cards;
}

/* A partition's render node has no sensors, so the card is found by its address. */
static int open_card_folder(int root_fd, const char *pci)
{
	int fd = files_open(root_fd, "sys/bus/pci/devices/%s", pci);
	DIR *folder = fd < 0 ? files_open_folder(root_fd, DRM_SYSFS) : NULL;
	char address[CARD_PCI_SIZE];

	if (!folder)
		return fd;
	for (struct dirent *entry; fd < 0 && (entry = readdir(folder));)
		if (read_address(dirfd(folder), entry->d_name, address) && text_equal(address, pci))
			fd = files_open(dirfd(folder), "%s/device", entry->d_name);
	closedir(folder);
	return fd;
}

static int open_hwmon(int card_fd)
{
	DIR *folder = files_open_folder(card_fd, "hwmon");
	int fd = -1;

	if (!folder)
		return -1;
	for (struct dirent *entry; fd < 0 && (entry = readdir(folder));)
		if (text_after(entry->d_name, "hwmon"))
			fd = files_open(dirfd(folder), "%s", entry->d_name);
	closedir(folder);
	return fd;
}

/*
 * Reads a file with one system call, since a second would ask the firmware again. Returns the
 * trimmed text, or NULL.
 */
static char *read_value(struct card *card, int fd, char *text, size_t size)
{
	ssize_t length = fd < 0 ? 0 : pread(fd, text, size - 1, 0);

	/* The driver was unbound; it may be back under the same address. */
	if (length < 0 && errno == ENODEV)
		card->reopen_ns = 0;
	if (length <= 0)
		return NULL;
	text[length] = '\0';
	return text_trim(text);
}

static bool is_asleep(struct card *card)
{
	char text[32];
	const char *state = read_value(card, card->power_state_fd, text, sizeof(text));

	return state && text_after(state, "suspend");
}

static void read_identity(struct card_values *values, int card_fd)
{
	char text[CARD_NAME_SIZE];

	if (values->identity.wants_name && !values->name[0] &&
	    files_read(card_fd, text, sizeof(text), "product_name") > 0)
		text_format(values->name, sizeof(values->name), "%s", text_trim(text));
	if (files_read(card_fd, text, sizeof(text), "current_compute_partition") > 0)
		values->is_partitioned = strstr(text, "PX") && !text_after(text, "SPX");
}

static void open_files(struct card *card, int root_fd)
{
	int card_fd = open_card_folder(root_fd, card->values.identity.pci);
	int hwmon_fd = open_hwmon(card_fd);

	card_close(card);
	card->is_open = true;
	card->power_state_fd = files_open(card_fd, "power/runtime_status");
	for (enum sensor sensor = 0; sensor < SENSORS; sensor++) {
		const char *const *names = sensor_files[sensor].names;
		int folder_fd = sensor_files[sensor].is_hwmon ? hwmon_fd : card_fd;

		card->sensor_fds[sensor] = files_open(folder_fd, "%s", names[0]);
		if (card->sensor_fds[sensor] < 0 && names[1])
			card->sensor_fds[sensor] = files_open(folder_fd, "%s", names[1]);
	}
	if (!is_asleep(card))
		read_identity(&card->values, card_fd);
	files_close(&hwmon_fd);
	files_close(&card_fd);
}

static struct opt_int read_sensor(struct card *card, enum sensor sensor)
{
	char buffer[32];
	int64_t value;

	if (card->values.is_asleep && sensor_files[sensor].wakes_card)
		return (struct opt_int){ 0 };
	const char *text = read_value(card, card->sensor_fds[sensor], buffer, sizeof(buffer));

	if (!text || !text_to_int(text, sensor_files[sensor].min, sensor_files[sensor].max, &value))
		return (struct opt_int){ 0 };
	return known_int(value);
}

/* After the first call, libdrm is asked only for the sensors that it has been seen to know. */
static void read_missing_from_libdrm(struct card *card, int root_fd, unsigned missing)
{
	struct card_values *values = &card->values;

	if (card->has_asked_libdrm) {
		if (missing & card->libdrm_sensors)
			libdrm_query(root_fd, missing & card->libdrm_sensors, values);
	} else if (missing || (values->identity.wants_name && !values->name[0])) {
		card->has_asked_libdrm = true;
		card->libdrm_sensors = libdrm_query(root_fd, missing, values);
	}
}

void card_read(struct card *card, int root_fd, bool is_live, int64_t now_ns)
{
	bool reopens = !card->is_open || now_ns >= card->reopen_ns;
	unsigned missing = 0;

	if (reopens) {
		card->reopen_ns = TIME_NEVER;
		open_files(card, root_fd);
	}
	card->values.is_asleep = is_asleep(card);
	for (enum sensor sensor = 0; sensor < SENSORS; sensor++) {
		card->values.sensors[sensor] = read_sensor(card, sensor);
		if (card->sensor_fds[sensor] < 0)
			missing |= 1U << sensor;
	}
	missing &= ~OPTIONAL_SENSORS;
	if (reopens && (missing || card->values.is_asleep))
		card->reopen_ns = now_ns + REOPEN_NS;
	if (is_live && !card->values.is_asleep)
		read_missing_from_libdrm(card, root_fd, missing);
}

void card_close(struct card *card)
{
	if (!card->is_open)
		return;
	for_each(fd, card->sensor_fds, SENSORS)
		files_close(fd);
	files_close(&card->power_state_fd);
	card->is_open = false;
}
