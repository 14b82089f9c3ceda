//! Static objects: beds, stalls and patrol routes, with labels and with slots to claim.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use populace_core::lanes::Simd;
use populace_core::{PointIndex, State, Visitor, flat};
use populace_nav::{Network, Routing, Traveller};

/// A slot within this many metres of its node is surely on the floor.
const AT_NODE: f32 = 1.5;

/// A static object, as a level is given it.
#[derive(Clone, Debug)]
pub struct NewStatic {
    /// The name or GUID by which everything outside the level knows it.
    pub key: String,
    /// The name of the object's type.
    pub type_name: String,
    /// Labels that say what the object is good for.
    pub labels: Vec<String>,
    /// The position and level facing of each slot.
    pub slots: Vec<(Vec3, Vec3)>,
    /// The points from which slots are entered, each with the number of its slot, ascending.
    pub entries: Vec<(u32, Vec3)>,
    /// Whether the object's user walks from slot to slot in a loop, instead of staying in one.
    pub circuit: bool,
}

/// Where a user stands before its action takes it into a slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    slot: u32,
    position: Vec3,
    node: u32,
}

/// Room for one user.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    /// Where the user stands.
    pub position: Vec3,
    /// X and Z of the user's facing, out of `i16::MAX`.
    facing: [i16; 2],
    /// The node from which the slot is approached.
    pub node: u32,
    /// The static object that the slot belongs to.
    pub owner: u32,
}

impl Slot {
    /// Which way the user faces.
    pub fn facing(&self) -> Vec3 {
        Vec3::new(self.facing[0].into(), 0.0, self.facing[1].into()).normalize()
    }
}

/// The static objects of a level. Each is known by its number, in the order in which they were given.
#[derive(Clone)]
pub struct Statics {
    /// All keys, end to end.
    keys: String,
    /// Where each object's key and slots start, and then the ends.
    starts: Vec<[u32; 2]>,
    /// The objects, in the order of their keys.
    by_key: Vec<u32>,
    circuit: Vec<u8>,
    /// The index in `sorts` of each object's type and labels. Few objects differ in those.
    sort: Vec<u32>,
    sorts: Vec<(String, Vec<String>)>,
    slots: Vec<Slot>,
    /// The entry points, in the order of their slots.
    entries: Vec<Entry>,
    /// The slots that nobody can walk to, ascending.
    off_floor: Vec<u32>,
    /// Each label, with the slots of the objects that carry it; sorted.
    labels: Vec<(String, PointIndex)>,
}

impl Statics {
    /// Joins each slot to the network. The network must have positions.
    pub fn new(objects: &[NewStatic], network: &Network) -> Self {
        let mut statics = Self {
            keys: String::with_capacity(objects.iter().map(|object| object.key.len()).sum()),
            starts: Vec::with_capacity(objects.len() + 1),
            by_key: Vec::with_capacity(objects.len()),
            circuit: Vec::with_capacity(objects.len()),
            sort: Vec::with_capacity(objects.len()),
            sorts: Vec::new(),
            slots: Vec::with_capacity(objects.iter().map(|object| object.slots.len()).sum()),
            entries: Vec::new(),
            off_floor: Vec::new(),
            labels: Vec::new(),
        };
        statics.starts.push([0, 0]);
        statics.extend(objects, network);
        statics
    }

    /// Adds objects with new keys. The index of each label that they carry is built again.
    pub fn extend(&mut self, objects: &[NewStatic], network: &Network) {
        let nearest = |position| {
            network
                .node_of_slot(position)
                .expect("the network has nodes")
        };
        let mut labelled = BTreeMap::<&str, Vec<u32>>::new();
        let mut sorts: BTreeMap<_, _> = self.sorts.iter().cloned().zip(0..).collect();
        for (object, owner) in objects.iter().zip(self.count() as u32..) {
            let own = self.slots.len() as u32..(self.slots.len() + object.slots.len()) as u32;
            for label in &object.labels {
                let list = labelled.entry(label).or_default();
                if list.last().is_none_or(|last| !own.contains(last)) {
                    list.extend(own.clone());
                }
            }
            for (&(position, facing), nth) in object.slots.iter().zip(0..) {
                let first = self.entries.len();
                let entry_at = |position| Entry {
                    slot: own.start + nth,
                    position,
                    node: nearest(position),
                };
                self.entries.extend(
                    object
                        .entries
                        .iter()
                        .filter(|entry| entry.0 == nth)
                        .map(|entry| entry_at(entry.1)),
                );
                if self.entries.len() == first {
                    self.entries
                        .extend(network.entry_of_slot(position).map(entry_at));
                }
                let (way_in, node) = self.entries.get(first).map_or_else(
                    || (position, nearest(position)),
                    |entry| (entry.position, entry.node),
                );
                let is_at_node = network.positions()[node as usize].distance(way_in) < AT_NODE;
                if !is_at_node && !network.is_by_floor(way_in) {
                    self.off_floor.push(own.start + nth);
                }
                let facing = [facing.x, facing.z].map(|axis| (axis * f32::from(i16::MAX)) as i16);
                self.slots.push(Slot {
                    position,
                    facing,
                    node,
                    owner,
                });
            }
            self.keys.push_str(&object.key);
            self.starts.push([self.keys.len() as u32, own.end]);
            self.circuit.push(object.circuit.into());
            self.sort.push(
                *sorts
                    .entry((object.type_name.clone(), object.labels.clone()))
                    .or_insert_with_key(|sort| {
                        self.sorts.push(sort.clone());
                        self.sorts.len() as u32 - 1
                    }),
            );
        }

        let mut by_key = std::mem::take(&mut self.by_key);
        for object in by_key.len() as u32..self.count() as u32 {
            match objects.len() {
                1 => by_key.insert(
                    by_key.partition_point(|&other| {
                        self.key(other as usize) < self.key(object as usize)
                    }),
                    object,
                ),
                _ => by_key.push(object),
            }
        }
        if objects.len() > 1 {
            by_key.sort_by_key(|&object| self.key(object as usize));
        }
        self.by_key = by_key;

        for (label, mut list) in labelled {
            let place = self
                .labels
                .binary_search_by(|(other, _)| other.as_str().cmp(label));
            if let Ok(place) = place {
                list.extend(self.labels.remove(place).1.ids());
                list.sort_unstable();
            }
            let index = PointIndex::new(&list, |slot| flat(self.slots[slot as usize].position));
            self.labels.insert(
                place.unwrap_or_else(|place| place),
                (label.to_owned(), index),
            );
        }
    }

    /// The number of the object with this key.
    pub fn find(&self, key: &str) -> Option<usize> {
        let place = self
            .by_key
            .binary_search_by_key(&Some(key), |&object| self.key(object as usize));
        place.ok().map(|place| self.by_key[place] as usize)
    }

    /// The type and the labels of an object.
    pub fn sort(&self, object: usize) -> (&str, &[String]) {
        let (type_name, labels) = &self.sorts[self.sort[object] as usize];
        (type_name, labels)
    }

    /// The slots of an object.
    pub fn slots_of(&self, object: usize) -> Range<usize> {
        self.span(object, 1)
    }

    /// Where to go so as to use `slot`, coming from `from`: the slot's nearest entry point, or else
    /// the slot itself. Also returns the node that this point lies by.
    #[inline]
    pub fn approach(&self, slot: u32, from: Vec3) -> (Vec3, u32) {
        let entries =
            self.entries[self.entries.partition_point(|entry| entry.slot < slot)..].iter();
        let nearest = entries
            .take_while(|entry| entry.slot == slot)
            .min_by_key(|entry| entry.position.distance_squared(from).to_bits());
        let slot = &self.slots[slot as usize];
        nearest.map_or((slot.position, slot.node), |entry| {
            (entry.position, entry.node)
        })
    }

    /// The node by which a traveller of `profile` gets to `slot`, unless the slot is off the floor
    /// and the profile does not fly.
    #[inline]
    pub fn node_for(&self, routing: &Routing, profile: u8, slot: u32) -> Option<u32> {
        let Slot { position, node, .. } = self.slots[slot as usize];
        let is_in_reach = self.off_floor.binary_search(&slot).is_err()
            || routing.profile(profile).flight.is_some();
        is_in_reach.then(|| routing.node_for_slot(profile, position, node))
    }

    /// False only if `traveller` surely cannot go `from` a node to `slot` and back.
    #[inline]
    pub(crate) fn may_visit(
        &self,
        routing: &Routing,
        traveller: &Traveller,
        from: u32,
        slot: u32,
    ) -> bool {
        let node = self.slots[slot as usize].node;
        // This usual case reads none of the node's links, which are seldom in the cache.
        if routing.are_joined(traveller.profile, from, node)
            && self.off_floor.binary_search(&slot).is_err()
        {
            return true;
        }
        self.node_for(routing, traveller.profile, slot)
            .is_some_and(|node| routing.may_visit(traveller, from, node))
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
    pub fn next_in_circuit(&self, slot: usize) -> Option<usize> {
        let owner = self.slots[slot].owner as usize;
        let all = (self.circuit[owner] != 0)
            .then(|| self.span(owner, 1))
            .filter(|all| all.len() > 1)?;
        Some(if slot + 1 == all.end {
            all.start
        } else {
            slot + 1
        })
    }

    /// The number of a label, if any object carries it.
    pub fn find_label(&self, label: &str) -> Option<usize> {
        self.labels
            .binary_search_by(|(other, _)| other.as_str().cmp(label))
            .ok()
    }

    /// Whether the object that has `slot` carries a label.
    pub(crate) fn carries(&self, slot: usize, label: usize, simd: Simd) -> bool {
        let is_it = |other: u32| other as usize == slot;
        self.labelled(label)
            .nearest::<1>(simd, flat(self.slots[slot].position), [0.0, 0.1], is_it)
            .next()
            .is_some()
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
        self.by_key.visit(visitor);
        self.circuit.visit(visitor);
        self.sort.visit(visitor);
        self.entries.visit(visitor);
        self.slots.visit(visitor);
        self.labels
            .iter()
            .for_each(|(_, index)| index.visit(visitor));
    }
}
