//! What a node does: a command, and the description of it that the program can ask to have back.

use super::{Capture, Graph, GraphMemory};
use crate::code::{Arguments, Function, Launch, Shape};
use crate::device::Device;
use crate::runtime::Runtime;
use crate::stream::{Command, Event, Hints, HostCall, Stream, ValueOp};
use crate::transfer::{Copy, Fill, Home};
use crate::{Error, Result, ensure};
use rosehip_abi::*;
use std::sync::Arc;

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a command is the commonest")]
pub(crate) enum Action {
    Run(Command),
    Child(Arc<Graph>),
    Allocate(Arc<GraphMemory>),
    Free(Arc<GraphMemory>),
}

#[derive(Clone)]
pub struct Operation {
    pub(crate) action: Action,
    given: Arc<Given>,
    hints: Hints,
    /// What the program gave for true.
    cooperative: c_int,
}

enum Given {
    Nothing,
    /// The values of a kernel's arguments, and the list of their addresses.
    Arguments(#[expect(dead_code, reason = "the list points into it")] Vec<u128>, Vec<*mut c_void>),
    Copy(hipMemcpy3DParms),
    DriverCopy(HIP_MEMCPY3D),
    Allocation(hipMemAllocNodeParams),
    Batch(hipBatchMemOpNodeParams, Vec<hipStreamBatchMemOpParams>),
}

// SAFETY: the pointers in a description are only handed back to the program, and never followed.
unsafe impl Send for Given {}
// SAFETY: as above.
unsafe impl Sync for Given {}

const WRONG_TYPE: Error = Error {
    code: hipErrorInvalidValue,
    reason: std::borrow::Cow::Borrowed("the node is of another type"),
    loud: false,
};

impl From<Command> for Operation {
    fn from(command: Command) -> Self {
        Action::Run(command).into()
    }
}

impl From<Action> for Operation {
    fn from(action: Action) -> Self {
        let given = match &action {
            Action::Run(Command::Launch(launch)) => {
                let mut values = vec![0u128; launch.arguments.len().div_ceil(size_of::<u128>())];
                bytemuck::cast_slice_mut(&mut values)[..launch.arguments.len()].copy_from_slice(&launch.arguments);
                let start = values.as_mut_ptr().cast::<c_void>();
                let arguments = launch.function.kernel().into_iter().flat_map(|kernel| &kernel.arguments);
                let addresses = arguments.map(|argument| start.wrapping_byte_add(argument.offset as usize)).collect();
                Given::Arguments(values, addresses)
            }
            _ => Given::Nothing,
        };
        Self::new(action, given)
    }
}

impl Operation {
    fn new(action: Action, given: Given) -> Self {
        Self { action, given: Arc::new(given), hints: Hints::new(0), cooperative: 1 }
    }

    pub fn kernel(device: &'static Device, given: In<hipKernelNodeParams>) -> Result<Self> {
        let given = given.get()?;
        ensure!(!given.func.is_null(), hipErrorInvalidDeviceFunction, "the kernel is null");
        // SAFETY: the lists in a caller's description are as valid as the description is.
        let arguments = unsafe { Arguments::either(In::new(given.kernelParams), In::new(given.extra)) }?;
        let shape = Shape::new(given.gridDim, given.blockDim, given.sharedMemBytes as usize);
        Ok(Command::Launch(Launch::new(Function::at(given.func)?, device, shape, arguments, false)?).into())
    }

    pub fn copy(given: hipMemcpy3DParms) -> Result<Self> {
        Ok(Self::new(Action::Run(Command::Copy(Copy::from_runtime(&given)?)), Given::Copy(given)))
    }

    pub fn driver_copy(given: HIP_MEMCPY3D) -> Result<Self> {
        Ok(Self::new(Action::Run(Command::Copy(Copy::from_driver_node(&given)?)), Given::DriverCopy(given)))
    }

    pub fn linear_copy(copy: Copy) -> Result<Self> {
        ensure!(!copy.does_nothing(), "the node would copy nothing");
        let [dst, src] = [copy.dst, copy.src].map(|place| place.rows.address);
        ensure!(dst.abs_diff(src) >= copy.extent.width, "the ranges overlap");
        Ok(Command::Copy(copy).into())
    }

    pub fn fill(given: hipMemsetParams) -> Result<Self> {
        Ok(Command::Fill(Fill::from_node(&given)?).into())
    }

    pub fn host(given: hipHostNodeParams) -> Result<Self> {
        Ok(Command::Host(HostCall::new(given.fn_, given.userData)?).into())
    }

    pub fn record(event: hipEvent_t) -> Result<Self> {
        Ok(Command::Record(Event::get(event).map_err(|error| error.with_code(hipErrorInvalidValue))?).into())
    }

    pub fn wait(event: hipEvent_t) -> Result<Self> {
        Ok(Command::Wait(Event::get(event).map_err(|error| error.with_code(hipErrorInvalidValue))?).into())
    }

    pub fn child(graph: hipGraph_t) -> Result<Self> {
        Ok(Action::Child(Graph::get(graph)?).into())
    }

    pub fn batch(given: In<hipBatchMemOpNodeParams>) -> Result<Self> {
        let given = given.get()?;
        ensure!(given.flags == 0, "the flags are not valid");
        // SAFETY: the list in a caller's description is as valid as the description is.
        let entries = unsafe { In::new(given.paramArray) }.slice(given.count as usize)?;
        Ok(Self::new(Action::Run(ValueOp::batch(entries)?), Given::Batch(given, entries.into())))
    }

    /// Submits it, or adds it to the graph that the stream is capturing. Only a graph runs a child or a memory node.
    pub fn enqueue(self, stream: &Arc<Stream>) -> Result {
        match (Capture::find(stream), self) {
            (Some(capture), operation) => capture.add_operation(stream, operation),
            (None, Self { action: Action::Run(command), .. }) => stream.enqueue(command),
            (None, _) => Err(Error::invalid("only a graph runs that")),
        }
    }

    pub fn allocation(given: In<hipMemAllocNodeParams>) -> Result<Self> {
        let given = given.get()?;
        let device = Runtime::get().pool_device(&given.poolProps)?;
        let most = Runtime::get().devices.len();
        ensure!(given.bytesize > 0 && given.accessDescCount <= most, "the size or the access list is not valid");
        // SAFETY: the list in a caller's description is as valid as the description is.
        let access = unsafe { In::new(given.accessDescs) }.slice(given.accessDescCount)?;
        for wanted in access {
            let reaches = Runtime::get().location(wanted.location).is_ok_and(|user| user.reaches(device));
            ensure!(reaches, "a device cannot have that access");
        }
        let memory = GraphMemory::new(device, given.bytesize)?;
        Ok(Self::new(Action::Allocate(memory), Given::Allocation(given)))
    }

    /// The same, for a new node that will follow these. If it allocates, it may take memory that they have freed.
    pub fn placed(mut self, graph: &Graph, after: &[hipGraphNode_t]) -> Result<Self> {
        if let Action::Allocate(memory) = &mut self.action
            && let Some(recycled) = graph.recycle(memory.device, memory.size, &graph.members(after)?)
        {
            *memory = recycled;
        }
        Ok(self)
    }

    pub fn free(address: *mut c_void) -> Result<Self> {
        Ok(Action::Free(GraphMemory::get(address as usize)?).into())
    }

    pub fn of_any_type(device: &'static Device, given: In<hipGraphNodeParams>) -> Result<Self> {
        let given = given.get()?;
        let of = &given.__bindgen_anon_1;
        // SAFETY: the type says which member the caller has filled in, and its lists are as valid as it is.
        unsafe {
            match given.type_ {
                hipGraphNodeTypeEmpty => Ok(Command::Empty.into()),
                hipGraphNodeTypeKernel => Self::kernel(device, In::new(&of.kernel)),
                hipGraphNodeTypeMemcpy => Self::copy(of.memcpy.copyParams),
                hipGraphNodeTypeMemset => Self::fill(of.memset),
                hipGraphNodeTypeHost => Self::host(of.host),
                hipGraphNodeTypeGraph => Self::child(of.graph.graph),
                hipGraphNodeTypeWaitEvent => Self::wait(of.eventWait.event),
                hipGraphNodeTypeEventRecord => Self::record(of.eventRecord.event),
                hipGraphNodeTypeMemAlloc => Self::allocation(In::new(&of.alloc)),
                hipGraphNodeTypeMemFree => Self::free(of.free.dptr),
                hipGraphNodeTypeExtSemaphoreSignal | hipGraphNodeTypeExtSemaphoreWait => {
                    Err(Error::new(hipErrorNotSupported, "Rosehip has no external semaphores"))
                }
                _ => Err(Error::invalid("there is no such type of node")),
            }
        }
    }

    pub fn node_type(&self) -> hipGraphNodeType {
        match self.action {
            Action::Run(Command::Empty) => hipGraphNodeTypeEmpty,
            Action::Run(Command::Launch(_)) => hipGraphNodeTypeKernel,
            Action::Run(Command::Copy(_)) => hipGraphNodeTypeMemcpy,
            Action::Run(Command::Fill(_)) => hipGraphNodeTypeMemset,
            Action::Run(Command::Host(_)) => hipGraphNodeTypeHost,
            Action::Run(Command::Record(_)) => hipGraphNodeTypeEventRecord,
            Action::Run(Command::Wait(_)) => hipGraphNodeTypeWaitEvent,
            Action::Run(Command::Values(_)) => hipGraphNodeTypeBatchMemOp,
            Action::Child(_) => hipGraphNodeTypeGraph,
            Action::Allocate(_) => hipGraphNodeTypeMemAlloc,
            Action::Free(_) => hipGraphNodeTypeMemFree,
        }
    }

    pub(super) fn manages_memory(&self) -> bool {
        matches!(self.action, Action::Allocate(_) | Action::Free(_))
    }

    /// The same, with a copy of any child graph, so that later changes to the program's own do not show.
    pub(super) fn owning_children(mut self) -> Result<Self> {
        if let Action::Child(graph) = &mut self.action {
            *graph = graph.duplicate_as(true)?;
        }
        Ok(self)
    }

    pub(super) fn retire(&self) {
        match &self.action {
            Action::Child(graph) => graph.retire(),
            Action::Free(memory) => memory.release_claim(),
            _ => {}
        }
    }

    /// `new` with this operation's attributes, if a node may change from one to the other.
    pub(super) fn replaced_by(&self, mut new: Self) -> Result<Self> {
        ensure!(self.node_type() == new.node_type(), "the node is of another type");
        ensure!(!self.manages_memory(), hipErrorNotSupported, "a memory node cannot be changed");
        if let (Action::Run(Command::Launch(old)), Action::Run(Command::Launch(launch))) =
            (&self.action, &mut new.action)
        {
            *launch = launch.again(old.device, old.cooperative)?;
        }
        Ok(Self { hints: self.hints, cooperative: self.cooperative, ..new })
    }

    /// Whether an executable graph's node may change from this to `new`, which must keep to the same devices.
    pub(super) fn has_same_places(&self, new: &Self) -> bool {
        let device = |home| if let Home::Device(device) = home { Some(device.index) } else { None };
        let places = |operation: &Self| match &operation.action {
            Action::Run(Command::Copy(copy)) => [device(copy.dst.home), device(copy.src.home)],
            Action::Run(Command::Fill(fill)) => [device(fill.dst.home), None],
            Action::Run(Command::Launch(launch)) => [Some(launch.device.index), None],
            _ => [None; 2],
        };
        places(self) == places(new)
    }

    /// Whether `new` keeps what HIP forbids changing in one node of an executable graph: a copy's direction, and the
    /// shape of a fill of several rows.
    pub(super) fn has_same_form(&self, new: &Self) -> bool {
        match (&self.action, &new.action) {
            (Action::Run(Command::Copy(old)), Action::Run(Command::Copy(new))) => old.kind == new.kind,
            (Action::Run(Command::Fill(old)), Action::Run(Command::Fill(new))) => {
                old.extent == new.extent || old.extent.height.max(new.extent.height) == 1
            }
            _ => true,
        }
    }

    /// Its lists last until the node changes.
    pub fn kernel_parameters(&self) -> Result<hipKernelNodeParams> {
        let (Action::Run(Command::Launch(launch)), Given::Arguments(_, addresses)) = (&self.action, &*self.given)
        else {
            return Err(WRONG_TYPE);
        };
        let shape = launch.shape();
        let [grid, block] = [shape.grid, shape.block].map(|[x, y, z]| dim3 { x, y, z });
        Ok(hipKernelNodeParams {
            func: launch.function.address(),
            gridDim: grid,
            blockDim: block,
            sharedMemBytes: shape.shared_bytes as c_uint,
            kernelParams: if addresses.is_empty() { std::ptr::null_mut() } else { addresses.as_ptr().cast_mut() },
            extra: std::ptr::null_mut(),
        })
    }

    pub fn copy_parameters(&self) -> Result<hipMemcpy3DParms> {
        match (&self.action, &*self.given) {
            (_, Given::Copy(given)) => Ok(*given),
            (Action::Run(Command::Copy(copy)), _) => Ok(copy.to_runtime()),
            _ => Err(WRONG_TYPE),
        }
    }

    pub fn driver_copy_parameters(&self) -> Result<HIP_MEMCPY3D> {
        match (&self.action, &*self.given) {
            (_, Given::DriverCopy(given)) => Ok(*given),
            (Action::Run(Command::Copy(copy)), _) => Ok(copy.to_driver()),
            _ => Err(WRONG_TYPE),
        }
    }

    pub fn fill_parameters(&self) -> Result<hipMemsetParams> {
        if let Action::Run(Command::Fill(fill)) = self.action { Ok(fill.to_node()) } else { Err(WRONG_TYPE) }
    }

    pub fn host_parameters(&self) -> Result<hipHostNodeParams> {
        let Action::Run(Command::Host(call)) = self.action else { return Err(WRONG_TYPE) };
        Ok(hipHostNodeParams { fn_: Some(call.function), userData: call.data as *mut c_void })
    }

    pub fn recorded_event(&self) -> Result<hipEvent_t> {
        if let Action::Run(Command::Record(event)) = &self.action { Ok(event.handle()) } else { Err(WRONG_TYPE) }
    }

    pub fn awaited_event(&self) -> Result<hipEvent_t> {
        if let Action::Run(Command::Wait(event)) = &self.action { Ok(event.handle()) } else { Err(WRONG_TYPE) }
    }

    pub fn child_graph(&self) -> Result<hipGraph_t> {
        if let Action::Child(graph) = &self.action { Ok(graph.handle()) } else { Err(WRONG_TYPE) }
    }

    pub fn batch_parameters(&self) -> Result<hipBatchMemOpNodeParams> {
        let Given::Batch(given, entries) = &*self.given else { return Err(WRONG_TYPE) };
        Ok(hipBatchMemOpNodeParams { paramArray: entries.as_ptr().cast_mut(), ..*given })
    }

    pub fn allocation_parameters(&self) -> Result<hipMemAllocNodeParams> {
        let Action::Allocate(memory) = &self.action else { return Err(WRONG_TYPE) };
        let given = match &*self.given {
            Given::Allocation(given) => *given,
            _ => {
                let location = hipMemLocation { type_: hipMemLocationTypeDevice, id: memory.device.ordinal() };
                let pool = hipMemPoolProps { allocType: hipMemAllocationTypePinned, location, ..Default::default() };
                hipMemAllocNodeParams { poolProps: pool, bytesize: memory.size, ..Default::default() }
            }
        };
        Ok(hipMemAllocNodeParams { dptr: memory.address() as *mut c_void, ..given })
    }

    pub fn freed_address(&self) -> Result<*mut c_void> {
        if let Action::Free(memory) = &self.action { Ok(memory.address() as *mut c_void) } else { Err(WRONG_TYPE) }
    }

    pub fn attribute(&self, attribute: hipLaunchAttributeID) -> Result<hipLaunchAttributeValue> {
        let Action::Run(Command::Launch(launch)) = &self.action else { return Err(WRONG_TYPE) };
        if attribute != hipLaunchAttributeCooperative {
            return self.hints.get(attribute);
        }
        let mut value = hipLaunchAttributeValue::default();
        value.cooperative = if launch.cooperative { self.cooperative } else { 0 };
        Ok(value)
    }

    pub fn set_attribute(&mut self, attribute: hipLaunchAttributeID, value: In<hipLaunchAttributeValue>) -> Result {
        let Action::Run(Command::Launch(launch)) = &mut self.action else { return Err(WRONG_TYPE) };
        if attribute != hipLaunchAttributeCooperative {
            return self.hints.set(attribute, value);
        }
        let given = value.cast().get()?;
        *launch = launch.again(launch.device, given != 0)?;
        self.cooperative = given;
        Ok(())
    }

    pub fn copy_attributes(&mut self, from: &Self) -> Result {
        let (Action::Run(Command::Launch(launch)), Action::Run(Command::Launch(other))) =
            (&mut self.action, &from.action)
        else {
            return Err(WRONG_TYPE);
        };
        *launch = launch.again(launch.device, other.cooperative)?;
        self.hints = from.hints;
        self.cooperative = from.cooperative;
        Ok(())
    }
}
