/* A qemu plug-in, built for the host. It reports which blocks of code ran from each call of
 * board_resume to the next of board_pause, as a line of numbers:
 *
 *     jumps digest  first last count  first last count ...
 *
 * A block is given by the addresses of its first and last instructions.
 * `jumps` counts the blocks that did not follow on from the one before. `digest` is a hash of the
 * order of the blocks and, with addresses=on, of the address of every load and store. The other
 * arguments are resume=ADDRESS, pause=ADDRESS and out=FILE_DESCRIPTOR, in that order. */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Distributions do not ship qemu's header. These are the parts of it that we use. */
struct translation;
struct instruction;
enum { NO_REGISTERS = 0, LOADS_AND_STORES = 3 };
void qemu_plugin_register_vcpu_tb_exec_cb(struct translation *, void (*)(unsigned, void *), int,
                                          void *);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *,
                                      void (*)(unsigned, uint32_t, uint64_t, void *), int, int,
                                      void *);
size_t qemu_plugin_tb_n_insns(const struct translation *);
struct instruction *qemu_plugin_tb_get_insn(const struct translation *, size_t);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *);
size_t qemu_plugin_insn_size(const struct instruction *);

int qemu_plugin_version = PLUGIN_VERSION;

typedef struct block {
    uint64_t start, last, end, count;
    struct block *next; /* among those that have run since the start of the interval */
} block;

static uint64_t resume_at, pause_at, last_end, jumps, digest;
static block *seen;
static int counting, watches_addresses;
static FILE *out;

static void mix(uint64_t value)
{
    digest = (digest ^ digest >> 29 ^ value) * UINT64_C(0x9e3779b97f4a7c15);
}

static void report(void)
{
    fprintf(out, "%" PRIu64 " %" PRIu64, jumps, digest >> 1);
    for (; seen; seen->count = 0, seen = seen->next)
        fprintf(out, " %" PRIu64 " %" PRIu64 " %" PRIu64, seen->start, seen->last, seen->count);
    fprintf(out, "\n");
    fflush(out);
}

static void on_block(unsigned cpu, void *data)
{
    (void)cpu;
    block *b = data;
    if (b->start == resume_at) {
        counting = 1;
        jumps = digest = 0;
    } else if (counting && b->start == pause_at) {
        counting = 0;
        report();
    } else if (counting) {
        if (!b->count++)
            b->next = seen, seen = b;
        /* qemu 7 adds to a block's size the start of an instruction that crosses a page. */
        jumps += b->start != last_end && (last_end % 1024 || b->start != last_end - 2);
        mix(b->start);
    }
    last_end = b->end;
}

static void on_access(unsigned cpu, uint32_t kind, uint64_t address, void *data)
{
    (void)cpu, (void)kind, (void)data;
    mix(address);
}

static void instrument(struct translation *code)
{
    const size_t count = qemu_plugin_tb_n_insns(code);
    const struct instruction *last = qemu_plugin_tb_get_insn(code, count - 1);
    block *b = calloc(1, sizeof *b);
    if (!b)
        abort();
    b->start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(code, 0));
    b->last = qemu_plugin_insn_vaddr(last);
    b->end = b->last + qemu_plugin_insn_size(last);
    qemu_plugin_register_vcpu_tb_exec_cb(code, on_block, NO_REGISTERS, b);
    for (size_t n = 0; watches_addresses && n < count; n++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(code, n), on_access, NO_REGISTERS,
                                         LOADS_AND_STORES, NULL);
}

/* Version 7, of qemu 11.1, changed this callback. That branch follows a third party's extract of
 * qemu's header, and has not been run. */
#if PLUGIN_VERSION >= 7
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(struct translation *, void *),
                                           void *);
#define WATCH_TRANSLATIONS(id) qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation, NULL)

static void on_translation(struct translation *code, void *data)
{
    (void)data;
    instrument(code);
}
#else
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct translation *));
#define WATCH_TRANSLATIONS(id) qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation)

static void on_translation(uint64_t id, struct translation *code)
{
    (void)id;
    instrument(code);
}
#endif

int qemu_plugin_install(uint64_t id, const void *about, int count, char **arguments)
{
    (void)about;
    int descriptor;
    if (count != 4 || sscanf(arguments[0], "resume=%" SCNu64, &resume_at) != 1 ||
        sscanf(arguments[1], "pause=%" SCNu64, &pause_at) != 1 ||
        sscanf(arguments[2], "out=%d", &descriptor) != 1 || !(out = fdopen(descriptor, "w")))
        return -1;
    watches_addresses = !strcmp(arguments[3], "addresses=on");
    WATCH_TRANSLATIONS(id);
    return 0;
}
