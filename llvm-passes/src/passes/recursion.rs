//! Turns recursion, which SPIR-V forbids, into loops over a stack in the thread's private memory.
//!
//! Runs after `indirect_calls`, when every call that is left is part of a cycle or leads into one. The functions of a
//! cycle move into one machine, where a call pushes a frame and jumps. Each leaves a stub that starts the machine.

use super::call_graph::CallGraph;
use super::{Program, calls, library, optimise};
use crate::Error;
use crate::ir::{Attribute, Block, Editor, IntPredicate, Linkage, Module, Opcode, Place, Type, Value, space};
use rosehip_image::primitives::{Kind, Primitive};
use rustc_hash::FxHashMap;

pub const STACK_BYTES: u64 = rosehip_image::launch::LEAST_STACK_BYTES as u64;
pub const FRAME_ALIGNMENT: u64 = 16;

/// Offsets in a function's frame, which starts with the number of the call to return to.
struct Frame<'c> {
    start: Block<'c>,
    result: u64,
    parameters: Vec<Parameter<'c>>,
    variables: Vec<(Value<'c>, u64)>,
    size: u64,
}

struct Parameter<'c> {
    offset: u64,
    /// The type of what a pointer passes by value.
    copied: Option<Type<'c>>,
}

struct Machine<'m, 'c> {
    module: &'m Module<'c>,
    function: Value<'c>,
    level: Value<'c>,
    /// A variable that holds the offset of the running function's frame.
    top: Value<'c>,
    frames: FxHashMap<Value<'c>, Frame<'c>>,
}

pub fn run(program: &mut Program<'_>) -> Result<(), Error> {
    while let Some(cycle) = CallGraph::new(&program.module).cycles().first() {
        check(&program.module, cycle)?;
        replace(&program.module, cycle)?;
        calls::run(program)?;
        optimise::inline(program)?;
    }
    // Only now, so that the code that reports an overflow takes no room in the frames of an outer cycle.
    if program.module.function(&Primitive::Stack.symbol()).is_some() {
        library::run(program)?;
        calls::run(program)?;
        optimise::inline(program)?;
    }
    Ok(())
}

/// Refuses functions that the machine cannot run.
pub fn check<'c>(module: &Module<'c>, cycle: &[Value<'c>]) -> Result<(), Error> {
    // In the machine, threads at different depths would seem to have met.
    let meets = |inst: &Value<'_>| {
        inst.callee().and_then(|callee| Primitive::named(&callee.name())).map(Primitive::kind) == Some(Kind::Convergent)
    };
    if let Some(meeting) = cycle.iter().flat_map(|member| member.instructions()).find(meets) {
        return Err(Error::on_line_of(meeting, "a barrier or warp operation in a recursive function is not supported"));
    }
    cycle.iter().try_for_each(|&member| lay_out(module, member).map(drop))
}

pub fn replace<'c>(module: &Module<'c>, cycle: &[Value<'c>]) -> Result<(), Error> {
    let (mut level, mut calls) = (0, Vec::new());
    for (call, callee) in module.calls().into_iter().filter(|(call, _)| cycle.contains(&call.block().function())) {
        match &callee.name()[..] {
            name if name.starts_with("llvm.lifetime") => call.erase(),
            name if Primitive::named(name) == Some(Primitive::Stack) => level = level.max(call.operand(0).word(0) + 1),
            _ if cycle.contains(&callee) => calls.push((call.block().function(), call)),
            _ => {}
        }
    }
    // Whatever outlives a call then crosses from one block to another, and so becomes a variable.
    for (_, call) in &calls {
        call.next().expect("a call ends no block").split_block();
    }
    // A location belongs to one function, and these are about to share one.
    cycle.iter().for_each(|function| function.strip_debug_info());
    module.run("function(reg2mem)")?;

    let int = module.integer(32);
    let function = module.add_function("recursion", module.void().function(&[int]));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    let entry = Editor::at_end(function.add_block());
    let top = entry.alloca(module.integer(64));
    entry.store(top, module.integer(64).constant(0));
    let frames =
        cycle.iter().map(|&function| Ok((function, lay_out(module, function)?))).collect::<Result<_, Error>>()?;
    let machine = Machine { module, function, level: int.constant(level), top, frames };
    let starts = (0..).zip(cycle).map(|(number, function)| (number, machine.frames[function].start));
    machine.choose(entry, function.parameters()[0], starts).unreachable();

    let mut returns = Vec::new();
    for &member in cycle {
        machine.use_frame(member);
        let ends = member.blocks().into_iter().map(Block::terminator);
        returns.extend(ends.filter(|end| end.is(Opcode::LLVMRet)).map(|end| (member, end)));
        member.move_blocks_to(function);
    }
    let resumes: Vec<_> = (1..).zip(calls).map(|(number, (caller, call))| machine.push(number, caller, call)).collect();
    for (member, end) in returns {
        let own = resumes.iter().filter(|resume| resume.0 == member);
        machine.pop(member, end, own.map(|&(_, number, block)| (number, block)));
    }
    (0..).zip(cycle).for_each(|(number, &member)| machine.write_stub(number, member));
    for primitive in [Primitive::Stack, Primitive::StackBytes] {
        let declared = module.function(&primitive.symbol()).expect("the machine calls it");
        for attribute in ["memory", "willreturn"] {
            declared.add_attribute(Place::Function, Attribute::Known(attribute, 0));
        }
    }
    Ok(())
}

fn lay_out<'c>(module: &Module<'c>, function: Value<'c>) -> Result<Frame<'c>, Error> {
    let mut end = 4u64;
    let mut place = |ty: Type<'c>, count: u64, align: u32| {
        let offset = end.next_multiple_of(align.max(module.align_of(ty)).into());
        end = offset + module.size_of(ty) * count;
        offset
    };
    let result = Some(function.value_type().result()).filter(|ty| !ty.is_void()).map_or(0, |ty| place(ty, 1, 1));
    let parameter = |(at, value): (usize, Value<'c>)| {
        let copied = function.parameter_type(at, "byval");
        Parameter {
            offset: place(copied.unwrap_or(value.ty()), 1, copied.map_or(1, |_| FRAME_ALIGNMENT as u32)),
            copied,
        }
    };
    let parameters = function.parameters().into_iter().enumerate().map(parameter).collect();
    let mut variables = Vec::new();
    for alloca in function.instructions().into_iter().filter(|inst| inst.is(Opcode::LLVMAlloca)) {
        let count = alloca.operand(0).integer().filter(|_| u64::from(alloca.alignment()) <= FRAME_ALIGNMENT);
        let count = count.ok_or_else(|| {
            Error::at(alloca, "a recursive function's variables need a fixed size, and an alignment of at most 16")
        })?;
        variables.push((alloca, place(alloca.allocated_type(), count, alloca.alignment())));
    }
    let size = end.next_multiple_of(FRAME_ALIGNMENT);
    if size > STACK_BYTES {
        return Err(Error::of(
            function,
            format!("a recursive call takes {size} bytes, and the stack has {STACK_BYTES}"),
        ));
    }
    Ok(Frame { start: function.blocks()[0], result, parameters, variables, size })
}

impl<'c> Machine<'_, 'c> {
    fn number(&self, number: u64) -> Value<'c> {
        self.module.integer(64).constant(number)
    }

    fn stack(&self, at: &Editor<'c>) -> Value<'c> {
        self.module.call(at, &Primitive::Stack.symbol(), self.module.pointer(space::PRIVATE), &[self.level])
    }

    fn running_frame(&self, at: &Editor<'c>) -> Value<'c> {
        at.offset(self.stack(at), at.load(self.module.integer(64), self.top))
    }

    /// Goes to the block that stands beside `value`. Gives the place for when there is none.
    fn choose(
        &self,
        mut at: Editor<'c>,
        value: Value<'c>,
        cases: impl Iterator<Item = (u64, Block<'c>)>,
    ) -> Editor<'c> {
        for (number, block) in cases {
            let next = self.function.add_block();
            at.branch(at.compare(IntPredicate::LLVMIntEQ, value, value.ty().constant(number)), block, next);
            at = Editor::at_end(next);
        }
        at
    }

    /// Makes a function find its parameters and variables in the running frame.
    fn use_frame(&self, function: Value<'c>) {
        let frame = &self.frames[&function];
        let parameters = function
            .parameters()
            .into_iter()
            .zip(&frame.parameters)
            .map(|(value, at)| (value, at.offset, at.copied.is_some()));
        for (value, offset, is_address) in
            parameters.chain(frame.variables.iter().map(|&(value, offset)| (value, offset, true)))
        {
            for user in value.users() {
                let at = Editor::before(user);
                let address = at.offset(self.running_frame(&at), self.number(offset));
                let new = if is_address {
                    at.cast(Opcode::LLVMAddrSpaceCast, address, value.ty())
                } else {
                    at.load(value.ty(), address)
                };
                let position = user.operands().iter().position(|&operand| operand == value);
                user.set_operand(position.expect("a user is listed once for each use"), new);
            }
        }
        frame.variables.iter().for_each(|(alloca, _)| alloca.erase());
    }

    fn fill_frame(&self, at: &Editor<'c>, frame: Value<'c>, callee: Value<'c>, number: u64, arguments: &[Value<'c>]) {
        at.store(frame, self.module.integer(32).constant(number));
        for (parameter, &value) in self.frames[&callee].parameters.iter().zip(arguments) {
            at.store(
                at.offset(frame, self.number(parameter.offset)),
                parameter.copied.map_or(value, |ty| at.load(ty, value)),
            );
        }
    }

    fn result(&self, at: &Editor<'c>, frame: Value<'c>, callee: Value<'c>) -> Option<Value<'c>> {
        let ty = callee.value_type().result();
        (!ty.is_void()).then(|| at.load(ty, at.offset(frame, self.number(self.frames[&callee].result))))
    }

    /// Replaces a call with a jump. Gives the callee, the call's number, and the block to return to.
    fn push(&self, number: u64, caller: Value<'c>, call: Value<'c>) -> (Value<'c>, u64, Block<'c>) {
        let (callee, before, long) = (call.callee().expect("it is a call"), call.block(), self.module.integer(64));
        let (resume, room, full) = (call.split_block(), self.function.add_block(), self.function.add_block());
        let step = self.number(self.frames[&caller].size);
        before.terminator().erase();
        let at = Editor::at_end(before);
        let top = at.binary(Opcode::LLVMAdd, at.load(long, self.top), step);
        let end = at.binary(Opcode::LLVMAdd, top, self.number(self.frames[&callee].size));
        let limit = self.module.call(&at, &Primitive::StackBytes.symbol(), self.module.integer(32), &[]);
        at.branch(at.compare(IntPredicate::LLVMIntULE, end, at.cast(Opcode::LLVMZExt, limit, long)), room, full);

        let at = Editor::at_end(full);
        self.module.call(&at, "__rosehip_stack_overflow", self.module.void(), &[]);
        at.unreachable();

        let at = Editor::at_end(room);
        at.store(self.top, top);
        self.fill_frame(&at, self.running_frame(&at), callee, number, &call.arguments());
        at.jump(self.frames[&callee].start);

        let at = Editor::before(call);
        self.result(&at, self.running_frame(&at), callee).into_iter().for_each(|result| call.replace_with(result));
        at.store(self.top, at.binary(Opcode::LLVMSub, at.load(long, self.top), step));
        call.erase();
        (callee, number, resume)
    }

    /// Replaces a return with a jump to whichever call made the frame. One that a stub made leaves the machine.
    fn pop(&self, function: Value<'c>, end: Value<'c>, resumes: impl Iterator<Item = (u64, Block<'c>)>) {
        let (block, result) = (end.block(), end.operands().pop());
        end.erase();
        let at = Editor::at_end(block);
        let frame = self.running_frame(&at);
        result
            .into_iter()
            .for_each(|result| _ = at.store(at.offset(frame, self.number(self.frames[&function].result)), result));
        let number = at.load(self.module.integer(32), frame);
        self.choose(at, number, resumes).ret(None);
    }

    fn write_stub(&self, number: u64, function: Value<'c>) {
        let at = Editor::at_end(function.add_block());
        let frame = self.stack(&at);
        self.fill_frame(&at, frame, function, 0, &function.parameters());
        at.call(self.function, &[self.module.integer(32).constant(number)]);
        at.ret(self.result(&at, frame, function));
    }
}
