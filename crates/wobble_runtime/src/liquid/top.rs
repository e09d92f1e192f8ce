//! The top of a liquid that is more than a plane, and its record in the table.

use glam::{Mat3, Vec3, Vec4, Vec4Swizzles};
use wobble_core::internal::Bounds;
use wobble_core::internal::thrown::{Grid, ThrownField};
use wobble_core::internal::vessel::Vessel;
use wobble_core::internal::waves::{HeightField, Impact, Relief};

use super::LiquidState;
use super::drawing::DISTANT_WIDTH;
use crate::record::{Record, pack};
use crate::table::Table;

/// A liquid's shape at one moment, beyond its mean plane.
pub(super) struct Top {
    pub relief: Option<Relief>,
    /// If there is one, it stands for the plane and the waves too.
    pub thrown: Option<ThrownField>,
}

impl Top {
    pub fn waves(&self, vessel: &Vessel) -> Option<&HeightField> {
        self.relief.as_ref().map(|relief| relief.field(vessel))
    }
}

/// Which of the WGSL's switches a top needs. With neither, it is drawn as its mean plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TopShader {
    /// `WAVY`.
    Wavy,
    /// `THROWN`.
    Thrown,
}

/// A liquid whose top is more than a plane.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StirredTop {
    /// Of its prop.
    pub tag: u64,
    /// What it has to be drawn with.
    pub shader: TopShader,
    /// Of a ball round the cavity, in the world.
    pub center: Vec3,
    /// Likewise.
    pub radius: f32,
    /// The metres that a pixel must be under, there, for it to look any different from a plane.
    pub detail: f32,
}

crate::record! {
    /// A texel for each node of a grid follows, X fastest. For waves that is their slope and their height
    /// over the plane; for thrown liquid, the way out of it and the distance. Points are as in `Fluid`.
    #[derive(Default)]
    pub(super) struct TopRecord {
        /// A point's place in the grid is its dot product with each row, plus each offset.
        row_x: Vec3,
        offset_x: f32,
        row_y: Vec3,
        offset_y: f32,
        row_z: Vec3,
        offset_z: f32,
        /// Along each axis.
        nodes: Vec3,
        /// The metres that a ray can go near the top without missing anything.
        stride: f32,
        /// From 0 to 1, how much air is beaten into thrown liquid.
        churn: f32,
        impacts: [ImpactRecord; Impact::MOST],
    }
}

crate::record! {
    /// Where rings spread from. One that is not in use has no strength.
    #[derive(Default)]
    struct ImpactRecord {
        center: Vec3,
        radius: f32,
        /// Seconds since it began, and since it ended.
        age: f32,
        idle: f32,
        /// The slope of its rings.
        strength: f32,
    }
}

pub(super) const HEAD_TEXELS: usize = TopRecord::LAYOUT.texels();

impl LiquidState {
    /// Its top, if that is more than a plane.
    pub fn stirred_top(&self, tag: u64) -> Option<StirredTop> {
        let (stirred, width) = (self.stirred.as_ref()?, self.width());
        let top = stirred.top.as_ref()?;
        let rings = if stirred.waves.impacts().is_empty() { 0.0 } else { 0.03 * width };
        let (shader, detail) = match (&top.thrown, &top.relief) {
            (None, Some(relief)) => {
                // On a distant vessel, only tall waves show.
                let most = (width / DISTANT_WIDTH).max(0.5 * relief.height()).min(0.08 * width);
                (TopShader::Wavy, (5.0 * relief.height()).max(rings).min(most))
            }
            _ => (TopShader::Thrown, 0.15 * width),
        };
        let Bounds { min, max } = Bounds::of(self.vessel().bounds().corners(self.pose()));
        Some(StirredTop {
            tag,
            shader,
            center: min.midpoint(max),
            radius: 0.5 * min.distance(max),
            detail,
        })
    }

    /// `None` if there is no top, or no room for it.
    pub fn write_top(&mut self, table: &mut Table) -> Option<()> {
        let churn = self.churn();
        let (stirred, linear) = (self.stirred.as_mut()?, self.pose.matrix3);
        let top = stirred.top.as_ref()?;
        let mut texels = vec![Vec4::ZERO; HEAD_TEXELS];
        let (to_nodes, offset, nodes, stride, most) = match &top.thrown {
            Some(ThrownField { grid, to_grid, nodes }) => {
                let to_world = to_grid.transpose();
                texels.extend(nodes.iter().map(|node| (to_world * node.xyz()).extend(node.w)));
                let to_nodes = *to_grid * (1.0 / grid.cell);
                (to_nodes, -grid.origin / grid.cell, grid.nodes, 0.8 * grid.cell, Grid::MOST_NODES)
            }
            None => {
                let waves = top.waves(&self.shape.vessel)?;
                let (patch, spacing) = (waves.patch, waves.spacing());
                let [x, y] = patch.axes;
                texels.extend(
                    waves.with_slopes().map(|(height, by)| (x * by.x + y * by.y).extend(height)),
                );
                let to_nodes =
                    Mat3::from_cols(x / spacing.x, y / spacing.y, Vec3::ZERO).transpose();
                let offset = (0.5 * patch.size / spacing).extend(0.0) - to_nodes * patch.center;
                (
                    to_nodes,
                    offset,
                    waves.nodes.extend(1),
                    3.0 * spacing.max_element(),
                    HeightField::MOST_NODES,
                )
            }
        };
        let mut impacts = [ImpactRecord::default(); Impact::MOST];
        for (record, &Impact { point, radius, depth, age, idle }) in
            impacts.iter_mut().zip(stirred.waves.impacts())
        {
            let strength =
                (depth / radius).sqrt() * (1.0 - idle / Impact::LIFE) * self.froth.runniness;
            *record = ImpactRecord { center: linear * point, radius, age, idle, strength };
        }
        let (rows, nodes) = (to_nodes.transpose(), nodes.as_vec3());
        let (row_x, row_y, row_z) = (rows.x_axis, rows.y_axis, rows.z_axis);
        let [offset_x, offset_y, offset_z] = offset.to_array();
        let record = TopRecord {
            row_x,
            offset_x,
            row_y,
            offset_y,
            row_z,
            offset_z,
            nodes,
            stride,
            churn,
            impacts,
        };
        pack(&record, &mut texels);

        // Slots come in two lengths, so that they can be used again.
        texels.resize(HEAD_TEXELS + most, Vec4::ZERO);
        stirred
            .slot
            .take_if(|slot| slot.len() != texels.len())
            .into_iter()
            .for_each(|old| table.release(old));
        if stirred.slot.is_none() {
            stirred.slot = table.allocate(texels.len());
        }
        table.write(stirred.slot.as_ref()?, &texels);
        self.write(table);
        Some(())
    }
}
