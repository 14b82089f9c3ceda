//! A queue in which nothing starves.

use bytemuck::{Pod, Zeroable};

use crate::{Column, NONE, Time, state};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Link {
    due: Time,
    previous: u32,
    next: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Class {
    head: u32,
    tail: u32,
    len: u32,
}

const ABSENT: u8 = u8::MAX;

/// Rows that wait in classes, each with a time at which it is due.
///
/// All rows of a class wait equally long, so they fall due in the order in which they joined. That makes each class
/// a plain list, and joining, leaving and finding the most overdue row all take constant time. An urgent class has a
/// short wait, but a row that has waited long enough goes ahead of any newcomer.
pub struct FairQueue {
    links: Column<Link>,
    class_of: Column<u8>,
    classes: Column<Class>,
}

impl FairQueue {
    /// An empty queue for rows below `rows`.
    pub fn new(rows: usize, classes: usize) -> Self {
        let classes = Column::filled(
            classes,
            Class {
                head: NONE,
                tail: NONE,
                len: 0,
            },
        );
        Self {
            links: Column::with_capacity(rows),
            class_of: Column::with_capacity(rows),
            classes,
        }
    }

    /// Puts `row` at the back of `class`, from wherever it was.
    #[inline]
    pub fn push(&mut self, row: usize, class: usize, due: Time) {
        self.remove(row);
        let list = &mut self.classes[class];
        self.links.set(
            row,
            Link {
                due,
                previous: list.tail,
                next: NONE,
            },
            Link::zeroed(),
        );
        match list.tail {
            NONE => list.head = row as u32,
            tail => self.links[tail as usize].next = row as u32,
        }
        list.tail = row as u32;
        list.len += 1;
        self.class_of.set(row, class as u8, ABSENT);
    }

    /// Takes `row` out, if it is in.
    #[inline]
    pub fn remove(&mut self, row: usize) {
        let Some(class) = self.class_of(row) else {
            return;
        };
        let list = &mut self.classes[class];
        let link = self.links[row];
        match link.previous {
            NONE => list.head = link.next,
            previous => self.links[previous as usize].next = link.next,
        }
        match link.next {
            NONE => list.tail = link.previous,
            next => self.links[next as usize].previous = link.previous,
        }
        list.len -= 1;
        self.class_of[row] = ABSENT;
    }

    /// The class in which `row` waits, if any.
    #[inline]
    pub fn class_of(&self, row: usize) -> Option<usize> {
        self.class_of
            .get(row)
            .copied()
            .filter(|&class| class != ABSENT)
            .map(usize::from)
    }

    /// When the front row of `class` is due, and that row.
    #[inline]
    pub fn front(&self, class: usize) -> Option<(Time, usize)> {
        let head = self.classes[class].head;
        (head != NONE).then(|| (self.links[head as usize].due, head as usize))
    }

    /// The row that is due first among `classes`.
    #[inline]
    pub fn most_overdue(&self, classes: impl IntoIterator<Item = usize>) -> Option<usize> {
        classes
            .into_iter()
            .filter_map(|class| self.front(class))
            .min()
            .map(|(_, row)| row)
    }

    /// The rows of the first `classes`, in the order in which [`Self::most_overdue`] would give them.
    ///
    /// # Panics
    /// If those are more than eight classes.
    pub fn in_turn(&self, classes: usize) -> impl Iterator<Item = usize> + '_ {
        let mut heads = [NONE; 8];
        for (head, class) in heads[..classes].iter_mut().zip(&*self.classes) {
            *head = class.head;
        }
        std::iter::from_fn(move || {
            let waiting = heads.iter_mut().filter(|head| **head != NONE);
            let head = waiting.min_by_key(|head| (self.links[**head as usize].due, **head))?;
            let row = *head as usize;
            *head = self.links[row].next;
            Some(row)
        })
    }

    /// Whether each class is one whole list, of just the rows that are said to be in it.
    pub fn is_valid(&self) -> bool {
        let is_whole = |(class, list): (usize, &Class)| {
            let mut previous = NONE;
            let mut row = list.head;
            for _ in 0..list.len {
                if self.class_of(row as usize) != Some(class)
                    || self.links[row as usize].previous != previous
                {
                    return false;
                }
                previous = row;
                row = self.links[row as usize].next;
            }
            (previous, row) == (list.tail, NONE)
        };
        self.links.len() == self.class_of.len()
            && self.classes.iter().enumerate().all(is_whole)
            && self
                .classes
                .iter()
                .map(|list| list.len as usize)
                .sum::<usize>()
                == self.rows().count()
    }

    /// The rows that wait, in any class.
    pub fn rows(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.class_of.len()).filter(|&row| self.class_of[row] != ABSENT)
    }

    /// How many rows wait in `class`.
    pub fn waiting(&self, class: usize) -> usize {
        self.classes[class].len as usize
    }
}

state!(FairQueue { "links" = links, "class_of" = class_of, "classes" = classes });
