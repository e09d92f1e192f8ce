//! Adding, placing and stepping props.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use wobble_runtime::deform::Viewer;
use wobble_runtime::glam::Vec3;
use wobble_runtime::{Error, Event, Placement, PropId, RayHit, Recipe, mean_scale, portable};

use crate::Runtime;
use crate::convert::*;
use crate::model::Model;
use crate::settings::Settings;

/// The props of one object: one for each instance that it draws.
#[wasm_bindgen]
pub struct Copies {
    /// The first one's. The others' count up from it.
    tag: u64,
    pub(crate) ids: Vec<PropId>,
}

#[wasm_bindgen]
impl Copies {
    /// None yet.
    #[wasm_bindgen(constructor)]
    pub fn new(tag: f64) -> Self {
        Self { tag: tag as u64, ids: Vec::new() }
    }
}

impl Copies {
    pub(crate) fn id(&self, index: usize) -> Result<PropId, Error> {
        self.ids.get(index).copied().ok_or(Error::NoSuchProp)
    }
}

#[wasm_bindgen]
impl Runtime {
    /// Adds props with no effect, or removes the last ones.
    pub fn resize(&mut self, copies: &mut Copies, count: usize) {
        let Copies { tag, ids } = copies;
        while let Some(id) = (ids.len() > count).then(|| ids.pop()).flatten() {
            self.liquids.remove(&(*tag + ids.len() as u64));
            self.world.remove(id);
        }
        while ids.len() < count {
            ids.push(self.world.add(*tag + ids.len() as u64));
        }
    }

    /// Gives one its settings, but for the fill and the contents that it is to keep.
    pub fn set(
        &mut self,
        copies: &Copies,
        index: usize,
        settings: &Settings,
        keeps_fill: bool,
        keeps_contents: bool,
    ) -> Outcome {
        let (tag, mut liquid) = (copies.tag + index as u64, settings.effects.liquid.clone());
        if let Some((old, new)) = self.liquids.remove(&tag).zip(liquid.as_mut()) {
            if keeps_fill {
                (new.fill, new.litres) = (old.fill, old.litres);
            }
            if keeps_contents {
                (new.contents, new.mixture) = (old.contents, old.mixture);
            }
        }
        settings.give(&mut self.world, copies.id(index)?, liquid.as_ref())?;
        self.liquids.extend(liquid.map(|liquid| (tag, liquid)));
        Ok(())
    }

    /// Something that the user should hear of settings.
    pub fn warning(&self, settings: &Settings) -> Option<String> {
        settings.warning(&self.world)
    }

    /// What settings ask of a shape at `matrix`, whose parts have these lists of names.
    pub fn recipe(
        &mut self,
        settings: &Settings,
        matrix: &[f32],
        names: JsValue,
    ) -> Outcome<JsValue> {
        let prop = self.world.add(0);
        let given = settings.give(&mut self.world, prop, settings.effects.liquid.as_ref());
        let recipe = given.and_then(|()| portable::recipe_at(&self.world, prop, &pose(matrix)));
        self.world.remove(prop);
        let recipe = recipe?;
        let names = Vec::from_iter(items(names).into_iter().map(texts));
        Ok(object! {
            key: recipe.key(&Vec::from_iter(names.iter().map(Vec::as_slice)))?,
            style: recipe.style(),
            scale: recipe.depends_on_scale().then(|| mean_scale(&pose(matrix))),
            warning: recipe.warning(),
        })
    }

    /// Starts the effects of those from `first` on. Returns the addresses of their records.
    pub fn set_shape(&mut self, copies: &Copies, first: usize, model: &Model) -> Outcome<Vec<f32>> {
        let (shape, copies) = (model.0.shape(), copies.ids.iter().skip(first));
        copies.map(|&id| Ok(self.world.set_shape(id, &shape)? as f32)).collect()
    }

    /// Stops their effects.
    pub fn clear_shape(&mut self, copies: &Copies) {
        copies.ids.iter().for_each(|&id| self.world.clear_shape(id));
    }

    /// Each is at `matrix`, times its own of `instances` if there are any. `velocity` may be empty.
    pub fn place(
        &mut self,
        copies: &Copies,
        matrix: &[f32],
        instances: &[f32],
        velocity: &[f32],
        is_carried: bool,
    ) {
        let (whole, mut instances) = (pose(matrix), instances.chunks_exact(16));
        for &id in &copies.ids {
            let mut placement =
                Placement::from(instances.next().map_or(whole, |own| whole * pose(own)));
            (placement.velocity, placement.is_carried) = (vector(velocity), is_carried);
            self.world.place(id, placement);
        }
    }

    /// Its move in this frame is a jump.
    pub fn teleport(&mut self, copies: &Copies, index: usize) -> Outcome {
        self.world.teleport(copies.id(index)?);
        Ok(())
    }

    /// Each camera is 20 numbers: its projection, its position, and its picture's height.
    pub fn set_viewers(&mut self, cameras: &[f32]) {
        let viewer = |own: &[f32]| Viewer::new(point(&own[16..]), &matrix(own), own[19]);
        self.world.set_viewers(cameras.chunks_exact(20).map(viewer));
    }

    /// `cast` takes a ray's origin, direction and reach, and gives a hit's normal and distance.
    pub fn step(&mut self, seconds: f64, cast: Option<Function>) {
        let Some(cast) = cast else {
            return self.world.step(seconds);
        };
        self.world.step_with(seconds, |ray| {
            let ray = floats(&[ray.origin, ray.direction, Vec3::splat(ray.reach)]);
            let hit = values::<[f32; 4]>(&cast.call1(&JsValue::NULL, &ray).ok()?).pop()?;
            Some(RayHit::new(hit[3], point(&hit)))
        });
    }

    /// Ends a step, once those that ride or float are in place.
    pub fn finish_step(&mut self) {
        self.world.step_carried();
        self.world.take_updates(|tag, update| {
            if let Some(liquid) = self.liquids.get_mut(&tag) {
                update.apply(liquid);
            }
        });
    }

    /// What has happened since this was last called.
    pub fn take_events(&mut self) -> JsValue {
        list(self.world.take_events().filter_map(event))
    }
}

/// Whether a shape that was prepared for the scale `then` still serves at `matrix`.
#[wasm_bindgen]
pub fn still_fits(then: f32, matrix: &[f32]) -> bool {
    Recipe::still_fits(then, mean_scale(&pose(matrix)))
}

fn event(event: Event) -> Option<JsValue> {
    let plain = |kind: &str, tag: u64| object! { kind: kind, tag: from_tag(tag) };
    Some(match event {
        Event::Poked { tag, point, strength, first, .. } => object! {
            kind: "poked", tag: from_tag(tag), point: floats(&[point]), strength: strength, first: first,
        },
        Event::Spilled { tag, position, volume, color, on, speed, .. } => object! {
            kind: "spilled", tag: from_tag(tag), point: floats(&[position]), volume: volume,
            color: from_color(color), on: on.map(from_tag), speed: speed,
        },
        Event::Poured { tag, into, position, contents, speed, .. } => object! {
            kind: "poured", tag: from_tag(tag), into: from_tag(into), point: floats(&[position]),
            contents: from_amounts(&contents), speed: speed,
        },
        Event::Emptied { tag, .. } => plain("emptied", tag),
        Event::Filled { tag, .. } => plain("filled", tag),
        Event::Overflowed { tag, .. } => plain("overflowed", tag),
        _ => return None,
    })
}
