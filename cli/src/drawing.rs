//! A level as seen from above.

use populace::{CoverHeight, Polygon, Position, World};
use populace_sandbox::Error;

/// The area of a polygon on the map.
pub(crate) fn area(polygon: &Polygon) -> f64 {
    let corners = || {
        polygon
            .corners
            .iter()
            .map(|[x, _, z]| (f64::from(*x), f64::from(*z)))
    };
    corners()
        .zip(corners().cycle().skip(1))
        .map(|(a, b)| a.0 * b.1 - b.0 * a.1)
        .sum::<f64>()
        .abs()
        / 2.0
}

/// The navmesh of the smallest size, with a colour for each island and higher floors on top, and the positions.
pub(crate) fn svg(survey: &World) -> Result<String, Error> {
    let mut polygons = crate::report::scenery::floor_of(survey)?;
    let positions = survey.positions([0.0; 3], f32::MAX)?;
    polygons.sort_by(|a, b| a.corners[0][1].total_cmp(&b.corners[0][1]));
    let span = |axis: usize| {
        let all = || {
            polygons
                .iter()
                .flat_map(|polygon| &polygon.corners)
                .map(|corner| corner[axis])
        };
        (
            all().reduce(f32::min).unwrap_or(0.0) - 2.0,
            all().reduce(f32::max).unwrap_or(0.0) + 2.0,
        )
    };
    let (left, right) = span(0);
    let (top, bottom) = span(2);
    let shapes: String = polygons
        .iter()
        .map(polygon)
        .chain(positions.iter().map(position))
        .collect();
    let key = "<title>Navmesh by island, with doors in white. Covers: green is low, blue normal, red high, and grey for the player only.</title>";
    Ok(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='{left} {top} {} {}' style='background:#fff'>\n{key}\n{shapes}</svg>\n",
        right - left,
        bottom - top
    ))
}

fn polygon(polygon: &Polygon) -> String {
    let point = |[x, _, z]: [f32; 3]| format!("{x:.2},{z:.2}");
    let points: Vec<_> = polygon.corners.iter().copied().map(point).collect();
    let walls = (0..points.len()).filter(|&side| polygon.walls[side]);
    let walls: String = walls
        .map(|side| format!("M{}L{}", points[side], points[(side + 1) % points.len()]))
        .collect();
    let tints = ["#cde", "#edc", "#cec", "#ecd", "#eeb", "#dce", "#bee"];
    let tint = if polygon.is_door {
        "#fff"
    } else {
        tints[polygon.island as usize % tints.len()]
    };
    let face = format!(
        "<polygon points='{}' fill='{tint}' fill-opacity='.85' stroke='#888' stroke-width='.03'/>",
        points.join(" ")
    );
    format!("{face}<path d='{walls}' stroke='#000' stroke-width='.08'/>\n")
}

fn position(
    &Position {
        position: [x, _, z],
        facing: [along, _, across],
        height,
        player_only,
        ..
    }: &Position,
) -> String {
    let colour = match height {
        CoverHeight::Open => {
            return format!("<circle cx='{x:.2}' cy='{z:.2}' r='.12' fill='#666'/>\n");
        }
        _ if player_only => "#999",
        CoverHeight::Low => "#090",
        CoverHeight::Normal => "#05f",
        _ => "#d00",
    };
    // A T, whose bar lies along what one stands behind.
    let bar = format!(
        "m{:.2},{:.2}l{:.2},{:.2}",
        across * 0.35,
        -along * 0.35,
        -across * 0.7,
        along * 0.7
    );
    format!(
        "<path d='M{x:.2},{z:.2}l{:.2},{:.2}{bar}' stroke='{colour}' stroke-width='.12'/>\n",
        along * 0.3,
        across * 0.3
    )
}
