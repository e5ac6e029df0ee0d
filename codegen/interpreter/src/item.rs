//! One work-item.

use crate::code::{Code, Instruction, Program, Step};
use crate::{Device, Fault, Problem, arithmetic};
use rosehip_codegen::ssa::*;

/// A call runs so many steps in one turn.
const CALL_STEPS: u64 = 1 << 12;

/// Which work-item it is, and where its shared variables are.
#[derive(Default)]
pub struct Identity {
    /// Its number for the detector of races.
    pub number: u32,
    pub index: [u32; 3],
    pub group: [u32; 3],
    pub sub_group: u32,
    pub lane: u32,
    /// The dynamic part comes last.
    pub shared: Vec<u64>,
}

/// A call in progress.
pub struct Frame<'a> {
    code: &'a Code,
    pub step: usize,
    pub registers: Vec<u64>,
    arguments: Vec<u64>,
    privates: Vec<u64>,
    /// The call that it is in the middle of.
    callee: Option<Box<Frame<'a>>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Running,
    /// Before an operation of its whole work-group or sub-group.
    Waiting,
    Returned,
}

impl<'a> Frame<'a> {
    pub fn new(code: &'a Code, arguments: Vec<u64>) -> Self {
        Self { code, step: 0, registers: code.registers.clone(), arguments, privates: Vec::new(), callee: None }
    }

    /// The instruction at which it waits.
    pub fn instruction(&self) -> &'a Instruction {
        let Step::Instruction(inst) = &self.code.steps[self.step] else { unreachable!("it waits at an instruction") };
        inst
    }

    pub fn fault(&self, problem: Problem) -> Fault {
        let next = self.code.steps[self.step..].iter().find_map(|step| match step {
            Step::Instruction(inst) => Some(self.code.source.line(inst.value)),
            _ => None,
        });
        Fault { problem, place: next.unwrap_or("return".into()) }
    }

    /// Runs up to so many steps.
    pub fn run(
        &mut self,
        steps: u64,
        me: &Identity,
        program: &'a Program,
        device: &mut Device<'_>,
    ) -> Result<State, Fault> {
        let mut moved = Vec::new();
        for _ in 0..steps {
            device.steps_left = device.steps_left.checked_sub(1).ok_or_else(|| self.fault(Problem::Hang))?;
            match &self.code.steps[self.step] {
                Step::Return(_) => return Ok(State::Returned),
                Step::Switch(value, edges) => {
                    let edge = &edges[value.map_or(0, |value| self.registers[value] as usize).min(edges.len() - 1)];
                    moved.clear();
                    moved.extend(edge.moves.iter().map(|&(from, _)| self.registers[from]));
                    edge.moves.iter().zip(&moved).for_each(|(&(_, to), &bits)| self.registers[to] = bits);
                    self.step = edge.step;
                }
                Step::Instruction(inst) => {
                    match inst.op {
                        Op::Barrier | Op::WarpBarrier | Op::Shuffle => return Ok(State::Waiting),
                        Op::SubGroupReduce(_) | Op::SubGroupAny | Op::SubGroupBroadcast => return Ok(State::Waiting),
                        Op::Call(callee) => {
                            if !self.call(inst, &program.functions[callee as usize], me, program, device)? {
                                return Ok(State::Running);
                            }
                        }
                        _ => self.instruction_alone(inst, me, device).map_err(|problem| self.fault(problem))?,
                    }
                    self.step += 1;
                }
            }
        }
        Ok(State::Running)
    }

    /// Says whether the call has returned. A long one ends the turn, since it may be waiting for another work-item.
    fn call(
        &mut self,
        inst: &Instruction,
        callee: &'a Code,
        me: &Identity,
        program: &'a Program,
        device: &mut Device<'_>,
    ) -> Result<bool, Fault> {
        let regions = device.memory.regions();
        let mut frame = self.callee.take().map(|frame| *frame).unwrap_or_else(|| {
            let mut frame = Frame::new(callee, self.operands(inst));
            frame.allocate_privates(device);
            frame
        });
        if frame.run(CALL_STEPS, me, program, device)? == State::Running {
            self.callee = Some(Box::new(frame));
            return Ok(false);
        }
        let Step::Return(results) = &callee.steps[frame.step] else { return Err(frame.fault(Problem::Unsupported)) };
        self.registers[inst.result..][..results.len()].copy_from_slice(&frame.registers[results.clone()]);
        device.memory.free_from(regions);
        device.races.iter_mut().for_each(|races| races.forget_from(regions));
        Ok(true)
    }

    /// Every lane of each.
    fn operands(&self, inst: &Instruction) -> Vec<u64> {
        inst.args.iter().flat_map(|arg| &self.registers[arg.register..][..arg.ty.lanes.into()]).copied().collect()
    }

    pub fn allocate_privates(&mut self, device: &mut Device<'_>) {
        let slots = &self.code.source.privates;
        if !slots.is_empty() {
            let (offsets, bytes) = lay_out(0, slots.iter().copied());
            let start = device.memory.allocate_rubbish(bytes as usize);
            self.privates = offsets.into_iter().map(|offset| start + u64::from(offset)).collect();
        }
    }

    /// The operations that only move lanes into and out of calls.
    fn pass(&mut self, inst: &Instruction) {
        let lanes = usize::from(inst.ty.lanes);
        let moved = match inst.op {
            Op::Argument(first) => self.arguments[first as usize..][..lanes].to_vec(),
            Op::Field(first) => self.registers[inst.args[0].register + first as usize..][..lanes].to_vec(),
            _ => self.operands(inst),
        };
        self.registers[inst.result..][..moved.len()].copy_from_slice(&moved);
    }

    #[inline]
    fn instruction_alone(&mut self, inst: &Instruction, me: &Identity, device: &mut Device<'_>) -> Result<(), Problem> {
        self.registers[inst.result] = match inst.op {
            Op::Load(access) => return self.load(inst, access, me, device),
            Op::Store(access) => return self.store(inst, access, me, device),
            Op::Intrinsic(Intrinsic::StreamingStore) => {
                return self.store(inst, Access::aligned(Slot::of(inst.args[1].ty).align), me, device);
            }
            Op::Intrinsic(Intrinsic::MaskedLoad | Intrinsic::MaskedStore) => {
                return self.masked(inst, None, me, device);
            }
            Op::Intrinsic(Intrinsic::Gather(scale) | Intrinsic::AtomicGather(scale) | Intrinsic::Scatter(scale)) => {
                return self.masked(inst, Some(scale), me, device);
            }
            Op::Atomic(atomic) => self.atomic(inst, atomic, me, device)?,
            Op::Fence(..) => {
                device.races.iter_mut().for_each(|races| races.fence(me.number));
                0
            }
            Op::Prefetch(_) => 0,
            Op::Argument(_) | Op::Field(_) | Op::Tuple => {
                self.pass(inst);
                return Ok(());
            }
            Op::Parameter(offset) => {
                device.memory.load(device.parameter + u64::from(offset), inst.ty.bytes() as usize, false)?
            }
            Op::ParameterAddress => device.parameter,
            Op::Private(slot) => self.privates[slot as usize],
            Op::Shared(slot) => me.shared[slot as usize],
            Op::DynamicShared => me.shared[me.shared.len() - 1],
            Op::ThreadIndex(axis) => me.index[usize::from(axis)].into(),
            Op::BlockIndex(axis) => me.group[usize::from(axis)].into(),
            Op::SubGroup => me.sub_group.into(),
            Op::Lane => me.lane.into(),
            _ => return arithmetic::run(inst, &mut self.registers),
        };
        Ok(())
    }

    fn address(&self, inst: &Instruction, align: u32) -> Result<u64, Problem> {
        let address = self.registers[inst.args[0].register];
        if address & u64::from(align - 1) == 0 { Ok(address) } else { Err(Problem::Misaligned) }
    }

    fn load(
        &mut self,
        inst: &Instruction,
        access: Access,
        me: &Identity,
        device: &mut Device<'_>,
    ) -> Result<(), Problem> {
        let address = self.address(inst, access.align)?;
        let size = inst.ty.element().bytes() as usize;
        let is_vector = inst.ty.lanes > 1 || inst.is_piece;
        for lane in 0..usize::from(inst.ty.lanes) {
            self.registers[inst.result + lane] = device.memory.load(address + (lane * size) as u64, size, is_vector)?;
        }
        // A vector's idle lanes may read what others write.
        match &mut device.races {
            Some(races) if !is_vector && device.memory.is_writable(address) => {
                races.access(me.number, address, size, false, !access.volatile)
            }
            _ => Ok(()),
        }
    }

    fn store(&self, inst: &Instruction, access: Access, me: &Identity, device: &mut Device<'_>) -> Result<(), Problem> {
        let start = self.address(inst, access.align)?;
        let value = inst.args[1];
        let size = value.ty.element().bytes() as usize;
        for lane in 0..usize::from(value.ty.lanes) {
            let address = start + (lane * size) as u64;
            let changes = device.memory.store(address, size, self.registers[value.register + lane])?;
            // Threads may all store one value, as to clear a counter. But a vector must not write back its idle lanes.
            if let Some(races) = device.races.as_mut().filter(|_| changes || value.ty.lanes > 1) {
                races.access(me.number, address, size, true, !access.volatile)?;
            }
        }
        Ok(())
    }

    /// An access under a mask. Only one with indices has a `scale`.
    fn masked(
        &mut self,
        inst: &Instruction,
        scale: Option<u8>,
        me: &Identity,
        device: &mut Device<'_>,
    ) -> Result<(), Problem> {
        let (last, stores) = (inst.args.len() - 1, inst.ty == Type::VOID);
        let ty = if stores { inst.args[last - 1].ty } else { inst.ty };
        let size = ty.element().bytes() as usize;
        let is_plain = !matches!(inst.op, Op::Intrinsic(Intrinsic::AtomicGather(_)));
        for lane in 0..usize::from(ty.lanes) {
            let operand = |at: usize| self.registers[inst.args[at].register + lane];
            let offset = scale
                .map_or((lane * size) as i64, |scale| inst.args[1].ty.signed(operand(1)).wrapping_mul(scale.into()));
            let address = self.registers[inst.args[0].register].wrapping_add_signed(offset);
            let is_active = operand(last) != 0;
            let may_race = match stores {
                true => is_active && device.memory.store(address, size, operand(last - 1))?,
                false => {
                    self.registers[inst.result + lane] =
                        if is_active { device.memory.load(address, size, false)? } else { 0 };
                    is_active && device.memory.is_writable(address)
                }
            };
            if let Some(races) = device.races.as_mut().filter(|_| may_race) {
                races.access(me.number, address, size, stores, is_plain)?;
            }
        }
        Ok(())
    }

    fn atomic(
        &self,
        inst: &Instruction,
        atomic: Atomic,
        me: &Identity,
        device: &mut Device<'_>,
    ) -> Result<u64, Problem> {
        let ty = inst.args.get(1).map_or(inst.ty, |value| value.ty);
        let size = ty.bytes() as usize;
        let address = self.address(inst, ty.bytes())?;
        let old = device.memory.load(address, size, false)?;
        let operand = |at: usize| self.registers[inst.args[at].register];
        let new = match atomic.update {
            Update::Load => old,
            Update::Store | Update::Exchange => operand(1),
            Update::CompareExchange => {
                if old == operand(2) {
                    operand(1)
                } else {
                    old
                }
            }
            Update::Add => old.wrapping_add(operand(1)),
            Update::Sub => old.wrapping_sub(operand(1)),
            Update::And => old & operand(1),
            Update::Or => old | operand(1),
            Update::Xor => old ^ operand(1),
            Update::SMin => ty.signed(old).min(ty.signed(operand(1))) as u64,
            Update::SMax => ty.signed(old).max(ty.signed(operand(1))) as u64,
            Update::UMin => old.min(operand(1)),
            Update::UMax => old.max(operand(1)),
            _ => return Err(Problem::Unsupported),
        };
        if atomic.update != Update::Load {
            device.memory.store(address, size, new)?;
        }
        if let Some(races) = &mut device.races {
            // An update of 8 or 16 bits exchanges its whole word, and only the bytes that change can race.
            let changed = (0..size).filter(|byte| (old ^ new) >> (8 * byte) & 0xff != 0);
            changed.map(|byte| address + byte as u64).try_for_each(|at| races.access(me.number, at, 1, true, false))?;
            if atomic.order != Order::Relaxed {
                races.fence(me.number);
            }
        }
        Ok(old)
    }
}
