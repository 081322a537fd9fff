//! Runs the AVX2 code of pqcrypto-mldsa in timed loops, for `dilithium-lab bench`.
//!
//! The crate's safe functions choose between portable and AVX2 code at run time and do not say
//! which ran. This driver links the AVX2 entry points by name, so nothing else can run, and the
//! safe wrappers' copies of keys and signatures are not charged to the baseline.
//!
//! Each loop writes the nanoseconds of every operation to `times`, and returns how many failed.
//! Pointers must cover `count` items of the sizes that FIPS 204 gives for `level`.

#![cfg(target_arch = "x86_64")]
#![allow(clippy::missing_safety_doc)]

extern crate pqcrypto_mldsa;

use std::ffi::c_int;
use std::ptr::null;
use std::time::Instant;

struct Scheme {
    signature_bytes: usize,
    keygen: unsafe extern "C" fn(*mut u8, *mut u8) -> c_int,
    sign: unsafe extern "C" fn(*mut u8, *mut usize, Bytes, usize, Bytes, usize, Bytes) -> c_int,
    verify: unsafe extern "C" fn(Bytes, usize, Bytes, usize, Bytes, usize, Bytes) -> c_int,
}

type Bytes = *const u8;

macro_rules! avx2 {
    ($level:literal, $signature_bytes:literal) => {{
        extern "C" {
            #[link_name = concat!("PQCLEAN_MLDSA", $level, "_AVX2_crypto_sign_keypair")]
            fn keygen(public_key: *mut u8, private_key: *mut u8) -> c_int;
            #[link_name = concat!("PQCLEAN_MLDSA", $level, "_AVX2_crypto_sign_signature_ctx")]
            fn sign(
                signature: *mut u8,
                signature_bytes: *mut usize,
                message: Bytes,
                message_bytes: usize,
                context: Bytes,
                context_bytes: usize,
                private_key: Bytes,
            ) -> c_int;
            #[link_name = concat!("PQCLEAN_MLDSA", $level, "_AVX2_crypto_sign_verify_ctx")]
            fn verify(
                signature: Bytes,
                signature_bytes: usize,
                message: Bytes,
                message_bytes: usize,
                context: Bytes,
                context_bytes: usize,
                public_key: Bytes,
            ) -> c_int;
        }
        Scheme {
            signature_bytes: $signature_bytes,
            keygen,
            sign,
            verify,
        }
    }};
}

fn scheme(level: u32) -> Option<Scheme> {
    let can_run = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    match level {
        44 if can_run => Some(avx2!("44", 2420)),
        65 if can_run => Some(avx2!("65", 3309)),
        87 if can_run => Some(avx2!("87", 4627)),
        _ => None,
    }
}

unsafe fn timed(
    level: u32,
    count: usize,
    times: *mut f64,
    operation: impl Fn(&Scheme, usize) -> c_int,
) -> usize {
    let Some(scheme) = scheme(level) else {
        return count;
    };
    let mut failures = 0;
    for n in 0..count {
        let start = Instant::now();
        failures += usize::from(operation(&scheme, n) != 0);
        *times.add(n) = start.elapsed().as_nanos() as f64;
    }
    failures
}

/// Whether this CPU can run the baseline.
#[no_mangle]
pub extern "C" fn baseline_available() -> bool {
    scheme(44).is_some()
}

/// Generates `count` keys from OS randomness, each over the last.
#[no_mangle]
pub unsafe extern "C" fn baseline_keygen(
    level: u32,
    count: usize,
    times: *mut f64,
    public_key: *mut u8,
    private_key: *mut u8,
) -> usize {
    timed(level, count, times, |scheme, _| {
        (scheme.keygen)(public_key, private_key)
    })
}

/// Signs `count` messages of one length, with an empty context.
#[no_mangle]
pub unsafe extern "C" fn baseline_sign(
    level: u32,
    count: usize,
    times: *mut f64,
    private_key: Bytes,
    messages: Bytes,
    message_bytes: usize,
    signatures: *mut u8,
) -> usize {
    timed(level, count, times, |scheme, n| {
        let signature = signatures.add(n * scheme.signature_bytes);
        let message = messages.add(n * message_bytes);
        (scheme.sign)(
            signature,
            &mut 0,
            message,
            message_bytes,
            null(),
            0,
            private_key,
        )
    })
}

/// Verifies `count` signatures, with an empty context.
#[no_mangle]
pub unsafe extern "C" fn baseline_verify(
    level: u32,
    count: usize,
    times: *mut f64,
    public_key: Bytes,
    messages: Bytes,
    message_bytes: usize,
    signatures: Bytes,
) -> usize {
    timed(level, count, times, |scheme, n| {
        let bytes = scheme.signature_bytes;
        let (signature, message) = (signatures.add(n * bytes), messages.add(n * message_bytes));
        (scheme.verify)(
            signature,
            bytes,
            message,
            message_bytes,
            null(),
            0,
            public_key,
        )
    })
}
