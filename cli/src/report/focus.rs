//! What a report keeps in full, and how it rations the rest.

use populace::ObjectId;

/// Whether `who` is the id, the name or the type of an object.
pub(crate) fn is_called(who: &str, id: ObjectId, name: &str, type_name: &str) -> bool {
    let is_id = || who.parse() == Ok(u64::from(id)) || who == id.to_string();
    !who.is_empty()
        && (who == name
            || who == type_name
            || (who.starts_with(|c: char| c.is_ascii_digit()) && is_id()))
}

/// Reads `N` finite numbers with commas between.
pub(crate) fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let all = text.split(',').map(|word| {
        word.trim()
            .parse()
            .ok()
            .filter(|number: &f32| number.is_finite())
    });
    all.collect::<Option<Vec<_>>>()
        .and_then(|all| all.try_into().ok())
        .ok_or(format!("expected {N} numbers with commas between"))
}

fn place(text: &str) -> Result<[f32; 3], String> {
    numbers(text).and_then(|all: [f32; 3]| {
        (all[2] > 0.0)
            .then_some(all)
            .ok_or("expected a radius above zero".into())
    })
}

fn span(text: &str) -> Result<[f32; 2], String> {
    numbers(text).and_then(|all: [f32; 2]| {
        (all[0] <= all[1])
            .then_some(all)
            .ok_or("it ends before it begins".into())
    })
}

/// All of those that are given must hold.
#[derive(clap::Args, Clone, Default)]
pub(super) struct Focus {
    /// Keep all detail of the NPCs with this id, name or type; may be repeated
    #[arg(long, value_name = "WHO", requires = "report")]
    pub(super) report_npc: Vec<String>,
    /// Keep all detail within this circle, in metres with Y up
    #[arg(long, value_name = "X,Z,RADIUS", requires = "report", value_parser = place, allow_hyphen_values = true)]
    report_place: Option<[f32; 3]>,
    /// Keep all detail between these seconds
    #[arg(long, value_name = "FROM,TO", requires = "report", value_parser = span, allow_hyphen_values = true)]
    report_time: Option<[f32; 2]>,
}

impl Focus {
    pub(super) fn is_set(&self) -> bool {
        !self.report_npc.is_empty() || self.report_place.is_some() || self.report_time.is_some()
    }

    /// Whether an object could ever be in focus.
    pub(super) fn admits(&self, id: ObjectId, name: &str, type_name: &str) -> bool {
        self.is_set()
            && (self.report_npc.is_empty()
                || self
                    .report_npc
                    .iter()
                    .any(|who| is_called(who, id, name, type_name)))
    }

    /// Whether one that it admits is in focus at this place and time.
    pub(super) fn holds(&self, [x, _, z]: [f32; 3], time: i32) -> bool {
        self.report_place
            .is_none_or(|[u, v, radius]| (x - u) * (x - u) + (z - v) * (z - v) <= radius * radius)
            && self
                .report_time
                .is_none_or(|[from, to]| (from..=to).contains(&(time as f32 / 1e3)))
    }
}

/// An allowance that is spread over a run. What is in focus is not charged to it.
pub(super) struct Ration {
    whole: f64,
    allowed: f64,
    spent: f64,
    spent_before: f64,
    allowed_before: f64,
    /// What intervals are multiplied by now, and the most that this has been.
    stretch: f32,
    pub(super) widest: f32,
    pub(super) refused: u64,
}

impl Ration {
    /// This share is there from the start, and the rest comes evenly.
    const ADVANCE: f64 = 0.3;

    pub(super) fn new(whole: f64) -> Self {
        let allowed = whole * Self::ADVANCE;
        Self {
            whole,
            allowed,
            spent: 0.0,
            spent_before: 0.0,
            allowed_before: allowed,
            stretch: 1.0,
            widest: 1.0,
            refused: 0,
        }
    }

    /// Takes in what share of the run is over, and fits the intervals to that.
    pub(super) fn review(&mut self, progress: f64) {
        self.allowed = self.whole * (Self::ADVANCE + (1.0 - Self::ADVANCE) * progress);
        let is_gaining =
            self.spent - self.spent_before > 0.8 * (self.allowed - self.allowed_before);
        self.stretch = match (self.spent > self.allowed, is_gaining) {
            (true, true) => (self.stretch * 1.4).min(600.0),
            (true, false) => self.stretch,
            (false, _) => (self.stretch / 1.2).max(1.0),
        };
        self.spent_before = self.spent;
        self.allowed_before = self.allowed;
        self.widest = self.widest.max(self.stretch);
    }

    pub(super) fn spend(&mut self, amount: usize) {
        self.spent += amount as f64;
    }

    /// Whether anything is left for now. A no is counted.
    pub(super) fn grants(&mut self) -> bool {
        self.refused += u64::from(self.spent > self.allowed);
        self.spent <= self.allowed
    }

    pub(super) fn stretched(&self, interval: i32) -> i32 {
        (interval as f32 * self.stretch) as i32
    }
}
