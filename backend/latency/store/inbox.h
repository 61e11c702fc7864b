/*
 * Carries latencies from the control thread, where the gate measures them, to the sampler. Requests
 * wait on the control thread, so it must never wait for the store, whose lock the sampler holds
 * while it merges and sorts. The inbox has a lock of its own, which the sampler holds only to swap
 * the contents for empty ones.
 *
 * Its memory is bounded, and yet it drops nothing: past INBOX_MAX_SAMPLES, a source's samples are
 * counted in histograms instead of being kept one by one.
 */
#ifndef LATENCY_STORE_INBOX_H
#define LATENCY_STORE_INBOX_H

#include "latency/store/store.h"

/* This many samples of one source, which is 3 MiB, are kept singly between two deliveries. */
#define INBOX_MAX_SAMPLES 131072

/* @hold_history must outlive the inbox. */
struct inbox *inbox_new(struct hold_history *hold_history);
void inbox_free(struct inbox *inbox);

/* Adds something that took @ms, from 0 to VALUE_LONGEST_MS. Any thread may call it. */
void inbox_add(struct inbox *inbox, const char *source, enum metric metric, int64_t end_ns,
	       double ms);
/* Sets the number of requests that @source is working on. Any thread may call it. */
void inbox_set_in_flight(struct inbox *inbox, const char *source, int64_t count);

/* Moves all that has been added into @store. The sampler calls it before each store_report(). */
void inbox_deliver(struct inbox *inbox, struct store *store);

#endif
