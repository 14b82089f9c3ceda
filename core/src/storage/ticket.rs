//! Tickets: questions that are answered in a later frame, by Populace or by the host.

use bytemuck::Pod;

use crate::storage::validity::Validity;
use crate::{Column, FairQueue, IdPool, Ticket, Time, ensure, state};

/// A fair queue of questions of type `Q`.
///
/// A ticket waits, is taken by whoever will answer it, and is closed. Its owner can close it sooner, and an answer
/// that comes after that is stale.
pub struct Tickets<Q> {
    ids: IdPool<Ticket>,
    questions: Column<Q>,
    asked: Column<Time>,
    /// A class for each rank, and then one for tickets that were taken.
    queue: FairQueue,
    patience: Vec<Time>,
}

impl<Q: Pod> Tickets<Q> {
    /// A queue of at most `capacity` open tickets. Rank `n` is served as if asked `patience[n]` later than it was.
    pub fn new(capacity: usize, patience: &[Time]) -> Self {
        Self {
            ids: IdPool::with_capacity(capacity),
            questions: Column::with_capacity(capacity),
            asked: Column::with_capacity(capacity),
            queue: FairQueue::new(capacity, patience.len() + 1),
            patience: patience.to_vec(),
        }
    }

    /// Opens a ticket.
    ///
    /// # Panics
    /// If the queue is full. Each user sizes its queue for all that its owners can have open at once.
    pub fn ask(&mut self, question: Q, rank: usize, now: Time) -> Ticket {
        let ticket = self
            .ids
            .allocate()
            .expect("a queue has room for a ticket from each owner");
        self.questions.set(ticket.index(), question, Q::zeroed());
        self.asked.set(ticket.index(), now, 0);
        self.queue
            .push(ticket.index(), rank, now + self.patience[rank]);
        ticket
    }

    /// Takes the ticket whose turn it is. It stays open, and [`Self::expired`] lists it from `deadline` on.
    pub fn take(&mut self, deadline: Time) -> Option<(Ticket, Q)> {
        let row = self.queue.most_overdue(0..self.patience.len())?;
        self.queue.push(row, self.patience.len(), deadline);
        Some((self.ids.id(row)?, self.questions[row]))
    }

    /// Takes `ticket`, which must be open, as [`Self::take`] would when its turn came.
    pub fn take_out_of_turn(&mut self, ticket: Ticket, deadline: Time) {
        self.queue
            .push(ticket.index(), self.patience.len(), deadline);
    }

    /// The tickets that wait, in the order in which they would be taken.
    pub fn in_turn(&self) -> impl Iterator<Item = (Ticket, Q)> + '_ {
        let rows = self.queue.in_turn(self.patience.len());
        rows.filter_map(|row| Some((self.ids.id(row)?, self.questions[row])))
    }

    /// Closes the ticket whose turn it is, for a caller that answers it at once.
    pub fn serve(&mut self) -> Option<Q> {
        let row = self.queue.most_overdue(0..self.patience.len())?;
        self.close(self.ids.id(row)?)
    }

    /// A ticket that was taken and is still open at its deadline.
    pub fn expired(&self, now: Time) -> Option<Ticket> {
        let (deadline, row) = self.queue.front(self.patience.len())?;
        if deadline > now {
            return None;
        }
        self.ids.id(row)
    }

    /// The question of `ticket`, if that is open.
    pub fn question(&self, ticket: Ticket) -> Option<Q> {
        Some(self.questions[self.ids.row(ticket)?])
    }

    /// Closes `ticket`, and returns its question. `None` means that it was stale or null.
    pub fn close(&mut self, ticket: Ticket) -> Option<Q> {
        let row = self.ids.release(ticket)?;
        self.queue.remove(row);
        Some(self.questions[row])
    }

    /// How long the oldest ticket at the front of any line has waited.
    pub fn longest_wait(&self, now: Time) -> Time {
        let fronts = (0..=self.patience.len()).filter_map(|rank| self.queue.front(rank));
        fronts
            .map(|(_, row)| now - self.asked[row])
            .max()
            .unwrap_or(0)
    }

    /// Whether `ticket`, which must be open, has been taken.
    pub fn is_taken(&self, ticket: Ticket) -> bool {
        self.queue.class_of(ticket.index()) == Some(self.patience.len())
    }

    /// Checks the queue. Its owners say that they hold `held` tickets, and `owns` says whether a question's does.
    pub fn validate(&self, now: Time, held: usize, owns: impl Fn(Ticket, &Q) -> bool) -> Validity {
        let rows = self.ids.rows();
        ensure! {
            "a queue has each open ticket once": self.ids.is_valid()
                && [self.questions.len(), self.asked.len()] == [rows; 2]
                && self.queue.is_valid()
                && self.queue.rows().eq(self.ids.iter().map(Ticket::index)),
            "no ticket is from the future": self.asked.iter().all(|&asked| asked <= now),
            "each ticket has a live owner": self.ids.iter().all(|ticket| owns(ticket, &self.questions[ticket.index()])),
            "each ticket that is held is open": held == self.open(),
        }
        Ok(())
    }

    /// How many tickets are open.
    pub fn open(&self) -> usize {
        self.ids.live()
    }
}

state!([Q: Pod] Tickets<Q> {
    "ids" = ids,
    "questions" = questions,
    "asked" = asked,
    "queue" = queue,
});
