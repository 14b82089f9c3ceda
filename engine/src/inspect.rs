//! Reading a world between frames.

use std::fmt::Write;

use populace_core::{Name, ObjectId, Test, memory};
use populace_meta::{Phase, Presence};

use crate::{Condition, World};

/// A dynamic object, as of now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its type.
    pub type_name: Name,
    /// How much of it exists.
    pub presence: Presence,
    /// Where it is now, even if it is virtual and was last ticked long ago.
    pub position: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// The action that it plays, its innermost task, or else the need that it has in hand. Empty if there is none.
    pub doing: Name,
    /// Whether `doing` is a need that it has yet to reach.
    pub on_its_way: bool,
}

/// How a world is running.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Frames so far.
    pub frames: u64,
    /// The time of day, from 0 up to 24.
    pub hour: f32,
    /// Dynamic objects, of any presence.
    pub dynamic: usize,
    /// Bulk objects.
    pub bulk: usize,
    /// Real objects.
    pub real: usize,
    /// Slots, covers and tokens that are held.
    pub claims: usize,
    /// Routes, rays, position queries and commands that await an answer.
    pub tickets: usize,
    /// Ticks of single objects, in all frames.
    pub meta_ticks: u64,
    /// Routes found, in all frames.
    pub routes: u64,
    /// Tests of one target against one cone, in all frames.
    pub cone_tests: u64,
    /// Rays that the host was asked, in all frames.
    pub rays: u64,
    /// Position queries answered, in all frames.
    pub position_queries: u64,
    /// Events that did not fit, in all frames. Raise [`Settings::events`](crate::Settings::events).
    pub events_dropped: u64,
    /// Bad rows of input, in all frames. A frame lists only its first 64.
    pub bad_rows: u64,
    /// Milliseconds that the meta tick took in the last frame.
    pub meta_ms: f32,
    /// Seconds since the last tick of the virtual object that has waited longest. It passes the period when the meta
    /// tick is overloaded.
    pub oldest_update: f32,
    /// Seconds that the oldest request for a route had waited by the end of the last frame.
    pub longest_route_wait: f32,
}

/// Bytes of memory, by what they are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// The level's network, with its hierarchy.
    pub network: usize,
    /// The level's static objects, with their indexes.
    pub statics: usize,
    /// Dynamic objects, with their routes, queues and claims.
    pub dynamic: usize,
    /// Those, the covers and the tables of real NPCs. Buffers for one frame are left out.
    pub total: usize,
}

impl World {
    /// Every dynamic object.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.population.ids.iter()
    }

    /// Reads an object of any presence, unless it has been removed.
    pub fn object(&self, object: ObjectId) -> Option<Object> {
        let (row, objects, scene) = (self.population.ids.row(object)?, &self.population.objects, self.stage.scene());
        let (routine, kind) = (objects.routine[row], objects.kind[row]);
        let task = self.seat(row).and_then(|seat| self.agents.doing(&scene, seat));
        let need = routine.claim.thing().map(|_| scene.setting.rules.need(kind, routine.need).name);
        Some(Object {
            type_name: scene.library.minds[usize::from(kind)].name,
            presence: objects.presence[row],
            position: self.population.position_now(&scene.setting, row).into(),
            facing: objects.facing[row].into(),
            doing: task.or(need).unwrap_or_default(),
            on_its_way: routine.phase == Phase::GOING,
        })
    }

    /// The seat of a real NPC.
    fn seat(&self, row: usize) -> Option<usize> {
        let objects = &self.population.objects;
        (objects.presence[row] == Presence::REAL && objects.hosted[row] == 0).then(|| objects.seat[row] as usize)
    }

    /// Whether `condition` held for `object` when it last thought. Only a real NPC has facts; any other gives `None`.
    pub fn holds(&self, object: ObjectId, condition: &Condition) -> Option<bool> {
        let seat = self.seat(self.population.ids.row(object)?)?;
        Some(condition.compiled.holds(Test::truths(&condition.tests, self.agents.facts(), seat)))
    }

    /// Each kind of token in the content, with how many NPCs hold one.
    pub fn tokens(&self) -> impl Iterator<Item = (Name, usize)> + '_ {
        let library = &self.stage.content.0.library;
        library.tokens.iter().enumerate().map(|(token, &(name, _))| (name, self.agents.tokens_held(library, token)))
    }

    /// What `object` is doing and why, for a person to read: its needs, and for a real NPC its facts and its tree.
    pub fn explain(&self, object: ObjectId) -> Option<String> {
        let (row, now, scene) = (self.population.ids.row(object)?, self.object(object)?, self.stage.scene());
        let (names, mut text) = (&self.stage.content.0.names, String::new());
        let (type_name, presence) = (names.text(now.type_name), now.presence.name());
        writeln!(text, "{type_name} {object}: {presence}, at {:.1?}", now.position).ok()?;
        self.population.explain(&scene.setting, names, row, &mut text).ok()?;
        if let Some(seat) = self.seat(row) {
            self.agents.explain(&scene, &self.population.objects, names, seat, &mut text).ok()?;
        }
        Some(text)
    }

    /// Counts and timings.
    pub fn stats(&self) -> Stats {
        let (population, (claims, tickets)) = (&self.population, self.agents.holdings());
        Stats {
            frames: self.stage.clocks.frame,
            hour: self.stage.clocks.hour(),
            dynamic: population.ids.live(),
            bulk: self.presences.bulk().len(),
            real: self.presences.real().len(),
            claims: claims + population.slots.held(),
            tickets: tickets + population.router.waiting(),
            events_dropped: self.events.dropped(),
            ..self.stats
        }
    }

    /// The memory that the world and its level have reserved.
    pub fn memory(&self) -> Memory {
        let level = &self.stage.level.0;
        let (network, statics) = (memory(&level.network), memory(&level.statics));
        let dynamic = memory(&self.population) + memory(&self.presences);
        let total = network + statics + dynamic + memory(&level.covers) + memory(&self.agents);
        Memory { network, statics, dynamic, total }
    }
}
