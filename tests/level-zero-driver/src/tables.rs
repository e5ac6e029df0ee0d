//! The tables through which the loader finds the driver. It answers a call that has no entry as unsupported.

use crate::{devices, events, images, lists, memory, modules, pages, ranges};
use level_zero_sys::*;

macro_rules! tables {
    ($($getter:ident($table:ty) { $($entry:ident: $function:path),* $(,)? } $(=> $more:path;)?)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $getter(_: ze_api_version_t, table: *mut $table) -> ze_result_t {
            // SAFETY: the loader's table starts with these entries, as later versions only add to its end.
            unsafe { $((*table).$entry = Some($function);)* $($more(table);)? }
            ZE_RESULT_SUCCESS
        }
    )*};
}

tables! {
    zeGetGlobalProcAddrTable(ze_global_dditable_t) { pfnInit: devices::init }
    zeGetDriverProcAddrTable(ze_driver_dditable_t) {
        pfnGet: devices::drivers,
        pfnGetApiVersion: devices::api_version,
        pfnGetProperties: devices::driver_properties,
        pfnGetExtensionProperties: devices::extensions,
    }
    zeGetDeviceProcAddrTable(ze_device_dditable_t) {
        pfnGet: devices::devices,
        pfnGetProperties: devices::properties,
        pfnGetComputeProperties: devices::compute,
        pfnGetModuleProperties: devices::modules,
        pfnGetCommandQueueGroupProperties: devices::engines,
        pfnGetMemoryProperties: devices::memories,
        pfnGetMemoryAccessProperties: devices::access,
        pfnGetExternalMemoryProperties: pages::types,
        pfnGetCacheProperties: devices::caches,
        pfnGetImageProperties: images::limits,
    }
    zeGetImageProcAddrTable(ze_image_dditable_t) { pfnCreate: images::create, pfnDestroy: images::destroy }
    zeGetContextProcAddrTable(ze_context_dditable_t) {
        pfnCreate: devices::create_context,
        pfnDestroy: devices::destroy_context,
    }
    zeGetMemProcAddrTable(ze_mem_dditable_t) {
        pfnAllocDevice: memory::on_device,
        pfnAllocHost: memory::on_host,
        pfnAllocShared: memory::shared,
        pfnFree: memory::free,
        pfnGetAllocProperties: memory::properties,
    }
    zeGetVirtualMemProcAddrTable(ze_virtual_mem_dditable_t) {
        pfnQueryPageSize: ranges::page_size,
        pfnReserve: ranges::reserve,
        pfnFree: ranges::free,
        pfnMap: ranges::map,
        pfnSetAccessAttribute: ranges::protect,
        pfnUnmap: ranges::unmap,
    }
    zeGetPhysicalMemProcAddrTable(ze_physical_mem_dditable_t) { pfnCreate: ranges::create, pfnDestroy: ranges::destroy }
    zeGetModuleProcAddrTable(ze_module_dditable_t) {
        pfnCreate: modules::create,
        pfnDestroy: modules::destroy,
        pfnGetNativeBinary: modules::binary,
    }
    zeGetModuleBuildLogProcAddrTable(ze_module_build_log_dditable_t) {
        pfnGetString: modules::log_text,
        pfnDestroy: modules::destroy_log,
    }
    zeGetKernelProcAddrTable(ze_kernel_dditable_t) {
        pfnCreate: modules::create_kernel,
        pfnDestroy: modules::destroy_kernel,
        pfnGetProperties: modules::kernel_properties,
        pfnSetGroupSize: modules::set_group_size,
        pfnSetIndirectAccess: modules::set_indirect_access,
        pfnSetArgumentValue: modules::set_argument,
    }
    zeGetEventPoolProcAddrTable(ze_event_pool_dditable_t) {
        pfnCreate: events::create_pool,
        pfnDestroy: events::destroy_pool,
    }
    zeGetEventProcAddrTable(ze_event_dditable_t) {
        pfnCreate: events::create,
        pfnDestroy: events::destroy,
        pfnHostReset: events::reset,
        pfnHostSignal: events::signal,
        pfnQueryStatus: events::query,
        pfnHostSynchronize: events::synchronize,
    }
    zeGetCommandListProcAddrTable(ze_command_list_dditable_t) {
        pfnCreateImmediate: lists::create,
        pfnDestroy: lists::destroy,
        pfnReset: lists::reset,
        pfnAppendBarrier: lists::barrier,
        pfnAppendMemoryCopy: lists::copy,
        pfnAppendMemoryCopyRegion: lists::copy_region,
        pfnAppendMemoryFill: lists::fill,
        pfnAppendImageCopyFromMemory: lists::upload,
        pfnAppendLaunchKernel: lists::launch,
        pfnAppendWriteGlobalTimestamp: lists::timestamp,
        pfnAppendWaitOnEvents: lists::wait,
    } => add_synchronize;
}

/// The oldest headers end the table just before this entry.
unsafe fn add_synchronize(table: *mut ze_command_list_dditable_t) {
    // SAFETY: the tests' loader is later than version 1.6, which added the entry.
    unsafe {
        let before = (&raw mut (*table).pfnAppendImageCopyFromMemoryExt).cast::<SynchronizeList>();
        before.add(1).write(lists::synchronize);
    }
}
