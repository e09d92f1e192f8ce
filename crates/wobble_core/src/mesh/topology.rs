use super::TriMesh;

/// One triangle's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EdgeUse {
    /// The edge's vertices, lower index first.
    pub ends: [u32; 2],
    pub triangle: u32,
    /// Whether the triangle runs from `ends[0]` to `ends[1]`.
    pub forward: bool,
}

/// The triangles at each edge of a welded mesh.
pub(crate) struct Edges(Vec<EdgeUse>);

impl Edges {
    pub fn new(mesh: &TriMesh) -> Self {
        let mut uses = Vec::with_capacity(mesh.triangles.len() * 3);
        for (triangle, &[a, b, c]) in (0..).zip(&mesh.triangles) {
            uses.extend([(a, b), (b, c), (c, a)].map(|(from, to)| EdgeUse {
                ends: [from.min(to), from.max(to)],
                triangle,
                forward: from < to,
            }));
        }
        uses.sort_unstable();
        Self(uses)
    }

    /// Each edge, as all its uses.
    pub fn iter(&self) -> impl Iterator<Item = &[EdgeUse]> {
        self.0.chunk_by(|a, b| a.ends == b.ends)
    }

    /// The edges that only one triangle uses.
    pub fn open(&self) -> impl Iterator<Item = [u32; 2]> {
        self.iter().filter(|uses| uses.len() == 1).map(|uses| uses[0].ends)
    }
}

impl TriMesh {
    /// Whether it has no holes, once its vertices are welded.
    pub fn is_watertight(&self) -> bool {
        Edges::new(&self.welded()).open().next().is_none()
    }
}

/// Disjoint sets of the numbers below a count.
pub struct Groups(Vec<u32>);

impl Groups {
    /// Each number in a set of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The vertices of a welded mesh, grouped by connected shell.
    pub fn shells(mesh: &TriMesh) -> Self {
        let mut groups = Self::new(mesh.positions.len());
        for &[a, b, c] in &mesh.triangles {
            groups.join(a, b);
            groups.join(a, c);
        }
        groups
    }

    /// The member that stands for the group.
    pub fn root(&mut self, mut member: u32) -> usize {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member as usize
    }

    /// Makes one set of the two that hold these numbers.
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
