//! Makes a gather, a scatter or a masked access at known places in scratch memory from whole lines and permutes.
//!
//! That is quicker in itself, and `forwarding` then keeps the lines in registers. A store writes back the rest of each line,
//! which no other worker shares.

use crate::ssa::Intrinsic::{Gather, MaskedLoad, MaskedStore, Scatter};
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
    let (base, distances, stored, flags) = match (&inst.op, &inst.args[..]) {
        (&Op::Intrinsic(Gather(scale) | Scatter(scale)), &[base, indices, ref stored @ .., flags]) => {
            let distance = |number| b.ty(indices).signed(number).wrapping_mul(scale.into());
            (base, Some(Vec::from_iter(b.function.constant_lanes(indices)?.into_iter().map(distance))), stored, flags)
        }
        (Op::Intrinsic(MaskedLoad | MaskedStore), &[base, ref stored @ .., flags]) => (base, None, stored, flags),
        _ => return None,
    };
    let element = stored.first().map_or(inst.ty, |&values| b.ty(values)).element();
    // No vector has so many bytes or halves as a line.
    let size = Some(i64::from(element.bytes())).filter(|&size| size >= 4)?;
    let line = element.times((LINE / element.bytes()) as u8);

    let mut lines = BTreeMap::new();
    for (lane, _) in (0..).zip(b.function.constant_lanes(flags)?).filter(|&(_, flag)| flag != 0) {
        let distance = distances.as_ref().map_or(i64::from(lane) * size, |distances| distances[lane as usize]);
        let address = b.add(base, distance as u64);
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
