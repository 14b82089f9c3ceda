//! Drawing covers and cones.

use glam::Vec3;
use populace_core::draw::{DrawCategory, Pen, colours};

use crate::{CoverHeight, Covers, Gaze};

impl Covers {
    /// Draws each cover as a T whose bar lies along what one stands behind, and each place in the open as a dot.
    pub fn draw(&self, pen: &mut Pen<'_>) {
        if !pen.turn_to(DrawCategory::Covers) {
            return;
        }
        for (_, cover) in self.within(pen.centre, pen.radius) {
            let tip = cover.position + cover.facing * 0.3;
            let bar = cover.facing.cross(Vec3::Y) * 0.35;
            let colour = match cover.height {
                CoverHeight::Open => {
                    pen.ball(colours::GREY, cover.position, 0.1);
                    continue;
                }
                _ if cover.player_only => colours::GREY,
                CoverHeight::Low => colours::GREEN,
                CoverHeight::Normal => colours::BLUE,
                CoverHeight::High => colours::VIOLET,
            };
            pen.line(colour, cover.position, tip);
            pen.line(colour, tip - bar, tip + bar);
        }
    }
}

impl Gaze {
    /// Draws its shapes, with every range multiplied by `scale`.
    pub fn draw(&self, pen: &mut Pen<'_>, scale: f32) {
        let eyes = self.eyes;
        let facing = Vec3::new(self.facing.x, 0.0, self.facing.y);
        let cones = [
            (eyes.peripheral, colours::GREY),
            (eyes.forward, colours::YELLOW),
            (eyes.instant, colours::RED),
        ];
        for (cone, colour) in cones.into_iter().filter(|(cone, _)| cone.range > 0.0) {
            pen.sector(
                colour,
                self.eye,
                facing,
                cone.range * scale,
                2.0 * libm::acosf(cone.cosine.clamp(-1.0, 1.0)).to_degrees(),
            );
        }
        pen.sector(colours::YELLOW, self.eye, facing, eyes.close * scale, 360.0);
    }
}
