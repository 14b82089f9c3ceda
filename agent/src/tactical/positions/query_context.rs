//! One position query: who asks it, what that rules out, and its presets from strict to lenient.

use glam::Vec3;
use populace_core::{CHOICES, Claims, Name, Within, flat};
use populace_meta::travel;
use populace_nav::Traveller;
use populace_tactics::{Best, Cover, Dropped, Lure, PositionQuery, Situation};

use super::walks::Walks;
use super::{Cache, Held};
use crate::directive::Layer;
use crate::facts::subject::Subject;
use crate::facts::values::{FactContext, View};
use crate::facts::zone::Zone;
use crate::facts::{bias, zone};
use crate::perception::contact::CONTACTS;
use crate::tables::Brains;
use crate::tactical::post::Script;
use crate::tactical::search::{Struck, is_struck};
use crate::tactical::volume::{Sort, Volume};
use crate::tasks::kinds::{Search, TakeCover, TaskKind};
use crate::tasks::task::{FIRST_COVER, Task};

/// How often a query takes the next best few, while one of those could still win.
pub(super) const ROUNDS: usize = 4;
/// The most volumes that score in one query: the nearest.
const LURES: usize = 8;
/// A position must be this many metres from a hazard, since a body stops only about where it is sent.
const ELBOW_ROOM: f32 = 0.5;
/// A script that has an NPC hold cover puts the threat this many metres off.
const SCRIPTED_RANGE: f32 = 20.0;

/// One that wants a range of its own need not close in until it is this many metres beyond that.
const SLACK: f32 = 15.0;

/// What a task and its NPC's directives change about each preset.
#[derive(Clone, Copy, Default)]
pub(super) struct Bent {
    best_range: Option<f32>,
    longest_range: Option<f32>,
    lure: Option<Lure>,
    /// Whether it is out of the bounds of its objective, and so cares for no range.
    is_astray: bool,
}

/// The tables that a position query reads, besides its NPC's facts.
#[derive(Clone, Copy)]
pub(crate) struct QueryTables<'a> {
    pub(super) brains: &'a Brains,
    pub(super) claims: &'a Claims,
    pub(super) struck: &'a [Struck],
    pub(super) cache: &'a Cache,
}

pub(crate) struct QueryContext<'a> {
    pub(super) tables: QueryTables<'a>,
    pub(super) fact_context: &'a FactContext<'a>,
    pub(super) held: &'a [Held],
    /// The NPC, if it is one, and which volumes are for it.
    pub(super) row: Option<usize>,
    pub(super) sort: Sort,
    pub(super) traveller: Traveller,
    pub(super) size: u8,
    pub(super) from: Vec3,
    pub(super) node: u32,
    /// Where its target stands, and where to aim at that.
    pub(super) target: [Vec3; 2],
    /// The middle of its side of the fight.
    pub(super) middle: Vec3,
    pub(super) others: ([Vec3; CONTACTS], usize),
    pub(super) zone: Option<Zone>,
    /// The position that it holds.
    pub(super) own: Option<usize>,
    /// For a search, the volume that it is of, if a script has given one.
    pub(super) search: Option<Option<&'a Volume>>,
    pub(super) bent: Bent,
    /// What the host has said of the view from positions, for the query of a task.
    pub(super) sight_checks: Option<&'a super::SightChecks>,
}

/// The volume that a script has it search.
fn searched<'a>(view: &View<'a>) -> Option<&'a Volume> {
    if view.post.script() == Script::Search {
        view.fact_context.volumes.get(view.post.zone)
    } else {
        None
    }
}

/// Where its order, or else its objective, has it expect trouble.
fn watched(view: &View<'_>) -> Option<Vec3> {
    let scene = view.fact_context.scene;
    let objects = view.fact_context.objects;
    let places = view.fact_context.places;
    let directive = view
        .directive(Layer::Order)
        .or(view.directive(Layer::Objective))?;
    Some(
        directive.anchor(scene, objects, &places.slots)?.place
            + directive.facing() * SCRIPTED_RANGE,
    )
}

/// What a task of this `kind` takes its position against, and where it would aim at that.
pub(crate) fn danger(view: &View<'_>, kind: TaskKind) -> Option<[Vec3; 2]> {
    let place = match (kind, view.target) {
        (
            TaskKind::TakeCover(TakeCover {
                subject: Some(subject),
                ..
            })
            | TaskKind::Search(Search {
                subject: Some(subject),
                ..
            }),
            _,
        ) => view.locate(subject).map(|spot| spot.place),
        (TaskKind::Search(_), _) => searched(view)
            .map(|volume| volume.cuboid.base)
            .or(view.alert.interest()),
        (_, Some(target)) => return Some([target.position, target.aim]),
        _ if view.post.script() == Script::Hold => {
            Some(view.position() + view.post.facing * SCRIPTED_RANGE)
        }
        _ => (zone::hazard(view)
            .map(|hazard| hazard.cuboid.base)
            .or(view.alert.interest()))
        .or_else(|| watched(view))
        .or_else(|| Some(searched(view)?.cuboid.base)),
    };
    place.map(|place| [place, place + Vec3::Y * 1.5])
}

/// Where a task of this `kind` must go before it asks its query: to the zone of its scripted post, or near its target.
pub(crate) fn rally(view: &View<'_>, kind: TaskKind) -> Option<Vec3> {
    let here = view.position();
    let close_in = view.fact_context.scene.definitions.queries[kind.preset()?]
        .query
        .close_in
        .0;
    let post = if view.post.script() == Script::None {
        None
    } else {
        view.fact_context.volumes.get(view.post.zone)
    };
    match (kind, post) {
        (
            TaskKind::TakeCover(TakeCover {
                subject: Some(_), ..
            })
            | TaskKind::Search(Search {
                subject: Some(_), ..
            }),
            _,
        ) => None,
        (_, Some(zone)) => {
            let near = if view.post.script() == Script::Hold {
                0.0
            } else {
                close_in
            };
            (zone.distance(here) > near).then_some(zone.cuboid.base)
        }
        (TaskKind::TakeCover(TakeCover { range, .. }), _)
            if zone::zone(view).is_none()
                && zone::hazard(view).is_none()
                && !bias::is_drawn(view) =>
        {
            let close_in = range.map_or(close_in, |range| close_in.max(range + SLACK));
            Some(view.target?.position).filter(|target| target.distance(here) > close_in)
        }
        _ => None,
    }
}

impl<'a> QueryContext<'a> {
    /// The NPC `agent`, against `target`.
    pub(super) fn of_agent(
        tables: QueryTables<'a>,
        fact_context: &'a FactContext<'a>,
        held: &'a [Held],
        agent: usize,
        target: [Vec3; 2],
    ) -> Self {
        let view = tables.brains.view(fact_context, agent);
        let scene = fact_context.scene;
        let objects = fact_context.objects;
        let row = view.row;
        let from = view.position();
        let journey = &objects.journey[view.row];
        let mut others = ([Vec3::ZERO; CONTACTS], 0);
        for contact in tables.brains.contacts[agent]
            .iter()
            .filter(|contact| contact.known == 1 && contact.position != target[0])
        {
            others.0[others.1] = contact.position;
            others.1 += 1;
        }
        let allies = held.iter().filter(|held| {
            held.place.distance(target[0]) < 50.0 && scene.are_allies(objects, row, held.row)
        });
        let (sum, count) = allies.fold((from, 1.0), |(sum, count), held| {
            (sum + held.place, count + 1.0)
        });
        Self {
            tables,
            fact_context,
            held,
            row: Some(row),
            sort: view.sort(),
            traveller: Traveller::new(
                journey.own_profile,
                travel::traveller(&scene.setting, objects, row).passes,
            ),
            size: view.mesh_size(),
            from,
            node: if journey.has_leapt() {
                journey.anchor(scene.setting.routing, from)
            } else {
                journey.shore()
            },
            target,
            middle: sum / count,
            others,
            zone: zone::zone(&view),
            own: view.tasks.iter().find_map(Task::cover),
            search: None,
            sight_checks: None,
            bent: Bent {
                lure: bias::lure(&view, target[0]),
                is_astray: bias::bounds(&view)
                    .is_some_and(|(centre, radius)| centre.distance(from) > radius),
                ..Bent::default()
            },
        }
    }

    /// The same for one of its tasks, unless that has nothing to take a position against.
    pub(super) fn of_task(
        tables: QueryTables<'a>,
        fact_context: &'a FactContext<'a>,
        held: &'a [Held],
        agent: usize,
        task: &Task,
    ) -> Option<Self> {
        let view = tables.brains.view(fact_context, agent);
        let kind = fact_context.scene.definitions.kind(task);
        let mut query_context = Self {
            own: task.cover(),
            ..Self::of_agent(tables, fact_context, held, agent, danger(&view, kind)?)
        };
        query_context.sight_checks = Some(&tables.brains.sight_checks[agent]);
        match kind {
            TaskKind::TakeCover(TakeCover { range, .. }) => query_context.bent.best_range = range,
            TaskKind::Search(Search {
                subject: Some(Subject::Directive(layer)),
                ..
            }) => {
                query_context.search = Some(None);
                query_context.bent.longest_range = view
                    .directive(layer)
                    .map(|it| it.radius(fact_context.scene.definitions));
            }
            TaskKind::Search(Search { subject, .. }) => {
                query_context.search = Some(if subject.is_none() {
                    searched(&view)
                } else {
                    None
                });
                query_context.bent.longest_range =
                    query_context.search.flatten().map(|_| f32::INFINITY);
            }
            _ => {}
        }
        Some(query_context)
    }

    /// Whether the host prices its paths.
    pub(super) fn host_moves(&self) -> bool {
        self.fact_context
            .scene
            .setting
            .routing
            .profile(self.traveller.profile)
            .host_moves
    }

    /// Each preset from `first` on, as it is asked here.
    pub(super) fn presets(&self, first: usize) -> impl Iterator<Item = (Name, PositionQuery)> {
        let all = &self.fact_context.scene.definitions.queries;
        std::iter::successors(Some(&all[first]), |preset| Some(&all[preset.otherwise?])).map(
            |preset| {
                let longest_range = self
                    .bent
                    .longest_range
                    .map_or(preset.query.longest_range, Within);
                let best_range = self.bent.best_range.map_or(preset.query.best_range, Within);
                let range_weight = if self.bent.is_astray {
                    Within(0.0)
                } else {
                    preset.query.range_weight
                };
                (
                    preset.name,
                    PositionQuery {
                        longest_range,
                        best_range,
                        range_weight,
                        ..preset.query
                    },
                )
            },
        )
    }

    /// Gives `work` the situation that the kernel scores.
    pub(super) fn with_situation<T>(
        &self,
        query: &PositionQuery,
        work: impl FnOnce(&Situation<'_>) -> T,
    ) -> T {
        let mut lures = [Lure {
            cuboid: Default::default(),
            score: 0.0,
            falloff: 1.0,
        }; LURES + 1];
        let mut count = 0;
        for lure in self.fact_context.volumes.lures(
            self.fact_context.scene.definitions,
            self.sort,
            self.from,
            query.reach.0,
        ) {
            let place = lures[..count].partition_point(|other| {
                other.cuboid.distance(self.from) <= lure.cuboid.distance(self.from)
            });
            lures.copy_within(place..count, place + 1);
            lures[place] = lure;
            count = LURES.min(count + 1);
        }
        if let Some(lure) = self.bent.lure {
            lures[count] = lure;
            count += 1;
        }
        let front = flat(self.middle - self.target[0]).normalize_or_zero();
        work(&Situation {
            from: self.from,
            target: self.target[0],
            front,
            others: &self.others.0[..self.others.1],
            lures: &lures[..count],
        })
    }

    /// What a position that the kernel would keep gets for lying by a corner, or why it is dropped all the same.
    pub(super) fn weigh(
        &self,
        query: &PositionQuery,
        number: Option<usize>,
        cover: &Cover,
    ) -> Result<f32, Dropped> {
        let FactContext {
            scene,
            objects,
            volumes,
            ..
        } = *self.fact_context;
        let place = cover.position;
        let is_ally = |held: &Held| {
            held.place.distance(place) < query.ally_gap.0
                && self
                    .row
                    .is_some_and(|row| scene.are_allies(objects, row, held.row))
        };
        let is_hostile = |held: &Held| {
            held.place.distance(place) < query.keep_away.0
                && self
                    .row
                    .is_some_and(|row| scene.is_hostile(objects, row, held.row))
        };
        let may_visit = || {
            let [x, y, z] = place.to_array().map(f32::to_bits);
            let routing = scene.setting.routing;
            let question = [
                x,
                y,
                z,
                self.node,
                self.traveller.passes,
                u32::MAX - u32::from(self.traveller.profile),
            ];
            let work_out = || {
                routing.may_visit(
                    &self.traveller,
                    self.node,
                    routing.nearest(self.traveller.profile, place),
                )
            };
            // Until the labels are whole again, they can change their answer with no change to the network.
            if routing.is_settled() {
                self.tables.cache.ask(scene, question, work_out)
            } else {
                work_out()
            }
        };
        Err(match () {
            () if number.is_some_and(|number| {
                self.own != Some(number) && !self.tables.claims.has_room(FIRST_COVER + number)
            }) =>
            {
                Dropped::Taken
            }
            () if query.is_straight(self.from, place, self.target[0]) => Dropped::Straight,
            () if query.is_too_low(self.from, place) => Dropped::Reach,
            () if query.is_short_retreat(self.from, place, self.target[0]) => Dropped::Range,
            () if self.zone.is_some_and(|zone| !zone.allows(self.from, place)) => Dropped::Zone,
            () if self
                .search
                .flatten()
                .is_some_and(|volume| volume.distance(place) > 0.0) =>
            {
                Dropped::Zone
            }
            () if self
                .search
                .and(number)
                .is_some_and(|number| is_struck(self.tables.struck, self.sort.side, number)) =>
            {
                Dropped::Searched
            }
            () if volumes
                .hazard_within(scene.definitions, self.sort, place, ELBOW_ROOM)
                .is_some() =>
            {
                Dropped::Hazard
            }
            () if self.held.iter().any(is_hostile) => Dropped::Taken,
            () if self.held.iter().any(is_ally) => Dropped::Ally,
            () if !self.host_moves() && !may_visit() => Dropped::NoRoute,
            () => {
                return Ok(
                    if query.corner_weight.0 > 0.0 && scene.covers.is_corner(cover) {
                        query.corner_weight.0
                    } else {
                        0.0
                    },
                );
            }
        })
    }

    /// The best positions of the first preset from `first` on that has any, and that preset.
    pub(super) fn answer(&self, walks: &mut Walks<'_>, first: usize) -> (Best, Name) {
        let scene = self.fact_context.scene;
        let mut answer = |query: &PositionQuery, situation: &Situation<'_>| {
            let mut refused = [u32::MAX; ROUNDS * CHOICES];
            let mut valid = Best::default();
            for round in 0..ROUNDS {
                let accept = |number: usize, cover: &Cover| {
                    let score = self.weigh(query, Some(number), cover).ok()?;
                    let is_refused = refused[..round * CHOICES].contains(&(number as u32));
                    (!is_refused).then_some(score)
                };
                let best = query.best(scene.setting.simd, scene.covers, situation, accept);
                let mut covers = best
                    .iter()
                    .map(|(number, _)| scene.covers.get(number as usize));
                let paths = walks.test(
                    self,
                    query,
                    std::array::from_fn(|_| covers.next().flatten()),
                );
                for (nth, ((number, score), path)) in best.iter().zip(paths).enumerate() {
                    path.into_iter()
                        .for_each(|path| valid.insert(score + path, number));
                    refused[round * CHOICES + nth] = number;
                }
                // A path only takes points away, so none that is left can beat one that has kept this many.
                if valid
                    .iter()
                    .next()
                    .is_some_and(|(_, score)| score >= best.bar())
                    || best.iter().count() < CHOICES
                {
                    break;
                }
            }
            valid
        };
        let mut answers = self.presets(first).map(|(name, query)| {
            (
                self.with_situation(&query, |situation| answer(&query, situation)),
                name,
            )
        });
        answers
            .find(|(best, _)| best.iter().next().is_some())
            .unwrap_or_default()
    }
}
