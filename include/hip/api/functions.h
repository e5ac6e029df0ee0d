// Generated from hiprt by `ROSEHIP_UPDATE=1 cargo test -p rosehip-runtime`.
// clang-format off
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Starts the runtime, which any other call would also do.
hipError_t hipInit(unsigned int flags);

// Gives the release of HIP that Rosehip provides. It needs no device.
hipError_t hipDriverGetVersion(int *version);

// Gives the release of HIP that Rosehip provides. It needs no device.
hipError_t hipRuntimeGetVersion(int *version);

// Counts the visible devices. With none, it gives zero and returns `hipErrorNoDevice`.
hipError_t hipGetDeviceCount(int *count);

// Gives the device of an ordinal, which is the same number.
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal);

// Gives the calling thread's device.
hipError_t hipGetDevice(int *device);

// Chooses the calling thread's device.
hipError_t hipSetDevice(int device);

// Makes the first of a list of devices the calling thread's.
hipError_t hipSetValidDevices(int *devices, int count);

// Gives the device that best meets a version, a count of compute units and a size of memory.
hipError_t hipChooseDeviceR0600(int *device, const hipDeviceProp_tR0600 *wanted);

// `hipChooseDevice`, with the properties of HIP 5.
hipError_t hipChooseDeviceR0000(int *device, const hipDeviceProp_tR0000 *wanted);

// Describes a device.
hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device);

// `hipGetDeviceProperties`, with the properties of HIP 5.
hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *properties, int device);

// Gives one of a device's properties.
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);

// Gives 10.3, or 9.0 with 64 lanes: the version of the AMD family that Rosehip stands in for.
hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device);

// Gives as much of a device's name as fits.
hipError_t hipDeviceGetName(char *name, int room, hipDevice_t device);

// Gives the driver's identifier for a device, or else one made from its name and driver.
hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device);

// Gives the size of a device's memory.
hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);

// Gives a device's place on the PCI bus. One that has none is in domain `ffff`.
hipError_t hipDeviceGetPCIBusId(char *text, int room, int device);

// Finds a device by its place on the PCI bus.
hipError_t hipDeviceGetByPCIBusId(int *device, const char *text);

// Waits for all the work on the current device, and delivers what it printed.
hipError_t hipDeviceSynchronize(void);

// Frees the current device's memory, streams and textures, and gives its variables their initial values.
hipError_t hipDeviceReset(void);

// Gives the size of a thread's stack, the `printf` buffer or the heap.
hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit);

// Sets the size of a thread's stack, the `printf` buffer, or the heap before a kernel uses that.
hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);

// Gives the current device's flags.
hipError_t hipGetDeviceFlags(unsigned int *flags);

// Remembers the current device's flags. The driver decides how the host waits.
hipError_t hipSetDeviceFlags(unsigned int flags);

// Gives the current device's cache preference.
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config);

// Remembers a cache preference, which is a hint.
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config);

// Gives the current device's size of shared memory banks.
hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config);

// Checks a size of shared memory banks, which stays at four bytes as on AMD's GPUs.
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config);

// Says whether a device's kernels can use another's memory, as CPU devices can.
hipError_t hipDeviceCanAccessPeer(int *answer, int device, int peer);

// Lets the current device's kernels use another device's memory.
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned int flags);

// Undoes `hipDeviceEnablePeerAccess`.
hipError_t hipDeviceDisablePeerAccess(int peer);

// Describes the link between two devices.
hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute, int source, int destination);

// Not supported: links are described in the terms of AMD's hardware.
hipError_t hipExtGetLinkTypeAndHopCount(int device1, int device2, uint32_t *linktype, uint32_t *hopcount);

// Gives the most texels that a texture over linear memory may have.
hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t *width, const hipChannelFormatDesc *channels, int device);

// Pushes a device's context onto the calling thread's stack.
hipError_t hipCtxCreate(hipCtx_t *context, unsigned int flags, hipDevice_t device);

// Pops a context if it is current. The device's memory stays.
hipError_t hipCtxDestroy(hipCtx_t context);

// Makes a context current, above the one that was.
hipError_t hipCtxPushCurrent(hipCtx_t context);

// Returns to the context that was current before the last push.
hipError_t hipCtxPopCurrent(hipCtx_t *context);

// Replaces the current context, or with null, pops it.
hipError_t hipCtxSetCurrent(hipCtx_t context);

// Gives the current device's context.
hipError_t hipCtxGetCurrent(hipCtx_t *context);

// Gives the current context's device.
hipError_t hipCtxGetDevice(hipDevice_t *device);

// Gives the release of HIP that Rosehip provides.
hipError_t hipCtxGetApiVersion(hipCtx_t context, unsigned int *version);

// Gives the current context's cache preference.
hipError_t hipCtxGetCacheConfig(hipFuncCache_t *config);

// Remembers a cache preference, which is a hint.
hipError_t hipCtxSetCacheConfig(hipFuncCache_t config);

// Gives the current context's size of shared memory banks.
hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *config);

// Checks a size of shared memory banks, which stays at four bytes.
hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config);

// Waits for all the work in the current context.
hipError_t hipCtxSynchronize(void);

// Gives the current context's flags.
hipError_t hipCtxGetFlags(unsigned int *flags);

// Lets the current context's kernels use another's memory.
hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned int flags);

// Undoes `hipCtxEnablePeerAccess`.
hipError_t hipCtxDisablePeerAccess(hipCtx_t peer);

// Gives a device's context, which lasts as long as the process.
hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device);

// Ends a use of a device's context.
hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device);

// `hipDeviceReset`, for any device.
hipError_t hipDevicePrimaryCtxReset(hipDevice_t device);

// `hipSetDeviceFlags`, for any device.
hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned int flags);

// Gives a device's flags, and whether it has been used.
hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned int *flags, int *active);

// Returns the calling thread's last error, which stays until this call clears it.
hipError_t hipGetLastError(void);

// Returns the calling thread's last error, and leaves it.
hipError_t hipPeekAtLastError(void);

// Returns the result of the calling thread's latest call, and clears the last error.
hipError_t hipExtGetLastError(void);

// Returns an error's name.
const char *hipGetErrorName(hipError_t error);

// Returns a few words about an error.
const char *hipGetErrorString(hipError_t error);

// Gives an error's name.
hipError_t hipDrvGetErrorName(hipError_t error, const char **name);

// Gives a few words about an error.
hipError_t hipDrvGetErrorString(hipError_t error, const char **text);

// Makes a stream that is ordered with the null stream.
hipError_t hipStreamCreate(hipStream_t *stream);

// Makes a stream, which `hipStreamNonBlocking` frees from the null stream's order.
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags);

// Makes a stream with a priority, which is a hint to the driver.
hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned int flags, int priority);

// Gives the range of priorities, from 1 to the most urgent, -1.
hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);

// Gives a bit for each compute unit, since every stream uses them all.
hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t *mask);

// Makes a stream. The mask is a hint that no driver takes, so the stream uses every compute unit.
hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask);

// Waits for a stream's work, and destroys it.
hipError_t hipStreamDestroy(hipStream_t stream);

// Returns `hipErrorNotReady` unless all of a stream's work is complete.
hipError_t hipStreamQuery(hipStream_t stream);
hipError_t hipStreamQuery_spt(hipStream_t stream);

// Waits for a stream's work, and delivers what it printed.
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipStreamSynchronize_spt(hipStream_t stream);

// Makes a stream's later work wait for an event, which may be on another device.
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned int flags __ROSEHIP_DEFAULT(0));
hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned int flags __ROSEHIP_DEFAULT(0));

// Gives a stream's flags.
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned int *flags);
hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned int *flags);

// Gives a stream's priority.
hipError_t hipStreamGetPriority(hipStream_t stream, int *priority);
hipError_t hipStreamGetPriority_spt(hipStream_t stream, int *priority);

// Gives a number that no other stream of the process has had.
hipError_t hipStreamGetId(hipStream_t stream, unsigned long long *identifier);

// Gives one of a stream's attributes.
hipError_t hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID attribute, hipLaunchAttributeValue *value);

// Remembers one of a stream's attributes, all of which are hints.
hipError_t hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID attribute, const hipLaunchAttributeValue *value);

// Gives a stream another's attributes.
hipError_t hipStreamCopyAttributes(hipStream_t stream, hipStream_t from);

// Gives a stream's device.
hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device);

// Returns a stream's device, or -1.
int hipGetStreamDeviceId(hipStream_t stream);

// Calls a function on another thread, in stream order.
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned int flags);
hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback, void *data, unsigned int flags);

// Calls a function on another thread, in stream order. It can be captured.
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *data);
hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void *data);

// Writes a 32-bit word in stream order.
hipError_t hipStreamWriteValue32(hipStream_t stream, void *address, uint32_t value, unsigned int flags);

// Writes a 64-bit word in stream order.
hipError_t hipStreamWriteValue64(hipStream_t stream, void *address, uint64_t value, unsigned int flags);

// Makes a stream wait until a 32-bit word meets a condition.
hipError_t hipStreamWaitValue32(hipStream_t stream, void *address, uint32_t value, unsigned int condition, uint32_t mask __ROSEHIP_DEFAULT(0xFFFFFFFF));

// Makes a stream wait until a 64-bit word meets a condition.
hipError_t hipStreamWaitValue64(hipStream_t stream, void *address, uint64_t value, unsigned int condition, uint64_t mask __ROSEHIP_DEFAULT(0xFFFFFFFFFFFFFFFF));

// Enqueues several writes of words and waits for them.
hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned int count, hipStreamBatchMemOpParams *operations, unsigned int flags);

// Makes an event on the current device.
hipError_t hipEventCreate(hipEvent_t *event);

// Makes an event with flags, such as `hipEventDisableTiming`.
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned int flags);

// Destroys an event. Work that waits for it is not affected.
hipError_t hipEventDestroy(hipEvent_t event);

// Makes an event stand for a stream's work so far.
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream __ROSEHIP_DEFAULT(0));

// `hipEventRecord`. In a capture, `hipEventRecordExternal` adds a node that records the event.
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream __ROSEHIP_DEFAULT(0), unsigned int flags __ROSEHIP_DEFAULT(0));

// Returns `hipErrorNotReady` unless an event's work is complete.
hipError_t hipEventQuery(hipEvent_t event);

// Waits for an event's work.
hipError_t hipEventSynchronize(hipEvent_t event);

// Gives the time between two events, by the device's clock.
hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop);

// Allocates device memory, aligned to 256 bytes.
hipError_t hipMalloc(void **pointer, size_t size);

// Allocates device memory. Fine-grained and signal memory is pinned, so the host can use it too.
hipError_t hipExtMallocWithFlags(void **pointer, size_t size, unsigned int flags);

// Allocates rows, each aligned to 256 bytes.
hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height);

// `hipMallocPitch`, for elements of 4, 8 or 16 bytes.
hipError_t hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch, size_t width, size_t height, unsigned int element_bytes);

// Allocates slices of aligned rows.
hipError_t hipMalloc3D(hipPitchedPtr *pointer, hipExtent extent);

// Allocates memory that the host and the device share.
hipError_t hipMallocManaged(void **pointer, size_t size, unsigned int flags __ROSEHIP_DEFAULT(hipMemAttachGlobal));

// Allocates pinned memory, which kernels can use at the same address.
hipError_t hipHostMalloc(void **pointer, size_t size, unsigned int flags);

// Another name for `hipHostMalloc`.
hipError_t hipHostAlloc(void **pointer, size_t size, unsigned int flags);

// `hipHostMalloc` with no flags.
hipError_t hipMallocHost(void **pointer, size_t size);

// `hipHostMalloc` with no flags.
hipError_t hipMemAllocHost(void **pointer, size_t size);

// Waits for the devices, and frees memory of any kind.
hipError_t hipFree(void *pointer);

// Waits for the devices, and frees pinned memory.
hipError_t hipHostFree(void *pointer);

// Another name for `hipHostFree`.
hipError_t hipFreeHost(void *pointer);

// Lets copies use a program's own memory in place. On a CPU device, kernels can use it too.
hipError_t hipHostRegister(void *pointer, size_t size, unsigned int flags);

// Waits for the devices, and undoes `hipHostRegister`.
hipError_t hipHostUnregister(void *pointer);

// Gives the address by which kernels reach pinned or registered memory, which is the same.
hipError_t hipHostGetDevicePointer(void **device_pointer, void *host_pointer, unsigned int flags);

// Gives the flags of pinned or registered memory.
hipError_t hipHostGetFlags(unsigned int *flags, void *pointer);

// Gives the current device's memory, and how much of it this process has not allocated.
hipError_t hipMemGetInfo(size_t *free, size_t *total);

// Gives the size of the allocation that holds an address.
hipError_t hipMemPtrGetInfo(void *pointer, size_t *size);

// Gives the start and size of the allocation that holds an address.
hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size, hipDeviceptr_t pointer);

// Gives a variable's address on the current device.
hipError_t hipGetSymbolAddress(void **address, const void *symbol);

// Gives a device variable's size.
hipError_t hipGetSymbolSize(size_t *size, const void *symbol);

// Describes the memory at an address, which may be unregistered.
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer);

// Gives one attribute of the memory at an address.
hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute, hipDeviceptr_t pointer);

// Gives several attributes of the memory at an address. One that it lacks is zero.
hipError_t hipDrvPointerGetAttributes(unsigned int count, hipPointer_attribute *attributes, void **values, hipDeviceptr_t pointer);

// With `HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS`, makes synchronous copies and fills of an allocation always wait.
hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute, hipDeviceptr_t pointer);

// Remembers advice about pages of managed memory.
hipError_t hipMemAdvise(const void *pointer, size_t size, hipMemoryAdvise advice, int device);

// Remembers where pages of managed memory are wanted. The driver moves them when they are used.
hipError_t hipMemPrefetchAsync(const void *pointer, size_t size, int device, hipStream_t stream __ROSEHIP_DEFAULT(0));

// `hipMemAdvise`, with a location.
hipError_t hipMemAdvise_v2(const void *pointer, size_t size, hipMemoryAdvise advice, hipMemLocation location);

// `hipMemPrefetchAsync`, with a location.
hipError_t hipMemPrefetchAsync_v2(const void *pointer, size_t size, hipMemLocation location, unsigned int flags, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Gives the advice that holds for a whole range of managed memory.
hipError_t hipMemRangeGetAttribute(void *value, size_t bytes, hipMemRangeAttribute attribute, const void *pointer, size_t size);

// `hipMemRangeGetAttribute`, for several attributes.
hipError_t hipMemRangeGetAttributes(void **values, size_t *sizes, hipMemRangeAttribute *attributes, size_t count, const void *pointer, size_t size);

// Checks an attachment of managed memory, which stays visible to every stream.
hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *pointer, size_t size __ROSEHIP_DEFAULT(0), unsigned int flags __ROSEHIP_DEFAULT(hipMemAttachSingle));

// Copies memory. It waits, unless both ends are on the current device.
hipError_t hipMemcpy(void *dst, const void *src, size_t size, hipMemcpyKind kind);
hipError_t hipMemcpy_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind);

// Copies memory in stream order. Pageable memory is read, or written, before it returns.
hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemcpyAsync_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies memory in stream order, and waits.
hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind, hipStream_t stream);

// Copies to a device.
hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size);

// Copies from a device.
hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size);

// Copies within or between devices.
hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size);

// Copies to a device in stream order.
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size, hipStream_t stream);

// Copies from a device in stream order.
hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size, hipStream_t stream);

// Copies within or between devices in stream order.
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size, hipStream_t stream);

// Copies between devices, through the host if neither reaches the other.
hipError_t hipMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t size);

// `hipMemcpyPeer`, in stream order.
hipError_t hipMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device, size_t size, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies into a device variable.
hipError_t hipMemcpyToSymbol(const void *symbol, const void *src, size_t size, size_t offset __ROSEHIP_DEFAULT(0), hipMemcpyKind kind __ROSEHIP_DEFAULT(hipMemcpyHostToDevice));
hipError_t hipMemcpyToSymbol_spt(const void *symbol, const void *src, size_t size, size_t offset __ROSEHIP_DEFAULT(0), hipMemcpyKind kind __ROSEHIP_DEFAULT(hipMemcpyHostToDevice));

// Copies out of a device variable.
hipError_t hipMemcpyFromSymbol(void *dst, const void *symbol, size_t size, size_t offset __ROSEHIP_DEFAULT(0), hipMemcpyKind kind __ROSEHIP_DEFAULT(hipMemcpyDeviceToHost));
hipError_t hipMemcpyFromSymbol_spt(void *dst, const void *symbol, size_t size, size_t offset __ROSEHIP_DEFAULT(0), hipMemcpyKind kind __ROSEHIP_DEFAULT(hipMemcpyDeviceToHost));

// Copies into a variable on a stream's device, in stream order.
hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *src, size_t size, size_t offset, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemcpyToSymbolAsync_spt(const void *symbol, const void *src, size_t size, size_t offset, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies out of a variable on a stream's device, in stream order.
hipError_t hipMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemcpyFromSymbolAsync_spt(void *dst, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies rows.
hipError_t hipMemcpy2D(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2D_spt(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t height, hipMemcpyKind kind);

// Copies rows in stream order.
hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemcpy2DAsync_spt(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies rows into an array.
hipError_t hipMemcpy2DToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t pitch, size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DToArray_spt(hipArray_t dst, size_t x, size_t y, const void *src, size_t pitch, size_t width, size_t height, hipMemcpyKind kind);

// Copies rows into an array in stream order.
hipError_t hipMemcpy2DToArrayAsync(hipArray_t dst, size_t x, size_t y, const void *src, size_t pitch, size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemcpy2DToArrayAsync_spt(hipArray_t dst, size_t x, size_t y, const void *src, size_t pitch, size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies rows out of an array.
hipError_t hipMemcpy2DFromArray(void *dst, size_t pitch, hipArray_const_t src, size_t x, size_t y, size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DFromArray_spt(void *dst, size_t pitch, hipArray_const_t src, size_t x, size_t y, size_t width, size_t height, hipMemcpyKind kind);

// Copies rows out of an array in stream order.
hipError_t hipMemcpy2DFromArrayAsync(void *dst, size_t pitch, hipArray_const_t src, size_t x, size_t y, size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemcpy2DFromArrayAsync_spt(void *dst, size_t pitch, hipArray_const_t src, size_t x, size_t y, size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies rows between arrays.
hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dst_x, size_t dst_y, hipArray_const_t src, size_t src_x, size_t src_y, size_t width, size_t height, hipMemcpyKind kind);

// Copies bytes into an array, from each row on to the next.
hipError_t hipMemcpyToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t size, hipMemcpyKind kind);

// Copies bytes out of an array, from each row on to the next.
hipError_t hipMemcpyFromArray(void *dst, hipArray_const_t src, size_t x, size_t y, size_t size, hipMemcpyKind kind);
hipError_t hipMemcpyFromArray_spt(void *dst, hipArray_const_t src, size_t x, size_t y, size_t size, hipMemcpyKind kind);

// Copies from the host into a 1-D array.
hipError_t hipMemcpyHtoA(hipArray_t dst, size_t offset, const void *src, size_t size);

// Copies from a 1-D array to the host.
hipError_t hipMemcpyAtoH(void *dst, hipArray_t src, size_t offset, size_t size);

// Copies device memory into a 1-D array.
hipError_t hipMemcpyDtoA(hipArray_t dst, size_t offset, hipDeviceptr_t src, size_t size);

// Copies from a 1-D array to device memory.
hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t src, size_t offset, size_t size);

// Copies between 1-D arrays.
hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dst_offset, hipArray_t src, size_t src_offset, size_t size);

// `hipMemcpyHtoA`, in stream order.
hipError_t hipMemcpyHtoAAsync(hipArray_t dst, size_t offset, const void *src, size_t size, hipStream_t stream);

// `hipMemcpyAtoH`, in stream order.
hipError_t hipMemcpyAtoHAsync(void *dst, hipArray_t src, size_t offset, size_t size, hipStream_t stream);

// Copies rows, as the driver API describes them.
hipError_t hipMemcpyParam2D(const hip_Memcpy2D *copy);

// Another name for `hipMemcpyParam2D`, which needs no alignment.
hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *copy);

// `hipMemcpyParam2D`, in stream order.
hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *copy, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies a box between memory and arrays.
hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy);
hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms *copy);

// `hipMemcpy3D`, in stream order.
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms *copy, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies a box between devices.
hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *copy);

// `hipMemcpy3DPeer`, in stream order.
hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *copy, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies a box, as the driver API describes it.
hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *copy);

// `hipDrvMemcpy3D`, in stream order.
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t stream);

// Makes several copies in stream order. Each set of attributes holds from the copy that its index names.
hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes, size_t count, hipMemcpyAttributes *attributes, size_t *starts, size_t attribute_count, size_t *failed, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Copies several boxes in stream order.
hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp *copies, size_t *failed, unsigned long long flags, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets bytes to the low byte of a value. It waits, unless the memory is the current device's.
hipError_t hipMemset(void *dst, int value, size_t size);
hipError_t hipMemset_spt(void *dst, int value, size_t size);

// Sets bytes in stream order.
hipError_t hipMemsetAsync(void *dst, int value, size_t size, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemsetAsync_spt(void *dst, int value, size_t size, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets bytes.
hipError_t hipMemsetD8(hipDeviceptr_t dst, uint8_t value, size_t count);

// Sets bytes in stream order.
hipError_t hipMemsetD8Async(hipDeviceptr_t dst, uint8_t value, size_t count, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets 16-bit words.
hipError_t hipMemsetD16(hipDeviceptr_t dst, uint16_t value, size_t count);

// Sets 16-bit words in stream order.
hipError_t hipMemsetD16Async(hipDeviceptr_t dst, uint16_t value, size_t count, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets 32-bit words.
hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count);

// Sets 32-bit words in stream order.
hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets the bytes of rows.
hipError_t hipMemset2D(void *dst, size_t pitch, int value, size_t width, size_t height);
hipError_t hipMemset2D_spt(void *dst, size_t pitch, int value, size_t width, size_t height);

// Sets the bytes of rows in stream order.
hipError_t hipMemset2DAsync(void *dst, size_t pitch, int value, size_t width, size_t height, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemset2DAsync_spt(void *dst, size_t pitch, int value, size_t width, size_t height, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets rows of bytes.
hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, uint8_t value, size_t width, size_t height);

// Sets rows of bytes in stream order.
hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch, uint8_t value, size_t width, size_t height, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets rows of 16-bit words.
hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch, uint16_t value, size_t width, size_t height);

// Sets rows of 16-bit words in stream order.
hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch, uint16_t value, size_t width, size_t height, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets rows of 32-bit words.
hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height);

// Sets rows of 32-bit words in stream order.
hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Sets the bytes of a box.
hipError_t hipMemset3D(hipPitchedPtr dst, int value, hipExtent extent);
hipError_t hipMemset3D_spt(hipPitchedPtr dst, int value, hipExtent extent);

// Sets the bytes of a box in stream order.
hipError_t hipMemset3DAsync(hipPitchedPtr dst, int value, hipExtent extent, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipMemset3DAsync_spt(hipPitchedPtr dst, int value, hipExtent extent, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Describes the channels of an element, by the bits in each.
hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind);

// Allocates an array of one or two dimensions.
hipError_t hipMallocArray(hipArray_t *array, const hipChannelFormatDesc *channels, size_t width, size_t height __ROSEHIP_DEFAULT(0), unsigned int flags __ROSEHIP_DEFAULT(hipArrayDefault));

// Allocates an array of any shape.
hipError_t hipMalloc3DArray(hipArray_t *array, const hipChannelFormatDesc *channels, hipExtent extent, unsigned int flags);

// `hipMallocArray`, as the driver API describes it.
hipError_t hipArrayCreate(hipArray_t *array, const HIP_ARRAY_DESCRIPTOR *descriptor);

// `hipMalloc3DArray`, as the driver API describes it.
hipError_t hipArray3DCreate(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *descriptor);

// Waits for the devices, and frees an array.
hipError_t hipFreeArray(hipArray_t array);

// Another name for `hipFreeArray`.
hipError_t hipArrayDestroy(hipArray_t array);

// Gives an array's format, extent and flags.
hipError_t hipArrayGetInfo(hipChannelFormatDesc *channels, hipExtent *extent, unsigned int *flags, hipArray_t array);

// Describes an array of one or two dimensions.
hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *descriptor, hipArray_t array);

// Describes an array.
hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *descriptor, hipArray_t array);

// Gives an array's format.
hipError_t hipGetChannelDesc(hipChannelFormatDesc *channels, hipArray_const_t array);

// Allocates an array with mipmap levels.
hipError_t hipMallocMipmappedArray(hipMipmappedArray_t *mipmap, const hipChannelFormatDesc *channels, hipExtent extent, unsigned int levels, unsigned int flags __ROSEHIP_DEFAULT(0));

// `hipMallocMipmappedArray`, as the driver API describes it.
hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t *mipmap, HIP_ARRAY3D_DESCRIPTOR *descriptor, unsigned int levels);

// Gives one level of a mipmap as an array.
hipError_t hipGetMipmappedArrayLevel(hipArray_t *array, hipMipmappedArray_const_t mipmap, unsigned int level);

// Another name for `hipGetMipmappedArrayLevel`.
hipError_t hipMipmappedArrayGetLevel(hipArray_t *array, hipMipmappedArray_t mipmap, unsigned int level);

// Waits for the devices, and frees a mipmap with its levels.
hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap);

// Another name for `hipFreeMipmappedArray`.
hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmap);

// Allocates from the current pool of a stream's device.
hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t stream);

// Allocates from a pool.
hipError_t hipMallocFromPoolAsync(void **pointer, size_t size, hipMemPool_t pool, hipStream_t stream);

// Frees memory after a stream's earlier work, without waiting.
hipError_t hipFreeAsync(void *pointer, hipStream_t stream);

// Makes a pool.
hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties);

// Destroys a pool. Its live allocations stay valid.
hipError_t hipMemPoolDestroy(hipMemPool_t pool);

// Releases a pool's idle memory, down to a number of bytes.
hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t keep);

// Gives one of a pool's rules or figures.
hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value);

// Sets a rule for reuse or the release threshold, or clears a high mark.
hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value);

// Gives a device's access to a pool.
hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t pool, hipMemLocation *location);

// Gives peer devices access to a pool.
hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *list, size_t count);

// Gives a device's default pool.
hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device);

// Gives the pool that `hipMallocAsync` uses on a device.
hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device);

// Chooses the pool that `hipMallocAsync` uses on a device.
hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool);

// Gives the size of a page.
hipError_t hipMemGetAllocationGranularity(size_t *granularity, const hipMemAllocationProp *properties, hipMemAllocationGranularity_flags option);

// Reserves a range of addresses, for the memory of the current device's driver.
hipError_t hipMemAddressReserve(void **pointer, size_t size, size_t alignment, void *hint, unsigned long long flags);

// Frees a reserved range that has nothing mapped.
hipError_t hipMemAddressFree(void *pointer, size_t size);

// Makes physical memory, which has no address yet.
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size, const hipMemAllocationProp *properties, unsigned long long flags);

// Releases physical memory, which lasts until it is also unmapped.
hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle);

// Gives the physical memory that is mapped at an address, to be released again.
hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t *handle, void *pointer);

// Describes physical memory.
hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *properties, hipMemGenericAllocationHandle_t handle);

// Maps physical memory into a reserved range, with no access yet.
hipError_t hipMemMap(void *pointer, size_t size, size_t offset, hipMemGenericAllocationHandle_t handle, unsigned long long flags);

// Waits for the devices, and removes whole mappings.
hipError_t hipMemUnmap(void *pointer, size_t size);

// Gives devices access to whole mappings.
hipError_t hipMemSetAccess(void *pointer, size_t size, const hipMemAccessDesc *list, size_t count);

// Gives a device's access to a mapped address.
hipError_t hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *pointer);

// Gives a file descriptor through which another process can map a CPU device's physical memory.
hipError_t hipMemExportToShareableHandle(void *descriptor, hipMemGenericAllocationHandle_t handle, hipMemAllocationHandleType handle_type, unsigned long long flags);

// Takes in physical memory by a file descriptor, which is passed as a pointer's value.
hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *handle, void *descriptor, hipMemAllocationHandleType handle_type);

// Not supported: there are no sparse arrays.
hipError_t hipMemMapArrayAsync(hipArrayMapInfo *map_info_list, unsigned int count, hipStream_t stream);

// Not supported: a range of addresses cannot become a dma-buf.
hipError_t hipMemGetHandleForAddressRange(void *handle, hipDeviceptr_t pointer, size_t size, hipMemRangeHandleType handle_type, unsigned long long flags);

// Begins a launch with `<<<>>>`. The compiler calls it.
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes __ROSEHIP_DEFAULT(0), hipStream_t stream __ROSEHIP_DEFAULT(0));

// Takes back the configuration for `hipLaunchKernel`. The compiler calls it.
hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, hipStream_t *stream);

// Launches a kernel, building it first if the cache does not hold it.
hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes __ROSEHIP_DEFAULT(0), hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipLaunchKernel_spt(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes __ROSEHIP_DEFAULT(0), hipStream_t stream __ROSEHIP_DEFAULT(0));

// Launches blocks that all run at once. There may be no more than its occupancy allows.
hipError_t hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, unsigned int shared_bytes, hipStream_t stream __ROSEHIP_DEFAULT(0));
hipError_t hipLaunchCooperativeKernel_spt(const void *kernel, dim3 grid, dim3 block, void **arguments, unsigned int shared_bytes, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Launches a kernel with attributes. All are hints but the one that makes it cooperative.
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *kernel, void **arguments);

// `hipLaunchKernelExC`, for a module's kernel.
hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config, hipFunction_t function, void **arguments, void **extra);

// Launches a kernel between two events, either of which may be null.
hipError_t hipExtLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes, hipStream_t stream, hipEvent_t start, hipEvent_t stop, int flags);

// Launches a kernel on each of several devices. Unless flags say otherwise, it waits before and after.
hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *launches, int count, unsigned int flags);

// Launches a module's kernel, with its arguments by address or in one buffer.
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z, unsigned int block_x, unsigned int block_y, unsigned int block_z, unsigned int shared_bytes, hipStream_t stream, void **arguments, void **extra);

// `hipLaunchCooperativeKernel`, for a module's kernel.
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z, unsigned int block_x, unsigned int block_y, unsigned int block_z, unsigned int shared_bytes, hipStream_t stream, void **arguments);

// Launches a module's kernel between two events. The grid is in threads, and must be whole blocks.
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z, uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes, hipStream_t stream, void **arguments, void **extra, hipEvent_t start __ROSEHIP_DEFAULT(NULL), hipEvent_t stop __ROSEHIP_DEFAULT(NULL), uint32_t flags __ROSEHIP_DEFAULT(0));

// An older name for `hipExtModuleLaunchKernel`.
hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z, uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes, hipStream_t stream, void **arguments, void **extra, hipEvent_t start __ROSEHIP_DEFAULT(NULL), hipEvent_t stop __ROSEHIP_DEFAULT(NULL));

// Begins a launch that `hipLaunchByPtr` ends.
hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t shared_bytes __ROSEHIP_DEFAULT(0), hipStream_t stream __ROSEHIP_DEFAULT(0));

// Adds an argument to the launch that `hipConfigureCall` began.
hipError_t hipSetupArgument(const void *value, size_t size, size_t offset);

// Launches a kernel as `hipConfigureCall` and `hipSetupArgument` described.
hipError_t hipLaunchByPtr(const void *kernel);

// Not supported: a grid cannot span devices.
hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *launches, int count, unsigned int flags);

// Not supported: a grid cannot span devices.
hipError_t hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams *launches, unsigned int count, unsigned int flags);

// Loads a file from `hipcc --genco`.
hipError_t hipModuleLoad(hipModule_t *module, const char *path);

// Loads code from `hipcc --genco` or hipRTC. The bytes are copied.
hipError_t hipModuleLoadData(hipModule_t *module, const void *image);

// `hipModuleLoadData`. The options are ignored, as on AMD's platform.
hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image, unsigned int count, hipJitOption *options, void **values);

// Another name for `hipModuleLoadData`.
hipError_t hipModuleLoadFatBinary(hipModule_t *module, const void *image);

// Counts a module's kernels.
hipError_t hipModuleGetFunctionCount(unsigned int *count, hipModule_t module);

// Unloads a module. Its kernels that are in flight finish.
hipError_t hipModuleUnload(hipModule_t module);

// Finds a kernel by its mangled name.
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);

// Finds a variable on the current device by its mangled name.
hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *size, hipModule_t module, const char *name);

// Gives a handle to one of the program's own kernels.
hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *kernel);

// Returns a kernel's mangled name, or null.
const char *hipKernelNameRef(hipFunction_t function);

// Returns the mangled name of one of the program's own kernels, or null.
const char *hipKernelNameRefByPtr(const void *kernel, hipStream_t stream);

// Gives a kernel's limits and its use of memory. Registers are not counted.
hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);

// Gives one of a kernel's attributes.
hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute, hipFunction_t function);

// Remembers a kernel's attribute. Every kernel may use 64 KiB of shared memory without it.
hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute, int value);

// Checks a cache preference, which is a hint.
hipError_t hipFuncSetCacheConfig(const void *kernel, hipFuncCache_t config);

// Checks a size of shared memory banks, which is a hint.
hipError_t hipFuncSetSharedMemConfig(const void *kernel, hipSharedMemConfig config);

// Gives how many blocks a compute unit runs at a time.
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads, size_t shared_bytes);

// `hipOccupancyMaxActiveBlocksPerMultiprocessor`, with flags.
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel, int threads, size_t shared_bytes, unsigned int flags __ROSEHIP_DEFAULT(hipOccupancyDefault));

// `hipOccupancyMaxActiveBlocksPerMultiprocessor`, for a module's kernel.
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t function, int threads, size_t shared_bytes);

// `hipModuleOccupancyMaxActiveBlocksPerMultiprocessor`, with flags.
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, hipFunction_t function, int threads, size_t shared_bytes, unsigned int flags);

// Gives the most dynamic shared memory with which a compute unit still runs a number of blocks at a time.
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes, const void *kernel, int blocks, int threads);

// Gives the largest block, and the smallest grid of those that fills the device.
hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *kernel, size_t shared_bytes, int limit);

// `hipOccupancyMaxPotentialBlockSize`, for a module's kernel.
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *blocks, int *threads, hipFunction_t function, size_t shared_bytes, int limit);

// `hipModuleOccupancyMaxPotentialBlockSize`, with flags.
hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *blocks, int *threads, hipFunction_t function, size_t shared_bytes, int limit, unsigned int flags);

// Finds one of these calls by name. From version 600, device properties have the layout of HIP 6.
hipError_t hipGetProcAddress(const char *name, void **function, int version, uint64_t flags, hipDriverProcAddressQueryResult *status);

// Finds one of these calls by name. One that is missing gives null, which is an error unless `status` says so.
hipError_t hipGetDriverEntryPoint(const char *name, void **function, unsigned long long flags, hipDriverEntryPointQueryResult *status __ROSEHIP_DEFAULT(NULL));
hipError_t hipGetDriverEntryPoint_spt(const char *name, void **function, unsigned long long flags, hipDriverEntryPointQueryResult *status __ROSEHIP_DEFAULT(NULL));

// Loads code from `hipcc --genco` or hipRTC. The bytes are copied, and the options are ignored.
hipError_t hipLibraryLoadData(hipLibrary_t *library, const void *image, hipJitOption *jit_options, void **jit_values, unsigned int jit_count, hipLibraryOption *options, void **values, unsigned int count);

// Loads a file from `hipcc --genco`. The options are ignored.
hipError_t hipLibraryLoadFromFile(hipLibrary_t *library, const char *path, hipJitOption *jit_options, void **jit_values, unsigned int jit_count, hipLibraryOption *options, void **values, unsigned int count);

// Unloads a library. Its kernels that are in flight finish.
hipError_t hipLibraryUnload(hipLibrary_t library);

// Finds a kernel by its mangled name. Every kind of launch takes it.
hipError_t hipLibraryGetKernel(hipKernel_t *kernel, hipLibrary_t library, const char *name);

// Counts a library's kernels.
hipError_t hipLibraryGetKernelCount(unsigned int *count, hipLibrary_t library);

// Gives as many of a library's kernels as there is room for.
hipError_t hipLibraryEnumerateKernels(hipKernel_t *kernels, unsigned int room, hipLibrary_t library);

// Gives a kernel's library.
hipError_t hipKernelGetLibrary(hipLibrary_t *library, hipKernel_t kernel);

// Gives a kernel's mangled name, which lasts as long as its library.
hipError_t hipKernelGetName(const char **name, hipKernel_t kernel);

// Makes a linker. The options are ignored.
hipError_t hipLinkCreate(unsigned int count, hipJitOption *options, void **values, hipLinkState_t *linker);

// Adds bitcode, plain or bundled.
hipError_t hipLinkAddData(hipLinkState_t linker, hipJitInputType input_type, void *data, size_t size, const char *name, unsigned int count, hipJitOption *options, void **values);

// Adds a file of bitcode, plain or bundled.
hipError_t hipLinkAddFile(hipLinkState_t linker, hipJitInputType input_type, const char *path, unsigned int count, hipJitOption *options, void **values);

// Links, and gives code for `hipModuleLoadData` that lasts as long as the linker.
hipError_t hipLinkComplete(hipLinkState_t linker, void **code, size_t *size);

// Destroys a linker, and the code that it made.
hipError_t hipLinkDestroy(hipLinkState_t linker);

// Makes a texture over an array, a mipmap, or linear or pitched memory.
hipError_t hipCreateTextureObject(hipTextureObject_t *object, const hipResourceDesc *resource, const hipTextureDesc *sampler, const hipResourceViewDesc *view);

// Waits for the device, and destroys a texture.
hipError_t hipDestroyTextureObject(hipTextureObject_t object);

// Gives a texture's resource.
hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc *resource, hipTextureObject_t object);

// Gives how a texture is sampled.
hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc *sampler, hipTextureObject_t object);

// Gives a texture's view.
hipError_t hipGetTextureObjectResourceViewDesc(hipResourceViewDesc *view, hipTextureObject_t object);

// `hipCreateTextureObject`, as the driver API describes it.
hipError_t hipTexObjectCreate(hipTextureObject_t *object, const HIP_RESOURCE_DESC *resource, const HIP_TEXTURE_DESC *sampler, const HIP_RESOURCE_VIEW_DESC *view);

// Another name for `hipDestroyTextureObject`.
hipError_t hipTexObjectDestroy(hipTextureObject_t object);

// Gives a texture's resource, as the driver API describes it.
hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC *resource, hipTextureObject_t object);

// Gives how a texture is sampled, as the driver API describes it.
hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC *sampler, hipTextureObject_t object);

// Gives a texture's view, as the driver API describes it.
hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC *view, hipTextureObject_t object);

// Makes a surface over an array.
hipError_t hipCreateSurfaceObject(hipSurfaceObject_t *object, const hipResourceDesc *resource);

// Waits for the device, and destroys a surface.
hipError_t hipDestroySurfaceObject(hipSurfaceObject_t object);

// Gives the reference of a `texture<>` variable.
hipError_t hipGetTextureReference(const textureReference **reference, const void *symbol);

// Finds a module's texture reference by name.
hipError_t hipModuleGetTexRef(textureReference **reference, hipModule_t module, const char *name);

// Binds linear memory. The offset is always zero.
hipError_t hipBindTexture(size_t *offset, const textureReference *reference, const void *memory, const hipChannelFormatDesc *channels, size_t size __ROSEHIP_DEFAULT(UINT_MAX));

// Binds pitched memory. The offset is always zero.
hipError_t hipBindTexture2D(size_t *offset, const textureReference *reference, const void *memory, const hipChannelFormatDesc *channels, size_t width, size_t height, size_t pitch);

// Binds an array, in the array's own format.
hipError_t hipBindTextureToArray(const textureReference *reference, hipArray_const_t array, const hipChannelFormatDesc *channels);

// Binds a mipmap, in the mipmap's own format.
hipError_t hipBindTextureToMipmappedArray(const textureReference *reference, hipMipmappedArray_const_t mipmap, const hipChannelFormatDesc *channels);

// Ends a binding.
hipError_t hipUnbindTexture(const textureReference *reference);

// Gives zero, since memory is bound at its own address.
hipError_t hipGetTextureAlignmentOffset(size_t *offset, const textureReference *reference);

// Binds linear memory, in the reference's format.
hipError_t hipTexRefSetAddress(size_t *offset, textureReference *reference, hipDeviceptr_t memory, size_t size);

// Binds pitched memory.
hipError_t hipTexRefSetAddress2D(textureReference *reference, const HIP_ARRAY_DESCRIPTOR *descriptor, hipDeviceptr_t memory, size_t pitch);

// Binds an array.
hipError_t hipTexRefSetArray(textureReference *reference, hipArray_const_t array, unsigned int flags);

// Binds a mipmap.
hipError_t hipTexRefSetMipmappedArray(textureReference *reference, hipMipmappedArray *mipmap, unsigned int flags);

// Gives the memory that is bound.
hipError_t hipTexRefGetAddress(hipDeviceptr_t *memory, const textureReference *reference);

// Gives the array that is bound.
hipError_t hipTexRefGetArray(hipArray_t *array, const textureReference *reference);

// Gives the mipmap that is bound.
hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t *mipmap, const textureReference *reference);

// Sets what lies beyond the edges of one dimension.
hipError_t hipTexRefSetAddressMode(textureReference *reference, int axis, hipTextureAddressMode mode);

// Gives what lies beyond the edges of one dimension.
hipError_t hipTexRefGetAddressMode(hipTextureAddressMode *mode, const textureReference *reference, int axis);

// Sets the filter.
hipError_t hipTexRefSetFilterMode(textureReference *reference, hipTextureFilterMode mode);

// Gives the filter.
hipError_t hipTexRefGetFilterMode(hipTextureFilterMode *mode, const textureReference *reference);

// Sets the read mode, whether coordinates are normalised, and sRGB.
hipError_t hipTexRefSetFlags(textureReference *reference, unsigned int flags);

// Gives the flags.
hipError_t hipTexRefGetFlags(unsigned int *flags, const textureReference *reference);

// Sets the format for later bindings of linear memory.
hipError_t hipTexRefSetFormat(textureReference *reference, hipArray_Format format, int channels);

// Gives the format.
hipError_t hipTexRefGetFormat(hipArray_Format *format, int *channels, const textureReference *reference);

// Sets the four channels of the border.
hipError_t hipTexRefSetBorderColor(textureReference *reference, float *color);

// Gives the four channels of the border.
hipError_t hipTexRefGetBorderColor(float *color, const textureReference *reference);

// Remembers the greatest anisotropy.
hipError_t hipTexRefSetMaxAnisotropy(textureReference *reference, unsigned int ratio);

// Gives the greatest anisotropy.
hipError_t hipTexRefGetMaxAnisotropy(int *ratio, const textureReference *reference);

// Sets the filter between levels.
hipError_t hipTexRefSetMipmapFilterMode(textureReference *reference, hipTextureFilterMode mode);

// Gives the filter between levels.
hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode *mode, const textureReference *reference);

// Sets what is added to each level.
hipError_t hipTexRefSetMipmapLevelBias(textureReference *reference, float bias);

// Gives what is added to each level.
hipError_t hipTexRefGetMipmapLevelBias(float *bias, const textureReference *reference);

// Sets the range of levels.
hipError_t hipTexRefSetMipmapLevelClamp(textureReference *reference, float lowest, float highest);

// Gives the range of levels.
hipError_t hipTexRefGetMipmapLevelClamp(float *lowest, float *highest, const textureReference *reference);

// Makes an empty graph.
hipError_t hipGraphCreate(hipGraph_t *graph, unsigned int flags);

// Destroys a graph and its nodes. Executable graphs made from it stay valid.
hipError_t hipGraphDestroy(hipGraph_t graph);

// Copies a graph that has no memory nodes.
hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph);

// Finds a node's twin in a clone.
hipError_t hipGraphNodeFindInClone(hipGraphNode_t *node, hipGraphNode_t original, hipGraph_t clone);

// Adds edges.
hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to, size_t count);

// Removes edges.
hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to, size_t count);

// Lists or counts a graph's edges.
hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to, size_t *count);

// Lists or counts a graph's nodes, in the order in which they were added.
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);

// Lists or counts the nodes that have no dependencies.
hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);

// Lists or counts the nodes that a node follows.
hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count);

// Lists or counts the nodes that follow a node.
hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count);

// Gives a node's type.
hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *node_type);

// Removes a node and its edges.
hipError_t hipGraphDestroyNode(hipGraphNode_t node);

// Writes a graph for Graphviz. Any flag adds each node's parameters.
hipError_t hipGraphDebugDotPrint(hipGraph_t graph, const char *path, unsigned int flags);

// Gives a figure for the memory that graphs have allocated on a device.
hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void *value);

// Clears a high mark for graph memory.
hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void *value);

// Has nothing to release, since a node's memory goes with its graph.
hipError_t hipDeviceGraphMemTrim(int device);

// Makes a counted object whose destructor runs when the count reaches zero.
hipError_t hipUserObjectCreate(hipUserObject_t *object, void *data, hipHostFn_t destructor, unsigned int count, unsigned int flags);

// Adds to an object's count.
hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned int count __ROSEHIP_DEFAULT(1));

// Takes from an object's count.
hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned int count __ROSEHIP_DEFAULT(1));

// Keeps an object for as long as a graph, its clones, and their launches last.
hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned int count __ROSEHIP_DEFAULT(1), unsigned int flags __ROSEHIP_DEFAULT(0));

// Takes from a graph's count of an object.
hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned int count __ROSEHIP_DEFAULT(1));

// Adds a node that launches a kernel on the current device.
hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, const hipKernelNodeParams *parameters);

// Gives the parameters of a node that launches a kernel on the current device.
hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *parameters);

// Changes a node that launches a kernel on the current device.
hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *parameters);

// Adds a node that copies a box.
hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, const hipMemcpy3DParms *parameters);

// Gives the parameters of a node that copies a box.
hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *parameters);

// Changes a node that copies a box.
hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms *parameters);

// Adds a node that copies a box, as the driver API describes it.
hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, const HIP_MEMCPY3D *parameters, hipCtx_t context);

// Gives the parameters of a node that copies a box, as the driver API describes it.
hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D *parameters);

// Changes a node that copies a box, as the driver API describes it.
hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D *parameters);

// Adds a node that copies bytes.
hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, void *dst, const void *src, size_t size, hipMemcpyKind kind);

// Changes a node that copies bytes.
hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *dst, const void *src, size_t size, hipMemcpyKind kind);

// Adds a node that copies into a device variable.
hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, const void *symbol, const void *src, size_t size, size_t offset, hipMemcpyKind kind);

// Changes a node that copies into a device variable.
hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void *symbol, const void *src, size_t size, size_t offset, hipMemcpyKind kind);

// Adds a node that copies out of a device variable.
hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, void *dst, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind);

// Changes a node that copies out of a device variable.
hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *dst, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind);

// Adds a node that fills rows.
hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, const hipMemsetParams *parameters);

// Gives the parameters of a node that fills rows.
hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *parameters);

// Changes a node that fills rows.
hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams *parameters);

// Adds a node that fills rows, as the driver API describes them.
hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, const hipMemsetParams *parameters, hipCtx_t context);

// Adds a node that calls a host function.
hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, const hipHostNodeParams *parameters);

// Gives the parameters of a node that calls a host function.
hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *parameters);

// Changes a node that calls a host function.
hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams *parameters);

// Adds a node that runs a copy of another graph.
hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, hipGraph_t child);

// Gives the graph of a node that runs a copy of another graph.
hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *child);

// Adds a node that records an event.
hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, hipEvent_t event);

// Gives the event of a node that records an event.
hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event);

// Changes a node that records an event.
hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event);

// Adds a node that waits for an event.
hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, hipEvent_t event);

// Gives the event of a node that waits for an event.
hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event);

// Changes a node that waits for an event.
hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event);

// Adds a node that writes words and waits for them.
hipError_t hipGraphAddBatchMemOpNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, const hipBatchMemOpNodeParams *parameters);

// Gives the parameters of a node that writes words and waits for them.
hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node, hipBatchMemOpNodeParams *parameters);

// Changes a node that writes words and waits for them.
hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node, hipBatchMemOpNodeParams *parameters);

// Adds a node that frees memory that a graph allocates.
hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, void *pointer);

// Adds a node that frees memory that a graph allocates.
hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, hipDeviceptr_t pointer);

// Adds a node that only joins edges.
hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count);

// Changes a node that is of any type.
hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *parameters);

// Gives the parameters of a node that allocates memory.
hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams *parameters);

// Adds a node that allocates memory, and gives the address that it will have.
hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, hipMemAllocNodeParams *parameters);

// Gives the address that a node frees.
hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *pointer);

// Adds a node of any type.
hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *dependencies, size_t count, hipGraphNodeParams *parameters);

// Gives one of a kernel node's attributes.
hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute, hipLaunchAttributeValue *value);

// Makes a kernel node cooperative, or remembers its priority.
hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute, const hipLaunchAttributeValue *value);

// Copies one kernel node's attributes to another.
hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to);

// Makes a graph ready to launch.
hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *error_node, char *log, size_t room);

// `hipGraphInstantiate`, with flags such as `hipGraphInstantiateFlagAutoFreeOnLaunch`.
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *executable, hipGraph_t graph, unsigned long long flags);

// `hipGraphInstantiate`, with its flags and result in a struct.
hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *executable, hipGraph_t graph, hipGraphInstantiateParams *parameters);

// Gives the flags that an executable graph was made with.
hipError_t hipGraphExecGetFlags(hipGraphExec_t executable, unsigned long long *flags);

// Destroys an executable graph. Its launches that are in flight finish.
hipError_t hipGraphExecDestroy(hipGraphExec_t executable);

// Enqueues a graph's nodes on a stream, without waiting.
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream);
hipError_t hipGraphLaunch_spt(hipGraphExec_t executable, hipStream_t stream);

// Checks its arguments. A graph's kernels are built when their nodes are added.
hipError_t hipGraphUpload(hipGraphExec_t executable, hipStream_t stream);

// Takes all parameters from another graph of the same shape.
hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t *error_node, hipGraphExecUpdateResult *result);

// Chooses whether a kernel, copy or fill runs.
hipError_t hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned int enabled);

// Says whether a kernel, copy or fill runs.
hipError_t hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t node, unsigned int *enabled);

// Changes, for later launches, a node that launches a kernel on the current device.
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipKernelNodeParams *parameters);

// Changes, for later launches, a node that copies a box.
hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipMemcpy3DParms *parameters);

// Changes, for later launches, a node that copies a box, as the driver API describes it.
hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const HIP_MEMCPY3D *parameters, hipCtx_t context);

// Changes, for later launches, a node that copies bytes.
hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t executable, hipGraphNode_t node, void *dst, const void *src, size_t size, hipMemcpyKind kind);

// Changes, for later launches, a node that copies into a device variable.
hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t executable, hipGraphNode_t node, const void *symbol, const void *src, size_t size, size_t offset, hipMemcpyKind kind);

// Changes, for later launches, a node that copies out of a device variable.
hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t executable, hipGraphNode_t node, void *dst, const void *symbol, size_t size, size_t offset, hipMemcpyKind kind);

// Changes, for later launches, a node that fills rows.
hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipMemsetParams *parameters);

// Changes, for later launches, a node that fills rows, as the driver API describes them.
hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipMemsetParams *parameters, hipCtx_t context);

// Changes, for later launches, a node that calls a host function.
hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipHostNodeParams *parameters);

// Changes, for later launches, a node that runs a copy of another graph.
hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipGraph_t child);

// Changes, for later launches, a node that records an event.
hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t executable, hipGraphNode_t node, hipEvent_t event);

// Changes, for later launches, a node that waits for an event.
hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t executable, hipGraphNode_t node, hipEvent_t event);

// Changes, for later launches, a node that writes words and waits for them.
hipError_t hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, const hipBatchMemOpNodeParams *parameters);

// Changes, for later launches, a node that is of any type.
hipError_t hipGraphExecNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node, hipGraphNodeParams *parameters);

// Makes a stream's later commands the nodes of a new graph.
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode);

// Makes a stream's later commands nodes of an existing graph. Edges carry no data.
hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph, const hipGraphNode_t *dependencies, const hipGraphEdgeData *edges, size_t count, hipStreamCaptureMode mode);

// Ends a capture, which every other stream must have rejoined, and gives its graph.
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph);
hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t *graph);

// Says whether a stream is capturing.
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status);
hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus *status);

// Says whether a stream is capturing, and in which capture.
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id);
hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id);

// `hipStreamGetCaptureInfo`, with the graph and the nodes that the next command will follow.
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id __ROSEHIP_DEFAULT(0), hipGraph_t *graph __ROSEHIP_DEFAULT(0), const hipGraphNode_t **dependencies __ROSEHIP_DEFAULT(0), size_t *count __ROSEHIP_DEFAULT(0));
hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus *status, unsigned long long *id __ROSEHIP_DEFAULT(0), hipGraph_t *graph __ROSEHIP_DEFAULT(0), const hipGraphNode_t **dependencies __ROSEHIP_DEFAULT(0), size_t *count __ROSEHIP_DEFAULT(0));

// Adds to, or replaces, the nodes that a stream's next command will follow.
hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *dependencies, size_t count, unsigned int flags __ROSEHIP_DEFAULT(0));

// Swaps the mode that says which calls this thread may make during captures.
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode);

// Gives a handle by which the user's other processes can open memory from `hipMalloc`, until it is freed.
hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *pointer);

// Opens another process's memory on the current device.
hipError_t hipIpcOpenMemHandle(void **pointer, hipIpcMemHandle_t handle, unsigned int flags);

// Waits for the devices, and undoes one `hipIpcOpenMemHandle`.
hipError_t hipIpcCloseMemHandle(void *pointer);

// Gives a handle by which the user's other processes can open an event made with `hipEventInterprocess`.
hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *handle, hipEvent_t event);

// Opens another process's event on the current device. Either process can record it and wait for it.
hipError_t hipIpcOpenEventHandle(hipEvent_t *event, hipIpcEventHandle_t handle);

// Gives a file descriptor by which another process can import a pool that was made with that type of handle.
hipError_t hipMemPoolExportToShareableHandle(void *descriptor, hipMemPool_t pool, hipMemAllocationHandleType handle_type, unsigned int flags);

// Imports another process's pool to the current device, by a file descriptor that is passed as a pointer's value.
hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t *pool, void *descriptor, hipMemAllocationHandleType handle_type, unsigned int flags);

// Gives the data by which a process that has imported a pool can open one of its allocations, until that is freed.
hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData *data, void *pointer);

// Opens an allocation of an imported pool. `hipFree` or `hipFreeAsync` closes it, before its own process frees it.
hipError_t hipMemPoolImportPointer(void **pointer, hipMemPool_t pool, hipMemPoolPtrExportData *data);

// Not supported: there is no external memory.
hipError_t hipImportExternalMemory(hipExternalMemory_t *ext_mem_out, const hipExternalMemoryHandleDesc *mem_handle_desc);

// Not supported: there is no external memory.
hipError_t hipExternalMemoryGetMappedBuffer(void **dev_ptr, hipExternalMemory_t ext_mem, const hipExternalMemoryBufferDesc *buffer_desc);

// Not supported: there is no external memory.
hipError_t hipExternalMemoryGetMappedMipmappedArray(hipMipmappedArray_t *mipmap, hipExternalMemory_t ext_mem, const hipExternalMemoryMipmappedArrayDesc *mipmap_desc);

// Not supported: there is no external memory.
hipError_t hipDestroyExternalMemory(hipExternalMemory_t ext_mem);

// Not supported: there are no external semaphores.
hipError_t hipImportExternalSemaphore(hipExternalSemaphore_t *ext_sem_out, const hipExternalSemaphoreHandleDesc *sem_handle_desc);

// Not supported: there are no external semaphores.
hipError_t hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t *ext_sem_array, const hipExternalSemaphoreSignalParams *params_array, unsigned int num_ext_sems, hipStream_t stream);

// Not supported: there are no external semaphores.
hipError_t hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t *ext_sem_array, const hipExternalSemaphoreWaitParams *params_array, unsigned int num_ext_sems, hipStream_t stream);

// Not supported: there are no external semaphores.
hipError_t hipDestroyExternalSemaphore(hipExternalSemaphore_t ext_sem);

// Not supported: there are no external semaphores.
hipError_t hipGraphAddExternalSemaphoresWaitNode(hipGraphNode_t *p_graph_node, hipGraph_t graph, const hipGraphNode_t *p_dependencies, size_t num_dependencies, const hipExternalSemaphoreWaitNodeParams *node_params);

// Not supported: there are no external semaphores.
hipError_t hipGraphAddExternalSemaphoresSignalNode(hipGraphNode_t *p_graph_node, hipGraph_t graph, const hipGraphNode_t *p_dependencies, size_t num_dependencies, const hipExternalSemaphoreSignalNodeParams *node_params);

// Not supported: there are no external semaphores.
hipError_t hipGraphExternalSemaphoresSignalNodeSetParams(hipGraphNode_t h_node, const hipExternalSemaphoreSignalNodeParams *node_params);

// Not supported: there are no external semaphores.
hipError_t hipGraphExternalSemaphoresWaitNodeSetParams(hipGraphNode_t h_node, const hipExternalSemaphoreWaitNodeParams *node_params);

// Not supported: there are no external semaphores.
hipError_t hipGraphExternalSemaphoresSignalNodeGetParams(hipGraphNode_t h_node, hipExternalSemaphoreSignalNodeParams *params_out);

// Not supported: there are no external semaphores.
hipError_t hipGraphExternalSemaphoresWaitNodeGetParams(hipGraphNode_t h_node, hipExternalSemaphoreWaitNodeParams *params_out);

// Not supported: there are no external semaphores.
hipError_t hipGraphExecExternalSemaphoresSignalNodeSetParams(hipGraphExec_t h_graph_exec, hipGraphNode_t h_node, const hipExternalSemaphoreSignalNodeParams *node_params);

// Not supported: there are no external semaphores.
hipError_t hipGraphExecExternalSemaphoresWaitNodeSetParams(hipGraphExec_t h_graph_exec, hipGraphNode_t h_node, const hipExternalSemaphoreWaitNodeParams *node_params);

// Not supported: nothing is shared with graphics APIs.
hipError_t hipGLGetDevices(unsigned int *p_hip_device_count, int *p_hip_devices, unsigned int hip_device_count, hipGLDeviceList device_list);

// Not supported: nothing is shared with graphics APIs.
hipError_t hipGraphicsGLRegisterBuffer(hipGraphicsResource **resource, unsigned int buffer, unsigned int flags);

// Not supported: nothing is shared with graphics APIs.
hipError_t hipGraphicsGLRegisterImage(hipGraphicsResource **resource, unsigned int image, unsigned int target, unsigned int flags);

// Not supported: nothing is shared with graphics APIs.
hipError_t hipGraphicsMapResources(int count, hipGraphicsResource_t *resources, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Not supported: nothing is shared with graphics APIs.
hipError_t hipGraphicsSubResourceGetMappedArray(hipArray_t *array, hipGraphicsResource_t resource, unsigned int array_index, unsigned int mip_level);

// Not supported: nothing is shared with graphics APIs.
hipError_t hipGraphicsResourceGetMappedPointer(void **dev_ptr, size_t *size, hipGraphicsResource_t resource);

// Not supported: nothing is shared with graphics APIs.
hipError_t hipGraphicsUnmapResources(int count, hipGraphicsResource_t *resources, hipStream_t stream __ROSEHIP_DEFAULT(0));

// Not supported: nothing is shared with graphics APIs.
hipError_t hipGraphicsUnregisterResource(hipGraphicsResource_t resource);

// Not supported: there is no profiler.
hipError_t hipProfilerStart(void);

// Not supported: there is no profiler.
hipError_t hipProfilerStop(void);

// Not supported: calls have no numbers, so this returns "unknown".
const char *hipApiName(uint32_t id);

#ifdef __cplusplus
}
#endif
