//! Scripted players.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};
use populace::internal::Spanned;
use populace::{ObjectId, Pose, Travel, Viewer, World};

use crate::scenario::{GunEntry, PlayerEntry, SkillEntry, StepEntry};
use crate::sites::{self, SiteKind};
use crate::{Error, Stage, on_ground, on_map};

#[derive(Clone, Copy)]
enum Step {
    /// Straight there.
    Walk(Vec3),
    Jump(Vec3),
    Wait(f32),
    /// The same, but down and holding its fire.
    Hide(f32),
    Speed(f32),
}

pub(crate) struct Player {
    pub(crate) id: ObjectId,
    pub(crate) place: Vec3,
    facing: Vec2,
    speed: f32,
    pub(crate) gun: Option<GunEntry>,
    pub(crate) skill: Option<SkillEntry>,
    /// The degrees of its view, unless it sees all round.
    angle: Option<f32>,
    /// How far behind it its camera is.
    camera: f32,
    /// The option that it uses against each blow that this works on.
    pub(crate) counters: Option<Spanned<String>>,
    steps: VecDeque<Step>,
    /// What it does again and again, once its steps are used up.
    round: Vec<Step>,
}

impl Player {
    /// A player with its whole script worked out, and no id yet. All of its places are `offset`.
    pub(crate) fn new(
        stage: &Stage,
        world: &World,
        entry: &PlayerEntry,
        offset: Vec3,
    ) -> Result<Self, Error> {
        let scenario = &stage.scenario;
        let terrain = &stage.terrain;
        let tour = sites::tour(&terrain.sites);
        let capital = || {
            tour.first().map(|site| site.spots[0]).ok_or_else(|| {
                scenario.problem(
                    &entry.type_name,
                    "the level has no towns to start in or to tour",
                )
            })
        };
        let start = entry
            .at
            .as_ref()
            .map_or_else(|| Ok(capital()?), |at| scenario.open_place(terrain, at))?
            + offset;
        let mut place = start;
        let mut steps = Vec::new();
        let mut round = Vec::new();
        for step in &entry.steps {
            let walk = |from, to| walk(stage, world, step, from, to);
            match step.get_ref() {
                _ if !round.is_empty() => {
                    return Err(scenario
                        .problem(step, "a tour never ends, so it comes last")
                        .into());
                }
                StepEntry::Wait(seconds) => steps.push(Step::Wait(seconds.0)),
                StepEntry::Hide(seconds) => steps.push(Step::Hide(seconds.0)),
                StepEntry::Speed(speed) => steps.push(Step::Speed(speed.0)),
                StepEntry::Jump(to) => {
                    place = scenario.open_place(terrain, to)? + offset;
                    steps.push(Step::Jump(place));
                }
                StepEntry::Leap(to) => {
                    place = to.get_ref().point() + offset;
                    steps.push(Step::Walk(place));
                }
                StepEntry::Go(to) => {
                    let from =
                        std::mem::replace(&mut place, scenario.open_place(terrain, to)? + offset);
                    steps.extend(walk(from, place)?);
                }
                StepEntry::Tour { town, fort } => {
                    steps.extend(walk(place, capital()?)?);
                    for (site, next) in tour.iter().zip(tour.iter().cycle().skip(1)) {
                        round.push(Step::Wait(if site.kind == SiteKind::Town {
                            town.0
                        } else {
                            fort.0
                        }));
                        round.extend(walk(site.spots[0], next.spots[0])?);
                    }
                }
            }
        }
        let speed = entry.speed.map_or(4.0, |speed| speed.0);
        Ok(Self {
            id: ObjectId::NULL,
            place: start,
            facing: Vec2::X,
            speed,
            gun: entry.gun,
            skill: entry.skill.clone(),
            angle: entry.angle.map(|angle| angle.0.min(360.0)),
            camera: entry.camera.map_or(0.0, |metres| metres.0),
            counters: entry.counters.clone(),
            steps: steps.into(),
            round,
        })
    }

    /// Plays `seconds` of its script.
    pub(crate) fn advance(&mut self, mut seconds: f32) {
        if self.steps.is_empty() {
            self.steps.extend(&self.round);
        }
        while let Some(step) = self.steps.front_mut() {
            match step {
                Step::Wait(left) | Step::Hide(left) if *left > seconds => return *left -= seconds,
                Step::Wait(left) | Step::Hide(left) => seconds -= *left,
                Step::Speed(speed) => self.speed = *speed,
                Step::Jump(to) => self.place = *to,
                Step::Walk(to) => {
                    let distance = self.place.distance(*to);
                    self.facing = on_map(*to - self.place)
                        .try_normalize()
                        .unwrap_or(self.facing);
                    if distance >= self.speed * seconds {
                        return self.place = self.place.move_towards(*to, self.speed * seconds);
                    }
                    self.place = *to;
                    seconds -= distance / self.speed;
                }
            }
            self.steps.pop_front();
        }
    }

    pub(crate) fn is_hiding(&self) -> bool {
        matches!(self.steps.front(), Some(Step::Hide(_)))
    }

    /// On a server, it has a list of its own.
    pub(crate) fn viewer(&self, is_on_server: bool) -> Viewer {
        let mut viewer =
            Viewer::new((self.place - Vec3::from(on_ground(self.facing)) * self.camera).into());
        (viewer.facing, viewer.angle) = self.angle.map_or((viewer.facing, viewer.angle), |angle| {
            (on_ground(self.facing), angle)
        });
        viewer.id = if is_on_server { self.id.into() } else { 0 };
        viewer
    }

    /// Its pose, or that of what it drives.
    pub(crate) fn pose(&self, world: &World) -> Pose {
        let parent = world
            .object(self.id)
            .map(|object| object.parent)
            .filter(|parent| !parent.is_null());
        Pose::new(
            parent.unwrap_or(self.id),
            self.place.into(),
            on_ground(self.facing),
        )
    }
}

/// The steps of a walk over the navmesh, or else over the network. An error points at `step`.
fn walk(
    stage: &Stage,
    world: &World,
    step: &Spanned<StepEntry>,
    from: Vec3,
    to: Vec3,
) -> Result<Vec<Step>, Error> {
    let by_mesh = stage.terrain.survey.as_ref().and_then(|survey| {
        survey
            .path(&Travel::default(), from.into(), to.into())
            .ok()?
    });
    if let Some(path) = by_mesh {
        return Ok(path
            .points
            .into_iter()
            .map(|point| Step::Walk(point.into()))
            .collect());
    }
    let route = world.route(&Travel::default(), from.into(), to.into())?;
    let route = route.ok_or_else(|| stage.scenario.problem(step, "there is no route to there"))?;
    Ok(route
        .points
        .into_iter()
        .map(Vec3::from)
        .chain([to])
        .map(Step::Walk)
        .collect())
}
