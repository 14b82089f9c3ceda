//! From the parts, templates and pieces of a builder to one network in our space.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use populace_core::{Cuboid, Fault, Grid, Marker, NONE, check_position, flat};
use populace_nav::{Class, LANES, Lane, Link, MAX_NODES, Ways};
use populace_tactics::Cover;

use super::new_static::Placement;
use super::tiling::Tiles;
use super::{Direction, Gate, LevelBuilder, NewStatic, Way};
use crate::{Error, Space};

/// No link but a gate is longer than this many metres.
pub(crate) const LONGEST_LINK: f32 = 25.0;
/// A seam is joined to nodes within this many metres.
const SEAM: f32 = 1.0;
/// Nodes within this many metres are at one place.
const SAME: f32 = 0.01;
/// The most templates and pieces within each other.
const MAX_DEPTH: usize = 16;

/// How the parts of one builder get to our space.
#[derive(Clone)]
pub(crate) struct Placing {
    pub(super) space: Space,
    /// Where our origin and our X axis go, after `space`.
    origin: Vec3,
    axis: Vec3,
    /// What goes in front of keys, and in front of the place of an error.
    pub(super) prefix: String,
    context: String,
    depth: usize,
    pub(super) is_template: bool,
}

impl Placing {
    pub(crate) fn of(space: Space) -> Self {
        Self {
            space,
            origin: Vec3::ZERO,
            axis: Vec3::X,
            prefix: String::new(),
            context: String::new(),
            depth: 0,
            is_template: false,
        }
    }

    fn turn(&self, vector: Vec3) -> Vec3 {
        self.axis * vector.x + Vec3::Y * vector.y + self.axis.cross(Vec3::Y) * vector.z + 0.0
    }

    pub(super) fn position(&self, position: [f32; 3]) -> Result<Vec3, Fault> {
        check_position((self.origin + self.turn(self.space.position_in(position)?)).into())
    }

    pub(super) fn placement(
        &self,
        position: [f32; 3],
        facing: [f32; 3],
    ) -> Result<Placement, Fault> {
        Ok((
            self.position(position)?.into(),
            self.turn(self.space.facing_in(facing)?).into(),
        ))
    }

    pub(super) fn invalid(&self, place: String, cause: impl ToString) -> Error {
        Error::invalid(format!("{}{place}", self.context), cause)
    }
}

/// All parts of a level, in our space.
#[derive(Default)]
pub(super) struct Joined {
    pub(super) nodes: Vec<Vec3>,
    /// For each node, the road or the builder that it is from.
    groups: Vec<u32>,
    seams: Vec<u32>,
    /// Two nodes, and the class each way.
    links: Vec<([u32; 2], [u16; 2])>,
    pub(super) ways: Ways,
    /// The classes of links that keep off the navmesh.
    pub(super) off_mesh: BTreeSet<u16>,
    /// Each with what it fills, if it is a door.
    pub(super) gates: Vec<(Gate, Option<Cuboid>)>,
    pub(super) statics: Vec<NewStatic>,
    pub(super) covers: Vec<Cover>,
    /// Spawners and volumes.
    pub(super) markers: Vec<Marker>,
    pub(super) tiles: Tiles,
}

impl Joined {
    /// Adds all of `builder`.
    pub(super) fn take(&mut self, builder: &LevelBuilder, placing: &Placing) -> Result<(), Error> {
        let first = self.nodes.len() as u32;
        let count = builder.nodes.len() as u32;
        if placing.depth > MAX_DEPTH {
            return Err(placing.invalid(
                "it".into(),
                format!("templates and pieces nest at most {MAX_DEPTH} deep"),
            ));
        }
        for (number, &node) in builder.nodes.iter().enumerate() {
            self.add_node(
                placing
                    .position(node)
                    .map_err(|fault| placing.invalid(format!("node {number}"), fault))?,
                first,
            )?;
        }
        let missing = |place: String| placing.invalid(place, format!("there are {count} nodes"));
        for &seam in &builder.seams {
            self.seams.push(
                (seam < count)
                    .then(|| first + seam)
                    .ok_or_else(|| missing(format!("the seam at node {seam}")))?,
            );
        }
        let classes: Vec<_> = builder
            .ways
            .iter()
            .map(|way| self.classes(way, &placing.space))
            .collect();
        let class = |way: u32| {
            classes
                .get(way as usize)
                .cloned()
                .unwrap_or(Err("it has no way".into()))
        };
        for &[from, to, way] in &builder.links {
            let place = || format!("the link from node {from} to node {to}");
            let ends = (from.max(to) < count)
                .then(|| [first + from, first + to])
                .ok_or_else(|| missing(place()))?;
            self.links.push((
                ends,
                class(way).map_err(|cause| placing.invalid(place(), cause))?,
            ));
        }
        for (number, (points, way)) in builder.roads.iter().enumerate() {
            let invalid = |cause: String| placing.invalid(format!("road {number}"), cause);
            let start = self.nodes.len() as u32;
            let class = class(*way)
                .and_then(|class| {
                    (points.len() > 1)
                        .then_some(class)
                        .ok_or("it needs two points".into())
                })
                .map_err(invalid)?;
            for (&point, node) in points.iter().zip(start..) {
                // A road's group is a number that no builder's is.
                self.add_node(
                    placing
                        .position(point)
                        .map_err(|fault| invalid(format!("point {}: {fault}", node - start)))?,
                    !start,
                )?;
                self.seams.push(node);
                self.links
                    .extend((node > start).then(|| ([node - 1, node], class)));
            }
        }
        self.take_things(builder, placing)?;
        self.take_tiles(builder, placing)?;

        for (prefix, (position, facing), template) in &builder.templates {
            let place = format!("template `{prefix}`");
            let (origin, axis) = placing
                .placement(*position, *facing)
                .map_err(|fault| placing.invalid(place.clone(), fault))?;
            let space = Space {
                origin: [0.0; 3],
                ..placing.space
            };
            let context = format!("{}{place}: ", placing.context);
            // It is the host's X that must end up along the facing, and that need not be our X.
            let host_x = space.host_x();
            let axis = Vec3::from(axis) * host_x.x - Vec3::from(axis).cross(Vec3::Y) * host_x.z;
            let origin = origin.into();
            let prefix = format!("{}{prefix}", placing.prefix);
            self.take(
                template,
                &Placing {
                    space,
                    origin,
                    axis,
                    prefix,
                    context,
                    depth: placing.depth + 1,
                    is_template: true,
                },
            )?;
        }
        builder.pieces.iter().try_for_each(|(name, piece)| {
            let context = format!("{}piece `{name}`: ", placing.context);
            self.take(
                piece,
                &Placing {
                    context,
                    depth: placing.depth + 1,
                    ..placing.clone()
                },
            )
        })
    }

    fn take_things(&mut self, builder: &LevelBuilder, placing: &Placing) -> Result<(), Error> {
        for marker in &builder.markers {
            self.take_marker(
                super::marker::placed(marker, placing)
                    .map_err(|cause| placing.invalid(format!("marker `{}`", marker.key), cause))?,
            );
        }
        for (number, cover) in builder.positions.iter().enumerate() {
            self.covers.push(
                cover
                    .placed(placing)
                    .map_err(|fault| placing.invalid(format!("cover {number}"), fault))?,
            );
        }
        for object in &builder.statics {
            let place = || format!("static object `{}`", object.key);
            self.statics.push(
                object
                    .placed(placing)
                    .map_err(|fault| placing.invalid(place(), fault))?,
            );
        }
        for gate in &builder.gates {
            let mut ours = Gate {
                key: format!("{}{}", placing.prefix, gate.key),
                ..gate.clone()
            };
            for point in ours.ends.iter_mut().chain(ours.panels.iter_mut().flatten()) {
                *point = placing
                    .position(*point)
                    .map_err(|fault| placing.invalid(format!("gate `{}`", gate.key), fault))?
                    .into();
            }
            self.gates.push((ours, None));
        }
        Ok(())
    }

    pub(super) fn add_node(&mut self, position: Vec3, group: u32) -> Result<u32, Error> {
        if self.nodes.len() == MAX_NODES {
            return Err(Error::invalid(
                "the level",
                format!("the limit is {MAX_NODES} nodes"),
            ));
        }
        self.nodes.push(position);
        self.groups.push(group);
        Ok(self.nodes.len() as u32 - 1)
    }

    /// The classes of a link with this `way`, forward and backward.
    fn classes(&mut self, way: &Way, space: &Space) -> Result<[u16; 2], String> {
        let mut class = |left_out: Direction, side: f32| {
            let mut lanes = Vec::new();
            for lane in way.lanes.iter().filter(|lane| lane.direction != left_out) {
                let [offset, width] = [lane.offset * side, lane.width]
                    .map(|size| (f64::from(size) / space.units_per_metre) as f32 + 0.0);
                if !(offset.abs() <= 50.0 && (0.0..=100.0).contains(&width)) || lanes.len() == LANES
                {
                    return Err(format!(
                        "a way has at most {LANES} lanes each way, each up to 100 m wide and within 50 m of its middle"
                    ));
                }
                let properties = lane
                    .properties
                    .iter()
                    .try_fold(0, |all, name| self.property(name).map(|bit| all | 1 << bit))?;
                lanes.push(Lane {
                    properties,
                    offset,
                    width,
                });
            }
            self.class_of(Class { lanes, gate: NONE }, way.is_off_mesh)
        };
        Ok([
            class(Direction::Backward, 1.0)?,
            class(Direction::Forward, -1.0)?,
        ])
    }

    pub(super) fn property(&mut self, name: &str) -> Result<usize, String> {
        let known = &mut self.ways.properties;
        let bit = known
            .iter()
            .position(|other| other == name)
            .unwrap_or(known.len());
        known.extend((bit == known.len()).then(|| name.to_owned()));
        (bit < 64)
            .then_some(bit)
            .ok_or("the limit is 64 different properties".into())
    }

    pub(super) fn class(&mut self, class: Class) -> Result<u16, String> {
        self.class_of(class, false)
    }

    fn class_of(&mut self, class: Class, is_off_mesh: bool) -> Result<u16, String> {
        let is_off_mesh = is_off_mesh && !class.lanes.is_empty();
        let known = &mut self.ways.classes;
        let number = (class.gate == NONE)
            .then(|| {
                (0..known.len()).find(|&other| {
                    known[other] == class && self.off_mesh.contains(&(other as u16)) == is_off_mesh
                })
            })
            .flatten()
            .unwrap_or(known.len());
        known.extend((number == known.len()).then_some(class));
        self.off_mesh.extend(is_off_mesh.then_some(number as u16));
        number
            .try_into()
            .map_err(|_| "the limit is 65,536 gates and different ways together".into())
    }

    /// Joins the seams, cuts long links, and ties each gate to its nodes. The gates must be sorted.
    pub(super) fn links(&mut self) -> Result<Vec<Link>, Error> {
        let mut links = Vec::with_capacity(2 * self.links.len());
        let mut link = |ends: [u32; 2], classes: [u16; 2]| {
            let [from, to] = ends;
            let [forward, backward] = classes;
            let both = [(from, to, forward), (to, from, backward)].map(|(from, to, class)| Link {
                from,
                to,
                length: 0,
                class,
            });
            links.extend(both.into_iter().filter(|link| link.class != Ways::NO_WAY));
        };
        for ([from, to], class) in std::mem::take(&mut self.links) {
            let start = self.nodes[from as usize];
            let end = self.nodes[to as usize];
            let mut last = from;
            let parts = (start.distance(end) / LONGEST_LINK).ceil() as u32;
            for part in 1..parts {
                let node = self.add_node(
                    start.lerp(end, part as f32 / parts as f32),
                    self.groups[from as usize],
                )?;
                link([std::mem::replace(&mut last, node), node], class);
            }
            link([last, to], class);
        }

        let grid = Grid::new(self.nodes.len(), 4, |node| flat(self.nodes[node]));
        for &seam in &self.seams {
            let position = self.nodes[seam as usize];
            let mut nearest = BTreeMap::new();
            for &node in grid
                .spans(flat(position), SEAM)
                .flat_map(|span| &grid.order()[span])
            {
                let candidate = (self.nodes[node as usize].distance(position), node);
                if candidate.0 <= SEAM && self.groups[node as usize] != self.groups[seam as usize] {
                    let best = nearest
                        .entry(self.groups[node as usize])
                        .or_insert(candidate);
                    *best = if candidate < *best { candidate } else { *best };
                } else if candidate.0 <= SAME {
                    // A road that comes back to one of its own points.
                    link([seam, node], [Ways::ANY; 2]);
                }
            }
            nearest
                .into_values()
                .for_each(|(_, node)| link([seam, node], [Ways::ANY; 2]));
        }

        for (
            Gate {
                key,
                kind,
                ends,
                panels,
                state,
                one_way,
            },
            doorway,
        ) in std::mem::take(&mut self.gates)
        {
            let invalid = |cause: &str| Error::invalid(format!("gate `{key}`"), cause);
            let ends = ends.map(|end| {
                grid.nearest(end.into(), |node| self.nodes[node as usize], |_| true)
                    .unwrap_or(0)
            });
            if self.ways.gates.last().is_some_and(|last| last.key == key) {
                return Err(invalid("another has the same key"));
            } else if ends[0] == ends[1] {
                return Err(invalid("both of its ends are nearest to one node"));
            }
            let class = Class {
                gate: self.ways.gates.len() as u32,
                ..self.ways.classes[usize::from(Ways::ANY)].clone()
            };
            let class = self.class(class).map_err(|cause| invalid(&cause))?;
            link(ends, [class, if one_way { Ways::NO_WAY } else { class }]);
            let panels =
                [0, 1].map(|side| panels[side].map_or(self.nodes[ends[side] as usize], Vec3::from));
            self.ways.gates.push(populace_nav::Gate {
                key,
                kind,
                ends,
                panels,
                state,
                doorway,
            });
        }
        // A gate takes the place of any plain link between its ends, which would otherwise lead round it.
        let twins = |end: u32| {
            let position = self.nodes[end as usize];
            let nodes = &self.nodes;
            let near = grid
                .spans(flat(position), SAME)
                .flat_map(|span| &grid.order()[span])
                .copied();
            near.filter(move |&node| nodes[node as usize].distance(position) <= SAME)
        };
        let pairs = |[a, b]: [u32; 2]| {
            twins(a).flat_map(move |a| twins(b).flat_map(move |b| [[a, b], [b, a]]))
        };
        let mut gated: Vec<_> = self
            .ways
            .gates
            .iter()
            .flat_map(|gate| pairs(gate.ends))
            .collect();
        gated.sort_unstable();
        links.retain(|link| {
            self.ways.classes[usize::from(link.class)].gate != NONE
                || gated.binary_search(&[link.from, link.to]).is_err()
        });
        Ok(links)
    }
}
