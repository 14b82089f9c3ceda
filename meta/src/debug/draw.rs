//! Drawing objects, their routes, and the viewers.

use populace_core::draw::{DrawCategory, Pen, colours};
use populace_core::{Claims, Names};
use populace_nav::{Corridor, Finding};

use crate::travel::motion;
use crate::{Eye, Objects, Presence, Setting};

/// Draws the slots of static objects, in orange where they are claimed, and the viewers.
pub fn draw(setting: &Setting<'_>, slots: &Claims, viewers: &[Eye], pen: &mut Pen<'_>) {
    if pen.turn_to(DrawCategory::Statics) {
        for (number, slot) in setting.statics.slots().iter().enumerate() {
            let colour = if slots.is_taken(number) {
                colours::ORANGE
            } else {
                colours::GREY
            };
            let (type_name, labels) = setting.statics.sort(slot.owner as usize);
            pen.ball(colour, slot.position, 0.3);
            pen.label(
                colour,
                slot.position,
                format_args!("{}", labels.first().map_or(type_name, String::as_str)),
            );
        }
    }
    if pen.turn_to(DrawCategory::Viewers) {
        viewers
            .iter()
            .for_each(|eye| pen.ball(colours::WHITE, eye.position, 0.5));
    }
}

/// Draws the object in `row`, and as much of its route as it holds.
pub fn draw_object(
    setting: &Setting<'_>,
    objects: &Objects,
    corridors: &[Corridor],
    names: &Names,
    row: usize,
    pen: &mut Pen<'_>,
) {
    let (here, journey) = motion::standing(setting, objects, row);
    if pen.turn_to(DrawCategory::Objects) {
        let colour = match objects.presence[row] {
            Presence::REAL => colours::ORANGE,
            Presence::BULK => colours::BLUE,
            _ => colours::VIOLET,
        };
        pen.ball(colour, here, 0.4);
        pen.line(colour, here, here + objects.facing[row]);
        let type_name = names.text(objects.object_type(setting.rules, row).name);
        pen.label(
            colour,
            here,
            format_args!("{type_name} {}", objects.id(row)),
        );
    }
    if pen.turn_to(DrawCategory::Routes) && journey.is_moving() {
        let corridor = corridors.get(objects.agent[row] as usize);
        let is_real = objects.presence[row] == Presence::REAL;
        let ahead = match corridor {
            Some(corridor) if is_real && corridor.finding == Finding::WAY => {
                Some(corridor.ahead(None))
            }
            _ => None,
        };
        let near = ahead
            .iter()
            .flat_map(|ahead| ahead.corners[..ahead.count].iter().copied());
        pen.path(
            colours::GREEN,
            here,
            near.chain(journey.corners(setting.routing, &objects.window[row])),
        );
        pen.ball(colours::GREEN, journey.goal, 0.3);
    }
}
