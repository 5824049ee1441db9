//! A pack that runs on threads of its own, which Python polls. Those threads never call Python.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::{OwnedMesh, to_bytes};
use super::guard::{no_threads, run_guarded_after};
use super::messages::refused;
use super::{logging, settings, to_result};
use crate::pack::pack_watched;
use crate::pack::watch::{Watch, Watcher};
use crate::stop::Request;
use crate::{Mesh, Message, Packed};

/// The first stage's guessed length, until there is a pace to go by.
const FIRST_STAGE_SECONDS: f64 = 1.0;

struct Best {
    packed: Packed,
    outlines: Vec<[[f32; 2]; 2]>,
}

/// The shares of the work at the two ends of the present stage, and the seconds before it began.
#[derive(Clone, Copy, Default)]
struct Stage {
    done: f64,
    next: f64,
    began: f64,
}

impl Stage {
    /// Nears `next` at the pace so far, and never passes it, so a long stage does not look hung.
    fn share_at(self, seconds: f64) -> f64 {
        let length = self.next - self.done;
        let expected = if self.done > 0.0 { self.began * length / self.done } else { FIRST_STAGE_SECONDS };
        let spent = seconds - self.began;
        self.done + length * spent / (spent + expected).max(f64::MIN_POSITIVE)
    }
}

#[derive(Default)]
struct State {
    stage: Stage,
    layouts: usize,
    best: Option<Arc<Best>>,
    /// How the search ended, once it has.
    outcome: Option<Result<(), Box<Message>>>,
}

struct Shared {
    meshes: Vec<OwnedMesh>,
    started: Instant,
    stop: Request,
    /// Nobody takes the GIL while holding this.
    state: Mutex<State>,
    ended: Condvar,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn meshes(&self) -> Vec<Mesh<'_>> {
        self.meshes.iter().map(OwnedMesh::borrow).collect()
    }

    fn end(&self, outcome: Result<Packed, Box<Message>>) {
        let mut state = self.state();
        let keep = |packed| state.best = Some(Arc::new(Best { packed, outlines: Vec::new() }));
        state.outcome = Some(outcome.map(keep));
        self.ended.notify_all();
    }
}

impl Watcher for Shared {
    fn stage(&self, done: f64, next: f64) {
        self.state().stage = Stage { done, next, began: self.started.elapsed().as_secs_f64() };
    }

    fn better(&self, packed: Packed, outlines: Vec<[[f32; 2]; 2]>) {
        let mut state = self.state();
        state.best = Some(Arc::new(Best { packed, outlines }));
        state.layouts += 1;
    }
}

#[derive(IntoPyObject)]
struct Progress {
    share: f64,
    layouts: usize,
    ended: bool,
}

#[pyclass(frozen, name = "Search", module = "skerry._native")]
pub struct BackgroundPack {
    shared: Arc<Shared>,
    messages: Mutex<Receiver<logging::Message>>,
}

#[pymethods]
impl BackgroundPack {
    #[new]
    #[pyo3(signature = (meshes, options, *, endless = false))]
    fn new(meshes: Vec<Bound<PyDict>>, options: &Bound<PyDict>, endless: bool) -> PyResult<Self> {
        let options = settings::read(options)?;
        let shared = Arc::new(Shared {
            meshes: OwnedMesh::read_all(&meshes)?,
            started: Instant::now(),
            stop: Request::default(),
            state: Mutex::default(),
            ended: Condvar::new(),
        });
        let (post_messages, messages) = logging::mailbox();
        let search = Self { shared: shared.clone(), messages: Mutex::new(messages) };
        let work = move || {
            let watch = Some(Watch { watcher: &*shared, endless });
            let outcome = run_guarded_after(post_messages, || {
                pack_watched(&shared.meshes(), &options, &shared.stop, watch)
            });
            shared.end(outcome.and_then(|packed| packed.map_err(|refusal| refusal.message)));
        };
        let thread = std::thread::Builder::new().name("skerry-search".into()).spawn(work);
        thread.map_err(|error| refused(no_threads(error)))?;
        Ok(search)
    }

    fn poll(&self, py: Python<'_>) -> PyResult<Progress> {
        let progress = {
            let state = self.shared.state();
            let ended = state.outcome.is_some();
            let share = state.stage.share_at(self.shared.started.elapsed().as_secs_f64());
            Progress { share: if ended { 1.0 } else { share }, layouts: state.layouts, ended }
        };
        let messages = self.messages.lock().unwrap_or_else(PoisonError::into_inner).try_iter().collect();
        logging::deliver(py, messages)?;
        Ok(progress)
    }

    fn best<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let best = match &*self.shared.state() {
            State { outcome: Some(Err(reason)), .. } => Err(reason.clone()),
            State { best, .. } => Ok(best.clone()),
        };
        let Some(best) = best.map_err(refused)? else { return Ok(None) };
        let result = to_result(py, &self.shared.meshes(), &best.packed)?;
        result.set_item("outlines", to_bytes(py, &best.outlines))?;
        Ok(Some(result))
    }

    fn stop(&self) {
        self.shared.stop.make();
    }

    fn wait(&self, py: Python<'_>, seconds: f64) -> PyResult<bool> {
        let limit =
            Duration::try_from_secs_f64(seconds).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let shared = &*self.shared;
        Ok(py.detach(|| {
            let waited =
                shared.ended.wait_timeout_while(shared.state(), limit, |state| state.outcome.is_none());
            !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
        }))
    }
}

impl Drop for BackgroundPack {
    fn drop(&mut self) {
        self.stop();
    }
}
