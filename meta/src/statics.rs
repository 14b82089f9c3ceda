//! Static objects: beds, stalls and patrol routes, with labels and with slots to claim.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::{PointIndex, State, Visitor, flat};
use populace_nav::Network;

/// A static object, as a level is given it.
#[derive(Clone, Debug)]
pub struct StaticObject {
    /// The name or GUID by which everything outside the level knows it.
    pub key: String,
    /// What it is good for.
    pub labels: Vec<String>,
    /// The position and level facing of each slot.
    pub slots: Vec<(Vec3, Vec3)>,
    /// Whether its user walks from slot to slot in a loop, instead of staying in one.
    pub circuit: bool,
}

/// Room for one user.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// Where the user stands.
    pub position: Vec3,
    /// X and Z of the user's facing, out of `i16::MAX`.
    facing: [i16; 2],
    /// The node from which it is approached.
    pub node: u32,
    /// The static object that it belongs to.
    pub owner: u32,
}

impl Slot {
    /// Which way the user faces.
    pub fn facing(&self) -> Vec3 {
        Vec3::new(self.facing[0].into(), 0.0, self.facing[1].into()).normalize()
    }
}

/// The static objects of a level. Each is known by its number, in the order in which they were given.
pub struct Statics {
    /// All keys, end to end.
    keys: String,
    /// Where each object's key and slots start, and then the ends.
    starts: Vec<[u32; 2]>,
    circuit: Vec<u8>,
    slots: Vec<Slot>,
    /// Each label, with the slots of the objects that carry it; sorted.
    labels: Vec<(String, PointIndex)>,
}

impl Statics {
    /// Joins each slot to its nearest node. The network must have positions.
    pub fn new(objects: &[StaticObject], network: &Network) -> Self {
        let mut keys = String::with_capacity(objects.iter().map(|object| object.key.len()).sum());
        let mut slots = Vec::with_capacity(objects.iter().map(|object| object.slots.len()).sum());
        let mut starts = Vec::with_capacity(objects.len() + 1);
        let mut labelled = BTreeMap::<&str, Vec<u32>>::new();
        starts.push([0, 0]);
        for (object, owner) in objects.iter().zip(0..) {
            let own = slots.len() as u32..(slots.len() + object.slots.len()) as u32;
            for label in &object.labels {
                let list = labelled.entry(label).or_default();
                if list.last().is_none_or(|last| !own.contains(last)) {
                    list.extend(own.clone());
                }
            }
            slots.extend(object.slots.iter().map(|&(position, facing)| Slot {
                position,
                facing: [facing.x, facing.z].map(|axis| (axis * f32::from(i16::MAX)) as i16),
                node: network.nearest(position).expect("the network has nodes"),
                owner,
            }));
            keys.push_str(&object.key);
            starts.push([keys.len() as u32, own.end]);
        }
        let index = |list: &[u32]| PointIndex::new(list, |slot| flat(slots[slot as usize].position));
        let labels = labelled.iter().map(|(&label, list)| (label.to_owned(), index(list))).collect();
        Self { keys, starts, circuit: objects.iter().map(|object| object.circuit.into()).collect(), slots, labels }
    }

    /// How many objects there are.
    pub fn count(&self) -> usize {
        self.circuit.len()
    }

    fn span(&self, object: usize, column: usize) -> Range<usize> {
        self.starts[object][column] as usize..self.starts[object + 1][column] as usize
    }

    /// The key of an object, if there is one with that number.
    pub fn key(&self, object: usize) -> Option<&str> {
        (object < self.count()).then(|| &self.keys[self.span(object, 0)])
    }

    /// The slots of all objects.
    #[inline]
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The slot that follows `slot`, if it is part of a circuit.
    pub(crate) fn next_in_circuit(&self, slot: usize) -> Option<usize> {
        let owner = self.slots[slot].owner as usize;
        let all = (self.circuit[owner] != 0).then(|| self.span(owner, 1)).filter(|all| all.len() > 1)?;
        Some(if slot + 1 == all.end { all.start } else { slot + 1 })
    }

    /// The number of a label, if any object carries it.
    pub(crate) fn find_label(&self, label: &str) -> Option<usize> {
        self.labels.binary_search_by(|(other, _)| other.as_str().cmp(label)).ok()
    }

    /// The slots of the objects that carry a label.
    pub(crate) fn labelled(&self, label: usize) -> &PointIndex {
        &self.labels[label].1
    }
}

impl State for Statics {
    fn visit(&self, visitor: &mut Visitor<'_>) {
        visitor.rows(self.keys.as_bytes(), self.keys.capacity());
        self.starts.visit(visitor);
        self.circuit.visit(visitor);
        self.slots.visit(visitor);
        self.labels.iter().for_each(|(_, index)| index.visit(visitor));
    }
}
