/* M. E. O'Neill's seed_seq_fe with a pool of four words, which is what SeedSequence computes. */
#include "host/generators.h"

#include "common.h"

enum { POOL = 4, WORDS = 16 };

/* Multiplies by a factor that moves on with each use. */
typedef struct {
    uint32_t factor, step;
} hasher;

static uint32_t folded(uint32_t x)
{
    return x ^ x >> 16;
}

static uint32_t hashed(hasher *h, uint32_t x)
{
    x ^= h->factor;
    h->factor *= h->step;
    return folded(x * h->factor);
}

static void stir(uint32_t *word, hasher *h, uint32_t x)
{
    *word = folded(0xca01f9dd * *word - 0x4973f715u * hashed(h, x));
}

static uint32_t word_at(const uint8_t *seed, unsigned j)
{
    return (uint32_t)(dl_load64(seed + j / 2 * 8) >> j % 2 * 32);
}

void dl_generator_states(size_t count, uint64_t *states, const uint8_t *seeds)
{
    for (const uint8_t *seed = seeds; seed < seeds + 4 * WORDS * count; seed += 4 * WORDS) {
        hasher in = {0x43b0d7e5, 0x931e8875}, out = {0x8b51f9dd, 0x58f38ded};
        uint32_t pool[POOL];
        for (unsigned i = 0; i < POOL; i++)
            pool[i] = hashed(&in, word_at(seed, i));
        for (unsigned j = 0; j < WORDS; j++)
            for (unsigned i = 0; i < POOL; i++)
                if (i != j)
                    stir(&pool[i], &in, j < POOL ? pool[j] : word_at(seed, j));
        for (unsigned i = 0; i < 8; i += 2) {
            const uint64_t low = hashed(&out, pool[i % POOL]);
            *states++ = low | (uint64_t)hashed(&out, pool[(i + 1) % POOL]) << 32;
        }
    }
}
