//! The built-in models.

use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use wobble_core::internal::mesh::{TriMesh, revolve};

use super::{Piece, shaded};
use crate::scene::Shape;

const SIDES: u32 = 48;

pub(super) fn pieces(shape: Shape) -> Vec<Piece> {
    let solid = |mesh: Mesh| vec![piece("Body", mesh, matt(0xc8c4bc, 0.5))];
    let glass = |profile: &[[f32; 2]]| piece("Glass", turned(profile), matt(0xf9fbfa, 0.2));
    let cork = |bottom: f32, radius: f32| {
        let profile = [
            [0.0, 0.0],
            [0.92, 0.0],
            [0.96, 0.1],
            [1.18, 1.9],
            [1.2, 2.05],
            [1.05, 2.1],
            [0.0, 2.1],
        ];
        piece(
            "Cork",
            turned(&profile.map(|[x, y]| [x * radius, bottom + y * radius])),
            matt(0xb98650, 0.9),
        )
    };
    match shape {
        Shape::Sphere => solid(Sphere::new(0.5).mesh().uv(SIDES, SIDES / 2)),
        Shape::Cube => solid(Cuboid::default().into()),
        Shape::Cylinder => solid(Cylinder::default().mesh().resolution(SIDES).build()),
        Shape::Torus => solid(Torus::new(0.2, 0.5).mesh().major_resolution(SIDES as usize).build()),
        Shape::Plane => solid(Rectangle::default().into()),
        Shape::Bottle => vec![glass(BOTTLE)],
        Shape::Flask => {
            vec![glass(FLASK), cork(20.2, 1.85), piece("Collar", turned(COLLAR), brass())]
        }
        Shape::Cone => vec![glass(CONE), cork(16.6, 1.6)],
        Shape::Tumbler => vec![glass(TUMBLER)],
        Shape::Goblet => vec![glass(GOBLET)],
        Shape::Coupe => vec![glass(COUPE)],
        Shape::Jar => vec![glass(JAR), piece("Lid", turned(LID), brass())],
        Shape::Globe => vec![
            piece(
                "Glass",
                Sphere::new(0.11).mesh().uv(64, 40).translated_by(Vec3::Y * 0.142),
                matt(0xf9fbfa, 0.2),
            ),
            piece("Stand", turned(STAND), brass()),
        ],
        Shape::Flag => vec![
            piece(
                "Cloth",
                Mesh::from(Rectangle::new(1.2, 0.8)).translated_by(Vec3::new(0.618, 1.52, 0.0)),
                cloth(0xc03038),
            ),
            piece("Pole", turned(POLE), matt(0x6b4a32, 0.55)),
            piece(
                "Finial",
                Sphere::new(0.04).mesh().uv(24, 12).translated_by(Vec3::Y * 1.99),
                brass(),
            ),
        ],
        Shape::Pudding => solid(pudding()),
        Shape::Plate => vec![piece("Body", turned(PLATE), matt(0xf2efe8, 0.18))],
        Shape::Face => super::idol::pieces(),
        Shape::Pennant => vec![
            piece("Cloth", pennant(), cloth(0xc03038)),
            piece("Pole", coarse(STICK, 5), matt(0x6b4a32, 0.55)),
        ],
        Shape::Vial => vec![piece("Glass", coarse(VIAL, 12), matt(0xf9fbfa, 0.2))],
        Shape::Gumdrop => solid(coarse(GUMDROP, 14)),
        Shape::Wheat => super::wheat::pieces(),
        Shape::WineBottle => {
            let band = |radius: f32, heights: [f32; 2]| {
                coarse(&heights.map(|height| [radius, height]), SIDES)
            };
            vec![
                piece("Glass", turned(BOTTLE), matt(0xb4d8a0, 0.1)),
                piece("Label", band(3.83, [3.6, 10.4]), matt(0xf0e8d4, 0.8)),
                piece("Band", band(3.86, [8.4, 9.5]), matt(0x8c1428, 0.6)),
                piece(
                    "Foil",
                    turned(FOIL),
                    StandardMaterial { metallic: 1.0, ..matt(0xa82838, 0.38) },
                ),
            ]
        }
        Shape::Decanter => {
            let stopper = cork(17.2, 1.85);
            vec![
                piece("Glass", decanter(), matt(0xf8fafa, 0.1)),
                Piece { name: "Stopper".into(), material: brass(), ..stopper },
            ]
        }
        Shape::Lemon => super::still_life::lemon(),
        Shape::Cherry => super::still_life::cherry(),
        Shape::Tank => vec![piece("Glass", tank(), matt(0xf0faf6, 0.1))],
        Shape::Teapot => super::kitchen::teapot(),
        Shape::Funnel => vec![glass(FUNNEL)],
        Shape::Ladle => super::kitchen::ladle(),
        Shape::Ship => super::ship::pieces(),
        // It has a skeleton, so it is read as a file is.
        Shape::Runner => Vec::new(),
        Shape::Books => super::still_life::books(),
    }
}

// Profiles are [radius, height] in centimetres, from the middle of the base outward.
#[rustfmt::skip]
mod profiles {
    type Profile = &'static [[f32; 2]];
    pub const BOTTLE: Profile = &[[0.0, 1.2], [1.6, 1.0], [2.8, 0.0], [3.7, 0.0], [3.8, 1.2], [3.8, 9.0], [3.8, 16.5], [3.7, 19.2], [1.6, 22.0], [1.4, 24.5], [1.35, 28.3], [1.6, 28.5], [1.6, 29.6], [1.4, 30.0], [0.0, 30.0]];
    pub const FOIL: Profile = &[[1.45, 24.6], [1.42, 27.6], [1.42, 28.2], [1.68, 28.4], [1.68, 29.9], [1.5, 30.2], [0.0, 30.2]];
    pub const DECANTER: Profile = &[[0.0, 0.0], [3.8, 0.0], [4.7, 0.0], [4.7, 1.0], [4.7, 7.0], [4.7, 12.6], [4.6, 14.0], [2.3, 14.6], [2.2, 16.0], [2.2, 18.0], [3.0, 18.4], [3.0, 19.2], [1.85, 19.2], [1.8, 18.0], [1.8, 16.0], [1.85, 14.0], [4.1, 13.4], [4.2, 12.2], [4.2, 7.0], [4.2, 2.8], [4.1, 1.7], [3.0, 1.7], [0.0, 1.7]];
    pub const FLASK: Profile = &[[0.0, 0.0], [3.4, 0.0], [4.8, 0.2], [7.8, 3.4], [8.6, 8.0], [6.9, 12.8], [3.6, 15.0], [2.25, 16.4], [2.2, 19.0], [2.2, 21.0], [2.9, 21.6], [2.9, 22.3], [1.9, 22.3], [1.85, 21.0], [1.85, 19.0], [1.9, 16.2], [3.4, 14.7], [6.6, 12.6], [8.25, 8.0], [7.5, 3.6], [4.7, 0.8], [3.3, 0.6], [0.0, 0.6]];
    pub const COLLAR: Profile = &[[2.25, 17.0], [2.6, 17.0], [2.65, 17.4], [2.4, 17.6], [2.4, 18.2], [2.65, 18.4], [2.6, 18.8], [2.22, 18.8]];
    pub const CONE: Profile = &[[0.0, 0.0], [4.8, 0.0], [6.3, 0.0], [6.0, 1.8], [4.0, 7.5], [1.9, 13.0], [1.85, 15.0], [1.85, 17.2], [2.3, 17.7], [2.3, 18.2], [1.62, 18.2], [1.6, 17.0], [1.6, 15.0], [1.65, 12.9], [3.75, 7.4], [5.7, 1.8], [5.9, 0.4], [4.7, 0.4], [0.0, 0.4]];
    pub const TUMBLER: Profile = &[[0.0, 0.0], [2.6, 0.0], [3.2, 0.0], [3.25, 0.8], [3.6, 6.0], [4.25, 11.0], [4.2, 13.6], [4.2, 14.0], [3.95, 14.0], [3.95, 13.6], [4.0, 11.0], [3.35, 6.0], [3.05, 1.9], [2.9, 1.2], [2.2, 1.2], [0.0, 1.2]];
    pub const GOBLET: Profile = &[[0.0, 0.0], [3.2, 0.0], [3.7, 0.0], [3.6, 0.3], [0.9, 0.6], [0.38, 1.8], [0.35, 6.5], [0.7, 7.8], [3.4, 9.2], [4.7, 12.3], [4.2, 16.0], [3.5, 18.7], [3.42, 19.0], [3.24, 19.0], [3.32, 18.7], [4.02, 16.0], [4.52, 12.3], [3.3, 9.4], [0.9, 8.4], [0.0, 8.35]];
    pub const COUPE: Profile = &[[0.0, 0.0], [2.8, 0.0], [3.3, 0.0], [3.2, 0.3], [0.8, 0.5], [0.35, 1.5], [0.33, 6.0], [0.7, 7.2], [3.6, 7.9], [4.5, 9.6], [4.5, 10.7], [4.5, 11.0], [4.32, 11.0], [4.32, 10.7], [4.32, 9.7], [3.5, 8.15], [0.9, 7.7], [0.0, 7.65]];
    pub const FUNNEL: Profile = &[[0.5, 0.0], [0.6, 0.0], [0.62, 0.4], [0.7, 3.4], [1.2, 4.2], [5.0, 9.2], [5.15, 9.8], [5.15, 10.0], [5.0, 10.0], [5.0, 9.8], [4.85, 9.25], [1.05, 4.25], [0.55, 3.4], [0.46, 0.4], [0.45, 0.0], [0.5, 0.0]];
    pub const TANK: Profile = &[[0.0, 0.0], [10.0, 0.0], [10.0, 24.0], [9.4, 24.0], [9.4, 0.8], [0.0, 0.8]];
    pub const JAR: Profile = &[[0.0, 0.0], [3.4, 0.0], [4.6, 0.0], [4.9, 1.6], [4.9, 5.0], [4.9, 8.4], [3.8, 9.8], [3.7, 10.4], [3.7, 11.0], [3.0, 11.0], [0.0, 11.0]];
    pub const LID: Profile = &[[3.72, 10.2], [4.0, 10.2], [4.05, 10.4], [4.0, 11.5], [4.0, 11.8], [3.6, 11.8], [0.0, 11.8]];
    pub const STAND: Profile = &[[0.0, 0.0], [7.6, 0.0], [8.2, 0.0], [8.2, 0.9], [7.4, 1.1], [6.0, 1.9], [5.3, 3.2], [6.3, 4.2], [6.6, 5.0], [6.0, 4.9], [3.0, 3.3], [0.0, 3.0]];
    pub const POLE: Profile = &[[0.0, 0.0], [1.5, 0.0], [1.8, 0.0], [1.8, 1.0], [1.8, 195.0], [1.8, 196.0], [1.5, 196.0], [0.0, 196.0]];
    pub const PUDDING: Profile = &[[0.0, 0.0], [10.5, 0.0], [12.4, 0.0], [12.3, 1.5], [11.6, 5.0], [11.0, 8.6], [9.2, 9.2], [8.9, 11.0], [8.4, 14.0], [7.6, 16.3], [4.6, 16.0], [2.0, 15.6], [0.0, 15.6]];
    pub const STICK: Profile = &[[0.6, 0.0], [0.6, 50.0], [0.0, 51.0]];
    pub const VIAL: Profile = &[[0.0, 0.0], [4.5, 0.0], [6.6, 3.0], [7.0, 7.5], [5.6, 12.0], [2.2, 15.5], [2.0, 24.0], [0.0, 24.0]];
    pub const GUMDROP: Profile = &[[0.0, 0.0], [8.4, 0.0], [8.3, 2.5], [7.9, 5.0], [7.3, 7.5], [6.4, 10.0], [4.9, 12.2], [2.6, 13.6], [0.0, 14.0]];
    pub const PLATE: Profile = &[[0.0, -1.0], [11.0, -1.0], [13.5, -0.9], [17.6, 0.9], [18.2, 1.3], [17.8, 1.6], [15.6, 1.0], [13.8, 0.0], [12.0, 0.0], [0.0, 0.0]];
}
use profiles::*;

pub(super) fn piece(name: &str, mesh: Mesh, material: StandardMaterial) -> Piece {
    Piece { name: name.into(), mesh, material }
}

pub(super) fn matt(rgb: u32, roughness: f32) -> StandardMaterial {
    let [_, red, green, blue] = rgb.to_be_bytes();
    StandardMaterial {
        base_color: Color::srgb_u8(red, green, blue),
        perceptual_roughness: roughness,
        ..default()
    }
}

pub(super) fn brass() -> StandardMaterial {
    StandardMaterial { metallic: 1.0, ..matt(0xe0b060, 0.3) }
}

pub(super) fn cloth(rgb: u32) -> StandardMaterial {
    StandardMaterial { double_sided: true, cull_mode: None, reflectance: 0.2, ..matt(rgb, 0.75) }
}

/// A profile in metres, with its corners cut `rounds` times.
fn rounded(profile: &[[f32; 2]], rounds: u32) -> Vec<Vec2> {
    let points: Vec<Vec2> = profile.iter().map(|&point| Vec2::from(point) * 0.01).collect();
    (0..rounds).fold(points, |points, _| {
        let cut = points
            .windows(2)
            .flat_map(|pair| [pair[0].lerp(pair[1], 0.25), pair[0].lerp(pair[1], 0.75)]);
        let mut cut: Vec<Vec2> = cut.collect();
        let last = cut.len() - 1;
        (cut[0], cut[last]) = (points[0], points[points.len() - 1]);
        cut
    })
}

fn with_cylinder_uvs(geometry: &TriMesh, sides: u32) -> Mesh {
    let top = geometry.bounds().max.y;
    let uv = |(vertex, position): (u32, &Vec3)| {
        Vec2::new((vertex % (sides + 1)) as f32 / sides as f32, 1.0 - position.y / top)
    };
    shaded(geometry, Some(&(0..).zip(&geometry.positions).map(uv).collect::<Vec<Vec2>>()))
}

pub(super) fn turned(profile: &[[f32; 2]]) -> Mesh {
    with_cylinder_uvs(&revolve(&rounded(profile, 2), SIDES), SIDES)
}

fn coarse(profile: &[[f32; 2]], sides: u32) -> Mesh {
    with_cylinder_uvs(&revolve(&rounded(profile, 0), sides), sides)
}

/// Turned, and then pressed square below its neck.
fn decanter() -> Mesh {
    const AROUND: u32 = 96;
    let mut geometry = revolve(&rounded(DECANTER, 2), AROUND);
    for position in &mut geometry.positions {
        let (around, radius) = position.xz().normalize_and_length();
        let square = around.abs().powf(9.0).element_sum().max(1e-9).powf(-1.0 / 9.0);
        let swell = 1f32.lerp(square, wobble_core::internal::smoothstep(0.031, 0.041, radius));
        *position *= Vec3::new(swell, 1.0, swell);
    }
    with_cylinder_uvs(&geometry, AROUND)
}

/// Turned with four sides, and then drawn out lengthways.
fn tank() -> Mesh {
    let mut geometry = revolve(&rounded(TANK, 0), 4);
    for position in &mut geometry.positions {
        let corner = Vec2::ONE.rotate(position.xz());
        let longer = if corner.length() > 0.01 { 0.25 * corner.x.signum() } else { 0.0 };
        *position = Vec3::new(corner.x + longer, position.y, corner.y);
    }
    shaded(&geometry, None)
}

fn pennant() -> Mesh {
    let sheet =
        Plane3d::new(Vec3::Z, Vec2::new(0.14, 0.08)).mesh().subdivisions_x(13).subdivisions_z(4);
    sheet.build().translated_by(Vec3::new(0.146, 0.41, 0.0))
}

fn pudding() -> Mesh {
    const FLUTES: u32 = 10;
    let mut geometry = revolve(&rounded(PUDDING, 2), FLUTES * 12);
    for position in &mut geometry.positions {
        let flute = 0.5 - 0.5 * (position.xz().to_angle() / TAU * FLUTES as f32 * 2.0 * PI).cos();
        let swell = 1.0
            + 0.11
                * ((flute + 0.06).sqrt() - 0.7)
                * wobble_core::internal::smoothstep(0.02, 0.08, position.xz().length());
        *position *= Vec3::new(swell, 1.0, swell);
    }
    with_cylinder_uvs(&geometry, FLUTES * 12)
}
