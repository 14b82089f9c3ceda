//! A number that depends on the situation: the utility of an option, or the cost of an action.

use populace_core::schema::{ByFact, Table};
use populace_core::{Condition, FactId, FactNames, Reader, Value, Within};

type Points = Within<-1_000_000, 1_000_000>;

/// The schema of a table of points by condition.
pub type PointsIf = Table<Points>;
/// The schema of a table of response curves by fact.
pub type Curves = ByFact<Vec<[Points; 2]>>;

/// A base, plus points for each condition that holds, plus what each response curve gives.
#[derive(Clone, Debug, Default)]
pub struct Score {
    /// What it starts from.
    pub base: f32,
    points: Vec<(Condition, f32)>,
    /// Straight lines between corners, whose first numbers ascend. A curve is level beyond its ends.
    curves: Vec<(FactId, Vec<[f32; 2]>)>,
}

/// What some of a [`Score`] comes from.
pub enum Part<'a> {
    /// A condition.
    Points(&'a Condition),
    /// The curve over a fact.
    Curve(FactId),
}

impl Score {
    /// Reads a table of `points` by condition, and one of `curves` by fact.
    pub fn load(
        reader: &mut Reader<'_>,
        base: f32,
        points: Option<&Value<'_>>,
        curves: Option<&Value<'_>>,
        facts: &FactNames,
    ) -> Self {
        let points = reader
            .entries(points)
            .into_iter()
            .filter_map(|(text, value)| {
                let condition = reader.condition(&text, facts);
                let points = reader.read::<Points>(value);
                Some((condition?, points?.0))
            });
        let points = points.collect();
        let curves = reader.by_fact(curves, facts, |reader, _, _, value| {
            let corners: Vec<Vec<Points>> = reader.read(value)?;
            let is_curve = corners.len() >= 2
                && corners.iter().all(|corner| corner.len() == 2)
                && corners.is_sorted_by(|a, b| a[0].0 < b[0].0);
            is_curve.then(|| corners.iter().map(|corner| [corner[0].0, corner[1].0]).collect()).or_else(|| {
                reader.fail(
                    value.span(),
                    "expected two or more corners whose first numbers rise, such as [[0, 10], [20, 0]]",
                )
            })
        });
        Self {
            base,
            points,
            curves,
        }
    }

    /// One that has only these curves.
    pub fn of_curves(curves: Vec<(FactId, Vec<[f32; 2]>)>) -> Self {
        Self {
            curves,
            ..Self::default()
        }
    }

    /// All that is added to its base, given the `value` of each fact.
    #[inline]
    pub fn parts(
        &self,
        value: impl Fn(FactId) -> f32 + Copy,
    ) -> impl Iterator<Item = (Part<'_>, f32)> {
        let points = self.points.iter().map(move |(condition, points)| {
            (
                Part::Points(condition),
                if condition.holds(value) { *points } else { 0.0 },
            )
        });
        points.chain(
            self.curves
                .iter()
                .map(move |(fact, corners)| (Part::Curve(*fact), along(corners, value(*fact)))),
        )
    }

    /// The facts that it reads, perhaps more than once.
    pub fn facts(&self) -> impl Iterator<Item = FactId> + '_ {
        self.points
            .iter()
            .flat_map(|(condition, _)| condition.facts())
            .chain(self.curves.iter().map(|curve| curve.0))
    }

    /// The sum of its parts and its base.
    #[inline]
    pub fn total(&self, value: impl Fn(FactId) -> f32 + Copy) -> f32 {
        self.parts(value)
            .fold(self.base, |sum, (_, points)| sum + points)
    }
}

fn along(corners: &[[f32; 2]], x: f32) -> f32 {
    match corners.iter().position(|corner| x < corner[0]) {
        None => corners[corners.len() - 1][1],
        Some(0) => corners[0][1],
        Some(next) => {
            let [x0, y0] = corners[next - 1];
            let [x1, y1] = corners[next];
            y0 + (y1 - y0) * ((x - x0) / (x1 - x0))
        }
    }
}
