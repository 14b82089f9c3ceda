//! Claims: holds on things that are scarce, such as slots, covers and tokens.

use bytemuck::{Pod, Zeroable};

use crate::storage::validity::Validity;
use crate::{Column, ensure, state};

/// The most choices that one request lists.
pub const CHOICES: usize = 8;

const CLOSED: i32 = 1 << 20;

/// A hold on one thing, kept by its owner. All zeros is no hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Claim(u32);

impl Claim {
    /// The thing that is held, if any.
    #[inline]
    pub fn thing(self) -> Option<usize> {
        self.0.checked_sub(1).map(|thing| thing as usize)
    }
}

/// Asks for the first of some things that still has room.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ClaimRequest {
    /// Who asks. Of two requests with one priority, the lower owner wins.
    pub owner: u32,
    /// The higher wins.
    pub priority: u16,
    count: u16,
    choices: [u32; CHOICES],
}

impl ClaimRequest {
    /// A request for one of `choices`, the best first. Those past [`CHOICES`] are not used.
    pub fn new(owner: u32, priority: u16, choices: impl IntoIterator<Item = u32>) -> Self {
        let mut request = Self {
            owner,
            priority,
            ..Self::default()
        };
        for (place, choice) in request.choices.iter_mut().zip(choices) {
            *place = choice;
            request.count += 1;
        }
        request
    }

    /// Whether it has no more choices than fit, and `accept` takes each.
    pub fn is_valid(&self, accept: impl Fn(u32) -> bool) -> bool {
        usize::from(self.count) <= CHOICES && self.choices().iter().copied().all(accept)
    }

    /// The choices, the best first.
    pub fn choices(&self) -> &[u32] {
        &self.choices[..self.count as usize]
    }
}

/// How much room each of a set of things has left.
pub struct Claims {
    /// That of a thing which is closed is lower by `CLOSED`.
    room: Column<i32>,
    /// The things past those that are held, ascending. Each has room for one, and takes no memory while it is free.
    others: Vec<u32>,
    held: u32,
}

impl Claims {
    /// One thing for each item of `room`, which says how many may hold it at once.
    pub fn new(room: impl IntoIterator<Item = u16>) -> Self {
        Self {
            room: room.into_iter().map(i32::from).collect(),
            others: Vec::new(),
            held: 0,
        }
    }

    /// The same, with any number of things after those, of which `most` are held at once.
    pub fn with_others(room: impl IntoIterator<Item = u16>, most: usize) -> Self {
        Self {
            others: Vec::with_capacity(most),
            ..Self::new(room)
        }
    }

    /// Adds things, with the `room` of each. This allocates.
    pub fn extend(&mut self, room: impl IntoIterator<Item = u16>) {
        self.room = self
            .room
            .iter()
            .copied()
            .chain(room.into_iter().map(i32::from))
            .collect();
    }

    /// Takes a hold on `thing` at once, if it has room.
    pub fn take(&mut self, thing: usize) -> Option<Claim> {
        match self.room.get_mut(thing) {
            Some(room) => *room = (*room > 0).then(|| *room - 1)?,
            None => self.others.insert(
                self.others.binary_search(&(thing as u32)).err()?,
                thing as u32,
            ),
        }
        self.held += 1;
        Some(Claim(thing as u32 + 1))
    }

    /// Whether a request for `thing` could be granted now.
    #[inline]
    pub fn has_room(&self, thing: usize) -> bool {
        self.room.get(thing).map_or_else(
            || self.others.binary_search(&(thing as u32)).is_err(),
            |&room| room > 0,
        )
    }

    /// Hints that this will soon be asked of `thing`.
    #[inline]
    pub fn prefetch(&self, thing: usize) {
        crate::lanes::prefetch(&self.room, thing);
    }

    /// How many more may hold `thing`.
    pub fn room(&self, thing: usize) -> usize {
        self.room[thing].max(0) as usize
    }

    /// Whether `thing` grants no more claims.
    #[inline]
    pub fn is_closed(&self, thing: usize) -> bool {
        self.room[thing] < 0
    }

    /// Whether all of the room in `thing` is held, closed or not.
    pub fn is_taken(&self, thing: usize) -> bool {
        self.room[thing] % CLOSED == 0
    }

    /// Closes `thing`, or opens it again. Claims on it are still to be given back.
    pub fn set_closed(&mut self, thing: usize, closed: bool) {
        self.room[thing] += CLOSED * (i32::from(self.is_closed(thing)) - i32::from(closed));
    }

    /// How many claims are held, on all things together.
    pub fn held(&self) -> usize {
        self.held as usize
    }

    /// Checks that it is what `fresh` would be, had that granted just these `claims`.
    pub fn validate(&self, mut fresh: Self, claims: impl Iterator<Item = Claim>) -> Validity {
        let is_open = |room: &i32| if *room < 0 { room + CLOSED } else { *room };
        ensure! {
            "nothing is held by more than it has room for":
                claims.filter_map(Claim::thing).all(|thing| fresh.take(thing).is_some()),
            "each claim has a live owner": (self.held, &self.others) == (fresh.held, &fresh.others)
                && self.room.iter().map(is_open).eq(fresh.room.iter().copied()),
        }
        Ok(())
    }

    /// Gives back `claim`, if it holds anything, and leaves it empty.
    pub fn release(&mut self, claim: &mut Claim) {
        if let Some(thing) = std::mem::take(claim).thing() {
            match self.room.get_mut(thing) {
                Some(room) => *room += 1,
                None => self.others.retain(|&other| other as usize != thing),
            }
            self.held -= 1;
        }
    }

    /// Grants `requests` by priority and then by owner, so the order in which they were made does not matter. A
    /// loser gets its next choice. `answer` hears of every request, with an empty claim if nothing had room.
    pub fn resolve(
        &mut self,
        requests: &mut [ClaimRequest],
        mut answer: impl FnMut(&ClaimRequest, Claim),
    ) {
        requests
            .sort_unstable_by_key(|request| (std::cmp::Reverse(request.priority), request.owner));
        for request in requests {
            answer(
                request,
                request
                    .choices()
                    .iter()
                    .find_map(|&thing| self.take(thing as usize))
                    .unwrap_or_default(),
            );
        }
    }
}

state!(Claims { "room" = room, "others" = others, "held" = held });
