//! Reading an object between frames: its state, its facts, and what it is doing and why.

use populace_agent::directive::queue;
use populace_agent::facts::values;
use populace_agent::perception::contact;
use populace_agent::{Layer, Note, Topic, Verdict};
use populace_core::{Fault, FloatMode, Name, ObjectId};
use populace_meta::objects::{property, state};
use populace_meta::travel::motion;
use populace_meta::{Control, Detail, ObjectState, Phase, routine};

use crate::world::Tables;
use crate::{Condition, Error, World};

populace_core::worded! {
    /// How much of an object exists.
    #[derive(PartialOrd, Ord)]
    pub enum Presence {
        /// Only Populace knows of it, and ticks it every few seconds.
        Virtual = "virtual",
        /// Populace moves it, and the host draws it from afar.
        Bulk = "bulk",
        /// The host has a body for it, and it runs its behaviour tree.
        Real = "real",
    }
}

impl Presence {
    fn of(stored: populace_meta::Presence) -> Self {
        Self::ALL[usize::from(bytemuck::cast::<_, u8>(stored))]
    }
}

/// A dynamic object, as of now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its type.
    pub type_name: Name,
    /// The host's own 64 bits.
    pub user_data: u64,
    /// How much of it exists.
    pub presence: Presence,
    /// Where it is now, even if it is virtual and was last ticked long ago.
    pub position: [f32; 3],
    /// A level unit vector.
    pub facing: [f32; 3],
    /// Its health.
    pub health: f32,
    /// Its innermost task, which may be an action, or else the need that it has in hand. Empty if there is none.
    pub doing: Name,
    /// Whether `doing` is a need that it has yet to reach.
    pub on_its_way: bool,
    /// Whether the host has taken charge of it.
    pub suspended: bool,
    /// Whether the host keeps it real.
    pub kept_real: bool,
    /// Whether its body is one that the host brought, and that Populace never had it spawn. After a load, the host makes
    /// such a body again itself.
    pub own_body: bool,
    /// Whether it is under way, and not waiting for a route or at a gate.
    pub moving: bool,
    /// The profile in which it travels, which on a ferry is the ferry's.
    pub profile: Name,
    /// The leader of its group, or null.
    pub leader: ObjectId,
    /// Its faction, or the empty name.
    pub faction: Name,
    /// Its level.
    pub level: u32,
    /// What it is doing, in one word.
    pub state: ObjectState,
    /// Whom it fights, if it is real; or null.
    pub target: ObjectId,
    /// The object that its need is after, or null.
    pub need_target: ObjectId,
    /// The static object at which it has a slot for its need, or `NO_PLACE`.
    pub place: u32,
    /// What it is on, or null.
    pub parent: ObjectId,
    /// The quest that holds it, or zero.
    pub quest: u64,
    /// Its level of detail. That of one that is not real is low.
    pub detail: Detail,
    /// Whether it is real or bulk, and in the view of a viewer.
    pub visible: bool,
    /// The kind of the order that it has in hand, or the empty name.
    pub order: Name,
    /// The same for its objective.
    pub objective: Name,
}

impl World {
    /// Every dynamic object.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.tables.population.objects.ids.iter()
    }

    /// Reads an object of any presence, unless it has been removed.
    pub fn object(&self, object: ObjectId) -> Option<Object> {
        let _mode = FloatMode::enter();
        let tables = &self.tables;
        let space = &self.host.space;
        let row = tables.population.objects.ids.row(object)?;
        let objects = &tables.population.objects;
        let scene = tables.environment.scene();
        let routine = objects.routine[row];
        let task = tables.agent(row).and_then(|agent| {
            populace_agent::debug::explain::doing(&scene, &tables.agents.brains, agent)
        });
        let need = routine.need(scene.setting.rules).map(|need| need.name);
        let object_type = tables
            .population
            .objects
            .object_type(scene.setting.rules, row);
        let (position, journey) = motion::standing(&scene.setting, &tables.population.objects, row);
        // A virtual object is there before the tick that tells of it.
        let presence = Presence::of(objects.presence[row]);
        let has_arrived = routine.is_there(&journey) && presence == Presence::Virtual;
        Some(Object {
            type_name: object_type.name,
            user_data: objects.user_data[row],
            presence,
            position: space.position_out(position.into()),
            facing: space.facing_out(objects.facing[row].into()),
            health: objects.health[row],
            doing: task.or(need).unwrap_or_default(),
            on_its_way: routine.phase == Phase::GOING && !has_arrived,
            suspended: objects.is_suspended(row),
            kept_real: objects.control[row].has(Control::KEPT),
            own_body: objects.control[row].has(Control::OWN_BODY),
            moving: journey.has_route(),
            profile: scene
                .setting
                .routing
                .profile(journey.traveller.profile)
                .name,
            leader: objects.leader[row],
            faction: object_type.faction,
            level: objects.level[row].into(),
            state: if has_arrived {
                ObjectState::Busy
            } else {
                state::state(&tables.population.objects, row)
            },
            target: tables.agent(row).map_or(ObjectId::NULL, |agent| {
                contact::target_of(&tables.population.objects, &tables.agents.brains, agent)
            }),
            need_target: routine.target,
            place: routine::place(&scene.setting, &tables.population.objects, row),
            parent: objects.riding[row].parent,
            quest: objects.quest[row],
            detail: if presence == Presence::Real {
                objects.detail_of(row)
            } else {
                Detail::Low
            },
            visible: objects.visible[row] == 1,
            order: queue::directive_of(
                scene.definitions,
                &tables.agents.knowledge.squads,
                object,
                Layer::Order,
            )
            .unwrap_or_default(),
            objective: queue::directive_of(
                scene.definitions,
                &tables.agents.knowledge.squads,
                object,
                Layer::Objective,
            )
            .unwrap_or_default(),
        })
    }

    /// The agent index of a real NPC that Populace decides for.
    pub(crate) fn thinker(&self, row: usize) -> Option<usize> {
        if self.tables.population.objects.is_suspended(row) {
            return None;
        }
        self.tables.agent(row)
    }

    /// The value of a fact now, with 1 for true. One that the host can write is there in any presence, and any other only
    /// for a real NPC that is not suspended.
    pub fn fact(&self, object: ObjectId, fact: Name) -> Result<f32, Error> {
        let _mode = FloatMode::enter();
        let tables = &self.tables;
        let thought = || {
            let agent = self
                .thinker(
                    tables
                        .population
                        .objects
                        .ids
                        .row(object)
                        .ok_or(Fault::NoObject)?,
                )
                .ok_or(Fault::NotReal)?;
            let fact = self
                .content()
                .0
                .definitions
                .facts
                .find(fact)
                .ok_or(Fault::NoFact)?;
            Ok(values::fact(
                &tables.environment.scene(),
                &tables.population.objects,
                &tables.population.places,
                &tables.agents.brains,
                &tables.agents.knowledge,
                agent,
                fact,
            ))
        };
        let value = match tables.property(object, fact) {
            Err(Fault::ReadOnly) => thought(),
            found => found.map(|(row, property)| {
                property::value_of(
                    &tables.environment.scene().setting,
                    &tables.population.objects,
                    row,
                    property,
                )
            }),
        };
        value.map_err(|fault| match fault {
            Fault::NotReal if tables.agent(object.index()).is_some() => Error::invalid(
                format!("object {object}"),
                "it is suspended, so it has only the facts that the host can write",
            ),
            _ => self.fact_error(object, fact, fault),
        })
    }

    /// Whether `condition` holds for `object` now. It is `None` if [`Self::fact`] could not give each of its facts, and for a
    /// condition of other content, such as that before a reload.
    pub fn holds(&self, object: ObjectId, condition: &Condition) -> Option<bool> {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            population,
            agents,
            ..
        } = &self.tables;
        if condition.content != self.content().0.fingerprint {
            return None;
        }
        let row = population.objects.ids.row(object)?;
        let scene = environment.scene();
        if let Some(agent) = self.thinker(row) {
            return Some(condition.compiled.holds(|fact| {
                values::fact(
                    &scene,
                    &population.objects,
                    &population.places,
                    &agents.brains,
                    &agents.knowledge,
                    agent,
                    fact,
                )
            }));
        }
        let written = |fact| {
            scene.definitions.facts.property(fact).map(|property| {
                property::value_of(&scene.setting, &population.objects, row, property)
            })
        };
        condition
            .compiled
            .facts()
            .all(|fact| written(fact).is_some())
            .then(|| {
                condition
                    .compiled
                    .holds(|fact| written(fact).unwrap_or(0.0))
            })
    }

    /// What `object` is doing and why, as rows: its routine; for a real NPC its facts, its tree, each option's score in
    /// parts, each goal and its plan; and its last 48 events. All but those is worked out for this call.
    pub fn notes(&self, object: ObjectId) -> Option<Vec<Note>> {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            population,
            agents,
            ..
        } = &self.tables;
        let row = population.objects.ids.row(object)?;
        let now = self.object(object)?;
        let scene = environment.scene();
        let names = &environment.content.0.names;
        let type_name = names.text(now.type_name);
        let place = motion::position_now(&scene.setting, &population.objects, row);
        let mut text = format!(
            "{type_name} {object}: {}, at {place:.1}\n",
            now.presence.name()
        );
        populace_meta::debug::explain::explain(
            &scene.setting,
            &population.objects,
            &population.places,
            names,
            row,
            &mut text,
        )
        .ok()?;
        let mut notes: Vec<_> = text
            .lines()
            .map(|line| Note::new(Topic::State, line.into()))
            .collect();
        if let Some(agent) = self.thinker(row) {
            populace_agent::debug::explain::explain(
                &scene,
                &population.objects,
                &population.places,
                &population.corridors,
                &agents.brains,
                &agents.knowledge,
                &agents.decisions,
                &agents.commands,
                names,
                agent,
                &mut notes,
            );
        }
        populace_agent::debug::explain::recall(
            &scene,
            &population.objects,
            &agents.history,
            names,
            row,
            &mut notes,
        );
        Some(notes)
    }

    /// The same as text, for a person. `>` marks the running branch of its tree.
    pub fn explain(&self, object: ObjectId) -> Option<String> {
        let _mode = FloatMode::enter();
        let mut text = String::new();
        let mut last = Topic::State;
        for Note {
            topic,
            verdict,
            depth,
            text: line,
            ..
        } in self.notes(object)?
        {
            let (heading, margin) = match topic {
                Topic::Node => (
                    "tree:\n",
                    if verdict == Verdict::Running {
                        "> "
                    } else {
                        "  "
                    },
                ),
                Topic::History => ("history:\n", "  "),
                _ => ("", ""),
            };
            text += if std::mem::replace(&mut last, topic) == topic {
                ""
            } else {
                heading
            };
            text += &format!("{margin}{}{line}\n", "  ".repeat(depth as usize));
        }
        Some(text)
    }
}
