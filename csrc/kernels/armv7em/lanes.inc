/* Between a lane's bytes and its two words in the state that keccak.S permutes.
 *
 * Bit n of a lane belongs at position n % 32 of word n / 32, but the state has it at position n / 2
 * of word n % 2. The six bits of n have been rotated. Five exchanges undo that, each of the bit
 * that chooses the word with one bit of the position. Before them, each word is rotated right by
 * its byte of dl_armv7em_keccak_lags. */
.macro exchange even, odd, t, distance, mask
    eor \t, \odd, \even, lsr #\distance
    and \t, \t, #\mask
    eors \odd, \t
    eor \even, \even, \t, lsl #\distance
.endm

/* The next lane, into `first` and `second`. It moves `state` and `lags` on. */
.macro read_lane first, second, state, lags, even, t
    ldrb \first, [\lags, #1]
    ldrb \t, [\lags], #2
    ldr \second, [\state, #4]
    ldr \even, [\state], #8
    rors \second, \first
    rors \even, \t
    exchange \even, \second, \t, 1, 0x55555555
    exchange \even, \second, \t, 2, 0x33333333
    exchange \even, \second, \t, 4, 0x0f0f0f0f
    exchange \even, \second, \t, 8, 0x00ff00ff
    pkhbt \first, \even, \second, lsl #16
    pkhtb \second, \second, \even, asr #16
.endm
