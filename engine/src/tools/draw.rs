//! Debug drawing, for the host's own renderer.

use glam::Vec3;
use populace_core::draw::{DrawCategory, Drawing, Pen};
use populace_core::{Fault, FloatMode, ObjectId, WORLD_RADIUS, flat};
use populace_meta::travel::motion;

use crate::world::Tables;
use crate::{Error, World};

/// What to [draw](World::draw).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawFilter {
    /// Bit `n` stands for the [`DrawCategory`] with that number.
    pub categories: u32,
    /// With an object, only what belongs to that, at any distance. With null, all that is in range.
    pub object: ObjectId,
    /// The middle of a circle on the map.
    pub centre: [f32; 3],
    /// Its radius. With infinity, the middle does not count.
    pub radius: f32,
}

impl DrawFilter {
    /// Some categories, for all objects and everywhere.
    pub fn new(categories: &[DrawCategory]) -> Self {
        let categories = categories
            .iter()
            .fold(0, |bits, &category| bits | 1 << category as u32);
        Self {
            categories,
            object: ObjectId::NULL,
            centre: [0.0; 3],
            radius: f32::INFINITY,
        }
    }

    /// Only within `radius` of `centre`.
    #[must_use]
    pub fn near(self, centre: [f32; 3], radius: f32) -> Self {
        Self {
            centre,
            radius,
            ..self
        }
    }

    /// Only for one object.
    #[must_use]
    pub fn of(self, object: ObjectId) -> Self {
        Self { object, ..self }
    }
}

impl World {
    /// Replaces `drawing` with a picture of the world as it is now, in the host's space. That changes nothing in the world.
    pub fn draw(&self, filter: &DrawFilter, drawing: &mut Drawing) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let Tables {
            environment,
            population,
            agents,
            ..
        } = &self.tables;
        let space = &self.host.space;
        let scene = environment.scene();
        let names = &environment.content.0.names;
        let (centre, radius) = match space.length_in(filter.radius) {
            f32::INFINITY => (Vec3::ZERO, f32::INFINITY),
            radius if radius >= 0.0 => (self.point("the centre", filter.centre)?, radius),
            _ => return Err(Error::invalid("the radius", Fault::OutOfRange)),
        };
        let only = (!filter.object.is_null())
            .then(|| self.tables.row(filter.object))
            .transpose()?;
        let pen = &mut Pen::new(
            drawing,
            filter.categories,
            centre,
            radius.min(3.0 * WORLD_RADIUS),
        );
        let draw_row = |row: usize, pen: &mut Pen<'_>| {
            pen.object = population.objects.id(row);
            populace_meta::debug::draw::draw_object(
                &scene.setting,
                &population.objects,
                &population.corridors,
                names,
                row,
                pen,
            );
            self.thinker(row).into_iter().for_each(|agent| {
                populace_agent::debug::draw::draw_agent(
                    &scene,
                    &population.objects,
                    &population.places,
                    &agents.brains,
                    &agents.knowledge,
                    &agents.struck,
                    &agents.queries,
                    &agents.claims,
                    agent,
                    pen,
                )
            });
        };
        if let Some(row) = only {
            draw_row(row, pen);
        } else {
            environment.routing.draw(pen);
            environment.resident.draw(pen);
            populace_meta::debug::draw::draw(
                &scene.setting,
                &population.places.slots,
                &population.viewers,
                pen,
            );
            populace_agent::debug::draw::draw(&scene, &agents.knowledge.volumes, names, pen);
            let of_objects = [
                DrawCategory::Objects,
                DrawCategory::Routes,
                DrawCategory::Cones,
                DrawCategory::Contacts,
                DrawCategory::Queries,
            ];
            if filter.categories & DrawFilter::new(&of_objects).categories != 0 {
                let is_near = |&row: &usize| {
                    flat(motion::position_now(&scene.setting, &population.objects, row) - centre)
                        .length()
                        <= radius
                };
                population
                    .objects
                    .ids
                    .iter()
                    .map(|id| id.index())
                    .filter(is_near)
                    .for_each(|row| draw_row(row, pen));
            }
        }

        for line in &mut drawing.lines {
            line.from = space.position_out(line.from);
            line.to = space.position_out(line.to);
        }
        for shape in &mut drawing.shapes {
            shape.position = space.position_out(shape.position);
            shape.facing = space.facing_out(shape.facing);
            shape.size = shape.size.map(|side| space.length_out(side));
        }
        drawing
            .labels
            .iter_mut()
            .for_each(|label| label.position = space.position_out(label.position));
        Ok(())
    }
}
