//! Drawing volumes, and what each real NPC sees, knows and holds.

use populace_core::draw::{DrawCategory, Pen, colours};
use populace_core::{Claims, Name, Names, seconds};
use populace_meta::{Objects, Places};
use populace_tactics::Dropped;

use crate::facts::values::FactContext;
use crate::facts::{sight, zone};
use crate::tactical::positions::{PositionQueries, survey};
use crate::tactical::search::Struck;
use crate::{Brains, Inquiry, Knowledge, Scene, Volumes};

/// Draws the volumes.
pub fn draw(scene: &Scene<'_>, volumes: &Volumes, names: &Names, pen: &mut Pen<'_>) {
    if !pen.turn_to(DrawCategory::Volumes) {
        return;
    }
    for volume in volumes.all() {
        let colour = match () {
            () if volume.is_dangerous(scene.definitions) => colours::RED,
            () if volume.is_tether(scene.definitions) => colours::VIOLET,
            () => colours::BLUE,
        };
        let before = if volume.is_closed_ground == 1 {
            "closed to "
        } else {
            ""
        };
        pen.cuboid(colour, volume.cuboid);
        pen.label(
            colour,
            volume.cuboid.base,
            format_args!("{before}{}", names.text(volume.name)),
        );
    }
}

/// Draws what belongs to the NPC `agent`.
pub fn draw_agent(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    struck: &[Struck],
    queries: &PositionQueries,
    claims: &Claims,
    agent: usize,
    pen: &mut Pen<'_>,
) {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let view = brains.view(fact_context, agent);
    let senses = &scene.agent_type(objects, view.row).senses;
    if let Some(sight) = &senses.sight
        && pen.turn_to(DrawCategory::Cones)
        && objects.decides(view.row)
    {
        sight::gaze(
            scene,
            objects,
            view.row,
            sight,
            view.alert.level(),
            view.tasks,
        )
        .draw(
            pen,
            sight::clarity(&view, sight, view.position(), view.position()),
        );
    }
    if pen.turn_to(DrawCategory::Contacts) {
        for contact in brains.contacts[agent]
            .iter()
            .filter_map(|contact| contact.if_known())
        {
            let colour = if contact.visible == 1 {
                colours::RED
            } else {
                colours::ORANGE
            };
            pen.line(colour, view.position(), contact.position);
            pen.ball(colour, contact.position, 0.6);
            if contact.visible == 0 {
                let ago = seconds(scene.now() - contact.seen_at);
                pen.label(
                    colour,
                    contact.position,
                    format_args!("last known, {ago:.0} s ago"),
                );
            }
        }
    }
    if pen.turn_to(DrawCategory::Covers) {
        let held = view.tasks.iter().filter_map(|task| scene.cover_of(task));
        held.for_each(|cover| pen.ball(colours::BLUE, cover.position, 0.5));
    }
    if let Some(tether) =
        zone::tether(&view).filter(|tether| pen.turn_to(DrawCategory::Volumes) && tether.is_round)
    {
        pen.ball(
            colours::VIOLET,
            tether.cuboid.base,
            tether.cuboid.size.x / 2.0,
        );
    }
    if pen.turn_to(DrawCategory::Queries) {
        draw_query(
            scene, objects, places, brains, knowledge, struck, queries, claims, agent, pen,
        );
    }
}

fn draw_query(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    brains: &Brains,
    knowledge: &Knowledge,
    struck: &[Struck],
    queries: &PositionQueries,
    claims: &Claims,
    agent: usize,
    pen: &mut Pen<'_>,
) {
    let inquiry = Inquiry {
        preset: Name::default(),
        origin: Ok(agent),
        threats: &[],
        points: &[],
        term: &|_| 0.0,
    };
    let (_, all) = survey::survey(
        scene, objects, places, brains, knowledge, struck, queries, claims, &inquiry,
    )
    .unwrap_or_default();
    let is_scored = |dropped| matches!(dropped, Dropped::No | Dropped::Outscored);
    let scores = || {
        all.iter()
            .filter(|judged| is_scored(judged.2))
            .map(|judged| judged.1.sum())
    };
    let low = scores().fold(f32::MAX, f32::min);
    let high = scores().fold(f32::MIN, f32::max);
    for (cover, terms, dropped) in &all {
        let green = (255.0 * (1.0 - (high - terms.sum()) / (high - low).max(1e-3))) as u8;
        let colour = if is_scored(*dropped) {
            [255 - green, green, 60, 255]
        } else {
            colours::GREY
        };
        pen.ball(colour, cover.position, 0.25);
        match is_scored(*dropped) {
            true => pen.label(colour, cover.position, format_args!("{:.1}", terms.sum())),
            false => pen.label(colour, cover.position, format_args!("{}", dropped.name())),
        }
    }
}
