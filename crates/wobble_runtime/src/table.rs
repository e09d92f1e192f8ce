//! The texels that hold every prop's record.

use std::collections::HashMap;
use std::sync::Mutex;

use glam::Vec4;
use smallvec::SmallVec;

use crate::threads::lock;

/// Every prop's record, as the rows of a texture of four floats to a texel.
#[derive(Default)]
pub struct Table {
    /// Each has its own lock, so that props write their records in parallel.
    rows: Vec<Mutex<Row>>,
    used: usize,
    /// The greatest height, where a device allows more than the width.
    pub(crate) most_rows: usize,
    /// The starts of free records, by length.
    free: HashMap<usize, Vec<usize>>,
}

struct Row {
    texels: Box<[Vec4]>,
    changed: bool,
}

/// One record's place in the table. It is within one row, or else starts one.
pub(crate) struct Slot {
    start: u32,
    len: u32,
}

impl Slot {
    pub fn address(&self) -> u32 {
        self.start
    }

    pub fn len(&self) -> usize {
        self.len as usize
    }
}

impl Table {
    /// In texels: the most that WebGL2 promises. So is the greatest height, unless it is raised.
    pub const WIDTH: usize = 2048;

    /// The height that the texture needs. It grows by doubling, and every row has then changed.
    pub fn height(&self) -> usize {
        self.rows.len().next_power_of_two()
    }

    /// Visits each row that has changed since this was last called, with its number, from the top.
    pub fn take_changed_rows(&self, mut each: impl FnMut(usize, &[Vec4])) {
        for (index, row) in self.rows.iter().enumerate() {
            let mut row = lock(row);
            if std::mem::take(&mut row.changed) {
                each(index, &row.texels);
            }
        }
    }

    /// Counts every row as changed, for a texture that has been lost.
    pub fn resend(&self) {
        self.rows.iter().for_each(|row| lock(row).changed = true);
    }

    /// A record of zeros, or `None` when the table is as large as the device allows.
    pub(crate) fn allocate(&mut self, len: usize) -> Option<Slot> {
        let reused = self.free.get_mut(&len).and_then(Vec::pop);
        let fits_in_row = self.used % Self::WIDTH + len <= Self::WIDTH;
        let fresh = if fits_in_row { self.used } else { self.used.next_multiple_of(Self::WIDTH) };
        let (start, height) = (reused.unwrap_or(fresh), self.height());
        if start + len > Self::WIDTH * self.most_rows.max(Self::WIDTH) {
            return None;
        }
        self.used = self.used.max(start + len);
        self.rows.resize_with(self.used.div_ceil(Self::WIDTH), || {
            Mutex::new(Row { texels: vec![Vec4::ZERO; Self::WIDTH].into(), changed: true })
        });
        if self.height() != height {
            self.resend();
        }
        let slot = Slot { start: start as u32, len: len as u32 };
        self.edit(&slot, |_, texels| texels.fill(Vec4::ZERO));
        Some(slot)
    }

    pub(crate) fn release(&mut self, slot: Slot) {
        self.free.entry(slot.len as usize).or_default().push(slot.start as usize);
    }

    /// Visits the slot's part of each row, with the number of texels before that part.
    #[inline]
    fn edit(&self, slot: &Slot, mut edit: impl FnMut(usize, &mut [Vec4])) {
        let (start, len) = (slot.start as usize, slot.len as usize);
        for done in (0..len).step_by(Self::WIDTH) {
            let mut row = lock(&self.rows[(start + done) / Self::WIDTH]);
            edit(done, &mut row.texels[start % Self::WIDTH..][..(len - done).min(Self::WIDTH)]);
            row.changed = true;
        }
    }

    /// Stores a record as long as its slot, unless it holds something that is not finite. Returns whether it did.
    pub(crate) fn write(&self, slot: &Slot, record: &[Vec4]) -> bool {
        // Zero times anything that is not finite is NaN.
        let is_finite = record.iter().map(|texel| *texel * 0.0).sum::<Vec4>() == Vec4::ZERO;
        if is_finite {
            self.edit(slot, |done, texels| texels.copy_from_slice(&record[done..][..texels.len()]));
        }
        is_finite
    }

    /// Copies a record to a slot of the same length.
    pub(crate) fn copy(&self, from: &Slot, to: &Slot) {
        // Through a buffer, as holding two rows at once could deadlock with another thread.
        let record: SmallVec<[Vec4; 48]> = {
            let row = lock(&self.rows[from.start as usize / Self::WIDTH]);
            SmallVec::from_slice(
                &row.texels[from.start as usize % Self::WIDTH..][..from.len as usize],
            )
        };
        self.edit(to, |_, texels| texels.copy_from_slice(&record));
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
        assert_eq!(lock(&table.rows[0]).texels[..2], [Vec4::ONE; 2]);
    }

    #[test]
    fn records_never_overlap_or_cross_a_row() {
        let mut table = Table::default();
        let slots: Vec<Slot> = (0..900).map(|i| table.allocate(6 + i % 55).unwrap()).collect();
        assert!(slots.windows(2).all(|pair| pair[0].start + pair[0].len <= pair[1].start));
        assert!(
            slots
                .iter()
                .all(|slot| slot.start % Table::WIDTH as u32 + slot.len <= Table::WIDTH as u32)
        );
    }
}
