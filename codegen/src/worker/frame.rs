//! Where things lie in a worker's scratch memory.
//!
//! A block's part holds a margin, room for one lane-by-lane access and one shuffle, a copy of the parameter, static and
//! then dynamic shared memory, and the gangs. A gang's part holds its state, its private variables, and the values that it saves.

use crate::routines::lanewise::{ARRAY_BYTES, ARRAYS};
use crate::ssa::{Binary, Function, LINE, Op, Slot, Type, Value, lay_out};
use rosehip_image::launch::{SCRATCH_ALIGNMENT, SCRATCH_MARGIN};

pub struct Frame {
    pub lane_arrays: u32,
    pub exchange: u32,
    /// The offset and size of the parameter's copy, if the kernel takes its address.
    pub parameter: Option<(u32, u32)>,
    pub shared: Vec<u32>,
    pub shared_start: u32,
    pub dynamic_shared: u32,
    /// The offset of each private variable in a gang's part.
    pub privates: Vec<u32>,
    /// For each private variable, the distance from one lane's to the next.
    pub private_steps: Vec<u32>,
    pub saved_values: u32,
}

/// The size of a gang's state, which comes first in its part.
const STATE_BYTES: u32 = 4;

impl Frame {
    pub fn new(function: &mut Function, lanes: u32, parameter_bytes: u32) -> Self {
        let lane_arrays = SCRATCH_MARGIN as u32;
        let exchange = lane_arrays + ARRAYS * ARRAY_BYTES;
        let after_exchange = exchange + lanes * 4;
        let parameter =
            function.any(|inst| inst.op == Op::ParameterAddress).then_some((after_exchange, parameter_bytes));
        let shared_start = after_exchange + parameter.map_or(0, |(_, bytes)| bytes);
        let to_lines =
            |slot: &Slot| Slot { align: if slot.bytes >= LINE { slot.align.max(LINE) } else { slot.align }, ..*slot };
        let (shared, shared_end) = lay_out(shared_start, function.shared.iter().map(to_lines));

        let private_steps = interleave(function, lanes);
        let for_gang =
            |slot: &Slot| to_lines(&Slot { bytes: slot.bytes.next_multiple_of(slot.align) * lanes, ..*slot });
        let (privates, saved_values) = lay_out(STATE_BYTES, function.privates.iter().map(for_gang));
        let dynamic_shared = shared_end.next_multiple_of(SCRATCH_ALIGNMENT as u32);
        Self {
            lane_arrays,
            exchange,
            parameter,
            shared,
            shared_start,
            dynamic_shared,
            privates,
            private_steps,
            saved_values,
        }
    }
}

/// Where a private array is only indexed, with elements of one size, puts the lanes' copies of each element side by
/// side, so that one vector holds them. Gives the distance between lanes for every private variable.
fn interleave(function: &mut Function, lanes: u32) -> Vec<u32> {
    let variable = |mut pointer: Value| loop {
        match function[pointer].op {
            Op::Private(slot) => return Some(slot as usize),
            Op::Offset => pointer = function[pointer].args[0],
            _ => return None,
        }
    };
    // The size of each variable's elements, or zero if it has none.
    let mut elements: Vec<Option<u32>> = vec![None; function.privates.len()];
    let mut offsets = Vec::new();
    for value in function.values() {
        let inst = &function[value];
        for (at, slot) in inst.args.iter().enumerate().filter_map(|(at, &arg)| Some((at, variable(arg)?))) {
            let bytes = match inst.op {
                Op::Offset => {
                    offsets.push((value, slot));
                    continue;
                }
                Op::Load(access) | Op::Store(access) if at == 0 => {
                    let bytes = inst.args.get(1).map_or(inst.ty, |&stored| function[stored].ty).bytes();
                    if access.align.min(function.privates[slot].align) >= bytes { bytes } else { 0 }
                }
                _ => 0,
            };
            elements[slot] = Some(if elements[slot].is_none_or(|other| other == bytes) { bytes } else { 0 });
        }
    }
    let element = |slot: usize| elements[slot].filter(|&bytes| bytes != 0);

    let homes = function.homes();
    let factor = function.make(Op::Const(lanes.into()), Type::I64, &[]);
    for (offset, _) in offsets.into_iter().filter(|&(_, slot)| element(slot).is_some()) {
        let scaled = function.make(Op::Binary(Binary::Mul), Type::I64, &[function[offset].args[1], factor]);
        function[offset].args[1] = scaled;
        let insts = &mut function[homes[offset.index()].expect("it came from a block")].insts;
        insts.insert(insts.iter().take_while(|&&value| value != offset).count(), scaled);
    }
    let step = |(at, slot): (usize, &Slot)| element(at).unwrap_or(slot.bytes.next_multiple_of(slot.align));
    function.privates.iter().enumerate().map(step).collect()
}
