//! Takes a model as one flat flag or banner, and finds the straight edge that it is pinned by.

use glam::{Affine3A, Mat3, Vec2, Vec3};

use crate::geometry::Bounds;
use crate::mesh::{Groups, TriMesh, area_vector, clip_polygon, weights_along_z};

const ROWS: usize = 96;

/// An edge of the cloth. Left is toward −X, or toward −Z for cloth that faces along X.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub enum Edge {
    #[default]
    Left,
    Right,
    Top,
    Bottom,
}

/// What the user knows about the cloth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClothHints {
    /// The pinned edge.
    pub edge: Option<Edge>,
    /// Whether a wall stands behind it.
    pub wall: Option<bool>,
}

/// Where cloth is pinned and which way it lies, in the object's space.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "transfer", derive(serde::Serialize, serde::Deserialize))]
pub struct Cloth {
    /// Which edge is pinned.
    pub edge: Edge,
    /// One end of the pinned edge.
    pub corner: Vec3,
    /// From there to the other end.
    pub pin: Vec3,
    /// From the pinned edge to the free one.
    pub fly: Vec3,
    /// The cloth's unit normal, pointing away from any wall.
    pub normal: Vec3,
    /// Whether a wall stands behind it.
    pub wall: bool,
}

/// The outline of a mesh seen along Z: the least and greatest X in each row, from the bottom up.
struct Outline {
    bounds: Bounds,
    rows: Vec<Vec2>,
}

impl Outline {
    fn new(mesh: &TriMesh) -> Self {
        let bounds = mesh.bounds();
        let mut outline = Self { bounds, rows: vec![Vec2::new(f32::MAX, f32::MIN); ROWS] };
        for face in mesh.faces() {
            let span = Bounds::of(face);
            for row in outline.row(span.min.y)..=outline.row(span.max.y) {
                let above = clip_polygon(&face, |p| outline.floor(row) - p.y);
                for point in clip_polygon(&above, |p| p.y - outline.floor(row + 1)) {
                    let ends = outline.rows[row];
                    outline.rows[row] = Vec2::new(ends.x.min(point.x), ends.y.max(point.x));
                }
            }
        }
        outline
    }

    fn row(&self, y: f32) -> usize {
        (((y - self.bounds.min.y) / self.bounds.extent().y * ROWS as f32) as usize).min(ROWS - 1)
    }

    fn floor(&self, row: usize) -> f32 {
        self.bounds.min.y + self.bounds.extent().y * row as f32 / ROWS as f32
    }

    fn width(&self, row: usize) -> f32 {
        (self.rows[row].y - self.rows[row].x).max(0.0)
    }

    /// The sides of a pole, and the heights between which cloth hangs from it. A pole is a long run
    /// of rows that are narrow and alike; a pennant's tip is narrow too, but tapers.
    fn pole(&self) -> Option<(Vec2, Vec2)> {
        let widest = (0..ROWS).map(|row| self.width(row)).fold(0.0, f32::max);
        let mut narrow: Vec<usize> =
            (0..ROWS).filter(|&row| (1e-6..0.35).contains(&(self.width(row) / widest))).collect();
        narrow.sort_by(|&a, &b| self.width(a).total_cmp(&self.width(b)));
        let typical = *narrow.get(narrow.len() / 2)?;
        let thickness = self.width(typical);
        let alike = narrow.iter().filter(|&&row| (self.width(row) / thickness - 1.0).abs() < 0.2);
        if alike.count() < ROWS / 10 {
            return None;
        }
        let rows: Vec<usize> = (0..ROWS).collect();
        let wide = |row: usize| self.width(row) > thickness * 1.25 + widest * 0.01;
        let area = |run: &[usize]| run.iter().map(|&row| self.width(row)).sum::<f32>();
        let cloth = (rows.chunk_by(|&a, &b| wide(a) == wide(b)))
            .filter(|run| wide(run[0]))
            .max_by(|a, b| area(a).total_cmp(&area(b)))?;
        let heights = Vec2::new(self.floor(cloth[0]), self.floor(cloth[cloth.len() - 1] + 1));
        let nearest = (narrow.into_iter().filter(|&row| !wide(row)))
            .min_by_key(|row| row.abs_diff(cloth[0]))?;
        Some((self.rows[nearest], heights))
    }
}

impl Cloth {
    /// Finds the cloth in `part`, which is welded. `others` is the rest of the prop, and may hold the
    /// pole. Also gives, for each vertex of `part`, 1 on the cloth and 0 on its pole or bar.
    pub fn find(part: &TriMesh, others: &TriMesh, hints: ClothHints) -> (Self, Vec<f32>) {
        let axes = axes(part);
        let facing = Affine3A::from_mat3(axes.transpose());
        let part = part.transformed(facing);
        let mut whole = part.clone();
        whole.append(others, facing);
        let pole = Outline::new(&whole).pole();
        let (shell_of, shells) = shells(&part);

        // Sheets are the shells that reach well out in both directions; poles and bars do not.
        let heights = pole.map_or(Vec2::new(f32::MIN, f32::MAX), |(_, heights)| heights);
        let in_rows = |p: &Vec3| (heights.x..=heights.y).contains(&p.y);
        let all = Bounds::of(part.faces().flatten().filter(in_rows));
        let is_sheet = |shell: &Bounds| {
            let rows = shell.max.y.min(all.max.y) - shell.min.y.max(all.min.y);
            shell.extent().x >= 0.45 * all.extent().x && rows >= 0.3 * all.extent().y
        };
        let any_sheet = shells.iter().any(is_sheet);
        let sheet_points = || {
            let vertices = part.triangles.as_flattened().iter().map(|&vertex| vertex as usize);
            let on_sheet =
                vertices.filter(|&vertex| !any_sheet || is_sheet(&shells[shell_of[vertex]]));
            on_sheet.map(|vertex| part.positions[vertex]).filter(in_rows)
        };
        let mut sheet = Bounds::of(sheet_points());

        let edge = hints
            .edge
            .unwrap_or_else(|| pinned_edge(sheet, pole.map(|(sides, _)| sides), axes.y_axis));
        match (edge, pole) {
            (Edge::Left, Some((sides, _))) if sides.y < sheet.center().x => {
                sheet.min.x = sheet.min.x.max(sides.y)
            }
            (Edge::Right, Some((sides, _))) if sides.x > sheet.center().x => {
                sheet.max.x = sheet.max.x.min(sides.x)
            }
            // Cloth that is not flat goes over its bar.
            (Edge::Top, _) => sheet.max.y -= sheet.extent().z.min(0.1 * sheet.extent().y),
            _ => {}
        }
        let (low, high, size) = (sheet.min, sheet.max, sheet.extent().max(Vec3::splat(1e-9)));
        let (corner, pin, fly) = match edge {
            Edge::Left => (Vec2::new(low.x, high.y), Vec3::NEG_Y, Vec3::X),
            Edge::Right => (Vec2::new(high.x, high.y), Vec3::NEG_Y, Vec3::NEG_X),
            Edge::Top => (Vec2::new(low.x, high.y), Vec3::X, Vec3::NEG_Y),
            Edge::Bottom => (Vec2::new(low.x, low.y), Vec3::X, Vec3::Y),
        };
        let length = size.dot(fly.abs());
        let from_pin = |point: Vec3| (point - corner.extend(0.0)).dot(fly) / length;
        let depth = Bounds::of(sheet_points().filter(|&point| from_pin(point) < 0.1)).center().z;

        let on_cloth = (part.positions.iter().zip(&shell_of)).map(|(point, &shell)| {
            let shell = &shells[shell];
            // An emblem or a tassel is a small shell well away from the pin.
            let trim = from_pin(shell.min).min(from_pin(shell.max)) > 0.1;
            f32::from(trim || ((!any_sheet || is_sheet(shell)) && in_rows(point)))
        });
        // A banner that stands off its pivot is on a wall, with the pivot at the wall or behind it.
        let offset = sheet.center().z;
        let wall = hints
            .wall
            .unwrap_or(edge == Edge::Top && pole.is_none() && offset.abs() > 0.01 * length);
        let cloth = Self {
            edge,
            corner: axes * corner.extend(depth),
            pin: axes * (pin * size),
            fly: axes * (fly * size),
            normal: if wall && offset < -0.01 * length { -axes.z_axis } else { axes.z_axis },
            wall,
        };
        (cloth, on_cloth.collect())
    }

    /// How far each vertex stands off the middle of the cloth, as a share of the cloth's length.
    pub fn thicknesses(&self, mesh: &TriMesh) -> Vec<f32> {
        const BINS: usize = 48;
        let length = self.fly.length();
        let flat =
            Mat3::from_cols(self.fly / length, self.pin.normalize(), self.normal).transpose();
        let mesh = mesh.transformed(Affine3A::from_mat3(flat));
        let bounds = mesh.bounds();
        let bin = |p: Vec3| {
            ((p - bounds.min) / bounds.extent() * BINS as f32)
                .as_usizevec3()
                .min([BINS - 1; 3].into())
        };
        let mut bins = vec![Vec::new(); BINS * BINS];
        for face in mesh.faces() {
            let span = Bounds::of(face);
            for y in bin(span.min).y..=bin(span.max).y {
                (bin(span.min).x..=bin(span.max).x).for_each(|x| bins[y * BINS + x].push(face));
            }
        }
        let thickness = |&point: &Vec3| {
            let depths = bins[bin(point).y * BINS + bin(point).x].iter().filter_map(|&face| {
                let weights = weights_along_z(face, point.truncate(), 1e-3)?.as_vec3();
                Some(point.with_z(weights.dot(Vec3::from_array(face.map(|corner| corner.z)))))
            });
            (point.z - Bounds::of(depths.chain([point])).center().z) / length
        };
        mesh.positions.iter().map(thickness).collect()
    }
}

/// Across, up and through the cloth. "Through" is where most of the area faces.
fn axes(mesh: &TriMesh) -> Mat3 {
    let mut facing = Mat3::ZERO;
    for (normal, area) in mesh.faces().map(|face| area_vector(face).normalize_and_length()) {
        facing += Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z) * area;
    }
    let shares = Vec3::new(facing.x_axis.x, facing.y_axis.y, facing.z_axis.z * 1.001);
    let axis = Vec3::AXES[shares.max_position()];
    if axis == Vec3::Y {
        return Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);
    }
    let fitted = (0..24).fold(axis, |guess, _| (facing * guess).with_y(0.0).normalize_or(axis));
    // Modelled ripples skew the fit, so an axis that is near is the likelier answer.
    let normal = if fitted.dot(axis) > 0.96 { axis } else { fitted };
    let normal = if axis == Vec3::X { -normal } else { normal };
    Mat3::from_cols(Vec3::Y.cross(normal), Vec3::Y, normal)
}

/// The shell of each vertex, and the box round each shell.
fn shells(mesh: &TriMesh) -> (Vec<usize>, Vec<Bounds>) {
    let mut groups = Groups::shells(mesh);
    let shell_of: Vec<usize> =
        (0..mesh.positions.len() as u32).map(|vertex| groups.root(vertex)).collect();
    let mut boxes: Vec<Bounds> = mesh.positions.iter().map(|&point| Bounds::of([point])).collect();
    for (&point, &shell) in mesh.positions.iter().zip(&shell_of) {
        boxes[shell] = Bounds::of([boxes[shell].min, boxes[shell].max, point]);
    }
    (shell_of, boxes)
}

fn pinned_edge(sheet: Bounds, pole: Option<Vec2>, up: Vec3) -> Edge {
    let (middle, size) = (sheet.center(), sheet.extent());
    // With no pole, the pivot is usually at the pinned edge.
    let anchor = pole.map_or(0.0, |sides| sides.element_sum() * 0.5);
    let to_one_side = (anchor - middle.x).abs() > 0.25 * size.x;
    let hangs = up == Vec3::Y
        && (pole.is_some() || size.y > 1.1 * size.x || sheet.max.y.abs() < 0.1 * size.y);
    let tall = up == Vec3::Y && pole.is_none() && size.y > 1.5 * size.x;
    match (to_one_side && !tall, hangs) {
        (true, _) if anchor > middle.x => Edge::Right,
        (false, true) => Edge::Top,
        _ => Edge::Left,
    }
}
