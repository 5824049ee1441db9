use glam::IVec2;

use crate::random::Random;
use crate::shape::backend::soundness::{follows_from, is_outcome_of};
use crate::shape::grid::attempt::{self, Outcome};
use crate::shape::grid::chain::Chain;
use crate::shape::grid::repair;
use crate::shape::grid::tests::samples;

#[test]
fn every_outcome_of_a_core_is_sound_and_no_spoiled_one_is() {
    let spoilers: [fn(&mut Outcome); 6] = [
        |outcome| outcome.front += 1,
        |outcome| outcome.unplaced += 1,
        |outcome| outcome.spots.push(None),
        |outcome| outcome.spots.iter_mut().flatten().for_each(|spot| spot.pose = u32::MAX),
        |outcome| outcome.spots.iter_mut().flatten().for_each(|spot| spot.at.x = i32::MAX),
        |outcome| outcome.spots.iter_mut().flatten().for_each(|spot| spot.at.x = 0),
    ];
    for seed in 0..40 {
        let mut random = Random::new(seed);
        let sheet = samples::sheet(&mut random, 30, 30.0);
        let mut attempt = samples::attempt(&mut random, &sheet, IVec2::new(128, 60 + seed as i32));
        attempt.rules.alignment = 1;
        let outcome = attempt::run(&sheet, &attempt, &|| true).unwrap();
        assert!(is_outcome_of(&sheet, &attempt, &outcome), "{seed}");
        for (index, spoil) in spoilers.iter().enumerate() {
            let mut spoiled = outcome.clone();
            spoil(&mut spoiled);
            assert!(!is_outcome_of(&sheet, &attempt, &spoiled), "{seed}, {index}");
        }
        attempt.obstacles.extend(outcome.spots.iter().flatten().last());
        assert!(!is_outcome_of(&sheet, &attempt, &outcome), "{seed}");
    }
}

#[test]
fn every_lap_of_a_core_is_sound_and_no_spoiled_one_is() {
    let spoilers: [fn(&mut Chain); 5] = [
        |chain| chain.best_side += 1000,
        |chain| chain.side = -1,
        |chain| chain.spots[0].pose = u32::MAX,
        |chain| chain.best.truncate(1),
        |chain| chain.best.iter_mut().for_each(|spot| spot.at = IVec2::ZERO),
    ];
    for seed in 0..10 {
        let mut random = Random::new(seed);
        let sheet = samples::sheet(&mut random, 12, 30.0);
        let (course, mut chains) = samples::race(&mut random, &sheet, 90, 60_000);
        let mut before = chains.remove(0);
        for _ in 0..5 {
            let after = repair::run(&course, before.clone(), &|| true).unwrap();
            assert!(follows_from(&course, &before, &after), "{seed}");
            for (index, spoil) in spoilers.iter().enumerate() {
                let mut spoiled = after.clone();
                spoil(&mut spoiled);
                assert!(!follows_from(&course, &before, &spoiled), "{seed}, {index}");
            }
            before = after;
        }
    }
}
