//! Many vessels that pour at once.

use bevy::prelude::*;
use bevy_wobble::{Liquid, Pouring, Quality, WobblePlugin};
use wobble_core::internal::mesh::revolve;

use crate::props;
use crate::rig::{Rig, race};
use crate::table::{self, Target};

const COUNT: u32 = 100;

#[derive(Component)]
struct Level(f32);

/// Tipped bottles, each over a cup. Their fills are held, so that they pour for ever if they are open.
fn bar(mut rig: Rig, is_open: bool) -> Rig {
    let cup = [[0.0, 0.0], [0.05, 0.0], [0.05, 0.08], [0.046, 0.08], [0.046, 0.01], [0.0, 0.01]];
    let [bottle, cup] = [props::bottle(16, 1), revolve(&props::cut(&cup, 1), 16)]
        .map(|mesh| Mesh3d(rig.add(props::smooth(mesh))));
    let glass = MeshMaterial3d::<StandardMaterial>(rig.add(Color::WHITE));
    let wine = Liquid::wine().with_quality(Quality::Cheap);
    let height = props::grid(&mut rig, COUNT, |pair| {
        let tipped =
            Transform::from_xyz(-0.05, 0.09, 0.0).with_rotation(Quat::from_rotation_z(-1.6));
        let pouring = (
            bottle.clone(),
            wine.clone().with_open(is_open),
            Level(0.45),
            tipped.with_scale(Vec3::splat(0.6)),
        );
        let catching =
            (cup.clone(), wine.clone(), Level(0.4), Transform::from_xyz(0.06, -0.15, 0.0));
        pair.insert((
            Visibility::default(),
            children![(pouring, glass.clone()), (catching, glass.clone())],
        ));
    });
    if rig.get_sub_app(bevy::render::RenderApp).is_some() {
        rig.look(height);
    }
    rig.add_systems(Update, |mut vessels: Query<(&mut Liquid, &Level)>| {
        vessels.iter_mut().for_each(|(mut liquid, level)| liquid.fill = level.0);
    });
    rig.warm_up();
    // A bottle may have been ready before its cup.
    (0..90).for_each(|_| _ = rig.frame());
    let spilled = rig.world().resource::<Pouring>().spilled();
    (0..10).for_each(|_| _ = rig.frame());
    let pouring = rig.world().resource::<Pouring>();
    assert!(
        (pouring.in_flight() > 1e-4) == is_open && pouring.spilled() == spilled,
        "the streams miss their cups"
    );
    rig
}

pub fn hundred() {
    let work = "100 bottles that pour into 100 cups, 20 pixels";
    let [own, other] = race(
        [true, false].map(|is_open| bar(Rig::drawing_with(WobblePlugin), is_open)).each_mut(),
        21,
    );
    table::times(&format!("{work}: frame"), own.frame, "corked", other.frame, Target::None);
    table::times(&format!("{work}: CPU"), own.cpu, "corked", other.cpu, Target::None);
    let [own, other] =
        race([true, false].map(|is_open| bar(Rig::server(true), is_open)).each_mut(), 101);
    table::times(&format!("{work}: step"), own.cpu, "corked", other.cpu, Target::None);
}

/// As many as the budget allows are thrown about.
pub fn shaken() {
    let [own, other] = race(
        [0.06, 0.0005]
            .map(|reach| {
                let mut rig = Rig::server(true);
                let mesh = props::Kind::Liquid.mesh();
                props::crowd(&mut rig, COUNT, mesh, Some(props::Kind::Liquid));
                rig.add_systems(
                    Update,
                    move |mut all: Query<&mut Transform, With<Liquid>>, time: Res<Time>| {
                        let height = reach * (31.0 * time.elapsed_secs()).sin();
                        all.iter_mut().for_each(|mut own| own.translation.y = height);
                    },
                );
                rig
            })
            .each_mut(),
        101,
    );
    table::times("100 bottles shaken at 6 g: step", own.cpu, "at 0.05 g", other.cpu, Target::None);
}
