//! A graph made ready to launch.
//!
//! A launch submits the nodes to its stream one after another, in an order that respects every edge. That needs no
//! fences, so it costs what the same commands would cost the driver alone.

use super::{Action, Capture, Graph, Node, Operation, Reference};
use crate::handles::Table;
use crate::lock::{self, Mutex};
use crate::stream::{Command, Stream};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The most kernels that are submitted together. The first of them may not start until the last is submitted.
const MAX_BATCH: usize = 256;

static EXECUTABLES: Table<Executable> = Table::new();

pub struct Executable {
    handle: usize,
    pub flags: c_ulonglong,
    /// A launch in flight shares the plan, so an update copies it first.
    plan: Mutex<Arc<Plan>, { lock::PLAN }>,
    /// Launches never overlap, so one on another stream waits for this one's.
    last_stream: Mutex<Option<Arc<Stream>>, { lock::LEAF }>,
}

#[derive(Clone)]
struct Plan {
    steps: Vec<Step>,
    /// For each node, the position of its step, or of the step whose child holds that.
    positions: Arc<FxHashMap<usize, usize>>,
    references: Vec<Reference>,
}

#[derive(Clone)]
struct Step {
    /// The node that it was made from.
    node: usize,
    /// The positions of its dependencies, in rising order.
    after: Vec<usize>,
    operation: Operation,
    child: Option<Plan>,
    enabled: bool,
}

/// Why an update was refused, and at which node of the new graph.
pub struct Mismatch(pub hipGraphExecUpdateResult, pub hipGraphNode_t);

impl Plan {
    fn of(graph: &Graph) -> Result<Self> {
        let nodes = graph.sorted()?;
        let mut positions: FxHashMap<_, _> =
            nodes.iter().enumerate().map(|(index, node)| (node.handle, index)).collect();
        let step = |node: &Arc<Node>| {
            let mut after: Vec<_> =
                graph.dependencies_of(node.handle).iter().filter_map(|from| positions.get(from)).copied().collect();
            after.sort_unstable();
            let operation = node.operation();
            Ok(Step { node: node.handle, after, child: Self::inside(&operation)?, operation, enabled: true })
        };
        let references = graph.contents.lock().references.clone();
        let steps: Vec<_> = nodes.iter().map(step).collect::<Result<_>>()?;
        for (position, child) in steps.iter().enumerate().filter_map(|(at, step)| Some((at, step.child.as_ref()?))) {
            positions.extend(child.positions.keys().map(|&node| (node, position)));
        }
        Ok(Self { steps, positions: positions.into(), references })
    }

    fn inside(operation: &Operation) -> Result<Option<Self>> {
        if let Action::Child(graph) = &operation.action { Self::of(graph).map(Some) } else { Ok(None) }
    }

    fn find(&mut self, node: usize) -> Option<&mut Step> {
        let step = &mut self.steps[*self.positions.get(&node)?];
        if step.node == node { Some(step) } else { step.child.as_mut()?.find(node) }
    }

    /// Takes on the identity of the plan that it replaces, if the two have the same shape.
    fn succeed(&mut self, old: &Self) -> std::result::Result<(), Mismatch> {
        if self.steps.len() != old.steps.len() {
            return Err(Mismatch(hipGraphExecUpdateErrorTopologyChanged, std::ptr::null_mut()));
        }
        for (new, old) in self.steps.iter_mut().zip(&old.steps) {
            let mismatch = |reason| Err(Mismatch(reason, new.node as hipGraphNode_t));
            if new.operation.node_type() != old.operation.node_type() {
                return mismatch(hipGraphExecUpdateErrorNodeTypeChanged);
            } else if new.after != old.after {
                return mismatch(hipGraphExecUpdateErrorTopologyChanged);
            } else if !old.operation.has_same_places(&new.operation) {
                return mismatch(match new.operation.action {
                    Action::Run(Command::Launch(_)) => hipGraphExecUpdateErrorUnsupportedFunctionChange,
                    _ => hipGraphExecUpdateErrorParametersChanged,
                });
            }
            if let (Some(new), Some(old)) = (&mut new.child, &old.child) {
                new.succeed(old)?;
            }
            (new.node, new.enabled) = (old.node, old.enabled);
        }
        self.positions = old.positions.clone();
        self.references
            .extend(old.references.iter().filter(|old| !self.references.contains(old)).cloned().collect::<Vec<_>>());
        Ok(())
    }

    fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Action) -> Result) -> Result {
        self.steps.iter().filter(|step| step.enabled).try_for_each(|step| match &step.child {
            Some(child) => child.each(visit),
            None => visit(&step.operation.action),
        })
    }

    /// Keeps the user objects alive for a graph that takes copies of the steps.
    fn lend_references(&self, graph: &Graph) {
        graph.contents.lock().references.extend_from_slice(&self.references);
        self.steps.iter().filter_map(|step| step.child.as_ref()).for_each(|child| child.lend_references(graph));
    }

    fn submit(&self, stream: &Arc<Stream>, frees_first: bool) -> Result {
        let mut batch = Vec::with_capacity(MAX_BATCH);
        self.each(&mut |action| {
            if let Action::Run(Command::Launch(launch)) = action
                && stream.runs_directly(launch)
            {
                if batch.len() == MAX_BATCH {
                    stream.submit_batch(batch.drain(..).as_slice())?;
                }
                batch.push(launch);
                return Ok(());
            }
            stream.submit_batch(batch.drain(..).as_slice())?;
            match action {
                Action::Allocate(memory) => memory.allocate(frees_first),
                Action::Free(memory) => memory.free(),
                Action::Run(command) => stream.submit(command),
                Action::Child(_) => unreachable!("a child's steps stand in its place"),
            }
        })?;
        stream.submit_batch(&batch)
    }
}

impl Executable {
    pub fn create(graph: &Graph, flags: c_ulonglong) -> Result<Arc<Self>> {
        let known = [hipGraphInstantiateFlagAutoFreeOnLaunch, hipGraphInstantiateFlagUseNodePriority];
        ensure!(known.iter().fold(flags, |rest, flag| rest & !u64::from(flag.0)) == 0, "the flags are not valid");
        let plan = Mutex::new(Arc::new(Plan::of(graph)?));
        let shares_memory = graph.manages_memory() && graph.contents.lock().instance.strong_count() > 0;
        ensure!(!shares_memory, hipErrorNotSupported, "a graph that allocates or frees has one instance at a time");
        let executable = EXECUTABLES.add(|handle| Self { handle, flags, plan, last_stream: Mutex::default() });
        graph.contents.lock().instance = Arc::downgrade(&executable);
        Ok(executable)
    }

    pub fn get(handle: hipGraphExec_t) -> Result<Arc<Self>> {
        EXECUTABLES.get(handle as usize).ok_or(Error::invalid("that is not a live executable graph"))
    }

    pub fn handle(&self) -> hipGraphExec_t {
        self.handle as hipGraphExec_t
    }

    pub fn destroy(&self) {
        EXECUTABLES.remove(self.handle);
    }

    pub fn launch(&self, stream: &Arc<Stream>) -> Result {
        let plan = self.plan.lock().clone();
        if let Some(capture) = Capture::find(stream) {
            plan.lend_references(&capture.graph);
            return plan.each(&mut |action| capture.add_action(stream, action.clone()));
        }
        stream.order()?;
        let earlier = self.last_stream.lock().replace(stream.clone());
        if let Some(earlier) = earlier.filter(|earlier| !Arc::ptr_eq(earlier, stream) && earlier.is_unsettled()) {
            stream.wait_for(earlier.mark()?)?;
        }
        let frees_first = self.flags & u64::from(hipGraphInstantiateFlagAutoFreeOnLaunch.0) != 0;
        let result = plan.submit(stream, frees_first);
        stream.hold(0, plan).and(result)
    }

    fn edit<T>(&self, node: hipGraphNode_t, edit: impl FnOnce(&mut Step) -> Result<T>) -> Result<T> {
        Node::get(node)?;
        let mut plan = self.plan.lock();
        edit(
            Arc::make_mut(&mut plan)
                .find(node as usize)
                .ok_or(Error::invalid("the node is not in the executable graph"))?,
        )
    }

    pub fn set_operation(&self, node: hipGraphNode_t, new: Operation) -> Result {
        let old = self.edit(node, |step| Ok(step.clone()))?;
        let operation = old.operation.replaced_by(new)?;
        ensure!(old.operation.has_same_places(&operation), "the node's memory must stay on the same devices");
        ensure!(old.operation.has_same_form(&operation), "the node's direction or shape cannot change");
        let mut child = Plan::inside(&operation)?;
        if let (Some(new), Some(old)) = (&mut child, &old.child) {
            ensure!(new.succeed(old).is_ok(), "the child graph has another shape");
        }
        self.edit(node, |step| Ok(std::mem::replace(step, Step { operation, child, ..old }))).map(drop)
    }

    /// Reads whether a node runs, or sets that first.
    pub fn enabled(&self, node: hipGraphNode_t, set: Option<bool>) -> Result<bool> {
        self.edit(node, |step| {
            let optional = matches!(
                step.operation.action,
                Action::Run(Command::Launch(_)) | Action::Run(Command::Copy(_)) | Action::Run(Command::Fill(_))
            );
            ensure!(optional, "only a kernel, a copy or a fill can be disabled");
            step.enabled = set.unwrap_or(step.enabled);
            Ok(step.enabled)
        })
    }

    pub fn update(&self, graph: &Graph) -> Result<Option<Mismatch>> {
        let (mut new, old) = (Plan::of(graph)?, self.plan.lock().clone());
        let mismatch = new.succeed(&old).err();
        if mismatch.is_none() {
            // Dropping it may run the destructors of user objects, so that follows the lock.
            let replaced = std::mem::replace(&mut *self.plan.lock(), Arc::new(new));
            drop(replaced);
        }
        Ok(mismatch)
    }
}
