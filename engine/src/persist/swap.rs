//! Giving a running world another level, as when a piece is added, replaced or removed.

use std::sync::Arc;

use populace_agent::directive::kept;
use populace_core::FloatMode;
use populace_meta::persist::{reconnect, references, relocate};
use populace_meta::{Adjustment, AdjustmentKind, Ticker, object_tables};
use populace_nav::Routing;

use crate::persist::call::{Bytes, Call};
use crate::persist::save::add_statics;
use crate::streaming::Obstacles;
use crate::world::{Environment, Tables};
use crate::{Content, Error, Host, Level, World};

/// A level that is priced for the profiles of some content, ready to be [swapped](World::swap_level) into one world.
pub struct PreparedLevel {
    pub(crate) level: Level,
    pub(crate) routing: Routing,
    content: u64,
}

impl PreparedLevel {
    /// Does the slow part of a swap. It needs no world, so it can run on another thread while that goes on.
    pub fn new(host: &Host, level: &Level, content: &Content) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        let jobs = &mut host.start_jobs(0)?;
        let network = &level.0.network;
        let rules = &content.0.rules;
        let routing = Routing::new(Arc::clone(network), &rules.profiles, &rules.crossings, jobs)
            .map_err(|gate| {
                let gate = &network.ways().gates[gate];
                let kinds = rules.crossings.iter().map(|kind| kind.name.as_str());
                Error::invalid(
                    format!("gate `{}`", gate.key),
                    populace_core::unknown("crossing", &gate.kind, kinds),
                )
            })?;
        Ok(Self {
            level: level.clone(),
            routing,
            content: content.0.fingerprint,
        })
    }
}

impl World {
    /// Puts another level in the place of this world's, between two frames, and returns what could not be kept.
    ///
    /// Bodies stay, and objects keep their needs and errands, by key and by position; each traveller asks for its route
    /// again. An NPC in or on its way to a cover starts its tree afresh. Closed links, areas, props and the states of
    /// gates carry over. The numbers of nodes, gates, static objects and tiles do not, and tiles are streamed in afresh.
    pub fn swap_level(&mut self, prepared: PreparedLevel) -> Result<Vec<Adjustment>, Error> {
        let _mode = FloatMode::enter();
        let PreparedLevel {
            level,
            mut routing,
            content,
        } = prepared;
        if content != self.content().0.fingerprint {
            return Err(Error::invalid(
                "the prepared level",
                "it was prepared for other content",
            ));
        }
        let Tables {
            environment: old,
            population,
            presences,
            agents,
            events,
            streamer,
        } = &mut self.tables;
        let lost = routing.restore(old.simd, &old.routing.save(), false);
        let resident = Arc::new(old.resident.carried_to(&level));
        let mut environment = Environment {
            level,
            resident,
            routing: Arc::new(routing),
            ..old.clone()
        };
        let mut adjustments = add_statics(&mut environment, &old.added)
            .expect("they were checked when they were added");
        adjustments.extend(
            lost.iter()
                .map(|key| Adjustment::of_world(AdjustmentKind::ChangeLost, key)),
        );

        populace_agent::lifecycle::reload::leave_level(
            &old.scene(),
            population,
            agents,
            presences.taken(),
            events,
        );
        let directives = kept::kept_directives(&old.scene(), &agents.knowledge.squads);
        let references = references::cut_references(
            &old.scene().setting,
            object_tables!(population),
            &population.spawners,
            events,
        );
        adjustments.extend(relocate::relocate(
            &old.scene().setting,
            &environment.scene().setting,
            object_tables!(population),
            &mut population.corridors,
        ));
        adjustments.extend(reconnect::restore_references(
            &environment.scene().setting,
            object_tables!(population),
            &mut population.spawners,
            &references,
            events,
        ));
        adjustments.extend(kept::restore_directives(
            &environment.scene(),
            &population.objects,
            &mut agents.knowledge.squads,
            &directives,
            events,
        ));
        presences.hurry();
        self.ticker = Ticker::new(&environment.scene().setting);
        if self.recorder.is_on() {
            let file = environment.level.to_bytes();
            self.recorder.note(&Call::SwapLevel(Bytes(&file)));
        }
        *streamer = environment.streamer();
        *old = environment;
        self.tables.follow_areas(Obstacles::New);
        self.tables.follow_markers();
        self.tables.follow_volumes(Obstacles::New);
        Ok(adjustments)
    }
}
