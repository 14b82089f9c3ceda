//! The places and directions that a scenario names, checked against its terrain.

use glam::{Vec2, Vec3};
use populace::Travel;
use populace::internal::Spanned;

use super::Pair;
use crate::{Error, Scenario, Terrain, on_ground};

impl Scenario {
    pub(crate) fn open_place(
        &self,
        terrain: &Terrain,
        place: &Spanned<Pair>,
    ) -> Result<Vec3, Error> {
        let point = place.get_ref().point();
        match &terrain.survey {
            Some(survey) if survey.stats().tiles > 0 => {
                let floor = survey
                    .nearest_point(&Travel::default(), point.into(), 2.0)
                    .ok()
                    .flatten();
                floor.map(|floor| point.with_y(floor[1])).ok_or_else(|| {
                    self.problem(
                        place,
                        "this is over 2 m from the navmesh: move it, or give the height of its floor as y in [x, y, z]",
                    )
                    .into()
                })
            }
            _ if terrain.is_in_wall(place.get_ref().0) => Err(self
                .problem(place, "this is in a wall, or off the map")
                .into()),
            _ => Ok(point),
        }
    }

    pub(crate) fn station_place(
        &self,
        terrain: &Terrain,
        place: &Spanned<Pair>,
    ) -> Result<Vec3, Error> {
        self.open_place(terrain, place).or_else(|error| {
            if self.is_for_check {
                Ok(place.get_ref().point())
            } else {
                Err(error)
            }
        })
    }

    /// The spots of the town or fort that is number `site` on the tour.
    pub(crate) fn spots<'a>(
        &self,
        terrain: &'a Terrain,
        site: &Spanned<usize>,
    ) -> Result<&'a [Vec3], Error> {
        let tour = crate::sites::tour(&terrain.sites);
        Ok(&tour
            .get(*site.get_ref())
            .ok_or_else(|| {
                self.problem(
                    site,
                    format!("the level has {} sites, counted from 0", tour.len()),
                )
            })?
            .spots)
    }

    pub(crate) fn facing(&self, facing: Option<&Spanned<Pair>>) -> Result<[f32; 3], Error> {
        let Some(facing) = facing else {
            return Ok(on_ground(Vec2::X));
        };
        let unit = facing.get_ref().0.try_normalize();
        Ok(on_ground(unit.ok_or_else(|| {
            self.problem(facing, "a facing needs a direction, such as [1, 0]")
        })?))
    }
}
