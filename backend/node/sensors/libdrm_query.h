/*
 * Asks libdrm for a card's name and for the sensors that sysfs lacks. This can block, so it runs on
 * the sensors worker.
 */
#ifndef NODE_SENSORS_LIBDRM_QUERY_H
#define NODE_SENSORS_LIBDRM_QUERY_H

#include "node/sensors/card.h"

/*
 * Fills in the name if it is empty, and those of @sensors (a bit each) that the card has; returns
 * their bits. This wakes the card. The render node is open only during the call, since an open one
 * stands in the way of partitioning the card and of unloading the driver.
 */
unsigned libdrm_query(int root_fd, unsigned sensors, struct card_values *values);

#endif
