//! Finding dynamic objects at any distance, and their labels and belongings.

use glam::Vec3;
use populace_core::{FloatMode, Name, ObjectId, flat, unknown};
use populace_meta::density;
use populace_meta::objects::label;
use populace_meta::spawning::spawner;
use populace_meta::travel::motion;

use crate::persist::call::Call;
use crate::{Error, World};

/// Which objects to [find](World::find_objects). The default is every living object.
#[derive(Clone, Copy, Debug, PartialEq, Default)]
#[non_exhaustive]
pub struct ObjectFilter<'a> {
    /// A label that they have, or the empty name.
    pub label: Name,
    /// Their type, or the empty name.
    pub type_name: Name,
    /// Their faction, or the empty name.
    pub faction: Name,
    /// The key of the spawner that has made them.
    pub spawner: Option<&'a str>,
    /// A place.
    pub centre: [f32; 3],
    /// The most distance from that on the map, which may be infinite. With zero, the place does not count.
    pub radius: f32,
    /// Whether the dead count too.
    pub with_dead: bool,
}

/// How [full](World::density) a cell or an interior is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Density {
    /// The objects that are in it or heading for it.
    pub count: u32,
    /// How many may be.
    pub cap: u32,
}

impl World {
    fn check_label(&self, label: Name) -> Result<(), Error> {
        let content = self.content();
        let all = &self.content().0.rules.labels;
        let refusal = || {
            Error::invalid(
                "label",
                unknown(
                    "label",
                    content.text(label),
                    all.iter().map(|&name| content.text(name)),
                ),
            )
        };
        all.contains(&label).then_some(()).ok_or_else(refusal)
    }

    /// The objects of any presence that fit, by where they are in this frame. If there is a place, the nearest come first.
    pub fn find_objects(&self, filter: &ObjectFilter<'_>) -> Result<Vec<ObjectId>, Error> {
        let _mode = FloatMode::enter();
        let population = &self.tables.population;
        let scene = self.tables.environment.scene();
        let none = Name::default();
        let ObjectFilter {
            label,
            type_name,
            faction,
            spawner,
            centre,
            radius,
            with_dead,
        } = *filter;
        let near = (radius != 0.0).then_some((centre, radius));
        (label != none)
            .then(|| self.check_label(label))
            .transpose()?;
        (type_name != none)
            .then(|| self.content().kind(self.content().text(type_name)))
            .transpose()?;
        let centre = near
            .map(|(centre, _)| self.point("the search", centre))
            .transpose()?;
        let radius = near.map_or(f32::INFINITY, |(_, radius)| {
            self.host.space.length_in(radius)
        });
        (radius >= 0.0)
            .then_some(())
            .ok_or_else(|| Error::invalid("the search", "expected a distance of zero or more"))?;
        let fits = |id: &ObjectId| {
            let object_type = population
                .objects
                .object_type(scene.setting.rules, id.index());
            [none, object_type.name].contains(&type_name)
                && [none, object_type.faction].contains(&faction)
                && (with_dead || population.objects.living(*id).is_some())
                && (label == none
                    || label::labels(scene.setting.rules, &population.objects, id.index())
                        .any(|own| own == label))
        };
        let distance = |id: ObjectId, centre: Vec3| {
            flat(motion::position_now(&scene.setting, &population.objects, id.index()) - centre)
                .length()
        };
        let placed = |id| {
            Some((centre.map_or(0.0, |centre| distance(id, centre)), id))
                .filter(|(distance, _)| *distance <= radius)
        };
        let mut found: Vec<_> = match spawner {
            Some(key) => spawner::spawned(&population.spawners, self.spawner(key)?)
                .filter(fits)
                .filter_map(placed)
                .collect(),
            None => self.objects().filter(fits).filter_map(placed).collect(),
        };
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(found.into_iter().map(|(_, id)| id).collect())
    }

    /// The labels of an object: those of its type, of the need that it has in hand, and from [`Self::set_label`].
    pub fn labels(&self, object: ObjectId) -> Result<Vec<Name>, Error> {
        let _mode = FloatMode::enter();
        let mut labels: Vec<_> = label::labels(
            &self.content().0.rules,
            &self.tables.population.objects,
            self.tables.row(object)?,
        )
        .collect();
        labels.sort_unstable();
        labels.dedup();
        Ok(labels)
    }

    /// Gives an object a label that content has, or takes away one that was given so. This may allocate.
    pub fn set_label(&mut self, object: ObjectId, label: Name, has: bool) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.tables.row(object)?;
        let () = self.check_label(label)?;
        label::set_label(
            &self.tables.environment.content.0.rules,
            &mut self.tables.population.objects,
            &mut self.tables.population.spawners,
            row,
            label,
            has,
        );
        self.recorder.note(&Call::SetLabel(object, label, has));
        Ok(())
    }

    /// Each item that an object has, and how many.
    pub fn inventory(
        &self,
        object: ObjectId,
    ) -> Result<impl Iterator<Item = (Name, u32)> + '_, Error> {
        let held = self.tables.population.objects.inventory[self.tables.row(object)?].iter();
        Ok(held.map(|(item, count)| (self.content().0.rules.items[usize::from(item)], count)))
    }

    /// How full the cell or the interior at `position` is.
    pub fn density(&self, position: [f32; 3]) -> Result<Density, Error> {
        let _mode = FloatMode::enter();
        let [count, cap] = density::density(
            &self.tables.population.places.cells,
            self.point("the position", position)?,
        );
        Ok(Density { count, cap })
    }
}
