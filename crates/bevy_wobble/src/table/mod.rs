//! The data texture that holds every object's record. A mesh finds its own through `MeshTag`.

mod upload;

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};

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

/// Texels are atomics so that props can write their own records in parallel.
struct Row {
    texels: Box<[[AtomicU32; 4]]>,
    changed: AtomicBool,
}

#[derive(Resource, Default)]
pub(crate) struct Table {
    rows: Vec<Row>,
    used: usize,
    free: FreeSlots,
}

/// One record's place in the table, which is within one row. It is freed on drop.
pub(crate) struct Slot {
    start: usize,
    len: usize,
    free: FreeSlots,
}

impl Slot {
    pub fn tag(&self) -> MeshTag {
        MeshTag(self.start as u32)
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Ok(mut free) = self.free.lock() {
            free.entry(self.len).or_default().push(self.start);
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
        self.rows.resize_with(self.used.div_ceil(WIDTH), || Row {
            texels: (0..WIDTH).map(|_| default()).collect(),
            changed: default(),
        });
        let slot = Slot { start, len, free: self.free.clone() };
        self.write(&slot, &vec![Vec4::ZERO; len]);
        Some(slot)
    }

    fn texels_to_change(&self, slot: &Slot) -> &[[AtomicU32; 4]] {
        let row = &self.rows[slot.start / WIDTH];
        // Looking first keeps threads from fighting over the flag.
        if !row.changed.load(Relaxed) {
            row.changed.store(true, Relaxed);
        }
        &row.texels[slot.start % WIDTH..][..slot.len]
    }

    /// Stores the start of a record, unless it holds something that is not finite.
    pub fn write(&self, slot: &Slot, record: &[Vec4]) {
        if record.iter().fold(Vec4::ZERO, |sum, texel| sum + *texel * 0.0) != Vec4::ZERO {
            return;
        }
        for ([x, y, z, w], texel) in self.texels_to_change(slot).iter().zip(record) {
            x.store(texel.x.to_bits(), Relaxed);
            y.store(texel.y.to_bits(), Relaxed);
            z.store(texel.z.to_bits(), Relaxed);
            w.store(texel.w.to_bits(), Relaxed);
        }
    }

    /// Copies the first half of a record over the second.
    pub fn keep_as_previous(&self, slot: &Slot) {
        let (now, previous) = self.texels_to_change(slot).split_at(slot.len / 2);
        for (from, to) in now.as_flattened().iter().zip(previous.as_flattened()) {
            to.store(from.load(Relaxed), Relaxed);
        }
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
        let stored = table.texels_to_change(&slot).as_flattened();
        assert!(stored.iter().all(|bits| f32::from_bits(bits.load(Relaxed)) == 1.0));
    }

    #[test]
    fn records_never_overlap_or_cross_a_row() {
        let mut table = Table::default();
        let slots: Vec<Slot> = (0..900).map(|i| table.allocate(6 + i % 55).unwrap()).collect();
        assert!(slots.windows(2).all(|pair| pair[0].start + pair[0].len <= pair[1].start));
        assert!(slots.iter().all(|slot| slot.start % WIDTH + slot.len <= WIDTH));
    }
}
