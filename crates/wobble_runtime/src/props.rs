//! All of a world's props. Most of a crowd is only placed and passed over in a frame, so what that takes is
//! in small arrays of its own.

use glam::{Affine3, Affine3A};
use slotmap::SlotMap;

use crate::event::PropId;
use crate::prop::{Placement, Prop, prefetch};

/// This frame's record and the last one's both hold the rest shape after this many frames of it.
const FRAMES_TO_SLEEP: u8 = 2;

/// What decides when a prop is stepped.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pace {
    /// The world's frame in which it was last stepped or poured into.
    pub stepped_in: u32,
    /// For how many frames it has been at rest. After a few, it sleeps.
    pub still_frames: u8,
    pub is_unseen: bool,
    /// Whether it can wait for its turn while it is unseen or small, and how many frames it has waited.
    pub may_doze: bool,
    pub missed: u8,
    /// How many frames apart its turns may be while it is seen.
    pub stride: u8,
    /// The low bits of its record's row in the table. A row's props share their turns, so that few rows change.
    pub row: u8,
    pub is_carried: bool,
    pub on_fixed_clock: bool,
    /// Whether it was a vessel that things can be put in, at its last step.
    pub is_open: bool,
    has_supplied_velocity: bool,
}

impl Pace {
    /// It is stepped in the next frame, though it slept or dozed.
    pub fn wake(&mut self) {
        (self.still_frames, self.may_doze) = (0, false);
    }

    pub fn is_asleep(&self) -> bool {
        self.still_frames >= FRAMES_TO_SLEEP
    }

    /// Notes how a step has left it.
    pub fn count_rest(&mut self, is_at_rest: bool) {
        self.still_frames = if is_at_rest { self.still_frames + 1 } else { 0 };
    }
}

/// One prop, from each of the arrays.
pub(crate) struct Entry<'a> {
    pub id: &'a PropId,
    pub pace: &'a mut Pace,
    pose: &'a Affine3,
    pub prop: &'a mut Prop,
}

impl Entry<'_> {
    #[inline]
    pub fn pose(&self) -> Affine3A {
        (*self.pose).into()
    }
}

#[derive(Default)]
pub(crate) struct Props {
    indices: SlotMap<PropId, u32>,
    ids: Vec<PropId>,
    paces: Vec<Pace>,
    poses: Vec<Affine3>,
    props: Vec<Prop>,
}

fn entries<'a>(
    (ids, paces): (&'a [PropId], &'a mut [Pace]),
    (poses, props): (&'a [Affine3], &'a mut [Prop]),
) -> impl Iterator<Item = Entry<'a>> {
    let all = ids.iter().zip(paces).zip(poses).zip(props);
    all.map(|(((id, pace), pose), prop)| Entry { id, pace, pose, prop })
}

impl Props {
    pub fn insert(&mut self, prop: Prop) -> PropId {
        let id = self.indices.insert(self.ids.len() as u32);
        self.ids.push(id);
        self.paces.push(Pace::default());
        self.poses.push(Affine3::IDENTITY);
        self.props.push(prop);
        id
    }

    pub fn remove(&mut self, id: PropId) -> Option<Prop> {
        let index = self.indices.remove(id)? as usize;
        self.ids.swap_remove(index);
        self.paces.swap_remove(index);
        self.poses.swap_remove(index);
        self.ids.get(index).into_iter().for_each(|&moved| self.indices[moved] = index as u32);
        Some(self.props.swap_remove(index))
    }

    #[inline]
    fn index(&self, id: PropId) -> Option<usize> {
        self.indices.get(id).map(|&index| index as usize)
    }

    pub fn contains_key(&self, id: PropId) -> bool {
        self.indices.contains_key(id)
    }

    #[inline]
    pub fn get(&self, id: PropId) -> Option<&Prop> {
        self.props.get(self.index(id)?)
    }

    #[inline]
    pub fn get_mut(&mut self, id: PropId) -> Option<&mut Prop> {
        self.index(id).map(|index| &mut self.props[index])
    }

    pub fn get_disjoint_mut(&mut self, [first, second]: [PropId; 2]) -> Option<[&mut Prop; 2]> {
        let indices = [self.index(first)?, self.index(second)?];
        self.props.get_disjoint_mut(indices).ok()
    }

    /// A prop, and where it was last placed.
    pub fn posed(&self, id: PropId) -> Option<(&Prop, Affine3A)> {
        self.index(id).map(|index| (&self.props[index], self.poses[index].into()))
    }

    #[inline]
    pub fn pace(&self, id: PropId) -> Option<&Pace> {
        self.paces.get(self.index(id)?)
    }

    /// A prop, if it was stepped in this frame. Hosts mostly ask in order, so a later one is fetched meanwhile.
    #[inline]
    pub fn stepped_in(&self, id: PropId, frame: u32) -> Option<&Prop> {
        let index = self.index(id).filter(|&index| self.paces[index].stepped_in == frame)?;
        self.props.get(index + 4).and_then(Prop::liquid).into_iter().for_each(prefetch);
        self.props.get(index)
    }

    pub fn paces(&self) -> &[Pace] {
        &self.paces
    }

    pub fn entry(&mut self, id: PropId) -> Option<Entry<'_>> {
        let (index, Self { ids, paces, poses, props, .. }) = (self.index(id)?, self);
        let (id, pose) = (&ids[index], &poses[index]);
        Some(Entry { id, pace: &mut paces[index], pose, prop: &mut props[index] })
    }

    /// Wakes a prop that is about to be changed.
    pub fn woken(&mut self, id: PropId) -> Option<&mut Prop> {
        let Entry { pace, prop, .. } = self.entry(id)?;
        pace.wake();
        Some(prop)
    }

    pub fn iter(&self) -> impl Iterator<Item = (PropId, &Prop)> {
        self.ids.iter().copied().zip(&self.props)
    }

    pub fn entries(&mut self) -> impl Iterator<Item = Entry<'_>> {
        entries((&self.ids, &mut self.paces), (&self.poses, &mut self.props))
    }

    /// The same, so many at a time.
    pub fn batches(
        &mut self,
        size: usize,
    ) -> impl ExactSizeIterator<Item = impl Iterator<Item = Entry<'_>>> + Send {
        let first = self.ids.chunks(size).zip(self.paces.chunks_mut(size));
        let second = self.poses.chunks(size).zip(self.props.chunks_mut(size));
        first.zip(second).map(|(first, second)| entries(first, second))
    }

    #[inline]
    pub fn place(&mut self, id: PropId, placement: &Placement) {
        let Some(index) = self.index(id) else {
            return;
        };
        let (pace, pose) = (&mut self.paces[index], placement.pose.into());
        let mut has_moved = pace.still_frames > 0 && self.poses[index] != pose;
        self.poses[index] = pose;
        let is_supplied = placement.velocity.is_some();
        if (std::mem::replace(&mut pace.has_supplied_velocity, is_supplied) || is_supplied)
            && let Some(motion) = &mut self.props[index].motion
        {
            has_moved |=
                std::mem::replace(&mut motion.supplied, placement.velocity) != placement.velocity;
        }
        pace.on_fixed_clock = placement.on_fixed_clock.unwrap_or(pace.on_fixed_clock);
        pace.is_carried = placement.is_carried;
        if has_moved {
            pace.still_frames = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use wobble_core::internal::scatter;

    use super::*;

    #[test]
    fn each_prop_keeps_its_own_pose_and_pace_as_others_come_and_go() {
        let (mut props, mut alive) = (Props::default(), Vec::new());
        for tag in 0..300u32 {
            let id = props.insert(Prop { tag: tag.into(), ..Prop::default() });
            let pose = Affine3A::from_translation(Vec3::X * tag as f32);
            props.place(id, &Placement { is_carried: tag % 3 == 0, ..pose.into() });
            alive.push((id, tag, pose));
            if scatter(tag) < 0.4 {
                let (gone, ..) = alive.remove((scatter(!tag) * alive.len() as f32) as usize);
                assert!(props.remove(gone).is_some() && props.get(gone).is_none());
            }
        }
        assert_eq!(props.entries().count(), alive.len());
        for (id, tag, pose) in alive {
            let own = props.entry(id).unwrap();
            let found = (*own.id, own.prop.tag, own.pose(), own.pace.is_carried);
            assert_eq!(found, (id, tag.into(), pose, tag % 3 == 0));
        }
    }
}
