//! The data texture that holds every object's record. A mesh finds its own through `MeshTag`.

mod upload;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::asset::uuid_handle;
use bevy::mesh::MeshTag;
use bevy::prelude::*;

pub(crate) use upload::{TableGrew, grow};

/// The texture of records. Bind it at 100, as `texture_2d<f32>` that is not filterable.
pub const TABLE: Handle<Image> = uuid_handle!("5b1f3c0e-7a42-4c1d-9e55-0d6a8f21c3b0");

/// In texels: the most that WebGL2 promises. `table.wgsl` has the same number.
const WIDTH: usize = 2048;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Table>().add_plugins(upload::plugin);
}

/// Free records, by length.
type FreeSlots = Arc<Mutex<HashMap<usize, Vec<usize>>>>;

struct Row {
    texels: Box<[Vec4]>,
    changed: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Table {
    /// Each has its own lock, so that props write their records in parallel.
    rows: Vec<Mutex<Row>>,
    used: usize,
    free: FreeSlots,
}

/// One record's place in the table, which is within one row. It is freed on drop.
pub(crate) struct Slot {
    start: u32,
    len: u32,
    free: FreeSlots,
}

impl Slot {
    pub fn tag(&self) -> MeshTag {
        MeshTag(self.start)
    }

    /// Its first texel, in the form that another record can point to it in.
    pub fn address(&self) -> f32 {
        self.start as f32
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Ok(mut free) = self.free.lock() {
            free.entry(self.len as usize).or_default().push(self.start as usize);
        }
    }
}

impl Table {
    /// A record of zeros, or `None` when the table is as large as every device allows.
    pub fn allocate(&mut self, len: usize) -> Option<Slot> {
        let reused = self.free.lock().ok()?.get_mut(&len).and_then(Vec::pop);
        let fits_in_row = self.used % WIDTH + len <= WIDTH;
        let fresh = if fits_in_row { self.used } else { self.used.next_multiple_of(WIDTH) };
        let start = reused.unwrap_or(fresh);
        if start + len > WIDTH * WIDTH {
            return None;
        }
        self.used = self.used.max(start + len);
        self.rows.resize_with(self.used.div_ceil(WIDTH), || {
            Mutex::new(Row { texels: vec![Vec4::ZERO; WIDTH].into(), changed: true })
        });
        let slot = Slot { start: start as u32, len: len as u32, free: self.free.clone() };
        self.write(&slot, &vec![Vec4::ZERO; len]);
        Some(slot)
    }

    fn row(&self, index: usize) -> MutexGuard<'_, Row> {
        self.rows[index].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stores the start of a record, unless it holds something that is not finite.
    pub fn write(&self, slot: &Slot, record: &[Vec4]) {
        let mut spoiled = Vec4::ZERO;
        for texel in record {
            spoiled += *texel * 0.0;
        }
        if spoiled == Vec4::ZERO && record.len() <= slot.len as usize {
            let mut row = self.row(slot.start as usize / WIDTH);
            row.texels[slot.start as usize % WIDTH..][..record.len()].copy_from_slice(record);
            row.changed = true;
        }
    }

    /// Fills `record` from the start of a slot that is at least as long.
    pub fn read(&self, slot: &Slot, record: &mut [Vec4]) {
        let row = self.row(slot.start as usize / WIDTH);
        record.copy_from_slice(&row.texels[slot.start as usize % WIDTH..][..record.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_that_is_not_finite_leaves_the_last_good_one() {
        let mut table = Table::default();
        let slot = table.allocate(2).unwrap();
        table.write(&slot, &[Vec4::ONE; 2]);
        for broken in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            table.write(&slot, &[Vec4::ZERO, Vec4::ONE.with_z(broken)]);
        }
        let mut stored = [Vec4::ZERO; 2];
        table.read(&slot, &mut stored);
        assert_eq!(stored, [Vec4::ONE; 2]);
    }

    #[test]
    fn records_never_overlap_or_cross_a_row() {
        let mut table = Table::default();
        let slots: Vec<Slot> = (0..900).map(|i| table.allocate(6 + i % 55).unwrap()).collect();
        assert!(slots.windows(2).all(|pair| pair[0].start + pair[0].len <= pair[1].start));
        assert!(slots.iter().all(|slot| slot.start % WIDTH as u32 + slot.len <= WIDTH as u32));
    }
}
