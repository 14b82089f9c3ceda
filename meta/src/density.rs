//! Density: how many objects are in or heading for each cell of the map, and each interior. The
//! same cells find neighbours.

use std::num::NonZeroU32;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use populace_core::lanes::prefetch;
use populace_core::validity::Validity;
use populace_core::{Column, Cuboid, MarkerKind, Within, ensure, flat, state};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Objects, Rules, Setting};

/// Metres that a walker may have come since it was last counted in a cell.
const DRIFT: f32 = 25.0;
/// How many objects of one cell count for a chance meeting.
const GLANCE: usize = 64;

/// The `[density]` table of content.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename = "density", default, deny_unknown_fields)]
pub struct DensityRules {
    /// The side of a cell (40, and at least 20).
    pub cell: Within<20, 10_000>,
    /// The most objects in or heading for one cell (16).
    pub cap: NonZeroU32,
}

impl Default for DensityRules {
    fn default() -> Self {
        Self {
            cell: Within(40.0),
            cap: const { NonZeroU32::new(16).unwrap() },
        }
    }
}

/// Where one object counts. Each field is one more than a number, or zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GridEntry {
    /// The cell of the map whose list holds the object, and the rows before and after it in that
    /// list.
    listed: u32,
    previous: u32,
    next: u32,
    /// The cell or interior that the object takes room in, and the one that it has claimed room in.
    here: u32,
    bound: u32,
}

/// A building's inside.
pub(crate) struct Interior {
    pub(crate) cuboid: Cuboid,
    cap: u32,
    /// A viewer within this many metres sees in.
    pub(crate) seen_from: f32,
}

/// The cells of the map, and after those the interiors.
pub struct Cells {
    /// The first cell, counted from the origin, and how many there are along X and Z.
    first: Vec2,
    size: [usize; 2],
    side: f32,
    cap: u32,
    /// How many objects count in each cell and each interior.
    crowd: Column<u32>,
    /// One more than the first row in the list of each cell of the map.
    heads: Column<u32>,
    pub(crate) interiors: Vec<Interior>,
    /// Each cell with each interior that may reach into it, ascending; and a bit for each of those cells.
    overlaps: Vec<[u32; 2]>,
    is_built: Vec<u64>,
}

state!(Cells { "crowd" = crowd, "heads" = heads });

impl Cells {
    pub(crate) fn new(setting: &Setting<'_>) -> Self {
        let DensityRules {
            cell: Within(side),
            cap,
        } = setting.rules.density;
        let rules = setting.rules;
        let [first, last] = setting
            .network
            .bounds()
            .map(|corner| (corner / side).floor());
        // One more cell on each side takes all that is beyond the network.
        let size = (last - first + 3.0).to_array().map(|count| count as usize);
        let first = first - 1.0;
        let interiors: Vec<_> = (setting
            .markers
            .iter()
            .filter(|marker| marker.kind == MarkerKind::Volume))
        .filter_map(|marker| {
            let name = setting.names.find(&marker.what)?;
            let &(_, own, seen_from) = rules.interiors.iter().find(|kind| kind.0 == name)?;
            let cuboid = Cuboid {
                base: marker.position.into(),
                facing: marker.facing.into(),
                size: marker.size.into(),
            };
            Some(Interior {
                cuboid,
                cap: own.unwrap_or(cap.get()),
                seen_from,
            })
        })
        .collect();
        let count = size[0] * size[1];
        let crowd = Column::zeroed(size[0] * size[1] + interiors.len());
        let heads = Column::zeroed(count);
        let is_built = vec![0; count.div_ceil(64)];
        let mut cells = Self {
            first,
            size,
            side,
            cap: cap.get(),
            crowd,
            heads,
            interiors,
            overlaps: Vec::new(),
            is_built,
        };
        let reached = |(interior, number): (&Interior, u32)| {
            cells
                .around(flat(interior.cuboid.base), interior.cuboid.radius())
                .map(move |cell| [cell as u32, number])
        };
        cells.overlaps = cells.interiors.iter().zip(0..).flat_map(reached).collect();
        cells.overlaps.sort_unstable();
        cells
            .overlaps
            .iter()
            .for_each(|&[cell, _]| cells.is_built[cell as usize / 64] |= 1 << (cell % 64));
        cells
    }

    #[inline]
    pub(crate) fn validate(&self, all: &[GridEntry]) -> Validity {
        let at = |link: u32| all.get((link as usize).wrapping_sub(1));
        let is_linked = |(it, own): (&GridEntry, u32)| {
            let before = match it.previous {
                0 => self
                    .heads
                    .get((it.listed as usize).wrapping_sub(1))
                    .copied(),
                previous => at(previous)
                    .filter(|other| other.listed == it.listed)
                    .map(|other| other.next),
            };
            let has_next = it.next == 0 || at(it.next).is_some_and(|other| other.previous == own);
            if it.listed == 0 {
                it.previous | it.next == 0
            } else {
                before == Some(own) && has_next
            }
        };
        let is_head = |(&head, cell): (&u32, u32)| {
            head == 0 || at(head).is_some_and(|it| (it.listed, it.previous) == (cell, 0))
        };
        let mut crowd = vec![0; self.crowd.len() + 1];
        let mut rooms = all
            .iter()
            .flat_map(|it| [it.here, if it.bound == it.here { 0 } else { it.bound }]);
        ensure! {
            "each object is in the list of one cell": all.iter().all(|it| it.listed as usize <= self.heads.len())
                && all.iter().zip(1..).all(is_linked)
                && self.heads.iter().zip(1..).all(is_head),
            "each cell counts just those who are in it or bound for it":
                rooms.all(|room| crowd.get_mut(room as usize).map(|count| *count += 1).is_some()) && crowd[1..] == *self.crowd,
        }
        Ok(())
    }

    fn coordinates(&self, place: Vec2) -> [usize; 2] {
        let at = place / self.side - self.first;
        [
            (at.x as usize).min(self.size[0] - 1),
            (at.y as usize).min(self.size[1] - 1),
        ]
    }

    #[inline]
    fn of_map(&self, place: Vec2) -> usize {
        let [x, z] = self.coordinates(place);
        z * self.size[0] + x
    }

    /// The cells of the map round a circle.
    fn around(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = usize> + use<> {
        let [left, top] = self.coordinates(centre - radius);
        let [right, bottom] = self.coordinates(centre + radius);
        let width = self.size[0];
        (top..=bottom).flat_map(move |z| z * width + left..=z * width + right)
    }

    /// For each cell of the map that has room and reaches into a circle, the corners of the cell's
    /// part of the square round that circle.
    pub(crate) fn with_room(
        &self,
        centre: Vec2,
        radius: f32,
    ) -> impl Iterator<Item = [Vec2; 2]> + '_ {
        let corners = move |cell: usize| {
            let low = (self.first
                + Vec2::new((cell % self.size[0]) as f32, (cell / self.size[0]) as f32))
                * self.side;
            [
                low.max(centre - radius),
                (low + self.side).min(centre + radius),
            ]
        };
        let is_in_circle = move |&[low, high]: &[Vec2; 2]| {
            low.cmplt(high).all() && centre.clamp(low, high).distance(centre) < radius
        };
        self.around(centre, radius)
            .filter(|&cell| self.crowd[cell] < self.cap)
            .map(corners)
            .filter(is_in_circle)
    }

    /// The interior that holds `position`, if any.
    #[inline]
    pub(crate) fn interior(&self, position: Vec3) -> Option<usize> {
        let cell = self.of_map(flat(position));
        let first = (self.is_built[cell / 64] >> (cell % 64) & 1 == 1).then(|| {
            self.overlaps
                .partition_point(|pair| (pair[0] as usize) < cell)
        })?;
        let mut near = self.overlaps[first..]
            .iter()
            .take_while(|pair| pair[0] as usize == cell);
        near.find(|pair| self.interiors[pair[1] as usize].cuboid.holds(position))
            .map(|pair| pair[1] as usize)
    }

    /// One more than the number of the interior or else the cell at `position`.
    #[inline]
    fn room_at(&self, position: Vec3) -> u32 {
        self.interior(position).map_or_else(
            || self.of_map(flat(position)),
            |interior| self.heads.len() + interior,
        ) as u32
            + 1
    }

    /// Whether two places are in one interior, or else in one cell.
    pub(crate) fn are_in_one_room(&self, a: Vec3, b: Vec3) -> bool {
        self.room_at(a) == self.room_at(b)
    }

    /// How many objects count at `position`, and how many may.
    #[inline]
    pub(crate) fn count(&self, position: Vec3) -> [u32; 2] {
        self.count_in(self.room_at(position))
    }

    #[inline]
    fn count_in(&self, room: u32) -> [u32; 2] {
        let interior = (room as usize - 1).checked_sub(self.heads.len());
        [
            self.crowd[room as usize - 1],
            interior.map_or(self.cap, |interior| self.interiors[interior].cap),
        ]
    }

    /// Counts an object once in each of the rooms `here` and `bound`, and nowhere else.
    #[inline]
    fn recount(&mut self, grid_entry: &mut GridEntry, here: u32, bound: u32) {
        let rooms = [here, bound];
        let before = [grid_entry.here, grid_entry.bound];
        if before != rooms {
            let each = |[a, b]: [u32; 2]| {
                [a, if a == b { 0 } else { b }]
                    .into_iter()
                    .filter_map(|room| room.checked_sub(1))
            };
            each(before).for_each(|room| self.crowd[room as usize] -= 1);
            each(rooms).for_each(|room| self.crowd[room as usize] += 1);
            grid_entry.here = here;
            grid_entry.bound = bound;
        }
    }

    #[inline]
    fn relist(&mut self, all: &mut [GridEntry], row: usize, cell: u32) {
        let GridEntry {
            listed,
            previous,
            next,
            ..
        } = all[row];
        if listed == cell {
            return;
        } else if listed != 0 {
            *if previous == 0 {
                &mut self.heads[listed as usize - 1]
            } else {
                &mut all[previous as usize - 1].next
            } = next;
            if let Some(other) = all.get_mut((next as usize).wrapping_sub(1)) {
                other.previous = previous;
            }
        }
        let head = self.heads.get_mut((cell as usize).wrapping_sub(1));
        let next = head.map_or(0, |head| std::mem::replace(head, row as u32 + 1));
        if let Some(other) = all.get_mut((next as usize).wrapping_sub(1)) {
            other.previous = row as u32 + 1;
        }
        all[row].listed = cell;
        all[row].previous = 0;
        all[row].next = next;
    }
}

/// Whether the object in `row` takes no room, and is never refused any.
#[inline]
pub(crate) fn is_exempt(rules: &Rules, objects: &Objects, row: usize) -> bool {
    objects.object_type(rules, row).is_mandatory
        || objects.quest[row] != 0
        || !objects.decides(row)
        || objects.mover(row) != row
}

/// Counts an object in the cell or interior where it is by now.
#[inline]
pub(crate) fn enter_grid(rules: &Rules, objects: &mut Objects, cells: &mut Cells, row: usize) {
    let position = objects.position(row);
    if is_exempt(rules, objects, row) {
        cells.recount(&mut objects.grid_entry[row], 0, 0);
    } else {
        let bound = objects.grid_entry[row].bound;
        cells.recount(&mut objects.grid_entry[row], cells.room_at(position), bound);
    }
    cells.relist(
        &mut objects.grid_entry,
        row,
        cells.of_map(flat(position)) as u32 + 1,
    );
}

/// Removes the object from both of its density cells.
pub(crate) fn leave_grid(objects: &mut Objects, cells: &mut Cells, row: usize) {
    cells.recount(&mut objects.grid_entry[row], 0, 0);
    cells.relist(&mut objects.grid_entry, row, 0);
}

/// Whether the object in `row` may set out for `goal`. The cap limits only who comes to a cell, so it always may within
/// the cell that it is in.
#[inline]
pub fn has_room(objects: &Objects, cells: &Cells, row: usize, goal: Vec3) -> bool {
    let room = cells.room_at(goal);
    room == objects.grid_entry[row].here || is_under_cap(objects, cells, row, room)
}

/// Whether the other objects leave room for the object in `row` in a cell or an interior.
#[inline]
fn is_under_cap(objects: &Objects, cells: &Cells, row: usize, room: u32) -> bool {
    let GridEntry { here, bound, .. } = objects.grid_entry[row];
    let [crowd, cap] = cells.count_in(room);
    here == 0 || crowd - u32::from(room == here || room == bound) < cap
}

/// Whether the object is on its way through a cell that has no room for it.
pub(crate) fn is_passing_through(objects: &Objects, cells: &Cells, row: usize) -> bool {
    let GridEntry { here, bound, .. } = objects.grid_entry[row];
    bound != 0
        && here != bound
        && objects.journey[row].is_under_way()
        && !is_under_cap(objects, cells, row, cells.room_at(objects.position(row)))
}

/// Whether two places are in one interior, or both in none.
pub(crate) fn is_under_one_roof(cells: &Cells, a: Vec3, b: Vec3) -> bool {
    cells.interior(a) == cells.interior(b)
}

/// Prefetches what [`enter_grid`] writes if the object in `row` has come to another cell.
#[inline]
pub(crate) fn prefetch_cells(objects: &Objects, cells: &Cells, row: usize) {
    let entry = objects.grid_entry[row];
    let cell = cells.of_map(flat(objects.position(row)));
    if entry.listed as usize == cell + 1 {
        return;
    }
    for cell in [cell, (entry.listed as usize).wrapping_sub(1)] {
        prefetch(&cells.crowd, cell);
        prefetch(&cells.heads, cell);
    }
    for other in [entry.previous, entry.next] {
        prefetch(&objects.grid_entry, (other as usize).wrapping_sub(1));
    }
}

/// Claims room for the object at `goal`, in place of any room that it had claimed.
#[inline]
pub fn claim_room(objects: &mut Objects, cells: &mut Cells, row: usize, goal: Option<Vec3>) {
    let here = objects.grid_entry[row].here;
    let bound = match goal {
        Some(goal) if here != 0 => cells.room_at(goal),
        _ => 0,
    };
    cells.recount(&mut objects.grid_entry[row], here, bound);
}

/// Makes the cells anew, for another level or other content.
pub(crate) fn recell(setting: &Setting<'_>, objects: &mut Objects, cells: &mut Cells) {
    *cells = Cells::new(setting);
    objects.grid_entry.fill(GridEntry::zeroed());
    for row in 0..objects.ids.rows() {
        if objects.ids.id(row).is_some() {
            enter_grid(setting.rules, objects, cells, row);
            let slot = objects.routine[row].station();
            claim_room(
                objects,
                cells,
                row,
                slot.map(|slot| setting.statics.slots()[slot].position),
            );
        }
    }
}

/// How many objects count in the cell or the interior at `position`, and how many may.
pub fn density(cells: &Cells, position: Vec3) -> [u32; 2] {
    cells.count(position)
}

/// The rows of the objects that may be within `radius` of `centre` on the map, by where they were last counted.
pub(crate) fn around<'a>(
    objects: &'a Objects,
    cells: &'a Cells,
    centre: Vec3,
    radius: f32,
) -> impl Iterator<Item = usize> + 'a {
    latest_around(objects, cells, centre, radius, usize::MAX)
}

/// Like [`around`], but in a dense crowd it gives only the latest arrivals in each cell.
/// This bounds the time of one object's tick.
pub(crate) fn glance<'a>(
    objects: &'a Objects,
    cells: &'a Cells,
    centre: Vec3,
    radius: f32,
) -> impl Iterator<Item = usize> + 'a {
    latest_around(objects, cells, centre, radius, GLANCE)
}

/// The cells of the map that [`around`] looks in, each with how many objects count there.
pub(crate) fn cells_around(
    cells: &Cells,
    centre: Vec3,
    radius: f32,
) -> impl Iterator<Item = (usize, usize)> + '_ {
    cells
        .around(flat(centre), radius + DRIFT)
        .map(|cell| (cell, cells.crowd[cell] as usize))
}

/// The rows in the list of a cell of the map, the latest first.
pub(crate) fn occupants<'a>(
    objects: &'a Objects,
    cells: &'a Cells,
    cell: usize,
) -> impl Iterator<Item = usize> + 'a {
    let row = |link: u32| (link as usize).checked_sub(1);
    std::iter::successors(row(cells.heads[cell]), move |&at| {
        row(objects.grid_entry[at].next)
    })
}

fn latest_around<'a>(
    objects: &'a Objects,
    cells: &'a Cells,
    centre: Vec3,
    radius: f32,
    most: usize,
) -> impl Iterator<Item = usize> + 'a {
    let list = move |cell| occupants(objects, cells, cell).take(most);
    let radius = radius + DRIFT;
    // To read every row takes less time than to follow the lists of a wide area.
    let is_wide = radius > 8.0 * cells.side;
    let near = cells.around(flat(centre), if is_wide { 0.0 } else { radius });
    let all = 0..objects.ids.rows() * usize::from(is_wide);
    let is_within = move |&row: &usize| {
        Vec2::new(objects.x[row], objects.z[row]).distance_squared(flat(centre)) <= radius * radius
    };
    near.filter(move |_| !is_wide)
        .flat_map(list)
        .chain(all.filter(is_within))
}
