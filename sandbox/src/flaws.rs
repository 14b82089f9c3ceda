//! The flaws of a scenario: those of its content and its level, and connections that it insists on.

use populace::{Flaw, Marker, Travel, World};
use toml::Spanned;

use crate::run::Named;
use crate::{Error, Stage};

impl Stage {
    pub(crate) fn flaws(&self, world: &World, named: &Named) -> Result<Vec<Flaw>, Error> {
        let (check, added): (_, Vec<_>) =
            (&self.scenario.file.check, self.spawners()?.into_iter().map(|it| it.1).collect());
        let (mut flaws, markers) = (world.flaws(&self.level, &added)?, [world.markers(), added].concat());
        for group in &check.connected {
            let ends =
                group.iter().map(|key| self.find(world, (named, &markers), key)).collect::<Result<Vec<_>, _>>()?;
            for (key, &(place, travel)) in group.iter().zip(&ends).skip(1) {
                let (first, (start, own)) = (group[0].get_ref(), ends[0]);
                let travel = if own.object.is_null() { travel } else { own };
                let (from, to) =
                    match [world.connected(&travel, start, place)?, world.connected(&travel, place, start)?] {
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
        flaws.retain(|flaw| !check.ignore.contains(&flaw.subject));
        Ok(flaws)
    }

    /// Where the thing with this `key` is, and how it travels.
    fn find(
        &self,
        world: &World,
        (named, markers): (&Named, &[Marker]),
        key: &Spanned<String>,
    ) -> Result<([f32; 3], Travel), Error> {
        let (text, mut travel) = (key.get_ref(), Travel::default());
        let of_marker = markers.iter().find(|marker| marker.key == *text).map(|marker| marker.position);
        let place = of_marker.or_else(|| world.static_object(world.find_static(text)?)?.position).or_else(|| {
            travel.object = *named.get(text)?.first()?;
            Some(world.object(travel.object)?.position)
        });
        let unknown =
            || self.scenario.problem(key, format!("no static object, marker, object or player is called `{text}`"));
        Ok((place.ok_or_else(unknown)?, travel))
    }
}
