//! Wobble beside the other ways to get its effects. Every ratio is of two things that were timed
//! turn about, in this run.

mod alternatives;
mod capes;
mod drawing;
mod levels;
mod pouring;
mod props;
mod real;
mod refraction;
mod rig;
mod stepping;
mod table;

use bevy::tasks::{ComputeTaskPool, TaskPool};

fn main() {
    let groups: [(&str, &dyn Fn()); 23] = [
        ("real models", &real::models),
        ("real balls", &real::balls),
        ("crowd wave", &|| drawing::crowd(props::Kind::Wave)),
        ("crowd flag", &|| drawing::crowd(props::Kind::Flag)),
        ("crowd pulse", &|| drawing::crowd(props::Kind::Pulse)),
        ("crowd jelly", &|| drawing::crowd(props::Kind::Jelly)),
        ("crowd twist", &|| drawing::crowd(props::Kind::Twist)),
        ("crowd foliage", &|| drawing::crowd(props::Kind::Foliage)),
        ("crowd liquid", &|| drawing::crowd(props::Kind::Liquid)),
        ("crowd glass", &|| drawing::crowd(props::Kind::LiquidInGlass)),
        ("materials", &alternatives::material_per_object),
        ("rewriting", &alternatives::rewritten_meshes),
        ("capes", &capes::hundred),
        ("distance", &drawing::distance),
        ("refraction", &refraction::bottles),
        ("pouring", &pouring::hundred),
        ("shaking", &pouring::shaken),
        ("levels", &levels::queries),
        ("preparing", &levels::preparing),
        ("scaling", &stepping::scaling),
        ("sleeping", &stepping::sleeping),
        ("dozing", &stepping::dozing),
        ("memory", &stepping::memory),
    ];
    let word = std::env::args().nth(1).unwrap_or_default();
    let chosen: Vec<_> = groups.iter().filter(|(name, _)| name.contains(&word)).collect();
    if chosen.is_empty() {
        eprintln!(
            "error: no benchmark has {word:?} in its name; use one of {:?}",
            groups.map(|(name, _)| name)
        );
        std::process::exit(2);
    }
    // With three cores or fewer Bevy would keep one thread, and both sides' parallel work would be serial.
    ComputeTaskPool::get_or_init(TaskPool::new);
    println!("Adapter: {}\n", rig::Rig::drawing().adapter());
    table::header();
    chosen.into_iter().for_each(|(_, run)| run());
}
