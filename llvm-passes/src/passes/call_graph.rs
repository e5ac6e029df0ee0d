//! Which functions call which, among those that can be inlined.

use crate::ir::{Module, Value};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxHashMap;

/// Its nodes are places in the list of functions.
pub struct CallGraph<'c> {
    functions: Vec<Value<'c>>,
    calls: DiGraphMap<usize, ()>,
}

impl<'c> CallGraph<'c> {
    pub fn new(module: &Module<'c>) -> Self {
        let mut functions = module.functions();
        functions.retain(|function| !function.is_declaration() && !function.value_type().is_variadic());
        let places: FxHashMap<_, _> = functions.iter().copied().zip(0..).collect();
        let edge =
            |(call, callee): (Value<'c>, _)| Some((*places.get(&call.block().function())?, *places.get(&callee)?));
        Self { calls: DiGraphMap::from_edges(module.calls().into_iter().filter_map(edge)), functions }
    }

    /// The sets of functions that all reach each other. Each comes before any that calls into it.
    pub fn cycles(&self) -> Vec<Vec<Value<'c>>> {
        let mut components = tarjan_scc(&self.calls);
        components.retain(|members| members.len() > 1 || self.calls.contains_edge(members[0], members[0]));
        components.iter_mut().for_each(|members| members.sort());
        components.into_iter().map(|members| members.into_iter().map(|at| self.functions[at]).collect()).collect()
    }

    /// A function of the graph, and all that it reaches.
    pub fn reached_from(&self, function: Value<'c>) -> Vec<Value<'c>> {
        let start = self.functions.iter().position(|&known| known == function).expect("it is in the graph");
        Dfs::new(&self.calls, start).iter(&self.calls).map(|at| self.functions[at]).collect()
    }
}
