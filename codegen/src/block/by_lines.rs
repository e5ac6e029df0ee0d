//! Makes a gather or a scatter at known places in scratch memory from whole lines and permutes.
//!
//! That is quicker in itself, and `forwarding` then keeps the lines in registers. A scatter writes back the rest of each line,
//! which no other worker shares.

use crate::ssa::*;
use crate::worker::scratch::Scratch;
use std::collections::BTreeMap;

/// The lanes that lie in one line.
struct Line {
    address: Value,
    /// Each lane, in order, with its element of the line.
    lanes: Vec<(u32, u32)>,
}

/// Gives nothing for any other instruction.
pub fn access(b: &mut Builder, scratch: Scratch<'_>, inst: &Inst) -> Option<Value> {
    let (Op::Intrinsic(Intrinsic::Gather(scale) | Intrinsic::Scatter(scale)), &[base, indices, ref stored @ .., flags]) =
        (&inst.op, &inst.args[..])
    else {
        return None;
    };
    let element = stored.first().map_or(inst.ty, |&values| b.ty(values)).element();
    let (line, size) = (element.times((LINE / element.bytes()) as u8), i64::from(element.bytes()));
    let (numbers, flags) = (b.function.constant_lanes(indices)?, b.function.constant_lanes(flags)?);

    let mut lines = BTreeMap::new();
    for (lane, number) in (0..).zip(numbers).filter(|&(lane, _)| flags[lane as usize] != 0) {
        let address = b.add(base, b.ty(indices).signed(number).wrapping_mul((*scale).into()) as u64);
        let spot = scratch.spot(&b.function, address).filter(|spot| spot.offset % size == 0)?;
        let within = spot.offset % i64::from(LINE);
        let first = || Line { address: b.add(address, -within as u64), lanes: Vec::new() };
        lines.entry(spot.offset - within).or_insert_with(first).lanes.push((lane, (within / size) as u32));
    }

    let mut result = b.constant(if stored.is_empty() { inst.ty } else { line }, 0);
    for Line { address, lanes } in lines.into_values() {
        let held = b.load(line, address, Access::aligned(LINE));
        if let &[values] = stored {
            let pick = |element| lanes.iter().rfind(|own| own.1 == element).map(|own| own.0);
            let changed = b.blend(held, values, pick);
            b.store(address, changed, Access::aligned(LINE));
        } else {
            result = b.blend(result, held, |lane| lanes.iter().find(|own| own.0 == lane).map(|own| own.1));
        }
    }
    Some(result)
}
