/* Runs the job. RAM starts with the stack, so that an overflow leaves it, and the workspace
 * follows. The stack is painted before each call, and the lowest changed word gives its depth. */
#include "cortexm/board.h"
#include "cortexm/harness.h"

#define PAINT UINT32_C(0xa55ac33c)
enum { CALIBRATION_ROUNDS = 50000, MOST_FENCE_BYTES = (1 << 20) - 32 };

extern uint8_t library_bytes[], symmetric_bytes[]; /* from board.ld: the address is the number */

harness_call call;

/* ---- Profiles ---- */

static void report_time(const char *event)
{
    const uint32_t instructions = board_pause();
    board_begin(event);
    board_number("instructions", instructions);
}

static void report_counts(const dl_counts *counts)
{
    board_number("attempts", counts->attempts);
    board_number("rejected_z", counts->rejected[0]);
    board_number("rejected_r0", counts->rejected[1]);
    board_number("rejected_ct0", counts->rejected[2]);
    board_number("rejected_hint", counts->rejected[3]);
    board_number("mask_polynomials", counts->mask_polynomials);
    board_number("redrawn_one", counts->redrawn[0]);
    board_number("keccak", counts->keccak);
    board_number("ntt", counts->ntt);
    board_number("products", counts->products);
    board_number("table_passes", counts->table_passes);
    board_number("coefficients", counts->coefficients);
}

/* Each line has the instructions since the line before it. */
void harness_entering(void *context, dl_stage stage)
{
    (void)context;
    report_time("entering");
    board_number("stage", stage);
    board_end();
    board_resume();
}

void harness_attempt_done(const dl_counts *counts)
{
    report_time("attempt");
    report_counts(counts);
    board_end();
    board_resume();
}

/* ---- One call ---- */

static void require_room(int enough, uint32_t wanted)
{
    if (enough)
        return;
    board_begin("no-room");
    board_number("bytes", wanted);
    board_end();
    board_exit(1);
}

/* Places the stack, the workspace and the output, and returns the size of the stack. A workspace
 * that is larger than the fence is placed all the same, and the hardware has the last word. */
static uint32_t lay_out(uint32_t workspace_bytes, uint32_t output_bytes)
{
    const uint32_t alignment = job.kernels ? DL_ALIGNMENT : 8;
    uint32_t stack_bytes = subject.stack_bytes;
    if (job.fence_bytes > workspace_bytes)
        stack_bytes = (job.fence_bytes - workspace_bytes) & -alignment;
    else if (job.fence_bytes)
        stack_bytes = job.fence_bytes / 2 & -alignment;
    const uint32_t total = stack_bytes + workspace_bytes;

    call.workspace = ram_start + stack_bytes;
    call.output = outside_end - output_bytes;
    if (BOARD_HAS_MPU) {
        require_room(job.fence_bytes || total <= MOST_FENCE_BYTES, total);
        board_fence(job.fence_bytes ? job.fence_bytes : (total + 31) & -32u);
    } else {
        require_room(ram_start + total <= call.output, total + output_bytes);
    }
    return stack_bytes;
}

static uint32_t words_other_than(const uint8_t *memory, uint32_t bytes, uint32_t a, uint32_t b)
{
    uint32_t count = 0;
    for (const uint32_t *word = (const void *)memory; bytes >= 4; bytes -= 4, word++)
        count += *word != a && *word != b;
    return count;
}

static int measure(const char *name, const harness_step *step, uint32_t output_bytes)
{
    const uint32_t workspace_bytes = step->workspace_bytes();
    const uint32_t stack_bytes = lay_out(workspace_bytes, output_bytes);
    uint32_t *const bottom = (uint32_t *)ram_start, *const top = bottom + stack_bytes / 4, *word;
    for (word = bottom; word < top; word++)
        *word = PAINT;
    if (step != &subject.slice)
        memset(call.output, 0, output_bytes);
    memset(&call.counts, 0, sizeof call.counts);
    board_begin("calling");
    board_text("step", step == &subject.sign ? "sign" : name);
    board_number("workspace_bytes", workspace_bytes);
    board_end();

    board_resume();
    const int status = board_call(step->run, top);
    report_time(name);

    for (word = bottom; word < top && *word == PAINT;)
        word++;
    board_number("status", (uint32_t)status);
    board_number("stack_bytes", 4 * (uint32_t)(top - word));
    board_number("workspace_bytes", workspace_bytes);
    board_number("unwiped_stack_bytes", 4 * words_other_than(ram_start, stack_bytes, PAINT, 0));
    board_number("unwiped_workspace_bytes",
                 4 * words_other_than(call.workspace, workspace_bytes, 0, 0));
    if ((step == &subject.sign || step == &subject.slice) && !call.profiled)
        report_counts(&call.counts);
    board_hex("output", call.output, output_bytes);
    board_end();
    return status;
}

/* ---- The job ---- */

static void describe(void)
{
    board_resume();
    board_spin(CALIBRATION_ROUNDS);
    report_time("start");
    board_number("expected_instructions", 2 * CALIBRATION_ROUNDS);
    board_number("code_bytes", (uintptr_t)library_bytes);
    board_number("symmetric_bytes", (uintptr_t)symmetric_bytes);
    board_end();
}

static void sign_all(void)
{
    if (subject.expand.run)
        measure("expand", &subject.expand, 0);
    if (job.pool_entries) {
        const size_t bytes = subject.pool_bytes();
        require_room(bytes < (size_t)(outside_end - outside_start) - job.params.signature_bytes,
                     bytes);
        call.pool.entries = outside_start;
        measure("fill", &subject.fill, 0);
    }
    for (unsigned n = 0; n < job.message_count; n++) {
        call.message = &job.messages[n];
        call.profiled = n < job.profiled;
        measure(call.profiled ? "profile" : "sign", &subject.sign, job.params.signature_bytes);
    }
}

static void sign_in_slices(void)
{
    call.message = &job.sliced;
    measure("begin", &subject.begin, job.params.signature_bytes);
    while (measure("slice", &subject.slice, job.params.signature_bytes) == DL_UNFINISHED)
        continue;
}

int main(void)
{
    describe();
    sign_all();
    if (subject.slice.run)
        sign_in_slices();
    measure("keygen", &subject.keygen, job.params.public_key_bytes + job.params.private_key_bytes);
    call.message = &job.messages[0];
    measure("verify", &subject.verify, 0);
    call.message = &job.lengthened;
    measure("refuse", &subject.verify, 0);
    return 0;
}
