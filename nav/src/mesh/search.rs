//! A* over polygons.
//!
//! Each node carries the funnel of its path so far, so it is ranked by about the length that the path will have when
//! it is straightened. Ranking by the middles of portals, which is usual, makes large polygons look costly and leads round them.

use std::hint::select_unpredictable;

use bumpalo::Bump;
use bumpalo::collections::Vec;
use glam::{Vec2, Vec3, Vec3A};
use populace_core::{NONE, Random, flat};

use super::escape::Escape;
use super::view::{View, metres};
use super::{Lost, Navmesh, Passage, Path, PolygonId, Portal, SHUNNED, Spot};

#[derive(Clone, Copy)]
struct Node {
    /// The portal by which it was entered. For a jump, the ends are where that starts and where it lands.
    into: PolygonId,
    ends: [Vec3A; 2],
    /// Where its path most likely crosses that.
    point: Vec3A,
    view: View,
    /// What the path costs besides its length.
    extra: f32,
    /// What it will cost in all, at least.
    estimate: f32,
    parent: u32,
    is_jump: bool,
    is_closed: bool,
}

impl Node {
    #[inline]
    fn portal(&self) -> Portal {
        Portal {
            into: self.into,
            ends: self.ends.map(Vec3::from),
        }
    }
}

/// What all ways out of one node have in common.
struct Step<'a> {
    passage: &'a Passage<'a>,
    parent: usize,
    /// What a metre costs in its polygon, and the least that one costs anywhere.
    rate: f32,
    least: f32,
    goal: Option<Vec3A>,
}

/// Scratch memory for any number of searches.
pub struct Finder<'a> {
    mesh: &'a Navmesh,
    limit: usize,
    nodes: Vec<'a, Node>,
    /// Open addressing: for each slot, one more than a place in `nodes`.
    slots: &'a mut [u32],
    /// The slots that are in use.
    used: Vec<'a, u32>,
    /// A binary heap of the bits of an estimate, above a place in `nodes`.
    open: Vec<'a, u64>,
    /// The least of those that were offered since the last was closed. It is most often the next, and so skips the heap.
    fresh: u64,
    portals: Vec<'a, Portal>,
    is_partial: bool,
    has_met_hazard: bool,
}

impl<'a> Finder<'a> {
    /// One whose searches look at up to `limit` polygons.
    pub fn new(mesh: &'a Navmesh, limit: usize, arena: &'a Bump) -> Self {
        Self {
            mesh,
            limit,
            nodes: Vec::with_capacity_in(limit, arena),
            slots: arena.alloc_slice_fill_copy((2 * limit).next_power_of_two(), 0),
            used: Vec::with_capacity_in(limit, arena),
            open: Vec::with_capacity_in(2 * limit, arena),
            fresh: u64::MAX,
            portals: Vec::with_capacity_in(limit, arena),
            is_partial: false,
            has_met_hazard: false,
        }
    }

    /// The arena that one with this `limit` needs.
    pub const fn bytes(limit: usize) -> usize {
        limit * (size_of::<Node>() + size_of::<Portal>() + 40) + 1024
    }

    #[inline]
    fn slot(&self, id: PolygonId) -> usize {
        let mut slot = (id.0.wrapping_mul(0x9e37_79b9) >> 8) as usize & (self.slots.len() - 1);
        while self.slots[slot] != 0 && self.nodes[self.slots[slot] as usize - 1].into != id {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    #[inline]
    fn push(&mut self, estimate: f32, node: usize) {
        let offered = u64::from(estimate.to_bits()) << 32 | node as u64;
        let item = offered.max(self.fresh);
        let mut place = self.open.len();
        self.fresh = offered.min(self.fresh);
        if item == u64::MAX {
            return;
        }
        self.open.push(item);
        while place > 0 && self.open[(place - 1) / 2] > item {
            self.open[place] = self.open[(place - 1) / 2];
            place = (place - 1) / 2;
        }
        self.open[place] = item;
    }

    /// Closes the best open node.
    #[inline]
    fn pop(&mut self) -> Option<usize> {
        loop {
            let item = match std::mem::replace(&mut self.fresh, u64::MAX) {
                u64::MAX => self.open.pop()?,
                fresh => fresh,
            };
            let best = trade(&mut self.open, item) as u32 as usize;
            if !std::mem::replace(&mut self.nodes[best].is_closed, true) {
                return Some(best);
            }
        }
    }

    fn begin(&mut self, from: Spot) {
        self.used
            .drain(..)
            .for_each(|slot| self.slots[slot as usize] = 0);
        self.nodes.clear();
        self.open.clear();
        self.fresh = u64::MAX;
        self.is_partial = false;
        self.has_met_hazard = false;
        let point = from.point.into();
        let slot = self.slot(from.polygon);
        self.slots[slot] = 1;
        self.used.push(slot as u32);
        self.nodes.push(Node {
            into: from.polygon,
            ends: [point; 2],
            point,
            view: View::at(point, 0.0),
            extra: 0.0,
            estimate: 0.0,
            parent: NONE,
            is_jump: false,
            is_closed: false,
        });
        self.push(0.0, 0);
    }

    /// Opens the neighbours of a node. With no `goal`, this is Dijkstra's search. `least` is the lowest cost of a metre.
    #[inline]
    fn expand(&mut self, passage: &Passage<'_>, parent: usize, goal: Option<Vec3>, least: f32) {
        let mesh = self.mesh;
        let Node {
            into: id,
            parent: before,
            ..
        } = self.nodes[parent];
        let Some((tile, polygon)) = mesh.get(id) else {
            return;
        };
        let before = self
            .nodes
            .get(before as usize)
            .map_or(PolygonId::NONE, |node| node.into);
        let step = &Step {
            passage,
            parent,
            rate: passage.rate(polygon),
            goal: goal.map(Vec3A::from),
            least,
        };
        mesh.neighbours_but(
            id,
            before,
            #[inline(always)]
            |other, portal| {
                let toll = match other {
                    None => return self.is_partial = true,
                    Some(other) if !passage.may_stand(other) => return,
                    Some(other) if passage.balks(polygon, other) => {
                        return self.has_met_hazard = true;
                    }
                    Some(other) if other.gate == NONE || other.gate == polygon.gate => Some(0.0),
                    Some(other) => (passage.gate)(other.gate),
                };
                if let Some(toll) = toll {
                    self.offer::<false>(step, portal, toll);
                }
            },
        );
        let jumps: &[_] = if passage.jumps { &tile.jumps } else { &[] };
        for jump in jumps {
            let [start, end] = jump.ends.map(|end| mesh.piece_at(end.polygon, end.point));
            let lands = |&end: &PolygonId| {
                mesh.get(end)
                    .is_some_and(|(_, other)| passage.may_stand(other))
            };
            if let Some((into, toll)) = end
                .filter(|end| start == Some(id) && lands(end))
                .zip((passage.gate)(jump.gate))
            {
                self.offer::<true>(
                    step,
                    Portal {
                        into,
                        ends: jump.ends.map(|end| end.point),
                    },
                    toll,
                );
            }
        }
    }

    /// Opens the polygon beyond `portal`, unless it has as good a way already.
    #[inline(always)]
    fn offer<const IS_JUMP: bool>(&mut self, step: &Step<'_>, portal: Portal, toll: f32) {
        let &Step {
            passage,
            parent,
            rate,
            goal,
            least,
        } = step;
        let slot = self.slot(portal.into);
        let known = (self.slots[slot] as usize).checked_sub(1);
        if known.is_some_and(|known| self.nodes[known].is_closed) {
            return;
        }
        let Node {
            point: from,
            view,
            extra,
            ..
        } = self.nodes[parent];
        let ends = [portal.ends[0].into(), portal.ends[1].into()];
        let (mut view, exit, mut length) =
            view.through(if IS_JUMP { [ends[0]; 2] } else { ends }, goal);
        let point = if IS_JUMP { ends[1] } else { exit };
        if IS_JUMP {
            length += metres(exit, point);
            view = View::at(point, length);
        }
        let is_shunned =
            passage.avoid.factor > 1.0 && passage.avoid.meets(from.into(), exit.into());
        let surcharge =
            rate * if is_shunned {
                passage.avoid.factor
            } else {
                1.0
            } - 1.0;
        let extra = extra
            + toll
            + if surcharge == 0.0 {
                0.0
            } else {
                surcharge * metres(from, exit)
            };
        let estimate = length + extra + goal.map_or(0.0, |goal| metres(goal, point) * least);
        let node = Node {
            into: portal.into,
            ends,
            point,
            view,
            extra,
            estimate,
            parent: parent as u32,
            is_jump: IS_JUMP,
            is_closed: false,
        };
        match known {
            _ if !estimate.is_finite() => return,
            Some(known) if estimate < self.nodes[known].estimate => self.nodes[known] = node,
            Some(_) => return,
            None if self.nodes.len() == self.limit => return self.is_partial = true,
            None => {
                self.nodes.push(node);
                self.used.push(slot as u32);
                self.slots[slot] = self.nodes.len() as u32;
            }
        }
        self.push(estimate.max(0.0) + 0.0, self.slots[slot] as usize - 1);
    }

    /// The way to a node, and on to `to`.
    fn unwind(&mut self, passage: &Passage<'_>, last: usize, to: Vec3) -> Path<'_> {
        self.portals.clear();
        let mut node = &self.nodes[last];
        let last_rate = self
            .mesh
            .get(node.into)
            .map_or(1.0, |(_, polygon)| passage.rate(polygon));
        let extra = node.extra + metres(node.point, to.into()) * (last_rate - 1.0);
        while node.parent != NONE {
            let Portal {
                into,
                ends: [start, end],
            } = node.portal();
            match node.is_jump {
                true => self.portals.extend([
                    Portal {
                        into,
                        ends: [end; 2],
                    },
                    Portal {
                        into: PolygonId::NONE,
                        ends: [start; 2],
                    },
                ]),
                false => self.portals.push(node.portal()),
            }
            node = &self.nodes[node.parent as usize];
        }
        self.portals.reverse();
        Path {
            portals: &self.portals,
            extra,
        }
    }

    /// Whether a hazard was in the way of the last search.
    pub fn has_met_hazard(&self) -> bool {
        self.has_met_hazard
    }

    /// Whether the last search came to a polygon that an obstacle cuts.
    pub(crate) fn has_met_obstacle(&self) -> bool {
        let is_piece = |id: PolygonId| {
            self.mesh
                .get(id)
                .is_some_and(|(tile, _)| id.index() >= tile.whole)
        };
        self.nodes.iter().any(|node| is_piece(node.into))
    }

    /// Whether the last search, which began at `from`, has come to `spot`. One that was not begun came to all of its island.
    pub(crate) fn has_reached(&self, from: Spot, spot: Spot) -> bool {
        let was_begun = self.nodes[0].is_closed;
        self.may_join(from, spot) && (!was_begun || self.slots[self.slot(spot.polygon)] != 0)
    }

    fn may_join(&self, from: Spot, to: Spot) -> bool {
        let island = |spot: Spot| {
            self.mesh
                .get(spot.polygon)
                .map(|(_, polygon)| polygon.island)
        };
        island(from) == island(to)
    }

    /// The node of the polygon of `to`, unless the way there costs well over `most`.
    fn search(&mut self, passage: &Passage<'_>, from: Spot, to: Spot, most: f32) -> Option<usize> {
        self.begin(from);
        // Costs are above zero, so they sort as their bits do.
        let least = f32::from_bits(
            passage
                .costs
                .iter()
                .fold(1_f32.to_bits(), |least, cost| least.min(cost.to_bits())),
        );
        while let Some(node) = self
            .pop()
            .filter(|&node| self.nodes[node].estimate <= 1.2 * most)
        {
            if self.nodes[node].into == to.polygon {
                return Some(node);
            }
            self.expand(passage, node, Some(to.point), least);
        }
        None
    }

    /// A way that begins with an `escape` from a hazard. If there is none on from that, it is one that stays in the hazard little longer.
    fn path_by(
        &mut self,
        escape: &Escape,
        passage: &Passage<'_>,
        from: Spot,
        to: Spot,
    ) -> Result<Path<'_>, Lost> {
        /// The other way may lead through the hazard for this many metres more.
        const SLACK: f32 = 2.0;
        let surcharge = |metres: f32| (SHUNNED - 1.0) * metres;
        let count = escape.portals_backward().count();
        if let Some(node) = self.search(passage, escape.exit, to, f32::INFINITY) {
            let extra = self.unwind(passage, node, to.point).extra + surcharge(escape.metres);
            if self.portals.len() + count > self.limit {
                return Err(Lost::Unknown);
            }
            self.portals.reverse();
            self.portals.extend(escape.portals_backward());
            self.portals.reverse();
            let portals = &self.portals;
            return Ok(Path { portals, extra });
        }
        match self.search(passage, from, to, f32::INFINITY) {
            Some(node) if self.nodes[node].extra <= surcharge(escape.metres + SLACK) => {
                Ok(self.unwind(passage, node, to.point))
            }
            None if self.is_partial => Err(Lost::Unknown),
            Some(_) | None => {
                self.has_met_hazard = true;
                Err(Lost::Blocked(escape.exit.point))
            }
        }
    }

    /// A cheap way from one spot to another. It leaves a hazard by the nearest edge.
    pub fn path(&mut self, passage: &Passage<'_>, from: Spot, to: Spot) -> Result<Path<'_>, Lost> {
        if !self.may_join(from, to) {
            self.begin(from);
            return Err(Lost::Blocked(from.point));
        } else if passage.shuns != 0
            && !passage.dares
            && !self.mesh.is_in_hazard(passage, to)
            && let Some(escape) = Escape::find(self.mesh, passage, from)
        {
            return self.path_by(&escape, passage, from, to);
        } else if let Some(node) = self.search(passage, from, to, f32::INFINITY) {
            return Ok(self.unwind(passage, node, to.point));
        }
        let near = |node: &Node| {
            let (tile, polygon) = self.mesh.get(node.into)?;
            Some(
                self.mesh
                    .spot(
                        node.into,
                        populace_core::nearest_in_ring(tile.sides(polygon), flat(to.point)),
                    )
                    .point,
            )
        };
        let nearest = self
            .nodes
            .iter()
            .filter_map(near)
            .min_by_key(|point| point.distance_squared(to.point).to_bits());
        match nearest {
            Some(point) if !self.is_partial => Err(Lost::Blocked(point)),
            _ => Err(Lost::Unknown),
        }
    }

    /// What that way costs, if that is at most `most`.
    ///
    /// Many goals take a search each. One flood for all has no goal to rank the ways into a large polygon by, and its costs
    /// came out up to a fifth too high.
    pub fn cost(&mut self, passage: &Passage<'_>, from: Spot, to: Spot, most: f32) -> Option<f32> {
        Some(
            self.path_within(passage, from, to, most)?
                .cost(from.point, to.point),
        )
        .filter(|&cost| cost <= most)
    }

    /// That way, unless it costs well over `most`.
    pub fn path_within(
        &mut self,
        passage: &Passage<'_>,
        from: Spot,
        to: Spot,
        most: f32,
    ) -> Option<Path<'_>> {
        let node = self
            .may_join(from, to)
            .then(|| self.search(passage, from, to, most))??;
        Some(self.unwind(passage, node, to.point))
    }

    /// A point that can be reached from `from` without leaving `radius`. All such points are about as likely.
    pub fn random(
        &mut self,
        passage: &Passage<'_>,
        from: Spot,
        radius: f32,
        random: &mut Random,
    ) -> Spot {
        self.begin(from);
        let mesh = self.mesh;
        let centre = flat(from.point);
        let mut chosen = from;
        let mut total = 0.0;
        while let Some(node) = self.pop() {
            let Portal { into, ends } = self.nodes[node].portal();
            let is_near = populace_core::nearest_on_segment(flat(ends[0]), flat(ends[1]), centre)
                .distance(centre)
                <= radius;
            if !is_near {
                continue;
            }
            let Some((tile, polygon)) = mesh.get(into) else {
                continue;
            };
            let (low, high) = tile
                .sides(polygon)
                .fold((Vec2::MAX, Vec2::MIN), |(low, high), (a, _)| {
                    (low.min(a), high.max(a))
                });
            let low = low.max(centre - radius);
            let high = high.min(centre + radius);
            // Each dart that hits stands for its share of the rectangle.
            for _ in 0..16 {
                let dart = Vec2::new(random.between(low.x, high.x), random.between(low.y, high.y));
                if dart.distance(centre) <= radius
                    && populace_core::nearest_in_ring(tile.sides(polygon), dart) == dart
                {
                    total += (high - low).element_product();
                    if random.chance((high - low).element_product() / total) {
                        chosen = mesh.spot(into, dart);
                    }
                }
            }
            self.expand(passage, node, None, 0.0);
        }
        chosen
    }
}

/// Puts `item` into a binary heap, and takes out the least.
#[inline]
fn trade(heap: &mut [u64], item: u64) -> u64 {
    let Some(&least) = heap.first().filter(|&&least| least < item) else {
        return item;
    };
    let mut place = 0;
    while 2 * place + 1 < heap.len() {
        let left = 2 * place + 1;
        let right = (2 * place + 2).min(heap.len() - 1);
        let child = select_unpredictable(heap[right] < heap[left], right, left);
        if item <= heap[child] {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = item;
    least
}
