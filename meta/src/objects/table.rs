//! The table of dynamic objects.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::lanes::prefetch;
use populace_core::{Column, Heading, IdPool, ObjectId, Random, Time, code, table};
use populace_nav::{Journey, Window};

use crate::density::GridEntry;
use crate::group::Membership;
use crate::needs::flee::Fright;
use crate::objects::label::Given;
use crate::objects::property::FactValues;
use crate::objects::relation::Relation;
use crate::travel::traffic::Dodge;
use crate::travel::trail::{Stray, Trail};
use crate::{Inventory, MAX_NEEDS, ObjectType, QuestDirective, Riding, Routine, Rules, Setting};

code! {
    /// How much of an object exists.
    pub struct Presence {
        /// Only Populace knows of the object, and ticks it every few seconds.
        VIRTUAL = 0,
        /// Populace moves the object, and the host draws it from afar.
        BULK = 1,
        /// The host has a body for the object, which runs its behaviour tree.
        REAL = 2,
    }
}

impl Presence {
    /// `virtual`, `bulk` or `real`.
    pub fn name(self) -> &'static str {
        match self {
            Self::REAL => "real",
            Self::BULK => "bulk",
            _ => "virtual",
        }
    }
}

/// What the host has taken over of an object, and the like: a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Control(u8);

impl Control {
    /// Populace decides nothing for the object.
    pub const SUSPENDED: Self = Self(1);
    /// The object was real when it was suspended, and stays so until it is handed back.
    pub const HELD: Self = Self(2);
    /// The host wants the object real wherever it is.
    pub const KEPT: Self = Self(4);
    /// The object's body is one that the host had already, and that was never spawned.
    pub const OWN_BODY: Self = Self(8);
    /// The host says that no viewer sees the object.
    pub const UNSEEN: Self = Self(16);
    /// The host says that the object is down behind low cover.
    pub const IN_LOW_COVER: Self = Self(32);
    /// A task keeps the object real wherever it is.
    pub const ENGAGED: Self = Self(64);
    /// The object is dead, and its side knows.
    pub const FOUND: Self = Self(128);

    /// Whether `bit` is set.
    #[inline]
    pub fn has(self, bit: Self) -> bool {
        self.0 & bit.0 != 0
    }

    /// Sets or clears `bit`.
    pub fn set(&mut self, bit: Self, on: bool) {
        self.0 = if on { self.0 | bit.0 } else { self.0 & !bit.0 };
    }

    /// Whether an object with this control and `presence` is to be real wherever it is. An object
    /// that brought its own body is pinned until it has an agent index.
    #[inline]
    pub fn pins(self, presence: Presence) -> bool {
        self.has(Self(Self::HELD.0 | Self::KEPT.0 | Self::ENGAGED.0))
            || (self.has(Self::OWN_BODY) && presence != Presence::REAL)
    }
}

table! {
    /// A row for each dynamic object, at the index of its id.
    pub struct Objects, ObjectsPart {
        /// X of the object's position. A free row has it infinite, so that no search finds the row.
        x: f32 as "x",
        /// Y of the object's position.
        y: f32 as "y",
        /// Z of the object's position.
        z: f32 as "z",
        /// The way that the object faces, as a level unit vector.
        facing: Vec3 as "facing",
        /// When the object was at its stored position, on the play clock. A virtual or a bulk
        /// object is behind.
        moved_at: Time as "moved_at",
        /// The number of the object's type.
        kind: u16 as "kind",
        /// Whether the object is virtual, bulk or real.
        presence: Presence as "presence",
        /// What the host has taken over.
        control: Control as "control",
        /// The host's own 64 bits.
        user_data: u64 as "user_data",
        /// The object's health. At zero it is dead.
        health: f32 as "health",
        /// The items that the object carries.
        inventory: Inventory as "inventory",
        /// The leader of the object's group, or null.
        leader: ObjectId as "leader",
        /// The second of play before which the object is not made real, after the host refused to
        /// spawn it.
        barred_until: u32 as "barred_until",
        /// The object's row in the tables of real objects, while it is real.
        agent: u32 as "seat",
        /// Metres a second at which the object walks and runs, or its mount does.
        paces: [f32; 2] as "paces",
        /// The object's level.
        level: u16 as "level",
        /// The object's place in its group.
        membership: Membership as "fellowship",
        /// Whom the object rides, or carries.
        riding: Riding as "riding",
        /// Which of its parent's seats the object has.
        parent_seat: u8 as "parent_seat",
        /// 1 if the object is the mount in the bond of its `riding`.
        is_steed: u8 as "is_steed",
        /// The quest that holds the object, or zero.
        quest: u64 as "quest",
        /// One more than the number of the schedule that the object's quest has given it, or zero.
        schedule: u16 as "schedule",
        /// Where the object's spawner is, or else where the object was made.
        home: Vec3 as "home",
        /// Which way the object faced when it was made. It faces that way at its post.
        home_facing: Heading as "home_facing",
        /// One more than the number of the object's spawn slot, or zero.
        spawn_slot: u32 as "berth",
        /// The density cells in which the object counts.
        grid_entry: GridEntry as "lodging",
        /// The square of the range within which the object is bulk.
        reach: f32 as "reach",
        /// How much of the object the host shows while it is real, as an index into `Detail::ALL`.
        detail: u8 as "detail",
        /// 1 if the object is real or bulk, and in the view of a viewer.
        visible: u8 as "visible",
        /// 1 while the object hibernates.
        hibernates: u8 as "hibernates",
        /// The low bits of the id of the last mood that the object has had a part in.
        attended: u16 as "attended",
        /// What the object is fleeing from.
        fright: Fright as "fright",
        /// How far a vehicle is from its lane, to get past another vehicle.
        dodge: Dodge as "dodge",
        /// The object's way back to the network.
        stray: Stray as "stray",
        /// The object's own random stream.
        random: Random as "random",
        /// What the object is doing about its needs.
        routine: Routine as "routine",
        /// When the object last met each need of its schedule, in wrapping tenths of a second on
        /// that need's clock.
        met_at: [u32; MAX_NEEDS] as "met_at",
        /// Where the object is going.
        journey: Journey as "journey",
        /// The next nodes of the object's route.
        window: Window as "window",
    }
    side {
        /// Which ids are live.
        pub ids: IdPool<ObjectId>,
        /// The seed of each object's random stream.
        pub(crate) seed: u64,
        /// The values of the facts that content declares.
        pub(crate) facts: FactValues,
        /// Where the host has changed who is hostile to whom; ascending.
        pub(crate) relations: Vec<Relation>,
        /// The goals of quests, by row and then in their order.
        pub(crate) directives: Vec<QuestDirective>,
        /// The labels that the host has given, ascending.
        pub(crate) given: Vec<Given>,
        /// A bit for each row that has, or has had, a label that some need is after.
        pub(crate) sought: Column<u64>,
        /// 1 if a family or a viewer has changed, so that presence should be reviewed at once.
        pub(crate) has_regrouped: u32,
        /// The objects that the engine is to remove before the frame ends.
        pub doomed: Vec<ObjectId>,
    }
    shared {
        /// The ways back to the network of those who have strayed from it.
        pub(crate) trails: Column<Trail>,
    }
}

macro_rules! prefetch {
    ($table:ident[$row:ident]: $($column:ident),+) => { $(prefetch(&$table.$column, $row);)+ };
}

/// The most objects that Populace removes in one frame.
const MOST_DOOMED: usize = 1024;

impl Objects {
    /// An empty table with room for `capacity` objects.
    pub fn new(setting: &Setting<'_>, capacity: usize, seed: u64) -> Self {
        Self::with_capacity(
            capacity,
            IdPool::with_capacity(capacity),
            seed,
            FactValues::new(setting, capacity),
            Vec::new(),
            Vec::new(),
            Vec::new(),
            Column::with_capacity(capacity.div_ceil(64)),
            0,
            Vec::with_capacity(MOST_DOOMED),
            Trail::pool(setting.rules.presence.real_cap.into()),
        )
    }

    /// The id of the object in `row`, which must be live.
    #[inline]
    pub fn id(&self, row: usize) -> ObjectId {
        self.ids.id(row).expect("the row is live")
    }

    /// The row of `object`, if it is there and alive.
    #[inline]
    pub fn living(&self, object: ObjectId) -> Option<usize> {
        self.ids.row(object).filter(|&row| self.health[row] > 0.0)
    }

    /// The type of the object in `row`.
    #[inline]
    pub fn object_type<'a>(&self, rules: &'a Rules, row: usize) -> &'a ObjectType {
        &rules.object_types[usize::from(self.kind[row])]
    }

    /// The user data of `object`, or zero if the object is gone.
    #[inline]
    pub fn user_data_of(&self, object: ObjectId) -> u64 {
        self.ids.row(object).map_or(0, |row| self.user_data[row])
    }

    /// The agent index of the object in `row`, if the object is real.
    #[inline(always)]
    pub fn agent_of(&self, row: usize) -> Option<usize> {
        (self.presence[row] == Presence::REAL).then(|| self.agent[row] as usize)
    }

    /// Prefetches the columns that move the object in `row`. Each column is another cache line, and
    /// prefetching loads those side by side.
    #[inline]
    pub fn prefetch_motion(&self, row: usize) {
        prefetch!(self[row]: x, y, z, facing, moved_at, kind, presence, paces, riding, dodge, stray, routine, journey);
        prefetch(
            bytemuck::cast_slice::<_, u8>(&self.journey),
            (row + 1) * size_of::<Journey>() - 1,
        );
    }

    /// Prefetches the columns that a frame reads of a real object.
    #[inline]
    pub fn prefetch_body(&self, row: usize) {
        prefetch!(self[row]: x, y, z, facing, kind, paces, riding, routine, journey, control, health, user_data);
    }

    /// Prefetches the columns that taking a pose reads and writes.
    #[inline]
    pub fn prefetch_pose(&self, row: usize) {
        prefetch!(self[row]: x, y, z, facing, agent, riding, stray);
    }

    /// Prefetches the columns that a tick reads.
    #[inline]
    pub(crate) fn prefetch_tick(&self, row: usize) {
        self.prefetch_motion(row);
        prefetch!(self[row]: control, health, quest, grid_entry, hibernates, window, random, leader, user_data);
    }

    /// Prefetches the further columns that choosing a need reads.
    #[inline]
    pub(crate) fn prefetch_choice(&self, row: usize) {
        prefetch!(self[row]: fright, membership, schedule, met_at, home, attended, inventory);
    }

    /// Prefetches the columns that tell in which cell the object counts.
    #[inline]
    pub(crate) fn prefetch_grid_entry(&self, row: usize) {
        prefetch!(self[row]: x, y, z, kind, quest, control, health, riding, grid_entry);
    }

    /// Prefetches the columns that tell whether the object takes fright.
    #[inline]
    pub(crate) fn prefetch_fright(&self, row: usize) {
        prefetch!(self[row]: kind, fright);
    }

    /// Prefetches the columns that decide the object's presence.
    #[inline]
    pub(crate) fn prefetch_presence(&self, row: usize) {
        prefetch!(self[row]: y, presence, control, riding);
    }

    /// Whether the host has a body for the object in `row`, or has been asked for one.
    #[inline]
    pub fn has_body(&self, row: usize) -> bool {
        self.presence[row] == Presence::REAL || self.control[row].has(Control::OWN_BODY)
    }

    /// Whether the host has taken charge of the object in `row`.
    #[inline]
    pub fn is_suspended(&self, row: usize) -> bool {
        self.control[row].has(Control::SUSPENDED)
    }

    /// The row of the object whose journey moves the one in `row`.
    #[inline]
    pub fn mover(&self, row: usize) -> usize {
        self.riding[row]
            .mover
            .checked_sub(1)
            .map_or(row, |mover| mover as usize)
    }

    /// The row of the object that carries the one in `row` and rides nothing itself. If nothing
    /// carries the object, this is `row`.
    #[inline]
    pub fn root(&self, mut row: usize) -> usize {
        while !self.riding[row].parent.is_null() {
            row = self.riding[row].parent.index();
        }
        row
    }

    /// Whether the object in `row` decides for itself: it is alive, and not suspended.
    #[inline]
    pub fn decides(&self, row: usize) -> bool {
        !self.is_suspended(row) && self.health[row] > 0.0
    }

    /// The position in `row`, as of its `moved_at`.
    #[inline]
    pub fn position(&self, row: usize) -> Vec3 {
        Vec3::new(self.x[row], self.y[row], self.z[row])
    }
}

impl ObjectsPart<'_> {
    /// The position in `row`, as of its `moved_at`.
    #[inline]
    pub fn position(&self, row: usize) -> Vec3 {
        Vec3::new(self.x[row], self.y[row], self.z[row])
    }

    /// Sets the position in `row`.
    #[inline]
    pub fn set_position(&mut self, row: usize, position: Vec3) {
        (self.x[row], self.y[row], self.z[row]) = position.into();
    }
}
