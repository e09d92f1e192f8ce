//! What nodes are told at the end of a frame.

use godot::prelude::*;
use wobble_runtime::Event;

use super::{Member, Stage, prop};
use crate::convert::{color, litres, object, vector3};

pub enum News {
    Signal { node: InstanceId, name: &'static str, instance: usize, arguments: Vec<Variant> },
    Problems { node: InstanceId, problems: Vec<String> },
}

impl News {
    pub fn signal(
        node: InstanceId,
        name: &'static str,
        instance: usize,
        arguments: Vec<Variant>,
    ) -> Self {
        Self::Signal { node, name, instance, arguments }
    }
}

impl Member {
    /// These are all its problems now.
    pub fn report(&self, problems: Vec<String>, news: &mut Vec<News>) {
        let mut keys = self.keys.borrow_mut();
        if keys.problems != problems {
            keys.problems.clone_from(&problems);
            news.push(News::Problems { node: self.id(), problems });
        }
    }
}

impl Stage {
    /// The node of a prop's effect whose kind starts so.
    fn node_of(&self, tag: u64, kind: &str) -> Option<InstanceId> {
        let prop = self.props.get(self.subjects.get(&prop::split(tag).0)?)?;
        prop.members.iter().find(|own| own.kind.starts_with(kind)).map(Member::id)
    }

    pub(super) fn take_events(&mut self) {
        let mut signals = Vec::new();
        for event in Vec::from_iter(self.world.take_events()) {
            let liquid = |tag| object(self.node_of(tag, "Liquid"));
            match event {
                Event::Poked { tag, point, strength, first, .. } => {
                    signals.push((
                        tag,
                        "Jelly",
                        "poked",
                        vslice![vector3(point), strength, first].to_vec(),
                    ));
                }
                Event::Spilled { tag, position, volume, color: own, on, .. } => {
                    let on = object(on.and_then(|id| InstanceId::try_from_i64(id as i64)));
                    signals.push((
                        tag,
                        "Liquid",
                        "spilled",
                        vslice![on, vector3(position), 1000.0 * volume, color(own)].to_vec(),
                    ));
                }
                Event::Poured { tag, into, position, contents, .. } => {
                    for (own, name, other) in [(tag, "poured", into), (into, "received", tag)] {
                        signals.push((
                            own,
                            "Liquid",
                            name,
                            vslice![liquid(other), vector3(position), litres(&contents)].to_vec(),
                        ));
                    }
                }
                Event::Emptied { tag, .. } => signals.push((tag, "Liquid", "emptied", Vec::new())),
                Event::Filled { tag, .. } => signals.push((tag, "Liquid", "filled", Vec::new())),
                Event::Overflowed { tag, .. } => {
                    signals.push((tag, "Liquid", "overflowed", Vec::new()))
                }
                _ => {}
            }
        }
        for (tag, kind, name, arguments) in signals {
            self.news.extend(
                self.node_of(tag, kind)
                    .map(|node| News::signal(node, name, prop::split(tag).1, arguments)),
            );
        }
    }
}
