//! The kinds of hazard that are in the world, each as a bit of the navmesh's polygons.

use crate::tactical::volume::Sort;
use crate::{AgentDefinitions, Volume, Volumes};

/// The most kinds that are told apart at once. Any more share a bit, so that who shuns one keeps out of the other too.
const BITS: usize = u16::BITS as usize;

/// For each bit, a volume of the kind that it stands for.
pub struct HazardKinds<'a> {
    volumes: &'a Volumes,
    kinds: [Option<&'a Volume>; BITS],
    definitions: &'a AgentDefinitions,
}

fn is_same_kind(a: &Volume, b: &Volume) -> bool {
    a.name == b.name && a.is_closed_ground == b.is_closed_ground
}

impl<'a> HazardKinds<'a> {
    /// Those of `volumes`.
    pub fn of(definitions: &'a AgentDefinitions, volumes: &'a Volumes) -> Self {
        let mut all = Self {
            volumes,
            kinds: [None; BITS],
            definitions,
        };
        for volume in volumes
            .all()
            .iter()
            .filter(|volume| volume.is_dangerous(definitions))
        {
            let place = all.place_of(volume);
            all.kinds[place].get_or_insert(volume);
        }
        all
    }

    /// The place of the kind of `volume`, or else a free one. A kind tries the same place first whatever others there are, so its bit seldom
    /// changes.
    fn place_of(&self, volume: &Volume) -> usize {
        let first = volume.name.index();
        let mut places = (first..first + BITS).map(|place| place % BITS);
        let own =
            places.find(|&place| self.kinds[place].is_none_or(|other| is_same_kind(other, volume)));
        own.unwrap_or(first % BITS)
    }

    /// The bit of `volume`, if that is a hazard for anyone.
    pub fn bit(&self, volume: &Volume) -> Option<u16> {
        volume
            .is_dangerous(self.definitions)
            .then(|| 1 << self.place_of(volume))
    }

    /// Lists for each object type the bits that it `shuns`.
    pub fn list_shunned(&self, definitions: &AgentDefinitions, shuns: &mut Vec<u16>) {
        shuns.clear();
        shuns.resize(definitions.agent_types.len(), 0);
        let is_first = |volume: &&Volume| {
            self.kinds[self.place_of(volume)]
                .is_some_and(|first| first.id == volume.id || !is_same_kind(first, volume))
        };
        for volume in self.volumes.all().iter().filter(is_first) {
            let Some(bit) = self.bit(volume) else {
                continue;
            };
            for ((kind, agent_type), shuns) in (0..).zip(&definitions.agent_types).zip(&mut *shuns)
            {
                let sort = Sort {
                    side: agent_type.side,
                    kind: Some(kind),
                };
                if volume.is_hazard_to(definitions, sort) {
                    *shuns |= bit;
                }
            }
        }
    }
}
