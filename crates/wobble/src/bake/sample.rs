//! Records what the effects do to each copy of each object. Copies that look alike share their frames.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use bevy::ecs::system::SystemState;
use bevy::math::Affine3A;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use bevy_wobble::Pouring;
use bevy_wobble::tools::export::{Exports, Look, Vertices};
use wobble_core::internal::Bounds;
use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::deform::Blend;
use wobble_runtime::liquid::{ComputedLiquid, PlainLook};

use super::poses::Poses;
use super::timeline::Plan;
use crate::error::{Outcome, failure};
use crate::glb::Document;
use crate::headless::Headless;
use crate::models::Origin;
use crate::show::{Actor, Show, own_entities};

/// Vertices over all distinct frames. With the work of fitting them, they stay under 2 GB.
const MOST_SAMPLES: usize = 40_000_000;

#[derive(Default)]
pub(super) struct Film {
    pub frames: Vec<Vertices>,
    /// Frames by a hash of all that decides them.
    known: HashMap<u64, usize>,
    layouts: HashMap<AssetId<Mesh>, Rc<Layout>>,
    /// The triangles of every liquid, and of every one that is mirrored.
    liquids: [Option<Rc<Vec<[u32; 3]>>>; 2],
    samples: usize,
    /// Whether a mesh was prepared again on the way, so that some of its frames could not be taken.
    pub has_gaps: bool,
    /// Whether any liquid was seen outside its vessel.
    pub has_poured: bool,
}

/// A mesh whose vertices are not the file's.
pub(super) struct Layout {
    /// Where each lies among its primitive's.
    pub sources: Vec<Blend>,
    pub triangles: Vec<[u32; 3]>,
    /// False where the colours are a mask.
    pub is_tinted: bool,
}

/// A mesh entity that draws one of a node's primitives.
pub(super) struct Piece {
    pub entity: Entity,
    pub primitive: usize,
    pub look: Look,
    pub mesh: AssetId<Mesh>,
    pub layout: Option<Rc<Layout>>,
}

#[derive(Default)]
pub(super) struct MeshTake {
    pub pieces: Vec<Piece>,
    /// For each moment, the vertices of all the pieces that have a layout.
    pub frames: Vec<usize>,
    /// Likewise, the weights of its own morph targets, if a clip may move them.
    pub weights: Vec<Vec<f32>>,
}

pub(super) struct LiquidTake {
    /// The node that it goes with.
    pub node: usize,
    pub frames: Vec<usize>,
    pub triangles: Rc<Vec<[u32; 3]>>,
    /// As it is when there is most of it, with that fill.
    pub look: (PlainLook, f32),
    /// Glass that Wobble has put round it.
    pub shell: Option<TriMesh>,
}

/// One copy of an object.
pub(super) struct Take {
    pub entity: Entity,
    pub object: usize,
    pub name: String,
    pub poses: Poses,
    /// The entity of each of its model's nodes.
    pub nodes: HashMap<usize, Entity>,
    pub meshes: BTreeMap<usize, MeshTake>,
    pub liquid: Option<LiquidTake>,
}

/// In the order of the scene's objects and of their copies.
pub(super) fn film(
    headless: &mut Headless,
    plans: &[Rc<Plan>],
    posed: bool,
) -> Outcome<(Film, Vec<Take>)> {
    let mut state = SystemState::<Exports>::new(headless.world());
    let mut actors = headless.world().query::<(Entity, &Name, &Actor)>();
    let (mut film, world) = (Film::default(), &*headless.world());
    let exports = state.get(world).map_err(|error| failure!("{error}"))?;
    let mut actors: Vec<_> = actors.iter(world).collect();
    actors.sort_by_key(|(_, name, actor)| (actor.object, name.len(), name.as_str()));
    let new =
        |(entity, name, actor)| Take::new(world, &exports, &mut film, (entity, name, actor), posed);
    let mut takes: Vec<Take> = actors.into_iter().map(new).collect();

    let mut groups: HashMap<*const Plan, (&Plan, Vec<usize>)> = HashMap::new();
    for (at, take) in takes.iter().enumerate() {
        let plan = &plans[take.object];
        groups.entry(Rc::as_ptr(plan)).or_insert((plan, Vec::new())).1.push(at);
    }
    let mut due: Vec<(f64, usize, &[usize])> = Vec::new();
    for (plan, group) in groups.values() {
        let left = (0..plan.moments.len()).rev();
        due.extend(plan.moments.iter().zip(left).map(|(&time, left)| (time, left, &group[..])));
    }
    due.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.2[0].cmp(&b.2[0])));

    for (time, left, group) in due {
        headless.run_to(time);
        let world = &*headless.world();
        let exports = state.get(world).map_err(|error| failure!("{error}"))?;
        let pouring = world.resource::<Pouring>();
        film.has_poured |= pouring.in_flight() + pouring.spilled() > 0.0;
        let before = film.samples;
        for &take in group {
            let goes_on = if takes[take].poses.is_started() { left } else { 0 };
            takes[take].record(world, &exports, &mut film, time, posed);
            // What moves now is taken to go on moving, so that the refusal comes early.
            if film.samples + (film.samples - before) * goes_on > MOST_SAMPLES {
                return Err(failure!(
                    "the bake has more than {MOST_SAMPLES} vertices over all its frames and unlike copies; \
                    lower `duration` or `fps`, set `refine = false`, or bake fewer or lighter objects"
                ));
            }
        }
    }
    Ok((film, takes))
}

impl Film {
    /// Adds the next frame to `run`. `make` is called only for a `key` that is new.
    fn extend(&mut self, run: &mut Vec<usize>, key: u64, make: impl FnOnce() -> Vertices) {
        let last = run.last().copied();
        let frame = *self.known.entry(key).or_insert_with(|| {
            let new = make();
            let noise = 2e-6 * Bounds::of(new.positions.iter().copied()).size();
            let is_same = |last: &usize| {
                let mut pairs = self.frames[*last].positions.iter().zip(&new.positions);
                pairs.all(|(old, new)| old.abs_diff_eq(*new, noise))
            };
            match last.filter(is_same) {
                Some(last) => {
                    self.frames[last].scale = self.frames[last].scale.max(new.scale);
                    last
                }
                None => {
                    self.samples += new.positions.len();
                    self.frames.push(new);
                    self.frames.len() - 1
                }
            }
        });
        run.push(frame);
    }

    fn liquid_triangles(&mut self, liquid: &ComputedLiquid, pose: Affine3A) -> Rc<Vec<[u32; 3]>> {
        let known = &mut self.liquids[usize::from(pose.matrix3.determinant() < 0.0)];
        known.get_or_insert_with(|| liquid.stand_in(pose).triangles.into()).clone()
    }

    fn layout(
        &mut self,
        world: &World,
        exports: &Exports,
        piece: &Piece,
        corners: impl FnOnce() -> Option<Vec<u32>>,
    ) -> Rc<Layout> {
        let new = || {
            let mesh = world.resource::<Assets<Mesh>>().get(piece.mesh);
            let own = || (0..mesh.map_or(0, Mesh::count_vertices) as u32).map(Blend::of).collect();
            let mut sources = exports.sources(piece.entity).map_or_else(own, <[Blend]>::to_vec);
            if let Some(corners) = corners() {
                let drawn = sources.iter_mut().flat_map(|blend| &mut blend.vertices);
                drawn.for_each(|vertex| *vertex = corners[*vertex as usize]);
            }
            let is_tinted = mesh.is_some_and(|mesh| mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR));
            Rc::new(Layout { sources, triangles: exports.triangles(piece.entity), is_tinted })
        };
        self.layouts.entry(piece.mesh).or_insert_with(new).clone()
    }
}

impl Take {
    fn new(
        world: &World,
        exports: &Exports,
        film: &mut Film,
        (entity, name, actor): (Entity, &Name, &Actor),
        posed: bool,
    ) -> Self {
        let document: &Document = &world.resource::<Show>().models[actor.object].document;
        let (mut nodes, mut meshes) = (HashMap::new(), BTreeMap::<usize, MeshTake>::new());
        let mut shell = None;
        for own in own_entities(world, entity).into_iter().map(|own| world.entity(own)) {
            let look = exports.look(own.id());
            let parent = own.get::<ChildOf>().filter(|_| matches!(look, Look::Core(_)));
            let origin = world.get::<Origin>(parent.map_or(own.id(), ChildOf::parent));
            match (origin.copied(), own.get::<Mesh3d>()) {
                (Some(Origin { node, primitive: None }), _) => _ = nodes.insert(node, own.id()),
                (Some(Origin { node, primitive: Some(primitive) }), Some(mesh)) => {
                    let mut piece =
                        Piece { entity: own.id(), primitive, look, mesh: mesh.id(), layout: None };
                    let is_posed =
                        own.contains::<SkinnedMesh>() || own.contains::<MeshMorphWeights>();
                    if exports.sources(own.id()).is_some()
                        || (posed && is_posed && look != Look::Nothing)
                    {
                        let mesh =
                            document.glb.get("meshes", &document.glb.root["nodes"][node]["mesh"]);
                        let corners = || document.drawn_vertices(&mesh["primitives"][primitive]);
                        piece.layout = Some(film.layout(world, exports, &piece, corners));
                    }
                    meshes.entry(node).or_default().pieces.push(piece);
                }
                (None, Some(_)) if matches!(look, Look::Glass(_)) => shell = Some(own.id()),
                _ => {}
            }
        }
        let liquid = exports.liquid(entity).and_then(|(liquid, holder, from_vessel)| {
            Some(LiquidTake {
                node: world.get::<Origin>(holder)?.node,
                frames: Vec::new(),
                triangles: film.liquid_triangles(liquid, from_vessel),
                look: (liquid.plain_look(), 0.0),
                shell: shell.and_then(|shell| {
                    let (positions, triangles) =
                        (exports.vertices(shell, false)?.positions, exports.triangles(shell));
                    Some(TriMesh { positions, triangles }.transformed(from_vessel))
                }),
            })
        });
        let (name, poses) = (name.to_string(), Poses::default());
        Self { entity, object: actor.object, name, poses, nodes, meshes, liquid }
    }

    fn record(
        &mut self,
        world: &World,
        exports: &Exports,
        film: &mut Film,
        time: f64,
        posed: bool,
    ) {
        let object = &world.resource::<Show>().scene.object[self.object];
        self.poses.record(world, self.entity, object, posed);
        let axes = world.get::<GlobalTransform>(self.entity).map(|pose| pose.affine().matrix3);
        let bits = |pose: Affine3A| pose.to_cols_array().map(f32::to_bits);
        let mut stance = DefaultHasher::new();
        bits(
            Affine3A::from_mat3(axes.unwrap_or_default().into())
                * object.model_fix().compute_affine(),
        )
        .hash(&mut stance);
        object.animation.as_ref().map(|clip| (clip, time.to_bits())).hash(&mut stance);

        for (node, take) in &mut self.meshes {
            let moving = || take.pieces.iter().filter(|piece| piece.layout.is_some());
            if moving().next().is_none() {
                continue;
            }
            let weights = self.nodes.get(node).and_then(|&node| world.get::<MorphWeights>(node));
            take.weights.extend(weights.map(|own| own.weights().to_vec()));
            if moving()
                .any(|it| world.get::<Mesh3d>(it.entity).is_none_or(|now| now.id() != it.mesh))
            {
                film.has_gaps = true;
                take.frames.extend(take.frames.last().copied());
                continue;
            }
            let mut key = stance.clone();
            (node, Vec::from_iter(moving().map(|piece| piece.mesh))).hash(&mut key);
            moving().for_each(|piece| exports.hash_deformation(piece.entity, &mut key));
            film.extend(&mut take.frames, key.finish(), || {
                let mut all = Vertices::default();
                for own in moving().filter_map(|piece| exports.vertices(piece.entity, posed)) {
                    all.positions.extend(
                        own.positions
                            .iter()
                            .map(|&it| if it.is_finite() { it } else { Vec3::ZERO }),
                    );
                    all.normals.extend(own.normals);
                    all.scale = all.scale.max(own.scale);
                }
                all
            });
        }
        if let Some((take, (liquid, holder, from_vessel))) =
            self.liquid.as_mut().zip(exports.liquid(self.entity))
        {
            if liquid.fill() > take.look.1 {
                take.look = (liquid.plain_look(), liquid.fill());
            }
            let mut key = DefaultHasher::new();
            liquid.hash_stand_in(&mut key);
            bits(from_vessel).hash(&mut key);
            // One moment needs no triangles in common with others, and so can have its waves.
            let mut still = posed.then(|| liquid.still(from_vessel));
            if let Some(still) = &mut still {
                still
                    .positions
                    .iter()
                    .for_each(|at| at.to_array().map(f32::to_bits).hash(&mut key));
                take.triangles = std::mem::take(&mut still.triangles).into();
            }
            film.extend(&mut take.frames, key.finish(), || {
                let mesh = still.unwrap_or_else(|| liquid.stand_in(from_vessel));
                let scale =
                    world.get::<GlobalTransform>(holder).map(|it| it.scale().abs().max_element());
                Vertices {
                    positions: mesh.positions,
                    normals: mesh.normals,
                    scale: scale.unwrap_or(1.0),
                }
            });
        }
    }
}
