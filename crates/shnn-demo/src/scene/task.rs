//! The work on one scene, which is done in slices and cancelled by being dropped.

use super::passes::Passes;
use super::{Pending, SceneRequest, SceneUpdate};
use crate::{models::ModelSet, sweep::SweepCache};
use shnn::{Error, Gpu};
use std::task::Poll;
use std::{cell::RefCell, future::poll_fn, pin::Pin, rc::Rc};
use web_time::Instant;

pub(crate) struct SceneTask {
    pub(crate) request: SceneRequest,
    work: Pin<Box<dyn Future<Output = Result<(), Error>>>>,
    /// Where the work leaves each scene that it has composed.
    latest: Rc<RefCell<SceneUpdate>>,
}

impl SceneTask {
    pub(crate) fn new(
        models: Rc<ModelSet>,
        request: SceneRequest,
        sweeps: Rc<SweepCache>,
        gpu: Option<Gpu>,
    ) -> Self {
        let nothing_yet =
            SceneUpdate { scene: None, pending: vec![Pending::Figure, Pending::Numbers], fraction: None };
        let latest = Rc::new(RefCell::new(nothing_yet));
        let passes = Passes { models, request: request.clone(), sweeps, gpu, latest: latest.clone() };
        Self { request, work: Box::pin(passes.run()), latest }
    }

    /// Works until there is a new scene, or to the first pause after `seconds`. Once nothing is
    /// pending, the task must not be used again.
    pub(crate) async fn work_for(&mut self, seconds: f64) -> Result<SceneUpdate, Error> {
        let clock = Instant::now();
        poll_fn(|context| match self.work.as_mut().poll(context) {
            Poll::Pending
                if self.latest.borrow().scene.is_some() || clock.elapsed().as_secs_f64() > seconds =>
            {
                Poll::Ready(Ok(()))
            }
            state => state,
        })
        .await?;
        let mut latest = self.latest.borrow_mut();
        Ok(SceneUpdate {
            scene: latest.scene.take(),
            pending: latest.pending.clone(),
            fraction: latest.fraction,
        })
    }
}
