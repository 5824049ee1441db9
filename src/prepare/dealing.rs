//! Deals things out so that all hands hold about as much.

/// Each hand's things, in order. Those that only some hands may take go first, and then the largest, each
/// to the hand that has least. `allowed` lists those hands, or none for all.
pub fn deal<'a>(sizes: &[f64], count: usize, allowed: impl Fn(usize) -> &'a [usize]) -> Vec<Vec<usize>> {
    let choices = |thing: usize| if allowed(thing).is_empty() { count } else { allowed(thing).len() };
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| choices(a).cmp(&choices(b)).then(sizes[b].total_cmp(&sizes[a])));
    let (all, mut loads, mut hands) =
        (Vec::from_iter(0..count), vec![0.0_f64; count], vec![Vec::new(); count]);
    for thing in order {
        let among = if allowed(thing).is_empty() { &all[..] } else { allowed(thing) };
        let hand = *among.iter().min_by(|&&a, &&b| loads[a].total_cmp(&loads[b])).expect("there is a hand");
        loads[hand] += sizes[thing];
        hands[hand].push(thing);
    }
    hands.iter_mut().for_each(|hand| hand.sort_unstable());
    hands
}
