//! What the host can ask of the navmesh, of sight and of positions.

use bumpalo::Bump;
use glam::Vec3;
use populace_core::{Fault, FloatMode, Marker, NONE, Random, Source, flat, tiles_over};
use populace_nav::mesh::{Finder, Lost, Navmesh, Passage, PolygonId, Spot};

use crate::{Content, Error, Host, Level, Position, Settings, Travel, World};

/// A point stands for the nearest point of the navmesh within this many metres.
const REACH: f32 = 3.0;

/// A way over the navmesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// Its start, each point at which it turns or jumps, and its end.
    pub points: Vec<[f32; 3]>,
    /// The two ends of each edge that it crosses from one polygon to the next.
    pub portals: Vec<[[f32; 3]; 2]>,
    /// What it costs, in the host's units of plain going.
    pub cost: f32,
    /// Whether it leads beyond the tiles in memory, and so follows the network. It then has no portals.
    pub by_network: bool,
}

/// Where a [straight walk](World::walk_line) ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LineEnd {
    /// How far one gets.
    pub point: [f32; 3],
    /// Whether that is all the way, to the floor of the goal.
    pub clear: bool,
}

/// A polygon of the navmesh, for drawing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Polygon {
    /// Its corners.
    pub corners: Vec<[f32; 3]>,
    /// For each of those, whether the side that follows it is a wall.
    pub walls: Vec<bool>,
    /// Its property.
    pub property: String,
    /// The radius of the agents that it is for.
    pub radius: f32,
    /// How many times costlier props and areas make it.
    pub factor: f32,
    /// Whether a door stands on it.
    pub is_door: bool,
    /// No path leads to a polygon with another number.
    pub island: u32,
}

/// Questions about the tiles that are in memory. Each is answered at once, and allocates; NPCs use a queue instead. A
/// point stands for the nearest one of the navmesh within 3 m.
impl World {
    /// A world for tools, which needs no content and has every tile of `level` in memory. It has one profile, which goes
    /// anywhere, and passes every gate that is not locked.
    pub fn for_tools(host: &Host, level: &Level) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        let kinds: std::collections::BTreeSet<_> = level
            .0
            .network
            .ways()
            .gates
            .iter()
            .map(|gate| toml::Value::from(gate.kind.as_str()).to_string())
            .collect();
        let crossings: String = kinds
            .iter()
            .map(|kind| format!("crossings.{kind}.calm.action = 'cross'\n"))
            .collect();
        let content = Content::parse(&[Source::new(
            "the level's kinds of gate",
            format!("actions.cross = {{}}\n{crossings}"),
        )])?;
        let settings = Settings {
            objects: 1,
            events: 1,
            navmesh_memory: usize::MAX,
            sight_memory: usize::MAX,
            ..Settings::default()
        };
        let mut world = Self::new(host, level, &content, &settings)?;
        for number in 0..level.tiles() as u32 {
            world.add_tile(
                level.tile(number).ok_or_else(|| {
                    Error::invalid("the level", "it was stored without its tiles")
                })?,
            )?;
        }
        Ok(world)
    }

    fn mesh(&self) -> &Navmesh {
        &self.tables.environment.resident.mesh
    }

    fn with_passage<T>(
        &self,
        travel: &Travel,
        ask: impl FnOnce(&Passage<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let traveller = self.traveller(travel)?;
        let objects = &self.tables.population.objects;
        let own = self
            .tables
            .population
            .objects
            .ids
            .row(travel.object)
            .map(|row| {
                self.content().0.definitions.agent_types[usize::from(objects.kind[row])].radius
            });
        let size = self.mesh().atlas().size_for(if travel.radius > 0.0 {
            self.host.space.length_in(travel.radius)
        } else {
            own.unwrap_or(0.0)
        });
        ask(&Passage {
            jumps: true,
            ..self
                .routing()
                .passage(&traveller, size, &self.routing().gate_tolls(traveller))
        })
    }

    fn spot(
        &self,
        passage: &Passage<'_>,
        name: &str,
        point: [f32; 3],
    ) -> Result<Option<Spot>, Error> {
        Ok(self
            .mesh()
            .nearest_open(passage, self.point(name, point)?, REACH))
    }

    pub(crate) fn metres(&self, name: &str, length: f32) -> Result<f32, Error> {
        let metres = Some(self.host.space.length_in(length)).filter(|&metres| metres >= 0.0);
        Ok(metres
            .ok_or_else(|| Error::invalid(name, Fault::OutOfRange))?
            .min(4.0 * populace_core::WORLD_RADIUS))
    }

    fn out(&self, point: Vec3) -> [f32; 3] {
        self.host.space.position_out(point.into())
    }

    /// How many polygons a search could come to.
    fn polygon_count(&self) -> usize {
        self.mesh()
            .tiles()
            .iter()
            .map(|tile| tile.polygons().len())
            .sum::<usize>()
            + 1
    }

    /// The nearest point of the navmesh within `reach`, on the floor that is nearest.
    pub fn nearest_point(
        &self,
        travel: &Travel,
        point: [f32; 3],
        reach: f32,
    ) -> Result<Option<[f32; 3]>, Error> {
        let _mode = FloatMode::enter();
        let point = self.point("the point", point)?;
        let reach = self.metres("the reach", reach)?;
        self.with_passage(travel, |passage| {
            Ok(self
                .mesh()
                .nearest(passage, point, reach)
                .map(|spot| self.out(spot.point)))
        })
    }

    /// A short path, if there is one. It takes the doors and jumps that `travel` may. Where the tiles in memory are not
    /// enough, it is the network's route, straightened wherever there is navmesh.
    pub fn path(
        &self,
        travel: &Travel,
        from: [f32; 3],
        to: [f32; 3],
    ) -> Result<Option<Path>, Error> {
        let _mode = FloatMode::enter();
        self.with_passage(travel, |passage| {
            let ends = [
                self.spot(passage, "from", from)?,
                self.spot(passage, "to", to)?,
            ];
            let arena = Bump::new();
            let [Some(start), Some(end)] = ends else {
                let is_known =
                    |point: Vec3| self.tables.environment.resident.scenery.knows(point, point);
                let is_in_the_void = [from, to].into_iter().zip(ends).any(|(point, spot)| {
                    spot.is_none() && is_known(self.host.space.point_in(point))
                });
                return if is_in_the_void || self.is_all_mesh() {
                    Ok(None)
                } else {
                    self.far_path(travel, passage, from, to)
                };
            };
            // Most searches are small, and room for a large one takes time to clear.
            for limit in [512, self.polygon_count()] {
                match Finder::new(self.mesh(), limit, &arena).path(passage, start, end) {
                    Ok(path) => {
                        let points = [start.point]
                            .into_iter()
                            .chain(path.corners(start.point, end.point))
                            .map(|point| self.out(point))
                            .collect();
                        let portals = path
                            .portals
                            .iter()
                            .map(|portal| portal.ends.map(|end| self.out(end)))
                            .collect();
                        let cost = self
                            .host
                            .space
                            .length_out(path.cost(start.point, end.point));
                        return Ok(Some(Path {
                            points,
                            portals,
                            cost,
                            by_network: false,
                        }));
                    }
                    Err(Lost::Blocked(_))
                        if self.is_one_island(start, end) || self.is_all_mesh() =>
                    {
                        return Ok(None);
                    }
                    Err(Lost::Blocked(_)) => break,
                    Err(Lost::Unknown) => {}
                }
            }
            self.far_path(travel, passage, from, to)
        })
    }

    fn is_one_island(&self, a: Spot, b: Spot) -> bool {
        let island = |spot: Spot| {
            self.mesh()
                .get(spot.polygon)
                .map(|(_, polygon)| polygon.island)
        };
        island(a) == island(b)
    }

    /// Whether every tile is in memory, and the network has nothing that the navmesh lacks.
    fn is_all_mesh(&self) -> bool {
        self.tables.environment.resident.held.len() == self.tables.environment.level.tiles()
            && !self.tables.environment.level.0.has_links
    }

    fn far_path(
        &self,
        travel: &Travel,
        passage: &Passage<'_>,
        from: [f32; 3],
        to: [f32; 3],
    ) -> Result<Option<Path>, Error> {
        let Some(route) = self.route(
            &Travel {
                or_nearest: false,
                ..*travel
            },
            from,
            to,
        )?
        else {
            return Ok(None);
        };
        let all: Vec<Vec3> = [from]
            .into_iter()
            .chain(route.points)
            .chain([to])
            .map(|point| self.host.space.point_in(point))
            .collect();
        let spot = |point: Vec3| self.mesh().nearest(passage, point, 0.5);
        let mut points = vec![all[0]];
        let mut place = 0;
        while place + 1 < all.len() {
            let is_straight = |&next: &usize| {
                spot(all[place])
                    .zip(spot(all[next]))
                    .is_some_and(|(from, to)| self.mesh().is_straight(passage, from, to))
            };
            place = (place + 2..all.len().min(place + 12))
                .rev()
                .find(is_straight)
                .unwrap_or(place + 1);
            points.push(all[place]);
        }
        let length = |points: &[Vec3]| {
            points
                .windows(2)
                .map(|pair| pair[0].distance(pair[1]))
                .sum::<f32>()
        };
        let cost = route.cost
            + self
                .host
                .space
                .length_out(length(&points) - length(&all[1..all.len() - 1]));
        Ok(Some(Path {
            points: points.into_iter().map(|point| self.out(point)).collect(),
            portals: Vec::new(),
            cost,
            by_network: true,
        }))
    }

    /// How far one gets who walks straight from one point toward another.
    /// A door that is not open stops one. `None` if there is no navmesh at the start.
    pub fn walk_line(
        &self,
        travel: &Travel,
        from: [f32; 3],
        to: [f32; 3],
    ) -> Result<Option<LineEnd>, Error> {
        let _mode = FloatMode::enter();
        let to = self.point("to", to)?;
        let gates = self.routing().open_gates();
        self.with_passage(travel, |passage| {
            let trace = self.spot(passage, "from", from)?.map(|from| {
                self.mesh().trace(
                    &Passage {
                        gate: &gates,
                        ..*passage
                    },
                    from,
                    flat(to),
                )
            });
            Ok(trace.map(|trace| LineEnd {
                point: self.out(trace.end.point),
                clear: trace.is_clear && (trace.end.point.y - to.y).abs() < 1.5,
            }))
        })
    }

    /// A point that can be reached from `centre` without leaving `radius`. The same `seed` gives the same point.
    pub fn random_point(
        &self,
        travel: &Travel,
        centre: [f32; 3],
        radius: f32,
        seed: u64,
    ) -> Result<Option<[f32; 3]>, Error> {
        let _mode = FloatMode::enter();
        let radius = self.metres("the radius", radius)?;
        let arena = Bump::new();
        self.with_passage(travel, |passage| {
            let random = |from| {
                Finder::new(self.mesh(), self.polygon_count(), &arena).random(
                    passage,
                    from,
                    radius,
                    &mut Random::new(seed, 0),
                )
            };
            Ok(self
                .spot(passage, "the centre", centre)?
                .map(random)
                .map(|spot| self.out(spot.point)))
        })
    }

    /// What the path from one point to each of many costs. `None` means that the tiles in memory have none.
    pub fn path_costs(
        &self,
        travel: &Travel,
        from: [f32; 3],
        goals: &[[f32; 3]],
    ) -> Result<Vec<Option<f32>>, Error> {
        let _mode = FloatMode::enter();
        self.with_passage(travel, |passage| {
            let from = self.spot(passage, "from", from)?;
            let arena = Bump::new();
            let mut finder = Finder::new(self.mesh(), self.polygon_count(), &arena);
            let mut cost = |goal: Option<Spot>| {
                Some(self.host.space.length_out(finder.cost(
                    passage,
                    from?,
                    goal?,
                    f32::INFINITY,
                )?))
            };
            goals
                .iter()
                .map(|&goal| self.spot(passage, "a goal", goal).map(&mut cost))
                .collect()
        })
    }

    /// The covers and the places in the open within `radius` of `centre`.
    pub fn positions(&self, centre: [f32; 3], radius: f32) -> Result<Vec<Position>, Error> {
        let _mode = FloatMode::enter();
        let found = self.tables.environment.resident.covers.within(
            self.point("the centre", centre)?,
            self.metres("the radius", radius)?,
        );
        Ok(found
            .map(|(_, cover)| Position::of(cover, &self.host.space))
            .collect())
    }

    /// The polygons of each tile within `radius` of `centre`, as props and areas have left them.
    pub fn polygons(&self, centre: [f32; 3], radius: f32) -> Result<Vec<Polygon>, Error> {
        let _mode = FloatMode::enter();
        let centre = flat(self.point("the centre", centre)?);
        let radius = self.metres("the radius", radius)?;
        let mesh = self.mesh();
        let tiles =
            tiles_over(centre - radius, centre + radius).filter_map(|cell| mesh.atlas().find(cell));
        let ids = tiles.flat_map(|tile| {
            (0..mesh.tiles()[tile].polygons().len()).map(move |index| PolygonId::new(tile, index))
        });
        let drawn = ids
            .filter_map(|id| mesh.get(id))
            .filter(|(_, polygon)| !polygon.is_cut())
            .map(|(tile, polygon)| Polygon {
                corners: tile
                    .corners(polygon)
                    .map(|(corner, _)| self.out(corner))
                    .collect(),
                walls: tile.corners(polygon).map(|(_, is_wall)| is_wall).collect(),
                property: self
                    .routing()
                    .network()
                    .ways()
                    .properties
                    .get(usize::from(polygon.property))
                    .cloned()
                    .unwrap_or_default(),
                radius: self.host.space.length_out(
                    mesh.atlas()
                        .radii()
                        .get(usize::from(polygon.size))
                        .copied()
                        .unwrap_or(0.0),
                ),
                factor: polygon.factor,
                is_door: polygon.gate != NONE,
                island: polygon.island,
            });
        Ok(drawn.collect())
    }

    /// The spawners and the volumes of the level.
    pub fn markers(&self) -> Vec<Marker> {
        let _mode = FloatMode::enter();
        let space = &self.host.space;
        let mut markers = self.tables.environment.level.0.markers.clone();
        for marker in &mut markers {
            marker
                .points
                .iter_mut()
                .chain([&mut marker.position])
                .for_each(|point| *point = space.position_out(*point));
            marker.facing = space.facing_out(marker.facing);
            marker.size = marker.size.map(|side| space.length_out(side));
        }
        markers
    }
}
