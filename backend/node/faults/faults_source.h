/*
 * The source "kernel-log". It adds no data, but follows /dev/kmsg from the moment it is opened, and
 * raises events for the memory faults and resets that amdgpu reports there. The driver has an event
 * stream too, but that needs /dev/kfd, and the exit of a process that opened it preempts every GPU.
 * It runs on the sampler, after the sources that list and name the GPUs and processes.
 */
#ifndef NODE_FAULTS_FAULTS_SOURCE_H
#define NODE_FAULTS_FAULTS_SOURCE_H

#include "snapshot/source.h"

struct source *faults_source_open(const struct source_context *context);

#endif
