//! The texels that hold every prop's record.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use glam::Vec4;

/// Every prop's record, as the rows of a texture of four floats to a texel.
#[derive(Default)]
pub struct Table {
    /// Two to a texel. Atomics let props write their records in parallel, at the cost of plain stores.
    halves: Vec<AtomicU64>,
    /// One for each row.
    changed: Vec<AtomicBool>,
    used: usize,
    /// The greatest height, where a device allows more than the width.
    pub(crate) most_rows: usize,
    /// The starts of free records, by length.
    free: HashMap<usize, Vec<usize>>,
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
        self.changed.len().next_power_of_two()
    }

    /// Visits each row that has changed since this was last called, with its number, from the top.
    pub fn take_changed_rows(&self, mut each: impl FnMut(usize, &[Vec4])) {
        let mut texels = [Vec4::ZERO; Self::WIDTH];
        let rows = self.halves.chunks_exact(2 * Self::WIDTH).zip(&self.changed).enumerate();
        for (index, (row, _)) in rows.filter(|(_, (_, changed))| changed.swap(false, Relaxed)) {
            let copies = bytemuck::cast_slice_mut::<Vec4, u64>(&mut texels).iter_mut();
            copies.zip(row).for_each(|(copy, half)| *copy = half.load(Relaxed));
            each(index, &texels);
        }
    }

    /// Counts every row as changed, for a texture that has been lost.
    pub fn resend(&self) {
        self.changed.iter().for_each(|row| row.store(true, Relaxed));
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
        self.changed.resize_with(self.used.div_ceil(Self::WIDTH), AtomicBool::default);
        let halves = 2 * Self::WIDTH * self.changed.len();
        if halves > self.halves.capacity() {
            // Doubling would waste too much, and a row at a time would copy too often.
            self.halves.reserve_exact(halves + halves / 8 - self.halves.len());
        }
        self.halves.resize_with(halves, AtomicU64::default);
        if self.height() != height {
            self.resend();
        }
        let slot = Slot { start: start as u32, len: len as u32 };
        self.store(&slot, std::iter::repeat(0));
        Some(slot)
    }

    pub(crate) fn release(&mut self, slot: Slot) {
        self.free.entry(slot.len as usize).or_default().push(slot.start as usize);
    }

    #[inline]
    fn halves_of(&self, slot: &Slot) -> &[AtomicU64] {
        &self.halves[2 * slot.start as usize..][..2 * slot.len()]
    }

    #[inline]
    fn store(&self, slot: &Slot, halves: impl Iterator<Item = u64>) {
        self.halves_of(slot).iter().zip(halves).for_each(|(own, half)| own.store(half, Relaxed));
        let (start, end) = (slot.start as usize, slot.start as usize + slot.len());
        for row in &self.changed[start / Self::WIDTH..end.div_ceil(Self::WIDTH)] {
            // Reading first keeps the threads from fighting over the flag.
            if !row.load(Relaxed) {
                row.store(true, Relaxed);
            }
        }
    }

    /// Stores a record as long as its slot, unless it holds something that is not finite. Returns whether it did.
    #[inline]
    pub(crate) fn write(&self, slot: &Slot, record: &[Vec4]) -> bool {
        // Zero times anything that is not finite is NaN.
        let is_finite = record.iter().map(|texel| *texel * 0.0).sum::<Vec4>() == Vec4::ZERO;
        if is_finite {
            self.store(slot, bytemuck::cast_slice(record).iter().copied());
        }
        is_finite
    }

    /// Copies a record to a slot of the same length.
    pub(crate) fn copy(&self, from: &Slot, to: &Slot) {
        self.store(to, self.halves_of(from).iter().map(|half| half.load(Relaxed)));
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
        let mut kept = Vec::new();
        table.take_changed_rows(|_, texels| kept.extend_from_slice(&texels[..2]));
        assert_eq!(kept, [Vec4::ONE; 2]);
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
