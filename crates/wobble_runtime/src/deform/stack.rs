//! Steps the deformers of one prop together, and writes their record.

use std::any::TypeId;
use std::cell::RefCell;
use std::sync::Arc;

use glam::{Affine3A, Vec4};

use super::wgsl::{HEADER_TEXELS, PropHeader};
use super::{Body, Cover, Deformation, DeformedShape, Deformer, Frame, Instance, LONGEST_RECORD};
use crate::record::pack;
use crate::table::{Slot, Table};

/// A deformed prop that has its shape.
pub(crate) struct Stack {
    pub shape: Arc<DeformedShape>,
    pub slot: Slot,
    /// Last frame's record, which is kept only while the host wants motion vectors.
    previous: Option<Slot>,
    /// In metres, no less than the deformers can move a point.
    reach: f32,
    /// Whether the table holds the prop as it was in the last frame.
    is_recorded: bool,
    /// Few props have any of this.
    pub extra: Option<Box<Extra>>,
}

#[derive(Default)]
pub(crate) struct Extra {
    /// This frame's annexes, and those that last frame's record points to.
    annexes: [Option<Slot>; 2],
    /// For [`Frame::bones`].
    pub bones: Vec<Affine3A>,
}

pub(crate) struct Outcome {
    pub is_at_rest: bool,
    /// Whether the bounds have to be fitted again.
    pub has_new_reach: bool,
    /// Whether its record has been left for [`Stack::write`], as its annexes need other room.
    pub is_unwritten: bool,
}

fn find(instances: &[Box<dyn Instance>], id: TypeId) -> Option<&dyn Instance> {
    instances.iter().map(Box::as_ref).find(|instance| instance.id() == id)
}

impl Stack {
    /// `None` if the table is full.
    pub fn new(shape: Arc<DeformedShape>, table: &mut Table) -> Option<Self> {
        let slot = table.allocate(shape.texels)?;
        Some(Self { shape, slot, previous: None, reach: 0.0, is_recorded: false, extra: None })
    }

    pub fn release(mut self, table: &mut Table) {
        self.keep_previous(false, table);
        self.extra
            .into_iter()
            .flat_map(|extra| extra.annexes)
            .flatten()
            .for_each(|slot| table.release(slot));
        table.release(self.slot);
    }

    pub fn keep_previous(&mut self, keeps: bool, table: &mut Table) {
        self.previous.take().into_iter().for_each(|slot| table.release(slot));
        self.previous = keeps.then(|| table.allocate(self.shape.texels)).flatten();
    }

    /// Its next step has the bounds fitted again.
    pub fn forget_reach(&mut self) {
        self.reach = 0.0;
    }

    /// With no `table`, it writes no record. `scratch` is room to build one in. `None` for a pose
    /// that cannot be drawn, in which the prop waits as it was.
    pub fn step(
        &mut self,
        instances: &mut [Box<dyn Instance>],
        pose: &Affine3A,
        frame: &Frame,
        table: Option<&Table>,
        scratch: &mut [Vec4],
    ) -> Option<Outcome> {
        let body = Body::at(pose, self.shape.bounds)?;
        let frame =
            &Frame { bones: self.extra.as_ref().map_or(&[], |extra| &extra.bones), ..*frame };
        let mut has_annex =
            self.extra.as_ref().is_some_and(|extra| extra.annexes.iter().any(Option::is_some));
        let mut record = table.map(|_| &mut scratch[..self.shape.texels]);
        record.iter_mut().for_each(|record| record.fill(Vec4::ZERO));
        let (mut reach, mut is_at_rest, mut is_whole) = (0.0, true, true);
        for layer in &self.shape.layers {
            let instance = instances.iter_mut().find(|instance| instance.id() == layer.kind.id);
            let texels = record.as_mut().map(|record| &mut record[layer.start..]);
            match instance.and_then(|it| it.step(&body.with(&*layer.found.shape), frame, texels)) {
                Some(stepped) => {
                    reach += if layer.is_confined { 0.0 } else { stepped.reach };
                    is_at_rest &= stepped.is_at_rest;
                    has_annex |= stepped.has_annex;
                }
                // A deformer that has just been removed holds the prop still until the new shape is ready.
                None => is_whole = false,
            }
        }
        let mut is_unwritten = false;
        match table.zip(record).filter(|_| is_whole) {
            Some((table, _)) if has_annex => {
                is_unwritten = self.write_in_place(instances, pose, table).is_none()
            }
            Some((table, record)) => self.store(table, pose, record),
            None => self.is_recorded = false,
        }
        // Some room to spare saves fitting the bounds again in most frames.
        let has_new_reach = reach > self.reach || reach < self.reach - 0.25 * body.size();
        if has_new_reach {
            self.reach = reach + 0.03 * body.size();
        }
        Some(Outcome { is_at_rest, has_new_reach, is_unwritten })
    }

    /// Writes the record of a prop that was stepped without one. If the table has no room for its annexes, the
    /// prop stays as it was.
    pub fn write(
        &mut self,
        instances: &[Box<dyn Instance>],
        pose: &Affine3A,
        table: &mut Table,
    ) -> Option<()> {
        let len = self.annex_texels(instances)?;
        if len > 0 || self.extra.is_some() {
            let (next, slots) =
                (self.next_annex(), &mut self.extra.get_or_insert_default().annexes);
            slots[1].take_if(|_| next == 0).into_iter().for_each(|slot| table.release(slot));
            if slots[next].as_ref().map_or(0, Slot::len) != len {
                let new = if len > 0 { Some(table.allocate(len)?) } else { None };
                let old = std::mem::replace(&mut slots[next], new);
                old.into_iter().for_each(|slot| table.release(slot));
            }
        }
        self.write_in_place(instances, pose, table)
    }

    /// Which of its slots for annexes is to be written next.
    fn next_annex(&self) -> usize {
        self.previous.is_some().into()
    }

    fn annex_texels(&self, instances: &[Box<dyn Instance>]) -> Option<usize> {
        let layers = self.shape.layers.iter();
        layers.map(|layer| Some(find(instances, layer.kind.id)?.annex_texels())).sum()
    }

    /// The same on any thread. `None` unless it has just the room that it needs.
    fn write_in_place(
        &mut self,
        instances: &[Box<dyn Instance>],
        pose: &Affine3A,
        table: &Table,
    ) -> Option<()> {
        thread_local!(static ANNEXES: RefCell<Vec<Vec4>> = RefCell::default());
        let (next, mut body) = (self.next_annex(), Body::at(pose, self.shape.bounds)?);
        let slot = self.extra.as_ref().and_then(|extra| extra.annexes[next].as_ref());
        (slot.map_or(0, Slot::len) == self.annex_texels(instances)?).then_some(())?;
        let mut record = [Vec4::ZERO; LONGEST_RECORD];
        ANNEXES.with_borrow_mut(|annexes| {
            annexes.clear();
            for layer in &self.shape.layers {
                body.annex = (slot.map_or(0, Slot::address) as usize + annexes.len() + 1) as f32;
                let (body, record) = (body.with(&*layer.found.shape), &mut record[layer.start..]);
                find(instances, layer.kind.id)?.write(&body, record, annexes)?;
            }
            annexes.resize(slot.map_or(0, Slot::len), Vec4::ZERO);
            slot.is_none_or(|slot| table.write(slot, annexes)).then_some(())
        })?;
        self.extra.iter_mut().for_each(|extra| extra.annexes.swap(0, next));
        self.store(table, pose, &mut record[..self.shape.texels]);
        Some(())
    }

    fn store(&mut self, table: &Table, pose: &Affine3A, record: &mut [Vec4]) {
        let previous = self.previous.as_ref().filter(|_| self.is_recorded);
        previous.into_iter().for_each(|previous| table.copy(&self.slot, previous));
        let previous = previous.unwrap_or(&self.slot).address() as f32;
        pack(
            &PropHeader { origin: pose.translation.into(), previous },
            &mut record[..HEADER_TEXELS],
        );
        table.write(&self.slot, record);
        self.is_recorded = true;
    }

    /// Leaves out deformers that were added after the shape was prepared, or have been removed since.
    pub fn deformation(
        &self,
        instances: &[Box<dyn Instance>],
        pose: &Affine3A,
    ) -> Option<Deformation> {
        let body = Body::at(pose, self.shape.bounds)?;
        let layers = self.shape.layers.iter().filter_map(|layer| {
            let instance = find(instances, layer.kind.id)?;
            Some((layer.kind.name(), instance.moment(&body.with(&*layer.found.shape))?))
        });
        Some(Deformation { origin: body.origin, layers: layers.collect() })
    }

    pub fn worked_out<D: Deformer>(
        &self,
        instances: &[Box<dyn Instance>],
        pose: &Affine3A,
    ) -> Option<D> {
        let layer = self.shape.layers.iter().find(|layer| layer.kind.id == TypeId::of::<D>())?;
        let instance = find(instances, layer.kind.id)?;
        let body = Body::at(pose, self.shape.bounds)?;
        Some(*instance.worked_out(&body.with(&*layer.found.shape))?.downcast().ok()?)
    }

    pub fn cover(&self, pose: &Affine3A) -> Cover {
        let confined = self.shape.layers.iter().find(|layer| layer.is_confined);
        Cover {
            pose: *pose,
            reach: self.reach,
            capsule: confined.and_then(|layer| layer.found.confines),
        }
    }
}
