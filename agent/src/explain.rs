//! What a real NPC knows and does, as text.

use std::fmt::{Result, Write};

use populace_core::{FactId, FactType, Name, Names, seconds};
use populace_meta::Population;
use populace_nav::Finding;

use crate::{Agents, Scene, TaskKind};

impl Agents {
    /// What the NPC in `seat` is doing, unless that is its routine: the action that it plays, or its innermost task.
    pub fn doing(&self, scene: &Scene<'_>, seat: usize) -> Option<Name> {
        let task = self.brains.tasks[seat].iter().rfind(|task| task.is_live())?;
        match scene.library.tasks[task.number as usize] {
            (_, TaskKind::Routine) => None,
            (_, TaskKind::Act(action)) => Some(scene.library.performances[action].0),
            (name, _) => Some(name),
        }
    }

    /// Writes the facts, the contacts, the way, the cover and the tree of the NPC in `seat`.
    pub fn explain(
        &self,
        scene: &Scene<'_>,
        population: &Population,
        names: &Names,
        seat: usize,
        out: &mut impl Write,
    ) -> Result {
        for (fact, (name, kind)) in scene.library.facts.texts(names).into_iter().enumerate() {
            match (kind, self.facts.get(FactId(fact), seat)) {
                (FactType::Flag, value) => writeln!(out, "fact {name}: {}", value != 0.0)?,
                (FactType::Number, value) => writeln!(out, "fact {name}: {value:.1}")?,
            }
        }
        for contact in self.brains.contacts[seat].iter().filter_map(|contact| contact.if_known()) {
            let ago = seconds(scene.now() - contact.seen_at);
            writeln!(out, "contact {}: seen at {:.1}, {ago:.1} s ago", contact.object, contact.position)?;
        }
        let (library, corridor) = (scene.library, &population.router.corridors[seat]);
        if corridor.finding == Finding::WAY {
            let ahead = corridor.ahead(false);
            writeln!(out, "way: by {:.1} to {:.1}, {:.0} m or more", ahead.corners[0], corridor.end, ahead.length)?;
        }
        self.brains.stride[seat].trouble.explain(out)?;
        for cover in self.brains.tasks[seat].iter().filter_map(|task| task.cover(library)) {
            let choices = self.brains.covers[seat].choices();
            let place = choices.iter().position(|&choice| choice as usize == library.tokens.len() + cover);
            let Some(cover) = scene.covers.get(cover) else { continue };
            write!(out, "cover: at {:.1}, {}", cover.position, cover.height.name())?;
            place.map_or(Ok(()), |place| write!(out, ", choice {} of {}", place + 1, choices.len()))?;
            writeln!(out)?;
        }
        let task_text = |task: u32| {
            let (name, kind) = library.tasks[task as usize];
            let parameter = match kind {
                TaskKind::GoTo(destination) => {
                    return format!("{} {}", names.text(name), library.destinations[destination].label);
                }
                TaskKind::Routine | TaskKind::Wait(_) => Name::default(),
                TaskKind::HoldToken(token) => library.tokens[token].0,
                TaskKind::TakeCover(query, _) => library.queries[query].0,
                TaskKind::Act(action) => library.performances[action].0,
            };
            format!("{} {}", names.text(name), names.text(parameter)).trim_end().to_owned()
        };
        writeln!(out, "tree:")?;
        let tree = &library.trees[scene.mind(&population.objects, self.brains.object[seat].index()).tree];
        tree.explain(&self.brains.cursor[seat], task_text, out)
    }
}
