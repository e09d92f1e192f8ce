//! The names of a scene's objects, and what they say of each other.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Attach, Object};
use crate::error::suggestion;

/// Bevy recurses down a tree, and would run out of stack.
const DEEPEST: usize = 5000;

impl Object {
    pub fn copies(&self) -> u64 {
        self.grid.iter().fold(1, |all, &count| u64::saturating_mul(all, count.into()))
    }

    /// As a trace and a bake give it.
    pub fn name_of_copy(&self, copy: usize) -> String {
        if self.grid == [1; 3] { self.name.clone() } else { format!("{}[{copy}]", self.name) }
    }
}

pub(super) fn name_objects(objects: &mut [Object]) {
    let mut taken: HashSet<String> = objects.iter().map(|object| object.name.clone()).collect();
    let mut counts: HashMap<String, u32> = HashMap::new();
    for object in objects.iter_mut().filter(|object| object.name.is_empty()) {
        let stem = object.model.as_ref().and_then(|model| {
            Some(Path::new(&model.replace('\\', "/")).file_stem()?.to_string_lossy().into_owned())
        });
        let base = stem
            .or(object.shape.map(|shape| format!("{shape:?}").to_lowercase()))
            .unwrap_or("object".into());
        let count = counts.entry(base.clone()).or_default();
        object.name = loop {
            *count += 1;
            let name = if *count == 1 { base.clone() } else { format!("{base} {count}") };
            if taken.insert(name.clone()) {
                break name;
            }
        };
    }
}

/// The first object that has a problem, and the end of a sentence that says it.
pub(super) fn first_problem(all: &[Object]) -> Option<(usize, String)> {
    let mut named: HashMap<&str, usize> = HashMap::new();
    all.iter().enumerate().for_each(|(at, object)| _ = named.entry(&object.name).or_insert(at));
    let parents: Vec<Option<usize>> =
        all.iter().map(|object| named.get(object.parent.as_deref()?).copied()).collect();
    let depths = depths(&parents);
    let mut copies = HashSet::new();
    all.iter().enumerate().find_map(|(at, object)| {
        let mut names = (0..object.copies() as usize).map(|copy| object.name_of_copy(copy));
        let problem = match (depths[at], names.find(|name| !copies.insert(name.clone()))) {
            _ if named[object.name.as_str()] < at => {
                "has the name of an earlier one; rename one of them".into()
            }
            (_, Some(name)) => format!(
                "is called `{name}`, as an earlier one is, since a grid numbers its copies; rename one of them"
            ),
            (None, _) => "is its own ancestor; change a `parent`".into(),
            (Some(depth), _) if depth > DEEPEST => {
                format!("has more than {DEEPEST} ancestors; flatten them")
            }
            _ => problem_with(object, all, &named)?,
        };
        Some((at, problem))
    })
}

/// How many ancestors each has, or `None` if they go round in a circle.
fn depths(parents: &[Option<usize>]) -> Vec<Option<usize>> {
    let (mut depths, mut is_visited) = (vec![None; parents.len()], vec![false; parents.len()]);
    for start in 0..parents.len() {
        let lineage = std::iter::successors(Some(start), |&at| parents[at]);
        let new: Vec<usize> =
            lineage.take_while(|&at| !std::mem::replace(&mut is_visited[at], true)).collect();
        for at in new.into_iter().rev() {
            depths[at] = parents[at].map_or(Some(0), |parent| Some(depths[parent]? + 1));
        }
    }
    depths
}

fn problem_with(object: &Object, all: &[Object], named: &HashMap<&str, usize>) -> Option<String> {
    let find = |name: &String| named.get(name.as_str()).map(|&at| &all[at]);
    let trigger = object
        .on_first_poke
        .as_ref()
        .map(|reaction| reaction.of.as_ref().or(object.parent.as_ref()));
    if let Some(unknown) =
        object.parent.iter().chain(trigger.flatten()).find(|name| find(name).is_none())
    {
        return Some(format!(
            "names `{unknown}`, which is no object; {}",
            suggestion(unknown, all.iter().map(|other| other.name.as_str()))
        ));
    }
    let parent = object.parent.as_ref().and_then(find);
    let problems = [
        (
            object.model.is_some() == object.shape.is_some(),
            "needs either `model` or `shape`; give it one of them",
        ),
        (
            parent.is_some_and(|parent| parent.grid != [1; 3]),
            "has a grid as its `parent`; give it a single object",
        ),
        (trigger == Some(None), "reacts to no object; give `on_first_poke` an `of`"),
        (
            object.attach == Attach::Float
                && parent.is_none_or(|parent| parent.effects.liquid.is_none()),
            "floats, so it needs a `parent` with liquid",
        ),
        (
            object.density.is_some() && object.attach != Attach::Float,
            "has a `density`, which only counts with `attach = \"float\"`",
        ),
        (
            !object.action.is_empty()
                && object.effects.liquid.is_none()
                && object.source.is_none()
                && object.wind.is_none(),
            "has an `action`, so it needs `liquid`, a `source` or `wind`",
        ),
        (
            object.attach == Attach::Ride && !parent.is_some_and(Object::deforms),
            "rides, so it needs a `parent` with a deformer, such as a wave or a jelly",
        ),
        (
            object.effects.liquid.is_some() && object.deforms(),
            "has liquid and a deformer, which do not stack; make them two objects",
        ),
        (
            object.animation.is_some()
                && object.model.is_none()
                && object.shape != Some(super::Shape::Runner),
            "plays an `animation`, which only a glTF `model` or the `runner` has",
        ),
    ];
    problems.into_iter().find(|(applies, _)| *applies).map(|(_, problem)| problem.to_owned())
}
