//! Wobble's shaders as a driver gets them, with their imports and definitions filled in.

use std::collections::BTreeMap;

use bevy::render::RenderApp;
use bevy::render::render_resource::{PipelineCache, PipelineDescriptor};
use bevy::render::renderer::RenderDevice;
use bevy::shader::{ShaderCache, ShaderCacheSource, ShaderDefVal};
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{Module, back};

use super::*;

/// Each form of them that has been drawn with so far, and the name of its file.
fn modules(easel: &Easel) -> Vec<(String, Module)> {
    let (world, render) = (easel.headless.app.world(), easel.headless.app.sub_app(RenderApp));
    let device = world.resource::<RenderDevice>();
    let keep = |_: &(), source: ShaderCacheSource, _: &_| match source {
        ShaderCacheSource::Naga(module) => Ok(module),
        _ => panic!("Bevy composes shaders with naga"),
    };
    let mut cache = ShaderCache::new((), device.features(), wgpu::DownlevelFlags::all(), keep);
    let buffers = device.limits().max_storage_buffers_per_shader_stage;
    let shaders = world.resource::<Assets<Shader>>();
    for (id, shader) in shaders.iter() {
        let mut shader = shader.clone();
        shader
            .shader_defs
            .push(ShaderDefVal::UInt("AVAILABLE_STORAGE_BUFFER_BINDINGS".into(), buffers));
        cache.set_shader(id, shader);
    }
    let mut stages = Vec::new();
    for pipeline in render.world().resource::<PipelineCache>().pipelines() {
        if let PipelineDescriptor::RenderPipelineDescriptor(own) = &pipeline.descriptor {
            stages.push((own.vertex.shader.id(), &own.vertex.shader_defs));
            stages.extend(own.fragment.iter().map(|it| (it.shader.id(), &it.shader_defs)));
        }
    }
    let composed = stages.into_iter().filter_map(|(id, definitions)| {
        let name = shaders.get(id)?.path.strip_prefix("wobble/")?.strip_suffix(".wgsl")?;
        Some((name.to_owned(), (*cache.get(0, id, definitions).unwrap()).clone()))
    });
    composed.collect()
}

/// Bevy leaves validation to the driver in a build such as this. `./dev shaders` names a folder for the
/// modules in `WOBBLE_SHADERS`, and goes on from there.
pub(super) fn assert_valid(easel: &Easel) {
    let mut sources = BTreeMap::new();
    for (name, module) in modules(easel) {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        let info = validator.validate(&module).unwrap_or_else(|error| panic!("{name}: {error:?}"));
        let source = back::wgsl::write_string(&module, &info, back::wgsl::WriterFlags::empty());
        sources.insert(source.unwrap(), name);
    }
    for wanted in ["deform_vertex", "liquid_skin", "stream", "traced"] {
        assert!(sources.values().any(|name| name == wanted), "nothing was drawn with {wanted}");
    }
    if let Some(folder) = std::env::var_os("WOBBLE_SHADERS") {
        for (index, (source, name)) in sources.iter().enumerate() {
            std::fs::write(Path::new(&folder).join(format!("{name}-{index}.wgsl")), source)
                .unwrap();
        }
    }
}
