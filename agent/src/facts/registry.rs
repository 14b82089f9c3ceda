//! The facts that content can name, and where their values come from.

use populace_core::{Condition, FactId, FactNames, FactType, Name, Names, Renamed};
use populace_meta::{Control, MOST_ITEMS, Property, Rules};
use populace_planner::Score;

use crate::directive::Layer;
use crate::facts::subject::Subject;
use crate::{AlertLevel, Script};

/// Where the value of a fact comes from. A number about what is not there is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    TargetKnown,
    TargetVisible,
    TargetDistance,
    TargetUnseenSeconds,
    TargetInCover,
    TargetThreat,
    Alertness,
    Alert,
    AlertSeconds,
    Script,
    InterestDistance,
    InterestSeconds,
    InHazard,
    InCover,
    Moving,
    Mounted,
    Mood,
    Hour,
    TargetSeenSeconds,
    TargetReachable,
    TargetMounted,
    HealthShare,
    Acting,
    Driving,
    Driven,
    FreeSeats,
    Role,
    ArcHeight,
    Controlled,
    PartyInCombat,
    PartyProvoked,
    Flying,
    InTether,
    TargetInTether,
    TetherReachable,
    TargetBearing,
    TargetHealthShare,
    /// A place in `FactRegistry::counts`.
    Count(usize),
    /// Each of these is about a subject.
    Known(Subject),
    Distance(Subject),
    HealthShareOf(Subject),
    /// Each of these is about the directive that it has been shown.
    Directive(Layer),
    Inside(Layer),
    Progress(Layer),
    Worker(Layer),
    /// A place in `FactRegistry::products`.
    Product(usize),
    Written(Property),
    OfTarget(Property),
    /// A place in `FactRegistry::conditions`.
    Derived(usize),
    /// Each of these is about the last stimulus of a kind.
    Sensed(usize),
    SensedSeconds(usize),
    SensedDistance(usize),
    SensedBearing(usize),
    SensedParameter(usize, usize),
    /// Each of these is about the allies who have announced a goal.
    Allies(usize),
    AlliesArrival(usize),
}

impl Origin {
    /// The facts about a subject, each with its form.
    pub(crate) fn about(subject: Subject) -> [(&'static str, FactType, Self); 3] {
        [
            ("SUBJECT.known", FactType::Flag, Self::Known(subject)),
            (
                "SUBJECT.distance",
                FactType::Number,
                Self::Distance(subject),
            ),
            (
                "SUBJECT.health_share",
                FactType::Number,
                Self::HealthShareOf(subject),
            ),
        ]
    }
}

/// The facts that are built in, each with its meaning. `moods` are the words of `local_mood`.
pub(crate) fn built_in(moods: Vec<String>) -> Vec<(&'static str, FactType, Origin, &'static str)> {
    use FactType::{Choice, Flag, Number};
    vec![
        (
            "target.known",
            Flag,
            Origin::TargetKnown,
            "Whether it has a target",
        ),
        (
            "target.visible",
            Flag,
            Origin::TargetVisible,
            "Whether it sees that now",
        ),
        (
            "target.distance",
            Number,
            Origin::TargetDistance,
            "To where it last knew the target to be",
        ),
        (
            "target.unseen_seconds",
            Number,
            Origin::TargetUnseenSeconds,
            "Since it last saw the target itself, or first learnt of it",
        ),
        (
            "in_cover",
            Flag,
            Origin::InCover,
            "Whether it has reached a cover that is not in the open",
        ),
        (
            "moving",
            Flag,
            Origin::Moving,
            "Whether it has somewhere to go",
        ),
        (
            "hour",
            Number,
            Origin::Hour,
            "The time of day, from 0 up to 24",
        ),
        (
            "health",
            Number,
            Origin::Written(Property::Health),
            "What was last written. At zero it is dead: it does nothing, and is nobody's target",
        ),
        (
            "target.health",
            Number,
            Origin::OfTarget(Property::Health),
            "Its target's health",
        ),
        (
            "unseen",
            Flag,
            Origin::Written(Property::Flag(Control::UNSEEN)),
            "The host can write this, so that it thinks less often",
        ),
        (
            "in_low_cover",
            Flag,
            Origin::Written(Property::Flag(Control::IN_LOW_COVER)),
            "The host can write this of a player who is down behind low cover",
        ),
        (
            "target.in_cover",
            Flag,
            Origin::TargetInCover,
            "Whether its target was in cover when last seen",
        ),
        (
            "target.threat",
            Number,
            Origin::TargetThreat,
            "Its target's threat",
        ),
        ("alertness", Number, Origin::Alertness, "From 0 to 100"),
        (
            "alert",
            Choice(
                AlertLevel::ALL
                    .iter()
                    .map(|level| level.name().into())
                    .collect(),
            ),
            Origin::Alert,
            "The level that this has led to",
        ),
        (
            "alert.seconds",
            Number,
            Origin::AlertSeconds,
            "How long it has had that level",
        ),
        (
            "alert.script",
            Choice(
                Script::ALL
                    .iter()
                    .map(|script| script.name().into())
                    .collect(),
            ),
            Origin::Script,
            "The level that a post holds it at. Test it to skip an entry reaction",
        ),
        (
            "interest.distance",
            Number,
            Origin::InterestDistance,
            "To its point of interest",
        ),
        (
            "interest.seconds",
            Number,
            Origin::InterestSeconds,
            "Since that last moved by over 4 m",
        ),
        (
            "in_hazard",
            Flag,
            Origin::InHazard,
            "Whether it stands in a hazard",
        ),
        (
            "level",
            Number,
            Origin::Written(Property::Level),
            "A whole number from 1, which the host can write",
        ),
        (
            "target.level",
            Number,
            Origin::OfTarget(Property::Level),
            "Its target's level",
        ),
        (
            "mounted",
            Flag,
            Origin::Mounted,
            "Whether it is on another object",
        ),
        (
            "local_mood",
            Choice(moods),
            Origin::Mood,
            "The mood where it is, or `none`",
        ),
        (
            "target.seen_seconds",
            Number,
            Origin::TargetSeenSeconds,
            "How long it has had its target in sight",
        ),
        (
            "target.reachable",
            Flag,
            Origin::TargetReachable,
            "Whether it has a way to its target that no hazard has just barred",
        ),
        (
            "target.mounted",
            Flag,
            Origin::TargetMounted,
            "Whether its target is on another object",
        ),
        (
            "target.health_share",
            Number,
            Origin::TargetHealthShare,
            "The same as `health_share`, of its target",
        ),
        (
            "health_share",
            Number,
            Origin::HealthShare,
            "Its health over what its type starts with",
        ),
        ("acting", Flag, Origin::Acting, "Whether it plays an action"),
        (
            "driving",
            Flag,
            Origin::Driving,
            "Whether it drives what it is on",
        ),
        ("driven", Flag, Origin::Driven, "Whether anyone does"),
        (
            "free_seats",
            Number,
            Origin::FreeSeats,
            "How many more it can carry",
        ),
        (
            "arc.height",
            Number,
            Origin::ArcHeight,
            "What its last `find_arc` found",
        ),
        (
            "controlled",
            Flag,
            Origin::Controlled,
            "Whether a player controls it",
        ),
        (
            "party.in_combat",
            Flag,
            Origin::PartyInCombat,
            "Whether anyone targets its party",
        ),
        (
            "party.provoked",
            Flag,
            Origin::PartyProvoked,
            "Whether its party has dealt or taken damage",
        ),
        ("flying", Flag, Origin::Flying, "Whether it is in the air"),
        (
            "in_tether",
            Flag,
            Origin::InTether,
            "Whether it is inside its tether. With no tether it is",
        ),
        (
            "target.in_tether",
            Flag,
            Origin::TargetInTether,
            "The same of its target",
        ),
        (
            "tether.reachable",
            Flag,
            Origin::TetherReachable,
            "Whether it has a route to the middle of its tether. With no tether it has",
        ),
        (
            "target.bearing",
            Number,
            Origin::TargetBearing,
            "The degrees from its facing to its target, which are above zero to the right",
        ),
    ]
}

/// The facts that follow from what content declares, each with its meaning.
pub(crate) const FAMILIES: [[&str; 2]; 11] = [
    ["inventory.ITEM", "How many of that item it has"],
    [
        "target.FACT",
        "Its target's value of a fact or a motive that content declares",
    ],
    [
        "SUBJECT.known, SUBJECT.distance, SUBJECT.health_share",
        "Whether it has that subject, how far off that is, and how well",
    ],
    [
        "STIMULUS.sensed",
        "Whether it has sensed one, within the `memory` of that kind",
    ],
    [
        "STIMULUS.seconds, STIMULUS.distance, STIMULUS.bearing, STIMULUS.PARAMETER",
        "Of the last one, meanwhile",
    ],
    [
        "allies.GOAL, allies.GOAL.arrival",
        "How many allies have announced that goal, and the seconds until the first arrives",
    ],
    ["role", "Its role in a disturbance, or `none`"],
    [
        "order, objective",
        "The kind that it has in hand, or `none`",
    ],
    [
        "order.inside, objective.inside",
        "Whether it is within the radius of that",
    ],
    [
        "order.progress, objective.progress",
        "The share of that which `finish` tasks have done",
    ],
    [
        "order.worker, objective.worker",
        "Whether it is the member who works on that",
    ],
];

/// Every fact: those that are built in, and those that follow from content.
#[derive(Default)]
pub struct FactRegistry {
    pub(crate) words: Vec<(String, FactType)>,
    pub(crate) origins: Vec<(Name, Origin)>,
    pub(crate) conditions: Vec<Condition>,
    pub(crate) products: Vec<Score>,
    /// Each counts the hostiles that are known within so many metres of the target, or else of the NPC.
    pub(crate) counts: Vec<(f32, bool)>,
    /// For the index of each name, its fact.
    by_name: Vec<Option<FactId>>,
}

impl FactRegistry {
    pub(crate) const TARGET_VISIBLE: FactId = FactId(1);
    pub(crate) const TARGET_DISTANCE: FactId = FactId(2);
    pub(crate) const IN_COVER: FactId = FactId(4);

    /// The facts that are built in, and one for each item.
    pub(crate) fn new(rules: &Rules, names: &mut Names, renamed: &Renamed) -> Self {
        let mut all = Self::default();
        let moods = ["none"]
            .into_iter()
            .chain(rules.moods.iter().map(|mood| names.text(mood.name)))
            .map(Into::into)
            .collect();
        for (text, kind, origin, _) in built_in(moods) {
            all.add(names, &renamed.fact(text, &[]), kind, origin);
        }
        for (text, subject, _) in Subject::BUILT_IN.into_iter().skip(2) {
            for (form, kind, origin) in Origin::about(subject) {
                all.add(
                    names,
                    &renamed.fact(form, &[renamed.get("subjects", text)]),
                    kind,
                    origin,
                );
            }
        }
        for layer in Layer::ALL {
            for (text, kind, origin) in [
                ("inside", FactType::Flag, Origin::Inside(layer)),
                ("progress", FactType::Number, Origin::Progress(layer)),
                ("worker", FactType::Flag, Origin::Worker(layer)),
            ] {
                all.add(
                    names,
                    &renamed.fact(&format!("{}.{text}", layer.name()), &[]),
                    kind,
                    origin,
                );
            }
        }
        for (&name, item) in rules.items.iter().zip(0..) {
            let text = renamed.fact("inventory.ITEM", &[names.text(name)]);
            all.add(
                names,
                &text,
                FactType::Count(MOST_ITEMS),
                Origin::Written(Property::Item(item)),
            );
        }
        all
    }

    /// Adds a fact, unless there is one of that name. Returns whether it did.
    pub(crate) fn add(
        &mut self,
        names: &mut Names,
        text: &str,
        kind: FactType,
        origin: Origin,
    ) -> bool {
        let name = names.intern(text);
        self.by_name
            .resize(self.by_name.len().max(name.index() + 1), None);
        let is_new = self.by_name[name.index()].is_none();
        if is_new {
            self.by_name[name.index()] = Some(FactId(self.words.len()));
            self.words.push((text.into(), kind));
            self.origins.push((name, origin));
        }
        is_new
    }

    /// Each fact's name and type, for compiling conditions.
    pub fn words(&self) -> &FactNames {
        &self.words
    }

    /// The fact with this name.
    #[inline]
    pub fn find(&self, name: Name) -> Option<FactId> {
        *self.by_name.get(name.index())?
    }

    /// Whether the value of `fact` depends on the threat of a target.
    pub fn reads_threat(&self, fact: FactId) -> bool {
        match self.origins[fact.0].1 {
            Origin::Derived(condition) => self.conditions[condition]
                .facts()
                .any(|fact| self.reads_threat(fact)),
            Origin::Product(product) => self.products[product]
                .facts()
                .any(|fact| self.reads_threat(fact)),
            origin => origin == Origin::TargetThreat,
        }
    }

    /// Where `fact` is kept, if it can be written.
    #[inline]
    pub fn property(&self, fact: FactId) -> Option<Property> {
        if let Origin::Written(property) = self.origins[fact.0].1 {
            Some(property)
        } else {
            None
        }
    }
}
