/* What `gputd exec` tells the stand-ins, through the environment, and what they tell it. */
#ifndef GPUTD_RUNTIME_SETTINGS_H
#define GPUTD_RUNTIME_SETTINGS_H

/* Each is the value of the option of that name. Lists are joined by commas, and flags are "1". */
#define SETTING_TARGET "GPUTD_TARGET"
#define SETTING_MATTR "GPUTD_MATTR"
#define SETTING_SET "GPUTD_SET"
#define SETTING_ALLOW "GPUTD_ALLOW"
#define SETTING_STRICT "GPUTD_STRICT"
#define SETTING_THREADS "GPUTD_THREADS"
#define SETTING_MAX_STEPS "GPUTD_MAX_STEPS"
#define SETTING_TIMING "GPUTD_TIMING"
#define SETTING_TRACE "GPUTD_TRACE"
#define SETTING_COMPILER "GPUTD_COMPILER"
#define SETTING_JSON "GPUTD_JSON"
#define SETTING_SEPARATORS ", "

/* A file to which each process adds a JSON object on each line:
 *   {"finding": KIND, "kernel": NAME, "message": TEXT, "source": TEXT}; both may be null.
 *   {"event": "kernel" or "copy", "name", "process", "queue", "start_ns", "ns"}, if it is timed. A
 *   kernel adds "cycles", which is 0 if it could not be timed, "waves" and "instructions". */
#define SETTING_JOURNAL "GPUTD_JOURNAL"

#define DEFAULT_TARGET "gfx1100"

#endif
