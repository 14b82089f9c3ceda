//! Checking the arguments that many calls share, and converting them from the host's space.

use glam::Vec3;
use populace_core::Name;
use populace_meta::travel;
use populace_nav::{Routing, Traveller};

use crate::{Area, Error, Travel, World};

impl World {
    pub(crate) fn routing(&self) -> &Routing {
        &self.tables.environment.routing
    }

    pub(crate) fn point(&self, name: &str, point: [f32; 3]) -> Result<Vec3, Error> {
        self.host
            .space
            .position_in(point)
            .map_err(|fault| Error::invalid(name, fault))
    }

    pub(crate) fn area(
        &self,
        Area {
            centre,
            radius,
            factor,
        }: Area,
    ) -> Result<populace_nav::Area, Error> {
        let radius = self.host.space.length_in(radius);
        let area = populace_nav::Area {
            centre: self.point("the area", centre)?,
            radius,
            factor,
        };
        area.is_valid().then_some(area).ok_or_else(|| {
            Error::invalid(
                "the area",
                "expected a radius up to 50 km, and a factor of at least 1",
            )
        })
    }

    pub(crate) fn profile(&self, name: Name) -> Result<u8, Error> {
        let unused = || {
            Error::invalid(
                format!("profile `{}`", self.content().text(name)),
                "no type or ferry in content uses it",
            )
        };
        self.content().0.rules.profile(name).ok_or_else(unused)
    }

    pub(crate) fn traveller(&self, travel: &Travel) -> Result<Traveller, Error> {
        let mut traveller = match travel.object.is_null() {
            true => Traveller::new(0, u32::MAX),
            false => travel::traveller(
                &self.tables.environment.scene().setting,
                &self.tables.population.objects,
                self.tables.row(travel.object)?,
            ),
        };
        if travel.profile != Name::default() {
            traveller.profile = self.profile(travel.profile)?;
        }
        traveller.avoid = travel
            .avoid
            .map(|area| self.area(area))
            .transpose()?
            .unwrap_or_default();
        Ok(traveller)
    }
}
