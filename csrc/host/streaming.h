/* Where things lie in the streaming workspaces, for the memory maps. */
#ifndef DL_STREAMING_H
#define DL_STREAMING_H

#include "dilithium_lab.h"

typedef enum {
    DL_SPACE_KEYGEN,
    DL_SPACE_LOW,
    DL_SPACE_MINIMAL,
    DL_SPACE_VERIFY
} dl_streaming_space;

typedef struct {
    const char *name;
    size_t offset, bytes;
} dl_slot;

enum { DL_MOST_SLOTS = 16 };

/* The size of the whole stored matrix, which is also written unless `out` is NULL. */
size_t dl_streaming_matrix(uint8_t *out, const uint8_t *public_key, const dl_params *params);

size_t dl_streaming_bytes(dl_streaming_space space, const dl_params *params);
/* Returns the number of slots. */
size_t dl_streaming_slots(dl_slot slots[DL_MOST_SLOTS], dl_streaming_space space,
                          const dl_params *params);

#endif
