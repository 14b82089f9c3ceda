//! What the host can change about the network, and where it can send an object.

use populace_core::{AreaId, FloatMode, Name, ObjectId, Time, nanoseconds};
use populace_meta::routine::{errand, relocation};
use populace_meta::{Phase, Trip, object_tables, travel};
use populace_nav::{GateState, MAX_AREAS};
use serde::{Deserialize, Serialize};

use crate::level::LONGEST_LINK;
use crate::persist::call::Call;
use crate::streaming::Obstacles;
use crate::world::Tables;
use crate::{Area, Error, World};

/// Where the host [sends](World::send) an object.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Errand {
    /// Where to. Unless it is by the navmesh, the straight line from there to the nearest node of its profile must be clear.
    pub goal: [f32; 3],
    /// What to keep away from. Its factor must be finite.
    pub avoid: Option<Area>,
    /// Whether to make do with the nearest place that can be reached.
    pub or_nearest: bool,
    /// Whether to run.
    pub run: bool,
}

impl Errand {
    /// A walk to `goal`.
    pub fn new(goal: [f32; 3]) -> Self {
        Self {
            goal,
            avoid: None,
            or_nearest: false,
            run: false,
        }
    }
}

/// Changes. Each holds for good, or for some `seconds` of play, and is saved. Routes that may cross one are found again,
/// and all routes wait until the hierarchy is repaired, under [`Settings::repair_budget`](crate::Settings::repair_budget).
impl World {
    pub(crate) fn until(&self, seconds: Option<f32>) -> Result<Time, Error> {
        match seconds {
            None => Ok(Time::MAX),
            Some(seconds @ 0.0..=1e9) => {
                Ok(self.tables.environment.clocks.play + nanoseconds(seconds))
            }
            Some(other) => Err(Error::invalid(
                "seconds",
                format!("{other} is out of range: expected 0 to 1,000,000,000"),
            )),
        }
    }

    /// The ends of the link from one node to another. Of one that was cut for its length, those of its middle part, so
    /// that whoever is on it when it closes can leave by the nearer end.
    fn link(&self, from: u32, to: u32) -> Result<[u32; 2], Error> {
        let links = self.routing().network().links();
        let positions = self.routing().network().positions();
        let invalid =
            |cause| Error::invalid(format!("the link from node {from} to node {to}"), cause);
        let position = |node: u32| {
            positions
                .get(node as usize)
                .ok_or_else(|| invalid("there is no such node"))
        };
        let start = position(from)?;
        let end = position(to)?;
        if !links.between(from, to).is_empty() {
            return Ok([from, to]);
        }
        let parts = (start.distance(*end) / LONGEST_LINK).ceil() as usize;
        let mut nodes = vec![from];
        for part in 1..=parts {
            let ideal = start.lerp(*end, part as f32 / parts as f32);
            let is_next = |&next: &u32| {
                if part == parts {
                    next == to
                } else {
                    positions[next as usize].distance(ideal) < 0.01
                }
            };
            let next = links
                .leaving(nodes[part - 1])
                .map(|link| links.target(link))
                .find(is_next);
            nodes.push(next.ok_or_else(|| invalid("there is none"))?);
        }
        // It is the same part from either end.
        let middle = if from < to {
            parts / 2
        } else {
            parts.saturating_sub(1) / 2
        };
        nodes
            .get(middle + 1)
            .map(|&next| [nodes[middle], next])
            .ok_or_else(|| invalid("there is none"))
    }

    /// Closes the link from one node to another, and back if `both_ways`. Of two closures, the longer holds. The first link that is
    /// closed one way only can double the memory of the hierarchy.
    pub fn close_link(
        &mut self,
        from: u32,
        to: u32,
        both_ways: bool,
        seconds: Option<f32>,
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let until = self.until(seconds)?;
        let [a, b] = self.link(from, to)?;
        self.tables
            .environment
            .routing_mut()
            .set_closed(a, b, both_ways, Some(until));
        self.tables.heed(self.routing().spot(a, b));
        self.recorder
            .note(&Call::CloseLink(from, to, both_ways, seconds));
        Ok(())
    }

    /// Opens a link that was closed. Travellers take it when they next ask for more of their route.
    pub fn open_link(&mut self, from: u32, to: u32, both_ways: bool) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let [a, b] = self.link(from, to)?;
        self.tables
            .environment
            .routing_mut()
            .set_closed(a, b, both_ways, None);
        self.recorder.note(&Call::OpenLink(from, to, both_ways));
        Ok(())
    }

    /// Puts a gate in `state`. After `seconds` it goes back to the last state that it was given for good.
    pub fn set_gate(
        &mut self,
        key: &str,
        state: GateState,
        seconds: Option<f32>,
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let gate = self.gate(key)?;
        let until = self.until(seconds)?;
        let before = self.gate_state(key)?;
        self.tables
            .environment
            .routing_mut()
            .set_gate(gate, state, until);
        if state > before {
            let [a, b] = self.routing().network().ways().gates[gate].ends;
            self.tables.heed(self.routing().spot(a, b));
        }
        self.recorder.note(&Call::SetGate(key, state, seconds));
        Ok(())
    }

    /// Makes an area costlier, or closes it, on the network and on the navmesh. There can be 256 at once.
    pub fn add_area(&mut self, area: Area, seconds: Option<f32>) -> Result<AreaId, Error> {
        let _mode = FloatMode::enter();
        let ours = self.area(area)?;
        let until = self.until(seconds)?;
        let id = self.tables.environment.routing_mut().add_area(ours, until);
        let id = id.ok_or(Error::too_many("area", MAX_AREAS))?;
        self.tables.heed(ours);
        self.tables.follow_areas(Obstacles::New);
        self.recorder.note(&Call::AddArea(area, seconds));
        Ok(id)
    }

    /// Undoes [`Self::add_area`], unless that has run out.
    pub fn remove_area(&mut self, area: AreaId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        if !self.tables.environment.routing_mut().remove_area(area) {
            return Err(Error::invalid(
                format!("area {}", u64::from(area)),
                "it was removed, or has run out",
            ));
        }
        self.tables.follow_areas(Obstacles::New);
        self.recorder.note(&Call::RemoveArea(area));
        Ok(())
    }

    /// Has an object of any presence drop its need and go somewhere, in place of any earlier errand. An event says how
    /// that ends: `Arrived`, `NoRoute`, or `ErrandDropped` if its tree leaves its routine. One whose tree has done so
    /// already, or that is suspended, refuses.
    pub fn send(&mut self, object: ObjectId, errand: &Errand) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let avoid = errand
            .avoid
            .map(|area| self.area(area))
            .transpose()?
            .unwrap_or_default();
        if avoid.factor == f32::INFINITY {
            return Err(Error::invalid(
                "the area",
                "what an errand avoids needs a finite factor",
            ));
        }
        let trip = Trip {
            goal: self.point("the goal", errand.goal)?,
            avoid,
            or_nearest: errand.or_nearest,
            run: errand.run,
        };
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        if population.objects.routine[row].phase == Phase::SUSPENDED {
            return Err(Error::invalid(
                format!("object {object}"),
                "it takes no errand while it is suspended or carried, or while its tree is not running the `routine` task",
            ));
        }
        errand::send(
            &environment.scene().setting,
            object_tables!(population),
            row,
            &trip,
            events,
        );
        self.recorder.note(&Call::Send(object, *errand));
        Ok(())
    }

    /// Cancels the errand that an object is on, if any, with its request for a route.
    pub fn recall(&mut self, object: ObjectId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        populace_meta::routine::errand::drop_errand(
            &environment.scene().setting,
            object_tables!(population),
            row,
            events,
        );
        self.recorder.note(&Call::Recall(object));
        Ok(())
    }

    /// Gives an object another profile, as when it begins to swim. It goes on from the nearest node of that profile.
    pub fn set_profile(&mut self, object: ObjectId, profile: Name) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let number = self.profile(profile)?;
        let Tables {
            environment,
            population,
            events,
            ..
        } = &mut self.tables;
        relocation::set_profile(
            &environment.scene().setting,
            object_tables!(population),
            row,
            number,
            events,
        );
        self.recorder.note(&Call::SetProfile(object, profile));
        Ok(())
    }
}

impl Tables {
    fn heed(&mut self, area: populace_nav::Area) {
        travel::heed(
            &self.environment.scene().setting,
            &mut self.population.objects,
            &mut self.population.router,
            &area,
        );
    }
}
