// SPDX-License-Identifier: GPL-2.0
/*
 * Models the scheduler firmware (HWS), and runs the thread that advances all queues. The firmware
 * sees only the PM4 packets that amdkfd puts on the HIQ, so the runlist alone decides which queues
 * run.
 */
#include <linux/kthread.h>
#include <linux/moduleparam.h>

#include "rig.h"
#include "kfd_pm4_headers_ai.h"
#include "kfd_pm4_headers_aldebaran.h"
#include "kfd_pm4_opcodes.h"
#include "gc/gc_9_0_sh_mask.h"

#define BUSY_TICK_NS (1 * NSEC_PER_MSEC)
#define IDLE_TICK_NS (20 * NSEC_PER_MSEC)

union pm4_packet {
	union PM4_MES_TYPE_3_HEADER header;
	struct pm4_mes_set_resources set_resources;
	struct pm4_mes_runlist runlist;
	struct pm4_mes_map_process_aldebaran map_process;
	struct pm4_mes_map_queues map_queues;
	struct pm4_mes_unmap_queues unmap_queues;
	struct pm4_mes_query_status query_status;
};

static unsigned int rig_tick_us = 1000;
module_param(rig_tick_us, uint, 0444);
MODULE_PARM_DESC(rig_tick_us, "How often queues advance; a longer tick spares the host's CPU");

static struct task_struct *scheduler_thread;
static atomic_t doorbell_rung;

/* Returns the packet's length in dwords, or 0 if it is not a valid packet. */
static unsigned int read_packet(struct rig_gpu *gpu, u64 addr, union pm4_packet *packet)
{
	unsigned int dwords;

	if (rig_gart_access(gpu, addr, packet, sizeof(packet->header), RIG_READ) ||
	    packet->header.type != PM4_TYPE_3)
		return 0;
	dwords = rig_pm4_dwords(packet->header.count);
	if (dwords * 4 > sizeof(*packet) ||
	    rig_gart_access(gpu, addr, packet, dwords * 4, RIG_READ))
		return 0;
	return dwords;
}

static void map_queue(struct rig_node *node, const struct pm4_mes_map_queues *packet,
		      const struct rig_process *process)
{
	bool is_sdma = packet->bitfields2.engine_sel || packet->bitfields2.extended_engine_sel;

	rig_queue_map(node, process, is_sdma, packet->bitfields3.doorbell_offset,
		      rig_u64(packet->mqd_addr_hi, packet->mqd_addr_lo),
		      rig_u64(packet->wptr_addr_hi, packet->wptr_addr_lo));
}

/* Each process takes the next of the node's VMIDs. */
static void map_process(struct rig_node *node, const struct pm4_mes_map_process_aldebaran *packet,
			struct rig_process *process)
{
	process->pasid = packet->bitfields2.pasid;
	process->page_directory = rig_u64(packet->vm_context_page_table_base_addr_hi32,
					  packet->vm_context_page_table_base_addr_lo32);
	process->vmid = find_next_bit_wrap(&node->vmid_mask, AMDGPU_NUM_VMID, process->vmid + 1);
}

static void start_runlist(struct rig_node *node, const struct pm4_mes_runlist *runlist)
{
	u64 addr = rig_u64(runlist->ib_base_hi, runlist->ordinal2);
	u64 end = addr + runlist->bitfields4.ib_size * 4;
	struct rig_process process = {};
	union pm4_packet packet;
	unsigned int dwords;

	node->runlists++;
	/* An oversubscribed runlist ends in a RUN_LIST chained to itself: skip it. */
	for (; addr < end && (dwords = read_packet(node->gpu, addr, &packet)); addr += dwords * 4) {
		if (packet.header.opcode == IT_MAP_PROCESS)
			map_process(node, &packet.map_process, &process);
		else if (packet.header.opcode == IT_MAP_QUEUES)
			map_queue(node, &packet.map_queues, &process);
	}
}

/* Unmaps every queue and ignores the packet's filter, as amdkfd always sends a whole runlist. */
static void unmap_queues(struct rig_node *node)
{
	struct rig_queue *queue, *next;

	node->unmaps++;
	list_for_each_entry_safe(queue, next, &node->queues, link)
		rig_queue_unmap(queue);
	node->hiq.busy_until = ktime_add_us(ktime_get(), READ_ONCE(rig_preempt_delay_us));
}

static void write_fence(struct rig_gpu *gpu, const struct pm4_mes_query_status *packet)
{
	u64 value = rig_u64(packet->data_hi, packet->data_lo);

	rig_gart_access(gpu, rig_u64(packet->addr_hi, packet->addr_lo), &value, sizeof(value),
			RIG_WRITE);
}

static void execute(struct rig_node *node, const union pm4_packet *packet)
{
	switch (packet->header.opcode) {
	case IT_SET_RESOURCES:
		node->vmid_mask = packet->set_resources.bitfields2.vmid_mask;
		node->hqd_mask = rig_u64(packet->set_resources.queue_mask_hi,
					 packet->set_resources.queue_mask_lo);
		break;
	case IT_RUN_LIST:
		start_runlist(node, &packet->runlist);
		break;
	case IT_UNMAP_QUEUES:
		unmap_queues(node);
		break;
	case IT_QUERY_STATUS:
		write_fence(node->gpu, &packet->query_status);
		break;
	case IT_NOP:
	case IT_WRITE_DATA: /* the preemption grace period */
		break;
	default:
		WARN(1, "HIQ opcode %#x is not modelled\n", packet->header.opcode);
	}
}

/* Returns whether packets are left for a later tick. */
static bool run_hiq(struct rig_node *node)
{
	struct rig_gpu *gpu = node->gpu;
	struct rig_hiq *hiq = &node->hiq;
	struct v9_mqd *regs = &hiq->regs;
	u64 ring = rig_u64(regs->cp_hqd_pq_base_hi, regs->cp_hqd_pq_base_lo) << 8;
	u32 ring_dwords = 2 << (regs->cp_hqd_pq_control & CP_HQD_PQ_CONTROL__QUEUE_SIZE_MASK);
	u64 rptr_addr =
		rig_u64(regs->cp_hqd_pq_rptr_report_addr_hi, regs->cp_hqd_pq_rptr_report_addr_lo);
	u64 wptr_addr =
		rig_u64(regs->cp_hqd_pq_wptr_poll_addr_hi, regs->cp_hqd_pq_wptr_poll_addr_lo);
	u64 wptr;

	if (!hiq->loaded || READ_ONCE(rig_hung_gpus) & BIT(gpu->index) ||
	    rig_gart_access(gpu, wptr_addr, &wptr, sizeof(wptr), RIG_READ))
		return false;

	while (hiq->rptr < wptr && !ktime_before(ktime_get(), hiq->busy_until)) {
		union pm4_packet packet;
		unsigned int dwords = read_packet(gpu, ring + regs->cp_hqd_pq_rptr * 4, &packet);

		if (!dwords)
			return false; /* hung until reset, as debugfs hang_hws intends */
		execute(node, &packet);
		hiq->rptr += dwords;
		regs->cp_hqd_pq_rptr = hiq->rptr % ring_dwords;
		regs->cp_hqd_pq_wptr_lo = wptr;
		rig_gart_access(gpu, rptr_addr, &regs->cp_hqd_pq_rptr, sizeof(u32), RIG_WRITE);
	}
	return hiq->rptr < wptr;
}

static int scheduler_main(void *unused)
{
	while (!kthread_should_stop()) {
		bool busy = atomic_xchg(&doorbell_rung, 0);
		struct rig_node *node;
		ktime_t tick = IDLE_TICK_NS;

		for_each_rig_node(node) {
			guard(mutex)(&node->lock);
			rig_queues_run(node, ktime_get());
			busy |= run_hiq(node);
			if (!list_empty(&node->queues))
				tick = rig_tick_us * NSEC_PER_USEC;
		}

		set_current_state(TASK_IDLE);
		if (busy || atomic_read(&doorbell_rung))
			tick = BUSY_TICK_NS;
		schedule_hrtimeout(&tick, HRTIMER_MODE_REL);
	}
	return 0;
}

/*
 * amdkfd calls this to check for a fatal error, of which the model has none. It does so just before
 * it rings the HIQ doorbell and while it waits for a fence, so the model uses the call in place of
 * that doorbell, to wake the scheduler thread.
 */
bool amdgpu_amdkfd_is_fed(struct amdgpu_device *adev)
{
	if (!atomic_xchg(&doorbell_rung, 1))
		wake_up_process(scheduler_thread);
	return false;
}

void rig_scheduler_reset(struct rig_node *node)
{
	struct rig_queue *queue, *next;

	guard(mutex)(&node->lock);
	list_for_each_entry_safe(queue, next, &node->queues, link)
		rig_queue_drop(queue);
	node->hiq.loaded = false;
	node->resets++;
}

int rig_scheduler_start(void)
{
	scheduler_thread = kthread_run(scheduler_main, NULL, "kfd-rig-hws");
	if (IS_ERR(scheduler_thread))
		return PTR_ERR(scheduler_thread);
	sched_set_fifo_low(scheduler_thread); /* hardware does not wait for a CPU */
	return 0;
}

void rig_scheduler_stop(void)
{
	kthread_stop(scheduler_thread);
}
