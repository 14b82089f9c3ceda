//! One that has no body keeps to the ground, however it came by its route.

use populace::*;

use crate::game::Game;
use crate::shapes::*;

const FAR: [f32; 3] = [35.0, 0.0, 170.0];

/// Twenty wanderers on bare hills, with a viewer who has them bulk.
fn on_hills() -> (Game, Vec<ObjectId>) {
    let mut land = floor([0.0; 2], [0.0; 2], 0.0);
    for [x, z] in (0..32 * 32).map(|nth| [nth % 32, nth / 32].map(|step| step as f32 * 2.0)) {
        let corners = rectangle([x, z], [x + 2.0, z + 2.0], 0.0);
        land.add_quad(corners.map(|[x, _, z]| [x, hill(x, z), z]));
    }
    let content = "types.walker.needs = ['roam']\ndensity.cap = 100\n\
        needs.roam = { behaviour = 'wander', distance = 25, every = '1 s', lasts = '1 h' }";
    let mut game = Game::with(baked(&geometry([land])), content, &Settings::lockstep());
    game.viewers = vec![FAR];
    let walkers = (0..20).map(|nth| {
        let [x, z] = [nth % 5, nth / 5].map(|step| 8.0 + 11.0 * step as f32);
        let walker = NewObject::new("walker", [x, hill(x, z), z]);
        game.world.create(&walker).unwrap()
    });
    let walkers = walkers.collect();
    (game, walkers)
}

/// Plays some `seconds`, in which all `walkers` must be on the hills. Returns how far each has come.
fn walk(game: &mut Game, walkers: &[ObjectId], seconds: usize) -> Vec<f32> {
    let starts: Vec<_> = walkers.iter().map(|&it| game.object(it).position).collect();
    for _ in 0..2 * seconds {
        game.play(0.5);
        for &walker in walkers {
            let [x, y, z] = game.object(walker).position;
            assert!((y - hill(x, z)).abs() < 0.6, "{:?}", [x, y, z]);
        }
    }
    let metres = |(&walker, start)| distance(game.object(walker).position, start);
    walkers.iter().zip(starts).map(metres).collect()
}

#[test]
fn one_who_is_under_way_when_a_skip_ends_goes_on_over_the_ground() {
    let (mut game, walkers) = on_hills();
    for _ in 0..10 {
        game.world.skip(37.0).unwrap();
        let metres = walk(&mut game, &walkers, 5);
        assert!(metres.iter().filter(|&&metres| metres > 1.0).count() > 5);
    }
}
