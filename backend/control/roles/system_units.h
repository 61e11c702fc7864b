/*
 * Finds out which of systemd's system units exist, from their files and their cgroups. Any user can
 * give a unit of their own the same name, and must not become online by that.
 */
#ifndef CONTROL_ROLES_SYSTEM_UNITS_H
#define CONTROL_ROLES_SYSTEM_UNITS_H

#include <stdbool.h>
#include <stddef.h>

/* A list of unit names. A zeroed one is empty. */
struct system_units {
	char **names;
	size_t count;
};

/* Adds each system unit that is installed or running, and whose name fits the glob @pattern. */
void system_units_find(int root_fd, const char *pattern, struct system_units *units);

bool system_units_contain(const struct system_units *units, const char *name);
bool system_units_equal(const struct system_units *one, const struct system_units *other);
struct system_units system_units_copy(const struct system_units *units);
void system_units_clear(struct system_units *units);

#endif
