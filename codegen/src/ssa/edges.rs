//! Changes to the control flow. Each keeps every phi's edges right, but may leave a use that its definition no longer
//! dominates: see `passes::canonical`.

use super::*;
use crate::analysis::cfg::Cfg;
use rustc_hash::FxHashMap;

impl Function {
    pub fn add_incoming(&mut self, phi: Value, from: BlockId, value: Value) {
        let Inst { op: Op::Phi(blocks), args, .. } = &mut self[phi] else { unreachable!("not a phi") };
        blocks.push(from);
        args.push(value);
    }

    /// Keeps those edges of a block's phis that come from a block that is `kept`.
    pub fn retain_incoming(&mut self, block: BlockId, kept: impl Fn(BlockId) -> bool) {
        for phi in self.phis(block).collect::<Vec<_>>() {
            let (blocks, args): (Vec<_>, _) = self[phi].incoming().filter(|&(from, _)| kept(from)).unzip();
            self[phi] = Inst { op: Op::Phi(blocks), ty: self[phi].ty, args };
        }
    }

    /// Tells the phis of `block` that the edge from `old` now comes from `new`.
    pub fn move_incoming(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in self.phis(block).collect::<Vec<_>>() {
            if let Op::Phi(blocks) = &mut self[phi].op {
                blocks.iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
            }
        }
    }

    /// Makes `from` go to `new` where it went to `old`. It changes no phi.
    pub fn redirect(&mut self, from: BlockId, old: BlockId, new: BlockId) {
        self[from].end.successors_mut().into_iter().filter(|to| **to == old).for_each(|to| *to = new);
    }

    /// Puts a new, empty block on an edge.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId) -> BlockId {
        let between = self.add_block();
        self[between].end = End::Jump(to);
        self.redirect(from, to, between);
        self.move_incoming(to, from, between);
        between
    }

    /// Moves a block's instructions from position `at` on, and its end, to a new block, to which it then jumps.
    pub fn split_block(&mut self, block: BlockId, at: usize) -> BlockId {
        let rest = self.add_block();
        self[rest].insts = self[block].insts.split_off(at);
        self[rest].end = std::mem::replace(&mut self[block].end, End::Jump(rest));
        self[rest].end.successors().into_iter().for_each(|to| self.move_incoming(to, block, rest));
        rest
    }

    /// Empties the blocks that no path reaches, and takes their edges from phis.
    pub fn remove_unreachable_blocks(&mut self) {
        let cfg = Cfg::new(self);
        if cfg.order.len() == self.block_count() {
            return;
        }
        for block in self.block_ids() {
            if cfg.is_reachable(block) {
                self.retain_incoming(block, |from| cfg.is_reachable(from));
            } else {
                self[block] = Block::default();
            }
        }
    }

    /// Sends some edges through one new block, from which each goes on to where it went before. Gives that block.
    ///
    /// If they lead to several places, a phi there holds the number of the place, and a tree of branches follows. The
    /// places share the new block's other phis, since only one is taken at a time. So the cost grows with the number of
    /// edges, and not with its square.
    pub fn funnel(&mut self, edges: &[(BlockId, BlockId)]) -> BlockId {
        let mut sources = std::collections::BTreeMap::<_, Vec<_>>::new();
        for &(from, to) in edges {
            sources.entry(to).or_default().push(self.split_edge(from, to));
        }
        let all: Vec<_> = sources.values().flatten().copied().collect();
        let hub = self.add_block();
        let mut shared = SharedPhis { hub, sources: &all, by_type: FxHashMap::default() };
        let mut ways_out = Vec::new();
        let mut first = 0;
        for (&to, own) in &sources {
            let way_out = self.add_block();
            self[way_out].end = End::Jump(to);
            shared.carry(self, first..first + own.len(), way_out, to);
            own.iter().for_each(|&from| self[from].end = End::Jump(hub));
            ways_out.push(way_out);
            first += own.len();
        }
        self.edit(|b| {
            b.switch_to(hub);
            let place = b.phi(Type::I32);
            for (number, own) in (0..).zip(sources.values()) {
                let number = b.constant(Type::I32, number);
                own.iter().for_each(|&from| b.add_incoming(place, from, number));
            }
            b.go_to_numbered(place, &ways_out);
        });
        hub
    }
}

struct SharedPhis<'a> {
    hub: BlockId,
    /// The hub's predecessors.
    sources: &'a [BlockId],
    by_type: FxHashMap<Type, Vec<Value>>,
}

impl SharedPhis<'_> {
    /// Brings the operands that some of the sources had for the phis of `to` through the hub and `way_out`.
    fn carry(&mut self, function: &mut Function, own: std::ops::Range<usize>, way_out: BlockId, to: BlockId) {
        let positions: FxHashMap<_, _> = own.map(|at| (self.sources[at], at)).collect();
        let mut taken = FxHashMap::<Type, usize>::default();
        for phi in function.phis(to).collect::<Vec<_>>() {
            let ty = function[phi].ty;
            let count = taken.entry(ty).or_default();
            let carriers = self.by_type.entry(ty).or_default();
            if *count == carriers.len() {
                let zeros = vec![function.make(Op::Const(0), ty, &[]); self.sources.len()];
                carriers.push(function.make(Op::Phi(self.sources.into()), ty, &zeros));
                function[self.hub].insts.push(carriers[*count]);
            }
            let carrier = carriers[*count];
            *count += 1;
            for (from, operand) in function[phi].incoming().collect::<Vec<_>>() {
                if let Some(&at) = positions.get(&from) {
                    function[carrier].args[at] = operand;
                }
            }
            function.add_incoming(phi, way_out, carrier);
        }
        function.retain_incoming(to, |from| !positions.contains_key(&from));
    }
}

impl Builder {
    /// Ends the block with a binary search for the one whose number is `place`. They must have no phis.
    pub fn go_to_numbered(&mut self, place: Value, blocks: &[BlockId]) {
        choose(self, place, 0, blocks);
    }
}

/// The blocks count from `first`.
fn choose(b: &mut Builder, place: Value, first: u64, blocks: &[BlockId]) {
    if let &[only] = blocks {
        return b.end(End::Jump(only));
    }
    let (low, high) = blocks.split_at(blocks.len() / 2);
    let middle = first + low.len() as u64;
    let is_low = b.compare(Compare::ULt, place, middle);
    let [to_low, to_high] = [(); 2].map(|()| b.add_block());
    b.end(End::Branch(is_low, to_low, to_high));
    b.switch_to(to_low);
    choose(b, place, first, low);
    b.switch_to(to_high);
    choose(b, place, middle, high);
}
