//! Has shapes prepared on other threads. Copies of a model share one.

use std::cell::OnceCell;
use std::collections::{HashMap, VecDeque};
use std::rc::{Rc, Weak};
use std::thread::JoinHandle;

use wobble_runtime::portable::{Forms, Model};

pub struct Ready {
    pub model: Model,
    pub forms: Forms,
}

type Outcome = Result<Ready, String>;
type Job = Box<dyn FnOnce() -> Outcome + Send>;

/// It is set once it has been prepared, or cannot be.
pub type Shape = OnceCell<Result<Rc<Ready>, String>>;

#[derive(Default)]
pub struct Shapes {
    known: HashMap<String, Weak<Shape>>,
    waiting: VecDeque<(Weak<Shape>, Job)>,
    running: Vec<(Weak<Shape>, JoinHandle<Outcome>)>,
}

impl Shapes {
    /// `job` gathers what the thread needs, if no other prop has this shape.
    pub fn get(
        &mut self,
        key: String,
        job: impl FnOnce() -> Result<Job, String>,
    ) -> Result<Rc<Shape>, String> {
        if let Some(shape) = self.known.get(&key).and_then(Weak::upgrade) {
            return Ok(shape);
        }
        let shape = Rc::new(Shape::new());
        self.waiting.push_back((Rc::downgrade(&shape), job()?));
        self.known.retain(|_, own| own.strong_count() > 0);
        self.known.insert(key, Rc::downgrade(&shape));
        Ok(shape)
    }

    /// Takes in what is finished, and starts what waits.
    pub fn advance(&mut self) {
        for (shape, thread) in self.running.extract_if(.., |own| own.1.is_finished()) {
            let outcome = thread
                .join()
                .unwrap_or(Err("its shape could not be prepared; please report this model".into()));
            _ = shape.upgrade().map(|shape| shape.set(outcome.map(Rc::new)));
        }
        self.waiting.retain(|own| own.0.strong_count() > 0);
        // One core is left for the game.
        while !self.waiting.is_empty()
            && self.running.len() + 1
                < std::thread::available_parallelism().map_or(1, usize::from).max(2)
        {
            self.running.extend(
                self.waiting.pop_front().map(|(shape, job)| (shape, std::thread::spawn(job))),
            );
        }
    }
}

/// A thread must not outlast the library that it runs in.
impl Drop for Shapes {
    fn drop(&mut self) {
        self.running.drain(..).for_each(|(_, thread)| drop(thread.join()));
    }
}
