//! The rules that a function obeys between passes.
//!
//! | Rule | Stages |
//! |---|---|
//! | Each instruction lies in one block, and phis come first. Constants lie in none | All |
//! | Nothing leads to the entry block, and a block's successors differ | All |
//! | A phi has one operand for each predecessor | All |
//! | Operands and results have the types that `types` gives | All |
//! | Only the operations and types of the stage appear | All |
//! | A definition dominates its uses | All but [`Stage::Worker`] |
//! | Each cycle is a loop with one header | [`Stage::Thread`], [`Stage::Masked`], [`Stage::Reducible`] |
//! | Each loop has one latch | [`Stage::Thread`], [`Stage::Masked`] |
//! | If one of a block's successors starts a barrier region, all do | [`Stage::Masked`], [`Stage::Gang`] |
//! | A value leaves its loop only through a phi | [`Stage::Thread`] |

mod calls;
mod math;
mod types;

pub use calls::{MAX_CALL_VALUES, verify_calls};

use crate::analysis::cfg::Cfg;
use crate::analysis::regions::Regions;
use crate::ssa::*;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Stage {
    /// The code of one thread, with any control flow.
    Imported,
    /// The same, in the canonical form that the analyses need.
    Thread,
    /// The code of one lane of a gang, whose branches are all uniform and whose accesses have masks.
    Masked,
    /// The code of a gang, in vectors.
    Gang,
    /// A worker's code, in which a value may still be used after a suspension that loses it.
    Worker,
    /// What the emitter writes as it stands.
    Machine,
    /// The same for a GPU, for which OpenCL promises nothing of a cycle with several entries.
    Reducible,
}

#[derive(Debug, thiserror::Error)]
#[error("{problem}, in {place}")]
pub struct Violation {
    problem: &'static str,
    /// A block's label, or an instruction's line, in the function's text.
    place: String,
}

struct Verifier<'a> {
    function: &'a Function,
    stage: Stage,
    cfg: Cfg,
    /// For each value in a reachable block, the block and its position there.
    positions: Vec<Option<(BlockId, usize)>>,
}

pub fn verify(function: &Function, stage: Stage) -> Result<(), Violation> {
    let positions = vec![None; function.value_count()];
    let mut verifier = Verifier { function, stage, cfg: Cfg::new(function), positions };
    verifier.find_positions()?;
    verifier.cfg.order.iter().try_for_each(|&block| verifier.block(block))?;
    if let (Stage::Thread | Stage::Masked | Stage::Reducible, Some(entry)) = (stage, verifier.cfg.irreducible_entry()) {
        return verifier.require_of(false, entry, "a cycle has several entries");
    }
    if matches!(stage, Stage::Thread | Stage::Masked) { verifier.loops() } else { Ok(()) }
}

impl Verifier<'_> {
    fn require(&self, holds: bool, value: Value, problem: &'static str) -> Result<(), Violation> {
        holds.then_some(()).ok_or_else(|| Violation { problem, place: format!("`{}`", self.function.line(value)) })
    }

    fn require_of(&self, holds: bool, block: BlockId, problem: &'static str) -> Result<(), Violation> {
        holds.then_some(()).ok_or_else(|| Violation { problem, place: self.function.label(block) })
    }

    fn find_positions(&mut self) -> Result<(), Violation> {
        for &block in &self.cfg.order {
            for (at, &value) in self.function[block].insts.iter().enumerate() {
                let earlier = self.positions[value.index()].replace((block, at));
                self.require(earlier.is_none(), value, "an instruction is in two places")?;
            }
        }
        Ok(())
    }

    fn block(&self, block: BlockId) -> Result<(), Violation> {
        let function = self.function;
        let phis = function.phis(block).count();
        let mut predecessors = self.cfg.predecessors(block).to_vec();
        predecessors.sort();
        self.require_of(block != BlockId::ENTRY || predecessors.is_empty(), block, "an edge leads to the entry")?;
        for (at, &value) in function[block].insts.iter().enumerate() {
            let inst = &function[value];
            self.require(self.allows(inst), value, "this stage has no such operation or type")?;
            self.require(types::are_right(function, inst), value, "the types are wrong")?;
            if let Op::Phi(sources) = &inst.op {
                self.require(at < phis, value, "a phi follows another instruction")?;
                let mut sources = sources.clone();
                sources.sort();
                self.require(sources == predecessors, value, "a phi's edges are not its block's")?;
                let reach = inst.incoming().all(|(from, operand)| self.is_available(operand, from, usize::MAX));
                self.require(reach, value, "an operand does not dominate its edge")?;
            } else {
                let reach = inst.args.iter().all(|&operand| self.is_available(operand, block, at));
                self.require(reach, value, "an operand does not dominate its use")?;
            }
        }
        self.end(block)
    }

    fn end(&self, block: BlockId) -> Result<(), Violation> {
        let end = &self.function[block].end;
        let mut successors = end.successors();
        successors.sort();
        self.require_of(successors.windows(2).all(|pair| pair[0] != pair[1]), block, "two edges lead to one block")?;
        let starts: Vec<_> = successors.iter().map(|&to| self.function.starts_region(to)).collect();
        self.require_of(starts.windows(2).all(|pair| pair[0] == pair[1]), block, "a region ends on one edge only")?;
        let is_right = match *end {
            End::Jump(_) => true,
            End::Return(None) => self.function.signature.results.is_empty(),
            End::Return(Some(results)) => {
                let is_here = self.positions[results.index()].is_some_and(|(home, _)| home == block);
                self.function[results].op == Op::Tuple && (is_here || self.is_lowered())
            }
            End::Branch(condition, ..) => self.function[condition].ty == Type::BOOL,
            End::Switch(value, _) => {
                self.is_lowered() && self.function[value].ty == Type::I32 && !successors.is_empty()
            }
        };
        self.require_of(is_right, block, "a block cannot end so")?;
        let reach = end.operand().is_none_or(|operand| self.is_available(operand, block, usize::MAX));
        self.require_of(reach, block, "an operand does not dominate the end of its block")
    }

    /// Whether a value may be used at a position in a block.
    fn is_available(&self, value: Value, block: BlockId, at: usize) -> bool {
        let inst = &self.function[value];
        match self.positions[value.index()] {
            None => types::is_constant(inst) && (self.is_lowered() || inst.ty.lanes == 1),
            Some((home, position)) if home == block => position < at,
            Some((home, _)) => self.stage == Stage::Worker || self.cfg.dominates(home, block),
        }
    }

    fn is_lowered(&self) -> bool {
        self.stage >= Stage::Gang
    }

    fn allows(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::Const(_) | Op::ConstLanes(_) => false,
            _ if inst.ty.lanes > 1 && !self.is_lowered() => false,
            Op::Clobber | Op::BriefLock | Op::Unlikely | Op::IsShared | Op::IsPrivate => !self.is_lowered(),
            Op::SyncMask | Op::Fetch(_) => self.stage == Stage::Imported,
            Op::Ballot => self.stage < Stage::Masked,
            Op::Trap => self.stage < Stage::Machine,
            Op::Yield => (Stage::Thread..=Stage::Gang).contains(&self.stage),
            Op::Get(_) | Op::Set(_) => self.stage == Stage::Worker,
            Op::Mask(Mask::Any(_) | Mask::Every(_) | Mask::Bits)
            | Op::Gang(Gang::StartRegion | Gang::ChangeOver(_) | Gang::Broadcast(_)) => {
                matches!(self.stage, Stage::Masked | Stage::Gang)
            }
            Op::Mask(Mask::Pack | Mask::Below(_) | Mask::Flags(_)) => self.stage == Stage::Gang,
            Op::Mask(_) | Op::Masked(_) | Op::Gang(_) | Op::Rows(_) => self.stage == Stage::Masked,
            Op::Prefetch(_) => self.stage >= Stage::Masked,
            Op::Splat | Op::Gather | Op::Extract | Op::Permute(_) | Op::Routine(_) | Op::Intrinsic(_) => {
                self.is_lowered()
            }
            Op::ReadClock => self.stage >= Stage::Machine,
            Op::SubGroup | Op::SubGroupReduce(_) | Op::SubGroupAny | Op::SubGroupBroadcast => self.is_lowered(),
            _ => true,
        }
    }

    fn loops(&self) -> Result<(), Violation> {
        let regions = Regions::new(self.function);
        for &block in &self.cfg.order {
            self.require_of(self.cfg.latches(block).count() <= 1, block, "a loop has several latches")?;
            for operand in self.function.uses_in(block).into_iter().filter(|_| self.stage == Stage::Thread) {
                let is_closed = |(home, _)| regions.contains(regions.innermost(home), block);
                let problem = "a value leaves its loop without a phi";
                self.require(self.positions[operand.index()].is_none_or(is_closed), operand, problem)?;
            }
        }
        Ok(())
    }
}
