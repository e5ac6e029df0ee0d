//! A kernel's pipeline. Its binary is the SPIR-V, and then the driver's cache for that one pipeline.

use crate::During;
use crate::adapter::{may_choose_width, sub_group_width};
use crate::gpu::Gpu;
use ash::vk;
use rosehip_backend::{self as backend, Error, Result};
use rosehip_image::spirv;
use std::sync::Arc;

/// The capability of a module that needs full sub-groups.
const GROUP_NON_UNIFORM_BALLOT: u32 = 64;

#[derive(Clone)]
pub struct Kernel(Arc<Pipeline>);

struct Pipeline {
    gpu: &'static Gpu,
    handle: vk::Pipeline,
    cache: vk::PipelineCache,
    spirv: Vec<u8>,
    sub_group_width: Option<u32>,
}

impl Kernel {
    pub fn load(gpu: &'static Gpu, binary: &[u8]) -> Result<Self> {
        let parts =
            binary.split_first_chunk().and_then(|(size, rest)| rest.split_at_checked(usize::from_le_bytes(*size)));
        let (spirv, cached) = parts.ok_or_else(|| Error::Build("the binary is cut short".into()))?;
        Self::build(gpu, spirv, cached)
    }

    pub fn build(gpu: &'static Gpu, spirv: &[u8], cached: &[u8]) -> Result<Self> {
        let name = spirv::entry_point(spirv).ok_or_else(|| Error::Build("there is no entry point".into()))?;
        let sides = spirv::local_size(spirv).unwrap_or_default();
        if sides.iter().zip(gpu.offer.basics.limits.max_compute_work_group_size).any(|(&side, most)| side > most) {
            return Err(Error::Build("its work-groups are too deep".into()));
        }
        let width = sub_group_width(&gpu.offer).filter(|_| spirv::has_capability(spirv, GROUP_NON_UNIFORM_BALLOT));
        let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let mut stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).name(name);
        if let Some(width) = width {
            stage = stage.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
            required.required_subgroup_size = width;
            if may_choose_width(&gpu.offer) {
                if sides[0] / width > gpu.offer.figures.sizes.max_compute_workgroup_subgroups {
                    return Err(Error::Build("its work-groups have too many sub-groups".into()));
                }
                stage = stage.push_next(&mut required);
            }
        }
        let words: Vec<_> = spirv.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        // SAFETY: the module is one that was lowered for this device, and a driver checks the header of its cache.
        unsafe {
            let cache = gpu.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(cached), None);
            let cache = cache.during("building a kernel")?;
            let mut pipeline =
                Pipeline { gpu, handle: vk::Pipeline::null(), cache, spirv: spirv.into(), sub_group_width: width };
            let module = gpu.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None);
            let module = module.during("building a kernel")?;
            let request =
                vk::ComputePipelineCreateInfo::default().stage(stage.module(module)).layout(gpu.pipeline_layout);
            let built = gpu.create_compute_pipelines(cache, &[request], None);
            gpu.destroy_shader_module(module, None);
            pipeline.handle = built.map_err(|(_, code)| Error::Build(format!("Vulkan gave VK_{code:?}")))?[0];
            Ok(Self(Arc::new(pipeline)))
        }
    }

    pub fn pipeline(&self) -> vk::Pipeline {
        self.0.handle
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: each dispatch keeps its kernel until it is over.
        unsafe {
            self.gpu.destroy_pipeline(self.handle, None);
            self.gpu.destroy_pipeline_cache(self.cache, None);
        }
    }
}

impl backend::Kernel for Kernel {
    fn share(&self) -> Box<dyn backend::Kernel> {
        Box::new(self.clone())
    }

    fn binary(&self) -> Result<Vec<u8>> {
        let Pipeline { gpu, cache, spirv, .. } = &*self.0;
        // SAFETY: the cache is live.
        let cached = unsafe { gpu.get_pipeline_cache_data(*cache) }.during("saving a kernel")?;
        Ok([&spirv.len().to_le_bytes()[..], spirv, &cached].concat())
    }

    fn is_worth_saving(&self) -> bool {
        true
    }

    /// The pipeline has been built for its one size.
    fn largest_group(&self) -> usize {
        usize::MAX
    }

    fn sub_group_width(&self) -> Option<u32> {
        self.0.sub_group_width
    }
}
