//! The AI network: nodes, links, and the part of the hierarchy that no cost changes.

use std::sync::Arc;

use glam::Vec3;
use populace_core::{Archive, Damage, Grid, Jobs, State, Visitor, Writer, check_position, flat};

use crate::floor::BESIDE_FLOOR;
use crate::hierarchy::Fronts;
use crate::mesh::{Atlas, PlotPoint, Plots, Tile};
use crate::{Links, TooDense, Ways};

/// The most nodes in a network.
pub const MAX_NODES: usize = 1 << 24;

/// Where objects can travel, at any distance from a viewer. It never changes: a [`Routing`](crate::Routing) has what does.
pub struct Network {
    /// Empty for a bare graph.
    positions: Vec<Vec3>,
    grid: Grid,
    links: Links,
    ways: Ways,
    pub(crate) fronts: Fronts,
    atlas: Arc<Atlas>,
    plots: Plots,
    /// A bit for each node that stands on the navmesh.
    mesh_nodes: Vec<u64>,
}

impl Network {
    /// Builds the hierarchy over `links`. `positions` has one for each node, or none at all. `progress` hears of
    /// the share that is done.
    pub fn build(
        positions: Vec<Vec3>,
        links: Links,
        ways: Ways,
        jobs: &mut Jobs,
        progress: &mut dyn FnMut(f32),
    ) -> Result<Self, TooDense> {
        let fronts = Fronts::build(&links, &positions, jobs, &mut |share| {
            progress(share * 0.95)
        })?;
        progress(1.0);
        Ok(Self::new(positions, links, ways, fronts))
    }

    fn new(mut positions: Vec<Vec3>, links: Links, ways: Ways, fronts: Fronts) -> Self {
        positions.shrink_to_fit();
        Self {
            grid: Grid::new(positions.len(), 4, |node| flat(positions[node])),
            positions,
            links,
            ways,
            fronts,
            atlas: Arc::default(),
            plots: Plots::default(),
            mesh_nodes: Vec::new(),
        }
    }

    /// The same network, in a level that has tiles.
    #[must_use]
    pub fn with_tiles(self, atlas: Atlas, plots: Plots) -> Self {
        let mut network = Self {
            atlas: Arc::new(atlas),
            plots,
            ..self
        };
        network.find_mesh_nodes();
        network
    }

    fn find_mesh_nodes(&mut self) {
        /// A node in a doorway is this many metres from the plots on either side.
        const DOORWAY: f32 = 0.75;
        self.mesh_nodes = vec![0; self.positions.len().div_ceil(64)];
        for (node, &position) in self.positions.iter().enumerate() {
            let plot = self.plots.nearest(&self.atlas, position, DOORWAY, |_| true);
            self.mesh_nodes[node / 64] |= u64::from(plot.is_some()) << (node % 64);
        }
    }

    /// Gives a level that has no outlines those of its `tiles`.
    pub fn add_outlines(&mut self, tiles: &[Tile]) -> Result<(), Damage> {
        self.plots
            .set_outlines(tiles.iter().map(Tile::outline).collect());
        let is_valid = self
            .plots
            .is_valid(self.atlas.sheets().len(), self.positions.len());
        Damage::check(is_valid, "tiles")?;
        self.find_mesh_nodes();
        Ok(())
    }

    /// The outline of each tile. A level that release 0.1 has stored without its tiles has none.
    pub fn outlines(&self) -> &Arc<[Tile]> {
        self.plots.outlines()
    }

    /// The level's tiles.
    #[inline]
    pub fn atlas(&self) -> &Arc<Atlas> {
        &self.atlas
    }

    /// Adds it to a level's file, with its hierarchy.
    pub fn write(&self, out: &mut Writer) {
        out.rows("nodes", &self.positions);
        out.value("ways", &self.ways);
        out.state_at("links", &self.links);
        out.state_at("fronts", &self.fronts);
        out.rows("sheets", self.atlas.sheets());
        out.rows("radii", self.atlas.radii());
        self.plots.write(out);
    }

    /// Reads what [`Self::write`] wrote.
    pub fn read(file: &Archive<'_>) -> Result<Self, Damage> {
        let positions: Vec<Vec3> = file.rows("nodes")?;
        let ways: Ways = file.value("ways")?;
        let mut links = Links::default();
        let mut fronts = Fronts::default();
        file.restore("links", &mut links)?;
        file.restore("fronts", &mut fronts)?;
        let nodes = positions.len();
        Damage::check(
            nodes > 0
                && positions
                    .iter()
                    .all(|&position| check_position(position.into()).is_ok()),
            "nodes",
        )?;
        Damage::check(
            links.nodes() == nodes && links.is_valid(ways.classes.len()),
            "links",
        )?;
        Damage::check(ways.is_valid(nodes), "ways")?;
        Damage::check(fronts.are_of(&links) && fronts.measure(nodes), "fronts")?;
        let senseless = || Damage::new("its list of tiles makes no sense");
        let atlas = Atlas::new(file.rows("sheets")?, file.rows("radii")?).ok_or_else(senseless)?;
        let plots = Plots::read(file, &atlas)?;
        if !plots.is_valid(atlas.sheets().len(), nodes) {
            return Err(senseless());
        }
        Ok(Self::new(positions, links, ways, fronts).with_tiles(atlas, plots))
    }

    /// The links.
    #[inline]
    pub fn links(&self) -> &Links {
        &self.links
    }

    /// What the links are like.
    #[inline]
    pub fn ways(&self) -> &Ways {
        &self.ways
    }

    /// Where each node is.
    #[inline]
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The length of `link`, which leaves `from`. Between positions it is in centimetres and never zero, so a traveller
    /// that asks again on its way always gets a route that is cheaper than its last.
    #[inline]
    pub fn length(&self, from: u32, link: usize) -> u32 {
        self.links.length.get(link).copied().unwrap_or_else(|| {
            let metres = self.positions[from as usize]
                .distance(self.positions[self.links.to[link] as usize]);
            ((metres * 100.0 + 0.5) as u32).max(1)
        })
    }

    /// Opposite corners of a rectangle on the map that holds every node.
    pub fn bounds(&self) -> [glam::Vec2; 2] {
        self.grid.bounds()
    }

    /// The nodes within `radius` of `centre` on the map, and some others.
    pub fn around(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = u32> + '_ {
        self.grid
            .spans(flat(centre), radius)
            .flat_map(|span| &self.grid.order()[span])
            .copied()
    }

    /// The node that `point` lies by, unless there are no positions.
    pub fn nearest(&self, point: Vec3) -> Option<u32> {
        self.node_by(point, |_| true)
    }

    /// The same of those that `accept` takes. On a navmesh it is that of the polygon there, and otherwise the nearest.
    #[inline]
    pub(crate) fn node_by(&self, point: Vec3, accept: impl Fn(u32) -> bool) -> Option<u32> {
        let Some(own) = self
            .plot_at(point)
            .map(|plot| plot.node)
            .filter(|&node| accept(node))
        else {
            return self.nearest_where(point, accept);
        };
        let is_here = |&node: &u32| {
            self.positions[node as usize].distance_squared(point) < 1e-3 && accept(node)
        };
        self.around(point, 0.0).find(is_here).or(Some(own))
    }

    #[inline]
    pub(crate) fn plots(&self) -> &Plots {
        &self.plots
    }

    /// The plot that `point` lies on or beside.
    #[inline]
    fn plot_at(&self, point: Vec3) -> Option<PlotPoint> {
        self.plots
            .nearest(&self.atlas, point, BESIDE_FLOOR, |_| true)
    }

    /// Whether `point` lies on the polygon that `node` stands for.
    pub(crate) fn is_on_plot(&self, node: u32, point: Vec3) -> bool {
        self.plot_at(point).is_some_and(|plot| plot.node == node)
    }

    /// Whether there is a navmesh at `point`.
    pub fn is_on_mesh(&self, point: Vec3) -> bool {
        self.plot_at(point).is_some()
    }

    /// Whether `node` stands on the navmesh, and not on a link that leaves it.
    #[inline]
    pub fn is_mesh_node(&self, node: u32) -> bool {
        let word = self.mesh_nodes.get(node as usize / 64);
        word.is_some_and(|word| word >> (node % 64) & 1 == 1)
    }

    /// Whether something hangs over the navmesh at `point`.
    pub(crate) fn is_roofed(&self, point: Vec3) -> bool {
        self.plot_at(point).is_some_and(|plot| plot.is_roofed)
    }

    /// The node nearest to `point` of those that `accept` takes.
    pub fn nearest_where(&self, point: Vec3, accept: impl Fn(u32) -> bool) -> Option<u32> {
        self.grid
            .nearest(point, |node| self.positions[node as usize], accept)
    }
}

impl State for Network {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        let parts: [&dyn State; _] = [
            &self.positions,
            &self.grid,
            &self.links,
            &self.fronts,
            &*self.atlas,
            &self.plots,
        ];
        parts.into_iter().for_each(|part| part.visit(visitor));
    }
}
