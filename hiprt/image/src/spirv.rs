//! Walks the instructions of a SPIR-V module, for the few questions that need no real parser.

pub const MAGIC: [u8; 4] = 0x0723_0203u32.to_le_bytes();

const HEADER_BYTES: usize = 20;
const OP_ENTRY_POINT: u16 = 15;
const OP_EXECUTION_MODE: u16 = 16;
const LOCAL_SIZE: u32 = 17;
const OP_CAPABILITY: u16 = 17;

pub struct Instruction<'a> {
    pub opcode: u16,
    pub operands: &'a [u8],
}

/// The major and minor numbers.
pub fn version(module: &[u8]) -> Option<(u8, u8)> {
    module.strip_prefix(&MAGIC)?.first_chunk().map(|&[_, minor, major, _]| (major, minor))
}

/// They end at the first that is damaged.
pub fn instructions(module: &[u8]) -> impl Iterator<Item = Instruction<'_>> {
    let mut next = HEADER_BYTES;
    std::iter::from_fn(move || {
        let (at, &[a, b, c, d]) = (next, module.get(next..)?.first_chunk()?);
        next += 4 * usize::from(u16::from_le_bytes([c, d]));
        Some(Instruction { opcode: u16::from_le_bytes([a, b]), operands: module.get(at + 4..next)? })
    })
}

/// The name of the first.
pub fn entry_point(module: &[u8]) -> Option<&std::ffi::CStr> {
    let found = instructions(module).find(|instruction| instruction.opcode == OP_ENTRY_POINT)?;
    std::ffi::CStr::from_bytes_until_nul(found.operands.get(8..)?).ok()
}

/// The size of the work-groups that it is for, if it says.
pub fn local_size(module: &[u8]) -> Option<[u32; 3]> {
    let mut modes = instructions(module).filter(|instruction| instruction.opcode == OP_EXECUTION_MODE);
    modes.find_map(|mode| match *mode.operands.as_chunks().0 {
        [_, which, x, y, z] if which == LOCAL_SIZE.to_le_bytes() => Some([x, y, z].map(u32::from_le_bytes)),
        _ => None,
    })
}

pub fn has_capability(module: &[u8], capability: u32) -> bool {
    let mut declared = instructions(module).take_while(|instruction| instruction.opcode == OP_CAPABILITY);
    declared.any(|instruction| instruction.operands == capability.to_le_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_ends_at_an_empty_or_cut_instruction() {
        for damaged in [0, 0x3_0011] {
            let words = [0x0723_0203, 0x1_0200, 0, 1, 0, 0x2_0011, 4, 0x2_0011, 10, damaged, 11u32];
            let module = words.map(u32::to_le_bytes).concat();
            assert_eq!(version(&module), Some((1, 2)));
            assert_eq!(Vec::from_iter(instructions(&module).map(|instruction| instruction.operands[0])), [4, 10]);
            assert!(has_capability(&module, 10) && !has_capability(&module, 11));
        }
    }
}
