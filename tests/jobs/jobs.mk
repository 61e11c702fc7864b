# Jobs with the habits of real programs, for the kernel tests and the soak. They are built from
# gpu-job's sources, which need the kernel headers that the rig fetches.

.PHONY: jobs

JOBS := $(addprefix $(PROGRAM_BUILD)/,habit-job python-job libjob-queues.so foreign-tracer)
JOB_HEADERS := $(wildcard tests/jobs/*.h tests/rig/gpu-job/*.h)
JOB_QUEUE_SOURCES := tests/jobs/job_queues.c \
	$(addprefix tests/rig/gpu-job/,kfd.c number.c progress.c queue.c workload.c)
BUILD_JOB = mkdir -p $(@D) && $(CC) -std=gnu11 -D_GNU_SOURCE -O2 -Wall -Wextra $(WERROR) -pthread \
	-Itests/rig/module -Itests/rig/gpu-job -isystem "$$(tests/rig/fetch-kernel)/include" \
	-o $@ $(filter %.c,$^)

# A static program starts faster in the emulator.
$(PROGRAM_BUILD)/habit-job: tests/jobs/habit-job.c $(JOB_QUEUE_SOURCES) $(JOB_HEADERS) | rig
	$(BUILD_JOB) -static

$(PROGRAM_BUILD)/foreign-tracer: tests/jobs/foreign-tracer.c tests/rig/gpu-job/number.c | rig
	$(BUILD_JOB) -static

$(PROGRAM_BUILD)/libjob-queues.so: $(JOB_QUEUE_SOURCES) $(JOB_HEADERS) | rig
	$(BUILD_JOB) -shared -fPIC

$(PROGRAM_BUILD)/python-job: tests/jobs/python-job.py
	install -D $< $@

jobs: $(JOBS)
test-kernel bench: jobs
