//! The game's own pathfinding, over the cells of its walls, for NPCs that it moves itself.

use glam::Vec2;
use populace::CommandId;
use serde::{Deserialize, Serialize};

use crate::walls::Walls;

/// One move.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Pilot {
    pub(crate) command: CommandId,
    /// The points that are left, the last first.
    points: Vec<Vec2>,
}

impl Pilot {
    /// The move from one place to another, if there is a way.
    pub(crate) fn new(command: CommandId, walls: &Walls, from: Vec2, to: Vec2) -> Option<Self> {
        walls.path(to, from).map(|mut points| {
            points.pop();
            Self { command, points }
        })
    }

    /// The velocity of a body at `place` that lags by some seconds, or `None` once it has arrived.
    pub(crate) fn steer(&mut self, place: Vec2, speed: f32, lag: f32) -> Option<Vec2> {
        let is_last = self.points.len() == 1;
        self.points
            .pop_if(|point| point.distance(place) < if is_last { 0.15 } else { 0.6 });
        let offset = *self.points.last()? - place;
        Some(if is_last {
            (offset / (0.2 + 3.0 * lag)).clamp_length_max(speed)
        } else {
            offset.normalize_or_zero() * speed
        })
    }
}

/// How long the way from one place to another is. It is infinite if there is none.
pub(crate) fn cost(walls: &Walls, from: Vec2, to: Vec2) -> f32 {
    walls.path(from, to).map_or(f32::INFINITY, |points| {
        points
            .windows(2)
            .map(|pair| pair[0].distance(pair[1]))
            .sum()
    })
}
