/* Prints the back ends that dispatch offers, then a checksum of keys and signatures for each scheme
 * on the best of them. Every CPU and compiler must print the same checksums. */
#include "harness.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t fnv1a(uint64_t sum, const uint8_t *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        sum = (sum ^ data[i]) * 0x100000001b3;
    return sum;
}

static uint64_t add_signatures(uint64_t sum, const test_case *t, dl_request *requests, size_t count)
{
    sign_all(t, requests, count);
    EXPECT(all_verify(t, requests, count));
    for (size_t n = 0; n < count; n++)
        sum = fnv1a(sum, requests[n].signature, t->p->signature_bytes);
    return sum;
}

static uint64_t fingerprint(test_case *t)
{
    enum { MESSAGES = 3 };
    uint8_t *seed = random_bytes(t->p->seed_bytes);
    generate_key(t, seed);
    uint64_t sum = fnv1a(0xcbf29ce484222325, t->private_key, t->p->private_key_bytes);
    dl_request *requests = new_requests(t, MESSAGES);
    for (unsigned product = 0; product < PRODUCTS; product++) {
        choose_strategy(t, product);
        sum = add_signatures(sum, t, requests, product == DL_PRODUCT_AUTO ? MESSAGES : 1);
    }
    t->backend = DL_BACKEND_REF;
    if (choose_streaming(t, DL_PRODUCT_AUTO, DL_MEMORY_LOW))
        sum = add_signatures(sum, t, requests, 1);
    free_requests(requests, MESSAGES), free(seed);
    return sum;
}

int main(void)
{
    printf("back ends:");
    for (unsigned backend = 0; backend < BACKENDS; backend++)
        if (backend != DL_BACKEND_REF_PLAIN && dl_backend_kernels(backend))
            printf(" %s", backend_name(backend));
    printf("\n");
    for (unsigned scheme = 0; scheme < SCHEMES; scheme++) {
        test_case *t = new_case(scheme, dl_best_backend());
        printf("%016" PRIx64 " %s\n", fingerprint(t), scheme_name(scheme));
        free_case(t);
    }
    return 0;
}
