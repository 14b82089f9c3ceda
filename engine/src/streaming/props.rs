//! Props: crates, vehicles, fires and all else that the game puts in the way, moves and takes out again.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::draw::{DrawCategory, Pen, colours};
use populace_core::{Cuboid, FloatMode, PropId, check_position};
use populace_nav::mesh::Obstacle;
use populace_tactics::{Cover, CoverHeight, FiringPoints};
use serde::{Deserialize, Serialize};

use super::Resident;
use crate::persist::call::Call;
use crate::world::Tables;
use crate::{Error, Position, World};

/// The most props at once.
pub(super) const MAX_PROPS: usize = populace_core::CircleIndex::MOST_LISTED;
/// The navmesh is cut again when a corner of a prop has moved this many metres.
const DRIFT: f32 = 0.2;

/// An upright box that bears on every object, whether it is real, bulk or virtual.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prop {
    /// The middle of its bottom.
    pub position: [f32; 3],
    /// Which way it faces.
    pub facing: [f32; 3],
    /// Its length along that, its height and its width, up to 200 m each.
    pub size: [f32; 3],
    /// How many times costlier it makes the navmesh: 1 for not at all, and infinity to block it.
    pub factor: f32,
    /// Sight passes.
    pub see_through: bool,
    /// Bullets pass.
    pub shoot_through: bool,
    /// It has no covers round it. Otherwise they move with it.
    pub no_cover: bool,
}

impl Prop {
    /// A solid one that faces along X: it blocks the way, stops sight and bullets, and gives cover.
    pub fn new(position: [f32; 3], size: [f32; 3]) -> Self {
        Self {
            position,
            facing: [1.0, 0.0, 0.0],
            size,
            factor: f32::INFINITY,
            see_through: false,
            shoot_through: false,
            no_cover: false,
        }
    }
}

/// A prop in our space. A free row is all zeros.
#[derive(Clone, Copy, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct Standing {
    cuboid: Cuboid,
    /// Where it was when the navmesh was last cut for it.
    cut_as: Cuboid,
    factor: f32,
    /// 1 each if it stops sight, stops bullets and gives cover. One that is only a position has 2 for the last, and then its
    /// firing points under two bits of its height.
    traits: [u8; 4],
}

impl Standing {
    pub(super) fn obstacle(&self) -> Option<Obstacle> {
        (self.factor > 1.0).then_some(Obstacle::Box(self.cut_as, self.factor))
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_valid = |cuboid: &Cuboid| {
            check_position(cuboid.base.into()).is_ok()
                && cuboid.facing.length() < 1.1
                && cuboid
                    .size
                    .to_array()
                    .iter()
                    .all(|side| (0.0..=200.0).contains(side))
        };
        is_valid(&self.cuboid) && is_valid(&self.cut_as)
    }
}

impl Resident {
    /// Draws the navmesh, the positions and the props.
    pub(crate) fn draw(&self, pen: &mut Pen<'_>) {
        self.mesh.draw(pen);
        self.covers.draw(pen);
        if pen.turn_to(DrawCategory::Volumes) {
            for prop in self
                .props
                .iter()
                .filter(|prop| prop.cuboid.size.x > 0.0 && prop.traits[2] != 2)
            {
                pen.cuboid(colours::WHITE, prop.cuboid);
                pen.label(colours::WHITE, prop.cuboid.base, format_args!("prop"));
            }
        }
    }

    /// The props that block the way.
    pub(crate) fn solid_props(&self) -> impl Iterator<Item = Cuboid> + '_ {
        self.props
            .iter()
            .filter(|prop| prop.factor == f32::INFINITY)
            .map(|prop| prop.cuboid)
    }

    /// Tells sight and the covers of the prop in `row`.
    pub(super) fn show(&mut self, row: usize) {
        let Standing { cuboid, traits, .. } = self.props[row];
        self.scenery
            .set_prop(row, cuboid, [traits[0] == 1, traits[1] == 1]);
        let height = CoverHeight::ALL[usize::from(traits[3] >> 6)];
        let fires = FiringPoints((traits[3] % 64).into());
        let own = Cover {
            height,
            fires,
            ..Cover::plain(
                cuboid.base,
                if height == CoverHeight::Open {
                    Vec3::ZERO
                } else {
                    cuboid.facing
                },
            )
        };
        self.covers.set_riding(
            row,
            (traits[2] == 1).then_some(cuboid),
            (traits[2] == 2).then_some(own),
        );
    }
}

fn set_prop(tables: &mut Tables, row: usize, prop: Standing) {
    let resident = tables.environment.resident_mut();
    let rows = resident.props.len().max(row + 1);
    resident.props.resize(rows, Standing::zeroed());
    let before = std::mem::replace(&mut resident.props[row], prop);
    resident.show(row);
    if before.obstacle() != prop.obstacle() {
        tables.set_prop_obstacle(row, prop.obstacle());
    }
}

/// Props. They are saved, and outlast a swap of the level. These calls allocate.
impl World {
    /// Adds a prop. There can be 1,024 at once.
    pub fn add_prop(&mut self, prop: &Prop) -> Result<PropId, Error> {
        let _mode = FloatMode::enter();
        let (base, facing) = self
            .host
            .space
            .placement_in(prop.position, prop.facing)
            .map_err(|fault| Error::invalid("the prop", fault))?;
        let cuboid = Cuboid {
            base,
            facing,
            size: prop.size.map(|side| self.host.space.length_in(side)).into(),
        };
        let traits = [
            !prop.see_through,
            !prop.shoot_through,
            !prop.no_cover,
            false,
        ]
        .map(u8::from);
        let standing = Standing {
            cuboid,
            cut_as: cuboid,
            factor: prop.factor,
            traits,
        };
        if !(standing.is_valid() && prop.factor >= 1.0) {
            return Err(Error::invalid(
                "the prop",
                "expected sides of 0 to 200 m, and a factor of at least 1",
            ));
        }
        self.stand(standing)
            .inspect(|_| self.recorder.note(&Call::AddProp(*prop)))
    }

    /// Adds a cover or a place in the open for position queries to weigh. It is moved and removed as a prop is, and counts as one.
    pub fn add_position(&mut self, position: &Position) -> Result<PropId, Error> {
        let _mode = FloatMode::enter();
        let Cover {
            position: base,
            facing,
            height,
            fires,
            ..
        } = position
            .ours(&self.host.space)
            .map_err(|fault| Error::invalid("the position", fault))?;
        let cuboid = Cuboid {
            base,
            facing: facing.normalize_or(Vec3::X),
            size: Vec3::ZERO,
        };
        let traits = [0, 0, 2, (height as u8) << 6 | (fires.0 % 64) as u8];
        self.stand(Standing {
            cuboid,
            cut_as: cuboid,
            factor: 1.0,
            traits,
        })
        .inspect(|_| self.recorder.note(&Call::AddPosition(*position)))
    }

    fn stand(&mut self, standing: Standing) -> Result<PropId, Error> {
        let id = self.tables.environment.resident_mut().ids.allocate();
        let id = id.ok_or(Error::too_many("prop", MAX_PROPS))?;
        set_prop(&mut self.tables, id.index(), standing);
        Ok(id)
    }

    fn prop(&self, prop: PropId) -> Result<usize, Error> {
        self.tables
            .environment
            .resident
            .ids
            .row(prop)
            .ok_or_else(|| {
                Error::invalid(format!("prop {prop}"), "it was removed, or never existed")
            })
    }

    /// Moves a prop. Those who hold its covers follow.
    pub fn move_prop(
        &mut self,
        prop: PropId,
        position: [f32; 3],
        facing: [f32; 3],
    ) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.prop(prop)?;
        let placed = self.host.space.placement_in(position, facing);
        let mut standing = self.tables.environment.resident.props[row];
        (standing.cuboid.base, standing.cuboid.facing) =
            placed.map_err(|fault| Error::invalid(format!("prop {prop}"), fault))?;
        let Standing { cuboid, cut_as, .. } = standing;
        if cuboid.base.distance(cut_as.base)
            + cuboid.facing.distance(cut_as.facing) * cuboid.radius()
            > DRIFT
        {
            standing.cut_as = cuboid;
        }
        set_prop(&mut self.tables, row, standing);
        self.recorder.note(&Call::MoveProp(prop, position, facing));
        Ok(())
    }

    /// Removes a prop, with its covers. The navmesh is as it was before.
    pub fn remove_prop(&mut self, prop: PropId) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let row = self.prop(prop)?;
        self.tables.environment.resident_mut().ids.release(prop);
        set_prop(&mut self.tables, row, Standing::zeroed());
        self.recorder.note(&Call::RemoveProp(prop));
        Ok(())
    }

    /// Destroys for good each cover of the level within `radius` of `centre`, up to 1 km, whether or not its tile is in
    /// memory. What was baked there still blocks the way and sight, so make a prop of what can be destroyed whole.
    pub fn destroy_covers(&mut self, centre: [f32; 3], radius: f32) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let ours: Vec3 = self.point("the centre", centre)?;
        let metres = self.host.space.length_in(radius);
        if !(0.0..=1e3).contains(&metres) {
            return Err(Error::invalid(
                "the radius",
                format!("{radius} is out of range: expected 0 to 1 km"),
            ));
        }
        self.tables.environment.resident_mut().blast(ours, metres);
        self.recorder.note(&Call::DestroyCovers(centre, radius));
        Ok(())
    }
}
