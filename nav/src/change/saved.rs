//! Changes in a save, and carrying them over to another level.

use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{Damage, NONE, Time, check_position};
use serde::{Deserialize, Serialize};

use super::{Closure, Latch, MAX_AREAS, Placed};
use crate::hierarchy::StaleRow;
use crate::{GateState, Routing};

/// Changes by place and by key, so that they outlast a level; and how far their repair had come.
#[derive(Serialize, Deserialize)]
pub struct SavedChanges {
    closures: Vec<([u32; 2], [Vec3; 2], Time)>,
    areas: Vec<Placed>,
    gates: Vec<(String, Latch)>,
    /// The ferries that are cut off, by number.
    cut_off: Vec<u32>,
    epoch: u64,
    labelling: [u32; 2],
    stale: Vec<Vec<StaleRow>>,
}

impl Routing {
    /// Its changes, for a save or for another level.
    pub fn save(&self) -> SavedChanges {
        let changes = &self.changes;
        let network = &*self.network;
        let closure = |&Closure { ends, until }| {
            (
                ends,
                ends.map(|node| network.positions()[node as usize]),
                until,
            )
        };
        let gates = network
            .ways()
            .gates
            .iter()
            .zip(&changes.gates)
            .filter(|(gate, latch)| **latch != Latch::at(gate.state));
        SavedChanges {
            closures: changes.closures.iter().map(closure).collect(),
            areas: changes.areas.clone(),
            gates: gates
                .map(|(gate, &latch)| (gate.key.clone(), latch))
                .collect(),
            cut_off: (0..)
                .zip(&changes.floors)
                .filter(|(_, floor)| **floor == GateState::Locked)
                .map(|(gate, _)| gate)
                .collect(),
            epoch: changes.epoch,
            labelling: [changes.unlabelled, changes.labelled_units],
            stale: self
                .metrics
                .iter()
                .map(|metric| {
                    metric
                        .dirty
                        .stale_rows(metric.fronts(network), &metric.costs)
                })
                .collect(),
        }
    }

    /// Whether [`Self::restore`] can take `saved`.
    pub fn check(&self, saved: &SavedChanges, exact: bool) -> Result<(), Damage> {
        let is_node = |node: u32| (node as usize) < self.network.links().nodes();
        let fits = |(metric, rows): (&crate::routing::Metric, &Vec<StaleRow>)| {
            rows.iter()
                .all(|row| row.fits(metric.fronts(&self.network)))
        };
        let is_same = || {
            saved
                .closures
                .iter()
                .flat_map(|closure| closure.0)
                .all(is_node)
                && self.metrics.iter().zip(&saved.stale).all(fits)
        };
        let is_valid = saved.epoch < populace_core::validity::MOST_COUNT
            && saved.areas.len() <= MAX_AREAS
            && saved.areas.iter().all(|placed| placed.area.is_valid())
            && saved
                .closures
                .iter()
                .flat_map(|closure| closure.1)
                .all(|end| check_position(end.into()).is_ok());
        Damage::check(is_valid && (!exact || is_same()), "changes")
    }

    /// Replaces its changes with `saved`. If that is `exact`, being of this very network and these profiles, its repairs
    /// are then as far along as they were; otherwise they are left to do. Returns the key of each gate that is gone, and
    /// an empty key for each closed link that is.
    pub fn restore(&mut self, simd: Simd, saved: &SavedChanges, exact: bool) -> Vec<String> {
        let network = std::sync::Arc::clone(&self.network);
        let mut lost = Vec::new();
        while let Some(&Closure { ends, .. }) = self.changes.closures.last() {
            self.close_one_way(ends[0], ends[1], None);
            self.touch(ends[0], ends[1], true);
        }
        while let Some(placed) = self.changes.areas.last() {
            self.remove_area(placed.id);
        }
        network
            .ways()
            .gates
            .iter()
            .enumerate()
            .for_each(|(number, gate)| self.latch(number, Latch::at(gate.state)));

        for &(numbers, positions, until) in &saved.closures {
            let find = |end: Vec3| {
                network
                    .nearest(end)
                    .filter(|&node| network.positions()[node as usize].distance(end) < 0.5)
                    .unwrap_or(NONE)
            };
            let [from, to] = if exact { numbers } else { positions.map(find) };
            if from == NONE || to == NONE || network.links().between(from, to).is_empty() {
                lost.push(String::new());
                continue;
            }
            let twin = saved
                .closures
                .binary_search_by_key(&[numbers[1], numbers[0]], |closure| closure.0);
            self.set_closed(
                from,
                to,
                twin.is_ok_and(|twin| saved.closures[twin].2 == until),
                Some(until),
            );
        }
        saved.areas.iter().for_each(|&placed| self.place(placed));
        for (key, latch) in &saved.gates {
            self.prepare(false);
            match network.ways().find_gate(key) {
                Some(gate) => self.latch(gate, *latch),
                None => lost.push(key.clone()),
            }
        }
        if exact {
            for gate in 0..network.ways().gates.len() {
                if self.changes.floors[gate] != GateState::Open {
                    let is_cut_off = saved.cut_off.contains(&(gate as u32));
                    let floor = if is_cut_off {
                        GateState::Locked
                    } else {
                        GateState::Shut
                    };
                    self.set_floor(gate, floor);
                }
            }
        }
        self.changes.epoch = saved.epoch;
        if exact {
            self.resume_repairs(simd, saved);
        }
        lost
    }

    fn resume_repairs(&mut self, simd: Simd, saved: &SavedChanges) {
        let [unlabelled, units] = saved.labelling;
        if unlabelled != 0 || saved.stale.iter().any(|rows| !rows.is_empty()) {
            self.prepare(saved.stale.iter().flatten().any(StaleRow::is_lopsided));
        }
        for (metric, stale) in self.metrics.iter_mut().zip(&saved.stale) {
            let (prices, (fronts, costs, dirty), _) =
                metric.split(&self.network, &self.crossings, &self.changes);
            self.repairer.restore(
                simd,
                fronts,
                costs,
                dirty,
                self.network.links(),
                &|from, link| prices.cost(from, link, None),
                stale,
            );
        }
        self.changes.unlabelled &= !unlabelled;
        self.changes.labelled_units = 0;
        while self.label() {}
        self.changes.unlabelled = unlabelled & (u32::MAX >> (32 - self.metrics.len()));
        (0..units).take_while(|_| self.label()).for_each(drop);
    }
}
