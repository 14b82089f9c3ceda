//! Subjects: what a task or a fact is about, besides the NPC itself.

use glam::Vec3;
use populace_core::{Condition, Jobs, Name, ObjectId};
use populace_meta::objects::family;
use populace_meta::travel::motion;
use populace_meta::{Objects, Places};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::directive::Layer;
use crate::facts::values::{FactContext, View};
use crate::facts::{reachability, zone};
use crate::{Brains, Knowledge, Scene};

/// Frames from one search for each subject to the next.
const SEEKS_EVERY: u64 = 12;
/// How many NPCs one job tests a condition for, and how many pairs of a seeker and a candidate it compares.
const CONDITIONS_PER_JOB: usize = 256;
const PAIRS_PER_JOB: usize = 8192;

/// A place or an object that an NPC has in mind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Target,
    Interest,
    Directive(Layer),
    Disturbance,
    /// The one who made it, and what it has made.
    Maker,
    Made,
    /// The nearest of its party that a player controls, or else the leader of its group.
    Leader,
    /// The middle of its tether, and of the hazard that it stands in.
    Tether,
    Hazard,
    /// The last stimulus of this kind.
    Stimulus(usize),
    /// A place in `AgentDefinitions::sought`.
    Sought(usize),
}

impl Subject {
    /// Those that are built in, by name.
    pub(crate) const BUILT_IN: [(&str, Self, &str); 10] = [
        ("target", Self::Target, "Its target"),
        ("interest", Self::Interest, "Its point of interest"),
        ("order", Self::Directive(Layer::Order), "Where its order is"),
        (
            "objective",
            Self::Directive(Layer::Objective),
            "Where its objective is",
        ),
        ("disturbance", Self::Disturbance, "Where its disturbance is"),
        ("maker", Self::Maker, "Who made it"),
        ("made", Self::Made, "What it last made"),
        ("leader", Self::Leader, "Whom it follows"),
        ("tether", Self::Tether, "The middle of its tether"),
        ("hazard", Self::Hazard, "The hazard that it stands in"),
    ];
}

/// Whom a subject is sought among.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Among {
    #[default]
    Allies,
    Group,
    /// All that are not hostile, and carry nobody who is.
    Others,
}

/// A subject that content declares: the nearest real, living object of some sort.
pub(crate) struct Sought {
    pub(crate) name: Name,
    pub(crate) among: Among,
    pub(crate) within: f32,
    /// Whether only those count to whom the seeker can walk.
    pub(crate) must_be_reachable: bool,
    /// What must hold for the one who seeks, and for the one who is found.
    pub(crate) seeker: Option<Condition>,
    pub(crate) gate: Option<Condition>,
}

/// Where a subject is, and who it is, if anyone.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub(crate) place: Vec3,
    pub(crate) object: ObjectId,
}

impl Spot {
    pub(crate) fn at(place: Vec3) -> Self {
        Self {
            place,
            object: ObjectId::NULL,
        }
    }

    /// That of an object of any presence, if it is alive.
    pub(crate) fn of(scene: &Scene<'_>, objects: &Objects, object: ObjectId) -> Option<Self> {
        Some(Self {
            place: motion::position_now(&scene.setting, objects, objects.living(object)?),
            object,
        })
    }
}

impl View<'_> {
    /// The ally that the option which it runs is for. Its tasks take that as their target.
    #[inline]
    pub(crate) fn helped(&self) -> Option<ObjectId> {
        Some(self.fact_context.squads.duties[self.agent].helped).filter(|ally| !ally.is_null())
    }

    /// Where `subject` is, as far as it knows.
    pub(crate) fn locate(&self, subject: Subject) -> Option<Spot> {
        let scene = self.fact_context.scene;
        let objects = self.fact_context.objects;
        let places = self.fact_context.places;
        let squads = self.fact_context.squads;
        match subject {
            Subject::Target if let Some(ally) = self.helped() => Spot::of(scene, objects, ally),
            Subject::Leader => {
                let own = &squads.duties[self.agent].allegiance;
                let leader = if own.is_member == 1 && !own.player.is_null() {
                    own.player
                } else {
                    objects.leader[self.row]
                };
                if leader.index() == self.row {
                    None
                } else {
                    Spot::of(scene, objects, leader)
                }
            }
            Subject::Tether => zone::tether(self).map(|tether| Spot::at(tether.cuboid.base)),
            Subject::Hazard => zone::hazard(self).map(|hazard| Spot::at(hazard.cuboid.base)),
            Subject::Target => self.target.map(|target| Spot {
                place: target.position,
                object: target.object,
            }),
            Subject::Interest => self.alert.interest().map(|place| Spot {
                place,
                object: self.alert.attention,
            }),
            Subject::Directive(layer) => {
                self.directive(layer)?.anchor(scene, objects, &places.slots)
            }
            Subject::Disturbance => squads.disturbance_of(self.agent).map(|it| Spot {
                place: it.place,
                object: it.cause,
            }),
            Subject::Maker | Subject::Made => Spot::of(
                scene,
                objects,
                squads.partner(objects.id(self.row), subject == Subject::Maker)?,
            ),
            Subject::Stimulus(kind) => self.fact_context.memories[self.agent][kind].spot(),
            Subject::Sought(kind) => Spot::of(scene, objects, squads.subjects[self.agent][kind]),
        }
    }
}

fn is_among(scene: &Scene<'_>, objects: &Objects, among: Among, row: usize, other: usize) -> bool {
    match among {
        _ if row == other => false,
        Among::Allies => scene.are_allies(objects, row, other),
        Among::Group => {
            !objects.leader[row].is_null() && objects.leader[row] == objects.leader[other]
        }
        Among::Others => [other]
            .into_iter()
            .chain(family::kin(objects, other))
            .all(|other| !scene.is_hostile(objects, row, other)),
    }
}

/// Finds each subject whose turn it is, for all who seek it. One that an NPC has stays until another is twice as near.
pub(crate) fn seek_subjects(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &mut Knowledge,
    active: &[u32],
    jobs: &mut Jobs,
) {
    let frame = scene.setting.clocks.frame;
    let mut search = std::mem::take(&mut knowledge.squads.subject_search);
    for (kind, sought) in scene.definitions.sought.iter().enumerate() {
        if !(frame + kind as u64).is_multiple_of(SEEKS_EVERY) {
            continue;
        }
        let fact_context = &FactContext::new(scene, objects, places, knowledge);
        search.run(fact_context, brains, active, kind, sought, jobs);
        for &(agent, found) in &search.results {
            knowledge.squads.subjects[agent][kind] = found.unwrap_or_default();
        }
    }
    knowledge.squads.subject_search = search;
}

/// The scratch memory of [`seek_subjects`].
#[derive(Default)]
pub(crate) struct SubjectSearch {
    /// Each NPC that has a tree of its own. One that seeks has its subject, or null.
    results: Vec<(usize, Option<ObjectId>)>,
    /// Those who can be the subject, and where they are.
    candidates: Vec<Option<(ObjectId, Vec3)>>,
}

impl SubjectSearch {
    pub(crate) fn new(agents: usize) -> Self {
        Self {
            results: Vec::with_capacity(agents),
            candidates: Vec::with_capacity(agents),
        }
    }

    /// Finds the subject with the number `kind` for each of `active`.
    fn run(
        &mut self,
        fact_context: &FactContext<'_>,
        brains: &Brains,
        active: &[u32],
        kind: usize,
        sought: &Sought,
        jobs: &mut Jobs,
    ) {
        let FactContext { scene, objects, .. } = *fact_context;
        let row_of = |agent: usize| brains.object[agent].index();
        let holds = |condition: &Option<Condition>, agent: usize| {
            condition
                .as_ref()
                .is_none_or(|condition| brains.view(fact_context, agent).holds(condition))
        };
        self.results.clear();
        for agent in active.iter().map(|&agent| agent as usize) {
            if scene.agent_type(objects, row_of(agent)).tree != scene.definitions.routine {
                self.results.push((agent, None));
            }
        }
        jobs.for_each(
            c"list seekers",
            self.results.chunks_mut(CONDITIONS_PER_JOB),
            |results, _| {
                for (agent, found) in results {
                    let seeks = objects.decides(row_of(*agent)) && holds(&sought.seeker, *agent);
                    *found = seeks.then_some(ObjectId::NULL);
                }
            },
        );
        if self.results.iter().all(|(_, found)| found.is_none()) {
            return;
        }

        self.candidates.resize(active.len(), None);
        let shares = active
            .chunks(CONDITIONS_PER_JOB)
            .zip(self.candidates.chunks_mut(CONDITIONS_PER_JOB));
        jobs.for_each(c"list subjects", shares, |(active, candidates), _| {
            for (&agent, candidate) in active.iter().zip(candidates) {
                let row = row_of(agent as usize);
                let is_fit = objects.health[row] > 0.0 && holds(&sought.gate, agent as usize);
                *candidate = is_fit.then(|| (brains.object[agent as usize], objects.position(row)));
            }
        });
        self.candidates.retain(Option::is_some);

        let candidates = &self.candidates[..];
        let per_job = PAIRS_PER_JOB.div_ceil(candidates.len().max(1));
        jobs.for_each(
            c"seek subjects",
            self.results.chunks_mut(per_job),
            |results, _| {
                for (agent, found) in results {
                    let present = fact_context.squads.subjects[*agent][kind];
                    *found = found.and_then(|_| {
                        nearest(scene, objects, sought, row_of(*agent), present, candidates)
                    });
                }
            },
        );
    }
}

/// The nearest of `candidates` that suits the object in `row`. Its `present` subject counts as half as far.
fn nearest(
    scene: &Scene<'_>,
    objects: &Objects,
    sought: &Sought,
    row: usize,
    present: ObjectId,
    candidates: &[Option<(ObjectId, Vec3)>],
) -> Option<ObjectId> {
    let here = objects.position(row);
    let mut best = None;
    for &(object, position) in candidates.iter().flatten() {
        let squared = position.distance_squared(here);
        let weight = if object == present { 0.25 } else { 1.0 };
        let merit = ((squared * weight).to_bits(), object);
        if squared <= sought.within * sought.within
            && best.is_none_or(|best| merit < best)
            && is_among(scene, objects, sought.among, row, object.index())
            && !(sought.must_be_reachable
                && reachability::has_no_route(scene, objects, row, position))
        {
            best = Some(merit);
        }
    }
    best.map(|(_, object)| object)
}
