//! The AI network: nodes, links, and the part of the hierarchy that no cost changes.

use glam::Vec3;
use populace_core::{Archive, Damage, Grid, Jobs, NONE, State, Visitor, Writer, check_position, flat};

use crate::hierarchy::Fronts;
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
        let fronts = Fronts::build(&links, &positions, jobs, &mut |share| progress(share * 0.95))?;
        progress(1.0);
        Ok(Self::new(positions, links, ways, fronts))
    }

    fn new(mut positions: Vec<Vec3>, links: Links, ways: Ways, fronts: Fronts) -> Self {
        positions.shrink_to_fit();
        Self { grid: Grid::new(positions.len(), 4, |node| flat(positions[node])), positions, links, ways, fronts }
    }

    /// Adds it to a level's file, with its hierarchy.
    pub fn write(&self, out: &mut Writer) {
        out.rows("nodes", &self.positions);
        out.value("ways", &self.ways);
        out.state_at("links", &self.links);
        out.state_at("fronts", &self.fronts);
    }

    /// Reads what [`Self::write`] wrote.
    pub fn read(file: &Archive<'_>) -> Result<Self, Damage> {
        let (positions, ways): (Vec<Vec3>, Ways) = (file.rows("nodes")?, file.value("ways")?);
        let (mut links, mut fronts) = (Links::default(), Fronts::default());
        file.restore("links", &mut links)?;
        file.restore("fronts", &mut fronts)?;
        let nodes = positions.len();
        Damage::check(nodes > 0 && positions.iter().all(|&position| check_position(position.into()).is_ok()), "nodes")?;
        Damage::check(links.nodes() == nodes && links.is_sound(ways.classes.len()), "links")?;
        let has_gate = |gate: u32| gate == NONE || (gate as usize) < ways.gates.len();
        let has_ends = ways.gates.iter().flat_map(|gate| gate.ends).all(|end| (end as usize) < nodes);
        Damage::check(has_ends && ways.classes.iter().all(|class| has_gate(class.gate)), "ways")?;
        Damage::check(fronts.measure(nodes), "fronts")?;
        Ok(Self::new(positions, links, ways, fronts))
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
            let metres = self.positions[from as usize].distance(self.positions[self.links.to[link] as usize]);
            ((metres * 100.0 + 0.5) as u32).max(1)
        })
    }

    /// The nodes within `radius` of `centre` on the map, and some others.
    pub fn around(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = u32> + '_ {
        self.grid.spans(flat(centre), radius).flat_map(|span| &self.grid.order()[span]).copied()
    }

    /// The node nearest to `point`, unless there are no positions.
    pub fn nearest(&self, point: Vec3) -> Option<u32> {
        self.nearest_where(point, |_| true)
    }

    /// The node nearest to `point` of those that `accept` takes.
    pub fn nearest_where(&self, point: Vec3, accept: impl Fn(u32) -> bool) -> Option<u32> {
        self.grid.nearest(point, |node| self.positions[node as usize], accept)
    }
}

impl State for Network {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        let parts: [&dyn State; _] = [&self.positions, &self.grid, &self.links, &self.fronts];
        parts.into_iter().for_each(|part| part.visit(visitor));
    }
}
