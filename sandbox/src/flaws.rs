//! The flaws of a scenario: those of its content and its level, and connections that it insists on.

use std::collections::BTreeSet;

use populace::internal::{Flaw, Spanned};
use populace::{Marker, Travel, World};

use crate::run::Named;
use crate::scenario::Deed;
use crate::{Error, Stage};

impl Stage {
    /// This leaves the gates of `world` as open as the script ever has them.
    pub(crate) fn flaws(&self, world: &mut World, named: &Named) -> Result<Vec<Flaw>, Error> {
        let added: Vec<_> = self.spawners()?.into_iter().map(|it| it.1).collect();
        let split_groups =
            self.split_groups(world, named, &[world.markers(), added.clone()].concat())?;
        self.open_scripted_gates(world)?;
        let words = self.words_of_the_game();
        let strays = self.strays();
        let is_foreseen = |name: &str| {
            name.rsplit('.')
                .next()
                .is_some_and(|word| words.contains(word))
        };
        let mut flaws = world.flaws(&self.level, &added, is_foreseen)?;
        flaws.retain(|flaw| strays.iter().all(|stray| stray.subject != flaw.subject));
        let file = &self.scenario.file;
        for flaw in flaws.iter_mut().filter(|flaw| flaw.kind == "not_connected") {
            let key = file
                .statics
                .iter()
                .map(|it| &it.key)
                .find(|key| *key.get_ref() == flaw.subject);
            flaw.written = key.map(|key| self.scenario.problem(key, &flaw.cause));
        }
        flaws.extend(strays);
        flaws.extend(split_groups);
        flaws.retain(|flaw| !file.check.ignore.contains(&flaw.subject));
        Ok(flaws)
    }

    /// What lies behind a gate that the script opens or unlocks is in reach by then.
    fn open_scripted_gates(&self, world: &mut World) -> Result<(), Error> {
        for entry in &self.scenario.file.script {
            // A gate may belong to a piece that comes later.
            if let Deed::Gate { key, state, .. } = &entry.get_ref().deed
                && world.gate_state(key).is_ok_and(|present| *state < present)
            {
                world.set_gate(key, *state, None)?;
            }
        }
        Ok(())
    }

    /// The groups in `connected` whose members have no route to each other at the start.
    fn split_groups(
        &self,
        world: &World,
        named: &Named,
        markers: &[Marker],
    ) -> Result<Vec<Flaw>, Error> {
        let mut flaws = Vec::new();
        for group in &self.scenario.file.check.connected {
            let ends = group
                .iter()
                .map(|key| self.find(world, named, markers, key))
                .collect::<Result<Vec<_>, _>>()?;
            for (key, &(place, travel)) in group.iter().zip(&ends).skip(1) {
                let first = group[0].get_ref();
                let (start, own) = ends[0];
                let travel = if own.object.is_null() { travel } else { own };
                let (from, to) = match [
                    world.connected(&travel, start, place)?,
                    world.connected(&travel, place, start)?,
                ] {
                    [false, _] => (first, key.get_ref()),
                    [_, false] => (key.get_ref(), first),
                    _ => continue,
                };
                let cause = format!("there is no route from `{from}` to `{to}`");
                flaws.push(Flaw {
                    kind: "not_connected",
                    subject: key.get_ref().clone(),
                    written: Some(self.scenario.problem(key, &cause)),
                    position: Some(place),
                    cause,
                    remedy: "join the two by a link, a door or a jump, or move one of them".into(),
                });
            }
        }
        Ok(flaws)
    }

    /// Every word in the parts that stand in for the game, of which any may be a label that it adds or a fact that it sets.
    fn words_of_the_game(&self) -> BTreeSet<String> {
        let file: toml::Table = toml::from_str(self.scenario.source.text()).unwrap_or_default();
        let parts = ["script", "piece", "object", "player"]
            .into_iter()
            .filter_map(|part| file.get(part));
        let text: String = parts.map(ToString::to_string).collect();
        text.split(|letter: char| {
            letter.is_whitespace()
                || letter.is_ascii() && !letter.is_alphanumeric() && !"_-".contains(letter)
        })
        .map(Into::into)
        .collect()
    }

    /// The scenario's own slots and spawners that are off the ground.
    fn strays(&self) -> Vec<Flaw> {
        let scenario = &self.scenario;
        let file = &self.scenario.file;
        let slots = file
            .statics
            .iter()
            .flat_map(|it| it.slots.iter().map(|place| ("a slot of", &it.key, place)));
        let all = slots.chain(
            file.spawners
                .iter()
                .map(|it| ("the spawner", &it.key, &it.at)),
        );
        let strays = all
            .filter(|it| scenario.open_place(&self.terrain, it.2).is_err())
            .map(|(what, key, place)| {
                let cause = format!("{what} `{key}` is in a wall, or off the walkable ground");
                Flaw {
                    kind: "off_navmesh",
                    subject: key.get_ref().clone(),
                    written: Some(scenario.problem(place, &cause)),
                    position: Some(place.get_ref().point().into()),
                    cause,
                    remedy: "move it onto open ground, or give [x, y, z] for another floor".into(),
                }
            });
        strays.collect()
    }

    /// Where the thing with this `key` is, and how it travels.
    fn find(
        &self,
        world: &World,
        named: &Named,
        markers: &[Marker],
        key: &Spanned<String>,
    ) -> Result<([f32; 3], Travel), Error> {
        let text = key.get_ref();
        let mut travel = Travel::default();
        let of_marker = markers
            .iter()
            .find(|marker| marker.key == *text)
            .map(|marker| marker.position);
        let place = of_marker
            .or_else(|| world.static_object(world.find_static(text)?)?.position)
            .or_else(|| {
                travel.object = *named.get(text)?.first()?;
                Some(world.object(travel.object)?.position)
            });
        let unknown = || {
            self.scenario.problem(
                key,
                format!("no static object, marker, object or player is called `{text}`"),
            )
        };
        Ok((place.ok_or_else(unknown)?, travel))
    }
}
