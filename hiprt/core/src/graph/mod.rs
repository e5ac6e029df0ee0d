//! Graphs: commands with the order between them, to be launched many times.

mod capture;
mod dot;
mod executable;
mod memory;
mod operation;
mod user_object;

pub use capture::{Capture, exchange_capture_mode};
pub(crate) use capture::{CapturedPoint, any_capture, refuse_during_capture};
pub use executable::{Executable, Mismatch};
pub use memory::GraphMemory;
pub(crate) use memory::MemoryUse;
pub use operation::Operation;
pub use user_object::UserObject;

use crate::handles::Table;
use crate::stream::Command;
use crate::{Error, Result, ensure};
use parking_lot::Mutex;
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
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    /// By handle, which is the order in which they were added.
    nodes: BTreeMap<usize, Arc<Node>>,
    references: Vec<Reference>,
    /// The latest executable graph that was made from it.
    instance: Weak<Executable>,
}

pub struct Node {
    handle: usize,
    graph: Weak<Graph>,
    /// The handle of the node that this is a clone of.
    original: usize,
    operation: Mutex<Operation>,
    dependencies: Mutex<Vec<usize>>,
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
        if let Command::Free(memory) = &operation.command {
            memory.claim_free()?;
        }
        Ok(self.insert(dependencies, operation.owning_children()?, 0))
    }

    fn insert(self: &Arc<Self>, dependencies: Vec<usize>, operation: Operation, original: usize) -> Arc<Node> {
        let (graph, operation, dependencies) = (Arc::downgrade(self), operation.into(), dependencies.into());
        let node = NODES.add(|handle| Node { handle, graph, original, operation, dependencies });
        self.contents.lock().nodes.insert(node.handle, node.clone());
        node
    }

    pub fn connect(&self, from: hipGraphNode_t, to: hipGraphNode_t) -> Result {
        let (from, to) = (self.member(from)?.handle, self.member(to)?);
        let mut dependencies = to.dependencies.lock();
        ensure!(from != to.handle && !dependencies.contains(&from), "the edge is a loop, or is there already");
        dependencies.push(from);
        Ok(())
    }

    pub fn disconnect(&self, from: hipGraphNode_t, to: hipGraphNode_t) -> Result {
        ensure!(!self.manages_memory(), hipErrorNotSupported, "a graph that allocates or frees keeps its edges");
        let removed = self.member(to)?.dependencies.lock().extract_if(.., |node| *node == from as usize).count();
        ensure!(removed > 0, "there is no such edge");
        Ok(())
    }

    fn manages_memory(&self) -> bool {
        self.nodes().iter().any(|node| node.operation.lock().manages_memory())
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
        let mut twins = FxHashMap::default();
        for node in &nodes {
            twins.insert(node.handle, copy.insert(Vec::new(), node.operation().owning_children()?, node.handle));
        }
        for node in &nodes {
            let dependencies =
                node.dependencies.lock().iter().filter_map(|from| Some(twins.get(from)?.handle)).collect();
            *twins[&node.handle].dependencies.lock() = dependencies;
        }
        Ok(copy)
    }

    pub fn clone_of(&self, original: &Node) -> Result<Arc<Node>> {
        let twin = self.nodes().into_iter().find(|node| node.original == original.handle);
        twin.ok_or(Error::invalid("the graph holds no clone of that node"))
    }

    /// The nodes in an order that they can run in, as close as it can be to the order in which they were added.
    fn sorted(&self) -> Result<Vec<Arc<Node>>> {
        let nodes = self.nodes();
        let mut waiting = vec![0; nodes.len()];
        let mut dependents = vec![Vec::new(); nodes.len()];
        for (index, node) in nodes.iter().enumerate() {
            for from in node.dependencies.lock().iter() {
                if let Ok(from) = nodes.binary_search_by_key(from, |node| node.handle) {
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

    pub fn dependencies(&self) -> Vec<hipGraphNode_t> {
        self.dependencies.lock().iter().map(|&handle| handle as hipGraphNode_t).collect()
    }

    fn siblings(&self) -> Vec<Arc<Node>> {
        self.graph.upgrade().map(|graph| graph.nodes()).unwrap_or_default()
    }

    pub fn dependents(&self) -> Vec<hipGraphNode_t> {
        let follows = |node: &&Arc<Node>| node.dependencies.lock().contains(&self.handle);
        self.siblings().iter().filter(follows).map(|node| node.handle()).collect()
    }

    pub fn destroy(&self) -> Result {
        ensure!(!self.operation.lock().manages_memory(), hipErrorNotSupported, "a memory node cannot be removed");
        if let Some(graph) = self.graph.upgrade() {
            graph.contents.lock().nodes.remove(&self.handle);
        }
        self.siblings().iter().for_each(|node| node.dependencies.lock().retain(|&from| from != self.handle));
        self.retire();
        Ok(())
    }

    fn retire(&self) {
        NODES.remove(self.handle);
        self.operation().retire();
    }
}
