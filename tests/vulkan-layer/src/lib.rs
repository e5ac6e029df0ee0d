//! A test-only Vulkan layer that makes lavapipe look like a discrete GPU. The host cannot map its device memory, and sees
//! its other memory away from the device's address. Unless it is bare, it keeps the denormals of halves.
//!
//! `ROSEHIP_TEST_DRIVER` chooses what else it is:
//!
//! | Setting | The driver |
//! |---|---|
//! | `placed` | Maps memory where it is told to, and cannot import any |
//! | `bare` | Imports memory, has no optional feature of shaders, and is not known to be lavapipe |
//! | `apart` | Can do neither |
//! | `poor` | Has no device addresses and no 64-bit integers |
//! | `losing` | Is lost at its first dispatch. It says so once, and no wait ends after that |
//!
//! The loader calls each replaced function as Vulkan specifies it, so its pointers are valid as the specification says.

mod identity;
mod loss;
mod memory;

use ash::vk;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{LazyLock, OnceLock};

static SETTING: LazyLock<String> = LazyLock::new(|| std::env::var("ROSEHIP_TEST_DRIVER").unwrap_or_default());
/// What lies beneath. It is always the one driver, so these serve all its devices.
static INSTANCE: OnceLock<(ash::Instance, vk::PFN_vkGetInstanceProcAddr)> = OnceLock::new();
static DEVICE: OnceLock<(ash::Device, vk::PFN_vkGetDeviceProcAddr)> = OnceLock::new();

fn instance() -> &'static ash::Instance {
    &INSTANCE.wait().0
}

fn device() -> &'static ash::Device {
    &DEVICE.wait().0
}

fn misuse(what: &str) -> ! {
    eprintln!("test driver: {what}");
    std::process::abort()
}

/// The loader's description of the layers beneath, for an instance or a device.
#[repr(C)]
struct Links {
    head: vk::BaseOutStructure<'static>,
    /// Zero if it holds a link.
    function: u32,
    link: *const Link,
}

#[repr(C)]
struct Link {
    next: *const Link,
    instance_function: vk::PFN_vkGetInstanceProcAddr,
    /// Only in a device's link.
    device_function: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// # Safety
/// `first` is null, or starts a chain of Vulkan's structures.
unsafe fn chain<'a>(first: *const c_void) -> impl Iterator<Item = *mut vk::BaseOutStructure<'a>> {
    let known = |link: *mut vk::BaseOutStructure<'a>| Some(link).filter(|link| !link.is_null());
    // SAFETY: the caller vouches for the chain.
    std::iter::successors(known(first.cast_mut().cast()), move |&link| known(unsafe { (*link).p_next }))
}

/// # Safety
/// As for [`chain`].
unsafe fn find<'a, T: vk::TaggedStructure>(first: *const c_void) -> Option<&'a mut T> {
    // SAFETY: a structure is of the type that it names.
    unsafe { chain(first).find(|&link| (*link).s_type == T::STRUCTURE_TYPE).map(|link| &mut *link.cast()) }
}

/// Takes this layer's link, and leaves the next for the layer beneath.
unsafe fn take_link<'a>(first: *const c_void, kind: vk::StructureType) -> &'a Link {
    // SAFETY: the loader has put such a structure in the chain.
    unsafe {
        let mut all = chain(first).filter(|&link| (*link).s_type == kind).map(|link| &mut *link.cast::<Links>());
        let links = all.find(|links| links.function == 0).expect("the loader gives a link");
        let own = &*links.link;
        links.link = own.next;
        own
    }
}

unsafe extern "system" fn create_instance(
    request: *const vk::InstanceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: see the crate's comment. The function is of the type that its name says.
    unsafe {
        let beneath = take_link((*request).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO).instance_function;
        let create: vk::PFN_vkCreateInstance =
            std::mem::transmute(beneath(vk::Instance::null(), c"vkCreateInstance".as_ptr()));
        let result = create(request, allocator, out);
        if result == vk::Result::SUCCESS {
            INSTANCE.get_or_init(|| {
                (ash::Instance::load(&ash::StaticFn { get_instance_proc_addr: beneath }, *out), beneath)
            });
        }
        result
    }
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    request: *const vk::DeviceCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    out: *mut vk::Device,
) -> vk::Result {
    // SAFETY: see the crate's comment.
    unsafe {
        let request = *request;
        let beneath = take_link(request.p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO)
            .device_function
            .expect("it has one");
        let asked =
            std::slice::from_raw_parts(request.pp_enabled_extension_names, request.enabled_extension_count as usize);
        let mut names: Vec<_> =
            asked.iter().copied().filter(|&name| CStr::from_ptr(name) != ash::ext::map_memory_placed::NAME).collect();
        names.push(ash::ext::external_memory_host::NAME.as_ptr());
        let result =
            (instance().fp_v1_0().create_device)(physical, &request.enabled_extension_names(&names), allocator, out);
        if result == vk::Result::SUCCESS {
            DEVICE.get_or_init(|| {
                (ash::Device::load_with(|name| std::mem::transmute(beneath(*out, name.as_ptr())), *out), beneath)
            });
        }
        result
    }
}

unsafe fn replacement(name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the name has a terminator, and each function is of the type that its name says.
    unsafe {
        let function = match CStr::from_ptr(name).to_str().ok()?.trim_end_matches("KHR") {
            "vkGetInstanceProcAddr" => rosehip_instance_function as *const (),
            "vkGetDeviceProcAddr" => rosehip_device_function as _,
            "vkCreateInstance" => create_instance as _,
            "vkCreateDevice" => create_device as _,
            "vkEnumerateDeviceExtensionProperties" => identity::extensions as _,
            "vkGetPhysicalDeviceFeatures" => identity::features as _,
            "vkGetPhysicalDeviceFeatures2" => identity::features2 as _,
            "vkGetPhysicalDeviceProperties" => identity::properties as _,
            "vkGetPhysicalDeviceProperties2" => identity::properties2 as _,
            "vkGetPhysicalDeviceMemoryProperties" => memory::types as _,
            "vkGetPhysicalDeviceMemoryProperties2" => memory::types2 as _,
            "vkGetBufferMemoryRequirements" => memory::requirements as _,
            "vkGetMemoryHostPointerPropertiesEXT" => memory::importable as _,
            "vkAllocateMemory" => memory::allocate as _,
            "vkFreeMemory" => memory::free as _,
            "vkMapMemory" => memory::map as _,
            "vkMapMemory2" => memory::place as _,
            "vkUnmapMemory2" => memory::unplace as _,
            _ if *SETTING != "losing" => return None,
            "vkCmdDispatch" => loss::dispatch as _,
            "vkWaitSemaphores" => loss::wait as _,
            "vkGetSemaphoreCounterValue" => loss::look as _,
            _ => return None,
        };
        std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(function)
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn rosehip_instance_function(
    handle: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: see the crate's comment.
    unsafe { replacement(name).or_else(|| INSTANCE.get()?.1(handle, name)) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn rosehip_device_function(handle: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: see the crate's comment.
    unsafe { replacement(name).or_else(|| DEVICE.get()?.1(handle, name)) }
}
