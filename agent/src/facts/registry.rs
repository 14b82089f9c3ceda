//! The facts that content can name, and where their values come from.

use populace_core::{Condition, FactId, FactNames, FactType, Name, Names, Renamed};
use populace_meta::{MOST_ITEMS, Property, Rules};
use populace_planner::Score;

use crate::directive::Layer;
use crate::facts::built_in::BUILT_IN;
use crate::facts::subject::Subject;

/// Where the value of a fact comes from. A number about what is not there is infinite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A place in [`BUILT_IN`].
    BuiltIn(usize),
    TargetThreat,
    Role,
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
        let moods: Vec<_> = ["none"]
            .into_iter()
            .chain(rules.moods.iter().map(|mood| names.text(mood.name)))
            .map(Into::into)
            .collect();
        for (place, fact) in BUILT_IN.iter().enumerate() {
            all.add(
                names,
                &renamed.fact(fact.name, &[]),
                fact.fact_type(&moods),
                fact.origin(place),
            );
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
