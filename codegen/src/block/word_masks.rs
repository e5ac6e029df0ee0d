//! For AVX2: a vector of booleans that passes from one basic block to another does so as a word for each lane.
//!
//! AVX2 has no mask registers. Its comparisons give words, and its blends take them. But between blocks LLVM holds a
//! boolean in a byte, so it would pack every such mask and unpack it at each use. It would also fold plain words back into
//! booleans, so they are made opaque.

use crate::analysis::cfg::Cfg;
use crate::routines::lanewise::WIDTH;
use crate::ssa::*;
use rustc_hash::{FxHashMap, FxHashSet};

const FLAGS: Type = Type::BOOL.times(WIDTH);
const WORDS: Type = Type::I32.times(WIDTH);

struct Widen {
    /// The function before any of its operands was replaced.
    original: Function,
    homes: Vec<Option<BlockId>>,
    wanted: FxHashSet<Value>,
    words: FxHashMap<Value, Value>,
}

pub fn run(function: &mut Function) {
    let (homes, order) = (function.homes(), Cfg::new(function).order);
    let wanted = wanted(function, &homes, &order);
    if wanted.is_empty() {
        return;
    }
    let phis: Vec<_> = function.values_in(&order).filter(|at| function[*at].is_phi() && wanted.contains(at)).collect();
    let mut widen = Widen { original: function.clone(), homes, wanted, words: FxHashMap::default() };
    function.rewrite(&order, &mut widen);
    function.edit(|b| {
        for phi in phis {
            for (from, operand) in Vec::from_iter(widen.original[phi].incoming()) {
                let words = widen.words_of(b, operand);
                b.add_incoming(widen.words[&phi], from, words);
            }
        }
    });
    function.remove_dead_code();
}

/// Whether the same operation on words gives the instruction's words.
fn is_bitwise(inst: &Inst) -> bool {
    matches!(inst.op, Op::Phi(_) | Op::Copy | Op::Binary(Binary::And | Binary::Or | Binary::Xor))
}

/// The masks that leave their blocks, and those that they are made of.
fn wanted(function: &Function, homes: &[Option<BlockId>], order: &[BlockId]) -> FxHashSet<Value> {
    let from_afar = |&block: &BlockId| {
        let is_foreign = move |value: &Value| homes[value.index()] != Some(block);
        function.uses_in(block).into_iter().filter(is_foreign).chain(function.phis(block))
    };
    let (mut pending, mut wanted) = (Vec::from_iter(order.iter().flat_map(from_afar)), FxHashSet::default());
    while let Some(value) = pending.pop() {
        let inst = &function[value];
        if inst.ty == FLAGS && homes[value.index()].is_some() && wanted.insert(value) && is_bitwise(inst) {
            pending.extend(inst.args.iter().copied());
        }
    }
    wanted
}

impl Widen {
    /// One that has no words of its own is a constant.
    fn words_of(&self, b: &mut Builder, flags: Value) -> Value {
        self.words.get(&flags).copied().unwrap_or_else(|| {
            let lanes = b.function.constant_lanes(flags).expect("any other mask has been widened");
            b.constant_lanes(WORDS, lanes.into_iter().map(u64::wrapping_neg))
        })
    }
}

impl Rewrite for Widen {
    fn operand(&mut self, b: &mut Builder, value: Value) -> Value {
        match self.words.get(&value) {
            Some(&words) if is_bitwise(&self.original[value]) || self.homes[value.index()] != Some(b.block()) => {
                b.compare(Compare::SLt, words, 0)
            }
            _ => value,
        }
    }

    fn defined(&mut self, b: &mut Builder, value: Value) {
        if !self.wanted.contains(&value) {
            return;
        }
        let inst = &self.original[value];
        let words = if inst.is_phi() {
            b.phi(WORDS)
        } else if is_bitwise(inst) {
            let args: Vec<_> = inst.args.iter().map(|&arg| self.words_of(b, arg)).collect();
            b.emit(inst.op.clone(), WORDS, &args)
        } else {
            let words = b.cast(Cast::SExt, value, Type::I32);
            b.intrinsic(Intrinsic::Opaque, WORDS, &[words])
        };
        self.words.insert(value, words);
    }
}
