//! Working out the values of facts.

use populace_core::lanes::prefetch_all;
use populace_core::{Condition, FactId, FactType, Jobs, ObjectId, Rows, Time, flat, seconds};
use populace_meta::needs::mood;
use populace_meta::objects::property;
use populace_meta::{Objects, Places};
use populace_nav::Journey;
use populace_planner::tree::{Status, Truths};

use crate::decision::goap::Announcement;
use crate::facts::bias;
use crate::facts::built_in::BUILT_IN;
use crate::facts::reachability::Barrier;
use crate::facts::registry::Origin;
use crate::perception::alert::Alert;
use crate::perception::contact::Contact;
use crate::perception::stimulus::Memory;
use crate::select::thinker_grain;
use crate::squad::{Duty, Squads};
use crate::tables::Knowledge;
use crate::tactical::volume::Sort;
use crate::tasks::kinds::TaskKind;
use crate::tasks::task::Tasks;
use crate::{Brains, Posting, Scene, Volumes};

/// An NPC that holds a cover is in it within this many metres.
const AT_COVER: f32 = 1.0;

/// What the facts of all NPCs are read from.
#[derive(Clone, Copy)]
pub(crate) struct FactContext<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) objects: &'a Objects,
    pub(crate) places: &'a Places,
    pub(crate) memories: &'a Rows<Memory>,
    pub(crate) announcements: &'a [Announcement],
    pub(crate) volumes: &'a Volumes,
    pub(crate) squads: &'a Squads,
}

/// One NPC's facts, against one target or none.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) fact_context: &'a FactContext<'a>,
    pub(crate) agent: usize,
    pub(crate) row: usize,
    pub(crate) tasks: &'a Tasks,
    pub(crate) alert: &'a Alert,
    pub(crate) post: &'a Posting,
    pub(crate) barrier: &'a Barrier,
    pub(crate) contacts: &'a [Contact],
    pub(crate) target: Option<&'a Contact>,
}

impl View<'_> {
    /// Whether the NPC plays an action.
    #[inline]
    pub(crate) fn is_acting(&self) -> bool {
        self.tasks.iter().any(|task| {
            matches!(
                self.fact_context.scene.definitions.kind(task),
                TaskKind::Act(_)
            )
        })
    }

    #[inline]
    pub(crate) fn position(&self) -> glam::Vec3 {
        self.fact_context.objects.position(self.row)
    }

    /// Which size of navmesh it walks on.
    #[inline]
    pub(crate) fn mesh_size(&self) -> u8 {
        self.fact_context.scene.mesh_size(self.objects(), self.row)
    }

    #[inline]
    pub(crate) fn target_id(&self) -> ObjectId {
        self.target.map_or(ObjectId::NULL, |target| target.object)
    }

    #[inline]
    pub(crate) fn sort(&self) -> Sort {
        self.fact_context
            .scene
            .sort(self.fact_context.objects, self.row)
    }

    #[inline]
    pub(super) fn objects(&self) -> &Objects {
        self.fact_context.objects
    }

    #[inline]
    pub(crate) fn journey(&self) -> &Journey {
        &self.objects().journey[self.row]
    }

    #[inline]
    pub(super) fn duty(&self) -> &Duty {
        &self.fact_context.squads.duties[self.agent]
    }

    /// The row of its target, unless that is gone.
    #[inline]
    pub(super) fn target_row(&self) -> Option<usize> {
        self.fact_context.objects.ids.row(self.target_id())
    }

    /// Metres to `place`, which are infinite if there is none.
    #[inline]
    pub(super) fn distance_to(&self, place: Option<glam::Vec3>) -> f32 {
        place.map_or(f32::INFINITY, |place| place.distance(self.position()))
    }

    #[inline]
    pub(super) fn seconds_since(&self, time: Time) -> f32 {
        seconds(self.fact_context.scene.now() - time)
    }

    /// The health of the object in `row` over what its type starts with, which is infinite if there is none.
    #[inline]
    pub(super) fn health_share(&self, row: Option<usize>) -> f32 {
        let FactContext { scene, objects, .. } = self.fact_context;
        row.map_or(f32::INFINITY, |row| {
            objects.health[row] / objects.object_type(scene.setting.rules, row).health
        })
    }

    /// Whether the object in `row` is on another.
    #[inline]
    pub(super) fn is_mounted(&self, row: usize) -> bool {
        !self.objects().riding[row].parent.is_null()
    }

    pub(super) fn is_hovering(&self) -> bool {
        let definitions = self.fact_context.scene.definitions;
        self.tasks
            .iter()
            .any(|task| matches!(definitions.kind(task), TaskKind::Hover(_)))
    }

    /// Whether it has reached a cover that is not in the open.
    pub(super) fn is_in_cover(&self) -> bool {
        let reached = self.tasks.iter().filter(|task| task.status == Status::DONE);
        reached
            .filter_map(|task| self.fact_context.scene.cover_of(task))
            .any(|cover| {
                cover.height != populace_tactics::CoverHeight::Open
                    && flat(cover.position - self.position()).length() < AT_COVER
            })
    }

    /// The degrees from its facing to `place`, which are above zero to the right.
    pub(super) fn bearing(&self, place: glam::Vec3) -> f32 {
        let facing = flat(self.fact_context.objects.facing[self.row]);
        let way = flat(place - self.position());
        libm::atan2f(facing.perp_dot(way), facing.dot(way)).to_degrees()
    }

    /// The number of the mood that bears on it.
    #[inline]
    pub(crate) fn mood(&self) -> Option<usize> {
        mood::mood_at(
            self.fact_context.scene.setting.rules,
            self.fact_context.objects,
            &self.fact_context.places.ambiences,
            self.row,
            self.position(),
        )
        .map(|ambience| ambience.mood)
    }

    /// Whether the target, the subject or the stimulus that a fact is about is there, if it is about any.
    pub(crate) fn has_subject_of(&self, origin: Origin) -> bool {
        let FactContext {
            scene, memories, ..
        } = self.fact_context;
        match origin {
            Origin::OfTarget(_) => self.target.is_some(),
            Origin::Known(subject) | Origin::Distance(subject) | Origin::HealthShareOf(subject) => {
                self.locate(subject).is_some()
            }
            Origin::Inside(layer) | Origin::Progress(layer) | Origin::Worker(layer) => {
                self.directive(layer).is_some()
            }
            Origin::Sensed(kind)
            | Origin::SensedSeconds(kind)
            | Origin::SensedBearing(kind)
            | Origin::SensedDistance(kind)
            | Origin::SensedParameter(kind, _) => memories[self.agent][kind]
                .if_fresh(&scene.definitions.stimuli[kind], scene.now())
                .is_some(),
            _ => true,
        }
    }

    pub(crate) fn holds(&self, condition: &Condition) -> bool {
        condition.holds(|fact| self.value(fact))
    }

    #[inline]
    pub(crate) fn value(&self, fact: FactId) -> f32 {
        let FactContext {
            scene,
            objects,
            places,
            memories,
            squads,
            ..
        } = *self.fact_context;
        let facts = &scene.definitions.facts;
        let target = self.target;
        let none = f32::INFINITY;
        let sensed = |kind: usize| {
            memories[self.agent][kind].if_fresh(&scene.definitions.stimuli[kind], scene.now())
        };
        match facts.origins[fact.0].1 {
            Origin::BuiltIn(place) => BUILT_IN[place].value(self),
            Origin::TargetThreat => bias::threat(self),
            Origin::Role => {
                let own = squads.duties[self.agent].role;
                scene
                    .definitions
                    .roles
                    .iter()
                    .find(|role| role.name == own)
                    .map_or(0.0, |role| role.word)
            }
            Origin::Count(count) => {
                let (within, is_round_target) = facts.counts[count];
                let centre = if is_round_target {
                    target.map(|target| target.position)
                } else {
                    Some(self.position())
                };
                let known = self.contacts.iter().filter_map(Contact::if_known);
                known
                    .filter(|it| {
                        centre.is_some_and(|centre| it.position.distance(centre) <= within)
                    })
                    .count() as f32
            }
            Origin::Known(subject) => self.locate(subject).is_some().into(),
            Origin::Distance(subject) => {
                self.distance_to(self.locate(subject).map(|spot| spot.place))
            }
            Origin::HealthShareOf(subject) => {
                let spot = self.locate(subject);
                self.health_share(spot.and_then(|spot| objects.ids.row(spot.object)))
            }
            Origin::Directive(layer) => self
                .directive(layer)
                .map_or(0.0, |directive| directive.number() as f32 + 1.0),
            Origin::Inside(layer) => {
                let both = self.directive(layer).and_then(|it| {
                    Some((
                        it.anchor(scene, objects, &places.slots)?,
                        it.radius(scene.definitions),
                    ))
                });
                both.is_some_and(|(anchor, radius)| {
                    anchor.place.distance(self.position()) <= radius
                })
                .into()
            }
            Origin::Progress(layer) => self
                .directive(layer)
                .map_or(0.0, |directive| directive.progress),
            Origin::Worker(layer) => self
                .directive(layer)
                .is_some_and(|it| it.worker == objects.id(self.row))
                .into(),
            Origin::Product(product) => facts.products[product]
                .parts(|fact| self.value(fact))
                .map(|(_, factor)| factor)
                .product(),
            Origin::Written(property) => {
                property::value_of(&scene.setting, objects, self.row, property)
            }
            Origin::OfTarget(property) => match self.target_row() {
                Some(row) => property::value_of(&scene.setting, objects, row, property),
                None if facts.words[fact.0].1 == FactType::Flag => 0.0,
                None => none,
            },
            Origin::Derived(condition) => self.holds(&facts.conditions[condition]).into(),
            Origin::Sensed(kind) => sensed(kind).is_some().into(),
            Origin::SensedSeconds(kind) => {
                sensed(kind).map_or(none, |memory| memory.age(scene.now()))
            }
            Origin::SensedDistance(kind) => {
                self.distance_to(sensed(kind).map(|memory| memory.position))
            }
            Origin::SensedBearing(kind) => {
                sensed(kind).map_or(none, |memory| self.bearing(memory.position))
            }
            Origin::SensedParameter(kind, nth) => {
                sensed(kind).map_or(0.0, |memory| memory.parameters[nth])
            }
            Origin::Allies(goal) => arrivals(self, goal).count() as f32,
            Origin::AlliesArrival(goal) => arrivals(self, goal)
                .min()
                .map_or(none, |arrival| seconds(arrival.saturating_sub(scene.now()))),
        }
    }

    /// The same against `target`, if it knows of that. Null changes nothing.
    pub(crate) fn against(self, target: ObjectId) -> Option<Self> {
        let contact = self
            .contacts
            .iter()
            .find(|contact| contact.known == 1 && contact.object == target);
        if target.is_null() {
            Some(self)
        } else {
            Some(Self {
                target: Some(contact?),
                ..self
            })
        }
    }
}

impl<'a> FactContext<'a> {
    #[inline]
    pub(crate) fn new(
        scene: &'a Scene<'a>,
        objects: &'a Objects,
        places: &'a Places,
        knowledge: &'a Knowledge,
    ) -> Self {
        Self {
            scene,
            objects,
            places,
            memories: &knowledge.memories,
            announcements: &knowledge.announcements,
            volumes: &knowledge.volumes,
            squads: &knowledge.squads,
        }
    }
}

/// The value of a fact for the NPC `agent`.
pub fn fact(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    agent: usize,
    fact: FactId,
) -> f32 {
    brains
        .view(&FactContext::new(scene, objects, places, knowledge), agent)
        .value(fact)
}

/// When each ally in earshot who has announced `goal` expects to arrive. Allies share a faction or a group.
pub(crate) fn arrivals(view: &View<'_>, goal: usize) -> impl Iterator<Item = Time> {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let earshot = scene.definitions.planning.goals[goal].earshot;
    let is_heard = move |row: usize| {
        scene.are_allies(objects, view.row, row)
            && objects.position(row).distance(view.position()) <= earshot
    };
    let all = view
        .fact_context
        .announcements
        .iter()
        .filter(move |said| said.goal == goal as u64);
    all.filter(move |said| objects.ids.row(said.object).is_some_and(is_heard))
        .map(|said| said.arrival)
}

/// Works out what the trees of this frame's `thinkers` read, and then their tests. Each job has one of `truths`, with a row for
/// each of its thinkers.
pub fn update_facts(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    truths: &mut [Truths],
    thinkers: &[u32],
    jobs: &mut Jobs,
) {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let forest = &scene.definitions.forest;
    jobs.for_each(
        c"facts",
        thinkers
            .chunks(thinker_grain(thinkers.len(), jobs))
            .zip(truths),
        |(thinkers, truths), _| {
            // A tree keeps the outcome of every test, so the facts that it does not read must not be left over from another.
            let columns = truths.facts.columns();
            for column in &mut *columns {
                column[..thinkers.len()].fill(0.0);
            }
            for (nth, &agent) in thinkers.iter().enumerate() {
                let view = brains.view(fact_context, agent as usize);
                let tree = scene.agent_type(objects, view.row).tree;
                let reads = &scene.definitions.reads[tree.0 as usize];
                if !reads.is_empty() {
                    prefetch_all(&knowledge.memories[agent as usize]);
                }
                for &column in reads {
                    columns[column][nth] = view.value(forest.facts()[column]);
                }
            }
            truths.update(scene.setting.simd, forest, thinkers.len());
        },
    );
}
