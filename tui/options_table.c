#include "options.h"
#include "qos/clock.h"
#include "qos/config.h"

#define SETTING(member) .offset = offsetof(struct settings, member)
#define NS_PER_HOUR (3600 * NS_PER_S)

// clang-format off
const struct option_row option_rows[] = {
	{ "online", .type = OPTION_LIST, SETTING(online), .value = "MATCH",
	  .help = "processes of the online service, which are never held" },
	{ "offline", .type = OPTION_LIST, SETTING(offline), .value = "MATCH",
	  .help = "processes of offline jobs" },
	{ "latency", .type = OPTION_LIST, SETTING(latency), .value = "SOURCE",
	  .help = "a file, FIFO or - with one latency a line" },
	{ "latency-regex", .type = OPTION_LIST, SETTING(latency_regex), .value = "[METRIC:]REGEX",
	  .help = "finds the latency, as its first group, in other lines" },
	{ "window", .type = OPTION_DURATION, SETTING(window_ns), .value = "DURATION",
	  .fallback = "30s", .min = NS_PER_S, .max = 24 * NS_PER_HOUR,
	  .help = "what latency percentiles cover" },
	{ "max-hold", .type = OPTION_DURATION, SETTING(max_hold_ns), .value = "DURATION",
	  .min = NS_PER_MS, .max = TIME_NEVER,
	  .help = "longest hold, or none (5m; 30s with ranks or QPs)" },
	{ "grace", .type = OPTION_NUMBER, SETTING(grace), .value = "0..255", .fallback = "0",
	  .max = 255, .help = "thousands of GPU cycles for waves to finish" },
	{ "mqds", .type = OPTION_CHOICE, SETTING(mqds), .value = "auto|always|never",
	  .fallback = "auto", .help = "when to read queue descriptors" },
	{ "delay", 'd', OPTION_SECONDS, SETTING(refresh_ns), .value = "SECONDS", .fallback = "1",
	  .min = 10 * NS_PER_MS, .max = NS_PER_HOUR, .help = "time between refreshes" },
	{ "readonly", .type = OPTION_FLAG, SETTING(readonly), .help = "refuse every action" },
	{ "ascii", .type = OPTION_FLAG, SETTING(ascii), .help = "draw with ASCII only" },
	{ "demo", .type = OPTION_FLAG, SETTING(demo), .command_line_only = true,
	  .help = "a simulated node; needs no GPU and no root" },
	{ "root", .type = OPTION_TEXT, SETTING(root), .value = "DIR", .command_line_only = true,
	  .help = "read the kernel's files from a captured tree" },
	{ "config", .type = OPTION_TEXT, SETTING(config), .value = "FILE",
	  .command_line_only = true, .help = "read this in place of " CONFIG_PATH },
	{ "help", 'h', OPTION_FLAG, SETTING(help), .command_line_only = true,
	  .help = "show this help" },
	{ "version", 'V', OPTION_FLAG, SETTING(version), .command_line_only = true,
	  .help = "show the version" },

	{ "json", .type = OPTION_FLAG, SETTING(json), .commands = "snapshot",
	  .help = "print JSON, one object a line" },
	{ "count", 'n', OPTION_NUMBER, SETTING(count), .value = "COUNT", .min = 1,
	  .max = INT32_MAX, .commands = "snapshot", .help = "how many, a refresh apart (1)" },
	{ "command-lines", .type = OPTION_FLAG, SETTING(command_lines), .commands = "snapshot",
	  .help = "export command lines, which can hold secrets" },
	{ "only", .type = OPTION_FLAG, SETTING(only), .commands = "suspend",
	  .help = "hold just that process, not its whole job" },
	{ "for", .type = OPTION_DURATION, SETTING(for_ns), .value = "DURATION", .min = NS_PER_MS,
	  .max = TIME_NEVER, .commands = "suspend", .help = "end the hold after this long" },
	{ "all", .type = OPTION_FLAG, SETTING(all), .commands = "resume",
	  .help = "end every hold on the node" },
	{ 0 },
};
// clang-format on
