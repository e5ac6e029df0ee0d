//! Keeps Intel's CPU driver from a fault in its code for AVX-512.
//!
//! Its pass `x86-scalar-to-vector` moves scalar arithmetic into vector registers. Where that needs a register of ones,
//! as a complement does, it compares a register with itself. But it writes the EVEX form of the comparison, whose result
//! goes to a mask register, so the ones are never made. The driver derives complements of its own, so no rewriting of the
//! module can avoid that, and the pass must be turned off.

pub const OPTION: &str = "-disable-x86-scalar-to-vector";

/// Whether this version of the driver is known to take the option. One that does not would end the process.
pub fn has_option(driver_version: &str) -> bool {
    driver_version.starts_with("2026.22.")
}

/// Whether a binary has the EVEX form of `vpcmpeqd` on 128 bits, with one register as both operands. It may, if the
/// program made a context first, or the version is a later one.
pub fn is_miscompiled(binary: &[u8]) -> bool {
    binary.array_windows().any(|&[escape, map, source, shape, opcode, operands]| {
        let is_comparison =
            escape == 0x62 && map & 0x0f == 1 && source & 0x07 == 5 && shape & !0x08 == 0 && opcode == 0x76;
        // Each register's number is scattered over the prefix, mostly inverted.
        let first = !source >> 3 & 15 | (!shape & 0x08) << 1;
        let second = operands & 7 | (!map & 0x60) >> 2;
        is_comparison && operands >> 6 == 3 && first == second
    })
}

pub const REFUSAL: &str = "Intel's CPU driver has made wrong code for AVX-512: set CL_CONFIG_CPU_TARGET_ARCH=core-avx2";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_register_compared_with_itself_is_wrong() {
        // From `llvm-mc`: xmm3 with xmm3, xmm29 with xmm29, and xmm3 with xmm19.
        assert!(is_miscompiled(&[0x90, 0x62, 0xf1, 0x65, 0x08, 0x76, 0xcb]));
        assert!(is_miscompiled(&[0x62, 0x91, 0x15, 0x00, 0x76, 0xcd]));
        assert!(!is_miscompiled(&[0x62, 0xf1, 0x65, 0x00, 0x76, 0xcb]));
    }
}
