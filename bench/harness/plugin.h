/* The part of QEMU's plugin interface that is used here. Debian ships no header for it. */
#include <stddef.h>
#include <stdint.h>

int qemu_plugin_version = QEMU_MAJOR < 9 ? 1 : 2;

typedef void syscall_hook(uint64_t id, unsigned cpu, int64_t number, uint64_t, uint64_t, uint64_t, uint64_t,
                          uint64_t, uint64_t, uint64_t, uint64_t);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, syscall_hook *hook);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*hook)(uint64_t, void *));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*hook)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*hook)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
const char *qemu_plugin_insn_symbol(const void *instruction);
