//! Doorways and corridors that are little wider than the agent.

use glam::{Vec2, Vec3};
use populace::*;

use crate::shapes::*;

/// Half the side of the floor, which a wall cuts in two.
const HALF: f32 = 3.5;

/// A wall with a gap in it. Its own X leads through the gap, whose middle is its origin.
#[derive(Clone, Copy, Debug)]
struct Doorway {
    middle: Vec2,
    through: Vec2,
    width: f32,
    thickness: f32,
    /// Whether it has a sill, and a frame that stands out from the wall.
    has_frame: bool,
    /// Whether another wall leads up to it, flush with one side of the gap.
    is_in_corner: bool,
    /// Whether its walls are marked unwalkable.
    is_marked: bool,
}

impl Doorway {
    /// One at any angle, often on or near the seam or the corner of a tile.
    fn random(width: f32, random: &mut fastrand::Rng) -> Self {
        let mut coordinate = || match random.u8(0..6) {
            0 => 32.0,
            1 | 2 => 31.4 + 1.2 * random.f32(),
            _ => 10.0 + random.f32(),
        };
        let middle = Vec2::new(coordinate(), coordinate());
        let degrees = if random.u8(0..4) == 0 {
            f32::from(random.u8(0..8)) * 45.0
        } else {
            random.f32() * 360.0
        };
        let thickness =
            [0.0, 0.05, 0.2, 0.5, 1.0, 3.0][random.usize(0..6)] * (0.5 + random.f32() / 2.0);
        let through = Vec2::from_angle(degrees.to_radians());
        let [has_frame, is_in_corner, is_marked] = [(); 3].map(|()| random.u8(0..3) == 0);
        Self {
            middle,
            through,
            width,
            thickness,
            has_frame,
            is_in_corner,
            is_marked,
        }
    }

    fn point(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let place = self.middle + self.through.rotate(Vec2::new(x, z));
        [place.x, y, place.y]
    }

    fn geometry(&self) -> Geometry {
        let depth = self.thickness / 2.0;
        let side = self.width / 2.0;
        let mut lintel = block([-depth, -side], [depth, side], 1.0);
        lintel
            .vertices
            .iter_mut()
            .for_each(|vertex| vertex[1] += 2.0);
        let mut geometry = geometry([
            floor([-HALF; 2], [HALF; 2], 0.0),
            block([-depth, -HALF], [depth, -side], 3.0),
            block([-depth, side], [depth, HALF], 3.0),
            lintel,
        ]);
        if self.is_in_corner {
            geometry
                .meshes
                .push(block([depth, side], [HALF, side + 0.2], 3.0));
        }
        if self.has_frame {
            let post = |z: f32| block([-depth - 0.04, z], [depth + 0.04, z + 0.1], 2.1);
            geometry.meshes.extend([post(side), post(-side - 0.1)]);
        }
        geometry
            .meshes
            .iter_mut()
            .for_each(|mesh| mesh.surface.unwalkable &= self.is_marked);
        if self.has_frame {
            let mut sill = block([-depth - 0.04, -side], [depth + 0.04, side], 0.05);
            sill.surface.unwalkable = false;
            geometry.meshes.push(sill);
        }
        geometry
            .meshes
            .iter_mut()
            .flat_map(|mesh| &mut mesh.vertices)
            .for_each(|vertex| *vertex = self.point(*vertex));
        geometry
    }

    fn ends(&self) -> [[f32; 3]; 2] {
        [
            [-2.5, 0.0, 0.0],
            [2.5, 0.0, if self.is_in_corner { -0.3 } else { 0.0 }],
        ]
        .map(|end| self.point(end))
    }

    /// The least distance from the wall to the stretch of a line that is within 30 cm of the gap.
    fn clearance(&self, from: [f32; 3], to: [f32; 3]) -> f32 {
        let clearance = |step: u8| {
            let point = Vec3::from(from).lerp(to.into(), f32::from(step) / 200.0);
            let offset = Vec2::new(point.x, point.z) - self.middle;
            let along = (offset.dot(self.through).abs() - self.thickness / 2.0).max(0.0);
            let aside = self.width / 2.0 - offset.perp_dot(self.through).abs();
            if aside < 0.0 || along > 0.3 {
                f32::INFINITY
            } else {
                Vec2::new(along, aside).length()
            }
        };
        (0..=200).map(clearance).fold(f32::INFINITY, f32::min)
    }

    #[track_caller]
    fn assert_open(&self, world: &World) {
        let [from, to] = self.ends();
        let length = cost(world, from, to);
        assert!(
            length.is_some_and(|length| length < 5.15),
            "{self:?}: {length:?}"
        );
        let route = world
            .route(&Travel::default(), from, to)
            .unwrap()
            .unwrap_or_else(|| panic!("{self:?}"));
        assert!(
            route
                .points
                .windows(2)
                .all(|ends| is_on_mesh(world, ends[0], ends[1])),
            "{self:?}: {route:?}"
        );
    }
}

fn sweep(seed: u64, count: usize, width: fn(f32) -> f32) -> impl Iterator<Item = Doorway> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(move |_| Doorway::random(width(random.f32()), &mut random))
}

#[test]
fn a_doorway_of_80_cm_is_open_at_any_angle_and_offset_and_keeps_bodies_off_its_sides() {
    for doorway in sweep(1, 300, |_| 0.8) {
        let world = survey(&baked(&doorway.geometry()));
        doorway.assert_open(&world);
        for polygon in world
            .polygons(doorway.point([0.0; 3]), 3.0)
            .unwrap()
            .iter()
            .filter(|it| it.corners[0][1] < 1.0)
        {
            for (&from, &to) in polygon
                .corners
                .iter()
                .zip(polygon.corners.iter().cycle().skip(1))
            {
                assert!(
                    doorway.clearance(from, to) > 0.15,
                    "{doorway:?}: {from:?} to {to:?}"
                );
            }
        }
    }
}

#[test]
fn the_doorways_of_a_row_of_rooms_and_of_a_turned_room_are_open() {
    let level = |text: &str| survey(&baked(&crate::levels::import::read("a.obj", text).unwrap()));
    let row = level(include_str!("../files/doors-0.8m.obj"));
    for z in (0..20).map(|nth| 3.0 + 6.0 * nth as f32) {
        assert_near(cost(&row, [2.0, 0.0, z], [8.0, 0.0, z]), 6.0, 0.05);
    }
    let turned = level(include_str!("../files/door-1.06m-turned.obj"));
    assert_near(
        cost(&turned, [11.372, 0.0, 15.4], [14.2, 0.0, 18.228]),
        5.5,
        0.15,
    );
}

#[test]
fn any_wider_doorway_is_open_too() {
    for doorway in sweep(2, 150, |share| 0.8 + 0.8 * share) {
        doorway.assert_open(&survey(&baked(&doorway.geometry())));
    }
}

#[test]
fn a_gap_that_is_narrower_than_the_agent_is_shut() {
    for doorway in sweep(3, 150, |share| 0.599 - 0.2 * share * share) {
        let world = survey(&baked(&doorway.geometry()));
        let [from, to] = doorway.ends();
        assert_eq!(cost(&world, from, to), None, "{doorway:?}");
        assert!(
            world.route(&Travel::default(), from, to).unwrap().is_none(),
            "{doorway:?}"
        );
    }
}

#[test]
fn a_door_in_a_narrow_doorway_is_passed_unless_it_is_locked() {
    for doorway in sweep(4, 300, |_| 0.8) {
        let mut door = Marker::new("door", MarkerKind::Door, "", doorway.point([0.0; 3]));
        door.facing = [doorway.through.x, 0.0, doorway.through.y];
        door.size = [0.05, 2.0, 0.8];
        let mut geometry = doorway.geometry();
        geometry.markers.push(door);
        let mut world = survey(&baked(&geometry));
        doorway.assert_open(&world);
        world.set_gate("door", GateState::Locked, None).unwrap();
        assert_eq!(
            cost(&world, doorway.ends()[0], doorway.ends()[1]),
            None,
            "{doorway:?}"
        );
    }
}

#[test]
fn a_narrow_doorway_is_open_on_a_slope_and_on_each_storey() {
    for doorway in sweep(5, 40, |_| 0.8) {
        let raised = |[x, y, z]: [f32; 3], storey: f32| {
            [x, 1.1 * y + storey + 0.25 * (x - doorway.middle.x), z]
        };
        let mut house = Geometry::default();
        for storey in [0.0, 3.3] {
            for mut mesh in doorway.geometry().meshes {
                mesh.vertices
                    .iter_mut()
                    .for_each(|vertex| *vertex = raised(*vertex, storey));
                mesh.surface.unwalkable = false;
                house.meshes.push(mesh);
            }
        }
        let world = survey(&baked(&house));
        for storey in [0.0, 3.3] {
            let [from, to] = doorway.ends().map(|end| raised(end, storey));
            assert!(
                cost(&world, from, to).is_some_and(|length| length < 5.4),
                "{doorway:?}, at {storey} m"
            );
        }
    }
}

#[test]
fn a_narrow_corridor_is_open_round_a_bend_and_across_whole_tiles() {
    for doorway in sweep(6, 6, |_| 0.8) {
        let frame = Doorway {
            middle: Vec2::ZERO,
            ..doorway
        };
        let mut corridor = geometry([
            floor([0.0; 2], [70.8, 0.8], 0.0),
            floor([70.0, 0.8], [70.8, 5.0], 0.0),
            block([0.0, -0.1], [70.8, 0.0], 3.0),
            block([0.0, 0.8], [70.0, 0.9], 3.0),
            block([69.9, 0.8], [70.0, 5.0], 3.0),
            block([70.8, 0.0], [70.9, 5.0], 3.0),
        ]);
        corridor
            .meshes
            .iter_mut()
            .flat_map(|mesh| &mut mesh.vertices)
            .for_each(|vertex| *vertex = frame.point(*vertex));
        let [from, to] = [[1.0, 0.0, 0.4], [70.4, 0.0, 4.0]].map(|end| frame.point(end));
        assert_near(cost(&survey(&baked(&corridor)), from, to), 72.9, 0.3);
    }
}

#[test]
fn a_narrow_doorway_is_open_on_the_seam_between_two_pieces() {
    for doorway in sweep(7, 30, |_| 0.8) {
        let mut level = LevelBuilder::new();
        for (name, from, to) in [
            ("west", 0.0, doorway.middle.x),
            ("east", doorway.middle.x, 50.0),
        ] {
            let mut bake = Bake::default();
            bake.bounds = Some([[from, -5.0, 0.0], [to, 5.0, 50.0]]);
            level.set_piece(
                name,
                bake.run(&Host::default(), &doorway.geometry(), |_| {})
                    .unwrap(),
            );
        }
        doorway.assert_open(&survey(&level));
    }
}
