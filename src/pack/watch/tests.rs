use super::*;
use crate::options::Options;
use crate::pack::tests::triangles;
use crate::pack::{pack, pack_watched};
use crate::prepare::mesh::Mesh;
use crate::stop::Request;

/// Keeps each result, and stops the search at the `last`.
#[derive(Default)]
struct Log {
    seen: Mutex<Vec<Packed>>,
    last: usize,
    stopped: Request,
}

impl Watcher for Log {
    fn stage(&self, done: f64, next: f64) {
        assert!((0.0..=next).contains(&done) && next <= 1.0 + 1e-9, "{done} to {next}");
    }

    fn better(&self, packed: Packed, outlines: Vec<[[f32; 2]; 2]>) {
        assert_eq!(outlines.len(), packed.uv[0].len());
        let mut seen = self.seen.lock().unwrap();
        assert!(seen.last().is_none_or(|before| packed.report.coverage > before.report.coverage));
        seen.push(packed);
        if seen.len() == self.last {
            self.stopped.make();
        }
    }
}

fn watched(mesh: Mesh, options: &Options, last: usize, endless: bool) -> (Packed, Vec<Packed>) {
    let log = Log { last, ..Log::default() };
    let packed = pack_watched(&[mesh], options, &log.stopped, Some(Watch { watcher: &log, endless }));
    (packed.unwrap(), log.seen.into_inner().unwrap())
}

#[test]
fn watching_changes_no_bit_and_stopping_keeps_the_best() {
    let (uv, triangles) = triangles();
    let mesh = Mesh::new(&uv, &triangles);
    for tiles in [1, 2] {
        let options = Options { tiles, ..Options::default() };
        let (packed, seen) = watched(mesh, &options, usize::MAX, false);
        assert_eq!(packed.uv, pack(&[mesh], &options).unwrap().uv);
        assert!(seen.len() > 1);
        let (stopped, seen) = watched(mesh, &options, 2, false);
        assert_eq!(stopped.uv, seen[seen.len() - 1].uv);
    }
}

#[test]
fn an_endless_search_starts_from_the_input_and_improves_it() {
    let (uv, triangles) = triangles();
    let options = Options { effort: Effort::Fast, ..Options::default() };
    let first = pack(&[Mesh::new(&uv, &triangles)], &options).unwrap();
    let (packed, seen) = watched(Mesh::new(&first.uv[0], &triangles), &options, 3, true);
    assert_eq!(seen[0].uv, first.uv);
    assert!(packed.report.coverage > first.report.coverage);
}
