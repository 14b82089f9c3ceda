//! The open world over days. `POPULACE_SOAK_DAYS` says how many; `.ci/soak` runs seven.

use std::collections::BTreeMap;
use std::path::Path;

use glam::Vec3;
use populace::{EventKind, Host, ObjectId, ObjectState, Presence, Settings};
use populace_sandbox::{FRAMES_PER_SECOND, Overrides, Run, Scenario, Stage};

const DAY: f32 = 24.0 * 60.0;
/// Seconds from one look at everyone to the next.
const LOOK: u32 = 20;
/// Whoever is on its way gets 2 m farther in this many seconds, or is done with what it was doing.
const PATIENCE: f32 = 120.0;

#[test]
fn over_days_no_claim_leaks_nobody_is_stuck_and_population_and_memory_stay_level() {
    let days = std::env::var("POPULACE_SOAK_DAYS").map_or(0.2, |days| days.parse().unwrap());
    let stage = Stage::new(Scenario::open(Path::new("open-world")).unwrap(), &Overrides::default(), 2, |_| {}).unwrap();
    let mut run = Run::new(&stage, &Host::default(), Settings::lockstep()).unwrap();
    let (mut memory, mut first_alive) = (None, None);
    // Where and when each last got on, and when it last had something in hand.
    let (mut marks, mut busy_at) = (BTreeMap::<ObjectId, (Vec3, f32)>::new(), BTreeMap::new());
    let (mut events, mut faults) = (BTreeMap::<&str, usize>::new(), BTreeMap::new());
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
        let (world, now, stats) = (run.world(), run.time(), run.world().stats());
        let all: Vec<_> = world.objects().map(|id| (id, world.object(id).unwrap())).collect();
        let slots = all.iter().filter(|(_, object)| object.place != u32::MAX).count();
        let fighters = all
            .iter()
            .filter(|(_, object)| object.presence == Presence::REAL && object.state == ObjectState::Fighting)
            .count();
        assert!(
            (slots..=slots + 3 * fighters).contains(&stats.claims),
            "at {now} s: {slots} hold slots, and {stats:?}"
        );
        for (id, object) in &all {
            let place = Vec3::from(object.position);
            let explain = || {
                let group = all.iter().filter(|(other, it)| other == id || it.leader == *id);
                group.map(|(member, _)| world.explain(*member).unwrap()).collect::<String>()
            };
            let mark = marks.entry(*id).or_insert((place, now));
            if !(object.on_its_way || object.state == ObjectState::Travelling) || mark.0.distance(place) > 2.0 {
                *mark = (place, now);
            }
            if now - mark.1 >= PATIENCE {
                faults.entry(*id).or_insert_with(|| format!("at {now} s it is stuck: {}", explain()));
            }
            let busy_at = busy_at.entry(*id).or_insert(now);
            // A horse has no need of its own.
            if object.state != ObjectState::Idle || object.faction == Default::default() {
                *busy_at = now;
            }
            if now - *busy_at >= DAY {
                faults.entry(*id).or_insert_with(|| format!("at {now} s it has been idle for a day: {}", explain()));
            }
        }
        let alive = all.iter().filter(|(_, object)| object.health > 0.0).count();
        assert!(alive.abs_diff(*first_alive.get_or_insert(alive)) < alive / 50, "at {now} s there are {alive}");
        // Tiles come and go, up to a limit of their own.
        let bytes = world.memory();
        let bytes = bytes.total - bytes.navmesh - bytes.sight - bytes.positions;
        assert_eq!((bytes, stats.events_dropped), (*memory.get_or_insert(bytes), 0), "at {now} s");
        assert!(stats.tickets < 1000 && stats.stretch < 1.1, "at {now} s: {stats:?}");
        if now % (DAY / 4.0) < LOOK as f32 {
            let idle = all.iter().filter(|(_, object)| object.state == ObjectState::Idle).count();
            println!(
                "day {:.2}: {alive} alive of {}, {idle} idle, {} claims, {} bytes",
                now / DAY,
                all.len(),
                stats.claims,
                world.memory().total
            );
        }
    }
    println!("{events:?}");
    assert!(faults.is_empty(), "{}", faults.into_values().collect::<String>());
}
