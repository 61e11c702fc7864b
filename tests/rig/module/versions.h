/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets one source build for Linux 6.12 and Linux 7. The module uses Linux 7's names, and this file
 * maps those that only were renamed. Where the meaning differs too, the code tests RIG_LINUX_7.
 */
#ifndef RIG_VERSIONS_H
#define RIG_VERSIONS_H

#include <linux/version.h>

#define RIG_LINUX_7 (LINUX_VERSION_MAJOR >= 7)

#if !RIG_LINUX_7
#define amdgpu_amdkfd_free_kernel_mem amdgpu_amdkfd_free_gtt_mem
#define amdgpu_amdkfd_gpuvm_unmap_bo_from_kernel amdgpu_amdkfd_gpuvm_unmap_gtt_bo_from_kernel
#define vma_is_cow_mapping(vma) is_cow_mapping((vma)->vm_flags)
#endif

#endif
