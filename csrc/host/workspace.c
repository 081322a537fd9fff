/* One block of scratch memory for each thread. Reusing it keeps it in the cache. */
#include "host/host.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    size_t bytes;
    _Alignas(DL_ALIGNMENT) uint8_t memory[];
} block;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t slot;
static int have_slot;

static void create_slot(void)
{
    have_slot = pthread_key_create(&slot, free) == 0;
}

void *dl_thread_workspace(size_t bytes)
{
    if (pthread_once(&once, create_slot) != 0 || !have_slot)
        return NULL;
    block *held = pthread_getspecific(slot);
    if (held && held->bytes >= bytes)
        return held->memory;

    bytes += -bytes % DL_ALIGNMENT;
    block *larger = aligned_alloc(DL_ALIGNMENT, sizeof *larger + bytes);
    if (!larger || pthread_setspecific(slot, larger) != 0) {
        free(larger);
        return NULL;
    }
    free(held);
    larger->bytes = bytes;
    return larger->memory;
}
