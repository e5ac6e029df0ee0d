//! Where things lie in a worker's scratch memory.
//!
//! A block's part holds a margin, room for one lane-by-lane access and one shuffle, a copy of the parameter, static and
//! then dynamic shared memory, and the gangs. A gang's part holds its state, its private variables, and the values that it saves.

use crate::routines::lanewise::{ARRAY_BYTES, ARRAYS};
use crate::ssa::*;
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

/// The private variable that a pointer is an offset from, if any.
fn variable(function: &Function, mut pointer: Value) -> Option<usize> {
    loop {
        match function[pointer].op {
            Op::Private(slot) => return Some(slot as usize),
            Op::Offset => pointer = function[pointer].args[0],
            _ => return None,
        }
    }
}

/// For each private variable that is only indexed, the size of its *elements*: that of its smallest access, or of its least
/// alignment.
fn elements(function: &Function) -> Vec<Option<u32>> {
    let mut sizes: Vec<Option<u32>> = vec![None; function.privates.len()];
    for inst in function.values().map(|value| &function[value]) {
        for (at, slot) in inst.args.iter().enumerate().filter_map(|(at, &arg)| Some((at, variable(function, arg)?))) {
            let bytes = match inst.op {
                Op::Offset => continue,
                Op::Load(access) | Op::Store(access) if at == 0 => {
                    function.accessed_type(inst).bytes().min(access.align).min(function.privates[slot].align)
                }
                _ => 0,
            };
            sizes[slot] = Some(sizes[slot].map_or(bytes, |other| other.min(bytes)));
        }
    }
    sizes.into_iter().map(|bytes| bytes.filter(|&bytes| bytes != 0)).collect()
}

/// Makes an access as several of one element each.
fn split(b: &mut Builder, inst: &Inst, access: Access, element_bytes: u32) -> Value {
    let (ty, element) = (b.function.accessed_type(inst), Type::integer(8 * element_bytes));
    let (whole, access) = (Type::integer(ty.bits()), Access { align: element_bytes, ..access });
    let stored = inst.args.get(1).map(|&value| b.cast(Cast::Bits, value, whole));
    let mut loaded = b.constant(whole, 0);
    for offset in (0..u64::from(ty.bytes())).step_by(element_bytes as usize) {
        let address = b.offset(inst.args[0], offset);
        if let Some(stored) = stored {
            let part = b.lshr(stored, 8 * offset);
            let part = b.unsigned(part, element);
            b.store(address, part, access);
        } else {
            let part = b.load(element, address, access);
            let part = b.unsigned(part, whole);
            let part = b.shl(part, 8 * offset);
            loaded = b.or(loaded, part);
        }
    }
    b.cast(if ty.space().is_some() { Cast::IntToPtr } else { Cast::Bits }, loaded, ty)
}

/// Where a private array is only indexed, puts the lanes' copies of each element side by side, so that one vector holds them.
/// Gives the distance between lanes for every private variable.
fn interleave(function: &mut Function, lanes: u32) -> Vec<u32> {
    let elements = if lanes == 1 { vec![None; function.privates.len()] } else { elements(function) };
    let element = |function: &Function, pointer: Value| elements[variable(function, pointer)?];
    let is_wide = |function: &Function, inst: &Inst| {
        inst.op.is_access()
            && element(function, inst.args[0]).is_some_and(|bytes| bytes < function.accessed_type(inst).bytes())
    };
    if function.any(|inst| is_wide(function, inst)) {
        function.expand(|b, inst| match inst.op {
            Op::Load(access) | Op::Store(access) if is_wide(&b.function, inst) => {
                Some(split(b, inst, access, element(&b.function, inst.args[0])?))
            }
            _ => None,
        });
    }

    let factor = function.make(Op::Const(lanes.into()), Type::I64, &[]);
    for block in function.block_ids() {
        for value in std::mem::take(&mut function[block].insts) {
            if function[value].op == Op::Offset && element(function, value).is_some() {
                let scaled = function.make(Op::Binary(Binary::Mul), Type::I64, &[function[value].args[1], factor]);
                function[value].args[1] = scaled;
                function[block].insts.push(scaled);
            }
            function[block].insts.push(value);
        }
    }
    let step = |(slot, element): (&Slot, &Option<u32>)| element.unwrap_or(slot.bytes.next_multiple_of(slot.align));
    function.privates.iter().zip(&elements).map(step).collect()
}
