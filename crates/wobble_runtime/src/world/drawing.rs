//! What an adapter needs in order to draw.

use glam::{Affine3A, Vec3};

use super::World;
use crate::deform::{Cover, Deformation};
use crate::deformers::{Flag, FoundCloth};
use crate::event::PropId;
use crate::liquid::StirredTop;
use crate::pouring::Poured;
use crate::prop::Running;
use crate::props::Entry;
use crate::table::Table;

/// Which of a vessel's parts stop its openings. Each number has a bit for each of the first 64 parts.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Stoppers {
    /// Its corks and lids.
    pub parts: u64,
    /// Those that the settings have taken off, which are not to be drawn.
    pub hidden: u64,
    /// Something that the user should hear.
    pub warning: Option<&'static str>,
}

impl World {
    /// Every prop's record.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Lets the table grow as tall as the device's textures can be, for more props than WebGL2's least holds.
    pub fn allow_table_height(&mut self, rows: u32) {
        // Records hold addresses as floats, which are exact up to 2048 × 8192.
        self.table.most_rows = 1 << rows.clamp(1, 8192).ilog2();
    }

    /// Says whether any camera or light sees a prop, as at first they all do. One that none sees has no record written
    /// until it is seen again. Where there are [`viewers`](Self::viewers) and hundreds of such props, those that
    /// cannot spill doze: they take turns, with up to 16 frames in one step.
    pub fn set_seen(&mut self, prop: PropId, is_seen: bool) {
        if is_seen {
            self.catch_up(prop);
        }
        if let Some(own) = self.props.entry(prop)
            && std::mem::replace(&mut own.pace.is_unseen, !is_seen)
            && is_seen
        {
            let (pose, prop) = (own.pose(), own.prop);
            match &mut prop.running {
                Running::Nothing => {}
                Running::Liquid(state) => state.write(&self.table),
                Running::Deformed(stack) => {
                    _ = stack.write(&prop.deformers, &pose, &mut self.table)
                }
            }
        }
    }

    /// Has a prop stepped in the next frame though it is out of sight, as for one that carries what may be seen.
    pub fn keep_awake(&mut self, prop: PropId) {
        self.props.entry(prop).into_iter().for_each(|own| own.pace.may_doze = false);
    }

    /// Whether each deformed prop keeps last frame's record too, for motion vectors.
    pub fn keep_previous_records(&mut self, keeps: bool) {
        if std::mem::replace(&mut self.keeps_previous, keeps) != keeps {
            for Entry { prop, pace, .. } in self.props.entries() {
                if let Running::Deformed(stack) = &mut prop.running {
                    stack.keep_previous(keeps, &mut self.table);
                    pace.wake();
                }
            }
        }
    }

    /// A vessel's corks and lids, if it is running.
    pub fn stoppers(&self, prop: PropId) -> Option<Stoppers> {
        let state = self.props.get(prop)?.liquid()?;
        let warning = state.pours_through_its_cap().then_some(
            "it pours through its cap, which is part of the vessel's own mesh and so is still drawn; make the cap a mesh of its own",
        );
        Some(Stoppers { parts: state.stoppers(), hidden: state.stoppers_to_hide(), warning })
    }

    /// Says which of those the game has moved away or hidden. The vessel is open where they were.
    pub fn unseat_stoppers(&mut self, prop: PropId, parts: u64) {
        if let Some(state) = self.props.get_mut(prop).and_then(|prop| prop.liquid_mut()) {
            let hidden = state.stoppers_to_hide();
            state.unseat(parts);
            let is_stale = state.stoppers_to_hide() != hidden;
            let _ = self.touch(prop, is_stale);
        }
    }

    /// The liquid that is outside every vessel.
    pub fn poured(&self) -> impl Iterator<Item = Poured<'_>> {
        self.pouring.poured(&self.surroundings)
    }

    /// Puts waves and thrown liquid in the table, after a step. Only tops that are `worth` drawing go in, and
    /// `drawn` hears of each. The rest must be drawn as planes.
    pub fn draw_tops(
        &mut self,
        worth: impl Fn(&StirredTop) -> bool,
        mut drawn: impl FnMut(StirredTop),
    ) {
        for &id in &self.stirring.stirred {
            if let Some((tag, Some(state))) =
                self.props.get_mut(id).map(|prop| (prop.tag, prop.liquid_mut()))
                && let Some(top) = state.stirred_top(tag).filter(&worth)
                && state.write_top(&mut self.table).is_some()
            {
                drawn(top);
            }
        }
    }

    /// What a prop's deformers do now, for ray casts, riders and exports. `pose` stands in for the one
    /// that it was last placed at.
    pub fn deformation(&self, prop: PropId, pose: Option<&Affine3A>) -> Option<Deformation> {
        let (prop, placed) = self.props.posed(prop)?;
        prop.stack()?.deformation(&prop.deformers, pose.unwrap_or(&placed))
    }

    /// How far a prop's deformers can take its surface.
    pub fn cover(&self, prop: PropId) -> Option<Cover> {
        let (prop, pose) = self.props.posed(prop)?;
        Some(prop.stack()?.cover(&pose))
    }

    /// Gives the tag of each prop whose [`Self::cover`] changed in the last step.
    pub fn take_new_covers(&mut self, each: impl FnMut(u64)) {
        let props = self.news.new_reaches.items().drain(..).filter_map(|id| self.props.get(id));
        props.map(|prop| prop.tag).for_each(each);
    }

    /// Each cloth that a prop's [`Flag`] has found, where it is at rest in the world.
    pub fn cloths(&self, prop: PropId) -> Vec<FoundCloth> {
        let found = self
            .props
            .posed(prop)
            .and_then(|(prop, pose)| Some(prop.stack()?.shape.found::<Flag>()?.findings(&pose)));
        found.unwrap_or_default()
    }

    /// The ends of the edge that a flag or a wave is held by, in the world.
    pub fn pinned_edge(&self, prop: PropId) -> Option<[Vec3; 2]> {
        let (prop, pose) = self.props.posed(prop)?;
        Some(prop.stack()?.shape.pinned_edge()?.map(|end| pose.transform_point3(end)))
    }
}

#[cfg(test)]
mod tests {
    use super::World;
    use crate::deform::{Kind, wgsl};

    #[test]
    fn g13_a_tall_table_holds_a_scene_s_most_props_with_the_longest_record() {
        let mut world = World::new();
        let longest = world.deformers().iter().map(Kind::texels).max().unwrap();
        world.allow_table_height(8192);
        assert!(
            (0..200_000).all(|_| world.table.allocate(longest + wgsl::HEADER_TEXELS).is_some())
        );
    }
}
