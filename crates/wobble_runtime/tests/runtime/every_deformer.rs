//! What holds for each deformer in the list, and so for a new one with no test of its own.

use wobble_core::internal::mesh::TriMesh;
use wobble_runtime::deform::{Deformer, wgsl};
use wobble_runtime::glam::{Affine3A, Quat, Vec3};
use wobble_runtime::{Effects, Mask, World, each_deformer, liquid};

use crate::rig::*;

const WIND: Vec3 = Vec3::new(7.0, 0.0, 4.0);

/// Tall and narrow, so that it will do for a banner, a body or a blade.
fn model() -> TriMesh {
    sheet([0.0, 0.0], [0.3, 1.0], 0.0)
}

/// With the deformers of these names set to show themselves, and poked if one is a jelly.
fn showing(names: &[&str], mask: Option<Mask>) -> Rig {
    let mut rig = Rig::with(&model(), WIND, |world, prop| {
        each_deformer!(D => if names.contains(&D::NAME) {
            let mut settings = D::default().showcase();
            settings.mask = mask.clone();
            world.set(prop, &settings).unwrap();
        });
    });
    let _ = rig.world.poke(rig.prop, Vec3::new(0.1, 0.7, 0.0), None, 2.0);
    rig
}

pub fn assert_valid(source: &str) {
    let source = format!("{source}\nfn texel(address: u32) -> vec4<f32> {{ return vec4(0.0); }}");
    let module = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let mut validator = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::empty(),
    );
    validator.validate(&module).unwrap();
    let is_bound = |(_, it): (_, &naga::GlobalVariable)| it.space != naga::AddressSpace::Private;
    assert!(!module.global_variables.iter().any(is_bound) && module.entry_points.is_empty());
}

#[test]
fn the_wgsl_is_plain_and_valid_for_each_deformer_alone_for_all_together_and_for_liquid() {
    let own: Vec<String> = World::new().deformers().iter().map(|kind| kind.wgsl()).collect();
    own.iter().chain([&own.concat()]).for_each(|own| assert_valid(&(wgsl::shared() + own)));
    assert_valid(&(liquid::wgsl() + &liquid::wgsl_readers()));
}

#[test]
fn each_moves_what_its_mask_allows_and_nothing_else() {
    for name in Effects::DEFORMERS {
        let mut rig = showing(&[name], Some(Mask::gradient(Vec3::Y * 0.4, Vec3::Y * 0.6)));
        let mut farthest = [0.0f32; 2];
        for _ in 0..8 {
            let now = rig.play(0.1).now();
            for (rest, now) in rig.mesh.positions.iter().zip(now.positions) {
                let most = &mut farthest[usize::from(rest.y > 0.4)];
                *most = most.max(rest.distance(now));
            }
        }
        // A pulse's shell is lifted by 3 mm all over.
        let lift = if *name == "pulse" { 0.003 } else { 0.0 };
        assert!(farthest[0] <= lift + 1e-6 && farthest[1] > 0.02, "{name}: {farthest:?}");
    }
}

#[test]
fn the_bounds_cover_each_alone_and_all_stacked_as_the_prop_turns_and_shrinks() {
    for names in Effects::DEFORMERS.chunks(1).chain([Effects::DEFORMERS]) {
        let mut rig = showing(names, None);
        for frame in 0..90 {
            let time = frame as f32 / 30.0;
            let (scale, place) =
                (Vec3::new(1.0, 1.2, -0.9) / (1.0 + time), Vec3::X * 0.3 * (7.0 * time).sin());
            rig.place(Affine3A::from_scale_rotation_translation(
                scale,
                Quat::from_rotation_y(time),
                place,
            ));
            rig.world.step(1.0 / 30.0);
            let cover =
                rig.world.cover(rig.prop).unwrap().grow(model().bounds(), &rig.pose).unwrap();
            let now = rig.now().transformed(rig.pose.inverse());
            let is_inside =
                |point: &Vec3| point.cmpge(cover.min).all() && point.cmple(cover.max).all();
            assert!(now.positions.iter().all(is_inside), "{names:?} in frame {frame}");
        }
    }
}

#[test]
fn each_recovers_from_poses_that_are_not_finite() {
    for name in Effects::DEFORMERS {
        let mut rig = showing(&[name], None);
        for broken in [f32::NAN, f32::INFINITY, 0.0, 1e30] {
            rig.place(
                Affine3A::from_scale(Vec3::splat(broken)) * Affine3A::from_translation(Vec3::ONE),
            );
            rig.play(0.05);
        }
        rig.place(Affine3A::from_translation(Vec3::X * 10_000.0));
        let now = rig.play(0.3).now().transformed(rig.pose.inverse());
        assert!(now.positions.iter().all(|point| point.length() < 2.5), "{name}");
        rig.world
            .table()
            .take_changed_rows(|_, texels| assert!(texels.iter().all(|texel| texel.is_finite())));
    }
}
