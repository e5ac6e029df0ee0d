//! Measures whether a driver's sampler gives HIP's results, by sampling a small image of known texels.
//!
//! OpenCL promises no precision for a filter, Vulkan promises little, and either may flush denormals. So each kind of
//! image and sampler is tried when a texture first needs it, and the finding is cached.

use super::trial::{Accuracy, SAMPLES, Texels, Trial, extent};
use crate::device::Device;
use crate::disk::{Entry, Section};
use crate::lock::{self, Mutex};
use crate::memory::Block;
use crate::runtime::PerDevice;
use crate::{Error, Result, trace};
use rosehip_abi::*;
use rosehip_backend::sampling::Sampling;
use rosehip_backend::{Addresses, Copy, Dispatch, ImageLayout, MemoryKind, Op, Sampled};
use rosehip_codegen::{Refused, probe};
use rosehip_image::launch::Header;

static FINDINGS: PerDevice<Mutex<Vec<(Sampling, Accuracy)>, { lock::LEAF }>> = PerDevice::new();

pub fn accuracy(device: &'static Device, sampling: Sampling) -> Accuracy {
    let findings = FINDINGS.of(device);
    let known = findings.lock().iter().find(|(own, _)| *own == sampling).copied();
    known.map(|(_, accuracy)| accuracy).unwrap_or_else(|| {
        let accuracy = cached(device, sampling).unwrap_or_else(|error| {
            log::warn!("cannot try the driver's sampler: {}", error.reason);
            Accuracy::Wrong
        });
        log::info!("the driver's accuracy is {accuracy:?} for {sampling:?}");
        findings.lock().push((sampling, accuracy));
        accuracy
    })
}

fn cached(device: &'static Device, sampling: Sampling) -> Result<Accuracy> {
    let method = blake3::hash(include_bytes!("trial.rs"));
    let key = (rosehip_codegen::BUILD, method.as_bytes(), sampling, &device.properties().binary_identity);
    let entry =
        Entry::new(Section::Kernels, blake3::hash(&postcard::to_stdvec(&key).map_err(rosehip_image::Error::from)?));
    if let Some(known) = entry.as_ref().and_then(|entry| postcard::from_bytes(&entry.read()?).ok()) {
        return Ok(known);
    }
    let accuracy = measure(device, sampling)?;
    entry.inspect(|entry| entry.write(|| postcard::to_stdvec(&accuracy).map_err(std::io::Error::other)));
    Ok(accuracy)
}

/// The second trial also shows that an upload replaces what the first left.
fn measure(device: &'static Device, sampling: Sampling) -> Result<Accuracy> {
    const NAME: &str = "sampler_probe";
    let _span = trace::span("build", NAME);
    let (driver, properties) = (device.driver()?, device.properties());
    let spirv = probe::spirv(NAME, sampling, properties.dialect, properties.features, properties.workarounds)
        .map_err(|Refused(reason)| Error::new(hipErrorNotSupported, reason))?;
    let kernel = driver.build(&spirv, &rosehip_codegen::entry_point(NAME))?;
    let layout = ImageLayout { ty: sampling.image, extent: extent(sampling) };
    let images = [Sampled { image: driver.image(layout)?, sampler: sampling.sampler }];
    let sample_bytes = SAMPLES * size_of::<[f32; 4]>();
    let memory = Block::uncounted(device, MemoryKind::Device, sample_bytes + layout.bytes())?;
    let (samples, texels) = (memory.address, memory.address + sample_bytes);
    let parameter = [bytemuck::bytes_of(&Header::default()), &samples.to_ne_bytes()].concat();
    let dispatch = Dispatch {
        kernel: &*kernel,
        parameter: &parameter,
        local_bytes: None,
        images: &images,
        addresses: Addresses::default(),
        groups: [SAMPLES as u32 / probe::THREADS, 1, 1],
        group_size: [probe::THREADS, 1, 1],
    };
    let patches = layout.patches(texels, std::iter::once((texels, layout.bytes())));
    let queue = driver.queue(0)?;
    let run = |trial: Trial| {
        let (input, mut results) = (trial.input(), [[0u32; 4]; SAMPLES]);
        let upload = Copy::linear(samples, input.as_ptr() as usize, input.len());
        // SAFETY: all that these reach outlives the wait, which comes even if one of them fails.
        let submitted = [Op::Copy(&upload), Op::Upload(&images[0].image, &patches), Op::Dispatch(dispatch)]
            .into_iter()
            .try_for_each(|op| unsafe { queue.submit(op) });
        submitted.and(queue.finish())?;
        memory.read(0, bytemuck::cast_slice_mut(&mut results))?;
        Ok::<_, Error>(trial.judge(&results))
    };
    Ok(run(Trial::new(sampling, Texels::Varied))?.min(run(Trial::new(sampling, Texels::Alike))?))
}
