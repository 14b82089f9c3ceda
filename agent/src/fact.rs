//! The facts that content can name, and where their values come from.

use populace_core::{Condition, FactId, FactNames, FactType, Jobs, Name, Names, ObjectId, Rows, flat, seconds};
use populace_meta::{Control, MOST_ITEMS, Population, Property, Rules};
use populace_planner::Score;
use populace_planner::tree::Status;

use crate::alert::Alert;
use crate::brains::GRAIN;
use crate::contact::Contact;
use crate::directive::Layer;
use crate::plan::Announcement;
use crate::squad::Squads;
use crate::stimulus::Memory;
use crate::subject::Subject;
use crate::task::{TaskKind, Tasks};
use crate::volume::Sort;
use crate::{Agents, AlertLevel, Posting, Scene, Script, Volumes};

/// An NPC that holds a cover is in it within this many metres.
const AT_COVER: f32 = 1.0;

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
    TargetBearing,
    TargetHealthShare,
    /// A place in `Catalogue::counts`.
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
    /// A place in `Catalogue::products`.
    Product(usize),
    Written(Property),
    OfTarget(Property),
    /// A place in `Catalogue::conditions`.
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
    /// The facts about the subject with this `name`.
    pub(crate) fn about(name: &str, subject: Subject) -> [(String, FactType, Self); 3] {
        [
            (format!("{name}.known"), FactType::Flag, Self::Known(subject)),
            (format!("{name}.distance"), FactType::Number, Self::Distance(subject)),
            (format!("{name}.health_share"), FactType::Number, Self::HealthShareOf(subject)),
        ]
    }
}

/// Every fact: those that are built in, and those that follow from content.
#[derive(Default)]
pub struct Catalogue {
    pub(crate) words: Vec<(String, FactType)>,
    pub(crate) origins: Vec<(Name, Origin)>,
    pub(crate) conditions: Vec<Condition>,
    pub(crate) products: Vec<Score>,
    /// Each counts the hostiles that are known within so many metres of the target, or else of the NPC.
    pub(crate) counts: Vec<(f32, bool)>,
    /// For the index of each name, its fact.
    by_name: Vec<Option<FactId>>,
}

impl Catalogue {
    pub(crate) const TARGET_VISIBLE: FactId = FactId(1);
    pub(crate) const TARGET_DISTANCE: FactId = FactId(2);
    pub(crate) const IN_COVER: FactId = FactId(4);

    /// The facts that are built in, and one for each item.
    pub(crate) fn new(rules: &Rules, names: &mut Names) -> Self {
        let mut all = Self::default();
        let moods =
            ["none"].into_iter().chain(rules.moods.iter().map(|mood| names.text(mood.name))).map(Into::into).collect();
        for (text, kind, origin) in [
            ("target.known", FactType::Flag, Origin::TargetKnown),
            ("target.visible", FactType::Flag, Origin::TargetVisible),
            ("target.distance", FactType::Number, Origin::TargetDistance),
            ("target.unseen_seconds", FactType::Number, Origin::TargetUnseenSeconds),
            ("in_cover", FactType::Flag, Origin::InCover),
            ("moving", FactType::Flag, Origin::Moving),
            ("hour", FactType::Number, Origin::Hour),
            ("health", FactType::Number, Origin::Written(Property::Health)),
            ("target.health", FactType::Number, Origin::OfTarget(Property::Health)),
            ("unseen", FactType::Flag, Origin::Written(Property::Flag(Control::UNSEEN))),
            ("in_low_cover", FactType::Flag, Origin::Written(Property::Flag(Control::IN_LOW_COVER))),
            ("target.in_cover", FactType::Flag, Origin::TargetInCover),
            ("target.threat", FactType::Number, Origin::TargetThreat),
            ("alertness", FactType::Number, Origin::Alertness),
            (
                "alert",
                FactType::Choice(AlertLevel::ALL.iter().map(|level| level.name().into()).collect()),
                Origin::Alert,
            ),
            ("alert.seconds", FactType::Number, Origin::AlertSeconds),
            (
                "alert.script",
                FactType::Choice(Script::ALL.iter().map(|script| script.name().into()).collect()),
                Origin::Script,
            ),
            ("interest.distance", FactType::Number, Origin::InterestDistance),
            ("interest.seconds", FactType::Number, Origin::InterestSeconds),
            ("in_hazard", FactType::Flag, Origin::InHazard),
            ("level", FactType::Number, Origin::Written(Property::Level)),
            ("target.level", FactType::Number, Origin::OfTarget(Property::Level)),
            ("mounted", FactType::Flag, Origin::Mounted),
            ("local_mood", FactType::Choice(moods), Origin::Mood),
            ("target.seen_seconds", FactType::Number, Origin::TargetSeenSeconds),
            ("target.reachable", FactType::Flag, Origin::TargetReachable),
            ("target.mounted", FactType::Flag, Origin::TargetMounted),
            ("target.health_share", FactType::Number, Origin::TargetHealthShare),
            ("health_share", FactType::Number, Origin::HealthShare),
            ("acting", FactType::Flag, Origin::Acting),
            ("driving", FactType::Flag, Origin::Driving),
            ("driven", FactType::Flag, Origin::Driven),
            ("free_seats", FactType::Number, Origin::FreeSeats),
            ("arc.height", FactType::Number, Origin::ArcHeight),
            ("controlled", FactType::Flag, Origin::Controlled),
            ("party.in_combat", FactType::Flag, Origin::PartyInCombat),
            ("party.provoked", FactType::Flag, Origin::PartyProvoked),
            ("flying", FactType::Flag, Origin::Flying),
            ("in_tether", FactType::Flag, Origin::InTether),
            ("target.in_tether", FactType::Flag, Origin::TargetInTether),
            ("target.bearing", FactType::Number, Origin::TargetBearing),
        ] {
            all.add(names, text, kind, origin);
        }
        for (text, subject) in Subject::BUILT_IN.into_iter().skip(2) {
            for (text, kind, origin) in Origin::about(text, subject) {
                all.add(names, &text, kind, origin);
            }
        }
        for layer in Layer::ALL {
            for (text, kind, origin) in [
                ("inside", FactType::Flag, Origin::Inside(layer)),
                ("progress", FactType::Number, Origin::Progress(layer)),
                ("worker", FactType::Flag, Origin::Worker(layer)),
            ] {
                all.add(names, &format!("{}.{text}", layer.name()), kind, origin);
            }
        }
        for (&name, item) in rules.items.iter().zip(0..) {
            let text = format!("inventory.{}", names.text(name));
            all.add(names, &text, FactType::Count(MOST_ITEMS), Origin::Written(Property::Item(item)));
        }
        all
    }

    /// Adds a fact, unless there is one of that name. Returns whether it did.
    pub(crate) fn add(&mut self, names: &mut Names, text: &str, kind: FactType, origin: Origin) -> bool {
        let name = names.intern(text);
        self.by_name.resize(self.by_name.len().max(name.index() + 1), None);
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
            Origin::Derived(condition) => self.conditions[condition].facts().any(|fact| self.reads_threat(fact)),
            Origin::Product(product) => self.products[product].facts().any(|fact| self.reads_threat(fact)),
            origin => origin == Origin::TargetThreat,
        }
    }

    /// Where `fact` is kept, if it can be written.
    #[inline]
    pub fn property(&self, fact: FactId) -> Option<Property> {
        if let Origin::Written(property) = self.origins[fact.0].1 { Some(property) } else { None }
    }
}

/// What the facts of all NPCs are read from.
#[derive(Clone, Copy)]
pub(crate) struct Outlook<'a> {
    pub(crate) scene: &'a Scene<'a>,
    pub(crate) population: &'a Population,
    pub(crate) memories: &'a Rows<Memory>,
    pub(crate) announcements: &'a [Announcement],
    pub(crate) volumes: &'a Volumes,
    pub(crate) squads: &'a Squads,
}

/// One NPC's facts, against one target or none.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) outlook: &'a Outlook<'a>,
    pub(crate) seat: usize,
    pub(crate) row: usize,
    pub(crate) tasks: &'a Tasks,
    pub(crate) alert: &'a Alert,
    pub(crate) post: &'a Posting,
    pub(crate) contacts: &'a [Contact],
    pub(crate) target: Option<&'a Contact>,
}

impl View<'_> {
    #[inline]
    pub(crate) fn position(&self) -> glam::Vec3 {
        self.outlook.population.objects.position(self.row)
    }

    #[inline]
    pub(crate) fn target_id(&self) -> ObjectId {
        self.target.map_or(ObjectId::NULL, |target| target.object)
    }

    #[inline]
    pub(crate) fn sort(&self) -> Sort {
        self.outlook.scene.sort(&self.outlook.population.objects, self.row)
    }

    /// The degrees from its facing to `place`, which are above zero to the right.
    fn bearing(&self, place: glam::Vec3) -> f32 {
        let (facing, way) = (flat(self.outlook.population.objects.facing[self.row]), flat(place - self.position()));
        libm::atan2f(facing.perp_dot(way), facing.dot(way)).to_degrees()
    }

    /// The number of the mood that bears on it.
    #[inline]
    pub(crate) fn mood(&self) -> Option<usize> {
        self.outlook
            .population
            .mood_at(self.outlook.scene.setting.rules, self.row, self.position())
            .map(|ambience| ambience.mood)
    }

    /// Whether the target, the subject or the stimulus that a fact is about is there, if it is about any.
    pub(crate) fn has_subject_of(&self, origin: Origin) -> bool {
        let Outlook { scene, memories, .. } = self.outlook;
        match origin {
            Origin::OfTarget(_) => self.target.is_some(),
            Origin::Known(subject) | Origin::Distance(subject) | Origin::HealthShareOf(subject) => {
                self.locate(subject).is_some()
            }
            Origin::Inside(layer) | Origin::Progress(layer) | Origin::Worker(layer) => self.directive(layer).is_some(),
            Origin::Sensed(kind)
            | Origin::SensedSeconds(kind)
            | Origin::SensedBearing(kind)
            | Origin::SensedDistance(kind)
            | Origin::SensedParameter(kind, _) => {
                memories[self.seat][kind].if_fresh(&scene.library.stimuli[kind], scene.now()).is_some()
            }
            _ => true,
        }
    }

    pub(crate) fn holds(&self, condition: &Condition) -> bool {
        condition.holds(|fact| self.value(fact))
    }

    #[inline]
    pub(crate) fn value(&self, fact: FactId) -> f32 {
        let Outlook { scene, population, memories, squads, .. } = *self.outlook;
        let (facts, target, none) = (&scene.library.facts, self.target, f32::INFINITY);
        let sensed = |kind: usize| memories[self.seat][kind].if_fresh(&scene.library.stimuli[kind], scene.now());
        let health_share =
            |row: usize| population.objects.health[row] / population.lifestyle(scene.setting.rules, row).health;
        let is_mounted = |row: usize| !population.objects.riding[row].parent.is_null();
        match facts.origins[fact.0].1 {
            Origin::TargetKnown => target.is_some().into(),
            Origin::TargetVisible => target.is_some_and(|target| target.visible == 1).into(),
            Origin::TargetDistance => target.map_or(none, |target| target.position.distance(self.position())),
            Origin::TargetUnseenSeconds => {
                target.map_or(
                    none,
                    |target| if target.visible == 1 { 0.0 } else { seconds(scene.now() - target.sighted_at) },
                )
            }
            Origin::InCover => {
                let mut held = self
                    .tasks
                    .iter()
                    .filter(|task| task.status == Status::DONE)
                    .filter_map(|task| scene.cover_of(task));
                held.any(|cover| {
                    cover.height != populace_tactics::CoverHeight::Open
                        && flat(cover.position - self.position()).length() < AT_COVER
                })
                .into()
            }
            Origin::TargetInCover => target.is_some_and(|target| target.in_cover == 1).into(),
            Origin::TargetThreat => self.threat(),
            Origin::Alertness => self.alert.value,
            Origin::Alert => self.alert.level() as u32 as f32,
            Origin::AlertSeconds => seconds(scene.now() - self.alert.since),
            Origin::Script => self.post.script() as u32 as f32,
            Origin::InterestDistance => self.alert.interest().map_or(none, |place| place.distance(self.position())),
            Origin::InterestSeconds => {
                self.alert.interest().map_or(none, |_| seconds(scene.now() - self.alert.moved_at))
            }
            Origin::InHazard => self.hazard().is_some().into(),
            Origin::Moving => population.objects.journey[self.row].is_moving().into(),
            Origin::Mounted => is_mounted(self.row).into(),
            Origin::Mood => self.mood().map_or(0.0, |mood| mood as f32 + 1.0),
            Origin::Hour => scene.setting.clocks.hour(),
            Origin::TargetSeenSeconds => target.map_or(0.0, |target| target.steady),
            Origin::TargetReachable => {
                target.is_none_or(|target| target.object != squads.duties[self.seat].unreachable).into()
            }
            Origin::TargetMounted => population.ids.row(self.target_id()).is_some_and(is_mounted).into(),
            Origin::HealthShare => health_share(self.row),
            Origin::Acting => self.tasks.iter().any(|task| matches!(scene.library.kind(task), TaskKind::Act(_))).into(),
            Origin::Driving => population.objects.riding[self.row].drives().into(),
            Origin::Driven => (population.objects.mover(self.row) != population.objects.root(self.row)).into(),
            Origin::FreeSeats => population.free_seats(&scene.setting, self.row) as f32,
            Origin::Role => {
                let own = squads.duties[self.seat].role;
                scene.library.roles.iter().find(|role| role.name == own).map_or(0.0, |role| role.word)
            }
            Origin::ArcHeight => squads.duties[self.seat].arc,
            Origin::Controlled => squads.duties[self.seat].allegiance.standing.is_player as f32,
            Origin::PartyInCombat => squads.duties[self.seat].allegiance.is_in_combat.into(),
            Origin::PartyProvoked => squads.duties[self.seat].allegiance.is_provoked.into(),
            Origin::Flying => {
                let hovers = self.tasks.iter().any(|task| matches!(scene.library.kind(task), TaskKind::Hover));
                (hovers || population.objects.journey[self.row].is_flying()).into()
            }
            Origin::InTether => self.tether().is_none_or(|tether| tether.holds(self.position())).into(),
            Origin::TargetInTether => {
                target.is_some_and(|target| self.tether().is_none_or(|tether| tether.holds(target.position))).into()
            }
            Origin::TargetBearing => target.map_or(none, |target| self.bearing(target.position)),
            Origin::TargetHealthShare => population.ids.row(self.target_id()).map_or(none, health_share),
            Origin::Count(count) => {
                let (within, is_round_target) = facts.counts[count];
                let centre = if is_round_target { target.map(|target| target.position) } else { Some(self.position()) };
                let known = self.contacts.iter().filter_map(Contact::if_known);
                known.filter(|it| centre.is_some_and(|centre| it.position.distance(centre) <= within)).count() as f32
            }
            Origin::Known(subject) => self.locate(subject).is_some().into(),
            Origin::Distance(subject) => self.locate(subject).map_or(none, |spot| spot.place.distance(self.position())),
            Origin::HealthShareOf(subject) => {
                self.locate(subject).and_then(|spot| population.ids.row(spot.object)).map_or(none, health_share)
            }
            Origin::Directive(layer) => self.directive(layer).map_or(0.0, |directive| directive.number() as f32 + 1.0),
            Origin::Inside(layer) => {
                let both = self
                    .directive(layer)
                    .and_then(|it| Some((it.anchor(scene, population)?, it.radius(scene.library))));
                both.is_some_and(|(anchor, radius)| anchor.place.distance(self.position()) <= radius).into()
            }
            Origin::Progress(layer) => self.directive(layer).map_or(0.0, |directive| directive.progress),
            Origin::Worker(layer) => {
                self.directive(layer).is_some_and(|it| it.worker == population.id(self.row)).into()
            }
            Origin::Product(product) => {
                facts.products[product].parts(|fact| self.value(fact)).map(|(_, factor)| factor).product()
            }
            Origin::Written(property) => population.property(&scene.setting, self.row, property),
            Origin::OfTarget(property) => match population.ids.row(self.target_id()) {
                Some(row) => population.property(&scene.setting, row, property),
                None if facts.words[fact.0].1 == FactType::Flag => 0.0,
                None => none,
            },
            Origin::Derived(condition) => self.holds(&facts.conditions[condition]).into(),
            Origin::Sensed(kind) => sensed(kind).is_some().into(),
            Origin::SensedSeconds(kind) => sensed(kind).map_or(none, |memory| memory.age(scene.now())),
            Origin::SensedDistance(kind) => {
                sensed(kind).map_or(none, |memory| memory.position.distance(self.position()))
            }
            Origin::SensedBearing(kind) => sensed(kind).map_or(none, |memory| self.bearing(memory.position)),
            Origin::SensedParameter(kind, nth) => sensed(kind).map_or(0.0, |memory| memory.parameters[nth]),
            Origin::Allies(goal) => self.arrivals(goal).count() as f32,
            Origin::AlliesArrival(goal) => {
                self.arrivals(goal).min().map_or(none, |arrival| seconds(arrival.saturating_sub(scene.now())))
            }
        }
    }
}

impl Agents {
    #[inline]
    pub(crate) fn outlook<'a>(&'a self, scene: &'a Scene<'a>, population: &'a Population) -> Outlook<'a> {
        Outlook {
            scene,
            population,
            memories: &self.memories,
            announcements: &self.announcements,
            volumes: &self.volumes,
            squads: &self.squads,
        }
    }

    /// The value of a fact for the NPC in `seat`.
    pub fn fact(&self, scene: &Scene<'_>, population: &Population, seat: usize, fact: FactId) -> f32 {
        self.brains.view(&self.outlook(scene, population), seat).value(fact)
    }

    /// Brings up to date what the trees of this frame's thinkers read, and then their tests.
    pub fn update_facts(&mut self, scene: &Scene<'_>, population: &Population, jobs: &mut Jobs) {
        let Self { brains, thinkers, readers, truths, memories, announcements, volumes, squads, .. } = self;
        let (outlook, forest) =
            (&Outlook { scene, population, memories, announcements, volumes, squads }, &scene.library.forest);
        // The columns that a seat's tree does not read stay at zero.
        let reads = |seat: u32| {
            &scene.library.reads[scene.mind(&population.objects, brains.object[seat as usize].index()).tree.0 as usize]
        };
        readers.clear();
        readers.extend(thinkers.iter().filter(|&&seat| !reads(seat).is_empty()));
        let per_job = if readers.len() > GRAIN { 1 } else { usize::MAX };
        let runs = truths.facts.columns().chunks_mut(per_job).zip(forest.facts().chunks(per_job)).enumerate();
        jobs.for_each(c"facts", runs, |(job, (columns, facts)), _| {
            for &seat in &*readers {
                let (view, reads) = (brains.view(outlook, seat as usize), reads(seat).iter().skip(job));
                for ((column, &fact), _) in columns.iter_mut().zip(facts).zip(reads).filter(|(_, is_read)| **is_read) {
                    column[seat as usize] = view.value(fact);
                }
            }
        });
        truths.update(scene.setting.simd, forest, thinkers.last().map_or(0, |&seat| seat as usize + 1));
    }
}
