// SPDX-License-Identifier: MIT
/*
 * Keeps HIP from compiling its built-in kernels whenever hip-job starts. That takes 20 s under
 * QEMU, and the rig would not execute them anyway. HIP gets a code object without them instead, so
 * hip-job cannot use a call that needs one, such as hipMemset().
 *
 * HIP opens its compiler library, comgr, with dlopen(). This file makes it look in the program
 * first, where it finds one function replaced, and the rest in the real comgr.
 */
#include <amd_comgr/amd_comgr.h>
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

#define EMPTY_CODE_OBJECT "/run/rig/bin/no-builtins.hsaco"

void *dlopen(const char *file, int mode)
{
	__typeof__(dlopen) *real_dlopen = dlsym(RTLD_NEXT, "dlopen");

	return real_dlopen(file && strstr(file, "libamd_comgr") ? NULL : file, mode);
}

static amd_comgr_data_kind_t output_kind(amd_comgr_action_kind_t action)
{
	if (action == AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE)
		return AMD_COMGR_DATA_KIND_EXECUTABLE;
	if (action == AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE)
		return AMD_COMGR_DATA_KIND_RELOCATABLE;
	return AMD_COMGR_DATA_KIND_BC;
}

/* Every step gives the finished code object, because HIP only passes it on to the next. */
amd_comgr_status_t amd_comgr_do_action(amd_comgr_action_kind_t kind,
				       amd_comgr_action_info_t info __attribute__((unused)),
				       amd_comgr_data_set_t input __attribute__((unused)),
				       amd_comgr_data_set_t result)
{
	static char code[1 << 16];
	FILE *file = fopen(EMPTY_CODE_OBJECT, "re");
	amd_comgr_data_t data;

	if (!file)
		err(1, EMPTY_CODE_OBJECT);
	size_t size = fread(code, 1, sizeof(code), file);

	fclose(file);
	if (amd_comgr_create_data(output_kind(kind), &data) ||
	    amd_comgr_set_data(data, size, code) || amd_comgr_set_data_name(data, "no-builtins") ||
	    amd_comgr_data_set_add(result, data))
		errx(1, "comgr does not take " EMPTY_CODE_OBJECT);
	return amd_comgr_release_data(data);
}
