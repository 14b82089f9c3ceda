//! What a level's scripts can do to a fight: volumes, posts and threat.

use glam::Vec3;
use populace_agent::perception::contact;
use populace_agent::tactical::post;
use populace_agent::{MAX_VOLUMES, Posting, Script, Volumes};
use populace_core::{
    Cuboid, FloatMode, MarkerKind, Name, ObjectId, Time, VolumeId, hash_key, unknown,
};
use serde::{Deserialize, Serialize};

use crate::persist::call::Call;
use crate::streaming::Obstacles;
use crate::world::Tables;
use crate::{Content, Error, Level, World};

/// An upright box with the rules of its kind: a zone, a hazard or smoke, which bear on real NPCs, or a mood.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Volume {
    /// Its kind, from content. For ground that deaths have closed, the faction that it is closed to.
    pub kind: Name,
    /// The middle of its bottom.
    pub position: [f32; 3],
    /// Which way it faces.
    pub facing: [f32; 3],
    /// Its length along that, its height and its width.
    pub size: [f32; 3],
}

impl Volume {
    /// One that faces along X.
    pub fn new(kind: Name, position: [f32; 3], size: [f32; 3]) -> Self {
        Self {
            kind,
            position,
            facing: [1.0, 0.0, 0.0],
            size,
        }
    }
}

/// Where a script [posts](World::post) an NPC. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Post {
    /// The hard zone that binds it even from outside, or the volume that it searches; or null.
    pub zone: VolumeId,
    /// The alert that it is held at.
    pub script: Script,
    /// The direction that it holds cover against.
    pub facing: [f32; 3],
}

/// Makes the volumes of the level's markers follow the level and the content. Each that is still there keeps its id.
pub(crate) fn follow_markers(level: &Level, content: &Content, volumes: &mut Volumes) {
    let markers = level
        .0
        .markers
        .iter()
        .filter(|marker| marker.kind == MarkerKind::Volume);
    let wanted = markers.filter_map(|marker| {
        let name = content
            .name(&marker.what)
            .filter(|&name| content.0.definitions.volumes().any(|kind| kind == name))?;
        let key = hash_key(&marker.key);
        let cuboid = crate::level::cuboid(marker);
        Some((
            key,
            populace_agent::Volume {
                id: VolumeId::NULL,
                until: Time::MAX,
                key,
                cuboid,
                name,
                is_closed_ground: 0,
            },
        ))
    });
    let mut wanted: std::collections::BTreeMap<_, _> = wanted.collect();
    volumes.retain(|volume| {
        volume.key == 0
            || wanted
                .remove(&volume.key)
                .map(|now| {
                    *volume = populace_agent::Volume {
                        id: volume.id,
                        ..now
                    }
                })
                .is_some()
    });
    wanted
        .into_values()
        .for_each(|volume| _ = volumes.add(volume));
}

impl World {
    /// Adds a volume, for good or for some `seconds` of play. There can be 1,024 at once, with those of the level: each of its
    /// volume markers whose `what` is a kind in content.
    pub fn add_volume(&mut self, volume: &Volume, seconds: Option<f32>) -> Result<VolumeId, Error> {
        let _mode = FloatMode::enter();
        let content = self.content().clone();
        let until = self.until(seconds)?;
        let invalid = |cause: String| Error::invalid("the volume", cause);
        let (base, facing) = self
            .host
            .space
            .placement_in(volume.position, volume.facing)
            .map_err(|fault| invalid(fault.to_string()))?;
        let size = volume.size.map(|side| self.host.space.length_in(side));
        let kinds = content.0.definitions.volumes();
        if kinds.clone().all(|kind| kind != volume.kind) {
            return Err(invalid(unknown(
                "kind of volume",
                content.text(volume.kind),
                kinds.map(|kind| content.text(kind)),
            )));
        } else if !size.iter().all(|&side| side > 0.0 && side <= 50_000.0) {
            return Err(invalid("expected sides above zero, and up to 50 km".into()));
        }
        let cuboid = Cuboid {
            base,
            facing,
            size: size.into(),
        };
        let ours = populace_agent::Volume {
            id: VolumeId::NULL,
            until,
            key: 0,
            cuboid,
            name: volume.kind,
            is_closed_ground: 0,
        };
        let id = self
            .tables
            .agents
            .knowledge
            .volumes
            .add(ours)
            .ok_or(Error::too_many("volume", MAX_VOLUMES))?;
        self.tables.follow_volumes(Obstacles::New);
        self.recorder.note(&Call::AddVolume(*volume, seconds));
        Ok(id)
    }

    fn check_volume(&self, volume: VolumeId) -> Result<(), Error> {
        let stale = || {
            Error::invalid(
                format!("volume {}", u64::from(volume)),
                "it was removed, or has run out",
            )
        };
        self.tables
            .agents
            .knowledge
            .volumes
            .get(volume)
            .map(drop)
            .ok_or_else(stale)
    }

    /// Removes a volume. One of the level's comes back with a reload, a swap, or a load after a patch.
    pub fn remove_volume(&mut self, volume: VolumeId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.check_volume(volume)?;
        self.tables
            .agents
            .knowledge
            .volumes
            .retain(|other| other.id != volume);
        self.tables.follow_volumes(Obstacles::New);
        self.recorder.note(&Call::RemoveVolume(volume));
        Ok(())
    }

    /// The volume of the level's marker with this key.
    pub fn find_volume(&self, key: &str) -> Option<VolumeId> {
        self.tables
            .agents
            .knowledge
            .volumes
            .all()
            .iter()
            .find(|volume| volume.key == hash_key(key))
            .map(|volume| volume.id)
    }

    /// Every volume.
    pub fn volumes(&self) -> impl Iterator<Item = (VolumeId, Volume)> + '_ {
        let volumes = &self.tables.agents.knowledge.volumes;
        volumes.all().iter().map(|volume| {
            let _mode = FloatMode::enter();
            let space = &self.host.space;
            let Cuboid { base, facing, size } = volume.cuboid;
            let position = space.position_out(base.into());
            let facing = space.facing_out(facing.into());
            (
                volume.id,
                Volume {
                    kind: volume.name,
                    position,
                    facing,
                    size: size.to_array().map(|side| space.length_out(side)),
                },
            )
        })
    }

    /// Gives an object of any presence a post, in place of its last. Its zone holds in every presence, and its script while the object is real. This may allocate.
    pub fn post(&mut self, object: ObjectId, post: &Post) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.tables.row(object)?;
        let facing = match post.script {
            Script::Hold => self
                .host
                .space
                .facing_in(post.facing)
                .map_err(|fault| Error::invalid("the post", fault))?,
            Script::Search if post.zone.is_null() => {
                return Err(Error::invalid("the post", "a search needs a zone"));
            }
            _ => Vec3::ZERO,
        };
        (!post.zone.is_null())
            .then(|| self.check_volume(post.zone))
            .transpose()?;
        post::post(
            &self.tables.population.objects,
            &mut self.tables.agents.brains,
            &mut self.tables.agents.postings,
            Posting::new(object, post.zone, post.script, facing),
        );
        self.tables.agents.knowledge.volumes.note_post();
        self.tables.follow_volumes(Obstacles::New);
        self.recorder.note(&Call::Post(object, *post));
        Ok(())
    }

    fn change_threat(
        &mut self,
        object: ObjectId,
        amount: f32,
        change: impl FnOnce(&mut Tables, usize) -> bool,
    ) -> Result<(), Error> {
        let row = self.tables.row(object)?;
        let invalid = |cause| Error::invalid(format!("the threat to {object}"), cause);
        let agent = match self.tables.agent(row) {
            Some(agent) if self.tables.population.objects.decides(row) => agent,
            _ => {
                return Err(invalid(
                    "only a real NPC that is alive and not suspended ranks threats",
                ));
            }
        };
        if !(-1e9..=1e9).contains(&amount) {
            return Err(invalid("expected a number within 1,000,000,000 of zero"));
        }
        change(&mut self.tables, agent)
            .then_some(())
            .ok_or_else(|| {
                invalid(
                    "the other is not a real, living hostile, or three others are fixed already",
                )
            })
    }

    /// Adds to the threat that `other` is to a real NPC. That decays. The NPC learns where `other` is, and is in combat.
    pub fn add_threat(
        &mut self,
        object: ObjectId,
        other: ObjectId,
        amount: f32,
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.change_threat(
            object,
            amount,
            |Tables {
                 environment,
                 population,
                 agents,
                 ..
             },
             agent| {
                contact::add_threat(
                    &environment.scene(),
                    &population.objects,
                    &mut agents.brains,
                    &agents.knowledge.squads,
                    &mut agents.rays,
                    agent,
                    other,
                    amount,
                )
            },
        )?;
        self.recorder.note(&Call::AddThreat(object, other, amount));
        Ok(())
    }

    /// The same, but all of that threat is fixed at `threat` and `other` is not forgotten, until this is called with `None` or
    /// either is no longer real.
    pub fn fix_threat(
        &mut self,
        object: ObjectId,
        other: ObjectId,
        threat: Option<f32>,
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        self.change_threat(
            object,
            threat.unwrap_or(0.0),
            |Tables {
                 environment,
                 population,
                 agents,
                 ..
             },
             agent| {
                contact::fix_threat(
                    &environment.scene(),
                    &population.objects,
                    &mut agents.brains,
                    &agents.knowledge.squads,
                    &mut agents.rays,
                    agent,
                    other,
                    threat,
                )
            },
        )?;
        self.recorder.note(&Call::FixThreat(object, other, threat));
        Ok(())
    }
}
