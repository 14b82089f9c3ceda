//! A position query that is answered at once, with every candidate: for the game's own ends, and for explanations.

use bumpalo::Bump;
use glam::Vec3;
use populace_core::{CHOICES, Claims, Name};
use populace_meta::{Objects, Places};
use populace_nav::Traveller;
use populace_planner::tree::Status;
use populace_tactics::{Cover, Dropped, PositionQuery, Situation, Terms};

use super::QueryContext;
use super::query_context::{QueryTables, ROUNDS};
use super::walks::Walks;
use crate::facts::values::FactContext;
use crate::tactical::positions;
use crate::tactical::positions::{PositionQueries, query_context};
use crate::tactical::search::Struck;
use crate::tasks::kinds::{Routine, TaskKind};
use crate::tasks::task::{Step, Task};
use crate::{Brains, Knowledge, Scene};

/// What is asked, in our space.
pub struct Inquiry<'a> {
    /// The first preset. With the empty name, it is the query of the task that the NPC has in hand.
    pub preset: Name,
    /// The agent index of the NPC that it is for; or else where one would set out from.
    pub origin: Result<usize, Vec3>,
    /// The target, and then up to three other threats. With none, they are the NPC's own.
    pub threats: &'a [Vec3],
    /// More candidates.
    pub points: &'a [Cover],
    /// Gives the game's own term.
    pub term: &'a dyn Fn(&Cover) -> f32,
}

/// One candidate, its score, and why it was dropped.
pub type Judged = (Cover, Terms, Dropped);

/// The first preset of the position query that a task asks, if it runs or holds its answer.
fn asks(scene: &Scene<'_>, task: &Task) -> Option<usize> {
    (task.status == Status::RUNNING || task.cover().is_some())
        .then(|| scene.definitions.kind(task).preset())
        .flatten()
}

/// Whether the NPC `agent` had a position query answered in the last frame, and will act on that.
pub fn has_answer(scene: &Scene<'_>, brains: &Brains, agent: usize) -> bool {
    let is_answered = |task: &&Task| task.step == Step::ANSWERED && task.status == Status::RUNNING;
    brains.tasks[agent]
        .iter()
        .filter(is_answered)
        .any(|task| asks(scene, task).is_some())
}

/// The first preset that keeps any candidate, or else the last, and what it makes of each. Those that it keeps come first,
/// and the best of those first. An error says what is lacking.
pub fn survey(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    struck: &[Struck],
    queries: &PositionQueries,
    claims: &Claims,
    inquiry: &Inquiry<'_>,
) -> Result<(Name, Vec<Judged>), &'static str> {
    let asking = |agent: usize| {
        brains.tasks[agent]
            .iter()
            .find_map(|task| Some((task, asks(scene, task)?)))
    };
    let task = (inquiry.preset == Name::default()).then(|| inquiry.origin.ok().and_then(asking));
    let task = task
        .map(|task| task.ok_or("it has no task that asks one"))
        .transpose()?;
    let named = || {
        scene
            .definitions
            .queries
            .iter()
            .position(|preset| preset.name == inquiry.preset)
    };
    let first = task
        .map(|task| task.1)
        .or_else(named)
        .ok_or("content has no such position query")?;
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let held = &positions::held_positions(scene, brains).collect::<Vec<_>>();
    let arena = &Bump::new();
    let kind = task.map_or(TaskKind::Routine(Routine), |(task, _)| {
        scene.definitions.kind(task)
    });
    let own = || query_context::danger(&brains.view(fact_context, inquiry.origin.ok()?), kind);
    let target = inquiry
        .threats
        .first()
        .map(|&place| [place, place + Vec3::Y * 1.5])
        .or_else(own)
        .ok_or("it needs a threat")?;
    let tables = QueryTables {
        brains,
        claims,
        struck,
        cache: &queries.cache,
    };
    let mut query_context = match inquiry.origin {
        Ok(agent) => {
            match task.and_then(|(task, _)| {
                QueryContext::of_task(tables, fact_context, held, agent, task)
            }) {
                Some(query_context) if query_context.target == target => query_context,
                Some(query_context) => QueryContext {
                    target,
                    sight_checks: None,
                    ..query_context
                },
                None => QueryContext::of_agent(tables, fact_context, held, agent, target),
            }
        }
        Err(from) => {
            let traveller = Traveller::new(0, u32::MAX);
            let node = scene.setting.routing.nearest(0, from);
            QueryContext {
                tables,
                fact_context,
                held,
                row: None,
                sort: Default::default(),
                traveller,
                size: 0,
                from,
                node,
                target,
                middle: from,
                others: Default::default(),
                zone: None,
                own: None,
                search: None,
                bent: Default::default(),
                sight_checks: None,
            }
        }
    };
    if let Some((_, others)) = inquiry.threats.split_first() {
        query_context
            .others
            .0
            .iter_mut()
            .zip(others)
            .for_each(|(place, other)| *place = *other);
        query_context.others.1 = others.len();
    }
    let walks = &mut Walks::new(scene, arena);
    let mut answer = Default::default();
    for (name, query) in query_context.presets(first) {
        answer = (
            name,
            query_context.with_situation(&query, |situation| {
                query_context.judge_all(walks, &query, situation, inquiry)
            }),
        );
        if answer
            .1
            .first()
            .is_some_and(|best: &Judged| best.2 == Dropped::No)
        {
            break;
        }
    }
    Ok(answer)
}

impl QueryContext<'_> {
    fn judge_all(
        &self,
        walks: &mut Walks<'_>,
        query: &PositionQuery,
        situation: &Situation<'_>,
        inquiry: &Inquiry<'_>,
    ) -> Vec<Judged> {
        let near = self
            .fact_context
            .scene
            .covers
            .within(self.from, query.reach.0)
            .map(|(number, cover)| (Some(number as usize), cover));
        let judge = |(number, cover): (Option<usize>, Cover)| {
            let (mut terms, dropped) = query.judge(situation, &cover);
            let weighed = if dropped == Dropped::No {
                self.weigh(query, number, &cover)
            } else {
                Err(dropped)
            };
            terms.corner = weighed.unwrap_or(0.0);
            terms.own = (inquiry.term)(&cover);
            (cover, terms, weighed.err().unwrap_or(Dropped::Outscored))
        };
        let mut all: Vec<Judged> = near
            .chain(inquiry.points.iter().map(|&cover| (None, cover)))
            .map(judge)
            .collect();
        let order = |first: Dropped| {
            move |a: &Judged, b: &Judged| {
                (b.2 == first)
                    .cmp(&(a.2 == first))
                    .then(b.1.sum().total_cmp(&a.1.sum()))
            }
        };
        all.sort_by(order(Dropped::Outscored));
        let count = all.partition_point(|judged| judged.2 == Dropped::Outscored);
        let mut most = f32::NEG_INFINITY;
        for few in all[..count].chunks_mut(CHOICES).take(ROUNDS) {
            let bar = few[few.len() - 1].1.sum();
            let paths = walks.test(
                self,
                query,
                std::array::from_fn(|nth| few.get(nth).map(|judged| judged.0)),
            );
            few.iter_mut().zip(paths).for_each(|(judged, path)| {
                judged.1.path = path.unwrap_or(0.0);
                judged.2 = path.err().unwrap_or(Dropped::No);
            });
            most = few
                .iter()
                .filter(|judged| judged.2 == Dropped::No)
                .fold(most, |most, judged| most.max(judged.1.sum()));
            if most >= bar {
                break;
            }
        }
        all.sort_by(order(Dropped::No));
        all
    }
}
