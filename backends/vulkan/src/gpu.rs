//! An opened device and its queues. Whatever is made on the device keeps this.

use crate::During;
use crate::offer::Offer;
use crate::samplers::Samplers;
use ash::vk;
use parking_lot::Mutex;
use rosehip_backend::{Clock, Error, Result};
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

/// Streams take turns at so many of the driver's queues, if it has them.
const MOST_QUEUES: u32 = 8;

pub struct Gpu {
    pub offer: Arc<Offer>,
    pub family: u32,
    /// The first set of every kernel: one uniform buffer, at an offset that each dispatch gives.
    pub set_layout: vk::DescriptorSetLayout,
    pub samplers: Option<Samplers>,
    pub pipeline_layout: vk::PipelineLayout,
    pub clock: Mutex<Option<Clock>>,
    device: ash::Device,
    queues: Vec<Mutex<vk::Queue>>,
    turn: AtomicUsize,
    /// Why the device can do no more.
    loss: OnceLock<Error>,
}

impl Deref for Gpu {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.device
    }
}

impl Gpu {
    /// It is never closed, since the runtime never drops a device.
    pub fn open(offer: Arc<Offer>) -> Result<&'static Self> {
        let (family, engines) = offer.family().expect("the adapter has found one");
        let count = engines.queue_count.min(MOST_QUEUES);
        let device = offer.open(family, count as usize)?;
        let ticks_per_second = (1e9 / f64::from(offer.basics.limits.timestamp_period)).round() as u64;
        let clock = Mutex::new(Clock::new(ticks_per_second, engines.timestamp_valid_bits));
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)];
        let samplers = Samplers::new(&offer, &device).during("opening the device")?;
        // SAFETY: the device is live and has those queues, and each description is complete.
        let (queues, set_layout, pipeline_layout) = unsafe {
            let set = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let mut sets = vec![device.create_descriptor_set_layout(&set, None).during("opening the device")?];
            sets.extend(samplers.as_ref().map(|samplers| samplers.set_layout));
            let pipeline =
                device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None);
            let queues = (0..count).map(|index| Mutex::new(device.get_device_queue(family, index))).collect();
            (queues, sets[0], pipeline.during("opening the device")?)
        };
        let (turn, loss) = Default::default();
        Ok(Box::leak(Box::new(Self {
            offer,
            family,
            set_layout,
            samplers,
            pipeline_layout,
            clock,
            device,
            queues,
            turn,
            loss,
        })))
    }

    pub fn next_queue(&self) -> &Mutex<vk::Queue> {
        &self.queues[self.turn.fetch_add(1, Relaxed) % self.queues.len()]
    }

    /// Fails once the device is lost. A driver may say so only once, or report success for work that never ran.
    pub fn check(&self) -> Result<()> {
        self.loss.get().cloned().map_or(Ok(()), Err)
    }

    pub fn lose(&self, error: Error) {
        _ = self.loss.set(error);
    }

    /// Makes a call that could find the device lost.
    pub fn watch<T>(&self, action: &str, call: impl FnOnce() -> ash::prelude::VkResult<T>) -> Result<T> {
        self.check()?;
        call().during(action).inspect_err(|error| {
            if let Error::Lost(_) = error {
                self.lose(error.clone());
            }
        })
    }
}
