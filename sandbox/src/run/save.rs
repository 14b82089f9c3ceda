//! Saving a run, and going on from a save or with other content.

use populace::{Adjustment, Loaded, ObjectId, Source};
use serde::{Deserialize, Serialize};

use super::{Game, Run, STEP, expectations, stream};
use crate::expect::{Expectation, Progress};
use crate::{Error, Overrides, script};

/// Begins an attachment. A later layout gets a later number.
const MARK: &[u8] = b"sandbox 1\n";

/// The sandbox's attachment to a save.
#[derive(Serialize, Deserialize)]
struct Attachment {
    overrides: Overrides,
    frames: u64,
    players: Vec<ObjectId>,
    game: Game,
    expectations: Vec<Progress>,
}

impl Attachment {
    fn of(save: &[u8]) -> Result<Self, Error> {
        let bytes = populace::save_attachment(save)?;
        let read = bytes
            .strip_prefix(MARK)
            .and_then(|bytes| postcard::from_bytes(bytes).ok());
        read.ok_or(Error::Request(
            "the save is from another game, and has no bodies or players for this one".into(),
        ))
    }
}

impl Overrides {
    /// Takes whatever these do not say from the run that made `save`.
    pub fn or_those_of(self, save: &[u8]) -> Result<Self, Error> {
        let saved = Attachment::of(save)?.overrides;
        Ok(Self {
            seed: self.seed.or(saved.seed),
            population: self.population.or(saved.population),
            level: self.level.or(saved.level),
            cell_size: self.cell_size.or(saved.cell_size),
        })
    }
}

impl Run<'_> {
    /// The world and the game, as the bytes of a save.
    pub fn save(&self) -> Vec<u8> {
        let attachment = Attachment {
            overrides: Overrides {
                seed: Some(self.stage.seed),
                ..self.stage.overrides.clone()
            },
            frames: self.frames,
            players: self.players.iter().map(|player| player.id).collect(),
            game: self.game.clone(),
            expectations: self
                .expectations
                .iter()
                .filter_map(Expectation::progress)
                .collect(),
        };
        self.world.save(
            &postcard::to_extend(&attachment, MARK.to_vec()).unwrap_or_else(|_| MARK.to_vec()),
        )
    }

    /// Goes on from `save` instead of from the start. The scenario may have been edited since.
    pub fn load(mut self, save: &[u8]) -> Result<(Self, Loaded), Error> {
        let Attachment {
            frames,
            players,
            game,
            expectations: mut progress,
            ..
        } = Attachment::of(save)?;
        script::swap_pieces(self.stage, &mut self.world, frames)?;
        let loaded = self.world.load(save)?;
        stream(self.stage, &mut self.world, &loaded.tiles)?;
        if players.len() != self.players.len()
            || players.iter().any(|&id| self.world.object(id).is_none())
        {
            return Err(Error::Request(
                "the save has other players than the scenario".into(),
            ));
        }
        self.frames = frames;
        for (nth, (player, id)) in self.players.iter_mut().zip(players).enumerate() {
            player.id = id;
            for frame in 0..self.frames {
                let handover = game
                    .made
                    .handovers
                    .iter()
                    .rfind(|it| nth == 0 && it.0 == frame);
                player.place = handover.map_or(player.place, |it| it.2);
                player.advance(STEP);
            }
        }
        // Whoever is new to the scenario is not in the save.
        let fresh = std::mem::take(&mut self.game.named);
        self.game = if loaded.exact {
            game
        } else {
            Game {
                named: game.named,
                made: game.made,
                ..Game::default()
            }
        };
        fresh
            .into_keys()
            .for_each(|name| _ = self.game.named.entry(name).or_default());
        self.expectations =
            expectations(self.stage, &self.world, &self.game.named).collect::<Result<_, _>>()?;
        let time = self.time();
        self.expectations
            .iter_mut()
            .for_each(|expectation| expectation.resume(&mut progress, time));
        Ok((self, loaded))
    }

    /// Gives the world other content. Expectations go on, but for those that name what is gone.
    pub fn reload(&mut self, sources: &[Source]) -> Result<Vec<Adjustment>, Error> {
        let adjustments = self.world.reload(sources)?;
        let mut progress: Vec<_> = self
            .expectations
            .iter()
            .filter_map(Expectation::progress)
            .collect();
        let time = self.time();
        self.expectations = expectations(self.stage, &self.world, &self.game.named)
            .flatten()
            .collect();
        self.expectations
            .iter_mut()
            .for_each(|expectation| expectation.resume(&mut progress, time));
        self.players
            .retain(|player| self.world.object(player.id).is_some());
        self.game
            .poses
            .retain(|pose| self.world.object(pose.object).is_some());
        Ok(adjustments)
    }
}
