//! Giving a running world other content.

use std::sync::Arc;

use populace_core::{FloatMode, Source};
use populace_meta::persist::{reconnect, references};
use populace_meta::{Adjustment, AdjustmentKind, Ticker, object_tables};

use crate::persist::call::Call;
use crate::streaming::Obstacles;
use crate::world::{Environment, Tables};
use crate::{Content, Error, PreparedLevel, World};

impl World {
    /// [Reloads](Self::reload) the stock content, and `sources` on top of that.
    pub fn reload_with_stock(&mut self, sources: &[Source]) -> Result<Vec<Adjustment>, Error> {
        let _mode = FloatMode::enter();
        self.reload(&[&Content::stock_sources(), sources].concat())
    }

    /// Compiles `sources` and puts them in the place of all its content, between two frames. Returns what could not be
    /// kept. After an error nothing has changed. To keep the stock content, call [`Self::reload_with_stock`].
    ///
    /// Each [`Name`](crate::Name) keeps its number, and new ones are in [`Self::content`]. Objects keep their bodies, facts,
    /// needs and inventories. A real NPC goes on where it was if its tree, its option and its plan are written as before,
    /// and otherwise starts its tree afresh. A change to profiles or crossings takes as long as making a world.
    pub fn reload(&mut self, sources: &[Source]) -> Result<Vec<Adjustment>, Error> {
        let _mode = FloatMode::enter();
        let old = self.content().clone();
        let content = Content::parse_with(sources, old.0.names.texts())?;
        let before = &old.0.rules;
        let rules = &content.0.rules;
        if (before.presence.real_cap, before.presence.bulk_cap)
            != (rules.presence.real_cap, rules.presence.bulk_cap)
        {
            let cause = "a world's memory is sized by `real_cap` and `bulk_cap`: load a save into a new world to change them";
            return Err(Error::invalid("[presence]", cause));
        }
        let is_priced = before.profiles == rules.profiles && before.crossings == rules.crossings;
        let prepared = (!is_priced)
            .then(|| PreparedLevel::new(&self.host, &self.tables.environment.level, &content))
            .transpose()?;

        let mut adjustments = Vec::new();
        for object in self.objects().collect::<Vec<_>>() {
            let name = before.object_types
                [usize::from(self.tables.population.objects.kind[object.index()])]
            .name;
            if rules.kind(name).is_none() {
                adjustments.push(Adjustment::of(
                    &self.tables.population.objects,
                    AdjustmentKind::Removed,
                    object,
                    old.text(name),
                ));
                self.tables.remove(object)?;
            }
        }
        let Tables {
            environment: old_stage,
            population,
            presences,
            agents,
            events,
            ..
        } = &mut self.tables;
        let mut environment = Environment {
            content: content.clone(),
            ..old_stage.clone()
        };
        if content.0.day != old.0.day {
            environment.clocks.set_day(content.0.day);
        }
        if let Some(PreparedLevel { mut routing, .. }) = prepared {
            routing.restore(environment.simd, &old_stage.routing.save(), false);
            environment.routing = Arc::new(routing);
        }
        let scenes = [&old_stage.scene(), &environment.scene()];
        let names = &content.0.names;
        let active = presences.taken();
        adjustments.extend(populace_agent::lifecycle::reload::prepare_for(
            scenes[0], scenes[1], population, agents, active, events,
        ));
        let references = references::cut_references(
            &scenes[0].setting,
            object_tables!(population),
            &population.spawners,
            events,
        );
        adjustments.extend(populace_meta::persist::reload::revise(
            &scenes[0].setting,
            &scenes[1].setting,
            object_tables!(population),
            &mut population.corridors,
            names,
            events,
        ));
        adjustments.extend(reconnect::restore_references(
            &scenes[1].setting,
            object_tables!(population),
            &mut population.spawners,
            &references,
            events,
        ));
        adjustments.extend(populace_agent::lifecycle::reload::revise(
            scenes[0],
            scenes[1],
            &population.objects,
            &mut agents.brains,
            &mut agents.knowledge,
            &mut agents.decisions,
            &mut agents.postings,
            &mut agents.standings,
            &mut agents.claims,
            active,
            names,
            events,
        ));
        presences.hurry();
        self.ticker = Ticker::new(&environment.scene().setting);
        *old_stage = environment;
        self.tables.follow_markers();
        self.tables.follow_volumes(Obstacles::New);
        self.recorder.note(&Call::Reload(sources.into()));
        Ok(adjustments)
    }
}
