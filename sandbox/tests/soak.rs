//! The open world over days. `POPULACE_SOAK_DAYS` says how many; `.ci/soak` runs thirty.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::Vec3;
use populace::{EventKind, Host, ObjectId, ObjectState, Presence, Settings, Source};
use populace_sandbox::{FRAMES_PER_SECOND, Overrides, Run, Scenario, Stage};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const DAY: f32 = 24.0 * 60.0;
/// Seconds from one look at everyone to the next.
const LOOK: u32 = 20;
/// Whoever is on its way gets 2 m farther in this many seconds, or is done with what it was doing.
const PATIENCE: f32 = 120.0;

/// A built-in scenario with `more` text, in a world that has been up for a year.
fn after_a_year(name: &str, more: &str) -> Stage {
    stage(
        name,
        &format!("uptime = 365\n{}{more}", Scenario::text_of(name).unwrap()),
    )
}

fn stage(name: &str, text: &str) -> Stage {
    Stage::new(
        Scenario::parse(Source::new(name, text), Path::new("")).unwrap(),
        &Overrides::default(),
        2,
        |_| {},
    )
    .unwrap()
}

#[test]
fn every_event_comes_in_the_same_frame_after_a_year_of_uptime() {
    for name in [
        "archetypes",
        "room-search",
        "flip-the-table",
        "dragon",
        "ferry",
    ] {
        let [young, old] = [
            stage(name, Scenario::text_of(name).unwrap()),
            after_a_year(name, ""),
        ];
        let mut both = [&young, &old]
            .map(|stage| Run::new(stage, &Host::default(), Settings::lockstep()).unwrap());

        assert_ne!(both[0].world().hash(), both[1].world().hash());
        let mut count = 0;
        for frame in 0..60 * FRAMES_PER_SECOND {
            let [young, old] = both.each_mut().map(|run| {
                run.step(&mut ()).unwrap();
                let events = run.events().iter();
                Vec::from_iter(
                    events.map(|event| (event.kind, event.object, event.name, event.seconds)),
                )
            });
            assert_eq!(young, old, "{name}, frame {frame}");
            count += young.len();
        }
        assert!(count > 5, "{name}");
    }
}

#[test]
fn over_days_no_claim_leaks_nobody_is_stuck_and_population_and_memory_stay_level() {
    let days = std::env::var("POPULACE_SOAK_DAYS").map_or(0.2, |days| days.parse().unwrap());
    let others = [11, 17, 23].map(|speed| {
        format!("[[player]]\nname = 'player'\ntype = 'player'\nspeed = {speed}\nsteps = [{{ tour = {{ town = {speed}, fort = 40 }} }}]\n")
    });
    let stage = after_a_year("open-world", &others.concat());
    let begin = || Run::new(&stage, &Host::default(), Settings::lockstep()).unwrap();
    let reload = |run: &mut Run<'_>, is_patched: bool| {
        let mut sources = stage.scenario().sources().unwrap();
        sources.extend(
            is_patched.then(|| Source::new("patch", "[facts.aaa]\ndefault = 1\n[types.aaa]")),
        );
        run.reload(&sources).unwrap();
    };
    let mut run = begin();
    let mut looks = 0;
    // Spawners replace their dead, but nothing brings back those whom the scenario placed.
    let placed = BTreeSet::from_iter(run.world().objects());
    let [mut first_own, mut first_heap, mut first_count] = [None; 3];
    // Where and when each last got on, and when it last had something in hand.
    let mut marks = BTreeMap::<ObjectId, (Vec3, f32)>::new();
    let mut busy_at = BTreeMap::new();
    let mut events = BTreeMap::<&str, usize>::new();
    let mut faults = BTreeMap::new();
    while run.time() < days * DAY {
        for _ in 0..LOOK * FRAMES_PER_SECOND {
            run.step(&mut ()).unwrap();
            for event in run.events() {
                *events.entry(event.kind.name()).or_default() += 1;
                if matches!(event.kind, EventKind::NeedStarted | EventKind::NeedMet) {
                    marks.remove(&event.object);
                    busy_at.insert(event.object, run.time());
                }
            }
        }
        looks += 1;
        // Twice a day for each, and both within the short run.
        if looks % 36 == 5 {
            // Only a world that has been through the same reloads numbers its names alike.
            let mut next = begin();
            [true, false]
                .into_iter()
                .filter(|_| looks > 5)
                .for_each(|is_patched| reload(&mut next, is_patched));
            let hash = run.world().hash();
            let (next, loaded) = next.load(&run.save()).unwrap();
            assert!(loaded.exact && next.world().hash() == hash);
            // After the first, one world goes on to the end, so that no load hides a leak.
            if looks == 5 {
                run = next;
            }
        } else if looks % 36 == 8 || looks % 36 == 11 {
            reload(&mut run, looks % 36 == 8);
        }
        run.world().validate().unwrap();
        let world = run.world();
        let now = run.time();
        let stats = run.world().stats();
        let all: Vec<_> = world
            .objects()
            .map(|id| (id, world.object(id).unwrap()))
            .collect();
        let slots = all
            .iter()
            .filter(|(_, object)| object.place != u32::MAX)
            .count();
        // Those who fight, search or get out of a fire hold covers and tokens too.
        let alert = world.content().name("alert").unwrap();
        let real = || {
            all.iter()
                .filter(|(_, object)| object.presence == Presence::Real)
        };
        let roused = real()
            .filter(|(id, object)| {
                object.state == ObjectState::Fighting
                    || world.content().text(object.doing) == "take_cover"
                    || world.fact(*id, alert).is_ok_and(|level| level > 0.0)
            })
            .count();
        if !(slots..=slots + 3 * roused).contains(&stats.claims) {
            let tokens = Vec::from_iter(
                world
                    .tokens()
                    .map(|(name, held)| (world.content().text(name), held)),
            );
            let fault = format!(
                "at {now} s, {slots} hold slots, with {tokens:?} and {stats:?}: {:?}\n",
                Vec::from_iter(real().map(|(_, it)| (
                    world.content().text(it.type_name),
                    world.content().text(it.doing)
                )))
            );
            faults.entry(ObjectId::NULL).or_insert(fault);
        }
        for (id, object) in &all {
            let place = Vec3::from(object.position);
            let explain = || {
                let group = all
                    .iter()
                    .filter(|(other, it)| other == id || it.leader == *id);
                group
                    .map(|(member, _)| world.explain(*member).unwrap())
                    .collect::<String>()
            };
            let mark = marks.entry(*id).or_insert((place, now));
            if !(object.on_its_way || object.state == ObjectState::Travelling)
                || mark.0.distance(place) > 2.0
            {
                *mark = (place, now);
            }
            if now - mark.1 >= PATIENCE {
                faults
                    .entry(*id)
                    .or_insert_with(|| format!("at {now} s it is stuck: {}", explain()));
            }
            let busy_at = busy_at.entry(*id).or_insert(now);
            // A horse has no need of its own.
            if object.state != ObjectState::Idle || object.faction == Default::default() {
                *busy_at = now;
            }
            if now - *busy_at >= DAY {
                faults.entry(*id).or_insert_with(|| {
                    format!("at {now} s it has been idle for a day: {}", explain())
                });
            }
        }
        let alive = all.iter().filter(|(_, object)| object.health > 0.0).count();
        let count = alive
            + all
                .iter()
                .filter(|(id, object)| object.health == 0.0 && placed.contains(id))
                .count();
        let first = *first_count.get_or_insert(count);
        assert!(
            count.abs_diff(first).max(all.len().abs_diff(first)) < first / 50,
            "at {now} s there are {count} of {}",
            all.len()
        );
        marks.retain(|&id, _| world.object(id).is_some());
        busy_at.retain(|&id, _| world.object(id).is_some());
        // Tiles come and go, up to a limit of their own.
        let parts = world.memory();
        let tiles = parts.navmesh + parts.sight + parts.positions;
        let own = parts.total - tiles;
        let heap = HEAP.current_usage() - tiles;
        let first = *first_own.get_or_insert(own);
        assert!(
            own.abs_diff(first) < first / 1000,
            "at {now} s it has {own} bytes, and had {first}"
        );
        // The heap is that of the sandbox too, and at the start also that of the other test.
        if now > DAY / 2.0 {
            let first = *first_heap.get_or_insert(heap);
            faults.extend((heap > first + first / 50).then(|| {
                (
                    ObjectId::NULL,
                    format!("the heap grew from {first} to {heap}\n"),
                )
            }));
        }
        assert!(
            stats.events_dropped == 0 && stats.tickets < 1000 && stats.stretch < 1.1,
            "at {now} s: {stats:?}"
        );
        if now % (DAY / 4.0) < LOOK as f32 {
            let idle = all
                .iter()
                .filter(|(_, object)| object.state == ObjectState::Idle)
                .count();
            println!(
                "day {:.2}: {alive} alive of {}, {count} with the placed dead, {idle} idle, {} claims, {own} bytes, {tiles} of tiles, {heap} on the heap",
                now / DAY,
                all.len(),
                stats.claims,
            );
        }
    }
    println!("{events:?}");
    assert!(
        events["target_chosen"] > 10 && events["died"] > 10,
        "there were no fights"
    );
    assert!(
        faults.is_empty(),
        "{}",
        faults.into_values().collect::<String>()
    );
}
