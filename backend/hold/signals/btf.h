/*
 * Finds where a member lies in one of the running kernel's structs, from the type information (BTF)
 * that the kernel publishes. A BPF program needs that to read the member.
 */
#ifndef HOLD_SIGNALS_BTF_H
#define HOLD_SIGNALS_BTF_H

#define BTF_PATH "/sys/kernel/btf/vmlinux"

/*
 * Returns the offset in bytes of @member in the struct @type, or a negative errno value. It reads
 * @path only as far as that struct, and so is cheap although the file has megabytes.
 */
int btf_member_offset(const char *path, const char *type, const char *member);

#endif
