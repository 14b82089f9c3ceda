//! What a real NPC knows and does, and why, as rows of data that each have their text.

use std::fmt::Write;

use populace_core::{Event, FactId, Name, Names, Reason, seconds};
use populace_meta::{Objects, Places};
use populace_nav::{Corridor, Finding};
use populace_planner::tree::Call;

use crate::debug::decisions;
use crate::debug::history::History;
use crate::debug::note::{Note, Topic, Verdict};
use crate::decision::utility::choose::{ALL, ORDERED};
use crate::facts::subject::{Spot, Subject};
use crate::facts::values::{FactContext, View};
use crate::facts::{bias, zone};
use crate::tasks::command::Commands;
use crate::tasks::kinds::TaskKind;
use crate::tasks::task::FIRST_COVER;
use crate::{Brains, Decisions, Knowledge, Scene};

pub(crate) fn at(scene: &Scene<'_>, place: u32) -> String {
    scene
        .setting
        .statics
        .key(place as usize)
        .map_or(String::new(), |key| format!(" at {key}"))
}

/// What the NPC `agent` is doing, unless that is its routine: its innermost task.
pub fn doing(scene: &Scene<'_>, brains: &Brains, agent: usize) -> Option<Name> {
    let tasks = &brains.tasks[agent];
    let channel = tasks
        .channels()
        .rfind(|channel| tasks.kept >> channel & 1 == 0)?;
    let entry = scene.definitions.tasks[tasks[channel].number as usize];
    (!matches!(entry.kind, TaskKind::Routine(_))).then_some(entry.name)
}

/// Appends all that there is to say of the NPC `agent`. Options and goals are weighed for this, as of now.
pub fn explain(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    corridors: &[Corridor],
    brains: &Brains,
    knowledge: &Knowledge,
    decisions: &Decisions,
    commands: &Commands,
    names: &Names,
    agent: usize,
    notes: &mut Vec<Note>,
) {
    let fact_context = &FactContext::new(scene, objects, places, knowledge);
    let definitions = scene.definitions;
    let view = brains.view(fact_context, agent);
    notes.extend(
        whereabouts(scene, objects, places, corridors, brains, knowledge, agent)
            .lines()
            .map(|line| Note::new(Topic::State, line.into())),
    );
    for (fact, ((text, kind), &(name, origin))) in definitions
        .facts
        .words
        .iter()
        .zip(&definitions.facts.origins)
        .enumerate()
    {
        let value = view.value(FactId(fact));
        if view.has_subject_of(origin) {
            notes.push(Note {
                name,
                value,
                ..Note::new(Topic::Fact, format!("fact {text}: {}", kind.text(value)))
            });
        }
    }
    let sought = definitions
        .sought
        .iter()
        .enumerate()
        .map(|(nth, kind)| (names.text(kind.name), Subject::Sought(nth)));
    for (text, subject) in definitions.built_in_subjects().skip(2).chain(sought) {
        if let Some(Spot { place, object }) = view.locate(subject) {
            let who = if object.is_null() {
                String::new()
            } else {
                format!(" {object}")
            };
            notes.push(Note {
                other: object,
                ..Note::new(Topic::State, format!("subject {text}:{who} at {place:.1}"))
            });
        }
    }
    for contact in brains.contacts[agent]
        .iter()
        .filter_map(|contact| contact.if_known())
    {
        let other = contact.object;
        let value = seconds(scene.now() - contact.seen_at);
        let how = if contact.is_first_hand == 1 {
            "sensed"
        } else {
            "reported"
        };
        let threat = bias::threat(&View {
            target: Some(contact),
            ..view
        });
        let text = format!(
            "contact {other}: {how} at {:.1}, {value:.1} s ago; aims at {:.1}; threat {threat:.1}, of which {:.1} is from its deeds",
            contact.position, contact.aim, contact.threat
        );
        notes.push(Note {
            other,
            value,
            ..Note::new(Topic::Contact, text)
        });
    }

    let leaf = |leaf| match leaf {
        Ok(task) => [
            definitions.tasks[task as usize].name,
            definitions.tasks[task as usize].subject,
        ]
        .map(|name| names.text(name))
        .join(" ")
        .trim_end()
        .into(),
        Err(Call::Choose(ALL)) => "choose all".into(),
        Err(Call::Choose(ORDERED)) => "choose ordered".into(),
        Err(Call::Choose(label)) => format!("choose {}", names.text(label.into())),
        Err(Call::Plan(list)) => {
            let goals = definitions.planning.lists[list as usize]
                .iter()
                .map(|&goal| names.text(definitions.planning.goals[goal].name));
            format!("plan {}", goals.collect::<Vec<_>>().join(", "))
        }
    };
    let tree = scene.agent_type(objects, view.row).tree;
    let mut label = ALL;
    let mut goals = &[][..];
    for line in
        definitions
            .forest
            .explain(tree, &decisions.cursors[agent], scene.now(), names, leaf)
    {
        match line.call {
            _ if !line.is_running => {}
            Some(Call::Choose(own)) => label = own,
            Some(Call::Plan(list)) => goals = &definitions.planning.lists[list as usize],
            None => {}
        }
        let verdict = match () {
            () if line.is_running => Verdict::Running,
            () if !line.holds => Verdict::Gated,
            () if line.cooling > 0.0 => Verdict::Cooling,
            () => Verdict::Waiting,
        };
        notes.push(Note {
            verdict,
            depth: line.depth,
            name: line.name,
            value: line.cooling,
            ..Note::new(Topic::Node, line.text)
        });
    }
    decisions::explain_options(
        brains,
        &decisions.readiness,
        commands,
        view,
        label,
        names,
        notes,
    );
    decisions::explain_goals(brains, decisions, view, goals, names, notes);
}

/// Its way over the navmesh, and its cover.
fn whereabouts(
    scene: &Scene<'_>,
    objects: &Objects,
    places: &Places,
    corridors: &[Corridor],
    brains: &Brains,
    knowledge: &Knowledge,
    agent: usize,
) -> String {
    let corridor = &corridors[agent];
    let mut text = String::new();
    if corridor.finding == Finding::WAY {
        let ahead = corridor.ahead(None);
        _ = writeln!(
            text,
            "way: by {:.1} to {:.1}, {:.0} m or more",
            ahead.corners[0], corridor.end, ahead.length
        );
    }
    _ = brains.locomotion[agent].trouble.explain(&mut text);
    if let Some(why) = brains.locomotion[agent].explain_crowd() {
        _ = writeln!(text, "crowd: {why}");
    }
    for (number, cover) in brains.tasks[agent]
        .iter()
        .filter_map(|task| task.cover().zip(scene.cover_of(task)))
    {
        let choices = brains.covers[agent].choices();
        let place = choices
            .iter()
            .position(|&choice| choice as usize == FIRST_COVER + number);
        let choice = place.map_or(String::new(), |place| {
            format!(", choice {} of {}", place + 1, choices.len())
        });
        _ = writeln!(
            text,
            "cover: at {:.1}, {}{choice}",
            cover.position,
            cover.height.name()
        );
    }
    if let Some(zone) =
        zone::zone(&brains.view(&FactContext::new(scene, objects, places, knowledge), agent))
    {
        _ = writeln!(
            text,
            "{}: round {:.1}, {:.1} m off",
            if zone.is_tether { "tether" } else { "zone" },
            zone.cuboid.base,
            zone.distance(objects.position(brains.object[agent].index()))
        );
    }
    text
}

/// Appends the last events of the object in `row`, if it is real or lately was.
pub fn recall(
    scene: &Scene<'_>,
    objects: &Objects,
    history: &History,
    names: &Names,
    row: usize,
    notes: &mut Vec<Note>,
) {
    for (time, event) in history.of(objects.id(row), objects.agent[row] as usize) {
        let Event {
            name,
            other,
            place,
            reason,
            cause,
            ..
        } = event;
        let value = seconds(scene.now() - time);
        let mut text = format!(
            "{:.2} s: {} {}",
            time as f64 * 1e-9,
            event.kind.name(),
            names.text(name)
        );
        text = format!(
            "{}{}{}",
            text.trim_end(),
            if other.is_null() {
                String::new()
            } else {
                format!(" ({other})")
            },
            at(scene, place)
        );
        if reason != Reason::None || cause != Name::default() {
            text += format!(": {}", [reason.name(), names.text(cause)].join(" ").trim()).as_str();
        }
        notes.push(Note {
            name,
            other,
            place,
            value,
            event: Some(event),
            ..Note::new(Topic::History, text)
        });
    }
}
