use std::collections::HashMap;

use glam::{Affine3A, Vec3};
use proptest::prelude::*;
use wobble_core::internal::mesh::{
    Plates, TriMesh, collapse_inward, crack, creased_normals, directions, edge_within_budget,
    gradients, refine, refine_by_stages,
};

use crate::shapes::*;
use crate::{assert_within, seeded};

fn is_watertight(mesh: &TriMesh) -> bool {
    let mut uses = HashMap::new();
    for [a, b, c] in mesh.welded().triangles {
        [(a, b), (b, c), (c, a)]
            .into_iter()
            .for_each(|(from, to)| *uses.entry((from.min(to), from.max(to))).or_insert(0) += 1);
    }
    uses.values().all(|&count| count == 2)
}

#[test]
fn a_hard_edged_cube_welds_to_eight_corners_that_point_outward() {
    let cube = cuboid(Vec3::ONE).welded();
    assert_eq!(cube.positions.len(), 8);
    assert!(
        cube.positions
            .iter()
            .zip(directions(&cube))
            .all(|(corner, outward)| outward.abs_diff_eq(corner.normalize(), 1e-6))
    );
    assert_eq!(creased_normals(&cube).1.len(), 24);
}

#[test]
fn a_linear_field_has_its_own_gradient_across_hard_edges() {
    let cube = cuboid(Vec3::ONE).welded();
    let slope = Vec3::new(1.0, -2.0, 0.5);
    let values: Vec<f32> = cube.positions.iter().map(|position| position.dot(slope)).collect();
    assert!(gradients(&cube, &values).iter().all(|gradient| gradient.abs_diff_eq(slope, 0.03)));
}

#[test]
fn a_coarse_mesh_cracks_along_its_facets_and_a_smooth_one_into_plates_of_the_size_asked() {
    let plates = |mesh: &TriMesh, size| {
        let parents: Vec<u32> = (0..mesh.triangles.len() as u32).collect();
        let (remesh, mut centers) = crack(mesh, &parents, &Plates::choose(mesh, size));
        assert_within(remesh.apply(mesh).area(), mesh.area(), 1e-3);
        centers.sort_by_key(|center| center.to_array().map(f32::to_bits));
        centers.dedup();
        centers.len() as f32
    };
    assert_eq!(plates(&cuboid(Vec3::ONE), 0.2), 6.0);
    assert!(plates(&cylinder(1.0, 1.0), 0.01) > 40.0 && plates(&sphere(1.0), 0.01) > 300.0);
    for size in [0.25, 0.4] {
        let count = plates(&sphere(1.0), size);
        assert_within((sphere(1.0).area() / count).sqrt(), size, 0.3);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    /// A chord that is `tolerance` under a circle spans about √(8·tolerance·radius), which bounds the triangles needed.
    #[test]
    fn a_collapsed_ball_is_closed_and_within_its_tolerance(radius in 0.01..10f32, share in 0.02..0.08f32, turn in rotations()) {
        let fine = sphere(radius).transformed(Affine3A::from_quat(turn)).welded();
        let triangles = collapse_inward(&fine, share * radius, |_| false).into_iter().flatten().collect();
        let coarse = TriMesh { triangles, ..fine };
        prop_assert!(is_watertight(&coarse));
        prop_assert!((coarse.triangles.len() as f32) < 16.0 / share, "{}", coarse.triangles.len());
        for face in coarse.faces() {
            let middle = (face[0] + face[1] + face[2]).length() / 3.0;
            prop_assert!((1.0 - 1.3 * share..=1.0).contains(&(middle / radius)), "{}", middle / radius);
        }
    }

    #[test]
    fn refining_keeps_the_shape_the_seams_and_the_budget(size in [0.1..2f32, 0.1..2f32, 0.1..2f32], turn in rotations(), budget in 0..3000usize) {
        let coarse = cuboid(size.into()).transformed(Affine3A::from_quat(turn));
        let max_edge = edge_within_budget(&coarse, 0.05, budget);
        let fine = refine(&coarse, max_edge).apply(&coarse);
        prop_assert!(fine.triangles.len() <= 12 + budget);
        prop_assert!(fine.faces().all(|[a, b, _]| a.distance(b) <= max_edge * 1.001));
        prop_assert!(is_watertight(&fine));
        assert_within(fine.solid().volume, Vec3::from(size).element_product(), 1e-4);
    }

    #[test]
    fn each_stage_of_refining_is_as_watertight_and_as_fine_as_stopping_there(size in [0.1..2f32, 0.1..2f32, 0.1..2f32]) {
        let (coarse, edges) = (cuboid(size.into()), [0.8, 0.4, 0.2]);
        let (remesh, stages) = refine_by_stages(&coarse, 0.1, edges);
        for (edge, triangles) in edges.into_iter().zip(stages) {
            let stage = TriMesh { triangles, ..remesh.apply(&coarse) };
            prop_assert!(is_watertight(&stage));
            prop_assert!(stage.faces().eq(refine(&coarse, edge).apply(&coarse).faces()));
        }
    }
}
