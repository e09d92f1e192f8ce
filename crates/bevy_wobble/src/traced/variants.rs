//! Pipelines that are a material's own with a change.

use std::collections::HashMap;

use bevy::prelude::*;
use bevy::render::render_resource::{
    CachedRenderPipelineId, PipelineCache, RenderPipelineDescriptor,
};

#[derive(Resource, Default)]
pub(crate) struct Variants(HashMap<(CachedRenderPipelineId, &'static str), CachedRenderPipelineId>);

impl Variants {
    /// `base` after the `change` that has this name, once both are ready.
    pub fn get(
        &mut self,
        cache: &PipelineCache,
        base: CachedRenderPipelineId,
        name: &'static str,
        change: impl FnOnce(&mut RenderPipelineDescriptor),
    ) -> Option<CachedRenderPipelineId> {
        cache.get_render_pipeline(base)?;
        let variant = *self.0.entry((base, name)).or_insert_with(|| {
            let mut descriptor = cache.get_render_pipeline_descriptor(base).clone();
            change(&mut descriptor);
            cache.queue_render_pipeline(descriptor)
        });
        cache.get_render_pipeline(variant).map(|_| variant)
    }
}
