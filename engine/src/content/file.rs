//! The top-level tables of a file of content, each with the type that reads its entries.

use populace_agent::entries::{
    ActionEntry, DirectiveRules, FactEntry, GoalEntry, ItemEntry, MotiveEntry, Node, ObjectEntry,
    OptionEntry, RoleEntry, StimulusEntry, SubjectEntry, VolumeRules,
};
use populace_agent::{Bark, DisturbanceRules, Token};
use populace_core::schema::{Either, FlagOrNumber, Table};
use populace_meta::{
    DensityRules, DetailRules, GroupRules, MoodEntry, NeedEntry, PresenceRules, SpanEntry,
    SpawnerEntry,
};
use populace_tactics::PositionQuery;
use schemars::JsonSchema;

use super::load::ClockEntry;
use super::society::{FactionEntry, InteriorEntry, LabelEntry};
use super::travel::{CrossingEntry, ProfileEntry};
use super::types::TypeEntry;
use super::variants::VariantsEntry;

/// Declares the lists of tables that the loader takes, and the schema that has the same tables.
macro_rules! tables {
    (
        named { $($(#[doc = $named_doc:literal])+ $named:ident: $entry:ty,)+ }
        whole { $($(#[doc = $whole_doc:literal])+ $whole:ident: $rules:ty,)+ }
    ) => {
        /// Tables of named entries.
        pub(super) const NAMED: &[&str] = &[$(stringify!($named)),+];
        /// Tables that are one thing.
        pub(super) const WHOLE: &[&str] = &[$(stringify!($whole)),+];

        /// The schema of a file of content.
        #[derive(JsonSchema)]
        #[schemars(deny_unknown_fields)]
        #[expect(dead_code, reason = "only its schema is used")]
        pub struct ContentFile {
            /// Whether this file is part of the stock content.
            stock: Option<bool>,
            $($(#[doc = $named_doc])+ $named: Option<Table<$entry>>,)+
            $($(#[doc = $whole_doc])+ $whole: Option<$rules>,)+
        }
    };
}

tables! {
    named {
        /// Kinds of object.
        types: TypeEntry,
        /// Keys to lay on top of any type.
        modifiers: TypeEntry,
        /// Types with each combination of some modifiers.
        variants: VariantsEntry,
        /// Whom NPCs keep in mind besides their targets.
        subjects: SubjectEntry,
        /// The parts that are handed out in a disturbance.
        roles: RoleEntry,
        /// What NPCs say.
        barks: Bark,
        /// Kinds of order, for one NPC.
        orders: DirectiveRules,
        /// Kinds of objective, for a group.
        objectives: DirectiveRules,
        /// Who is hostile to whom.
        factions: FactionEntry,
        /// What objects do in any presence.
        needs: NeedEntry,
        /// The order of needs, by the time of day.
        schedules: Vec<SpanEntry>,
        /// What spawners make, and when that returns.
        spawners: SpawnerEntry,
        /// Labels that only the game gives.
        labels: LabelEntry,
        /// What may be done in some volumes.
        moods: MoodEntry,
        /// Kinds of volume that count apart from the street.
        interiors: InteriorEntry,
        /// Facts that the game or content writes, and named conditions.
        facts: Either<FlagOrNumber, FactEntry>,
        /// Numbers from 0 to 100 that rise or decay.
        motives: MotiveEntry,
        /// What can happen in the game, and be sensed.
        stimuli: StimulusEntry,
        /// What objects carry.
        items: ItemEntry,
        /// What the host plays, and what plans are made of.
        actions: ActionEntry,
        /// Behaviour trees.
        trees: Node,
        /// What `choose` scores.
        options: OptionEntry,
        /// What `plan` works toward.
        goals: GoalEntry,
        /// What the static objects with a label ask and give.
        statics: ObjectEntry,
        /// How many of each kind there are.
        tokens: Either<u16, Token>,
        /// Ways to choose a position.
        position_queries: PositionQuery,
        /// Kinds of zone and hazard.
        volumes: VolumeRules,
        /// Ways of getting about.
        profiles: ProfileEntry,
        /// Kinds of gate.
        crossings: CrossingEntry,
    }
    whole {
        /// How disturbances come and go.
        disturbances: DisturbanceRules,
        /// Ranges, caps and periods.
        presence: PresenceRules,
        /// The levels of detail of real objects.
        detail: DetailRules,
        /// How many a cell takes.
        density: DensityRules,
        /// How groups keep together.
        groups: GroupRules,
        /// The time of day.
        clock: ClockEntry,
    }
}
