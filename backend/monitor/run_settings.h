/*
 * Works out the settings that a monitor runs with: those that the operator gave, plus what depends
 * on the command or on the node. This happens once, before any part is opened. The wiring owns the
 * result, every part reads it through its source context, and nothing changes it afterwards.
 * A reload makes settings of its own in the same way, for the parts that accept new ones.
 */
#ifndef MONITOR_RUN_SETTINGS_H
#define MONITOR_RUN_SETTINGS_H

#include "base/arena.h"
#include "snapshot/source.h"

/*
 * Returns the settings, allocated from @arena. They share text with @given, which must outlive
 * them. @records_by_default adds the daemon's recording, and creates its folder.
 */
const struct settings *run_settings_make(const struct settings *given,
					 const struct run_flags *flags, bool records_by_default,
					 struct arena *arena);

#endif
