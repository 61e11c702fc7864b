// SPDX-License-Identifier: GPL-2.0
/* Provides the stubs that only Linux 7's amdkfd needs in this form. */
#include "rig.h"
#include "stubs.h"

#include "amdgpu_ras_mgr.h"
#include "kfd_svm.h"

/* Debian configures Linux 7 with shared virtual memory (SVM), but no fake GPU offers it. */
int svm_range_list_init(struct kfd_process *process)
{
	mutex_init(&process->svms.lock);
	INIT_LIST_HEAD(&process->svms.list);
	return 0;
}

/* The caller releases this lock. */
void svm_range_list_lock_and_flush_work(struct svm_range_list *ranges, struct mm_struct *mm)
{
	mmap_write_lock(mm);
}

/* clang-format off */
void svm_range_list_fini(struct kfd_process *process) NOTHING_TO_DO
struct svm_range *svm_range_from_addr(struct svm_range_list *ranges, unsigned long addr,
	struct svm_range **parent) SUCCEEDS
void svm_range_get_info(struct kfd_process *process, u32 *count, u64 *size) NOTHING_TO_DO
void svm_range_set_max_pages(struct amdgpu_device *adev) NOTHING_TO_DO
int svm_range_switch_xnack_reserve_mem(struct kfd_process *process, bool enabled) SUCCEEDS
int svm_ioctl(struct kfd_process *process, enum kfd_ioctl_svm_op op, u64 start, u64 size, u32 count,
	struct kfd_ioctl_svm_attribute *attributes) UNSUPPORTED
int kfd_criu_checkpoint_svm(struct kfd_process *process, u8 __user *data, u64 *offset) UNSUPPORTED
int kfd_criu_restore_svm(struct kfd_process *process, u8 __user *data, u64 *offset,
	u64 size) UNSUPPORTED
int kfd_criu_resume_svm(struct kfd_process *process) UNSUPPORTED

/* amdkfd uses this only on another GPU generation. */
const struct kfd2kgd_calls gfx_v12_1_kfd2kgd;

/* MES has no waves to pause or trap, and no contexts to number. */
int amdgpu_mes_suspend(struct amdgpu_device *adev, u32 xcc) SUCCEEDS
int amdgpu_mes_resume(struct amdgpu_device *adev, u32 xcc) SUCCEEDS
int amdgpu_mes_flush_shader_debugger(struct amdgpu_device *adev, u64 context, u32 xcc) SUCCEEDS
int amdgpu_mes_set_shader_debugger(struct amdgpu_device *adev, u64 context, u32 control,
	const u32 *watch, u32 flags, bool trap, u32 xcc) SUCCEEDS
int amdgpu_mes_alloc_gang_ctx_index(struct amdgpu_mes *mes, u32 *index) SUCCEEDS
int amdgpu_mes_alloc_proc_ctx_index(struct amdgpu_mes *mes, u32 *index) SUCCEEDS
void amdgpu_mes_free_gang_ctx_index(struct amdgpu_mes *mes, u32 index) NOTHING_TO_DO
void amdgpu_mes_free_proc_ctx_index(struct amdgpu_mes *mes, u32 index) NOTHING_TO_DO

/* The model never hibernates, and its buffers never move. */
int amdgpu_bo_kmap(struct amdgpu_bo *bo, void **address) NOT_ON_THIS_GPU
void amdgpu_bo_kunmap(struct amdgpu_bo *bo) NOTHING_TO_DO
int amdgpu_bo_pin(struct amdgpu_bo *bo, u32 domain) SUCCEEDS
void amdgpu_bo_unpin(struct amdgpu_bo *bo) NOTHING_TO_DO

/* The model resets whole GPUs, and never a single queue or engine. */
int amdgpu_in_reset(struct amdgpu_device *adev) SUCCEEDS
int amdgpu_gfx_reset_mes_compute(struct amdgpu_device *adev, struct amdgpu_ring *ring,
	struct amdgpu_fence *fence, struct amdgpu_usermode_queue *queue, unsigned int *count,
	void *input) UNSUPPORTED
int amdgpu_mes_get_hung_queue_db_array_size(struct amdgpu_device *adev) SUCCEEDS
bool amdgpu_mes_queue_reset_by_mes_supported(struct amdgpu_device *adev) SUCCEEDS
int amdgpu_mes_reset_queue_mmio(struct amdgpu_device *adev, int type, unsigned int vmid,
	unsigned int me, unsigned int pipe, unsigned int queue, u32 xcc) UNSUPPORTED
int amdgpu_mes_reset_user_queue(struct amdgpu_device *adev, int type, unsigned int doorbell,
	unsigned int xcc) UNSUPPORTED
int amdgpu_sdma_reset_engine(struct amdgpu_device *adev, u32 engine, bool kernel) UNSUPPORTED
void amdgpu_mm_wdoorbell(struct amdgpu_device *adev, u32 index, u32 value) NOTHING_TO_DO
void amdgpu_vm_print_task_info(struct amdgpu_device *adev,
	struct amdgpu_task_info *info) NOTHING_TO_DO

/* The model has no RAS (hardware error reporting). */
void amdgpu_ras_set_err_poison(struct amdgpu_device *adev,
	enum amdgpu_ras_block block) NOTHING_TO_DO
bool amdgpu_uniras_enabled(struct amdgpu_device *adev) SUCCEEDS
u64 amdgpu_ras_mgr_gen_ras_event_seqno(struct amdgpu_device *adev,
	enum ras_seqno_type type) SUCCEEDS
