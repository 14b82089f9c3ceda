//! Giving a running population other content, in which each name has kept its number.

use populace_core::{EventKind, Events, Name, Names, ObjectId};
use populace_nav::Corridor;

use crate::objects::property;
use crate::objects::property::FactValues;
use crate::persist::relocate;
use crate::routine::ending;
use crate::{
    Adjustment, AdjustmentKind, Declared, Need, ObjectTables, Objects, Property, Rules, Setting,
    travel,
};

impl Rules {
    /// The number of the type with this name.
    pub fn kind(&self, name: Name) -> Option<u16> {
        self.object_types
            .iter()
            .position(|kind| kind.name == name)
            .map(|kind| kind as u16)
    }

    /// Whether each route that was right under `old` rules is right under these.
    pub fn travel_as(&self, old: &Self) -> bool {
        let is_alike = |kind: &crate::ObjectType| {
            let now = self
                .kind(kind.name)
                .map(|now| &self.object_types[usize::from(now)]);
            now.is_none_or(|now| (now.profile, now.passes) == (kind.profile, kind.passes))
        };
        self.profiles == old.profiles
            && self.crossings == old.crossings
            && old.object_types.iter().all(is_alike)
    }
}

/// Keeps all that still fits, of a population whose references are cut. The `new` content has the type of each object.
pub fn revise(
    old: &Setting<'_>,
    new: &Setting<'_>,
    tables: &mut ObjectTables<'_>,
    corridors: &mut [Corridor],
    names: &Names,
    events: &mut Events,
) -> Vec<Adjustment> {
    let rows: Vec<usize> = tables.objects.ids.iter().map(|id| id.index()).collect();
    let mut lost = Vec::new();
    let kind_of = |kind: u16| {
        new.rules
            .kind(old.rules.object_types[usize::from(kind)].name)
            .expect("the type is there")
    };
    let same = |need: &Need| {
        new.rules
            .need(need.name)
            .filter(|&now| new.rules.needs[now].behaviour == need.behaviour)
    };
    let nth_of = |kind: u16, need: &Need| {
        new.rules.object_types[usize::from(kind_of(kind))]
            .schedule
            .nth(same(need)?)
    };
    for &row in &rows {
        travel::catch_up(old, tables.objects, row);
        let Some(need) = tables.objects.routine[row].need(old.rules) else {
            continue;
        };
        if nth_of(tables.objects.kind[row], need)
            .and(same(need))
            .is_none_or(|now| new.rules.needs[now].label != need.label)
        {
            ending::end_need(old, tables, row, EventKind::NeedDropped, events);
            tables.objects.routine[row].previous = 0;
            lost.push((
                AdjustmentKind::NeedDropped,
                tables.objects.id(row),
                need.name,
            ));
        }
    }
    let objects = &mut *tables.objects;
    let mut whereabouts = (!new.rules.travel_as(old.rules)).then(|| relocate::uproot(old, objects));
    let facts = revise_facts(old, new, objects, &rows);
    lost.extend(
        facts
            .into_iter()
            .map(|(object, name)| (AdjustmentKind::ValueLost, object, name)),
    );

    for (place, &row) in rows.iter().enumerate() {
        let id = objects.id(row);
        let kind = objects.kind[row];
        let met_at = objects.met_at[row];
        let before = &old.rules.object_types[usize::from(kind)];
        let now = &new.rules.object_types[usize::from(kind_of(kind))];
        objects.kind[row] = kind_of(kind);
        if before.walk_speed != now.walk_speed {
            objects.paces[row][0] = now.walk_speed * objects.random[row].between(0.9, 1.1);
        }
        objects.paces[row][1] = now.run_speed;
        objects.reach[row] = new.rules.presence.reach(now.size);
        for (met_at, &need) in objects.met_at[row].iter_mut().zip(&now.schedule.needs) {
            *met_at = new.rules.needs[need].stamp(new.clocks);
        }
        for (need, met_at) in before
            .schedule
            .needs
            .iter()
            .map(|&need| &old.rules.needs[need])
            .zip(met_at)
        {
            if let Some(nth) = nth_of(kind, need)
                .filter(|&nth| new.rules.needs[now.schedule.needs[nth]].clock() == need.clock())
            {
                objects.met_at[row][nth] = met_at;
            }
        }
        objects.routine[row].need = objects.routine[row]
            .need(old.rules)
            .and_then(same)
            .map_or(0, |now| now as u16 + 1);
        for (item, count) in std::mem::take(&mut objects.inventory[row]).iter() {
            let name = old.rules.items[usize::from(item)];
            match new.rules.items.iter().position(|&other| other == name) {
                Some(item) => objects.inventory[row]
                    .set(item as u16, count)
                    .expect("it had room"),
                None => lost.push((AdjustmentKind::ValueLost, id, name)),
            }
        }
        if let Some((_, at)) = whereabouts.as_mut().map(|all| &mut all[place]) {
            let profile = |old_one: u8| {
                new.rules
                    .profile(old.rules.profiles[usize::from(old_one)].name)
            };
            let own = match profile(at.profile) {
                Some(own) if at.profile != before.profile => own,
                _ => now.profile,
            };
            at.ferry = at
                .ferry
                .and_then(|(shore, ferry)| Some((shore, profile(ferry)?)));
            objects.journey[row].own_profile = own;
            objects.journey[row].traveller.profile = own;
        }
    }
    tables.turns.set_periods(&new.rules.presence);
    let mut adjustments = whereabouts.map_or_else(Vec::new, |all| {
        relocate::replant(new, tables, corridors, all)
    });
    adjustments.extend(lost.into_iter().map(|(kind, object, name)| {
        Adjustment::of(tables.objects, kind, object, names.text(name))
    }));
    adjustments
}

/// Carries the facts over to the new content. Returns the values that were lost.
fn revise_facts(
    old: &Setting<'_>,
    new: &Setting<'_>,
    objects: &mut Objects,
    rows: &[usize],
) -> Vec<(ObjectId, Name)> {
    let fresh = FactValues::new(new, objects.ids.capacity());
    let FactValues {
        own,
        own_times,
        body: bodies,
        world,
        world_times,
    } = std::mem::replace(&mut objects.facts, fresh);
    // Each row is filled for itself, a leader's like any other.
    let leaders = objects.leader.to_vec();
    objects.leader.fill(ObjectId::NULL);
    (0..objects.ids.rows()).for_each(|row| objects.facts.clear(row));

    let mut lost = Vec::new();
    for &row in rows {
        let kind = new
            .rules
            .kind(old.rules.object_types[usize::from(objects.kind[row])].name)
            .unwrap_or_default();
        objects.facts.reset(new, row, kind);
        for (fact, before) in old.rules.own_facts.iter().enumerate() {
            let now = new
                .rules
                .own_facts
                .iter()
                .position(|other| other.name == before.name)
                .map(Property::Own);
            let stored = own.column(fact)[row];
            let time = own_times.column(fact).get(row).copied().unwrap_or(0);
            let starts = &old.rules.object_types[usize::from(objects.kind[row])].facts;
            let start = starts
                .iter()
                .find(|start| start.0 == fact)
                .map_or(before.default, |start| start.1);
            // A fact that nothing has changed follows the content.
            if (stored != start || before.drift.is_some())
                && !inherit(new, objects, row, before, start, stored, time, now)
            {
                lost.push((objects.id(row), before.name));
            }
        }
    }
    for (row, agent) in rows
        .iter()
        .filter_map(|&row| Some((row, objects.agent_of(row)?)))
        .collect::<Vec<_>>()
    {
        let starts = &objects.object_type(old.rules, row).body;
        for ((before, written), &start) in
            old.rules.body_facts.iter().zip(&bodies[agent]).zip(starts)
        {
            let now = new
                .rules
                .body_facts
                .iter()
                .position(|other| other.name == before.name)
                .map(Property::Body);
            if written.is_set == 1
                && !inherit(
                    new,
                    objects,
                    row,
                    before,
                    start,
                    written.value,
                    written.time,
                    now,
                )
            {
                lost.push((objects.id(row), before.name));
            }
        }
    }
    for (fact, before) in old.rules.world_facts.iter().enumerate() {
        let now = new
            .rules
            .world_facts
            .iter()
            .position(|other| other.name == before.name)
            .map(Property::World);
        if (world[fact] != before.default || before.drift.is_some())
            && !inherit(
                new,
                objects,
                0,
                before,
                before.default,
                world[fact],
                world_times[fact],
                now,
            )
        {
            lost.push((ObjectId::NULL, before.name));
        }
    }
    objects.leader.copy_from_slice(&leaders);
    lost
}

/// Gives `property` the value that was `stored` for the fact `before`, and the `time` when it
/// was set. Returns false if that loses any value but the one that the fact had at the `start`.
pub(crate) fn inherit(
    setting: &Setting<'_>,
    objects: &mut Objects,
    row: usize,
    before: &Declared,
    start: f32,
    stored: f32,
    time: u64,
    property: Option<Property>,
) -> bool {
    let value_now = before.now(stored, || time, setting.clocks);
    let Some((property, now)) =
        property.and_then(|property| Some((property, setting.rules.declared(property)?)))
    else {
        return value_now == start;
    };

    let written = now.inherit(before, stored, time, setting.clocks);
    let Some(written) = written.filter(|written| {
        property::set_property(setting, objects, row, property, written.value).is_ok()
    }) else {
        return value_now == start;
    };
    match property {
        Property::Own(fact) => objects.facts.own_times.set(fact, row, written.time),
        Property::Body(fact) => {
            objects.facts.body[objects.agent[row] as usize][fact].time = written.time
        }
        Property::World(fact) => objects.facts.world_times[fact] = written.time,
        Property::Health | Property::Level | Property::Flag(_) | Property::Item(_) => {}
    }
    true
}
