use glam::{Affine3A, Mat3, Vec2, Vec3};
use wobble_core::internal::cloth::{Cloth, ClothHints};
use wobble_core::internal::mesh::TriMesh;

use crate::shapes::*;

fn find(mesh: &TriMesh) -> (Cloth, Vec<f32>) {
    Cloth::find(mesh, &TriMesh::default(), ClothHints::default())
}

#[test]
fn the_pinned_edge_is_found_beside_a_pole_and_at_the_top_of_a_banner() {
    let pole = cylinder(0.02, 2.0);
    let on_pole = joined(pole.clone(), &sheet(Vec2::new(-1.22, 1.1), Vec2::new(-0.02, 1.9)))
        .transformed(Affine3A::from_rotation_y(1.0))
        .welded();
    let (cloth, mask) = find(&on_pole);
    assert!(cloth.fly.abs_diff_eq(Mat3::from_rotation_y(1.0) * Vec3::X * -1.2, 0.02), "{cloth:?}");
    assert!(cloth.pin.abs_diff_eq(Vec3::Y * -0.8, 0.03) && !cloth.wall);
    assert_eq!(mask.iter().sum::<f32>(), 4.0);

    let (banner, _) =
        find(&shifted(&sheet(Vec2::new(-0.5, 0.0), Vec2::new(0.5, 2.5)), Vec3::Z * -0.1));
    assert!(banner.fly.abs_diff_eq(Vec3::Y * -2.5, 1e-4) && banner.wall);
    assert_eq!(banner.normal, Vec3::NEG_Z);
}
