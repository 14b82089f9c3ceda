//! Fleeing. A fright is kept with the object, so it outlasts a change of presence and whatever a tree does meanwhile.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{Column, Events, Name, ObjectId, Random, SECOND, Time, flat, flat_direction};

use crate::needs::bounds::Zone;
use crate::needs::{choice, conduct, pursuit};
use crate::routine::{self, Motive, ending, errand};
use crate::travel::{self, motion};
use crate::{Need, ObjectTables, Objects, Phase, Rules, Setting, density};

/// A fright among more objects than this spreads over several frames. In each frame, about half
/// this many take fright.
const DENSE_CROWD: usize = 1024;
/// The most frights that spread over several frames at a time. Any further fright takes effect at
/// once.
pub(crate) const MOST_ALARMS: usize = 16;

/// How long a fright that has finished spreading still stands for others like it. This keeps a
/// burst of fire from sweeping the crowd in every frame.
const ECHO: Time = SECOND / 2;

/// How long after a further fright a fleeing object checks whether its refuge still serves.
const SECOND_THOUGHTS: Time = SECOND / 2;
/// How long one that has found no way to its refuge waits before it tries another.
const COWERING: Time = 3 * SECOND;
/// Another refuge must be farther from the danger by this share of the need's distance.
const CLEARLY_SAFER: f32 = 0.15;

/// The tangent of the widest angle by which one who flees bears away from the straight line.
const FAN: f32 = 0.6;
/// A refuge on that bearing serves if it lies this share of the need's distance from the danger.
const FAR_ENOUGH: f32 = 0.6;

/// A fright that is spreading through a dense crowd, or has just done so.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Alarm {
    source: ObjectId,
    from: Vec3,
    radius: f32,
    stimulus: Name,
    cells_done: u32,
    /// When the alarm stops standing for others like it. Zero while it spreads.
    echoes_until: Time,
}

impl Alarm {
    pub(crate) fn is_valid(&self) -> bool {
        populace_core::validity::is_point(self.from) && self.radius >= 0.0
    }
}

/// What an object is fleeing from.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(2))]
pub struct Fright {
    /// When the fright is over, in eighths of a second of play.
    until: u32,
    from: [f32; 2],
    /// The need that the object flees by, as an index into `Rules::needs`.
    pub(crate) need: u16,
}

impl Fright {
    pub(crate) fn new(until: Time, from: Vec3, need: usize) -> Self {
        Self {
            until: (until / (SECOND / 8)).min(u32::MAX.into()) as u32,
            from: flat(from).into(),
            need: need as u16,
        }
    }

    #[inline]
    pub(crate) fn until(&self) -> Time {
        Time::from(self.until) * (SECOND / 8)
    }

    /// Where the danger was, at the height of `position`.
    pub(crate) fn place(&self, position: Vec3) -> Vec3 {
        Vec3::new(self.from[0], position.y, self.from[1])
    }
}

/// The frights that are spreading through a dense crowd.
pub struct Alarms {
    /// The oldest comes first.
    pub(crate) spreading: Column<Alarm>,
    /// Scratch memory for the rows that one fright reaches, or a change of obstacles.
    pub scratch: Vec<u32>,
}

impl Alarms {
    /// None yet, among at most `objects`.
    pub(crate) fn new(objects: usize) -> Self {
        Self {
            spreading: Column::with_capacity(MOST_ALARMS),
            scratch: Vec::with_capacity(objects),
        }
    }
}

/// The need with which the object in `row` reacts to `stimulus`, as an index into `Rules::needs`.
pub fn reaction_to(rules: &Rules, objects: &Objects, row: usize, stimulus: Name) -> Option<usize> {
    let mut reactions = objects.object_type(rules, row).reactions.iter().copied();
    reactions.find(|&need| rules.needs[need].on.contains(&stimulus))
}

/// Makes the object in `row` flee `from` a place, by the need with this `number`.
pub fn frighten(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    number: usize,
    from: Vec3,
    events: &mut Events,
) {
    let rules = setting.rules;
    let clocks = setting.clocks;
    if !tables.objects.decides(row) {
        return;
    }
    let need = &rules.needs[number];
    let routine = tables.objects.routine[row];
    let lasts = need
        .lasts
        .map_or(0, |lasts| clocks.in_play(lasts.clock, lasts.length));
    let lasts = (lasts as f32 * tables.objects.random[row].between(0.85, 1.15)) as Time;
    let before = tables.objects.fright[row].place(from);
    let is_fleeing = routine.motive == Motive::FRIGHT;
    // The object runs from the middle of a gunfight, and not from each shooter in turn.
    let danger = if is_fleeing && before.distance(from) < need.distance {
        before.midpoint(from)
    } else {
        from
    };
    tables.objects.fright[row] = Fright::new(clocks.play + lasts, danger, number);
    if is_fleeing {
        routine::look_in(tables.objects, row, clocks.play + SECOND_THOUGHTS);
        if tables.objects.presence[row] == crate::Presence::VIRTUAL {
            tables.turns.wake(row, clocks.play);
        }
    } else {
        errand::drop_errand(setting, tables, row, events);
        ending::rethink(setting, tables, row, events);
    }
}

/// Sends a fleeing object on to another refuge, if the danger has come near its present refuge
/// and the other is clearly safer. Its need goes on.
pub(crate) fn flee_farther(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    need: &Need,
    events: &mut Events,
) {
    let routine = tables.objects.routine[row];
    let danger = tables.objects.fright[row].place(routine.goal);
    let safety = routine.goal.distance(danger);
    if safety >= need.distance / 2.0 {
        return;
    }
    let refuge = refuge(
        setting,
        tables.objects,
        row,
        danger,
        need.distance,
        tables
            .places
            .bounds
            .zone(setting.rules, tables.objects, row),
        &mut choice::lots(setting, tables.objects, row),
    );
    if let Some(refuge) =
        refuge.filter(|refuge| refuge.distance(danger) > safety + CLEARLY_SAFER * need.distance)
    {
        tables.objects.routine[row].phase = Phase::GOING;
        density::claim_room(tables.objects, &mut tables.places.cells, row, Some(refuge));
        pursuit::set_off(setting, tables, row, refuge, events);
    }
}

/// Has an object that has no way to its refuge stay where it is for a moment, and then look for another. One in a hazard or a prop
/// does not. Returns whether it does.
pub(crate) fn cower(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    row: usize,
    need: &Need,
    events: &mut Events,
) -> bool {
    let here = tables.objects.position(row);
    if travel::obstacles::is_barred(setting, tables.objects, row, here) {
        return false;
    }
    travel::halt(tables.objects, tables.router, row);
    tables.objects.routine[row].goal = here;
    density::claim_room(tables.objects, &mut tables.places.cells, row, Some(here));
    conduct::arrive(setting, tables, row, need, 0, events);
    routine::look_in(tables.objects, row, setting.clocks.play + COWERING);
    true
}

/// Whether the object has only just been frightened by a like stimulus, from about the same
/// place. This makes a burst of fire cost no more than a shot.
fn is_fresh_from(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    stimulus: Name,
    from: Vec3,
) -> bool {
    let fright = &objects.fright[row];
    let clocks = setting.clocks;
    fright.until() > clocks.play && {
        let need = &setting.rules.needs[fright.need as usize];
        let lasts = need
            .lasts
            .map_or(0, |lasts| clocks.in_play(lasts.clock, lasts.length));
        fright.until() > clocks.play + lasts / 4 * 3
            && need.on.contains(&stimulus)
            && fright.place(from).distance(from) < need.distance / 4.0
    }
}

/// Frightens every object within `radius` of the place `from`, in any presence, except
/// `source`. Through a dense crowd the fright takes some frames to spread.
pub fn spread_fright(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    alarms: &mut Alarms,
    stimulus: Name,
    from: Vec3,
    radius: f32,
    source: ObjectId,
    events: &mut Events,
) {
    let alarm = Alarm {
        source,
        from,
        radius,
        stimulus,
        cells_done: 0,
        echoes_until: 0,
    };
    let is_alike = |other: &Alarm| {
        other.stimulus == alarm.stimulus
            && other.radius >= radius
            && other.from.distance(alarm.from) < radius / 4.0
    };
    let needs = &setting.rules.needs;
    let frightens = needs.iter().any(|need| need.on.contains(&stimulus));
    if !frightens || alarms.spreading.iter().any(is_alike) {
        return;
    }
    if !alarms.spreading.is_full()
        && density::cells_around(&tables.places.cells, alarm.from, radius)
            .map(|it| it.1)
            .sum::<usize>()
            > DENSE_CROWD
    {
        alarms.spreading.push(alarm);
    } else {
        let mut rows = std::mem::take(&mut alarms.scratch);
        rows.extend(
            density::around(tables.objects, &tables.places.cells, alarm.from, radius)
                .map(|row| row as u32),
        );
        alarms.scratch = frighten_those(setting, tables, &alarm, rows, events);
    }
}

/// Advances the oldest fright that is spreading through a dense crowd by some cells of the map.
pub fn spread_alarms(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    alarms: &mut Alarms,
    events: &mut Events,
) {
    if alarms
        .spreading
        .first()
        .is_some_and(|alarm| (1..=setting.clocks.play).contains(&alarm.echoes_until))
    {
        alarms.spreading.rotate_left(1);
        alarms.spreading.pop();
    }
    let Some(place) = alarms
        .spreading
        .iter()
        .position(|alarm| alarm.echoes_until == 0)
    else {
        return;
    };
    let alarm = alarms.spreading[place];
    let mut rows = std::mem::take(&mut alarms.scratch);
    let mut cells = density::cells_around(&tables.places.cells, alarm.from, alarm.radius)
        .skip(alarm.cells_done as usize);
    let mut done = alarm.cells_done;
    let is_over = loop {
        let Some((cell, _)) = cells.next() else {
            break true;
        };
        rows.extend(
            density::occupants(tables.objects, &tables.places.cells, cell).map(|row| row as u32),
        );
        done += 1;
        if rows.len() >= DENSE_CROWD / 2 {
            break false;
        }
    };
    drop(cells);
    alarms.spreading[place].cells_done = done;
    if is_over {
        alarms.spreading[place].echoes_until = setting.clocks.play + ECHO;
    }
    alarms.scratch = frighten_those(setting, tables, &alarm, rows, events);
}

/// Frightens those of `rows` that `alarm` reaches. Returns `rows` empty, for reuse.
fn frighten_those(
    setting: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    alarm: &Alarm,
    mut rows: Vec<u32>,
    events: &mut Events,
) -> Vec<u32> {
    let objects = &mut *tables.objects;
    rows.iter()
        .for_each(|&row| objects.prefetch_fright(row as usize));
    rows.retain(|&row| {
        let row = row as usize;
        !objects.object_type(setting.rules, row).reactions.is_empty()
            && !is_fresh_from(setting, objects, row, alarm.stimulus, alarm.from)
    });
    rows.iter()
        .for_each(|&row| objects.prefetch_motion(row as usize));
    rows.retain(|&row| {
        motion::position_now(setting, objects, row as usize).distance(alarm.from) <= alarm.radius
            && objects.id(row as usize) != alarm.source
    });
    for row in rows.drain(..).map(|row| row as usize) {
        if let Some(need) = reaction_to(setting.rules, tables.objects, row, alarm.stimulus) {
            frighten(setting, tables, row, need, alarm.from, events);
        }
    }
    rows
}

/// A refuge `distance` metres `from` a danger. It does not lie past the danger.
pub fn refuge(
    setting: &Setting<'_>,
    objects: &Objects,
    row: usize,
    from: Vec3,
    distance: f32,
    zone: Option<Zone>,
    random: &mut Random,
) -> Option<Vec3> {
    let position = objects.position(row);
    let traveller = travel::traveller(setting, objects, row);
    let away = flat_direction(position - from).unwrap_or(objects.facing[row]);
    let left = distance - flat(position - from).length();
    let node = objects.journey[row].shore();
    // Each of a crowd bears its own way, so that they spread over the ways out.
    let bearing = (away + away.cross(Vec3::Y) * random.between(-FAN, FAN)).normalize();
    let centre = position + bearing * left.max(distance / 3.0);
    // One that is bound flees as far as it may.
    let (centre, distance) = match zone.filter(|zone| !zone.holds(centre)) {
        Some(zone) => {
            let (middle, [_, radius]) = zone.fit(centre, [0.0, distance]);
            (
                middle.move_towards(centre, 0.7 * radius),
                radius.min(distance),
            )
        }
        None => (centre, distance),
    };
    let mut spot_near = |centre: Vec3, radius: f32| {
        let spot = setting
            .routing
            .spot_near(&traveller, node, centre, radius, random)?;
        let is_fit = (spot - position).dot(away) > 0.0
            && zone.is_none_or(|zone| zone.allows(position, spot))
            && !travel::obstacles::is_barred(setting, objects, row, spot);
        is_fit.then_some(spot)
    };
    // On the navmesh, it goes as far on its own bearing as it can, if that is far enough. Else all would make for the farthest corner.
    let shares: &[f32] = if setting.network.is_on_mesh(position) {
        &[1.0, 0.8, 0.6, 0.45]
    } else {
        &[]
    };
    let on_bearing = shares
        .iter()
        .find_map(|&share| spot_near(position.lerp(centre, share), 0.1 * distance));
    if on_bearing.is_some_and(|spot| spot.distance(from) >= FAR_ENOUGH * distance) {
        return on_bearing;
    }
    let merit = |spot: &Vec3| spot.distance(from).min(1.2 * distance) - 0.2 * spot.distance(centre);
    [0.3, 0.3, 0.6, 1.0]
        .into_iter()
        .filter_map(|share| spot_near(centre, distance * share))
        .chain(on_bearing)
        .max_by(|a, b| merit(a).total_cmp(&merit(b)))
}
