/*
 * The snapshot source "sensors". It adds names, load, power, temperature and VRAM to the GPUs that
 * the KFD source listed. A worker reads the cards (card.h), and each snapshot shows the latest
 * values. In a captured tree with no KFD topology, it lists the cards itself.
 */
#ifndef NODE_SENSORS_SENSORS_SOURCE_H
#define NODE_SENSORS_SENSORS_SOURCE_H

#include "snapshot/source.h"

struct source *sensors_source_open(const struct source_context *context);

#endif
