/* A QEMU plugin that counts a Linux program's instructions for counter.h. */
#include <unistd.h>

#include "plugin.h"

static uint32_t count;

static void on_execution(unsigned cpu, void *instructions) { count += (uint32_t)(uintptr_t)instructions; }

static void on_translation(uint64_t id, void *block)
{
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_execution, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void on_syscall(uint64_t id, unsigned cpu, int64_t number, uint64_t a1, uint64_t a2, uint64_t a3,
                       uint64_t mark, uint64_t pipe_end, uint64_t a6, uint64_t a7, uint64_t a8)
{
    const int64_t aarch64_read = 63;
    if (number == aarch64_read && a3 == sizeof count && mark == COUNTER_PLUGIN_MARK)
        write((int)pipe_end, &count, sizeof count);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_vcpu_syscall_cb(id, on_syscall);
    return 0;
}
