//! Who is hostile to whom: as content has it, but for what the host has changed since.

use bytemuck::{Pod, Zeroable};
use populace_core::Name;

use crate::{Objects, Rules};

/// How one faction stands to another.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Relation {
    pub(crate) pair: [Name; 2],
    pub(crate) is_hostile: u32,
}

#[inline]
fn relation(objects: &Objects, own: Name, other: Name) -> Option<bool> {
    let place = objects
        .relations
        .binary_search_by_key(&[own, other], |relation| relation.pair)
        .ok()?;
    Some(objects.relations[place].is_hostile == 1)
}

/// Whether the members of one faction take those of another as targets. Both are indices into
/// `Rules::factions`.
#[inline]
pub fn is_hostile(rules: &Rules, objects: &Objects, own: usize, other: usize) -> bool {
    relation(objects, rules.factions[own], rules.factions[other])
        .unwrap_or_else(|| rules.hostilities[own * rules.factions.len() + other])
}

/// Makes the faction `own` hostile to `other`, or not, whatever content says. This may allocate.
pub fn set_hostile(objects: &mut Objects, own: Name, other: Name, is_hostile: bool) {
    let pair = [own, other];
    let relation = Relation {
        pair,
        is_hostile: is_hostile.into(),
    };
    match objects
        .relations
        .binary_search_by_key(&pair, |relation| relation.pair)
    {
        Ok(place) => objects.relations[place] = relation,
        Err(place) => objects.relations.insert(place, relation),
    }
}

/// Whether the host has made peace between two factions: it has ended a hostility, and has set none.
pub(crate) fn are_at_peace(objects: &Objects, a: Name, b: Name) -> bool {
    let both = [relation(objects, a, b), relation(objects, b, a)];
    both.contains(&Some(false)) && !both.contains(&Some(true))
}
