//! Each call that changes a world between frames, at the worst of times. Any may be refused.

use populace::*;

use crate::arena;
use crate::game::Game;

impl Game {
    /// Makes one call, or a run of them.
    pub fn meddle(&mut self) -> Result<(), Error> {
        let object = self.object();
        let other = self.object();
        let place = self.place();
        let flag = self.random.bool();
        let seconds = flag.then_some(self.number(20.0));
        let size = [(); 3].map(|()| self.number(12.0));
        let east = [1.0, 0.0, 0.0];
        let node = self.random.u32(..self.level.nodes() as u32);
        let kind = self.random.u8(..48);
        let option = self.entry("options");
        let mut directive =
            Directive::new(self.entry(if kind == 24 { "objectives" } else { "orders" }));
        directive.position = Some(place);
        directive.seconds = seconds;
        directive.option = option;
        directive.target = if self.random.bool() {
            other
        } else {
            ObjectId::NULL
        };
        match kind {
            0..=3 => {
                let types = arena::types(self.world.content());
                let mut new =
                    NewObject::new(self.random.choice(&types).map_or("", |text| text), place);
                [new.own_body, new.suspended, new.kept_real] =
                    [(); 3].map(|()| self.random.u8(..8) == 0);
                self.world.create(&new).map(|id| self.known.push(id))
            }
            4 | 5 => self.world.remove(object),
            6 => self.world.teleport(object, place, east),
            7 => self.world.keep_real(object, flag),
            8 => self.world.suspend(object),
            9 | 10 => self.world.resume(object),
            11 => self.world.hand_to_player(object),
            12 => self.world.hand_to_ai(object, size[0]),
            13 | 14 => self.world.mount(object, other, flag),
            15 => self.world.dismount(object),
            16 => self
                .world
                .set_group(object, if flag { other } else { ObjectId::NULL }),
            17 => {
                let mut errand = Errand::new(place);
                errand.or_nearest = flag;
                errand.avoid = seconds.map(|radius| Area::new(size, radius, 5.0));
                self.world.send(object, &errand)
            }
            18 => self.world.recall(object),
            19 | 20 => {
                let mut goal = QuestGoal::new(self.entry("needs"));
                goal.position = Some(place);
                goal.target = directive.target;
                (goal.waits_for, goal.waits_within) =
                    seconds.map_or((ObjectId::NULL, 0.0), |far| (other, far));
                self.world.quest_acquire(object, 7)?;
                self.world.quest_push_goal(object, &goal)
            }
            21 => self.world.quest_release(object),
            22 | 23 => self.world.give_order(object, &directive),
            24 => self.world.give_objective(object, &directive),
            25 => self
                .world
                .clear_orders(object)
                .and(self.world.clear_objectives(other)),
            26 => self
                .world
                .set_option(object, option, flag)
                .and(self.world.use_option(other, option).map(drop)),
            27 => self
                .world
                .add_threat(object, other, size[0])
                .and(self.world.fix_threat(other, object, seconds)),
            28 => {
                let faction = self.entry("factions");
                let other = self.entry("factions");
                self.world.set_hostile(faction, other, flag)
            }
            29 | 30 => {
                let volume = Volume::new(self.entry("volumes"), place, size);
                let mut post = Post::default();
                post.zone = self.world.add_volume(&volume, seconds)?;
                post.facing = east;
                post.script = *self.random.choice(Script::ALL).unwrap();
                self.world.post(object, &post)
            }
            31 => {
                let oldest = self.world.volumes().map(|it| it.0).next();
                self.world.remove_volume(oldest.unwrap_or_default())
            }
            32 => self
                .world
                .add_area(
                    Area::new(
                        place,
                        size[0],
                        if flag { f32::INFINITY } else { 1.0 + size[1] },
                    ),
                    Some(size[2]),
                )
                .map(drop),
            33 => {
                let links = (0..self.level.nodes() as u32)
                    .map(|to| self.world.close_link(node, to, flag, Some(size[0])));
                links.reduce(Result::or).unwrap()
            }
            34 => {
                let state = self
                    .random
                    .choice([GateState::Open, GateState::Shut, GateState::Locked])
                    .unwrap();
                self.world.set_gate(
                    self.random.choice(["door", "ferry"]).unwrap(),
                    state,
                    seconds,
                )
            }
            35 => {
                let prop = self.world.add_prop(&Prop::new(place, size))?;
                self.frame()?;
                if flag {
                    self.world.move_prop(prop, size, place)
                } else {
                    self.world.remove_prop(prop)
                }
            }
            36 => self.world.destroy_covers(place, size[0]),
            37 => {
                let profile = self.entry("profiles");
                self.world.set_profile(object, profile)
            }
            38 => {
                let key = self
                    .world
                    .static_key(node % 24)
                    .unwrap_or("courier")
                    .to_owned();
                self.world.set_enabled(&key, self.random.u8(..3) > 0)
            }
            39 => self
                .world
                .add_static(
                    &NewStatic::new(format!("added {node}"))
                        .label("table")
                        .slot(place, east),
                )
                .map(drop),
            40 => {
                let key = format!("gang {}", node % 3);
                _ = self
                    .world
                    .add_spawner(&Marker::new(&key, MarkerKind::Spawner, "gang", place));
                self.world.wake_spawner(&key)
            }
            41 => self.world.skip(size[0] * 50.0),
            42 => self
                .level
                .tile(node % 4)
                .map_or(Ok(()), |tile| self.world.add_tile(tile).map(drop)),
            43 => {
                // Everything is teleported, to one spot or each to its own.
                for object in self.known.clone() {
                    let place = if flag { place } else { self.place() };
                    _ = self.world.teleport(object, place, east);
                }
                Ok(())
            }
            44 if flag && self.is_patched => self
                .world
                .reload(&arena::sources(self.random.choice(arena::PATCHES).unwrap()))
                .map(drop),
            45 if flag && self.is_patched => {
                self.level = self.random.choice(arena::levels()).unwrap().clone();
                let prepared = PreparedLevel::new(
                    &Host::default(),
                    &self.level.without_tiles(),
                    self.world.content(),
                )?;
                self.world.swap_level(prepared).map(drop)
            }
            46 if flag => self.fill_up(place),
            _ => self.world.set_targeting(
                object,
                if flag {
                    Targeting::Follow(other)
                } else {
                    Targeting::Defend(other)
                },
            ),
        }
    }

    /// One of the calls that change less.
    pub fn retouch(&mut self) -> Result<(), Error> {
        let object = self.object();
        let place = self.place();
        let value = self.number(3.0);
        let flag = self.random.bool();
        let schedule = self.entry("schedules");
        let label = self.name(&["beast", "table"]);
        let fact = self.name(&["health", "level", "has_bolts", "stamina"]);
        let preferred = self.entry("options");
        match self.random.u8(..6) {
            0 => self
                .world
                .quest_acquire(object, 7)
                .and(self.world.quest_set_schedule(object, schedule)),
            1 => self.world.set_label(object, label, flag),
            2 => self.world.set_fact(object, fact, value),
            3 => self.world.set_preference(
                object,
                preferred,
                *self.random.choice(Preference::ALL).unwrap(),
            ),
            4 => self.world.pre_roll(self.random.u32(..3)),
            _ => {
                let area = self
                    .world
                    .add_area(Area::new(place, value, f32::INFINITY), None)?;
                self.frame().and(self.world.remove_area(area))
            }
        }
    }

    /// Fills one capacity for a frame, and gives the error with which that ends.
    fn fill_up(&mut self, place: [f32; 3]) -> Result<(), Error> {
        let smoke = self.entry("volumes");
        let kind = self.random.u8(..5);
        let world = &mut self.world;
        let mut props = Vec::new();
        let mut objects = Vec::new();
        let mut kept = NewObject::new("guard", place);
        kept.kept_real = kind == 4;
        let refusal = (0..).try_for_each(|_| match kind {
            0 => world
                .add_volume(&Volume::new(smoke, place, [1.0; 3]), Some(0.1))
                .map(drop),
            // Off the navmesh, which each would have cut anew.
            1 => world
                .add_area(Area::new([200.0, 0.0, 5.0], 0.1, 2.0), Some(0.1))
                .map(drop),
            2 => world
                .add_position(&Position::open(place))
                .map(|prop| props.push(prop)),
            _ => world.create(&kept).map(|object| objects.push(object)),
        });
        self.frame()?;
        props
            .into_iter()
            .try_for_each(|prop| self.world.remove_prop(prop))?;
        objects
            .into_iter()
            .for_each(|object| _ = self.world.remove(object));
        refusal
    }
}
