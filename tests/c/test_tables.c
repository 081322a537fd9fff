/* No kernel table has a null entry. With the argument "bound", it breaks a kernel's contract, which
 * a debug build must catch. */
#include "harness.h"
#include "kernels/kernels.h"

static void expect_every_entry(const dl_kernels *kernels)
{
    void (*entries[sizeof *kernels / sizeof kernels->keccak])(void);
    memcpy(entries, kernels, sizeof entries);
    for (size_t n = 0; n < COUNT(entries); n++)
        EXPECT(entries[n] || n * sizeof *entries == offsetof(dl_kernels, rows_ahead));
}

int main(int count, char **arguments)
{
    for (unsigned backend = 0; backend < BACKENDS; backend++)
        if (dl_backend_kernels(backend))
            expect_every_entry(dl_backend_kernels(backend));

    dl_poly a = {{(1 << 23) - 1 + (count > 1 && strcmp(arguments[1], "bound") == 0)}};
    dl_backend_kernels(DL_BACKEND_REF)->inverse_ntt(&a);
    return 0;
}
