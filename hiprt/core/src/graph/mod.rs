//! Graphs: commands with the order between them, to be launched many times.

mod capture;
mod dot;
mod edges;
mod executable;
pub mod memory;
mod operation;
#[cfg(test)]
mod tests;
mod user_object;

pub use capture::Capture;
pub use executable::{Executable, Mismatch};
pub(crate) use operation::Action;
pub use operation::Operation;
pub use user_object::UserObject;

use crate::handles::Table;
use crate::lock::{self, Mutex};
use crate::{Error, Result, ensure};
use edges::Edges;
use memory::GraphMemory;
use rosehip_abi::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::{Arc, Weak};
use user_object::Reference;

static GRAPHS: Table<Graph> = Table::new();
static NODES: Table<Node> = Table::new();

pub struct Graph {
    handle: usize,
    /// It belongs to a node of another graph.
    is_child: bool,
    contents: Mutex<Contents, { lock::GRAPH }>,
}

#[derive(Default)]
struct Contents {
    /// By handle, which is the order in which they were added.
    nodes: BTreeMap<usize, Arc<Node>>,
    edges: Edges,
    /// For each node of the graph that this is a copy of, its clone here.
    clones: FxHashMap<usize, usize>,
    ledger: memory::Ledger,
    references: Vec<Reference>,
    /// The latest executable graph that was made from it.
    instance: Weak<Executable>,
}

pub struct Node {
    handle: usize,
    graph: Weak<Graph>,
    operation: Mutex<Operation, { lock::NODE }>,
}

impl Graph {
    pub fn create() -> Arc<Self> {
        GRAPHS.add(|handle| Self { handle, is_child: false, contents: Mutex::default() })
    }

    pub fn get(handle: hipGraph_t) -> Result<Arc<Self>> {
        GRAPHS.get(handle as usize).ok_or(Error::invalid("that is not a live graph"))
    }

    pub fn handle(&self) -> hipGraph_t {
        self.handle as hipGraph_t
    }

    pub fn destroy(&self) -> Result {
        ensure!(!self.is_child, "a child graph belongs to its node");
        self.retire();
        Ok(())
    }

    fn retire(&self) {
        GRAPHS.remove(self.handle);
        let contents = std::mem::take(&mut *self.contents.lock());
        contents.nodes.values().for_each(|node| node.retire());
    }

    pub fn nodes(&self) -> Vec<Arc<Node>> {
        self.contents.lock().nodes.values().cloned().collect()
    }

    /// Each as the earlier node and the later.
    pub fn edges(&self) -> Vec<(hipGraphNode_t, hipGraphNode_t)> {
        let into = |node: Arc<Node>| node.dependencies().into_iter().map(move |from| (from, node.handle()));
        self.nodes().into_iter().flat_map(into).collect()
    }

    fn member(&self, handle: hipGraphNode_t) -> Result<Arc<Node>> {
        let node = self.contents.lock().nodes.get(&(handle as usize)).cloned();
        node.ok_or(Error::invalid("that is not a node of the graph"))
    }

    fn members(&self, handles: &[hipGraphNode_t]) -> Result<Vec<usize>> {
        handles.iter().map(|&handle| Ok(self.member(handle)?.handle)).collect()
    }

    pub fn add(self: &Arc<Self>, dependencies: &[hipGraphNode_t], operation: Operation) -> Result<Arc<Node>> {
        let dependencies = self.members(dependencies)?;
        let distinct = dependencies.iter().collect::<FxHashSet<_>>().len() == dependencies.len();
        ensure!(distinct, "a dependency is given twice");
        if let Action::Free(memory) = &operation.action {
            memory.claim_free()?;
        }
        Ok(self.insert(&dependencies, operation.owning_children()?))
    }

    fn insert(self: &Arc<Self>, dependencies: &[usize], operation: Operation) -> Arc<Node> {
        let node = NODES.add(|handle| Node { handle, graph: Arc::downgrade(self), operation: operation.into() });
        let mut contents = self.contents.lock();
        contents.ledger.note(node.handle, &node.operation.lock().action);
        contents.nodes.insert(node.handle, node.clone());
        dependencies.iter().for_each(|&from| _ = contents.edges.add(from, node.handle));
        node
    }

    pub fn connect(&self, from: hipGraphNode_t, to: hipGraphNode_t) -> Result {
        let (from, to) = (self.member(from)?.handle, self.member(to)?.handle);
        ensure!(from != to && self.contents.lock().edges.add(from, to), "the edge is a loop, or is there already");
        Ok(())
    }

    pub fn disconnect(&self, from: hipGraphNode_t, to: hipGraphNode_t) -> Result {
        ensure!(!self.manages_memory(), hipErrorNotSupported, "a graph that allocates or frees keeps its edges");
        let to = self.member(to)?.handle;
        ensure!(self.contents.lock().edges.remove(from as usize, to), "there is no such edge");
        Ok(())
    }

    fn manages_memory(&self) -> bool {
        self.contents.lock().ledger.is_used
    }

    fn dependencies_of(&self, node: usize) -> Vec<usize> {
        self.contents.lock().edges.before(node)
    }

    /// These nodes and all that they follow, the latest first. It passes over those that were added before `earliest`.
    fn ancestors(&self, nodes: &[usize], earliest: usize) -> impl Iterator<Item = usize> {
        let mut pending: BinaryHeap<_> = nodes.iter().copied().collect();
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let node = std::iter::from_fn(|| pending.pop()).find(|&node| node >= earliest && seen.insert(node))?;
            pending.extend(self.dependencies_of(node));
            Some(node)
        })
    }

    pub fn duplicate(&self) -> Result<Arc<Self>> {
        self.duplicate_as(false)
    }

    fn duplicate_as(&self, is_child: bool) -> Result<Arc<Self>> {
        let nodes = self.nodes();
        ensure!(!self.manages_memory(), hipErrorNotSupported, "a graph that allocates or frees cannot be copied");
        let references = self.contents.lock().references.clone();
        let contents = Mutex::new(Contents { references, ..Contents::default() });
        let copy = GRAPHS.add(|handle| Self { handle, is_child, contents });
        let mut clones = FxHashMap::default();
        for node in &nodes {
            clones.insert(node.handle, copy.insert(&[], node.operation().owning_children()?).handle);
        }
        for node in &nodes {
            for from in self.dependencies_of(node.handle).iter().filter_map(|from| clones.get(from)) {
                copy.contents.lock().edges.add(*from, clones[&node.handle]);
            }
        }
        copy.contents.lock().clones = clones;
        Ok(copy)
    }

    pub fn clone_of(&self, original: &Node) -> Result<Arc<Node>> {
        let contents = self.contents.lock();
        let clone = contents.clones.get(&original.handle).and_then(|clone| contents.nodes.get(clone)).cloned();
        clone.ok_or(Error::invalid("the graph holds no clone of that node"))
    }

    /// The nodes in an order that they can run in, as close as it can be to the order in which they were added.
    fn sorted(&self) -> Result<Vec<Arc<Node>>> {
        let nodes = self.nodes();
        let mut waiting = vec![0; nodes.len()];
        let mut dependents = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for from in self.dependencies_of(node.handle) {
                if let Ok(from) = nodes.binary_search_by_key(&from, |node| node.handle) {
                    dependents[from].push(index);
                    waiting[index] += 1;
                }
            }
        }
        let mut ready: BinaryHeap<_> = (0..nodes.len()).filter(|&index| waiting[index] == 0).map(Reverse).collect();
        let mut sorted = Vec::new();
        while let Some(Reverse(index)) = ready.pop() {
            sorted.push(nodes[index].clone());
            for &dependent in &dependents[index] {
                waiting[dependent] -= 1;
                if waiting[dependent] == 0 {
                    ready.push(Reverse(dependent));
                }
            }
        }
        ensure!(sorted.len() == nodes.len(), "the graph has a cycle");
        Ok(sorted)
    }
}

impl Node {
    pub fn get(handle: hipGraphNode_t) -> Result<Arc<Self>> {
        NODES.get(handle as usize).ok_or(Error::invalid("that is not a live node"))
    }

    pub fn handle(&self) -> hipGraphNode_t {
        self.handle as hipGraphNode_t
    }

    pub fn operation(&self) -> Operation {
        self.operation.lock().clone()
    }

    /// Changes the node's attributes. That may build its kernel in another form, so it works on a copy.
    pub fn edit(&self, edit: impl FnOnce(&mut Operation) -> Result) -> Result {
        let mut operation = self.operation();
        edit(&mut operation)?;
        std::mem::swap(&mut *self.operation.lock(), &mut operation);
        Ok(())
    }

    pub fn set_operation(&self, operation: Operation) -> Result {
        let operation = self.operation().replaced_by(operation)?.owning_children()?;
        let earlier = std::mem::replace(&mut *self.operation.lock(), operation);
        earlier.retire();
        Ok(())
    }

    fn neighbours(&self, which: fn(&Edges, usize) -> Vec<usize>) -> Vec<hipGraphNode_t> {
        let handles = self.graph.upgrade().map(|graph| which(&graph.contents.lock().edges, self.handle));
        handles.into_iter().flatten().map(|handle| handle as hipGraphNode_t).collect()
    }

    pub fn dependencies(&self) -> Vec<hipGraphNode_t> {
        self.neighbours(Edges::before)
    }

    pub fn dependents(&self) -> Vec<hipGraphNode_t> {
        self.neighbours(Edges::after)
    }

    pub fn destroy(&self) -> Result {
        ensure!(!self.operation.lock().manages_memory(), hipErrorNotSupported, "a memory node cannot be removed");
        if let Some(graph) = self.graph.upgrade() {
            let mut contents = graph.contents.lock();
            contents.nodes.remove(&self.handle);
            contents.edges.isolate(self.handle);
        }
        self.retire();
        Ok(())
    }

    fn retire(&self) {
        NODES.remove(self.handle);
        self.operation().retire();
    }
}
