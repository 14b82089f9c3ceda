//! What must hold of real NPCs between two frames.

use populace_core::validity::{Soundness, are_blank, are_tame, ascend, is_point, is_tame, within};
use populace_core::{NONE, ObjectId, Time, ensure};
use populace_meta::{Population, Presences};
use populace_planner::tree::{CHANNELS, Status};

use crate::perception::contact::Contact;
use crate::tasks::task::{FIRST_COVER, Step, Task, TaskKind};
use crate::{Agents, Scene};

impl Agents {
    /// Checks its tables against a population that is sound.
    pub fn validate(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        presences: &Presences,
    ) -> Soundness {
        let brains = &self.brains;
        let is_live = |object: ObjectId| population.ids.row(object).is_some();
        for (seat, &row) in presences.seats().iter().enumerate() {
            match row {
                NONE => within(
                    format_args!("seat {seat}"),
                    self.validate_empty_seat(population, seat),
                )?,
                row => {
                    let object = population.id(row as usize);
                    within(
                        format_args!("object {object}"),
                        self.validate_seat(scene, population, seat, object),
                    )?
                }
            }
        }
        let tasks = || brains.tasks.iter().flat_map(|tasks| tasks.iter());
        let fresh = scene.library.claims(0);
        within(
            "tokens and covers",
            self.claims.validate(fresh, tasks().map(|task| task.claim)),
        )?;
        population.validate_slots(&scene.setting, tasks().map(|task| task.slot))?;
        within("rays", self.validate_rays(scene.now()))?;
        within("position queries", self.validate_queries(scene.now()))?;
        within("plans", self.validate_desks(scene, population))?;
        within("commands", self.validate_commands(scene.now()))?;
        within("directives", self.squads.directives.validate(scene))?;
        within("volumes", self.volumes.validate())?;
        ensure! {
            "options, posts and parties are of live objects": ascend(&self.grants, |it| (it.object, it.option))
                && ascend(&self.postings, |it| it.object)
                && ascend(&self.standings, |it| it.object)
                && self.grants.iter().all(|it| is_live(it.object))
                && self.postings.iter().all(|it| is_live(it.object) && are_tame(&it.facing))
                && self.standings.iter().all(|it| is_live(it.object)),
            "each position is struck off once for a side": crate::tactical::search::are_sound(&self.struck),
            "disturbances and barks have a place": self.squads.disturbances.iter().all(|it| is_point(it.place))
                && self.squads.spoken.iter().all(|it| is_point(it.place)),
            "rates of success are from 0 to 1": self.learning.is_sound(),
        }
        Ok(())
    }

    fn validate_empty_seat(&self, population: &Population, seat: usize) -> Soundness {
        ensure! {
            "an empty seat has no brain": self.brains.is_blank(seat, &[]),
            "an empty seat runs no tree": are_blank(&self.cursors[seat]),
            "an empty seat remembers nothing": are_blank(&self.memories[seat]),
            "an empty seat has no duty": are_blank(&self.squads.duties[seat..=seat]),
            "an empty seat seeks no path": population.router.corridors[seat].ticket.is_null(),
        }
        Ok(())
    }

    fn validate_seat(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        seat: usize,
        object: ObjectId,
    ) -> Soundness {
        let brains = &self.brains;
        let now = scene.now();
        let duty = &self.squads.duties[seat];
        let is_cover = |thing: u32| (FIRST_COVER as u32..NONE).contains(&thing);
        ensure! {
            "it is in its own seat": brains.object[seat] == object,
            "what it knows of hostiles is finite, and of the past": brains.contacts[seat].iter().all(|it| is_contact(it, now)),
            "what it has sensed is finite, and of the past": self.memories[seat].iter().all(|it| it.is_sound(now)),
            "its alertness is from 0 to 100, and of the past": brains.alert[seat].is_sound(now),
            "its motion is finite": brains.stride[seat].is_sound()
                && brains.manner[seat].is_sound()
                && are_tame(&brains.post[seat].facing)
                && brains.barrier[seat].is_valid()
                && are_tame(&[duty.arc, duty.speed]),
            "its part in a squad is of the past": duty.found_at.max(duty.moved_at) <= now
                && duty.allegiance.is_sound(now)
                && duty.disturbance as usize <= self.squads.disturbances.len(),
            "it chooses among covers": brains.covers[seat].is_sound(is_cover) && brains.shortlist[seat].is_sound(),
        }
        let tree = scene.mind(&population.objects, object.index()).tree;
        let running = scene.library.forest.running(tree, &self.cursors[seat], now);
        let tasks = &brains.tasks[seat];
        ensure! { "it has a place in its tree": running.is_some() && tasks.is_sound() }
        let running = running.unwrap_or_default();
        let own = |channel: usize| {
            (tasks.channels().any(|it| it == channel) && tasks.kept >> channel & 1 == 0)
                .then(|| tasks[channel].number)
        };
        ensure! {
            "its tasks are those that its tree runs": (0..CHANNELS).all(|channel| own(channel) == running.tasks[channel])
                && [brains.choice[seat].is_open == 1, brains.agenda[seat].is_open == 1] == running.calls,
            "each task holds what its kind can": tasks.iter().all(|task| is_task(scene, task)),
        }
        brains.agenda[seat].validate(scene)
    }
}

fn is_contact(it: &Contact, now: Time) -> bool {
    (it.known | it.in_cone | it.visible) <= 1
        && it.wants_ray == 0
        && it.seen_at.max(it.sighted_at) <= now
        && is_point(it.position)
        && is_point(it.aim)
        && [it.rank, it.threat, it.steady].into_iter().all(is_tame)
        && (is_tame(it.rate) || it.rate == f32::INFINITY)
        && (!it.object.is_null() || (it.ray.is_null() && it.known == 0))
}

fn is_task(scene: &Scene<'_>, task: &Task) -> bool {
    let Some(entry) = scene.library.tasks.get(task.number as usize) else {
        return false;
    };
    let asks = entry.kind.preset().is_some();
    let acts = matches!(entry.kind, TaskKind::Act(_));
    let has_step = match task.step {
        Step::WAITING | Step::HOLDING => asks || task.ticket.is_null(),
        Step::ANSWERED | Step::DOUBTING | Step::CLOSING => asks && task.ticket.is_null(),
        Step::READY => acts && task.ticket.is_null() && task.command.is_null(),
        _ => false,
    };
    has_step
        && task.status <= Status::FAILED
        && task
            .claim
            .thing()
            .is_none_or(|thing| thing < scene.library.tokens.len() || thing >= FIRST_COVER)
        && task
            .slot
            .thing()
            .is_none_or(|slot| slot < scene.setting.statics.slots().len())
}
