//! A work-group: the order of its work-items, and the operations that need all of it or of a sub-group.

use crate::code::Program;
use crate::item::{Frame, Identity, State};
use crate::{Device, Fault, Problem};
use rosehip_codegen::ssa::{Op, Update};

/// A turn has at most two to this power steps.
const LONGEST_TURN: u32 = 11;

pub struct Shape {
    pub groups: [u32; 3],
    pub size: [u32; 3],
    /// That of a sub-group.
    pub width: u32,
    pub dynamic_shared_bytes: u32,
}

struct Item<'a> {
    identity: Identity,
    frame: Frame<'a>,
    state: State,
}

pub struct Group<'a> {
    /// In the order of their sub-groups and lanes, which is the reverse of their indices'.
    items: Vec<Item<'a>>,
    /// The places of those that can run.
    running: Vec<usize>,
    width: usize,
}

fn coordinates(number: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [number % width, number / width % height, number / width / height]
}

impl<'a> Group<'a> {
    pub fn new(program: &'a Program, shape: &Shape, number: u32, device: &mut Device<'_>) -> Self {
        let code = &program.functions[0];
        let count: u32 = shape.size.iter().product();
        let shared_sizes =
            code.source.shared.iter().map(|slot| slot.bytes).chain([shape.dynamic_shared_bytes.next_multiple_of(4)]);
        let shared: Vec<_> = shared_sizes.map(|bytes| device.memory.allocate_rubbish(bytes as usize)).collect();
        let item = |place: u32| {
            let sub_group = place / shape.width;
            let mut frame = Frame::new(code, vec![device.parameter]);
            frame.allocate_privates(device);
            let identity = Identity {
                number: device.races.as_mut().map_or(0, |races| races.add_item(number, sub_group)),
                index: coordinates(count - 1 - place, shape.size),
                group: coordinates(number, shape.groups),
                sub_group,
                lane: place % shape.width,
                shared: shared.clone(),
            };
            Item { identity, frame, state: State::Running }
        };
        Self {
            items: (0..count).map(item).collect(),
            running: (0..count as usize).collect(),
            width: shape.width as usize,
        }
    }

    /// Runs one work-item for a while. Says whether the group has finished.
    pub fn take_turn(&mut self, program: &'a Program, device: &mut Device<'_>) -> Result<bool, Fault> {
        // The work-items of a sub-group lie together in the list, so the last keeps its turn until all have stopped.
        let last = self.running[self.running.len() - 1] / self.width;
        let in_last = || self.running.iter().rev().take_while(|&place| place / self.width == last).count();
        let first = if device.serial_sub_groups { self.running.len() - in_last() } else { 0 };
        let chosen = device.random.usize(first..self.running.len());
        let place = self.running[chosen];
        let item = &mut self.items[place];
        let steps = 1 << device.random.u32(..=LONGEST_TURN);
        item.state = item.frame.run(steps, &item.identity, program, device)?;
        if item.state == State::Running {
            return Ok(false);
        }
        self.running.swap_remove(chosen);
        if item.state == State::Waiting && item.frame.instruction().op != Op::Barrier {
            let first = place - item.identity.lane as usize;
            self.meet(first..self.items.len().min(first + self.width), device);
        }
        if !self.running.is_empty() {
            return Ok(false);
        }
        let Some(waiting) = self.items.iter().position(|item| item.state == State::Waiting) else { return Ok(true) };
        self.meet(0..self.items.len(), device);
        if self.running.is_empty() { Err(self.items[waiting].frame.fault(Problem::Divergence)) } else { Ok(false) }
    }

    /// If these work-items all wait at one instruction, runs it and lets them go on.
    fn meet(&mut self, places: std::ops::Range<usize>, device: &mut Device<'_>) {
        let items = &mut self.items[places.clone()];
        if !items.iter().all(|item| item.state == State::Waiting && item.frame.step == items[0].frame.step) {
            return;
        }
        let inst = items[0].frame.instruction();
        let operand = |item: &Item<'_>, at: usize| item.frame.registers[inst.args[at].register];
        let result = |item: &Item<'_>| match inst.op {
            Op::SubGroupReduce(Update::UMin) => {
                items.iter().fold(u64::MAX, |least, other| least.min(operand(other, 0)))
            }
            Op::SubGroupReduce(Update::FAdd) => {
                items.iter().map(|other| f32::from_bits(operand(other, 0) as u32)).sum::<f32>().to_bits().into()
            }
            Op::SubGroupReduce(_) => items.iter().fold(0, |sum: u64, other| sum.wrapping_add(operand(other, 0))),
            Op::SubGroupAny => items.iter().fold(0, |any, other| any | operand(other, 0)),
            Op::SubGroupBroadcast if operand(item, 1) != operand(&items[0], 1) => crate::arithmetic::RUBBISH,
            Op::Shuffle | Op::SubGroupBroadcast => {
                items.get(operand(item, 1) as usize).map_or(crate::arithmetic::RUBBISH, |other| operand(other, 0))
            }
            _ => 0,
        };
        let results: Vec<_> = items.iter().map(result).collect();
        if let (Op::Barrier | Op::WarpBarrier, Some(races)) = (&inst.op, &mut device.races) {
            races.barrier(items.iter().map(|item| item.identity.number), inst.op == Op::Barrier);
        }
        for (item, result) in items.iter_mut().zip(results) {
            item.frame.registers[inst.result] = result & inst.ones;
            item.frame.step += 1;
            item.state = State::Running;
        }
        self.running.extend(places);
    }
}
