//! Shares out waves among the liquids that are most disturbed. No camera has a say, as waves spill.

use glam::Vec3;
use wobble_core::internal::motion::Movement;
use wobble_core::internal::slosh::Swing;
use wobble_core::internal::waves::ModeLibrary;

use super::LiquidState;
use super::stirred::Allowance;
use crate::event::PropId;
use crate::table::Table;

/// Liquids that have waves at once. As many again may be losing theirs.
const MOST_WAVY: usize = 48;
/// Those that are thrown about at once. The rest stay planes, which turn to face any way.
const MOST_THROWN: usize = 3;
/// Less disturbance than this is not worth waves.
const LEAST: f32 = 1e-3;
/// A liquid keeps its waves until another is this many times as disturbed.
const TENURE: f32 = 2.0;

/// A liquid that has waves or wants them, with the step that its plane has just made.
pub(crate) struct Disturbance {
    pub id: PropId,
    pub tag: u64,
    pub amount: f32,
    pub is_stirred: bool,
    pub is_thrown: bool,
    pub swing: Swing,
    pub movement: Movement,
}

impl Disturbance {
    pub fn of(
        id: PropId,
        tag: u64,
        state: &LiquidState,
        amount: f32,
        swing: Swing,
        movement: Movement,
    ) -> Self {
        let (is_stirred, is_thrown) = (state.is_stirred(), state.is_thrown());
        let amount = if is_stirred { TENURE * amount } else { amount };
        Self { id, tag, amount, is_stirred, is_thrown, swing, movement }
    }
}

#[derive(Default)]
pub(crate) struct Stirring {
    library: ModeLibrary,
    /// How disturbed the least of a full budget was in the last step, for free props and for carried ones.
    bars: [f32; 2],
    /// The liquids that have been given waves in this frame.
    pub stirred: Vec<PropId>,
}

/// What is left of the budget in one round.
pub(crate) struct Round {
    rank: usize,
    fading: usize,
    thrown: usize,
}

impl Stirring {
    pub fn begin_frame(&mut self, dt: f32) {
        self.library.advance(dt);
        self.stirred.clear();
    }

    /// How disturbed a liquid with no waves must be to ask for them.
    pub fn bar(&self, carried: bool) -> f32 {
        self.bars[usize::from(carried)].max(LEAST)
    }

    /// Puts the most disturbed first, in an order that does not depend on which thread found them.
    pub fn rank(&mut self, all: &mut [Disturbance], carried: bool) -> Round {
        all.sort_unstable_by(|a, b| {
            b.amount.total_cmp(&a.amount).then((a.tag, a.id).cmp(&(b.tag, b.id)))
        });
        self.bars[usize::from(carried)] = all.get(MOST_WAVY - 1).map_or(0.0, |last| last.amount);
        let fading = all.iter().skip(MOST_WAVY).filter(|it| it.is_stirred).count();
        Round { rank: 0, fading, thrown: all.iter().filter(|it| it.is_thrown).count() }
    }

    /// Steps the next liquid in that order. Returns whether it was given anything, or had anything.
    pub fn serve(
        &mut self,
        round: &mut Round,
        (disturbance, state): (&Disturbance, &mut LiquidState),
        table: &mut Table,
        gravity: Vec3,
        dt: f32,
    ) -> bool {
        round.rank += 1;
        let waves = round.rank <= MOST_WAVY;
        if !(disturbance.is_stirred || (waves && round.fading < MOST_WAVY)) {
            return false;
        }
        let allowance = Allowance {
            waves,
            thrown: round.thrown < MOST_THROWN,
            is_disturbed: disturbance.amount > LEAST,
        };
        let step = (&disturbance.swing, disturbance.movement);
        state.stir(step, allowance, (&mut self.library, table), gravity, dt);
        round.thrown += usize::from(state.is_thrown() && !disturbance.is_thrown);
        self.stirred.push(disturbance.id);
        true
    }
}
