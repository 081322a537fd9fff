/* Written by tools/generate_armv7em.py. */
#include "kernels/armv7em/assembly.inc"

function dl_armv7em_keccak_permute
    push {r4-r11, lr}
    sub sp, #24
    address r1, dl_armv7em_keccak_constants
    add r2, r1, #24 * 8
    str r2, [sp, #4]
    1: str r1, [sp]
    /* Round 0 */
    ldm r0!, {r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, lr}
    eor r1, r1, r3, ror #6
    eor r2, r2, r4, ror #7
    eor r1, r1, r5, ror #31
    eor r2, r2, r6
    eor r1, r1, r7, ror #28
    eor r2, r2, r8, ror #29
    eor r1, r1, r9, ror #11
    eor r2, r2, r10, ror #11
    eor r11, r11, lr, ror #22
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9, r10, lr}
    eor r12, r12, r3, ror #22
    eor r11, r11, r4, ror #29
    eor r12, r12, r5, ror #29
    eor r11, r11, r6, ror #7
    eor r12, r12, r7, ror #7
    eor r11, r11, r8, ror #15
    eor r12, r12, r9, ror #15
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9}
    eor r10, r10, r3, ror #13
    eor lr, lr, r4, ror #13
    eor r10, r10, r5, ror #20
    eor lr, lr, r6, ror #19
    eor r10, r10, r7, ror #7
    eor lr, lr, r8, ror #6
    eor r10, r10, r9, ror #2
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9}
    eor lr, lr, r3, ror #2
    eor r4, r4, r6, ror #31
    eor r5, r5, r7
    eor r4, r4, r8, ror #28
    eor r5, r5, r9, ror #28
    ldm r0!, {r3, r6, r7, r8, r9}
    eor r4, r4, r3, ror #24
    eor r5, r5, r6, ror #25
    eor r4, r4, r7, ror #4
    eor r5, r5, r8, ror #5
    ldm r0!, {r3, r6, r7, r8}
    eor r9, r9, r6, ror #8
    eor r3, r3, r7, ror #9
    eor r9, r9, r8, ror #23
    ldm r0!, {r6, r7, r8}
    eor r3, r3, r6, ror #23
    eor r9, r9, r7, ror #21
    eor r3, r3, r8, ror #22
    ldm r0!, {r6, r7}
    eor r9, r9, r6, ror #28
    eor r3, r3, r7, ror #28
    subs r0, #200
    eor r6, r9, r12, ror #6
    eor r7, r12, r4
    eor r4, r4, r2, ror #21
    eor r2, r2, r10, ror #20
    eor r8, r10, r3, ror #14
    eor r3, r3, r11, ror #7
    eor r10, r11, r5, ror #31
    eor r5, r5, r1, ror #22
    eor r1, r1, lr, ror #20
    eor r9, lr, r9, ror #14
    str r1, [sp, #8]
    str r7, [sp, #12]
    ldr r1, [r0, #44]
    ldr r7, [r0, #88]
    ldr r11, [r0, #140]
    ldr r12, [r0, #184]
    ldr lr, [r0, #32]
    eor r1, r2, r1, ror #10
    eor r7, r10, r7, ror #23
    eor r11, r9, r11, ror #17
    eor r12, r4, r12, ror #14
    eor lr, r6, lr, ror #8
    str r6, [sp, #16]
    bic r6, r7, r1, ror #24
    eor r6, lr, r6, ror #13
    str r6, [r0, #184]
    bic r6, r1, lr, ror #27
    eor r6, r12, r6, ror #25
    str r6, [r0, #140]
    bic r6, lr, r12, ror #12
    eor r6, r11, r6, ror #18
    str r6, [r0, #88]
    bic r6, r12, r11, ror #2
    eor r6, r7, r6, ror #31
    str r6, [r0, #44]
    bic r6, r11, r7, ror #31
    eor r6, r1, r6, ror #9
    str r6, [r0, #32]
    ldr r1, [r0, #160]
    ldr r6, [r0, #12]
    ldr r7, [r0, #60]
    ldr r11, [r0, #104]
    ldr r12, [r0, #156]
    eor r1, r4, r1, ror #25
    eor r6, r3, r6, ror #4
    eor r7, r2, r7, ror #7
    eor r11, r10, r11, ror #17
    eor r12, r9, r12, ror #26
    bic lr, r6, r1, ror #12
    eor lr, r12, lr, ror #24
    str lr, [r0, #160]
    bic lr, r1, r12, ror #28
    eor lr, r11, lr, ror #26
    str lr, [r0, #156]
    bic lr, r12, r11, ror #10
    eor lr, r7, lr, ror #30
    str lr, [r0, #104]
    bic lr, r11, r7, ror #24
    eor lr, r6, lr, ror #18
    str lr, [r0, #60]
    bic lr, r7, r6, ror #22
    eor lr, r1, lr, ror #30
    str lr, [r0, #12]
    ldr r1, [r0, #4]
    ldr r6, [r0, #52]
    ldr r7, [r0, #96]
    ldr r11, [r0, #144]
    ldr r12, [r0, #196]
    eor r1, r1, r3, ror #3
    eor r6, r2, r6
    eor r7, r10, r7, ror #30
    eor r11, r8, r11, ror #14
    eor r12, r5, r12, ror #21
    bic lr, r6, r1, ror #22
    eor lr, r12, lr, ror #7
    str lr, [r0, #196]
    bic lr, r1, r12, ror #3
    eor lr, r11, lr, ror #22
    str lr, [r0, #144]
    bic lr, r12, r11, ror #7
    eor lr, r7, lr, ror #14
    str lr, [r0, #96]
    bic lr, r11, r7, ror #11
    eor lr, r6, lr
    str lr, [r0, #52]
    bic lr, r7, r6, ror #21
    eor lr, r1, lr, ror #21
    ldr r1, [sp]
    ldr r1, [r1, #4]
    eor lr, lr, r1
    str lr, [r0, #4]
    ldr r1, [r0, #120]
    ldr r6, [r0, #168]
    ldr r7, [r0, #20]
    ldr r11, [r0, #68]
    ldr r12, [r0, #116]
    ldr lr, [sp, #12]
    eor r1, r8, r1, ror #22
    eor r6, r4, r6, ror #1
    eor r7, r3, r7, ror #29
    eor r11, r2, r11, ror #17
    eor r12, lr, r12, ror #13
    str r3, [sp, #20]
    bic r3, r6, r1, ror #6
    eor r3, r12, r3, ror #21
    str r3, [r0, #168]
    bic r3, r1, r12, ror #5
    eor r3, r11, r3, ror #29
    str r3, [r0, #120]
    bic r3, r12, r11, ror #30
    eor r3, r7, r3, ror #10
    str r3, [r0, #116]
    bic r3, r11, r7, ror #24
    eor r3, r6, r3, ror #9
    str r3, [r0, #68]
    bic r3, r7, r6, ror #31
    eor r3, r1, r3, ror #27
    str r3, [r0, #20]
    ldr r1, [r0, #84]
    ldr r3, [r0, #128]
    ldr r6, [r0, #176]
    ldr r7, [r0, #24]
    ldr r11, [r0, #76]
    ldr r12, [sp, #16]
    eor r1, lr, r1, ror #11
    eor r3, r8, r3, ror #21
    eor r6, r4, r6, ror #16
    eor r7, r12, r7, ror #25
    eor r11, r2, r11, ror #25
    bic r2, r3, r1, ror #18
    eor r2, r11, r2, ror #26
    str r2, [r0, #176]
    bic r2, r1, r11, ror #20
    eor r2, r7, r2, ror #28
    str r2, [r0, #128]
    bic r2, r11, r7, ror #16
    eor r2, r6, r2, ror #8
    str r2, [r0, #84]
    bic r2, r7, r6, ror #8
    eor r2, r3, r2, ror #22
    str r2, [r0, #76]
    bic r2, r6, r3, ror #2
    eor r2, r1, r2, ror #12
    str r2, [r0, #24]
    ldr r1, [r0, #0]
    ldr r2, [r0, #48]
    ldr r3, [r0, #100]
    ldr r6, [r0, #148]
    ldr r7, [r0, #192]
    ldr r11, [sp, #8]
    eor r1, r1, r12, ror #3
    eor r2, r11, r2
    eor r3, lr, r3, ror #30
    eor r6, r9, r6, ror #14
    eor r7, r4, r7, ror #21
    bic r4, r2, r1, ror #22
    eor r4, r7, r4, ror #7
    str r4, [r0, #192]
    bic r4, r1, r7, ror #3
    eor r4, r6, r4, ror #22
    str r4, [r0, #148]
    bic r4, r7, r6, ror #7
    eor r4, r3, r4, ror #15
    str r4, [r0, #100]
    bic r4, r6, r3, ror #10
    eor r4, r2, r4
    str r4, [r0, #48]
    bic r4, r3, r2, ror #22
    eor r4, r1, r4, ror #20
    ldr r1, [sp]
    ldr r1, [r1, #0]
    eor r4, r4, r1
    str r4, [r0, #0]
    ldr r1, [r0, #124]
    ldr r2, [r0, #172]
    ldr r3, [r0, #16]
    ldr r4, [r0, #64]
    ldr r6, [r0, #112]
    eor r1, r9, r1, ror #21
    eor r2, r5, r2, ror #2
    eor r3, r12, r3, ror #28
    eor r4, r11, r4, ror #17
    eor r6, r10, r6, ror #12
    bic r7, r2, r1, ror #7
    eor r7, r6, r7, ror #20
    str r7, [r0, #172]
    bic r7, r1, r6, ror #5
    eor r7, r4, r7, ror #29
    str r7, [r0, #124]
    bic r7, r6, r4, ror #30
    eor r7, r3, r7, ror #10
    str r7, [r0, #112]
    bic r7, r4, r3, ror #24
    eor r7, r2, r7, ror #10
    str r7, [r0, #64]
    bic r7, r3, r2, ror #30
    eor r7, r1, r7, ror #27
    str r7, [r0, #16]
    ldr r1, [r0, #80]
    ldr r2, [r0, #132]
    ldr r3, [r0, #180]
    ldr r4, [r0, #28]
    ldr r6, [r0, #72]
    ldr r7, [sp, #20]
    eor r1, r10, r1, ror #10
    eor r2, r9, r2, ror #21
    eor r3, r5, r3, ror #16
    eor r4, r7, r4, ror #26
    eor r6, r11, r6, ror #25
    bic r9, r2, r1, ror #18
    eor r9, r6, r9, ror #26
    str r9, [r0, #180]
    bic r9, r1, r6, ror #20
    eor r9, r4, r9, ror #29
    str r9, [r0, #132]
    bic r9, r6, r4, ror #15
    eor r9, r3, r9, ror #9
    str r9, [r0, #80]
    bic r9, r4, r3, ror #8
    eor r9, r2, r9, ror #21
    str r9, [r0, #72]
    bic r9, r3, r2, ror #3
    eor r9, r1, r9, ror #11
    str r9, [r0, #28]
    ldr r1, [r0, #40]
    ldr r2, [r0, #92]
    ldr r3, [r0, #136]
    ldr r4, [r0, #188]
    ldr r6, [r0, #36]
    eor r1, r11, r1, ror #10
    eor r2, lr, r2, ror #24
    eor r3, r8, r3, ror #18
    eor r4, r5, r4, ror #15
    eor r6, r7, r6, ror #8
    bic r7, r2, r1, ror #25
    eor r7, r6, r7, ror #13
    str r7, [r0, #188]
    bic r7, r1, r6, ror #26
    eor r7, r4, r7, ror #26
    str r7, [r0, #136]
    bic r7, r6, r4, ror #12
    eor r7, r3, r7, ror #18
    str r7, [r0, #92]
    bic r7, r4, r3, ror #2
    eor r7, r2, r7, ror #31
    str r7, [r0, #40]
    bic r7, r3, r2, ror #31
    eor r7, r1, r7, ror #8
    str r7, [r0, #36]
    ldr r1, [r0, #164]
    ldr r2, [r0, #8]
    ldr r3, [r0, #56]
    ldr r4, [r0, #108]
    ldr r6, [r0, #152]
    eor r1, r5, r1, ror #25
    eor r2, r12, r2, ror #3
    eor r3, r11, r3, ror #7
    eor r4, lr, r4, ror #17
    eor r6, r8, r6, ror #26
    bic r5, r2, r1, ror #11
    eor r5, r6, r5, ror #25
    str r5, [r0, #164]
    bic r5, r1, r6, ror #28
    eor r5, r4, r5, ror #26
    str r5, [r0, #152]
    bic r5, r6, r4, ror #10
    eor r5, r3, r5, ror #29
    str r5, [r0, #108]
    bic r5, r4, r3, ror #25
    eor r5, r2, r5, ror #17
    str r5, [r0, #56]
    bic r5, r3, r2, ror #22
    eor r5, r1, r5, ror #31
    str r5, [r0, #8]
    /* Round 1 */
    ldm r0!, {r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, lr}
    eor r1, r1, r3, ror #28
    eor r2, r2, r4, ror #29
    eor r2, r2, r5, ror #7
    eor r1, r1, r6, ror #6
    eor r2, r2, r7, ror #11
    eor r1, r1, r8, ror #11
    eor r1, r1, r9, ror #31
    eor r2, r2, r10
    eor r12, lr, r12, ror #29
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9, r10, lr}
    eor r11, r3, r11, ror #29
    eor r12, r12, r4, ror #7
    eor r11, r11, r5, ror #7
    eor r11, r11, r6, ror #22
    eor r12, r12, r7, ror #22
    eor r12, r12, r8, ror #15
    eor r11, r11, r9, ror #15
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9}
    eor r10, r10, r3, ror #18
    eor lr, lr, r4, ror #17
    eor lr, r5, lr, ror #2
    eor r10, r6, r10, ror #2
    eor lr, lr, r7, ror #6
    eor r10, r10, r8, ror #7
    eor lr, lr, r9, ror #13
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9}
    eor r10, r10, r3, ror #13
    eor r5, r5, r6, ror #5
    eor r4, r4, r7, ror #5
    eor r5, r5, r8, ror #28
    eor r4, r4, r9, ror #29
    ldm r0!, {r3, r6, r7, r8, r9}
    eor r5, r3, r5
    eor r4, r6, r4, ror #31
    eor r4, r4, r7, ror #24
    eor r5, r5, r8, ror #25
    ldm r0!, {r3, r6, r7, r8}
    eor r3, r3, r6, ror #19
    eor r9, r9, r7, ror #19
    eor r9, r9, r8, ror #6
    ldm r0!, {r6, r7, r8}
    eor r3, r3, r6, ror #7
    eor r3, r3, r7, ror #2
    eor r9, r9, r8, ror #1
    ldm r0!, {r6, r7}
    eor r3, r6, r3, ror #21
    eor r9, r7, r9, ror #22
    subs r0, #200
    eor r6, r3, r11, ror #6
    eor r7, r11, r4
    eor r4, r4, r2, ror #21
    eor r2, r2, r10, ror #20
    eor r8, r10, r9, ror #14
    eor r9, r9, r12, ror #7
    eor r10, r12, r5, ror #31
    eor r5, r5, r1, ror #22
    eor r1, r1, lr, ror #20
    eor r3, lr, r3, ror #14
    str r1, [sp, #8]
    str r7, [sp, #12]
    ldr r1, [r0, #52]
    ldr r7, [r0, #116]
    ldr r11, [r0, #136]
    ldr r12, [r0, #164]
    ldr lr, [r0, #28]
    eor r1, r2, r1, ror #10
    eor r7, r10, r7, ror #23
    eor r11, r3, r11, ror #17
    eor r12, r4, r12, ror #14
    eor lr, r6, lr, ror #8
    str r6, [sp, #16]
    bic r6, r7, r1, ror #24
    eor r6, lr, r6, ror #13
    str r6, [r0, #164]
    bic r6, r1, lr, ror #27
    eor r6, r12, r6, ror #25
    str r6, [r0, #136]
    bic r6, lr, r12, ror #12
    eor r6, r11, r6, ror #18
    str r6, [r0, #116]
    bic r6, r12, r11, ror #2
    eor r6, r7, r6, ror #31
    str r6, [r0, #52]
    bic r6, r11, r7, ror #31
    eor r6, r1, r6, ror #9
    str r6, [r0, #28]
    ldr r1, [r0, #192]
    ldr r6, [r0, #16]
    ldr r7, [r0, #40]
    ldr r11, [r0, #108]
    ldr r12, [r0, #128]
    eor r1, r4, r1, ror #25
    eor r6, r9, r6, ror #4
    eor r7, r2, r7, ror #7
    eor r11, r10, r11, ror #17
    eor r12, r3, r12, ror #26
    bic lr, r6, r1, ror #12
    eor lr, r12, lr, ror #24
    str lr, [r0, #192]
    bic lr, r1, r12, ror #28
    eor lr, r11, lr, ror #26
    str lr, [r0, #128]
    bic lr, r12, r11, ror #10
    eor lr, r7, lr, ror #30
    str lr, [r0, #108]
    bic lr, r11, r7, ror #24
    eor lr, r6, lr, ror #18
    str lr, [r0, #40]
    bic lr, r7, r6, ror #22
    eor lr, r1, lr, ror #30
    str lr, [r0, #16]
    ldr r1, [r0, #4]
    ldr r6, [r0, #64]
    ldr r7, [r0, #88]
    ldr r11, [r0, #152]
    ldr r12, [r0, #176]
    eor r1, r1, r9, ror #3
    eor r6, r2, r6
    eor r7, r10, r7, ror #30
    eor r11, r8, r11, ror #14
    eor r12, r5, r12, ror #21
    bic lr, r6, r1, ror #22
    eor lr, r12, lr, ror #7
    str lr, [r0, #176]
    bic lr, r1, r12, ror #3
    eor lr, r11, lr, ror #22
    str lr, [r0, #152]
    bic lr, r12, r11, ror #7
    eor lr, r7, lr, ror #14
    str lr, [r0, #88]
    bic lr, r11, r7, ror #11
    eor lr, r6, lr
    str lr, [r0, #64]
    bic lr, r7, r6, ror #21
    eor lr, r1, lr, ror #21
    ldr r1, [sp]
    ldr r1, [r1, #12]
    eor lr, lr, r1
    str lr, [r0, #4]
    ldr r1, [r0, #148]
    ldr r6, [r0, #168]
    ldr r7, [r0, #36]
    ldr r11, [r0, #60]
    ldr r12, [r0, #84]
    ldr lr, [sp, #12]
    eor r1, r8, r1, ror #22
    eor r6, r4, r6, ror #1
    eor r7, r9, r7, ror #29
    eor r11, r2, r11, ror #17
    eor r12, lr, r12, ror #13
    str r9, [sp, #20]
    bic r9, r6, r1, ror #6
    eor r9, r12, r9, ror #21
    str r9, [r0, #168]
    bic r9, r1, r12, ror #5
    eor r9, r11, r9, ror #29
    str r9, [r0, #148]
    bic r9, r12, r11, ror #30
    eor r9, r7, r9, ror #10
    str r9, [r0, #84]
    bic r9, r11, r7, ror #24
    eor r9, r6, r9, ror #9
    str r9, [r0, #60]
    bic r9, r7, r6, ror #31
    eor r9, r1, r9, ror #27
    str r9, [r0, #36]
    ldr r1, [r0, #96]
    ldr r6, [r0, #120]
    ldr r7, [r0, #184]
    ldr r9, [r0, #8]
    ldr r11, [r0, #76]
    ldr r12, [sp, #16]
    eor r1, lr, r1, ror #11
    eor r6, r8, r6, ror #21
    eor r7, r4, r7, ror #16
    eor r9, r12, r9, ror #25
    eor r11, r2, r11, ror #25
    bic r2, r6, r1, ror #18
    eor r2, r11, r2, ror #26
    str r2, [r0, #184]
    bic r2, r1, r11, ror #20
    eor r2, r9, r2, ror #28
    str r2, [r0, #120]
    bic r2, r11, r9, ror #16
    eor r2, r7, r2, ror #8
    str r2, [r0, #96]
    bic r2, r9, r7, ror #8
    eor r2, r6, r2, ror #22
    str r2, [r0, #76]
    bic r2, r7, r6, ror #2
    eor r2, r1, r2, ror #12
    str r2, [r0, #8]
    ldr r1, [r0, #0]
    ldr r2, [r0, #68]
    ldr r6, [r0, #92]
    ldr r7, [r0, #156]
    ldr r9, [r0, #180]
    ldr r11, [sp, #8]
    eor r1, r1, r12, ror #3
    eor r2, r11, r2
    eor r6, lr, r6, ror #30
    eor r7, r3, r7, ror #14
    eor r9, r4, r9, ror #21
    bic r4, r2, r1, ror #22
    eor r4, r9, r4, ror #7
    str r4, [r0, #180]
    bic r4, r1, r9, ror #3
    eor r4, r7, r4, ror #22
    str r4, [r0, #156]
    bic r4, r9, r7, ror #7
    eor r4, r6, r4, ror #15
    str r4, [r0, #92]
    bic r4, r7, r6, ror #10
    eor r4, r2, r4
    str r4, [r0, #68]
    bic r4, r6, r2, ror #22
    eor r4, r1, r4, ror #20
    ldr r1, [sp]
    ldr r1, [r1, #8]
    eor r4, r4, r1
    str r4, [r0, #0]
    ldr r1, [r0, #144]
    ldr r2, [r0, #172]
    ldr r4, [r0, #32]
    ldr r6, [r0, #56]
    ldr r7, [r0, #80]
    eor r1, r3, r1, ror #21
    eor r2, r5, r2, ror #2
    eor r4, r12, r4, ror #28
    eor r6, r11, r6, ror #17
    eor r7, r10, r7, ror #12
    bic r9, r2, r1, ror #7
    eor r9, r7, r9, ror #20
    str r9, [r0, #172]
    bic r9, r1, r7, ror #5
    eor r9, r6, r9, ror #29
    str r9, [r0, #144]
    bic r9, r7, r6, ror #30
    eor r9, r4, r9, ror #10
    str r9, [r0, #80]
    bic r9, r6, r4, ror #24
    eor r9, r2, r9, ror #10
    str r9, [r0, #56]
    bic r9, r4, r2, ror #30
    eor r9, r1, r9, ror #27
    str r9, [r0, #32]
    ldr r1, [r0, #100]
    ldr r2, [r0, #124]
    ldr r4, [r0, #188]
    ldr r6, [r0, #12]
    ldr r7, [r0, #72]
    ldr r9, [sp, #20]
    eor r1, r10, r1, ror #10
    eor r2, r3, r2, ror #21
    eor r4, r5, r4, ror #16
    eor r6, r9, r6, ror #26
    eor r7, r11, r7, ror #25
    bic r3, r2, r1, ror #18
    eor r3, r7, r3, ror #26
    str r3, [r0, #188]
    bic r3, r1, r7, ror #20
    eor r3, r6, r3, ror #29
    str r3, [r0, #124]
    bic r3, r7, r6, ror #15
    eor r3, r4, r3, ror #9
    str r3, [r0, #100]
    bic r3, r6, r4, ror #8
    eor r3, r2, r3, ror #21
    str r3, [r0, #72]
    bic r3, r4, r2, ror #3
    eor r3, r1, r3, ror #11
    str r3, [r0, #12]
    ldr r1, [r0, #48]
    ldr r2, [r0, #112]
    ldr r3, [r0, #140]
    ldr r4, [r0, #160]
    ldr r6, [r0, #24]
    eor r1, r11, r1, ror #10
    eor r2, lr, r2, ror #24
    eor r3, r8, r3, ror #18
    eor r4, r5, r4, ror #15
    eor r6, r9, r6, ror #8
    bic r7, r2, r1, ror #25
    eor r7, r6, r7, ror #13
    str r7, [r0, #160]
    bic r7, r1, r6, ror #26
    eor r7, r4, r7, ror #26
    str r7, [r0, #140]
    bic r7, r6, r4, ror #12
    eor r7, r3, r7, ror #18
    str r7, [r0, #112]
    bic r7, r4, r3, ror #2
    eor r7, r2, r7, ror #31
    str r7, [r0, #48]
    bic r7, r3, r2, ror #31
    eor r7, r1, r7, ror #8
    str r7, [r0, #24]
    ldr r1, [r0, #196]
    ldr r2, [r0, #20]
    ldr r3, [r0, #44]
    ldr r4, [r0, #104]
    ldr r6, [r0, #132]
    eor r1, r5, r1, ror #25
    eor r2, r12, r2, ror #3
    eor r3, r11, r3, ror #7
    eor r4, lr, r4, ror #17
    eor r6, r8, r6, ror #26
    bic r5, r2, r1, ror #11
    eor r5, r6, r5, ror #25
    str r5, [r0, #196]
    bic r5, r1, r6, ror #28
    eor r5, r4, r5, ror #26
    str r5, [r0, #132]
    bic r5, r6, r4, ror #10
    eor r5, r3, r5, ror #29
    str r5, [r0, #104]
    bic r5, r4, r3, ror #25
    eor r5, r2, r5, ror #17
    str r5, [r0, #44]
    bic r5, r3, r2, ror #22
    eor r5, r1, r5, ror #31
    str r5, [r0, #20]
    /* Round 2 */
    ldm r0!, {r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, lr}
    eor r2, r2, r3, ror #11
    eor r1, r1, r4, ror #11
    eor r2, r2, r5, ror #29
    eor r1, r1, r6, ror #28
    eor r2, r2, r7
    eor r1, r1, r8, ror #31
    eor r2, r2, r9, ror #7
    eor r1, r1, r10, ror #6
    eor r11, r11, lr, ror #22
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9, r10, lr}
    eor r12, r12, r3, ror #22
    eor r11, r11, r4, ror #15
    eor r12, r12, r5, ror #15
    eor r11, r6, r11, ror #7
    eor r12, r7, r12, ror #7
    eor r12, r12, r8, ror #15
    eor r11, r11, r9, ror #15
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9}
    eor r10, r3, r10, ror #13
    eor lr, r4, lr, ror #13
    eor r10, r10, r5, ror #2
    eor lr, lr, r6, ror #2
    eor lr, lr, r7, ror #7
    eor r10, r10, r8, ror #6
    eor r10, r10, r9, ror #19
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9}
    eor lr, lr, r3, ror #20
    eor r4, r4, r6, ror #20
    eor r5, r5, r7, ror #20
    eor r5, r5, r8, ror #24
    eor r4, r4, r9, ror #23
    ldm r0!, {r3, r6, r7, r8, r9}
    eor r4, r4, r3, ror #27
    eor r5, r5, r6, ror #27
    eor r4, r7, r4, ror #5
    eor r5, r8, r5, ror #4
    ldm r0!, {r3, r6, r7, r8}
    eor r3, r3, r6, ror #17
    eor r9, r9, r7, ror #18
    eor r9, r8, r9, ror #23
    ldm r0!, {r6, r7, r8}
    eor r3, r6, r3, ror #23
    eor r9, r9, r7, ror #28
    eor r3, r3, r8, ror #28
    ldm r0!, {r6, r7}
    eor r9, r9, r6, ror #22
    eor r3, r3, r7, ror #21
    subs r0, #200
    eor r6, r3, r11, ror #6
    eor r7, r11, r5
    eor r5, r5, r2, ror #21
    eor r2, r2, lr, ror #20
    eor r8, lr, r9, ror #14
    eor r9, r9, r12, ror #7
    eor r11, r12, r4, ror #31
    eor r4, r4, r1, ror #22
    eor r1, r1, r10, ror #20
    eor r3, r10, r3, ror #14
    str r1, [sp, #8]
    str r7, [sp, #12]
    ldr r1, [r0, #64]
    ldr r7, [r0, #84]
    ldr r10, [r0, #140]
    ldr r12, [r0, #196]
    ldr lr, [r0, #12]
    eor r1, r2, r1, ror #10
    eor r7, r11, r7, ror #23
    eor r10, r3, r10, ror #17
    eor r12, r5, r12, ror #14
    eor lr, r6, lr, ror #8
    str r6, [sp, #16]
    bic r6, r7, r1, ror #24
    eor r6, lr, r6, ror #13
    str r6, [r0, #196]
    bic r6, r1, lr, ror #27
    eor r6, r12, r6, ror #25
    str r6, [r0, #140]
    bic r6, lr, r12, ror #12
    eor r6, r10, r6, ror #18
    str r6, [r0, #84]
    bic r6, r12, r10, ror #2
    eor r6, r7, r6, ror #31
    str r6, [r0, #64]
    bic r6, r10, r7, ror #31
    eor r6, r1, r6, ror #9
    str r6, [r0, #12]
    ldr r1, [r0, #180]
    ldr r6, [r0, #32]
    ldr r7, [r0, #48]
    ldr r10, [r0, #104]
    ldr r12, [r0, #120]
    eor r1, r5, r1, ror #25
    eor r6, r9, r6, ror #4
    eor r7, r2, r7, ror #7
    eor r10, r11, r10, ror #17
    eor r12, r3, r12, ror #26
    bic lr, r6, r1, ror #12
    eor lr, r12, lr, ror #24
    str lr, [r0, #180]
    bic lr, r1, r12, ror #28
    eor lr, r10, lr, ror #26
    str lr, [r0, #120]
    bic lr, r12, r10, ror #10
    eor lr, r7, lr, ror #30
    str lr, [r0, #104]
    bic lr, r10, r7, ror #24
    eor lr, r6, lr, ror #18
    str lr, [r0, #48]
    bic lr, r7, r6, ror #22
    eor lr, r1, lr, ror #30
    str lr, [r0, #32]
    ldr r1, [r0, #4]
    ldr r6, [r0, #56]
    ldr r7, [r0, #116]
    ldr r10, [r0, #132]
    ldr r12, [r0, #184]
    eor r1, r1, r9, ror #3
    eor r6, r2, r6
    eor r7, r11, r7, ror #30
    eor r10, r8, r10, ror #14
    eor r12, r4, r12, ror #21
    bic lr, r6, r1, ror #22
    eor lr, r12, lr, ror #7
    str lr, [r0, #184]
    bic lr, r1, r12, ror #3
    eor lr, r10, lr, ror #22
    str lr, [r0, #132]
    bic lr, r12, r10, ror #7
    eor lr, r7, lr, ror #14
    str lr, [r0, #116]
    bic lr, r10, r7, ror #11
    eor lr, r6, lr
    str lr, [r0, #56]
    bic lr, r7, r6, ror #21
    eor lr, r1, lr, ror #21
    ldr r1, [sp]
    ldr r1, [r1, #20]
    eor lr, lr, r1
    str lr, [r0, #4]
    ldr r1, [r0, #156]
    ldr r6, [r0, #168]
    ldr r7, [r0, #24]
    ldr r10, [r0, #40]
    ldr r12, [r0, #96]
    ldr lr, [sp, #12]
    eor r1, r8, r1, ror #22
    eor r6, r5, r6, ror #1
    eor r7, r9, r7, ror #29
    eor r10, r2, r10, ror #17
    eor r12, lr, r12, ror #13
    str r9, [sp, #20]
    bic r9, r6, r1, ror #6
    eor r9, r12, r9, ror #21
    str r9, [r0, #168]
    bic r9, r1, r12, ror #5
    eor r9, r10, r9, ror #29
    str r9, [r0, #156]
    bic r9, r12, r10, ror #30
    eor r9, r7, r9, ror #10
    str r9, [r0, #96]
    bic r9, r10, r7, ror #24
    eor r9, r6, r9, ror #9
    str r9, [r0, #40]
    bic r9, r7, r6, ror #31
    eor r9, r1, r9, ror #27
    str r9, [r0, #24]
    ldr r1, [r0, #88]
    ldr r6, [r0, #148]
    ldr r7, [r0, #164]
    ldr r9, [r0, #20]
    ldr r10, [r0, #76]
    ldr r12, [sp, #16]
    eor r1, lr, r1, ror #11
    eor r6, r8, r6, ror #21
    eor r7, r5, r7, ror #16
    eor r9, r12, r9, ror #25
    eor r10, r2, r10, ror #25
    bic r2, r6, r1, ror #18
    eor r2, r10, r2, ror #26
    str r2, [r0, #164]
    bic r2, r1, r10, ror #20
    eor r2, r9, r2, ror #28
    str r2, [r0, #148]
    bic r2, r10, r9, ror #16
    eor r2, r7, r2, ror #8
    str r2, [r0, #88]
    bic r2, r9, r7, ror #8
    eor r2, r6, r2, ror #22
    str r2, [r0, #76]
    bic r2, r7, r6, ror #2
    eor r2, r1, r2, ror #12
    str r2, [r0, #20]
    ldr r1, [r0, #0]
    ldr r2, [r0, #60]
    ldr r6, [r0, #112]
    ldr r7, [r0, #128]
    ldr r9, [r0, #188]
    ldr r10, [sp, #8]
    eor r1, r1, r12, ror #3
    eor r2, r10, r2
    eor r6, lr, r6, ror #30
    eor r7, r3, r7, ror #14
    eor r9, r5, r9, ror #21
    bic r5, r2, r1, ror #22
    eor r5, r9, r5, ror #7
    str r5, [r0, #188]
    bic r5, r1, r9, ror #3
    eor r5, r7, r5, ror #22
    str r5, [r0, #128]
    bic r5, r9, r7, ror #7
    eor r5, r6, r5, ror #15
    str r5, [r0, #112]
    bic r5, r7, r6, ror #10
    eor r5, r2, r5
    str r5, [r0, #60]
    bic r5, r6, r2, ror #22
    eor r5, r1, r5, ror #20
    ldr r1, [sp]
    ldr r1, [r1, #16]
    eor r5, r5, r1
    str r5, [r0, #0]
    ldr r1, [r0, #152]
    ldr r2, [r0, #172]
    ldr r5, [r0, #28]
    ldr r6, [r0, #44]
    ldr r7, [r0, #100]
    eor r1, r3, r1, ror #21
    eor r2, r4, r2, ror #2
    eor r5, r12, r5, ror #28
    eor r6, r10, r6, ror #17
    eor r7, r11, r7, ror #12
    bic r9, r2, r1, ror #7
    eor r9, r7, r9, ror #20
    str r9, [r0, #172]
    bic r9, r1, r7, ror #5
    eor r9, r6, r9, ror #29
    str r9, [r0, #152]
    bic r9, r7, r6, ror #30
    eor r9, r5, r9, ror #10
    str r9, [r0, #100]
    bic r9, r6, r5, ror #24
    eor r9, r2, r9, ror #10
    str r9, [r0, #44]
    bic r9, r5, r2, ror #30
    eor r9, r1, r9, ror #27
    str r9, [r0, #28]
    ldr r1, [r0, #92]
    ldr r2, [r0, #144]
    ldr r5, [r0, #160]
    ldr r6, [r0, #16]
    ldr r7, [r0, #72]
    ldr r9, [sp, #20]
    eor r1, r11, r1, ror #10
    eor r2, r3, r2, ror #21
    eor r5, r4, r5, ror #16
    eor r6, r9, r6, ror #26
    eor r7, r10, r7, ror #25
    bic r3, r2, r1, ror #18
    eor r3, r7, r3, ror #26
    str r3, [r0, #160]
    bic r3, r1, r7, ror #20
    eor r3, r6, r3, ror #29
    str r3, [r0, #144]
    bic r3, r7, r6, ror #15
    eor r3, r5, r3, ror #9
    str r3, [r0, #92]
    bic r3, r6, r5, ror #8
    eor r3, r2, r3, ror #21
    str r3, [r0, #72]
    bic r3, r5, r2, ror #3
    eor r3, r1, r3, ror #11
    str r3, [r0, #16]
    ldr r1, [r0, #68]
    ldr r2, [r0, #80]
    ldr r3, [r0, #136]
    ldr r5, [r0, #192]
    ldr r6, [r0, #8]
    eor r1, r10, r1, ror #10
    eor r2, lr, r2, ror #24
    eor r3, r8, r3, ror #18
    eor r5, r4, r5, ror #15
    eor r6, r9, r6, ror #8
    bic r7, r2, r1, ror #25
    eor r7, r6, r7, ror #13
    str r7, [r0, #192]
    bic r7, r1, r6, ror #26
    eor r7, r5, r7, ror #26
    str r7, [r0, #136]
    bic r7, r6, r5, ror #12
    eor r7, r3, r7, ror #18
    str r7, [r0, #80]
    bic r7, r5, r3, ror #2
    eor r7, r2, r7, ror #31
    str r7, [r0, #68]
    bic r7, r3, r2, ror #31
    eor r7, r1, r7, ror #8
    str r7, [r0, #8]
    ldr r1, [r0, #176]
    ldr r2, [r0, #36]
    ldr r3, [r0, #52]
    ldr r5, [r0, #108]
    ldr r6, [r0, #124]
    eor r1, r4, r1, ror #25
    eor r2, r12, r2, ror #3
    eor r3, r10, r3, ror #7
    eor r5, lr, r5, ror #17
    eor r6, r8, r6, ror #26
    bic r4, r2, r1, ror #11
    eor r4, r6, r4, ror #25
    str r4, [r0, #176]
    bic r4, r1, r6, ror #28
    eor r4, r5, r4, ror #26
    str r4, [r0, #124]
    bic r4, r6, r5, ror #10
    eor r4, r3, r4, ror #29
    str r4, [r0, #108]
    bic r4, r5, r3, ror #25
    eor r4, r2, r4, ror #17
    str r4, [r0, #52]
    bic r4, r3, r2, ror #22
    eor r4, r1, r4, ror #31
    str r4, [r0, #36]
    /* Round 3 */
    ldm r0!, {r1, r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, lr}
    eor r2, r2, r3
    eor r1, r1, r4, ror #31
    eor r1, r1, r5, ror #11
    eor r2, r2, r6, ror #11
    eor r1, r1, r7, ror #6
    eor r2, r2, r8, ror #7
    eor r2, r2, r9, ror #29
    eor r1, r1, r10, ror #28
    eor r12, r12, lr, ror #17
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9, r10, lr}
    eor r11, r11, r3, ror #17
    eor r12, r4, r12, ror #22
    eor r11, r5, r11, ror #22
    eor r11, r11, r6, ror #29
    eor r12, r12, r7, ror #29
    eor r11, r11, r8, ror #15
    eor r12, r12, r9, ror #15
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9}
    eor r10, r10, r3, ror #15
    eor lr, lr, r4, ror #14
    eor lr, lr, r5, ror #25
    eor r10, r10, r6, ror #26
    eor r10, r10, r7, ror #19
    eor lr, lr, r8, ror #19
    eor lr, r9, lr, ror #20
    ldm r0!, {r3, r4, r5, r6, r7, r8, r9}
    eor r10, r3, r10, ror #19
    eor r5, r6, r5, ror #24
    eor r4, r7, r4, ror #25
    eor r4, r4, r8, ror #28
    eor r5, r5, r9, ror #28
    ldm r0!, {r3, r6, r7, r8, r9}
    eor r5, r5, r3, ror #4
    eor r4, r4, r6, ror #5
    eor r4, r4, r7
    eor r5, r5, r8, ror #31
    ldm r0!, {r3, r6, r7, r8}
    eor r9, r9, r6, ror #12
    eor r3, r3, r7, ror #13
    eor r9, r9, r8, ror #25
    ldm r0!, {r6, r7, r8}
    eor r3, r3, r6, ror #26
    eor r3, r7, r3, ror #28
    eor r9, r8, r9, ror #28
    ldm r0!, {r6, r7}
    eor r3, r3, r6, ror #23
    eor r9, r9, r7, ror #23
    subs r0, #200
    eor r6, r9, r12, ror #6
    eor r7, r12, r5
    eor r5, r5, r2, ror #21
    eor r2, r2, lr, ror #20
    eor r8, lr, r3, ror #14
    eor r3, r3, r11, ror #7
    eor r11, r11, r4, ror #31
    eor r4, r4, r1, ror #22
    eor r1, r1, r10, ror #20
    eor r9, r10, r9, ror #14
    str r1, [sp, #8]
    str r7, [sp, #12]
    ldr r1, [r0, #56]
    ldr r7, [r0, #96]
    ldr r10, [r0, #136]
    ldr r12, [r0, #176]
    ldr lr, [r0, #16]
    eor r1, r2, r1, ror #10
    eor r7, r11, r7, ror #23
    eor r10, r9, r10, ror #17
    eor r12, r5, r12, ror #14
    eor lr, r6, lr, ror #8
    str r6, [sp, #16]
    bic r6, r7, r1, ror #24
    eor r6, lr, r6, ror #13
    str r6, [r0, #176]
    bic r6, r1, lr, ror #27
    eor r6, r12, r6, ror #25
    str r6, [r0, #136]
    bic r6, lr, r12, ror #12
    eor r6, r10, r6, ror #18
    str r6, [r0, #96]
    bic r6, r12, r10, ror #2
    eor r6, r7, r6, ror #31
    str r6, [r0, #56]
    bic r6, r10, r7, ror #31
    eor r6, r1, r6, ror #9
    str r6, [r0, #16]
    ldr r1, [r0, #188]
    ldr r6, [r0, #28]
    ldr r7, [r0, #68]
    ldr r10, [r0, #108]
    ldr r12, [r0, #148]
    eor r1, r5, r1, ror #25
    eor r6, r3, r6, ror #4
    eor r7, r2, r7, ror #7
    eor r10, r11, r10, ror #17
    eor r12, r9, r12, ror #26
    bic lr, r6, r1, ror #12
    eor lr, r12, lr, ror #24
    str lr, [r0, #188]
    bic lr, r1, r12, ror #28
    eor lr, r10, lr, ror #26
    str lr, [r0, #148]
    bic lr, r12, r10, ror #10
    eor lr, r7, lr, ror #30
    str lr, [r0, #108]
    bic lr, r10, r7, ror #24
    eor lr, r6, lr, ror #18
    str lr, [r0, #68]
    bic lr, r7, r6, ror #22
    eor lr, r1, lr, ror #30
    str lr, [r0, #28]
    ldr r1, [r0, #4]
    ldr r6, [r0, #44]
    ldr r7, [r0, #84]
    ldr r10, [r0, #124]
    ldr r12, [r0, #164]
    eor r1, r1, r3, ror #3
    eor r6, r2, r6
    eor r7, r11, r7, ror #30
    eor r10, r8, r10, ror #14
    eor r12, r4, r12, ror #21
    bic lr, r6, r1, ror #22
    eor lr, r12, lr, ror #7
    str lr, [r0, #164]
    bic lr, r1, r12, ror #3
    eor lr, r10, lr, ror #22
    str lr, [r0, #124]
    bic lr, r12, r10, ror #7
    eor lr, r7, lr, ror #14
    str lr, [r0, #84]
    bic lr, r10, r7, ror #11
    eor lr, r6, lr
    str lr, [r0, #44]
    bic lr, r7, r6, ror #21
    eor lr, r1, lr, ror #21
    ldr r1, [sp]
    ldr r1, [r1, #28]
    eor lr, lr, r1
    str lr, [r0, #4]
    ldr r1, [r0, #128]
    ldr r6, [r0, #168]
    ldr r7, [r0, #8]
    ldr r10, [r0, #48]
    ldr r12, [r0, #88]
    ldr lr, [sp, #12]
    eor r1, r8, r1, ror #22
    eor r6, r5, r6, ror #1
    eor r7, r3, r7, ror #29
    eor r10, r2, r10, ror #17
    eor r12, lr, r12, ror #13
    str r3, [sp, #20]
    bic r3, r6, r1, ror #6
    eor r3, r12, r3, ror #21
    str r3, [r0, #168]
    bic r3, r1, r12, ror #5
    eor r3, r10, r3, ror #29
    str r3, [r0, #128]
    bic r3, r12, r10, ror #30
    eor r3, r7, r3, ror #10
    str r3, [r0, #88]
    bic r3, r10, r7, ror #24
    eor r3, r6, r3, ror #9
    str r3, [r0, #48]
    bic r3, r7, r6, ror #31
    eor r3, r1, r3, ror #27
    str r3, [r0, #8]
    ldr r1, [r0, #116]
    ldr r3, [r0, #156]
    ldr r6, [r0, #196]
    ldr r7, [r0, #36]
    ldr r10, [r0, #76]
    ldr r12, [sp, #16]
    eor r1, lr, r1, ror #11
    eor r3, r8, r3, ror #21
    eor r6, r5, r6, ror #16
    eor r7, r12, r7, ror #25
    eor r10, r2, r10, ror #25
    bic r2, r3, r1, ror #18
    eor r2, r10, r2, ror #26
    str r2, [r0, #196]
    bic r2, r1, r10, ror #20
    eor r2, r7, r2, ror #28
    str r2, [r0, #156]
    bic r2, r10, r7, ror #16
    eor r2, r6, r2, ror #8
    str r2, [r0, #116]
    bic r2, r7, r6, ror #8
    eor r2, r3, r2, ror #22
    str r2, [r0, #76]
    bic r2, r6, r3, ror #2
    eor r2, r1, r2, ror #12
    str r2, [r0, #36]
    ldr r1, [r0, #0]
    ldr r2, [r0, #40]
    ldr r3, [r0, #80]
    ldr r6, [r0, #120]
    ldr r7, [r0, #160]
    ldr r10, [sp, #8]
    eor r1, r1, r12, ror #3
    eor r2, r10, r2
    eor r3, lr, r3, ror #30
    eor r6, r9, r6, ror #14
    eor r7, r5, r7, ror #21
    bic r5, r2, r1, ror #22
    eor r5, r7, r5, ror #7
    str r5, [r0, #160]
    bic r5, r1, r7, ror #3
    eor r5, r6, r5, ror #22
    str r5, [r0, #120]
    bic r5, r7, r6, ror #7
    eor r5, r3, r5, ror #15
    str r5, [r0, #80]
    bic r5, r6, r3, ror #10
    eor r5, r2, r5
    str r5, [r0, #40]
    bic r5, r3, r2, ror #22
    eor r5, r1, r5, ror #20
    ldr r1, [sp]
    ldr r1, [r1, #24]
    eor r5, r5, r1
    str r5, [r0, #0]
    ldr r1, [r0, #132]
    ldr r2, [r0, #172]
    ldr r3, [r0, #12]
    ldr r5, [r0, #52]
    ldr r6, [r0, #92]
    eor r1, r9, r1, ror #21
    eor r2, r4, r2, ror #2
    eor r3, r12, r3, ror #28
    eor r5, r10, r5, ror #17
    eor r6, r11, r6, ror #12
    bic r7, r2, r1, ror #7
    eor r7, r6, r7, ror #20
    str r7, [r0, #172]
    bic r7, r1, r6, ror #5
    eor r7, r5, r7, ror #29
    str r7, [r0, #132]
    bic r7, r6, r5, ror #30
    eor r7, r3, r7, ror #10
    str r7, [r0, #92]
    bic r7, r5, r3, ror #24
    eor r7, r2, r7, ror #10
    str r7, [r0, #52]
    bic r7, r3, r2, ror #30
    eor r7, r1, r7, ror #27
    str r7, [r0, #12]
    ldr r1, [r0, #112]
    ldr r2, [r0, #152]
    ldr r3, [r0, #192]
    ldr r5, [r0, #32]
    ldr r6, [r0, #72]
    ldr r7, [sp, #20]
    eor r1, r11, r1, ror #10
    eor r2, r9, r2, ror #21
    eor r3, r4, r3, ror #16
    eor r5, r7, r5, ror #26
    eor r6, r10, r6, ror #25
    bic r9, r2, r1, ror #18
    eor r9, r6, r9, ror #26
    str r9, [r0, #192]
    bic r9, r1, r6, ror #20
    eor r9, r5, r9, ror #29
    str r9, [r0, #152]
    bic r9, r6, r5, ror #15
    eor r9, r3, r9, ror #9
    str r9, [r0, #112]
    bic r9, r5, r3, ror #8
    eor r9, r2, r9, ror #21
    str r9, [r0, #72]
    bic r9, r3, r2, ror #3
    eor r9, r1, r9, ror #11
    str r9, [r0, #32]
    ldr r1, [r0, #60]
    ldr r2, [r0, #100]
    ldr r3, [r0, #140]
    ldr r5, [r0, #180]
    ldr r6, [r0, #20]
    eor r1, r10, r1, ror #10
    eor r2, lr, r2, ror #24
    eor r3, r8, r3, ror #18
    eor r5, r4, r5, ror #15
    eor r6, r7, r6, ror #8
    bic r7, r2, r1, ror #25
    eor r7, r6, r7, ror #13
    str r7, [r0, #180]
    bic r7, r1, r6, ror #26
    eor r7, r5, r7, ror #26
    str r7, [r0, #140]
    bic r7, r6, r5, ror #12
    eor r7, r3, r7, ror #18
    str r7, [r0, #100]
    bic r7, r5, r3, ror #2
    eor r7, r2, r7, ror #31
    str r7, [r0, #60]
    bic r7, r3, r2, ror #31
    eor r7, r1, r7, ror #8
    str r7, [r0, #20]
    ldr r1, [r0, #184]
    ldr r2, [r0, #24]
    ldr r3, [r0, #64]
    ldr r5, [r0, #104]
    ldr r6, [r0, #144]
    eor r1, r4, r1, ror #25
    eor r2, r12, r2, ror #3
    eor r3, r10, r3, ror #7
    eor r5, lr, r5, ror #17
    eor r6, r8, r6, ror #26
    bic r4, r2, r1, ror #11
    eor r4, r6, r4, ror #25
    str r4, [r0, #184]
    bic r4, r1, r6, ror #28
    eor r4, r5, r4, ror #26
    str r4, [r0, #144]
    bic r4, r6, r5, ror #10
    eor r4, r3, r4, ror #29
    str r4, [r0, #104]
    bic r4, r5, r3, ror #25
    eor r4, r2, r4, ror #17
    str r4, [r0, #64]
    bic r4, r3, r2, ror #22
    eor r4, r1, r4, ror #31
    str r4, [r0, #24]
    ldrd r1, r2, [sp]
    adds r1, #4 * 8
    cmp r1, r2
    bne 1b
    add sp, #24
    pop {r4-r11, pc}

constants dl_armv7em_keccak_constants
    .word 0x00000001, 0x00000000, 0x00000000, 0x00000089, 0x00000000, 0x8000008b, 0x00000000, 0x80008080
    .word 0x00000001, 0x0000008b, 0x00000001, 0x00008000, 0x00000001, 0x80008088, 0x00000001, 0x80000082
    .word 0x00000000, 0x0000000b, 0x00000000, 0x0000000a, 0x00000001, 0x00008082, 0x00000000, 0x00008003
    .word 0x00000001, 0x0000808b, 0x00000001, 0x8000000b, 0x00000001, 0x8000008a, 0x00000001, 0x80000081
    .word 0x00000000, 0x80000081, 0x00000000, 0x80000008, 0x00000000, 0x00000083, 0x00000000, 0x80008003
    .word 0x00000001, 0x80008088, 0x00000000, 0x80000088, 0x00000001, 0x00008000, 0x00000000, 0x80008082

constants dl_armv7em_keccak_lanes
    .word 0x00000000, 0x00280a0a, 0x00501514, 0x00780a0a, 0x00a00303
    .word 0x00080706, 0x00300000, 0x00580201, 0x00800a09, 0x00a80c0b
    .word 0x0010001f, 0x00380707, 0x00600808, 0x00880606, 0x00b01a1a
    .word 0x00181d1c, 0x00401111, 0x00681b1b, 0x00900302, 0x00b81918
    .word 0x00200b0b, 0x00481919, 0x00701716, 0x00980f0e, 0x00c01f1f
