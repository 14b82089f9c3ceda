//! Ids, claims and tickets.

use populace_core::{ClaimRequest, Claims, IdPool, ObjectId, Random, SECOND, Tickets};

#[test]
fn an_id_goes_stale_when_its_row_is_used_again() {
    let mut pool = IdPool::<ObjectId>::with_capacity(1);
    let first = pool.allocate().unwrap();
    assert_eq!((pool.allocate(), pool.row(ObjectId::NULL)), (None, None));
    assert_eq!((pool.release(first), pool.release(first)), (Some(0), None));
    let second = pool.allocate().unwrap();
    assert_eq!((pool.row(first), pool.row(second)), (None, Some(0)));
}

#[test]
fn claims_go_by_priority_and_then_owner_and_a_loser_gets_its_next_choice() {
    let mut requests = [(4, 0), (2, 0), (9, 1), (3, 0)]
        .map(|(owner, rank)| ClaimRequest::new(owner, rank, [1, 0]));
    for _ in 0..4 {
        requests.rotate_left(1);
        let mut claims = Claims::new([2, 1]);
        let mut granted = Vec::new();
        claims.resolve(&mut requests.clone(), |request, claim| {
            granted.push((request.owner, claim))
        });
        let things: Vec<_> = granted
            .iter()
            .map(|(owner, claim)| (*owner, claim.thing()))
            .collect();
        assert_eq!(
            things,
            [(9, Some(1)), (2, Some(0)), (3, Some(0)), (4, None)]
        );
        for _ in 0..2 {
            claims.release(&mut granted[0].1);
            assert_eq!((claims.room(1), claims.held()), (1, 2));
        }
    }
}

#[test]
fn an_urgent_ticket_goes_first_unless_another_has_waited_too_long() {
    let mut tickets = Tickets::<u32>::new(4, &[0, SECOND]);
    tickets.ask(1, 1, 0);
    tickets.ask(2, 0, SECOND / 2);
    tickets.ask(3, 0, 2 * SECOND);
    assert_eq!(tickets.longest_wait(3 * SECOND), 3 * SECOND);
    assert_eq!(
        [(); 4].map(|()| tickets.serve()),
        [Some(2), Some(1), Some(3), None]
    );
}

#[test]
fn a_ticket_that_was_taken_expires_and_then_its_answer_is_stale() {
    let mut tickets = Tickets::<u32>::new(1, &[0]);
    let ticket = tickets.ask(7, 0, 0);
    assert_eq!(
        (tickets.take(SECOND), tickets.take(SECOND)),
        (Some((ticket, 7)), None)
    );
    assert_eq!(
        (tickets.expired(SECOND - 1), tickets.expired(SECOND)),
        (None, Some(ticket))
    );
    assert_eq!(tickets.close(ticket), Some(7));
    tickets.ask(8, 0, SECOND);
    assert_eq!((tickets.close(ticket), tickets.open()), (None, 1));
}

#[test]
fn tickets_are_served_as_a_sorted_list_would_serve_them() {
    let mut random = Random::new(1, 0);
    let patience = [0, 7, 50];
    let mut tickets = Tickets::<u64>::new(64, &patience);
    let mut plain = Vec::new();
    for now in 0..5000 {
        match random.below(5) {
            0..3 if plain.len() < 64 => {
                let rank = random.below(3);
                plain.push((
                    now + patience[rank],
                    tickets.ask(now + patience[rank], rank, now),
                ));
                plain.sort_by_key(|&(due, ticket)| (due, ticket.index()));
            }
            3 if !plain.is_empty() => {
                let (due, ticket) = plain.remove(random.below(plain.len()));
                assert_eq!(tickets.close(ticket), Some(due));
            }
            _ => assert_eq!(
                tickets.serve(),
                (!plain.is_empty()).then(|| plain.remove(0).0)
            ),
        }
        let in_turn = tickets.in_turn().map(|(ticket, due)| (due, ticket));
        assert!(in_turn.eq(plain.iter().copied()));
    }
}
