/* Written by tools/generate_armv7em.py. */
#include "kernels/armv7em/assembly.inc"

function dl_armv7em_keccak_permute
    push {r4-r11, lr}
    sub sp, #20
    address r1, dl_armv7em_keccak_constants
    add r2, r1, #24 * 8
    strd r1, r2, [sp]
    ldr r2, [r0, #40]
    ldr r3, [r0, #48]
    ldr r10, [r0, #56]
    ldr r7, [r0, #64]
    ldr r5, [r0, #72]
    ldr r1, [r0, #120]
    ldr r4, [r0, #128]
    ldr r6, [r0, #136]
    ldr r8, [r0, #144]
    ldr r9, [r0, #152]
    eor r2, r2, r1, ror #22
    eor r3, r3, r4, ror #17
    eor r10, r10, r6, ror #26
    eor r7, r7, r8, ror #25
    eor r5, r5, r9, ror #13
    1:
    /* Round 0 */
    ldr r1, [r0, #0]
    ldr r4, [r0, #80]
    ldr r6, [r0, #160]
    ldr r8, [r0, #8]
    ldr r9, [r0, #88]
    ldr r11, [r0, #168]
    ldr r12, [r0, #16]
    ldr lr, [r0, #96]
    eor r2, r1, r2, ror #6
    eor r2, r2, r4, ror #31
    eor r2, r2, r6, ror #11
    eor r3, r8, r3, ror #22
    eor r3, r3, r9, ror #29
    eor r3, r3, r11, ror #15
    eor r10, r12, r10, ror #13
    eor r10, r10, lr, ror #20
    ldr r1, [r0, #176]
    ldr r4, [r0, #24]
    ldr r6, [r0, #104]
    ldr r8, [r0, #184]
    ldr r9, [r0, #32]
    ldr r11, [r0, #112]
    ldr r12, [r0, #192]
    ldr lr, [r0, #44]
    eor r10, r10, r1, ror #2
    eor r7, r4, r7, ror #31
    eor r7, r7, r6, ror #28
    eor r7, r7, r8, ror #4
    eor r5, r9, r5, ror #8
    eor r5, r5, r11, ror #23
    eor r5, r5, r12, ror #28
    ldr r1, [r0, #84]
    ldr r4, [r0, #124]
    ldr r6, [r0, #164]
    ldr r8, [r0, #12]
    ldr r9, [r0, #92]
    ldr r11, [r0, #132]
    ldr r12, [r0, #172]
    eor lr, lr, r1, ror #25
    eor lr, lr, r4, ror #22
    eor lr, lr, r6, ror #4
    eor r8, r8, r9, ror #29
    eor r8, r8, r11, ror #7
    eor r8, r8, r12, ror #15
    ldr r1, [r0, #20]
    ldr r4, [r0, #60]
    ldr r6, [r0, #100]
    ldr r9, [r0, #140]
    ldr r11, [r0, #180]
    ldr r12, [r0, #28]
    eor r1, r1, r4, ror #13
    eor r1, r1, r6, ror #19
    eor r1, r1, r9, ror #6
    eor r1, r1, r11, ror #2
    ldr r4, [r0, #68]
    ldr r6, [r0, #108]
    ldr r9, [r0, #148]
    ldr r11, [r0, #188]
    eor r12, r12, r4
    eor r12, r12, r6, ror #28
    eor r12, r12, r9, ror #25
    eor r12, r12, r11, ror #5
    ldr r4, [r0, #36]
    ldr r6, [r0, #76]
    ldr r9, [r0, #116]
    ldr r11, [r0, #156]
    eor r4, r4, r6, ror #9
    eor r4, r4, r9, ror #23
    eor r4, r4, r11, ror #22
    ldr r6, [r0, #196]
    ldr r9, [r0, #4]
    ldr r11, [r0, #52]
    eor r4, r4, r6, ror #28
    eor lr, r9, lr, ror #7
    eor r8, r8, r11, ror #22
    eor r6, r5, r8, ror #6
    eor r8, r8, r7
    eor r7, r7, lr, ror #21
    eor lr, lr, r10, ror #20
    eor r10, r10, r4, ror #14
    eor r4, r4, r3, ror #7
    eor r3, r3, r12, ror #31
    eor r12, r12, r2, ror #22
    eor r2, r2, r1, ror #20
    eor r1, r1, r5, ror #14
    str r2, [sp, #8]
    str r8, [sp, #12]
    ldr r2, [r0, #144]
    ldr r5, [r0, #96]
    ldr r8, [r0, #196]
    eor r9, r9, r4, ror #3
    eor r11, lr, r11
    eor r2, r10, r2, ror #14
    str r10, [sp, #16]
    eor r5, r3, r5, ror #30
    eor r8, r12, r8, ror #21
    bic r10, r11, r9, ror #22
    eor r10, r8, r10, ror #7
    str r10, [r0, #196]
    bic r10, r9, r8, ror #3
    eor r10, r2, r10, ror #22
    str r10, [r0, #144]
    bic r8, r8, r2, ror #7
    eor r8, r5, r8, ror #14
    str r8, [r0, #96]
    bic r2, r2, r5, ror #11
    eor r2, r11, r2
    str r2, [r0, #52]
    bic r2, r5, r11, ror #21
    eor r2, r9, r2, ror #21
    ldr r9, [sp]
    ldr r9, [r9, #4]
    eor r2, r2, r9
    str r2, [r0, #4]
    ldr r2, [r0, #32]
    ldr r5, [r0, #44]
    ldr r8, [r0, #92]
    ldr r9, [r0, #136]
    ldr r10, [r0, #188]
    eor r2, r7, r2, ror #25
    eor r5, r4, r5, ror #4
    eor r8, lr, r8, ror #7
    eor r9, r3, r9, ror #17
    eor r10, r1, r10, ror #26
    bic r11, r5, r2, ror #12
    eor r11, r10, r11, ror #24
    str r11, [r0, #32]
    bic r11, r2, r10, ror #28
    eor r11, r9, r11, ror #26
    str r11, [r0, #188]
    bic r10, r10, r9, ror #10
    eor r10, r8, r10, ror #30
    str r10, [r0, #136]
    bic r9, r9, r8, ror #24
    eor r9, r5, r9, ror #18
    str r9, [r0, #92]
    bic r8, r8, r5, ror #22
    eor r8, r2, r8, ror #30
    str r8, [r0, #44]
    ldr r2, [r0, #128]
    ldr r5, [sp, #8]
    ldr r8, [r0, #28]
    ldr r9, [r0, #76]
    ldr r10, [r0, #80]
    ldr r11, [r0, #176]
    eor r2, r5, r2, ror #17
    eor r8, r1, r8, ror #21
    eor r9, r12, r9, ror #2
    eor r10, r6, r10, ror #28
    eor r11, r3, r11, ror #12
    bic r5, r9, r8, ror #7
    eor r5, r11, r5, ror #20
    str r5, [r0, #76]
    bic r5, r8, r11, ror #5
    eor r5, r2, r5, ror #29
    str r5, [r0, #28]
    bic r5, r11, r2, ror #30
    eor r5, r10, r5, ror #10
    str r5, [r0, #176]
    bic r2, r2, r10, ror #24
    eor r2, r9, r2, ror #10
    str r2, [r0, #128]
    bic r2, r10, r9, ror #30
    eor r2, r8, r2, ror #27
    str r2, [r0, #80]
    ldr r2, [r0, #12]
    ldr r5, [r0, #56]
    ldr r8, [r0, #108]
    ldr r9, [r0, #152]
    ldr r10, [r0, #160]
    eor r2, lr, r2, ror #10
    eor r5, r3, r5, ror #23
    eor r8, r1, r8, ror #17
    eor r9, r7, r9, ror #14
    eor r10, r6, r10, ror #8
    bic r11, r5, r2, ror #24
    eor r11, r10, r11, ror #13
    str r11, [r0, #152]
    bic r11, r2, r10, ror #27
    eor r11, r9, r11, ror #25
    str r11, [r0, #108]
    bic r10, r10, r9, ror #12
    eor r10, r8, r10, ror #18
    str r10, [r0, #56]
    bic r9, r9, r8, ror #2
    eor r9, r5, r9, ror #31
    str r9, [r0, #12]
    bic r8, r8, r5, ror #31
    eor r8, r2, r8, ror #9
    str r8, [r0, #160]
    ldr r2, [r0, #16]
    ldr r5, [r0, #68]
    ldr r8, [r0, #116]
    ldr r9, [r0, #124]
    ldr r10, [r0, #168]
    ldr r11, [sp, #8]
    eor r2, r3, r2, ror #10
    eor r5, r1, r5, ror #21
    eor r8, r12, r8, ror #16
    eor r9, r4, r9, ror #26
    eor r10, r11, r10, ror #25
    bic r3, r5, r2, ror #18
    eor r3, r10, r3, ror #26
    str r3, [r0, #116]
    bic r3, r2, r10, ror #20
    eor r3, r9, r3, ror #29
    str r3, [r0, #68]
    bic r3, r10, r9, ror #15
    eor r3, r8, r3, ror #9
    str r3, [r0, #16]
    bic r3, r9, r8, ror #8
    eor r3, r5, r3, ror #21
    str r3, [r0, #168]
    bic r3, r8, r5, ror #3
    eor r3, r2, r3, ror #11
    str r3, [r0, #124]
    ldr r2, [r0, #148]
    ldr r3, [r0, #0]
    ldr r5, [r0, #48]
    ldr r8, [r0, #100]
    ldr r9, [sp, #12]
    ldr r10, [r0, #192]
    eor r2, r1, r2, ror #14
    eor r3, r3, r6, ror #3
    eor r5, r11, r5
    eor r8, r9, r8, ror #30
    eor r10, r7, r10, ror #21
    bic r1, r5, r3, ror #22
    eor r1, r10, r1, ror #7
    str r1, [r0, #192]
    bic r1, r3, r10, ror #3
    eor r1, r2, r1, ror #22
    str r1, [r0, #148]
    bic r1, r10, r2, ror #7
    eor r1, r8, r1, ror #15
    str r1, [r0, #100]
    bic r1, r2, r8, ror #10
    eor r1, r5, r1
    str r1, [r0, #48]
    bic r1, r8, r5, ror #22
    eor r1, r3, r1, ror #20
    ldr r3, [sp]
    ldr r3, [r3, #0]
    eor r1, r1, r3
    str r1, [r0, #0]
    ldr r1, [r0, #8]
    ldr r2, [r0, #60]
    ldr r3, [r0, #104]
    ldr r5, [sp, #16]
    ldr r8, [r0, #156]
    ldr r10, [r0, #164]
    eor r1, r11, r1, ror #10
    eor r2, r9, r2, ror #24
    eor r3, r5, r3, ror #18
    eor r8, r12, r8, ror #15
    eor r10, r4, r10, ror #8
    bic r11, r2, r1, ror #25
    eor r11, r10, r11, ror #13
    str r11, [r0, #156]
    bic r11, r1, r10, ror #26
    eor r11, r8, r11, ror #26
    str r11, [r0, #104]
    bic r10, r10, r8, ror #12
    eor r10, r3, r10, ror #18
    str r10, [r0, #60]
    bic r8, r8, r3, ror #2
    eor r8, r2, r8, ror #31
    str r8, [r0, #8]
    bic r3, r3, r2, ror #31
    eor r3, r1, r3, ror #8
    str r3, [r0, #164]
    ldr r1, [r0, #20]
    ldr r2, [r0, #64]
    ldr r3, [r0, #112]
    ldr r8, [r0, #120]
    ldr r10, [r0, #172]
    eor r1, r9, r1, ror #11
    eor r2, r5, r2, ror #21
    eor r3, r7, r3, ror #16
    eor r8, r6, r8, ror #25
    eor r10, lr, r10, ror #25
    bic r11, r2, r1, ror #18
    eor r11, r10, r11, ror #26
    str r11, [r0, #112]
    bic r11, r1, r10, ror #20
    eor r11, r8, r11, ror #28
    str r11, [r0, #64]
    bic r10, r10, r8, ror #16
    eor r10, r3, r10, ror #8
    str r10, [r0, #20]
    bic r8, r8, r3, ror #8
    eor r8, r2, r8, ror #22
    str r8, [r0, #172]
    bic r3, r3, r2, ror #2
    eor r3, r1, r3, ror #12
    str r3, [r0, #120]
    ldr r1, [r0, #72]
    ldr r2, [r0, #84]
    ldr r3, [r0, #132]
    ldr r8, [r0, #24]
    ldr r10, [r0, #180]
    eor r1, r7, r1, ror #1
    eor r2, r4, r2, ror #29
    eor r3, lr, r3, ror #17
    eor r8, r5, r8, ror #22
    eor r10, r9, r10, ror #13
    bic r4, r1, r8, ror #6
    eor r4, r10, r4, ror #21
    str r4, [r0, #72]
    bic r7, r8, r10, ror #5
    eor r7, r3, r7, ror #29
    str r7, [r0, #24]
    bic r10, r10, r3, ror #30
    eor r10, r2, r10, ror #10
    str r10, [r0, #180]
    bic r3, r3, r2, ror #24
    eor r3, r1, r3, ror #9
    str r3, [r0, #132]
    bic r2, r2, r1, ror #31
    eor r2, r8, r2, ror #27
    str r2, [r0, #84]
    ldr r1, [r0, #36]
    ldr r8, [r0, #40]
    ldr r11, [r0, #88]
    ldr lr, [sp, #8]
    eor r1, r12, r1, ror #25
    eor r8, r6, r8, ror #3
    eor r11, lr, r11, ror #7
    ldr r6, [r0, #140]
    ldr r12, [r0, #184]
    eor r6, r9, r6, ror #17
    eor r12, r5, r12, ror #26
    bic r5, r8, r1, ror #11
    eor r5, r12, r5, ror #25
    str r5, [r0, #36]
    eor r4, r4, r5, ror #13
    bic r5, r1, r12, ror #28
    eor r5, r6, r5, ror #26
    str r5, [r0, #184]
    eor r7, r7, r5, ror #25
    bic r5, r12, r6, ror #10
    eor r5, r11, r5, ror #29
    str r5, [r0, #140]
    eor r10, r10, r5, ror #26
    bic r5, r6, r11, ror #25
    eor r5, r8, r5, ror #17
    str r5, [r0, #88]
    eor r3, r3, r5, ror #17
    bic r5, r11, r8, ror #22
    eor r5, r1, r5, ror #31
    str r5, [r0, #40]
    eor r2, r2, r5, ror #22
    /* Round 1 */
    ldr r1, [r0, #0]
    ldr r5, [r0, #160]
    ldr r6, [r0, #124]
    ldr r8, [r0, #48]
    ldr r9, [r0, #12]
    ldr r11, [r0, #168]
    ldr r12, [r0, #100]
    ldr lr, [r0, #56]
    eor r2, r1, r2, ror #6
    eor r2, r2, r5, ror #31
    eor r2, r2, r6, ror #11
    eor r3, r8, r3, ror #22
    eor r3, r3, r9, ror #29
    eor r3, r3, r11, ror #15
    eor r10, r12, r10, ror #13
    eor r10, r10, lr, ror #20
    ldr r1, [r0, #16]
    ldr r5, [r0, #148]
    ldr r6, [r0, #108]
    ldr r8, [r0, #68]
    ldr r9, [r0, #192]
    ldr r11, [r0, #152]
    ldr r12, [r0, #116]
    ldr lr, [r0, #80]
    eor r10, r10, r1, ror #2
    eor r7, r5, r7, ror #31
    eor r7, r7, r6, ror #28
    eor r7, r7, r8, ror #4
    eor r4, r9, r4, ror #8
    eor r4, r4, r11, ror #23
    eor r4, r4, r12, ror #28
    ldr r1, [r0, #164]
    ldr r5, [r0, #44]
    ldr r6, [r0, #120]
    ldr r8, [r0, #52]
    ldr r9, [r0, #8]
    ldr r11, [r0, #92]
    ldr r12, [r0, #172]
    eor lr, lr, r1, ror #25
    eor lr, lr, r5, ror #22
    eor lr, lr, r6, ror #4
    eor r8, r8, r9, ror #29
    eor r8, r8, r11, ror #7
    eor r8, r8, r12, ror #15
    ldr r1, [r0, #96]
    ldr r5, [r0, #176]
    ldr r6, [r0, #60]
    ldr r9, [r0, #136]
    ldr r11, [r0, #20]
    ldr r12, [r0, #144]
    eor r1, r1, r5, ror #13
    eor r1, r1, r6, ror #19
    eor r1, r1, r9, ror #6
    eor r1, r1, r11, ror #2
    ldr r5, [r0, #28]
    ldr r6, [r0, #104]
    ldr r9, [r0, #188]
    ldr r11, [r0, #64]
    eor r12, r12, r5
    eor r12, r12, r6, ror #28
    eor r12, r12, r9, ror #25
    eor r12, r12, r11, ror #5
    ldr r5, [r0, #196]
    ldr r6, [r0, #76]
    ldr r9, [r0, #156]
    ldr r11, [r0, #32]
    eor r5, r5, r6, ror #9
    eor r5, r5, r9, ror #23
    eor r5, r5, r11, ror #22
    ldr r6, [r0, #112]
    ldr r9, [r0, #4]
    ldr r11, [r0, #128]
    eor r5, r5, r6, ror #28
    eor lr, r9, lr, ror #7
    eor r8, r8, r11, ror #22
    eor r6, r4, r8, ror #6
    eor r8, r8, r7
    eor r7, r7, lr, ror #21
    eor lr, lr, r10, ror #20
    eor r10, r10, r5, ror #14
    eor r5, r5, r3, ror #7
    eor r3, r3, r12, ror #31
    eor r12, r12, r2, ror #22
    eor r2, r2, r1, ror #20
    eor r1, r1, r4, ror #14
    str r2, [sp, #8]
    str r8, [sp, #12]
    ldr r2, [r0, #184]
    ldr r4, [r0, #56]
    ldr r8, [r0, #112]
    eor r9, r9, r5, ror #3
    eor r11, lr, r11
    eor r2, r10, r2, ror #14
    str r10, [sp, #16]
    eor r4, r3, r4, ror #30
    eor r8, r12, r8, ror #21
    bic r10, r11, r9, ror #22
    eor r10, r8, r10, ror #7
    str r10, [r0, #112]
    bic r10, r9, r8, ror #3
    eor r10, r2, r10, ror #22
    str r10, [r0, #184]
    bic r8, r8, r2, ror #7
    eor r8, r4, r8, ror #14
    str r8, [r0, #56]
    bic r2, r2, r4, ror #11
    eor r2, r11, r2
    str r2, [r0, #128]
    bic r2, r4, r11, ror #21
    eor r2, r9, r2, ror #21
    ldr r9, [sp]
    ldr r9, [r9, #12]
    eor r2, r2, r9
    str r2, [r0, #4]
    ldr r2, [r0, #192]
    ldr r4, [r0, #80]
    ldr r8, [r0, #8]
    ldr r9, [r0, #140]
    ldr r10, [r0, #64]
    eor r2, r7, r2, ror #25
    eor r4, r5, r4, ror #4
    eor r8, lr, r8, ror #7
    eor r9, r3, r9, ror #17
    eor r10, r1, r10, ror #26
    bic r11, r4, r2, ror #12
    eor r11, r10, r11, ror #24
    str r11, [r0, #192]
    bic r11, r2, r10, ror #28
    eor r11, r9, r11, ror #26
    str r11, [r0, #64]
    bic r10, r10, r9, ror #10
    eor r10, r8, r10, ror #30
    str r10, [r0, #140]
    bic r9, r9, r8, ror #24
    eor r9, r4, r9, ror #18
    str r9, [r0, #8]
    bic r8, r8, r4, ror #22
    eor r8, r2, r8, ror #30
    str r8, [r0, #80]
    ldr r2, [r0, #88]
    ldr r4, [sp, #8]
    ldr r8, [r0, #144]
    ldr r9, [r0, #76]
    ldr r10, [r0, #160]
    ldr r11, [r0, #16]
    eor r2, r4, r2, ror #17
    eor r8, r1, r8, ror #21
    eor r9, r12, r9, ror #2
    eor r10, r6, r10, ror #28
    eor r11, r3, r11, ror #12
    bic r4, r9, r8, ror #7
    eor r4, r11, r4, ror #20
    str r4, [r0, #76]
    bic r4, r8, r11, ror #5
    eor r4, r2, r4, ror #29
    str r4, [r0, #144]
    bic r4, r11, r2, ror #30
    eor r4, r10, r4, ror #10
    str r4, [r0, #16]
    bic r2, r2, r10, ror #24
    eor r2, r9, r2, ror #10
    str r2, [r0, #88]
    bic r2, r10, r9, ror #30
    eor r2, r8, r2, ror #27
    str r2, [r0, #160]
    ldr r2, [r0, #52]
    ldr r4, [r0, #180]
    ldr r8, [r0, #104]
    ldr r9, [r0, #36]
    ldr r10, [r0, #124]
    eor r2, lr, r2, ror #10
    eor r4, r3, r4, ror #23
    eor r8, r1, r8, ror #17
    eor r9, r7, r9, ror #14
    eor r10, r6, r10, ror #8
    bic r11, r4, r2, ror #24
    eor r11, r10, r11, ror #13
    str r11, [r0, #36]
    bic r11, r2, r10, ror #27
    eor r11, r9, r11, ror #25
    str r11, [r0, #104]
    bic r10, r10, r9, ror #12
    eor r10, r8, r10, ror #18
    str r10, [r0, #180]
    bic r9, r9, r8, ror #2
    eor r9, r4, r9, ror #31
    str r9, [r0, #52]
    bic r8, r8, r4, ror #31
    eor r8, r2, r8, ror #9
    str r8, [r0, #124]
    ldr r2, [r0, #100]
    ldr r4, [r0, #28]
    ldr r8, [r0, #156]
    ldr r9, [r0, #44]
    ldr r10, [r0, #168]
    ldr r11, [sp, #8]
    eor r2, r3, r2, ror #10
    eor r4, r1, r4, ror #21
    eor r8, r12, r8, ror #16
    eor r9, r5, r9, ror #26
    eor r10, r11, r10, ror #25
    bic r3, r4, r2, ror #18
    eor r3, r10, r3, ror #26
    str r3, [r0, #156]
    bic r3, r2, r10, ror #20
    eor r3, r9, r3, ror #29
    str r3, [r0, #28]
    bic r3, r10, r9, ror #15
    eor r3, r8, r3, ror #9
    str r3, [r0, #100]
    bic r3, r9, r8, ror #8
    eor r3, r4, r3, ror #21
    str r3, [r0, #168]
    bic r3, r8, r4, ror #3
    eor r3, r2, r3, ror #11
    str r3, [r0, #44]
    ldr r2, [r0, #188]
    ldr r3, [r0, #0]
    ldr r4, [r0, #132]
    ldr r8, [r0, #60]
    ldr r9, [sp, #12]
    ldr r10, [r0, #116]
    eor r2, r1, r2, ror #14
    eor r3, r3, r6, ror #3
    eor r4, r11, r4
    eor r8, r9, r8, ror #30
    eor r10, r7, r10, ror #21
    bic r1, r4, r3, ror #22
    eor r1, r10, r1, ror #7
    str r1, [r0, #116]
    bic r1, r3, r10, ror #3
    eor r1, r2, r1, ror #22
    str r1, [r0, #188]
    bic r1, r10, r2, ror #7
    eor r1, r8, r1, ror #15
    str r1, [r0, #60]
    bic r1, r2, r8, ror #10
    eor r1, r4, r1
    str r1, [r0, #132]
    bic r1, r8, r4, ror #22
    eor r1, r3, r1, ror #20
    ldr r3, [sp]
    ldr r3, [r3, #8]
    eor r1, r1, r3
    str r1, [r0, #0]
    ldr r1, [r0, #48]
    ldr r2, [r0, #176]
    ldr r3, [r0, #108]
    ldr r4, [sp, #16]
    ldr r8, [r0, #32]
    ldr r10, [r0, #120]
    eor r1, r11, r1, ror #10
    eor r2, r9, r2, ror #24
    eor r3, r4, r3, ror #18
    eor r8, r12, r8, ror #15
    eor r10, r5, r10, ror #8
    bic r11, r2, r1, ror #25
    eor r11, r10, r11, ror #13
    str r11, [r0, #32]
    bic r11, r1, r10, ror #26
    eor r11, r8, r11, ror #26
    str r11, [r0, #108]
    bic r10, r10, r8, ror #12
    eor r10, r3, r10, ror #18
    str r10, [r0, #176]
    bic r8, r8, r3, ror #2
    eor r8, r2, r8, ror #31
    str r8, [r0, #48]
    bic r3, r3, r2, ror #31
    eor r3, r1, r3, ror #8
    str r3, [r0, #120]
    ldr r1, [r0, #96]
    ldr r2, [r0, #24]
    ldr r3, [r0, #152]
    ldr r8, [r0, #40]
    ldr r10, [r0, #172]
    eor r1, r9, r1, ror #11
    eor r2, r4, r2, ror #21
    eor r3, r7, r3, ror #16
    eor r8, r6, r8, ror #25
    eor r10, lr, r10, ror #25
    bic r11, r2, r1, ror #18
    eor r11, r10, r11, ror #26
    str r11, [r0, #152]
    bic r11, r1, r10, ror #20
    eor r11, r8, r11, ror #28
    str r11, [r0, #24]
    bic r10, r10, r8, ror #16
    eor r10, r3, r10, ror #8
    str r10, [r0, #96]
    bic r8, r8, r3, ror #8
    eor r8, r2, r8, ror #22
    str r8, [r0, #172]
    bic r3, r3, r2, ror #2
    eor r3, r1, r3, ror #12
    str r3, [r0, #40]
    ldr r1, [r0, #72]
    ldr r2, [r0, #164]
    ldr r3, [r0, #92]
    ldr r8, [r0, #148]
    ldr r10, [r0, #20]
    eor r1, r7, r1, ror #1
    eor r2, r5, r2, ror #29
    eor r3, lr, r3, ror #17
    eor r8, r4, r8, ror #22
    eor r10, r9, r10, ror #13
    bic r5, r1, r8, ror #6
    eor r5, r10, r5, ror #21
    str r5, [r0, #72]
    bic r7, r8, r10, ror #5
    eor r7, r3, r7, ror #29
    str r7, [r0, #148]
    bic r10, r10, r3, ror #30
    eor r10, r2, r10, ror #10
    str r10, [r0, #20]
    bic r3, r3, r2, ror #24
    eor r3, r1, r3, ror #9
    str r3, [r0, #92]
    bic r2, r2, r1, ror #31
    eor r2, r8, r2, ror #27
    str r2, [r0, #164]
    ldr r1, [r0, #196]
    ldr r8, [r0, #84]
    ldr r11, [r0, #12]
    ldr lr, [sp, #8]
    eor r1, r12, r1, ror #25
    eor r8, r6, r8, ror #3
    eor r11, lr, r11, ror #7
    ldr r6, [r0, #136]
    ldr r12, [r0, #68]
    eor r6, r9, r6, ror #17
    eor r12, r4, r12, ror #26
    bic r4, r8, r1, ror #11
    eor r4, r12, r4, ror #25
    str r4, [r0, #196]
    eor r5, r5, r4, ror #13
    bic r4, r1, r12, ror #28
    eor r4, r6, r4, ror #26
    str r4, [r0, #68]
    eor r7, r7, r4, ror #25
    bic r4, r12, r6, ror #10
    eor r4, r11, r4, ror #29
    str r4, [r0, #136]
    eor r10, r10, r4, ror #26
    bic r4, r6, r11, ror #25
    eor r4, r8, r4, ror #17
    str r4, [r0, #12]
    eor r3, r3, r4, ror #17
    bic r4, r11, r8, ror #22
    eor r4, r1, r4, ror #31
    str r4, [r0, #84]
    eor r2, r2, r4, ror #22
    /* Round 2 */
    ldr r1, [r0, #0]
    ldr r4, [r0, #124]
    ldr r6, [r0, #44]
    ldr r8, [r0, #132]
    ldr r9, [r0, #52]
    ldr r11, [r0, #168]
    ldr r12, [r0, #60]
    ldr lr, [r0, #180]
    eor r2, r1, r2, ror #6
    eor r2, r2, r4, ror #31
    eor r2, r2, r6, ror #11
    eor r3, r8, r3, ror #22
    eor r3, r3, r9, ror #29
    eor r3, r3, r11, ror #15
    eor r10, r12, r10, ror #13
    eor r10, r10, lr, ror #20
    ldr r1, [r0, #100]
    ldr r4, [r0, #188]
    ldr r6, [r0, #104]
    ldr r8, [r0, #28]
    ldr r9, [r0, #116]
    ldr r11, [r0, #36]
    ldr r12, [r0, #156]
    ldr lr, [r0, #160]
    eor r10, r10, r1, ror #2
    eor r7, r4, r7, ror #31
    eor r7, r7, r6, ror #28
    eor r7, r7, r8, ror #4
    eor r5, r9, r5, ror #8
    eor r5, r5, r11, ror #23
    eor r5, r5, r12, ror #28
    ldr r1, [r0, #120]
    ldr r4, [r0, #80]
    ldr r6, [r0, #40]
    ldr r8, [r0, #128]
    ldr r9, [r0, #48]
    ldr r11, [r0, #8]
    ldr r12, [r0, #172]
    eor lr, lr, r1, ror #25
    eor lr, lr, r4, ror #22
    eor lr, lr, r6, ror #4
    eor r8, r8, r9, ror #29
    eor r8, r8, r11, ror #7
    eor r8, r8, r12, ror #15
    ldr r1, [r0, #56]
    ldr r4, [r0, #16]
    ldr r6, [r0, #176]
    ldr r9, [r0, #140]
    ldr r11, [r0, #96]
    ldr r12, [r0, #184]
    eor r1, r1, r4, ror #13
    eor r1, r1, r6, ror #19
    eor r1, r1, r9, ror #6
    eor r1, r1, r11, ror #2
    ldr r4, [r0, #144]
    ldr r6, [r0, #108]
    ldr r9, [r0, #64]
    ldr r11, [r0, #24]
    eor r12, r12, r4
    eor r12, r12, r6, ror #28
    eor r12, r12, r9, ror #25
    eor r12, r12, r11, ror #5
    ldr r4, [r0, #112]
    ldr r6, [r0, #76]
    ldr r9, [r0, #32]
    ldr r11, [r0, #192]
    eor r4, r4, r6, ror #9
    eor r4, r4, r9, ror #23
    eor r4, r4, r11, ror #22
    ldr r6, [r0, #152]
    ldr r9, [r0, #4]
    ldr r11, [r0, #88]
    eor r4, r4, r6, ror #28
    eor lr, r9, lr, ror #7
    eor r8, r8, r11, ror #22
    eor r6, r5, r8, ror #6
    eor r8, r8, r7
    eor r7, r7, lr, ror #21
    eor lr, lr, r10, ror #20
    eor r10, r10, r4, ror #14
    eor r4, r4, r3, ror #7
    eor r3, r3, r12, ror #31
    eor r12, r12, r2, ror #22
    eor r2, r2, r1, ror #20
    eor r1, r1, r5, ror #14
    str r2, [sp, #8]
    str r8, [sp, #12]
    ldr r2, [r0, #68]
    ldr r5, [r0, #180]
    ldr r8, [r0, #152]
    eor r9, r9, r4, ror #3
    eor r11, lr, r11
    eor r2, r10, r2, ror #14
    str r10, [sp, #16]
    eor r5, r3, r5, ror #30
    eor r8, r12, r8, ror #21
    bic r10, r11, r9, ror #22
    eor r10, r8, r10, ror #7
    str r10, [r0, #152]
    bic r10, r9, r8, ror #3
    eor r10, r2, r10, ror #22
    str r10, [r0, #68]
    bic r8, r8, r2, ror #7
    eor r8, r5, r8, ror #14
    str r8, [r0, #180]
    bic r2, r2, r5, ror #11
    eor r2, r11, r2
    str r2, [r0, #88]
    bic r2, r5, r11, ror #21
    eor r2, r9, r2, ror #21
    ldr r9, [sp]
    ldr r9, [r9, #20]
    eor r2, r2, r9
    str r2, [r0, #4]
    ldr r2, [r0, #116]
    ldr r5, [r0, #160]
    ldr r8, [r0, #48]
    ldr r9, [r0, #136]
    ldr r10, [r0, #24]
    eor r2, r7, r2, ror #25
    eor r5, r4, r5, ror #4
    eor r8, lr, r8, ror #7
    eor r9, r3, r9, ror #17
    eor r10, r1, r10, ror #26
    bic r11, r5, r2, ror #12
    eor r11, r10, r11, ror #24
    str r11, [r0, #116]
    bic r11, r2, r10, ror #28
    eor r11, r9, r11, ror #26
    str r11, [r0, #24]
    bic r10, r10, r9, ror #10
    eor r10, r8, r10, ror #30
    str r10, [r0, #136]
    bic r9, r9, r8, ror #24
    eor r9, r5, r9, ror #18
    str r9, [r0, #48]
    bic r8, r8, r5, ror #22
    eor r8, r2, r8, ror #30
    str r8, [r0, #160]
    ldr r2, [r0, #12]
    ldr r5, [sp, #8]
    ldr r8, [r0, #184]
    ldr r9, [r0, #76]
    ldr r10, [r0, #124]
    ldr r11, [r0, #100]
    eor r2, r5, r2, ror #17
    eor r8, r1, r8, ror #21
    eor r9, r12, r9, ror #2
    eor r10, r6, r10, ror #28
    eor r11, r3, r11, ror #12
    bic r5, r9, r8, ror #7
    eor r5, r11, r5, ror #20
    str r5, [r0, #76]
    bic r5, r8, r11, ror #5
    eor r5, r2, r5, ror #29
    str r5, [r0, #184]
    bic r5, r11, r2, ror #30
    eor r5, r10, r5, ror #10
    str r5, [r0, #100]
    bic r2, r2, r10, ror #24
    eor r2, r9, r2, ror #10
    str r2, [r0, #12]
    bic r2, r10, r9, ror #30
    eor r2, r8, r2, ror #27
    str r2, [r0, #124]
    ldr r2, [r0, #128]
    ldr r5, [r0, #20]
    ldr r8, [r0, #108]
    ldr r9, [r0, #196]
    ldr r10, [r0, #44]
    eor r2, lr, r2, ror #10
    eor r5, r3, r5, ror #23
    eor r8, r1, r8, ror #17
    eor r9, r7, r9, ror #14
    eor r10, r6, r10, ror #8
    bic r11, r5, r2, ror #24
    eor r11, r10, r11, ror #13
    str r11, [r0, #196]
    bic r11, r2, r10, ror #27
    eor r11, r9, r11, ror #25
    str r11, [r0, #108]
    bic r10, r10, r9, ror #12
    eor r10, r8, r10, ror #18
    str r10, [r0, #20]
    bic r9, r9, r8, ror #2
    eor r9, r5, r9, ror #31
    str r9, [r0, #128]
    bic r8, r8, r5, ror #31
    eor r8, r2, r8, ror #9
    str r8, [r0, #44]
    ldr r2, [r0, #60]
    ldr r5, [r0, #144]
    ldr r8, [r0, #32]
    ldr r9, [r0, #80]
    ldr r10, [r0, #168]
    ldr r11, [sp, #8]
    eor r2, r3, r2, ror #10
    eor r5, r1, r5, ror #21
    eor r8, r12, r8, ror #16
    eor r9, r4, r9, ror #26
    eor r10, r11, r10, ror #25
    bic r3, r5, r2, ror #18
    eor r3, r10, r3, ror #26
    str r3, [r0, #32]
    bic r3, r2, r10, ror #20
    eor r3, r9, r3, ror #29
    str r3, [r0, #144]
    bic r3, r10, r9, ror #15
    eor r3, r8, r3, ror #9
    str r3, [r0, #60]
    bic r3, r9, r8, ror #8
    eor r3, r5, r3, ror #21
    str r3, [r0, #168]
    bic r3, r8, r5, ror #3
    eor r3, r2, r3, ror #11
    str r3, [r0, #80]
    ldr r2, [r0, #64]
    ldr r3, [r0, #0]
    ldr r5, [r0, #92]
    ldr r8, [r0, #176]
    ldr r9, [sp, #12]
    ldr r10, [r0, #156]
    eor r2, r1, r2, ror #14
    eor r3, r3, r6, ror #3
    eor r5, r11, r5
    eor r8, r9, r8, ror #30
    eor r10, r7, r10, ror #21
    bic r1, r5, r3, ror #22
    eor r1, r10, r1, ror #7
    str r1, [r0, #156]
    bic r1, r3, r10, ror #3
    eor r1, r2, r1, ror #22
    str r1, [r0, #64]
    bic r1, r10, r2, ror #7
    eor r1, r8, r1, ror #15
    str r1, [r0, #176]
    bic r1, r2, r8, ror #10
    eor r1, r5, r1
    str r1, [r0, #92]
    bic r1, r8, r5, ror #22
    eor r1, r3, r1, ror #20
    ldr r3, [sp]
    ldr r3, [r3, #16]
    eor r1, r1, r3
    str r1, [r0, #0]
    ldr r1, [r0, #132]
    ldr r2, [r0, #16]
    ldr r3, [r0, #104]
    ldr r5, [sp, #16]
    ldr r8, [r0, #192]
    ldr r10, [r0, #40]
    eor r1, r11, r1, ror #10
    eor r2, r9, r2, ror #24
    eor r3, r5, r3, ror #18
    eor r8, r12, r8, ror #15
    eor r10, r4, r10, ror #8
    bic r11, r2, r1, ror #25
    eor r11, r10, r11, ror #13
    str r11, [r0, #192]
    bic r11, r1, r10, ror #26
    eor r11, r8, r11, ror #26
    str r11, [r0, #104]
    bic r10, r10, r8, ror #12
    eor r10, r3, r10, ror #18
    str r10, [r0, #16]
    bic r8, r8, r3, ror #2
    eor r8, r2, r8, ror #31
    str r8, [r0, #132]
    bic r3, r3, r2, ror #31
    eor r3, r1, r3, ror #8
    str r3, [r0, #40]
    ldr r1, [r0, #56]
    ldr r2, [r0, #148]
    ldr r3, [r0, #36]
    ldr r8, [r0, #84]
    ldr r10, [r0, #172]
    eor r1, r9, r1, ror #11
    eor r2, r5, r2, ror #21
    eor r3, r7, r3, ror #16
    eor r8, r6, r8, ror #25
    eor r10, lr, r10, ror #25
    bic r11, r2, r1, ror #18
    eor r11, r10, r11, ror #26
    str r11, [r0, #36]
    bic r11, r1, r10, ror #20
    eor r11, r8, r11, ror #28
    str r11, [r0, #148]
    bic r10, r10, r8, ror #16
    eor r10, r3, r10, ror #8
    str r10, [r0, #56]
    bic r8, r8, r3, ror #8
    eor r8, r2, r8, ror #22
    str r8, [r0, #172]
    bic r3, r3, r2, ror #2
    eor r3, r1, r3, ror #12
    str r3, [r0, #84]
    ldr r1, [r0, #72]
    ldr r2, [r0, #120]
    ldr r3, [r0, #8]
    ldr r8, [r0, #188]
    ldr r10, [r0, #96]
    eor r1, r7, r1, ror #1
    eor r2, r4, r2, ror #29
    eor r3, lr, r3, ror #17
    eor r8, r5, r8, ror #22
    eor r10, r9, r10, ror #13
    bic r4, r1, r8, ror #6
    eor r4, r10, r4, ror #21
    str r4, [r0, #72]
    bic r7, r8, r10, ror #5
    eor r7, r3, r7, ror #29
    str r7, [r0, #188]
    bic r10, r10, r3, ror #30
    eor r10, r2, r10, ror #10
    str r10, [r0, #96]
    bic r3, r3, r2, ror #24
    eor r3, r1, r3, ror #9
    str r3, [r0, #8]
    bic r2, r2, r1, ror #31
    eor r2, r8, r2, ror #27
    str r2, [r0, #120]
    ldr r1, [r0, #112]
    ldr r8, [r0, #164]
    ldr r11, [r0, #52]
    ldr lr, [sp, #8]
    eor r1, r12, r1, ror #25
    eor r8, r6, r8, ror #3
    eor r11, lr, r11, ror #7
    ldr r6, [r0, #140]
    ldr r12, [r0, #28]
    eor r6, r9, r6, ror #17
    eor r12, r5, r12, ror #26
    bic r5, r8, r1, ror #11
    eor r5, r12, r5, ror #25
    str r5, [r0, #112]
    eor r4, r4, r5, ror #13
    bic r5, r1, r12, ror #28
    eor r5, r6, r5, ror #26
    str r5, [r0, #28]
    eor r7, r7, r5, ror #25
    bic r5, r12, r6, ror #10
    eor r5, r11, r5, ror #29
    str r5, [r0, #140]
    eor r10, r10, r5, ror #26
    bic r5, r6, r11, ror #25
    eor r5, r8, r5, ror #17
    str r5, [r0, #52]
    eor r3, r3, r5, ror #17
    bic r5, r11, r8, ror #22
    eor r5, r1, r5, ror #31
    str r5, [r0, #164]
    eor r2, r2, r5, ror #22
    /* Round 3 */
    ldr r1, [r0, #0]
    ldr r5, [r0, #44]
    ldr r6, [r0, #80]
    ldr r8, [r0, #92]
    ldr r9, [r0, #128]
    ldr r11, [r0, #168]
    ldr r12, [r0, #176]
    ldr lr, [r0, #20]
    eor r2, r1, r2, ror #6
    eor r2, r2, r5, ror #31
    eor r2, r2, r6, ror #11
    eor r3, r8, r3, ror #22
    eor r3, r3, r9, ror #29
    eor r3, r3, r11, ror #15
    eor r10, r12, r10, ror #13
    eor r10, r10, lr, ror #20
    ldr r1, [r0, #60]
    ldr r5, [r0, #64]
    ldr r6, [r0, #108]
    ldr r8, [r0, #144]
    ldr r9, [r0, #156]
    ldr r11, [r0, #196]
    ldr r12, [r0, #32]
    ldr lr, [r0, #124]
    eor r10, r10, r1, ror #2
    eor r7, r5, r7, ror #31
    eor r7, r7, r6, ror #28
    eor r7, r7, r8, ror #4
    eor r4, r9, r4, ror #8
    eor r4, r4, r11, ror #23
    eor r4, r4, r12, ror #28
    ldr r1, [r0, #40]
    ldr r5, [r0, #160]
    ldr r6, [r0, #84]
    ldr r8, [r0, #88]
    ldr r9, [r0, #132]
    ldr r11, [r0, #48]
    ldr r12, [r0, #172]
    eor lr, lr, r1, ror #25
    eor lr, lr, r5, ror #22
    eor lr, lr, r6, ror #4
    eor r8, r8, r9, ror #29
    eor r8, r8, r11, ror #7
    eor r8, r8, r12, ror #15
    ldr r1, [r0, #180]
    ldr r5, [r0, #100]
    ldr r6, [r0, #16]
    ldr r9, [r0, #136]
    ldr r11, [r0, #56]
    ldr r12, [r0, #68]
    eor r1, r1, r5, ror #13
    eor r1, r1, r6, ror #19
    eor r1, r1, r9, ror #6
    eor r1, r1, r11, ror #2
    ldr r5, [r0, #184]
    ldr r6, [r0, #104]
    ldr r9, [r0, #24]
    ldr r11, [r0, #148]
    eor r12, r12, r5
    eor r12, r12, r6, ror #28
    eor r12, r12, r9, ror #25
    eor r12, r12, r11, ror #5
    ldr r5, [r0, #152]
    ldr r6, [r0, #76]
    ldr r9, [r0, #192]
    ldr r11, [r0, #116]
    eor r5, r5, r6, ror #9
    eor r5, r5, r9, ror #23
    eor r5, r5, r11, ror #22
    ldr r6, [r0, #36]
    ldr r9, [r0, #4]
    ldr r11, [r0, #12]
    eor r5, r5, r6, ror #28
    eor lr, r9, lr, ror #7
    eor r8, r8, r11, ror #22
    eor r6, r4, r8, ror #6
    eor r8, r8, r7
    eor r7, r7, lr, ror #21
    eor lr, lr, r10, ror #20
    eor r10, r10, r5, ror #14
    eor r5, r5, r3, ror #7
    eor r3, r3, r12, ror #31
    eor r12, r12, r2, ror #22
    eor r2, r2, r1, ror #20
    eor r1, r1, r4, ror #14
    str r2, [sp, #8]
    str r8, [sp, #12]
    ldr r2, [r0, #28]
    ldr r4, [r0, #20]
    ldr r8, [r0, #36]
    eor r9, r9, r5, ror #3
    eor r11, lr, r11
    eor r2, r10, r2, ror #14
    str r10, [sp, #16]
    eor r4, r3, r4, ror #30
    eor r8, r12, r8, ror #21
    bic r10, r11, r9, ror #22
    eor r10, r8, r10, ror #7
    str r10, [r0, #36]
    bic r10, r9, r8, ror #3
    eor r10, r2, r10, ror #22
    str r10, [r0, #28]
    bic r8, r8, r2, ror #7
    eor r8, r4, r8, ror #14
    str r8, [r0, #20]
    bic r2, r2, r4, ror #11
    eor r2, r11, r2
    str r2, [r0, #12]
    bic r2, r4, r11, ror #21
    eor r2, r9, r2, ror #21
    ldr r9, [sp]
    ldr r9, [r9, #28]
    eor r2, r2, r9
    str r2, [r0, #4]
    ldr r2, [r0, #156]
    ldr r4, [r0, #124]
    ldr r8, [r0, #132]
    ldr r9, [r0, #140]
    ldr r10, [r0, #148]
    eor r2, r7, r2, ror #25
    eor r4, r5, r4, ror #4
    eor r8, lr, r8, ror #7
    eor r9, r3, r9, ror #17
    eor r10, r1, r10, ror #26
    bic r11, r4, r2, ror #12
    eor r11, r10, r11, ror #24
    str r11, [r0, #156]
    bic r11, r2, r10, ror #28
    eor r11, r9, r11, ror #26
    str r11, [r0, #148]
    bic r10, r10, r9, ror #10
    eor r10, r8, r10, ror #30
    str r10, [r0, #140]
    bic r9, r9, r8, ror #24
    eor r9, r4, r9, ror #18
    str r9, [r0, #132]
    bic r8, r8, r4, ror #22
    eor r8, r2, r8, ror #30
    str r8, [r0, #124]
    ldr r2, [r0, #52]
    ldr r4, [sp, #8]
    ldr r8, [r0, #68]
    ldr r9, [r0, #76]
    ldr r10, [r0, #44]
    ldr r11, [r0, #60]
    eor r2, r4, r2, ror #17
    eor r8, r1, r8, ror #21
    eor r9, r12, r9, ror #2
    eor r10, r6, r10, ror #28
    eor r11, r3, r11, ror #12
    bic r4, r9, r8, ror #7
    eor r4, r11, r4, ror #20
    str r4, [r0, #76]
    bic r4, r8, r11, ror #5
    eor r4, r2, r4, ror #29
    str r4, [r0, #68]
    bic r4, r11, r2, ror #30
    eor r4, r10, r4, ror #10
    str r4, [r0, #60]
    bic r2, r2, r10, ror #24
    eor r2, r9, r2, ror #10
    str r2, [r0, #52]
    bic r2, r10, r9, ror #30
    eor r2, r8, r2, ror #27
    str r2, [r0, #44]
    ldr r2, [r0, #88]
    ldr r4, [r0, #96]
    ldr r8, [r0, #104]
    ldr r9, [r0, #112]
    ldr r10, [r0, #80]
    eor r2, lr, r2, ror #10
    eor r4, r3, r4, ror #23
    eor r8, r1, r8, ror #17
    eor r9, r7, r9, ror #14
    eor r10, r6, r10, ror #8
    bic r11, r4, r2, ror #24
    eor r11, r10, r11, ror #13
    str r11, [r0, #112]
    bic r11, r2, r10, ror #27
    eor r11, r9, r11, ror #25
    str r11, [r0, #104]
    bic r10, r10, r9, ror #12
    eor r10, r8, r10, ror #18
    str r10, [r0, #96]
    bic r9, r9, r8, ror #2
    eor r9, r4, r9, ror #31
    str r9, [r0, #88]
    bic r8, r8, r4, ror #31
    eor r8, r2, r8, ror #9
    str r8, [r0, #80]
    ldr r2, [r0, #176]
    ldr r4, [r0, #184]
    ldr r8, [r0, #192]
    ldr r9, [r0, #160]
    ldr r10, [r0, #168]
    ldr r11, [sp, #8]
    eor r2, r3, r2, ror #10
    eor r4, r1, r4, ror #21
    eor r8, r12, r8, ror #16
    eor r9, r5, r9, ror #26
    eor r10, r11, r10, ror #25
    bic r3, r4, r2, ror #18
    eor r3, r10, r3, ror #26
    str r3, [r0, #192]
    bic r3, r2, r10, ror #20
    eor r3, r9, r3, ror #29
    str r3, [r0, #184]
    bic r3, r10, r9, ror #15
    eor r3, r8, r3, ror #9
    str r3, [r0, #176]
    bic r3, r9, r8, ror #8
    eor r3, r4, r3, ror #21
    str r3, [r0, #168]
    bic r3, r8, r4, ror #3
    eor r3, r2, r3, ror #11
    str r3, [r0, #160]
    ldr r2, [r0, #24]
    ldr r3, [r0, #0]
    ldr r4, [r0, #8]
    ldr r8, [r0, #16]
    ldr r9, [sp, #12]
    ldr r10, [r0, #32]
    eor r2, r1, r2, ror #14
    eor r3, r3, r6, ror #3
    eor r4, r11, r4
    eor r8, r9, r8, ror #30
    eor r10, r7, r10, ror #21
    bic r1, r4, r3, ror #22
    eor r1, r10, r1, ror #7
    str r1, [r0, #32]
    bic r1, r3, r10, ror #3
    eor r1, r2, r1, ror #22
    str r1, [r0, #24]
    bic r1, r10, r2, ror #7
    eor r1, r8, r1, ror #15
    str r1, [r0, #16]
    bic r1, r2, r8, ror #10
    eor r1, r4, r1
    str r1, [r0, #8]
    bic r1, r8, r4, ror #22
    eor r1, r3, r1, ror #20
    ldr r3, [sp]
    ldr r3, [r3, #24]
    eor r1, r1, r3
    str r1, [r0, #0]
    ldr r1, [r0, #92]
    ldr r2, [r0, #100]
    ldr r3, [r0, #108]
    ldr r4, [sp, #16]
    ldr r8, [r0, #116]
    ldr r10, [r0, #84]
    eor r1, r11, r1, ror #10
    eor r2, r9, r2, ror #24
    eor r3, r4, r3, ror #18
    eor r8, r12, r8, ror #15
    eor r10, r5, r10, ror #8
    bic r11, r2, r1, ror #25
    eor r11, r10, r11, ror #13
    str r11, [r0, #116]
    bic r11, r1, r10, ror #26
    eor r11, r8, r11, ror #26
    str r11, [r0, #108]
    bic r10, r10, r8, ror #12
    eor r10, r3, r10, ror #18
    str r10, [r0, #100]
    bic r8, r8, r3, ror #2
    eor r8, r2, r8, ror #31
    str r8, [r0, #92]
    bic r3, r3, r2, ror #31
    eor r3, r1, r3, ror #8
    str r3, [r0, #84]
    ldr r1, [r0, #180]
    ldr r2, [r0, #188]
    ldr r3, [r0, #196]
    ldr r8, [r0, #164]
    ldr r10, [r0, #172]
    eor r1, r9, r1, ror #11
    eor r2, r4, r2, ror #21
    eor r3, r7, r3, ror #16
    eor r8, r6, r8, ror #25
    eor r10, lr, r10, ror #25
    bic r11, r2, r1, ror #18
    eor r11, r10, r11, ror #26
    str r11, [r0, #196]
    bic r11, r1, r10, ror #20
    eor r11, r8, r11, ror #28
    str r11, [r0, #188]
    bic r10, r10, r8, ror #16
    eor r10, r3, r10, ror #8
    str r10, [r0, #180]
    bic r8, r8, r3, ror #8
    eor r8, r2, r8, ror #22
    str r8, [r0, #172]
    bic r3, r3, r2, ror #2
    eor r3, r1, r3, ror #12
    str r3, [r0, #164]
    ldr r1, [r0, #72]
    ldr r2, [r0, #40]
    ldr r3, [r0, #48]
    ldr r8, [r0, #64]
    ldr r10, [r0, #56]
    eor r1, r7, r1, ror #1
    eor r2, r5, r2, ror #29
    eor r3, lr, r3, ror #17
    eor r8, r4, r8, ror #22
    eor r10, r9, r10, ror #13
    bic r5, r1, r8, ror #6
    eor r5, r10, r5, ror #21
    str r5, [r0, #72]
    bic r7, r8, r10, ror #5
    eor r7, r3, r7, ror #29
    str r7, [r0, #64]
    bic r10, r10, r3, ror #30
    eor r10, r2, r10, ror #10
    str r10, [r0, #56]
    bic r3, r3, r2, ror #24
    eor r3, r1, r3, ror #9
    str r3, [r0, #48]
    bic r2, r2, r1, ror #31
    eor r2, r8, r2, ror #27
    str r2, [r0, #40]
    ldr r1, [r0, #152]
    ldr r8, [r0, #120]
    ldr r11, [r0, #128]
    ldr lr, [sp, #8]
    eor r1, r12, r1, ror #25
    eor r8, r6, r8, ror #3
    eor r11, lr, r11, ror #7
    ldr r6, [r0, #136]
    ldr r12, [r0, #144]
    eor r6, r9, r6, ror #17
    eor r12, r4, r12, ror #26
    bic r4, r8, r1, ror #11
    eor r4, r12, r4, ror #25
    str r4, [r0, #152]
    eor r5, r5, r4, ror #13
    bic r4, r1, r12, ror #28
    eor r4, r6, r4, ror #26
    str r4, [r0, #144]
    eor r7, r7, r4, ror #25
    bic r4, r12, r6, ror #10
    eor r4, r11, r4, ror #29
    str r4, [r0, #136]
    eor r10, r10, r4, ror #26
    bic r4, r6, r11, ror #25
    eor r4, r8, r4, ror #17
    str r4, [r0, #128]
    eor r3, r3, r4, ror #17
    bic r4, r11, r8, ror #22
    eor r4, r1, r4, ror #31
    str r4, [r0, #120]
    eor r2, r2, r4, ror #22
    ldrd r1, r4, [sp]
    add r1, #4 * 8
    str r1, [sp]
    cmp r1, r4
    bne 1b
    add sp, #20
    pop {r4-r11, pc}

constants dl_armv7em_keccak_constants
    .word 0x00000001, 0x00000000, 0x00000000, 0x00000089, 0x00000000, 0x8000008b, 0x00000000, 0x80008080
    .word 0x00000001, 0x0000008b, 0x00000001, 0x00008000, 0x00000001, 0x80008088, 0x00000001, 0x80000082
    .word 0x00000000, 0x0000000b, 0x00000000, 0x0000000a, 0x00000001, 0x00008082, 0x00000000, 0x00008003
    .word 0x00000001, 0x0000808b, 0x00000001, 0x8000000b, 0x00000001, 0x8000008a, 0x00000001, 0x80000081
    .word 0x00000000, 0x80000081, 0x00000000, 0x80000008, 0x00000000, 0x00000083, 0x00000000, 0x80008003
    .word 0x00000001, 0x80008088, 0x00000000, 0x80000088, 0x00000001, 0x00008000, 0x00000000, 0x80008082

constants dl_armv7em_keccak_lags
    .byte 0, 0, 10, 10, 20, 21, 10, 10, 3, 3, 6, 7, 0, 0, 1, 2, 9, 10, 11, 12, 31, 0, 7, 7, 8, 8, 6, 6, 26, 26, 28, 29, 17, 17, 27, 27, 2, 3, 24, 25, 11, 11, 25, 25, 22, 23, 14, 15, 31, 31
