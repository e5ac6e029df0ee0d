//! Launches.

use rosehip_abi::*;
use rosehip_core::code::{Arguments, Function, Launch, MAX_ARGUMENT_BYTES, MAX_SHARED_BYTES, Shape};
use rosehip_core::context;
use rosehip_core::runtime::Runtime;
use rosehip_core::stream::{Event, Hints, Stream};
use rosehip_core::{Error, Result, ensure};
use rosehip_entry_macro::entry;
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

/// What stands between `<<<` and `>>>`.
struct Configuration {
    grid: dim3,
    block: dim3,
    shared_bytes: usize,
    stream: hipStream_t,
    /// From `hipSetupArgument`.
    arguments: Vec<u8>,
}

thread_local! {
    /// A stack, because an argument of one launch may make another. It has no destructor, so that static destructors
    /// can still launch, and allocates only for launches nested deeper than it has room for.
    static CONFIGURATIONS: ManuallyDrop<RefCell<smallvec::SmallVec<[Configuration; 4]>>> =
        const { ManuallyDrop::new(RefCell::new(smallvec::SmallVec::new_const())) };
}

const UNCONFIGURED: &str = "no launch has been configured";

fn push(grid: dim3, block: dim3, shared_bytes: usize, stream: hipStream_t) -> hipError_t {
    let configuration = Configuration { grid, block, shared_bytes, stream, arguments: Vec::new() };
    CONFIGURATIONS.with(|stack| stack.borrow_mut().push(configuration));
    hipSuccess
}

fn pop() -> Result<Configuration> {
    CONFIGURATIONS.with(|stack| stack.borrow_mut().pop()).ok_or(Error::new(hipErrorMissingConfiguration, UNCONFIGURED))
}

/// [`Launch::new`], for a launch that goes straight to a stream.
fn prepare(
    stream: &Stream,
    function: Arc<Function>,
    shape: Shape,
    arguments: Arguments<'_>,
    cooperative: bool,
) -> Result<Launch> {
    Launch::new(function, stream.device, shape, arguments, cooperative).map_err(|error| stream.refuse_launch(error))
}

fn launch(
    stream: &Arc<Stream>,
    function: Arc<Function>,
    shape: Shape,
    arguments: Arguments<'_>,
    cooperative: bool,
) -> Result {
    stream.launch(prepare(stream, function, shape, arguments, cooperative).as_ref().map_err(Error::clone)?)
}

/// The driver API has one code for every fault in a launch's shape.
fn as_driver(error: Error) -> Error {
    if error.code == hipErrorInvalidConfiguration { error.with_code(hipErrorInvalidValue) } else { error }
}

fn between_events(stream: &Arc<Stream>, events: [hipEvent_t; 2], launch: Launch) -> Result {
    let [start, stop] = events.map(|event| (!event.is_null()).then(|| Event::get(event)).transpose());
    let (start, stop) =
        start.and_then(|start| Ok((start, stop?))).map_err(|error| error.with_code(hipErrorInvalidValue))?;
    start.map_or(Ok(()), |event| stream.record(event))?;
    stream.launch(&launch)?;
    stop.map_or(Ok(()), |event| stream.record(event))
}

/// A launch whose grid is given in threads.
fn launch_threads(
    runtime: &'static Runtime,
    (function, stream): (hipFunction_t, hipStream_t),
    threads: Shape,
    arguments: Arguments<'_>,
    events: [hipEvent_t; 2],
) -> Result {
    let (function, stream) = (Function::get(function)?, Stream::get(runtime, stream)?);
    ensure!(!threads.block.contains(&0), "the block is empty");
    // As on AMD's platform, a block shrinks to a grid that is smaller than it.
    let block: [u32; 3] = std::array::from_fn(|axis| threads.block[axis].min(threads.grid[axis].max(1)));
    if (0..3).any(|axis| !threads.grid[axis].is_multiple_of(block[axis])) {
        return Err(stream.refuse_launch(Error::loud(hipErrorNotSupported, "a grid must be a whole number of blocks")));
    }
    let shape = Shape { grid: std::array::from_fn(|axis| threads.grid[axis] / block[axis]), block, ..threads };
    between_events(&stream, events, prepare(&stream, function, shape, arguments, false).map_err(as_driver)?)
}

/// Checks a launch's attributes, and says whether they make it cooperative.
///
/// # Safety
/// They come from a caller's description of a launch.
unsafe fn is_cooperative(attributes: *const hipLaunchAttribute, count: c_uint) -> Result<bool> {
    let mut cooperative = false;
    // SAFETY: the list in a caller's description is as valid as the description is.
    for attribute in unsafe { In::new(attributes) }.slice(count as usize)? {
        match attribute.id {
            hipLaunchAttributeCooperative => cooperative = attribute.value().cast::<c_int>().get()? != 0,
            hint => Hints::new(0).set(hint, attribute.value())?,
        }
    }
    Ok(cooperative)
}

/// Begins a launch with `<<<>>>`. The compiler calls it.
#[entry]
fn __hipPushCallConfiguration(
    grid: dim3,
    block: dim3,
    #[default(0)] shared_bytes: usize,
    #[default(0)] stream: hipStream_t,
) -> hipError_t {
    push(grid, block, shared_bytes, stream)
}

/// Takes back the configuration for `hipLaunchKernel`. The compiler calls it.
#[entry(no_device)]
fn __hipPopCallConfiguration(
    grid: Out<dim3>,
    block: Out<dim3>,
    shared_bytes: Out<usize>,
    stream: Out<hipStream_t>,
) -> Result {
    let pushed = pop()?;
    grid.set(pushed.grid)
        .and(block.set(pushed.block))
        .and(shared_bytes.set(pushed.shared_bytes))
        .and(stream.set(pushed.stream))
}

/// Launches a kernel, building it first if the cache does not hold it.
#[entry(per_thread)]
fn hipLaunchKernel(
    runtime: &'static Runtime,
    kernel: *const c_void,
    grid: dim3,
    block: dim3,
    arguments: Out<*mut c_void>,
    #[default(0)] shared_bytes: usize,
    #[default(0)] stream: hipStream_t,
) -> Result {
    let (shape, arguments) = (Shape::new(grid, block, shared_bytes), Arguments::Pointers(arguments.input()));
    launch(&*Stream::get(runtime, stream)?, Function::at(kernel)?, shape, arguments, false)
}

/// Launches blocks that all run at once. There may be no more than its occupancy allows.
#[entry(per_thread)]
fn hipLaunchCooperativeKernel(
    runtime: &'static Runtime,
    kernel: *const c_void,
    grid: dim3,
    block: dim3,
    arguments: Out<*mut c_void>,
    shared_bytes: c_uint,
    #[default(0)] stream: hipStream_t,
) -> Result {
    ensure!(shared_bytes <= MAX_SHARED_BYTES, hipErrorCooperativeLaunchTooLarge, "no block has so much shared memory");
    let (shape, arguments) = (Shape::new(grid, block, shared_bytes as usize), Arguments::Pointers(arguments.input()));
    launch(&*Stream::get(runtime, stream)?, Function::at(kernel)?, shape, arguments, true)
}

/// Launches a kernel with attributes. All are hints but the one that makes it cooperative.
#[entry]
fn hipLaunchKernelExC(
    runtime: &'static Runtime,
    config: In<hipLaunchConfig_t>,
    kernel: *const c_void,
    arguments: Out<*mut c_void>,
) -> Result {
    let function = Function::at(kernel)?;
    let config = config.get()?;
    let stream = Stream::get(runtime, config.stream)?;
    let shape = Shape::new(config.gridDim, config.blockDim, config.dynamicSmemBytes);
    // SAFETY: the description is the caller's.
    let cooperative = unsafe { is_cooperative(config.attrs, config.numAttrs) }?;
    launch(&stream, function, shape, Arguments::Pointers(arguments.input()), cooperative)
}

/// `hipLaunchKernelExC`, for a module's kernel.
#[entry]
fn hipDrvLaunchKernelEx(
    runtime: &'static Runtime,
    config: In<HIP_LAUNCH_CONFIG>,
    function: hipFunction_t,
    arguments: Out<*mut c_void>,
    extra: Out<*mut c_void>,
) -> Result {
    let config = config.get()?;
    let stream = Stream::get(runtime, config.hStream)?;
    let shape = Shape {
        grid: [config.gridDimX, config.gridDimY, config.gridDimZ],
        block: [config.blockDimX, config.blockDimY, config.blockDimZ],
        shared_bytes: config.sharedMemBytes as usize,
    };
    // SAFETY: the description is the caller's.
    let cooperative = unsafe { is_cooperative(config.attrs, config.numAttrs) }?;
    let arguments = Arguments::either(arguments.input(), extra.input())?;
    launch(&stream, Function::get(function)?, shape, arguments, cooperative).map_err(as_driver)
}

/// Launches a kernel between two events, either of which may be null.
#[entry]
fn hipExtLaunchKernel(
    runtime: &'static Runtime,
    kernel: *const c_void,
    grid: dim3,
    block: dim3,
    arguments: Out<*mut c_void>,
    shared_bytes: usize,
    stream: hipStream_t,
    start: hipEvent_t,
    stop: hipEvent_t,
    _flags: c_int,
) -> Result {
    let (shape, arguments) = (Shape::new(grid, block, shared_bytes), Arguments::Pointers(arguments.input()));
    let stream = Stream::get(runtime, stream)?;
    between_events(&stream, [start, stop], prepare(&stream, Function::at(kernel)?, shape, arguments, false)?)
}

/// Launches a kernel on each of several devices. Unless flags say otherwise, it waits before and after.
#[entry]
fn hipExtLaunchMultiKernelMultiDevice(
    runtime: &'static Runtime,
    launches: Out<hipLaunchParams>,
    count: c_int,
    flags: c_uint,
) -> Result {
    let waits = hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync;
    ensure!(
        (1..=runtime.devices.len() as c_int).contains(&count) && flags & !waits == 0,
        "the count or the flags are not valid"
    );
    let mut ready: Vec<(Arc<Stream>, Launch)> = Vec::new();
    for given in launches.input().slice(count as usize)? {
        let stream = Stream::get(runtime, given.stream)?;
        let distinct = ready.iter().all(|(earlier, _)| earlier.device != stream.device);
        ensure!(distinct, hipErrorInvalidDevice, "two launches are on one device");
        let shape = Shape::new(given.gridDim, given.blockDim, given.sharedMem);
        // SAFETY: the list in a caller's description is as valid as the description is.
        let arguments = Arguments::Pointers(unsafe { In::new(given.args) });
        ready.push((Arc::clone(&stream), prepare(&stream, Function::at(given.func)?, shape, arguments, false)?));
    }
    let wait_unless = |flag: c_uint| {
        ready
            .iter()
            .filter(|_| flags & flag == 0)
            .try_for_each(|(stream, _)| context::after_wait(stream.device, stream.synchronize()))
    };
    wait_unless(hipCooperativeLaunchMultiDeviceNoPreSync)?;
    ready.iter().try_for_each(|(stream, launch)| stream.launch(launch))?;
    wait_unless(hipCooperativeLaunchMultiDeviceNoPostSync)
}

/// Launches a module's kernel, with its arguments by address or in one buffer.
#[entry]
fn hipModuleLaunchKernel(
    runtime: &'static Runtime,
    function: hipFunction_t,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    shared_bytes: c_uint,
    stream: hipStream_t,
    arguments: Out<*mut c_void>,
    extra: Out<*mut c_void>,
) -> Result {
    let shape = Shape {
        grid: [grid_x, grid_y, grid_z],
        block: [block_x, block_y, block_z],
        shared_bytes: shared_bytes as usize,
    };
    let arguments = Arguments::either(arguments.input(), extra.input())?;
    launch(&*Stream::get(runtime, stream)?, Function::get(function)?, shape, arguments, false).map_err(as_driver)
}

/// `hipLaunchCooperativeKernel`, for a module's kernel.
#[entry]
fn hipModuleLaunchCooperativeKernel(
    runtime: &'static Runtime,
    function: hipFunction_t,
    grid_x: c_uint,
    grid_y: c_uint,
    grid_z: c_uint,
    block_x: c_uint,
    block_y: c_uint,
    block_z: c_uint,
    shared_bytes: c_uint,
    stream: hipStream_t,
    arguments: Out<*mut c_void>,
) -> Result {
    let shape = Shape {
        grid: [grid_x, grid_y, grid_z],
        block: [block_x, block_y, block_z],
        shared_bytes: shared_bytes as usize,
    };
    let arguments = Arguments::Pointers(arguments.input());
    launch(&*Stream::get(runtime, stream)?, Function::get(function)?, shape, arguments, true).map_err(as_driver)
}

/// Launches a module's kernel between two events. The grid is in threads, and must be whole blocks.
#[entry]
fn hipExtModuleLaunchKernel(
    runtime: &'static Runtime,
    function: hipFunction_t,
    threads_x: u32,
    threads_y: u32,
    threads_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: usize,
    stream: hipStream_t,
    arguments: Out<*mut c_void>,
    extra: Out<*mut c_void>,
    #[default(NULL)] start: hipEvent_t,
    #[default(NULL)] stop: hipEvent_t,
    #[default(0)] _flags: u32,
) -> Result {
    let threads = Shape { grid: [threads_x, threads_y, threads_z], block: [block_x, block_y, block_z], shared_bytes };
    let arguments = Arguments::either(arguments.input(), extra.input())?;
    launch_threads(runtime, (function, stream), threads, arguments, [start, stop])
}

/// An older name for `hipExtModuleLaunchKernel`.
#[entry]
fn hipHccModuleLaunchKernel(
    runtime: &'static Runtime,
    function: hipFunction_t,
    threads_x: u32,
    threads_y: u32,
    threads_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: usize,
    stream: hipStream_t,
    arguments: Out<*mut c_void>,
    extra: Out<*mut c_void>,
    #[default(NULL)] start: hipEvent_t,
    #[default(NULL)] stop: hipEvent_t,
) -> Result {
    let threads = Shape { grid: [threads_x, threads_y, threads_z], block: [block_x, block_y, block_z], shared_bytes };
    let arguments = Arguments::either(arguments.input(), extra.input())?;
    launch_threads(runtime, (function, stream), threads, arguments, [start, stop])
}

/// Begins a launch that `hipLaunchByPtr` ends.
#[entry]
fn hipConfigureCall(
    grid: dim3,
    block: dim3,
    #[default(0)] shared_bytes: usize,
    #[default(0)] stream: hipStream_t,
) -> hipError_t {
    push(grid, block, shared_bytes, stream)
}

/// Adds an argument to the launch that `hipConfigureCall` began.
#[entry]
fn hipSetupArgument(value: In<c_void>, size: usize, offset: usize) -> Result {
    let value = value.cast::<u8>().slice(size)?;
    ensure!(offset.saturating_add(size) <= MAX_ARGUMENT_BYTES as usize, "the arguments are too large");
    CONFIGURATIONS.with(|stack| {
        let mut stack = stack.borrow_mut();
        let arguments = &mut stack.last_mut().ok_or(Error::new(hipErrorMissingConfiguration, UNCONFIGURED))?.arguments;
        arguments.resize(arguments.len().max(offset + size), 0);
        arguments[offset..][..size].copy_from_slice(value);
        Ok(())
    })
}

/// Launches a kernel as `hipConfigureCall` and `hipSetupArgument` described.
#[entry]
fn hipLaunchByPtr(runtime: &'static Runtime, kernel: *const c_void) -> Result {
    let Configuration { grid, block, shared_bytes, stream, arguments } = pop()?;
    let shape = Shape::new(grid, block, shared_bytes);
    launch(&*Stream::get(runtime, stream)?, Function::at(kernel)?, shape, Arguments::Packed(&arguments), false)
}

#[entry(unsupported = "a grid cannot span devices")]
fn hipLaunchCooperativeKernelMultiDevice(
    runtime: &'static Runtime,
    launches: Out<hipLaunchParams>,
    count: c_int,
    _flags: c_uint,
) -> Result {
    let given = launches.input().slice(count.try_into().unwrap_or(0)).unwrap_or_default();
    refuse_across_devices(runtime, given.iter().map(|launch| launch.stream))
}

#[entry(unsupported = "a grid cannot span devices")]
fn hipModuleLaunchCooperativeKernelMultiDevice(
    runtime: &'static Runtime,
    launches: Out<hipFunctionLaunchParams>,
    count: c_uint,
    _flags: c_uint,
) -> Result {
    let given = launches.input().slice(count as usize).unwrap_or_default();
    refuse_across_devices(runtime, given.iter().map(|launch| launch.hStream))
}

fn refuse_across_devices(runtime: &'static Runtime, streams: impl Iterator<Item = hipStream_t>) -> Result {
    let streams = streams.take(runtime.devices.len()).filter_map(|handle| Stream::get(runtime, handle).ok());
    let refusal = Error::loud(hipErrorNotSupported, "a grid cannot span devices");
    Err(streams.fold(refusal, |refusal, stream| stream.refuse_launch(refusal)))
}
