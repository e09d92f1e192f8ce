//! The props that are measured, and their movement.

use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy_wobble::{
    Flag, Foliage, Jelly, Liquid, Poke, Pulse, Quality, Refinement, Twist, VesselLook, Wave,
};
use wobble_core::internal::mesh::{TriMesh, revolve};

use crate::rig::Rig;

const SPACING: f32 = 0.3;
/// About the longest side of each kind's mesh, in metres.
pub const LENGTH: f32 = 0.25;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Wave,
    Flag,
    Pulse,
    Jelly,
    Twist,
    Foliage,
    Liquid,
    LiquidInGlass,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Wave,
        Self::Flag,
        Self::Pulse,
        Self::Jelly,
        Self::Twist,
        Self::Foliage,
        Self::Liquid,
        Self::LiquidInGlass,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Wave => "waves",
            Self::Flag => "flags",
            Self::Pulse => "pulses",
            Self::Jelly => "ringing jellies",
            Self::Twist => "twists",
            Self::Foliage => "plants",
            Self::Liquid => "cheap liquids",
            Self::LiquidInGlass => "cheap liquids in glass",
        }
    }

    pub fn mesh(self) -> Mesh {
        match self {
            Self::Wave | Self::Flag | Self::Twist | Self::Foliage => sheet(6),
            Self::Pulse | Self::Jelly => Sphere::new(0.11).mesh().ico(1).expect("few subdivisions"),
            Self::Liquid | Self::LiquidInGlass => smooth(bottle(10, 1)),
        }
    }

    pub fn settings_bytes(self) -> usize {
        match self {
            Self::Wave => size_of::<Wave>(),
            Self::Flag => size_of::<Flag>(),
            Self::Pulse => size_of::<Pulse>(),
            Self::Jelly => size_of::<Jelly>(),
            Self::Twist => size_of::<Twist>(),
            Self::Foliage => size_of::<Foliage>(),
            Self::Liquid | Self::LiquidInGlass => size_of::<Liquid>(),
        }
    }

    pub fn give(self, entity: &mut EntityWorldMut) {
        let cheap = Liquid::default().with_quality(Quality::Cheap);
        // The meshes are to be those of the plain scene, so none is refined.
        match self {
            Self::Wave => entity.insert((Wave::default(), Refinement::OFF)),
            Self::Flag => entity.insert((Flag::default(), Refinement::OFF)),
            Self::Pulse => entity.insert((Pulse::default(), Refinement::OFF)),
            Self::Jelly => entity.insert((Jelly::default(), Refinement::OFF)),
            Self::Twist => entity.insert((Twist::default().with_frequency(0.5), Refinement::OFF)),
            Self::Foliage => entity.insert((Foliage::default(), Refinement::OFF)),
            Self::Liquid => entity.insert(cheap.with_vessel(VesselLook::Hidden)),
            Self::LiquidInGlass => entity.insert(cheap),
        };
    }
}

/// Upright, with this many squares along each side.
pub fn sheet(squares: u32) -> Mesh {
    Plane3d::new(Vec3::Z, Vec2::new(0.13, 0.09)).mesh().subdivisions(squares - 1).build()
}

/// A closed skin 0.26 m tall, of `around × (10 × cuts − 2)` triangles.
pub fn bottle(around: u32, cuts: u32) -> TriMesh {
    let corners =
        [[0.0, -0.13], [0.07, -0.13], [0.07, 0.03], [0.025, 0.07], [0.025, 0.13], [0.0, 0.13]];
    revolve(&cut(&corners, cuts), around as _)
}

/// The profile with each of its sides cut into pieces.
pub fn cut(corners: &[[f32; 2]], cuts: u32) -> Vec<Vec2> {
    let sides = corners.windows(2).flat_map(|side| {
        (0..cuts)
            .map(move |piece| Vec2::from(side[0]).lerp(side[1].into(), piece as f32 / cuts as f32))
    });
    sides.chain(corners.last().copied().map(Vec2::from)).collect()
}

pub fn smooth(geometry: TriMesh) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, geometry.positions)
        .with_inserted_indices(Indices::U32(geometry.triangles.concat()))
        .with_computed_normals()
}

/// Where a prop circles, and its place in the crowd.
#[derive(Component)]
pub struct Home(Vec3, u32);

/// Fills the picture with `count` entities that have only a place, and gives the height to look at.
pub fn grid(rig: &mut Rig, count: u32, mut dress: impl FnMut(&mut EntityWorldMut)) -> f32 {
    let rows = (count as f32 * 9.0 / 16.0).sqrt().ceil() as u32;
    let middle = Vec2::new(count.div_ceil(rows) as f32 - 1.0, rows as f32 - 1.0) * 0.5;
    for index in 0..count {
        let home =
            ((UVec2::new(index / rows, index % rows).as_vec2() - middle) * SPACING).extend(0.0);
        dress(&mut rig.world_mut().spawn((Home(home, index), Transform::from_translation(home))));
    }
    (rows + 1) as f32 * SPACING
}

/// Copies of one mesh and one material, with the effect if one is given.
pub fn crowd(rig: &mut Rig, count: u32, mesh: Mesh, effect: Option<Kind>) -> f32 {
    let look = (
        Mesh3d(rig.add(mesh)),
        MeshMaterial3d::<StandardMaterial>(rig.add(Color::srgb(0.8, 0.3, 0.2))),
    );
    grid(rig, count, |entity| {
        entity.insert(look.clone());
        effect.into_iter().for_each(|kind| kind.give(entity));
    })
}

/// Every prop circles at its own pace.
pub fn circle(mut props: Query<(&mut Transform, &Home)>, time: Res<Time>) {
    props.par_iter_mut().for_each(|(mut transform, &Home(home, index))| {
        let angle = time.elapsed_secs() * (4.0 + (index % 97) as f32 * 0.03) + index as f32;
        transform.translation = home + 0.02 * Vec2::from_angle(angle).extend(0.0);
    });
}

/// Every jelly is poked at once, and then once a second, so that it never stops ringing.
pub fn poke(
    jellies: Query<(Entity, &Home), With<Jelly>>,
    mut frame: Local<u32>,
    mut commands: Commands,
) {
    *frame += 1;
    for (entity, Home(home, index)) in &jellies {
        if *frame == 2 || (*frame > 60 && (*frame + index).is_multiple_of(60)) {
            commands.trigger(Poke::new(entity, *home + Vec3::Z * 0.11));
        }
    }
}
