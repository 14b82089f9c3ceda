//! Orders and objectives: what a script wants of one real NPC, or of a group. The tree decides how to go about it.

pub mod kept;
pub mod queue;
pub mod review;
pub mod standing;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
pub(crate) use kept::KeptDirectives;
use populace_core::schema::ByHand;
use populace_core::validity::{MOST_COUNT, Validity, are_tame, ascend, is_point};
use populace_core::{
    Claims, Condition, Event, EventKind, NONE, Name, ObjectId, Reason, Time, Within, ensure, state,
};
use populace_meta::Objects;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::facts::registry::Origin;
use crate::facts::subject::Spot;
use crate::facts::values::View;
use crate::{AgentDefinitions, Scene};

/// Which of its two queues of directives an NPC has one in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// It is for one NPC.
    Order,
    /// It is for a group.
    Objective,
}

impl Layer {
    pub(crate) const ALL: [Self; 2] = [Self::Order, Self::Objective];

    /// Its name in content.
    pub fn name(self) -> &'static str {
        ["order", "objective"][self as usize]
    }
}

/// What a directive of some kind must be given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Needs {
    /// With nothing else, it is where the NPC stands.
    #[default]
    Nothing,
    /// A position, a target or a place.
    Position,
    /// An object.
    Target,
    /// A static object.
    Place,
    /// An option, and perhaps a target for that.
    Option,
}

/// What a kind of directive does, as content gives it.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename = "directive", default, deny_unknown_fields)]
pub struct DirectiveRules {
    /// What it must be given.
    needs: Needs,
    /// The metres round what it is about (10).
    radius: Within<0, 1000>,
    /// Whether it is done when its time is up.
    pub(crate) endures: bool,
    /// Whether it is done when its target is dead.
    kills: bool,
    /// Whether it moves on through the slots of its place.
    tours: bool,
    /// Points for positions within its radius (0).
    pub(crate) score: Within<-1000, 1000>,
    /// Whether only positions between it and the danger get its `score`.
    pub(crate) screens: bool,
    /// What it adds to the threat of its target.
    pub(crate) threat: Within<-1_000_000, 1_000_000>,
    /// What it adds to the threat of hostiles within its radius.
    pub(crate) threat_inside: Within<-1_000_000, 1_000_000>,
    /// What it adds to the threat of whoever harms its target or its worker.
    pub(crate) avenges: Within<0, 1_000_000>,
    /// Whether members always know where its target is.
    reveals: bool,
    /// Whether it replaces the last such order, and comes after all others.
    standing: bool,
    /// Whether its radius is the NPC's tether.
    pub(crate) tethers: bool,
    /// Whether a member of a party takes on those who target its target.
    defends: bool,
    /// How far beyond its radius members may go.
    pub(crate) leash: Option<Within<0, 1000>>,
    /// How many times faster their alertness rises (1).
    pub(crate) alertness: Within<0, 100>,
    /// It is done when this holds for all living members.
    done_if: ByHand<String>,
    /// It fails when this holds for any member.
    fails_if: ByHand<String>,
    /// The nearest member for whom this holds is its worker.
    worker_if: ByHand<String>,
}

impl Default for DirectiveRules {
    fn default() -> Self {
        Self {
            needs: Needs::Nothing,
            radius: Within(10.0),
            endures: false,
            kills: false,
            tours: false,
            score: Within(0.0),
            screens: false,
            threat: Within(0.0),
            threat_inside: Within(0.0),
            avenges: Within(0.0),
            reveals: false,
            standing: false,
            tethers: false,
            defends: false,
            leash: None,
            alertness: Within(1.0),
            done_if: None,
            fails_if: None,
            worker_if: None,
        }
    }
}

pub(crate) struct DirectiveKind {
    pub(crate) name: Name,
    pub(crate) rules: DirectiveRules,
    pub(crate) done_if: Option<Condition>,
    pub(crate) fails_if: Option<Condition>,
    pub(crate) worker_if: Option<Condition>,
}

/// What the host says of a directive, in our space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Brief {
    /// Whom it is about, or null.
    pub target: ObjectId,
    /// How long it may take from when it is first in hand, or zero for no limit.
    pub time: Time,
    /// Where it is, unless it has a target or a place.
    pub position: Vec3,
    /// The level unit vector toward where trouble is expected, or zero.
    pub facing: Vec3,
    /// The metres round that which it is about, or zero for those of its kind.
    pub radius: f32,
    /// A static object that has slots, or `NONE`.
    pub place: u32,
    /// Its place among the kinds of its layer.
    pub kind: u32,
    /// The higher comes first.
    pub rank: i32,
    /// The option that is to be used, or the empty name.
    pub option: Name,
    /// 1 if its position is to be where its first member stands when that takes it up.
    pub is_unplaced: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Directive {
    pub(crate) id: u64,
    pub(crate) brief: Brief,
    /// When its time runs out, or zero until that has begun.
    until: Time,
    /// The member who is to work on its place, or null.
    pub(crate) worker: ObjectId,
    /// From 0 to 1.
    pub(crate) progress: f32,
    /// How many slots of its place have been reached, on a tour.
    leg: u32,
    pub(crate) layer: u64,
}

/// One object's share in a directive. They sort in the order in which each object takes them up.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Member {
    pub(crate) object: ObjectId,
    id: u64,
    layer: u32,
    rank: i32,
    /// In a roster, one more than the last leg on which its `done_if` has held.
    met: u64,
}

impl Member {
    fn key(&self) -> impl Ord + use<> {
        (
            self.object,
            self.layer,
            std::cmp::Reverse(self.rank),
            self.id,
        )
    }
}

#[derive(Default)]
pub(crate) struct Directives {
    /// By id.
    pub(crate) all: Vec<Directive>,
    members: Vec<Member>,
    /// The same again, by id and then by object.
    pub(crate) rosters: Vec<Member>,
    last_id: u64,
}

state!(Directives { "all" = all, "members" = members, "rosters" = rosters, "last_id" = last_id });

impl Directive {
    fn layer(&self) -> Layer {
        Layer::ALL[self.layer as usize % 2]
    }

    #[inline]
    pub(crate) fn kind<'a>(&self, definitions: &'a AgentDefinitions) -> &'a DirectiveKind {
        &definitions.directives[self.layer as usize][self.brief.kind as usize]
    }

    /// Its place among the kinds of its layer.
    pub(crate) fn number(&self) -> u32 {
        self.brief.kind
    }

    pub(crate) fn radius(&self, definitions: &AgentDefinitions) -> f32 {
        if self.brief.radius > 0.0 {
            self.brief.radius
        } else {
            self.kind(definitions).rules.radius.0
        }
    }

    /// The option that is to be used, and its target.
    pub(crate) fn option(&self) -> (Name, ObjectId) {
        (self.brief.option, self.brief.target)
    }

    /// Whether the host has given it a time.
    pub(crate) fn is_timed(&self) -> bool {
        self.brief.time > 0
    }

    pub(crate) fn facing(&self) -> Vec3 {
        self.brief.facing
    }

    /// The slots of its place.
    pub(crate) fn slots(&self, scene: &Scene<'_>) -> std::ops::Range<usize> {
        if self.brief.place == NONE {
            0..0
        } else {
            scene.setting.statics.slots_of(self.brief.place as usize)
        }
    }

    /// Where it is now, unless its target is dead or its place is disabled.
    pub(crate) fn anchor(
        &self,
        scene: &Scene<'_>,
        objects: &Objects,
        slots: &Claims,
    ) -> Option<Spot> {
        let own = self.slots(scene);
        match own.clone().nth(self.leg as usize % own.len().max(1)) {
            _ if !self.brief.target.is_null() => Spot::of(scene, objects, self.brief.target),
            Some(slot) if slots.is_closed(slot) => None,
            Some(slot) => Some(Spot::at(scene.setting.statics.slots()[slot].position)),
            None => Some(Spot::at(self.brief.position)),
        }
    }
}

impl Directives {
    pub(crate) fn validate(&self, scene: &Scene<'_>) -> Validity {
        let is_valid = |&Directive {
                            id,
                            brief,
                            progress,
                            layer,
                            ..
                        }: &Directive| {
            scene
                .definitions
                .directives
                .get(layer as usize)
                .is_some_and(|kinds| (brief.kind as usize) < kinds.len())
                && (1..=self.last_id).contains(&id)
                && scene.setting.is_place(brief.place)
                && brief.time < MOST_COUNT
                && is_point(brief.position)
                && are_tame(&[brief.facing.length(), brief.radius, progress])
        };
        let has_one = |member: &Member| {
            self.place(member.id)
                .is_some_and(|it| self.all[it].layer == u64::from(member.layer))
        };
        ensure! {
            "each is of a kind, and finite":
                self.last_id < MOST_COUNT && ascend(&self.all, |it| it.id) && self.all.iter().all(is_valid),
            "each member has its directive": self.members.is_sorted_by_key(Member::key)
                && self.rosters.is_sorted_by_key(|member| member.id)
                && self.members.iter().chain(&self.rosters).all(has_one),
        }
        Ok(())
    }

    fn place(&self, id: u64) -> Option<usize> {
        self.all
            .binary_search_by_key(&id, |directive| directive.id)
            .ok()
    }

    /// The id of the one that `object` has in hand, or zero.
    #[inline]
    fn first(&self, object: ObjectId, layer: Layer) -> u64 {
        let key = (object, layer as u32);
        let member = self.members.get(
            self.members
                .partition_point(|member| (member.object, member.layer) < key),
        );
        member
            .filter(|member| (member.object, member.layer) == key)
            .map_or(0, |member| member.id)
    }

    /// Where the members of one are in `rosters`.
    pub(crate) fn roster(&self, id: u64) -> std::ops::Range<usize> {
        self.rosters.partition_point(|member| member.id < id)
            ..self.rosters.partition_point(|member| member.id <= id)
    }

    fn add(&mut self, directive: Directive, objects: impl Iterator<Item = ObjectId>) {
        let first = self.rosters.len();
        let Directive {
            id,
            brief: Brief { rank, .. },
            ..
        } = directive;
        self.all.push(directive);
        self.rosters.extend(objects.map(|object| Member {
            object,
            id,
            layer: directive.layer as u32,
            rank,
            met: 0,
        }));
        self.rosters[first..].sort_unstable_by_key(|member| member.object);
        for member in &self.rosters[first..] {
            self.members.insert(
                self.members
                    .partition_point(|other| other.key() < member.key()),
                *member,
            );
        }
    }
}

impl<'a> View<'a> {
    /// The directive that its tree has been shown.
    #[inline]
    pub(crate) fn directive(&self, layer: Layer) -> Option<&'a Directive> {
        let squads = self.fact_context.squads;
        let id =
            Some(squads.duties[self.agent].directives[layer as usize]).filter(|&id| id != 0)?;
        Some(&squads.directives.all[squads.directives.place(id)?])
    }
}

impl AgentDefinitions {
    /// Whether the tree of the type with this number asks what it has in `layer`.
    pub fn heeds(&self, kind: usize, layer: Layer) -> bool {
        let mut read = self.reads[self.agent_types[kind].tree.0 as usize]
            .iter()
            .map(|&column| self.forest.facts()[column]);
        read.any(|fact| self.facts.origins[fact.0].1 == Origin::Directive(layer))
    }

    /// The name of each kind of directive in `layer`, and what it needs.
    pub fn directives(&self, layer: Layer) -> impl Iterator<Item = (Name, Needs)> + Clone + '_ {
        self.directives[layer as usize]
            .iter()
            .map(|kind| (kind.name, kind.rules.needs))
    }
}

/// The event that tells of the end of a directive.
pub(crate) fn ending(directive: &Directive, object: ObjectId, name: Name, reason: Reason) -> Event {
    let kinds = [
        [EventKind::OrderDone, EventKind::OrderFailed],
        [EventKind::ObjectiveDone, EventKind::ObjectiveFailed],
    ];
    let kind = kinds[directive.layer() as usize][usize::from(reason != Reason::None)];
    Event::new(kind, object, name, reason.into()).with(
        directive.brief.target,
        directive.brief.place,
        0.0,
    )
}
