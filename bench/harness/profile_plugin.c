/* A QEMU plugin that prints, for each translated block, its function and the instructions run in it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin.h"

static struct tally {
    struct tally *next;
    const char *function;
    uint64_t length, runs;
} *tallies;

static void on_execution(unsigned cpu, void *tally) { ((struct tally *)tally)->runs++; }

static void on_translation(uint64_t id, void *block)
{
    struct tally *const tally = malloc(sizeof *tally);
    const char *const function = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    *tally = (struct tally){tallies, function ? function : "?", qemu_plugin_tb_n_insns(block), 0};
    tallies = tally;
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_execution, 0, tally);
}

static void on_end(uint64_t id, void *unused)
{
    for (const struct tally *tally = tallies; tally; tally = tally->next)
        printf("%s %" PRIu64 "\n", tally->function, tally->length * tally->runs);
    fflush(stdout);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_end, NULL);
    return 0;
}
