//! The two clocks: seconds of play, and the game's time of day.

use bytemuck::{Pod, Zeroable};
use schemars::JsonSchema;
use serde::Deserialize;

/// A moment or a span on either clock, in nanoseconds. Whole numbers keep timers exact however long a world runs.
pub type Time = u64;

/// One second.
pub const SECOND: Time = 1_000_000_000;
const HOUR: Time = 3600 * SECOND;
/// One day on the game clock.
pub const DAY: Time = 24 * HOUR;

/// How far each clock can run. Frights count eighths of a second of play in 32 bits, and the game clock leaves room for
/// a year more.
const LAST_PLAY: Time = 16 * 365 * DAY;
const LAST_GAME: Time = 580 * 365 * DAY;
/// A span that outlasts any play, and can still be added to a moment of it.
const AGES: Time = 1 << 61;

/// `time` in seconds.
#[inline]
pub fn seconds(time: Time) -> f32 {
    (time as f64 * 1e-9) as f32
}

/// `seconds` as a [`Time`]. Negative values give zero.
#[inline]
pub fn nanoseconds(seconds: f32) -> Time {
    ((f64::from(seconds) * 1e9 + 0.5) as Time).min(AGES)
}

fn since_midnight(hour: f32) -> Time {
    (f64::from(hour) * HOUR as f64) as Time % DAY
}

/// Which clock a duration is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockKind {
    /// Seconds of play.
    Play,
    /// The time of day, which runs faster and which the host can set.
    Game,
}

/// Both clocks. Neither ever runs backward.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Clocks {
    /// Frames begun so far.
    pub frame: u64,
    /// The play clock.
    pub play: Time,
    /// The length of this frame on the play clock.
    pub step: Time,
    /// The game clock. Its zero is a midnight.
    pub game: Time,
    /// Game seconds in a second of play.
    pub game_speed: f64,
}

impl Clocks {
    /// Clocks at `hour` of the first day, for a day that lasts `day` on the play clock.
    pub fn new(hour: f32, day: Time) -> Self {
        let mut clocks = Self {
            game: since_midnight(hour),
            ..Self::zeroed()
        };
        clocks.set_day(day);
        clocks
    }

    /// Makes a day last `day` on the play clock from now on.
    pub fn set_day(&mut self, day: Time) {
        self.game_speed = DAY as f64 / day as f64;
    }

    /// Begins a frame that lasts `seconds`.
    pub fn advance(&mut self, seconds: f32) {
        self.frame += 1;
        self.pass(nanoseconds(seconds));
    }

    /// Lets some time pass on the play clock, in no frame.
    pub fn pass(&mut self, step: Time) {
        self.step = step;
        self.play = self.play.saturating_add(self.step);
        self.game = self
            .game
            .saturating_add((self.step as f64 * self.game_speed) as Time);
    }

    /// Whether neither clock has run past its end, and a day lasts from a second to 32 years.
    pub fn is_valid(&self) -> bool {
        self.frame < crate::storage::validity::MOST_COUNT
            && self.step <= self.play
            && self.play <= LAST_PLAY
            && self.game <= LAST_GAME
            && (8e-5..=86_400.0).contains(&self.game_speed)
    }

    /// The time of day, from 0 up to 24.
    pub fn hour(&self) -> f32 {
        ((self.game % DAY) as f64 / HOUR as f64) as f32 % 24.0
    }

    /// Moves the game clock forward to the next time that it is `hour`. A host that keeps the time itself sets it
    /// in every frame, so an hour that is less than a game minute behind is taken as now, and not as tomorrow.
    pub fn set_hour(&mut self, hour: f32) {
        let ahead = (since_midnight(hour) + DAY - self.game % DAY) % DAY;
        if ahead < DAY - 60 * SECOND {
            self.game = self.game.saturating_add(ahead);
        }
    }

    /// The next time on the game clock at which it is `hour`.
    pub fn next(&self, hour: f32) -> Time {
        self.game
            .saturating_add(DAY - (self.game % DAY + DAY - since_midnight(hour)) % DAY)
    }

    /// The time on `clock`.
    #[inline]
    pub fn now(&self, clock: ClockKind) -> Time {
        self.ago(clock, 0)
    }

    /// The time on `clock` as it was `play` ago on the play clock.
    #[inline]
    pub fn ago(&self, clock: ClockKind, play: Time) -> Time {
        match clock {
            ClockKind::Play => self.play.saturating_sub(play),
            ClockKind::Game => self
                .game
                .saturating_sub((play as f64 * self.game_speed) as Time),
        }
    }

    /// How long `span` on `clock` takes on the play clock, at the present speed.
    pub fn in_play(&self, clock: ClockKind, span: Time) -> Time {
        match clock {
            ClockKind::Play => span,
            ClockKind::Game => ((span as f64 / self.game_speed) as Time).min(AGES),
        }
    }
}

/// A span of time in content: `"2.5 s"` and `"3 min"` are on the play clock, and `"8 game hours"` on the game's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(!try_from, with = "String", inline, title = "duration", description = "")]
#[schemars(example = &"2.5 s", example = &"3 min", example = &"8 game hours")]
pub struct Duration {
    /// The clock that measures it.
    pub clock: ClockKind,
    /// Its length on that clock.
    pub length: Time,
}

impl TryFrom<toml::Value> for Duration {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        const HELP: &str = r#"write it like "2.5 s" or "3 min" for play time, or "8 game hours" for the time of day"#;
        let text = value
            .as_str()
            .ok_or_else(|| format!("a duration needs a unit and a clock: {HELP}"))?
            .trim();
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let number: f64 = number
            .trim()
            .parse()
            .map_err(|_| format!("`{}` is not a number: {HELP}", number.trim()))?;
        let (clock, unit) = unit
            .strip_prefix("game")
            .map_or((ClockKind::Play, unit), |rest| (ClockKind::Game, rest));
        let unit = match unit.trim() {
            "ms" => SECOND / 1000,
            "s" | "second" | "seconds" => SECOND,
            "min" | "minute" | "minutes" => 60 * SECOND,
            "h" | "hour" | "hours" => HOUR,
            "day" | "days" => DAY,
            _ => return Err(format!("`{text}` has no known unit: {HELP}")),
        };
        let length = (number * unit as f64).round();
        if !(1.0..=(365 * DAY) as f64).contains(&length) {
            return Err(format!(
                "`{text}` is out of range: a duration is above zero and at most 365 days"
            ));
        }
        Ok(Self {
            clock,
            length: length as Time,
        })
    }
}

/// A [`Duration`] that only makes sense on the play clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "Duration")]
#[schemars(!try_from, with = "Duration", inline, description = "")]
#[schemars(extend("examples" = ["2.5 s", "3 min"]))]
pub struct PlayDuration(pub Time);

impl TryFrom<Duration> for PlayDuration {
    type Error = &'static str;

    fn try_from(duration: Duration) -> Result<Self, Self::Error> {
        match duration.clock {
            ClockKind::Play => Ok(Self(duration.length)),
            ClockKind::Game => Err(r#"this duration must be in play time, such as "15 s""#),
        }
    }
}
