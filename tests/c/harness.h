/* What the C tests and the fuzzers share. Every buffer is a heap block of its exact size, so that
 * AddressSanitizer sees one byte too many. */
#ifndef DL_TEST_HARNESS_H
#define DL_TEST_HARNESS_H

#include "dilithium_lab.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))

/* Aborts, naming the last case that new_case made. */
_Noreturn void fail(const char *condition, const char *file, int line);

void *allocate(size_t bytes); /* aligned to DL_ALIGNMENT */
void *duplicate(const void *data, size_t bytes);

/* A seeded generator, for inputs only. */
void seed_random(uint64_t seed);
uint32_t random_below(uint32_t limit);
uint8_t *random_bytes(size_t bytes);

/* The published schemes, then custom sets that sit on the limits of every field. */
enum { PUBLISHED_SCHEMES = 19, SCHEMES = 25, BACKENDS = DL_BACKEND_NEON_SHA3 + 1 };
const dl_params *scheme_params(unsigned scheme);
const char *scheme_name(unsigned scheme);
const char *backend_name(unsigned backend);

/* A scheme on a back end, with a key. */
typedef struct {
    const dl_params *p;
    unsigned backend;
    const dl_kernels *kernels;
    dl_strategy strategy;
    uint8_t *public_key, *private_key;
} test_case;

/* The key is not yet generated. `kernels` is NULL if the CPU lacks the back end. */
test_case *new_case(unsigned scheme, unsigned backend);
/* The same for `p`, a variation on that scheme. */
test_case *new_case_with(const dl_params *p, unsigned scheme, unsigned backend);
void free_case(test_case *t);

/* Calls `test` for every scheme on every back end of this CPU, and says which those were. The
 * generator restarts for each, so all back ends get the same inputs. The environment variables
 * DL_TEST_BACKENDS and DL_TEST_SCHEMES narrow that to lists of names, with commas between. */
void for_each_case(void (*test)(test_case *t));

/* A standard strategy with full memory and that product. Its other fields are random. */
enum { PRODUCTS = DL_PRODUCT_PSPM_NTT + 1 };
void choose_strategy(test_case *t, unsigned product);
/* The default, which alone runs every fused kernel and draws masks beside A. */
static const dl_strategy FASTEST = {.product = DL_PRODUCT_AUTO, .schedule = DL_SCHEDULE_LANES};
/* As choose_strategy, for the streaming code. Returns 0 if that cannot run the scheme or the
 * product, or if the back end is not the portable one, on which it is tested once. */
int choose_streaming(test_case *t, unsigned product, unsigned memory);
/* Weights for a thinned edge. Free them. */
uint32_t *falling_weights(const dl_params *p);

/* Called with every workspace after use, if a test sets it. */
extern void (*inspect_workspace)(const void *workspace, size_t bytes);

/* The core's calls, or the streaming code's if the strategy says so, with their memory. Free a
 * signer with free(). */
void generate_key(test_case *t, const uint8_t *seed);
dl_status derive_public_key(const test_case *t, uint8_t *public_key);
dl_signer *expand_signer(const test_case *t);
dl_status sign(const test_case *t, const dl_request *requests, size_t count, dl_pool *pool);
dl_status expand_and_sign(const test_case *t, dl_request *request, dl_signer **signer);
dl_pool fill_pool(const test_case *t, const dl_signer *signer, size_t count, int packed,
                  const uint8_t seed[64]);
void verify(const test_case *t, dl_claim *claims, size_t count);

/* Requests for messages of assorted lengths, half of them hedged. */
dl_request *new_requests(const test_case *t, size_t count);
void free_requests(dl_request *requests, size_t count);
/* Signs them with a fresh signer: the first while it is expanded, and the rest as one batch. */
void sign_all(const test_case *t, dl_request *requests, size_t count);
int all_verify(const test_case *t, const dl_request *requests, size_t count);

#endif
