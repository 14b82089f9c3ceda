//! Following each object through a run: its poses, its events, its mind and its queries.

use std::collections::BTreeMap;

use indicatif::HumanCount;
use populace::{Event, EventKind, Object, ObjectId, Presence};
use populace_sandbox::Error;
use serde_json::{Value, json};

use super::Moment;
use super::dossier::{Answer, Dossier};
use super::focus::{Focus, Ration};
use super::page::{Page, angle, parts};

/// Milliseconds from one pose to the next, and from one mind to the next, for virtual, bulk and real objects.
const POSES: [i32; 3] = [3000, 500, 100];
const MINDS: [i32; 3] = [60_000, 20_000, 750];
/// The same in focus, and in a world of up to `FEW` objects.
const CLOSE_POSES: [i32; 3] = [250, 100, 50];
const CLOSE_MINDS: [i32; 3] = [1000, 1000, 100];
const FEW: usize = 300;
/// With more objects than this, only one in so many is followed while it is virtual.
const MOST_FOLLOWED: usize = 16_000;
/// The presence of one that is not there, or not followed.
const GONE: i32 = 3;
/// The page unpacks about this many bytes so as to show one NPC.
const CHUNK: usize = 1 << 20;
const HOW: &str =
    "Bring it back with --report-npc WHO, --report-place X,Z,RADIUS or --report-time FROM,TO.";

/// A time, a position, an angle, a presence, what it does, and its state.
type Key = [i32; 8];

struct Track {
    id: ObjectId,
    about: Value,
    /// Whether the focus admits it, and whether it is in focus now.
    is_admitted: bool,
    is_focused: bool,
    /// Whether it has had an anomaly, so that it is followed in every presence.
    has_anomaly: bool,
    keys: Vec<Key>,
    next_pose: i32,
    last_mind: Option<i32>,
    dossier: Dossier,
}

impl Track {
    /// Adds a key. One that stands still needs only its first and its last. Returns how many more there are.
    fn add(&mut self, key: Key) -> usize {
        match &mut self.keys[..] {
            [.., before, last] if before[1..] == key[1..] && last[1..] == key[1..] => *last = key,
            [.., last] if last[0] == key[0] => *last = key,
            _ => {
                self.keys.push(key);
                return 1;
            }
        }
        0
    }

    fn end(&mut self, time: i32) {
        if let Some(&[_, x, y, z, ..]) = self.keys.last().filter(|last| last[5] != GONE) {
            self.add([time, x, y, z, 0, GONE, 0, 0]);
        }
        self.next_pose = i32::MAX;
    }
}

pub(super) struct Cast {
    focus: Focus,
    tracks: Vec<Track>,
    numbers: BTreeMap<ObjectId, usize>,
    one_in: usize,
    events: Vec<[i32; 8]>,
    asked: Vec<[i32; 5]>,
    pending: Vec<(usize, Answer)>,
    /// In keys, bytes for real NPCs, bytes for others, events and bytes. They are sized for a page of under 20 MB.
    poses: Ration,
    minds: Ration,
    far_minds: Ration,
    happenings: Ration,
    queries: Ration,
    next_review: i32,
    was_focused: bool,
    /// How many anomalies it has taken in.
    anomalies: usize,
}

fn tier(object: &Object) -> usize {
    [Presence::Bulk, Presence::Real]
        .iter()
        .position(|&presence| presence == object.presence)
        .map_or(0, |place| place + 1)
}

impl Cast {
    pub(super) fn new(focus: Focus, population: usize) -> Self {
        let (tracks, numbers, events, asked, pending) = Default::default();
        let [poses, minds, far_minds, happenings, queries] =
            [600_000.0, 24e6, 20e6, 300_000.0, 12e6].map(Ration::new);
        let one_in = population.div_ceil(MOST_FOLLOWED).max(1);
        Self {
            focus,
            tracks,
            numbers,
            one_in,
            events,
            asked,
            pending,
            poses,
            minds,
            far_minds,
            happenings,
            queries,
            next_review: 0,
            was_focused: false,
            anomalies: 0,
        }
    }

    /// The number of an object in the page, if it was ever followed.
    pub(super) fn number(&self, id: ObjectId) -> Option<usize> {
        self.numbers.get(&id).copied()
    }

    /// The same, but it begins to follow one that deserves that.
    fn admit(&mut self, moment: &Moment<'_>, id: ObjectId) -> Option<usize> {
        self.number(id).or_else(|| {
            let object = moment.world.object(id)?;
            let is_focused = || {
                self.is_admitted(moment, id, &object)
                    && self.focus.holds(object.position, moment.time)
            };
            let deserves =
                id.index().is_multiple_of(self.one_in) || tier(&object) > 0 || is_focused();
            deserves.then(|| self.follow(moment, id, &object))
        })
    }

    fn is_admitted(&self, moment: &Moment<'_>, id: ObjectId, object: &Object) -> bool {
        self.focus.is_set()
            && self.focus.admits(
                id,
                moment.name_of(id),
                moment.world.content().text(object.type_name),
            )
    }

    /// Begins to follow an object, and returns its number.
    fn follow(&mut self, moment: &Moment<'_>, id: ObjectId, object: &Object) -> usize {
        let [type_name, faction] =
            [object.type_name, object.faction].map(|name| moment.world.content().text(name));
        self.numbers.insert(id, self.tracks.len());
        self.tracks.push(Track {
            id,
            about: json!({ "id": id.to_string(), "type": type_name, "faction": faction, "name": moment.name_of(id) }),
            is_admitted: self.is_admitted(moment, id, object),
            is_focused: false,
            has_anomaly: false,
            keys: Vec::new(),
            next_pose: 0,
            last_mind: None,
            dossier: Dossier::default(),
        });
        self.tracks.len() - 1
    }

    /// Follows the NPC of each new anomaly, even if it is not among the sample, and returns their numbers.
    fn take_anomalies(&mut self, moment: &Moment<'_>) -> Vec<usize> {
        let all = moment.anomalies.unwrap_or_default();
        let mut numbers = Vec::new();
        for id in all[self.anomalies..].iter().map(|anomaly| anomaly.object) {
            let Some(object) = moment.world.object(id) else {
                continue;
            };
            let number = self
                .number(id)
                .unwrap_or_else(|| self.follow(moment, id, &object));
            self.tracks[number].has_anomaly = true;
            // Its mind at this moment is what the reader will ask for.
            self.tracks[number].last_mind = None;
            numbers.push(number);
        }
        self.anomalies = all.len();
        numbers
    }

    /// Notes the pose of an object, and its mind if that is due. After an event it is due sooner.
    fn visit(
        &mut self,
        moment: &Moment<'_>,
        page: &mut Page,
        number: usize,
        had_event: bool,
    ) -> Result<(), Error> {
        let track = &mut self.tracks[number];
        let &Moment { world, time, .. } = moment;
        let Some(object) = world.object(track.id) else {
            track.end(time);
            return Ok(());
        };
        let tier = tier(&object);
        let [x, y, z] = parts(object.position);
        track.is_focused = track.is_admitted && self.focus.holds(object.position, time);
        self.was_focused |= track.is_focused;
        if tier == 0
            && !track.is_focused
            && !track.has_anomaly
            && !track.id.index().is_multiple_of(self.one_in)
        {
            track.end(time);
            return Ok(());
        }
        let (poses, minds) = if track.is_focused || self.numbers.len() <= FEW {
            (CLOSE_POSES, CLOSE_MINDS)
        } else {
            (POSES, MINDS)
        };
        let doing = page.name(world.content().text(object.doing));
        let added = track.add([
            time,
            x,
            y,
            z,
            angle(object.facing),
            tier as i32,
            doing,
            object.state as i32,
        ]);
        let is_due = |interval| track.last_mind.is_none_or(|last| time - last >= interval);
        if track.is_focused {
            if had_event || is_due(minds[tier]) {
                track.dossier.take_mind(world, track.id, time)?;
                track.last_mind = Some(time);
            }
        } else {
            let ration = if tier == 2 {
                &mut self.minds
            } else {
                &mut self.far_minds
            };
            let interval = ration.stretched(minds[tier]);
            // One that has just become real has much more to show.
            let is_new = tier == 2 && track.keys.iter().nth_back(1).is_none_or(|key| key[5] != 2);
            if is_new
                || is_due(if had_event {
                    ration.stretched(100) - 100
                } else {
                    interval
                })
            {
                ration.spend(track.dossier.take_mind(world, track.id, time)?);
                track.last_mind = Some(time);
            }
            self.poses.spend(added);
        }
        let interval = if track.is_focused {
            poses[tier]
        } else {
            self.poses.stretched(poses[tier])
        };
        // One that may come into focus is looked at often enough to notice that.
        track.next_pose = time
            + if track.is_admitted {
                interval.min(1000)
            } else {
                interval
            };
        Ok(())
    }

    /// Takes in a frame. After the `last`, every object is noted once more.
    pub(super) fn take(
        &mut self,
        moment: &Moment<'_>,
        page: &mut Page,
        is_last: bool,
    ) -> Result<(), Error> {
        let &Moment {
            world,
            time,
            events,
            ..
        } = moment;
        if time >= self.next_review {
            self.next_review = time + 1000;
            for ration in [
                &mut self.poses,
                &mut self.minds,
                &mut self.far_minds,
                &mut self.happenings,
                &mut self.queries,
            ] {
                ration.review(moment.progress);
            }
            for id in world.objects() {
                if id.index().is_multiple_of(self.one_in) || self.focus.is_set() {
                    let track = self
                        .admit(moment, id)
                        .map(|number| &mut self.tracks[number]);
                    // After a load, one that was gone may be back.
                    track
                        .into_iter()
                        .filter(|track| track.next_pose == i32::MAX)
                        .for_each(|track| track.next_pose = time);
                }
            }
            self.tracks
                .iter_mut()
                .filter(|track| track.about["name"] == "" && track.keys.len() < 3)
                .for_each(|track| {
                    track.about["name"] = moment.name_of(track.id).into();
                });
        }
        let mut stirred: Vec<_> = events
            .iter()
            .filter_map(|event| self.take_event(moment, page, event))
            .collect();
        stirred.extend(self.take_anomalies(moment));
        stirred.sort_unstable();
        stirred.dedup();
        stirred
            .into_iter()
            .try_for_each(|number| self.visit(moment, page, number, true))?;
        for number in 0..self.tracks.len() {
            let next = self.tracks[number].next_pose;
            if next <= time || (is_last && next != i32::MAX) {
                self.visit(moment, page, number, false)?;
            }
        }
        self.take_queries(moment, is_last);
        Ok(())
    }

    /// Returns the number of its object, if that should be looked at now.
    fn take_event(&mut self, moment: &Moment<'_>, page: &mut Page, event: &Event) -> Option<usize> {
        use EventKind::{AlertChanged, Bulk, Died, Real, Removed, Virtual};
        let number = self.admit(moment, event.object)?;
        let content = moment.world.content();
        let is_vital = self.tracks[number].is_focused
            || [Virtual, Bulk, Real, Removed, Died, AlertChanged].contains(&event.kind);
        if !is_vital && !self.happenings.grants() {
            return None;
        }
        self.happenings
            .spend((!self.tracks[number].is_focused).into());
        let other = self
            .admit(moment, event.other)
            .map_or(-1, |other| other as i32);
        let place = moment.world.static_key(event.place).unwrap_or_default();
        let [name, place, cause] = [content.text(event.name), place, content.text(event.cause)]
            .map(|text| page.name(text));
        self.events.push([
            moment.time,
            number as i32,
            event.kind as i32,
            name,
            other,
            place,
            event.reason as i32,
            cause,
        ]);
        Some(number)
    }

    fn take_queries(&mut self, moment: &Moment<'_>, is_last: bool) {
        let &Moment { world, time, .. } = moment;
        self.pending.retain_mut(|(number, answer)| {
            let track = &mut self.tracks[*number];
            let is_settled = answer.settle(world, track.id) || is_last;
            if is_settled {
                let bytes = track.dossier.take_answer(answer);
                self.queries.spend(if track.is_focused { 0 } else { bytes });
            }
            !is_settled
        });
        if is_last {
            return;
        }
        for id in world.answered() {
            if let (Some(number), Some(object)) = (self.admit(moment, id), world.object(id))
                && (self.tracks[number].is_focused || self.queries.grants())
                && let Some(answer) = Answer::of(world, id, time)
            {
                let [x, y, z] = parts(object.position);
                self.asked.push([time, number as i32, x, y, z]);
                self.pending.push((number, answer));
            }
        }
    }

    fn list_omissions(&self, page: &mut Page, length: f32) {
        let is_few = self.tracks.len() <= FEW;
        let seconds = |ms: i32, ration: &Ration| (ms as f32 * ration.widest / 50.0).round() / 20.0;
        let [far, bulk, real] =
            if is_few { CLOSE_POSES } else { POSES }.map(|ms| seconds(ms, &self.poses));
        let [far_mind, _, mind] = if is_few { CLOSE_MINDS } else { MINDS };
        let how = |is_thinned| if is_thinned { HOW } else { "" };
        page.omit(
            format!("Besides at events, poses were noted up to {real} s apart for real objects, {bulk} s for bulk and {far} s for virtual ones. The map fills in between."),
            how(!is_few || self.poses.widest > 1.0),
        );
        for (whose, ms, ration) in [
            ("real NPCs", mind, &self.minds),
            ("others", far_mind, &self.far_minds),
        ] {
            let events = match ration.widest > 1.0 {
                true => format!(
                    ", and at events that came {:.1} s after the last note",
                    (ration.widest - 1.0) / 10.0
                ),
                false => ", and at each of their events".into(),
            };
            let what = match seconds(ms, ration) {
                apart if apart > length => format!("The minds of {whose} were noted once{events}."),
                apart => format!("The minds of {whose} were noted up to {apart} s apart{events}."),
            };
            page.omit(what, how(!is_few || ration.widest > 1.0));
        }
        if self.one_in > 1 {
            page.omit(
                format!("Only one in {} virtual objects was followed.", self.one_in),
                HOW,
            );
        }
        for (what, ration) in [
            ("events", &self.happenings),
            ("position queries", &self.queries),
        ] {
            if ration.refused > 0 {
                page.omit(
                    format!("{} {what} were left out.", HumanCount(ration.refused)),
                    HOW,
                );
            }
        }
    }

    /// Returns what the user should be warned of.
    pub(super) fn finish(self, page: &mut Page, length: f32) -> Option<&'static str> {
        self.list_omissions(page, length);
        page.set("one_in", self.one_in);
        page.table("events", &self.events);
        page.table("queries", &self.asked);
        let keys = self.tracks.iter().zip(0..).flat_map(|(track, number)| {
            track.keys.iter().map(move |key| {
                std::array::from_fn::<_, 9, _>(|nth| {
                    nth.checked_sub(1).map_or(number, |nth| key[nth])
                })
            })
        });
        page.table("keys", &keys.collect::<Vec<_>>());
        let mut chunk = Vec::new();
        let mut bytes = 0;
        let mut chunks = 0;
        let count = self.tracks.len();
        for (number, track) in self.tracks.into_iter().enumerate() {
            page.push("npcs", track.about);
            if chunk.is_empty() {
                page.push("chunks", number);
            }
            let packed = track.dossier.packed();
            bytes += packed.len();
            chunk.push(packed);
            if bytes >= CHUNK || number + 1 == count {
                page.blob(
                    &format!("minds{chunks}"),
                    format!("[{}]", chunk.join(",")).into(),
                );
                chunk = Vec::new();
                bytes = 0;
                chunks += 1;
            }
        }
        (self.focus.is_set() && !self.was_focused)
            .then_some("no object ever met --report-npc, --report-place and --report-time")
    }
}
