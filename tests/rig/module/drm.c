// SPDX-License-Identifier: GPL-2.0
/* Implements the render node: an address space per open file, and libdrm's AMDGPU_INFO queries. */
#include <drm/drm_drv.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>

#include "rig.h"

#define GTT_BYTES SZ_1G

static const struct file_operations rig_drm_fops = {
	.owner = THIS_MODULE,
	DRM_GEM_FOPS,
	.show_fdinfo = drm_show_fdinfo,
};

union info_reply {
	u32 u32;
	u64 u64;
	struct drm_amdgpu_info_device device;
	struct drm_amdgpu_info_vram_gtt vram_gtt;
	struct drm_amdgpu_memory_info memory;
};

static void fill_device_info(struct amdgpu_device *adev, struct drm_amdgpu_info_device *device)
{
	device->device_id = adev->pdev->device;
	device->family = AMDGPU_FAMILY_AI;
	device->external_rev = 0x46;
	device->num_shader_engines = RIG_ENGINES_PER_XCC;
	device->num_shader_arrays_per_engine = 1;
	device->num_cu_per_sh = adev->gfx.config.max_cu_per_sh;
	device->cu_active_number = adev->gfx.cu_info.number;
	device->wave_front_size = adev->gfx.cu_info.wave_front_size;
	device->gpu_counter_freq = RIG_CLOCK_KHZ;
	device->max_engine_clock = rig_model->engine_mhz * 1000;
	device->max_memory_clock = RIG_MEMORY_MHZ * 1000;
	device->vram_type = AMDGPU_VRAM_TYPE_HBM;
	device->vram_bit_width = 8192;
	device->virtual_address_offset = SZ_2M;
	device->virtual_address_max = AMDGPU_GMC_HOLE_START;
	device->virtual_address_alignment = PAGE_SIZE;
	device->high_va_offset = AMDGPU_GMC_HOLE_END;
	device->high_va_max = 0ULL - SZ_8M;
	device->gart_page_size = PAGE_SIZE;
	device->pte_fragment_size = SZ_2M;
}

static struct drm_amdgpu_heap_info make_heap_info(u64 size, u64 used)
{
	return (struct drm_amdgpu_heap_info){
		.total_heap_size = size,
		.usable_heap_size = size,
		.heap_usage = used,
		.max_allocation = size / 4 * 3,
	};
}

/* GPU_TEMP is the edge sensor, which MI300 lacks. */
static int read_sensor(struct rig_gpu *gpu, u32 sensor)
{
	switch (sensor) {
	case AMDGPU_INFO_SENSOR_GPU_LOAD:
		return rig_busy_percent(gpu);
	case AMDGPU_INFO_SENSOR_GPU_AVG_POWER:
		return rig_watts(gpu);
	case AMDGPU_INFO_SENSOR_GFX_SCLK:
		return rig_model->engine_mhz;
	case AMDGPU_INFO_SENSOR_GFX_MCLK:
		return RIG_MEMORY_MHZ;
	default:
		return -EINVAL;
	}
}

/* Returns the size of the reply, which starts out zeroed. */
static int handle_info_query(struct rig_gpu *gpu, struct drm_amdgpu_info *info,
			     union info_reply *reply)
{
	u64 vram_used = atomic64_read(&gpu->vram_used);
	int value;

	switch (info->query) {
	case AMDGPU_INFO_ACCEL_WORKING:
		reply->u32 = 1;
		return sizeof(reply->u32);
	case AMDGPU_INFO_READ_MMR_REG:
		return info->read_mmr_reg.count == 1 ? sizeof(reply->u32) : -EINVAL;
	case AMDGPU_INFO_DEV_INFO:
		fill_device_info(&gpu->adev, &reply->device);
		return sizeof(reply->device);
	case AMDGPU_INFO_VRAM_USAGE:
	case AMDGPU_INFO_VIS_VRAM_USAGE:
		reply->u64 = vram_used;
		return sizeof(reply->u64);
	case AMDGPU_INFO_GTT_USAGE:
		return sizeof(reply->u64);
	case AMDGPU_INFO_VRAM_GTT:
		reply->vram_gtt.vram_size = RIG_VRAM_BYTES;
		reply->vram_gtt.vram_cpu_accessible_size = RIG_VRAM_BYTES;
		reply->vram_gtt.gtt_size = GTT_BYTES;
		return sizeof(reply->vram_gtt);
	case AMDGPU_INFO_MEMORY:
		reply->memory.vram = make_heap_info(RIG_VRAM_BYTES, vram_used);
		reply->memory.cpu_accessible_vram = reply->memory.vram;
		reply->memory.gtt = make_heap_info(GTT_BYTES, 0);
		return sizeof(reply->memory);
	case AMDGPU_INFO_SENSOR:
		value = read_sensor(gpu, info->sensor_info.type);
		reply->u32 = value;
		return value < 0 ? value : sizeof(reply->u32);
	default:
		return -EINVAL;
	}
}

static int info_ioctl(struct drm_device *ddev, void *data, struct drm_file *file)
{
	struct drm_amdgpu_info *info = data;
	union info_reply reply;
	int size;

	memset(&reply, 0, sizeof(reply));
	size = handle_info_query(to_rig_gpu(drm_to_adev(ddev)), info, &reply);
	if (size < 0)
		return size;
	return copy_to_user(u64_to_user_ptr(info->return_pointer), &reply,
			    min_t(u32, size, info->return_size))
		       ? -EFAULT
		       : 0;
}

static int open_file(struct drm_device *ddev, struct drm_file *file)
{
	struct rig_vm *vm = rig_vm_create(to_rig_gpu(drm_to_adev(ddev)));

	if (!vm)
		return -ENOMEM;
	file->driver_priv = &vm->fpriv;
	return 0;
}

static void close_file(struct drm_device *ddev, struct drm_file *file)
{
	rig_vm_destroy(container_of(file->driver_priv, struct rig_vm, fpriv));
}

int amdgpu_file_to_fpriv(struct file *file, struct amdgpu_fpriv **fpriv)
{
	if (file->f_op != &rig_drm_fops)
		return -EINVAL;
	*fpriv = ((struct drm_file *)file->private_data)->driver_priv;
	return 0;
}

static void show_fdinfo(struct drm_printer *printer, struct drm_file *file)
{
	struct amdgpu_fpriv *fpriv = file->driver_priv;

	drm_printf(printer, "pasid:\t%u\n", fpriv->vm.pasid);
}

static const struct drm_ioctl_desc ioctls[] = {
	DRM_IOCTL_DEF_DRV(AMDGPU_INFO, info_ioctl, DRM_AUTH | DRM_RENDER_ALLOW),
};

const struct drm_driver rig_drm_driver = {
	.driver_features = DRIVER_GEM | DRIVER_RENDER,
	.open = open_file,
	.postclose = close_file,
	.show_fdinfo = show_fdinfo,
	.ioctls = ioctls,
	.num_ioctls = ARRAY_SIZE(ioctls),
	.fops = &rig_drm_fops,
	.name = "amdgpu",
	.desc = "AMD GPU (fake)",
	.major = 3,
	.minor = 61,
};
