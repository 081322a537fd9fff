/* The promises of the firmware's headers that Python cannot see. The first argument names a test.
 * Each slip is made on a call that has just been shown to work. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dilithium_lab_lowmem_research.h"

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) EXPECT((call) == DL_OK)
#define REFUSED(status, call) (paint(), EXPECT((call) == (status)), EXPECT(nothing_written()))

#define WHOLE(array) array, sizeof array
#define NONE NULL, 0
#define SIGNATURE(buffer) buffer, p->signature_bytes

enum { UNTOUCHED = 0xa5, MOST = DL_ML_DSA_87_SIGNATURE_BYTES };
static _Alignas(8) uint8_t workspace[DL_ML_DSA_87_SEED_SIGN_WORKSPACE_BYTES + 64];
static uint8_t public_key[DL_ML_DSA_87_PUBLIC_KEY_BYTES];
static uint8_t private_key[DL_ML_DSA_87_PRIVATE_KEY_BYTES];
static uint8_t out[2 * MOST], expected[MOST], matrix[DL_ML_DSA_87_MATRIX_BYTES];
static uint8_t message[300], mu[DL_ML_DSA_MU_BYTES];
static const uint8_t seed[32] = {1}, rnd[32] = {2}, context[3] = {3, 4, 5};
static const dl_params *p;
static dl_lowmem_setup by_key, by_seed, checker;

/* The library is built with the hook, so that a fault can strike in the middle of a call. */
static uint8_t *to_flip;
static unsigned long permutations, flip_at;
void dl_lowmem_keccak(uint64_t state[25]);

void dl_keccak_hook(uint64_t state[25])
{
    if (++permutations == flip_at)
        *to_flip ^= 1;
    dl_lowmem_keccak(state);
}

static bool all(const void *memory, size_t count, uint8_t value)
{
    while (count && ((const uint8_t *)memory)[count - 1] == value)
        count--;
    return count == 0;
}

static void paint(void)
{
    memset(workspace, UNTOUCHED, sizeof workspace), memset(out, UNTOUCHED, sizeof out);
}

static bool nothing_written(void)
{
    return all(WHOLE(workspace), UNTOUCHED) && all(WHOLE(out), UNTOUCHED);
}

static bool wiped_exactly(size_t bytes)
{
    const bool holds =
        all(workspace, bytes, 0) && all(workspace + bytes, sizeof workspace - bytes, UNTOUCHED);
    memset(workspace, UNTOUCHED, sizeof workspace);
    return holds;
}

static void print(const void *bytes, size_t count)
{
    for (size_t n = 0; n < count; n++)
        printf("%02x", ((const uint8_t *)bytes)[n]);
    printf("\n");
}

static void use_set(const dl_params *set)
{
    p = set;
    by_key = by_seed = checker = (dl_lowmem_setup){p, WHOLE(workspace), .max_attempts = 0};
    by_key.private_key = private_key, by_key.private_key_bytes = p->private_key_bytes;
    by_seed.seed = seed, by_seed.seed_bytes = sizeof seed;
    checker.public_key = public_key, checker.public_key_bytes = p->public_key_bytes;
    paint();
    OK(dl_lowmem_keygen(&by_seed, public_key, p->public_key_bytes, private_key,
                        p->private_key_bytes, WHOLE(seed)));
    EXPECT(wiped_exactly(DL_ML_DSA_KEYGEN_WORKSPACE_BYTES));
}

static dl_lowmem_setup with_matrix(dl_lowmem_setup setup, const uint8_t *stored, size_t bytes)
{
    setup.matrix = stored, setup.matrix_bytes = bytes;
    return setup;
}

static dl_lowmem_setup verifying(dl_lowmem_setup setup)
{
    setup.public_key = public_key, setup.public_key_bytes = p->public_key_bytes;
    setup.verify_before_release = true;
    return setup;
}

static dl_status sign(dl_lowmem_setup setup, uint8_t *signature)
{
    return dl_lowmem_sign(&setup, SIGNATURE(signature), WHOLE(message), WHOLE(context), NONE);
}

static dl_status verify(dl_lowmem_setup setup, const uint8_t *signature)
{
    return dl_lowmem_verify(&setup, SIGNATURE(signature), WHOLE(message), WHOLE(context));
}

static dl_status slice(dl_lowmem_setup setup, dl_lowmem_progress *progress)
{
    return dl_lowmem_sign_slice(&setup, progress, SIGNATURE(out), WHOLE(mu), NONE);
}

/* In pieces of every size from 0 up. */
static void finish_message(dl_lowmem_hash *hash)
{
    for (size_t at = 0, size = 0; at < sizeof message; at += size++)
        OK(dl_lowmem_add(hash, message + at,
                         at + size > sizeof message ? sizeof message - at : size));
    OK(dl_lowmem_finish(hash, WHOLE(mu)));
}

/* Changes the message until it takes three attempts or more. Leaves its mu and its signature. */
static unsigned choose_message(void)
{
    dl_lowmem_setup capped = by_key;
    capped.max_attempts = 2;
    while (sign(capped, expected) == DL_OK)
        message[0]++;
    while (sign(capped, expected) == DL_ATTEMPTS_EXCEEDED)
        capped.max_attempts++;
    dl_lowmem_hash hash;
    OK(dl_lowmem_start(&checker, &hash, WHOLE(context)));
    finish_message(&hash);
    return capped.max_attempts;
}

static bool is_expected(void)
{
    return !memcmp(out, expected, p->signature_bytes);
}

/* ---- For Python to compare ---- */

static void sets(void)
{
    const dl_params *const published[] = {&dl_ml_dsa_44,  &dl_ml_dsa_65,  &dl_ml_dsa_87,
                                          &dl_dilithium2, &dl_dilithium3, &dl_dilithium5};
    for (unsigned n = 0; n < 6; n++) {
        use_set(published[n]);
        print(p, sizeof *p);
        OK(dl_lowmem_sign_internal(&by_key, SIGNATURE(out), WHOLE(message), NONE));
        OK(dl_lowmem_verify_internal(&checker, SIGNATURE(out), WHOLE(message)));
        print(SIGNATURE(out));
    }
}

static void forms(void)
{
    static const uint8_t lengths[] = {0, 32, 48, 64, 28, 28, 32, 28, 32, 48, 64, 32, 64};
    OK(dl_lowmem_sign(&by_key, SIGNATURE(out), WHOLE(message), message, 255, WHOLE(rnd)));
    OK(dl_lowmem_verify(&checker, SIGNATURE(out), WHOLE(message), message, 255));
    print(SIGNATURE(out));
    OK(dl_lowmem_sign(&by_key, SIGNATURE(out), NONE, NONE, NONE));
    OK(dl_lowmem_verify(&checker, SIGNATURE(out), NONE, NONE));
    print(SIGNATURE(out));
    OK(dl_lowmem_sign_mu(&by_key, SIGNATURE(out), WHOLE(mu), WHOLE(rnd)));
    OK(dl_lowmem_verify_mu(&checker, SIGNATURE(out), WHOLE(mu)));
    print(SIGNATURE(out));
    for (dl_prehash h = DL_PREHASH_SHA2_256; h <= DL_PREHASH_SHAKE256; h++) {
        OK(dl_lowmem_sign_prehashed(&by_key, SIGNATURE(out), h, message, lengths[h], WHOLE(context),
                                    WHOLE(rnd)));
        OK(dl_lowmem_verify_prehashed(&checker, SIGNATURE(out), h, message, lengths[h],
                                      WHOLE(context)));
        print(SIGNATURE(out));
    }
}

/* ---- Slips ---- */

#define SIZES(n)                                                                                   \
    {                                                                                              \
        &dl_ml_dsa_##n, DL_ML_DSA_##n##_MATRIX_BYTES,                                              \
        {                                                                                          \
            DL_ML_DSA_##n##_SIGN_WORKSPACE_BYTES, DL_ML_DSA_##n##_SEED_SIGN_WORKSPACE_BYTES,       \
                DL_ML_DSA_##n##_MINIMAL_SIGN_WORKSPACE_BYTES,                                      \
                DL_ML_DSA_##n##_MINIMAL_SEED_SIGN_WORKSPACE_BYTES                                  \
        }                                                                                          \
    }

/* Each constant is just enough, and all of it is wiped. */
static void workspaces(void)
{
    static const struct {
        const dl_params *set;
        size_t matrix, signing[4];
    } sizes[] = {SIZES(44), SIZES(65), SIZES(87)};
    for (unsigned n = 0; n < 12; n++) {
        use_set(sizes[n / 4].set);
        EXPECT(sizes[n / 4].matrix == DL_LOWMEM_MATRIX_BYTES(p->k * p->l));
        dl_lowmem_setup setup = n & 1 ? by_seed : by_key;
        setup.minimal_memory = n & 2;
        setup.workspace_bytes = sizes[n / 4].signing[n % 4] - 1;
        REFUSED(DL_NO_MEMORY, sign(setup, out));
        setup.workspace_bytes++;
        OK(sign(verifying(setup), out));
        EXPECT(wiped_exactly(setup.workspace_bytes));
    }

    by_seed.workspace_bytes = DL_ML_DSA_87_SIGN_WORKSPACE_BYTES;
    REFUSED(DL_NO_MEMORY, sign(by_seed, out));
    by_seed.workspace_bytes = DL_ML_DSA_PUBLIC_KEY_WORKSPACE_BYTES - 1;
    REFUSED(DL_NO_MEMORY, dl_lowmem_public_key(&by_seed, out, p->public_key_bytes));
    by_seed.workspace_bytes++;
    OK(dl_lowmem_public_key(&by_seed, out, p->public_key_bytes));
    EXPECT(wiped_exactly(by_seed.workspace_bytes) && !memcmp(out, public_key, p->public_key_bytes));

    OK(sign(by_key, expected));
    checker.workspace_bytes = DL_ML_DSA_VERIFY_WORKSPACE_BYTES - 1;
    REFUSED(DL_NO_MEMORY, verify(checker, expected));
    checker.workspace_bytes++;
    OK(verify(checker, expected));
    checker.workspace_bytes = DL_ML_DSA_KEYGEN_WORKSPACE_BYTES - 1;
    REFUSED(DL_NO_MEMORY, dl_lowmem_expand_matrix(&checker, WHOLE(out)));
    REFUSED(DL_NO_MEMORY, dl_lowmem_keygen(&checker, out, p->public_key_bytes, out + 3000,
                                           p->private_key_bytes, WHOLE(seed)));
}

/* Each length in turn is one too short, and then one too long. */
static void lengths(void)
{
    const size_t pk = p->public_key_bytes, sk = p->private_key_bytes, sig = p->signature_bytes;
    dl_lowmem_progress progress = {0};
    dl_lowmem_hash hash;
    choose_message();
    for (size_t d = (size_t)-1; d != 3; d += 2) {
#define SHORT(call) REFUSED(DL_BAD_LENGTH, dl_lowmem_##call)
        SHORT(keygen(&checker, out, pk + d, out + 3000, sk, seed, 32));
        SHORT(keygen(&checker, out, pk, out + 3000, sk + d, seed, 32));
        SHORT(keygen(&checker, out, pk, out + 3000, sk, seed, 32 + d));
        SHORT(public_key(&by_seed, out, pk + d));
        SHORT(sign(&by_key, out, sig + d, WHOLE(message), NONE, NONE));
        SHORT(sign(&by_key, out, sig, WHOLE(message), NONE, rnd, 32 + d));
        SHORT(sign_internal(&by_key, out, sig + d, WHOLE(message), NONE));
        SHORT(sign_mu(&by_key, out, sig, mu, 64 + d, NONE));
        SHORT(sign_slice(&by_key, &progress, out, sig, mu, 64 + d, NONE));
        SHORT(sign_prehashed(&by_key, out, sig, DL_PREHASH_SHA2_256, mu, 32 + d, NONE, NONE));
        SHORT(verify(&checker, expected, sig + d, WHOLE(message), WHOLE(context)));
        SHORT(verify_mu(&checker, expected, sig, mu, 64 + d));
        SHORT(verify_prehashed(&checker, expected, sig, DL_PREHASH_SHA3_512, mu, 64 + d, NONE));
        OK(dl_lowmem_start(&checker, &hash, NONE));
        SHORT(finish(&hash, out, 64 + d));

        dl_lowmem_setup key = by_key, seeded = by_seed, public = checker;
        key.private_key_bytes += d, seeded.seed_bytes += d, public.public_key_bytes += d;
        REFUSED(DL_BAD_LENGTH, sign(key, out));
        REFUSED(DL_BAD_LENGTH, sign(seeded, out));
        REFUSED(DL_BAD_LENGTH, verify(public, expected));
        SHORT(start(&public, &hash, NONE));
        SHORT(expand_matrix(&public, WHOLE(out)));
    }
    SHORT(sign_mu(&by_key, out, sig, mu, 32, NONE)); /* a digest for mu */
    SHORT(verify_mu(&checker, expected, sig, mu, 32));
    SHORT(sign(&by_key, out, sig, WHOLE(message), message, 256, NONE));
    SHORT(verify(&checker, expected, sig, WHOLE(message), message, 256));
    SHORT(start(&checker, &hash, message, 256));
    SHORT(sign(&by_key, out, sig, WHOLE(message), NONE, rnd, 0)); /* the generator gave nothing */
    REFUSED(DL_NO_MEMORY, dl_lowmem_expand_matrix(&checker, out, DL_LOWMEM_MATRIX_BYTES(0) - 1));
}

static void arguments(void)
{
#define WRONG(call) REFUSED(DL_BAD_PARAMETERS, call)
    choose_message();
    WRONG(dl_lowmem_sign(NULL, SIGNATURE(out), NONE, NONE, NONE));
    WRONG(dl_lowmem_verify(NULL, SIGNATURE(expected), NONE, NONE));
    WRONG(sign(by_key, NULL));
    WRONG(verify(checker, NULL));
    WRONG(dl_lowmem_sign(&by_key, SIGNATURE(out), NULL, 1, NONE, NONE));
    WRONG(dl_lowmem_sign(&by_key, SIGNATURE(out), NONE, NULL, 1, NONE));
    WRONG(dl_lowmem_sign(&by_key, SIGNATURE(out), NONE, NONE, NULL, 32));
    WRONG(dl_lowmem_sign_prehashed(&by_key, SIGNATURE(out), 0, NONE, NONE, NONE));
    WRONG(dl_lowmem_sign_prehashed(&by_key, SIGNATURE(out), 13, mu, 32, NONE, NONE));
    WRONG(slice(by_key, NULL));
    WRONG(sign(checker, out));
    WRONG(verify(by_key, expected));
    WRONG(dl_lowmem_public_key(&by_key, out, p->public_key_bytes));
    WRONG(dl_lowmem_check_matrix(&checker));

    /* The workspace is wiped, and with it whatever lies there. */
    WRONG(sign(by_key, workspace + 5000));
    WRONG(slice(by_key, (dl_lowmem_progress *)workspace));
    WRONG(dl_lowmem_sign_mu(&by_key, SIGNATURE(out), workspace, 64, NONE));
    dl_lowmem_setup setup = by_key;
    setup.workspace = workspace + 8, setup.workspace_bytes -= 8;
    WRONG(dl_lowmem_sign(&setup, SIGNATURE(out), workspace, 9, NONE, NONE));
    OK(dl_lowmem_sign(&setup, SIGNATURE(out), workspace, 8, NONE, NONE));

    setup.workspace = workspace + 4;
    WRONG(sign(setup, out));
    setup.workspace = NULL;
    WRONG(sign(setup, out));
    setup = by_key, setup.set = NULL;
    WRONG(sign(setup, out));
    setup = by_key, setup.seed = seed, setup.seed_bytes = sizeof seed;
    WRONG(sign(setup, out));
    setup = by_key, setup.verify_before_release = true;
    WRONG(sign(setup, out));

    dl_params aes = *p;
    aes.aes = 1, setup = by_key, setup.set = &aes;
    WRONG(sign(setup, out));
    use_set(&dl_dilithium2); /* which has no context */
    WRONG(sign(by_key, out));
}

static void keys(void)
{
    OK(sign(verifying(by_key), out));
    public_key[0] ^= 1;
    paint();
    EXPECT(sign(verifying(by_key), out) == DL_BAD_KEY &&
           sign(verifying(by_seed), out) == DL_BAD_KEY);
    memset(private_key, 0xff, sizeof private_key); /* as erased flash is */
    EXPECT(sign(by_key, out) == DL_BAD_KEY && all(WHOLE(out), UNTOUCHED));
}

/* No form of a message passes for another. */
static void interfaces(void)
{
    OK(dl_lowmem_sign_internal(&by_key, SIGNATURE(out), WHOLE(mu), NONE));
    OK(dl_lowmem_verify_internal(&checker, SIGNATURE(out), WHOLE(mu)));
    EXPECT(dl_lowmem_verify(&checker, SIGNATURE(out), WHOLE(mu), NONE) == DL_BAD_CHALLENGE);
    EXPECT(dl_lowmem_verify_mu(&checker, SIGNATURE(out), WHOLE(mu)) == DL_BAD_CHALLENGE);
    EXPECT(dl_lowmem_verify_prehashed(&checker, SIGNATURE(out), DL_PREHASH_SHA2_512, WHOLE(mu),
                                      NONE) == DL_BAD_CHALLENGE);
    OK(dl_lowmem_sign(&by_key, SIGNATURE(out), WHOLE(mu), NONE, NONE));
    EXPECT(dl_lowmem_verify_internal(&checker, SIGNATURE(out), WHOLE(mu)) == DL_BAD_CHALLENGE);
    EXPECT(dl_lowmem_verify(&checker, SIGNATURE(out), WHOLE(mu), mu, 1) == DL_BAD_CHALLENGE);
}

static void hashes(void)
{
    uint8_t right[sizeof mu];
    dl_lowmem_hash hash;
    choose_message();
    OK(dl_lowmem_verify_mu(&checker, SIGNATURE(expected), WHOLE(mu)));
    memcpy(right, WHOLE(mu));
    for (unsigned way = 0; way < 3; way++) {
        OK(way == 0   ? dl_lowmem_start(&by_key, &hash, WHOLE(context))
           : way == 1 ? dl_lowmem_start_from_seed(&by_seed, &hash, WHOLE(context))
                      : dl_lowmem_start_internal(&checker, &hash));
        if (way == 2)
            OK(dl_lowmem_add(&hash, (const uint8_t[]){0, 3, 3, 4, 5}, 5));
        finish_message(&hash);
        EXPECT(!memcmp(right, WHOLE(mu)));
    }

    /* It is finished already, never started, started in vain, or has lost a piece. */
    WRONG(dl_lowmem_add(&hash, WHOLE(message)));
    WRONG(dl_lowmem_finish(&hash, out, 64));
    for (unsigned byte = 0; byte < 256; byte++) {
        memset(&hash, (int)byte, sizeof hash);
        WRONG(dl_lowmem_finish(&hash, out, 64));
    }
    OK(dl_lowmem_start(&checker, &hash, NONE));
    WRONG(dl_lowmem_start(&by_seed, &hash, NONE));
    WRONG(dl_lowmem_finish(&hash, out, 64));
    OK(dl_lowmem_start(&checker, &hash, NONE));
    WRONG(dl_lowmem_add(&hash, NULL, 1));
    WRONG(dl_lowmem_finish(&hash, out, 64));
}

static void expect_damage_noticed(size_t bytes)
{
    dl_lowmem_progress progress = {0};
    paint();
    const dl_lowmem_setup stored = with_matrix(checker, matrix, bytes);
    EXPECT(dl_lowmem_check_matrix(&stored) == DL_BAD_MATRIX);
    EXPECT(verify(stored, expected) == DL_BAD_MATRIX);
    EXPECT(sign(with_matrix(by_key, matrix, bytes), out) == DL_BAD_MATRIX);
    EXPECT(sign(with_matrix(by_seed, matrix, bytes), out) == DL_BAD_MATRIX);
    EXPECT(slice(with_matrix(by_key, matrix, bytes), &progress) == DL_BAD_MATRIX);
    EXPECT(all(WHOLE(out), UNTOUCHED) && all(&progress, sizeof progress, 0));
}

static void matrices(void)
{
    const size_t bytes = DL_ML_DSA_44_MATRIX_BYTES;
    const dl_lowmem_setup stored = with_matrix(by_key, matrix, bytes);
    choose_message();
    OK(dl_lowmem_expand_matrix(&by_seed, WHOLE(matrix)));
    OK(dl_lowmem_check_matrix(&stored));
    permutations = 0;
    OK(sign(stored, out));
    const unsigned long whole_call = permutations;
    EXPECT(is_expected() && verify(with_matrix(checker, matrix, bytes), out) == DL_OK);
    OK(sign(by_key, out));
    EXPECT(permutations - whole_call > 2 * whole_call); /* so it was used */
    REFUSED(DL_BAD_LENGTH, sign(with_matrix(by_key, matrix, bytes - 1), out));
    REFUSED(DL_BAD_LENGTH, sign(with_matrix(by_key, matrix, 0), out));

    /* Programming stopped early, in flash that erases to ones or to zeros. */
    const size_t stops[] = {0, 16, 32, 34, 36, 256, 4096, bytes - 768, bytes - 5, bytes - 1};
    for (unsigned n = 0; n < 2 * sizeof stops / sizeof *stops; n++) {
        memset(matrix + stops[n / 2], n % 2 ? 0xff : 0, bytes - stops[n / 2]);
        expect_damage_noticed(bytes);
        OK(dl_lowmem_expand_matrix(&checker, matrix, bytes));
    }

    /* Any one bit, in a matrix of one entry at an odd address. */
    uint8_t *small = out + ((uintptr_t)out % 2 == 0);
    OK(dl_lowmem_expand_matrix(&by_key, small, DL_LOWMEM_MATRIX_BYTES(1)));
    const dl_lowmem_setup one = with_matrix(checker, small, DL_LOWMEM_MATRIX_BYTES(1));
    OK(verify(one, expected));
    for (size_t bit = 0; bit < 8 * one.matrix_bytes; bit++) {
        small[bit / 8] ^= 1 << bit % 8;
        const dl_status status = verify(one, expected);
        EXPECT(status == DL_BAD_MATRIX || (status == DL_BAD_LENGTH && bit / 8 == 33 /* count */));
        small[bit / 8] ^= 1 << bit % 8;
    }

    /* In the middle of the call. */
    paint();
    to_flip = matrix + 5000, flip_at = permutations + whole_call / 2;
    EXPECT(sign(stored, out) == DL_BAD_MATRIX && all(WHOLE(out), UNTOUCHED));

    /* Whole, and of another key. */
    by_seed.seed = rnd;
    OK(dl_lowmem_expand_matrix(&by_seed, WHOLE(matrix)));
    by_seed.seed = seed;
    expect_damage_noticed(bytes);
}

/* Standard input has a matrix whose checksum is right, and whose entries are not. */
static void forged_matrix(void)
{
    const size_t bytes = fread(matrix, 1, sizeof matrix, stdin);
    const dl_lowmem_setup stored = with_matrix(by_key, matrix, bytes);
    EXPECT(dl_lowmem_check_matrix(&stored) == DL_BAD_MATRIX);
    OK(sign(stored, out));
    EXPECT(verify(checker, out) == DL_BAD_CHALLENGE);
    EXPECT(sign(verifying(stored), out) == DL_FAULT && all(SIGNATURE(out), 0));
}

/* A fault spoils the signature, unless it is verified before its release. */
static void faults(void)
{
    choose_message();
    OK(sign(verifying(by_key), out));
    EXPECT(is_expected());

    private_key[128] ^= 1 << 1; /* a coefficient of s1, which stays within its range */
    EXPECT(dl_check_private_key(private_key, p) == DL_OK);
    OK(sign(by_key, out));
    EXPECT(verify(checker, out) == DL_BAD_CHALLENGE);
    paint();
    EXPECT(sign(verifying(by_key), out) == DL_FAULT && all(SIGNATURE(out), 0));
    EXPECT(wiped_exactly(DL_ML_DSA_44_SIGN_WORKSPACE_BYTES));
    private_key[128] ^= 1 << 1;

    private_key[64] ^= 1; /* tr */
    OK(sign(by_key, out));
    EXPECT(verify(checker, out) == DL_BAD_CHALLENGE);
    OK(sign(verifying(by_key), out));
    EXPECT(is_expected());
}

/* ---- Slices and methods ---- */

/* From the seed, in minimal memory, with part of A in the signature's own buffer, and verified:
 * every combination gives the bytes of a plain call, and leaves the buffer alone until then. */
static void slices(void)
{
    static uint8_t before[sizeof out];
    const unsigned attempts = choose_message();
    for (unsigned ways = 0; ways < 16; ways++) {
        dl_lowmem_setup setup = ways & 1 ? by_seed : by_key;
        setup = ways & 8 ? verifying(setup) : setup;
        setup.minimal_memory = ways & 2;
        if (ways & 4) {
            OK(dl_lowmem_expand_matrix(&setup, SIGNATURE(out)));
            setup = with_matrix(setup, SIGNATURE(out));
        }
        memcpy(before, WHOLE(out));
        memset(workspace, UNTOUCHED, sizeof workspace);
        dl_lowmem_progress progress = {0};
        for (unsigned n = 1; n <= attempts; n++) {
            EXPECT(!memcmp(before, WHOLE(out)) && progress.attempts == n - 1);
            EXPECT(slice(setup, &progress) == (n < attempts ? DL_UNFINISHED : DL_OK));
            EXPECT(wiped_exactly(DL_LOWMEM_SIGN_WORKSPACE_BYTES(p->k, ways & 2, ways & 1)));
        }
        EXPECT(is_expected() && all(&progress, sizeof progress, 0));
        paint();
    }

    /* Progress serves only the signature that it came from, and only as it was left. */
    dl_lowmem_progress progress = {0};
    EXPECT(slice(by_key, &progress) == DL_UNFINISHED);
    for (size_t n = 1; n < sizeof progress; n++) {
        ((uint8_t *)&progress)[n] ^= 0x80;
        EXPECT(slice(by_key, &progress) == DL_BAD_PROGRESS);
        ((uint8_t *)&progress)[n] ^= 0x80;
    }
    EXPECT(dl_lowmem_sign_slice(&by_key, &progress, SIGNATURE(out), WHOLE(mu), WHOLE(rnd)) ==
           DL_BAD_PROGRESS);
    EXPECT(dl_lowmem_sign_slice(&by_key, &progress, SIGNATURE(out), message, 64, NONE) ==
           DL_BAD_PROGRESS);

    by_key.max_attempts = attempts - 1; /* for all the slices together */
    dl_status status;
    while ((status = slice(by_key, &progress)) == DL_UNFINISHED)
        continue;
    EXPECT(status == DL_ATTEMPTS_EXCEEDED && all(WHOLE(out), UNTOUCHED));
}

static dl_status sign_by(dl_lowmem_setup setup, dl_lowmem_method method,
                         dl_lowmem_progress *progress)
{
    const dl_message hashed = {.data = mu, .data_bytes = sizeof mu, .is_mu = 1};
    return dl_lowmem_sign_by(&setup, &method, progress, SIGNATURE(out), &hashed, NONE);
}

static void methods(void)
{
    dl_counts counts, plain;
    dl_strategy strategy = {
        .memory = DL_MEMORY_LOW, .order = DL_ORDER_R0, .nonce = DL_NONCE_PREFIX};
    dl_lowmem_method method = {&strategy, .counts = &plain};
    WRONG(sign_by(by_key, method, NULL));
    method.experimental = true;
    do {
        mu[0]++;
        OK(sign_by(by_key, method, NULL));
    } while (plain.attempts < 3);
    memcpy(expected, SIGNATURE(out));

    /* Neither a seed, nor a matrix, nor slices change the bytes or the counts. */
    method.counts = &counts;
    OK(dl_lowmem_expand_matrix(&checker, WHOLE(matrix)));
    dl_lowmem_progress progress = {0};
    unsigned keccak = 0;
    for (unsigned n = 1; n <= plain.attempts; n++, keccak += counts.keccak)
        EXPECT(sign_by(with_matrix(by_seed, WHOLE(matrix)), method, &progress) ==
               (n < plain.attempts ? DL_UNFINISHED : DL_OK));
    EXPECT(is_expected() && keccak == plain.keccak);

    paint();
    strategy.max_attempts = plain.attempts - 1;
    EXPECT(sign_by(by_key, method, NULL) == DL_ATTEMPTS_EXCEEDED && all(WHOLE(out), UNTOUCHED));
    EXPECT(wiped_exactly(DL_ML_DSA_44_SIGN_WORKSPACE_BYTES));
    strategy.product = DL_PRODUCT_PSPM32;
    WRONG(sign_by(by_key, method, NULL));
    strategy = (dl_strategy){.memory = DL_MEMORY_FULL};
    WRONG(sign_by(by_key, method, NULL));
}

/* Standard input has 0e761a3/stored.bin. */
static void released(void)
{
    const size_t bytes = DL_LOWMEM_MATRIX_BYTES(3);
    dl_lowmem_progress records[3];
    EXPECT(fread(matrix, bytes, 1, stdin) == 1 && fread(records, sizeof records, 1, stdin) == 1);
    const dl_lowmem_setup stored = with_matrix(checker, matrix, bytes);
    choose_message();
    OK(dl_lowmem_check_matrix(&stored));
    OK(verify(stored, expected));
    OK(sign(with_matrix(by_key, matrix, bytes), out));
    EXPECT(is_expected());
    matrix[bytes - 5] ^= 1;
    expect_damage_noticed(bytes);
    matrix[bytes - 5] ^= 1;

    dl_lowmem_hash hash;
    OK(dl_lowmem_start(&checker, &hash, NONE));
    OK(dl_lowmem_add(&hash, (const uint8_t *)"stored", 6));
    OK(dl_lowmem_finish(&hash, WHOLE(mu)));
    const dl_strategy reuse = {
        .memory = DL_MEMORY_LOW, .order = DL_ORDER_R0, .nonce = DL_NONCE_PREFIX};
    for (unsigned n = 0; n < 3; n++) {
        EXPECT(records[n].attempts == 1);
        dl_status status;
        do
            status = n < 2 ? slice(with_matrix(by_key, matrix, bytes), &records[n])
                           : sign_by(by_key, (dl_lowmem_method){&reuse, .experimental = true},
                                     &records[n]);
        while (status == DL_UNFINISHED);
        OK(status);
        print(SIGNATURE(out));
    }
}

int main(int count, char **words)
{
#define TEST(name) {#name, name}
    static const struct {
        const char *name;
        void (*run)(void);
    } tests[] = {TEST(sets),      TEST(forms),         TEST(workspaces), TEST(lengths),
                 TEST(arguments), TEST(keys),          TEST(interfaces), TEST(hashes),
                 TEST(matrices),  TEST(forged_matrix), TEST(faults),     TEST(slices),
                 TEST(methods),   TEST(released)};
    use_set(&dl_ml_dsa_44);
    for (size_t n = 0; count == 2 && n < sizeof tests / sizeof *tests; n++)
        if (!strcmp(words[1], tests[n].name))
            return tests[n].run(), 0;
    return 2;
}
