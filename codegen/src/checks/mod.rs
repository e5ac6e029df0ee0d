//! Adds `ROSEHIP_CHECK`'s checks to one thread's code.
//!
//! That comes before every form, so each gets them, and what idle lanes read raises no report. The checks reach their own
//! memory through addresses that are integers, which the analyses of the execution model pass over.
//!
//! | Module | Its part |
//! |---|---|
//! | `roots` | Finds where each pointer comes from |
//! | `objects` | Gives each pointer the extent of what it points into |
//! | `bounds` | Guards each access |
//! | `heap` | Gives `malloc`'s blocks extents |
//! | `sinking`, `ordering`, `races` | Compare each access with the last ones to its address |
//! | `taint` | Follows undefined values to their use |
//! | `warps` | Finds the lanes that miss a barrier or a `_sync` call |
//! | `report` | Records a finding |

mod bounds;
mod heap;
mod objects;
mod ordering;
mod races;
mod report;
mod roots;
mod sinking;
mod taint;
mod warps;

pub use report::{Action, Site};

use crate::analysis::divergence::Divergence;
use crate::analysis::regions::Regions;
use crate::analysis::shape::Group;
use crate::analysis::spaces;
use crate::ssa::*;
use crate::{BlockShape, Kernel, passes};
use objects::{Locals, Object};
use ordering::Ordering;
use report::Sites;
use roots::Roots;
use rosehip_image::checks::Checks;
use rustc_hash::FxHashMap;

/// One of the kernel's functions, and what is known of it.
struct Source {
    function: Function,
    regions: Regions,
    divergence: Divergence,
    roots: Roots,
    is_kernel: bool,
}

/// What all of a kernel's functions share.
struct Plan {
    checks: Checks,
    warp_size: u32,
    parameter_bytes: u32,
    /// For each function, the number of the one that is called in its place, and whether that is one of the heap's.
    callees: Vec<(u32, bool)>,
    /// The numbers of the functions that checks call.
    report: u32,
    settle: u32,
    /// The most variables of a thread that a pointer from elsewhere may point into.
    locals: u32,
    /// Whether the kernel has any barrier, for a block or for a warp.
    has_barriers: bool,
}

/// Copies a function, with its checks. Each phi becomes variables, for itself and for what the checks know of it.
struct Checker<'a> {
    b: Builder,
    source: &'a Source,
    plan: &'a Plan,
    ordering: &'a Ordering,
    sites: &'a mut Sites,
    site_numbers: FxHashMap<Value, u32>,
    values: Vec<Option<Value>>,
    variables: FxHashMap<(Value, Carried), Variable>,
    objects: FxHashMap<Value, Object>,
    taints: taint::Taints,
    locals: Option<Locals>,
    thread: Option<races::Thread>,
    /// How many barriers the thread has passed. See `races`.
    time: Variable,
    absences: Option<warps::Absences>,
}

/// What a variable takes to a phi.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Carried {
    Value,
    Taint,
    Field(usize),
}

impl Kernel {
    /// The same kernel with checks, and the places that its findings number. It has been through `passes::locks`.
    pub fn checked(&self, checks: Checks) -> (Self, Vec<Site>) {
        let mut functions = self.functions.clone();
        // That pass would not know a lock once it is guarded.
        passes::calls::return_traps(&mut functions);
        for function in &mut functions {
            spaces::infer(function);
            passes::canonical::run(function);
        }
        passes::locks::run(&mut functions[0], self.warp_size, BlockShape::ANY);
        if checks.contains(Checks::RACE) {
            sinking::run(&mut functions[0]);
        }
        let sources: Vec<_> = functions.into_iter().enumerate().map(|(at, own)| Source::new(own, at == 0)).collect();

        let (of_heap, own): (Vec<_>, Vec<_>) = (0..sources.len()).partition(|&at| heap::is_part(&sources[at]));
        let first_helper = (own.len() + 2 * of_heap.len()) as u32;
        let number = |at| own.iter().chain(&of_heap).position(|&other| other == at).expect("it is one or the other");
        let plan = Plan {
            checks,
            warp_size: self.warp_size,
            parameter_bytes: self.parameter_bytes,
            callees: (0..sources.len()).map(|at| (number(at) as u32, of_heap.contains(&at))).collect(),
            settle: first_helper,
            report: first_helper + 1,
            locals: objects::most_locals(&sources),
            has_barriers: sources[0].function.any(|inst| matches!(inst.op, Op::Barrier | Op::WarpBarrier)),
        };
        let orderings = ordering::find(&sources);
        let mut sites = Sites::default();
        let mut functions: Vec<_> =
            own.iter().map(|&at| Checker::run(&sources[at], &plan, &orderings[at], &mut sites)).collect();
        let originals = (own.len() + of_heap.len()) as u32..;
        functions
            .extend(of_heap.iter().zip(originals).map(|(&at, original)| heap::wrap(&sources[at], original, &plan)));
        functions.extend(of_heap.iter().map(|&at| sources[at].function.clone()));
        functions.extend([bounds::settling_function(&plan), report::function()]);
        for function in &mut functions {
            function.change_types(generic);
        }
        (Self { functions: without_uncalled(functions), ..self.clone() }, sites.all)
    }
}

fn generic(ty: Type) -> Type {
    ty.space().map_or(ty, |_| Type::PTR)
}

/// Callers come before their callees.
fn without_uncalled(functions: Vec<Function>) -> Vec<Function> {
    let mut is_called = vec![false; functions.len()];
    is_called[0] = true;
    for (at, function) in functions.iter().enumerate() {
        if is_called[at] {
            function.callees().for_each(|callee| is_called[callee] = true);
        }
    }
    let number = |callee: u32| is_called[..callee as usize].iter().filter(|&&is_called| is_called).count() as u32;
    let kept = functions.into_iter().zip(&is_called).filter(|&(_, &is_called)| is_called);
    kept.map(|(mut function, _)| {
        function.change_operations(
            |inst| if let Op::Call(callee) = inst.op { Some(Op::Call(number(callee))) } else { None },
        );
        function
    })
    .collect()
}

impl Source {
    fn new(function: Function, is_kernel: bool) -> Self {
        let regions = Regions::new(&function);
        let divergence = Divergence::new(&function, &regions, &Group::Block);
        Self { roots: Roots::new(&function, &regions.cfg.order), function, regions, divergence, is_kernel }
    }
}

impl Plan {
    fn has(&self, check: Checks) -> bool {
        self.checks.intersects(check)
    }
}

impl Structured for Checker<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.b
    }
}

impl Checker<'_> {
    fn run(source: &Source, plan: &Plan, ordering: &Ordering, sites: &mut Sites) -> Function {
        let mut b = Builder::with_variables_of(&source.function);
        let time = b.variable(Type::I32);
        let mut checker = Checker {
            b,
            source,
            plan,
            ordering,
            sites,
            site_numbers: FxHashMap::default(),
            values: vec![None; source.function.value_count()],
            variables: FxHashMap::default(),
            objects: FxHashMap::default(),
            taints: taint::Taints::new(source, plan),
            locals: None,
            thread: None,
            time,
            absences: None,
        };
        checker.start();
        let starts: Vec<_> = source.function.block_ids().map(|_| checker.b.add_block()).collect();
        checker.b.end(End::Jump(starts[0]));
        for &block in &source.regions.cfg.order {
            checker.b.switch_to(starts[block.index()]);
            checker.block(block, &starts);
        }
        let mut function = checker.b.function;
        function.promote_variables();
        function
    }

    /// A callee's further parameters are those that [`Self::call`] passes.
    fn start(&mut self) {
        if !self.source.is_kernel {
            let time = self.b.add_parameter(Type::I32);
            self.b.set(self.time, time);
        }
        self.describe_variables();
        self.thread = self.plan.has(Checks::RACE).then(|| races::Thread::new(&mut self.b));
        self.absences = warps::Absences::new(&mut self.b, self.source, self.plan);
    }

    fn block(&mut self, block: BlockId, starts: &[BlockId]) {
        let function = &self.source.function;
        let mut may_have_rejoined = true;
        // Nothing may come between a call and its results.
        for run in function[block].insts.chunk_by(|_, &next| matches!(function[next].op, Op::Field(_))) {
            self.b.location = function.locations.get(run[0]);
            let op = &function[run[0]].op;
            if (op.is_access() || matches!(op, Op::Barrier | Op::Call(_))) && std::mem::take(&mut may_have_rejoined) {
                self.check_rejoined(block);
            }
            for &value in run {
                self.values[value.index()] = Some(self.instruction(block, value));
            }
            run.iter().for_each(|&value| self.describe(value));
        }
        let mut end = function[block].end.clone();
        if let End::Branch(condition, ..) = end {
            self.require_defined(&[condition]);
        }
        for phi in end.successors().into_iter().flat_map(|to| function.phis(to)) {
            let operand = function[phi].operand_from(block);
            let value = self.value(operand);
            self.carry(phi, Carried::Value, value);
            self.carry_object(phi, operand);
            self.carry_taint(phi, operand);
        }
        end.operand_mut().into_iter().for_each(|operand| *operand = self.value(*operand));
        end.successors_mut().into_iter().for_each(|to| *to = starts[to.index()]);
        self.b.end(end);
    }

    fn instruction(&mut self, block: BlockId, value: Value) -> Value {
        let inst = &self.source.function[value];
        match inst.op {
            Op::Phi(_) => {
                self.receive_taint(value);
                self.receive(value, Carried::Value, generic(inst.ty))
            }
            Op::Load(_) | Op::Store(_) | Op::Atomic(_) => self.access(value),
            Op::Call(callee) => self.call(value, callee),
            Op::SyncMask => self.check_mask(value),
            Op::Barrier | Op::WarpBarrier => {
                self.note_absences(block, value);
                self.pass_barrier(&inst.op);
                self.copy(value)
            }
            _ => {
                self.spread_taint(value);
                self.copy(value)
            }
        }
    }

    fn call(&mut self, call: Value, callee: u32) -> Value {
        let (number, is_of_heap) = self.plan.callees[callee as usize];
        let mut args = self.operands(call);
        if is_of_heap {
            args.push(self.site(call));
        } else {
            args.push(self.b.get(self.time));
            args.extend(self.locals.iter().flat_map(|locals| [locals.table, locals.count]));
        }
        self.b.emit(Op::Call(number), Type::TUPLE, &args)
    }

    fn value(&mut self, value: Value) -> Value {
        self.values[value.index()].unwrap_or_else(|| self.copy(value))
    }

    fn operands(&mut self, value: Value) -> Vec<Value> {
        self.source.function[value].args.iter().map(|&arg| self.value(arg)).collect()
    }

    fn copy(&mut self, value: Value) -> Value {
        let (inst, args) = (&self.source.function[value], self.operands(value));
        self.b.copy(Inst { op: inst.op.clone(), ty: generic(inst.ty), args: args.into() })
    }

    fn variable(&mut self, phi: Value, what: Carried, ty: Type) -> Variable {
        *self.variables.entry((phi, what)).or_insert_with(|| self.b.variable(ty))
    }

    fn carry(&mut self, phi: Value, what: Carried, value: Value) {
        let variable = self.variable(phi, what, self.b.ty(value));
        self.b.set(variable, value);
    }

    fn receive(&mut self, phi: Value, what: Carried, ty: Type) -> Value {
        let variable = self.variable(phi, what, ty);
        self.b.get(variable)
    }
}

/// A number of 64 bits.
fn number(b: &mut Builder, bits: u64) -> Value {
    b.constant(Type::I64, bits)
}

/// Reads what lies `offset` bytes after an address.
fn field(b: &mut Builder, ty: Type, address: Value, offset: usize) -> Value {
    let address = b.offset(address, offset as u64);
    b.load(ty, address, Access::aligned(ty.bytes()))
}

fn ledger(b: &mut Builder) -> Value {
    b.parameter(std::mem::offset_of!(rosehip_image::launch::Header, ledger), Type::I64)
}

fn from_ledger(b: &mut Builder, offset: usize) -> Value {
    let ledger = ledger(b);
    field(b, Type::I64, ledger, offset)
}

fn has_flag(b: &mut Builder, flags: Value, flag: u64) -> Value {
    let bit = b.and(flags, flag);
    b.is_set(bit)
}

/// Runs `body` for each number from `first` in steps of `step`, while it is below `end`.
fn for_each(b: &mut Builder, [first, end, step]: [Value; 3], body: impl FnOnce(&mut Builder, Value)) {
    let any = b.compare(Compare::ULt, first, end);
    b.if_then(any, |b| {
        b.repeat(&[first], |b, at| {
            body(b, at[0]);
            let next = b.add(at[0], step);
            (vec![next], b.compare(Compare::ULt, next, end))
        });
    });
}

/// A value's bits as an integer.
fn bits_of(b: &mut Builder, value: Value) -> Value {
    let cast = if b.ty(value).space().is_some() { Cast::PtrToInt } else { Cast::Bits };
    b.cast(cast, value, Type::integer(b.ty(value).bits()))
}

/// Like [`Structured::if_then`], but writes nothing for a condition that is known to be false.
fn when<S: Structured>(this: &mut S, condition: Value, body: impl FnOnce(&mut S)) {
    if this.builder().known(condition) != Some(0) {
        this.if_then(condition, body);
    }
}
