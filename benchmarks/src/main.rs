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

type Group = (String, Box<dyn Fn()>);

fn groups() -> Vec<Group> {
    let real = real::MODELS.map(|model| -> Group {
        (format!("real {}", model.0), Box::new(move || real::model(model)))
    });
    let crowds = [("crowd", 10), ("multitude", 100)].into_iter().flat_map(|(name, thousands)| {
        props::Kind::ALL.map(|kind| -> Group {
            (
                format!("{name} of {}", kind.name()),
                Box::new(move || drawing::crowd(thousands, kind)),
            )
        })
    });
    let others: [(&str, fn()); 12] = [
        ("materials", alternatives::material_per_object),
        ("rewriting", alternatives::rewritten_meshes),
        ("capes", capes::hundred),
        ("refraction", refraction::bottles),
        ("pouring", pouring::hundred),
        ("shaking", pouring::shaken),
        ("levels", levels::queries),
        ("preparing", levels::preparing),
        ("scaling", stepping::scaling),
        ("sleeping", stepping::sleeping),
        ("dozing", stepping::dozing),
        ("memory", stepping::memory),
    ];
    let named = |(name, run): (&str, fn())| -> Group { (name.into(), Box::new(run)) };
    let real = real.into_iter().chain([named(("real balls", real::balls))]);
    real.chain(crowds).chain(others.map(named)).collect()
}

fn main() {
    let (groups, words) = (groups(), Vec::from_iter(std::env::args().skip(1)));
    let is_chosen = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let chosen = Vec::from_iter(groups.iter().filter(|(name, _)| is_chosen(name)));
    if chosen.is_empty() {
        let names = Vec::from_iter(groups.iter().map(|(name, _)| name));
        eprintln!("error: no benchmark has any of {words:?} in its name; use one of {names:?}");
        std::process::exit(2);
    }
    // With three cores or fewer Bevy would keep one thread, and both sides' parallel work would be serial.
    ComputeTaskPool::get_or_init(TaskPool::new);
    println!("Adapter: {}\n", rig::Rig::drawing().adapter());
    table::header();
    chosen.into_iter().for_each(|(_, run)| run());
}
