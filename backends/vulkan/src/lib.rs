//! The Vulkan backend. The system's loader is opened at run time, so a program starts without one.
//!
//! | Module | Holds |
//! |---|---|
//! | `offer`, `adapter` | What a driver offers, and what that means for kernels |
//! | `gpu`, `device` | An opened device |
//! | `buffer`, `placement`, `memory` | Allocations, and the pointers by which a program knows them |
//! | `image`, `samplers` | What textures are sampled through |
//! | `kernel` | Pipelines |
//! | `slots`, `line`, `commands` | Work in order, on a queue that streams share |
//! | `queue`, `staging` | A stream's queue, with the copies that need the host's help |

mod adapter;
mod buffer;
mod commands;
mod device;
mod gpu;
mod image;
mod kernel;
mod line;
mod memory;
mod offer;
mod placement;
mod queue;
mod samplers;
mod slots;
mod staging;

use ash::vk;
use rosehip_backend::{Discovery, Error, Result, Unusable};

pub fn discover(found: &mut Discovery) {
    let mut refuse = |reason: String| found.unusable.push(Unusable { name: "Vulkan".into(), reason });
    let (instance, devices) = match start() {
        Ok((_, devices)) if devices.is_empty() => return refuse("no driver has a device".into()),
        Ok(started) => started,
        Err(error) => return refuse(error.to_string()),
    };
    for device in devices {
        match adapter::Adapter::examine(instance, device) {
            Ok(adapter) => found.usable.push(Box::new(adapter)),
            Err(unusable) => found.unusable.push(unusable),
        }
    }
}

/// The loader and the instance last as long as the process, since static destructors may free memory.
fn start() -> Result<(&'static ash::Instance, Vec<vk::PhysicalDevice>)> {
    // SAFETY: the system's loader has no harmful initialiser.
    let entry = unsafe { ash::Entry::load() }
        .map_err(|_| Error::Driver("its loader, libvulkan.so.1, cannot be loaded".into()))?;
    let entry = Box::leak(Box::new(entry));
    let application = vk::ApplicationInfo::default().engine_name(c"Rosehip").api_version(vk::API_VERSION_1_3);
    // SAFETY: the description is complete.
    let instance =
        match unsafe { entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None) }
        {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Error::Driver("no driver is installed".into())),
            other => &*Box::leak(Box::new(other.during("starting")?)),
        };
    // SAFETY: the instance is live.
    Ok((instance, unsafe { instance.enumerate_physical_devices() }.during("listing devices")?))
}

trait During<T> {
    /// `action` is what was being done, such as "allocating memory".
    fn during(self, action: &str) -> Result<T>;
}

impl<T> During<T> for ash::prelude::VkResult<T> {
    fn during(self, action: &str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_TOO_MANY_OBJECTS => Error::OutOfMemory,
            vk::Result::ERROR_DEVICE_LOST => Error::Lost(
                "the device was lost, as it is when a kernel faults or outlasts the driver's time limit".into(),
            ),
            _ => Error::Driver(format!("Vulkan gave VK_{code:?} while {action}")),
        })
    }
}
